#include "table/table_reader.h"

#include <string.h>

#include "table/totals.h"

void table_problem(struct table_reader *r, const char *format, ...)
{
    char problem[sizeof r->problems] = "\n  - ";
    va_list args;
    va_start(args, format);
    text_vappend(problem, sizeof problem, format, args);
    va_end(args);
    if (strstr(r->problems, problem))
        return; /* the columns of writes and of reads have most problems in common */
    r->problem_count++;
    size_t used = strlen(r->problems);
    r->problems_left_out += !text_copy(r->problems + used, sizeof r->problems - used, problem);
}

const char *table_columns_shown(struct table_reader *r)
{
    char list[1100] = "";
    for (size_t i = 0; i < r->sheet.width && !r->has_listed_columns; i++)
        if (*r->sheet.headings[i])
            text_list(list, sizeof list, shown(r->sheet.headings[i]).text);
    r->has_listed_columns = true;
    const char *text = *list ? arena_format(&r->arena, "; the columns are: %s", list) : NULL;
    return text ? text : "";
}

scast_status table_refuse(const struct table_reader *r, scast_error *err)
{
    if (r->problem_count == 1)
        return FAIL(err, SCAST_EINPUT, "%s", r->problems + strlen("\n  - "));
    return FAIL(err, SCAST_EINPUT, "%zu things need settling:%s%s", r->problem_count, r->problems,
                r->problems_left_out ? phrase_of("\n  - and %zu more", r->problems_left_out).text
                                     : "");
}

struct phrase table_suggest_column(const struct table_reader *r, size_t role,
                                   const struct column *column, const char *unit)
{
    /* A colon in the name would be taken for the start of a unit. */
    struct phrase name = strchr(column->name.text, ':')
                             ? phrase_of("%zu", (size_t)(column - r->columns) + 1)
                             : column->name;
    struct phrase text =
        phrase_of("%s=%s%s%s", role_name(role, r->schema), name.text, *unit ? ":" : "", unit);
    remedy_add_rule(r->options->remedies, RULE_COLUMN, (struct remedy){.text = text});
    return shown_as_argument(text.text);
}

uint32_t column_text_index(struct column_stats *stats, const char *text)
{
    char key[NAME_SIZE] = "";
    uint32_t number;
    bool found =
        !stats->many && text_copy(key, NAME_SIZE, text) && keyset_add(&stats->texts, key, &number);
    return found && number < FEW_VALUES ? number : FEW_VALUES;
}

/* Whether a cell is what a flag means: "1.0" is 1, and "Shared" is "shared". */
static bool cell_means(const char *cell, const char *wanted)
{
    double a;
    double b;
    if (quantity_parse(&a, QUANTITY_SIZE, cell) && quantity_parse(&b, QUANTITY_SIZE, wanted))
        return a == b;
    return text_same_but_for_case(cell, wanted);
}

const char *cell_text(const struct table_reader *r, const struct column *column)
{
    const char *cell = r->sheet.row->cells[column - r->columns];
    for (size_t i = 0; column->has_value_rules && i < r->rules->count; i++) {
        const struct rule *rule = &r->rules->list[i];
        if (rule->kind == RULE_VALUE && rule->role == column->role &&
            cell_means(cell, rule->name.text))
            return rule->value.text;
    }
    return cell;
}

const char *table_run_options(const struct table_reader *r)
{
    return r->run_options ? cell_text(r, r->run_options) : r->unlisted_options.text;
}

static const char FAILURES[] = "fail failed failure error timeout timedout killed cancelled "
                               "canceled aborted crashed oom outofmemory nodefail";

/* Several --only for one column are alternatives; for different columns all must hold. */
static bool passes_filters(const struct table_reader *r)
{
    for (size_t i = 0; i < r->rules->count; i++) {
        bool passes = r->filter_column[i] < 0;
        for (size_t j = 0; j < r->rules->count && !passes; j++)
            passes =
                r->filter_column[j] == r->filter_column[i] &&
                cell_means(r->sheet.row->cells[r->filter_column[j]], r->rules->list[j].value.text);
        if (!passes)
            return false;
    }
    return true;
}

