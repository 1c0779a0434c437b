/* What a job asks of the service and what it gets, as JSON. docs/service.md has the routes. */
#pragma once

#include <jansson.h>

#include "model/question.h"

#define LEASES_ROUTE "/v1/leases"
#define STATUS_ROUTE "/v1/status"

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

struct lease_request {
    struct question question;
    const char *directory, *pool, *job; /* the last two may be NULL */
    double io_share;                    /* 0 if it is not known */
    bool is_placed, is_forced;
};

/* NULL if memory ran out. */
json_t *request_json(const struct lease_request *request);

/* The model gives the defaults. The strings point into `json`, and the rest is in `arena`. */
scast_status request_read(struct lease_request *out, struct arena *arena, json_t *json,
                          const struct model *model, scast_error *err);

struct grant {
    uint64_t lease;
    double seconds; /* for which it holds without a renewal */
    bool is_shadow; /* the job is to set nothing */
    struct striping striping;
    uint32_t *targets;                    /* as many as the count; or NULL */
    uint32_t alone_count;                 /* what the job would get on an idle system */
    double mib_s;                         /* predicted, alone; NAN from a classifier */
    char origin[ORIGIN_PARTS][NAME_SIZE]; /* of the service's model */
};

json_t *grant_json(const struct grant *grant);
scast_status grant_read(struct grant *out, struct arena *arena, json_t *json, scast_error *err);

/* An array of the numbers, or null if `targets` is NULL. */
json_t *targets_json(const uint32_t *targets, size_t count);

/* `*out` is NULL if `json` is null or missing. Else it must have that many numbers. */
scast_status targets_read(uint32_t **out, struct arena *arena, const json_t *json, size_t count,
                          scast_error *err);
