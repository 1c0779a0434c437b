#include "campaign/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "campaign/room.h"

/* A layout is given up on a pattern after the first number of failures, and altogether after the
 * second if it has never worked. */
enum { FAILURES_ON_A_PATTERN = 2, FAILURES_TO_GIVE_UP = 3 };

/* A layout that nobody asked for gets one run for so many of plain counts. */
enum { PLAIN_RUNS_FOR_ONE_UNASKED = 10 };

struct layout_tally {
    size_t runs, failures;
    bool is_closed;
};

static scast_status check_layout(const struct campaign *c, const struct layout *layout,
                                 const struct found_layout *own, scast_error *err)
{
    struct filesystem *fs = c->fs;
    uint32_t cap = c->resources.max_count;
    if (is_progressive(layout) && !fs->driver->has_components)
        return FAIL(err, SCAST_EINPUT, "%s has no progressive layouts", fs->driver->title);
    for (const struct component *part = layout->components;
         part < layout->components + layout->count; part++) {
        size_t count = part->striping.count;
        if (cap && (c->resources.targets ? size_min(count, c->resources.targets) : count) > cap)
            return FAIL(err, SCAST_EINPUT, "the site allows a count of %u at most", cap);
    }
    struct layout whole = layout_requested(&(struct layout_request){.whole = layout}, own);
    fs->is_dry = true;
    scast_status status = fs->driver->set(fs, c->directory, &whole, &own->layout, err);
    fs->is_dry = false;
    return status;
}

static void add_own_layout(struct compared_layouts *layouts)
{
    for (size_t i = 0; i < layouts->count; i++)
        if (layouts->list[i].is_current)
            return;
    if (layouts->count < MAX_COMPARED_LAYOUTS)
        layouts->list[layouts->count++] =
            (struct compared_layout){.is_current = true, .is_unasked = true};
}

scast_status comparison_prepare(struct campaign *c, const struct found_layout *own,
                                scast_error *err)
{
    struct compared_layouts *layouts = &c->request->layouts;
    if (layouts->count > 0 && c->fs->resource != RESOURCE_TARGETS)
        return FAIL(err, SCAST_EINPUT, "the site's command counts I/O nodes, which have no layout");
    if (c->request->compares_own_layout && found_is_progressive(own))
        add_own_layout(layouts);
    for (struct compared_layout *l = layouts->list; l < layouts->list + layouts->count; l++) {
        char text[LAYOUT_TEXT_SIZE];
        for (size_t i = 0; i < l->layout.count; i++)
            if (!l->layout.components[i].striping.stripe_size)
                l->layout.components[i].striping.stripe_size = c->request->stripe_size;
        layout_text(text, l->is_current ? &own->layout : &l->layout);
        if (l->is_current)
            l->layout = own->granted;
        l->name[0] = '\0';
        text_append(l->name, sizeof l->name, "%s%s", l->is_current ? "current " : "", text);
        scast_status status = l->is_current ? SCAST_OK : check_layout(c, &l->layout, own, err);
        for (const struct compared_layout *earlier = layouts->list; earlier < l; earlier++)
            if (strcmp(earlier->name, l->name) == 0)
                status = FAIL(err, SCAST_EINVAL, "it is given twice");
        if (status != SCAST_OK) {
            error_prefix(err, "--layout %s: ", l->is_current ? "current" : text);
            return status;
        }
    }
    return SCAST_OK;
}

static struct layout_tally *tally_of(const struct campaign *c, size_t layout, size_t pattern)
{
    return &c->tallies[layout * c->planner.space->count + pattern];
}

