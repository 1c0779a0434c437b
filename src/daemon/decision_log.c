#include "daemon/decision_log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "daemon/service.h"

scast_status decision_log_open(struct service *service, scast_error *err)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/audit.jsonl", service->options.state);
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return FAIL_ERRNO(err, errno, "cannot write %s", shown(path).text);
    if (service->log_fd >= 0)
        close(service->log_fd);
    service->log_fd = fd;
    return SCAST_OK;
}

void decision_log_write(struct service *service, const char *event, json_t *details)
{
    json_t *record = json_pack("{s:i, s:s, s:s}", "version", 1, "time",
                               time_shown(clock_wall()).text, "event", event);
    char *line = json_object_update(record, details) == 0
                     ? json_dumps(record, JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(15))
                     : NULL;
    int failure = ENOMEM;
    if (line) {
        size_t length = strlen(line);
        line[length] = '\n';
        failure = file_write(service->log_fd, line, length + 1, false);
    }
    if (failure && !service->is_log_failing)
        service_log("warning: cannot write the audit log: %s", strerror(failure));
    service->is_log_failing = failure != 0;
    service->counters.failed_writes += failure != 0;
    free(line);
    json_decref(record);
    json_decref(details);
}
