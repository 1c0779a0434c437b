#include "table/sacct.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "table/sheet.h"
#include "table/sources.h"

enum { FIELD_JOB, FIELD_NODES, FIELD_TASKS, FIELD_COUNT, NO_COLUMN = MAX_CELLS };

/* Bounds the work on a row whose texts hold line ends or separators. */
enum { MAX_JOINED_LINES = 64 };

static const char HOW_TO_MAKE[] = "make it with 'sacct -P -o JobIDRaw,NNodes,NTasks'";

/* The fields in which sacct prints what users typed, or lists, with no quotes around them. */
static const char FREE_TEXTS[] =
    "jobname comment admincomment systemcomment extra submitline workdir constraints wckey "
    "container "
    "licenses nodelist partition reservation flags reason alloctres reqtres "
    "allocgres reqgres account mcslabel";

struct sacct_format {
    char separator; /* a blank if the columns are aligned */
    bool has_header;
    size_t column[FIELD_COUNT], width;
    size_t first_text, last_text; /* the columns of free text; NO_COLUMN without any */
    const char *ruler;            /* the dashes below an aligned header, or NULL */
};

static const char *cell_at(const struct csv_row *row, size_t column)
{
    return column < row->used ? row->cells[column] : "";
}

/* A narrow column, as in NNodes%4, cuts its heading too. */
static bool is_heading(const char *name, const char *names)
{
    return strlen(name) >= 4 && strstr(names, phrase_of(" %s", name).text);
}

/* Whether the line is a header, or else a row of a job id and counts. It fills in the format. */
static size_t judge_format(struct csv_place place, struct csv_row *row, void *context)
{
    static const char *const names[] = {" jobidraw", " nnodes allocnodes", " ntasks"};
    if (csv_read_row(row, &place.cursor, place.separator, NULL) != SCAST_OK)
        return 0;
    struct sacct_format *format = context;
    *format = (struct sacct_format){
        place.separator, true, {NO_COLUMN, NO_COLUMN, NO_COLUMN}, row->count, NO_COLUMN,
        NO_COLUMN,       NULL};
    for (size_t i = 0; i < row->used; i++) {
        struct phrase name = folded(row->cells[i]);
        for (size_t f = 0; f < FIELD_COUNT; f++)
            if (is_heading(name.text, names[f]) && strcmp(name.text, "alloc") != 0 &&
                (format->column[f] == NO_COLUMN || strstr(name.text, "idr")))
                format->column[f] = i;
        if (word_in(name.text, FREE_TEXTS) || strncmp(name.text, "tres", 4) == 0 ||
            strncmp(name.text, "std", 3) == 0) {
            format->first_text = size_min(format->first_text, i);
            format->last_text = i;
        }
    }
    if (format->column[FIELD_JOB] != NO_COLUMN && format->column[FIELD_NODES] != NO_COLUMN)
        return 2;
    *format =
        (struct sacct_format){place.separator, false, {0, 1, 2}, 3, NO_COLUMN, NO_COLUMN, NULL};
    return row->used >= 2 && is_digit(*row->cells[0]) && !strpbrk(row->cells[0], "-/:");
}

