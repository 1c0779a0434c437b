#include "table/column_types.h"

#include <string.h>

#include "table/cell_values.h"

/* No file system reaches this, and bytes a second usually do. */
static const double IMPOSSIBLE_MIB_S = 1e8;
/* A best run below this is more likely in GiB/s. */
static const double UNLIKELY_MIB_S = 20;

/* Columns that are not used only decide the wording of a notice. */
enum { ROWS_SEEN_OF_UNUSED = 100000 };

enum { MAX_FLAGS_SHOWN = 3 };

static void observe_number(struct column_stats *stats, const struct number *number,
                           const char *cell)
{
    stats->proves_point |= number->proves == MARK_POINT;
    stats->proves_comma |= number->proves == MARK_COMMA;
    stats->has_unit |= *number->rest != '\0';
    stats->has_plain_whole |= !number->doubtful_mark && !number->proves;
    if (number->doubtful_mark) {
        if (!stats->doubtful_mark)
            text_append(stats->doubtful_cell, NAME_SIZE, "%s", shown(cell).text);
        stats->doubtful_mark = number->doubtful_mark;
        stats->doubtful_fraction |= number->value != floor(number->value) && !*number->rest;
    }
    for (int comma = 0; comma < 2 && !*number->rest; comma++) {
        double value;
        number_resolve(&value, number, comma ? MARK_COMMA : MARK_POINT);
        stats->least[comma] = value < stats->least[comma] ? value : stats->least[comma];
        stats->most[comma] = value > stats->most[comma] ? value : stats->most[comma];
    }
}

static bool observe(struct column_stats *stats, const char *cell)
{
    if (!stats->many) {
        char key[NAME_SIZE] = "";
        size_t before = stats->texts.count;
        uint32_t number;
        bool fits = text_copy(key, NAME_SIZE, cell);
        if (fits && !keyset_add(&stats->texts, key, &number))
            return false;
        if (fits && stats->texts.count == before)
            return true;
        stats->many = !fits || stats->texts.count > FEW_VALUES;
    }
    struct number number;
    if (number_scan(&number, cell)) {
        observe_number(stats, &number, cell);
        stats->has_text |= *number.rest && unit_factor(QUANTITY_SIZE, number.rest) == 0;
    } else {
        stats->has_text |= !cell_is_missing(cell);
    }
    return true;
}

scast_status columns_survey(struct table_reader *r, scast_error *err)
{
    for (size_t i = 0; i < r->sheet.width; i++)
        r->columns[i].stats = (struct column_stats){.texts.key_size = NAME_SIZE,
                                                    .least = {HUGE_VAL, HUGE_VAL},
                                                    .most = {-HUGE_VAL, -HUGE_VAL}};
    for (;;) {
        TRY(table_reader_next(r, err));
        if (r->sheet.row->used == 0)
            return SCAST_OK;
        if (r->row_has_failed)
            continue;
        for (size_t i = 0; i < r->time_count; i++)
            date_order_observe(&r->date_order, cell_text(r, r->times[i]));
        for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++)
            if ((column->role != NO_ROLE || r->rows <= ROWS_SEEN_OF_UNUSED) &&
                !observe(&column->stats, cell_text(r, column)))
                return FAIL_MEMORY(err);
    }
}

static bool is_category(const struct table_reader *r, size_t role)
{
    return role < MAX_FEATURES && r->schema->features[role].kind == KIND_CATEGORY;
}

static bool is_origin(size_t role)
{
    return role >= ROLE_FILESYSTEM && role <= ROLE_MECHANISM;
}

static bool is_numeric(const struct table_reader *r, size_t role)
{
    return role != NO_ROLE && !is_category(r, role) && !is_origin(role);
}

static void decide_feature_kinds(struct table_reader *r)
{
    for (size_t f = STANDARD_FEATURES; r->kind_is_known && f < r->schema->count; f++) {
        double number;
        bool text = r->of_role[f]
                        ? r->of_role[f]->stats.has_text
                        : r->preset[f] && !quantity_parse(&number, QUANTITY_SIZE, r->preset[f]);
        if (!r->kind_is_known[f] && text)
            r->schema->features[f].kind = KIND_CATEGORY;
        r->kind_is_known[f] = true;
    }
}

