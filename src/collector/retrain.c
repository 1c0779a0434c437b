/* stripecast monitor retrain: replaces the model if finished jobs teach a better one. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "advise/model_tie.h"
#include "base/clock.h"
#include "base/file.h"
#include "cli/table_flags.h"
#include "cli/training_flags.h"
#include "collector/commands.h"
#include "collector/store.h"
#include "lease/job_lease.h"
#include "report/retrain_report.h"

static struct retrain_flags {
    struct context context;
    struct site_request site;
    struct table_options table;
    double recent;
    bool dry_run;
} options;

static struct context *const context = &options.context;

static struct {
    struct site site;
    struct store *store;
    struct production_runs earlier, recent;
    double newest;
    struct measurements calibration;
    struct model *present, *candidate;
} work;

enum { FOLDS = 10, SERVICE_SECONDS = 10, KEPT_MODELS = 10 };

#define AT(field) offsetof(struct retrain_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_MODEL(AT(site.model)),
    OPTION_MONITOR_STATE(AT(site.monitor_state)),
    OPTION_SERVICE(AT(site.service)),
    OPTION("recent", "TIME", option_time, AT(recent), "of the last jobs, which decide",
           .preset = "7d"),
    OPTION_DRY_RUN(AT(dry_run), "show the scores, and replace nothing"),
    {0}};

/* A log from a host whose clock is far ahead must not make all other jobs old. */
static scast_status find_newest(void *now, int64_t number, const struct finished_job *job,
                                scast_error *err)
{
    (void)number, (void)err;
    if (job->run_count > 0 && job->end <= *(double *)now)
        work.newest = larger(work.newest, job->end);
    return SCAST_OK;
}

static scast_status take_job(void *unused, int64_t number, const struct finished_job *job,
                             scast_error *err)
{
    (void)unused, (void)number;
    return production_runs_add_job(
        job->end > work.newest - options.recent ? &work.recent : &work.earlier, job, err);
}

static scast_status load_jobs(scast_error *err)
{
    enum { LAST_JOBS = 10000 };
    TRY(production_runs_init(&work.earlier, err));
    TRY(production_runs_init(&work.recent, err));
    TRY(store_open(&work.store, site_monitor_state(&work.site), STORE_READ, err));
    TRY(store_each_job(work.store, (struct job_filter){.newest = LAST_JOBS}, find_newest,
                       &(double){clock_wall()}, err));
    TRY(store_each_job(work.store, (struct job_filter){0}, take_job, NULL, err));
    work.earlier.schema = work.recent.schema = *store_schema(work.store);
    production_runs_finish(&work.earlier);
    production_runs_finish(&work.recent);
    return SCAST_OK;
}

/* A model holds its calibration apart from what jobs taught it, so without tables that stays. */
static scast_status make_candidate(const char *path, scast_error *err)
{
    if (context->line.operand_count == 0)
        return model_load(&work.candidate, path, err);
    struct curve_set curves;
    struct measurements *runs = &work.calibration;
    struct site_request request = options.site;
    const char *known = work.present->platform.origin[ORIGIN_FILESYSTEM];
    request.filesystem = *known ? known : NULL;
    TRY(load_curves(&curves, runs, context, &options.table, err));
    TRY(model_check_input(&curves, err));
    TRY(model_tie_at_training(&runs->platform, &request, NULL, path, runs->directory,
                              &context->notes, err));
    if (!site_named_model(&options.site))
        TRY(site_check_model(&work.site.section, &runs->platform, err));
    struct train_options training = work.present->options;
    training.threads = context->threads;
    return fit_calibration(&work.candidate, context, runs, &curves, &training, FOLDS, err);
}

/* Only files with the very form of name that replace_model gives. */
static void drop_oldest_models(const char *model)
{
    char *pattern =
        arena_format(&context->arena, "%s.[0-9][0-9][0-9][0-9]-?\?-?\?T??:??:??Z", model);
    glob_t found;
    if (!pattern || strpbrk(model, "*?[\\") || glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i + KEPT_MODELS < found.gl_pathc; i++)
        if (container_is_at(found.gl_pathv[i], TAG_ADVICE))
            (void)unlink(found.gl_pathv[i]); /* or else the next time */
    globfree(&found);
}

