#include "table/header.h"

#include <string.h>

#include "output/buffer.h"

enum { ROWS_TRIED_BELOW = 4, MAX_HEADINGS_TRIED = 256 };

/* How much a line, split in one way, looks like a header. */
struct header_signs {
    size_t roles, width, numbers;
    bool fits_below; /* a row of data soon after has as many cells */
    bool by_blanks;  /* which also split names, so that its width says less */
    bool data_next;  /* the very next row does */
};

bool heading_matches(const char *heading, const char *name)
{
    struct phrase word = folded(heading);
    return word.text[0] ? strcmp(word.text, folded(name).text) == 0
                        : heading[0] && strcmp(heading, name) == 0;
}

size_t row_count_numbers(const struct csv_row *row)
{
    size_t numbers = 0;
    for (size_t i = 0; i < row->used; i++)
        numbers += cell_is_number(row->cells[i]);
    return numbers;
}

bool row_has_units(const struct csv_row *row)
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
    /* Split at its blanks, a padded table would have its bars or commas for cells. */
    for (size_t i = 0; place.separator == ' ' && i < row->used; i++)
        if (*row->cells[i] && strchr("|,;", row->cells[i][strlen(row->cells[i]) - 1]))
            return (struct header_signs){0};
    struct header_signs signs = {.roles = count_roles(row, names),
                                 .width = row->used,
                                 .numbers = row_count_numbers(row),
                                 .by_blanks = place.separator == ' '};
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
    size_t width = shaped ? signs.width + (signs.by_blanks ? 0 : MAX_CELLS) : 0;
    return (2 * signs.roles + (shaped ? 3 : 0)) * (2 * MAX_CELLS + 1) + width;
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

static scast_status explain_no_header(struct csv_cursor text, struct csv_row *row, scast_error *err)
{
    struct csv_cursor first = text;
    TRY(csv_read_data_row(row, &first, ',', err));
    if (row->used == 0)
        return FAIL(err, SCAST_EINPUT, "the file is empty");
    size_t line = row->line;
    size_t widest = csv_choose_separator(&(struct csv_place){.cursor = text}, CSV_SEPARATORS,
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

scast_status header_find(struct csv_place *out, struct csv_cursor text, struct known_names names,
                         struct csv_row *row, scast_error *err)
{
    struct csv_cursor cursor = text;
    struct phrase separators = read_separator_line(&cursor);
    struct header_signs best = {0};
    for (; *cursor.at && cursor.line < text.line + MAX_LINES_ABOVE_HEADER; csv_skip_line(&cursor)) {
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

scast_status header_find_body(struct csv_place *out, struct csv_cursor cursor, size_t width,
                              struct csv_row *row, scast_error *err)
{
    struct phrase separators = read_separator_line(&cursor);
    for (; *cursor.at && cursor.line <= MAX_LINES_ABOVE_HEADER; csv_skip_line(&cursor)) {
        *out = (struct csv_place){.cursor = cursor};
        if (csv_choose_separator(out, separators.text, judge_body, row, &width) > 0)
            return csv_read_data_row(row, &cursor, out->separator, err);
    }
    return FAIL(err, SCAST_EINPUT, "--header names %zu columns, but no row of data has so many",
                width);
}

/* JUBE puts a line such as "result:" above a table with bars. */
static bool is_table_name(const char *line)
{
    const char *end = line + strcspn(line, " ,;|\t\n");
    return end > line && end[-1] == ':' && *end == '\n' && end[1] == '|';
}

struct phrase header_table_name(struct csv_cursor c, size_t header_line)
{
    while (c.line + 1 < header_line)
        csv_skip_line(&c);
    return phrase_of("%.*s", is_table_name(c.at) ? (int)strcspn(c.at, "\n") - 1 : 0, c.at);
}

struct phrase header_title(struct csv_cursor c, size_t header_line)
{
    struct phrase title = {""};
    for (; *c.at && c.line < header_line; csv_skip_line(&c))
        text_append(title.text, sizeof title.text, "%.*s ",
                    (int)size_min(strcspn(c.at, "\n"), sizeof title.text), c.at);
    return title;
}

bool header_begins_table(const struct sheet *sheet, struct csv_cursor start)
{
    if (is_table_name(start.at))
        return true;
    struct known_names names = sheet->names;
    struct csv_place place = {.cursor = start};
    if (csv_choose_separator(&place, CSV_SEPARATORS, judge_header, sheet->row, &names) == 0)
        return false;
    struct header_signs signs = find_signs(place, sheet->row, &names);
    if (signs.numbers > 0 || !signs.data_next || signs.width < 2)
        return false;
    /* Words without roles are a remark, unless the rows below them are not this table's. */
    bool is_set_off = start.at[-2] == '\n';
    csv_skip_line(&start);
    return signs.roles > 1 ||
           (is_set_off &&
            csv_read_data_row(sheet->row, &start, sheet->separator, NULL) == SCAST_OK &&
            (sheet->row->count < sheet->width || sheet->row->used > sheet->body_width));
}

/* Reads the block of lines at `*cursor` into `cells`, row after row. Returns the number of rows, or
 * 0 unless each begins with a word and has `*width` cells. */
static size_t read_block(const char ***cells, size_t *width, struct csv_place *place,
                         struct csv_row *row, struct arena *arena)
{
    size_t height = 0;
    for (; *place->cursor.at && *place->cursor.at != '\n'; height++) {
        if (height == MAX_HEADINGS_TRIED ||
            csv_read_row(row, &place->cursor, place->separator, NULL) != SCAST_OK)
            return 0;
        size_t bars = place->separator == '|' && row->count > 2 && !*row->cells[0];
        if (height == 0)
            *width = row->count - 2 * bars;
        if (*width < 2 || row->count - 2 * bars != *width || !is_letter(*row->cells[bars]) ||
            !(cells[height] = ARENA_NEW(arena, const char *, *width)))
            return 0;
        for (size_t i = 0; i < *width; i++)
            cells[height][i] = arena_text(arena, row->cells[i + bars]);
    }
    return arena->failed ? 0 : height;
}

static size_t count_roles_of(const char *const *cells, size_t count, struct csv_row *row,
                             const struct known_names *names)
{
    row->used = count;
    memcpy(row->cells, cells, count * sizeof *cells);
    return count_roles(row, names);
}

const char *header_transpose(struct csv_cursor *text, struct known_names names, struct csv_row *row,
                             struct arena *arena)
{
    struct csv_cursor start = *text;
    while (*start.at == '\n' || is_table_name(start.at))
        csv_skip_line(&start);
    for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
        struct csv_place place = {start, *separator};
        const char **cells[MAX_HEADINGS_TRIED];
        const char *firsts[MAX_HEADINGS_TRIED];
        size_t width;
        size_t height = read_block(cells, &width, &place, row, arena);
        for (size_t i = 0; i < height; i++)
            firsts[i] = cells[i][0];
        if (height < 2 || count_roles_of(firsts, height, row, &names) < 2 ||
            count_roles_of(cells[0] + 1, width - 1, row, &names) > 0)
            continue;
        struct buffer swapped = {0};
        for (size_t i = 0; i < width * height; i++) {
            const char *cell = cells[i % height][i / height];
            buffer_add(&swapped, "%s%c", strpbrk(cell, "\t\n\"") ? "?" : cell,
                       (i + 1) % height ? '\t' : '\n');
        }
        arena->failed |= swapped.failed;
        *text = place.cursor;
        return arena_own(arena, swapped.text) && !swapped.failed ? swapped.text : NULL;
    }
    return NULL;
}
