#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { BLOCK_BYTES = 16 << 10 };

static void normalize(struct content *text)
{
    char *to = text->bytes + strcspn(text->bytes, "\xEF\x1A\f\r"); /* most files have none */
    for (const char *from = to; *from; from++) {
        char c = *from;
        if (c == '\xEF' && from[1] == '\xBB' && from[2] == '\xBF')
            from += 2; /* a byte order mark; files joined with cat have one each */
        else if (c == '\x1A' || c == '\f')
            *to++ = ' '; /* DOS's end of file, and a page break */
        else if (c != '\r')
            *to++ = c;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    text->size = (size_t)(to - text->bytes);
}

/* `text` is what was decoded before the fault. */
static scast_status refuse(struct content *text, const char *encoding, scast_error *err)
{
    normalize(text);
    size_t line = 1;
    for (const char *at = text->bytes; (at = strchr(at, '\n')); at++)
        line++;
    return FAIL(err, SCAST_EINPUT, "line %zu is not %s text", line, shown(encoding).text);
}

/* Works block by block, so that a huge binary file is refused at once, and a huge table is not in
 * memory twice. */
static scast_status decode(struct content *text, struct infile *input, iconv_t converter,
                           const char *encoding, scast_error *err)
{
    char block[BLOCK_BYTES];
    size_t capacity = 0;
    size_t left = 0; /* in the block, such as the first bytes of a character */
    do {
        TRY(infile_read(input, block, &left, sizeof block, err));
        size_t room = 4 * left + 16;
        TRY_MEMORY(array_reserve(&text->bytes, &capacity, text->size + room + 1, 1), err);
        char *from = block;
        char *start = text->bytes + text->size;
        char *to = start;
        int fault = iconv(converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
        if (input->has_ended && !fault) /* some encodings hold a letter back for its accent */
            fault = iconv(converter, NULL, NULL, &to, &room) == (size_t)-1 ? EILSEQ : 0;
        *to = '\0';
        if (fault == EILSEQ || (fault == EINVAL && input->has_ended) || strchr(start, '\0') != to)
            return refuse(text, encoding, err);
        text->size += (size_t)(to - start);
        memmove(block, from, left);
        TRY(infile_check_size(input, err));
    } while (!input->has_ended || left > 0);
    normalize(text);
    return SCAST_OK;
}

scast_status text_file_read(struct content *out, const char *path, size_t limit,
                            const char *encoding, scast_error *err)
{
    *out = (struct content){0};
    const char *name = encoding ? encoding : "UTF-8";
    /* To iconv an empty name means the locale's, and //IGNORE or //TRANSLIT allow losses. */
    if (!folded(name).text[0] || strchr(name, '/'))
        return FAIL(err, SCAST_EINVAL, "'%s' is not the plain name of an encoding",
                    shown(name).text);
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return errno == EINVAL && encoding
                   ? FAIL(err, SCAST_EINVAL, "the encoding '%s' is unknown; 'iconv -l' lists them",
                          shown(name).text)
                   : FAIL_MEMORY(err);
    struct infile input;
    scast_status status = infile_open(&input, path, limit, err);
    if (status == SCAST_OK)
        status = decode(out, &input, converter, name, err);
    iconv_close(converter);
    return infile_close(&input, out, status);
}
