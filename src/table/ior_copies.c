#include "table/ior_copies.h"

#include <stdlib.h>
#include <string.h>

/* From this speed on, IOR's rows of text have no decimals. */
static const double WHOLE_FROM = 3600;

/* Bounds the work where very many runs have all but the same speed. */
enum { NEIGHBOURS_COMPARED = 64 };

/* A run by its own speed, or the first run of a test by the mean that its summary shows. */
struct figure {
    double operation, repetition; /* -1 for a mean */
    double mib_s;
    struct ior_entry *entry;
};

static int compare_figures(const void *left, const void *right)
{
    const struct figure *a = left;
    const struct figure *b = right;
    double gap = a->operation != b->operation     ? a->operation - b->operation
                 : a->repetition != b->repetition ? a->repetition - b->repetition
                 : a->mib_s != b->mib_s           ? a->mib_s - b->mib_s
                                                  : (double)(a->entry - b->entry);
    return (gap > 0) - (gap < 0);
}

/* Whether two figures can be one number, printed with different decimals, or one is missing. */
static bool agree(double a, double b)
{
    for (int decimals = a >= WHOLE_FROM ? 0 : 2; decimals <= 6; decimals++) {
        double scale = pow(10, decimals);
        if (fabs(remainder(a * scale, 1)) < 1e-4 || fabs(remainder(b * scale, 1)) < 1e-4)
            return !(fabs(a - b) * scale > 0.51);
    }
    return !islessgreater(a, b);
}

static bool texts_differ(const char *a, const char *b)
{
    return a && b && *a && *b && strcmp(a, b) != 0;
}

static bool settings_differ(const struct ior_entry *first, const struct ior_entry *second)
{
    const struct ior_run *a = &first->run;
    const struct ior_run *b = &second->run;
    bool have_settings = a->has_settings && b->has_settings;
    bool differ = islessgreater(a->count, b->count) || islessgreater(a->segments, b->segments) ||
                  islessgreater(a->stripe_size, b->stripe_size) || texts_differ(a->api, b->api) ||
                  (have_settings && strcmp(a->options, b->options) != 0);
    for (size_t f = 0; f < STANDARD_FEATURES; f++)
        differ |= f != FEATURE_TOTALDATA && (f != FEATURE_SPATIALITY || have_settings) &&
                  islessgreater(a->pattern.value[f], b->pattern.value[f]);
    for (size_t role = STANDARD_FEATURES; role < ROLE_COUNT; role++)
        differ |= role != ROLE_TARGETS && texts_differ(first->preset[role], second->preset[role]);
    return differ;
}

/* True repeats may have one speed, but they began at different times. Without a time, they would
 * also have to take equally long to the last digit. */
static bool is_same_run(const struct figure *first, const struct figure *second)
{
    const struct ior_run *a = &first->entry->run;
    const struct ior_run *b = &second->entry->run;
    bool is_of_one_kind = first->entry->file == second->entry->file && a->is_mean == b->is_mean;
    if (!agree(first->mib_s, second->mib_s) || settings_differ(first->entry, second->entry) ||
        texts_differ(a->began, b->began) || (is_of_one_kind && !(*a->began && *b->began)) ||
        islessgreater(a->test_id, b->test_id))
        return false;
    if (first->repetition < 0)
        return (a->is_mean || b->is_mean) && agree(a->summary_max, b->summary_max) &&
               !islessgreater(a->repetitions, b->repetitions);
    return agree(a->seconds, b->seconds) && agree(a->open_seconds, b->open_seconds) &&
           agree(a->close_seconds, b->close_seconds);
}

/* A file with fewer runs is the run's own, and its name may say more than that of the job's log. */
static bool tells_more(const struct ior_entry *a, const struct ior_entry *b)
{
    if (is_known(a->run.count) != is_known(b->run.count))
        return is_known(a->run.count);
    if (a->run.is_mean != b->run.is_mean)
        return b->run.is_mean;
    if (a->run.has_settings != b->run.has_settings)
        return a->run.has_settings;
    return a->tests_in_file != b->tests_in_file ? a->tests_in_file < b->tests_in_file : a < b;
}

static void find_original(const struct figure *figures, size_t at)
{
    const struct figure *own = &figures[at];
    for (size_t i = at; i-- > at - size_min(at, NEIGHBOURS_COMPARED) && !own->entry->original;) {
        const struct figure *other = &figures[i];
        if (other->operation != own->operation || other->repetition != own->repetition ||
            own->mib_s - other->mib_s > 1)
            return;
        if (other->entry->original || !is_same_run(own, other))
            continue;
        bool is_better = tells_more(own->entry, other->entry);
        struct ior_entry *copy = is_better ? other->entry : own->entry;
        /* A mean cannot stand for just the first of its rows. */
        if (own->repetition >= 0 || copy->run.is_mean)
            copy->original = is_better ? own->entry : other->entry;
    }
}

scast_status ior_table_find_copies(struct ior_table *table, scast_error *err)
{
    struct figure *figures = calloc(2 * table->count + 1, sizeof *figures);
    TRY_MEMORY(figures, err);
    size_t count = 0;
    for (struct ior_entry *e = table->entries; e < table->entries + table->count; e++) {
        double operation = e->run.pattern.value[FEATURE_OPERATION];
        if (e->is_of_table)
            continue; /* it has too few figures to compare; screening finds its copies */
        if (!e->run.is_mean)
            figures[count++] = (struct figure){operation, e->run.repetition, e->run.mib_s, e};
        if (!(e->run.repetition > 0) && is_known(e->run.mean_mib_s))
            figures[count++] = (struct figure){operation, -1, e->run.mean_mib_s, e};
    }
    qsort(figures, count, sizeof *figures, compare_figures);
    for (size_t i = 0; i < count; i++)
        find_original(figures, i);
    free(figures);
    for (struct ior_entry *e = table->entries; e < table->entries + table->count; e++)
        while (e->original && e->original->original)
            e->original = e->original->original;
    return SCAST_OK;
}
