#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/ini.h"
#include "base/parallel.h"
#include "base/random.h"
#include "support/support.h"

static void numbers_are_read_in_every_convention(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double value;
        enum decimal_mark proves;
    } cases[] = {
        {"12", 12, MARK_UNKNOWN},
        {"12.", 12, MARK_UNKNOWN},
        {"12.5", 12.5, MARK_POINT},
        {"12,5", 12.5, MARK_COMMA},
        {".5", 0.5, MARK_POINT},
        {"0,125", 0.125, MARK_COMMA},
        {"1,234.5", 1234.5, MARK_POINT},
        {"1.234,5", 1234.5, MARK_COMMA},
        {"1 234,5", 1234.5, MARK_COMMA},
        {"1'234.5", 1234.5, MARK_POINT},
        {"1,048,576", 1048576, MARK_POINT},
        {"1.048.576", 1048576, MARK_COMMA},
        {"1234.567", 1234.567, MARK_POINT},
        {"-1", -1, MARK_UNKNOWN},
        {"1,234E+03", 1234, MARK_UNKNOWN},
        {"1.5665499999999999", 1.5665499999999999, MARK_POINT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct number number;
        REQUIRE(number_scan(&number, cases[i].text));
        ASSERT_NEAR(number.value, cases[i].value, 0);
        assert_int_equal(number.proves, cases[i].proves);
        assert_int_equal(number.doubtful_mark, 0);
    }
    static const char *const refused[] = {"", "x", "1,23,4", "1.2.3", "12 34", "1e999", "--1"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(number_scan(&(struct number){0}, refused[i]));
}

static void a_doubtful_number_needs_a_convention(void **state)
{
    (void)state;
    struct number number;
    double value;
    REQUIRE(number_scan(&number, "32,768"));
    assert_false(number_resolve(&value, &number, MARK_UNKNOWN));
    REQUIRE(number_resolve(&value, &number, MARK_POINT));
    ASSERT_NEAR(value, 32768, 0);
    REQUIRE(number_resolve(&value, &number, MARK_COMMA));
    ASSERT_NEAR(value, 32.768, 0);
}

static void units_are_binary_or_decimal_as_documented(void **state)
{
    (void)state;
    static const struct {
        enum quantity quantity;
        const char *text;
        double value;
    } cases[] = {
        {QUANTITY_SIZE, "32K", 32768},
        {QUANTITY_SIZE, "8 MiB", 8388608},
        {QUANTITY_SIZE, "1.7GB", 1.7e9},
        {QUANTITY_SIZE, "2kB", 2000},
        {QUANTITY_SIZE, "13 bytes", 13},
        {QUANTITY_BANDWIDTH, "2 GiB/s", 2048},
        {QUANTITY_BANDWIDTH, "1 MB/s", 1e6 / MIB},
        {QUANTITY_BANDWIDTH, "8 Gb/s", 1e9 / MIB},
        {QUANTITY_BANDWIDTH, "8Gbit/s", 1e9 / MIB},
        {QUANTITY_BANDWIDTH, "3 MiB/sec", 3},
        {QUANTITY_BANDWIDTH, "1 MBps", 1e6 / MIB},
        {QUANTITY_TIME, "250 ms", 0.25},
    };
    double value;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REQUIRE(quantity_parse(&value, cases[i].quantity, cases[i].text));
        ASSERT_NEAR(value, cases[i].value, 1e-9 * cases[i].value);
    }
    assert_false(quantity_parse(&value, QUANTITY_BANDWIDTH, "5 mbps")); /* bits or bytes? */
    assert_false(quantity_parse(&value, QUANTITY_SIZE, "5 MiB/s"));
    assert_false(quantity_parse(&value, QUANTITY_SIZE, "5 parsecs"));
}

