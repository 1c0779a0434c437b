#include "table/records.h"

#include <string.h>

_Static_assert((int)MAX_RECORD_FIELDS <= (int)ROLE_COUNT, "each field stands in for a role");

enum { ROWS_SEARCHED_FOR_MARK = 10000 };

static struct phrase names_of(const struct records *r, bool only_required)
{
    struct phrase names = {""};
    for (size_t f = 0; f < r->field_count; f++)
        if (r->fields[f].is_required || !only_required)
            text_list(names.text, sizeof names.text, r->fields[f].name);
    return names;
}

/* The search for the header knows the names that --column gives, so the fields pose as those. */
static scast_status open_sheet(struct records *r, struct arena *arena, const char *text,
                               scast_error *err)
{
    struct schema *schema = ARENA_NEW(arena, struct schema, 1);
    struct rules rules = {.list = ARENA_NEW(arena, struct rule, r->field_count),
                          .count = r->field_count};
    TRY_MEMORY(!arena->failed, err);
    schema_init(schema);
    for (size_t f = 0; f < r->field_count; f++)
        rules.list[f] = (struct rule){
            .kind = RULE_COLUMN, .role = f, .name = phrase_of("%s", r->fields[f].name)};
    scast_status status = sheet_open(&r->sheet, arena, (struct csv_cursor){text, 1}, &r->options,
                                     &rules, schema, err);
    if (status == SCAST_EINPUT && !r->sheet.header_line && text[strspn(text, " \n")])
        return FAIL(err, SCAST_EINPUT, "there is no header. It needs a line with the columns %s",
                    names_of(r, true).text);
    return status;
}

/* The factor of a unit such as "(ms)"; 1 for none, and 0 for a wrong one. */
static double factor_of(const char *text, enum quantity quantity)
{
    text += strspn(text, "([ -");
    struct phrase unit = phrase_of("%.*s", (int)strcspn(text, ")]"), text);
    return *unit.text && quantity != QUANTITY_NONE ? unit_factor(quantity, unit.text) : 1;
}

static scast_status bind_column(struct records *r, size_t column, bool *is_used, scast_error *err)
{
    const char *heading = r->sheet.headings[column];
    size_t length = strcspn(heading, "([");
    struct phrase word = folded(phrase_of("%.*s", (int)length, heading).text);
    for (size_t f = 0; f < r->field_count && *word.text; f++) {
        const struct record_field *field = &r->fields[f];
        if (!heading_matches(word.text, field->name) &&
            !(field->spellings && word_in(word.text, field->spellings)))
            continue;
        if (r->column[f] >= 0)
            return FAIL(err, SCAST_EINPUT, "columns %d and %zu are both for %s; remove one",
                        r->column[f] + 1, column + 1, field->name);
        const char *unit = heading[length] ? heading + length : r->sheet.units[column];
        *is_used = true;
        r->column[f] = (int)column;
        r->factor[f] = factor_of(unit, field->quantity);
        if (r->factor[f] == 0)
            return FAIL(err, SCAST_EINPUT, "the unit of %s is '%s', and none such as %s",
                        field->name, shown(unit).text, unit_examples(field->quantity));
    }
    return SCAST_OK;
}

static scast_status bind_fields(struct records *r, const char *file, scast_error *err)
{
    char ignored[512] = "";
    for (size_t f = 0; f < r->field_count; f++)
        r->column[f] = -1;
    for (size_t column = 0; column < r->sheet.width; column++) {
        bool is_used = false;
        TRY(bind_column(r, column, &is_used, err));
        if (!is_used && *r->sheet.headings[column])
            text_list(ignored, sizeof ignored, shown(r->sheet.headings[column]).text);
    }
    struct phrase missing = {""};
    for (size_t f = 0; f < r->field_count; f++)
        if (r->column[f] < 0 && r->fields[f].is_required)
            text_list(missing.text, sizeof missing.text, r->fields[f].name);
    if (*missing.text)
        return FAIL(err, SCAST_EINPUT, "there is no column %s. Those of this table are %s",
                    missing.text, names_of(r, false).text);
    if (*ignored)
        note(r->notes, NOTE_WARNING, "%s: ignored the columns %s", file, ignored);
    return SCAST_OK;
}

/* The first number that can be read in only one way decides. Without one, the mark in a time such
 * as 1,234 is taken for a decimal mark. */
static enum decimal_mark find_decimal_mark(struct records *r)
{
    enum decimal_mark likely = MARK_UNKNOWN;
    while (r->sheet.rows_read < ROWS_SEARCHED_FOR_MARK && sheet_next(&r->sheet, NULL) == SCAST_OK &&
           r->sheet.row->used > 0)
        for (size_t f = 0; f < r->field_count; f++) {
            struct number number;
            if (r->fields[f].quantity == QUANTITY_NONE || !number_scan(&number, record_text(r, f)))
                continue;
            if (number.proves)
                return number.proves;
            if (!likely && r->fields[f].quantity == QUANTITY_TIME)
                likely = (enum decimal_mark)number.doubtful_mark;
        }
    return likely ? likely : r->sheet.separator == ';' ? MARK_COMMA : MARK_POINT;
}

static scast_status read_rows(struct records *r, struct arena *arena, const struct source *source,
                              record_taker *take, void *context, scast_error *err)
{
    TRY(open_sheet(r, arena, source->content.bytes, err));
    TRY(bind_fields(r, source->name.text, err));
    if (!r->options.decimal)
        r->options.decimal = find_decimal_mark(r);
    sheet_rewind(&r->sheet);
    for (;;) {
        TRY(sheet_next(&r->sheet, err));
        if (r->sheet.row->used == 0)
            return SCAST_OK;
        scast_status status = take(context, r, err);
        if (status != SCAST_OK) {
            error_prefix(err, "line %zu: ", r->sheet.row->line);
            return status == SCAST_EINVAL ? SCAST_EINPUT : status;
        }
    }
}

scast_status records_read(struct records *records, const char *path, record_taker *take,
                          void *context, scast_error *err)
{
    struct source source;
    struct arena arena = {0};
    scast_status status = source_load(&source, path, records->options.encoding, err);
    if (status == SCAST_OK)
        status = read_rows(records, &arena, &source, take, context, err);
    arena_free(&arena);
    return source_finish(&source, status, err);
}

const char *record_text(const struct records *records, size_t field)
{
    return records->column[field] < 0 ? "" : records->sheet.row->cells[records->column[field]];
}

scast_status record_blame(const struct records *records, size_t field, scast_status status,
                          scast_error *err)
{
    if (status != SCAST_OK)
        error_prefix(err, "column %s: ", records->fields[field].name);
    return status;
}

scast_status record_number(double *out, const struct records *records, size_t field, bool must_have,
                           scast_error *err)
{
    const char *text = record_text(records, field);
    *out = NAN;
    if (cell_is_missing(text))
        return must_have
                   ? FAIL(err, SCAST_EINPUT, "column %s has no value", records->fields[field].name)
                   : SCAST_OK;
    if (!quantity_read(out, records->fields[field].quantity, text, records->options.decimal,
                       records->factor[field]))
        return FAIL(err, SCAST_EINPUT, "column %s: '%s' is not a number",
                    records->fields[field].name, shown(text).text);
    return SCAST_OK;
}
