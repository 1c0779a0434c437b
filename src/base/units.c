#include "base/units.h"

#include <math.h>
#include <string.h>

#include "base/number.h"

static const char PREFIXES[] = "kmgtp";

/* `unit` is folded. */
static double size_worth(const char *unit)
{
    if (word_in(unit, "b byte bytes"))
        return 1;
    const char *prefix = *unit ? strchr(PREFIXES, *unit) : NULL;
    if (!prefix)
        return 0;
    double power = (double)(prefix - PREFIXES + 1);
    if (unit[1] == '\0' || word_in(unit + 1, "i ib ibyte ibytes"))
        return pow(1024, power);
    if (word_in(unit + 1, "b byte bytes"))
        return pow(1000, power);
    return word_in(unit + 1, "bit bits") ? pow(1000, power) / 8 : 0;
}

static bool remove_ending(char *text, const char *ending)
{
    size_t length = strlen(text);
    size_t cut = strlen(ending);
    if (length <= cut || strcmp(text + length - cut, ending) != 0)
        return false;
    text[length - cut] = '\0';
    return true;
}

static double bandwidth_worth(const char *unit)
{
    static const char *const per_second[] = {"persecond", "persec", "pers", "second",
                                             "sec",       "ps",     "s"};
    /* Case matters here alone: Gb/s is bits, and "gbps" could be either. */
    bool bits = is_upper(unit[0]) && unit[1] == 'b' && (unit[2] == '/' || unit[2] == 'p');
    if (word_in(unit, "kbps mbps gbps tbps"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(per_second); i++) {
        struct phrase size = folded(unit);
        if (remove_ending(size.text, per_second[i]) && size_worth(size.text) > 0)
            return size_worth(size.text) / MIB / (bits ? 8 : 1);
    }
    return size_worth(folded(unit).text) / MIB; /* IOR heads its bandwidths "Max(MiB)" */
}

static double time_worth(const char *unit)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {
        {"s sec secs second seconds", 1},
        {"ms msec msecs millisecond milliseconds", 1e-3},
        {"us \xC2\xB5s usec microseconds", 1e-6},
        {"ns nsec nanoseconds", 1e-9},
        {"min mins minute minutes", 60},
        {"h hr hrs hour hours", 3600},
        {"d day days", 86400},
        {"wk week weeks", 7 * 86400},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (word_in(unit, units[i].names))
            return units[i].seconds;
    return 0;
}

double unit_factor(enum quantity quantity, const char *unit)
{
    if (!is_letter(*unit) && (unsigned char)*unit < 0x80)
        return 0;
    switch (quantity) {
    case QUANTITY_SIZE:
        return strchr(unit, '/') ? 0 : size_worth(folded(unit).text);
    case QUANTITY_BANDWIDTH:
        return bandwidth_worth(unit);
    case QUANTITY_TIME:
        return time_worth(folded(unit).text);
    default:
        return 0;
    }
}

const char *unit_examples(enum quantity quantity)
{
    static const char *const examples[] = {
        [QUANTITY_NONE] = "none",
        [QUANTITY_SIZE] = "B, KiB, MiB, GiB, kB, MB, GB",
        [QUANTITY_BANDWIDTH] = "B/s, MiB/s, GiB/s, MB/s, GB/s, Gbit/s",
        [QUANTITY_TIME] = "s, ms, us, min, h",
    };
    return examples[quantity];
}

/* "1:02.5" and "01:02:03" end in seconds. After Slurm's days come hours: "1-12", "1-12:30". */
static bool read_clock(double *seconds, const char *text)
{
    struct number number;
    size_t digits = strspn(text, "0123456789");
    bool has_days = digits <= 3 && text[digits] == '-' && number_scan(&number, text);
    double days = has_days ? number.value : 0;
    text += has_days ? digits + 1 : 0;
    *seconds = 0;
    for (int parts = 1; parts <= 3; parts++) {
        if (!is_digit(*text) || !number_scan(&number, text) || (parts > 1 && number.value >= 60))
            return false;
        *seconds = *seconds * 60 + number.value;
        if (*number.rest != ':') {
            *seconds = days * 86400 + *seconds * (has_days ? pow(60, 3 - parts) : 1);
            return (has_days || parts > 1) && !*number.rest;
        }
        text = number.rest + 1;
    }
    return false;
}

/* "40m", "1h30m" or "1 hour and 30 minutes": each unit is smaller than the one before. Only here
 * are "m" and "w" times, since in a heading they may as well mean MiB and writes. */
static bool read_time_parts(double *seconds, const char *text, enum decimal_mark mark)
{
    double sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    *seconds = 0;
    for (double last = HUGE_VAL;;) {
        struct number number;
        double value;
        if (*text == '-' || !number_scan(&number, text) || !number_resolve(&value, &number, mark))
            return false;
        size_t length = strcspn(number.rest, "0123456789 ,");
        struct phrase unit = phrase_of("%.*s", (int)length, number.rest);
        double worth = text_same_but_for_case(unit.text, "m")   ? 60
                       : text_same_but_for_case(unit.text, "w") ? 7 * 86400
                       : length == 0 && last == 3600            ? 60 /* "1h30" */
                                                     : unit_factor(QUANTITY_TIME, unit.text);
        if (!(worth > 0 && worth < last) || strpbrk(unit.text, "-+"))
            return false;
        *seconds += sign * value * worth;
        last = worth;
        text = number.rest + length;
        text += strspn(text, " ,");
        if (!*text)
            return isfinite(*seconds);
        text += strncmp(text, "and ", 4) == 0 ? 4 : 0;
    }
}

/* What is left of a whole number without its factors of `base`. The less, the rounder it is. */
static double without_factors(double whole, double base)
{
    while (whole >= base && fmod(whole, base) == 0)
        whole /= base;
    return whole;
}

/* Three digits are what a spreadsheet shows, and what it saves as 33600000 the next time. A binary
 * size within the rounding is meant if it is rounder than the digits are, and so round that chance
 * would seldom put one there. The decimal size 1.00E+09 thus stays. */
static double size_meant(double bytes, const struct number *number, double factor)
{
    static const double MOST_CHANCE = 0.25, MOST_MULTIPLE = 32, WRITTEN_AS_TENS = 4;
    bool is_padded = number->last_place == 0 && !number->has_exponent;
    if (!(bytes >= KIB && bytes <= 1e18) || (is_padded && (factor != 1 || (int64_t)bytes % 1000)))
        return bytes;
    double step = pow(10, number->last_place) * factor;
    double digits = round(bytes / step);
    if (!number->has_exponent && digits < 100 && fabs(bytes - round(bytes)) < 1e-3)
        return bytes; /* as people type 1.6GB */
    while (is_padded && digits >= 1000 && fmod(digits, 10) == 0) {
        digits /= 10;
        step *= 10;
    }
    double meant = bytes;
    double least = fmin(without_factors(digits, 10) / 2, MOST_CHANCE * bytes / step);
    least = fmin(fmin(least, without_factors(round(bytes), 2)), is_padded ? MOST_MULTIPLE : least);
    for (int power = 9; ldexp(1, power - 1) < bytes; power++)
        /* People also choose 100 GiB or 1000 MiB. */
        for (int tens = 0; tens <= (power % 10 == 0 ? 3 : 0); tens++) {
            double unit = ldexp(pow(10, tens), power);
            double multiple = round(bytes / unit);
            double cost = tens > 0 ? WRITTEN_AS_TENS * multiple : multiple;
            if (cost <= least && fabs(multiple * unit - bytes) <= 0.501 * step) {
                least = cost;
                meant = multiple * unit;
            }
        }
    return meant;
}

bool quantity_read(double *out, enum quantity quantity, const char *text, enum decimal_mark mark,
                   double factor)
{
    struct number number;
    if (!number_scan(&number, text) || !number_resolve(out, &number, mark))
        return false;
    if (*number.rest && quantity == QUANTITY_TIME)
        return read_clock(out, text) || read_time_parts(out, text, mark);
    if (*number.rest)
        factor = unit_factor(quantity, number.rest);
    if (*out != number.value)
        number.last_place = 0; /* its mark was one between thousands */
    *out *= factor;
    if (quantity == QUANTITY_SIZE && factor > 0)
        *out = size_meant(*out, &number, factor);
    return factor > 0 && isfinite(*out);
}

bool quantity_parse(double *out, enum quantity quantity, const char *text)
{
    bool is_whole = !text[strspn(text, "0123456789")]; /* and so to the byte, if it is a size */
    return quantity_read(out, is_whole ? QUANTITY_NONE : quantity, text, MARK_POINT, 1);
}

bool whole_parse(double *out, const char *text, double least, double most)
{
    return quantity_parse(out, QUANTITY_NONE, text) && *out == floor(*out) && *out >= least &&
           *out <= most;
}

scast_status size_parse(uint64_t *out, const char *text, scast_error *err)
{
    double bytes;
    if (!quantity_parse(&bytes, QUANTITY_SIZE, text) || bytes < 1 || bytes > 1e18)
        return FAIL(err, SCAST_EINVAL, "'%s' is not a size, such as 65536, 32K or 1.5GiB",
                    shown(text).text);
    *out = (uint64_t)round(bytes);
    return SCAST_OK;
}

double size_rounded(double bytes)
{
    int exponent = 0;
    double fraction = frexp(bytes, &exponent);
    return ldexp(round(fraction * 1024), exponent - 10);
}

struct phrase size_shown(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    while (bytes >= 1024 && unit + 1 < COUNT_OF(units)) {
        bytes /= 1024;
        unit++;
    }
    return phrase_of("%.4g %s", bytes, units[unit]);
}

struct phrase figure_shown(double value)
{
    double size = fabs(value);
    if (size < 1)
        return phrase_of("%.3g", value);
    return phrase_of("%.*f", size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2, value);
}

bool range_parse(struct whole_range *out, const char *text, double most)
{
    const char *dash = *text ? strchr(text + 1, '-') : NULL;
    double first;
    double last;
    if (!whole_parse(&first, dash ? phrase_of("%.*s", (int)(dash - text), text).text : text, 0,
                     most) ||
        !whole_parse(&last, dash ? dash + 1 : text, first, most))
        return false;
    *out = (struct whole_range){(size_t)first, (size_t)last};
    return true;
}

bool share_parse(double *out, const char *text)
{
    struct number number;
    if (!number_scan(&number, text) || (*number.rest && strcmp(number.rest, "%") != 0))
        return false;
    *out = *number.rest ? number.value / 100 : number.value;
    return *out >= 0 && *out < 1;
}
