#include "cli/run_outcome.h"

#include <string.h>

static const char *own_source(const struct job_setup *job)
{
    const struct job_plan *plan = &job->plan;
    if (job->lease.follows_siblings)
        return "as your other jobs there";
    if (plan->advisors.count > 0 && advisor_is_rule(plan->advisors.list))
        return "by rule; 'stripecast calibrate' would fit the count to this file system";
    return plan->advice && plan->advice->outlier_count > 0 ? "extrapolated, from the model alone"
                                                           : "from the model alone";
}

static void add_history(char line[LINE_SIZE], const struct job_setup *job)
{
    if (*job->history)
        text_append(line, LINE_SIZE, ", %s", job->history);
}

/* Ends the line with who decided. */
static void add_source(char line[LINE_SIZE], const struct job_setup *job)
{
    const struct grant *grant = &job->lease.grant;
    add_history(line, job);
    if (!grant->lease)
        text_append(line, LINE_SIZE, " (%s%s%s)", own_source(job),
                    job->lease.has_failed ? "; " : "",
                    job->lease.has_failed ? job->lease.failure.text : "");
    else
        text_append(line, LINE_SIZE, " (lease %llu%s%s)", (unsigned long long)grant->lease,
                    grant->basis == BASIS_RULE           ? ", by rule"
                    : grant->basis == BASIS_EXTRAPOLATED ? ", extrapolated"
                                                         : "",
                    grant->alone_count != grant->striping.count && !*grant->kept_because.text
                        ? phrase_of("; alone it would get %u", grant->alone_count).text
                        : "");
}

/* Writes this job's own file for ROMIO, and its variables. */
static scast_status give_hints(struct outcome *out, struct job_setup *job, scast_error *err)
{
    struct directory *directory = &job->plan.directory;
    struct hint_request request = job_plan_hints(&job->plan);
    struct hints hints =
        hints_for(&directory->now.granted, request.file_size, request.nodes, request.procs);
    if (!job->layout.is_checked)
        hints = hints_without_striping(&hints);
    const char *romio;
    char romio_file[PATH_MAX] = "";
    TRY(romio_hints_make(&romio, &request, &hints, err));
    if (romio) {
        struct phrase name;
        TRY(holds_put_hints(&name, &directory->holds, romio, err));
        text_append(romio_file, PATH_MAX, "%s/%s/%s", directory->path, HOLDS_FOLDER, name.text);
    }
    struct words variables = {.arena = job->plan.arena};
    hint_variables(&variables, &hints,
                   &(struct hint_scope){.directory = directory->path,
                                        .typed = job->typed_directory,
                                        .romio_file = romio ? romio_file : NULL,
                                        .cray_so_far = environment("MPICH_MPIIO_HINTS")});
    add_slurm_exports(&variables);
    TRY_MEMORY(!job->plan.arena->failed, err);
    for (size_t i = 0, size = 0; i < variables.count; i++)
        if (text_copy(out->variables + size, VARIABLES_SIZE - 1 - size, variables.list[i]))
            size += strlen(variables.list[i]) + 1;
    return SCAST_OK;
}

static struct phrase wanted_shown(const struct layout *layout)
{
    uint32_t count = layout->components->striping.count;
    return is_progressive(layout) ? layout_shown(layout)
                                  : phrase_of("%u target%s", count, plural(count));
}

static struct outcome *new_outcome(struct job_setup *job, bool is_warning)
{
    memset(&job->outcome, 0, sizeof job->outcome);
    job->outcome.is_warning = is_warning || job->lease.has_failed || job->is_misplaced;
    return &job->outcome;
}

struct outcome *describe_hold(struct job_setup *job)
{
    const struct job_layout *layout = &job->layout;
    scast_error why;
    struct outcome *out = new_outcome(job, *layout->kept_for.text);
    bool has_failed = job->wants_hints && give_hints(out, job, &why) != SCAST_OK;
    out->keeps_lease = true;
    out->is_warning |= has_failed;
    text_append(out->line, LINE_SIZE, "%s %s%s", layout->is_changed ? "set" : "kept",
                found_shown(&job->plan.directory.now).text,
                layout->is_checked ? "" : " (not checked: files may get fewer)");
    if (*layout->kept_for.text)
        text_append(out->line, LINE_SIZE, " instead of %s, as the directory is held by %s",
                    wanted_shown(&layout->wanted).text, layout->kept_for.text);
    text_append(out->line, LINE_SIZE, ", %s MPI-IO hints%s%s",
                *out->variables ? "and set the" : "without", has_failed ? ": " : "",
                has_failed ? why.text : "");
    add_source(out->line, job);
    text_append(out->line, LINE_SIZE, "%s", job->placed);
    return out;
}

static struct outcome *describe_files_alone(struct job_setup *job)
{
    struct outcome *out = new_outcome(job, false);
    out->keeps_lease = true;
    text_append(out->line, LINE_SIZE,
                "the directory's layout cannot be set, so there are no MPI-IO hints");
    add_source(out->line, job);
    text_append(out->line, LINE_SIZE, "%s", job->placed);
    return out;
}

struct outcome *describe_failure(struct job_setup *job, const scast_error *error)
{
    /* Where users may not set a directory's layout, placed files are the usual way. */
    if (job->layout.is_refused && !job->layout.is_in_doubt && job->files.created &&
        job->files.has_own_layout)
        return describe_files_alone(job);
    struct outcome *out = new_outcome(job, true);
    text_append(out->line, LINE_SIZE, "%s: %s%s",
                job->layout.is_in_doubt ? LAYOUT_IN_DOUBT : NOTHING_SET, error->text, job->placed);
    add_history(out->line, job);
    out->keeps_lease = job->files.created > 0;
    if (job->layout.is_refused && !job->files.names->count && job->plan.directory.fs.can_create)
        text_append(out->line, LINE_SIZE,
                    ". With --placed-file NAME, that file is created with the job's layout");
    return out;
}

struct outcome *describe_dry_run(struct job_setup *job)
{
    struct outcome *out = new_outcome(job, false);
    struct layout layout = layout_requested(&job->plan.layout, &job->plan.directory.now);
    out->keeps_lease = !job->is_dry_run;
    text_append(out->line, LINE_SIZE, "%s: nothing was set; it would be %s",
                job->is_dry_run ? "dry run" : "shadow mode", wanted_shown(&layout).text);
    add_source(out->line, job);
    return out;
}

struct outcome *describe_kept(struct job_setup *job)
{
    const char *holder = job->layout.kept_for.text;
    struct outcome *out = new_outcome(job, *holder);
    out->keeps_lease = !job->is_dry_run;
    text_append(out->line, LINE_SIZE, "%skept %s, without MPI-IO hints, as %s%s",
                job->is_dry_run ? "dry run: " : "", found_shown(&job->plan.directory.now).text,
                *holder ? "the directory is held by " : "",
                *holder ? holder : job->plan.kept_because.text);
    add_source(out->line, job);
    return out;
}
