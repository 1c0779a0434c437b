#include "base/ini.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "base/text.h"

enum { MAX_INI_BYTES = 1 << 20 };

struct ini_reader {
    const char *unread;
    ini_visit *visit;
    void *context;
    size_t line;
    size_t failed_line; /* 0 while all is well */
    scast_error error;
};

/* inih leaves quotes, and comments that begin with #, in the value. */
static struct phrase bare_value(const char *value)
{
    const char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    if (closing)
        return phrase_of("%.*s", (int)(closing - value - 1), value + 1);
    const char *end = strstr(value, " #");
    for (end = end ? end : strchr(value, '\0'); end > value && end[-1] == ' ';)
        end--;
    return phrase_of("%.*s", (int)(end - value), value);
}

static int on_entry(void *context, const char *name, const char *key, const char *value)
{
    struct ini_reader *reader = context;
    struct phrase lower = phrase_of("%s", key);
    for (char *c = lower.text; *c; c++)
        *c = to_lower(*c);
    if (!reader->failed_line && reader->visit(reader->context, name, lower.text,
                                              bare_value(value).text, &reader->error) != SCAST_OK) {
        reader->failed_line = reader->line;
        error_prefix(&reader->error, "%s: ", shown(key).text);
    }
    return 1;
}

/* inih would cut a long line silently, and take an indented one for a continuation. */
static char *next_line(char *line, int size, void *context)
{
    struct ini_reader *reader = context;
    if (!*reader->unread || reader->failed_line)
        return NULL;
    reader->line++;
    const char *start = reader->unread + strspn(reader->unread, " \t");
    size_t length = strcspn(start, "\n");
    reader->unread = start + length + (start[length] == '\n');
    if (*start == '#' || *start == ';')
        length = 0;
    size = (int)size_min((size_t)size, sizeof(struct phrase));
    if (length + 2 > (size_t)size) {
        reader->failed_line = reader->line;
        error_set(&reader->error, SCAST_ELIMIT, "longer than the limit of %d bytes", size - 2);
        return NULL;
    }
    memcpy(line, start, length);
    memcpy(line + length, "\n", 2);
    for (char *at = line; (at = strstr(at, "\xC2\xA0"));) /* no-break spaces, from a web page */
        memset(at, ' ', 2);
    return line;
}

scast_status ini_read_text(const char *text, ini_visit *visit, void *context, scast_error *err)
{
    struct ini_reader reader = {.unread = text, .visit = visit, .context = context};
    int bad_line = ini_parse_stream(next_line, &reader, on_entry, &reader);
    if (bad_line != 0)
        return bad_line < 0 ? FAIL_MEMORY(err)
                            : FAIL(err, SCAST_EINPUT,
                                   "line %d is neither [section] nor key = value", bad_line);
    if (reader.failed_line)
        return FAIL(err, SCAST_EINPUT, "line %zu: %s", reader.failed_line, reader.error.text);
    return SCAST_OK;
}

scast_status ini_read_file(const char *path, ini_visit *visit, void *context, scast_error *err)
{
    struct content content;
    scast_status status = text_file_read(&content, path, MAX_INI_BYTES, NULL, err);
    if (status == SCAST_EINPUT && err)
        text_append(err->text, sizeof err->text, "; save the file as UTF-8");
    if (status == SCAST_OK)
        status = ini_read_text(content.bytes, visit, context, err);
    free(content.bytes);
    return status;
}
