#include "forecast/inputs.h"

#include <string.h>

const size_t INPUT_GROUPS[KNOWLEDGES + 1] = {0, SETTINGS_INPUTS, SETTINGS_INPUTS + TARGETS_INPUTS,
                                             INPUTS - JOINT_INPUTS, INPUTS};

static const float FARTHEST = 4;    /* deviations */
static const double TRICKLE = 0.05; /* of a target; keeps the logarithm of a rate of 0 finite */

#define KEEP(out, group, values, count)                                                            \
    do {                                                                                           \
        _Static_assert(COUNT_OF(values) == (count), "the size of the group");                      \
        for (size_t i = 0; i < (count); i++)                                                       \
            (out)->values[INPUT_GROUPS[group] + i] = (float)(values)[i];                           \
    } while (0)

static double ln(double value)
{
    return (double)logf((float)value);
}

/* 0 for a job's first step. */
static double change_of(const struct expectation *e)
{
    return e->former_rate > 0 ? ln(e->rates[0] / e->former_rate) : 0;
}

static void of_settings(struct inputs *out, const struct running_job *m,
                        const struct job_set *job_set)
{
    const double *set = m->io.setting;
    const struct footprint *f = &m->footprint;
    const struct expectation *e = &m->expected[VIEW_BLIND];
    const double values[] = {
        ln(set[JOB_NODES]),
        ln(set[JOB_PROCS]),
        ln(set[JOB_REQSIZE]),
        set[JOB_OPERATION],
        set[JOB_API] == JOB_MPIIO,
        set[JOB_API] == JOB_HDF5,
        ln(f->targets),
        ln(set[JOB_STRIPE_SIZE]),
        ln(set[JOB_CB_NODES]),
        ln(set[JOB_CB_BUFFER_SIZE]),
        ln(set[JOB_ALIGN_BOUNDARY]),
        ln(set[JOB_CHUNK_SIZE]),
        ln(f->stride / f->chunk),
        ln(f->growth),
        ln(1 + f->holes),
        f->holes > 0,
        ln(f->busy),
        f->busy / f->targets,
        ln(f->passes),
        ln(1 + m->age),
        exp(-m->age),
        exp(-m->age / 4),
        m->age < 1,
        ln(e->rates[0]),
        change_of(e),
        e->work / job_set->scale.job_mib,
        ln(TRICKLE + e->work / job_set->scale.job_mib),
        ln((double)job_set->present),
        ln(1 + e->others[PRESSURE_JOBS]),
        e->others[PRESSURE_BUSY],
        e->others[PRESSURE_YOUNG],
        e->others[PRESSURE_READING],
        e->others[PRESSURE_GROWTH],
        e->others[PRESSURE_WORN],
        job_set->present == 1,
    };
    KEEP(out, 0, values, SETTINGS_INPUTS);
}

static void of_targets(struct inputs *out, const struct running_job *m,
                       const struct job_set *job_set)
{
    const struct expectation *e = &m->expected[VIEW_PLACED];
    const double values[] = {
        ln(e->rates[0] / m->expected[VIEW_BLIND].rates[0]),
        ln(e->rates[1] / e->rates[0]),
        ln(e->rates[2] / e->rates[0]),
        ln(e->fair_share / m->footprint.growth / e->rates[0]),
        change_of(e),
        e->work / job_set->scale.job_mib,
        ln(1 + e->fewest),
        ln(1 + e->most),
        ln(1 + e->others[PRESSURE_JOBS]),
        e->others[PRESSURE_BUSY],
        e->others[PRESSURE_YOUNG],
        e->others[PRESSURE_READING],
        e->others[PRESSURE_GROWTH],
        e->others[PRESSURE_WORN],
        e->most < 0.01,
    };
    KEEP(out, KNOWS_TARGETS, values, TARGETS_INPUTS);
}

/* What the job moved lately, over what was expected of it. */
static double surprise(const struct running_job *m, enum view view, size_t span, double trickle)
{
    return ln((m->seen.recent[span] + trickle) / (m->expected[view].recent[span] + trickle));
}

