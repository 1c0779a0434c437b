#include "table/wide_table.h"

#include <stdlib.h>
#include <string.h>

#include "output/buffer.h"
#include "table/header.h"
#include "table/wide_header.h"

enum { MAX_WIDE_ROWS = 10000, MAX_WIDE_BYTES = 1 << 20 };

struct wide_row {
    size_t line;
    const char *settings; /* each cell followed by a tab; or a remark, which has no `cells` */
    const char **cells;
    const char *operation; /* of its section; or NULL */
};

struct wide_reader {
    struct known_names names;
    struct csv_row row;
    struct wide_header header, other;
    struct wide_row *rows; /* malloc'ed */
    size_t count, capacity;
    size_t through_data;   /* the rows up to the last that is no remark */
    const char *operation; /* of the current section, or else of the title; or NULL */
    bool has_operations;
};

static void add_cell(struct buffer *buffer, const char *cell, char end)
{
    buffer_add(buffer, "%s%c", strpbrk(cell, "\t\n\"") ? "?" : cell, end);
}

/* A remark above rows may set them apart from the others, so only "Write" and "Read" can pass. */
static scast_status begin_section(struct wide_reader *w, scast_error *err)
{
    for (; w->count > w->through_data; w->count--) {
        const struct wide_row *remark = &w->rows[w->count - 1];
        if (!word_in(folded(remark->settings).text, "write writes read reads") ||
            (!w->operation && w->through_data > 0))
            return FAIL(err, SCAST_EINPUT,
                        "line %zu, '%s', seems to begin another part of the table; put the header "
                        "below it, or remove it",
                        remark->line, shown(remark->settings).text);
        w->operation = heading_operation(remark->settings);
        w->has_operations = true;
    }
    return SCAST_OK;
}

static scast_status add_row(struct wide_reader *w, struct arena *arena, struct wide_row row,
                            struct buffer *settings, scast_error *err)
{
    buffer_add(settings, "%s", "");
    row.settings = settings->text;
    TRY_MEMORY(arena_own(arena, settings->text) && !settings->failed && !arena->failed &&
                   array_reserve(&w->rows, &w->capacity, w->count + 1, sizeof row),
               err);
    w->rows[w->count++] = row;
    return SCAST_OK;
}

static scast_status keep_remark(struct wide_reader *w, struct arena *arena, scast_error *err)
{
    struct buffer words = {0};
    for (size_t i = !*w->row.cells[0]; i < w->row.used; i++)
        buffer_add(&words, "%s%s", words.size ? " " : "",
                   strpbrk(w->row.cells[i], "\t\n\"") ? "?" : w->row.cells[i]);
    return add_row(w, arena, (struct wide_row){.line = w->row.line}, &words, err);
}

static scast_status keep_results(struct wide_reader *w, struct arena *arena, scast_error *err)
{
    const struct wide_header *h = &w->header;
    size_t count = w->row.used - h->has_row_names;
    /* Between blanks, nothing shows which of the cells is missing. */
    if (count > h->width || (h->separator == ' ' && count < h->width))
        return FAIL(err, SCAST_EINPUT,
                    "line %zu has %zu cell%s, but the header has %zu; mend the line or remove it",
                    w->row.line, count, plural(count), h->width);
    TRY(begin_section(w, err));
    struct wide_row kept = {.line = w->row.line,
                            .cells = ARENA_NEW(arena, const char *, h->width),
                            .operation = w->operation};
    TRY_MEMORY(kept.cells, err);
    struct buffer settings = {0};
    for (size_t i = 0; i < h->width; i++) {
        const char *cell = i < count ? w->row.cells[i + h->has_row_names] : "";
        if (h->columns[i].kind == HOLDS_SETTING)
            add_cell(&settings, cell, '\t');
        else
            kept.cells[i] = *cell ? arena_text(arena, cell) : "";
    }
    TRY(add_row(w, arena, kept, &settings, err));
    w->through_data = w->count;
    return SCAST_OK;
}

/* Up to the end of the text, or to the title of the next table. */
static scast_status read_rows(struct long_table *out, struct wide_reader *w, struct arena *arena,
                              scast_error *err)
{
    const struct wide_header *h = &w->header;
    struct csv_cursor after_data = h->body;
    struct csv_cursor above = {0};
    for (struct csv_cursor line = h->body; *line.at; above = line, csv_skip_line(&line)) {
        struct csv_cursor next = line;
        bool is_header = wide_header_at(&w->other, h, line, above, w->names, &w->row);
        if (!is_header && csv_is_decoration(line.at))
            continue;
        TRY(csv_read_row(&w->row, &next, h->separator, err));
        if (is_header || (h->separator != ' ' && row_has_roles(&w->row, w->names))) {
            w->count = w->through_data;
            out->next = after_data;
            break;
        }
        if (next.line > line.line + 1)
            return FAIL(err, SCAST_EINPUT, "line %zu has a cell that goes on in the next line",
                        line.line);
        if (w->row.used > 0 && row_is_remark(&w->row, h)) {
            TRY(keep_remark(w, arena, err));
        } else if (w->row.used > 0) {
            TRY(keep_results(w, arena, err));
            after_data = next;
        }
        if (w->count > MAX_WIDE_ROWS || next.at - h->body.at > MAX_WIDE_BYTES)
            return FAIL(err, SCAST_ELIMIT,
                        "a table with its results side by side is past the limit of %d rows or "
                        "%s; give each result a row",
                        MAX_WIDE_ROWS, size_shown(MAX_WIDE_BYTES).text);
    }
    return SCAST_OK;
}

