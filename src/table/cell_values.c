#include "table/cell_values.h"

#include <string.h>

#include "data/layout.h"

/* Wide enough for any run, and narrow enough that no ratio of results overflows. */
static const double MIN_RESULT = 1e-9;
static const double MAX_RESULT = 1e12;

/* A setting gets back the round value that its logarithm was rounded from: 0.602 stands for 4. */
static double undo_logarithm(const struct column *column, double logarithm, const char *text)
{
    enum transform transform = column->heading.transform;
    double value = transform_undo(transform, logarithm);
    const char *mark = strpbrk(text, ".,");
    if (role_is_result(column->role) || !(value > 0))
        return value;
    double decimals = mark ? (double)strspn(mark + 1, "0123456789") : 0;
    double slack = larger(pow(10, -larger(decimals, 1)) / 2, 1e-9);
    double candidates[] = {exp2(round(log2(value))), round(value)};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i] >= transform_undo(transform, logarithm - slack) &&
            candidates[i] <= transform_undo(transform, logarithm + slack))
            return candidates[i];
    return value;
}

/* The last number in the last two names of a path, as in "/scratch/dir_4/file"; else "". */
static struct phrase count_in_path(const char *text)
{
    const char *end = text + strlen(text);
    for (int slashes = 0; end > text && !is_digit(end[-1]) && slashes < 2; end--)
        slashes += end[-1] == '/';
    const char *start = end;
    while (start > text && is_digit(start[-1]) && (*end != '/' || !strchr(end + 1, '/')))
        start--;
    start += strspn(start, "0");
    return phrase_of("%.*s", start < end && end - start <= 4 ? (int)(end - start) : 0, start);
}

struct phrase cell_suggest_meaning(const struct table_reader *r, const struct column *column,
                                   const char *text)
{
    size_t role = column->role;
    struct remedy remedy = {phrase_of("%s:%s=", role_name(role, r->schema), text), "N", "1"};
    struct phrase meaning = {""};
    if (role < MAX_FEATURES) {
        const struct feature_type *type = &r->schema->features[role];
        size_t named = 0;
        for (size_t i = 0; i < type->level_count; i++)
            if (text_has_word(text, type->levels[i]))
                meaning = phrase_of("%s", named++ ? "" : type->levels[i]);
        remedy = (struct remedy){remedy.text, "MEANING", type->levels[0]};
    } else if (!cell_is_number(text)) {
        meaning = count_in_path(text);
    }
    if (*meaning.text)
        remedy = (struct remedy){.text = phrase_of("%s%s", remedy.text.text, meaning.text)};
    remedy_add_rule(r->options->remedies, RULE_VALUE, remedy);
    return shown_as_argument(
        phrase_of("%s%s", remedy.text.text, remedy.blank ? remedy.blank : "").text);
}

