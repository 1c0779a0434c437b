#include "forecast/experts.h"

#include <string.h>

/* The running jobs have changed if their number, or the job's baseline, moved by this much. */
static const float CROWD_CHANGE = 0.03F;
static const float BASELINE_CHANGE = 0.05F;

/* In rates: the time constants of a job's offsets and errors, and of the errors of all jobs. */
static const float OFFSET_MEMORY = 6;
static const float OWN_MEMORY = 6;
static const float SHARED_MEMORY = 24;

enum { MAX_SUM_AGE = 4 }; /* in steps */

static void open_record(struct running_job *job, const struct forecaster *model,
                        const struct job_set *job_set, float crowd)
{
    struct job_experts *e = &job->experts;
    enum placement_model placement = job_placement(job);
    e->simple[EXPERT_FAIR_SHARE] =
        (float)(log(job->expected[placement].rates[0] * job_set->scale.target_mib_s) +
                model->offsets[placement]);
    const struct settings_baseline *baseline = &model->combination.baselines[placement];
    double sum = baseline->bias;
    for (size_t i = 0; i < SIMPLE_EXPERTS; i++)
        sum += baseline->weights[i] > 0 ? baseline->weights[i] * (double)e->simple[i] : 0;
    memmove(e->steps + 1, e->steps, (PAST_STEPS - 1) * sizeof *e->steps);
    e->step_count = size_min(e->step_count + 1, PAST_STEPS);
    e->steps[0] = (struct step_record){.step = job_set->step, .situation = SITUATIONS};
    float *now = e->steps[0].values;
    now[STEP_BASELINE] = (float)sum;
    now[STEP_CROWD] = crowd;
    /* The last step took the jobs that ended within it to run throughout. */
    for (size_t i = STEP_BASELINE; i <= STEP_CROWD && e->step_count > 1; i++)
        e->steps[1].values[i] += (float)job_set->since_ends * (now[i] - e->steps[1].values[i]);
}

/* The mean of the job's earlier records over the time of its new rate. The oldest record stands for
 * all time before it. */
static struct step_record record_during(const struct job_experts *e, const struct rate *rate)
{
    struct step_record mean = {.situation = SITUATIONS};
    double shares[PAST_STEPS] = {0};
    double total = 0;
    for (size_t i = 1; i < e->step_count; i++) {
        double from = i + 1 < e->step_count ? (double)e->steps[i].step : -HUGE_VAL;
        double to = (double)e->steps[i - 1].step;
        total += shares[i] = larger(smaller(to, rate->to) - larger(from, rate->from), 0);
    }
    if (!(total > 0))
        return e->steps[0];
    bool has_forecasts = true;
    for (size_t i = 1, largest = 0; i < e->step_count; i++) {
        for (size_t v = 0; v < STEP_VALUES && shares[i] > 0; v++)
            mean.values[v] += (float)(shares[i] / total) * e->steps[i].values[v];
        has_forecasts &= shares[i] == 0 || e->steps[i].situation != SITUATIONS;
        largest = shares[i] > shares[largest] ? i : largest;
        mean.situation = has_forecasts ? e->steps[largest].situation : SITUATIONS;
    }
    return mean;
}

static void add_errors(struct recent_errors *errors, const float *values, float rate, float memory)
{
    errors->count += 1 - errors->count / memory;
    for (size_t i = 0; i < EXPERTS; i++) {
        /* An expert that gave no forecast neither gains nor loses against the others. */
        float error = fabsf(rate - values[isnan(values[i]) ? STEP_FORECAST : i]);
        errors->of[i] += ((error < 1 ? error : 1) - errors->of[i]) / errors->count;
    }
    float widths =
        fabsf(rate - values[STEP_FORECAST]) * (float)WIDTH_PER_ERROR / values[STEP_WIDTH];
    errors->in_widths += ((widths < 5 ? widths : 5) - errors->in_widths) / errors->count;
}

