/* The commands that learn and use forecasts: forecast train, evaluate, predict and tune. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <stripecast/stripecast.h>

#include "base/walk.h"
#include "cli/commands.h"
#include "report/forecast_report.h"
#include "table/trace_tables.h"

enum { FEW_SAMPLES = 1000, HELD_OUT_FOLDS = 5, PAPER_FOLDS = 10, LONGEST_LINE = 1 << 20 };

/* A folder stands for the two tables in it. */
static scast_status find_tables(struct job *job, bool needs_transfers, scast_error *err)
{
    struct arguments *a = &job->arguments;
    if (a->file_count > (a->jobs ? 0 : 1) || (a->file_count == 1 && !is_folder(a->files[0])))
        return FAIL(err, SCAST_EINVAL,
                    "give one folder of traces, or --jobs FILE and --transfers FILE");
    if (a->file_count == 1) {
        struct words paths = {&job->arena};
        for (size_t table = 0; table < TRACE_TABLES; table++)
            words_add(&paths, "%s/%s", a->files[0], TRACE_TABLE_NAMES[table]);
        if (job->arena.failed)
            return FAIL_MEMORY(err);
        a->jobs = paths.list[JOBS_TABLE];
        if (!a->transfers && (needs_transfers || access(paths.list[TRANSFERS_TABLE], F_OK) == 0))
            a->transfers = paths.list[TRANSFERS_TABLE];
    }
    if (!a->jobs || (needs_transfers && !a->transfers))
        return FAIL(err, SCAST_EINVAL, "give --jobs FILE%s, or a folder that has %s",
                    needs_transfers ? " and --transfers FILE" : "",
                    needs_transfers ? "both" : "jobs.csv");
    return SCAST_OK;
}

static scast_status load_samples(struct samples *out, struct job *job, const char *output,
                                 const char *example, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    TRY(find_tables(job, true, err));
    if (!(a->step > 0))
        return FAIL(err, SCAST_EINVAL, "give the length of a step, such as --step 0.5");
    if (output)
        TRY(check_output(a, output, example, err));
    TRY(trace_load(&job->trace, a->jobs, a->transfers, &a->table, &job->notes, err));
    TRY(samples_take(out, &job->arena, &job->trace, a->step, a->sampling, err));
    size_t scored = out->counts[CELL_SAMPLE] - out->idle;
    if (scored < FEW_SAMPLES)
        note(&job->notes, NOTE_WARNING,
             "%zu samples are few; forecasts and ranges from them are rough", scored);
    size_t running = 0;
    for (size_t j = 0; j < job->trace.job_count; j++)
        running += isfinite(job->trace.jobs[j].end) ? 0U : 1U;
    if (running > 0)
        note(&job->notes, NOTE_NOTICE, "jobs without an end_s give no samples, and there are %zu",
             running);
    if (out->idle > scored)
        note(&job->notes, NOTE_WARNING,
             "most steps moved no bytes, and a forecast is for one that does; try a longer --step");
    return SCAST_OK;
}

static struct forecast_options options_of(const struct arguments *a)
{
    return (struct forecast_options){
        a->forecaster,    a->training.seed, a->training.threads, a->table.all_targets, a->epochs,
        a->learning_rate, a->search};
}

static struct phrase sources_of(const struct arguments *a)
{
    return a->file_count > 0 ? list_sources(a) : shown(file_base_name(a->jobs));
}

