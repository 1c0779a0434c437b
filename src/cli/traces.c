/* The commands that make traces: forecast collect and forecast import. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/walk.h"
#include "cli/commands.h"
#include "report/campaign_report.h"
#include "report/forecast_report.h"
#include "table/trace_tables.h"

static const char USUAL_FOLDER[] = "traces";

static scast_status show_experiment(void *job, const struct campaign *c, scast_error *err)
{
    (void)err;
    print_line(job,
               phrase_of("experiment %zu, after %s and %s", c->journal.collected.tried,
                         duration_shown(c->journal.seconds).text, size_shown(c->journal.bytes).text)
                   .text);
    return SCAST_OK;
}

static scast_status collect(struct collection *collection, struct campaign_setup *p,
                            struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct campaign *c = &job->campaign;
    TRY(collection_start(collection, &p->platform, a->dry_run, p->started, err));
    if (a->dry_run) {
        struct campaign_estimate outline;
        TRY(collection_outline(&outline, collection, err));
        report_collection_outline(&job->buffer, a->format, collection, &outline,
                                  mix_preset(a->space));
        return SCAST_OK;
    }
    if (c->resumed > 0)
        note(&job->notes, NOTE_NOTICE, "resuming after %zu experiment%s and %s", c->resumed,
             plural(c->resumed), duration_shown(c->journal.seconds).text);
    give_up_after(c->options.budget.seconds - c->journal.seconds);
    TRY(collection_run(collection, err));
    bool is_empty = c->journal.collected.kept == 0;
    if (!is_empty)
        report_collection(&job->buffer, a->format, collection);
    TRY(print_buffer(&job->buffer, err));
    if (strcmp(c->stopped_by, "signal") == 0)
        return FAIL(err, SCAST_EIO, "interrupted; the same command resumes");
    if (collection->failures >= (is_empty ? 1 : FAILURES_IN_A_ROW))
        return FAIL(err, SCAST_EIO, "%zu experiment%s in a row failed. The last: %s",
                    collection->failures, plural(collection->failures), collection->cause);
    return is_empty ? FAIL(err, SCAST_EINPUT, "nothing was measured before %s", stop_shown(c).text)
                    : SCAST_OK;
}

/* Slurm runs the steps of a job side by side only when told to. */
static void let_steps_overlap(struct arguments *a)
{
    if (a->launcher ? strcmp(a->launcher, "srun") == 0 : variable("SLURM_JOB_ID") != NULL)
        a->launcher = "srun --nodes={nodes} --ntasks={procs} --ntasks-per-node={ppn} "
                      "--kill-on-bad-exit=1 --overlap --relative={first}";
}

scast_status run_forecast_collect(struct job *job, scast_error *err)
{
    struct arguments *a = &job->arguments;
    if (!a->max_runs && !(a->budget > 0) && !a->max_bytes && !a->plan)
        return FAIL(err, SCAST_EINVAL,
                    "give a limit, such as --budget 4h, --max-runs or --max-bytes");
    a->space = a->space ? a->space : "paper";
    let_steps_overlap(a);
    struct campaign_setup *p;
    TRY(open_live_directory(&p, job, err));
    TRY(prepare_campaign(p, job, a->placed, err));
    if (job->place.fs.resource != RESOURCE_TARGETS)
        return FAIL(err, SCAST_EINPUT,
                    "the site's command counts I/O nodes, and traces are of targets");
    job->campaign.options.after_trial = show_experiment;
    struct mix_space *space = ARENA_NEW(&job->arena, struct mix_space, 1);
    job->collection = ARENA_NEW(&job->arena, struct collection, 1);
    if (job->arena.failed)
        return FAIL_MEMORY(err);
    TRY(mix_space_load(space, a->space, &p->resources, err));
    a->table.all_targets = p->resources.targets;
    if (a->plan)
        TRY(trace_load(&job->trace, a->plan, NULL, &a->table, &job->notes, err));
    const struct mix_values *operations = &space->of[JOB_OPERATION];
    for (size_t i = 0; i < operations->count && !a->plan; i++)
        if (operations->list[i] == OPERATION_READ && space->of[JOB_NODES].list[0] == 1)
            note(&job->notes, NOTE_WARNING,
                 "a job on one node may read its data from that node's cache");
    *job->collection =
        (struct collection){&job->campaign, space, a->plan ? &job->trace : NULL,
                            a->output ? a->output : USUAL_FOLDER, p->resources.nodes};
    return collect(job->collection, p, job, err);
}

