#include "table/sheet.h"

#include <string.h>

enum { MAX_LINES_ABOVE_HEADER = 200, ROWS_TRIED_BELOW = 4, MAX_HEADINGS_TRIED = 256 };

/* How much a line, split in one way, looks like a header. */
struct header_signs {
    size_t roles, width, numbers;
    bool fits_below; /* a row of data soon after has as many cells */
    bool data_next;  /* the very next row does */
};

struct known_names {
    const struct schema *schema;
    const struct rules *rules;
};

bool heading_matches(const char *heading, const char *name)
{
    struct phrase word = folded(heading);
    return word.text[0] ? strcmp(word.text, folded(name).text) == 0
                        : heading[0] && strcmp(heading, name) == 0;
}

static size_t row_count_numbers(const struct csv_row *row)
{
    size_t numbers = 0;
    for (size_t i = 0; i < row->used; i++)
        numbers += cell_is_number(row->cells[i]);
    return numbers;
}

static size_t count_roles(const struct csv_row *row, const struct known_names *names)
{
    const struct rules *rules = names->rules;
    bool seen[ROLE_COUNT + 1] = {false};
    for (size_t i = 0; i < size_min(row->used, MAX_HEADINGS_TRIED); i++) {
        if (cell_is_number(row->cells[i]))
            continue;
        seen[heading_read(row->cells[i], names->schema).role] = true;
        for (size_t r = 0; r < rules->count; r++)
            if (rules->list[r].kind == RULE_COLUMN &&
                heading_matches(row->cells[i], rules->list[r].name.text))
                seen[rules->list[r].role] = true;
    }
    size_t roles = 0;
    for (size_t role = 0; role < ROLE_COUNT; role++)
        roles += seen[role];
    return roles;
}

static struct header_signs find_signs(struct csv_place place, struct csv_row *row,
                                      const struct known_names *names)
{
    if (csv_read_row(row, &place.cursor, place.separator, NULL) != SCAST_OK)
        return (struct header_signs){0};
    struct header_signs signs = {
        .roles = count_roles(row, names), .width = row->used, .numbers = row_count_numbers(row)};
    bool comment_next = *place.cursor.at == '#'; /* which may be the real header */
    for (int below = 0; below < ROWS_TRIED_BELOW && signs.width > 0; below++) {
        if (csv_read_data_row(row, &place.cursor, place.separator, NULL) != SCAST_OK)
            break;
        if (row_count_numbers(row) == 0)
            continue;
        bool fits = row->count >= signs.width && row->used <= signs.width + 1;
        signs.fits_below |= fits;
        signs.data_next |= fits && below == 0 && !comment_next;
    }
    return signs;
}

static size_t score(struct header_signs signs)
{
    bool shaped = signs.fits_below && signs.width > 1 && signs.numbers == 0;
    size_t width = shaped ? signs.width : 0;
    return (2 * signs.roles + (shaped ? 3 : 0)) * (MAX_CELLS + 1) + width;
}

static size_t judge_header(struct csv_place place, struct csv_row *row, void *names)
{
    return score(find_signs(place, row, names));
}

/* The width of a row that is mostly numbers. */
static size_t judge_numbers(struct csv_place place, struct csv_row *row, void *context)
{
    (void)context;
    bool is_read = csv_read_data_row(row, &place.cursor, place.separator, NULL) == SCAST_OK;
    return is_read && 2 * row_count_numbers(row) >= row->used ? row->used : 0;
}

static size_t judge_body(struct csv_place place, struct csv_row *row, void *width)
{
    return csv_read_data_row(row, &place.cursor, place.separator, NULL) == SCAST_OK &&
           row->count >= *(size_t *)width && row_count_numbers(row) > 0;
}

/* Excel's first line "sep=;" narrows the choice to one. */
static struct phrase read_separator_line(struct csv_cursor *cursor)
{
    const char *at = cursor->at + (*cursor->at == '"');
    if (strncmp(at, "sep=", 4) != 0 || !at[4] || at[4] == '\n' || at[4] == '"' ||
        (unsigned char)at[4] >= 0x80)
        return phrase_of("%s", CSV_SEPARATORS);
    csv_skip_line(cursor);
    return phrase_of("%c", at[4]);
}

