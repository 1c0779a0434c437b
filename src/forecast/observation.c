/* A job's past: what it was expected to move, and what its finished requests did. */
#include "forecast/job_set.h"

const double SPAN_STEPS[SPANS] = {0.5, 2, 6};

static const double SHORTEST_DURATION = 1e-3; /* of a step */

static const double PROMISE_STEPS = 16; /* that are remembered */

/* The part of a stretch of steps that is still remembered at its end. */
static double remembered(double steps, double span)
{
    return steps > 1e-9 ? -expm1(-steps / span) * span / steps : 1;
}

static void add_expected(struct running_job *m, const struct job_set *job_set, double elapsed)
{
    double steps = m->presence > 0 ? m->presence + elapsed - 1 : 0;
    for (size_t s = 0; s < SPANS; s++) {
        double kept = exp(-elapsed / SPAN_STEPS[s]);
        double added = remembered(steps, SPAN_STEPS[s]);
        for (struct expectation *e = m->expected; e < m->expected + VIEWS; e++) {
            double mib = e->rates[0] * job_set->scale.target_mib_s * job_set->scale.step * steps;
            e->recent[s] = e->recent[s] * kept + mib * added;
            e->work += s == 0 ? mib : 0;
            e->former_rate = e->rates[0];
        }
        m->seen.recent[s] *= kept;
        m->seen.weights[s] *= kept;
        m->seen.log_durations[s] *= kept;
    }
}

/* `ago` and `duration` are in steps. Returns the MiB of it that fell into the last step. */
static double add_finished(struct observation *seen, double mib, double ago, double duration)
{
    double log_duration = log(duration + SHORTEST_DURATION);
    seen->mib += mib;
    for (size_t s = 0; s < SPANS; s++) {
        double weight = exp(-smaller(ago / SPAN_STEPS[s], 200));
        seen->recent[s] += mib * weight * remembered(duration, SPAN_STEPS[s]);
        seen->weights[s] += weight;
        seen->log_durations[s] += weight * log_duration;
    }
    return ago >= 1 ? 0 : ago + duration > 1 ? mib * (1 - ago) / duration : mib;
}

/* The time between a job's phases of I/O says nothing about its speed, and is left out. */
static void check_promise(struct running_job *m, double mib, double seconds, double step)
{
    struct observation *seen = &m->seen;
    if (m->raw_forecast == 0 || !(seconds >= 0))
        return;
    double kept = exp(-seconds / step / PROMISE_STEPS);
    seen->busy_steps = seen->busy_steps * kept + seconds / step;
    seen->busy_mib = seen->busy_mib * kept + mib;
    seen->raw_forecast_mib = seen->raw_forecast_mib * kept + m->raw_forecast * seconds;
}

void job_observe(struct running_job *m, const struct job_set *job_set, double elapsed)
{
    add_expected(m, job_set, elapsed);
    m->presence = smaller(1 + m->age, 1);
    struct observation *seen = &m->seen;
    double step = job_set->scale.step;
    double last_mib = 0;
    size_t kept = 0;
    double mib_before = seen->mib;
    double busy_until = seen->has_any ? seen->last_end : -HUGE_VAL;
    double first_start = INFINITY;
    for (size_t i = 0; i < m->waiting_count; i++) {
        struct request r = m->waiting[i];
        double ago = (double)job_set->step - in_steps(r.end, step);
        if (ago < 0) {
            m->waiting[kept++] = r;
            continue;
        }
        last_mib += add_finished(seen, (double)r.bytes / MIB, ago, (r.end - r.start) / step);
        seen->last_end = seen->has_any ? larger(seen->last_end, r.end) : r.end;
        seen->has_any = true;
        first_start = smaller(first_start, r.start);
    }
    check_promise(m, seen->mib - mib_before, seen->last_end - larger(first_start, busy_until),
                  step);
    for (size_t s = 0; s < SPANS && kept < m->waiting_count; s++)
        seen->durations[s] = exp(seen->log_durations[s] / seen->weights[s]);
    m->waiting_count = kept;
    seen->last_mib_s = last_mib > 0 ? last_mib / step : seen->last_mib_s;
}
