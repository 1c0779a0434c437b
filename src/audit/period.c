#include "audit/period.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "table/dates.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

static const char DIGITS[] = "0123456789";

/* NAN if it is no age. A lone "m" is none, as it could be minutes or months. */
static double age_of(const char *text)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {{"s sec secs second seconds", 1}, {"min mins minute minutes", MINUTE},
                 {"h hr hrs hour hours", HOUR},    {"d day days", DAY},
                 {"w wk week weeks", 7 * DAY},     {"mo month months", 30 * DAY},
                 {"y yr year years", 365 * DAY}};
    text += strncmp(text, "now-", 4) == 0 ? 4 : *text == '-';
    struct number count;
    if (!is_digit(*text) || !number_scan(&count, text) || count.doubtful_mark ||
        strpbrk(count.rest, DIGITS))
        return NAN;
    struct phrase unit = folded(count.rest);
    size_t size = strlen(unit.text);
    if (size > 3 && strcmp(unit.text + size - 3, "ago") == 0)
        unit.text[size - 3] = '\0';
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (*unit.text && word_in(unit.text, units[i].names))
            return count.value * units[i].seconds;
    return NAN;
}

/* date_parse passes over what it does not know, which here would move the period unnoticed. */
static bool is_wholly_a_date(const char *text)
{
    static const char words[] =
        "t z utc gmt am pm mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov "
        "dec january february march april june july august september october november december";
    for (const char *at = text; *at;) {
        int length = 0;
        while (is_letter(at[length]))
            length++;
        if (length > 0 ? !word_in(folded(phrase_of("%.*s", length, at).text).text, words)
                       : !strchr("0123456789-+/.,:_ ", *at))
            return false;
        at += length > 0 ? length : 1;
    }
    const char *colon = strchr(text, ':');
    if (!colon)
        return true;
    if (colon == text || !is_digit(colon[-1]) || strspn(colon + 1, DIGITS) != 2)
        return false;
    const char *hour = colon - 1 - (colon - text > 1 && is_digit(colon[-2]));
    return strtol(hour, NULL, 10) <= 24 && colon[1] < '6';
}

static bool has_zone(const char *text)
{
    const char *colon = strchr(text, ':');
    size_t digits = strspn(text, DIGITS);
    bool counts_seconds = !text[digits] && (digits == 10 || digits == 13);
    return counts_seconds || text_has_word(text, "z utc gmt") || (colon && strpbrk(colon, "+-"));
}

/* The moment at which local clocks show what UTC clocks show at `reading`, some time later. */
static double local_moment(double reading, int later_months, int later_days)
{
    time_t time = (time_t)reading;
    struct tm parts;
    if (!gmtime_r(&time, &parts))
        return NAN;
    parts.tm_mon += later_months;
    parts.tm_mday += later_days;
    parts.tm_isdst = -1;
    return (double)mktime(&parts);
}

static struct phrase local_date(double now, int days_before)
{
    time_t time = (time_t)now;
    struct tm parts;
    if (!localtime_r(&time, &parts))
        return (struct phrase){""};
    parts.tm_mday -= days_before;
    parts.tm_hour = 12;
    (void)timegm(&parts); /* only to carry the days into the month */
    return phrase_of("%d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
}

/* Adds what a year, a month or a time of today leaves out. `months` is the length of the first two.
 */
static struct phrase as_full_date(int *months, const char *text, double now)
{
    size_t digits = strspn(text, DIGITS);
    const char *rest = text + digits;
    bool is_month = digits == 4 && *rest && strchr("-/", *rest) && rest[1] &&
                    !rest[1 + strspn(rest + 1, DIGITS)];
    *months = is_month ? 1 : digits == 4 && !*rest ? 12 : 0;
    if (*months > 0)
        return is_month ? phrase_of("%s%c01", text, *rest) : phrase_of("%s-01-01", text);
    if (digits > 0 && digits <= 2 && (*rest == ':' || word_in(folded(rest).text, "am pm")))
        return phrase_of("%s %s", local_date(now, 0).text, text);
    struct phrase word = phrase_of("%.*s", (int)strcspn(text, " "), text);
    bool is_yesterday = text_same_but_for_case(word.text, "yesterday");
    if (is_yesterday || text_same_but_for_case(word.text, "today"))
        return phrase_of("%s%s", local_date(now, is_yesterday).text, text + strlen(word.text));
    return phrase_of("%s", text);
}

scast_status period_parse(struct period *out, const char *text, double now, scast_error *err)
{
    double age = text_same_but_for_case(text, "now") ? 0 : age_of(text);
    if (!isnan(age)) {
        out->first = out->after = larger(floor(now - age), 0);
        return SCAST_OK;
    }
    int months;
    struct phrase date = as_full_date(&months, text, now);
    struct date_order order = {.has_durations =
                                   true}; /* so that no number is a spreadsheet's day */
    date_order_observe(&order, date.text);
    if (date_order_is_open(&order))
        return FAIL(err, SCAST_EINVAL,
                    "'%s' could have the day or the month first; write it as 2026-03-01",
                    shown(text).text);
    double reading = is_wholly_a_date(date.text) ? date_parse(date.text, &order) : NAN;
    if (isnan(reading))
        return FAIL(err, SCAST_EINVAL,
                    "'%s' is no date, time or age, such as 2026-03-01, '2026-03-01 14:00', 90min "
                    "or 7d",
                    shown(text).text);
    bool has_time = strchr(date.text, ':') || text_has_word(date.text, "am pm") ||
                    strspn(date.text, DIGITS) > 8 || fmod(reading, DAY) != 0;
    int days = !has_time && months == 0;
    if (has_zone(date.text))
        *out = (struct period){reading, reading + days * DAY};
    else
        *out = (struct period){local_moment(reading, 0, 0), local_moment(reading, months, days)};
    return SCAST_OK;
}