/* The first column with a unit speaks for those without one. */
static struct result_claim find_claim(const struct wide_header *h, struct csv_cursor text)
{
    struct result_claim claim = NO_CLAIM;
    for (const struct wide_column *c = h->columns; c < h->columns + h->width && !*claim.unit; c++)
        if (c->kind == HOLDS_RESULTS)
            claim = claims_joined(claim, c->heading.claim);
    for (; text.line < h->line; csv_skip_line(&text))
        claim = claims_joined(
            claim, claim_in(phrase_of("%.*s", (int)strcspn(text.at, "\n"), text.at).text));
    return claim;
}

static void add_heading(struct buffer *b, size_t role, const char *unit,
                        const struct schema *schema)
{
    buffer_add(b, "%s", role_name(role, schema));
    if (*unit && !strpbrk(unit, "\t\n\""))
        buffer_add(b, " (%s)", unit);
}

/* "time" is a word of ordinary speech too, so without a unit it is only a hint. */
static void write_header(struct buffer *b, const struct wide_reader *w, struct result_claim claim)
{
    const struct wide_header *h = &w->header;
    buffer_add(b, "sep=\t\n");
    bool has_name = false; /* without one, nobody would be told that the column is ignored */
    for (size_t i = 0; i < h->width; i++) {
        const char *name = h->columns[i].title.text;
        has_name |= *name != '\0';
        if (h->columns[i].kind == HOLDS_SETTING)
            add_cell(b, has_name || i + 1 < h->first ? name : "rows", '\t');
    }
    if (h->setting.role != NO_ROLE)
        add_heading(b, h->setting.role, h->setting.unit, w->names.schema);
    else
        buffer_add(b, "%s", h->columns[h->first].heading.is_repeat ? "repeat" : WIDE_HEADINGS);
    buffer_add(b, "\t%s", w->has_operations ? "operation\t" : "");
    if (!claim.is_doubtful && (*claim.unit || claim.role == ROLE_BANDWIDTH))
        add_heading(b, claim.role, claim.unit, w->names.schema);
    else
        buffer_add(b, "%s", claim.role == ROLE_RUNTIME ? "timed_cells" : "cells");
    buffer_add(b, "\n");
}

/* A gap is a run that was not made, while a word such as "failed" is passed on. */
static bool write_result(struct buffer *b, const struct wide_reader *w, const struct wide_row *row,
                         size_t column)
{
    const struct wide_heading *heading = &w->header.columns[column].heading;
    const char *cell = row->cells[column];
    const char *operation = heading->operation ? heading->operation : row->operation;
    struct phrase word = folded(cell);
    struct number number;
    if (!*word.text || word_in(word.text, "nan na"))
        return false;
    buffer_add(b, "%s%s\t", row->settings, heading->value);
    if (w->has_operations)
        add_cell(b, operation ? operation : "", '\t');
    add_cell(b, cell, ' ');
    buffer_add(b, "%s\n", number_scan(&number, cell) && !*number.rest ? heading->claim.unit : "");
    return true;
}

/* Column after column, so that a row of totals still follows the runs that it sums up. */
static void write_rows(struct buffer *b, size_t *lines, const struct wide_reader *w)
{
    for (size_t i = 0; i < w->header.width; i++)
        for (size_t k = 0; k < w->through_data && w->header.columns[i].kind == HOLDS_RESULTS; k++)
            if (write_result(b, w, &w->rows[k], i))
                *lines++ = w->rows[k].line;
    for (size_t k = w->through_data; k < w->count; k++) {
        buffer_add(b, "%s\n", w->rows[k].settings);
        *lines++ = w->rows[k].line;
    }
}

static scast_status lengthen(struct long_table *out, struct wide_reader *w, struct arena *arena,
                             struct csv_cursor text, scast_error *err)
{
    const struct wide_header *h = &w->header;
    out->header_line = h->line;
    out->title = header_title(text, h->line);
    w->operation = heading_operation(out->title.text);
    for (const struct wide_column *c = h->columns; c < h->columns + h->width; c++)
        w->has_operations |= c->kind == HOLDS_RESULTS && c->heading.operation;
    TRY(read_rows(out, w, arena, err));
    size_t *lines = ARENA_NEW(arena, size_t, (w->count * h->width));
    TRY_MEMORY(lines, err);
    struct buffer table = {0};
    write_header(&table, w, find_claim(h, text));
    write_rows(&table, lines, w);
    TRY_MEMORY(arena_own(arena, table.text) && !table.failed, err);
    out->text = table.text;
    out->lines = lines;
    return SCAST_OK;
}

scast_status wide_table_read(struct long_table *out, struct arena *arena, struct csv_cursor text,
                             struct known_names names, scast_error *err)
{
    *out = (struct long_table){0};
    for (size_t i = 0; i < names.rules->count; i++) {
        const struct rule *rule = &names.rules->list[i];
        if (rule->kind == RULE_COLUMN && role_is_result(rule->role) &&
            cell_is_number(rule->name.text))
            return SCAST_OK; /* the user chose one column, by its position */
    }
    struct wide_reader *w = calloc(1, sizeof *w);
    TRY_MEMORY(w, err);
    w->names = names;
    scast_status status = wide_header_find(&w->header, text, names, &w->row)
                              ? lengthen(out, w, arena, text, err)
                              : SCAST_OK;
    free(w->rows);
    free(w);
    return status;
}
