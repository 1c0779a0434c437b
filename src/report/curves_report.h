/* Measured curves, with the best count of each. */
#pragma once

#include "data/curve.h"
#include "report/fields.h"

void report_curves(struct buffer *buffer, enum format format, const struct measurements *runs,
                   const struct curve_set *set, double tolerance);

json_t *json_curve(const struct platform *platform, const struct curve *curve, double tolerance);

/* Two indented lines: the pattern, then the best median at each count. */
void write_curve(struct buffer *buffer, const struct platform *platform, const struct curve *curve,
                 double tolerance);

/* How many runs were left out or scaled, in sentences; nothing if there are none. */
struct phrase screening_shown(const struct measurements *runs);
void write_screening(struct buffer *buffer, const struct measurements *runs);
