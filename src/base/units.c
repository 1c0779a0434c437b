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
        {"ms msec millisecond milliseconds", 1e-3},
        {"us \xC2\xB5s usec microseconds", 1e-6},
        {"ns nsec nanoseconds", 1e-9},
        {"min mins minute minutes", 60},
        {"h hr hour hours", 3600},
        {"d day days", 86400},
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

bool quantity_parse(double *out, enum quantity quantity, const char *text)
{
    struct number number;
    if (!number_scan(&number, text) || !number_resolve(out, &number, MARK_POINT))
        return false;
    double worth = *number.rest ? unit_factor(quantity, number.rest) : 1;
    *out *= worth;
    return worth > 0 && isfinite(*out);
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