static void durations_are_read_as_people_type_them(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {{"90", 90},
                 {"90s", 90},
                 {"40m", 2400},
                 {"40 Min", 2400},
                 {"250ms", 0.25},
                 {"1.5h", 5400},
                 {"1h30m", 5400},
                 {"1h30", 5400},
                 {"1h 30min 5s", 5405},
                 {"0m3.5s", 3.5},
                 {"2 hours", 7200},
                 {"1 hour and 30 minutes", 5400},
                 {"1 day, 2 hrs", 93600},
                 {"1d", 86400},
                 {"2w", 1209600},
                 {"-1m30s", -90},
                 {"1:02.5", 62.5},
                 {"01:02:03", 3723},
                 {"36:00:00", 129600},
                 {"1-12", 129600},
                 {"1-12:30", 131400},
                 {"1-12:00:00", 129600},
                 {"0-00:00:30", 30}};
    double value;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REQUIRE(quantity_parse(&value, QUANTITY_TIME, cases[i].text));
        assert_true(value == cases[i].seconds);
    }
    static const char *const refused[] = {"m",   "30m1h",    "1h1h",    "1h-5m",
                                          "1d5", "1:75",     "1:2:3:4", "2026-03",
                                          "1-",  "5 months", "4MiB",    "1h and"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(quantity_parse(&value, QUANTITY_TIME, refused[i]));
}

static void a_rounded_size_is_the_round_size_that_it_stands_for(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double bytes;
    } cases[] = {{"3.36E+07", 32 * MIB},   {"33600000", 33600000},   {"33.6 MB", 32 * MIB},
                 {"0.0313 GiB", 32 * MIB}, {"3.22E+09", 3072 * MIB}, {"1.07374E+11", 102400 * MIB},
                 {"1.05E+09", 1000 * MIB}, {"1.00E+09", 1e9},        {"1e6", 1e6},
                 {"2.50E+07", 25e6},       {"1500000", 15e5},        {"4.70E+04", 47000},
                 {"1.6GB", 16e8},          {"1.25G", 1280 * MIB},    {"33554433", 33554433},
                 {"1000K", 1000 * KIB}};
    double value;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REQUIRE(quantity_parse(&value, QUANTITY_SIZE, cases[i].text));
        assert_int_equal(llround(value), llround(cases[i].bytes));
    }
    for (int power = 12; power < 50; power++)
        for (int multiple = 1; multiple <= 5; multiple += 2)
            for (int decimals = 2; decimals <= 5; decimals++) {
                struct phrase text = phrase_of("%.*E", decimals, ldexp(multiple, power));
                REQUIRE(quantity_parse(&value, QUANTITY_SIZE, text.text));
                assert_int_equal(llround(value), llround(ldexp(multiple, power)));
            }
}

static void users_text_stays_text(void **state)
{
    (void)state;
    assert_string_equal(shown("a\x1B[0m\n\xFF\xC2\x9B\xC3\xA9").text, "a?[0m???\xC3\xA9");
    char word[32];
    REQUIRE(text_shell_word(word, sizeof word, "it's $(here)"));
    assert_string_equal(word, "'it'\\''s $(here)'");
    assert_false(text_shell_word(word, 8, "too long for it"));
    char cut[4] = "";
    text_append(cut, sizeof cut, "ab\xC3\xA9");
    assert_string_equal(cut, "ab");
}

static void characters_and_line_ends_survive_the_ends_of_blocks(void **state)
{
    (void)state;
    enum { LINES = 50000 };
    static char bytes[5 * LINES + 1];
    for (size_t i = 0; i < LINES; i++)
        memcpy(bytes + 5 * i, (char[]){'\xE2', '\x82', '\xAC', '\r', '\n'}, 5);
    scast_error error;
    struct content text;
    struct phrase file = file_with(bytes, sizeof bytes - 1);
    REQUIRE_OK(text_file_read(&text, file.text, sizeof bytes - 1, NULL, &error));
    assert_int_equal(text.size, 4 * LINES);
    for (size_t i = 0; i < LINES; i++)
        assert_memory_equal(text.bytes + 4 * i, "\xE2\x82\xAC\n", 4);
    free(text.bytes);
    assert_int_equal(text_file_read(&text, file.text, sizeof bytes - 2, NULL, NULL), SCAST_ELIMIT);
    file = file_with(bytes, sizeof bytes); /* with the NUL */
    assert_int_equal(text_file_read(&text, file.text, sizeof bytes, NULL, &error), SCAST_EINPUT);
    assert_string_equal(error.text, "line 50001 is not UTF-8 text");
}

static void an_ini_file_must_be_utf8(void **state)
{
    (void)state;
    scast_error error;
    assert_int_equal(
        ini_read_file(file_with_text("[a]\r# caf\351\r").text, NULL, NULL, NULL, &error),
        SCAST_EINPUT);
    assert_string_equal(error.text, "line 2 is not UTF-8 text; save the file as UTF-8");
}