struct log_paths {
    struct job *job;
    const char **list; /* malloc'ed */
    size_t count, capacity;
};

static scast_status add_path(struct log_paths *paths, const char *path, scast_error *err)
{
    const char *copy = arena_text(&paths->job->arena, path);
    if (!copy || !array_reserve(&paths->list, &paths->capacity, paths->count + 1, sizeof copy))
        return FAIL_MEMORY(err);
    paths->list[paths->count++] = copy;
    return SCAST_OK;
}

static scast_status add_if_log(void *context, const char *path, const char *trouble,
                               scast_error *err)
{
    struct log_paths *paths = context;
    if (trouble)
        note(&paths->job->notes, NOTE_WARNING, "%s: skipped: %s", shown(path).text, trouble);
    return !trouble && darshan_may_be_at(path) ? add_path(paths, path, err) : SCAST_OK;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static scast_status import_logs(struct trace_text *text, struct log_import *import,
                                struct log_paths *paths, scast_error *err)
{
    const struct arguments *a = &paths->job->arguments;
    for (size_t i = 0; i < a->file_count; i++)
        TRY(is_folder(a->files[i]) ? walk_folder(a->files[i], add_if_log, paths, err)
                                   : add_path(paths, a->files[i], err));
    if (paths->count > 0)
        qsort(paths->list, paths->count, sizeof *paths->list, compare_paths);
    for (size_t i = 0; i < paths->count; i++) {
        if (i == 0 || strcmp(paths->list[i], paths->list[i - 1]) != 0)
            TRY(log_import_add(import, paths->list[i], err));
        print_logs_read(paths->job, i + 1 < paths->count ? i + 1 : SIZE_MAX);
    }
    return log_import_write(text, import, err);
}

scast_status run_forecast_import(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->file_count == 0)
        return FAIL(err, SCAST_EINVAL, "name Darshan logs, or folders of them");
    const char *folder = a->output ? a->output : USUAL_FOLDER;
    struct words tables = {&job->arena};
    for (size_t table = 0; table < TRACE_TABLES; table++) {
        words_add(&tables, "%s/%s", folder, TRACE_TABLE_NAMES[table]);
        if (job->arena.failed)
            return FAIL_MEMORY(err);
        if (access(tables.list[table], F_OK) == 0)
            return FAIL(err, SCAST_EINPUT, "%s exists; choose another folder with -o",
                        shown(tables.list[table]).text);
    }
    struct node_hints hints;
    TRY(load_node_hints(&hints, job, err));
    if (a->settings)
        TRY(trace_load_settings(&job->trace, a->settings, &a->table, &job->notes, err));
    struct log_import import = {&hints, a->settings ? &job->trace : NULL, a->new_job, a->directory,
                                &job->notes};
    struct log_paths paths = {job};
    struct trace_text text = {0};
    scast_status status = import_logs(&text, &import, &paths, err);
    if (status == SCAST_OK && mkdir(folder, 0777) != 0 && errno != EEXIST)
        status = FAIL_ERRNO(err, errno, "cannot create %s", shown(folder).text);
    for (size_t table = TRACE_TABLES; table-- > 0 && status == SCAST_OK;)
        status = file_replace(tables.list[table], text.tables[table].bytes, text.tables[table].size,
                              err);
    if (status == SCAST_OK)
        report_log_import(&job->buffer, a->format, &import, folder);
    trace_text_free(&text);
    log_import_free(&import);
    free(paths.list);
    return status;
}
