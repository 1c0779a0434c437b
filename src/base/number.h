/* Numbers as people write them, in any locale: 1234.5, 1,234.5, 1.234,5, 1 234,5. */
#pragma once

#include <stdbool.h>

enum decimal_mark { MARK_UNKNOWN = 0, MARK_POINT = '.', MARK_COMMA = ',' };

/* "1.234" and "1,234" have two readings, and only their neighbours can tell which is meant. */
struct number {
    double value;             /* with a doubtful mark taken for a decimal mark */
    char doubtful_mark;       /* or 0 */
    enum decimal_mark proves; /* the convention that this number can only have come from */
    int last_place;           /* the power of ten of its last digit, by the same reading */
    bool has_exponent;
    const char *rest; /* what follows it, such as a unit, with leading blanks skipped */
};

/* False if `text` does not begin with a number, or its digits are grouped in no known way. */
bool number_scan(struct number *out, const char *text);

/* The value under a convention. False if the number is doubtful and the convention unknown. */
bool number_resolve(double *out, const struct number *number, enum decimal_mark mark);
