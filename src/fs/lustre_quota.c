/* Lustre's quotas of the user, the group and the project, on the file system and in a pool. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "fs/quota.h"
#include "fs/tool.h"

/* A row of lfs quota has these columns for KiB, and then again for files. */
enum { USED, SOFT, HARD, GRACE, COLUMNS };

/* A number is in brackets if a target did not answer, and has a star if it is past its limit. */
static bool read_columns(double out[COLUMNS], const char **text)
{
    for (size_t i = 0; i < GRACE; i++) {
        struct phrase word = next_word(text);
        const char *digits = word.text + (word.text[0] == '[');
        uint64_t number;
        if (!digits_parse(&number, digits, UINT64_MAX) || digits[strspn(digits, "0123456789]*")])
            return false;
        out[i] = (double)number;
    }
    return *next_word(text).text != '\0';
}

/* A soft limit counts as a hard one, since passing it starts the grace time of the user's jobs. */
static bool read_row(struct quota *out, const char *owner, const char *text, const char *directory)
{
    const char *path = strstr(text, directory); /* which could look like numbers */
    for (text = path ? path + strlen(directory) : text; *text; (void)next_word(&text)) {
        const char *rest = text;
        double kib[COLUMNS];
        double files[COLUMNS];
        if (!read_columns(kib, &rest) || !read_columns(files, &rest))
            continue;
        for (size_t limit = SOFT; limit <= HARD; limit++) {
            allowance_narrow(&out->bytes, owner, 1024 * kib[USED], 1024 * kib[limit]);
            allowance_narrow(&out->files, owner, files[USED], files[limit]);
        }
        return true;
    }
    return false;
}

struct quota_owner {
    const char *name, *flag;
    uint64_t id;
};

/* lfs ends with the server's errno, and two of those say that there are no quotas. */
static scast_status ask(struct quota *out, struct filesystem *fs, const char *directory,
                        struct quota_owner owner, const char *pool, scast_error *err)
{
    struct words words = TOOL(fs, "lfs", "quota", "-q", owner.flag);
    words_add(&words, "%llu", (unsigned long long)owner.id);
    if (pool) {
        words_add(&words, "--pool");
        words_add(&words, "%s", pool);
    }
    words_add(&words, "%s", directory);
    struct child lfs;
    TRY(child_run(&lfs, &words, fs->limits, err));
    if (lfs.end == CHILD_EXITED && (read_row(out, owner.name, lfs.output, directory) ||
                                    lfs.code == ESRCH || lfs.code == EOPNOTSUPP))
        return SCAST_OK;
    return child_succeeded(&lfs) ? FAIL(err, SCAST_EIO, "lfs quota printed no usage and limits")
                                 : child_failure(&lfs, &words, fs->limits, err);
}

/* The project that new files inherit, or 0. lfs prints "  100 P PATH" if they do. */
static uint64_t project_of(struct filesystem *fs, const char *directory)
{
    const char *text;
    struct words words = TOOL(fs, "lfs", "project", "-d", directory);
    uint64_t id;
    bool has_one = tool_query(&text, fs, &words, NULL) == SCAST_OK &&
                   digits_parse(&id, next_word(&text).text, UINT32_MAX) &&
                   strcmp(next_word(&text).text, "P") == 0;
    return has_one ? id : 0;
}

scast_status lustre_read_quota(struct quota *out, struct filesystem *fs, const char *directory,
                               const struct component *component, scast_error *err)
{
    const struct quota_owner owners[] = {{"user", "-u", geteuid()},
                                         {"group", "-g", group_of_new_files(directory)},
                                         {"project", "-p", project_of(fs, directory)}};
    scast_status status = SCAST_OK;
    for (size_t i = 0; i < COUNT_OF(owners) - (owners[2].id == 0); i++) {
        scast_status own = ask(out, fs, directory, owners[i], NULL, status ? NULL : err);
        status = status ? status : own;
        if (own == SCAST_OK && *component->pool) /* releases before 2.14 have no such quotas */
            (void)ask(out, fs, directory, owners[i], component->pool, NULL);
    }
    return status;
}
