/* Units of size, bandwidth and time. Inside the program these are bytes, MiB/s and seconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/number.h"
#include "base/text.h"

#define KIB 1024.0
#define MIB (1024.0 * KIB)

enum quantity { QUANTITY_NONE, QUANTITY_SIZE, QUANTITY_BANDWIDTH, QUANTITY_TIME };

/* The factor from `unit` to bytes, MiB/s or seconds, or 0 if it is no unit of that quantity.
 * K, M, G and KiB, MiB, GiB are binary; kB, MB, GB are decimal. */
double unit_factor(enum quantity quantity, const char *unit);

/* Such as "B, KiB, MiB", for messages. */
const char *unit_examples(enum quantity quantity);

/* A number with an optional unit. `factor` is that of a number without one.
 *
 * A time may also be "1h30m", "1:02.5", "01:02:03" or Slurm's "1-12:00:00". A size that was
 * rounded, such as 3.36E+07, gives the round size that it stands for. */
bool quantity_read(double *out, enum quantity quantity, const char *text, enum decimal_mark mark,
                   double factor);

/* The same as typed in a flag, where the decimal mark is the point and 33600000 is exact. */
bool quantity_parse(double *out, enum quantity quantity, const char *text);

/* A whole number from `least` to `most`. */
bool whole_parse(double *out, const char *text, double least, double most);

/* "4" or "1-16", from 0 to `most`. */
struct whole_range {
    size_t first, last;
};
bool range_parse(struct whole_range *out, const char *text, double most);

/* "0.1" or "10%", from 0 to below 1. */
bool share_parse(double *out, const char *text);

/* A size of one byte or more. */
scast_status size_parse(uint64_t *out, const char *text, scast_error *err);

/* To ten bits. Advice steps at round sizes, which is where jobs are, and a header or a byte less
 * must not take a job over a step. */
double size_rounded(double bytes);

/* Such as "32 KiB". */
struct phrase size_shown(double bytes);

/* Three significant digits or more, and no exponent at usual magnitudes. */
struct phrase figure_shown(double value);
