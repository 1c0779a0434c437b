/* Designs the table for a user guide: a decision tree that is small enough to read. */
#include <string.h>

#include "base/stats.h"
#include "model/workload.h"

enum { LEAST_PATTERNS_A_ROW = 3, MAX_CUTS = 32 };

struct division {
    double saving;
    size_t row;
    struct guide_row parts[2];
};

/* What is not known counts as below every bound, and as the first level that is not barred. */
static bool fits(const struct guide_row *row, const struct pattern *pattern)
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
    while (row + 1 < defaults->guide + defaults->guide_rows && !fits(row, pattern))
        row++;
    return row;
}

/* Gives a row its best layout, and returns the regret that is left. */
static double settle(struct guide_row *row, const struct workload *w)
{
    double regrets[MAX_KNOTS] = {0};
    row->patterns = 0;
    for (const struct workload_job *job = w->jobs; job < w->jobs + w->job_count; job++) {
        if (!fits(row, job->pattern))
            continue;
        row->patterns++;
        for (size_t j = 0; j < w->layout_count; j++)
            regrets[j] += job->regret[j];
    }
    size_t best = least_of(regrets, w->layout_count);
    row->striping = w->stripings[best];
    return regrets[best] / (double)w->job_count;
}

static void try_feature(struct division *best, const struct workload *w, struct guide_row whole,
                        size_t row, size_t feature)
{
    double values[MAX_EVIDENCE_CURVES];
    size_t count = 0;
    for (size_t i = 0; i < w->job_count; i++)
        if (is_known(w->jobs[i].pattern->value[feature]) && fits(&whole, w->jobs[i].pattern))
            values[count++] = w->jobs[i].pattern->value[feature];
    sort_doubles(values, count);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || values[i] != values[distinct - 1])
            values[distinct++] = values[i];

    double before = settle(&whole, w);
    for (size_t i = 0; i < distinct; i += 1 + distinct / (MAX_CUTS + 1)) {
        struct division d = {0, row, {whole, whole}};
        if (w->model->platform.schema.features[feature].kind == KIND_CATEGORY) {
            d.parts[0].bounds[feature].barred = ~(1U << (unsigned)values[i]);
            d.parts[1].bounds[feature].barred |= 1U << (unsigned)values[i];
        } else {
            d.parts[0].bounds[feature].up_to = d.parts[1].bounds[feature].above = values[i];
        }
        d.saving = before - settle(&d.parts[0], w) - settle(&d.parts[1], w);
        if (d.saving > best->saving + 1e-12 &&
            size_min(d.parts[0].patterns, d.parts[1].patterns) >= LEAST_PATTERNS_A_ROW)
            *best = d;
    }
}

void design_guide(struct defaults *out, const struct workload *w)
{
    out->guide_rows = 1;
    for (size_t f = 0; f < MAX_FEATURES; f++)
        out->guide->bounds[f] = (struct bounds){-HUGE_VAL, HUGE_VAL, 0};
    settle(out->guide, w);
    while (out->guide_rows < MAX_GUIDE_ROWS) {
        struct division best = {.saving = WORTHWHILE_SAVING, .row = SIZE_MAX};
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
