/* Reads the input as a table of finished runs, and as a stored track record. What loads must print,
 * learn on, and be stored again. */
#include "fuzz/fuzz.h"
#include "monitor/metrics.h"
#include "report/monitor_page.h"
#include "report/monitor_replay_report.h"

static scast_status keep(struct buffer *buffer, scast_error *err)
{
    (void)buffer, (void)err;
    return SCAST_OK;
}

static void show(const struct track_record *record)
{
    struct summary summary = {
        .filesystem = "fs", .time = 2e9, .record = record, .shows_names = true};
    struct buffer buffer = {0};
    metrics_write(&buffer, &summary);
    buffer_add_json(&buffer, summary_json(&summary));
    report_monitor_page(&buffer, &summary, NULL, "", "");
    insist_on_plain_text(&buffer);
}

static void read_as_table(const uint8_t *data, size_t size)
{
    static struct table_replay replay;
    static const struct table_options OPTIONS = {.all_targets = 8};
    if (table_replay_make(&replay, input_as_file(data, size).text, &OPTIONS, NULL, NULL, NULL) ==
        SCAST_OK) {
        for (unsigned format = FORMAT_TEXT; format <= FORMAT_CSV; format++) {
            struct buffer buffer = {0};
            insist(report_monitor_replay(&buffer, (enum format)format, &replay, keep, NULL) ==
                   SCAST_OK);
            insist_on_plain_text(&buffer);
        }
        unsigned char *bytes;
        struct track_record *again;
        insist(track_record_pack(&bytes, &size, replay.filesystems->record, NULL) == SCAST_OK);
        insist(track_record_unpack(&again, bytes, size, NULL) == SCAST_OK);
        show(again);
        track_record_free(again);
        free(bytes);
    }
    table_replay_free(&replay);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as_table(data, size);
    unsigned char *bytes = mended_container(data, size);
    struct track_record *record;
    if (track_record_unpack(&record, bytes, size, NULL) == SCAST_OK) {
        show(record);
        struct finished_run run = record->main.items->last;
        run.mib_s = 100;
        if (record->main.count > 0)
            insist(track_record_take(&(struct bandwidth_range){0}, record, &run, 1,
                                     &(struct expectation){{90, 80, 99}, 4}, NULL) == SCAST_OK);
    }
    track_record_free(record);
    free(bytes);
    return 0;
}
