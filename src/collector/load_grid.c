#include "collector/load_grid.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 120 };

struct grid_maker {
    struct load_chart *chart;
    struct arena *arena;
    double end, since;
    struct named_row {
        const char *name;
        size_t row;
    } * names; /* sorted */
    size_t name_count;
    double *cells[2], *seconds; /* bytes for each cell, and the time polled in each column */
    /* Of one span, for each row and operation: the target's own total, and the sum of its jobs. */
    double (*bytes)[2][2];
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct named_row *)a)->name, ((const struct named_row *)b)->name);
}

/* The first span tells how long the chart is, and how fine it can be. */
static scast_status begin_chart(struct grid_maker *g, const struct span *span, scast_error *err)
{
    struct load_chart *chart = g->chart;
    chart->start = larger(smaller(span->end, g->end) - span->seconds, g->since);
    double length = g->end - chart->start;
    chart->columns = (size_t)larger(smaller(round(length / span->seconds), MOST_COLUMNS), 1);
    chart->column_seconds = length / (double)chart->columns;
    for (size_t op = 0; op < COUNT_OF(g->cells); op++)
        g->cells[op] = ARENA_NEW(g->arena, double, chart->columns * chart->target_count);
    g->seconds = ARENA_NEW(g->arena, double, chart->columns);
    g->bytes = arena_array(g->arena, chart->target_count, sizeof *g->bytes);
    TRY_MEMORY(!g->arena->failed, err);
    return SCAST_OK;
}

static scast_status add_span(void *context, const struct span *span, scast_error *err)
{
    struct grid_maker *g = context;
    const struct load_chart *chart = g->chart;
    if (!(span->seconds > 0) || !(span->end > g->since))
        return SCAST_OK;
    if (chart->columns == 0)
        TRY(begin_chart(g, span, err));
    memset(g->bytes, 0, chart->target_count * sizeof *g->bytes);
    for (size_t i = 0; i < span->count; i++) {
        const struct metered_bytes *e = &span->entries[i];
        const struct named_row *found =
            e->target ? bsearch(&(struct named_row){.name = e->target}, g->names, g->name_count,
                                sizeof *found, compare_names)
                      : NULL;
        for (size_t op = 0; found && op < COUNT_OF(e->bytes); op++)
            g->bytes[found->row][op][e->job_id != NULL] += (double)e->bytes[op];
    }
    for (size_t c = 0; c < chart->columns; c++) {
        double from = chart->start + (double)c * chart->column_seconds;
        double overlap = smaller(span->end, from + chart->column_seconds) -
                         larger(span->end - span->seconds, from);
        g->seconds[c] += larger(overlap, 0);
        for (size_t row = 0; overlap > 0 && row < chart->target_count; row++)
            for (size_t op = 0; op < COUNT_OF(g->cells); op++)
                g->cells[op][row * chart->columns + c] +=
                    larger(g->bytes[row][op][0], g->bytes[row][op][1]) * overlap / span->seconds;
    }
    return SCAST_OK;
}

/* A row is a target's index, or its place in the load where that would leave most rows empty. */
static void assign_rows(struct grid_maker *g, const struct load *load)
{
    struct load_chart *chart = g->chart;
    chart->is_by_index = true;
    for (size_t i = 0; i < load->target_count; i++)
        chart->is_by_index &= load->targets[i].index < 4 * load->target_count + 64;
    for (size_t i = 0; i < load->target_count; i++) {
        size_t row = chart->is_by_index ? load->targets[i].index : i;
        g->names[g->name_count++] = (struct named_row){load->targets[i].name, row};
        chart->target_count = size_max(chart->target_count, row + 1);
    }
    qsort(g->names, g->name_count, sizeof *g->names, compare_names);
}

scast_status load_grid_read(struct load_chart *out, struct arena *arena, struct store *store,
                            const struct load *load, double seconds, scast_error *err)
{
    *out = (struct load_chart){0};
    struct grid_maker g = {.chart = out,
                           .arena = arena,
                           .end = load->time,
                           .since = load->time - seconds,
                           .names = ARENA_NEW(arena, struct named_row, load->target_count)};
    TRY_MEMORY(g.names, err);
    assign_rows(&g, load);
    TRY(store_each_span(store, g.since, add_span, &g, err));
    for (size_t op = 0; op < COUNT_OF(g.cells); op++) {
        for (size_t i = 0; i < out->columns * out->target_count; i++)
            g.cells[op][i] /= g.seconds[i % out->columns] > 0 ? g.seconds[i % out->columns] : 1;
        out->rates[op] = g.cells[op];
    }
    out->polled_seconds = g.seconds;
    return SCAST_OK;
}
