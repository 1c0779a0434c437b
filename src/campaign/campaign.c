#include "campaign/campaign.h"

#include "base/units.h"
#include "campaign/free_space.h"
#include "campaign/scan.h"

enum { RUNS_BETWEEN_REFERENCES = 15, MAX_SCAN_SECONDS = 10 };

static const double ASSUMED_LAUNCH_SECONDS = 3;

/* The most that a run writes and reads. */
static double bytes_of_run(const struct pattern *pattern, const struct launcher *launcher)
{
    bool reads = pattern->value[FEATURE_OPERATION] == OPERATION_READ || launcher->verifies;
    return pattern->value[FEATURE_TOTALDATA] * (reads ? 2 : 1);
}

/* The reference is a short contiguous write from many nodes to many targets, because that is the
 * most sensitive to other load on the file system. */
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
            best = planner_cells(p, i + 1) - 1;
        }
    }
    return best;
}

/* If the file system grants another striping, the result counts for that one, and the cell that was
 * asked for is closed. */
static scast_status record_in_planner(struct campaign *c, const struct trial *trial,
                                      scast_error *err)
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

scast_status campaign_start(struct campaign *c, const struct curve_set *space,
                            const char *journal_path, bool is_dry, double started, scast_error *err)
{
    struct phrase method = phrase_of("--deadline %gs%s", c->launcher->deadline,
                                     c->launcher->is_direct ? " --direct" : "");
    TRY(journal_open(&c->journal, journal_path,
                     (struct journal_identity){.directory = c->directory,
                                               .method = method.text,
                                               .platform = space->platform},
                     is_dry, err));
    struct plan_options plan = c->options.plan;
    plan.deadline = c->launcher->deadline;
    plan.launch_seconds = isfinite(c->options.budget.seconds) ? 1 + c->launcher->settle : HUGE_VAL;
    TRY(planner_start(&c->planner, space, plan, err));
    c->reference = c->options.has_reference ? choose_reference(&c->planner) : NULL;
    c->resumed = c->journal.count;
    c->epoch = started - c->journal.seconds;
    for (size_t i = 0; i < c->journal.count; i++)
        if (c->journal.trials[i].end == TRIAL_OK) /* what failed may have been mended */
            TRY(record_in_planner(c, &c->journal.trials[i], err));
    planner_resume(&c->planner);
    return SCAST_OK;
}

void campaign_free(struct campaign *c)
{
    scratch_dir_close(&c->scratch_dir);
    planner_free(&c->planner);
    journal_close(&c->journal);
}

/* Whether the pattern needs more bytes than the budget or the free space allows. If so, it is
 * closed with all that are at least as large. */
static bool is_too_large(struct campaign *c, const struct pattern *pattern)
{
    double total = pattern->value[FEATURE_TOTALDATA];
    bool passes_limit =
        c->journal.bytes + bytes_of_run(pattern, c->launcher) > c->options.budget.bytes;
    if (!passes_limit &&
        total <= free_space_above_floor(c->directory, c->targets, c->options.min_free))
        return false;
    if (!passes_limit && c->stop_reason == STOP_NONE)
        note(c->options.notes, NOTE_WARNING,
             "runs of %s and more are left out, to keep free space; see --min-free",
             size_shown(total).text);
    c->stop_reason = passes_limit ? STOP_BYTES : STOP_FREE_SPACE;
    planner_close_from(&c->planner, total);
    return true;
}

/* Counts since this start, and leaves out the scan, in which a failure is a finding. */
static size_t failures_in_a_row(const struct campaign *c)
{
    size_t first = c->journal.count;
    while (first > c->resumed && c->journal.trials[first - 1].end != TRIAL_OK &&
           c->journal.trials[first - 1].kind != TRIAL_SCAN)
        first--;
    return c->journal.count - first;
}

/* Repeating a run that worked tells a broken campaign from a few patterns that cannot run. */
static struct plan_cell *known_good_cell(const struct campaign *c)
{
    const struct measurements *results = &c->planner.results;
    if (failures_in_a_row(c) != MAX_FAILURES_IN_A_ROW / 2 || results->run_count == 0)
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
    struct plan_cell *cell = known_good_cell(c);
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
        *out = (struct trial){.kind = is_reference ? TRIAL_REFERENCE : TRIAL_MEASURE,
                              .pattern = cell->curve->pattern,
                              .asked = cell->striping};
    return SCAST_OK;
}

/* The `targets` of struct trial_options. A scan names its target. Placed files get theirs
 * round-robin, unless a site's command chooses them. */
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

/* A trial's bytes are charged before it starts, so that a kill cannot lead past the limit. */
static scast_status make_trial(struct campaign *c, struct trial *trial, scast_error *err)
{
    struct journal *journal = &c->journal;
    double planned = bytes_of_run(&trial->pattern, c->launcher);
    journal->bytes += planned;
    journal->seconds = campaign_elapsed(c);
    TRY(journal_add(journal, NULL, err));
    char cause[CAUSE_SIZE];
    struct trial_options options = {.targets = targets_for(c, trial),
                                    .deadline = c->launcher->deadline,
                                    .seconds_left = c->options.budget.seconds - campaign_elapsed(c),
                                    .seed = journal->count + 1,
                                    .stop = c->options.stop};
    if (trial->kind == TRIAL_SCAN)
        options.deadline = smaller(options.deadline, MAX_SCAN_SECONDS);
    scratch_dir_run(&c->scratch_dir, trial, options, cause);
    journal->seconds = campaign_elapsed(c);
    if (trial->end == TRIAL_CUT_OFF)
        return journal_add(journal, NULL, err);
    if (trial->end == TRIAL_OK && trial->pattern.value[FEATURE_OPERATION] == OPERATION_WRITE)
        journal->bytes -=
            planned * (1 - trial->result.bytes / trial->pattern.value[FEATURE_TOTALDATA]);
    TRY(journal_add(journal, trial, err));
    warn_of(c, trial);
    TRY(record_in_planner(c, trial, err));
    return c->options.after_trial ? c->options.after_trial(c->options.context, c, err) : SCAST_OK;
}