static scast_status read_number(double *out, size_t role, const struct column *column,
                                const char *text, scast_error *err)
{
    enum quantity quantity = role_quantity(role);
    /* A column with ambiguous numbers and no known mark was refused before. */
    enum decimal_mark mark = column && column->mark ? column->mark : MARK_POINT;
    double factor = column && column->factor > 0 ? column->factor : 1;
    if (column && column->heading.transform) {
        if (!quantity_read(out, QUANTITY_NONE, text, mark, 1))
            return FAIL(err, SCAST_EINPUT, "'%s' is not a logarithm", shown(text).text);
        *out = undo_logarithm(column, *out, text) * factor;
        return SCAST_OK;
    }
    if (!column || column->is_exact ? quantity_parse(out, quantity, text)
                                    : quantity_read(out, quantity, text, mark, factor))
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
    bool means_all = word_in(folded(text).text, "all max");
    if (!means_all && column && err && !cell_is_number(text))
        return FAIL(err, SCAST_EINPUT,
                    "'%s' is not a number; say which count it stands for with --value %s",
                    shown(text).text, cell_suggest_meaning(r, column, text).text);
    if (!means_all)
        TRY(read_number(out, role, column, text, err));
    if (err && *out == ALL_TARGETS && r->options->all_targets == 0)
        remedy_add_all_targets(r->options->remedies);
    if (err && *out == 0 && role == ROLE_TARGETS && column)
        cell_suggest_meaning(r, column, text);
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
        text_append(err->text, sizeof err->text,
                    "; say which it is with --value %s, or leave the column out with --ignore %s",
                    cell_suggest_meaning(r, column, text).text,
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
    if (!column || column->heading.certainty > LOOSE_NAME ||
        pattern->value[FEATURE_FILESTRATEGY] != FILE_PER_PROCESS ||
        !strstr(folded(column->name.text).text, "filesize"))
        return SCAST_OK;
    if (err)
        remedy_add_rule(r->options->remedies, RULE_IGNORE, (struct remedy){.text = column->name});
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
    bool disagree = is_known(ppn) && pattern_apply_ppn(out, ppn, &cause) != SCAST_OK;
    if (disagree && err && r->of_role[ROLE_PPN])
        remedy_add_rule(r->options->remedies, RULE_IGNORE,
                        (struct remedy){.text = r->of_role[ROLE_PPN]->name});
    if (disagree)
        return FAIL(err, SCAST_EINPUT,
                    "line %zu: %s; leave the wrong column out with --ignore NAME",
                    r->sheet.row->line, cause.text);
    if (pattern_check(out, NULL) == SCAST_OK)
        return SCAST_OK;
    const struct column *procs = r->of_role[FEATURE_PROCS];
    return FAIL(err, SCAST_EINPUT,
                "line %zu has %.0f procs on %.0f nodes, so procs cannot be the total; if it is "
                "per node, say so with --column %s",
                r->sheet.row->line, out->value[FEATURE_PROCS], out->value[FEATURE_NODES],
                procs && err ? table_suggest_column(r, ROLE_PPN, procs, "").text : "ppn=NAME");
}

/* The first line on which a column, or else the pattern as a whole, is wrong. */
struct wrong_cells {
    scast_error first;
    size_t lines;
};

static void count_wrong(struct wrong_cells *wrong, const scast_error *cause)
{
    if (wrong->lines++ == 0)
        wrong->first = *cause;
}

void table_check_cells(struct table_reader *r)
{
    struct wrong_cells *wrong = ARENA_NEW(&r->arena, struct wrong_cells, ROLE_COUNT + 2);
    scast_error cause;
    sheet_rewind(&r->sheet);
    for (const char *before = NULL; wrong && r->sheet.cursor.at != before;) {
        before = r->sheet.cursor.at;
        if (table_reader_next(r, &cause) != SCAST_OK) {
            count_wrong(&wrong[ROLE_COUNT + 1], &cause);
            if (r->sheet.row->used == 0 || cause.code != SCAST_EINPUT)
                break;
            continue;
        }
        if (r->sheet.row->used == 0)
            break;
        bool is_sound = !r->row_has_failed;
        for (size_t role = 0; role < ROLE_COUNT && !r->row_has_failed; role++) {
            const struct column *column = r->of_role[role];
            double value;
            if (!column || (role >= ROLE_FILESYSTEM && role <= ROLE_TIME))
                continue;
            bool is_wrong =
                !column->is_unsettled && table_read_value(&value, r, role, &cause) != SCAST_OK;
            if (is_wrong)
                count_wrong(&wrong[role], &cause);
            is_sound &= role > ROLE_PPN || !(is_wrong || column->is_unsettled);
        }
        struct pattern pattern;
        if (is_sound && table_read_pattern(&pattern, r, &cause) != SCAST_OK)
            count_wrong(&wrong[ROLE_COUNT], &cause);
    }
    for (size_t i = 0; wrong && i < ROLE_COUNT + 2; i++) {
        size_t more = wrong[i].lines - 1;
        if (wrong[i].lines > 0)
            table_problem(r, "%s%s", wrong[i].first.text,
                          more ? phrase_of(" (and %zu more line%s)", more, plural(more)).text : "");
    }
}
