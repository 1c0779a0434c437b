#include "table/header_search.h"

#include <string.h>

enum { ROWS_TRIED_BELOW = 4, MAX_HEADINGS_TRIED = 256 };

/* How much a line, split in one way, looks like a header. */
struct header_signs {
    size_t roles, width, numbers;
    bool fits_below; /* a row of data soon after has as many cells */
    bool data_next;  /* the very next row does */
};

struct header_search {
    const struct schema *schema;
    const struct rules *rules;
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

static size_t count_roles(const struct csv_row *row, const struct schema *schema,
                          const struct rules *rules)
{
    bool seen[ROLE_COUNT + 1] = {false};
    for (size_t i = 0; i < size_min(row->used, MAX_HEADINGS_TRIED); i++) {
        if (cell_is_number(row->cells[i]))
            continue;
        seen[heading_read(row->cells[i], schema).role] = true;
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

/* A comment mark is no part of a header: gnuplot's users write "# nodes bandwidth". */
static struct csv_cursor after_comment_mark(struct csv_cursor cursor)
{
    if (*cursor.at == '#')
        cursor.at += strspn(cursor.at, "#");
    return cursor;
}

static struct header_signs find_signs(struct csv_place place, const struct schema *schema,
                                      const struct rules *rules, struct csv_row *row)
{
    if (csv_read_row(row, &place.cursor, place.separator, NULL) != SCAST_OK)
        return (struct header_signs){0};
    struct header_signs signs = {.roles = count_roles(row, schema, rules),
                                 .width = row->used,
                                 .numbers = row_count_numbers(row)};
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

static size_t judge_header(struct csv_place place, struct csv_row *row, void *context)
{
    const struct header_search *search = context;
    return score(find_signs(place, search->schema, search->rules, row));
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

scast_status header_find(struct csv_place *out, const char *text, const struct schema *schema,
                         const struct rules *rules, struct csv_row *row, scast_error *err)
{
    struct csv_cursor cursor = {text, 1};
    struct phrase separators = read_separator_line(&cursor);
    struct header_signs best = {0};
    for (; *cursor.at && cursor.line <= MAX_LINES_ABOVE_HEADER; csv_skip_line(&cursor)) {
        struct csv_place place = {.cursor = after_comment_mark(cursor)};
        if (csv_choose_separator(&place, separators.text, judge_header, row,
                                 &(struct header_search){schema, rules}) > score(best)) {
            best = find_signs(place, schema, rules, row);
            *out = place;
        }
        /* Looking on past the start of the data could find a second table, and lose the first. */
        if (best.roles > 1 && best.numbers == 0 && best.data_next)
            break;
    }
    bool convincing = best.roles > 1 || (score(best) > 0 && best.numbers == 0);
    return convincing ? SCAST_OK : explain_no_header(text, row, err);
}

scast_status header_find_body(struct csv_place *out, const char *text, size_t width,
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
