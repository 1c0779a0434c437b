#include "base/ini.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/keyset.h"
#include "base/memory.h"
#include "base/text.h"

enum { MAX_INI_BYTES = 1 << 20 };

struct ini_reader {
    const char *unread;
    ini_visit *visit;
    ini_repeats *repeats;
    void *context;
    size_t line;
    size_t heading_line; /* of the section that is being read */
    size_t failed_line;  /* 0 while all is well */
    scast_error error;

    struct keyset names; /* hashes of a section and a key, which is "" for its heading */
    struct first_use {
        size_t line;
        uint64_t value; /* a hash */
    } * uses;           /* of each of those */
    size_t capacity;
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* inih leaves quotes, and comments that begin with #, in the value. Quotes around only a part of it
 * stay, for the words of a command or the items of a list. */
static struct phrase bare_value(const char *value)
{
    const char *end = value;
    for (; *end && !(*end == '#' && end > value && is_blank(end[-1])); end++)
        if ((*end == '"' || *end == '\'') && (end == value || is_blank(end[-1])) &&
            strchr(end + 1, *end))
            end = strchr(end + 1, *end);
    while (end > value && is_blank(end[-1]))
        end--;
    bool is_quoted = (*value == '"' || *value == '\'') && strchr(value + 1, *value) == end - 1;
    return phrase_of("%.*s", (int)(end - value) - 2 * is_quoted, value + is_quoted);
}

static uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text) + 1);
}

/* `*earlier` gets the line on which the name had another value, or 0. */
static scast_status note_use(size_t *earlier, struct ini_reader *r, const char *section,
                             const char *key, struct first_use use)
{
    const uint64_t name[] = {hash_text(section), hash_text(key)};
    size_t known = r->names.count;
    uint32_t at;
    TRY_MEMORY(array_reserve(&r->uses, &r->capacity, known + 1, sizeof *r->uses) &&
                   keyset_add(&r->names, name, &at),
               &r->error);
    if (at == known)
        r->uses[at] = use;
    *earlier = r->uses[at].value == use.value ? 0 : r->uses[at].line;
    return SCAST_OK;
}

static scast_status take_entry(struct ini_reader *r, const char *section, const char *key,
                               const char *value)
{
    size_t earlier;
    TRY(note_use(&earlier, r, section, "", (struct first_use){r->heading_line, r->heading_line}));
    if (earlier)
        return FAIL(&r->error, SCAST_EINPUT,
                    "its section [%s] is given twice, on lines %zu and %zu; join or rename them",
                    shown(section).text, earlier, r->heading_line);
    if (r->repeats && !r->repeats(key))
        TRY(note_use(&earlier, r, section, key, (struct first_use){r->line, hash_text(value)}));
    if (earlier)
        return FAIL(&r->error, SCAST_EINPUT, "line %zu gives it another value; keep one of them",
                    earlier);
    return r->visit(r->context, section, key, value, &r->error);
}

static int on_entry(void *context, const char *name, const char *key, const char *value)
{
    struct ini_reader *reader = context;
    struct phrase lower = phrase_of("%s", key);
    for (char *c = lower.text; *c; c++)
        *c = to_lower(*c);
    if (!reader->failed_line &&
        take_entry(reader, name, lower.text, bare_value(value).text) != SCAST_OK) {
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
    if (*start == '[')
        reader->heading_line = reader->line;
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
    /* inih would also drop what follows a heading. */
    const char *rest = *line == '[' ? strchr(line, ']') : NULL;
    if (rest && !strchr("#;\n", rest[1 + strspn(rest + 1, " \t\r")])) {
        reader->failed_line = reader->line;
        error_set(&reader->error, SCAST_EINPUT, "a [section] needs a line of its own");
        return NULL;
    }
    return line;
}

scast_status ini_read_text(const char *text, ini_visit *visit, ini_repeats *repeats, void *context,
                           scast_error *err)
{
    struct ini_reader reader = {.unread = text,
                                .visit = visit,
                                .repeats = repeats,
                                .context = context,
                                .names.key_size = 2 * sizeof(uint64_t)};
    int bad_line = ini_parse_stream(next_line, &reader, on_entry, &reader);
    keyset_free(&reader.names);
    free(reader.uses);
    if (bad_line != 0)
        return bad_line < 0 ? FAIL_MEMORY(err)
                            : FAIL(err, SCAST_EINPUT,
                                   "line %d is neither [section] nor key = value", bad_line);
    if (reader.failed_line)
        return FAIL(err, reader.error.code == SCAST_ENOMEM ? SCAST_ENOMEM : SCAST_EINPUT,
                    "line %zu: %s", reader.failed_line, reader.error.text);
    return SCAST_OK;
}

scast_status ini_read_file(const char *path, ini_visit *visit, ini_repeats *repeats, void *context,
                           scast_error *err)
{
    struct content content;
    scast_status status = text_file_read(&content, path, MAX_INI_BYTES, NULL, err);
    if (status == SCAST_EINPUT && err)
        text_append(err->text, sizeof err->text, "; save the file as UTF-8");
    if (status == SCAST_OK)
        status = ini_read_text(content.bytes, visit, repeats, context, err);
    free(content.bytes);
    return status;
}
