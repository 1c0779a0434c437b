/* What `ceph tell osd.N perf dump` prints. It does not name the OSD, but `ceph tell 'osd.*'` puts
 * "osd.N: " before each. */
#include "monitor/dump_reader.h"
#include "output/json.h"

bool shows_ceph_perf(const char *line)
{
    return strstr(line, "\"op_w_in_bytes\"") != NULL;
}

static bool parse_counters(struct sample *sample, const json_t *dump)
{
    static const char *const KEYS[2][2] = {[OPERATION_WRITE] = {"op_w_in_bytes", "op_w_latency"},
                                           [OPERATION_READ] = {"op_r_out_bytes", "op_r_latency"}};
    const json_t *osd = json_object_get(dump, "osd");
    for (size_t i = 0; i < 2; i++) {
        const json_t *bytes = json_object_get(osd, KEYS[i][0]);
        if (!json_is_integer(bytes) || json_integer_value(bytes) < 0)
            return false;
        sample->bytes[i] = (uint64_t)json_integer_value(bytes);
        sample->has_bytes[i] = true;
        sample->calls[i] = json_number_at(json_object_get(osd, KEYS[i][1]), "avgcount");
        sample->busy_seconds[i] = json_number_at(json_object_get(osd, KEYS[i][1]), "sum");
    }
    return true;
}

/* Reads the object at the reader, which `heading` came before. */
static scast_status read_osd(struct dump_reader *reader, const char *heading, size_t *unnamed,
                             scast_error *err)
{
    struct sample sample = sample_of(SAMPLE_COUNTER);
    struct phrase name;
    uint64_t number;
    const char *digits = after_prefix(heading, "osd.");
    if (digits && scan_count(&number, digits) && number < NO_TARGET) {
        sample.index = (uint32_t)number;
        name = phrase_of("osd.%u", sample.index);
        sample.target = name.text;
    } else if ((*unnamed)++ > 0 && reader->request->needs_names) {
        return FAIL(err, SCAST_EINPUT, "it has several OSDs; put a line 'osd.N:' before each");
    }
    json_error_t error;
    json_t *dump =
        json_loadb(reader->at, (size_t)(reader->end - reader->at), JSON_DISABLE_EOF_CHECK, &error);
    bool is_valid = parse_counters(&sample, dump);
    json_decref(dump);
    if (!is_valid)
        return FAIL(err, SCAST_EINPUT, "the perf dump at byte %llu is cut off, or not of an OSD",
                    (unsigned long long)dump_position(reader));
    reader->at += error.position;
    return dump_give(reader, &sample, err);
}

scast_status read_ceph_perf(struct dump_reader *reader, scast_error *err)
{
    struct phrase heading = {""};
    size_t unnamed = 0;
    for (;;) {
        TRY(dump_fill(reader, MAX_DUMP_LINE / 4, err));
        if (reader->at == reader->end)
            return SCAST_OK;
        if (*reader->at == '{') {
            TRY(read_osd(reader, heading.text, &unnamed, err));
            *heading.text = '\0';
            continue;
        }
        size_t length = strcspn(reader->at, "{\n");
        if (length > 1)
            heading = phrase_of("%.*s", (int)length, reader->at);
        reader->at += size_max(length, 1);
    }
}