scast_status run_forecast_train(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->search && a->forecaster != FORECAST_TREE && a->forecaster != FORECAST_DENSE)
        return FAIL(err, SCAST_EINVAL, "the paper has a grid for --algorithm tree and dense only");
    struct samples samples;
    TRY(load_samples(&samples, job, "model", "MODEL", err));
    struct words checkpoint = {&job->arena};
    words_add(&checkpoint, "%s.checkpoint", a->output);
    if (job->arena.failed)
        return FAIL_MEMORY(err);
    struct forecast_options options = options_of(a);
    options.checkpoint =
        file_check_replaceable(checkpoint.list[0], NULL) == SCAST_OK ? checkpoint.list[0] : NULL;
    options.notes = &job->notes;
    options.tell = print_epoch;
    options.context = job;
    scast_status status = forecaster_fit(&job->forecaster, &samples, &options, err);
    print_epoch(job, 0, NAN);
    TRY(status);
    struct forecaster *model = job->forecaster;
    if (!model->domain.has_targets && !a->table.all_targets)
        note(&job->notes, NOTE_NOTICE,
             "no job names its targets, so their number is taken to be the largest stripe count, "
             "%zu; "
             "see --targets",
             model->scale.targets);
    model->sources = sources_of(a);
    text_append(model->release, NAME_SIZE, "%s", scast_version());
    TRY(forecaster_save(model, a->output, err));
    if (container_is_at(checkpoint.list[0], TAG_CHECKPOINT))
        (void)unlink(checkpoint.list[0]); /* if it stays, it only resumes to the same model */
    if (a->format == FORMAT_TEXT)
        buffer_add(&job->buffer, "Wrote %s\n\n", shown(a->output).text);
    report_forecaster(&job->buffer, a->format, model, &samples);
    return SCAST_OK;
}

static void choose_algorithms(bool *wanted, struct job *job)
{
    bool any = false;
    size_t most_jobs = 0;
    for (size_t i = 0; i < FORECAST_ALGORITHMS; i++)
        any |= wanted[i] = job->arguments.forecasters[i];
    for (size_t e = 0; e < job->trace.experiment_count; e++)
        most_jobs = size_max(most_jobs, job->trace.experiments[e].job_count);
    for (size_t i = 0; i < FORECAST_ALGORITHMS && !any; i++)
        wanted[i] = i == FORECAST_SHARED || most_jobs <= SLOTS;
    if (!any && most_jobs > SLOTS)
        note(
            &job->notes, NOTE_NOTICE,
            "the paper's models are left out: they have five slots, and an experiment has %zu jobs",
            most_jobs);
}

scast_status run_forecast_evaluate(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct samples samples;
    TRY(load_samples(&samples, job, a->output ? "page" : NULL, "PAGE.html", err));
    struct evaluation_options options = {
        options_of(a), .most_running = a->max_jobs, {print_progress, job}};
    choose_algorithms(options.wanted, job);
    struct evaluation *list = ARENA_NEW(&job->arena, struct evaluation, 2);
    if (!list)
        return FAIL_MEMORY(err);
    job->logs_stages = true;
    size_t count = a->both_protocols ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        options.by_samples = i == 1 || a->protocol == PROTOCOL_PAPER;
        options.folds = a->forecast_folds    ? a->forecast_folds
                        : options.by_samples ? PAPER_FOLDS
                                             : HELD_OUT_FOLDS;
        TRY(evaluation_run(&list[i], &job->arena, &samples, &options, err));
    }
    if (a->output) {
        struct buffer buffer = {0};
        write_forecast_page(&buffer, list, count, sources_of(a).text);
        TRY(save_buffer(&buffer, a->output, err));
    }
    report_evaluations(&job->buffer, a->format, list, count);
    return SCAST_OK;
}

static scast_status load_forecaster(struct job *job, scast_error *err)
{
    struct arguments *a = &job->arguments;
    if (!a->model)
        return FAIL(err, SCAST_EINVAL,
                    "name the model with -m; 'stripecast forecast train' makes one");
    TRY(forecaster_load(&job->forecaster, a->model, err));
    a->table.all_targets = job->forecaster->scale.targets;
    return SCAST_OK;
}

/* A line past the limit is read to its end, so that the next one is whole. */
static scast_status take_line(struct job *job, struct stepper *stepper, char *line,
                              scast_error *err)
{
    if (strchr(line, '\n') || feof(stdin))
        return stream_take_line(&job->buffer, stepper, &job->job_set, line, err);
    bool is_long = strlen(line) + 1 == LONGEST_LINE;
    while (is_long && fgets(line, LONGEST_LINE, stdin) && !strchr(line, '\n'))
        continue;
    return FAIL(err, SCAST_EINPUT, "it %s",
                is_long ? "is past the limit of 1 MiB" : "has a NUL byte");
}

