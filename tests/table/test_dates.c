#include "support/support.h"
#include "table/dates.h"

static const struct date_order OPEN = {0};

static void usual_forms_give_the_same_moment(void **state)
{
    (void)state;
    static const char *const FORMS[] = {"2024-03-01T14:05:09Z",
                                        "2024-03-01 14:05:09.25",
                                        "2024/3/1 2:05:09 PM",
                                        "2024-03-01T15:35:09+01:30",
                                        "2024-03-01 09:05:09 -0500",
                                        "01.03.2024 14:05:09",
                                        "20240301T140509",
                                        "20240301140509",
                                        "1709301909",
                                        "45352.586909722",
                                        "1709301909000",
                                        "Fri Mar  1 14:05:09 2024",
                                        "Fri Mar  1 14:05:09 UTC 2024",
                                        "1 Mar 2024 14:05:09",
                                        "March 1, 2024 14:05:09"};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++)
        check_near(date_parse(FORMS[i], &OPEN), 1709301909, 0, FORMS[i], 0);
    ASSERT_NEAR(date_parse("2024-02-29", &OPEN), 1709164800, 0);
}

static void durations_and_words_are_no_dates(void **state)
{
    (void)state;
    static const char *const TEXTS[] = {"", "79.53709", "1-02:03:04", "12:30", "n/a", "2024-13-01"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        assert_true(isnan(date_parse(TEXTS[i], &OPEN)));
    struct date_order order = {0};
    date_order_observe(&order, "79.5");
    assert_true(isnan(date_parse("45352.5", &order)));
}

static void another_date_settles_the_order_of_day_and_month(void **state)
{
    (void)state;
    struct date_order order = {0};
    date_order_observe(&order, "03/01/2024");
    assert_true(date_order_is_open(&order) && isnan(date_parse("03/01/2024", &order)));
    date_order_observe(&order, "3/25/24");
    ASSERT_NEAR(date_parse("03/01/2024", &order), 1709251200, 0);
    date_order_observe(&order, "25/03/2024");
    assert_true(date_order_is_open(&order));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usual_forms_give_the_same_moment),
        cmocka_unit_test(durations_and_words_are_no_dates),
        cmocka_unit_test(another_date_settles_the_order_of_day_and_month),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
