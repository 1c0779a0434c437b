/* What the default model's experts keep from step to step. Bandwidths are logarithms of MiB/s. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The forecasters that the default model combines. Models store a weight for each by number. */
enum expert {
    EXPERT_FAIR_SHARE,
    EXPERT_BACKBONE,
    EXPERT_TREES,
    EXPERT_BACKBONE_TREES, /* trees that correct the backbone */
    SIMPLE_EXPERTS,        /* those above go by the settings alone; their mean is the baseline */
    EXPERT_NETWORKS = SIMPLE_EXPERTS,
    EXPERT_CORRECTED_NETWORKS, /* by their recent error on this job */
    EXPERT_CORRECTED_BASELINE,
    EXPERT_LAST,
    EXPERT_MEDIAN,
    EXPERT_MEAN,
    EXPERT_LAST_CHANGED, /* the same three, times the baseline's change since */
    EXPERT_MEDIAN_CHANGED,
    EXPERT_MEAN_CHANGED,
    EXPERT_SUM_BY_BASELINE, /* these keep the jobs' sum, and differ in a new job's share of it */
    EXPERT_SUM_BY_JOBS,
    EXPERT_SUM_BY_NODES,
    EXPERTS
};

/* Each has its own weights and range. Models store them by number. */
enum situation {
    SITUATION_FIRST_STEP,
    SITUATION_UNMEASURED, /* a later step, with no rate of the job known */
    SITUATION_CHANGED,    /* jobs have started or ended since its last rate */
    SITUATION_ONE_RATE,
    SITUATION_SETTLING, /* its last rate is the first since a change */
    SITUATION_STEADY,
    SITUATIONS
};

enum { TREE_INPUTS = 26, PAST_STEPS = 3, KEPT_RATES = 12, SPEED_LEVELS = 49 };

/* A step's values are the experts' forecasts, and then these. */
enum {
    STEP_BASELINE = EXPERTS, /* at the speed of training */
    STEP_CROWD,              /* the logarithm of the number of jobs */
    STEP_SPEED,
    STEP_FORECAST,
    STEP_WIDTH, /* half that of the range, before it adapts */
    STEP_VALUES
};

struct step_record {
    int64_t step;
    enum situation situation; /* SITUATIONS if the job got no forecast */
    float values[STEP_VALUES];
};

/* Means of absolute errors, in which older ones count less. */
struct recent_errors {
    float count;
    float of[EXPERTS];
    float in_widths; /* of the combined forecast; 1 is what the range allows for */
};

struct job_experts {
    bool has_simple;
    float inputs[TREE_INPUTS], simple[SIMPLE_EXPERTS];
    double alone; /* by the backbone */

    struct step_record steps[PAST_STEPS]; /* the latest first */
    size_t step_count;

    float rates[KEPT_RATES];         /* the latest first */
    size_t rate_count;               /* so far */
    size_t settled;                  /* of the rates, those since the running jobs last changed */
    float median, mean;              /* of the settled rates */
    float baseline, crowd;           /* while the last rate was measured */
    float residual, former_residual; /* the last two rates, less their baselines */
    float offset,
        net_offset; /* recent means of that, and of the rate less the networks' forecast */
    struct recent_errors errors;

    double net_below, net_above; /* the two halves of the networks' range in this step */
};

/* What the jobs of one experiment or stream learn from each other. Starts as {0}. */
struct shared_experts {
    double speed;                 /* of the file system against that of training, as a logarithm */
    double speed_doubt;           /* the standard deviation of that */
    double chances[SPEED_LEVELS]; /* of each speed; all 0 before the first rate */
    int64_t speed_step;           /* when they were updated */
    double sum_mib_s;             /* of all jobs, when each last had a settled rate; or 0 */
    int64_t sum_step;
    struct recent_errors errors[SITUATIONS];
};
