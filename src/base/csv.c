#include "base/csv.h"

#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"

static bool ends_cell(char c, char separator)
{
    return c == separator || c == '\n' || c == '\0' || (separator == ' ' && c == '\t');
}

/* Spreadsheets, word processors and East Asian keyboards put look-alikes of ASCII into numbers and
 * headings. Returns the ASCII character for the one at `text`; 0 to drop it; -1 to keep it. */
static int plain_form(const char *text, size_t length)
{
    const unsigned char *s = (const unsigned char *)text;
    unsigned code = 0;
    if (length == 2)
        code = (s[0] & 0x1FU) << 6 | (s[1] & 0x3FU);
    else if (length == 3)
        code = (s[0] & 0x0FU) << 12 | (s[1] & 0x3FU) << 6 | (s[2] & 0x3FU);
    if (code == 0xA0 || (code >= 0x2000 && code <= 0x200A) || code == 0x202F || code == 0x3000)
        return ' '; /* no-break and thin spaces, as between thousands */
    if ((code >= 0x200B && code <= 0x200F) || code == 0x2060 || code == 0xAD)
        return 0; /* invisible, so the user could not find them in a heading */
    if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212)
        return '-'; /* a dash for a failed run, or the minus of -1 */
    if (code >= 0xFF01 && code <= 0xFF5E)
        return (int)(code - 0xFF01 + '!'); /* full-width digits, letters and brackets */
    return code == 0x2019 ? '\'' : -1;     /* the Swiss mark between thousands */
}

static char *make_plain(char *begin, const char *end)
{
    char *to = begin;
    for (const char *from = begin; from < end;) {
        size_t length = utf8_length(from);
        length += length == 0;
        int plain = plain_form(from, length);
        if (plain < 0) {
            memmove(to, from, length);
            to += length;
        } else if (plain > 0) {
            *to++ = (char)plain;
        }
        from += length;
    }
    return to;
}

static const char *finish_cell(char *begin, char *end)
{
    *end = '\0';
    for (const char *c = begin; c < end; c++)
        if ((unsigned char)*c >= 0x80) {
            end = make_plain(begin, end);
            break;
        }
    while (end > begin && (unsigned char)end[-1] <= ' ')
        end--;
    *end = '\0';
    while (*begin && (unsigned char)*begin <= ' ')
        begin++;
    return begin;
}

/* Where blanks separate cells, "8 MiB" and "size (KiB)" are still one cell each. */
static bool unit_follows(const char *cell, const char *at)
{
    size_t length = at[0] == ' ' ? strcspn(at + 1, " \t\n") : 0;
    if (length == 0 || length > 16)
        return false;
    if (at[1] == '(' || at[1] == '[')
        return true;
    if (!is_digit(*cell) || length < 2) /* a lone letter is more likely a cell */
        return false;
    struct phrase word = phrase_of("%.*s", (int)length, at + 1);
    return unit_factor(QUANTITY_BANDWIDTH, word.text) > 0 ||
           unit_factor(QUANTITY_TIME, word.text) > 0;
}

/* Copies what is between the quotes at the cursor. Returns NULL if they are not closed in time. */
static char *copy_quoted(char *to, const char *limit, struct csv_cursor *cursor)
{
    for (const char *at = cursor->at + 1; *at && to < limit; at++) {
        if (*at == '"' && *++at != '"') {
            cursor->at = at;
            return to;
        }
        cursor->line += *at == '\n';
        *to++ = *at;
    }
    return NULL;
}

static char *copy_unquoted(const char *cell, char *to, const char *limit, struct csv_cursor *cursor,
                           char separator)
{
    const char *at = cursor->at;
    while (to < limit && (!ends_cell(*at, separator) ||
                          (separator == ' ' && to > cell && unit_follows(cell, at))))
        *to++ = *at++;
    cursor->at = at;
    return to;
}

static void skip_blanks(struct csv_cursor *cursor, char separator)
{
    while (*cursor->at == ' ' || (*cursor->at == '\t' && separator != '\t'))
        cursor->at++;
}

