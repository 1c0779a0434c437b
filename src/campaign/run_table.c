#include "campaign/run_table.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum { MAX_TABLE_BYTES = 1 << 30 };

static void write_feature(struct buffer *buffer, const struct feature_type *type, double value)
{
    if (type->kind == KIND_CATEGORY && is_known(value))
        csv_text(buffer, type->levels[(size_t)value]);
    else
        csv_number(buffer, value);
}

/* A failure gets a row only once a later run has worked, and not if it was one of so many in a row
 * that the campaign stopped: those say nothing about their stripings. */
static bool has_row(const struct journal *journal, size_t index)
{
    const struct trial *trials = journal->trials;
    size_t withdrawn_by = trials[index].withdrawn_by;
    if (trials[index].is_busy || (withdrawn_by > 0 && withdrawn_by <= journal->count))
        return false;
    size_t first = index;
    size_t end = index;
    while (end < journal->count && trials[end].end != TRIAL_OK)
        end++;
    while (end > index && first > 0 && trials[first - 1].end != TRIAL_OK &&
           trials[first - 1].kind != TRIAL_SCAN)
        first--;
    return trial_is_plain(&trials[index]) && end < journal->count &&
           end - first < MAX_FAILURES_IN_A_ROW;
}

/* Tables of 1.0.0 have no column `planned`, and the planned size under `totaldata`. */
static void write_table(struct buffer *buffer, const struct journal *journal, bool has_planned)
{
    const struct platform *platform = journal->platform;
    bool counts_targets = platform->resource == RESOURCE_TARGETS;
    for (size_t f = 0; f < platform->schema.count; f++)
        csv_text(buffer, platform->schema.features[f].name);
    csv_headings(buffer, counts_targets ? "stripe_size,ost_number" : "io_nodes");
    csv_headings(buffer, "bandwidth,status,filesystem,pool,mechanism,time");
    if (has_planned)
        csv_text(buffer, "planned");
    csv_end_row(buffer);
    for (size_t i = 0; i < journal->count; i++) {
        const struct trial *trial = &journal->trials[i];
        if (!has_row(journal, i))
            continue;
        bool is_ok = trial->end == TRIAL_OK;
        struct striping striping = is_ok ? trial->granted : trial->asked;
        struct pattern done = trial->pattern;
        if (has_planned && is_ok && !trial->result.is_complete && trial->result.bytes >= 1)
            done.value[FEATURE_TOTALDATA] = trial->result.bytes;
        for (size_t f = 0; f < platform->schema.count; f++)
            write_feature(buffer, &platform->schema.features[f], done.value[f]);
        uint64_t size = (striping.stripe_size ? striping : trial->asked).stripe_size;
        if (counts_targets)
            csv_number(buffer, size ? (double)size : NAN);
        csv_number(buffer, striping.count);
        csv_number(buffer, is_ok ? trial->result.mib_s : NAN);
        csv_text(buffer, trial_end_name(trial->end));
        for (size_t part = 0; part < ORIGIN_PARTS; part++)
            csv_text(buffer, platform->origin[part]);
        csv_text(buffer, time_shown(trial->time).text);
        if (has_planned)
            csv_number(buffer, trial->pattern.value[FEATURE_TOTALDATA]);
        csv_end_row(buffer);
    }
}

void write_campaign_table(struct buffer *buffer, const struct journal *journal)
{
    write_table(buffer, journal, true);
}

scast_status campaign_table_save(const char *path, const struct journal *journal, scast_error *err)
{
    if (journal->count == 0)
        return SCAST_OK;
    struct buffer table = {0};
    write_campaign_table(&table, journal);
    scast_status status =
        table.failed ? FAIL_MEMORY(err) : file_replace(path, table.text, table.size, err);
    buffer_free(&table);
    return status;
}

static scast_status check_start(const struct content *old, const struct journal *journal,
                                scast_error *err)
{
    struct buffer table = {0};
    write_table(&table, journal, !strstr(old->bytes, ",mechanism,time\n"));
    scast_status status = table.failed ? FAIL_MEMORY(err) : SCAST_OK;
    if (status == SCAST_OK &&
        (old->size > table.size || memcmp(old->bytes, table.text, old->size) != 0))
        status = FAIL(err, SCAST_EINPUT,
                      "it was changed after the campaign wrote it; move it away, and it is "
                      "written again from the journal");
    buffer_free(&table);
    return status;
}

scast_status campaign_table_check(const char *path, const struct journal *journal, scast_error *err)
{
    if (access(path, F_OK) != 0)
        return SCAST_OK;
    struct content old = {0};
    scast_status status = file_read(&old, path, MAX_TABLE_BYTES, NULL, err);
    if (status == SCAST_OK) {
        struct journal earlier =
            *journal; /* a kill may have left rows that the last run withdrew */
        earlier.count -= earlier.count > 0;
        status = check_start(&old, &earlier, err);
        if (status == SCAST_EINPUT)
            status = check_start(&old, journal, err);
    }
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(path).text);
    free(old.bytes);
    return status;
}

static void write_replay_headings(struct buffer *buffer, const struct platform *platform,
                                  const bool *is_shown, bool has_sizes)
{
    for (size_t f = 0; f < platform->schema.count; f++)
        if (is_shown[f])
            csv_text(buffer, platform->schema.features[f].name);
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        if (platform->origin[part][0])
            csv_text(buffer, origin_name((enum origin_part)part));
    if (has_sizes)
        csv_text(buffer, "stripe_size");
    csv_text(buffer, platform->resource == RESOURCE_IO_NODES ? "io_nodes" : "ost_number");
    csv_text(buffer, platform->runtime_only ? "runtime" : "bandwidth");
    csv_end_row(buffer);
}

void write_drawn_runs(struct buffer *buffer, const struct replay *replay,
                      const struct measurements *recording)
{
    const struct platform *platform = &recording->platform;
    bool is_shown[MAX_FEATURES] = {false};
    for (size_t i = 0; i < recording->patterns.count; i++)
        for (size_t f = 0; f < platform->schema.count; f++)
            is_shown[f] |= is_known(measurements_pattern(recording, i)->value[f]);
    bool has_sizes = recording->runs->striping.stripe_size > 0;
    write_replay_headings(buffer, platform, is_shown, has_sizes);
    for (size_t i = 0; i < replay->count; i++) {
        const struct run *run = replay->runs[i];
        for (size_t f = 0; f < platform->schema.count; f++)
            if (is_shown[f])
                write_feature(buffer, &platform->schema.features[f],
                              measurements_pattern(recording, run->pattern)->value[f]);
        for (size_t part = 0; part < ORIGIN_PARTS; part++)
            if (platform->origin[part][0])
                csv_text(buffer, platform->origin[part]);
        if (has_sizes)
            csv_number(buffer, (double)run->striping.stripe_size);
        csv_number(buffer, run->striping.count);
        csv_number(buffer, platform->runtime_only ? 1 / run->mib_s : run->mib_s);
        csv_end_row(buffer);
    }
}
