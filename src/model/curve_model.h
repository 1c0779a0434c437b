/* The default model: a pattern's whole curve, and the ways in which that prediction goes wrong.
 * docs/method.md explains it. Everything here is the logarithm of a bandwidth at each knot. */
#pragma once

#include "learn/blend.h"
#include "learn/neighbours.h"
#include "model/backbone.h"
#include "model/encoder.h"
#include "model/fallback.h"

/* Past this many patterns, close ones are pooled, which bounds the model's size. */
enum { MAX_POOLS = 1024, MAX_SCENARIOS = 256 };

#define RANGE_COVERAGE 0.8

/* Half of an 80% range of a normal distribution, in standard deviations. */
#define NORMAL_80 1.2815516

#define MAX_LOG 50.0 /* keeps every result finite and above zero */

static inline double clamp_log(double logarithm)
{
    return smaller(larger(logarithm, -MAX_LOG), MAX_LOG);
}

struct curve_model {
    struct blend blend;
    /* Errors made on training patterns while each was held out. Added to a prediction, each is a
     * scenario of what the real curve may be. */
    size_t scenarios;
    float *errors;   /* knots × scenarios */
    double *factors; /* their exponentials, which are not stored; NULL for the rule */
    double *margins; /* for each knot, the size that RANGE_COVERAGE of the errors stay within */
    /* The encoded pattern of each scenario. The last few have none: they are draws of the prior. */
    struct point_set sources;
    float *error_scales; /* for each scenario, the size of its errors relative to the mean */
    struct fallback fallback;
};

scast_status curve_model_fit(struct curve_model *out, struct arena *arena, struct arena *scratch,
                             const struct curve_set *set, const struct encoder *encoder,
                             const struct grid *grid, const struct backbone *backbone,
                             struct forest_options options, double tolerance, scast_error *err);

void curve_model_codec(struct codec *codec, struct curve_model *model, size_t columns,
                       size_t knots);
