/* When the jobs of training moved data: all of them, and those of each application. */
#pragma once

#include "forecast/activity_prior.h"
#include "forecast/samples.h"

/* The applications with most runs are kept, and the first steps of their runs. */
enum { MAX_HABITS = 256, MAX_HABIT_STEPS = 2048 };

struct habit {
    char application[NAME_SIZE];
    double operation; /* a log's reads and writes may be two jobs, each with its own rhythm */
    struct activity_prior prior;
    size_t steps;
    float *chances; /* of moving data, for each step since a run's start */
};

/* The first is of all jobs. With none, every job is taken to move data in every step. */
struct habits {
    size_t count;
    struct habit *list;
};

scast_status habits_learn(struct habits *out, struct arena *arena, const struct samples *samples,
                          scast_error *err);

/* That of the job's application, or else that of all jobs; NULL if there is none. */
const struct habit *habit_of(const struct habits *habits, const struct io_job *job);

/* For a job whose own bytes are not known. `step` counts from its first whole one. */
double habit_chance(const struct habit *habit, int64_t step);

void habits_codec(struct codec *codec, struct habits *habits);
