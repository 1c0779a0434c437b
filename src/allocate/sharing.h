/* A model of contention: which targets the jobs use, and how much one more job would slow them all
 * down. The simulator and the service both decide with it. docs/simulate.md has the method. */
#pragma once

#include <stdint.h>

#include "base/memory.h"
#include "model/advice.h"

enum { MAX_SHARED_TARGETS = 10000 };

/* A stripe count that a job could get, and how the job would run on it alone. */
struct candidate_count {
    uint32_t count;
    double time;   /* its time in I/O, relative to that of the fastest candidate */
    double duty;   /* the share of its run time that it spends in I/O */
    double demand; /* the share of its time in I/O in which it keeps each target busy */
    double doubt;  /* as in an advice_point */
};

/* What one target gives to a job that can fill it, or 0 if the curves do not tell, as for I/O nodes
 * or run times. False if memory ran out. */
bool find_target_mib_s(double *out, struct arena *arena, const struct curve_set *set);

/* With a `target_mib_s` of 0, every job is taken to fill its targets. */
double demand_of(double mib_s, uint32_t count, double target_mib_s);

/* Its time is the median, and is yet to be normalized. */
struct candidate_count candidate_of(const struct advice_point *point, double target_mib_s);

struct candidate_list {
    size_t count;
    size_t preferred;              /* the one that the job gets unless another is clearly better */
    struct candidate_count *items; /* by rising count; at least one */
};

/* Derives each duty from `io_share`, which is the duty of the candidate with index `known`. Then
 * lengthens the times, which may be in any unit, by their doubt, and makes them relative. */
void candidates_normalize(struct candidate_list *candidates, size_t known, double io_share);

/* How a job uses each of its targets. */
struct target_usage {
    uint32_t count;
    double load;              /* the share of the time in which it keeps the target busy */
    double sensitivity;       /* how fast its slowdown grows with the others' load there */
    double burst_sensitivity; /* the same for the squares of their loads, which long bursts raise */
    uint32_t *targets;        /* indexes into sharing.targets; NULL if the file system chooses */
};

struct target_usage usage_of_candidate(const struct candidate_count *candidate, uint32_t *targets);

/* The usage of one target by all its jobs, as sums over them. */
struct contention {
    double load, squared_load, sensitivity, burst_sensitivity;
    double load_per_count, sensitivity_times_count;
};

struct sharing {
    size_t target_count;
    struct contention *targets;
    size_t open_count;
    uint32_t *ring; /* the open targets, ordered so that any range alternates between servers */
    struct contention unplaced; /* each open target's part of the jobs whose targets are unknown */
    size_t turn;                /* where a search starts, so that ties are broken in round robin */
    bool has_placed;            /* whether anything was added to a single target */
    struct cost_terms *terms;   /* derived from the contentions */
};

#define CLOSED_TARGET UINT32_MAX

/* `servers` gives each target's server as a number below `count`, or CLOSED_TARGET for a target
 * that takes no new jobs. False if memory ran out. */
bool sharing_new(struct sharing *out, struct arena *arena, const uint32_t *servers, size_t count);
void sharing_clear(struct sharing *sharing);

/* The same contention, for choosing among the open targets that are `allowed`, by their indexes.
 * Nothing may be accounted to it. False if memory ran out. */
bool sharing_narrow(struct sharing *out, struct arena *arena, const struct sharing *sharing,
                    const bool *allowed);

/* Adds load that was measured on a target, and that no known job explains. */
void sharing_add_measured(struct sharing *sharing, uint32_t target, double load);

/* Moves the marked targets to the end of the ring, so that they spoil few of its ranges. False if
 * memory ran out. */
bool sharing_put_last(struct sharing *sharing, struct arena *arena, const bool *is_marked);

/* Adds a job's usage if `sign` is 1, and removes it if `sign` is -1. */
void sharing_account(struct sharing *sharing, const struct target_usage *usage, double sign);

/* Fills `usage->targets` with consecutive targets of the ring, from position `first` on. */
void sharing_take_range(const struct sharing *sharing, const struct target_usage *usage,
                        size_t first);

/* Fills `usage->targets`, unless it is NULL, with the range of the ring that costs least. Returns
 * what the contention adds to the sum of all slowdowns. */
double sharing_place(const struct sharing *sharing, const struct target_usage *usage);

/* Returns the index of the candidate that adds least to the sum of all slowdowns, and sets `*out`
 * to its usage. The chosen targets go into `targets`, unless that is NULL. The first candidate must
 * fit into the open targets. */
size_t sharing_choose(struct target_usage *out, const struct sharing *sharing,
                      const struct candidate_list *candidates, uint32_t *targets);
