/* What `stripecast run` does before the job: a decision, the layout, the hints. */
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/handover.h"

/* Of the time that the job may wait. The rest is for going on without the service. */
static const double SERVICE_SHARE = 0.35;

struct job_plan {
    struct job *job;
    struct handover *handover;
    char saved_in[PATH_MAX];
    struct prescription wanted;
    bool has_layout, is_shadow;
    struct grant grant;
    struct layout_change change;
    char source[LINE_SIZE / 2]; /* who decided, in words */
};

/* A job script need not repeat what it told Slurm. */
static void take_slurm_sizes(struct arguments *a)
{
    const char *nodes = variable("SLURM_JOB_NUM_NODES");
    const char *tasks = variable("SLURM_NTASKS");
    double number;
    if (!a->nodes && !a->ppn && nodes && whole_parse(&number, nodes, 1, 1e9))
        a->nodes = (size_t)number;
    bool has_procs = a->like || a->ppn || a->feature_count == COUNT_OF(a->features);
    for (size_t i = 0; i < a->feature_count; i++)
        has_procs |= strcmp(a->features[i].name.text, "procs") == 0;
    if (!has_procs && tasks) {
        a->features[a->feature_count].name = phrase_of("procs");
        a->features[a->feature_count++].value = tasks;
    }
}

static scast_status check_usage(const struct arguments *a, scast_error *err)
{
    if (a->file_count > 0)
        return FAIL(err, SCAST_EINVAL, "'%s' is no option; a log follows --like",
                    shown(a->files[0]).text);
    if (!a->directory)
        return FAIL(err, SCAST_EINVAL, "name the directory with --dir");
    if (!a->like && !a->feature_count && !a->nodes)
        return FAIL(err, SCAST_EINVAL, "describe the job with --like LOG, or with flags");
    return a->placed_file && strchr(a->placed_file, '/')
               ? FAIL(err, SCAST_EINVAL,
                      "--placed-file is a name in the directory, without a slash")
               : SCAST_OK;
}

static bool can_place(const struct job *job, char path[PATH_MAX])
{
    const struct filesystem *fs = &job->place.fs;
    const char *name = job->arguments.placed_file;
    *path = '\0';
    text_append(path, PATH_MAX, "%s/%s", job->place.directory, name ? name : "");
    return name && fs->driver->create && fs->can_create && access(path, F_OK) != 0;
}

static scast_status accept_grant(struct job_plan *p, scast_error *err)
{
    struct job *job = p->job;
    const struct grant *g = &p->grant;
    p->handover->lease_seconds = g->seconds;
    p->handover->lease = g->lease;
    struct platform *platform = ARENA_NEW(&job->arena, struct platform, 1);
    if (!platform)
        return FAIL_MEMORY(err);
    memcpy(platform->origin, g->origin, sizeof platform->origin);
    if (!job->model || memcmp(g->origin, job->model->platform.origin, sizeof g->origin) != 0)
        TRY(check_measured_here(job, platform, err));
    TRY(check_policy(g->striping.count, &p->wanted.pattern, &job->site, NULL, err));
    p->wanted.striping = g->striping;
    p->has_layout = true;
    p->is_shadow |= g->is_shadow;
    *p->source = '\0';
    text_append(p->source, sizeof p->source, "lease %llu%s", (unsigned long long)g->lease,
                g->alone_count != g->striping.count
                    ? phrase_of("; alone it would get %u", g->alone_count).text
                    : "");
    return SCAST_OK;
}

/* A log's verdict to keep a count still leaves the service free to give fewer. */
static scast_status offer_up_to(struct question *question, struct job *job, uint32_t kept,
                                scast_error *err)
{
    const struct axis *measured = &job->model->grid.counts;
    uint32_t *counts = ARENA_NEW(&job->arena, uint32_t, measured->length + 1);
    if (!counts)
        return FAIL_MEMORY(err);
    size_t count = 0;
    for (; count < measured->length && measured->value[count] < kept; count++)
        counts[count] = (uint32_t)measured->value[count];
    counts[count] = kept;
    question->counts = counts;
    question->count_count = count + 1;
    return SCAST_OK;
}

static scast_status ask_service(struct job_plan *p, scast_error *err)
{
    struct job *job = p->job;
    const struct arguments *a = &job->arguments;
    char path[PATH_MAX];
    bool is_settled = p->has_layout && !p->wanted.advice;
    struct lease_request request = {
        {p->wanted.schema, p->wanted.pattern, a->tolerance_given ? a->training.tolerance : NAN,
         a->count_count ? a->counts : NULL, a->count_count, 0, a->stripe_size},
        job->place.directory,
        job->place.now.pool,
        variable("SLURM_JOB_ID"),
        a->io_share > 0 ? a->io_share : p->wanted.io_share,
        can_place(job, path),
        a->force || is_settled};
    if (is_settled)
        TRY(offer_up_to(&request.question, job, p->wanted.striping.count, err));
    bool is_refused;
    scast_status status = lease_take(&p->grant, &is_refused, &job->arena, &p->handover->service,
                                     &request, SERVICE_SHARE * a->timeout, err);
    if (status == SCAST_OK)
        return accept_grant(p, err);
    p->grant.targets = NULL;
    text_append(p->source, sizeof p->source, "; %s", err->text);
    p->handover->is_warning = true;
    return is_refused || !p->has_layout ? status : SCAST_OK;
}

