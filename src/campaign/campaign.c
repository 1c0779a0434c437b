#include "campaign/campaign.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "advise/origin.h"
#include "base/units.h"
#include "campaign/closed_targets.h"
#include "campaign/comparison.h"
#include "campaign/health.h"
#include "campaign/reference.h"
#include "campaign/revisit.h"
#include "campaign/room.h"

enum { MAX_SCAN_SECONDS = 10 };
enum { FULL_REPEATS = 3, USUAL_REPEATS = 10, CHECK_REPEATS = 2, USUAL_PPN = 16 };

static double limit_of(double given)
{
    return given > 0 ? given : HUGE_VAL;
}

struct budget budget_requested(const struct campaign_request *request)
{
    return (struct budget){.runs = limit_of((double)request->max_runs),
                           .seconds = smaller(limit_of(request->seconds), limit_of(request->more)),
                           .bytes = limit_of((double)request->max_bytes)};
}

scast_status campaign_open(struct campaign *c, const char *path, scast_error *err)
{
    struct campaign_request *request = c->request;
    if (!request->nodes)
        request->nodes = environment_count("SLURM_JOB_NUM_NODES");
    c->epoch = clock_steady();
    c->budget = budget_requested(request);
    c->launcher = &request->launcher;
    c->fs = ARENA_NEW(&c->arena, struct filesystem, 1);
    TRY_MEMORY(c->fs, err);
    TRY(site_open(&c->site, &request->site, path, err));
    TRY(site_check_trust(&c->site, err));
    return fs_open(c->fs, c->directory, path, site_fs_choice(&c->site), err);
}

static size_t usual_ppn(void)
{
    size_t cores = environment_count("SLURM_CPUS_ON_NODE");
    return size_min(cores ? cores : (size_t)larger((double)sysconf(_SC_NPROCESSORS_ONLN), 1),
                    USUAL_PPN);
}

/* A site's command says itself which targets are up. */
static scast_status find_targets(struct campaign *c, const struct found_layout *now,
                                 scast_error *err)
{
    const struct campaign_request *request = c->request;
    scast_error why;
    if (fs_targets(&c->targets, c->fs, c->directory, last_component(&now->granted), &why) !=
        SCAST_OK)
        note(c->notes, request->targets ? NOTE_NOTICE : NOTE_WARNING, "%s", why.text);
    c->can_place = c->fs->can_place;
    size_t untried;
    double seconds = smaller(CLOSED_TARGETS_SECONDS, c->budget.seconds / 10);
    if (!c->can_place || request->is_dry || c->fs->driver == &SITE_DRIVER ||
        closed_targets_find(&c->targets, &untried, c->fs, c->directory, now, seconds, &why) ==
            SCAST_OK)
        return SCAST_OK;
    if (request->is_placed || why.code == SCAST_ENOMEM)
        return FAIL(err, why.code, "%s", why.text);
    note(c->notes, NOTE_WARNING, "%s", why.text);
    c->can_place = false;
    return SCAST_OK;
}

/* The pool and the stripe size that the far end of a new file gets are measured. */
static scast_status find_resources(struct campaign *c, const struct found_layout *now,
                                   scast_error *err)
{
    const struct campaign_request *request = c->request;
    const struct component *large_files = last_component(&now->granted);
    struct resources *out = &c->resources;
    c->pool = *large_files;
    TRY(find_targets(c, now, err));
    size_t usable = usable_targets(&c->targets);
    if (usable < c->targets.count)
        note(c->notes, NOTE_WARNING,
             "only %zu of %zu targets can take new files; doctor names the others", usable,
             c->targets.count);
    if (usable == 0 && c->targets.count > 0)
        return FAIL(err, SCAST_EINPUT, "there is no target to measure");
    *out = (struct resources){
        .nodes = request->nodes,
        .ppn = request->ppn,
        .targets = request->targets ? request->targets : usable,
        .max_count = c->site.section.max_count,
        .counts = request->counts.length ? request->counts.counts : NULL,
        .count_count = request->counts.length,
        .stripe_size = request->stripe_size,
        .usual_stripe_size = large_files->striping.stripe_size,
        .usual_count = found_is_progressive(now) ? 0 : large_files->striping.count,
        .max_objects = request->max_objects ? request->max_objects : USUAL_MAX_OBJECTS};
    if (!out->nodes && (!request->space || request->is_check)) {
        out->nodes = 1;
        note(c->notes, NOTE_WARNING,
             "it runs on one node only, so nothing is learned about more, or about reading; see "
             "--nodes");
    }
    if (!out->ppn && !request->space && !request->is_check)
        out->ppn = usual_ppn();
    return SCAST_OK;
}

