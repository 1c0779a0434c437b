/* What a site's jobs do, and so how much each measured pattern matters to it. */
#pragma once

#include "model/domain.h"

struct job_mix {
    size_t logs;
    size_t count; /* at least 1 */
    struct job_kind {
        struct pattern pattern;
        double share; /* of the time that processes spent in I/O; the shares add up to 1 */
    } * kinds;
};

/* In doublings, as pattern_distance, but with what decides the count foremost: whether files are
 * shared, then the operation, and then the size of a file. */
double job_distance(const struct schema *schema, const struct pattern *a, const struct pattern *b);

/* Gives each kind's share to the sweeps that are nearest to it. Every curve keeps a small weight,
 * so that a kind of job that the logs lack is not ruined for a slight gain. */
void job_mix_weigh(double *weights, const struct job_mix *mix, const struct curve_set *set);

/* The share of the mix that lies outside the measured range. */
double job_mix_outside(const struct job_mix *mix, const struct domain *domain,
                       const struct schema *schema);
