/* A model's measured patterns, each at every layout: what a default is designed on. */
#ifndef MODEL_WORKLOAD_H
#define MODEL_WORKLOAD_H

#include "model/defaults.h"

/* A step or a row that saves less of the mean regret than this is not worth explaining. */
#define WORTHWHILE_SAVING 0.005

struct workload {
    const struct model *model;
    size_t job_count, layout_count;
    struct striping *stripings;
    struct workload_job {
        const struct pattern *pattern;
        double *mib_s, *regret; /* at each layout */
        double best_mib_s, best_position;
    } * jobs;
};

/* As in advice: the bandwidth lost, plus the tolerance for each doubling past the best count. */
static inline double regret_of(const struct workload *w, const struct workload_job *job,
                               double mib_s, double position)
{
    return larger(1 - mib_s / job->best_mib_s, 0) +
           w->model->options.tolerance * larger(position - job->best_position, 0);
}

/* The first of the least. */
static inline size_t least_of(const double *values, size_t count)
{
    size_t least = 0;
    for (size_t i = 1; i < count; i++)
        least = values[i] < values[least] - 1e-12 ? i : least;
    return least;
}

/* progressive.c, which starts from the layout numbered `single`, and guide.c */
void design_progressive(struct defaults *out, const struct workload *w, size_t single);
void design_guide(struct defaults *out, const struct workload *w);

#endif
