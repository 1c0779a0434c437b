#include "table/header.h"

#include <string.h>

/* In a tie the earlier wins: a comma may be a decimal mark, and a blank part of a name. */
static const char SEPARATORS[] = "\t;|, ";

enum { ROWS_TRIED_BELOW = 4, MAX_HEADINGS_TRIED = 256 };

/* How much a line, split in one way, looks like a header. */
struct likeness {
    size_t roles, width, numbers;
    bool fits_below; /* a row of data soon after has as many cells */
    bool data_next;
};

bool heading_matches(const char *heading, const char *name)
{
    struct phrase word = folded(heading);
    return word.text[0] ? strcmp(word.text, folded(name).text) == 0
                        : heading[0] && strcmp(heading, name) == 0;
}

size_t row_count_numbers(const struct row *row)
{
    size_t numbers = 0;
    for (size_t i = 0; i < row->used; i++)
        numbers += cell_is_number(row->cells[i]);
    return numbers;
}

static size_t count_roles(const struct row *row, const struct schema *schema,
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
static struct cursor after_comment_mark(struct cursor cursor)
{
    if (*cursor.at == '#')
        cursor.at += strspn(cursor.at, "#");
    return cursor;
}

static struct likeness judge(struct header_place place, const struct schema *schema,
                             const struct rules *rules, struct row *row)
{
    if (row_read(row, &place.cursor, place.separator, NULL) != SCAST_OK)
        return (struct likeness){0};
    struct likeness likeness = {.roles = count_roles(row, schema, rules),
                                .width = row->used,
                                .numbers = row_count_numbers(row)};
    bool comment_next = *place.cursor.at == '#'; /* which may be the real header */
    for (int below = 0; below < ROWS_TRIED_BELOW && likeness.width > 0; below++) {
        if (row_read_content(row, &place.cursor, place.separator, NULL) != SCAST_OK)
            break;
        if (row_count_numbers(row) == 0)
            continue;
        bool fits = row->count >= likeness.width && row->used <= likeness.width + 1;
        likeness.fits_below |= fits;
        likeness.data_next |= fits && below == 0 && !comment_next;
    }
    return likeness;
}

static size_t score(struct likeness likeness)
{
    bool shaped = likeness.fits_below && likeness.width > 1 && likeness.numbers == 0;
    size_t width = shaped ? likeness.width : 0;
    return (2 * likeness.roles + (shaped ? 3 : 0)) * (MAX_CELLS + 1) + width;
}

/* Excel's first line "sep=;" narrows the choice to one. */
static struct phrase read_separator_line(struct cursor *cursor)
{
    const char *at = cursor->at + (*cursor->at == '"');
    if (strncmp(at, "sep=", 4) != 0 || !at[4] || at[4] == '\n' || at[4] == '"' ||
        (unsigned char)at[4] >= 0x80)
        return phrase_of("%s", SEPARATORS);
    cursor_skip_line(cursor);
    return phrase_of("%c", at[4]);
}

static scast_status explain_no_header(const char *text, struct row *row, scast_error *err)
{
    struct cursor first = {text, 1};
    TRY(row_read_content(row, &first, ',', err));
    if (row->used == 0)
        return FAIL(err, SCAST_EINPUT, "the file is empty");
    size_t line = row->line;
    size_t widest = 0;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        first = (struct cursor){text, 1};
        if (row_read_content(row, &first, *separator, NULL) == SCAST_OK &&
            2 * row_count_numbers(row) >= row->used)
            widest = size_max(widest, row->used);
    }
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

scast_status header_find(struct header_place *out, const char *text, const struct schema *schema,
                         const struct rules *rules, struct row *row, scast_error *err)
{
    struct cursor cursor = {text, 1};
    struct phrase separators = read_separator_line(&cursor);
    struct likeness best = {0};
    for (; *cursor.at && cursor.line <= MAX_LINES_ABOVE_HEADER; cursor_skip_line(&cursor)) {
        for (const char *separator = separators.text; *separator; separator++) {
            struct header_place place = {after_comment_mark(cursor), *separator};
            struct likeness likeness = judge(place, schema, rules, row);
            if (score(likeness) > score(best)) {
                best = likeness;
                *out = place;
            }
        }
        /* Looking on past the start of the data could find a second table, and lose the first. */
        if (best.roles > 1 && best.numbers == 0 && best.data_next)
            break;
    }
    bool convincing = best.roles > 1 || (score(best) > 0 && best.numbers == 0);
    return convincing ? SCAST_OK : explain_no_header(text, row, err);
}

scast_status header_find_body(struct header_place *out, const char *text, size_t width,
                              struct row *row, scast_error *err)
{
    struct cursor cursor = {text, 1};
    struct phrase separators = read_separator_line(&cursor);
    for (; *cursor.at && cursor.line <= MAX_LINES_ABOVE_HEADER; cursor_skip_line(&cursor))
        for (const char *separator = separators.text; *separator; separator++) {
            struct cursor trial = cursor;
            if (row_read_content(row, &trial, *separator, NULL) == SCAST_OK &&
                row->count >= width && row_count_numbers(row) > 0) {
                *out = (struct header_place){cursor, *separator};
                return SCAST_OK;
            }
        }
    return FAIL(err, SCAST_EINPUT, "--header names %zu columns, but no row of data has so many",
                width);
}
