#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct signature {
    const char *bytes;
    size_t size;
    const char *meaning;
};

static const char *find_signature(const struct signature *known, size_t count, const char *start,
                                  size_t size)
{
    for (size_t i = 0; i < count; i++)
        if (size >= known[i].size && memcmp(start, known[i].bytes, known[i].size) == 0)
            return known[i].meaning;
    return NULL;
}

/* The name of the encoding if it has more than one byte a character, else NULL. */
static const char *wide_encoding(const char *start, size_t size)
{
    static const struct signature marks[] = {
        {"\xFF\xFE\0\0", 4, "UTF-32LE"},
        {"\0\0\xFE\xFF", 4, "UTF-32BE"},
        {"\xFF\xFE", 2, "UTF-16LE"},
        {"\xFE\xFF", 2, "UTF-16BE"},
    };
    const char *marked = find_signature(marks, COUNT_OF(marks), start, size);
    if (marked)
        return marked;
    /* A table is mostly ASCII, so in UTF-16 every other byte is zero. */
    size_t pairs = size_min(size, 4096) / 2;
    size_t zeros[2] = {0, 0};
    for (size_t i = 0; i < 2 * pairs; i++)
        zeros[i % 2] += start[i] == '\0';
    if (zeros[1] > pairs * 3 / 4 && zeros[0] <= pairs / 50)
        return "UTF-16LE";
    return zeros[0] > pairs * 3 / 4 && zeros[1] <= pairs / 50 ? "UTF-16BE" : NULL;
}

scast_status screen_for_text(const char *start, size_t size, scast_error *err)
{
    static const struct signature binaries[] = {
        {"\x1F\x8B", 2, "compressed with gzip; unpack it, or pipe it in as '-'"},
        {"BZh9", 4, "compressed with bzip2; unpack it, or pipe it in as '-'"},
        {"\xFD\x37zXZ", 5, "compressed with xz; unpack it, or pipe it in as '-'"},
        {"\x28\xB5\x2F\xFD", 4, "compressed with zstd; unpack it, or pipe it in as '-'"},
        {"PK\3\4", 4, "a spreadsheet (xlsx, ods) or a zip archive; save the sheet as CSV"},
        {"\xD0\xCF\x11\xE0", 4, "a spreadsheet (xls); save the sheet as CSV"},
        {"\x89SCAST\r\n", 8, "a stripecast model"},
        {"PAR1", 4, "Parquet; export it as CSV"},
        {"%PDF-", 5, "a PDF document"},
    };
    const char *kind = find_signature(binaries, COUNT_OF(binaries), start, size);
    if (kind)
        return FAIL(err, SCAST_EINPUT, "a binary file, not a text table: it is %s", kind);
    if (wide_encoding(start, size))
        return SCAST_OK;
    size_t looked_at = size_min(size, 4096);
    size_t controls = 0;
    for (size_t i = 0; i < looked_at; i++)
        controls += (unsigned char)start[i] < ' ' && !(start[i] >= '\t' && start[i] <= '\r');
    if (controls > 2 && controls > looked_at / 16)
        return FAIL(err, SCAST_EINPUT, "a binary file, not a text table; export it as CSV");
    return SCAST_OK;
}

static bool is_utf8(const struct content *content)
{
    for (size_t at = 0; at < content->size;) {
        size_t length =
            (unsigned char)content->bytes[at] < 0x80 ? 1 : utf8_length(content->bytes + at);
        if (length == 0)
            return false;
        at += length;
    }
    return true;
}

static scast_status convert(struct content *content, const char *encoding, scast_error *err)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return FAIL_ERRNO(err, errno, "cannot convert from %s; save it as UTF-8", encoding);
    size_t room = 2 * content->size;
    char *converted = malloc(room + 1);
    char *from = content->bytes;
    char *to = converted;
    size_t left = content->size;
    bool whole = converted && iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    if (!converted)
        return FAIL_MEMORY(err);
    if (!whole) {
        free(converted);
        return FAIL(err, SCAST_EINPUT, "it begins as %s text but is cut or damaged at byte %zu",
                    encoding, content->size - left);
    }
    free(content->bytes);
    *to = '\0';
    *content = (struct content){converted, (size_t)(to - converted)};
    return SCAST_OK;
}

static void tidy(struct content *content)
{
    char *to = content->bytes;
    const char *end = content->bytes + content->size;
    for (const char *from = content->bytes; from < end; from++) {
        char c = *from;
        if (c == '\xEF' && from[1] == '\xBB' && from[2] == '\xBF')
            from += 2; /* anywhere, since joined files have one each */
        else if (c == '\0' || c == '\x1A' || c == '\f')
            *to++ = ' '; /* padding, and the marks for the end of a file or page */
        else if (c != '\r')
            *to++ = c;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    content->size = (size_t)(to - content->bytes);
}

scast_status decode_text(struct content *content, scast_error *err)
{
    const char *encoding = wide_encoding(content->bytes, content->size);
    if (!encoding && !is_utf8(content))
        encoding = "ISO-8859-1";
    if (encoding)
        TRY(convert(content, encoding, err));
    tidy(content);
    return SCAST_OK;
}
