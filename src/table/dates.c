#include "table/dates.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/text.h"

/* A bare number is a time only between the years 2001 and 2286; else it is a duration. */
static const double FIRST_EPOCH = 1e9, LAST_EPOCH = 1e10;

/* Spreadsheets count days. These are 1970, 2000 and 2100. */
enum { SERIAL_EPOCH = 25569, FIRST_SERIAL = 36526, LAST_SERIAL = 73050 };

/* Returns how many digits it read. */
static int take_digits(long long *value, const char **text, int most)
{
    int count = 0;
    for (*value = 0; count < most && is_digit(**text); count++)
        *value = *value * 10 + (*(*text)++ - '0');
    return count;
}

/* As "14:05", "14:05:09.5+01:00" or "2:05 PM"; 0 for anything else. */
static double time_of_day(const char *text)
{
    long long part[3] = {0, 0, 0};
    text += strspn(text, "T_, -");
    for (size_t i = 0; i < COUNT_OF(part) && take_digits(&part[i], &text, 2) > 0; i++)
        text += *text == ':' && is_digit(text[1]);
    text += strspn(text, ".0123456789");
    text += strspn(text, " ");
    if (*text && to_lower(text[1]) == 'm' && strchr("ap", to_lower(*text)))
        part[0] = part[0] % 12 + (to_lower(*text) == 'p' ? 12 : 0);
    long long zone[2] = {0, 0};
    int sign = *text == '+' ? 1 : *text == '-' ? -1 : 0;
    text += sign != 0;
    for (size_t i = 0; i < COUNT_OF(zone) && sign && take_digits(&zone[i], &text, 2) > 0; i++)
        text += *text == ':';
    return (double)((part[0] - sign * zone[0]) * 3600 + (part[1] - sign * zone[1]) * 60 + part[2]);
}

/* timegm takes a lock and reads the zone, which would double the time that a large table takes. */
static double midnight(long long year, long long month, long long day)
{
    static const int DAYS_BEFORE[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    if (year < 1971 || year > 2099 || month < 1 || month > 12 || day < 1 ||
        day > DAYS_BEFORE[month] - DAYS_BEFORE[month - 1] + (month == 2 && year % 4 == 0))
        return NAN;
    long long leap_days = (year - (month <= 2) - 1968) / 4;
    return 86400 * (double)((year - 1970) * 365 + leap_days + DAYS_BEFORE[month - 1] + day - 1);
}

static double with_month_name(const char *text)
{
    static const char *const FORMS[] = {"%a %b %d %T %Y",  "%a %b %d %T %Z %Y", "%a %d %b %Y %T",
                                        "%a, %d %b %Y %T", "%d %b %Y",          "%d-%b-%Y",
                                        "%b %d, %Y"};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        struct tm t = {0};
        const char *rest = strptime(text, FORMS[i], &t);
        if (rest)
            return midnight(t.tm_year + 1900, t.tm_mon + 1, t.tm_mday) + t.tm_hour * 3600 +
                   t.tm_min * 60 + t.tm_sec + (strchr(FORMS[i], 'T') ? 0 : time_of_day(rest));
    }
    return NAN;
}

static double of_bare_number(long long number, int digits, const char *rest)
{
    if (digits == 14) { /* the time follows with no mark */
        rest -= 6;
        number /= 1000000;
        digits = 8;
    }
    if (digits == 8)
        return midnight(number / 10000, number / 100 % 100, number % 100) + time_of_day(rest);
    double seconds = (double)number / (digits == 13 ? 1000 : 1);
    return seconds >= FIRST_EPOCH && seconds < LAST_EPOCH ? seconds : NAN;
}

struct written_date {
    long long part[3];
    int digits[3];
    char mark;
    const char *rest;
};

/* False unless it is three numbers with the same mark between them. */
static bool split_date(struct written_date *out, const char *text)
{
    out->digits[0] = take_digits(&out->part[0], &text, 15);
    out->rest = text;
    out->mark = *text;
    if (out->digits[0] == 0 || out->digits[0] > 4 || !*text || !strchr("-/.", *text))
        return false;
    for (size_t i = 1; i < 3; i++)
        if (*text++ != out->mark || !(out->digits[i] = take_digits(&out->part[i], &text, 4)))
            return false;
    out->rest = text;
    return true;
}

/* NAN unless it is a spreadsheet's day, such as 46037.42. */
static double of_serial(const char *text)
{
    long long day;
    long long fraction = 0;
    if (take_digits(&day, &text, 6) != 5 || day < FIRST_SERIAL || day > LAST_SERIAL)
        return NAN;
    text += *text == '.' || *text == ',';
    int digits = take_digits(&fraction, &text, 15);
    return *text
               ? NAN
               : round(((double)(day - SERIAL_EPOCH) + (double)fraction / pow(10, digits)) * 86400);
}

/* With dots the day comes first everywhere. */
static bool has_open_order(const struct written_date *date)
{
    return date->digits[0] <= 2 && date->mark != '.';
}

void date_order_observe(struct date_order *order, const char *text)
{
    struct written_date date;
    bool is_date = split_date(&date, text);
    order->has_durations |=
        !is_date && date.digits[0] > 0 && !strchr(text, ':') && isnan(of_serial(text));
    if (!is_date || !has_open_order(&date))
        return;
    order->proves_day_first |= date.part[0] > 12;
    order->proves_month_first |= date.part[1] > 12;
    order->is_needed = true;
}

double date_parse(const char *text, const struct date_order *order)
{
    struct written_date date;
    if (!split_date(&date, text)) {
        if (date.digits[0] >= 8)
            return of_bare_number(date.part[0], date.digits[0], date.rest);
        if (date.digits[0] == 5)
            return order->has_durations ? NAN : of_serial(text);
        return strpbrk(text, " -") ? with_month_name(text) : NAN;
    }
    const long long *part = date.part;
    if (date.digits[0] == 4)
        return midnight(part[0], part[1], part[2]) + time_of_day(date.rest);
    if (has_open_order(&date) && order->proves_day_first == order->proves_month_first)
        return NAN;
    bool is_day_first = !has_open_order(&date) || order->proves_day_first;
    return midnight(part[2] + (date.digits[2] == 2 ? 2000 : 0), part[is_day_first],
                    part[!is_day_first]) +
           time_of_day(date.rest);
}
