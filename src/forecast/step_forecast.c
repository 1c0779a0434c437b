#include "forecast/step_forecast.h"

static const double OUTSIDE_RANGE = 0.1; /* on each side */

/* A job that is nearly always idle is given its speed from this chance on. A burst that may come a
 * step early or late is then still shown. */
static const double MIN_CHANCE = 0.25;

/* A busy job keeps its speed through a stall of this length. */
enum { STALL_STEPS = 8 };

struct step_forecast step_forecast_of(const struct job_set *job_set, const struct running_job *job)
{
    double chance, share;
    job_activity(&chance, &share, job_set, job);
    struct estimate speed = job->forecast;
    double mean = chance * job->mean_mib_s;
    bool is_stalled = job->observed.has_any && share >= BUSY_SHARE &&
                      job->activity.step - job->activity.burst_end <= STALL_STEPS;
    bool is_idle = !is_stalled && chance < MIN_CHANCE * (1 - share) * (1 - share);
    double mib_s = is_idle ? smaller(mean, speed.mean) : speed.mean;
    return (struct step_forecast){
        .mib_s = (float)mib_s,
        .low = 1 - chance > OUTSIDE_RANGE ? 0 : (float)speed.low,
        .high = (float)(is_idle && chance < OUTSIDE_RANGE ? mib_s : speed.high),
        .mean_mib_s = (float)mean,
        .chance = (float)chance,
        .moving_mib_s = (float)speed.mean,
        .is_drifting = job->is_drifting};
}
