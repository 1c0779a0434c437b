#include "campaign/campaign.h"

#include <string.h>

#include "base/clock.h"
#include "base/units.h"

enum { RUNS_BETWEEN_REFERENCES = 15, MAX_SCAN_SECONDS = 10 };

double bytes_of_run(const struct pattern *pattern, const struct launcher *launcher)
{
    bool reads = pattern->value[FEATURE_OPERATION] == OPERATION_READ || launcher->verifies;
    return pattern->value[FEATURE_TOTALDATA] * (reads ? 2 : 1);
}

/* A short, plain write from many nodes to many targets, which feels whatever else goes on. */
static struct plan_cell *choose_reference(const struct planner *p)
{
    struct plan_cell *best = NULL;
    double most = -HUGE_VAL;
    for (size_t i = 0; i < p->space->count; i++) {
        const double *v = p->space->curves[i].pattern.value;
        double score = 1000 * ((v[FEATURE_OPERATION] == OPERATION_WRITE) * 4 +
                               (v[FEATURE_API] == 0) + (v[FEATURE_SPATIALITY] == CONTIGUOUS) * 2) +
                       v[FEATURE_FILESTRATEGY] + log2(v[FEATURE_NODES]) +
                       log2(smaller(v[FEATURE_REQSIZE], MIB)) -
                       fabs(log2(v[FEATURE_TOTALDATA] / v[FEATURE_NODES] / (1024 * MIB))) / 4 -
                       log2(v[FEATURE_PROCS]) / 8;
        if (score > most) {
            most = score;
            best = cells_of(p, i + 1) - 1;
        }
    }
    return best;
}

