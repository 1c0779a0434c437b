#include "report/doctor_report.h"

#include <string.h>

#include "output/result.h"

static const char *const STATES[] = {"ok", "failed", "skipped"};

static json_t *json_doctor(const struct doctor_result *result, const struct campaign *campaign)
{
    json_t *checks = json_array();
    json_t *targets = json_array();
    for (const struct doctor_check *c = result->checks; c < result->checks + result->count; c++)
        checks = json_then(checks, json_pack("{s:s, s:s, s:s}", "name", c->name, "state",
                                             STATES[c->state], "detail", c->detail));
    for (size_t i = 0; i < campaign->targets.count; i++) {
        const struct target *t = &campaign->targets.list[i];
        targets = json_then(targets, json_pack("{s:I, s:o, s:s, s:b}", "id", (json_int_t)t->id,
                                               "server", json_text(t->server), "state", t->state,
                                               "usable", t->is_usable));
    }
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:o, s:o}", "release", STRIPECAST_VERSION,
                     "directory", campaign->directory, "type", campaign->fs->driver->key,
                     "filesystem", campaign->fs->name, "resource",
                     resource_key(campaign->fs->resource), "checks", checks, "targets", targets);
}

void report_doctor(struct buffer *buffer, enum format format, const struct doctor_result *result,
                   const struct campaign *campaign)
{
    if (format != FORMAT_TEXT) {
        struct result_writer writer = {.buffer = buffer, .format = format, .rows = "checks"};
        result_columns(&writer, "name state detail");
        result_write(&writer, json_doctor(result, campaign));
        return;
    }
    buffer_add(buffer, "stripecast %s, in %s\nFile system %s, through %s\n\n", STRIPECAST_VERSION,
               campaign->directory, campaign->fs->name, campaign->fs->driver->title);
    size_t start = buffer->size;
    for (const struct doctor_check *c = result->checks; c < result->checks + result->count; c++)
        buffer_add(buffer, "  %s\t%s\t%s\n", c->name,
                   c->state == CHECK_FAILED ? "FAILED" : STATES[c->state], c->detail);
    buffer_align(buffer, start, "l");
    const char *gap = "\n";
    for (size_t i = 0; i < campaign->targets.count; i++) {
        const struct target *t = &campaign->targets.list[i];
        if (t->is_usable && strcmp(t->state, "degraded") != 0)
            continue;
        buffer_add(buffer, "%sTarget %u%s%s: %s\n", gap, t->id, *t->server ? " on " : "", t->server,
                   t->state);
        gap = "";
    }
    if (!result->only_creates)
        return;
    buffer_add(buffer, "\n");
    buffer_paragraph(buffer, 0,
                     "You can calibrate, and run --placed-file can create a job's file with the "
                     "advised layout. You cannot use apply, or choose targets.");
}
