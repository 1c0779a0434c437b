#include "fs/identity.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "output/json.h"

/* Two file systems may have different clocks. */
enum { CLOCK_DOUBT_SECONDS = 300 };

static void write_time(char *out, size_t size, long long seconds, long nanoseconds)
{
    text_append(out, size, "%lld%09ld", seconds, nanoseconds);
}

struct identity identity_of(const char *directory)
{
    struct identity identity = {"", ""};
    struct stat facts;
    text_append(identity.inode, sizeof identity.inode, "%llu",
                stat(directory, &facts) == 0 ? (unsigned long long)facts.st_ino : 0);
#ifdef STATX_BTIME /* since glibc 2.28 */
    struct statx more;
    if (statx(AT_FDCWD, directory, 0, STATX_BTIME, &more) == 0 && (more.stx_mask & STATX_BTIME) &&
        more.stx_btime.tv_sec > 0)
        write_time(identity.birth, sizeof identity.birth, more.stx_btime.tv_sec,
                   more.stx_btime.tv_nsec);
#endif
    return identity;
}

json_t *json_with_identity(json_t *record, const char *directory)
{
    struct identity identity = identity_of(directory);
    record = json_with(record, "inode", json_string(identity.inode));
    return *identity.birth ? json_with(record, "birth", json_string(identity.birth)) : record;
}

bool record_is_of(const json_t *record, const char *directory)
{
    struct identity now = identity_of(directory);
    const char *inode = json_string_value(json_object_get(record, "inode"));
    const char *birth = json_string_value(json_object_get(record, "birth"));
    return inode && strcmp(inode, now.inode) == 0 &&
           (!birth || !*now.birth || strcmp(birth, now.birth) == 0);
}

bool record_infer_birth(json_t *record, const char *file, const char *directory)
{
    struct stat saved;
    struct stat own;
    if (!record || json_object_get(record, "birth") || stat(file, &saved) != 0 ||
        stat(directory, &own) != 0)
        return true;
    struct identity now = identity_of(directory);
    char latest[sizeof now.birth] = "";
    write_time(latest, sizeof latest,
               saved.st_mtim.tv_sec + (saved.st_dev == own.st_dev ? 0 : CLOCK_DOUBT_SECONDS),
               saved.st_mtim.tv_nsec);
    /* Where the time has whole seconds only, a later birth within that second proves nothing. */
    bool is_later = strverscmp(now.birth, latest) > 0 &&
                    (saved.st_mtim.tv_nsec || strncmp(now.birth, latest, strlen(latest) - 9) != 0);
    return !is_later || json_object_set_new(record, "birth", json_string(latest)) == 0;
}

json_t *anchor_json(const char *directory)
{
    struct stat own;
    struct stat above;
    char path[PATH_MAX] = "";
    if (stat(directory, &own) != 0)
        return NULL;
    /* From the top down, the first two that are on the directory's device. */
    size_t found = 0;
    for (const char *slash = directory; found < 2 && (slash = strchr(slash, '/')); slash++) {
        char start[PATH_MAX] = "";
        text_append(start, sizeof start, "%.*s", (int)(slash - directory) + 1, directory);
        if (stat(start, &above) == 0 && above.st_dev == own.st_dev) {
            memcpy(path, start, sizeof path);
            found++;
        }
    }
    return found ? json_with_identity(json_pack("{s:s}", "directory", path), path) : NULL;
}