static enum decimal_mark proven_mark(bool point, bool comma)
{
    return point == comma ? MARK_UNKNOWN : point ? MARK_POINT : MARK_COMMA;
}

static enum decimal_mark mark_of_file(const struct table_reader *r)
{
    bool point = false;
    bool comma = false;
    for (const struct column *c = r->columns; c < r->columns + r->sheet.width; c++) {
        point |= is_numeric(r, c->role) && c->stats.proves_point;
        comma |= is_numeric(r, c->role) && c->stats.proves_comma;
    }
    return proven_mark(point, comma);
}

/* How to read "1.234" and "1,234": by the column's other numbers, else by the file's. */
static enum decimal_mark mark_of_column(const struct table_reader *r, const struct column *column)
{
    const struct column_stats *stats = &column->stats;
    if (r->options->decimal)
        return r->options->decimal;
    if (stats->proves_point || stats->proves_comma)
        return proven_mark(stats->proves_point, stats->proves_comma);
    if (mark_of_file(r))
        return mark_of_file(r);
    bool must_be_whole = role_is_size(column->role) ? column->factor <= 1
                                                    : role_quantity(column->role) == QUANTITY_NONE;
    if (must_be_whole && !column->heading.transform && stats->doubtful_fraction)
        return stats->doubtful_mark == '.' ? MARK_COMMA : MARK_POINT;
    /* Three decimals throughout is what printf writes; semicolons speak for a decimal comma. */
    char separator = r->sheet.separator;
    bool printed = separator == ',' || (separator != ';' && !stats->has_plain_whole);
    return stats->doubtful_mark == '.' && printed ? MARK_POINT : MARK_UNKNOWN;
}

static void decide_levels(struct table_reader *r, struct column *column)
{
    const struct column_stats *stats = &column->stats;
    const struct feature_type *type = &r->schema->features[column->role];
    char unknown[128] = "";
    char flags[512] = "";
    size_t count = 0;
    for (size_t i = 0; i < stats->texts.count; i++) {
        const char *text = (const char *)stats->texts.keys + i * NAME_SIZE;
        double level;
        if (cell_convert(&level, r, column->role, column, text, NULL) == SCAST_OK)
            continue;
        if (!cell_is_number(text))
            return; /* not a code but a stray word, which is reported with its line */
        text_list(unknown, sizeof unknown, shown(text).text);
        struct phrase flag = cell_suggest_meaning(r, column, text);
        if (++count <= MAX_FLAGS_SHOWN + 1)
            text_append(flags, sizeof flags,
                        count > MAX_FLAGS_SHOWN ? " and so on%.0s" : " --value %s", flag.text);
    }
    column->is_unsettled = count > 0;
    if (count > 0)
        table_problem(r, "column '%s' has the code%s %s; say what each means (%s) with%s",
                      column->name.text, plural(count), unknown, levels_shown(type).text, flags);
}

static bool is_too_small_for_bytes(size_t role, double least, double most)
{
    if (role == FEATURE_REQSIZE)
        return most < 4 * KIB || (least < 512 && most < 64 * KIB);
    if (role == FEATURE_TOTALDATA)
        return most < MIB;
    return role == ROLE_STRIPE_SIZE && least < 4 * KIB;
}

