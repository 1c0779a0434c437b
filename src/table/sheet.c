#include "table/sheet.h"

#include <string.h>

static scast_status keep_cells(const char ***out, struct arena *arena, const struct csv_row *row,
                               size_t width, scast_error *err)
{
    *out = ARENA_NEW(arena, const char *, width);
    for (size_t i = 0; i < width && !arena->failed; i++) {
        const char *cell = i < row->count ? row->cells[i] : "";
        (*out)[i] = arena_text(arena, cell);
    }
    return arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static bool is_units_row(const struct csv_row *row)
{
    bool any_unit = false;
    bool only_dashes = true;
    for (size_t i = 0; i < row->used; i++) {
        const char *cell = row->cells[i];
        only_dashes &= cell[strspn(cell, "-")] == '\0';
        any_unit |= *cell == '(' || *cell == '[' || unit_factor(QUANTITY_BANDWIDTH, cell) > 0 ||
                    unit_factor(QUANTITY_TIME, cell) > 0;
    }
    return (any_unit || only_dashes) && row_count_numbers(row) == 0;
}

static scast_status read_units(struct sheet *sheet, struct arena *arena, scast_error *err)
{
    struct csv_cursor cursor = sheet->body;
    TRY(csv_read_data_row(sheet->row, &cursor, sheet->separator, err));
    /* With blanks between cells, a missing unit would shift the others. */
    if (is_units_row(sheet->row) && (sheet->separator != ' ' || sheet->row->count == sheet->width))
        sheet->body = cursor;
    else
        sheet->row->count = 0;
    return keep_cells(&sheet->units, arena, sheet->row, sheet->width, err);
}

/* Not with commas, where one cell too many is more likely a decimal comma. */
static bool has_row_names(const struct sheet *sheet)
{
    struct csv_cursor cursor = sheet->body;
    struct csv_row *row = sheet->row;
    for (size_t number = 1; number <= 3; number++) {
        bool quoted = *cursor.at == '"'; /* as R writes them, also after rows were picked */
        if (csv_read_data_row(row, &cursor, sheet->separator, NULL) != SCAST_OK)
            return false;
        if (row->used == 0 && number > 1)
            break;
        if (row->used != sheet->width + 1 ||
            !(quoted ? cell_is_number(row->cells[0])
                     : strcmp(row->cells[0], phrase_of("%zu", number).text) == 0))
            return false;
    }
    return sheet->separator != ',';
}

static scast_status open_with_given_header(struct sheet *sheet, struct arena *arena,
                                           const char *text, const char *header, scast_error *err)
{
    struct csv_cursor names = {header, 1};
    TRY(csv_read_row(sheet->row, &names, ',', err));
    sheet->width = sheet->row->count;
    TRY(keep_cells(&sheet->headings, arena, sheet->row, sheet->width, err));
    struct csv_place place;
    TRY(header_find_body(&place, text, sheet->width, sheet->row, err));
    sheet->body_width = sheet->row->count;
    sheet->separator = place.separator;
    sheet->body = place.cursor;
    return SCAST_OK;
}

scast_status sheet_open(struct sheet *out, struct arena *arena, const char *text,
                        const struct table_options *options, const struct rules *rules,
                        const struct schema *schema, scast_error *err)
{
    *out = (struct sheet){.row = ARENA_NEW(arena, struct csv_row, 1)};
    TRY_MEMORY(out->row, err);
    size_t lines = 0;
    size_t most = options->max_rows ? options->max_rows : MAX_TABLE_ROWS;
    for (const char *at = strchr(text, '\n'); at; at = strchr(at + 1, '\n'))
        if (++lines > most + MAX_LINES_ABOVE_HEADER)
            return FAIL(err, SCAST_ELIMIT, "more than the limit of %zu rows", most);

    if (options->header) {
        TRY(open_with_given_header(out, arena, text, options->header, err));
    } else {
        struct csv_place place;
        TRY(header_find(&place, text, schema, rules, out->row, err));
        out->separator = place.separator;
        out->header_line = place.cursor.line;
        out->body = place.cursor;
        TRY(csv_read_row(out->row, &out->body, out->separator, err));
        out->width = out->row->used;
        out->body_width = out->row->count;
        TRY(keep_cells(&out->headings, arena, out->row, out->width, err));
        out->has_row_names = has_row_names(out);
    }
    TRY(read_units(out, arena, err));
    sheet_rewind(out);
    return SCAST_OK;
}

void sheet_rewind(struct sheet *sheet)
{
    sheet->cursor = sheet->body;
    sheet->rows_read = 0;
}

/* Files that were joined with cat repeat their header, and its units. */
static bool repeats(const struct sheet *sheet, const char **cells)
{
    const struct csv_row *row = sheet->row;
    if (row->used > sheet->width)
        return false;
    for (size_t i = 0; i < sheet->width; i++)
        if (strcmp(i < row->count ? row->cells[i] : "", cells[i]) != 0)
            return false;
    return true;
}

scast_status sheet_next(struct sheet *sheet, scast_error *err)
{
    struct csv_row *row = sheet->row;
    do
        TRY(csv_read_data_row(row, &sheet->cursor, sheet->separator, err));
    while (row->used > 0 && (repeats(sheet, sheet->headings) || repeats(sheet, sheet->units)));
    if (row->used == 0)
        return SCAST_OK;
    sheet->rows_read++;
    if (sheet->has_row_names && row->used > 1) {
        memmove(row->cells, row->cells + 1, --row->count * sizeof *row->cells);
        row->used--;
    }
    /* An unnamed last column is fine, but a row with more cells than the header has shifted. */
    if (row->used > sheet->width && row->count > sheet->body_width)
        return FAIL(err, SCAST_EINPUT, "line %zu has %zu cells, but the header has %zu%s",
                    row->line, row->used, sheet->header_line ? sheet->width : sheet->body_width,
                    sheet->separator == ','
                        ? "; if its numbers have commas in them, put those in quotes, or save the "
                          "file with semicolons"
                        : "; put text that has the separator in it in quotes");
    for (size_t i = row->count; i < sheet->width; i++)
        row->cells[i] = "";
    return SCAST_OK;
}

int sheet_find(const struct sheet *sheet, const char *name)
{
    for (size_t i = 0; i < sheet->width; i++)
        if (strcmp(sheet->headings[i], name) == 0)
            return (int)i;
    for (size_t i = 0; i < sheet->width; i++)
        if (heading_matches(sheet->headings[i], name))
            return (int)i;
    double number;
    return whole_parse(&number, name, 1, (double)sheet->width) ? (int)number - 1 : -1;
}

struct phrase sheet_column_name(const struct sheet *sheet, size_t column)
{
    const char *heading = sheet->headings[column];
    bool is_first_so_named = *heading && sheet_find(sheet, heading) == (int)column;
    return is_first_so_named ? shown(heading) : phrase_of("%zu", column + 1);
}
