/* Which targets the jobs use, and what one more would cost them all. The simulator and the service
 * both decide with this. docs/simulate.md has the method. */
#ifndef ALLOCATE_SHARING_H
#define ALLOCATE_SHARING_H

#include <stdint.h>

#include "base/memory.h"

enum { MAX_SHARED_TARGETS = 10000 };

/* A count that a job could get, and how it would fare there alone. */
struct offer {
    uint32_t count;
    double time; /* in I/O, over that of its fastest offer */
    double duty; /* the share of its time that this is */
};

struct demand {
    size_t count;
    struct offer *offers; /* by rising count; at least one */
};

/* Takes offers whose times are in any unit. `io_share` is the duty of the offer `known`. */
void demand_scale(struct demand *demand, size_t known, double io_share);

/* What a job does to each of its targets. */
struct claim {
    uint32_t count;
    double load;       /* the share of the time in which it is active there */
    double stake;      /* by how much its slowdown grows with the others' load there */
    uint32_t *targets; /* places in the sharing; NULL if the file system chooses them */
};

struct claim claim_of(const struct offer *offer, uint32_t *targets);

/* Some claims together. */
struct contention {
    double load, squared_load, stake; /* their sums */
    double queue;    /* how many of them are active on average, as each holds the others up */
    double pressure; /* by how much their slowdowns grow with one more's load */
};

struct sharing {
    size_t target_count;
    struct contention *targets;
    size_t open_count;
    uint32_t *ring; /* the open targets, so that any stretch is spread evenly over the servers */
    struct contention unplaced; /* an open target's part of the claims that name none */
    size_t turn;                /* where a search starts, so that ties go round */
};

#define CLOSED_TARGET UINT32_MAX

/* `servers` has each target's, numbered below `count`, or CLOSED_TARGET for one that takes no new
 * claims. False if memory ran out. */
bool sharing_new(struct sharing *out, struct arena *arena, const uint32_t *servers, size_t count);
void sharing_clear(struct sharing *sharing);

/* `sign` is 1 to add it, and -1 to take it away. */
void sharing_enter(struct sharing *sharing, const struct claim *claim, double sign);

/* Gives a claim the targets from that place of the ring on. */
void sharing_take_stretch(const struct sharing *sharing, const struct claim *claim, size_t first);

/* Gives it the cheapest stretch, if it has room for targets. Returns what it adds to the sum of all
 * slowdowns, beyond its own time alone. */
double sharing_place(const struct sharing *sharing, const struct claim *claim);

/* The number of the offer that adds least to the sum of all slowdowns. `*out` becomes its claim,
 * with targets in `room` unless that is NULL. The first offer must fit into the open targets. */
size_t sharing_choose(struct claim *out, const struct sharing *sharing, const struct demand *demand,
                      uint32_t *room);

#endif