static void intervals_match_the_tables(void **state)
{
    (void)state;
    const double values[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    struct estimate mean = estimate_mean(values, COUNT_OF(values));
    ASSERT_NEAR(mean.mean, 5.5, 1e-12);
    ASSERT_NEAR(mean.high, 7.6659, 0.01);
    const double all[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    ASSERT_NEAR(estimate_share(all, COUNT_OF(all)).low, 0.7225, 1e-4);
    ASSERT_NEAR(quantile_of_sorted(values, COUNT_OF(values), 0.8), 8.2, 1e-12);
}

static void numbers_are_sorted_whatever_their_order(void **state)
{
    (void)state;
    enum { COUNT = 1000 };
    struct random random = random_stream(1, 0);
    for (size_t kinds = 1; kinds <= COUNT; kinds *= 10) {
        uint32_t order[COUNT];
        double values[COUNT];
        random_order(&random, order, COUNT);
        for (size_t i = 0; i < COUNT; i++)
            values[i] = floor((double)(order[i] * kinds) / COUNT);
        for (int again = 0; again < 2; again++) {
            sort_doubles(values, COUNT);
            for (size_t i = 0; i < COUNT; i++)
                ASSERT_NEAR(values[i], floor((double)(i * kinds) / COUNT), 0);
        }
    }
    double unbounded[COUNT] = {[3] = 1};
    for (size_t i = 4; i < COUNT; i++)
        unbounded[i] = i % 100 ? HUGE_VAL : -1; /* no pivot parts equal infinities */
    sort_doubles(unbounded, COUNT);
    for (size_t i = 1; i < COUNT; i++)
        assert_true(unbounded[i - 1] <= unbounded[i]);
}

static void a_keyset_numbers_keys_in_order(void **state)
{
    (void)state;
    struct keyset set = {.key_size = sizeof(double)};
    for (uint32_t i = 0; i < 20000; i++) {
        double key = i % 5000;
        uint32_t number;
        REQUIRE(keyset_add(&set, &key, &number));
        assert_int_equal(number, i % 5000);
    }
    assert_int_equal(set.count, 5000);
    keyset_free(&set);
}

static void a_random_order_is_an_even_shuffle(void **state)
{
    (void)state;
    struct random random = random_stream(1, 2);
    double times_first[3] = {0};
    for (int i = 0; i < 3000; i++) {
        uint32_t order[3];
        random_order(&random, order, 3);
        assert_int_equal(1U << order[0] | 1U << order[1] | 1U << order[2], 7);
        times_first[order[0]]++;
    }
    for (size_t i = 0; i < 3; i++)
        ASSERT_NEAR(times_first[i], 1000, 100);
}

static scast_status add_index(void *sum, size_t index, size_t worker, scast_error *err)
{
    atomic_fetch_add((atomic_size_t *)sum, index);
    return index < 1000 && worker < 4 ? SCAST_OK : FAIL(err, SCAST_EIO, "step %zu", index);
}

static void a_parallel_loop_does_each_step_and_reports_a_failure(void **state)
{
    (void)state;
    scast_error error;
    atomic_size_t sum = 0;
    REQUIRE_OK(parallel_for(1000, 4, add_index, &sum, &error));
    assert_int_equal(sum, 499500);
    assert_int_equal(parallel_for(1001, 4, add_index, &sum, &error), SCAST_EIO);
    assert_string_equal(error.text, "step 1000");
}

static void an_arena_refuses_a_size_that_overflows(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_null(arena_array(&arena, SIZE_MAX / 4, 8));
    assert_true(arena.failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_in_every_convention),
        cmocka_unit_test(a_doubtful_number_needs_a_convention),
        cmocka_unit_test(units_are_binary_or_decimal_as_documented),
        cmocka_unit_test(durations_are_read_as_people_type_them),
        cmocka_unit_test(a_rounded_size_is_the_round_size_that_it_stands_for),
        cmocka_unit_test(users_text_stays_text),
        cmocka_unit_test(characters_and_line_ends_survive_the_ends_of_blocks),
        cmocka_unit_test(an_ini_file_must_be_utf8),
        cmocka_unit_test(intervals_match_the_tables),
        cmocka_unit_test(numbers_are_sorted_whatever_their_order),
        cmocka_unit_test(a_keyset_numbers_keys_in_order),
        cmocka_unit_test(a_random_order_is_an_even_shuffle),
        cmocka_unit_test(a_parallel_loop_does_each_step_and_reports_a_failure),
        cmocka_unit_test(an_arena_refuses_a_size_that_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
