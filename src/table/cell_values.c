#include "table/cell_values.h"

#include <string.h>

#include "data/layout.h"

/* Wide enough for any run, and narrow enough that no ratio of results overflows. */
static const double MIN_RESULT = 1e-9;
static const double MAX_RESULT = 1e12;

static scast_status read_number(double *out, size_t role, const struct column *column,
                                const char *text, scast_error *err)
{
    enum quantity quantity = role_quantity(role);
    /* A column with ambiguous numbers and no known mark was refused before. */
    if (quantity_read(out, quantity, text, column && column->mark ? column->mark : MARK_POINT,
                      column && column->factor > 0 ? column->factor : 1))
        return SCAST_OK;
    if (quantity == QUANTITY_NONE || !cell_is_number(text))
        return FAIL(err, SCAST_EINPUT, "'%s' is not a number", shown(text).text);
    return FAIL(err, SCAST_EINPUT, "'%s' is not a number with a unit such as %s", shown(text).text,
                unit_examples(quantity));
}

static scast_status read_count(double *out, const struct table_reader *r, size_t role,
                               const struct column *column, const char *text, scast_error *err)
{
    *out = ALL_TARGETS;
    if (!word_in(folded(text).text, "all max"))
        TRY(read_number(out, role, column, text, err));
    if (*out == ALL_TARGETS && r->options->all_targets == 0)
        return FAIL(err, SCAST_EINPUT,
                    "'%s' means all of them, and the table does not say how many that is; give "
                    "the number with --targets N",
                    shown(text).text);
    if (*out == ALL_TARGETS)
        *out = (double)r->options->all_targets;
    if (*out == 0 && role == ROLE_TARGETS)
        return FAIL(
            err, SCAST_EINPUT,
            "a count of 0 means the default of the day; say what that was with "
            "--value ost_number:0=N, or, if these are I/O nodes, use --column io_nodes=NAME");
    if (*out < 0 || *out != floor(*out))
        return FAIL(err, SCAST_EINPUT, "'%s' is not a count", shown(text).text);
    if (*out > MAX_COUNT)
        return FAIL(err, SCAST_ELIMIT, "a count of %g is past the limit of %d", *out, MAX_COUNT);
    return SCAST_OK;
}

static scast_status read_level(double *out, struct table_reader *r, size_t role,
                               const struct column *column, const char *text, scast_error *err)
{
    double yes;
    if (column && column->heading.yes &&
        level_parse(&yes, r->schema, FEATURE_COLLECTIVE, text, NULL) == SCAST_OK)
        text = yes != 0 ? column->heading.yes : column->heading.no;
    scast_status status = level_parse(out, r->schema, role, text, err);
    if (status == SCAST_EINPUT && err && column)
        text_append(
            err->text, sizeof err->text,
            "; say which it is with --value %s, or leave the column out with --ignore %s",
            shown_as_argument(phrase_of("%s:%s=MEANING", role_name(role, r->schema), text).text)
                .text,
            shown_as_argument(column->name.text).text);
    return status;
}

scast_status cell_convert(double *out, struct table_reader *r, size_t role,
                          const struct column *column, const char *text, scast_error *err)
{
    enum feature_kind kind = role == ROLE_PPN      ? KIND_WHOLE
                             : role < MAX_FEATURES ? r->schema->features[role].kind
                                                   : KIND_SIZE;
    /* In a site's own category, "none" is a value like any other. */
    bool is_own_word =
        role >= STANDARD_FEATURES && kind == KIND_CATEGORY && text_same_but_for_case(text, "none");
    *out = NAN;
    if (cell_is_missing(text) && !is_own_word)
        return SCAST_OK;
    if (kind == KIND_CATEGORY)
        return read_level(out, r, role, column, text, err);
    if (role == ROLE_TARGETS || role == ROLE_IO_NODES)
        return read_count(out, r, role, column, text, err);
    TRY(read_number(out, role, column, text, err));
    if (role != ROLE_BANDWIDTH && role != ROLE_RUNTIME)
        return feature_check_number(out, kind, err);
    if (*out != 0 && !(*out >= MIN_RESULT && *out <= MAX_RESULT))
        return FAIL(err, SCAST_ELIMIT, "'%s' is outside the limits of %g to %g", shown(text).text,
                    MIN_RESULT, MAX_RESULT);
    return SCAST_OK;
}

scast_status table_read_value(double *out, struct table_reader *r, size_t role, scast_error *err)
{
    struct column *column = r->of_role[role];
    *out = r->preset_value[role];
    if (!column)
        return SCAST_OK;
    const char *text = cell_text(r, column);
    uint32_t number = column_text_index(&column->stats, text);
    if (!column->is_converted[number]) {
        scast_status status = cell_convert(&column->converted[number], r, role, column, text, err);
        if (status != SCAST_OK) {
            error_prefix(err, "line %zu, column '%s': ", r->sheet.row->line, column->name.text);
            return status;
        }
        column->is_converted[number] = number < FEW_VALUES;
    }
    if (is_known(column->converted[number]))
        *out = column->converted[number];
    if (!r->units || role != r->result_role)
        return SCAST_OK;
    *out *= unit_factor(role_quantity(role), r->sheet.row->cells[r->units - r->columns]);
    if (!(*out >= MIN_RESULT && *out <= MAX_RESULT))
        return FAIL(err, SCAST_EINPUT, "line %zu: column '%s' gives no unit, or no likely one",
                    r->sheet.row->line, r->units->name.text);
    return SCAST_OK;
}

static scast_status check_file_size(const struct table_reader *r, const struct pattern *pattern,
                                    scast_error *err)
{
    const struct column *column = r->of_role[FEATURE_TOTALDATA];
    if (!column || column->heading.certainty != LOOSE_NAME ||
        pattern->value[FEATURE_FILESTRATEGY] != FILE_PER_PROCESS ||
        !strstr(folded(column->name.text).text, "filesize"))
        return SCAST_OK;
    return FAIL(err, SCAST_EINPUT,
                "line %zu has a file for each process, so '%s' may be one file's size or the "
                "total. If it is the total, say so with --column %s; else use --ignore %s",
                r->sheet.row->line, column->name.text,
                shown_as_argument(phrase_of("totaldata=%s", column->name.text).text).text,
                shown_as_argument(column->name.text).text);
}

scast_status table_read_pattern(struct pattern *out, struct table_reader *r, scast_error *err)
{
    *out = pattern_unknown();
    for (size_t f = 0; f < r->schema->count; f++)
        TRY(table_read_value(&out->value[f], r, f, err));
    TRY(check_file_size(r, out, err));
    double ppn;
    TRY(table_read_value(&ppn, r, ROLE_PPN, err));
    scast_error cause;
    if (is_known(ppn) && pattern_apply_ppn(out, ppn, &cause) != SCAST_OK)
        return FAIL(err, SCAST_EINPUT,
                    "line %zu: %s; leave the wrong column out with --ignore NAME",
                    r->sheet.row->line, cause.text);
    if (pattern_check(out, NULL) == SCAST_OK)
        return SCAST_OK;
    const struct column *procs = r->of_role[FEATURE_PROCS];
    return FAIL(
        err, SCAST_EINPUT,
        "line %zu has %.0f procs on %.0f nodes, so procs cannot be the total; if it is "
        "per node, say so with --column %s",
        r->sheet.row->line, out->value[FEATURE_PROCS], out->value[FEATURE_NODES],
        shown_as_argument(phrase_of("ppn=%s", procs ? procs->name.text : "NAME").text).text);
}
