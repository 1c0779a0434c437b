#include "report/seconds_report.h"

#include "advise/duration.h"
#include "base/units.h"
#include "forecast/slowdown.h"
#include "report/fields.h"

struct both_seconds {
    struct estimate alone, now;
};

static struct both_seconds seconds_of(const struct timed_io *io, const struct advice_point *point)
{
    struct duration alone =
        io->group ? duration_of_group(io->group, point) : duration_of(io->model, io->advice, point);
    struct both_seconds out = {alone.seconds, {NAN, NAN, NAN}};
    if (io->load && is_known(alone.mib) && io->model->platform.resource == RESOURCE_TARGETS)
        out.now = seconds_under_load(alone.seconds, alone.mib / alone.seconds.mean, alone.targets,
                                     io->load);
    return out;
}

json_t *json_seconds_range(struct estimate s)
{
    return is_known(s.mean) ? json_pack("{s:o, s:o, s:o}", "expected", json_figure(s.mean), "low",
                                        json_figure(s.low), "high", json_figure(s.high))
                            : json_null();
}

struct phrase predicted_seconds_shown(struct estimate s)
{
    return phrase_of("%s s (80%% range %s to %s)", figure_shown(s.mean).text,
                     figure_shown(s.low).text, figure_shown(s.high).text);
}

json_t *json_seconds(const struct timed_io *io, const struct advice_point *point)
{
    struct both_seconds s = seconds_of(io, point);
    if (!is_known(s.alone.mean))
        return json_null();
    const char *load = !is_known(s.now.mean) ? NULL : io->load->is_measured ? "measured" : "leases";
    return json_pack("{s:s, s:o, s:o, s:o}", "basis", "predicted", "alone",
                     json_seconds_range(s.alone), "now", json_seconds_range(s.now), "load",
                     json_text(load));
}

void seconds_columns(struct result_writer *writer)
{
    result_columns(writer, "alone_s=seconds.alone.expected alone_low_s=seconds.alone.low "
                           "alone_high_s=seconds.alone.high now_s=seconds.now.expected "
                           "now_low_s=seconds.now.low now_high_s=seconds.now.high "
                           "load=seconds.load");
}

static void write_point(struct buffer *buffer, size_t indent, const struct timed_io *io,
                        const struct advice_point *point, const char *which)
{
    struct both_seconds s = seconds_of(io, point);
    if (!is_known(s.alone.mean))
        return;
    struct phrase now = {""};
    if (is_known(s.now.mean))
        now = phrase_of(", and %s %s", predicted_seconds_shown(s.now).text,
                        io->load->is_measured ? "under the present load"
                                              : "beside the jobs that hold leases");
    buffer_paragraph(buffer, indent, "Predicted time on %s%s: %s alone%s.", which,
                     striping_shown(&io->model->platform, point->striping).text,
                     predicted_seconds_shown(s.alone).text, now.text);
}

void write_seconds(struct buffer *buffer, size_t indent, const struct timed_io *io)
{
    const struct advice *a = io->advice;
    bool is_kept = io->group && a->has_current && !io->group->has_advised;
    if (!is_kept)
        write_point(buffer, indent, io, a->chosen, "");
    if (a->has_current &&
        (is_kept || striping_compare(&a->current.striping, &a->chosen->striping) != 0))
        write_point(buffer, indent, io, &a->current, "the current ");
}