static void check_magnitude(struct table_reader *r, const struct column *column)
{
    size_t role = column->role;
    enum transform transform = column->heading.transform;
    double least = transform_undo(transform, column->stats.least[column->mark == MARK_COMMA]);
    double most = transform_undo(transform, column->stats.most[column->mark == MARK_COMMA]);
    const char *undone = transform ? ", with the logarithm undone," : "";
    if (column->factor > 0 || !(most > 0) || !r->has_results ||
        (r->units && role == r->result_role))
        return;
    if (is_too_small_for_bytes(role, least, most))
        table_problem(
            r,
            "column '%s'%s runs from %g to %g with no unit, which is too small for bytes; give the "
            "unit (B, KiB, MiB, GiB), such as --column %s",
            column->name.text, undone, least, most,
            table_suggest_column(r, role, column, role == FEATURE_TOTALDATA ? "MiB" : "KiB").text);
    else if (role == ROLE_BANDWIDTH && most > IMPOSSIBLE_MIB_S)
        table_problem(
            r,
            "column '%s'%s reaches %g with no unit, which is too large for MiB/s; give the unit, "
            "such as --column %s",
            column->name.text, undone, most, table_suggest_column(r, role, column, "B/s").text);
    else if (role == ROLE_BANDWIDTH && most == 1 && least < 1 && !transform)
        table_problem(
            r,
            "column '%s' has no unit and reaches exactly 1, as normalized values do. Give "
            "the measured ones, or, if these are, their unit, as in --column %s",
            column->name.text,
            shown_as_argument(phrase_of("bandwidth=%s:GiB/s", column->name.text).text).text);
    else if (role == ROLE_BANDWIDTH && most < UNLIKELY_MIB_S &&
             !r->of_role[ROLE_MECHANISM]) /* with that column, calibrate wrote it */
        note(r->notes, NOTE_WARNING,
             "%s: column '%s' has no unit and is read as MiB/s, but reaches only %g. If that is "
             "wrong, so is every bandwidth shown; give the unit, such as --column %s, or, for "
             "logarithms, log10(B/s)",
             r->name.text, column->name.text, most,
             shown_as_argument(phrase_of("bandwidth=%s:GiB/s", column->name.text).text).text);
}

/* A table that was prepared for machine learning may no longer hold what was measured. */
static bool check_transform(struct table_reader *r, const struct column *column)
{
    const char *name = column->name.text;
    enum transform transform = column->heading.transform;
    struct phrase flag = phrase_of("%s=%s:", role_name(column->role, r->schema), name);
    if (transform == TRANSFORM_SOME_LOG) {
        table_problem(r,
                      "column '%s' seems to hold logarithms, and does not say of which base; add "
                      "log10, log2 or ln, as in --column %s, or a unit if it holds none",
                      name, shown_as_argument(phrase_of("%slog10", flag.text).text).text);
        remedy_add_rule(r->options->remedies, RULE_COLUMN, (struct remedy){flag, "BASE", "ln"});
    } else if (transform == TRANSFORM_RESCALED) {
        table_problem(r,
                      "column '%s' seems to be normalized or scaled, which cannot be undone; give "
                      "the measured values, or, if these are, their unit with --column %s",
                      name, shown_as_argument(phrase_of("%sUNIT", flag.text).text).text);
    } else if (r->negative_line && column->role == r->result_role) {
        table_problem(r,
                      "column '%s' has a negative fraction on line %zu, as z-scores and logarithms "
                      "do; give the measured values, or name the logarithm, as in --column %s",
                      name, r->negative_line,
                      shown_as_argument(phrase_of("%slog10", flag.text).text).text);
    } else {
        return true;
    }
    return false;
}

static void decide_numbers(struct table_reader *r, struct column *column)
{
    static const char *const usual_units[] = {
        [QUANTITY_SIZE] = "MiB", [QUANTITY_BANDWIDTH] = "MiB/s", [QUANTITY_TIME] = "s"};
    enum quantity quantity = role_quantity(column->role);
    const char *unit = column->heading.unit;
    size_t problems = r->problem_count;
    column->factor = unit_factor(quantity, unit);
    column->is_exact = (!r->path || r->tool) && quantity == QUANTITY_SIZE && column->factor <= 1;
    bool matters = column->role < STANDARD_FEATURES || column->role >= MAX_FEATURES;
    if (!matters)
        column->heading.transform = NOT_TRANSFORMED;
    if (matters && quantity != QUANTITY_NONE && *unit && column->factor == 0) {
        struct phrase flag =
            phrase_of("%s=%s:", role_name(column->role, r->schema), column->name.text);
        table_problem(r, "column '%s': '%s' is no known unit; give one (%s) with --column %s",
                      column->name.text, shown(unit).text, unit_examples(quantity),
                      shown_as_argument(phrase_of("%sUNIT", flag.text).text).text);
        remedy_add_rule(r->options->remedies, RULE_COLUMN,
                        (struct remedy){flag, "UNIT", usual_units[quantity]});
    }
    column->mark = mark_of_column(r, column);
    if (column->stats.doubtful_mark && column->mark == MARK_UNKNOWN) {
        table_problem(
            r,
            "column '%s': '%s' may have a decimal mark or a thousands mark; say which is the "
            "decimal mark with --decimal point or --decimal comma",
            column->name.text, column->stats.doubtful_cell);
        remedy_add_decimal(r->options->remedies,
                           r->sheet.separator == ';' ? MARK_COMMA : MARK_POINT);
    } else if (r->problem_count == problems && check_transform(r, column)) {
        check_magnitude(r, column);
    }
    column->is_unsettled = r->problem_count > problems;
}

