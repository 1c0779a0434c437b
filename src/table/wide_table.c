#include "table/wide_table.h"

#include <stdlib.h>
#include <string.h>

#include "output/buffer.h"
#include "table/header.h"
#include "table/totals.h"
#include "table/wide_heading.h"

enum {
    MAX_TITLE_LINES = 20,
    MAX_WIDE_COLUMNS = 256,
    MAX_WIDE_ROWS = 10000,
    MAX_WIDE_BYTES = 1 << 20
};

struct wide_header {
    char separator;
    size_t line, width;
    struct csv_cursor body;
    size_t first; /* of the columns of results */
    size_t role;  /* of the values in their headings */
    bool has_operations;
    struct phrase result; /* as the headings or the cells name it */
    struct wide_column {
        enum { HOLDS_SETTING, HOLDS_RESULTS, HOLDS_SUMMARY } kind;
        struct phrase title;
        struct wide_heading heading; /* of results */
    } columns[MAX_WIDE_COLUMNS];
};

struct wide_row {
    size_t line;
    const char *settings; /* each cell followed by a tab; or a remark, which has no `cells` */
    const char **cells;
};

struct wide_reader {
    struct known_names names;
    struct csv_row row;
    struct wide_header header, other;
    struct wide_row *rows; /* malloc'ed */
    size_t count, capacity;
};

static size_t role_of(const char *text, struct known_names names)
{
    if (cell_is_number(text))
        return NO_ROLE;
    for (size_t i = 0; i < names.rules->count; i++)
        if (names.rules->list[i].kind == RULE_COLUMN &&
            heading_matches(text, names.rules->list[i].name.text))
            return names.rules->list[i].role;
    struct heading heading = heading_read(text, names.schema);
    /* "shared" and "total" begin rows of data too. */
    return heading.yes || totals_is_label(text) ? NO_ROLE : heading.role;
}

static bool is_new_result(const struct wide_header *h, const struct wide_column *column)
{
    const struct wide_heading *own = &column->heading;
    for (const struct wide_column *c = h->columns; c < column; c++)
        if (c->kind == HOLDS_RESULTS &&
            (c->heading.role != own->role || c->heading.is_repeat != own->is_repeat ||
             (strcmp(c->heading.value, own->value) == 0 && c->heading.operation == own->operation)))
            return false;
    return true;
}

/* Takes the current row for a header, if it has two or more columns of results. */
static bool read_headings(struct wide_header *h, const struct wide_reader *w)
{
    size_t results = 0;
    h->width = h->first = w->row.used;
    h->has_operations = false;
    h->result = (struct phrase){""};
    for (size_t i = 0; i < h->width && h->width <= MAX_WIDE_COLUMNS; i++) {
        const char *cell = w->row.cells[i];
        struct wide_column *column = &h->columns[i];
        if (role_is_result(role_of(cell, w->names)))
            return false;
        column->title = shown(cell);
        column->kind = wide_heading_read(&column->heading, cell, w->names.schema) ? HOLDS_RESULTS
                       : results > 0 && totals_is_label(cell)                     ? HOLDS_SUMMARY
                                                                                  : HOLDS_SETTING;
        if (column->kind == HOLDS_RESULTS ? !is_new_result(h, column) : cell_is_number(cell))
            return false;
        if (column->kind != HOLDS_RESULTS)
            continue;
        h->first = results++ == 0 ? i : h->first;
        h->role = column->heading.role;
        h->has_operations |= column->heading.operation != NULL;
        h->result = *h->result.text ? h->result : result_named_in(cell);
    }
    return results > 1 && (h->first > 0 || h->role != NO_ROLE || h->columns->heading.is_repeat);
}

/* The corner may name the rows and the columns, as "nodes \ stripes" does. */
static void read_corner(struct wide_header *h, struct known_names names)
{
    char *corner = h->columns[h->first - 1].title.text;
    char *mark = strpbrk(corner, "\\/");
    if (!mark || role_of(corner, names) != NO_ROLE || role_of(mark + 1, names) == NO_ROLE)
        return;
    h->role = role_of(mark + 1, names);
    *mark = '\0';
}

