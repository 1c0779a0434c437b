#include "report/when_report.h"

#include <string.h>

#include "base/clock.h"
#include "base/units.h"
#include "report/seconds_report.h"

static const struct {
    const char *key, *reason;
} VERDICTS[] = {
    [START_LATER] = {"wait", NULL},
    [START_IS_QUIET] = {"quiet", "other jobs are expected to slow it little"},
    [START_NO_RHYTHM] = {"no_rhythm", "the load shows no rhythm with a quieter time in the window"},
    [START_IN_DOUBT] = {"in_doubt",
                        "a later start may be faster, but the gain is within the doubt"},
    [START_STALE_LOAD] = {"stale", "the monitor's load is stale, so nothing is known of it"},
};

static void write_text(struct buffer *buffer, const struct when_report *r)
{
    const struct best_start *s = &r->start;
    struct phrase moment =
        r->is_traced ? phrase_of("%.1f s", r->now + s->wait) : time_shown(r->now + s->wait);
    if (s->verdict == START_LATER)
        buffer_paragraph(buffer, 0, "Start in %s s, at %s.", figure_shown(s->wait).text,
                         moment.text);
    else
        buffer_paragraph(buffer, 0, "Start now. Waiting is not worth it: %s.",
                         VERDICTS[s->verdict].reason);
    if (s->stagger > 0)
        buffer_paragraph(buffer, 0,
                         "If several jobs ask at this moment, they keep out of each other's way by "
                         "staggering their starts. This one would then start in %s s.",
                         figure_shown(s->stagger).text);
    if (!is_known(s->alone.mean))
        return;
    buffer_add(buffer, "\nPredicted time of the write:\n");
    size_t start = buffer->size;
    bool is_given = strcmp(r->alone_basis, "given") == 0;
    buffer_add(buffer, "  Alone\t%s\n",
               is_given ? phrase_of("%s s, as given", figure_shown(s->alone.mean).text).text
                        : predicted_seconds_shown(s->alone).text);
    if (is_known(s->now.mean))
        buffer_add(buffer, "  Now\t%s\n", predicted_seconds_shown(s->now).text);
    if (s->verdict == START_LATER)
        buffer_add(buffer, "  Then\t%s\n  Gain\t%s\n", predicted_seconds_shown(s->then).text,
                   predicted_seconds_shown(s->gain).text);
    buffer_align(buffer, start, "l");
    if (s->verdict == START_LATER && s->wait > s->gain.mean)
        buffer_paragraph(buffer, 0,
                         "The wait is longer than the gain, so it pays only if the job computes "
                         "meanwhile.");
    if (s->verdict != START_STALE_LOAD && s->within < r->asked_within)
        buffer_paragraph(buffer, 0, "The outlook covers only the first %s of the window.",
                         duration_shown(s->within).text);
    if (strcmp(r->alone_basis, "peak") == 0)
        buffer_paragraph(buffer, 0,
                         "These times go by the most that a target was seen to give. --alone or a "
                         "model makes them surer.");
}

void report_when(struct buffer *buffer, enum format format, const struct when_report *r)
{
    const struct best_start *s = &r->start;
    if (format == FORMAT_TEXT) {
        write_text(buffer, r);
        return;
    }
    struct result_writer writer = {.buffer = buffer, .format = format};
    result_columns(&writer, "verdict worth_waiting wait_s start_s within_s alone_s=alone.expected "
                            "now_s=now.expected now_low_s=now.low now_high_s=now.high "
                            "then_s=then.expected then_low_s=then.low then_high_s=then.high "
                            "gain_s=gain.expected gain_low_s=gain.low gain_high_s=gain.high "
                            "stagger_s");
    result_write(&writer,
                 json_pack("{s:s, s:s, s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:s, s:o, s:o, s:o}",
                           "basis", "predicted", "verdict", VERDICTS[s->verdict].key,
                           "worth_waiting", s->verdict == START_LATER, "reason",
                           json_text(VERDICTS[s->verdict].reason), "wait_s", json_figure(s->wait),
                           "stagger_s", json_figure(s->stagger), "start_s",
                           json_exact(r->now + s->wait), "within_s", json_figure(s->within),
                           "alone", json_seconds_range(s->alone), "alone_basis", r->alone_basis,
                           "now", json_seconds_range(s->now), "then", json_seconds_range(s->then),
                           "gain", json_seconds_range(s->gain)));
}