static bool status_says_failed(const struct table_reader *r)
{
    const char *cell = r->status ? r->sheet.row->cells[r->status - r->columns] : "";
    struct number number;
    /* Under "status" a 1 could as well mean success. */
    if (number_scan(&number, cell))
        return r->status_is_exit_code && (number.value != 0 || strpbrk(number.rest, "123456789"));
    return word_in(folded(cell).text, FAILURES);
}

static bool has_failed(struct table_reader *r)
{
    const struct column *result = r->has_results ? r->of_role[r->result_role] : NULL;
    if (!result)
        return false;
    if (r->status && status_says_failed(r))
        return true;
    const char *cell = cell_text(r, result);
    if (*cell >= '1' && *cell <= '9')
        return false;
    struct number number;
    if (cell_is_missing(cell))
        return true;
    if (result->heading.transform || !number_scan(&number, cell))
        return false;
    if (number.value < 0 && number.value != floor(number.value) && !r->negative_line)
        r->negative_line = r->sheet.row->line;
    return number.value <= 0 && !strpbrk(number.rest, "123456789");
}

/* "Total" or "Mean" in a column where no value can be such a word. */
static bool is_summary(const struct table_reader *r)
{
    const struct csv_row *row = r->sheet.row;
    for (size_t i = 0; i < size_min(row->used, r->sheet.width); i++) {
        const struct column *column = &r->columns[i];
        bool is_free_text = (column->role >= STANDARD_FEATURES && column->role < MAX_FEATURES) ||
                            column == r->application || column == r->user;
        if (!is_letter(*row->cells[i]) || is_free_text || column->has_value_rules ||
            (column->role < STANDARD_FEATURES && i > 0 &&
             r->schema->features[column->role].kind == KIND_CATEGORY))
            continue;
        struct phrase word = folded(row->cells[i]);
        bool means_all = column->role == r->count_role && strcmp(word.text, "max") == 0;
        if (!means_all && totals_is_label(row->cells[i]))
            return true;
    }
    return false;
}

static bool is_remark(struct table_reader *r)
{
    const struct csv_row *row = r->sheet.row;
    if (!r->has_results)
        return false;
    if (row->used == 1 && !cell_is_number(row->cells[0]))
        return true;
    /* A summary follows what it sums up. If the first row has such a word, it is a label. */
    if (r->rows + r->failed_rows == 0) {
        r->has_summary_labels = is_summary(r);
        return false;
    }
    return !r->has_summary_labels && is_summary(r);
}

scast_status table_reader_next(struct table_reader *r, scast_error *err)
{
    const struct csv_row *row = r->sheet.row;
    if (r->sheet.rows_read == 0)
        r->rows = r->failed_rows = r->filtered_rows = r->remark_rows = 0;
    for (;;) {
        TRY(sheet_next(&r->sheet, err));
        if (row->used == 0)
            return SCAST_OK;
        bool wanted = passes_filters(r);
        if ((wanted || row->used == 1) && is_remark(r)) {
            const char *others = r->is_titled_reads ? "write writes" : "read reads";
            if (r->operation_is_assumed && row->used == 1 && text_has_word(row->cells[0], others))
                return FAIL(err, SCAST_EINPUT,
                            "line %zu, '%s', seems to begin a part with %s, but no column gives "
                            "the operation. Add one, or say what all runs are with --set "
                            "operation=%s",
                            row->line, shown(row->cells[0]).text, strchr(others, ' ') + 1,
                            r->preset[FEATURE_OPERATION]);
            if (r->remark_rows++ == 0)
                r->first_remark_line = row->line;
        } else if (!wanted) {
            r->filtered_rows++;
        } else {
            break;
        }
    }
    r->row_has_failed = has_failed(r);
    if (r->row_has_failed && r->failed_rows++ == 0)
        r->first_failed_line = row->line;
    if (!r->row_has_failed && row->count < r->sheet.width)
        return FAIL(err, SCAST_EINPUT,
                    "line %zu has %zu cell%s, but the header has %zu; mend the line or remove it",
                    row->line, row->count, plural(row->count), r->sheet.width);
    r->rows += !r->row_has_failed;
    return SCAST_OK;
}

void table_reader_free(struct table_reader *r)
{
    for (size_t i = 0; r->columns && i < r->sheet.width; i++) {
        keyset_free(&r->columns[i].stats.texts);
        keyset_free(&r->columns[i].pairs);
    }
    keyset_free(&r->groups);
    arena_free(&r->arena);
}