static bool has_changed(const struct job_experts *e, const float *values)
{
    return fabsf(values[STEP_CROWD] - e->crowd) > CROWD_CHANGE ||
           fabsf(values[STEP_BASELINE] - e->baseline) > BASELINE_CHANGE;
}

static float clamped(float value, float low, float high)
{
    return value < low ? low : value > high ? high : value;
}

/* The median of the last three settled rates, and a mean of all of them that resists outliers. */
static void summarize_rates(struct job_experts *e)
{
    const float *r = e->rates;
    e->median = e->settled < 3 ? r[0] : clamped(r[0], fminf(r[1], r[2]), fmaxf(r[1], r[2]));
    float reach = 2 * e->errors.of[EXPERT_MEDIAN];
    e->mean = 0;
    for (size_t i = 0; i < e->settled; i++)
        e->mean += clamped(r[i], e->median - reach, e->median + reach) / (float)e->settled;
}

static void take_rate(struct running_job *job, struct job_set *job_set)
{
    struct job_experts *e = &job->experts;
    float rate = (float)log(job->observed.rate.mib_s);
    struct step_record then = record_during(e, &job->observed.rate);
    if (then.situation != SITUATIONS) {
        add_errors(&e->errors, then.values, rate, OWN_MEMORY);
        add_errors(&job_set->experts.errors[then.situation], then.values, rate,
                   SHARED_MEMORY + 2 * (float)job_set->active);
        e->net_offset += (rate - then.values[EXPERT_NETWORKS] - e->net_offset) / e->errors.count;
    }
    e->settled = has_changed(e, then.values) ? 1 : size_min(e->settled + 1, KEPT_RATES);
    e->baseline = then.values[STEP_BASELINE];
    e->crowd = then.values[STEP_CROWD];
    e->former_residual = e->residual;
    e->residual = rate - e->baseline;
    e->offset += (e->residual - e->offset) / fminf((float)++e->rate_count, OFFSET_MEMORY);
    memmove(e->rates + 1, e->rates, (KEPT_RATES - 1) * sizeof *e->rates);
    e->rates[0] = rate;
    summarize_rates(e);
}

void experts_begin_step(const struct forecaster *model, struct job_set *job_set, size_t first)
{
    simple_models_forecast(&model->simple, job_set, first);
    double jobs = 0;
    for (size_t i = 0; i < job_set->active; i++)
        jobs += job_set_at(job_set, i)->rivalry;
    float crowd = (float)log(larger(jobs, 1));
    struct residual_pair pairs[MAX_SPEED_WITNESSES];
    size_t count = 0;
    enum placement_model placement = PLACEMENT_ACTUAL;
    for (size_t i = first; i < job_set->active; i++) {
        /* Each step starts at another job, so that the witnesses are not always the same. */
        size_t turn = (i + (size_t)job_set->step * MAX_SPEED_WITNESSES) % (job_set->active - first);
        struct running_job *job = job_set_at(job_set, first + turn);
        open_record(job, model, job_set, crowd);
        if (!job->observed.rate.is_new)
            continue;
        take_rate(job, job_set);
        if (count < MAX_SPEED_WITNESSES)
            pairs[count++] = residual_pair_of(&job->experts);
        placement = job_placement(job) == PLACEMENT_UNIFORM ? PLACEMENT_UNIFORM : placement;
    }
    double speed = job_set->experts.speed;
    system_speed_update(&job_set->experts, &model->combination.baselines[placement].residuals,
                        pairs, count, job_set->step);
    if (job_set->experts.speed != speed)
        job_set_rescale(job_set, exp(job_set->experts.speed - speed));
}

static enum situation situation_of(const struct running_job *job)
{
    const struct job_experts *e = &job->experts;
    if (e->rate_count == 0)
        return job->age < 1 ? SITUATION_FIRST_STEP : SITUATION_UNMEASURED;
    return has_changed(e, e->steps[0].values) ? SITUATION_CHANGED
           : e->rate_count == 1               ? SITUATION_ONE_RATE
           : e->settled == 1                  ? SITUATION_SETTLING
                                              : SITUATION_STEADY;
}

