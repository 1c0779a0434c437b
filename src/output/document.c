#include "output/document.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "output/result.h"

static bool same_name(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

struct document *document_new(struct buffer *buffer)
{
    struct document *document = calloc(1, sizeof *document);
    buffer->failed |= !document;
    return document;
}

void document_free(struct buffer *buffer, struct document *document)
{
    buffer->failed |= document->arena.failed;
    arena_free(&document->arena);
    free(document);
}

struct doc_section *section_begin(struct document *document, const char *key, const char *title)
{
    document->arena.failed |= document->count == MAX_DOCUMENT_SECTIONS;
    document->count += document->count < MAX_DOCUMENT_SECTIONS;
    struct doc_section *section = &document->sections[document->count - 1];
    *section = (struct doc_section){.arena = &document->arena, .key = key, .title = title};
    return section;
}

const struct doc_section *section_find(const struct document *document, const char *name)
{
    for (const struct doc_section *s = document->sections; s < document->sections + document->count;
         s++)
        if (same_name(s->key ? s->key : s->title, name))
            return s;
    return NULL;
}

void section_say(struct doc_section *section, enum remark_kind kind, const char *format, ...)
{
    char text[2048] = "";
    va_list args;
    va_start(args, format);
    text_vappend(text, sizeof text, format, args);
    va_end(args);
    size_t size = strlen(text) + 1;
    struct remark *remark = arena_array(section->arena, 1, sizeof *remark + size);
    if (!remark)
        return;
    remark->kind = kind;
    memcpy(remark->text, text, size);
    struct remark **end = &section->remarks;
    while (*end)
        end = &(*end)->next;
    *end = remark;
}

void row_begin(struct doc_section *section, bool stands_out)
{
    struct doc_row *row = ARENA_NEW(section->arena, struct doc_row, 1);
    if (!row)
        return;
    row->stands_out = stands_out;
    *(section->last ? &section->last->next : &section->first) = row;
    section->last = row;
}

static const char *kept(struct doc_section *section, const char *text)
{
    return text ? arena_text(section->arena, text) : NULL;
}

static void put(struct doc_section *section, struct doc_column field, struct doc_cell cell,
                bool is_interval)
{
    size_t at = 0;
    while (at < section->column_count && !(same_name(section->columns[at].key, field.key) &&
                                           same_name(section->columns[at].heading, field.heading)))
        at++;
    section->arena->failed |= at == MAX_SECTION_COLUMNS;
    if (section->arena->failed)
        return;
    if (at == section->column_count)
        section->columns[section->column_count++] =
            doc_column_of(kept(section, field.key), kept(section, field.heading), field.style);
    section->has_interval[at] |= is_interval;
    section->last->cells[at] = cell;
}

void put_text(struct doc_section *section, const char *key, const char *heading, const char *text)
{
    put(section, doc_column_of(key, heading, STYLE_TEXT),
        (struct doc_cell){.is_set = true, .text = kept(section, text ? text : "")}, false);
}

void put_number(struct doc_section *section, struct doc_column field, double number)
{
    struct estimate estimate = {.mean = number, .low = NAN, .high = NAN};
    put(section, field, (struct doc_cell){.is_set = true, .number = estimate}, false);
}

void put_whole(struct doc_section *section, const char *key, const char *heading, double number)
{
    put_number(section, doc_column_of(key, heading, STYLE_WHOLE), number);
}

void put_percent(struct doc_section *section, const char *key, const char *heading, double share)
{
    put_number(section, doc_column_of(key, heading, STYLE_PERCENT), share);
}

void put_decimal(struct doc_section *section, const char *key, const char *heading, double number)
{
    put_number(section, doc_column_of(key, heading, STYLE_DECIMAL), number);
}

void put_estimate(struct doc_section *section, struct doc_column field, struct estimate estimate)
{
    put(section, field, (struct doc_cell){.is_set = true, .number = estimate}, true);
}

static struct phrase digits_shown(enum style style, double number)
{
    if (style == STYLE_FIGURE)
        return figure_shown(number);
    int decimals = style == STYLE_DECIMAL ? 2 : style == STYLE_FINE_PERCENT;
    number *= style >= STYLE_PERCENT ? 100 : 1;
    bool is_nothing = fabs(number) * pow(10, decimals) <= 0.5; /* so that there is no "-0" */
    return phrase_of("%.*f", decimals, is_nothing ? 0 : number);
}

struct phrase number_shown(enum style style, double number)
{
    if (!isfinite(number))
        return (struct phrase){""};
    if (style == STYLE_FLAG)
        return phrase_of("%s", number != 0 ? "yes" : "no");
    return phrase_of("%s%s", digits_shown(style, number).text, style >= STYLE_PERCENT ? "%" : "");
}

struct phrase doc_cell_shown(enum style style, const struct doc_cell *cell)
{
    if (!cell->is_set)
        return (struct phrase){""};
    return cell->text ? phrase_of("%s", cell->text) : number_shown(style, cell->number.mean);
}

struct phrase doc_interval_shown(enum style style, const struct doc_cell *cell)
{
    if (!cell->is_set || cell->text || !isfinite(cell->number.low) || !isfinite(cell->number.high))
        return (struct phrase){""};
    return phrase_of("(%s to %s)", digits_shown(style, cell->number.low).text,
                     digits_shown(style, cell->number.high).text);
}

static void write_remarks(struct buffer *buffer, const struct doc_section *s, bool before)
{
    for (const struct remark *r = s->remarks; r; r = r->next)
        if (r->kind == REMARK_COMMAND && !before)
            buffer_add(buffer, "    %s\n", r->text);
        else if ((r->kind == REMARK_BEFORE) == before)
            buffer_paragraph(buffer, 0, "%s", r->text);
}

/* Writes a row, or the headings if it is NULL. */
static void write_line(struct buffer *buffer, const struct doc_section *s,
                       const struct doc_row *row)
{
    const char *gap = "";
    for (size_t c = 0; c < s->column_count; c++) {
        const struct doc_column *column = &s->columns[c];
        if (!column->heading)
            continue;
        buffer_add(buffer, "%s%s", gap,
                   row ? doc_cell_shown(column->style, &row->cells[c]).text : column->heading);
        if (s->has_interval[c])
            buffer_add(buffer, "\t%s",
                       row ? doc_interval_shown(column->style, &row->cells[c]).text : "");
        gap = "\t";
    }
    buffer_add(buffer, "\n");
}

static void write_section_text(struct buffer *buffer, const struct doc_section *s)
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
        for (const struct doc_row *row = s->first; row; row = row->next)
            write_line(buffer, s, row);
        buffer_align(buffer, start, sides);
        for (const struct remark *r = s->remarks; r; r = r->next)
            if (r->kind != REMARK_BEFORE) {
                buffer_add(buffer, "\n");
                break;
            }
    }
    write_remarks(buffer, s, false);
}

