#include "forecast/inputs.h"

#include <string.h>

/* Where each group begins, and where the last one ends. */
static const size_t INPUT_GROUPS[KNOWLEDGES + 1] = {
    0, SETTINGS_INPUTS, SETTINGS_INPUTS + TARGETS_INPUTS, INPUTS - JOINT_INPUTS, INPUTS};

static const float MAX_Z_SCORE = 4;
static const double SMOOTHING = 0.05; /* of a target's bandwidth; keeps logarithms finite */

#define STORE_GROUP(out, group, values, count)                                                     \
    do {                                                                                           \
        _Static_assert(COUNT_OF(values) == (count), "the size of the group");                      \
        for (size_t i = 0; i < (count); i++)                                                       \
            (out)->values[INPUT_GROUPS[group] + i] = (float)(values)[i];                           \
    } while (0)

static double ln(double value)
{
    return (double)logf((float)value);
}

/* The log ratio of the expected rate to that of the step before; 0 in a job's first step. */
static double change_of(const struct expectation *e)
{
    return e->former_rate > 0 ? ln(e->rates[0] / e->former_rate) : 0;
}

static void add_settings(struct net_inputs *out, const struct running_job *job,
                         const struct job_set *job_set)
{
    const double *set = job->io.setting;
    const struct footprint *f = &job->footprint;
    const struct expectation *e = &job->expected[PLACEMENT_UNIFORM];
    double age = job->age * exp(job_set->experts.speed); /* as at the speed of training */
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
        ln(f->amplification),
        ln(1 + f->holes),
        f->holes > 0,
        ln(f->busy),
        f->busy / f->targets,
        ln(f->passes),
        ln(1 + age),
        exp(-age),
        exp(-age / 4),
        job->age < 1,
        ln(e->rates[0]),
        change_of(e),
        e->work / job_set->scale.job_mib,
        ln(SMOOTHING + e->work / job_set->scale.job_mib),
        ln((double)job_set->active),
        ln(1 + e->others[LOAD_JOBS]),
        e->others[LOAD_BUSY],
        e->others[LOAD_STARTING],
        e->others[LOAD_READING],
        e->others[LOAD_AMPLIFICATION],
        e->others[LOAD_DUE_TO_FINISH],
        job_set->active == 1,
    };
    STORE_GROUP(out, 0, values, SETTINGS_INPUTS);
}

static void add_targets(struct net_inputs *out, const struct running_job *job,
                        const struct job_set *job_set)
{
    const struct expectation *e = &job->expected[PLACEMENT_ACTUAL];
    const double values[] = {
        ln(e->rates[0] / job->expected[PLACEMENT_UNIFORM].rates[0]),
        ln(e->rates[1] / e->rates[0]),
        ln(e->rates[2] / e->rates[0]),
        ln(e->fair_share / job->footprint.amplification / e->rates[0]),
        change_of(e),
        e->work / job_set->scale.job_mib,
        ln(1 + e->fewest),
        ln(1 + e->most),
        ln(1 + e->others[LOAD_JOBS]),
        e->others[LOAD_BUSY],
        e->others[LOAD_STARTING],
        e->others[LOAD_READING],
        e->others[LOAD_AMPLIFICATION],
        e->others[LOAD_DUE_TO_FINISH],
        e->most < 0.01,
    };
    STORE_GROUP(out, KNOWS_TARGETS, values, TARGETS_INPUTS);
}

/* The log ratio of what the job moved lately to what was expected of it. */
static double log_ratio(const struct running_job *job, enum placement_model placement, size_t span,
                        double smoothing)
{
    return ln((job->observed.recent[span] + smoothing) /
              (job->expected[placement].recent[span] + smoothing));
}

