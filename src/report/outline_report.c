/* What --dry-run shows. */
#include "base/clock.h"
#include "base/units.h"
#include "report/campaign_report.h"
#include "report/fields.h"

static void write_text(struct buffer *buffer, const struct campaign *c,
                       const struct campaign_estimate *o, const char *space)
{
    const struct platform *platform = c->journal.platform;
    buffer_add(buffer, "Dry run in %s, through %s.\n", c->directory, c->fs->driver->title);
    buffer_paragraph(
        buffer, 0, "The space has %zu patterns, and %zu cells of a pattern and a layout.%s",
        c->planner.space->count, c->planner.cell_count,
        c->resumed ? phrase_of(" It would resume after %zu runs.", c->resumed).text : "");
    buffer_add(buffer, "\n");
    size_t start = buffer->size;
    buffer_add(buffer,
               "\testimated\tat most\n  runs\t%.0f\t%.0f\n  bytes\t%s\t%s\n  time\t%s\t%s\n",
               o->runs, o->most_runs, size_shown(o->bytes).text, size_shown(o->most_bytes).text,
               duration_shown(o->seconds).text, duration_shown(o->most_seconds).text);
    buffer_align(buffer, start, "lr");
    buffer_add(buffer, "\n");
    buffer_paragraph(buffer, 0, "The estimate %s. One run's files exist at a time.%s",
                     o->is_from_runs
                         ? "goes by the runs so far"
                         : phrase_of("assumes %.0f MiB/s a target and %.0f MiB/s a node",
                                     ASSUMED_TARGET_MIB_S, ASSUMED_NODE_MIB_S)
                               .text,
                     c->options.has_reference
                         ? " Reference runs and the pass over single targets count against the "
                           "limits, and without limits come on top."
                         : "");
    buffer_add(buffer, "\nRecorded as: %s, %s\nLauncher: %s\n", platform->origin[ORIGIN_FILESYSTEM],
               platform->origin[ORIGIN_MECHANISM], shown(c->launcher->command).text);
    if (space)
        buffer_add(buffer, "\nThe space, as a file for --space:\n%s", space);
}

void report_outline(struct buffer *buffer, enum format format, const struct campaign *c,
                    const char *space)
{
    struct campaign_estimate o = campaign_estimate(c);
    const struct {
        const char *name;
        double value;
    } figures[] = {{"patterns", (double)c->planner.space->count},
                   {"cells", (double)c->planner.cell_count},
                   {"resumed", (double)c->resumed},
                   {"runs", o.runs},
                   {"bytes", round(o.bytes)},
                   {"seconds", round(o.seconds)},
                   {"most_runs", o.most_runs},
                   {"most_bytes", round(o.most_bytes)},
                   {"most_seconds", ceil(o.most_seconds)}};
    if (format == FORMAT_TEXT) {
        write_text(buffer, c, &o, space);
    } else if (format == FORMAT_JSON) {
        json_t *object = json_pack("{s:s}", "basis", "predicted");
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            object = json_with(object, figures[i].name, json_exact(figures[i].value));
        buffer_add_json(buffer, object);
        buffer_add(buffer, "\n");
    } else {
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            csv_text(buffer, figures[i].name);
        csv_end_row(buffer);
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            csv_number(buffer, figures[i].value);
        csv_end_row(buffer);
    }
}