static scast_status explain_no_header(const char *text, struct csv_row *row, scast_error *err)
{
    struct csv_cursor first = {text, 1};
    TRY(csv_read_data_row(row, &first, ',', err));
    if (row->used == 0)
        return FAIL(err, SCAST_EINPUT, "the file is empty");
    size_t line = row->line;
    size_t widest = csv_choose_separator(&(struct csv_place){.cursor = {text, 1}}, CSV_SEPARATORS,
                                         judge_numbers, row, NULL);
    if (widest > 1)
        return FAIL(err, SCAST_EINPUT,
                    "there is no header: line %zu already has data. Add a line that names the %zu "
                    "columns, or name the first of them with --header, such as "
                    "--header nodes,ost_number,,bandwidth (an empty name skips a column)",
                    line, widest);
    return FAIL(err, SCAST_EINPUT,
                "no header in the first %d lines, so this does not look like a table. It needs a "
                "line such as nodes,procs,ost_number,bandwidth, or --header",
                MAX_LINES_ABOVE_HEADER);
}

/* Finds the separator and the header, below any title. `row` is scratch space. */
static scast_status find_header(struct csv_place *out, const char *text, struct known_names names,
                                struct csv_row *row, scast_error *err)
{
    struct csv_cursor cursor = {text, 1};
    struct phrase separators = read_separator_line(&cursor);
    struct header_signs best = {0};
    for (; *cursor.at && cursor.line <= MAX_LINES_ABOVE_HEADER; csv_skip_line(&cursor)) {
        /* A comment mark is no part of a header: gnuplot's users write "# nodes bandwidth". */
        struct csv_place place = {.cursor = {cursor.at + strspn(cursor.at, "#"), cursor.line}};
        if (csv_choose_separator(&place, separators.text, judge_header, row, &names) >
            score(best)) {
            best = find_signs(place, row, &names);
            *out = place;
        }
        /* Looking on past the start of the data could find a second table, and lose the first. */
        if (best.roles > 1 && best.numbers == 0 && best.data_next)
            break;
    }
    bool convincing = best.roles > 1 || (score(best) > 0 && best.numbers == 0);
    return convincing ? SCAST_OK : explain_no_header(text, row, err);
}

/* For a file without a header: finds the first row that has a number and `width` cells, and
 * leaves it in `row`. */
static scast_status find_body(struct csv_place *out, const char *text, size_t width,
                              struct csv_row *row, scast_error *err)
{
    struct csv_cursor cursor = {text, 1};
    struct phrase separators = read_separator_line(&cursor);
    for (; *cursor.at && cursor.line <= MAX_LINES_ABOVE_HEADER; csv_skip_line(&cursor)) {
        *out = (struct csv_place){.cursor = cursor};
        if (csv_choose_separator(out, separators.text, judge_body, row, &width) > 0)
            return csv_read_data_row(row, &cursor, out->separator, err);
    }
    return FAIL(err, SCAST_EINPUT, "--header names %zu columns, but no row of data has so many",
                width);
}

/* Copies the current row. */
static scast_status keep_cells(const char ***out, const struct sheet *sheet, struct arena *arena,
                               scast_error *err)
{
    *out = ARENA_NEW(arena, const char *, sheet->width);
    for (size_t i = 0; i < sheet->width && !arena->failed; i++)
        (*out)[i] = arena_text(arena, i < sheet->row->count ? sheet->row->cells[i] : "");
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
    return keep_cells(&sheet->units, sheet, arena, err);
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

    struct csv_place place;
    struct csv_row *row = out->row;
    if (options->header) {
        TRY(csv_read_row(row, &(struct csv_cursor){options->header, 1}, ',', err));
        out->width = row->count;
        TRY(keep_cells(&out->headings, out, arena, err));
        TRY(find_body(&place, text, out->width, row, err));
    } else {
        TRY(find_header(&place, text, (struct known_names){schema, rules}, row, err));
        out->header_line = place.cursor.line;
        TRY(csv_read_row(row, &place.cursor, place.separator, err));
        out->width = row->used;
        TRY(keep_cells(&out->headings, out, arena, err));
    }
    out->separator = place.separator;
    out->body = place.cursor;
    out->body_width = row->count;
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

scast_status sheet_next(struct sheet *sheet, scast_error *err)
{
    struct csv_row *row = sheet->row;
    for (;; sheet->headers_passed++) {
        TRY(csv_read_data_row(row, &sheet->cursor, sheet->separator, err));
        if (row->used == 0)
            return SCAST_OK;
        if (!repeats(sheet, sheet->headings) && !repeats(sheet, sheet->units))
            break;
    }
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
