/* The measured curves that a model keeps, to show beside its advice and to answer from. */
#pragma once

#include "learn/neighbours.h"
#include "model/encoder.h"

/* Past these a random sample is kept, so that a model stays quick to load. */
enum { MAX_EVIDENCE_CURVES = 1024, MAX_EVIDENCE_POINTS = MAX_CURVE_POINTS };

struct evidence {
    size_t count;
    struct curve *curves;      /* in the order of pattern_compare */
    struct point_set patterns; /* encoded */
    double usual_distance; /* to the nearest other pattern (90th percentile); 0 in a classifier */
    double usual_spread;   /* of the logarithm of repeated runs */
    double smallest_file;  /* bytes; NAN if not known. It is not stored, but found again */
};

scast_status evidence_build(struct evidence *out, struct arena *arena, struct arena *scratch,
                            const struct curve_set *set, const struct encoder *encoder,
                            uint64_t seed, scast_error *err);

/* Computes `usual_distance`, which only a model of curves needs. */
double evidence_usual_distance(const struct evidence *evidence);

/* Whether a curve's medians can be taken as they are. Single runs cannot, if repeats have shown the
 * file system to be noisy. */
bool evidence_is_reliable(const struct evidence *evidence, const struct curve *curve);

/* The standard error of the logarithm of a point's median. */
double evidence_standard_error(const struct evidence *evidence, const struct curve_point *point);

void evidence_codec(struct codec *codec, struct evidence *evidence, const struct schema *schema,
                    size_t columns);
