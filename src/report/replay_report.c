#include "report/replay_report.h"

#include <string.h>

#include "base/units.h"
#include "report/fields.h"

static void write_headings(struct buffer *buffer, const struct platform *platform,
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
    write_headings(buffer, platform, is_shown, has_sizes);
    for (size_t i = 0; i < replay->count; i++) {
        const struct run *run = replay->runs[i];
        for (size_t f = 0; f < platform->schema.count; f++)
            if (is_shown[f])
                csv_feature(buffer, &platform->schema, f,
                            measurements_pattern(recording, run->pattern)->value[f]);
        for (size_t part = 0; part < ORIGIN_PARTS; part++)
            if (platform->origin[part][0])
                csv_text(buffer, platform->origin[part]);
        if (has_sizes)
            csv_number(buffer, (double)run->striping.stripe_size);
        csv_number(buffer, run->striping.count);
        csv_number(buffer, result_shown(platform, run->mib_s));
        csv_end_row(buffer);
    }
}

static size_t count_patterns(struct buffer *buffer, const struct replay *replay)
{
    struct keyset patterns = {.key_size = sizeof(uint32_t)};
    uint32_t number;
    for (size_t i = 0; i < replay->count; i++)
        buffer->failed |= !keyset_add(&patterns, &replay->runs[i]->pattern, &number);
    size_t count = patterns.count;
    keyset_free(&patterns);
    return count;
}

void report_replay(struct buffer *buffer, enum format format, const struct replay *replay,
                   const struct measurements *recording)
{
    if (format == FORMAT_CSV) {
        write_drawn_runs(buffer, replay, recording);
        return;
    }
    size_t patterns = count_patterns(buffer, replay);
    if (format == FORMAT_JSON) {
        buffer_add_json(
            buffer, json_pack("{s:s, s:I, s:I, s:o, s:o, s:s, s:o}", "basis", "simulated", "runs",
                              (json_int_t)replay->count, "patterns", (json_int_t)patterns,
                              "seconds", json_figure(replay->seconds), "bytes",
                              json_exact(replay->bytes), "stopped_by", replay->stopped_by,
                              "longest_choice_s", json_figure(replay->longest_choice)));
        buffer_add(buffer, "\n");
        return;
    }
    buffer_paragraph(buffer, 0,
                     "Drew %zu of the %zu recorded runs, from %zu of %zu patterns, until %s.",
                     replay->count, recording->run_count, patterns, recording->patterns.count,
                     strcmp(replay->stopped_by, "table") == 0
                         ? "none was left"
                         : phrase_of("the limit on %s", replay->stopped_by).text);
    if (is_known(replay->seconds))
        buffer_paragraph(
            buffer, 0,
            "They would have taken %s minutes%s (simulated, with %.0f s for each launch).",
            figure_shown(replay->seconds / 60).text,
            is_known(replay->bytes)
                ? phrase_of(" and moved %s", size_shown(replay->bytes).text).text
                : "",
            REPLAYED_LAUNCH_SECONDS);
}