static void decide_presets(struct table_reader *r)
{
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        scast_error cause;
        r->preset_value[role] = NAN;
        if (r->preset[role] && !is_origin(role) && role != ROLE_TIME &&
            cell_convert(&r->preset_value[role], r, role, NULL, r->preset[role], &cause) !=
                SCAST_OK)
            table_problem(r, "--set %s: %s", role_name(role, r->schema), cause.text);
    }
    const char *time = r->preset[ROLE_TIME];
    if (time && !is_known(r->preset_value[ROLE_TIME] = date_parse(time, &(struct date_order){0})))
        table_problem(r, "--set time: '%s' is no date such as 2026-03-01", shown(time).text);
}

/* Finished jobs often leave a feature unknown, so there an empty column is no sign of a mistake. */
static void warn_of_empty_columns(const struct table_reader *r)
{
    if (r->is_of_production)
        return;
    for (const struct column *c = r->columns; c < r->columns + r->sheet.width; c++) {
        bool has_number = c->stats.has_plain_whole || c->stats.doubtful_mark ||
                          c->stats.proves_point || c->stats.proves_comma;
        if (c->role < MAX_FEATURES && r->rows > 0 && !c->stats.has_text && !has_number &&
            !r->preset[c->role])
            note(r->notes, r->has_results ? NOTE_WARNING : NOTE_NOTICE,
                 "%s: column '%s' has no values", r->name.text, c->name.text);
    }
}

static bool holds_units(const struct column_stats *stats, enum quantity quantity)
{
    bool any = false;
    for (size_t i = 0; i < stats->texts.count; i++) {
        const char *text = (const char *)stats->texts.keys + i * NAME_SIZE;
        if (*text && unit_factor(quantity, text) == 0)
            return false;
        any |= strlen(text) > 1 || (*text && quantity == QUANTITY_TIME); /* "B" may be a label */
    }
    return any && !stats->many;
}

/* A column of units serves the result. To ignore any other would make a wrong figure. */
static void decide_unit_columns(struct table_reader *r)
{
    const struct column *result = r->has_results ? r->of_role[r->result_role] : NULL;
    for (struct column *c = r->columns; c < r->columns + r->sheet.width; c++) {
        if (c->role != NO_ROLE || c->dismissed)
            continue;
        bool of_size = holds_units(&c->stats, QUANTITY_SIZE);
        bool of_result = result && holds_units(&c->stats, role_quantity(result->role));
        if (of_result && !of_size && !r->units && !result->heading.unit[0] &&
            !result->stats.has_unit) {
            r->units = c;
            c->dismissed = true;
        } else if (of_size || of_result) {
            table_problem(
                r,
                "column '%s' has units, and it is not clear of what; write them into the cells "
                "that they belong to, or give one with --column ROLE=NAME:UNIT, and add --ignore "
                "%s",
                c->name.text, shown_as_argument(c->name.text).text);
        }
    }
}

void columns_decide_types(struct table_reader *r)
{
    decide_feature_kinds(r);
    decide_unit_columns(r);
    for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++)
        if (is_numeric(r, column->role))
            decide_numbers(r, column);
        else if (is_category(r, column->role) && !feature_is_open(column->role))
            decide_levels(r, column);
    decide_presets(r);
    warn_of_empty_columns(r);
}