static void of_requests(struct inputs *out, const struct running_job *m,
                        const struct job_set *job_set, double per_step)
{
    const struct observation *seen = &m->seen;
    const struct footprint *f = &m->footprint;
    const struct expectation *e = &m->expected[VIEW_BLIND];
    double trickle = TRICKLE * per_step;
    double idle = larger((double)job_set->step - seen->last_end / job_set->scale.step, 0);
    double round = floor(seen->mib * MIB / f->round + 1e-6);
    const double values[] = {
        seen->mib / job_set->scale.job_mib,
        ln(TRICKLE + seen->mib / job_set->scale.job_mib),
        seen->mib * MIB / f->round - round,
        ln(0.1 + idle),
        exp(-idle),
        ln(0.1 + idle / seen->durations[1]),
        ln(TRICKLE + seen->recent[0] / per_step),
        ln(TRICKLE + seen->recent[1] / per_step),
        ln(TRICKLE + seen->recent[2] / per_step),
        ln(seen->durations[0]),
        ln(seen->durations[1]),
        ln(seen->durations[2]),
        surprise(m, VIEW_BLIND, 0, trickle),
        surprise(m, VIEW_BLIND, 1, trickle),
        surprise(m, VIEW_BLIND, 2, trickle),
        ln((seen->mib + trickle) / (e->work + trickle)),
        ln(growth_of_round(f, larger(round - 1, 0)) / f->growth),
        ln(growth_of_round(f, round) / f->growth),
        ln(growth_of_round(f, round + 1) / f->growth),
        ln(growth_of_round(f, round + 2) / f->growth),
        ln(1 + idle * e->rates[0] * per_step * MIB / f->round),
        e->others[PRESSURE_SEEN],
        e->others[PRESSURE_STALLED],
        e->others[PRESSURE_FINISHING],
    };
    KEEP(out, KNOWS_REQUESTS, values, REQUESTS_INPUTS);
}

static void of_both(struct inputs *out, const struct running_job *m, double trickle)
{
    const struct expectation *e = &m->expected[VIEW_PLACED];
    const double values[] = {
        surprise(m, VIEW_PLACED, 0, trickle),
        surprise(m, VIEW_PLACED, 1, trickle),
        surprise(m, VIEW_PLACED, 2, trickle),
        ln((m->seen.mib + trickle) / (e->work + trickle)),
        e->others[PRESSURE_SEEN],
        e->others[PRESSURE_STALLED],
        e->others[PRESSURE_FINISHING],
    };
    KEEP(out, KNOWS_ALL, values, JOINT_INPUTS);
}

void inputs_of(struct inputs *out, const struct running_job *running_job,
               const struct job_set *job_set)
{
    double per_step = job_set->scale.target_mib_s * job_set->scale.step;
    /* A job may have nobody who reports its requests, so silence before the first says nothing. */
    out->knows = (running_job->io.target_count > 0 ? KNOWS_TARGETS : 0U) |
                 (running_job->seen.has_any ? KNOWS_REQUESTS : 0U);
    for (size_t i = SETTINGS_INPUTS; i < INPUTS; i++)
        out->values[i] = NAN;
    for (size_t view = 0; view < VIEWS; view++)
        out->base[view] =
            (float)ln(running_job->expected[view].rates[0] * job_set->scale.target_mib_s);
    of_settings(out, running_job, job_set);
    if (out->knows & KNOWS_TARGETS)
        of_targets(out, running_job, job_set);
    if (out->knows & KNOWS_REQUESTS)
        of_requests(out, running_job, job_set, per_step);
    if (out->knows == KNOWS_ALL)
        of_both(out, running_job, TRICKLE * per_step);
}

void inputs_standardize(struct inputs *inputs, const struct standardizer *standardizer)
{
    for (size_t i = 0; i < INPUTS; i++) {
        float value = (inputs->values[i] - standardizer->mean[i]) * standardizer->factor[i];
        inputs->values[i] = isnan(value)        ? 0
                            : value > FARTHEST  ? FARTHEST
                            : value < -FARTHEST ? -FARTHEST
                                                : value;
    }
}

void inputs_show(float *to, const struct inputs *inputs, unsigned knows)
{
    knows &= inputs->knows;
    memcpy(to, inputs->values, sizeof inputs->values);
    for (unsigned group = 1; group < KNOWLEDGES; group++)
        if ((knows & group) != group)
            memset(to + INPUT_GROUPS[group], 0,
                   (INPUT_GROUPS[group + 1] - INPUT_GROUPS[group]) * sizeof *to);
    to[INPUTS] = knows & KNOWS_TARGETS ? 1.0F : 0.0F;
    to[INPUTS + 1] = knows & KNOWS_REQUESTS ? 1.0F : 0.0F;
}
