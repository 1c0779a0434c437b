#include "table/sacct.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "table/sheet.h"
#include "table/sources.h"

enum { FIELD_JOB, FIELD_NODES, FIELD_TASKS, FIELD_COUNT, NO_COLUMN = MAX_CELLS };

struct sacct_format {
    char separator; /* a blank if the columns are aligned; 0 until the header is found */
    bool has_header;
    size_t column[FIELD_COUNT], width;
    const char *ruler; /* the dashes below an aligned header, or NULL */
};

static const char *cell_at(const struct csv_row *row, size_t column)
{
    return column < row->used ? row->cells[column] : "";
}

/* Whether the line is a header, or the first row of two bare columns. It fills in the format. */
static size_t judge_format(struct csv_place place, struct csv_row *row, void *context)
{
    static const char *const names[] = {"jobid jobidraw", "nnodes allocnodes", "ntasks"};
    if (csv_read_row(row, &place.cursor, place.separator, NULL) != SCAST_OK)
        return 0;
    struct sacct_format *format = context;
    *format =
        (struct sacct_format){.column = {NO_COLUMN, NO_COLUMN, NO_COLUMN}, .width = row->used};
    for (size_t i = 0; i < row->used; i++) {
        struct phrase name = folded(row->cells[i]);
        for (size_t f = 0; f < FIELD_COUNT; f++)
            if (word_in(name.text, names[f]) &&
                (format->column[f] == NO_COLUMN || strstr(name.text, "raw")))
                format->column[f] = i;
    }
    format->has_header =
        format->column[FIELD_JOB] != NO_COLUMN && format->column[FIELD_NODES] != NO_COLUMN;
    if (format->has_header)
        return 1;
    *format = (struct sacct_format){.column = {0, 1, NO_COLUMN}, .width = 2};
    return row->used == 2 && is_digit(*row->cells[0]) && is_digit(*row->cells[1]);
}

/* Aligned cells can be empty or hold blanks, so a tab is put where each run of the ruler's dashes
 * ends. False if the line has text at such a place. */
static bool mark_aligned_cells(char *line, const char *ruler)
{
    size_t slack = 0; /* a line that was aligned in another encoding has grown by these bytes */
    for (; *ruler && *line; ruler++, line++) {
        slack += (*line & 0xC0) == 0x80;
        if (ruler[0] != '-' || ruler[1] != ' ')
            continue;
        for (; slack > 0 && line[1] && line[1] != ' '; line++)
            slack -= (line[1] & 0xC0) != 0x80;
        if (line[1] == ' ')
            line[1] = '\t';
        else if (line[1])
            return false;
    }
    return true;
}

/* sacct writes 1024 as 1K. Returns 0 for what is no count. */
static uint32_t count_of(const char *text)
{
    double value;
    bool read = quantity_parse(&value, QUANTITY_SIZE, text);
    return read && value >= 1 && value < 1e9 && value == floor(value) ? (uint32_t)value : 0;
}

