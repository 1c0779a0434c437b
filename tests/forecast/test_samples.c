/* Traces that are small enough to work out by hand. */
#include "forecast/slots.h"
#include "support/support.h"
#include "table/trace_tables.h"

struct sampled {
    struct trace trace;
    struct arena arena;
    struct samples samples;
};

static void sample(struct sampled *s, const char *jobs, const char *transfers, double step,
                   enum sampling sampling)
{
    scast_error error;
    *s = (struct sampled){0};
    REQUIRE_OK(trace_load(
        &s->trace,
        file_with_text(phrase_of("experiment,job,start_s,end_s,stripe_count\n%s", jobs).text).text,
        file_with_text(phrase_of("experiment,job,bytes,start_s,end_s\n%s", transfers).text).text,
        &(struct table_options){0}, NULL, &error));
    REQUIRE_OK(samples_take(&s->samples, &s->arena, &s->trace, step, sampling, &error));
}

static void expect(const struct sampled *s, size_t job, int64_t step, enum point_use use,
                   double mib_s)
{
    size_t point = timeline_point(&s->samples.timeline, job, step);
    REQUIRE(point != SIZE_MAX);
    assert_int_equal(s->samples.use[point], use);
    ASSERT_NEAR((double)s->samples.mib_s[point], mib_s, 1e-5);
}

static void release(struct sampled *s)
{
    trace_free(&s->trace);
    arena_free(&s->arena);
}

static void bytes_are_spread_evenly_over_their_request(void **state)
{
    (void)state;
    struct sampled s;
    sample(&s, "1,a,1,11,2\n", "1,a,3M,9,9\n1,a,8M,1,5\n1,a,2M,2.5,3\n", 2, SAMPLING_STEPS);
    expect(&s, 0, 0, POINT_PARTIAL, 1);
    expect(&s, 0, 1, POINT_SAMPLE, 3);
    expect(&s, 0, 2, POINT_SAMPLE, 1);
    expect(&s, 0, 3, POINT_SAMPLE, 0);
    expect(&s, 0, 4, POINT_SAMPLE, 1.5);
    expect(&s, 0, 5, POINT_PARTIAL, 0);
    assert_int_equal(s.samples.idle, 1);
    release(&s);
}

static void decimal_times_fall_on_their_steps(void **state)
{
    (void)state;
    struct sampled s;
    sample(&s, "1,a,0.3,0.7,2\n", "1,a,4M,0.3,0.7\n", 0.1, SAMPLING_STEPS);
    assert_int_equal(s.samples.counts[POINT_SAMPLE], 4);
    assert_int_equal(s.samples.counts[POINT_PARTIAL], 0);
    expect(&s, 0, 6, POINT_SAMPLE, 10);
    release(&s);
}

static void the_paper_adds_speeds_in_flight_and_cleans_twice(void **state)
{
    (void)state;
    struct sampled s;
    sample(&s, "1,a,0,8,2\n1,b,4.5,7.5,2\n",
           "1,a,6M,0,3\n1,a,4M,0,1\n1,a,5M,3,5.5\n1,a,3M,5.5,7\n1,b,9M,4.5,7.5\n", 1,
           SAMPLING_PAPER);
    expect(&s, 0, 0, POINT_SAMPLE, 6);
    expect(&s, 0, 1, POINT_SAMPLE, 2);
    expect(&s, 0, 2, POINT_REDUNDANT, 2);  /* the same request as a step before */
    expect(&s, 0, 3, POINT_INACCURATE, 2); /* b starts while it is in flight */
    expect(&s, 1, 5, POINT_INACCURATE, 3);
    expect(&s, 0, 6, POINT_SAMPLE, 2);
    expect(&s, 1, 6, POINT_SAMPLE, 3);
    release(&s);
}

static void a_window_is_padded_with_zeros_and_scaled(void **state)
{
    (void)state;
    struct forecaster model = {.max_input = {8, 0, 0, 0, 0, 0, 0, 2}};
    struct io_job job = io_job_blank();
    job.setting[JOB_STRIPE_COUNT] = 2;
    struct slot slots[SLOTS] = {[1] = {.first = 3, .end = 5}};
    slot_fill(&slots[1], &model, &job);
    float window[WINDOW_INPUTS];
    window_write(window, STEP_INPUTS, slots, 5);
    for (size_t i = 0; i < WINDOW_INPUTS; i++) {
        bool is_present = i / STEP_INPUTS == 17 || i / STEP_INPUTS == 18;
        double own = i % STEP_INPUTS == SLOT_INPUTS           ? 0.25
                     : i % STEP_INPUTS == 2 * SLOT_INPUTS - 1 ? 0.5
                                                              : 0;
        ASSERT_NEAR((double)window[i], is_present ? own : 0, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_spread_evenly_over_their_request),
        cmocka_unit_test(decimal_times_fall_on_their_steps),
        cmocka_unit_test(the_paper_adds_speeds_in_flight_and_cleans_twice),
        cmocka_unit_test(a_window_is_padded_with_zeros_and_scaled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
