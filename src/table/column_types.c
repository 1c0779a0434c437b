/* Decides what each column's values mean. Where that would be a guess, it asks the user. */
#include <string.h>

#include "table/reading.h"

/* No file system reaches this, and bytes a second usually do. */
static const double IMPOSSIBLE_MIB_S = 1e8;
/* A best run below this is more likely in GiB/s. */
static const double UNLIKELY_MIB_S = 20;

static bool is_category(const struct reading *r, size_t role)
{
    return role < MAX_FEATURES && r->schema->features[role].kind == KIND_CATEGORY;
}

static bool is_origin(size_t role)
{
    return role >= ROLE_FILESYSTEM && role <= ROLE_MECHANISM;
}

static bool is_numeric(const struct reading *r, size_t role)
{
    return role != NO_ROLE && !is_category(r, role) && !is_origin(role);
}

/* The argument of a --column that names this column, ready to paste. */
static struct phrase column_flag(const struct reading *r, const struct column *column,
                                 const char *unit)
{
    return shown_as_argument(
        phrase_of("%s=%s:%s", role_name(column->role, r->schema), column_name(r, column).text, unit)
            .text);
}

static void settle_feature_kinds(struct reading *r)
{
    for (size_t f = STANDARD_FEATURES; r->kind_is_known && f < r->schema->count; f++) {
        double number;
        bool text = r->of_role[f]
                        ? r->of_role[f]->profile.has_text
                        : r->preset[f] && !quantity_parse(&number, QUANTITY_SIZE, r->preset[f]);
        if (!r->kind_is_known[f] && text)
            r->schema->features[f].kind = KIND_CATEGORY;
        r->kind_is_known[f] = true;
    }
}

static void settle_unit(struct reading *r, struct column *column)
{
    enum quantity quantity = role_quantity(column->role);
    const char *unit = column->heading.unit;
    column->worth = unit_worth(quantity, unit);
    bool matters = column->role < STANDARD_FEATURES || column->role >= MAX_FEATURES;
    if (matters && quantity != QUANTITY_NONE && *unit && column->worth == 0)
        doubt(r, "column '%s': '%s' is no known unit; give one (%s) with --column %s",
              column_name(r, column).text, shown(unit).text, unit_examples(quantity),
              column_flag(r, column, "UNIT").text);
}

static enum decimal_mark proven_mark(bool point, bool comma)
{
    return point == comma ? MARK_UNKNOWN : point ? MARK_POINT : MARK_COMMA;
}

static enum decimal_mark mark_of_file(const struct reading *r)
{
    bool point = false;
    bool comma = false;
    for (const struct column *c = r->columns; c < r->columns + r->sheet.width; c++) {
        point |= is_numeric(r, c->role) && c->profile.proves_point;
        comma |= is_numeric(r, c->role) && c->profile.proves_comma;
    }
    return proven_mark(point, comma);
}

/* How to read "1.234" and "1,234": by the column's other numbers, else by the file's. */
static enum decimal_mark mark_of_column(const struct reading *r, const struct column *column)
{
    const struct column_stats *profile = &column->profile;
    if (r->options->decimal)
        return r->options->decimal;
    if (profile->proves_point || profile->proves_comma)
        return proven_mark(profile->proves_point, profile->proves_comma);
    if (mark_of_file(r))
        return mark_of_file(r);
    bool is_size = column->role == FEATURE_REQSIZE || column->role == FEATURE_TOTALDATA ||
                   column->role == ROLE_STRIPE_SIZE;
    bool must_be_whole =
        is_size ? column->worth <= 1 : role_quantity(column->role) == QUANTITY_NONE;
    if (must_be_whole && profile->doubtful_fraction)
        return profile->doubtful_mark == '.' ? MARK_COMMA : MARK_POINT;
    /* Three decimals throughout is what printf writes; semicolons speak for a decimal comma. */
    char separator = r->sheet.separator;
    bool printed = separator == ',' || (separator != ';' && !profile->has_plain_whole);
    return profile->doubtful_mark == '.' && printed ? MARK_POINT : MARK_UNKNOWN;
}

static void settle_levels(struct reading *r, const struct column *column)
{
    const struct column_stats *profile = &column->profile;
    const struct feature_type *type = &r->schema->features[column->role];
    char unknown[128] = "";
    char flags[512] = "";
    size_t count = 0;
    for (size_t i = 0; i < profile->texts.count && count < 3; i++) {
        const char *text = (const char *)profile->texts.keys + i * NAME_SIZE;
        double level;
        if (convert_text(&level, r, column->role, column, text, NULL) == SCAST_OK)
            continue;
        if (!cell_is_number(text))
            return; /* not a code but a stray word, which the second pass reports with its line */
        count++;
        text_list(unknown, sizeof unknown, shown(text).text);
        text_append(flags, sizeof flags, " --value %s",
                    shown_as_argument(phrase_of("%s:%s=MEANING", type->name, text).text).text);
    }
    if (count > 0)
        doubt(r, "column '%s' has the code%s %s; say what each means (%s) with%s",
              column_name(r, column).text, plural(count), unknown, levels_shown(type).text, flags);
}

