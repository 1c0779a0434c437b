#include "output/document.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"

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

struct section *section_begin(struct document *document, const char *key, const char *title)
{
    document->arena.failed |= document->count == MAX_DOCUMENT_SECTIONS;
    document->count += document->count < MAX_DOCUMENT_SECTIONS;
    struct section *section = &document->sections[document->count - 1];
    *section = (struct section){&document->arena, key, title};
    return section;
}

const struct section *section_find(const struct document *document, const char *name)
{
    for (const struct section *s = document->sections; s < document->sections + document->count;
         s++)
        if (same_name(s->key ? s->key : s->title, name))
            return s;
    return NULL;
}

void section_say(struct section *section, enum remark_kind kind, const char *format, ...)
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

void row_begin(struct section *section, bool stands_out)
{
    struct entry *entry = ARENA_NEW(section->arena, struct entry, 1);
    if (!entry)
        return;
    entry->stands_out = stands_out;
    *(section->last ? &section->last->next : &section->first) = entry;
    section->last = entry;
}

static const char *kept(struct section *section, const char *text)
{
    return text ? arena_text(section->arena, text) : NULL;
}

static void put(struct section *section, struct field field, struct value value, bool is_interval)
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
            (struct field){kept(section, field.key), kept(section, field.heading), field.style};
    section->has_interval[at] |= is_interval;
    section->last->values[at] = value;
}

void put_text(struct section *section, const char *key, const char *heading, const char *text)
{
    put(section, (struct field){key, heading, STYLE_TEXT},
        (struct value){true, kept(section, text ? text : ""), {NAN, NAN, NAN}}, false);
}

void put_number(struct section *section, struct field field, double number)
{
    put(section, field, (struct value){true, NULL, {number, NAN, NAN}}, false);
}

void put_estimate(struct section *section, struct field field, struct estimate estimate)
{
    put(section, field, (struct value){true, NULL, estimate}, true);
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

struct phrase value_shown(enum style style, const struct value *value)
{
    if (!value->is_set)
        return (struct phrase){""};
    return value->text ? phrase_of("%s", value->text) : number_shown(style, value->number.mean);
}

struct phrase interval_shown(enum style style, const struct value *value)
{
    if (!value->is_set || !isfinite(value->number.low) || !isfinite(value->number.high))
        return (struct phrase){""};
    return phrase_of("(%s to %s)", digits_shown(style, value->number.low).text,
                     digits_shown(style, value->number.high).text);
}
