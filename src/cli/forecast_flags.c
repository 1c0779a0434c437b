#include "cli/forecast_flags.h"

#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/units.h"
#include "base/walk.h"
#include "table/trace_tables.h"
#include "table/trace_writer.h"

#define AT(field) offsetof(struct fit_flags, field)

struct forecast_work forecast_work;

void forecast_release(void)
{
    forecaster_free(forecast_work.model);
    trace_free(&forecast_work.trace);
}

scast_status option_forecasters(void *field, const struct option_row *row, const char *text,
                                scast_error *err)
{
    struct fit_flags *flags = field;
    do {
        struct phrase name = text_next_item(&text);
        enum forecast_algorithm a = 0;
        while (a < FORECAST_ALGORITHMS &&
               !text_same_but_for_case(name.text, forecast_algorithm_name(a)))
            a++;
        if (a == FORECAST_ALGORITHMS)
            return FAIL(err, SCAST_EINVAL, "'%s' is none of shared, lstm, rnn, dense, tree, linear",
                        shown(name.text).text);
        flags->training.algorithm = a;
        flags->wanted[a] = true;
    } while (*text && row->max > 1);
    return *text ? FAIL(err, SCAST_EINVAL, "a model has one algorithm") : SCAST_OK;
}

static scast_status option_rate(void *field, const struct option_row *row, const char *text,
                                scast_error *err)
{
    (void)row;
    double *rate = field;
    return quantity_parse(rate, QUANTITY_NONE, text) && *rate > 0 && *rate <= 1e9
               ? SCAST_OK
               : FAIL(err, SCAST_EINVAL, "'%s' is no rate, such as 0.01", shown(text).text);
}

scast_status option_moment(void *field, const struct option_row *row, const char *text,
                           scast_error *err)
{
    (void)row;
    return quantity_parse(field, QUANTITY_TIME, text) && fabs(*(double *)field) <= MAX_TRACE_TIME
               ? SCAST_OK
               : FAIL(err, SCAST_EINVAL, "'%s' is no time in seconds", shown(text).text);
}

scast_status option_job_setting(void *field, const struct option_row *row, const char *text,
                                scast_error *err)
{
    enum job_setting setting = job_setting_named(row->name);
    if (setting == JOB_SETTINGS) {
        int length = (int)strcspn(text, "=");
        setting = job_setting_named(phrase_of("%.*s", length, text).text);
        if (setting == JOB_SETTINGS || !text[length])
            return FAIL(err, SCAST_EINVAL,
                        "write it as NAME=VALUE, with a column of jobs.csv such as chunk_size");
        text += length + 1;
    }
    return io_job_set(field, setting, text, err) == SCAST_OK ? SCAST_OK : SCAST_EINVAL;
}

const struct option_row FIT_OPTIONS[] = {
    OPTION_JOBS(AT(traces.jobs)),
    OPTION_TRANSFERS(AT(traces.transfers)),
    OPTION("step", "SECONDS", option_time, AT(step), "the time that one forecast is for"),
    OPTION("sampling", "steps|paper", option_choice, AT(sampling),
           "bytes in a step (default), or the paper's way"),
    OPTION("search", NULL, option_switch, AT(training.grid_search),
           "the paper's grids for tree and dense"),
    OPTION("epochs", "N", option_whole, AT(training.epochs),
           "at most (default 150; the paper's: 60)", .min = 1, .max = 100000),
    OPTION("learning-rate", "RATE", option_rate, AT(training.rate),
           "of the networks (default 0.01)"),
    OPTION_TARGETS(AT(traces.table.all_targets), "how many there are (default as the jobs show)"),
    {0}};

struct io_job unknown_job(void)
{
    struct io_job job = io_job_blank();
    job.setting[JOB_OPERATION] = NAN;
    return job;
}

scast_status find_trace_tables(struct trace_flags *flags, struct context *context,
                               bool needs_transfers, scast_error *err)
{
    if (context->line.operand_count > (flags->jobs ? 0 : 1) ||
        (context->line.operand_count == 1 && !is_folder(context->line.operands[0])))
        return FAIL(err, SCAST_EINVAL,
                    "give one folder of traces, or --jobs FILE and --transfers FILE");
    if (context->line.operand_count == 1) {
        struct words paths = {.arena = &context->arena};
        for (size_t table = 0; table < TRACE_TABLES; table++)
            words_add(&paths, "%s/%s", context->line.operands[0], TRACE_TABLE_NAMES[table]);
        TRY_MEMORY(!context->arena.failed, err);
        flags->jobs = paths.list[JOBS_TABLE];
        if (!flags->transfers &&
            (needs_transfers || access(paths.list[TRANSFERS_TABLE], F_OK) == 0))
            flags->transfers = paths.list[TRANSFERS_TABLE];
    }
    if (!flags->jobs || (needs_transfers && !flags->transfers))
        return FAIL(err, SCAST_EINVAL, "give --jobs FILE%s, or a folder that has %s",
                    needs_transfers ? " and --transfers FILE" : "",
                    needs_transfers ? "both" : "jobs.csv");
    return SCAST_OK;
}

scast_status load_trace(const struct trace_flags *flags, struct context *context, scast_error *err)
{
    return trace_load(&forecast_work.trace, flags->jobs, flags->transfers, &flags->table,
                      &context->notes, err);
}

scast_status load_samples(struct samples *out, struct context *context, struct fit_flags *flags,
                          scast_error *err)
{
    TRY(find_trace_tables(&flags->traces, context, true, err));
    if (!(flags->step > 0))
        return FAIL(err, SCAST_EINVAL, "give the length of a step, such as --step 0.5");
    flags->training.seed = context->seed;
    flags->training.threads = context->threads;
    flags->training.targets = flags->traces.table.all_targets;
    TRY(load_trace(&flags->traces, context, err));
    TRY(samples_take(out, &context->arena, &forecast_work.trace, flags->step, flags->sampling,
                     err));
    samples_warn(out, &context->notes);
    return SCAST_OK;
}

struct phrase trace_sources(const struct context *context, const struct trace_flags *flags)
{
    return context->line.operand_count > 0 ? operands_shown(context)
                                           : shown(file_base_name(flags->jobs));
}

scast_status load_forecaster(const char *path, struct table_options *table, scast_error *err)
{
    if (!path)
        return FAIL(err, SCAST_EINVAL,
                    "name the model with -m; 'stripecast forecast train' makes one");
    TRY(forecaster_load(&forecast_work.model, path, err));
    table->all_targets = forecast_work.model->scale.targets;
    return SCAST_OK;
}
