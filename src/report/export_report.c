#include "report/export_report.h"

#include "base/clock.h"
#include "report/fields.h"

void report_export_begin(struct result_writer *writer, struct buffer *buffer, enum format format,
                         const struct schema *schema)
{
    *writer = (struct result_writer){.buffer = buffer,
                                     .format = format == FORMAT_JSON ? FORMAT_JSON : FORMAT_CSV,
                                     .rows = "runs"};
    result_columns(writer, "time application user job");
    pattern_columns(writer, schema);
    result_columns(writer, "stripe_count stripe_size bandwidth io_seconds held_back targets "
                           "predicted_mib_s predicted_low predicted_high rounds source");
    result_begin(writer, json_object());
}

static json_t *json_if(bool is_given, int64_t value)
{
    return is_given ? json_integer(value) : json_null();
}

/* With + between them, as in a trace. */
static json_t *json_targets(const struct finished_run *run)
{
    struct buffer list = {0};
    for (size_t i = 0; i < run->target_count; i++)
        buffer_add(&list, "%s%u", i ? "+" : "", run->targets[i]);
    json_t *text = list.failed ? NULL : list.text ? json_text(list.text) : json_null();
    buffer_free(&list);
    return text;
}

void report_export_job(struct result_writer *writer, const struct schema *schema,
                       const struct finished_job *job)
{
    for (const struct job_run *r = job->runs; r < job->runs + job->run_count; r++) {
        const struct finished_run *run = &r->run;
        result_add(
            writer,
            json_pack(
                "{s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:o, s:o, s:o, s:o, s:o, s:s}",
                "time", time_shown(run->time).text, "application", json_text(run->application),
                "user", json_if(run->user != NO_USER, run->user), "job",
                json_if(job->job > 0, job->job), "pattern", json_pattern(schema, &run->pattern),
                "stripe_count",
                json_if(run->striping.count > 0,
                        run->striping.count == EVERY_TARGET ? -1 : (int64_t)run->striping.count),
                "stripe_size",
                json_if(run->striping.stripe_size > 0, (int64_t)run->striping.stripe_size),
                "bandwidth", json_exact(run->mib_s), "io_seconds", json_exact(r->seconds),
                "held_back", r->is_held_back, "targets", json_targets(run), "predicted_mib_s",
                json_exact(r->predicted.mib_s), "predicted_low", json_exact(r->predicted.low),
                "predicted_high", json_exact(r->predicted.high), "rounds",
                json_exact(round(r->rounds)), "source", PRODUCTION_SOURCE));
    }
}

void report_export_load_begin(struct result_writer *writer, struct buffer *buffer,
                              enum format format)
{
    *writer = (struct result_writer){.buffer = buffer,
                                     .format = format == FORMAT_JSON ? FORMAT_JSON : FORMAT_CSV,
                                     .rows = "entries"};
    result_columns(writer, "end_s seconds target job_id write_bytes read_bytes");
    result_begin(writer, json_pack("{s:s}", "basis", "measured"));
}

static json_t *json_bytes(uint64_t bytes)
{
    return json_integer(bytes < INT64_MAX ? (json_int_t)bytes : INT64_MAX);
}

void report_export_bytes(struct result_writer *writer, double end, double seconds,
                         const struct metered_bytes *entry)
{
    result_add(writer, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "end_s",
                                 json_exact(round(end * 1e3) / 1e3), "seconds",
                                 json_exact(round(seconds * 1e3) / 1e3), "target",
                                 json_text(entry->target), "job_id", json_text(entry->job_id),
                                 "write_bytes", json_bytes(entry->bytes[OPERATION_WRITE]),
                                 "read_bytes", json_bytes(entry->bytes[OPERATION_READ])));
}
