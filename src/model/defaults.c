#include "model/defaults.h"

#include <string.h>

#include "model/placement.h"
#include "model/prediction.h"
#include "model/question.h"

/* A component or a row that saves less of the mean regret than this is not worth explaining. */
static const double MIN_SAVING = 0.005;

/* A model's measured patterns, each predicted at every layout. */
struct workload {
    const struct model *model;
    size_t job_count, layout_count;
    struct striping *stripings;
    struct workload_job {
        const struct pattern *pattern;
        double *mib_s, *regret; /* at each layout */
        double best_mib_s, best_position;
        double weight; /* they add up to 1 */
    } * jobs;
};

/* As in advice: the bandwidth lost, plus the tolerance for each doubling past the best count. */
static double regret_of(const struct workload *w, const struct workload_job *job, double mib_s,
                        double position)
{
    return larger(1 - mib_s / job->best_mib_s, 0) +
           w->model->options.tolerance * larger(position - job->best_position, 0);
}

static size_t index_of_min(const double *values, size_t count)
{
    size_t least = 0;
    for (size_t i = 1; i < count; i++)
        least = values[i] < values[least] - 1e-12 ? i : least;
    return least;
}

enum { MAX_STEPS = 4, MAX_ENDS = 64, MAX_ROUNDS = 20 };

/* Where the stripe size is not known, components end at multiples of the largest usual one. */
static const uint64_t USUAL_STRIPE = 4 << 20;

struct pfl_search {
    const struct workload *w;
    size_t choice_count, end_count;
    size_t choices[MAX_KNOTS]; /* the layouts of one stripe size, ascending */
    uint64_t ends[MAX_ENDS];   /* ascending */
};

/* A progressive layout under trial. `choice` and `end` index the lists of the search, and rise from
 * step to step. The last step has no end. */
struct pfl_candidate {
    size_t steps;
    size_t choice[MAX_STEPS], end[MAX_STEPS];
    double regret;
};

double progressive_mib_s(size_t *reached, const struct layout *layout, const double *mib_s,
                         double file_size)
{
    double time = 0;
    double start = 0;
    double moved = 0;
    *reached = 0;
    for (size_t i = 0; i < layout->count && start < file_size; i++) {
        const struct component *c = &layout->components[i];
        start = smaller((double)c->end, file_size);
        *reached = i;
        /* A single stripe lies on one target in any layout, so it costs a longer file nothing. */
        bool is_lead_in = c->kind == COMPONENT_ON_MDT || c->end <= c->striping.stripe_size;
        if (is_lead_in && start < file_size)
            continue;
        time += (start - moved) / file_size / mib_s[i];
        moved = start;
    }
    return 1 / time;
}

static void candidate_layout(struct layout *out, const struct pfl_search *s,
                             const struct pfl_candidate *candidate)
{
    out->count = candidate->steps;
    for (size_t i = 0; i < candidate->steps; i++) {
        struct striping striping = s->w->stripings[s->choices[candidate->choice[i]]];
        uint64_t end = i + 1 < candidate->steps ? s->ends[candidate->end[i]] : TO_END_OF_FILE;
        out->components[i] = (struct component){.end = end, .striping = striping};
    }
}

/* Keeps the candidate if its steps ascend and it has less regret than the best so far. */
static void keep_if_better(struct pfl_candidate *best, const struct pfl_search *s,
                           struct pfl_candidate candidate)
{
    for (size_t i = 1; i < candidate.steps; i++)
        if (candidate.choice[i] <= candidate.choice[i - 1] ||
            (i + 1 < candidate.steps && candidate.end[i] <= candidate.end[i - 1]))
            return;
    struct layout layout = {0};
    candidate_layout(&layout, s, &candidate);
    double positions[MAX_STEPS] = {0};
    for (size_t i = 0; i < candidate.steps; i++)
        positions[i] = count_position(layout.components[i].striping.count);
    candidate.regret = 0;
    for (const struct workload_job *job = s->w->jobs; job < s->w->jobs + s->w->job_count; job++) {
        double mib_s[MAX_STEPS] = {0};
        for (size_t i = 0; i < candidate.steps; i++)
            mib_s[i] = job->mib_s[s->choices[candidate.choice[i]]];
        size_t reached;
        double whole = progressive_mib_s(&reached, &layout, mib_s, pattern_file_size(job->pattern));
        candidate.regret += job->weight * regret_of(s->w, job, whole, positions[reached]);
    }
    if (candidate.regret < best->regret - 1e-12)
        *best = candidate;
}

