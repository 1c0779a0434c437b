#include "report/replay_report.h"

#include "base/units.h"
#include "output/result.h"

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
        result_write(&(struct result_writer){.buffer = buffer, .format = format},
                     json_pack("{s:s, s:I, s:I, s:o, s:o, s:s, s:o}", "basis", "simulated", "runs",
                               (json_int_t)replay->count, "patterns", (json_int_t)patterns,
                               "seconds", json_figure(replay->seconds), "bytes",
                               json_exact(replay->bytes), "stopped_by",
                               stop_reason_name(replay->stop_reason), "longest_choice_s",
                               json_figure(replay->longest_choice)));
        return;
    }
    buffer_paragraph(buffer, 0,
                     "Drew %zu of the %zu recorded runs, from %zu of %zu patterns, until %s.",
                     replay->count, recording->run_count, patterns, recording->patterns.count,
                     stop_reason_shown(replay->stop_reason));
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
