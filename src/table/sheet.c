#include "table/sheet.h"

#include <string.h>

#include "table/header.h"

/* Copies the current row. */
static scast_status keep_cells(const char ***out, const struct sheet *sheet, struct arena *arena,
                               scast_error *err)
{
    *out = ARENA_NEW(arena, const char *, sheet->width);
    for (size_t i = 0; i < sheet->width && !arena->failed; i++)
        (*out)[i] = arena_text(arena, i < sheet->row->count ? sheet->row->cells[i] : "");
    return arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static scast_status read_units(struct sheet *sheet, struct arena *arena, scast_error *err)
{
    struct csv_cursor cursor = sheet->body;
    TRY(csv_read_data_row(sheet->row, &cursor, sheet->separator, err));
    /* With blanks between cells, a missing unit would shift the others. */
    if (row_has_units(sheet->row) && (sheet->separator != ' ' || sheet->row->count == sheet->width))
        sheet->body = cursor;
    else
        sheet->row->count = 0;
    return keep_cells(&sheet->units, sheet, arena, err);
}

static bool names_statistics(const struct csv_row *row)
{
    bool names_centre = false;
    for (size_t i = 0; i < row->used; i++)
        names_centre |= word_in(folded(row->cells[i]).text, "mean median avg average max");
    return names_centre && !*row->cells[0] && row_count_numbers(row) == 0;
}

/* pandas writes "mean" and "std" on a second line of the header, and may name the index on a third.
 * A spreadsheet does the like below merged cells, of which only the first has text. */
static scast_status read_lower_headings(struct sheet *sheet, struct arena *arena, scast_error *err)
{
    struct csv_cursor cursor = sheet->body;
    struct csv_row *row = sheet->row;
    TRY(csv_read_data_row(row, &cursor, sheet->separator, err));
    if (!names_statistics(row))
        return SCAST_OK;
    const char **upper = sheet->headings;
    size_t upper_width = sheet->width;
    sheet->width = size_max(upper_width, row->used);
    sheet->body_width = size_max(sheet->body_width, row->count);
    sheet->body = cursor;
    TRY(keep_cells(&sheet->headings, sheet, arena, err));
    const char *merged = "";
    for (size_t i = 0; i < sheet->width; i++) {
        const char *above = i < upper_width ? upper[i] : "";
        const char *own = sheet->headings[i];
        merged = *above || !*own ? above : merged;
        sheet->headings[i] = *own ? arena_format(arena, "%s %s", own, merged) : above;
    }
    TRY_MEMORY(!arena->failed, err);
    TRY(csv_read_data_row(row, &cursor, sheet->separator, err));
    if (*sheet->headings[0] || row->used >= sheet->width || row_count_numbers(row) > 0)
        return SCAST_OK;
    for (size_t i = 0; i < row->used && !*sheet->headings[i]; i++)
        TRY_MEMORY(sheet->headings[i] = arena_text(arena, row->cells[i]), err);
    sheet->body = cursor;
    return SCAST_OK;
}

/* Not with commas, where one cell too many is more likely a decimal comma. */
static bool has_row_names(const struct sheet *sheet)
{
    struct csv_cursor cursor = sheet->body;
    struct csv_row *row = sheet->row;
    /* R counts from 1. pandas counts from 0, below a header that it indents. */
    size_t first = *sheet->header == ' ' && *cursor.at == '0' ? 0 : 1;
    for (size_t number = first; number < first + 3; number++) {
        bool quoted = *cursor.at == '"'; /* as R writes them, also after rows were picked */
        if (csv_read_data_row(row, &cursor, sheet->separator, NULL) != SCAST_OK)
            return false;
        if (row->used == 0 && number > first)
            break;
        if (row->used != sheet->width + 1 ||
            !(quoted ? cell_is_number(row->cells[0])
                     : strcmp(row->cells[0], phrase_of("%zu", number).text) == 0))
            return false;
    }
    return sheet->separator != ',';
}

scast_status sheet_open(struct sheet *out, struct arena *arena, struct csv_cursor text,
                        const struct table_options *options, const struct rules *rules,
                        const struct schema *schema, scast_error *err)
{
    *out = (struct sheet){.row = ARENA_NEW(arena, struct csv_row, 1), .names = {schema, rules}};
    TRY_MEMORY(out->row, err);
    size_t lines = 0;
    size_t most = options->max_rows ? options->max_rows : MAX_TABLE_ROWS;
    for (const char *at = strchr(text.at, '\n'); at && text.line == 1; at = strchr(at + 1, '\n'))
        if (++lines > most + MAX_LINES_ABOVE_HEADER)
            return FAIL(err, SCAST_ELIMIT, "more than the limit of %zu rows", most);

    struct csv_place place;
    struct csv_row *row = out->row;
    if (options->header) {
        TRY(csv_read_row(row, &(struct csv_cursor){options->header, 1}, ',', err));
        out->width = row->count;
        TRY(keep_cells(&out->headings, out, arena, err));
        TRY(header_find_body(&place, text, out->width, row, err));
    } else {
        struct csv_cursor after = text;
        const char *swapped = header_transpose(&after, out->names, row, arena);
        TRY_MEMORY(!arena->failed, err);
        if (swapped) {
            out->is_transposed = true;
            out->next = after.at[strspn(after.at, "\n")] ? after : out->next;
            text = (struct csv_cursor){swapped, 1};
        }
        TRY(header_find(&place, text, out->names, row, err));
        out->header_line = place.cursor.line;
        out->header = place.cursor.at;
        out->name = header_table_name(text, out->header_line);
        TRY(csv_read_row(row, &place.cursor, place.separator, err));
        out->width = row->used;
        TRY(keep_cells(&out->headings, out, arena, err));
    }
    out->separator = place.separator;
    out->body = place.cursor;
    out->body_width = row->count;
    if (!options->header)
        TRY(read_lower_headings(out, arena, err));
    out->has_row_names = !options->header && has_row_names(out);
    TRY(read_units(out, arena, err));
    sheet_rewind(out);
    return SCAST_OK;
}

void sheet_rewind(struct sheet *sheet)
{
    sheet->cursor = sheet->body;
    sheet->rows_read = sheet->headers_passed = 0;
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

static bool has_number(const struct csv_row *row)
{
    for (size_t i = 0; i < row->used; i++)
        if (is_digit(*row->cells[i]) || cell_is_number(row->cells[i]))
            return true;
    return false;
}

/* Where blanks pad the columns, an empty cell shows only in the places of the others: each must
 * begin or end where its heading does. The row stays short if they do not. */
static void place_padded_cells(struct sheet *sheet, const char *line)
{
    struct csv_row *row = sheet->row;
    const char *placed[MAX_CELLS];
    const char *heading = sheet->header;
    const char *cell = line;
    size_t next = 0;
    for (size_t i = 0; i < sheet->width; i++) {
        const char *text = next < row->used ? row->cells[next] : "";
        if (!(heading = strstr(heading, sheet->headings[i])) || !(cell = strstr(cell, text)))
            return;
        const char *heading_end = heading + strlen(sheet->headings[i]);
        const char *cell_end = cell + strlen(text);
        bool is_here = *text && (cell - line == heading - sheet->header ||
                                 cell_end - line == heading_end - sheet->header);
        placed[i] = is_here ? row->cells[next++] : "";
        cell = is_here ? cell_end : cell;
        heading = heading_end;
    }
    if (next < row->used)
        return;
    memcpy(row->cells, placed, sheet->width * sizeof *placed);
    row->count = sheet->width;
    for (row->used = row->count; !*row->cells[row->used - 1];)
        row->used--;
}

/* Reads the next row that is no repeated header. */
static scast_status read_row(struct sheet *sheet, scast_error *err)
{
    struct csv_row *row = sheet->row;
    for (;; sheet->headers_passed++) {
        struct csv_cursor start = sheet->cursor;
        TRY(csv_read_data_row(row, &sheet->cursor, sheet->separator, err));
        if (row->used == 0)
            return SCAST_OK;
        if (repeats(sheet, sheet->headings) || repeats(sheet, sheet->units))
            continue;
        while (start.line < row->line)
            csv_skip_line(&start);
        if (sheet->may_end && sheet->header && !has_number(row)) {
            if (header_begins_table(sheet, start)) {
                sheet->next = sheet->cursor = start;
                row->used = 0;
                return SCAST_OK;
            }
            TRY(csv_read_row(row, &(struct csv_cursor){start.at, start.line}, sheet->separator,
                             err));
        }
        if (sheet->separator == ' ' && sheet->header && row->count < sheet->width &&
            has_number(row))
            place_padded_cells(sheet, start.at);
        return SCAST_OK;
    }
}

scast_status sheet_next(struct sheet *sheet, scast_error *err)
{
    struct csv_row *row = sheet->row;
    TRY(read_row(sheet, err));
    if (row->used == 0)
        return SCAST_OK;
    row->line = sheet->lines ? sheet->lines[sheet->rows_read] : row->line;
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
