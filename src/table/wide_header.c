#include "table/wide_header.h"

#include <string.h>

#include "table/header.h"
#include "table/totals.h"

enum { MAX_TITLE_LINES = 20 };

static struct heading meaning_of(const char *text, struct known_names names)
{
    if (cell_is_number(text))
        return (struct heading){.role = NO_ROLE};
    for (size_t i = 0; i < names.rules->count; i++)
        if (names.rules->list[i].kind == RULE_COLUMN &&
            heading_matches(text, names.rules->list[i].name.text))
            return (struct heading){.role = names.rules->list[i].role};
    struct heading heading = heading_read(text, names.schema);
    /* "shared" and "total" begin rows of data too. */
    return heading.yes || totals_is_label(text) ? (struct heading){.role = NO_ROLE} : heading;
}

static bool has_role(const char *text, struct known_names names)
{
    return meaning_of(text, names).role != NO_ROLE;
}

bool row_has_roles(const struct csv_row *row, struct known_names names)
{
    if (row_count_numbers(row) > 0)
        return false;
    size_t roles = 0;
    for (size_t i = 0; i < row->used; i++)
        roles += has_role(row->cells[i], names);
    return roles > 1;
}

bool row_is_remark(const struct csv_row *row, const struct wide_header *header)
{
    const char *last = row->cells[row->used - 1];
    if (header->separator == ' ')
        return !cell_is_number(last) && !cell_is_missing(last) && row_count_numbers(row) < 2;
    for (size_t i = 0; i < size_min(row->used, header->width); i++) {
        const char *cell = row->cells[i];
        double value;
        if (header->columns[i].kind == HOLDS_RESULTS
                ? cell_is_number(cell) || (*cell && cell_is_missing(cell))
                : quantity_parse(&value, QUANTITY_SIZE, cell))
            return false;
    }
    return true;
}

/* Blanks split "4 OSTs" in two. Gives the next heading, and moves `*cell` past it. */
static struct phrase take_title(size_t *cell, const struct csv_row *row, char separator,
                                const struct schema *schema)
{
    const char *own = row->cells[(*cell)++];
    if (separator != ' ' || *cell == row->used || !is_digit(*own) || !is_letter(*row->cells[*cell]))
        return shown(own);
    struct phrase both = shown(phrase_of("%s %s", own, row->cells[*cell]).text);
    struct wide_heading heading;
    bool is_one = wide_heading_read(&heading, both.text, schema) && heading.setting.role != NO_ROLE;
    *cell += is_one;
    return is_one ? both : shown(own);
}

static bool is_new_result(const struct wide_header *h, const struct wide_column *column)
{
    const struct wide_heading *own = &column->heading;
    for (const struct wide_column *c = h->columns; c < column; c++)
        if (c->kind == HOLDS_RESULTS &&
            (c->heading.setting.role != own->setting.role ||
             c->heading.is_repeat != own->is_repeat ||
             (strcmp(c->heading.value, own->value) == 0 && c->heading.operation == own->operation)))
            return false;
    return true;
}

/* Merged cells above the header may say "Write" of some columns and "Read" of the others. */
static bool read_operations(const char *of_column[MAX_WIDE_COLUMNS], struct csv_cursor above,
                            char separator, struct csv_row *row)
{
    if (!above.at || separator == ' ' || csv_read_row(row, &above, separator, NULL) != SCAST_OK ||
        *row->cells[0])
        return false;
    bool has_both = false;
    for (size_t i = 1; i < MAX_WIDE_COLUMNS; i++) {
        const char *before = of_column[i - 1];
        of_column[i] = i < row->used && *row->cells[i] ? heading_operation(row->cells[i]) : before;
        has_both |= before && of_column[i] && strcmp(before, of_column[i]) != 0;
    }
    return has_both;
}