/* pandas names the columns in the corner, and the rows on a line of their own below it. */
static void read_index_line(struct wide_header *h, struct wide_reader *w)
{
    struct csv_cursor cursor = h->body;
    size_t role = role_of(h->columns[h->first - 1].title.text, w->names);
    if (role == NO_ROLE || csv_read_data_row(&w->row, &cursor, h->separator, NULL) != SCAST_OK ||
        w->row.used != h->first || row_count_numbers(&w->row) > 0 ||
        role_of(w->row.cells[0], w->names) == NO_ROLE)
        return;
    h->role = role;
    h->body = cursor;
    for (size_t i = 0; i < h->first; i++)
        h->columns[i].title = shown(w->row.cells[i]);
}

/* A spreadsheet names the columns in one cell above them. */
static void read_span(struct wide_header *h, struct wide_reader *w, struct csv_cursor above)
{
    if (!above.at || csv_read_row(&w->row, &above, h->separator, NULL) != SCAST_OK ||
        w->row.used <= h->first || *w->row.cells[0])
        return;
    size_t role = role_of(w->row.cells[w->row.used - 1], w->names);
    h->role = role_is_result(role) ? NO_ROLE : role;
}

static void read_units_line(struct wide_header *h, struct wide_reader *w)
{
    struct csv_cursor cursor = h->body;
    if (csv_read_data_row(&w->row, &cursor, h->separator, NULL) != SCAST_OK ||
        w->row.used <= h->first || !row_has_units(&w->row))
        return;
    h->body = cursor;
    struct phrase named = result_named_in(w->row.cells[h->first]);
    h->result = *named.text ? named : h->result;
}

static bool has_results_below(struct wide_header *h, struct wide_reader *w)
{
    struct csv_cursor cursor = h->body;
    const struct csv_row *row = &w->row;
    if (csv_read_data_row(&w->row, &cursor, h->separator, NULL) != SCAST_OK || row->used == 0 ||
        role_of(row->cells[0], w->names) != NO_ROLE)
        return false;
    struct number number;
    for (size_t i = 0; i < size_min(row->used, h->width); i++)
        if (h->columns[i].kind == HOLDS_RESULTS && number_scan(&number, row->cells[i])) {
            h->result = *h->result.text ? h->result : result_named_in(number.rest);
            return true;
        }
    return false;
}

/* Below the first header an empty corner may begin a row of data, so there it must be a repeat. */
static bool has_empty_corner(const struct wide_header *h, const struct wide_header *top)
{
    return !*h->columns->title.text && h->first == top->first &&
           !*h->columns[h->first - 1].title.text &&
           strcmp(h->columns[h->first].title.text, top->columns[h->first].title.text) == 0;
}

static bool read_header_with(struct wide_header *h, struct wide_reader *w, struct csv_cursor line,
                             struct csv_cursor above)
{
    h->line = line.line;
    h->body = (struct csv_cursor){line.at + strspn(line.at, "#"), line.line};
    if (csv_read_row(&w->row, &h->body, h->separator, NULL) != SCAST_OK || !read_headings(h, w))
        return false;
    bool may_be_named = !h->columns[h->first].heading.is_repeat;
    if (may_be_named && h->role == NO_ROLE)
        read_corner(h, w->names);
    if (may_be_named && h->role == NO_ROLE)
        read_index_line(h, w);
    if (may_be_named && h->role == NO_ROLE)
        read_span(h, w, above);
    read_units_line(h, w);
    bool is_header = h->role != NO_ROLE || has_empty_corner(h, &w->header);
    for (const struct wide_column *c = h->columns; c < h->columns + h->width; c++) {
        size_t role = c->kind == HOLDS_SETTING ? role_of(c->title.text, w->names) : NO_ROLE;
        if (role != NO_ROLE && role == h->role)
            return false; /* "ost0" and "ost1" beside the count are about single targets */
        is_header |= role != NO_ROLE;
    }
    return is_header && has_results_below(h, w);
}

static bool read_header(struct wide_header *h, struct wide_reader *w, struct csv_cursor line,
                        struct csv_cursor above)
{
    for (const char *separator = CSV_SEPARATORS; (h->separator = *separator); separator++)
        if (read_header_with(h, w, line, above))
            return true;
    return false;
}

