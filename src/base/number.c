#include "base/number.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

enum { MAX_DIGITS = 64, MAX_MARKS = 8 };

/* The digits of a number, and the marks between them. */
struct digits {
    char digit[MAX_DIGITS + 16];
    int count;
    char mark[MAX_MARKS];
    int digits_before[MAX_MARKS];
    int marks;
};

static bool is_decimal_mark(char c)
{
    return c == '.' || c == ',';
}

static const char *split_digits(struct digits *out, const char *at)
{
    out->count = out->marks = 0;
    for (;; at++) {
        bool groups = (*at == ' ' || *at == '\'' || *at == '_') && out->count > 0;
        if (is_digit(*at)) {
            if (out->count == MAX_DIGITS)
                return NULL;
            out->digit[out->count++] = *at;
        } else if ((is_decimal_mark(*at) || groups) && is_digit(at[1])) {
            if (out->marks == MAX_MARKS)
                return NULL;
            out->mark[out->marks] = *at;
            out->digits_before[out->marks++] = out->count;
        } else {
            break;
        }
    }
    if (*at == '.' && out->marks == 0)
        at++; /* "12." */
    return out->count > 0 ? at : NULL;
}

/* Whether the first `marks` marks split the first `end` digits into thousands. */
static bool groups_thousands(const struct digits *d, int marks, int end)
{
    if (marks == 0)
        return true;
    if (d->digits_before[0] < 1 || d->digits_before[0] > 3 || d->digit[0] == '0')
        return false;
    for (int i = 0; i < marks; i++) {
        int next = i + 1 < marks ? d->digits_before[i + 1] : end;
        if (d->mark[i] != d->mark[0] || next - d->digits_before[i] != 3)
            return false;
    }
    return true;
}

/* Decides what the marks mean. Returns the number of decimals, or -1. */
static int read_marks(struct number *out, const struct digits *d)
{
    if (d->marks == 0)
        return 0;
    char last = d->mark[d->marks - 1];
    int whole_digits = d->digits_before[d->marks - 1];
    bool as_whole = groups_thousands(d, d->marks, d->count);
    bool as_decimal = is_decimal_mark(last) && (d->marks == 1 || d->mark[0] != last) &&
                      groups_thousands(d, d->marks - 1, whole_digits);
    if (as_decimal && as_whole)
        out->doubtful_mark = last;
    else if (as_decimal)
        out->proves = last == '.' ? MARK_POINT : MARK_COMMA;
    else if (as_whole && is_decimal_mark(last))
        out->proves = last == '.' ? MARK_COMMA : MARK_POINT;
    return as_decimal ? d->count - whole_digits : as_whole ? 0 : -1;
}

static const char *read_exponent(int *exponent, const char *at)
{
    *exponent = 0;
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit))
        return at;
    for (; is_digit(*digit); digit++)
        if (*exponent < 10000)
            *exponent = *exponent * 10 + (*digit - '0');
    if (at[1] == '-')
        *exponent = -*exponent;
    return digit;
}

static double scale_digits(struct digits *d, int exponent)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (d->count <= 15 && abs(exponent) <= 15) { /* both are exact, so the result rounds once */
        long long whole = 0;
        for (int i = 0; i < d->count; i++)
            whole = whole * 10 + (d->digit[i] - '0');
        return exponent < 0 ? (double)whole / powers[-exponent] : (double)whole * powers[exponent];
    }
    d->digit[d->count] = '\0'; /* with no decimal mark left, strtod ignores the locale */
    text_append(d->digit, sizeof d->digit, "e%d", exponent);
    return strtod(d->digit, NULL);
}

bool number_scan(struct number *out, const char *text)
{
    *out = (struct number){0};
    struct digits digits;
    const char *end = split_digits(&digits, text + (*text == '-' || *text == '+'));
    int decimals = end ? read_marks(out, &digits) : -1;
    if (decimals < 0)
        return false;
    int exponent;
    out->rest = read_exponent(&exponent, end);
    out->has_exponent = out->rest != end;
    out->last_place = exponent - decimals;
    if (out->has_exponent)
        out->doubtful_mark = 0; /* nobody groups thousands before an exponent */
    while (*out->rest == ' ')
        out->rest++;
    out->value = scale_digits(&digits, exponent - decimals);
    if (*text == '-' && out->value != 0)
        out->value = -out->value;
    return isfinite(out->value);
}

bool number_resolve(double *out, const struct number *number, enum decimal_mark mark)
{
    bool groups = number->doubtful_mark && number->doubtful_mark != (char)mark;
    *out = groups ? round(number->value * 1000) : number->value;
    return !number->doubtful_mark || mark != MARK_UNKNOWN;
}
