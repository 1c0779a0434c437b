#include <stripecast/stripecast.h>

#include <string.h>

#include "base/parallel.h"
#include "support/support.h"

static scast_model *load(void)
{
    scast_error error;
    scast_model *model;
    REQUIRE_OK(scast_model_load(&model, "tests/fixtures/models/v1-curve.model", &error));
    return model;
}

enum { JOBS = 400 };

struct round {
    const scast_model *model;
    scast_point chosen[JOBS];
};

static scast_status ask_for_job(void *context, size_t job, size_t worker, scast_error *err)
{
    (void)worker;
    struct round *round = context;
    scast_request request = SCAST_REQUEST_INIT;
    request.nodes = (uint32_t)(job % 9);
    request.filestrategy = (uint32_t)(job % 3);
    request.features = &(scast_feature){"api", job % 2 ? "hdf5" : "new-to-the-model"};
    request.n_features = job % 5 == 0;
    scast_advice *advice;
    TRY(scast_advise(&advice, round->model, &request, err));
    round->chosen[job] = *scast_advice_point(advice, advice->chosen);
    scast_advice_free(advice);
    return SCAST_OK;
}

static void threads_that_share_a_model_get_the_same_answers(void **state)
{
    (void)state;
    scast_error error;
    scast_model *model = load();
    static struct round alone;
    static struct round together;
    alone.model = together.model = model;
    REQUIRE_OK(parallel_for(JOBS, 1, ask_for_job, &alone, &error));
    REQUIRE_OK(parallel_for(JOBS, 8, ask_for_job, &together, &error));
    assert_memory_equal(alone.chosen, together.chosen, sizeof alone.chosen);
    scast_model_free(model);
}

struct forecasts {
    const scast_forecaster *forecaster;
    double mib_s[JOBS];
};

static scast_status forecast_for_job(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    struct forecasts *all = context;
    scast_job job = SCAST_JOB_INIT;
    job.stripe_count = (uint32_t)(1 + index % 4);
    scast_forecast *forecast;
    size_t count;
    TRY(scast_forecast_new(&forecast, all->forecaster, err));
    TRY(scast_forecast_start(forecast, "job", 0, &job, err));
    TRY(scast_forecast_step(forecast, (double)(index % 3), &count, err));
    all->mib_s[index] = scast_forecast_job(forecast, 0)->mib_s;
    scast_forecast_free(forecast);
    return SCAST_OK;
}

static void so_do_those_that_share_a_forecaster(void **state)
{
    (void)state;
    scast_error error;
    scast_forecaster *forecaster;
    REQUIRE_OK(
        scast_forecaster_load(&forecaster, "tests/fixtures/forecasters/v1-shared.model", &error));
    static struct forecasts alone;
    static struct forecasts together;
    alone.forecaster = together.forecaster = forecaster;
    REQUIRE_OK(parallel_for(JOBS, 1, forecast_for_job, &alone, &error));
    REQUIRE_OK(parallel_for(JOBS, 8, forecast_for_job, &together, &error));
    assert_memory_equal(alone.mib_s, together.mib_s, sizeof alone.mib_s);
    assert_true(alone.mib_s[3] > alone.mib_s[0]);
    scast_forecaster_free(forecaster);
}

/* The forecast for a job that wrote in its first four steps, and was then silent for so many. */
static scast_bandwidth after_silence(const char *path, const scast_job *job, int silent)
{
    scast_error error;
    scast_forecaster *forecaster;
    scast_forecast *forecast;
    size_t count;
    REQUIRE_OK(scast_forecaster_load(&forecaster, path, &error));
    REQUIRE_OK(scast_forecast_new(&forecast, forecaster, &error));
    REQUIRE_OK(scast_forecast_start(forecast, "job", 0, job, &error));
    double step = scast_forecaster_step(forecaster);
    for (int k = 0; k < 4; k++)
        REQUIRE_OK(
            scast_forecast_transfer(forecast, "job", 4 << 20, k * step, (k + 1) * step, &error));
    REQUIRE_OK(scast_forecast_step(forecast, (4 + silent) * step, &count, &error));
    assert_int_equal(count, 1);
    scast_bandwidth result = *scast_forecast_job(forecast, 0);
    scast_forecast_free(forecast);
    scast_forecaster_free(forecaster);
    return result;
}