static scast_status examine_directory(struct campaign *c, scast_error *err)
{
    struct found_layout now;
    TRY(fs_read(&now, c->fs, c->directory, true, err));
    if (!c->request->is_dry && c->fs->resource == RESOURCE_TARGETS)
        TRY(fs_sample(&now, c->fs, c->directory, err));
    TRY(find_resources(c, &now, err));
    platform_here(&c->platform, c->fs, last_component(&now.granted), &c->site,
                  c->request->is_placed);
    return comparison_prepare(c, &now, err);
}

scast_status campaign_prepare(struct campaign *c, scast_error *err)
{
    if (c->request->is_placed && !c->fs->can_place)
        return FAIL(err, SCAST_EINPUT, "%s %s a file on chosen targets", c->fs->driver->title,
                    c->fs->can_create ? "lets only root place" : "cannot place");
    TRY(room_check(c, err));
    if (!c->request->is_dry)
        TRY(campaign_lock_take(&c->lock, c->directory, err));
    c->fs->limits.stop = c->stop;
    scast_status status = examine_directory(c, err);
    c->fs->limits.stop = NULL; /* cleaning up must go on after a signal */
    TRY(status);
    status = launcher_find(c->launcher, &c->arena, err);
    if (status != SCAST_EINPUT || !c->request->is_dry)
        return status;
    note(c->notes, NOTE_WARNING, "%s", err->text); /* a dry run needs no launcher or probe */
    return SCAST_OK;
}

/* If the file system grants another striping, the result counts for that one, and the cell that was
 * asked for is closed. */
static scast_status record_in_planner(struct campaign *c, size_t index, scast_error *err)
{
    const struct trial *trial = &c->journal.trials[index];
    struct planner *planner = &c->planner;
    struct plan_cell *asked = planner_find(planner, &trial->pattern, trial->asked);
    if (trial_is_disturbed(trial))
        return SCAST_OK;
    if (trial->kind == TRIAL_LAYOUT)
        comparison_record(c, trial);
    if (!trial_is_plain(trial) || !asked)
        return SCAST_OK;
    c->last_trials[asked - planner->cells] = index;
    if (trial->end != TRIAL_OK) {
        planner_record_failure(planner, asked);
        return SCAST_OK;
    }
    struct plan_cell *granted = planner_find(planner, &trial->pattern, trial->granted);
    if (!granted && trial->granted.count == trial->asked.count)
        granted = asked;
    asked->is_closed |= granted != asked;
    return granted ? planner_record(planner, granted, trial->result.mib_s, err) : SCAST_OK;
}

scast_status campaign_open_journal(struct campaign *c, const char *path, const char *method,
                                   const struct platform *platform, scast_error *err)
{
    c->journal = (struct journal){.path = path, .platform = platform};
    TRY(journal_open(&c->journal, c->directory, method, c->request->is_dry, err));
    c->epoch -= c->journal.seconds;
    if (c->request->more > 0) {
        c->budget.runs += (double)c->journal.count;
        c->budget.bytes += c->journal.bytes;
        c->budget.seconds =
            smaller(limit_of(c->request->seconds), c->journal.seconds + c->request->more);
    }
    return SCAST_OK;
}

/* A campaign that takes its stripe size from the directory keeps the one with which it began. With
 * another, its earlier runs would not count, and its table would seem to compare sizes. */
static void keep_stripe_size(const struct campaign *c, struct curve_set *space)
{
    const struct journal *journal = &c->journal;
    uint64_t usual = c->resources.usual_stripe_size;
    uint64_t begun = journal->count > 0 ? journal->trials->asked.stripe_size : 0;
    bool is_kept = begun && begun != usual && !c->request->stripe_size;
    for (size_t i = 0; i < journal->count; i++)
        is_kept &=
            !trial_is_plain(&journal->trials[i]) || journal->trials[i].asked.stripe_size == begun;
    for (size_t i = 0; i < space->count; i++)
        for (size_t j = 0; j < space->curves[i].length; j++)
            is_kept &= space->curves[i].points[j].striping.stripe_size == usual;
    for (size_t i = 0; i < space->count && is_kept; i++)
        for (size_t j = 0; j < space->curves[i].length; j++)
            space->curves[i].points[j].striping.stripe_size = begun;
    if (is_kept && usual)
        note(c->notes, NOTE_WARNING,
             "it goes on with the %s stripes that it began with, but new files here get %s; to "
             "measure those, choose another table with -o",
             size_shown((double)begun).text, size_shown((double)usual).text);
}

