/* What is said of one job in one step: whether it will move data, and how fast. */
#pragma once

#include "forecast/job_set.h"

struct step_forecast {
    float mib_s;      /* the speed, or the mean if the job is expected to be idle */
    float low, high;  /* with 80% between them, idle steps included */
    float mean_mib_s; /* for sums */
    float chance;     /* of moving data */
    float moving_mib_s;
    bool is_drifting;
};

/* For a job whose speed a predictor has forecast. */
struct step_forecast step_forecast_of(const struct job_set *job_set, const struct running_job *job);