static void add_requests(struct net_inputs *out, const struct running_job *job,
                         const struct job_set *job_set, double per_step)
{
    const struct observation *observed = &job->observed;
    const struct footprint *f = &job->footprint;
    const struct expectation *e = &job->expected[PLACEMENT_UNIFORM];
    double smoothing = SMOOTHING * per_step;
    double idle = larger((double)job_set->step - observed->last_end / job_set->scale.step, 0);
    /* Times are given as they would be at the speed of training. */
    double speed = job_set->experts.speed;
    double waited = idle * exp(speed);
    double round = floor(observed->mib * MIB / f->round + 1e-6);
    const double values[] = {
        observed->mib / job_set->scale.job_mib,
        ln(SMOOTHING + observed->mib / job_set->scale.job_mib),
        observed->mib * MIB / f->round - round,
        ln(0.1 + waited),
        exp(-waited),
        ln(0.1 + idle / observed->durations[1]),
        ln(SMOOTHING + observed->recent[0] / per_step),
        ln(SMOOTHING + observed->recent[1] / per_step),
        ln(SMOOTHING + observed->recent[2] / per_step),
        ln(observed->durations[0]) + speed,
        ln(observed->durations[1]) + speed,
        ln(observed->durations[2]) + speed,
        log_ratio(job, PLACEMENT_UNIFORM, 0, smoothing),
        log_ratio(job, PLACEMENT_UNIFORM, 1, smoothing),
        log_ratio(job, PLACEMENT_UNIFORM, 2, smoothing),
        ln((observed->mib + smoothing) / (e->work + smoothing)),
        ln(footprint_round_amplification(f, larger(round - 1, 0)) / f->amplification),
        ln(footprint_round_amplification(f, round) / f->amplification),
        ln(footprint_round_amplification(f, round + 1) / f->amplification),
        ln(footprint_round_amplification(f, round + 2) / f->amplification),
        ln(1 + idle * e->rates[0] * per_step * MIB / f->round),
        e->others[LOAD_OBSERVED],
        e->others[LOAD_STALLED],
        e->others[LOAD_FINISHING],
    };
    STORE_GROUP(out, KNOWS_REQUESTS, values, REQUESTS_INPUTS);
}

static void add_joint(struct net_inputs *out, const struct running_job *job, double smoothing)
{
    const struct expectation *e = &job->expected[PLACEMENT_ACTUAL];
    const double values[] = {
        log_ratio(job, PLACEMENT_ACTUAL, 0, smoothing),
        log_ratio(job, PLACEMENT_ACTUAL, 1, smoothing),
        log_ratio(job, PLACEMENT_ACTUAL, 2, smoothing),
        ln((job->observed.mib + smoothing) / (e->work + smoothing)),
        e->others[LOAD_OBSERVED],
        e->others[LOAD_STALLED],
        e->others[LOAD_FINISHING],
    };
    STORE_GROUP(out, KNOWS_ALL, values, JOINT_INPUTS);
}

void net_inputs_of(struct net_inputs *out, const struct running_job *job,
                   const struct job_set *job_set)
{
    double target_mib_s = job_set_target_mib_s(job_set);
    double per_step = target_mib_s * job_set->scale.step;
    /* Perhaps nobody reports the requests of this job, so before the first they count as unknown.
     */
    out->knows = (job->io.target_count > 0 ? KNOWS_TARGETS : 0U) |
                 (job->observed.has_any ? KNOWS_REQUESTS : 0U);
    for (size_t i = SETTINGS_INPUTS; i < INPUTS; i++)
        out->values[i] = NAN;
    for (size_t placement = 0; placement < PLACEMENT_MODELS; placement++)
        out->base[placement] = (float)ln(job->expected[placement].rates[0] * target_mib_s);
    add_settings(out, job, job_set);
    if (out->knows & KNOWS_TARGETS)
        add_targets(out, job, job_set);
    if (out->knows & KNOWS_REQUESTS)
        add_requests(out, job, job_set, per_step);
    if (out->knows == KNOWS_ALL)
        add_joint(out, job, SMOOTHING * per_step);
}

void net_inputs_standardize(struct net_inputs *inputs, const struct standardizer *standardizer)
{
    for (size_t i = 0; i < INPUTS; i++) {
        float value = (inputs->values[i] - standardizer->mean[i]) * standardizer->factor[i];
        inputs->values[i] = isnan(value)           ? 0
                            : value > MAX_Z_SCORE  ? MAX_Z_SCORE
                            : value < -MAX_Z_SCORE ? -MAX_Z_SCORE
                                                   : value;
    }
}

void net_inputs_mask(float *to, const struct net_inputs *inputs, unsigned knows)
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