static json_t *json_value(enum style style, const struct doc_cell *cell)
{
    double number = cell->is_set ? cell->number.mean : NAN;
    if (cell->text)
        return json_text(cell->text);
    if (style == STYLE_FLAG && !isnan(number))
        return json_boolean(number != 0);
    return style == STYLE_WHOLE ? json_exact(number) : json_figure(number);
}

static json_t *json_row(const struct doc_section *s, const struct doc_row *row)
{
    json_t *object = json_object();
    json_t *intervals = json_object();
    for (size_t c = 0; c < s->column_count; c++) {
        const struct doc_cell *cell = &row->cells[c];
        if (!s->columns[c].key)
            continue;
        object = json_with(object, s->columns[c].key, json_value(s->columns[c].style, cell));
        if (s->has_interval[c] && cell->is_set)
            intervals = json_with(
                intervals, s->columns[c].key,
                json_pack("[o, o]", json_figure(cell->number.low), json_figure(cell->number.high)));
    }
    if (!intervals || json_object_size(intervals) > 0)
        return json_with(object, "intervals", intervals);
    json_decref(intervals);
    return object;
}

static json_t *json_section(const struct doc_section *s)
{
    if (s->is_single)
        return s->first ? json_row(s, s->first) : json_null();
    json_t *rows = json_array();
    for (const struct doc_row *row = s->first; row; row = row->next)
        rows = json_then(rows, json_row(s, row));
    return rows;
}

/* Adds the columns of all sections that have rows, each key once. */
static void add_csv_columns(struct result_writer *writer, const struct document *document)
{
    json_t *keys = json_object(); /* in order of appearance; true for one with an interval */
    size_t tables = 0;
    for (size_t i = 0; i < document->count; i++) {
        const struct doc_section *s = &document->sections[i];
        tables += s->key && s->first;
        for (size_t c = 0; s->key && c < s->column_count; c++)
            if (s->columns[c].key && !json_is_true(json_object_get(keys, s->columns[c].key)))
                keys = json_with(keys, s->columns[c].key, json_boolean(s->has_interval[c]));
    }
    if (tables != 1)
        result_columns(writer, "table");
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at)) {
        const char *key = json_object_iter_key(at);
        result_column(writer, key, (struct key_path){2, {"row", key}});
        for (size_t end = 0; end < 2 && json_is_true(json_object_iter_value(at)); end++)
            result_column(writer, phrase_of("%s_%s", key, end ? "high" : "low").text,
                          (struct key_path){4, {"row", "intervals", key, end ? "1" : "0"}});
    }
    writer->buffer->failed |= !keys;
    json_decref(keys);
}

void document_finish(struct buffer *buffer, enum format format, struct document *document,
                     json_t *head)
{
    struct result_writer writer = {.buffer = buffer, .format = format, .rows = "rows"};
    json_t *rows = json_array();
    size_t written = 0;
    for (size_t i = 0; i < document->count && !document->arena.failed; i++) {
        const struct doc_section *s = &document->sections[i];
        if (format == FORMAT_JSON && s->key)
            head = json_with(head, s->key, json_section(s));
        for (const struct doc_row *e = s->first; format == FORMAT_CSV && s->key && e; e = e->next)
            rows = json_then(rows, json_pack("{s:s, s:o}", "table", s->key, "row", json_row(s, e)));
        if (format == FORMAT_TEXT && s->title) {
            buffer_repeat(buffer, "\n", written++ > 0);
            write_section_text(buffer, s);
        }
    }
    if (format == FORMAT_CSV) {
        add_csv_columns(&writer, document);
        head = json_with(head, "rows", json_incref(rows));
    }
    if (format != FORMAT_TEXT)
        result_write(&writer, json_incref(head));
    json_decref(head);
    json_decref(rows);
    document_free(buffer, document);
}