/* Takes the row for a header, if it has two or more columns of results. */
static bool read_headings(struct wide_header *h, const struct csv_row *row,
                          const char *const *operations, struct known_names names)
{
    size_t results = 0;
    h->width = 0;
    for (size_t cell = 0; cell < row->used && row->used <= MAX_WIDE_COLUMNS; h->width++) {
        struct wide_column *column = &h->columns[h->width];
        column->title = take_title(&cell, row, h->separator, names.schema);
        const char *title = column->title.text;
        if (role_is_result(meaning_of(title, names).role))
            return false;
        column->kind = wide_heading_read(&column->heading, title, names.schema) ? HOLDS_RESULTS
                       : results > 0 && totals_is_label(title)                  ? HOLDS_SUMMARY
                                                                                : HOLDS_SETTING;
        if (h->spans_operations && operations[h->width])
            column->heading.operation = operations[h->width];
        if (column->kind == HOLDS_RESULTS ? !is_new_result(h, column) : cell_is_number(title))
            return false;
        if (column->kind == HOLDS_RESULTS && results++ == 0) {
            h->first = h->width;
            h->setting = column->heading.setting;
        }
    }
    return results > 1 &&
           (h->first > 0 || h->setting.role != NO_ROLE || h->columns->heading.is_repeat);
}

/* The corner may name the rows and the columns, as "nodes \ stripes" does. */
static void read_corner(struct wide_header *h, struct known_names names)
{
    char *corner = h->columns[h->first - 1].title.text;
    char *mark = strpbrk(corner, "\\/");
    if (!mark || has_role(corner, names) || !has_role(mark + 1, names))
        return;
    h->setting = meaning_of(mark + 1, names);
    *mark = '\0';
}

/* pandas names the columns in the corner, and the rows on a line of their own below it. */
static void read_index_line(struct wide_header *h, struct known_names names, struct csv_row *row)
{
    struct csv_cursor cursor = h->body;
    struct heading corner = meaning_of(h->columns[h->first - 1].title.text, names);
    if (corner.role == NO_ROLE || csv_read_data_row(row, &cursor, h->separator, NULL) != SCAST_OK ||
        row->used != h->first || row_count_numbers(row) > 0 || !has_role(row->cells[0], names))
        return;
    h->setting = corner;
    h->body = cursor;
    for (size_t i = 0; i < h->first; i++)
        h->columns[i].title = shown(row->cells[i]);
}

/* A spreadsheet names the columns in one cell above them. */
static void read_span(struct wide_header *h, struct csv_cursor above, struct known_names names,
                      struct csv_row *row)
{
    if (!above.at || csv_read_row(row, &above, h->separator, NULL) != SCAST_OK ||
        row->used <= h->first || *row->cells[0])
        return;
    struct heading span = meaning_of(row->cells[row->used - 1], names);
    if (!role_is_result(span.role))
        h->setting = span;
}

static void take_unit(struct wide_column *column, const char *unit)
{
    int length = (int)strcspn(unit += strspn(unit, "(["), ")]");
    struct result_claim claim = claim_in(phrase_of("(%.*s)", length, unit).text);
    if (column->kind == HOLDS_RESULTS && *claim.unit)
        column->heading.claim = claim;
}

static void read_units_line(struct wide_header *h, struct csv_row *row)
{
    struct csv_cursor cursor = h->body;
    if (csv_read_data_row(row, &cursor, h->separator, NULL) != SCAST_OK || !row_has_units(row) ||
        row->used <= h->first || (h->separator == ' ' && row->used != h->width))
        return;
    h->body = cursor;
    for (size_t i = 0; i < size_min(row->used, h->width); i++)
        take_unit(&h->columns[i], row->cells[i]);
}

/* pandas heads the means of the rows with "All", which could as well be all targets. */
static void find_margin(struct wide_header *h, const char *const *cells, size_t count)
{
    double sum = 0;
    double results = 0;
    for (size_t i = h->first; i < count; i++) {
        struct wide_column *column = &h->columns[i];
        double value;
        if (column->kind != HOLDS_RESULTS || !quantity_parse(&value, QUANTITY_NONE, cells[i]))
            continue;
        if (strcmp(column->title.text, "All") == 0 && fabs(value * results - sum) < sum / 1000)
            column->kind = HOLDS_SUMMARY;
        sum += value;
        results++;
    }
}