static void close_what_does_not_fit(struct campaign *c)
{
    struct planner *p = &c->planner;
    for (struct plan_cell *cell = p->cells; cell < p->cells + p->cell_count; cell++)
        cell->is_closed |=
            room_refuses(c, run_size_of(c, &cell->curve->pattern, cell->striping.count));
    comparison_close_what_does_not_fit(c);
}

/* Starts the planner afresh, with the journal's runs. */
static scast_status plan_from_journal(struct campaign *c, const struct curve_set *space,
                                      struct plan_options options, scast_error *err)
{
    c->reference = NULL;
    planner_free(&c->planner);
    TRY(planner_start(&c->planner, space, options, err));
    c->last_trials = ARENA_NEW(&c->planner.arena, size_t, c->planner.cell_count);
    TRY_MEMORY(c->last_trials, err);
    TRY(comparison_start(c, err));
    close_what_does_not_fit(c);
    c->reference = c->request->is_check ? NULL : reference_choose(c);
    for (size_t i = 0; i < c->journal.count; i++)
        if (c->journal.trials[i].end == TRIAL_OK || i >= c->resumed) /* else it may be mended */
            TRY(record_in_planner(c, i, err));
    planner_resume(&c->planner);
    return SCAST_OK;
}

scast_status campaign_start(struct campaign *c, struct curve_set *space, const char *journal_path,
                            scast_error *err)
{
    const struct campaign_request *request = c->request;
    struct phrase method = phrase_of("--deadline %gs%s", c->launcher->deadline,
                                     c->launcher->is_direct ? " --direct" : "");
    TRY(campaign_open_journal(c, journal_path, method.text, space->platform, err));
    size_t repeats = request->is_check  ? CHECK_REPEATS
                     : request->is_full ? FULL_REPEATS
                                        : USUAL_REPEATS;
    struct plan_options plan = {
        .tolerance = request->tolerance,
        .seed = c->seed,
        .is_full = request->is_full || request->is_check,
        .repeats = request->repeats ? request->repeats : repeats,
        .launch_seconds = isfinite(c->budget.seconds) ? 1 + c->launcher->settle : HUGE_VAL,
        .deadline = c->launcher->deadline};
    keep_stripe_size(c, space);
    c->resumed = c->journal.count;
    room_update(c);
    TRY(plan_from_journal(c, space, plan, err));
    return scan_start(c, err);
}

void campaign_free(struct campaign *c)
{
    scratch_dir_close(&c->scratch_dir);
    planner_free(&c->planner);
    journal_close(&c->journal);
    campaign_lock_release(&c->lock);
    if (c->fs)
        fs_forget(c->fs);
    free(c->targets.list);
    arena_free(&c->arena);
}

/* Whether the cell no longer fits. If so, it is closed with all others that do not. */
static bool is_too_large(struct campaign *c, const struct plan_cell *cell)
{
    if (!room_refuses(c, run_size_of(c, &cell->curve->pattern, cell->striping.count)))
        return false;
    close_what_does_not_fit(c);
    return true;
}

/* Repeating a run that worked tells a broken campaign from a few patterns that cannot run. */
static struct plan_cell *known_good_cell(const struct campaign *c)
{
    const struct measurements *results = &c->planner.results;
    if (c->failures != MAX_FAILURES_IN_A_ROW / 2 || results->run_count == 0)
        return NULL;
    const struct run *last = &results->runs[results->run_count - 1];
    return planner_find(&c->planner, measurements_pattern(results, last->pattern), last->striping);
}

static scast_status next_cell(struct plan_cell **out, struct campaign *c, scast_error *err)
{
    *out = revisit_is_due(c) ? revisit_next(c) : NULL;
    if (!*out)
        TRY(planner_next(out, &c->planner, err));
    if (!*out)
        *out = revisit_next(c);
    return SCAST_OK;
}

