#include "daemon/audit_log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "daemon/service.h"
#include "output/json.h"

enum { MAX_FILE_BYTES = 32 << 20, REFUSALS_IN_FULL = 64, USER_BYTES_PER_DAY = 4 << 20 };

static const struct log_form {
    const char *name;
    int older_files;
} FORMS[LOG_KINDS] = {[LOG_MAIN] = {"audit", 3}, [LOG_OVERFLOW] = {"overflow", 1}};

struct log_path {
    char text[PATH_MAX];
};

/* Not audit.jsonl.1, which a site's logrotate may have made. */
static struct log_path log_path(const char *folder, enum log_kind kind, int age)
{
    struct log_path path = {""};
    text_append(path.text, sizeof path.text, "%s/%s%s.jsonl", folder, FORMS[kind].name,
                age ? phrase_of(".%d", age).text : "");
    return path;
}

/* A crash may have left the start of a line, which the next would be joined to. */
static int drop_torn_line(int fd)
{
    char block[4096];
    off_t size = lseek(fd, 0, SEEK_END);
    off_t end = size;
    for (const char *newline = NULL; end > 0 && !newline;) {
        size_t length = size_min((size_t)end, sizeof block);
        end -= (off_t)length;
        if (pread(fd, block, length, end) != (ssize_t)length)
            return EIO;
        newline = memrchr(block, '\n', length);
        end += newline ? newline + 1 - block : 0;
    }
    return end == size || ftruncate(fd, end) == 0 ? 0 : errno;
}

static void close_file(struct open_log *file)
{
    if (file->is_open)
        close(file->fd);
    file->is_open = false;
}

/* Returns 0 or an errno. */
static int open_file(struct audit_log *log, const char *folder, enum log_kind kind)
{
    int fd = open(log_path(folder, kind, 0).text, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    int failure = fd < 0 ? errno : drop_torn_line(fd);
    struct open_log file = {.fd = fd, .is_open = fd >= 0};
    close_file(failure ? &file : &log->files[kind]);
    if (!failure)
        log->files[kind] = file;
    return failure;
}

scast_status audit_log_open(struct audit_log *log, const char *folder, scast_error *err)
{
    close_file(&log->files[LOG_OVERFLOW]); /* it is opened when it is needed */
    int failure = open_file(log, folder, LOG_MAIN);
    return failure ? FAIL_ERRNO(err, failure, "cannot write %s",
                                shown(log_path(folder, LOG_MAIN, 0).text).text)
                   : SCAST_OK;
}

void audit_log_close(struct audit_log *log)
{
    for (size_t kind = 0; kind < LOG_KINDS; kind++)
        close_file(&log->files[kind]);
    keyset_free(&log->users);
    free(log->uses);
}

/* A file beyond the limit was written without one, and may hold years. It gets a dated name, under
 * which it is never dropped. */
static int move_away(const char *folder, enum log_kind kind, off_t size)
{
    struct log_path to = {""};
    text_append(to.text, sizeof to.text, "%s/%s.%s.jsonl", folder, FORMS[kind].name,
                time_shown(clock_wall()).text);
    for (int age = FORMS[kind].older_files; size <= MAX_FILE_BYTES && age > 0; age--) {
        to = log_path(folder, kind, age);
        if (age > 1 && rename(log_path(folder, kind, age - 1).text, to.text) != 0 &&
            errno != ENOENT)
            return errno;
    }
    return rename(log_path(folder, kind, 0).text, to.text) == 0 ? 0 : errno;
}

static int append(struct audit_log *log, const char *folder, enum log_kind kind, const char *line,
                  size_t length)
{
    const struct open_log *file = &log->files[kind];
    struct stat ours;
    struct stat named;
    int failure = file->is_open ? 0 : open_file(log, folder, kind);
    if (failure || fstat(file->fd, &ours) != 0)
        return failure ? failure : errno;
    if ((size_t)ours.st_size + length > MAX_FILE_BYTES) {
        /* It has been moved already if the site did so, or if a new one could not be made. */
        bool is_there =
            stat(log_path(folder, kind, 0).text, &named) == 0 && named.st_ino == ours.st_ino;
        failure = is_there ? move_away(folder, kind, ours.st_size) : 0;
        failure = failure ? failure : open_file(log, folder, kind);
    }
    return failure ? failure : file_append(file->fd, line, length, false);
}

/* NULL if memory ran out. */
static struct log_use *use_today(struct audit_log *log, uint32_t user)
{
    double day = floor(clock_wall() / (24 * 3600));
    if (day != log->day) {
        keyset_free(&log->users);
        log->users = (struct keyset){.key_size = sizeof user};
        log->day = day;
    }
    size_t known = log->users.count;
    uint32_t at;
    if (!array_reserve(&log->uses, &log->capacity, known + 1, sizeof *log->uses) ||
        !keyset_add(&log->users, &user, &at))
        return NULL;
    if (at == known)
        log->uses[at] = (struct log_use){0};
    return &log->uses[at];
}

/* Counts the line against its user's share. */
static enum log_kind choose_log(struct audit_log *log, const json_t *record, size_t length)
{
    const json_t *user = json_object_get(record, "user");
    struct log_use *use = user ? use_today(log, (uint32_t)json_integer_value(user)) : NULL;
    if (!use)
        return LOG_MAIN;
    use->bytes += length;
    return use->bytes > USER_BYTES_PER_DAY ? LOG_OVERFLOW : LOG_MAIN;
}

void audit_log_write(struct service *service, const char *event, json_t *details)
{
    struct audit_log *log = &service->log;
    json_t *record = json_pack("{s:i, s:s, s:s}", "version", 1, "time",
                               time_shown(clock_wall()).text, "event", event);
    char *line = json_object_update(record, details) == 0
                     ? json_dumps(record, JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(15))
                     : NULL;
    int failure = ENOMEM;
    if (line) {
        size_t length = strlen(line) + 1;
        line[length - 1] = '\n';
        failure =
            append(log, service->options.state, choose_log(log, record, length), line, length);
    }
    if (failure && !log->is_failing)
        service_log("warning: cannot write the audit log: %s", strerror(failure));
    log->is_failing = failure != 0;
    service->counters.failed_writes += failure != 0;
    free(line);
    json_decref(record);
    json_decref(details);
}

static json_t *shortened(const char *text)
{
    return json_text(phrase_of("%s", text ? text : "").text);
}

void audit_log_refusal(struct service *service, uint32_t user, const char *job,
                       const char *directory, const char *cause)
{
    struct log_use *use = use_today(&service->log, user);
    uint64_t count = use ? ++use->refusals : 0;
    bool has_doubled = (count & (count - 1)) == 0;
    if (count > 0 && (count <= REFUSALS_IN_FULL || has_doubled))
        audit_log_write(service, "refuse",
                        json_pack("{s:I, s:o, s:o, s:o, s:I}", "user", (json_int_t)user, "job",
                                  shortened(job), "directory", shortened(directory), "cause",
                                  shortened(cause), "refused_today", (json_int_t)count));
}
