#include <string.h>

#include "report/fields.h"
#include "report/layout_report.h"

static const char *const STATES[] = {"ok", "failed", "skipped"};

static void write_json(struct buffer *buffer, const struct doctor_result *d,
                       const struct place *place)
{
    json_t *checks = json_array();
    json_t *targets = json_array();
    for (const struct doctor_check *c = d->checks; c < d->checks + d->count; c++)
        checks = json_then(checks, json_pack("{s:s, s:s, s:s}", "name", c->name, "state",
                                             STATES[c->state], "detail", c->detail));
    for (size_t i = 0; i < d->targets->count; i++) {
        const struct target *t = &d->targets->list[i];
        targets = json_then(targets, json_pack("{s:I, s:o, s:s, s:b}", "id", (json_int_t)t->id,
                                               "server", json_text(t->server), "state", t->state,
                                               "usable", t->is_usable));
    }
    buffer_add_json(buffer, json_pack("{s:s, s:s, s:s, s:s, s:s, s:o, s:o}", "release",
                                      STRIPECAST_VERSION, "directory", place->directory, "type",
                                      place->fs.driver->key, "filesystem", place->fs.name,
                                      "resource", resource_key(place->fs.resource), "checks",
                                      checks, "targets", targets));
    buffer_add(buffer, "\n");
}

static void write_csv(struct buffer *buffer, const struct doctor_result *d)
{
    csv_headings(buffer, "name,state,detail");
    csv_end_row(buffer);
    for (const struct doctor_check *c = d->checks; c < d->checks + d->count; c++) {
        csv_text(buffer, c->name);
        csv_text(buffer, STATES[c->state]);
        csv_text(buffer, c->detail);
        csv_end_row(buffer);
    }
}

void report_diagnosis(struct buffer *buffer, enum format format, const struct doctor_result *d,
                      const struct place *place)
{
    if (format == FORMAT_JSON)
        write_json(buffer, d, place);
    if (format == FORMAT_CSV)
        write_csv(buffer, d);
    if (format != FORMAT_TEXT)
        return;
    buffer_add(buffer, "stripecast %s, in %s\nFile system %s, through %s\n\n", STRIPECAST_VERSION,
               place->directory, place->fs.name, place->fs.driver->title);
    size_t start = buffer->size;
    for (const struct doctor_check *c = d->checks; c < d->checks + d->count; c++)
        buffer_add(buffer, "  %s\t%s\t%s\n", c->name,
                   c->state == CHECK_FAILED ? "FAILED" : STATES[c->state], c->detail);
    buffer_align(buffer, start, "l");
    const char *gap = "\n";
    for (size_t i = 0; i < d->targets->count; i++) {
        const struct target *t = &d->targets->list[i];
        if (t->is_usable && strcmp(t->state, "degraded") != 0)
            continue;
        buffer_add(buffer, "%sTarget %u%s%s: %s\n", gap, t->id, *t->server ? " on " : "", t->server,
                   t->state);
        gap = "";
    }
}