/* Coordinate descent: moves one count or one end at a time, while that helps. */
static void refine(struct pfl_candidate *best, const struct pfl_search *s)
{
    double before = HUGE_VAL;
    for (size_t round = 0; round < MAX_ROUNDS && best->regret < before; round++) {
        before = best->regret;
        for (size_t i = 0; i < best->steps; i++) {
            struct pfl_candidate other = *best;
            for (other.choice[i] = 0; other.choice[i] < s->choice_count; other.choice[i]++)
                keep_if_better(best, s, other);
            other = *best;
            for (other.end[i] = 0; i + 1 < best->steps && other.end[i] < s->end_count;
                 other.end[i]++)
                keep_if_better(best, s, other);
        }
    }
}

/* Cuts one step in two, and gives either part another count. */
static struct pfl_candidate add_step(const struct pfl_search *s, const struct pfl_candidate *from)
{
    struct pfl_candidate best = {.regret = HUGE_VAL};
    for (size_t at = 0; at < from->steps; at++) {
        struct pfl_candidate cut = *from;
        for (size_t i = cut.steps++; i > at; i--) {
            cut.choice[i] = cut.choice[i - 1];
            cut.end[i] = cut.end[i - 1];
        }
        for (cut.end[at] = 0; cut.end[at] < s->end_count; cut.end[at]++)
            for (size_t choice = 0; choice < s->choice_count; choice++) {
                struct pfl_candidate other = cut;
                other.choice[at + (choice > cut.choice[at])] = choice;
                keep_if_better(&best, s, other);
            }
    }
    refine(&best, s);
    return best;
}

/* A file that ends within a step does not pay for the next, so an end is the least doubling of the
 * stripe that holds some measured file. */
static void list_ends(struct pfl_search *s, uint64_t unit, double largest_file)
{
    for (uint64_t end = unit; (double)end < largest_file && s->end_count < MAX_ENDS; end *= 2)
        for (size_t i = 0; i < s->w->job_count; i++) {
            double size = pattern_file_size(s->w->jobs[i].pattern);
            if (size <= (double)end && (end == unit || 2 * size > (double)end)) {
                s->ends[s->end_count++] = end;
                break;
            }
        }
}

/* A file of one stripe uses one target whatever its count, so it need not be given more. */
static void add_small_file_component(struct layout *layout)
{
    struct component *first = layout->components;
    if (first->striping.count > 1 && first->striping.stripe_size > 0 &&
        first->end > first->striping.stripe_size) {
        memmove(first + 1, first, layout->count++ * sizeof *first);
        *first = (struct component){
            .end = first->striping.stripe_size,
            .striping = {.count = 1, .stripe_size = first->striping.stripe_size}};
    }
}

/* Starts from the layout numbered `single`, and adds components while that lowers the regret. */
static void design_progressive(struct defaults *out, const struct workload *w, size_t single)
{
    out->smallest_file = HUGE_VAL;
    for (size_t i = 0; i < w->job_count; i++) {
        double size = pattern_file_size(w->jobs[i].pattern);
        if (!is_known(size) || w->model->platform.resource != RESOURCE_TARGETS)
            return;
        out->smallest_file = smaller(out->smallest_file, size);
        out->largest_file = larger(out->largest_file, size);
    }
    struct pfl_search s = {.w = w};
    struct pfl_candidate start = {.steps = 1};
    uint64_t stripe_size = w->stripings[single].stripe_size;
    for (size_t j = 0; j < w->layout_count; j++)
        if (w->stripings[j].stripe_size == stripe_size) {
            start.choice[0] += j < single;
            s.choices[s.choice_count++] = j;
        }
    uint64_t unit = stripe_size ? stripe_size : USUAL_STRIPE;
    list_ends(&s, unit, out->largest_file);
    struct pfl_candidate best = {.regret = HUGE_VAL};
    keep_if_better(&best, &s, start);
    while (best.steps < MAX_STEPS) {
        struct pfl_candidate longer = add_step(&s, &best);
        if (longer.regret > best.regret - MIN_SAVING)
            break;
        best = longer;
    }
    candidate_layout(&out->progressive, &s, &best);
    add_small_file_component(&out->progressive);
}

