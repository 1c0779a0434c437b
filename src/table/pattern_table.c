/* Tables of patterns to advise on. */
#include <string.h>

#include "table/cell_values.h"
#include "table/table.h"
#include "table/table_rows.h"

struct pattern_loader {
    struct pattern_list *list;
    const struct platform *platform;
};

static void read_name_and_results(struct pattern_list *list, struct table_reader *r)
{
    for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++) {
        list->has_results |= role_is_result(column->heading.role);
        if (column->role == NO_ROLE && text_same_but_for_case(column->title, "application")) {
            column->dismissed = true;
            text_append(list->rows[list->count].name, NAME_SIZE, "%s",
                        shown(cell_text(r, column)).text);
        }
    }
}

static scast_status take_pattern(void *context, struct table_reader *r, scast_error *err)
{
    struct pattern_list *list = ((struct pattern_loader *)context)->list;
    size_t line = r->sheet.row->line;
    for (size_t part = 0; part < ORIGIN_PARTS; part++) {
        const char *recorded = ((struct pattern_loader *)context)->platform->origin[part];
        const char *text = table_origin_text(r, (enum origin_part)part);
        if (text && *recorded && !cell_is_missing(text) && strcmp(recorded, "mixed") != 0 &&
            !text_same_but_for_case(recorded, shown(text).text))
            return FAIL(err, SCAST_EINPUT, "line %zu has %s '%s', but the model is of '%s'", line,
                        origin_name((enum origin_part)part), shown(text).text, recorded);
    }
    if (r->sheet.row->rows_passed > 0)
        note(r->notes, NOTE_WARNING,
             "%s: %zu empty or commented row%s before line %zu got no answer; match answers to "
             "rows by 'line'",
             r->name.text, r->sheet.row->rows_passed, plural(r->sheet.row->rows_passed), line);
    TRY_MEMORY(array_reserve(&list->rows, &list->capacity, list->count + 1, sizeof *list->rows),
               err);
    list->rows[list->count] = (struct pattern_row){.line = line};
    read_name_and_results(list, r);
    return table_read_pattern(&list->rows[list->count++].pattern, r, err);
}

scast_status table_load_patterns(struct pattern_list *out, const char *path,
                                 struct platform *platform, const struct table_options *options,
                                 const struct notes *notes, scast_error *err)
{
    *out = (struct pattern_list){0};
    struct table_reader r = {
        .options = options, .notes = notes, .schema = &platform->schema, .path = path};
    scast_status status =
        table_read_file(&r, take_pattern, &(struct pattern_loader){out, platform}, err);
    if (status == SCAST_OK && out->count == 0)
        return FAIL(err, SCAST_EINPUT, "%s: there is a header, but no patterns below it",
                    r.name.text);
    return status;
}