static void follow_own_rates(struct running_job *job, float speed)
{
    struct job_experts *e = &job->experts;
    float *now = e->steps[0].values;
    now[STEP_SPEED] = speed;
    for (size_t i = 0; i < SIMPLE_EXPERTS; i++)
        now[i] = e->simple[i] + speed;
    for (size_t i = EXPERT_NETWORKS + 1; i < EXPERTS; i++)
        now[i] = NAN;
    if (e->rate_count == 0)
        return;
    now[EXPERT_CORRECTED_NETWORKS] = now[EXPERT_NETWORKS] + e->net_offset;
    now[EXPERT_CORRECTED_BASELINE] = now[STEP_BASELINE] + e->offset;
    const float levels[] = {e->rates[0], e->median, e->mean};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        now[EXPERT_LAST + i] = levels[i];
        now[EXPERT_LAST_CHANGED + i] = levels[i] + now[STEP_BASELINE] - e->baseline;
    }
}

enum { SUM_EXPERTS = EXPERTS - EXPERT_SUM_BY_BASELINE };

/* Sums over the jobs that have a rate. */
struct measured_jobs {
    double mib_s, jobs, nodes;
};

/* What a job claims of the sum, by each of the experts that keep it. */
static void claims_of(double claims[SUM_EXPERTS], const struct running_job *job,
                      const struct measured_jobs *measured)
{
    const struct job_experts *e = &job->experts;
    const float *now = e->steps[0].values;
    if (e->rate_count > 0) {
        claims[0] = (double)expf(now[EXPERT_MEDIAN_CHANGED]);
        claims[1] = claims[2] = (double)expf(e->median);
    } else {
        claims[0] = (double)expf(now[STEP_BASELINE] + now[STEP_SPEED]);
        claims[1] = measured->jobs > 0 ? measured->mib_s / measured->jobs : 1;
        claims[2] = job_nodes(job) * (measured->jobs > 0 ? measured->mib_s / measured->nodes : 1);
    }
}

/* A file system that is kept busy gives the same sum, whichever jobs share it. */
static void keep_sum(struct job_set *job_set, size_t first)
{
    struct shared_experts *shared = &job_set->experts;
    struct measured_jobs measured = {0};
    bool is_settled = true;
    for (size_t i = 0; i < job_set->active; i++) {
        const struct running_job *job = job_set_at(job_set, i);
        is_settled &= situation_of(job) > SITUATION_CHANGED;
        if (job->experts.rate_count == 0)
            continue;
        measured.mib_s += (double)expf(job->experts.median);
        measured.jobs++;
        measured.nodes += job_nodes(job);
    }
    if (is_settled) {
        shared->sum_mib_s = measured.mib_s;
        shared->sum_step = job_set->step;
    }
    if (!(shared->sum_mib_s > 0) || job_set->step - shared->sum_step > MAX_SUM_AGE)
        return;
    double claims[SUM_EXPERTS];
    double totals[SUM_EXPERTS] = {0};
    for (size_t i = 0; i < job_set->active; i++) {
        claims_of(claims, job_set_at(job_set, i), &measured);
        for (size_t k = 0; k < SUM_EXPERTS; k++)
            totals[k] += claims[k] * job_set_at(job_set, i)->presence;
    }
    for (size_t i = first; i < job_set->active; i++) {
        struct running_job *job = job_set_at(job_set, i);
        claims_of(claims, job, &measured);
        for (size_t k = 0; k < SUM_EXPERTS; k++)
            job->experts.steps[0].values[EXPERT_SUM_BY_BASELINE + k] =
                logf((float)(shared->sum_mib_s * claims[k] / totals[k]));
    }
}

void experts_follow_history(struct job_set *job_set, size_t first)
{
    for (size_t i = first; i < job_set->active; i++) {
        struct running_job *job = job_set_at(job_set, i);
        follow_own_rates(job, (float)job_set->experts.speed);
        if (is_under_way(job))
            job->experts.steps[0].situation = situation_of(job);
    }
    keep_sum(job_set, first);
}