/* Jira writes a header as ||nodes||bandwidth||. */
static bool has_double_bars(const char *line)
{
    size_t cells = 0;
    for (; line[0] == '|' && line[1] == '|' && line[2] != '|'; cells++)
        line += 2 + strcspn(line + 2, "|\n");
    return cells > 2 && (*line == '\n' || !*line) && line[-1] == '|';
}

scast_status csv_read_row(struct csv_row *row, struct csv_cursor *cursor, char separator,
                          scast_error *err)
{
    row->line = cursor->line;
    row->count = row->used = 0;
    char *to = row->text;
    const char *limit = row->text + MAX_ROW_BYTES;
    size_t marks = separator == ' ' ? 0 : separator == '|' && has_double_bars(cursor->at) ? 2 : 1;
    for (bool more = true; more;) {
        char *cell = to;
        skip_blanks(cursor, separator);
        if (*cursor->at == '"')
            to = copy_quoted(to, limit, cursor);
        if (!to)
            return FAIL(err, SCAST_EINPUT, "line %zu: a quote is opened and not closed", row->line);
        to = copy_unquoted(cell, to, limit, cursor, separator);
        if (to >= limit || row->count == MAX_CELLS)
            return FAIL(err, SCAST_ELIMIT, "line %zu is past the limit of %d cells or %d KiB",
                        row->line, MAX_CELLS, MAX_ROW_BYTES / 1024);
        row->cells[row->count] = finish_cell(cell, to++);
        if (*row->cells[row->count++])
            row->used = row->count;
        skip_blanks(cursor, separator);
        more = *cursor->at != '\n' && *cursor->at != '\0';
        cursor->at += more ? size_min(marks, 1 + (cursor->at[1] == separator)) : 0;
    }
    csv_skip_line(cursor);
    return SCAST_OK;
}

void csv_skip_line(struct csv_cursor *cursor)
{
    cursor->at = strchrnul(cursor->at, '\n');
    cursor->at += *cursor->at == '\n';
    cursor->line++;
}

bool csv_is_decoration(const char *line)
{
    line += strspn(line, " \t");
    if (is_digit(*line) || is_letter(*line))
        return false;
    if (*line == '#') /* a comment, unless it is a spreadsheet's #N/A or #DIV/0! */
        return !cell_is_missing(phrase_of("%.*s", (int)strcspn(line, ",;\t|\n"), line).text);
    size_t rule = strspn(line, "-=+:| \t");
    return strncmp(line, "```", 3) == 0 || line[rule] == '\n' || line[rule] == '\0';
}

scast_status csv_read_data_row(struct csv_row *row, struct csv_cursor *cursor, char separator,
                               scast_error *err)
{
    row->count = row->used = row->rows_passed = 0;
    while (row->used == 0 && *cursor->at) {
        const char *line = cursor->at;
        if (csv_is_decoration(line))
            csv_skip_line(cursor);
        else
            TRY(csv_read_row(row, cursor, separator, err));
        row->rows_passed += row->used == 0 && (*line == '#' || *line == separator) &&
                            separator != '|' &&
                            memchr(line, separator, (size_t)(cursor->at - line));
    }
    return SCAST_OK;
}

size_t csv_choose_separator(struct csv_place *place, const char *separators, csv_judge *judge,
                            struct csv_row *row, void *context)
{
    size_t best = 0;
    for (struct csv_place trial = *place; (trial.separator = *separators++);) {
        size_t score = judge(trial, row, context);
        place->separator = (char)(score > best ? trial.separator : place->separator);
        best = size_max(best, score);
    }
    return best;
}

bool cell_is_missing(const char *cell)
{
    if (is_digit(*cell))
        return false;
    struct phrase word = folded(cell);
    if (*cell == '#')
        return word_in(word.text, "na div0 value ref name num null");
    return cell[strspn(cell, "-?.")] == '\0' ||
           word_in(word.text, "na nan null none nil unknown missing inf infinity fail failed error "
                              "timeout killed");
}

bool cell_is_number(const char *cell)
{
    struct number number;
    return number_scan(&number, cell);
}
