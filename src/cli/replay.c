/* calibrate --replay: a campaign against recorded runs. */
#include "base/file.h"
#include "cli/commands.h"
#include "report/replay_report.h"
#include "table/table.h"

static double limit_of(double given)
{
    return given > 0 ? given : HUGE_VAL;
}

struct budget budget_of_flags(const struct arguments *a)
{
    return (struct budget){limit_of((double)a->max_runs), limit_of(a->budget),
                           limit_of((double)a->max_bytes)};
}

static scast_status save_runs(const struct job *job, const struct replay *replay, scast_error *err)
{
    struct buffer table = {0};
    write_drawn_runs(&table, replay, &job->runs);
    scast_status status = table.failed
                              ? FAIL_MEMORY(err)
                              : file_replace(job->arguments.output, table.text, table.size, err);
    buffer_free(&table);
    return status;
}

scast_status run_replay(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->file_count > 0 || a->live_flag)
        return FAIL(err, SCAST_EINVAL, "--replay touches no file system, so it takes no %s%s",
                    a->live_flag ? "--" : "directory", a->live_flag ? a->live_flag : "");
    if (!a->output && a->format != FORMAT_CSV)
        return FAIL(err, SCAST_EINVAL,
                    "name the table to write with -o FILE, or print it with --format csv");
    if (a->output && file_is_same(a->output, a->replay))
        return FAIL(err, SCAST_EINPUT, "-o would overwrite the recorded runs; choose another name");
    if (a->output)
        TRY(file_check_replaceable(a->output, err));
    TRY(table_load_runs(&job->runs, &a->replay, 1, &a->table, &job->notes, err));
    TRY(curves_build(&job->curves, &job->arena, &job->runs, err));

    struct plan_options options = {a->training.tolerance, a->training.seed, a->full,
                                   a->cell_repeats ? a->cell_repeats : SIZE_MAX};
    struct replay replay;
    TRY(replay_campaign(&replay, &job->arena, &job->runs, &job->curves, options, budget_of_flags(a),
                        err));
    if (replay.count == 0)
        return FAIL(err, SCAST_EINPUT, "the limit on %s is too low for a single run",
                    replay.stopped_by);
    if (a->output)
        TRY(save_runs(job, &replay, err));
    report_replay(&job->buffer, a->format, &replay, &job->runs);
    return SCAST_OK;
}
