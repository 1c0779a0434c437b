#include "table/database_text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/child.h"
#include "base/encoding.h"
#include "table/sheet.h"

bool is_database(const char *path)
{
    static const char MAGIC[] = "SQLite format 3";
    char start[sizeof MAGIC];
    struct stat facts;
    bool is_file = strcmp(path, "-") != 0 && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    int fd = is_file ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool is_whole = read(fd, start, sizeof start) == sizeof start;
    close(fd);
    return is_whole && memcmp(start, MAGIC, sizeof MAGIC) == 0;
}

scast_status database_text_read(struct content *out, const char *path, scast_error *err)
{
    *out = (struct content){0};
    int output = memfd_create("tables", MFD_CLOEXEC);
    if (output < 0)
        return FAIL_ERRNO(err, errno, "cannot take its export");
    scast_status status = monitor_export(output, "--database", path, err);
    if (status == SCAST_OK)
        status =
            text_file_read(out, phrase_of("/dev/fd/%d", output).text, MAX_TABLE_BYTES, NULL, err);
    close(output);
    return status;
}

scast_status monitor_export(int output, const char *flags, const char *path, scast_error *err)
{
    static const char EXPORTER[] = "stripecast-monitor";
    const struct child_limits limits = {.seconds = 3600, .grace = 1};
    char program[PATH_MAX];
    if (!program_beside(program, EXPORTER))
        return FAIL(err, SCAST_EIO,
                    "reading it needs %s, which is not beside stripecast; it is built only where "
                    "SQLite's headers are installed",
                    EXPORTER);
    struct arena arena = {0};
    struct words words = {.arena = &arena, .output = output};
    words_add(&words, "%s", program);
    (void)words_split(&words, phrase_of("monitor export %s", flags).text); /* it has no quotes */
    words_add(&words, "%s", path);
    struct child child;
    scast_status status = arena.failed ? FAIL_MEMORY(err) : child_run(&child, &words, limits, err);
    if (status == SCAST_OK && !child_succeeded(&child))
        status = child_failure(&child, &words, limits, err);
    arena_free(&arena);
    return status;
}