static void a_forecast_says_whether_a_job_moves_data(void **state)
{
    (void)state;
    const char *path = "tests/fixtures/forecasters/v2-shared.model";
    scast_job job = SCAST_JOB_INIT;
    job.stripe_count = 2;
    job.application = "unseen";
    scast_bandwidth busy = after_silence(path, &job, 0);
    assert_true(busy.chance > 0.8 && busy.mib_s == busy.moving_mib_s);
    assert_true(busy.mean_mib_s > busy.chance * busy.moving_mib_s);
    scast_bandwidth idle = after_silence(path, &job, 200);
    assert_true(idle.chance < 0.1 && idle.low == 0 && idle.mib_s < idle.moving_mib_s / 4);

    /* A job of the first release ends before `application`, so what lies there is not read. */
    job.size = offsetof(scast_job, application);
    memset(&job.application, 0xff, sizeof job.application);
    assert_true(after_silence(path, &job, 0).mib_s == busy.mib_s);
    scast_bandwidth old = after_silence("tests/fixtures/forecasters/v1-shared.model", &job, 200);
    assert_true(old.chance == 1 && old.mib_s == old.moving_mib_s && old.mean_mib_s > 0);
}

static void advice_outlives_its_model_and_says_when_it_is_outside(void **state)
{
    (void)state;
    scast_error error;
    scast_model *model = load();
    scast_request request = SCAST_REQUEST_INIT;
    request.nodes = 4;
    request.filestrategy = SCAST_SHARED_FILE;
    request.features = &(scast_feature){"api", "posix"};
    request.n_features = 1;
    scast_advice *inside;
    scast_advice *outside;
    REQUIRE_OK(scast_advise(&inside, model, &request, &error));
    request.operation = SCAST_READ;
    REQUIRE_OK(scast_advise(&outside, model, &request, &error));
    scast_model_free(model);

    assert_true(inside->in_range && inside->count == 4 && inside->stripe_size == 1 << 20);
    const scast_point *chosen = scast_advice_point(inside, inside->chosen);
    REQUIRE(chosen);
    assert_true(chosen->count == 4 && chosen->basis == SCAST_MEASURED);
    ASSERT_NEAR(chosen->mib_s, 400, 0);
    assert_null(scast_advice_point(inside, inside->n_points));
    assert_false(outside->in_range);
    ASSERT_HAS(outside->outside, "operation is read");
    scast_advice_free(inside);
    scast_advice_free(outside);
}

static uint32_t count_for(const scast_model *model, const scast_request *request)
{
    scast_error error;
    scast_advice *advice;
    REQUIRE_OK(scast_advise(&advice, model, request, &error));
    uint32_t count = advice->count;
    scast_advice_free(advice);
    return count;
}

static void the_number_of_targets_bounds_the_count_unless_the_caller_is_older(void **state)
{
    (void)state;
    scast_model *model = load();
    scast_request request = SCAST_REQUEST_INIT;
    request.nodes = 256;
    request.filestrategy = SCAST_SHARED_FILE;
    request.targets = 3;
    assert_int_equal(count_for(model, &request), 3);
    request.targets = 100;
    assert_in_range(count_for(model, &request), 16, 100);
    request.size = offsetof(scast_request, targets);
    assert_int_equal(count_for(model, &request), 8);
    scast_model_free(model);
}