static bool is_too_small_for_bytes(size_t role, double least, double most)
{
    if (role == FEATURE_REQSIZE)
        return most < 4 * KIB || (least < 512 && most < 64 * KIB);
    if (role == FEATURE_TOTALDATA)
        return most < MIB;
    return role == ROLE_STRIPE_SIZE && least < 4 * KIB;
}

static void check_magnitude(struct reading *r, const struct column *column)
{
    double least = column->profile.least[column->mark == MARK_COMMA];
    double most = column->profile.most[column->mark == MARK_COMMA];
    if (column->worth > 0 || !(most > 0) || !r->has_results ||
        (r->units && column->role == r->result_role))
        return;
    struct phrase name = column_name(r, column);
    if (is_too_small_for_bytes(column->role, least, most))
        doubt(r,
              "column '%s' runs from %g to %g with no unit, which is too small for bytes; give the "
              "unit (B, KiB, MiB, GiB), such as --column %s",
              name.text, least, most,
              column_flag(r, column, column->role == FEATURE_TOTALDATA ? "MiB" : "KiB").text);
    else if (column->role == ROLE_BANDWIDTH && most > IMPOSSIBLE_MIB_S)
        doubt(r,
              "column '%s' reaches %g with no unit, which is too large for MiB/s; give the unit, "
              "such as --column %s",
              name.text, most, column_flag(r, column, "B/s").text);
    else if (column->role == ROLE_BANDWIDTH && most < UNLIKELY_MIB_S &&
             !r->of_role[ROLE_MECHANISM]) /* with that column, calibrate wrote it */
        note(r->notes, NOTE_WARNING,
             "%s: column '%s' has no unit and is read as MiB/s, but reaches only %g. If that is "
             "wrong, so is every bandwidth shown; give the unit, such as --column %s",
             r->name.text, name.text, most, column_flag(r, column, "GiB/s").text);
}

static void settle_numbers(struct reading *r, struct column *column)
{
    column->mark = mark_of_column(r, column);
    if (column->profile.doubtful_mark && column->mark == MARK_UNKNOWN)
        doubt(r,
              "column '%s': '%s' may have a decimal mark or a thousands mark; say which is the "
              "decimal mark with --decimal point or --decimal comma",
              column_name(r, column).text, column->profile.doubtful_cell);
    else
        check_magnitude(r, column);
}

static void settle_presets(struct reading *r)
{
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        scast_error cause;
        r->preset_value[role] = NAN;
        if (r->preset[role] && !is_origin(role) && role != ROLE_TIME &&
            convert_text(&r->preset_value[role], r, role, NULL, r->preset[role], &cause) !=
                SCAST_OK)
            doubt(r, "--set %s: %s", role_name(role, r->schema), cause.text);
    }
}

static void warn_of_empty_columns(const struct reading *r)
{
    for (const struct column *c = r->columns; c < r->columns + r->sheet.width; c++) {
        bool has_number = c->profile.has_plain_whole || c->profile.doubtful_mark ||
                          c->profile.proves_point || c->profile.proves_comma;
        if (c->role < MAX_FEATURES && r->rows > 0 && !c->profile.has_text && !has_number &&
            !r->preset[c->role])
            note(r->notes, r->has_results ? NOTE_WARNING : NOTE_NOTICE,
                 "%s: column '%s' has no values", r->name.text, column_name(r, c).text);
    }
}

static bool holds_units(const struct column_stats *profile, enum quantity quantity)
{
    bool any = false;
    for (size_t i = 0; i < profile->texts.count; i++) {
        const char *text = (const char *)profile->texts.keys + i * NAME_SIZE;
        if (*text && unit_worth(quantity, text) == 0)
            return false;
        any |= strlen(text) > 1 || (*text && quantity == QUANTITY_TIME); /* "B" may be a label */
    }
    return any && !profile->many;
}

/* A column of units serves the result. To ignore any other would make a wrong figure. */
static void settle_unit_columns(struct reading *r)
{
    const struct column *result = r->has_results ? r->of_role[r->result_role] : NULL;
    for (struct column *c = r->columns; c < r->columns + r->sheet.width; c++) {
        if (c->role != NO_ROLE || c->dismissed)
            continue;
        bool of_size = holds_units(&c->profile, QUANTITY_SIZE);
        bool of_result = result && holds_units(&c->profile, role_quantity(result->role));
        if (of_result && !of_size && !r->units && !result->heading.unit[0] &&
            !result->profile.has_unit) {
            r->units = c;
            c->dismissed = true;
        } else if (of_size || of_result) {
            doubt(r,
                  "column '%s' has units, and it is not clear of what; write them into the cells "
                  "that they belong to, or give one with --column ROLE=NAME:UNIT, and add --ignore "
                  "%s",
                  column_name(r, c).text, shown_as_argument(column_name(r, c).text).text);
        }
    }
}

void settle_columns(struct reading *r)
{
    settle_feature_kinds(r);
    settle_unit_columns(r);
    for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++)
        if (is_numeric(r, column->role)) {
            settle_unit(r, column);
            settle_numbers(r, column);
        } else if (is_category(r, column->role) && !feature_is_open(column->role)) {
            settle_levels(r, column);
        }
    settle_presets(r);
    warn_of_empty_columns(r);
}