/* A bad line is answered, and ends nothing: whoever reads the forecasts depends on them. */
static scast_status serve_stream(struct job *job, scast_error *err)
{
    struct stepper *stepper = stepper_new(&job->arena, job->forecaster);
    char *line = ARENA_NEW(&job->arena, char, LONGEST_LINE);
    if (!stepper || !line)
        return FAIL_MEMORY(err);
    job->job_set = forecaster_job_set(job->forecaster);
    size_t refused = 0;
    for (size_t number = 1; fgets(line, LONGEST_LINE, stdin); number++) {
        scast_status status = take_line(job, stepper, line, err);
        if (status == SCAST_ENOMEM)
            return status;
        if (status != SCAST_OK) {
            refused++;
            text_make_printable(err->text);
            buffer_add_json(&job->buffer, json_pack("{s:I, s:s}", "line", (json_int_t)number,
                                                    "error", err->text));
            buffer_add(&job->buffer, "\n");
        }
        TRY(print_buffer(&job->buffer, err));
    }
    if (ferror(stdin))
        return FAIL_ERRNO(err, errno, "cannot read standard input");
    return refused ? FAIL(err, SCAST_EINPUT, "%zu line%s refused; the output has the causes",
                          refused, refused == 1 ? " was" : "s were")
                   : SCAST_OK;
}

scast_status run_forecast_predict(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->stream && (a->jobs || a->transfers || a->file_count > 0 || a->format == FORMAT_CSV))
        return FAIL(err, SCAST_EINVAL, "--stream reads standard input, and writes lines of JSON");
    if (!a->stream)
        TRY(find_tables(job, false, err));
    TRY(load_forecaster(job, err));
    if (a->stream)
        return serve_stream(job, err);
    struct timeline timeline;
    struct cell_forecast *cells;
    TRY(trace_load(&job->trace, a->jobs, a->transfers, &a->table, &job->notes, err));
    TRY(timeline_make(&timeline, &job->arena, &job->trace, job->forecaster->scale.step, a->time,
                      err));
    TRY(forecast_timeline(&cells, &job->arena, job->forecaster, &timeline, KNOWS_ALL, err));
    warn_of_strangers(job->forecaster, &timeline, cells, &job->notes);
    report_forecasts(&job->buffer, a->format, &timeline, cells);
    return SCAST_OK;
}

scast_status run_forecast_tune(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->file_count > 0)
        return FAIL(err, SCAST_EINVAL, "name the running jobs with --jobs FILE");
    if (a->output)
        TRY(check_output(a, "hints", "FILE", err));
    TRY(load_forecaster(job, err));
    if (a->jobs)
        TRY(trace_load(&job->trace, a->jobs, NULL, &a->table, &job->notes, err));
    struct tuning_question question = {job->forecaster,
                                       a->jobs ? &job->trace : NULL,
                                       a->time,
                                       a->new_job,
                                       a->totaldata ? (double)a->totaldata / MIB : NAN,
                                       a->count_count ? a->counts : NULL,
                                       a->count_count,
                                       a->placed,
                                       a->training.tolerance,
                                       a->training.seed};
    struct tuning tuning;
    TRY(tune(&tuning, &job->arena, &question, err));
    if (*tuning.outside.text)
        note(&job->notes, NOTE_WARNING, "this is outside what the model was trained on: %s",
             tuning.outside.text);
    if (a->output) {
        struct buffer hints = {0};
        buffer_add(&hints, "# Written by stripecast forecast tune.\n");
        write_hint_file(&hints, &tuning.chosen->job);
        TRY(save_buffer(&hints, a->output, err));
    }
    report_tuning(&job->buffer, a->format, &tuning, a->directory ? a->directory : "DIR",
                  a->fs.type ? a->fs_types : ALL_FS_TYPES);
    return SCAST_OK;
}
