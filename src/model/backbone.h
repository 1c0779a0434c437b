/* Bandwidth from physical limits: what the job's nodes can push, what its targets can take, what
 * the servers can pass, and what sharing a file and each stripe cost. README.md has the formula. */
#pragma once

#include "data/curve.h"

/* Each is above 0. Models store them by number. */
enum backbone_term {
    TERM_TARGET,        /* MiB/s that one target takes */
    TERM_NODE,          /* what one node pushes, in targets */
    TERM_HALF_PPN,      /* the processes that push half of that */
    TERM_NODE_POWER,    /* by which more nodes push more */
    TERM_TARGET_POWER,  /* by which more targets take more */
    TERM_SERVERS,       /* what the servers pass together, as a share of the targets */
    TERM_SHARPNESS,     /* of the bend from one of these limits to the next */
    TERM_HALF_REQUEST,  /* MiB of a request that goes at half speed */
    TERM_SEEK,          /* MiB that could move in the time of a seek or a lock */
    TERM_SHARED_TARGET, /* the loss at a target that several nodes write one file to */
    TERM_SHARED_POWER,  /* what nodes lose of their power by writing one file */
    TERM_LOCKS,         /* how much longer a shared file takes for each of its stripes */
    TERM_LOCKS_POWER,   /* by which more nodes share that cost */
    TERM_SPREAD,        /* the stripes for each node at which they are spread too thin */
    TERM_SPREAD_SLOPE,  /* how suddenly that begins */
    TERM_SPREAD_COST,   /* how much longer it then takes */
    TERM_SLOWEST,       /* how much longer it takes to wait for the slowest of all targets */
    TERM_STRIPE_COST,   /* the time to set up a stripe, against the usual */
    TERM_READ_TARGET,   /* reading against writing */
    TERM_READ_NODE,
    TERM_OWN_FILES, /* what a node pushes with a file for each process, against one file */
    TERM_DIRECT,    /* the I/O nodes that direct access is worth */
    BACKBONE_TERMS
};

/* A normal distribution of a term's logarithm, before any measurement. */
struct prior {
    double usual, spread;
};
extern const struct prior BACKBONE_PRIORS[BACKBONE_TERMS];

enum { BACKBONE_DRAWS = 32 };

/* No term lies further from 1, which keeps every power finite. */
#define MAX_TERM 0x1p40

struct backbone {
    /* The likeliest terms, and then draws of what else they may be. */
    double terms[1 + BACKBONE_DRAWS][BACKBONE_TERMS];
    double targets;       /* that it was fitted for: the largest measured count */
    double servers_doubt; /* the share of the prior's variance that the runs left TERM_SERVERS */
    double misfit;        /* the usual error on the runs, as a logarithm */
    double shape_misfit;  /* the same for a point against the rest of its curve */
};

/* One pattern, with all that does not depend on the count worked out. */
struct backbone_curves {
    size_t count; /* of the sets of terms, from the likeliest on */
    double log_files, log_most_stripes, other_nodes, targets;
    struct backbone_curve {
        double log_target, target_power, sharing, sharpness, other_limits, log_scale;
        double locks, log_spread, spread_slope, spread_cost, slowest, stripe_seconds, direct;
    } of[1 + BACKBONE_DRAWS];
};

/* What is assumed where a table or a question does not say. */
struct pattern backbone_complete(const struct pattern *pattern);

/* `targets` is the file system's number, where that is known to be more than was measured. */
void backbone_curves_of(struct backbone_curves *out, const struct backbone *backbone,
                        bool with_draws, const struct pattern *pattern, enum resource resource,
                        double targets);

/* The logarithm of MiB/s under the likeliest terms. */
double backbone_at(const struct backbone_curves *curves, uint32_t count);

/* The same for each set of terms. */
void backbone_draws_at(double out[1 + BACKBONE_DRAWS], const struct backbone_curves *curves,
                       uint32_t count);

/* The count at which the targets take what the nodes and the servers allow, as log2. */
double backbone_bend(const struct backbone_curves *curves);

/* With an empty set it has only the priors, for a file system of that many `targets`. */
scast_status backbone_fit(struct backbone *out, struct arena *scratch, const struct curve_set *set,
                          uint32_t targets, uint64_t seed, scast_error *err);

void backbone_codec(struct codec *codec, struct backbone *backbone);