enum { MIN_ROW_PATTERNS = 3, MAX_CUTS = 32 };

struct row_split {
    double saving;
    size_t row;
    struct guide_row parts[2];
};

/* What is not known counts as below every bound, and as the first level that is not barred. */
static bool row_matches(const struct guide_row *row, const struct pattern *pattern)
{
    for (size_t f = 0; f < MAX_FEATURES; f++) {
        const struct bounds *b = &row->bounds[f];
        double value = pattern->value[f];
        if (b->barred         ? b->barred >> (is_known(value) ? (unsigned)value : 0) & 1U
            : is_known(value) ? value <= b->above || value > b->up_to
                              : b->above > -HUGE_VAL)
            return false;
    }
    return true;
}

const struct guide_row *guide_find(const struct defaults *defaults, const struct pattern *pattern)
{
    const struct guide_row *row = defaults->guide;
    while (row + 1 < defaults->guide + defaults->guide_rows && !row_matches(row, pattern))
        row++;
    return row;
}

/* Gives a row its best layout, and returns the regret that is left. */
static double choose_striping(struct guide_row *row, const struct workload *w)
{
    double regrets[MAX_KNOTS] = {0};
    row->patterns = 0;
    for (const struct workload_job *job = w->jobs; job < w->jobs + w->job_count; job++) {
        if (!row_matches(row, job->pattern))
            continue;
        row->patterns++;
        for (size_t j = 0; j < w->layout_count; j++)
            regrets[j] += job->weight * job->regret[j];
    }
    size_t best = index_of_min(regrets, w->layout_count);
    row->striping = w->stripings[best];
    return regrets[best];
}

static void try_feature(struct row_split *best, const struct workload *w, struct guide_row whole,
                        size_t row, size_t feature)
{
    double values[MAX_EVIDENCE_CURVES];
    size_t count = 0;
    for (size_t i = 0; i < w->job_count; i++)
        if (is_known(w->jobs[i].pattern->value[feature]) && row_matches(&whole, w->jobs[i].pattern))
            values[count++] = w->jobs[i].pattern->value[feature];
    sort_doubles(values, count);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || values[i] != values[distinct - 1])
            values[distinct++] = values[i];

    double before = choose_striping(&whole, w);
    for (size_t i = 0; i < distinct; i += 1 + distinct / (MAX_CUTS + 1)) {
        struct row_split split = {.row = row, .parts = {whole, whole}};
        if (w->model->platform.schema.features[feature].kind == KIND_CATEGORY) {
            split.parts[0].bounds[feature].barred = ~(1U << (unsigned)values[i]);
            split.parts[1].bounds[feature].barred |= 1U << (unsigned)values[i];
        } else {
            split.parts[0].bounds[feature].up_to = split.parts[1].bounds[feature].above = values[i];
        }
        split.saving =
            before - choose_striping(&split.parts[0], w) - choose_striping(&split.parts[1], w);
        if (split.saving > best->saving + 1e-12 &&
            size_min(split.parts[0].patterns, split.parts[1].patterns) >= MIN_ROW_PATTERNS)
            *best = split;
    }
}

/* The table for a user guide is a decision tree that is small enough to read. */
static void design_guide(struct defaults *out, const struct workload *w)
{
    out->guide_rows = 1;
    for (size_t f = 0; f < MAX_FEATURES; f++)
        out->guide->bounds[f] = (struct bounds){.above = -HUGE_VAL, .up_to = HUGE_VAL};
    choose_striping(out->guide, w);
    while (out->guide_rows < MAX_GUIDE_ROWS) {
        struct row_split best = {.saving = MIN_SAVING, .row = SIZE_MAX};
        for (size_t row = 0; row < out->guide_rows; row++)
            for (size_t f = 0; f < MAX_FEATURES; f++)
                if (domain_varies(&w->model->domain, f))
                    try_feature(&best, w, out->guide[row], row, f);
        if (best.row == SIZE_MAX)
            break;
        struct guide_row *place = out->guide + best.row;
        memmove(place + 1, place, (out->guide_rows++ - best.row) * sizeof *place);
        memcpy(place, best.parts, sizeof best.parts);
    }
}

