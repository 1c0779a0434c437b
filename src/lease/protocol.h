/* What a job asks of the service and what it gets, as JSON. docs/service.md has the routes. */
#pragma once

#include <jansson.h>

#include "model/advice.h"

#define LEASES_ROUTE "/v1/leases"
#define RELOAD_ROUTE "/v1/reload"
#define STATUS_ROUTE "/v1/status"
#define TOP_ROUTE "/v1/top"

enum { MAX_REQUEST_BYTES = 16384, MAX_ASKED_COUNTS = 256 };

enum reply_code {
    REPLY_OK = 200,
    REPLY_GRANTED = 201,
    REPLY_MALFORMED = 400,
    REPLY_UNKNOWN_USER = 401,
    REPLY_FORBIDDEN = 403,
    REPLY_NOT_FOUND = 404,
    REPLY_WRONG_METHOD = 405,
    REPLY_NO_ADVICE = 422,
    REPLY_OVER_QUOTA = 429,
    REPLY_UNAVAILABLE = 503,
};

/* What a job's files really get, which may be less than its directory was asked for. */
struct booking {
    struct striping asked; /* of the directory, and so for the other jobs in it */
    uint32_t count;        /* 0 if there is no booking */
    uint32_t *targets;     /* as many as the count; NULL if the file system chooses */
};

struct lease_request {
    struct question question;           /* its current count may be EVERY_TARGET */
    const char *directory, *pool, *job; /* the last two may be NULL */
    double io_share;                    /* 0 if it is not known */
    uint32_t last_count; /* of the earlier run that had that share; 0 if there is none */
    double last_mib_s;   /* that it got; 0 if not known */
    bool is_placed, is_forced;
    bool keeps;      /* the job stays with its current count */
    uint32_t *among; /* the only targets that may be named; or NULL */
    size_t among_count;
    struct booking booking; /* the job has these already, so nothing is left to decide */
};

/* As JSON, malloc'ed; NULL if memory ran out. A request with a booking also asks for a tie. */
char *request_text(const struct lease_request *request);

/* The model gives the defaults. The strings point into `json`, and the rest is in `arena`. */
scast_status request_read(struct lease_request *out, struct arena *arena, json_t *json,
                          const struct model *model, scast_error *err);

struct grant {
    uint64_t lease;
    double seconds; /* for which it holds without a renewal */
    bool is_shadow; /* the job is to set nothing */
    struct striping striping;
    uint32_t *targets;    /* as many as the count; or NULL */
    uint32_t alone_count; /* what the job would get on an idle system */
    enum basis basis;
    struct phrase kept_because;           /* why the job is to keep its current layout; or "" */
    double mib_s;                         /* predicted, alone; NAN from a classifier or the rule */
    char origin[ORIGIN_PARTS][NAME_SIZE]; /* of the service's model */
};

json_t *grant_json(const struct grant *grant);
scast_status grant_read(struct grant *out, struct arena *arena, json_t *json, scast_error *err);

/* Adds to a refusal the striping that the user's other jobs have in the directory. */
json_t *refusal_with_striping(json_t *refusal, struct striping striping);

/* The count is 0 if the refusal names none. */
struct striping refusal_striping(const json_t *refusal);

/* An array of the numbers, or null if `targets` is NULL. */
json_t *targets_json(const uint32_t *targets, size_t count);

/* `*out` is NULL if `json` is null or missing. Else it must have that many numbers. */
scast_status targets_read(uint32_t **out, struct arena *arena, const json_t *json, size_t count,
                          scast_error *err);
