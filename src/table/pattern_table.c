/* Tables of patterns to advise on. */
#include <stdlib.h>
#include <string.h>

#include "table/cell_values.h"
#include "table/table.h"
#include "table/table_rows.h"
#include "table/totals.h"

struct pattern_loader {
    struct pattern_list *list;
    const struct platform *platform;
    struct listed_job *signs; /* of each row, without its pattern */
    size_t sign_capacity;
};

/* A label that stands where no job can have one is enough to tell a total. */
static scast_status read_row(struct pattern_row *row, struct listed_job *signs,
                             struct table_reader *r, scast_error *err)
{
    *signs = (struct listed_job){0};
    for (size_t i = 0; i < r->sheet.width; i++) {
        const char *cell = cell_text(r, &r->columns[i]);
        bool is_label = totals_is_label(cell);
        signs->filled_cells += *cell != '\0';
        signs->has_label |= is_label;
        row->is_total |= is_label && r->columns[i].role < STANDARD_FEATURES;
    }
    scast_status status = row->is_total ? SCAST_OK : table_read_pattern(&row->pattern, r, err);
    row->is_total |= status == SCAST_EINPUT && signs->has_label;
    return row->is_total ? SCAST_OK : status;
}

static struct listed_job listed(const struct pattern_loader *g, size_t row)
{
    struct listed_job job = g->signs[row];
    job.pattern = &g->list->rows[row].pattern;
    job.is_at_end = row == 0 || row + 1 == g->list->count;
    return job;
}

/* A total follows its jobs, or comes first where the table was sorted by a column. */
static void find_totals(const struct pattern_loader *g)
{
    const struct schema *schema = &g->platform->schema;
    struct pattern_row *rows = g->list->rows;
    struct job_sums all = {0};
    struct job_sums since_total = {0};
    struct job_sums below_first = {0};
    for (size_t i = 0; i < g->list->count; i++) {
        struct listed_job job = listed(g, i);
        rows[i].is_total = rows[i].is_total || job_sums_match(&all, job, schema) ||
                           job_sums_match(&since_total, job, schema);
        if (rows[i].is_total) {
            since_total = (struct job_sums){0};
            continue;
        }
        job_sums_add(&all, job);
        job_sums_add(&since_total, job);
        if (i > 0)
            job_sums_add(&below_first, job);
    }
    if (below_first.rows > 1)
        rows->is_total |= job_sums_match(&below_first, listed(g, 0), schema);
}

static void report_totals(const struct pattern_list *list, const struct table_reader *r)
{
    size_t totals = 0;
    size_t first_line = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->rows[i].is_total && totals++ == 0)
            first_line = list->rows[i].line;
    if (totals > 0)
        note(r->notes, NOTE_WARNING, "%s: %zu row%s of totals got no advice (first on line %zu)",
             r->name.text, totals, plural(totals), first_line);
}

static void read_name_and_results(struct pattern_list *list, struct table_reader *r)
{
    for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++) {
        list->has_results |= role_is_result(column->heading.role);
        if (column->role == NO_ROLE && text_same_but_for_case(column->title, "application")) {
            column->dismissed = true;
            text_append(list->rows[list->count].name, NAME_SIZE, "%s",
                        shown(cell_text(r, column)).text);
        }
    }
}

static scast_status take_pattern(void *context, struct table_reader *r, scast_error *err)
{
    struct pattern_loader *g = context;
    struct pattern_list *list = g->list;
    size_t line = r->sheet.row->line;
    for (size_t part = 0; part < ORIGIN_PARTS; part++) {
        const char *recorded = g->platform->origin[part];
        const char *text = table_origin_text(r, (enum origin_part)part);
        if (text && *recorded && !cell_is_missing(text) && strcmp(recorded, "mixed") != 0 &&
            !text_same_but_for_case(recorded, shown(text).text))
            return FAIL(err, SCAST_EINPUT, "line %zu has %s '%s', but the model is of '%s'", line,
                        origin_name((enum origin_part)part), shown(text).text, recorded);
    }
    if (r->sheet.row->rows_passed > 0)
        note(r->notes, NOTE_WARNING,
             "%s: %zu empty or commented row%s before line %zu got no answer; match answers to "
             "rows by 'line'",
             r->name.text, r->sheet.row->rows_passed, plural(r->sheet.row->rows_passed), line);
    TRY_MEMORY(array_reserve(&list->rows, &list->capacity, list->count + 1, sizeof *list->rows),
               err);
    TRY_MEMORY(array_reserve(&g->signs, &g->sign_capacity, list->count + 1, sizeof *g->signs), err);
    list->rows[list->count] = (struct pattern_row){.line = line};
    read_name_and_results(list, r);
    size_t row = list->count++;
    return read_row(&list->rows[row], &g->signs[row], r, err);
}

scast_status table_load_patterns(struct pattern_list *out, const char *path,
                                 struct platform *platform, const struct table_options *options,
                                 const struct notes *notes, scast_error *err)
{
    *out = (struct pattern_list){0};
    struct table_reader r = {
        .options = options, .notes = notes, .schema = &platform->schema, .path = path};
    struct pattern_loader g = {.list = out, .platform = platform};
    scast_status status = table_read_file(&r, take_pattern, &g, err);
    if (status == SCAST_OK && g.signs) {
        find_totals(&g);
        report_totals(out, &r);
    }
    free(g.signs);
    if (status == SCAST_OK && out->count == 0)
        return FAIL(err, SCAST_EINPUT, "%s: there is a header, but no patterns below it",
                    r.name.text);
    return status;
}
