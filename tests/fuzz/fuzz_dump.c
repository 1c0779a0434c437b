/* Reads the input as a dump of any form: for `monitor read`, and as polls that form feeds divide.
 */
#include "fuzz/fuzz.h"
#include "monitor/meter.h"
#include "report/dump_report.h"

static void show(const uint8_t *data, size_t size)
{
    struct dump_entries dump;
    if (dump_entries_read(&dump, input_as_file(data, size).text, NULL) == SCAST_OK)
        for (unsigned format = FORMAT_TEXT; format <= FORMAT_CSV; format++) {
            struct buffer buffer = {0};
            report_dump(&buffer, (enum format)format, &dump);
            insist_on_plain_text(&buffer);
        }
    dump_entries_free(&dump);
}

static void end_poll(struct meter *meter, double now)
{
    struct arena arena = {0};
    struct load load;
    insist(meter_end_poll(&load, &arena, meter, now, NULL) == SCAST_OK);
    for (size_t i = 0; i < load.target_count; i++)
        insist(text_is_printable(load.targets[i].name) &&
               both_operations(load.targets[i].mib_s) >= 0);
    for (const struct job_load *job = load.jobs; job && job < load.jobs + load.job_count; job++)
        insist(text_is_printable(job->job_id) && both_operations(job->mib_s) > 0 &&
               (job->target == NO_TARGET || job->target < load.target_count));
    arena_free(&arena);
}

/* Frees the bytes. A state that loads must also work. */
static bool loads(unsigned char *bytes, size_t size)
{
    struct arena arena = {0};
    struct meter *meter = meter_new(&(struct meter_options){0});
    struct codec codec = {.arena = &arena, .input = bytes, .input_left = size};
    insist(meter && bytes);
    meter_codec(&codec, meter);
    struct load load;
    insist(!codec_ok(&codec) || meter_end_poll(&load, &arena, meter, 1.9e9, NULL) == SCAST_OK);
    meter_free(meter);
    arena_free(&arena);
    free(bytes);
    return codec_ok(&codec);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    show(data, size);
    struct meter *meter = meter_new(&(struct meter_options){.stale_after = 1000});
    insist(meter);
    long now = 1800000000;
    const char *end = (const char *)data + size;
    for (const char *at = (const char *)data; at < end && now < 1800006000; now += 500) {
        const char *next = memchr(at, '\f', (size_t)(end - at));
        struct dump_source source = {.bytes = at, .size = (size_t)((next ? next : end) - at)};
        struct dump_facts facts;
        (void)meter_read(&facts, meter, &source, (double)now, NULL);
        end_poll(meter, (double)now);
        at = next ? next + 1 : end;
    }
    struct codec saved = {0};
    meter_codec(&saved, meter);
    meter_free(meter);
    unsigned char *damaged = malloc(saved.output_size);
    insist(codec_ok(&saved) && damaged);
    memcpy(damaged, saved.output, saved.output_size);
    damaged[crc32(0, data, (uInt)size) % saved.output_size] ^= (unsigned char)size;
    (void)loads(damaged, saved.output_size);
    insist(loads(saved.output, saved.output_size));
    return 0;
}
