/* Fails each allocation in turn, from a table to printed advice. The linker routes ours through the
 * wrappers below, and a sanitizer build finds what leaks. */
#include <stdlib.h>
#include <string.h>

#include "audit/entry.h"
#include "forecast/tuning.h"
#include "report/advice_report.h"
#include "report/study_report.h"
#include "table/trace_tables.h"

#include "study/held_out.h"
#include "support/support.h"

static size_t allocations, failing_allocation;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);

void *__wrap_malloc(size_t size)
{
    return ++allocations == failing_allocation ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return ++allocations == failing_allocation ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return ++allocations == failing_allocation ? NULL : __real_realloc(block, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

struct work {
    struct simulation data;
    struct model *trained, *loaded;
    struct buffer buffer;
};

static scast_status do_everything(struct work *w, const char *table, enum algorithm algorithm,
                                  scast_error *err)
{
    struct train_options options = train_defaults();
    options.algorithm = algorithm;
    options.trees = 3;
    TRY(table_load_runs(&w->data.runs, &table, 1, &(struct table_options){0}, NULL, err));
    TRY(curves_build(&w->data.curves, &w->data.arena, &w->data.runs, err));
    TRY(model_fit(&w->trained, &w->data.curves, &options, err));
    TRY(held_out_score_model(w->trained, &w->data.curves, 2, &(struct progress){0}, err));
    unsigned char *bytes;
    size_t size;
    TRY(container_pack(&bytes, &size, &MODEL_KIND, w->trained, err));
    w->loaded = calloc(1, sizeof *w->loaded);
    if (!w->loaded) {
        free(bytes);
        return FAIL_MEMORY(err);
    }
    TRY(container_unpack(w->loaded, &w->loaded->arena, &MODEL_KIND, bytes, size, err));
    struct question question = question_for(w->loaded);
    struct advice advice;
    TRY(advise(&advice, &w->data.arena, w->loaded, &question, err));
    struct advice_report report = {.format = FORMAT_TEXT,
                                   .model = w->loaded,
                                   .schema = question.schema,
                                   .fs_types = 1,
                                   .directory = "DIR",
                                   .total = 1};
    advice_report_add(&w->buffer, &report, &advice);
    return w->buffer.failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static void every_failed_allocation_is_an_error(void **state)
{
    (void)state;
    struct phrase table =
        file_with_text("nodes,app,ost_number,bandwidth\n1,a,1,50\n1,b,2,52\n2,a,1,50\n2,b,2,99\n"
                       "2,a,4,99\n4,a,1,50\n4,a,4,190\n");
    for (unsigned algorithm = 0; algorithm < ALGORITHM_COUNT; algorithm++) {
        size_t needed = SIZE_MAX;
        for (failing_allocation = 0; failing_allocation <= needed; failing_allocation++) {
            scast_error error;
            struct work *w = __real_calloc(1, sizeof *w);
            REQUIRE(w);
            allocations = 0;
            scast_status status = do_everything(w, table.text, (enum algorithm)algorithm, &error);
            if (failing_allocation == 0)
                needed = allocations;
            if (status != (failing_allocation ? SCAST_ENOMEM : SCAST_OK))
                give_up("allocation", (int)failing_allocation,
                        status ? error.text : "went unnoticed");
            buffer_free(&w->buffer);
            model_free(w->trained);
            model_free(w->loaded);
            simulation_free(&w->data);
            free(w);
        }
        assert_true(needed > 100);
    }
}

static scast_status make_report(const struct simulation *data, scast_error *err)
{
    static struct study study;
    struct buffer buffer = {0};
    study = (struct study){.set = &data->curves,
                           .runs = &data->runs,
                           .options = {.training = train_defaults(),
                                       .wanted = {true, true},
                                       .folds = 2,
                                       .repeats = 1,
                                       .parts = ALL_PARTS & ~(1U << PART_PROTOCOLS)}};
    study.options.training.trees = 1;
    scast_status status = study_run(&study, err);
    if (status == SCAST_OK)
        report_site_page(&buffer, &study, "runs.csv", "1");
    if (status == SCAST_OK && buffer.failed)
        status = FAIL_MEMORY(err);
    buffer_free(&buffer);
    study_free(&study);
    return status;
}

/* There are thousands, so it takes every seventh. */
static void so_it_is_for_a_report(void **state)
{
    (void)state;
    struct simulation data = {0};
    failing_allocation = 0;
    scast_error error;
    measurements_init(&data.runs);
    for (unsigned run = 0; run < 32; run++) {
        struct pattern pattern = pattern_of(1 + run % 8, MIB);
        REQUIRE_OK(measurements_add(&data.runs, &pattern, (struct striping){1 + run / 16, 0},
                                    100 + run * run, &error));
    }
    simulation_finish(&data);
    allocations = 0;
    REQUIRE_OK(make_report(&data, &error));
    size_t needed = allocations;
    for (failing_allocation = 1; failing_allocation <= needed; failing_allocation += 7) {
        allocations = 0;
        if (make_report(&data, &error) != SCAST_ENOMEM)
            give_up("allocation", (int)failing_allocation, "went unnoticed");
    }
    simulation_free(&data);
}

static scast_status read_log(const char *path, scast_error *err)
{
    struct job_profile profile;
    struct log_advice advice;
    struct application entry = {0};
    struct audited_job job = {{&(struct log_mark){.path = path}, 1}, &profile, &advice};
    scast_status status = profile_load(&profile, path, &(struct node_hints){0}, WITH_TRACES, err);
    if (status == SCAST_OK)
        status = advise_log(&advice, &profile.arena, &profile, &(struct advisors){0}, false, err);
    if (status == SCAST_OK)
        status = audit_entry_make(&entry, &job, err);
    application_free(&entry);
    profile_free(&profile);
    return status;
}

static scast_status read_runs(const char *path, scast_error *err)
{
    static struct measurements runs;
    static const struct table_options options = {.rule_count = 1,
                                                 .rules = {{RULE_SET, "ost_number=2"}}};
    scast_status status = table_load_runs(&runs, &path, 1, &options, NULL, err);
    measurements_free(&runs);
    return status;
}

static void so_it_is_for_logs_and_ior_output(void **state)
{
    (void)state;
    static const char *const paths[] = {
        "tests/fixtures/darshan/run-34.darshan", "tests/fixtures/darshan/run-39.darshan",
        "tests/fuzz/darshan/unpacked-lustre",    "tests/fixtures/cases/parser-output.txt",
        "tests/fixtures/cases/log-per-process",  "tests/fixtures/ior/own-2.10.3-vv.txt"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        size_t needed = SIZE_MAX;
        for (failing_allocation = 0; failing_allocation <= needed; failing_allocation++) {
            scast_error error;
            allocations = 0;
            scast_status status =
                (strstr(paths[i], "/ior/") ? read_runs : read_log)(paths[i], &error);
            needed = failing_allocation ? needed : allocations;
            if (status != (failing_allocation ? SCAST_ENOMEM : SCAST_OK))
                give_up(paths[i], (int)failing_allocation, status ? error.text : "went unnoticed");
        }
        assert_true(needed > 10);
    }
}

static scast_status learn_and_tune(struct trace *trace, struct forecaster **model,
                                   struct arena *arena, scast_error *err)
{
    TRY(trace_load(trace, FIXTURES "/small-trace/jobs.csv", FIXTURES "/small-trace/transfers.csv",
                   &(struct table_options){0}, NULL, err));
    struct samples samples;
    TRY(samples_take(&samples, arena, trace, 0.5, SAMPLING_STEPS, err));
    TRY(forecaster_fit(model, &samples, &(struct forecast_options){.threads = 1, .epochs = 1},
                       err));
    struct step_forecast *cells;
    TRY(forecast_timeline(&cells, arena, *model, &samples.timeline, KNOWS_ALL, err));
    struct tuning tuning;
    return tuning_run(
        &tuning, arena,
        &(struct tuning_question){
            .model = *model, .running = NULL, .time = NAN, .job = io_job_blank(), .mib = NAN},
        err);
}

/* Most of the allocations are of trees that are alike, so it takes about forty in all. */
static void so_it_is_for_forecasts(void **state)
{
    (void)state;
    size_t needed = SIZE_MAX;
    for (failing_allocation = 0; failing_allocation <= needed;
         failing_allocation += 1 + needed / 40) {
        struct trace trace = {0};
        struct forecaster *model = NULL;
        struct arena arena = {0};
        scast_error error;
        allocations = 0;
        scast_status status = learn_and_tune(&trace, &model, &arena, &error);
        needed = failing_allocation ? needed : allocations;
        if (status != (failing_allocation ? SCAST_ENOMEM : SCAST_OK))
            give_up("allocation", (int)failing_allocation, status ? error.text : "went unnoticed");
        forecaster_free(model);
        trace_free(&trace);
        arena_free(&arena);
    }
    assert_true(needed > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_failed_allocation_is_an_error),
        cmocka_unit_test(so_it_is_for_a_report),
        cmocka_unit_test(so_it_is_for_forecasts),
        cmocka_unit_test(so_it_is_for_logs_and_ior_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
