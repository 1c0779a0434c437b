/* Whether one job will be moving data, from its own rhythm and from earlier runs. Steps count from
 * the job's first. src/forecast/README.md describes the method. */
#pragma once

#include "forecast/activity_prior.h"

enum { SPELLS_KEPT = 12, RHYTHM_MODELS = 7, MAX_STEPS_AHEAD = 4096 };

/* Starts from activity_new. It owns no memory, so it may be copied. */
struct activity {
    const struct activity_prior *prior; /* borrowed; or NULL */
    int64_t step;                       /* the next, of which nothing is known yet */
    int64_t burst_first, burst_end;     /* the latest burst so far; both 0 before any */
    int64_t news_first, news_end; /* steps that activity_add was told of since the last step */
    double news_mib_s;

    /* For pauses and for bursts. */
    struct spells {
        size_t count;
        float lengths[SPELLS_KEPT]; /* the latest first */
        float trust[RHYTHM_MODELS];
    } spells[2];

    double moving_steps;
    double recent_steps, recent_unseen, recent_mib_s; /* decayed sums over the moving steps */

    /* A request shows only once it has ended, so silence has three explanations. These are their
     * chances for `step`: the latest burst goes on, a new one has begun, or the job pauses. */
    double going_on, begun, pausing;
};

struct activity activity_new(const struct activity_prior *prior);

/* Data moved in each step from `first` to before `end`. `mib_s` is its MiB over the length of one
 * step. Give requests roughly in the order of their ends; they count from the next advance. */
void activity_add(struct activity *activity, int64_t first, int64_t end, double mib_s);

/* Moves on to a later step. All that had ended when it began has been added. */
void activity_advance(struct activity *activity, int64_t step);

/* For a series with one figure a step: adds that of the current step, and moves to the next. */
void activity_observe(struct activity *activity, double mib_s);

/* The chance that data moves in the current step. */
double activity_chance(const struct activity *activity);

/* That chance for `count` steps, from the current one on. The time grows with the square of
 * `count`, up to MAX_STEPS_AHEAD; later steps get the mean. False if memory ran out. */
bool activity_chances(double *out, size_t count, const struct activity *activity);

/* The mean bandwidth of the recent steps that moved data, or else the prior's, or else 0. */
double activity_mib_s(const struct activity *activity);

/* The share of its steps in which the job moves data. */
double activity_share(const struct activity *activity);
