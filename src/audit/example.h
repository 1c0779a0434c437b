/* The job that shows best what a row of an audit sums up. */
#pragma once

#include "darshan/jobs.h"
#include "output/json.h"

/* Starts as {0}, which is no example. */
struct example {
    double priority, weight; /* whole numbers: the greater priority wins, and then the weight */
    char *log; /* malloc'ed; printable once all are described, and "" once anonymized */
    struct job_logs joined; /* until then, the logs of a job that has several */
    json_t *details;        /* what is said of it; NULL until it is described */
};

void example_free(struct example *example);

/* Swaps the two if `offer` is the better. The path settles a tie, so order plays no part. */
void example_offer(struct example *kept, struct example *offer);

/* Adds the example to a JSON object, whose reference is taken over. Each of the blank-separated
 * `keys` is taken from the details, and is null if they lack it. */
json_t *json_with_example(json_t *object, const struct example *example, const char *keys);

/* The reverse. Null gives no example, and SCAST_EINPUT comes without a message. */
scast_status example_read(struct example *out, const json_t *object, const char *keys,
                          scast_error *err);

/* Keeps only the details that are known to hold no name, path or job ID. False without memory. */
bool example_anonymize(struct example *example);
