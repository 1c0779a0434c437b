/* The messages of Darshan's connector to LDMS, as they are sent and in LDMS's CSV store. */
#include <stdlib.h>

#include "base/csv.h"
#include "base/keyset.h"
#include "monitor/dump_reader.h"

enum { JOB, USER, MODULE, OPERATION, LENGTH, TIME, FIELDS };

/* A path may hold anything, unescaped. So a key is sought from the end if it follows the paths. */
static const struct field {
    const char *key, *column;
    bool is_last;
} FIELD_NAMES[FIELDS] = {
    [JOB] = {"\"job_id\"", "job_id", false},   [USER] = {"\"uid\"", "uid", false},
    [MODULE] = {"\"module\"", "module", true}, [OPERATION] = {"\"op\"", "op", true},
    [LENGTH] = {"\"len\"", "seg:len", true},   [TIME] = {"\"timestamp\"", "seg:timestamp", true}};

struct stream {
    struct dump_reader *reader;
    struct phrase origin; /* a hash of the first message, which stays when the file is renamed */
    uint64_t read_before;
};

static bool parse_call(struct sample *call, char job_id[JOB_ID_SIZE],
                       const char *const fields[FIELDS])
{
    if (!fields[JOB] || !fields[MODULE] || !fields[OPERATION] || !fields[LENGTH] ||
        !copy_name(job_id, fields[JOB], strcspn(fields[JOB], "\", }"), false))
        return false;
    uint64_t user;
    call->job_id = job_id;
    if (fields[USER] && scan_count(&user, fields[USER]) && user <= UINT32_MAX)
        call->user = (int64_t)user;
    call->time = fields[TIME] ? scan_real(fields[TIME]) : NAN;
    call->layer = after_prefix(fields[MODULE], "POSIX")   ? LAYER_POSIX
                  : after_prefix(fields[MODULE], "STDIO") ? LAYER_STDIO
                                                          : LAYER_MPIIO;
    /* Early releases say "reads_segment". A length of -1 means none. */
    bool is_read = after_prefix(fields[OPERATION], "read");
    if ((!is_read && !after_prefix(fields[OPERATION], "write")) || *fields[LENGTH] == '-')
        return true;
    unsigned operation = is_read ? OPERATION_READ : OPERATION_WRITE;
    call->has_bytes[operation] = true;
    return scan_amount(&call->bytes[operation], fields[LENGTH]);
}

static scast_status take_call(struct stream *stream, const char *line,
                              const char *const fields[FIELDS], scast_error *err)
{
    struct dump_reader *reader = stream->reader;
    const struct dump_request *request = reader->request;
    struct sample call = sample_of(SAMPLE_CALL);
    char job_id[JOB_ID_SIZE];
    if (!parse_call(&call, job_id, fields)) {
        dump_note_damage(reader);
        return SCAST_OK;
    }
    call.origin = stream->origin.text;
    call.position = dump_position(reader);
    if (!*stream->origin.text) {
        stream->origin =
            phrase_of("ldms-%016llx", (unsigned long long)hash_bytes(line, strlen(line)));
        if (request->position_of)
            stream->read_before = request->position_of(request->context, call.origin);
    }
    /* The bytes of HDF5 and the like pass through one of these. */
    bool is_counted = call.layer != LAYER_MPIIO || after_prefix(fields[MODULE], "MPI");
    if (call.position <= stream->read_before)
        dump_skip_to(reader, stream->read_before);
    else if (is_counted)
        return dump_give(reader, &call, err);
    return SCAST_OK;
}

/* A last line without its end is still being written, if the stream will be read again. */
static scast_status next_line(struct dump_line *line, struct dump_reader *reader, scast_error *err)
{
    TRY(dump_next_line(line, reader, err));
    if (!line->is_whole && reader->request->position_of)
        line->text = NULL;
    return SCAST_OK;
}

bool shows_ldms_messages(const char *line)
{
    return strstr(line, "\"record_id\"") && strstr(line, "\"seg\"");
}

static const char *find_value(const char *line, const struct field *field)
{
    const char *value = NULL;
    for (const char *at = line; (at = strstr(at, field->key)) && (!value || field->is_last);) {
        at = skip_blanks(at + strlen(field->key));
        if (*at == ':')
            value = skip_blanks(at + 1);
    }
    return value && *value == '"' ? value + 1 : value;
}

scast_status read_ldms_messages(struct dump_reader *reader, scast_error *err)
{
    struct stream stream = {.reader = reader};
    for (;;) {
        struct dump_line line;
        TRY(next_line(&line, reader, err));
        if (!line.text)
            return SCAST_OK;
        if (!strstr(line.text, "\"ProducerName\"") && !shows_ldms_messages(line.text))
            continue; /* ldmsd's log has other lines too */
        const char *fields[FIELDS];
        for (size_t i = 0; i < FIELDS; i++)
            fields[i] = find_value(line.text, &FIELD_NAMES[i]);
        if (fields[LENGTH] && !strchr(fields[LENGTH], '}'))
            fields[LENGTH] = NULL;
        TRY(take_call(&stream, line.text, fields, err));
    }
}

bool shows_ldms_store(const char *line)
{
    return strcasestr(line, "seg:len") && strcasestr(line, "job_id");
}

/* A column that is absent gets the place after the last. */
static scast_status find_columns(size_t places[FIELDS], const struct csv_row *header,
                                 scast_error *err)
{
    for (size_t i = 0; i < FIELDS; i++) {
        for (places[i] = 0; places[i] < header->count; places[i]++) {
            const char *name = header->cells[places[i]];
            if (text_same_but_for_case(name + (*name == '#'), FIELD_NAMES[i].column))
                break;
        }
        if (places[i] == header->count && i != USER && i != TIME)
            return FAIL(err, SCAST_EINPUT,
                        "line %zu: LDMS's header has no column %s between commas", header->line,
                        FIELD_NAMES[i].column);
    }
    return SCAST_OK;
}

static scast_status read_rows(struct dump_reader *reader, struct csv_row *row, scast_error *err)
{
    struct stream stream = {.reader = reader};
    size_t places[FIELDS] = {0};
    size_t columns = 0;
    for (;;) {
        struct dump_line line;
        TRY(next_line(&line, reader, err));
        if (!line.text)
            return SCAST_OK;
        if (!*line.text)
            continue;
        bool is_header =
            (line.text[*line.text == '"'] == '#' || columns == 0) && shows_ldms_store(line.text);
        struct csv_cursor cursor = {line.text + (is_header && *line.text == '#'), reader->line};
        bool is_valid = csv_read_row(row, &cursor, ',', NULL) == SCAST_OK;
        if (is_valid && is_header) {
            columns = row->count;
            TRY(find_columns(places, row, err));
            continue;
        }
        /* A path with a comma shifts the cells, but only an open has a path, and it has no bytes.
         */
        if (!is_valid || row->count != columns ||
            (!line.is_whole && places[LENGTH] + 1 == columns)) {
            dump_note_damage(reader);
            continue;
        }
        const char *fields[FIELDS];
        for (size_t i = 0; i < FIELDS; i++)
            fields[i] = places[i] < columns ? row->cells[places[i]] : NULL;
        TRY(take_call(&stream, line.text, fields, err));
    }
}

scast_status read_ldms_store(struct dump_reader *reader, scast_error *err)
{
    struct csv_row *row = malloc(sizeof *row);
    TRY_MEMORY(row, err);
    scast_status status = read_rows(reader, row, err);
    free(row);
    return status;
}