static bool read_first_row(struct wide_header *h, struct known_names names, struct csv_row *row)
{
    struct csv_cursor cursor = h->body;
    do
        if (csv_read_data_row(row, &cursor, h->separator, NULL) != SCAST_OK || row->used == 0)
            return false;
    while (row_is_remark(row, h) && row->line <= h->body.line);
    h->has_row_names =
        h->separator == ' ' && row->used == h->width + 1 && word_in(row->cells[0], "0 1");
    const char *const *cells = row->cells + h->has_row_names;
    size_t count = row->used - h->has_row_names;
    if (has_role(cells[0], names) || (h->separator == ' ' && count != h->width))
        return false;
    count = size_min(count, h->width);
    find_margin(h, cells, count);
    bool has_result = false;
    struct number number;
    for (size_t i = 0; i < count; i++)
        if (h->columns[i].kind == HOLDS_RESULTS && number_scan(&number, cells[i])) {
            take_unit(&h->columns[i], number.rest + strspn(number.rest, " "));
            has_result = true;
        }
    return has_result;
}

/* Below the first header an empty corner may begin a row of data, so there it must be a repeat. */
static bool has_empty_corner(const struct wide_header *h, const struct wide_header *top)
{
    return !*h->columns->title.text && h->first == top->first &&
           !*h->columns[h->first - 1].title.text &&
           strcmp(h->columns[h->first].title.text, top->columns[h->first].title.text) == 0;
}

static bool read_header(struct wide_header *h, const struct wide_header *top,
                        struct csv_cursor above, struct known_names names, struct csv_row *row)
{
    const char *operations[MAX_WIDE_COLUMNS] = {NULL};
    h->spans_operations = read_operations(operations, above, h->separator, row);
    if (csv_read_row(row, &h->body, h->separator, NULL) != SCAST_OK ||
        !read_headings(h, row, operations, names))
        return false;
    bool may_be_named = !h->columns[h->first].heading.is_repeat;
    if (may_be_named && h->setting.role == NO_ROLE)
        read_corner(h, names);
    if (may_be_named && h->setting.role == NO_ROLE)
        read_index_line(h, names, row);
    if (may_be_named && h->setting.role == NO_ROLE)
        read_span(h, above, names, row);
    read_units_line(h, row);
    bool is_header = h->setting.role != NO_ROLE || has_empty_corner(h, top);
    for (const struct wide_column *c = h->columns; c < h->columns + h->width; c++) {
        size_t role = c->kind == HOLDS_SETTING ? meaning_of(c->title.text, names).role : NO_ROLE;
        if (role != NO_ROLE && role == h->setting.role)
            return false; /* "ost0" and "ost1" beside the count are about single targets */
        is_header |= role != NO_ROLE;
    }
    return is_header && read_first_row(h, names, row);
}

bool wide_header_at(struct wide_header *out, const struct wide_header *top, struct csv_cursor line,
                    struct csv_cursor above, struct known_names names, struct csv_row *row)
{
    out->line = line.line;
    for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
        out->separator = *separator;
        out->body = (struct csv_cursor){line.at + strspn(line.at, "#"), line.line};
        if (read_header(out, top, above, names, row))
            return true;
    }
    return false;
}

static bool is_data(struct csv_cursor line, struct csv_row *row)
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
static bool is_below_header(const struct wide_header *h, struct csv_cursor text,
                            struct csv_row *row)
{
    while (h->separator != ' ' && text.line < h->line &&
           csv_read_row(row, &text, h->separator, NULL) == SCAST_OK) {
        size_t words = 0;
        for (size_t i = 0; i < row->used; i++)
            words += *folded(row->cells[i]).text &&
                     (i == 0 || strcmp(row->cells[i], row->cells[i - 1]) != 0);
        if (words > 1 && row->used >= h->width)
            return true;
    }
    return false;
}

bool wide_header_find(struct wide_header *out, struct csv_cursor text, struct known_names names,
                      struct csv_row *row)
{
    struct csv_cursor above = {0};
    for (struct csv_cursor at = text; *at.at && at.line < text.line + MAX_TITLE_LINES;
         above = at, csv_skip_line(&at)) {
        if (wide_header_at(out, out, at, above, names, row))
            return out->spans_operations || !is_below_header(out, text, row);
        if (is_data(at, row))
            break;
    }
    return false;
}
