/* audit.jsonl in the service's state folder: a line of JSON for each event, within a fixed size. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/keyset.h"

struct service;

/* What one user's requests add beyond a daily share goes to a log of its own, where it cannot push
 * out the records of the others. */
enum log_kind { LOG_MAIN, LOG_OVERFLOW, LOG_KINDS };

/* Starts as {0}. */
struct audit_log {
    struct open_log {
        int fd;
        bool is_open;
    } files[LOG_KINDS];
    bool is_failing;
    double day;          /* that is being counted */
    struct keyset users; /* of that day */
    struct log_use {
        uint64_t refusals, bytes;
    } * uses; /* by each of them */
    size_t capacity;
};

/* After a failure, a log that was open stays so. */
scast_status audit_log_open(struct audit_log *log, const char *folder, scast_error *err);
void audit_log_close(struct audit_log *log);

/* Takes over the reference to `details`. A failed write is counted, and holds up no job. */
void audit_log_write(struct service *service, const char *event, json_t *details);

/* Logs a user's first refusals of a day, and ever fewer of the later ones. */
void audit_log_refusal(struct service *service, uint32_t user, const char *job,
                       const char *directory, const char *cause);
