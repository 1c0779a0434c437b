#include "support/support.h"

#include <stdlib.h>
#include <time.h>

#include "audit/period.h"
#include "base/clock.h"

static const double NOW = 1774872000; /* 2026-03-30T12:00:00Z, the day after the clocks changed */

static void periods_are_read_as_people_type_them(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"2026-03-29", "2026-03-28T23:00:00Z", "2026-03-29T22:00:00Z"},
        {"yesterday", "2026-03-28T23:00:00Z", "2026-03-29T22:00:00Z"},
        {"Today", "2026-03-29T22:00:00Z", "2026-03-30T22:00:00Z"},
        {"2025", "2024-12-31T23:00:00Z", "2025-12-31T23:00:00Z"},
        {"2024-02", "2024-01-31T23:00:00Z", "2024-02-29T23:00:00Z"},
        {"29.2.2024", "2024-02-28T23:00:00Z", "2024-02-29T23:00:00Z"},
        {"1/13/2026", "2026-01-12T23:00:00Z", "2026-01-13T23:00:00Z"},
        {"13 Jan 2026", "2026-01-12T23:00:00Z", "2026-01-13T23:00:00Z"},
        {"20260113", "2026-01-12T23:00:00Z", "2026-01-13T23:00:00Z"},
        {"2026-01-13 00:00", "2026-01-12T23:00:00Z"},
        {"2026-01-13T14:05:09Z", "2026-01-13T14:05:09Z"},
        {"2026-01-13T14:05-05:00", "2026-01-13T19:05:00Z"},
        {"9:30", "2026-03-30T07:30:00Z"},
        {"yesterday 2pm", "2026-03-29T12:00:00Z"},
        {"1774872000", "2026-03-30T12:00:00Z"},
        {"now", "2026-03-30T12:00:00Z"},
        {"90min", "2026-03-30T10:30:00Z"},
        {"1.5d", "2026-03-29T00:00:00Z"},
        {"now-7days", "2026-03-23T12:00:00Z"},
        {"2 weeks ago", "2026-03-16T12:00:00Z"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct period period;
        assert_int_equal(period_parse(&period, cases[i][0], NOW, NULL), SCAST_OK);
        assert_string_equal(time_shown(period.first).text, cases[i][1]);
        assert_string_equal(time_shown(period.after).text, cases[i][cases[i][2] ? 2 : 1]);
    }
}

static void what_could_be_misread_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"",
                                        "7",
                                        "7m",
                                        "46037",
                                        "1d12h",
                                        "01/02/2026",
                                        "2026-13",
                                        "2026-02-30",
                                        "2025-02-29",
                                        "2026-01-13 25:00",
                                        "2026-01-13 14:75",
                                        "2026-01-13 14:00 EST",
                                        "2026-01-13 noon"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        scast_error error;
        assert_int_equal(period_parse(&(struct period){0}, texts[i], NOW, &error), SCAST_EINVAL);
        ASSERT_HAS(error.text, texts[i]);
    }
}

int main(void)
{
    if (setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1) != 0)
        return 1;
    tzset();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(periods_are_read_as_people_type_them),
        cmocka_unit_test(what_could_be_misread_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
