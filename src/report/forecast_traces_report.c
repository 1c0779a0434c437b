#include "report/forecast_traces_report.h"

#include "base/clock.h"
#include "output/result.h"

static void write_tree(struct buffer *buffer, enum format format, const char *columns, json_t *tree)
{
    struct result_writer writer = {.buffer = buffer, .format = format};
    result_columns(&writer, columns);
    result_write(&writer, tree);
}

static void write_next(struct buffer *buffer, const char *folder, const char *step)
{
    buffer_add(buffer, "\nNext:\n  stripecast forecast train %s --step %s -o forecast.model\n",
               shown_as_argument(folder).text, step);
}

void report_collection(struct buffer *buffer, enum format format,
                       const struct collection *collection)
{
    const struct campaign *c = collection->campaign;
    const struct collection_progress *so_far = &c->journal.collected;
    size_t failed = so_far->tried - so_far->kept;
    if (format != FORMAT_TEXT) {
        write_tree(buffer, format, "experiments resumed failed seconds bytes",
                   json_pack("{s:s, s:s, s:I, s:I, s:I, s:o, s:o}", "basis", "measured",
                             "stopped_by", stop_reason_name(c->stop_reason), "experiments",
                             (json_int_t)so_far->kept, "resumed", (json_int_t)c->resumed, "failed",
                             (json_int_t)failed, "seconds", json_exact(rounded(c->journal.seconds)),
                             "bytes", json_exact(rounded(c->journal.bytes))));
        return;
    }
    buffer_paragraph(buffer, 0, "Measured %zu experiment%s in %s and up to %s, until %s.%s",
                     so_far->kept, plural(so_far->kept), duration_shown(c->journal.seconds).text,
                     size_shown(c->journal.bytes).text, stop_reason_shown(c->stop_reason),
                     failed ? phrase_of(" %zu failed; the journal has the causes.", failed).text
                            : "");
    write_next(buffer, collection->folder, "SECONDS");
}

void report_collection_estimate(struct buffer *buffer, enum format format,
                                const struct collection *collection,
                                const struct campaign_estimate *o, const char *space)
{
    const struct campaign *c = collection->campaign;
    if (format != FORMAT_TEXT) {
        write_tree(buffer, format, "experiments resumed seconds bytes",
                   json_pack("{s:s, s:o, s:I, s:o, s:o}", "basis", "predicted", "experiments",
                             json_exact(rounded(o->runs)), "resumed", (json_int_t)c->resumed,
                             "seconds", json_exact(rounded(o->seconds)), "bytes",
                             json_exact(rounded(o->bytes))));
        return;
    }
    buffer_add(buffer, "Dry run in %s, through %s.\n", shown(c->directory).text,
               c->fs->driver->title);
    buffer_paragraph(
        buffer, 0,
        "It would run about %.0f experiments after the %zu so far, with %s in %s. The estimate "
        "%s. One experiment's files exist at a time.",
        o->runs, c->resumed, size_shown(o->bytes).text, duration_shown(o->seconds).text,
        o->is_from_runs ? "goes by those"
                        : phrase_of("assumes %.0f MiB/s a job", ASSUMED_TARGET_MIB_S).text);
    buffer_add(buffer, "\nLauncher: %s\n", shown(c->launcher->command).text);
    if (collection->needs_speed)
        buffer_add(buffer,
                   "\nA real run first times one job, and scales the sizes below to that.\n");
    if (space)
        buffer_add(buffer, "\nThe space, as a file for --space:\n%s", space);
}

void report_trace_import(struct buffer *buffer, enum format format,
                         const struct trace_import *import, const char *folder)
{
    if (format != FORMAT_TEXT) {
        write_tree(buffer, format,
                   "logs skipped experiments jobs overlapping_jobs requests dumps resolution_s",
                   json_pack("{s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:o}", "basis", "measured",
                             "logs", (json_int_t)import->logs, "skipped",
                             (json_int_t)import->skipped, "experiments",
                             (json_int_t)import->experiments, "jobs", (json_int_t)import->count,
                             "overlapping_jobs", (json_int_t)import->overlapping_jobs, "requests",
                             (json_int_t)import->requests, "dumps", (json_int_t)import->dumps,
                             "resolution_s",
                             json_figure(import->resolution > 0 ? import->resolution : NAN)));
        return;
    }
    size_t files = import->logs + import->dumps;
    buffer_paragraph(buffer, 0,
                     "Wrote %zu job%s with %zu requests from %zu %s%s; %zu skipped. They form %zu "
                     "experiment%s, and %zu of them overlap another.",
                     import->count, plural(import->count), import->requests, files,
                     import->logs > 0 ? "log" : "source", plural(files), import->skipped,
                     import->experiments, plural(import->experiments), import->overlapping_jobs);
    if (import->resolution > 0)
        buffer_paragraph(buffer, 0,
                         "Bytes are known in bins of up to %g s. A job teaches nothing about steps "
                         "shorter than its bins.",
                         import->resolution);
    write_next(buffer, folder,
               import->resolution > 0 ? phrase_of("%g", import->resolution).text : "SECONDS");
}