static scast_status decide(struct job_plan *p, scast_error *err)
{
    struct job *job = p->job;
    struct arguments *a = &job->arguments;
    struct fs_choice choice;
    TRY(check_usage(a, err));
    take_slurm_sizes(a);
    TRY(load_site(&choice, job, a->directory, err));
    TRY(site_allows_jobs(&job->site, NULL, false, err));
    TRY(find_saved_layouts(p->saved_in, err));
    TRY(place_open(&job->place, a->directory, choice, p->saved_in, true, err));
    TRY(site_allows_jobs(&job->site, job->place.directory, true, err));
    TRY(check_replaceable(&job->place, a->force, err));
    p->is_shadow = job->site.mode == MODE_SHADOW;

    bool has_service = find_service(&p->handover->service, job);
    p->has_layout = !has_service || a->model || variable("STRIPECAST_MODEL") ||
                    access(job->site.model, R_OK) == 0;
    TRY(p->has_layout ? prescribe_for_place(&p->wanted, job, a->like, err)
                      : describe_job(&p->wanted, job, a->like, err));
    text_append(p->source, sizeof p->source, "from the model alone");
    return has_service ? ask_service(p, err) : SCAST_OK;
}

static void keep_variables(struct handover *h, const struct words *variables)
{
    size_t size = 0;
    for (size_t i = 0; i < variables->count; i++)
        if (text_copy(h->variables + size, VARIABLES_SIZE - 1 - size, variables->list[i]))
            size += strlen(variables->list[i]) + 1;
}

/* Says what became of it. */
static struct phrase place_file(const struct job_plan *p)
{
    struct job *job = p->job;
    struct phrase name = shown(job->arguments.placed_file);
    char path[PATH_MAX];
    size_t size = 11 * (size_t)p->wanted.striping.count + 1;
    char *list = ARENA_NEW(&job->arena, char, size);
    for (size_t i = 0; list && p->grant.targets && i < p->wanted.striping.count; i++)
        text_append(list, size, "%s%u", i ? "," : "", p->grant.targets[i]);
    scast_error why;
    struct filesystem *fs = &job->place.fs;
    if (!can_place(job, path))
        error_set(&why, SCAST_EINPUT,
                  access(path, F_OK) == 0 ? "it exists" : "this file system cannot");
    else if (!list || !*list)
        error_set(&why, SCAST_EINPUT, "only the service names targets");
    else if (fs->driver->create(fs, path, job->place.now.striping, list, &why) == SCAST_OK)
        return phrase_of("; %.80s is on target%s %.100s", name.text,
                         plural(p->wanted.striping.count), list);
    p->handover->is_warning = true;
    return phrase_of("; %.80s was not placed: %.150s", name.text, why.text);
}

static scast_status carry_out(struct job_plan *p, scast_error *err)
{
    struct job *job = p->job;
    const struct arguments *a = &job->arguments;
    struct place *place = &job->place;
    struct handover *h = p->handover;
    struct hint_files files = {0};
    struct words variables = {&job->arena};
    if (!a->no_hints) {
        struct hints hints = hints_in_place(job, &p->wanted);
        TRY(make_hints(&files, job, &hints, err));
        hint_variables(&variables, &hints, place->directory, variable("MPICH_MPIIO_HINTS"));
    }
    h->stage = STAGE_SETTING;
    TRY(apply_among_siblings(&p->change, place, p->saved_in, p->wanted.striping, &files, a->force,
                             &job->notes, err));
    h->keeps_lease = true;
    h->stage = STAGE_SET;
    place->now = p->change.after;
    bool has_hints = p->change.has_hints && !job->arena.failed;
    if (has_hints)
        keep_variables(h, &variables);
    struct phrase file = a->placed_file ? place_file(p) : phrase_of("%s", "");
    text_append(h->line, LINE_SIZE, "%s %s, %s MPI-IO hints (%s)%s",
                p->change.is_changed ? "set" : "kept", found_shown(&p->change.after).text,
                has_hints ? "and set the" : "without", p->source, file.text);
    return SCAST_OK;
}

void prepare_job(struct handover *out, struct job *job)
{
    scast_error error;
    struct job_plan plan = {job, out};
    scast_status status = decide(&plan, &error);
    bool is_dry = job->arguments.dry_run;
    if (status == SCAST_OK && (plan.is_shadow || is_dry)) {
        out->keeps_lease = !is_dry;
        text_append(out->line, LINE_SIZE, "%s: nothing was set; it would be %u target%s (%s)",
                    is_dry ? "dry run" : "shadow mode", plan.wanted.striping.count,
                    plural(plan.wanted.striping.count), plan.source);
    } else if (status != SCAST_OK || carry_out(&plan, &error) != SCAST_OK) {
        out->is_warning = true;
        text_append(out->line, LINE_SIZE, "%s: %s",
                    plan.change.is_in_doubt ? LAYOUT_IN_DOUBT : NOTHING_SET, error.text);
    }
    out->stage = STAGE_DONE;
}
