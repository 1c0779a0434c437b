#include "table/sacct.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "table/sheet.h"
#include "table/sources.h"

enum { MAX_SACCT_CELLS = 256 };
enum field { FIELD_JOB, FIELD_NODES, FIELD_TASKS, FIELD_COUNT };

struct columns {
    char separator; /* a blank if they are aligned */
    size_t place[FIELD_COUNT];
    const char *ruler; /* the dashes below an aligned header, since its cells can be empty */
    size_t width;
    size_t unmatched_rows;
};

struct cell {
    const char *start;
    size_t length;
};

static size_t split(struct cell cells[MAX_SACCT_CELLS], const char *line,
                    const struct columns *columns)
{
    const char marks[] = {columns->separator, '\0'};
    const char *guide = columns->ruler ? columns->ruler : line;
    size_t length = strlen(line);
    size_t count = 0;
    for (size_t at = 0; count < MAX_SACCT_CELLS; at++) {
        at += columns->separator == ' ' ? strspn(guide + at, " ") : 0;
        const char *closing = guide[at] == '"' ? strchr(guide + at + 1, '"') : NULL;
        size_t size = closing ? (size_t)(closing - guide) - at : 0;
        size += strcspn(guide + at + size, marks);
        size_t start = size_min(at, length);
        cells[count++] = (struct cell){line + start, size_min(size, length - start)};
        at += size;
        if (!guide[at])
            break;
    }
    return count;
}

static struct phrase text_of(const struct cell *cells, size_t count, size_t place)
{
    struct cell cell = place < count ? cells[place] : (struct cell){"", 0};
    while (cell.length > 0 && strchr(" \"", cell.start[cell.length - 1]))
        cell.length--;
    size_t lead = size_min(strspn(cell.start, " \""), cell.length);
    return phrase_of("%.*s", (int)(cell.length - lead), cell.start + lead);
}

/* Whether the line is the header, or the first of two bare columns. */
static bool find_columns(struct columns *out, bool *is_header, const char *line)
{
    static const char *const names[] = {"jobid jobidraw", "nnodes allocnodes", "ntasks"};
    const char *mark = strpbrk(line, "|\t;,");
    *out = (struct columns){(char)(mark ? *mark : ' '),
                            {MAX_SACCT_CELLS, MAX_SACCT_CELLS, MAX_SACCT_CELLS}};
    struct cell cells[MAX_SACCT_CELLS];
    size_t count = split(cells, line, out);
    while (count > 0 && !text_of(cells, count, count - 1).text[0])
        count--;
    out->width = count;
    for (size_t i = 0; i < count; i++) {
        struct phrase name = folded(text_of(cells, count, i).text);
        for (size_t f = 0; f < FIELD_COUNT; f++)
            if (word_in(name.text, names[f]) &&
                (out->place[f] == MAX_SACCT_CELLS || strstr(name.text, "raw")))
                out->place[f] = i;
    }
    *is_header = out->place[FIELD_JOB] < count && out->place[FIELD_NODES] < count;
    if (*is_header || count != 2 || !is_digit(text_of(cells, count, 0).text[0]) ||
        !is_digit(text_of(cells, count, 1).text[0]))
        return *is_header;
    *out = (struct columns){out->separator, {0, 1, MAX_SACCT_CELLS}, NULL, 2};
    return true;
}

/* sacct writes 1024 as 1K. Returns 0 for what is no count. */
static uint32_t count_of(const char *text)
{
    double value;
    bool read = quantity_parse(&value, QUANTITY_SIZE, text);
    return read && value >= 1 && value < 1e9 && value == floor(value) ? (uint32_t)value : 0;
}

