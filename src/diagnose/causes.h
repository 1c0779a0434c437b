/* The few causes of a job's slow I/O, ranked by the seconds that they cost. */
#pragma once

#include "diagnose/symptom.h"

enum { MAX_CAUSES = 5, MAX_CAUSE_GROUPS = 8 };

/* One code, over all the files that show it. */
struct cause {
    enum finding code;
    double low, high; /* the seconds that its remedy would save; estimates, and never negative */
    double unlogged;  /* the part of `high` that the log cannot show */
    struct symptom symptom; /* of the costliest files, with the evidence */
    bool is_predicted;      /* by a model; else it is estimated from the log */
    size_t files;
    size_t group_count; /* 0 for a rule of the whole job, whose symptom has an example */
    const struct file_group *groups[MAX_CAUSE_GROUPS]; /* the costliest first */
};

struct diagnosis {
    size_t count;
    struct cause causes[MAX_CAUSES]; /* the costliest first, by cause_seconds */
    struct findings findings; /* what is true of the job or its main files, and is no cause */
};

/* What another layout would save a group. It takes the place of the rules for stripes. */
struct layout_gain {
    const struct file_group *group;
    struct symptom symptom; /* with no cost if the layout should stay */
    bool is_predicted;      /* by a model */
    bool is_measured; /* on such jobs, so that it holds whatever else is wrong with this one */
};

void diagnose(struct diagnosis *out, const struct job_profile *profile,
              const struct layout_gain *gains, size_t gain_count);

/* The middle of the range that the log shows. */
static inline double cause_seconds(const struct cause *cause)
{
    return (cause->low + cause->high - cause->unlogged) / 2;
}

static inline bool is_layout_cause(enum finding code)
{
    return code >= FINDING_ONE_STRIPE && code <= FINDING_MANY_STRIPES;
}

/* The costliest symptom of a group that no layout mends, or NULL if none costs anything. */
const struct symptom *group_main_symptom(const struct file_group *group);
