#include "table/reading.h"

#include <string.h>

#include "table/path_pattern.h"

void doubt(struct reading *r, const char *format, ...)
{
    r->doubt_count++;
    text_append(r->doubts, sizeof r->doubts, "\n  - ");
    va_list args;
    va_start(args, format);
    text_vappend(r->doubts, sizeof r->doubts, format, args);
    va_end(args);
}

static scast_status report_doubts(const struct reading *r, scast_error *err)
{
    if (r->doubt_count == 0)
        return SCAST_OK;
    if (r->doubt_count == 1)
        return FAIL(err, SCAST_EINPUT, "%s", r->doubts + strlen("\n  - "));
    return FAIL(err, SCAST_EINPUT, "%zu things need settling:%s", r->doubt_count, r->doubts);
}

struct phrase column_name(const struct reading *r, const struct column *column)
{
    return sheet_column_name(&r->sheet, (size_t)(column - r->columns));
}

bool cell_means(const char *cell, const char *wanted)
{
    double a;
    double b;
    if (quantity_parse(&a, QUANTITY_SIZE, cell) && quantity_parse(&b, QUANTITY_SIZE, wanted))
        return a == b;
    return text_same_but_for_case(cell, wanted);
}

const char *cell_text(const struct reading *r, const struct column *column)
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

scast_status reading_start(struct reading *r, const char *text, scast_error *err)
{
    TRY(sheet_open(&r->sheet, &r->arena, text, r->options, r->rules, r->schema, err));
    r->columns = ARENA_NEW(&r->arena, struct column, r->sheet.width);
    if (!r->columns)
        return FAIL_MEMORY(err);
    const char *from_path[ROLE_COUNT] = {NULL};
    bool matched = true;
    if (r->path && r->rules->path_pattern)
        TRY(path_pattern_match(from_path, &matched, &r->arena, r->rules->path_pattern, r->path,
                               r->schema, err));
    if (!matched)
        note(r->notes, NOTE_WARNING, "%s: --path-pattern does not match it", r->name.text);
    bind_columns(r, from_path);
    scast_status status = profile_columns(r, err);
    if (status == SCAST_OK)
        settle_columns(r);
    TRY(report_doubts(r, err)); /* first, as a wrong column can be why a row made no sense */
    sheet_rewind(&r->sheet);
    return status;
}

void reading_free(struct reading *r)
{
    for (size_t i = 0; r->columns && i < r->sheet.width; i++)
        keyset_free(&r->columns[i].profile.texts);
    arena_free(&r->arena);
}