/* It sets the `stop_reason` instead if nothing is left to run. */
static scast_status choose_trial(struct trial *out, struct campaign *c, scast_error *err)
{
    room_update(c);
    struct plan_cell *cell = known_good_cell(c);
    bool is_reference = !cell && reference_is_due(c);
    /* Once the reference has a history, it says first whether this is a time to measure. */
    if (!cell && !(is_reference && reference_last_result(c))) {
        bool has_one;
        TRY(scan_next(out, &has_one, c, err));
        if (has_one)
            return SCAST_OK;
    }
    cell = is_reference ? c->reference : cell;
    while (!cell || is_too_large(c, cell)) {
        if (is_reference && c->pauses > 0) { /* nothing else may run while it is busy */
            c->stop_reason = c->size_limit;
            return SCAST_OK;
        }
        is_reference = false;
        comparison_close_what_does_not_fit(c);
        if (comparison_next(out, c))
            return SCAST_OK;
        TRY(next_cell(&cell, c, err));
        if (!cell) {
            c->stop_reason = c->size_limit != STOP_NONE ? c->size_limit : STOP_ALL_RUN;
            return SCAST_OK;
        }
    }
    *out = (struct trial){.kind = is_reference ? TRIAL_REFERENCE : TRIAL_MEASURE,
                          .pattern = cell->curve->pattern,
                          .asked = cell->striping};
    return SCAST_OK;
}

/* The `targets` of struct trial_options. A scan names its target. Placed files get theirs
 * round-robin, unless a site's command chooses them. */
static const char *targets_for(const struct campaign *c, const struct trial *trial)
{
    if (trial->kind != TRIAL_SCAN && !c->request->is_placed)
        return NULL;
    struct arena *arena = &c->fs->memory;
    uint32_t *ids = ARENA_NEW(arena, uint32_t, c->targets.count);
    size_t usable = 0;
    for (size_t i = 0; ids && c->fs->driver != &SITE_DRIVER && i < c->targets.count; i++) {
        const struct target *target = &c->targets.list[(c->journal.count + i) % c->targets.count];
        if (target->is_usable)
            ids[usable++] = target->id;
    }
    const char *list = trial->kind == TRIAL_SCAN
                           ? targets_list(arena, &trial->target, 1)
                           : targets_list(arena, ids, size_min(usable, trial->asked.count));
    return list ? list : "";
}

/* The `layout` of struct trial_options. No more targets can be named than are usable. */
static const struct layout *layout_for(struct layout *plain, const struct campaign *c,
                                       const struct trial *trial)
{
    const struct compared_layouts *compared = &c->request->layouts;
    for (size_t i = 0; i < compared->count && trial->kind == TRIAL_LAYOUT; i++)
        if (strcmp(compared->list[i].name, trial->layout) == 0)
            return compared->list[i].is_current ? NULL : &compared->list[i].layout;
    struct striping striping = trial->asked;
    if (c->request->is_placed && c->fs->driver != &SITE_DRIVER && c->targets.count > 0)
        striping.count = (uint32_t)size_min(striping.count, usable_targets(&c->targets));
    *plain = plain_layout(striping);
    return plain;
}

static void warn_of(const struct campaign *c, const struct trial *trial)
{
    if (trial->end != TRIAL_OK)
        note(c->notes, NOTE_WARNING, "run %zu failed: %s", c->journal.count, trial->cause);
    for (size_t i = 0; i + 1 < c->journal.count; i++)
        if (c->journal.trials[i].end == TRIAL_OK &&
            striping_compare(&c->journal.trials[i].asked, &trial->asked) == 0 &&
            striping_compare(&c->journal.trials[i].granted, &trial->granted) == 0)
            return;
    if (trial->end == TRIAL_OK && trial->granted.count != trial->asked.count)
        note(c->notes, NOTE_WARNING,
             "a count of %u was asked for and %u was granted, which is what the table records",
             trial->asked.count, trial->granted.count);
}