/* The old model is safe under its new name before the new one takes its place. */
static scast_status replace_model(struct retraining *out, scast_error *err)
{
    struct content old;
    out->kept_as =
        arena_format(&context->arena, "%s.%s", out->model, time_shown(clock_wall()).text);
    TRY_MEMORY(out->kept_as, err);
    if (access(out->kept_as, F_OK) == 0)
        return FAIL(err, SCAST_EIO, "%s exists; try again", shown(out->kept_as).text);
    TRY(file_read(&old, out->model, MAX_MODEL_BYTES, NULL, err));
    scast_status status = file_replace(out->kept_as, old.bytes, old.size, err);
    free(old.bytes);
    TRY(status);
    return model_save(work.candidate, out->model, err);
}

static bool reload_service(void)
{
    struct service_address service = service_of_site(&work.site);
    struct reply reply = {0};
    scast_error why;
    if (!*service.where.text)
        return false;
    bool is_reloaded = site_check_trust(&work.site, &why) == SCAST_OK &&
                       service_call(&reply, &service, "POST", RELOAD_ROUTE, NULL, SERVICE_SECONDS,
                                    NULL, &why) == SCAST_OK;
    json_decref(reply.body);
    if (!is_reloaded)
        note(&context->notes, NOTE_WARNING,
             "the service keeps the old model until it gets SIGHUP or starts again: %s", why.text);
    return is_reloaded;
}

static scast_status run(scast_error *err)
{
    TRY(monitor_site_open(&work.site, &options.site, err));
    const char *named = site_named_model(&options.site);
    struct retraining result = {.model = named ? named : work.site.section.model,
                                .recent_seconds = options.recent,
                                .is_dry_run = options.dry_run};
    if (!*result.model)
        return FAIL(err, SCAST_EINVAL,
                    "name the model to replace with -m, or in stripecast.conf; 'stripecast train' "
                    "makes the first one, also from the monitor's folder alone");
    TRY(model_load(&work.present, result.model, err));
    TRY(production_check_model(work.present, err));
    if (!options.dry_run)
        TRY(check_output(context, result.model, OUTPUT_MODEL, "the model", NULL, err));
    TRY(load_jobs(err));
    result.earlier_runs = work.earlier.runs;
    result.runs_without_count = work.earlier.without_count + work.recent.without_count;
    result.contest.runs = work.recent.runs;
    if (retraining_has_scores(&result)) {
        TRY(make_candidate(result.model, err));
        TRY(production_teach(work.candidate, &work.earlier, err));
        TRY(production_contest(&result.contest, work.present, work.candidate, &work.recent, err));
    }
    if (result.contest.is_better && result.contest.is_no_worse && !options.dry_run) {
        TRY(replace_model(&result, err));
        drop_oldest_models(result.model);
        result.is_reloaded = reload_service();
    }
    report_retraining(&context->output, context->format, &result);
    return SCAST_OK;
}

static void release(void)
{
    store_close(work.store);
    production_runs_free(&work.earlier);
    production_runs_free(&work.recent);
    measurements_free(&work.calibration);
    model_free(work.present);
    model_free(work.candidate);
}

const struct command MONITOR_RETRAIN_COMMAND = {
    MONITOR_RETRAIN,
    .usage = "[TABLE...] [OPTION...]",
    .details = "The candidate learns from the finished jobs but the recent ones, and from the "
               "model's own calibration or else the tables. It replaces the model only if it "
               "predicts the recent jobs better beyond noise, and advises no worse on the "
               "calibration. The last ten old models are kept under dated names.",
    .examples = "  stripecast monitor retrain --dry-run\n"
                "  stripecast monitor retrain --filesystem scratch runs.csv\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               OPTIONS_FOR_RUNS(AT(table)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};