static void predict_job(struct workload_job *job, struct curve_point *points,
                        const struct workload *w, const struct curve *measured)
{
    struct curve_prediction prediction;
    predict_curve(&prediction, w->model, &measured->pattern, 0);
    for (size_t j = 0; j < w->layout_count; j++) {
        struct point_prediction point;
        prediction_at(&point, &prediction, w->stripings[j]);
        job->mib_s[j] = curve_failed_at(measured, w->stripings[j].count) ? 1e-20 : point.mib_s;
        points[j] = (struct curve_point){.striping = w->stripings[j], .mib_s = job->mib_s[j]};
    }
    struct curve whole = {.points = points, .length = w->layout_count};
    const struct curve_point *best = curve_best(&whole, w->model->options.tolerance);
    job->pattern = &measured->pattern;
    job->best_mib_s = best->mib_s;
    job->best_position = count_position(best->striping.count);
    for (size_t j = 0; j < w->layout_count; j++)
        job->regret[j] = regret_of(w, job, job->mib_s[j], count_position(w->stripings[j].count));
}

static void place(struct defaults *out, const struct model *model,
                  const struct default_terms *terms)
{
    struct layout present = *terms->present;
    for (size_t i = 0; i < present.count && terms->max_count; i++) {
        uint32_t *count = &present.components[i].striping.count;
        *count = (uint32_t)size_min(*count, terms->max_count);
    }
    const char *pool = pool_to_restripe(&present, model->platform.origin[ORIGIN_POOL]);
    struct layout single = plain_layout(out->single);
    out->to_set =
        layout_placed(out->progressive.count ? &out->progressive : &single, &present, pool);
    out->to_set_plain = is_progressive(&present) ? single : layout_placed(&single, &present, pool);
    if (out->progressive.count)
        out->progressive = out->to_set;
}

static scast_status design(struct defaults *out, struct arena *scratch, const struct model *model,
                           const struct default_terms *terms, scast_error *err)
{
    /* The curve of a pattern that was run at one count is only predicted, so it is left out. */
    struct curve_set measured = model_measured_curves(model);
    size_t sweeps = curves_count_sweeps(&measured);
    struct workload w = {.model = model, .job_count = sweeps > 0 ? sweeps : measured.count};
    struct question question = question_for(model);
    question.max_count = terms->max_count;
    TRY(question_stripings(&w.stripings, &w.layout_count, scratch, &question, model, err));
    w.jobs = ARENA_NEW(scratch, struct workload_job, w.job_count);
    double *values = ARENA_NEW(scratch, double, (2 * w.job_count * w.layout_count));
    struct curve_point *points = ARENA_NEW(scratch, struct curve_point, w.layout_count);
    double *regrets = ARENA_NEW(scratch, double, w.layout_count);
    double *weights = ARENA_NEW(scratch, double, measured.count);
    TRY_MEMORY(!scratch->failed, err);
    bool is_weighed = terms->jobs && sweeps > 0;
    if (is_weighed)
        job_mix_weigh(weights, terms->jobs, &measured);
    const struct curve *curve = measured.curves;
    for (size_t i = 0; i < w.job_count; i++, curve++) {
        while (sweeps > 0 && !curve_is_sweep(curve))
            curve++;
        w.jobs[i].mib_s = values + 2 * i * w.layout_count;
        w.jobs[i].regret = w.jobs[i].mib_s + w.layout_count;
        w.jobs[i].weight = is_weighed ? weights[curve - measured.curves] : 1 / (double)w.job_count;
        predict_job(&w.jobs[i], points, &w, curve);
        for (size_t j = 0; j < w.layout_count; j++)
            regrets[j] += w.jobs[i].weight * w.jobs[i].regret[j];
    }
    size_t single = index_of_min(regrets, w.layout_count);
    *out = (struct defaults){.single = w.stripings[single]};
    design_progressive(out, &w, single);
    design_guide(out, &w);
    place(out, model, terms);
    return SCAST_OK;
}

scast_status defaults_design(struct defaults *out, const struct model *model,
                             const struct default_terms *terms, scast_error *err)
{
    struct arena scratch = {0};
    scast_status status = design(out, &scratch, model, terms, err);
    arena_free(&scratch);
    return status;
}
