/* How well predictions have held, over all time and over the last 30 days, in fixed memory. */
#pragma once

#include "data/finished_run.h"

enum { SCORE_DAYS = 30, ERROR_BINS = 192 };

/* By the patterns' levels, which is what users are told, and by the site's model alone. */
enum predictor { BY_LEVELS, BY_MODEL, PREDICTORS };

enum score_span { SPAN_ALL, SPAN_RECENT, SCORE_SPANS };

struct error_tally {
    uint64_t runs, with_range, in_range;
    double error_sum;
    uint64_t bins[ERROR_BINS]; /* of equal width in the error's logarithm */
};

/* Starts as {0}. */
struct score {
    struct error_tally all[PREDICTORS];
    struct score_day {
        uint32_t number; /* since 1970 */
        struct error_tally tallies[PREDICTORS];
    } days[SCORE_DAYS];
};

/* An error is |predicted - measured| / measured. The figures are NAN without runs. */
struct accuracy {
    uint64_t runs;
    double median_error, mean_error;
    double coverage; /* the share of runs within the 80% range */
};

/* A prediction of NAN is not counted. */
void score_add(struct score *score, enum predictor predictor, const struct finished_run *run,
               struct bandwidth_range predicted);

struct accuracy score_accuracy(const struct score *score, enum predictor predictor,
                               enum score_span span, double now);

/* As JSON and the metrics spell them. */
const char *predictor_name(enum predictor predictor);
const char *score_span_name(enum score_span span);

void score_codec(struct codec *codec, struct score *score);
