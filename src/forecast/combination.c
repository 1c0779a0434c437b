#include "forecast/combination.h"

static const float LEAST_ERROR = 0.003F; /* keeps the logarithm of a perfect record finite */
static const float MAX_SHARED_COUNT = 4; /* other jobs' errors count as this many of a job's own */
static const double USUAL_COUNT = 6;     /* and the errors of training as this many, for a range */
static const double NETWORKS_SPEED_POWER = 0.5;
static const double LEAST_WIDTH = 0.005;

/* Beyond these factors the file system, or one job, is not what the model was trained on. */
static const double SYSTEM_DRIFT = 1.4;
static const double JOB_DRIFT = 2;

struct combination combination_of_networks(void)
{
    struct combination c = {.learning_rate = 0.5};
    for (size_t p = 0; p < PLACEMENT_MODELS; p++) {
        c.baselines[p] = (struct settings_baseline){
            .weights[EXPERT_FAIR_SHARE] = 1,
            .residuals = {.deviation = 0.55, .persistence = 0.6, .alone_share = 1}};
        for (enum situation s = 0; s < SITUATIONS; s++) {
            struct mixture *m = &c.mixtures[p][s];
            *m = (struct mixture){.width = 0.5, .below = 1, .above = 1, .mean_gain = 0.25};
            for (size_t e = EXPERT_NETWORKS; e < EXPERTS && s > SITUATION_UNMEASURED; e++)
                m->weights[e] = 0.002;
            m->weights[EXPERT_NETWORKS] = 1;
        }
    }
    return c;
}

void combination_penalties(float penalties[EXPERTS], const struct running_job *job,
                           const struct job_set *job_set)
{
    const struct recent_errors *own = &job->experts.errors;
    const struct recent_errors *all = &job_set->experts.errors[job->experts.steps[0].situation];
    float shared = all->count < MAX_SHARED_COUNT ? all->count : MAX_SHARED_COUNT;
    float count = own->count + shared;
    /* The logarithm makes it the ratio of two experts' errors that counts, at any level of noise.
     */
    float least = INFINITY;
    for (size_t e = 0; e < EXPERTS; e++) {
        float sum = own->count * own->of[e] + shared * all->of[e];
        penalties[e] = count > 0 ? count * logf(LEAST_ERROR + sum / count) : 0;
        least = penalties[e] < least ? penalties[e] : least;
    }
    for (size_t e = 0; e < EXPERTS; e++)
        penalties[e] -= least;
}

/* By how much the recent errors were larger than the ranges allowed for. */
static double widening_of(const struct running_job *job, const struct job_set *job_set)
{
    const struct recent_errors *own = &job->experts.errors;
    const struct recent_errors *all = &job_set->experts.errors[job->experts.steps[0].situation];
    double shared = smaller((double)all->count / 2, USUAL_COUNT * 2);
    double usual = USUAL_COUNT * USUAL_COUNT / (USUAL_COUNT + shared);
    return (usual + (double)(own->count * own->in_widths) + shared * (double)all->in_widths) /
           (usual + (double)own->count + shared);
}

static double bounded(double value)
{
    return fmin(fmax(value, -40), 40);
}

static double mixed_width(double network_width, double network_share, const struct mixture *m)
{
    return exp(network_share * log(fmin(fmax(network_width, LEAST_WIDTH), 10)) +
               (1 - network_share) * log(larger(m->width, LEAST_WIDTH)));
}

static void forecast_job(const struct combination *c, struct running_job *job,
                         const struct job_set *job_set)
{
    struct job_experts *experts = &job->experts;
    float *now = experts->steps[0].values;
    const struct mixture *m = &c->mixtures[job_placement(job)][experts->steps[0].situation];
    float penalties[EXPERTS];
    combination_penalties(penalties, job, job_set);
    double sum = 0;
    double total = 0;
    double of_networks = 0;
    for (size_t e = 0; e < EXPERTS; e++) {
        if (!isfinite(now[e]))
            continue;
        double weight = m->weights[e] * (double)expf(-(float)c->learning_rate * penalties[e]);
        sum += weight * (double)now[e];
        total += weight;
        of_networks += e == EXPERT_NETWORKS || e == EXPERT_CORRECTED_NETWORKS ? weight : 0;
    }
    double centre = bounded(total > 0 ? sum / total + m->bias : (double)now[EXPERT_FAIR_SHARE]);
    double share = total > 0 ? of_networks / total : 0;
    double below = mixed_width(experts->net_below, share, m);
    double above = mixed_width(experts->net_above, share, m);
    now[STEP_FORECAST] = (float)centre;
    now[STEP_WIDTH] = (float)((below + above) / 2);
    double widening = widening_of(job, job_set);
    /* At another speed a step holds another number of requests than the networks know. */
    const struct shared_experts *shared = &job_set->experts;
    double stretch = widening * exp(NETWORKS_SPEED_POWER * share * fabs(shared->speed));
    double doubt = WIDTH_PER_ERROR * (experts->rate_count > 0 ? share : 1) * shared->speed_doubt;
    job->forecast = (struct estimate){
        exp(centre), exp(bounded(centre - m->below * hypot(stretch * below, doubt))),
        exp(bounded(centre + m->above * hypot(stretch * above, doubt)))};
    job->mean_mib_s = job->forecast.mean * (1 + m->mean_gain * widening * (below + above) / 2);
    double usual = 2.5 * c->baselines[job_placement(job)].residuals.deviation;
    job->is_drifting =
        fabs(job_set->experts.speed) > log(SYSTEM_DRIFT) ||
        (experts->rate_count >= 3 && fabs((double)experts->offset) > larger(log(JOB_DRIFT), usual));
}

void combination_forecast(const struct combination *combination, const struct job_set *job_set,
                          size_t first)
{
    for (size_t i = first; i < job_set->active; i++)
        if (is_under_way(job_set_at(job_set, i)))
            forecast_job(combination, job_set_at(job_set, i), job_set);
}

static void codec_within(struct codec *codec, double *values, size_t count, double low, double high)
{
    for (size_t i = 0; i < count; i++) {
        codec_double(codec, &values[i]);
        codec_require(codec, values[i] >= low && values[i] <= high);
    }
}

void combination_codec(struct codec *codec, struct combination *combination)
{
    codec_within(codec, &combination->learning_rate, 1, 0, 10);
    for (size_t p = 0; p < PLACEMENT_MODELS; p++) {
        struct settings_baseline *b = &combination->baselines[p];
        codec_within(codec, b->weights, SIMPLE_EXPERTS, 0, 1);
        codec_double(codec, &b->bias);
        codec_within(codec, &b->residuals.deviation, 1, 0, INFINITY);
        codec_within(codec, &b->residuals.persistence, 1, 0, 0.99);
        if (codec->version >= 3) {
            codec_within(codec, &b->residuals.first_mean, 1, -100, 100);
            codec_within(codec, &b->residuals.alone_share, 1, 0, INFINITY);
        }
        for (enum situation s = 0; s < SITUATIONS; s++) {
            struct mixture *m = &combination->mixtures[p][s];
            codec_within(codec, m->weights, EXPERTS, 0, 1);
            codec_double(codec, &m->bias);
            double *sizes[] = {&m->width, &m->below, &m->above, &m->mean_gain};
            for (size_t i = 0; i < COUNT_OF(sizes); i++)
                codec_within(codec, sizes[i], 1, 0, INFINITY);
        }
    }
}