static void without_a_model_it_goes_by_rule(void **state)
{
    (void)state;
    scast_error error;
    scast_model *model;
    scast_advice *advice;
    scast_request request = SCAST_REQUEST_INIT;
    request.nodes = 3000;
    REQUIRE_OK(scast_model_by_rule(&model, 48, &error));
    for (request.targets = 0; request.targets <= 200; request.targets += 20) {
        REQUIRE_OK(scast_advise(&advice, model, &request, &error));
        const scast_point *chosen = scast_advice_point(advice, advice->chosen);
        uint64_t most = request.targets ? request.targets : 48;
        assert_in_range(advice->count, most / 2, most);
        assert_true(chosen->basis == SCAST_RULE && isnan(chosen->mib_s));
        assert_true(!advice->in_range && advice->could_change);
        scast_advice_free(advice);
    }
    scast_model_free(model);
    assert_int_equal(scast_model_by_rule(&model, 0, &error), SCAST_EINVAL);
    assert_null(model);
}

static void a_wrong_request_is_an_error(void **state)
{
    (void)state;
    scast_model *model = load();
    scast_request wrong[7];
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        wrong[i] = (scast_request)SCAST_REQUEST_INIT;
    wrong[0].size = 0;
    wrong[1].size += 8;
    wrong[2].spatiality = 4;
    wrong[3].tolerance = 1;
    wrong[4].n_counts = 2;
    wrong[5].nodes = 4;
    wrong[5].procs = 2;
    wrong[6].features = &(scast_feature){"colour", "red"};
    wrong[6].n_features = 1;
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        scast_advice *advice;
        assert_int_equal(scast_advise(&advice, model, &wrong[i], NULL), SCAST_EINVAL);
        assert_null(advice);
    }
    scast_model_free(model);
    assert_int_equal(scast_model_load(&model, "no such file", NULL), SCAST_EIO);
    assert_null(model);
}

static void a_log_gives_patterns_that_a_model_takes(void **state)
{
    (void)state;
    scast_error error;
    scast_log *log;
    REQUIRE_OK(scast_log_load(&log, "tests/fixtures/darshan/run-26.darshan", 2, &error));
    assert_true(log->procs == 4 && log->nodes == 2 && !log->partial && log->n_patterns == 2);
    const scast_pattern *p = scast_log_pattern(log, 0);
    REQUIRE(p);
    assert_true(p->filestrategy == SCAST_SHARED_FILE && p->spatiality == SCAST_STRIDED &&
                p->operation == SCAST_WRITE);
    assert_true(p->reqsize == 65536 && p->totaldata == 8388608 && p->stripe_count == 0);
    assert_int_equal(p->sureness[SCAST_REQSIZE], SCAST_EXACT);
    assert_string_equal(p->directory, "/tmp/run/data");
    assert_null(scast_log_pattern(log, 2));

    scast_model *model;
    scast_advice *advice;
    scast_request request = SCAST_REQUEST_INIT;
    request.features = p->features;
    request.n_features = p->n_features;
    REQUIRE_OK(scast_model_load(&model, "tests/fixtures/models/v1-curve.model", &error));
    REQUIRE_OK(scast_advise(&advice, model, &request, &error));
    ASSERT_HAS(advice->outside, "api is mpiio");
    scast_advice_free(advice);
    scast_model_free(model);
    scast_log_free(log);

    assert_int_equal(scast_log_load(&log, "README.md", 0, &error), SCAST_EINPUT);
    assert_null(log);
    ASSERT_HAS(error.text, "README.md: it is no Darshan log");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_share_a_model_get_the_same_answers),
        cmocka_unit_test(so_do_those_that_share_a_forecaster),
        cmocka_unit_test(a_forecast_says_whether_a_job_moves_data),
        cmocka_unit_test(advice_outlives_its_model_and_says_when_it_is_outside),
        cmocka_unit_test(the_number_of_targets_bounds_the_count_unless_the_caller_is_older),
        cmocka_unit_test(without_a_model_it_goes_by_rule),
        cmocka_unit_test(a_wrong_request_is_an_error),
        cmocka_unit_test(a_log_gives_patterns_that_a_model_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
