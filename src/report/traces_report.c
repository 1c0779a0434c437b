/* What came of collecting or importing traces. */
#include "base/clock.h"
#include "report/campaign_report.h"
#include "report/forecast_report.h"

struct fact {
    const char *key;
    double value;
};

/* For machines: one object, or one row. */
static void write_facts(struct buffer *buffer, enum format format, const struct fact *facts,
                        size_t count, json_t *head)
{
    for (size_t i = 0; i < count; i++) {
        head = json_with(head, facts[i].key, json_exact(rounded(facts[i].value)));
        if (format == FORMAT_CSV)
            csv_text(buffer, facts[i].key);
    }
    if (format == FORMAT_JSON) {
        buffer_add_json(buffer, head);
        buffer_add(buffer, "\n");
        return;
    }
    json_decref(head);
    csv_end_row(buffer);
    for (size_t i = 0; i < count; i++)
        csv_number(buffer, rounded(facts[i].value));
    csv_end_row(buffer);
}

static void write_next(struct buffer *buffer, const char *folder)
{
    buffer_add(buffer, "\nNext:\n  stripecast forecast train %s --step SECONDS -o forecast.model\n",
               shown_as_argument(folder).text);
}

void report_collection(struct buffer *buffer, enum format format,
                       const struct collection *collection)
{
    const struct campaign *c = collection->campaign;
    const struct collected *so_far = &c->journal.collected;
    size_t failed = so_far->tried - so_far->kept;
    const struct fact facts[] = {{"experiments", (double)so_far->kept},
                                 {"resumed", (double)c->resumed},
                                 {"failed", (double)failed},
                                 {"seconds", c->journal.seconds},
                                 {"bytes", c->journal.bytes}};
    if (format != FORMAT_TEXT) {
        write_facts(buffer, format, facts, COUNT_OF(facts),
                    json_pack("{s:s, s:s}", "basis", "measured", "stopped_by", c->stopped_by));
        return;
    }
    buffer_paragraph(buffer, 0, "Measured %zu experiment%s in %s and up to %s, until %s.%s",
                     so_far->kept, plural(so_far->kept), duration_shown(c->journal.seconds).text,
                     size_shown(c->journal.bytes).text, stop_shown(c).text,
                     failed ? phrase_of(" %zu failed; the journal has the causes.", failed).text
                            : "");
    write_next(buffer, collection->folder);
}

void report_collection_outline(struct buffer *buffer, enum format format,
                               const struct collection *collection,
                               const struct campaign_estimate *o, const char *space)
{
    const struct campaign *c = collection->campaign;
    const struct fact facts[] = {{"experiments", o->runs},
                                 {"resumed", (double)c->resumed},
                                 {"seconds", o->seconds},
                                 {"bytes", o->bytes}};
    if (format != FORMAT_TEXT) {
        write_facts(buffer, format, facts, COUNT_OF(facts),
                    json_pack("{s:s}", "basis", "predicted"));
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
    if (space)
        buffer_add(buffer, "\nThe space, as a file for --space:\n%s", space);
}

void report_log_import(struct buffer *buffer, enum format format, const struct log_import *import,
                       const char *folder)
{
    const struct fact facts[] = {{"logs", (double)import->logs},
                                 {"skipped", (double)import->skipped},
                                 {"experiments", (double)import->experiments},
                                 {"jobs", (double)import->count},
                                 {"overlapping_jobs", (double)import->in_company},
                                 {"requests", (double)import->requests}};
    if (format != FORMAT_TEXT) {
        write_facts(buffer, format, facts, COUNT_OF(facts),
                    json_pack("{s:s}", "basis", "measured"));
        return;
    }
    buffer_paragraph(buffer, 0,
                     "Wrote %zu job%s with %zu requests from %zu log%s; %zu skipped. They form %zu "
                     "experiment%s, and %zu of them overlap another.",
                     import->count, plural(import->count), import->requests, import->logs,
                     plural(import->logs), import->skipped, import->experiments,
                     plural(import->experiments), import->in_company);
    write_next(buffer, folder);
}