static bool is_data(struct csv_row *row, struct csv_cursor line)
{
    for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
        struct csv_cursor cursor = line;
        if (csv_read_row(row, &cursor, *separator, NULL) == SCAST_OK &&
            row_count_numbers(row) > 1 &&
            (*separator != ' ' || cell_is_number(row->cells[row->used - 1]) ||
             2 * row_count_numbers(row) > row->used))
            return true;
    }
    return false;
}

/* Whether what looks like a wide header is the first row of data below a long one. */
static bool is_below_header(struct wide_reader *w, struct csv_cursor text)
{
    const struct wide_header *h = &w->header;
    while (h->separator != ' ' && text.line < h->line &&
           csv_read_row(&w->row, &text, h->separator, NULL) == SCAST_OK) {
        size_t words = 0;
        for (size_t i = 0; i < w->row.used; i++)
            words += *folded(w->row.cells[i]).text != '\0';
        if (words > 1 && w->row.used >= h->width)
            return true;
    }
    return false;
}

/* It stops at any data, which would be of another table above a wide one. */
static bool find_header(struct wide_reader *w, struct csv_cursor text)
{
    struct csv_cursor above = {0};
    for (struct csv_cursor at = text; *at.at && at.line < text.line + MAX_TITLE_LINES;
         above = at, csv_skip_line(&at)) {
        if (read_header(&w->header, w, at, above))
            return !is_below_header(w, text);
        if (is_data(&w->row, at))
            break;
    }
    return false;
}

static bool is_long_header(const struct wide_reader *w)
{
    size_t roles = 0;
    for (size_t i = 0; i < w->row.used && row_count_numbers(&w->row) == 0; i++)
        roles += role_of(w->row.cells[i], w->names) != NO_ROLE;
    return roles > 1 && w->header.separator != ' ';
}

static bool is_remark(const struct wide_reader *w)
{
    const struct csv_row *row = &w->row;
    double value;
    if (w->header.separator == ' ')
        return !cell_is_number(row->cells[row->used - 1]) && row_count_numbers(row) < 2 &&
               !cell_is_missing(row->cells[row->used - 1]);
    return row->used == 1 && !quantity_parse(&value, QUANTITY_SIZE, row->cells[0]);
}

static void add_cell(struct buffer *buffer, const char *cell, char end)
{
    buffer_add(buffer, "%s%c", strpbrk(cell, "\t\n\"") ? "?" : cell, end);
}

static scast_status keep_row(struct wide_reader *w, struct arena *arena, scast_error *err)
{
    const struct wide_header *h = &w->header;
    const struct csv_row *row = &w->row;
    struct wide_row kept = {.line = row->line};
    bool has_cells = !is_remark(w);
    /* Between blanks, nothing shows which of the cells is missing. */
    if (has_cells && (row->used > h->width || (h->separator == ' ' && row->used < h->width)))
        return FAIL(err, SCAST_EINPUT,
                    "line %zu has %zu cell%s, but the header has %zu; mend the line or remove it",
                    row->line, row->used, plural(row->used), h->width);
    struct buffer settings = {0};
    buffer_add(&settings, "%s", "");
    kept.cells = has_cells ? ARENA_NEW(arena, const char *, h->width) : NULL;
    for (size_t i = 0; i < (has_cells ? h->width : row->used); i++) {
        const char *cell = i < row->used ? row->cells[i] : "";
        if (!has_cells || h->columns[i].kind == HOLDS_SETTING)
            add_cell(&settings, cell, has_cells ? '\t' : ' ');
        else if (kept.cells)
            kept.cells[i] = *cell ? arena_text(arena, cell) : "";
    }
    kept.settings = settings.text;
    TRY_MEMORY(arena_own(arena, settings.text) && !settings.failed, err);
    TRY_MEMORY(!arena->failed && array_reserve(&w->rows, &w->capacity, w->count + 1, sizeof kept),
               err);
    w->rows[w->count++] = kept;
    return SCAST_OK;
}