/* A layout that is not granted is not asked for again. Its result counts where it landed. */
static scast_status tell_planner(struct campaign *c, const struct trial *trial, scast_error *err)
{
    struct planner *planner = &c->planner;
    struct plan_cell *asked = planner_find(planner, &trial->pattern, trial->asked);
    if (trial->kind == TRIAL_SCAN || !asked)
        return SCAST_OK;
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

bool trial_is_tabled(const struct journal *journal, size_t index)
{
    const struct trial *trials = journal->trials;
    size_t first = index;
    size_t end = index;
    while (end < journal->count && trials[end].end != TRIAL_OK)
        end++;
    while (end > index && first > 0 && trials[first - 1].end != TRIAL_OK &&
           trials[first - 1].kind != TRIAL_SCAN)
        first--;
    return trials[index].kind != TRIAL_SCAN && end < journal->count &&
           end - first < FAILURES_IN_A_ROW;
}

scast_status campaign_start(struct campaign *c, const struct curve_set *space,
                            const char *journal_path, bool is_dry, double started, scast_error *err)
{
    struct phrase method = phrase_of("--deadline %gs%s", c->launcher->deadline,
                                     c->launcher->is_direct ? " --direct" : "");
    TRY(journal_open(&c->journal, journal_path,
                     (struct journal_subject){c->directory, method.text, space->platform}, is_dry,
                     err));
    struct plan_options plan = c->options.plan;
    plan.deadline = c->launcher->deadline;
    plan.launch_seconds = isfinite(c->options.budget.seconds) ? 1 + c->launcher->settle : HUGE_VAL;
    TRY(planner_start(&c->planner, space, plan, err));
    c->reference = c->options.has_reference ? choose_reference(&c->planner) : NULL;
    c->resumed = c->journal.count;
    c->epoch = started - c->journal.seconds;
    for (size_t i = 0; i < c->journal.count; i++)
        if (c->journal.trials[i].end == TRIAL_OK) /* what failed may have been mended */
            TRY(tell_planner(c, &c->journal.trials[i], err));
    planner_resume(&c->planner);
    return SCAST_OK;
}

void campaign_free(struct campaign *c)
{
    scratch_dir_close(&c->scratch_dir);
    planner_free(&c->planner);
    journal_close(&c->journal);
}

/* Closes the patterns that are too large for what is left. Returns whether this one is. */
static bool is_too_large(struct campaign *c, const struct pattern *pattern)
{
    double total = pattern->value[FEATURE_TOTALDATA];
    bool passes_limit =
        c->journal.bytes + bytes_of_run(pattern, c->launcher) > c->options.budget.bytes;
    if (!passes_limit &&
        total <= space_above_floor(c->directory, c->targets, c->options.least_free))
        return false;
    if (!passes_limit && !c->stopped_by)
        note(c->options.notes, NOTE_WARNING,
             "runs of %s and more are left out, to keep free space; see --min-free",
             size_shown(total).text);
    c->stopped_by = passes_limit ? "bytes" : "free_space";
    planner_close_from(&c->planner, total);
    return true;
}

/* Since this start. A target that fails is a finding of the scan, and no reason to stop. */
static size_t failures_in_a_row(const struct campaign *c)
{
    size_t first = c->journal.count;
    while (first > c->resumed && c->journal.trials[first - 1].end != TRIAL_OK &&
           c->journal.trials[first - 1].kind != TRIAL_SCAN)
        first--;
    return c->journal.count - first;
}

/* Repeating a run that worked tells a broken campaign from a few patterns that cannot run. */
static struct plan_cell *canary(const struct campaign *c)
{
    const struct measurements *results = &c->planner.results;
    if (failures_in_a_row(c) != FAILURES_IN_A_ROW / 2 || results->run_count == 0)
        return NULL;
    const struct run *last = &results->runs[results->run_count - 1];
    return planner_find(&c->planner, measurements_pattern(results, last->pattern), last->striping);
}

static bool is_reference_due(const struct campaign *c)
{
    if (!c->reference || c->reference->failures > c->reference->runs + 1)
        return false;
    size_t since = 0;
    while (since < c->journal.count &&
           c->journal.trials[c->journal.count - 1 - since].kind == TRIAL_MEASURE)
        since++;
    return since >= RUNS_BETWEEN_REFERENCES || since == c->journal.count ||
           c->journal.trials[c->journal.count - 1 - since].kind == TRIAL_SCAN;
}

/* `*has_next` is false if nothing is left to run. */
static scast_status choose_trial(struct trial *out, bool *has_next, struct campaign *c,
                                 scast_error *err)
{
    *has_next = true;
    if (c->options.scans && c->planner.results.run_count == 0) {
        struct scan scan;
        TRY(scan_read(&scan, &c->fs->memory, c, err));
        if (scan_next(out, &scan, c) && !is_too_large(c, &out->pattern))
            return SCAST_OK;
    }
    struct plan_cell *cell = canary(c);
    bool is_reference = !cell && is_reference_due(c);
    cell = is_reference ? c->reference : cell;
    while (!cell || is_too_large(c, &cell->curve->pattern)) {
        is_reference = false;
        TRY(planner_next(&cell, &c->planner, err));
        if (!cell)
            break;
    }
    *has_next = cell != NULL;
    if (cell)
        *out = (struct trial){is_reference ? TRIAL_REFERENCE : TRIAL_MEASURE, cell->curve->pattern,
                              cell->striping};
    return SCAST_OK;
}

/* A scan names its target. Placed files get targets in turn, unless a site's command chooses. */
static const char *targets_for(const struct campaign *c, const struct trial *trial)
{
    if (trial->kind != TRIAL_SCAN && !c->options.is_placed)
        return NULL;
    size_t size = 11 * (size_t)trial->asked.count + 1;
    char *list = ARENA_NEW(&c->fs->memory, char, size);
    if (list && trial->kind == TRIAL_SCAN)
        text_append(list, size, "%u", trial->target);
    const struct targets *targets = c->targets;
    for (size_t i = 0, taken = 0;
         list && trial->kind != TRIAL_SCAN && c->fs->driver != &SITE_DRIVER && i < targets->count &&
         taken < trial->asked.count;
         i++) {
        const struct target *target = &targets->list[(c->journal.count + i) % targets->count];
        if (target->is_usable)
            text_append(list, size, "%s%u", taken++ ? "," : "", target->id);
    }
    return list ? list : "";
}

static void warn_of(const struct campaign *c, const struct trial *trial)
{
    if (trial->end != TRIAL_OK)
        note(c->options.notes, NOTE_WARNING, "run %zu failed: %s", c->journal.count, trial->cause);
    for (size_t i = 0; i + 1 < c->journal.count; i++)
        if (c->journal.trials[i].end == TRIAL_OK &&
            striping_compare(&c->journal.trials[i].asked, &trial->asked) == 0 &&
            striping_compare(&c->journal.trials[i].granted, &trial->granted) == 0)
            return;
    if (trial->end == TRIAL_OK && trial->granted.count != trial->asked.count)
        note(c->options.notes, NOTE_WARNING,
             "a count of %u was asked for and %u was granted, which is what the table records",
             trial->asked.count, trial->granted.count);
}

/* Its bytes are charged before it starts, so that a kill cannot lead past the limit. */
static scast_status make_trial(struct campaign *c, struct trial *trial, scast_error *err)
{
    struct journal *journal = &c->journal;
    double planned = bytes_of_run(&trial->pattern, c->launcher);
    journal->bytes += planned;
    journal->seconds = clock_steady() - c->epoch;
    TRY(journal_add(journal, NULL, err));
    char cause[CAUSE_SIZE];
    struct trial_options options = {targets_for(c, trial), c->launcher->deadline,
                                    c->options.budget.seconds - (clock_steady() - c->epoch),
                                    journal->count + 1, c->options.stop};
    if (trial->kind == TRIAL_SCAN)
        options.deadline = smaller(options.deadline, MAX_SCAN_SECONDS);
    scratch_dir_run(&c->scratch_dir, trial, options, cause);
    journal->seconds = clock_steady() - c->epoch;
    if (trial->end == TRIAL_CUT_OFF)
        return journal_add(journal, NULL, err);
    if (trial->end == TRIAL_OK && trial->pattern.value[FEATURE_OPERATION] == OPERATION_WRITE)
        journal->bytes -=
            planned * (1 - trial->result.bytes / trial->pattern.value[FEATURE_TOTALDATA]);
    TRY(journal_add(journal, trial, err));
    warn_of(c, trial);
    TRY(tell_planner(c, trial, err));
    return c->options.after_trial ? c->options.after_trial(c->options.context, c, err) : SCAST_OK;
}

static const char *limit_reached(const struct campaign *c)
{
    const struct journal *journal = &c->journal;
    size_t failures = failures_in_a_row(c);
    /* A run that would probably be cut off is not worth starting. */
    double spent = clock_steady() - c->epoch;
    double usual = journal->count > 0 ? spent / (double)journal->count : 0;
    return c->options.stop && *c->options.stop                ? "signal"
           : failures >= FAILURES_IN_A_ROW                    ? "failures"
           : (double)journal->count >= c->options.budget.runs ? "runs"
           : spent + usual + 0.5 > c->options.budget.seconds  ? "time"
                                                              : NULL;
}

scast_status campaign_run(struct campaign *c, scast_error *err)
{
    c->scratch_dir =
        (struct scratch_dir){c->fs, c->launcher, &c->journal.platform->schema, c->options.notes};
    TRY(scratch_dir_open(&c->scratch_dir, c->directory, c->journal.scratch_dir, err));
    const char *limit;
    while (!(limit = limit_reached(c))) {
        struct trial trial;
        bool has_next;
        TRY(choose_trial(&trial, &has_next, c, err));
        if (!has_next) {
            limit = c->stopped_by ? c->stopped_by : "space";
            break;
        }
        TRY(make_trial(c, &trial, err));
        if (trial.end == TRIAL_CUT_OFF) {
            limit = c->options.stop && *c->options.stop ? "signal" : "time";
            break;
        }
    }
    c->stopped_by = limit;
    scratch_dir_close(&c->scratch_dir);
    return SCAST_OK;
}

double campaign_seconds_left(const struct campaign *c)
{
    const struct journal *journal = &c->journal;
    const struct budget *budget = &c->options.budget;
    double runs = 0;
    for (size_t i = 0; i < c->planner.cell_count; i++)
        if (!c->planner.cells[i].is_closed)
            runs += (double)(c->planner.options.repeats - c->planner.cells[i].runs);
    runs = smaller(runs, budget->runs - (double)journal->count);
    double left = fmin(runs / (double)journal->count, budget->bytes / journal->bytes - 1);
    return fmax(fmin(left * journal->seconds, budget->seconds - journal->seconds), 0);
}
