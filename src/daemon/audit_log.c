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

enum { MAX_FILE_BYTES = 32 << 20, OLDER_FILES = 3, REFUSALS_IN_FULL = 64 };

struct log_path {
    char text[PATH_MAX];
};

/* Not audit.jsonl.1, which a site's logrotate may have made. */
static struct log_path log_path(const char *folder, int age)
{
    struct log_path path = {""};
    text_append(path.text, sizeof path.text, "%s/audit%s.jsonl", folder,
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

scast_status audit_log_open(struct audit_log *log, const char *folder, scast_error *err)
{
    struct log_path path = log_path(folder, 0);
    int fd = open(path.text, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    int failure = fd < 0 ? errno : drop_torn_line(fd);
    int unused = failure ? fd : log->fd;
    if (unused >= 0)
        close(unused);
    if (failure)
        return FAIL_ERRNO(err, failure, "cannot write %s", shown(path.text).text);
    log->fd = fd;
    return SCAST_OK;
}

void audit_log_close(struct audit_log *log)
{
    if (log->fd >= 0)
        close(log->fd);
    keyset_free(&log->users);
    free(log->refusals);
}

/* A file beyond the limit was written without one, and may hold years. It gets a dated name, under
 * which it is never dropped. */
static int move_away(const char *folder, off_t size)
{
    struct log_path to = {""};
    text_append(to.text, sizeof to.text, "%s/audit.%s.jsonl", folder,
                time_shown(clock_wall()).text);
    for (int age = OLDER_FILES; size <= MAX_FILE_BYTES && age > 0; age--) {
        to = log_path(folder, age);
        if (age > 1 && rename(log_path(folder, age - 1).text, to.text) != 0 && errno != ENOENT)
            return errno;
    }
    return rename(log_path(folder, 0).text, to.text) == 0 ? 0 : errno;
}

static int append(struct audit_log *log, const char *folder, const char *line, size_t length)
{
    struct stat ours;
    struct stat named;
    if (fstat(log->fd, &ours) != 0)
        return errno;
    if ((size_t)ours.st_size + length > MAX_FILE_BYTES) {
        /* It has been moved already if the site did so, or if a new one could not be made. */
        bool is_there = stat(log_path(folder, 0).text, &named) == 0 && named.st_ino == ours.st_ino;
        int failure = is_there ? move_away(folder, ours.st_size) : 0;
        if (failure || audit_log_open(log, folder, NULL) != SCAST_OK)
            return failure ? failure : EIO;
    }
    return file_append(log->fd, line, length, false);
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
        size_t length = strlen(line);
        line[length] = '\n';
        failure = append(log, service->options.state, line, length + 1);
    }
    if (failure && !log->is_failing)
        service_log("warning: cannot write the audit log: %s", strerror(failure));
    log->is_failing = failure != 0;
    service->counters.failed_writes += failure != 0;
    free(line);
    json_decref(record);
    json_decref(details);
}

/* With this one; 0 if memory ran out. */
static uint64_t count_refusal(struct audit_log *log, uint32_t user)
{
    double day = floor(clock_wall() / (24 * 3600));
    if (day != log->day) {
        keyset_free(&log->users);
        log->users = (struct keyset){.key_size = sizeof user};
        log->day = day;
    }
    size_t known = log->users.count;
    uint32_t at;
    if (!array_reserve(&log->refusals, &log->capacity, known + 1, sizeof *log->refusals) ||
        !keyset_add(&log->users, &user, &at))
        return 0;
    log->refusals[at] = at == known ? 1 : log->refusals[at] + 1;
    return log->refusals[at];
}

static json_t *shortened(const char *text)
{
    return json_text(phrase_of("%s", text ? text : "").text);
}

void audit_log_refusal(struct service *service, uint32_t user, const char *job,
                       const char *directory, const char *cause)
{
    uint64_t count = count_refusal(&service->log, user);
    bool has_doubled = (count & (count - 1)) == 0;
    if (count > 0 && (count <= REFUSALS_IN_FULL || has_doubled))
        audit_log_write(service, "refuse",
                        json_pack("{s:I, s:o, s:o, s:o, s:I}", "user", (json_int_t)user, "job",
                                  shortened(job), "directory", shortened(directory), "cause",
                                  shortened(cause), "refused_today", (json_int_t)count));
}