/* --delimiter takes any string. It shows beside the heading of the job's id, and becomes a tab. */
static void replace_delimiter(char *text)
{
    static const char NAME[] = "JobID";
    const char *at = strstr(text, NAME);
    if (!at)
        return;
    const char *start = at + strlen(NAME) + (strncmp(at, "JobIDRaw", 8) == 0 ? 3 : 0);
    const char *end = start;
    while (*end && *end != '\n' && !is_letter(*end))
        end++;
    if (!is_letter(*end))
        for (start = end = at; start > text && start[-1] != '\n' && !is_letter(start[-1]);)
            start--;
    struct phrase delimiter = phrase_of("%.*s", (int)size_min((size_t)(end - start), 16), start);
    size_t length = strlen(delimiter.text);
    size_t usual = 0;
    for (const char *c = delimiter.text; *c; c++)
        usual += strchr("\t;|,", *c) != NULL;
    if (!delimiter.text[strspn(delimiter.text, CSV_SEPARATORS "\"")] && usual <= 1)
        return;
    for (char *found = text; (found = strstr(found, delimiter.text)); found += length) {
        memset(found, ' ', length);
        *found = '\t';
    }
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

/* A spreadsheet puts quotes around cells. sacct does not, so one in a name may never close. */
static bool split_line(struct csv_row *row, char *line, const struct sacct_format *format)
{
    char separator = (char)(format->ruler ? '\t' : format->separator);
    if (csv_read_row(row, &(struct csv_cursor){line, 1}, separator, NULL) == SCAST_OK &&
        (row->count >= format->width || !format->has_header))
        return true;
    for (char *quote = line; (quote = strchr(quote, '"'));)
        *quote = '\'';
    return csv_read_row(row, &(struct csv_cursor){line, 1}, separator, NULL) == SCAST_OK;
}

/* A line end in a name leaves a row short, and the next lines have the rest of it. */
static bool split_row(struct csv_row *row, char *line, char **rest,
                      const struct sacct_format *format)
{
    if (format->ruler)
        return mark_aligned_cells(line, format->ruler) && split_line(row, line, format);
    bool is_split = split_line(row, line, format);
    for (size_t joined = 0; is_split && row->used > 0 && *rest && joined < MAX_JOINED_LINES;
         joined++) {
        size_t last = row->count - 1;
        if (row->count >= format->width || format->separator == ' ' || last < format->first_text)
            break;
        size_t separators = 0;
        for (const char *at = *rest; *at && *at != '\n'; at++)
            separators += *at == format->separator;
        if (separators + 1 >= format->width && last > 0 && is_digit(**rest))
            break; /* a whole row */
        (*rest)[-1] = ' ';
        strsep(rest, "\n");
        is_split = split_line(row, line, format);
    }
    return is_split;
}

/* Cells beyond the header's are parts of free texts. `shift` of them are taken to come before the
 * columns that lie between such texts. */
static const char *field_at(const struct csv_row *row, const struct sacct_format *format,
                            size_t field, size_t shift)
{
    size_t column = format->column[field];
    size_t extra = row->count - size_min(row->count, format->width);
    return cell_at(row, column + (column < format->first_text  ? 0
                                  : column > format->last_text ? extra
                                                               : shift));
}

enum row_use { ROW_TAKEN, ROW_NOT_NEEDED, ROW_UNCLEAR };

static enum row_use read_job(struct sacct_row *out, const struct csv_row *row,
                             const struct sacct_format *format, size_t shift)
{
    const char *id = field_at(row, format, FIELD_JOB, shift);
    const char *tasks = field_at(row, format, FIELD_TASKS, shift);
    size_t digits = strspn(id, "0123456789");
    const char *rest = id + digits;
    if (!*id || strncmp(folded(id).text, "jobid", 5) == 0 ||
        (digits > 0 && *rest == '.' && is_letter(rest[1])))
        return ROW_NOT_NEEDED; /* an empty row, a repeated header, or the step of the script itself
                                */
    *out = (struct sacct_row){.job = strtoll(id, NULL, 10),
                              .nodes = count_of(field_at(row, format, FIELD_NODES, shift)),
                              .tasks = count_of(tasks),
                              .is_step = *rest == '.'};
    bool is_id = digits > 0 && digits <= 18 && (!*rest || out->is_step);
    return is_id && out->nodes > 0 && (out->tasks > 0 || cell_is_missing(tasks)) ? ROW_TAKEN
                                                                                 : ROW_UNCLEAR;
}

/* A row with too many cells is taken if only one way to read it gives a job and its nodes. */
static enum row_use read_shifted_job(struct sacct_row *out, const struct csv_row *row,
                                     const struct sacct_format *format)
{
    size_t extra = row->count - size_min(row->count, format->width);
    bool is_blank = format->separator == ' ' && !format->ruler && format->has_header;
    enum row_use use = read_job(out, row, format, 0);
    if (use == ROW_TAKEN &&
        ((is_blank && row->used != format->width) ||
         (row->used > format->width && format->first_text == NO_COLUMN && !format->ruler)))
        return ROW_UNCLEAR;
    for (size_t shift = 1; shift <= extra && format->first_text < format->last_text; shift++) {
        struct sacct_row other;
        if (read_job(&other, row, format, shift) != ROW_TAKEN)
            continue;
        if (use == ROW_TAKEN &&
            (other.job != out->job || other.nodes != out->nodes || other.tasks != out->tasks))
            return ROW_UNCLEAR;
        *out = other;
        use = ROW_TAKEN;
    }
    return use;
}

/* sacct shows no tasks for a whole job, and no step has fewer tasks than nodes. */
static bool fits_without_header(const struct csv_row *row)
{
    const char *id = cell_at(row, 0);
    const char *nodes = cell_at(row, 1);
    const char *tasks = cell_at(row, 2);
    return !is_digit(*id) || (row->used <= 3 && (count_of(nodes) > 0 || strcmp(nodes, "0") == 0) &&
                              (!*tasks || (strchr(id, '.') && count_of(tasks) >= count_of(nodes))));
}

static int compare_jobs(const void *left, const void *right)
{
    int64_t a = ((const struct sacct_row *)left)->job;
    int64_t b = ((const struct sacct_row *)right)->job;
    return (a > b) - (a < b);
}

/* Moves `*text` to the first row. Lines above a header are passed over, whatever they hold. */
static bool find_format(struct sacct_format *format, char **text, struct csv_row *row)
{
    struct csv_place best = {.cursor = {NULL, 1}};
    size_t best_score = 0;
    char *line = *text;
    for (size_t i = 0; line && best_score < 2 && (i < MAX_JOINED_LINES || best_score == 0); i++) {
        struct csv_place place = {.cursor = {line, 1}};
        size_t score = csv_choose_separator(&place, CSV_SEPARATORS, judge_format, row, format);
        char *end = strchr(line, '\n');
        if (score > best_score) {
            best = place;
            best_score = score;
            *text = score == 1 ? line : end ? end + 1 : NULL;
        }
        line = end ? end + 1 : NULL;
    }
    return best_score > 0 && judge_format(best, row, format) > 0;
}

static scast_status read_rows(struct sacct *out, struct source *source, struct csv_row *row,
                              const struct notes *notes, scast_error *err)
{
    struct sacct_format format;
    size_t left_out = 0;
    char *rest = source->content.bytes;
    replace_delimiter(rest);
    bool has_format = find_format(&format, &rest, row);
    for (char *line; has_format && (line = strsep(&rest, "\n"));) {
        if (strstr(line, "--") && !line[strspn(line, "- ")]) {
            format.ruler = format.separator == ' ' && format.has_header ? line : NULL;
            format.first_text = format.ruler ? NO_COLUMN : format.first_text; /* none can shift */
            continue;
        }
        struct sacct_row job;
        bool is_split = split_row(row, line, &rest, &format);
        if (is_split && !format.has_header && !fits_without_header(row))
            return FAIL(
                err, SCAST_EINPUT,
                "it has no header that names the job and its nodes, and its columns are not just "
                "those and the tasks; %s",
                HOW_TO_MAKE);
        enum row_use use = is_split ? read_shifted_job(&job, row, &format) : ROW_UNCLEAR;
        left_out += use == ROW_UNCLEAR;
        if (use != ROW_TAKEN)
            continue;
        if (out->count == MAX_TABLE_ROWS)
            return FAIL(err, SCAST_ELIMIT, "more than the limit of %d rows", MAX_TABLE_ROWS);
        TRY_MEMORY(array_reserve(&out->rows, &out->capacity, out->count + 1, sizeof job), err);
        out->rows[out->count++] = job;
    }
    if (out->count == 0)
        return FAIL(err, SCAST_EINPUT, "it lists no job with its nodes; %s", HOW_TO_MAKE);
    if (left_out > 0)
        note(notes, NOTE_WARNING,
             "%s: left out %zu row%s with no plain job id or no clear number of nodes. For whole "
             "ids, "
             "also of job arrays, %s",
             source->name.text, left_out, plural(left_out), HOW_TO_MAKE);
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
