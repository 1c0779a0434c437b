/* What a user says of a job, and the question that this puts to a model. */
#pragma once

#include "model/question.h"

struct count_list {
    size_t length; /* 0 if none was given */
    uint32_t counts[MAX_ALLOWED_COUNTS];
};

/* Starts as {.tolerance = NAN}. */
struct job_description {
    size_t nodes, ppn; /* 0 if not given */
    /* Their values stay text until a model says of what kind each feature is. */
    size_t feature_count;
    struct {
        char name[NAME_SIZE];
        const char *value;
    } features[2 * MAX_FEATURES];

    double tolerance; /* NAN for the model's own */
    struct count_list counts;
    uint64_t stripe_size;  /* 0 for any */
    struct layout current; /* of no components if not given */
    bool explains;
};

/* `value` is borrowed. */
scast_status job_add_feature(struct job_description *job, const char *name, const char *value,
                             scast_error *err);

/* Takes the nodes from Slurm's variables unless they are given, and without a log the processes. */
void job_take_slurm_sizes(struct job_description *job, bool has_log);

/* The question without the nodes, which a log may know better. The schema gains the levels that it
 * lacks, and the question points into it and the job. */
scast_status job_question(struct question *out, struct schema *schema,
                          const struct job_description *job, scast_error *err);

/* Fills the gaps of a pattern from `given`, which is that of job_question, and from the nodes. */
scast_status job_complete_pattern(struct pattern *pattern, const struct pattern *given,
                                  const struct job_description *job, scast_error *err);

/* Before a model is asked: refuses processes per node that would have no effect. */
scast_status job_check_ppn(const struct pattern *pattern, const struct job_description *job,
                           scast_error *err);