/* A trial's bytes are charged before it starts, so that a kill cannot lead past the limit. */
static scast_status make_trial(struct campaign *c, struct trial *trial, scast_error *err)
{
    struct journal *journal = &c->journal;
    double planned = launcher_bytes(c->launcher, &trial->pattern);
    journal->bytes += planned;
    journal->seconds = campaign_elapsed(c);
    TRY(journal_add(journal, NULL, err));
    struct trial_texts texts;
    struct layout plain;
    struct trial_options options = {.layout = layout_for(&plain, c, trial),
                                    .targets = targets_for(c, trial),
                                    .deadline = c->launcher->deadline,
                                    .seconds_left = campaign_time_left(c),
                                    .seed = journal->count + 1};
    if (trial->kind == TRIAL_SCAN)
        options.deadline = smaller(options.deadline, MAX_SCAN_SECONDS);
    scratch_dir_run(&c->scratch_dir, trial, options, &texts);
    if (trial->kind == TRIAL_SCAN)
        scan_charge(c, campaign_elapsed(c) - journal->seconds, planned);
    journal->seconds = campaign_elapsed(c);
    if (trial->end == TRIAL_CUT_OFF) {
        c->stop_reason = STOP_TIME;
        return journal_add(journal, NULL, err);
    }
    /* In the scan a failure is a finding about a target, and no sign of a broken campaign. */
    c->failures = trial->end == TRIAL_OK || trial->kind == TRIAL_SCAN ? 0 : c->failures + 1;
    if (trial->end == TRIAL_OK && trial->pattern.value[FEATURE_OPERATION] == OPERATION_WRITE)
        journal->bytes -=
            planned * (1 - trial->result.bytes / trial->pattern.value[FEATURE_TOTALDATA]);
    reference_judge(trial, c);
    TRY(journal_add(journal, trial, err));
    warn_of(c, trial);
    TRY(trial->withdraws > 0 ? plan_from_journal(c, c->planner.space, c->planner.options, err)
                             : record_in_planner(c, journal->count - 1, err));
    TRY(c->after_trial(c, err));
    return reference_back_off(c, err);
}

bool campaign_is_over(struct campaign *c, size_t tried, double available, double first_seconds)
{
    /* A run that would probably be cut off is not worth starting. */
    double spent = campaign_elapsed(c);
    double usual = tried > 0 ? (spent - c->journal.paused) / (double)tried : first_seconds;
    c->stop_reason = c->stop && *c->stop                       ? STOP_SIGNAL
                     : c->stop_reason != STOP_NONE             ? c->stop_reason
                     : c->failures >= MAX_FAILURES_IN_A_ROW    ? STOP_FAILURES
                     : (double)tried >= c->budget.runs         ? STOP_RUNS
                     : (double)tried >= available              ? STOP_ALL_RUN
                     : spent + usual + 0.5 > c->budget.seconds ? STOP_TIME
                                                               : STOP_NONE;
    return c->stop_reason != STOP_NONE;
}

scast_status campaign_open_scratch_dir(struct campaign *c, scast_error *err)
{
    c->scratch_dir = (struct scratch_dir){.fs = c->fs,
                                          .launcher = c->launcher,
                                          .schema = &c->journal.platform->schema,
                                          .notes = c->notes,
                                          .stop = c->stop};
    return scratch_dir_open(&c->scratch_dir, c->directory, c->journal.scratch_dir, err);
}

scast_status campaign_run(struct campaign *c, scast_error *err)
{
    TRY(campaign_open_scratch_dir(c, err));
    while (!campaign_is_over(c, c->journal.count, HUGE_VAL, 0)) {
        struct trial trial = {0};
        TRY(choose_trial(&trial, c, err));
        if (c->stop_reason == STOP_NONE)
            TRY(make_trial(c, &trial, err));
    }
    scratch_dir_close(&c->scratch_dir);
    return SCAST_OK;
}

scast_status campaign_outcome(const struct campaign *c, scast_error *err)
{
    const struct journal *journal = &c->journal;
    const struct trial *last = journal->count > 0 ? &journal->trials[journal->count - 1] : NULL;
    bool is_empty = c->planner.results.run_count == 0;
    if (c->stop_reason == STOP_SIGNAL)
        return FAIL(err, SCAST_EIO, "interrupted%s",
                    journal->path ? "; the same command resumes" : "");
    if (last && last->end != TRIAL_OK && (is_empty || c->stop_reason == STOP_FAILURES))
        return FAIL(err, SCAST_EIO, "%s. The last: %s",
                    is_empty ? "every run failed"
                             : phrase_of("%d runs in a row failed", MAX_FAILURES_IN_A_ROW).text,
                    last->cause);
    /* Nobody reads the summary of a daily start, so one that can never run has to fail. */
    is_empty |=
        c->request->more > 0 && journal->count == c->resumed && c->stop_reason == c->size_limit;
    return is_empty ? FAIL(err, SCAST_EINPUT, "nothing was measured before %s",
                           stop_reason_shown(c->stop_reason))
                    : SCAST_OK;
}
