/* A document as text, JSON or CSV. */
#include <string.h>

#include "output/document.h"

static void write_remarks(struct buffer *buffer, const struct section *s, bool before)
{
    for (const struct remark *r = s->remarks; r; r = r->next)
        if (r->kind == REMARK_COMMAND && !before)
            buffer_add(buffer, "    %s\n", r->text);
        else if ((r->kind == REMARK_BEFORE) == before)
            buffer_paragraph(buffer, 0, "%s", r->text);
}

/* Without an entry, the headings. */
static void write_line(struct buffer *buffer, const struct section *s, const struct entry *entry)
{
    const char *gap = "";
    for (size_t c = 0; c < s->column_count; c++) {
        const struct field *column = &s->columns[c];
        if (!column->heading)
            continue;
        buffer_add(buffer, "%s%s", gap,
                   entry ? value_shown(column->style, &entry->values[c]).text : column->heading);
        if (s->has_interval[c])
            buffer_add(buffer, "\t%s",
                       entry ? interval_shown(column->style, &entry->values[c]).text : "");
        gap = "\t";
    }
    buffer_add(buffer, "\n");
}

void section_write_text(struct buffer *buffer, const struct section *s)
{
    char sides[2 * MAX_SECTION_COLUMNS + 1] = "";
    for (size_t c = 0; c < s->column_count; c++)
        if (s->columns[c].heading)
            text_append(sides, sizeof sides, "%c%s", s->columns[c].style == STYLE_TEXT ? 'l' : 'r',
                        s->has_interval[c] ? "l" : "");
    buffer_add(buffer, "%s\n", s->title);
    buffer_repeat(buffer, "-", strlen(s->title));
    buffer_add(buffer, "\n");
    write_remarks(buffer, s, true);
    if (*sides) {
        buffer_add(buffer, "\n");
        size_t start = buffer->size;
        write_line(buffer, s, NULL);
        for (const struct entry *entry = s->first; entry; entry = entry->next)
            write_line(buffer, s, entry);
        buffer_align(buffer, start, sides);
        for (const struct remark *r = s->remarks; r; r = r->next)
            if (r->kind != REMARK_BEFORE) {
                buffer_add(buffer, "\n");
                break;
            }
    }
    write_remarks(buffer, s, false);
}

static json_t *json_value(enum style style, const struct value *value)
{
    double number = value->is_set ? value->number.mean : NAN;
    if (style == STYLE_TEXT)
        return json_text(value->text);
    if (style == STYLE_FLAG && !isnan(number))
        return json_boolean(number != 0);
    return style == STYLE_WHOLE ? json_exact(number) : json_figure(number);
}

static json_t *json_entry(const struct section *s, const struct entry *entry)
{
    json_t *object = json_object();
    json_t *intervals = json_object();
    for (size_t c = 0; c < s->column_count; c++) {
        const struct value *value = &entry->values[c];
        if (!s->columns[c].key)
            continue;
        object = json_with(object, s->columns[c].key, json_value(s->columns[c].style, value));
        if (s->has_interval[c] && value->is_set)
            intervals = json_with(intervals, s->columns[c].key,
                                  json_then(json_then(json_array(), json_figure(value->number.low)),
                                            json_figure(value->number.high)));
    }
    if (!intervals || json_object_size(intervals) > 0)
        return json_with(object, "intervals", intervals);
    json_decref(intervals);
    return object;
}

static json_t *json_section(const struct section *s)
{
    if (s->is_single)
        return s->first ? json_entry(s, s->first) : json_null();
    json_t *rows = json_array();
    for (const struct entry *entry = s->first; entry; entry = entry->next)
        rows = json_then(rows, json_entry(s, entry));
    return rows;
}

struct joined {
    size_t tables, count;
    struct {
        const char *key;
        bool has_interval;
    } columns[MAX_DOCUMENT_SECTIONS * MAX_SECTION_COLUMNS];
};

static void join_columns(struct joined *out, const struct section *s)
{
    out->tables++;
    for (size_t c = 0; c < s->column_count; c++) {
        if (!s->columns[c].key)
            continue;
        size_t at = 0;
        while (at < out->count && strcmp(out->columns[at].key, s->columns[c].key) != 0)
            at++;
        out->count += at == out->count;
        out->columns[at].key = s->columns[c].key;
        out->columns[at].has_interval |= s->has_interval[c];
    }
}

static void write_csv_row(struct buffer *buffer, const struct joined *joined,
                          const struct section *s, const struct entry *entry)
{
    if (joined->tables > 1)
        csv_text(buffer, s->key);
    for (size_t at = 0; at < joined->count; at++) {
        struct value value = {false, NULL, {NAN, NAN, NAN}};
        for (size_t c = 0; c < s->column_count; c++)
            if (entry->values[c].is_set && s->columns[c].key &&
                strcmp(s->columns[c].key, joined->columns[at].key) == 0)
                value = entry->values[c];
        if (value.text)
            csv_text(buffer, value.text);
        else
            csv_number(buffer, rounded(value.number.mean));
        if (joined->columns[at].has_interval) {
            csv_number(buffer, rounded(value.number.low));
            csv_number(buffer, rounded(value.number.high));
        }
    }
    csv_end_row(buffer);
}

static void write_csv(struct buffer *buffer, const struct document *document)
{
    struct joined joined = {0};
    const struct section *end = document->sections + document->count;
    for (const struct section *s = document->sections; s < end; s++)
        if (s->key && s->first)
            join_columns(&joined, s);
    if (joined.tables != 1)
        csv_text(buffer, "table");
    for (size_t at = 0; at < joined.count; at++) {
        csv_text(buffer, joined.columns[at].key);
        if (joined.columns[at].has_interval) {
            csv_text(buffer, phrase_of("%s_low", joined.columns[at].key).text);
            csv_text(buffer, phrase_of("%s_high", joined.columns[at].key).text);
        }
    }
    csv_end_row(buffer);
    for (const struct section *s = document->sections; s < end; s++)
        for (const struct entry *entry = s->first; s->key && entry; entry = entry->next)
            write_csv_row(buffer, &joined, s, entry);
}

void document_write(struct buffer *buffer, enum format format, const struct document *document,
                    json_t *head)
{
    buffer->failed |= document->arena.failed;
    const struct section *end = document->sections + (buffer->failed ? 0 : document->count);
    size_t written = 0;
    for (const struct section *s = document->sections; s < end; s++)
        if (format == FORMAT_JSON && s->key) {
            head = json_with(head, s->key, json_section(s));
        } else if (format == FORMAT_TEXT && s->title) {
            buffer_repeat(buffer, "\n", written++ > 0);
            section_write_text(buffer, s);
        }
    if (format == FORMAT_CSV && !buffer->failed)
        write_csv(buffer, document);
    if (format != FORMAT_JSON) {
        json_decref(head);
        return;
    }
    buffer_add_json(buffer, head);
    buffer_add(buffer, "\n");
}

void document_finish(struct buffer *buffer, enum format format, struct document *document,
                     json_t *head)
{
    document_write(buffer, format, document, head);
    document_free(buffer, document);
}
