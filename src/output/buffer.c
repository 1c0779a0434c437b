#include "output/buffer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { LINE_WIDTH = 80, MAX_ALIGNED = 128, GUTTER = 2 };

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t size)
{
    buffer->failed = buffer->failed ||
                     !array_reserve(&buffer->text, &buffer->capacity, buffer->size + size + 1, 1);
    if (buffer->failed)
        return;
    memcpy(buffer->text + buffer->size, bytes, size);
    buffer->size += size;
    buffer->text[buffer->size] = '\0';
}

/* Returns a malloc'ed string. If memory runs out, fails the buffer and returns NULL. */
PRINTF_LIKE(2, 0) static char *expand(struct buffer *buffer, const char *format, va_list args)
{
    char *text = NULL;
    if (vasprintf(&text, format, args) >= 0)
        return text;
    buffer->failed = true;
    return NULL;
}

void buffer_add(struct buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = expand(buffer, format, args);
    va_end(args);
    if (text)
        buffer_add_bytes(buffer, text, strlen(text));
    free(text);
}

void buffer_repeat(struct buffer *buffer, const char *text, size_t times)
{
    while (times-- > 0)
        buffer_add_bytes(buffer, text, strlen(text));
}

static size_t width_of(const char *text, size_t size)
{
    size_t width = 0;
    for (size_t i = 0; i < size; i++)
        width += ((unsigned char)text[i] & 0xC0) != 0x80;
    return width;
}

void buffer_paragraph(struct buffer *buffer, size_t indent, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = expand(buffer, format, args);
    va_end(args);
    size_t column = 0;
    for (const char *word = text; word && *word; word += strspn(word, " ")) {
        size_t size = strcspn(word, " ");
        if (column > 0 && column + 1 + width_of(word, size) > LINE_WIDTH) {
            buffer_add_bytes(buffer, "\n", 1);
            column = 0;
        }
        size_t blanks = column == 0 ? indent : 1;
        buffer_repeat(buffer, " ", blanks);
        buffer_add_bytes(buffer, word, size);
        column += blanks + width_of(word, size);
        word += size;
    }
    buffer_add_bytes(buffer, "\n", 1);
    free(text);
}

void buffer_align(struct buffer *buffer, size_t start, const char *sides)
{
    char *lines = buffer->failed || !buffer->text ? NULL : strdup(buffer->text + start);
    if (!lines) {
        buffer->failed = true;
        return;
    }
    size_t widths[MAX_ALIGNED] = {0};
    size_t column = 0;
    for (const char *cell = lines; *cell; cell += *cell != '\0') {
        size_t size = strcspn(cell, "\t\n");
        widths[column] = size_max(widths[column], width_of(cell, size));
        cell += size;
        column = *cell == '\n' ? 0 : size_min(column + 1, MAX_ALIGNED - 1);
    }
    buffer->size = start;
    size_t owed = 0; /* padding is written only before text, so no line ends in it */
    column = 0;
    for (const char *cell = lines; *cell; cell += *cell != '\0') {
        size_t size = strcspn(cell, "\t\n");
        size_t padding = widths[column] - width_of(cell, size);
        bool right = sides[size_min(column, strlen(sides) - 1)] == 'r';
        owed += right ? padding : 0;
        if (size > 0) {
            buffer_repeat(buffer, " ", owed);
            buffer_add_bytes(buffer, cell, size);
            owed = 0;
        }
        owed += (right ? 0 : padding) + GUTTER;
        cell += size;
        column = *cell == '\n' ? 0 : size_min(column + 1, MAX_ALIGNED - 1);
        if (*cell == '\n') {
            buffer_add_bytes(buffer, "\n", 1);
            owed = 0;
        }
    }
    free(lines);
}

static void begin_cell(struct buffer *buffer)
{
    if (buffer->in_row)
        buffer_add_bytes(buffer, ",", 1);
    buffer->in_row = true;
}

void csv_text(struct buffer *buffer, const char *text)
{
    begin_cell(buffer);
    bool quoted = strpbrk(text, ",;\"") != NULL;
    buffer_repeat(buffer, "\"", quoted);
    /* A spreadsheet would run a cell with one of these first characters as a formula. */
    buffer_repeat(buffer, "'", *text && strchr("=+-@", *text));
    for (size_t size; *text; text += size) {
        size = size_max(strcspn(text, "\""), 1);
        buffer_repeat(buffer, "\"", *text == '"');
        buffer_add_bytes(buffer, text, size);
    }
    buffer_repeat(buffer, "\"", quoted);
}

/* As "%.15g" prints it, which took a tenth of the time of a long list. */
static bool add_short_decimal(struct buffer *buffer, double value)
{
    enum { DECIMALS = 9 };
    double size = fabs(value);
    double units = round(size * 1e9);
    if (!(size >= 1e-4 && size < 1e6 && units / 1e9 == size))
        return false;
    char text[24];
    char *start = text + sizeof text;
    uint64_t rest = (uint64_t)units;
    for (int place = 0; rest > 0 || place <= DECIMALS; place++, rest /= 10) {
        bool has_digits = start < text + sizeof text;
        if (place == DECIMALS && has_digits)
            *--start = '.';
        if (has_digits || rest % 10 != 0 || place >= DECIMALS)
            *--start = (char)('0' + rest % 10);
    }
    buffer_repeat(buffer, "-", value < 0);
    buffer_add_bytes(buffer, start, (size_t)(text + sizeof text - start));
    return true;
}

void csv_number(struct buffer *buffer, double value)
{
    begin_cell(buffer);
    if (!isfinite(value) || add_short_decimal(buffer, value))
        return;
    if (value == floor(value) && fabs(value) < 1e19) /* all digits of a size, and no exponent */
        buffer_add(buffer, "%s%llu", value < 0 ? "-" : "", (unsigned long long)fabs(value));
    else
        buffer_add(buffer, "%.15g", value);
}

void csv_headings(struct buffer *buffer, const char *headings)
{
    begin_cell(buffer);
    buffer_add(buffer, "%s", headings);
}

void csv_end_row(struct buffer *buffer)
{
    buffer_add_bytes(buffer, "\n", 1);
    buffer->in_row = false;
}

double rounded(double value)
{
    if (!isfinite(value) || fabs(value) < 1e-15)
        return isfinite(value) ? 0 : value;
    double scale = pow(10, fmax(5 - floor(log10(fabs(value))), 0));
    return round(value * scale) / scale;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->text);
    *buffer = (struct buffer){0};
}