static enum stop_reason limit_reached(const struct campaign *c)
{
    const struct journal *journal = &c->journal;
    size_t failures = failures_in_a_row(c);
    /* A run that would probably be cut off is not worth starting. */
    double spent = campaign_elapsed(c);
    double usual = journal->count > 0 ? spent / (double)journal->count : 0;
    return campaign_is_interrupted(c)                         ? STOP_SIGNAL
           : failures >= MAX_FAILURES_IN_A_ROW                ? STOP_FAILURES
           : (double)journal->count >= c->options.budget.runs ? STOP_RUNS
           : spent + usual + 0.5 > c->options.budget.seconds  ? STOP_TIME
                                                              : STOP_NONE;
}

scast_status campaign_open_scratch_dir(struct campaign *c, scast_error *err)
{
    c->scratch_dir = (struct scratch_dir){.fs = c->fs,
                                          .launcher = c->launcher,
                                          .schema = &c->journal.platform->schema,
                                          .notes = c->options.notes};
    return scratch_dir_open(&c->scratch_dir, c->directory, c->journal.scratch_dir, err);
}

scast_status campaign_run(struct campaign *c, scast_error *err)
{
    TRY(campaign_open_scratch_dir(c, err));
    enum stop_reason reason;
    while ((reason = limit_reached(c)) == STOP_NONE) {
        struct trial trial;
        bool has_next;
        TRY(choose_trial(&trial, &has_next, c, err));
        if (!has_next) {
            reason = c->stop_reason != STOP_NONE ? c->stop_reason : STOP_ALL_RUN;
            break;
        }
        TRY(make_trial(c, &trial, err));
        if (trial.end == TRIAL_CUT_OFF) {
            reason = campaign_is_interrupted(c) ? STOP_SIGNAL : STOP_TIME;
            break;
        }
    }
    c->stop_reason = reason;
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
    return is_empty ? FAIL(err, SCAST_EINPUT, "nothing was measured before %s",
                           stop_reason_shown(c->stop_reason))
                    : SCAST_OK;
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

struct campaign_estimate campaign_estimate(const struct campaign *c)
{
    const struct launcher *launcher = c->launcher;
    const struct journal *journal = &c->journal;
    const struct planner *p = &c->planner;
    struct campaign_estimate out = {.is_from_runs = journal->count > 0};
    double largest = 0;
    for (const struct plan_cell *cell = p->cells; cell < p->cells + p->cell_count; cell++) {
        const struct pattern *pattern = &cell->curve->pattern;
        double runs = cell->is_closed ? 0 : (double)(p->options.repeats - cell->runs);
        double bytes = bytes_of_run(pattern, launcher);
        double passes = bytes / pattern->value[FEATURE_TOTALDATA];
        double mib_s = smaller(larger(cell->striping.count, 1) * ASSUMED_TARGET_MIB_S,
                               pattern->value[FEATURE_NODES] * ASSUMED_NODE_MIB_S);
        double moving = smaller(bytes / MIB / mib_s, passes * launcher->deadline);
        out.max_runs += runs;
        out.max_bytes += runs * bytes;
        out.max_seconds +=
            runs * (passes * (launcher->deadline + launcher->settle) + launcher->patience);
        out.bytes += runs * moving * mib_s * MIB;
        out.seconds += runs * (ASSUMED_LAUNCH_SECONDS + passes * launcher->settle + moving);
        largest = larger(largest, bytes);
    }
    if (out.is_from_runs) {
        out.bytes = out.max_runs * journal->bytes / (double)journal->count;
        out.seconds = out.max_runs * journal->seconds / (double)journal->count;
    }
    struct budget left = {.runs = larger(c->options.budget.runs - (double)journal->count, 0),
                          .seconds = larger(c->options.budget.seconds - journal->seconds, 0),
                          .bytes = larger(c->options.budget.bytes - journal->bytes, 0)};
    double share = fmin(fmin(1, left.runs / out.max_runs),
                        fmin(left.seconds / out.seconds, left.bytes / out.bytes));
    out.runs = floor(share * out.max_runs + 1e-6);
    out.max_runs = smaller(out.max_runs, left.runs);
    out.max_bytes = smaller(smaller(out.max_bytes, out.max_runs * largest), left.bytes);
    out.max_seconds = smaller(
        smaller(out.max_seconds,
                out.max_runs * (2 * (launcher->deadline + launcher->settle) + launcher->patience)),
        left.seconds);
    out.bytes = smaller(share * out.bytes, out.max_bytes);
    out.seconds = smaller(share * out.seconds, out.max_seconds);
    return out;
}
