#include "output/result.h"

#include <stdlib.h>
#include <string.h>

struct result_column {
    struct result_column *next;
    const char *heading;
    struct key_path path;
};

/* An object on the way from the tree's root to a row. */
struct scope {
    const json_t *object;
    const struct scope *outer;
};

/* Cuts `text` at its dots. */
static struct key_path split_path(char *text)
{
    struct key_path path = {0};
    while (text && path.depth < MAX_PATH_KEYS)
        path.keys[path.depth++] = strsep(&text, ".");
    return path;
}

void result_column(struct result_writer *writer, const char *heading, struct key_path path)
{
    struct result_column *column = ARENA_NEW(&writer->arena, struct result_column, 1);
    if (!column)
        return;
    *column = (struct result_column){.heading = arena_text(&writer->arena, heading), .path = path};
    for (size_t i = 0; i < path.depth; i++)
        column->path.keys[i] = arena_text(&writer->arena, path.keys[i]);
    *(writer->last_column ? &writer->last_column->next : &writer->first_column) = column;
    writer->last_column = column;
}

void result_columns(struct result_writer *writer, const char *list)
{
    for (char *rest = arena_text(&writer->arena, list); rest;) {
        char *path = strsep(&rest, " ");
        struct phrase heading = phrase_of("%.*s", (int)strcspn(path, "="), path);
        result_column(writer, heading.text,
                      split_path(strchr(path, '=') ? strchr(path, '=') + 1 : path));
    }
}

/* Follows the keys from `from` on, and stops early at an array unless the next key is an index. */
static const json_t *follow(const json_t *value, const struct key_path *path, size_t *from)
{
    for (; *from < path->depth && value; ++*from) {
        const char *key = path->keys[*from];
        if (json_is_array(value) && !is_digit(*key))
            break;
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
    }
    return value;
}

static double number_of(const json_t *value)
{
    return json_is_number(value)    ? json_number_value(value)
           : json_is_boolean(value) ? json_is_true(value)
                                    : NAN;
}

static void write_list(struct buffer *buffer, const json_t *array, const struct key_path *path,
                       size_t from)
{
    struct buffer list = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = follow(json_array_get(array, i), path, &(size_t){from});
        if (json_is_string(item))
            buffer_add(&list, "%s%s", list.size ? ", " : "", json_string_value(item));
        else if (!isnan(number_of(item)))
            buffer_add(&list, "%s%.15g", list.size ? ", " : "", number_of(item));
    }
    csv_text(buffer, list.text ? list.text : "");
    buffer->failed |= list.failed;
    buffer_free(&list);
}

static void write_row(const struct result_writer *writer, const struct scope *row)
{
    for (const struct result_column *column = writer->first_column; column; column = column->next) {
        const json_t *value = NULL;
        for (const struct scope *scope = row; scope && !value; scope = scope->outer)
            value = json_object_get(scope->object, column->path.keys[0]);
        size_t from = 1;
        value = follow(value, &column->path, &from);
        if (json_is_array(value))
            write_list(writer->buffer, value, &column->path, from);
        else if (json_is_string(value))
            csv_text(writer->buffer, json_string_value(value));
        else
            csv_number(writer->buffer,
                       writer->rounds_cells ? rounded(number_of(value)) : number_of(value));
    }
    csv_end_row(writer->buffer);
}

/* `scope` is `depth` keys down the path of the rows. */
/* NOLINTNEXTLINE(misc-no-recursion): a path has MAX_PATH_KEYS keys at most. */
static void write_rows(const struct result_writer *writer, const struct scope *scope, size_t depth)
{
    if (depth == writer->row_path.depth || depth == MAX_PATH_KEYS) {
        write_row(writer, scope);
        return;
    }
    const json_t *below = json_object_get(scope->object, writer->row_path.keys[depth]);
    if (json_is_object(below))
        write_rows(writer, &(struct scope){.object = below, .outer = scope}, depth + 1);
    for (size_t i = 0; i < json_array_size(below); i++)
        write_rows(writer, &(struct scope){.object = json_array_get(below, i), .outer = scope},
                   depth + 1);
}

/* Returns whether there is anything to write from. */
static bool start(struct result_writer *writer, json_t *head)
{
    writer->head = head;
    writer->row_path = split_path(writer->rows ? arena_text(&writer->arena, writer->rows) : NULL);
    writer->buffer->failed |= !head || writer->arena.failed;
    if (writer->buffer->failed || writer->format != FORMAT_CSV)
        return !writer->buffer->failed;
    for (const struct result_column *column = writer->first_column; column; column = column->next)
        csv_text(writer->buffer, column->heading);
    csv_end_row(writer->buffer);
    return true;
}

void result_free(struct result_writer *writer)
{
    json_decref(writer->head);
    arena_free(&writer->arena);
    *writer = (struct result_writer){.buffer = writer->buffer, .format = writer->format};
}

void result_write(struct result_writer *writer, json_t *tree)
{
    if (start(writer, tree) && writer->format == FORMAT_CSV) {
        write_rows(writer, &(struct scope){.object = tree}, 0);
    } else {
        buffer_add_json(writer->buffer, json_incref(tree));
        buffer_add(writer->buffer, "\n");
    }
    result_free(writer);
}

/* How a tree ends whose last value is an array. */
static const char CLOSING[] = "]}";

void result_begin(struct result_writer *writer, json_t *head)
{
    if (!start(writer, head) || writer->format == FORMAT_CSV)
        return;
    buffer_add_json(writer->buffer,
                    json_with(json_incref(head), writer->row_path.keys[0], json_array()));
    if (!writer->buffer->failed)
        writer->buffer->size -= strlen(CLOSING);
}

void result_add(struct result_writer *writer, json_t *item)
{
    writer->buffer->failed |= !item;
    if (writer->format != FORMAT_CSV) {
        buffer_add(writer->buffer, "%s\n", writer->items++ > 0 ? "," : "");
        buffer_add_json(writer->buffer, item);
        return;
    }
    struct scope head = {.object = writer->head};
    if (!writer->buffer->failed)
        write_rows(writer, &(struct scope){.object = item, .outer = &head}, 1);
    json_decref(item);
}

void result_end(struct result_writer *writer)
{
    if (writer->format != FORMAT_CSV)
        buffer_add(writer->buffer, "\n%s\n", CLOSING);
    result_free(writer);
}