static scast_status take_row(struct sacct *out, struct columns *columns, const char *line,
                             scast_error *err)
{
    struct cell cells[MAX_SACCT_CELLS];
    size_t count = split(cells, line, columns);
    struct phrase id = text_of(cells, count, columns->place[FIELD_JOB]);
    struct phrase nodes = text_of(cells, count, columns->place[FIELD_NODES]);
    size_t digits = strspn(id.text, "0123456789");
    const char *rest = id.text + digits;
    if (!id.text[0] || strncmp(folded(id.text).text, "jobid", 5) == 0 ||
        (*rest == '.' && is_letter(rest[1])))
        return SCAST_OK; /* an empty row, a repeated header, or the step of the script itself */
    size_t filled = count;
    while (filled > 0 && !text_of(cells, count, filled - 1).text[0])
        filled--;
    bool is_shifted = !columns->ruler && (filled > columns->width ||
                                          (columns->separator == ' ' && filled < columns->width));
    struct sacct_row row = {0, count_of(nodes.text),
                            count_of(text_of(cells, count, columns->place[FIELD_TASKS]).text),
                            *rest == '.'};
    if (digits == 0 || digits > 18 || (*rest && *rest != '.') || is_shifted || row.nodes == 0) {
        columns->unmatched_rows++;
        return SCAST_OK;
    }
    row.job = strtoll(id.text, NULL, 10);
    if (out->count == MAX_TABLE_ROWS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d rows", MAX_TABLE_ROWS);
    if (!array_reserve(&out->rows, &out->capacity, out->count + 1, sizeof *out->rows))
        return FAIL_MEMORY(err);
    out->rows[out->count++] = row;
    return SCAST_OK;
}

static int compare_jobs(const void *left, const void *right)
{
    int64_t a = ((const struct sacct_row *)left)->job;
    int64_t b = ((const struct sacct_row *)right)->job;
    return (a > b) - (a < b);
}

static scast_status read_rows(struct sacct *out, struct source *source, const struct notes *notes,
                              scast_error *err)
{
    struct columns columns = {0};
    bool has_columns = false;
    char *rest = source->content.bytes;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        bool is_header = false;
        has_columns = has_columns || find_columns(&columns, &is_header, line);
        if (has_columns && strstr(line, "--") && !line[strspn(line, "- ")])
            columns.ruler = line;
        else if (has_columns && !is_header)
            TRY(take_row(out, &columns, line, err));
    }
    if (out->count == 0)
        return FAIL(
            err, SCAST_EINPUT,
            "it lists no job with its nodes; make it with 'sacct -P -o JobIDRaw,NNodes,NTasks'");
    if (columns.unmatched_rows > 0)
        note(notes, NOTE_WARNING,
             "%s: left out %zu row%s with no plain job id or number of nodes; JobIDRaw gives the "
             "ids of "
             "job arrays",
             source->name.text, columns.unmatched_rows, plural(columns.unmatched_rows));
    qsort(out->rows, out->count, sizeof *out->rows, compare_jobs);
    return SCAST_OK;
}

scast_status sacct_load(struct sacct *out, const char *path, const char *encoding,
                        const struct notes *notes, scast_error *err)
{
    *out = (struct sacct){0};
    struct source source;
    scast_status status = source_load(&source, path, encoding, err);
    return source_finish(&source, status == SCAST_OK ? read_rows(out, &source, notes, err) : status,
                         err);
}

double sacct_nodes(const struct sacct *sacct, int64_t job, uint32_t procs)
{
    const struct sacct_row *row = bsearch(&(struct sacct_row){.job = job}, sacct->rows,
                                          sacct->count, sizeof *row, compare_jobs);
    if (!row)
        return NAN;
    while (row > sacct->rows && row[-1].job == job)
        row--;
    double least[2] = {NAN, NAN}; /* of whole jobs, and of steps */
    double most[2] = {NAN, NAN};
    for (; row < sacct->rows + sacct->count && row->job == job; row++)
        if (row->nodes <= procs && (!row->is_step || row->tasks == 0 || row->tasks == procs)) {
            least[row->is_step] = fmin(least[row->is_step], row->nodes);
            most[row->is_step] = fmax(most[row->is_step], row->nodes);
        }
    bool has_step = !isnan(least[true]);
    return least[has_step] == most[has_step] ? least[has_step] : NAN;
}