scast_status comparison_start(struct campaign *c, scast_error *err)
{
    size_t count = c->request->layouts.count * c->planner.space->count;
    c->tallies = ARENA_NEW(&c->planner.arena, struct layout_tally, count);
    return c->planner.arena.failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static void give_up_if_hopeless(struct campaign *c, size_t layout)
{
    size_t patterns = c->planner.space->count;
    struct layout_tally sum = {0};
    for (size_t p = 0; p < patterns; p++) {
        sum.runs += tally_of(c, layout, p)->runs;
        sum.failures += tally_of(c, layout, p)->failures;
    }
    for (size_t p = 0; p < patterns && sum.runs == 0 && sum.failures >= FAILURES_TO_GIVE_UP; p++)
        tally_of(c, layout, p)->is_closed = true;
}

void comparison_record(struct campaign *c, const struct trial *trial)
{
    const struct curve_set *space = c->planner.space;
    const struct curve *curve = curves_find(space->curves, space->count, &trial->pattern);
    for (size_t l = 0; curve && l < c->request->layouts.count; l++) {
        if (strcmp(c->request->layouts.list[l].name, trial->layout) != 0)
            continue;
        struct layout_tally *tally = tally_of(c, l, (size_t)(curve - space->curves));
        if (trial->end == TRIAL_OK) {
            tally->runs++;
        } else {
            tally->is_closed |= ++tally->failures >= FAILURES_ON_A_PATTERN;
            give_up_if_hopeless(c, l);
        }
    }
}

/* The runs that at least two counts of the pattern have had. One alone may be the reference. */
static size_t runs_to_match(const struct planner *planner, size_t pattern)
{
    size_t most = 0;
    size_t second = 0;
    for (const struct plan_cell *cell = planner_cells(planner, pattern);
         cell < planner_cells(planner, pattern + 1); cell++) {
        second = size_max(second, size_min(most, cell->runs));
        most = size_max(most, cell->runs);
    }
    return second;
}

/* The pattern that was measured last, if an unasked layout may have another run; else SIZE_MAX. */
static size_t pattern_for_unasked(const struct campaign *c, size_t layout)
{
    const struct curve_set *space = c->planner.space;
    const struct measurements *results = &c->planner.results;
    size_t runs = 0;
    for (size_t p = 0; p < space->count; p++)
        runs += tally_of(c, layout, p)->runs;
    if (runs * PLAIN_RUNS_FOR_ONE_UNASKED >= results->run_count)
        return SIZE_MAX;
    const struct pattern *last =
        measurements_pattern(results, results->runs[results->run_count - 1].pattern);
    const struct curve *curve = curves_find(space->curves, space->count, last);
    return curve ? (size_t)(curve - space->curves) : SIZE_MAX;
}

/* A layout runs right after the counts that it is compared with, so that drift affects both alike.
 * Where a resumed campaign has many runs to make up for, every pattern gets its first one first. */
bool comparison_next(struct trial *out, const struct campaign *c)
{
    const struct compared_layouts *layouts = &c->request->layouts;
    size_t fewest = SIZE_MAX;
    size_t unasked_at = SIZE_MAX;
    for (size_t l = 0; l < layouts->count; l++)
        if (layouts->list[l].is_unasked)
            unasked_at = pattern_for_unasked(c, l);
    for (size_t p = 0; p < c->planner.space->count && layouts->count > 0; p++) {
        size_t wanted = runs_to_match(&c->planner, p);
        for (size_t l = 0; l < layouts->count; l++) {
            const struct layout_tally *tally = tally_of(c, l, p);
            if (tally->is_closed || tally->runs >= size_min(wanted, fewest) ||
                (layouts->list[l].is_unasked && p != unasked_at))
                continue;
            fewest = tally->runs;
            *out = (struct trial){.kind = TRIAL_LAYOUT,
                                  .pattern = c->planner.space->curves[p].pattern,
                                  .layout = layouts->list[l].name};
        }
    }
    return fewest != SIZE_MAX;
}

void comparison_close_what_does_not_fit(struct campaign *c)
{
    const struct curve_set *space = c->planner.space;
    const struct compared_layouts *layouts = &c->request->layouts;
    for (size_t l = 0; l < layouts->count; l++)
        for (size_t p = 0; p < space->count; p++)
            tally_of(c, l, p)->is_closed |= room_refuses(
                c, run_size_of_layout(c, &space->curves[p].pattern, &layouts->list[l].layout));
}

double comparison_most_objects(const struct campaign *c, size_t pattern)
{
    const struct compared_layouts *layouts = &c->request->layouts;
    double most = 0;
    for (size_t l = 0; l < layouts->count; l++)
        if (!tally_of(c, l, pattern)->is_closed)
            most = larger(most, run_size_of_layout(c, &c->planner.space->curves[pattern].pattern,
                                                   &layouts->list[l].layout)
                                    .objects);
    return most;
}

size_t comparison_runs_left(const struct campaign *c, size_t pattern)
{
    size_t repeats = c->planner.options.repeats;
    size_t left = 0;
    for (size_t l = 0; l < c->request->layouts.count; l++) {
        const struct layout_tally *tally = tally_of(c, l, pattern);
        left += tally->is_closed ? 0 : repeats - size_min(tally->runs, repeats);
    }
    return left;
}

static bool is_run_of(const struct trial *trial, const struct compared_layout *layout)
{
    return trial->kind == TRIAL_LAYOUT && !trial_is_disturbed(trial) &&
           strcmp(trial->layout, layout->name) == 0;
}

/* The medians of a layout, each as a curve of one point; or with NULL those of the table. */
static scast_status medians_of(struct curve_set *out, struct arena *arena,
                               const struct journal *journal, const struct compared_layout *layout,
                               scast_error *err)
{
    struct measurements runs;
    measurements_init(&runs);
    scast_status status = SCAST_OK;
    for (size_t i = 0; i < journal->count && status == SCAST_OK; i++) {
        const struct trial *t = &journal->trials[i];
        if (t->end == TRIAL_OK && !trial_is_disturbed(t) &&
            (layout ? is_run_of(t, layout) : trial_is_plain(t)))
            status = measurements_add(&runs, &t->pattern,
                                      layout ? (struct striping){.count = 1} : t->granted,
                                      t->result.mib_s, err);
    }
    *out = (struct curve_set){0};
    if (status == SCAST_OK && runs.run_count > 0)
        status = curves_build(out, arena, &runs, err);
    out->platform = journal->platform;
    measurements_free(&runs);
    return status;
}

static double share_of_best(const struct compared_pattern *pattern)
{
    return pattern->result->mib_s / curve_peak(pattern->plain)->mib_s;
}

/* `logs` has room for every pattern. */
static struct layout_ratio ratio_to(const struct comparison *comparison, struct striping striping,
                                    double *logs)
{
    struct layout_ratio out = {.striping = striping, .lowest = NAN};
    for (size_t i = 0; i < comparison->count; i++) {
        const struct compared_pattern *pattern = &comparison->patterns[i];
        const struct curve_point *point =
            striping.count ? curve_nearest(pattern->plain, striping) : curve_peak(pattern->plain);
        if (striping.count && striping_compare(&point->striping, &striping) != 0)
            continue;
        double ratio = pattern->result->mib_s / point->mib_s;
        logs[out.patterns++] = log(ratio);
        out.lowest = fmin(out.lowest, ratio);
    }
    struct estimate mean = estimate_signed_mean(logs, out.patterns);
    out.ratio = (struct estimate){exp(mean.mean), exp(mean.low), exp(mean.high)};
    return out;
}

static scast_status find_ratios(struct comparison *out, struct arena *arena, scast_error *err)
{
    size_t points = 0;
    for (size_t i = 0; i < out->count; i++)
        points += out->patterns[i].plain->length;
    struct striping *stripings = ARENA_NEW(arena, struct striping, points + 1);
    double *logs = ARENA_NEW(arena, double, out->count);
    out->ratios = ARENA_NEW(arena, struct layout_ratio, points + 1);
    TRY_MEMORY(!arena->failed, err);
    for (size_t i = 0, at = 0; i < out->count; i++)
        for (size_t j = 0; j < out->patterns[i].plain->length; j++)
            stripings[at++] = out->patterns[i].plain->points[j].striping;
    qsort(stripings, points, sizeof *stripings, striping_compare);
    for (size_t i = 0; i <= points; i++) /* the last is all zeros, for the best */
        if (i == 0 || striping_compare(&stripings[i - 1], &stripings[i]) != 0)
            out->ratios[out->ratio_count++] = ratio_to(out, stripings[i], logs);
    return SCAST_OK;
}

static scast_status compare(struct comparison *out, struct arena *arena,
                            const struct journal *journal, const struct curve_set *plain,
                            scast_error *err)
{
    out->granted = out->cause = "";
    for (const struct trial *t = journal->trials; t < journal->trials + journal->count; t++)
        if (is_run_of(t, out->layout) && t->end == TRIAL_OK)
            out->granted = t->granted_layout;
        else if (is_run_of(t, out->layout))
            out->cause = t->cause;
    struct curve_set own;
    TRY(medians_of(&own, arena, journal, out->layout, err));
    out->patterns = ARENA_NEW(arena, struct compared_pattern, own.count);
    TRY_MEMORY(!arena->failed, err);
    for (size_t i = 0; i < own.count; i++) {
        const struct curve *curve =
            curves_find(plain->curves, plain->count, &own.curves[i].pattern);
        if (!curve)
            continue;
        struct compared_pattern *pattern = &out->patterns[out->count++];
        *pattern = (struct compared_pattern){.plain = curve, .result = own.curves[i].points};
        if (!out->worst || share_of_best(pattern) < share_of_best(out->worst))
            out->worst = pattern;
    }
    return out->count > 0 ? find_ratios(out, arena, err) : SCAST_OK;
}

scast_status comparisons_read(struct comparison **out, struct arena *arena,
                              const struct campaign *c, scast_error *err)
{
    const struct compared_layouts *layouts = &c->request->layouts;
    *out = ARENA_NEW(arena, struct comparison, layouts->count);
    TRY_MEMORY(!arena->failed, err);
    struct curve_set plain;
    TRY(medians_of(&plain, arena, &c->journal, NULL, err));
    for (size_t l = 0; l < layouts->count; l++) {
        (*out)[l].layout = &layouts->list[l];
        TRY(compare(&(*out)[l], arena, &c->journal, &plain, err));
    }
    return SCAST_OK;
}
