#include "monitor/dump_reader.h"

#include <unistd.h>

#include "base/number.h"
#include "base/units.h"

scast_status dump_fill(struct dump_reader *reader, size_t size, scast_error *err)
{
    const struct dump_source *source = reader->source;
    struct infile *file = &reader->file;
    size_t used = (size_t)(reader->end - reader->at);
    if (used >= size || file->has_ended)
        return SCAST_OK;
    memmove(reader->buffer, reader->at, used);
    size = size_min(size + DUMP_CHUNK, MAX_DUMP_LINE);
    scast_status status = SCAST_OK;
    if (!source->path && source->bytes) {
        size_t more = size_min(size - used, source->size - file->bytes_read);
        memcpy(reader->buffer + used, source->bytes + file->bytes_read, more);
        used += more;
        file->bytes_read += more;
        file->has_ended = file->bytes_read == source->size;
    } else {
        status = infile_read(file, reader->buffer, &used, size, err);
    }
    reader->at = reader->buffer;
    reader->end = reader->buffer + used;
    *reader->end = '\0';
    return status;
}

scast_status dump_next_line(struct dump_line *out, struct dump_reader *reader, scast_error *err)
{
    *out = (struct dump_line){0};
    char *end;
    while (!(end = memchr(reader->at, '\n', (size_t)(reader->end - reader->at))) &&
           !reader->file.has_ended) {
        size_t used = (size_t)(reader->end - reader->at);
        if (used >= MAX_DUMP_LINE)
            return FAIL(err, SCAST_ELIMIT, "line %zu is longer than the limit of %s",
                        reader->line + 1, size_shown(MAX_DUMP_LINE).text);
        TRY(dump_fill(reader, used + 1, err));
    }
    if (reader->at == reader->end)
        return SCAST_OK;
    *out = (struct dump_line){reader->at, end != NULL};
    reader->at = end ? end + 1 : reader->end;
    end = end ? end : reader->end;
    while (end > out->text && (end[-1] == '\r' || end[-1] == ' '))
        end--;
    *end = '\0';
    reader->line++;
    return SCAST_OK;
}

uint64_t dump_position(const struct dump_reader *reader)
{
    return reader->file.bytes_read - (size_t)(reader->end - reader->at);
}

void dump_skip_to(struct dump_reader *reader, uint64_t position)
{
    struct infile *file = &reader->file;
    if (position <= file->bytes_read || position > file->file_size ||
        lseek(file->fd, (off_t)position, SEEK_SET) < 0)
        return;
    file->bytes_read = (size_t)position;
    file->has_ended = false;
    reader->at = reader->end;
}

scast_status dump_give(struct dump_reader *reader, const struct sample *sample, scast_error *err)
{
    reader->facts->samples++;
    return reader->request->take(reader->request->context, sample, err);
}

void dump_note_damage(struct dump_reader *reader)
{
    if (reader->facts->damaged_lines++ == 0)
        reader->facts->first_damaged_line = reader->line;
}

const char *scan_count(uint64_t *out, const char *text)
{
    *out = 0;
    if (!is_digit(*text))
        return NULL;
    for (; is_digit(*text); text++)
        if (__builtin_mul_overflow(*out, 10, out) || __builtin_add_overflow(*out, *text - '0', out))
            return NULL;
    return text;
}

double scan_real(const char *text)
{
    /* A blank or a comma would be taken to group the digits. */
    char word[48] = "";
    size_t length = strspn(text, "0123456789.eE+-");
    struct number number;
    if (length >= sizeof word)
        return NAN;
    memcpy(word, text, length);
    return number_scan(&number, word) && fabs(number.value) < 1e30 ? number.value : NAN;
}

bool scan_amount(uint64_t *out, const char *text)
{
    const char *end = scan_count(out, text);
    if (end && *end == '.')
        end += 1 + strspn(end + 1, "0123456789");
    if (!end || to_lower(*end) != 'e')
        return end && !is_letter(*end) && !(*end && strchr(",'", *end) && is_digit(end[1]));
    double value = round(scan_real(text));
    bool fits = value >= 0 && value < 0x1p64;
    *out = fits ? (uint64_t)value : 0;
    return fits;
}

static int hex_digit(char c)
{
    c = to_lower(c);
    return is_digit(c) ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

bool copy_name(char out[JOB_ID_SIZE], const char *text, size_t length, bool has_escapes)
{
    char raw[JOB_ID_SIZE];
    size_t size = 0;
    if (length >= sizeof raw)
        return false;
    for (size_t i = 0; i < length; i++) {
        bool is_escape = has_escapes && text[i] == '\\' && i + 3 < length && text[i + 1] == 'x' &&
                         hex_digit(text[i + 2]) >= 0 && hex_digit(text[i + 3]) >= 0;
        raw[size++] =
            (char)(is_escape ? hex_digit(text[i + 2]) * 16 + hex_digit(text[i + 3]) : text[i]);
        i += is_escape ? 3 : 0;
    }
    raw[size] = '\0';
    size_t used = 0;
    for (size_t i = 0; i < size;) {
        char piece[5] = {raw[i]};
        size_t bytes = 1;
        if (raw[i] < ' ' || raw[i] > '~') {
            bytes = size_max(utf8_length(raw + i), 1);
            memcpy(piece, raw + i, bytes);
            if (!*piece || !text_is_printable(piece)) {
                bytes = 1;
                *piece = '\0';
                text_append(piece, sizeof piece, "\\x%02X", (unsigned char)raw[i]);
            }
        }
        for (const char *c = piece; *c; c++) {
            if (used + 1 == JOB_ID_SIZE)
                return false;
            out[used++] = *c;
        }
        i += bytes;
    }
    out[used] = '\0';
    return true;
}

bool is_lustre_target(uint32_t *index, const char *name)
{
    *index = NO_TARGET;
    const char *dash = strrchr(name, '-');
    const char *kind = dash ? dash + 1 : name;
    if (strlen(kind) != strlen("OST0000") ||
        !(after_prefix(kind, "OST") || after_prefix(kind, "MDT")))
        return false;
    uint32_t number = 0;
    for (const char *c = kind + strlen("OST"); *c; c++) {
        if (hex_digit(*c) < 0)
            return false;
        number = number * 16 + (uint32_t)hex_digit(*c);
    }
    *index = *kind == 'O' ? number : NO_TARGET;
    return true;
}