/* Up to the end of the text, or to the title of the next table. */
static scast_status read_rows(struct long_table *out, struct wide_reader *w, struct arena *arena,
                              scast_error *err)
{
    struct csv_cursor after_data = w->header.body;
    struct csv_cursor above = {0};
    size_t through_data = 0;
    for (struct csv_cursor line = after_data; *line.at; above = line, csv_skip_line(&line)) {
        struct csv_cursor next = line;
        if (w->count > MAX_WIDE_ROWS || line.at - w->header.body.at > MAX_WIDE_BYTES)
            return FAIL(err, SCAST_ELIMIT,
                        "a table with its results side by side is past the limit of %d rows or "
                        "%s; give each result a row",
                        MAX_WIDE_ROWS, size_shown(MAX_WIDE_BYTES).text);
        bool is_wide_header = read_header(&w->other, w, line, above);
        if (!is_wide_header && csv_is_decoration(line.at))
            continue;
        TRY(csv_read_row(&w->row, &next, w->header.separator, err));
        if (is_wide_header || is_long_header(w)) {
            w->count = through_data;
            out->next = after_data;
            break;
        }
        if (w->row.used == 0)
            continue;
        if (next.line > line.line + 1)
            return FAIL(err, SCAST_EINPUT, "line %zu has a cell that goes on in the next line",
                        line.line);
        TRY(keep_row(w, arena, err));
        if (w->rows[w->count - 1].cells) {
            through_data = w->count;
            after_data = next;
        }
    }
    return SCAST_OK;
}

static void write_header(struct buffer *b, const struct wide_reader *w, const char *title)
{
    const struct wide_header *h = &w->header;
    struct phrase result = *h->result.text ? h->result : result_named_in(title);
    buffer_add(b, "sep=\t\n");
    bool has_name = false; /* without one, nobody would be told that the column is ignored */
    for (size_t i = 0; i < h->width; i++) {
        const char *name = h->columns[i].title.text;
        has_name |= *name != '\0';
        if (h->columns[i].kind == HOLDS_SETTING)
            add_cell(b, has_name || i + 1 < h->first ? name : "rows", '\t');
    }
    buffer_add(b, "%s\t%s%s\n",
               h->role != NO_ROLE                       ? role_name(h->role, w->names.schema)
               : h->columns[h->first].heading.is_repeat ? "repeat"
                                                        : WIDE_HEADINGS,
               h->has_operations ? "operation\t" : "", *result.text ? result.text : WIDE_CELLS);
}

/* Column after column, so that a row of totals still follows the runs that it sums up. A gap is a
 * run that was not made, while a word such as "failed" is passed on. */
static void write_rows(struct buffer *b, size_t *lines, const struct wide_reader *w)
{
    const struct wide_header *h = &w->header;
    for (size_t i = h->first; i < h->width; i++) {
        const struct wide_heading *heading = &h->columns[i].heading;
        if (h->columns[i].kind != HOLDS_RESULTS)
            continue;
        for (const struct wide_row *row = w->rows; row < w->rows + w->count; row++) {
            const char *cell = row->cells ? row->cells[i] : "";
            struct phrase word = folded(cell);
            bool is_gap = !*word.text || word_in(word.text, "nan na");
            if (!row->cells && i == h->first) {
                buffer_add(b, "%s\n", row->settings);
            } else if (!is_gap) {
                buffer_add(b, "%s%s\t", row->settings, heading->value);
                if (h->has_operations)
                    add_cell(b, heading->operation ? heading->operation : "", '\t');
                add_cell(b, cell, '\n');
            } else {
                continue;
            }
            *lines++ = row->line;
        }
    }
}

static scast_status lengthen(struct long_table *out, struct wide_reader *w, struct arena *arena,
                             struct csv_cursor text, scast_error *err)
{
    out->header_line = w->header.line;
    out->title = header_title(text, out->header_line);
    TRY(read_rows(out, w, arena, err));
    size_t *lines = ARENA_NEW(arena, size_t, (w->count * w->header.width));
    TRY_MEMORY(lines, err);
    struct buffer table = {0};
    write_header(&table, w, out->title.text);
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
    for (const struct rule *rule = names.rules->list; rule < names.rules->list + names.rules->count;
         rule++)
        if (rule->kind == RULE_COLUMN && role_is_result(rule->role) &&
            cell_is_number(rule->name.text))
            return SCAST_OK; /* the user chose one column, by its position */
    struct wide_reader *w = calloc(1, sizeof *w);
    TRY_MEMORY(w, err);
    w->names = names;
    scast_status status = find_header(w, text) ? lengthen(out, w, arena, text, err) : SCAST_OK;
    free(w->rows);
    free(w);
    return status;
}