static scast_status take_line(struct sacct *out, size_t *left_out, char *line,
                              const struct sacct_format *format, struct csv_row *row,
                              scast_error *err)
{
    char separator = (char)(format->ruler ? '\t' : format->separator);
    if ((format->ruler && !mark_aligned_cells(line, format->ruler)) ||
        csv_read_row(row, &(struct csv_cursor){line, 1}, separator, NULL) != SCAST_OK) {
        ++*left_out;
        return SCAST_OK;
    }
    const char *id = cell_at(row, format->column[FIELD_JOB]);
    size_t digits = strspn(id, "0123456789");
    const char *rest = id + digits;
    if (!*id || strncmp(folded(id).text, "jobid", 5) == 0 || (*rest == '.' && is_letter(rest[1])))
        return SCAST_OK; /* an empty row, a repeated header, or the step of the script itself */
    bool is_shifted = row->used > format->width || (separator == ' ' && row->used < format->width);
    struct sacct_row job = {.job = strtoll(id, NULL, 10),
                            .nodes = count_of(cell_at(row, format->column[FIELD_NODES])),
                            .tasks = count_of(cell_at(row, format->column[FIELD_TASKS])),
                            .is_step = *rest == '.'};
    if (digits == 0 || digits > 18 || (*rest && *rest != '.') || (is_shifted && !format->ruler) ||
        job.nodes == 0) {
        ++*left_out;
        return SCAST_OK;
    }
    if (out->count == MAX_TABLE_ROWS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d rows", MAX_TABLE_ROWS);
    TRY_MEMORY(array_reserve(&out->rows, &out->capacity, out->count + 1, sizeof *out->rows), err);
    out->rows[out->count++] = job;
    return SCAST_OK;
}

static int compare_jobs(const void *left, const void *right)
{
    int64_t a = ((const struct sacct_row *)left)->job;
    int64_t b = ((const struct sacct_row *)right)->job;
    return (a > b) - (a < b);
}

static scast_status read_rows(struct sacct *out, struct source *source, struct csv_row *row,
                              const struct notes *notes, scast_error *err)
{
    struct sacct_format format = {0};
    size_t left_out = 0;
    char *rest = source->content.bytes;
    for (char *line; (line = strsep(&rest, "\n"));) {
        struct csv_place place = {.cursor = {line, 1}};
        if (!format.separator) {
            if (csv_choose_separator(&place, CSV_SEPARATORS, judge_format, row, &format) == 0)
                continue;
            judge_format(place, row, &format);
            format.separator = place.separator;
            if (format.has_header)
                continue;
        }
        if (!strstr(line, "--") || line[strspn(line, "- ")])
            TRY(take_line(out, &left_out, line, &format, row, err));
        else if (format.separator == ' ')
            format.ruler = line;
    }
    if (out->count == 0)
        return FAIL(
            err, SCAST_EINPUT,
            "it lists no job with its nodes; make it with 'sacct -P -o JobIDRaw,NNodes,NTasks'");
    if (left_out > 0)
        note(notes, NOTE_WARNING,
             "%s: left out %zu row%s with no plain job id or number of nodes; JobIDRaw gives the "
             "ids of job arrays",
             source->name.text, left_out, plural(left_out));
    qsort(out->rows, out->count, sizeof *out->rows, compare_jobs);
    return SCAST_OK;
}

scast_status sacct_load(struct sacct *out, const char *path, const char *encoding,
                        const struct notes *notes, scast_error *err)
{
    *out = (struct sacct){0};
    struct source source;
    scast_status status = source_load(&source, path, encoding, err);
    struct csv_row *row = malloc(sizeof *row);
    if (status == SCAST_OK)
        status = row ? read_rows(out, &source, row, notes, err) : FAIL_MEMORY(err);
    free(row);
    return source_finish(&source, status, err);
}

struct sacct_nodes sacct_nodes(const struct sacct *sacct, int64_t job, uint32_t procs)
{
    const struct sacct_row *row = bsearch(&(struct sacct_row){.job = job}, sacct->rows,
                                          sacct->count, sizeof *row, compare_jobs);
    if (!row)
        return (struct sacct_nodes){.count = NAN};
    while (row > sacct->rows && row[-1].job == job)
        row--;
    double least[2] = {NAN, NAN}; /* of whole jobs, and of steps */
    double most[2] = {NAN, NAN};
    bool has_tasks = false;
    for (; row < sacct->rows + sacct->count && row->job == job; row++)
        if (row->nodes <= procs && (!row->is_step || row->tasks == 0 || row->tasks == procs)) {
            least[row->is_step] = fmin(least[row->is_step], row->nodes);
            most[row->is_step] = fmax(most[row->is_step], row->nodes);
            has_tasks |= row->is_step && row->tasks == procs;
        }
    bool has_step = !isnan(least[true]);
    return (struct sacct_nodes){least[has_step] == most[has_step] ? least[has_step] : NAN,
                                has_tasks};
}
