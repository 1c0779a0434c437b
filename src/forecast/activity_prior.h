/* What earlier runs say of when a job moves data. A spell is a run of steps that all moved data (a
 * burst), or of which none did (a pause). Lengths are in steps. */
#pragma once

#include "base/codec.h"

/* The opening is the pause before a job's first burst. */
enum spell_kind { SPELL_PAUSE, SPELL_BURST, SPELL_OPENING, SPELL_KINDS };

/* Each of the short lengths has a bin, and longer ones have eight to a doubling. */
enum { SPELL_BINS = 128 };

struct activity_prior {
    double moving_share;  /* of all steps */
    double starts_moving; /* the chance for a job's first step */
    double unseen_share;  /* of the steps that moved data, those in which no request ended */
    double mib_s;         /* the mean of the steps that moved data */
    float rarity[SPELL_KINDS][SPELL_BINS]; /* -log of the chance to outlast each bin */
};

/* Sums over runs. Starts as {0}. */
struct activity_tally {
    double runs, moving_starts, steps, moving_steps, unseen_steps, mib_s;
    double at_risk[SPELL_KINDS][SPELL_BINS], ended[SPELL_KINDS][SPELL_BINS];
};

/* Adds one run, with its bandwidth in each step. `has_end` says for each step whether a request
 * ended in it; with NULL, one did wherever data moved. */
void activity_tally_add(struct activity_tally *tally, const float *mib_s, const bool *has_end,
                        size_t steps);

/* Where the tally has little to say, `wider` fills in: the prior of all jobs for that of one
 * application. With NULL, spells of any length are taken to be possible. */
void activity_prior_of(struct activity_prior *out, const struct activity_tally *tally,
                       const struct activity_prior *wider);

/* The chance that a spell is longer than `steps`. `prior` may be NULL. */
double activity_prior_outlasts(const struct activity_prior *prior, enum spell_kind kind,
                               double steps);

void activity_prior_codec(struct codec *codec, struct activity_prior *prior);
