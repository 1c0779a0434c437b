#include "report/comparison_report.h"

#include "base/units.h"
#include "report/fields.h"

static json_t *ratio_json(const struct layout_ratio *r, json_t *object)
{
    object = json_with(object, "patterns", json_integer((json_int_t)r->patterns));
    object = json_with(object, "ratio", json_figure(r->ratio.mean));
    object = json_with(object, "low", json_figure(r->ratio.low));
    object = json_with(object, "high", json_figure(r->ratio.high));
    return json_with(object, "lowest", json_figure(r->lowest));
}

static json_t *comparison_json(const struct comparison *c, const struct schema *schema)
{
    json_t *counts = json_array();
    json_t *patterns = json_array();
    for (size_t i = 0; i + 1 < c->ratio_count; i++)
        counts = json_then(counts, ratio_json(&c->ratios[i], json_striping(c->ratios[i].striping)));
    for (const struct compared_pattern *p = c->patterns; p < c->patterns + c->count; p++) {
        const struct curve_point *best = curve_peak(p->plain);
        patterns = json_then(
            patterns,
            json_pack("{s:o, s:I, s:o, s:o}", "pattern", json_pattern(schema, &p->plain->pattern),
                      "runs", (json_int_t)p->result->runs, "mib_s", json_figure(p->result->mib_s),
                      "best",
                      json_with(json_striping(best->striping), "mib_s", json_figure(best->mib_s))));
    }
    json_t *against_best =
        c->count > 0 ? ratio_json(&c->ratios[c->ratio_count - 1], json_object()) : json_null();
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "layout",
                     c->layout->is_current ? "current" : c->layout->name, "granted",
                     json_text(c->granted), "failure", json_text(c->cause), "against_counts",
                     counts, "against_best", against_best, "patterns", patterns);
}

json_t *comparisons_json(const struct comparison *comparisons, const struct campaign *campaign)
{
    json_t *list = json_array();
    for (size_t i = 0; i < campaign->request->layouts.count; i++)
        list =
            json_then(list, comparison_json(&comparisons[i], &campaign->journal.platform->schema));
    return list;
}

static void write_ratios(struct buffer *buffer, const struct comparison *c,
                         const struct platform *platform)
{
    size_t start = buffer->size;
    buffer_add(buffer, "  against\tpatterns\tratio\t95%% interval\tlowest\n");
    for (const struct layout_ratio *r = c->ratios; r < c->ratios + c->ratio_count; r++)
        buffer_add(buffer, "  %s\t%zu\t%.2f\t%s\t%.2f\n",
                   r->striping.count ? striping_shown(platform, r->striping).text
                                     : "each pattern's best count",
                   r->patterns, r->ratio.mean,
                   is_known(r->ratio.low)
                       ? phrase_of("%.2f to %.2f", r->ratio.low, r->ratio.high).text
                       : "none",
                   r->lowest);
    buffer_align(buffer, start, "lr");
}

static void write_comparison(struct buffer *buffer, const struct comparison *c,
                             const struct campaign *campaign)
{
    const struct platform *platform = campaign->journal.platform;
    const char *what = c->layout->is_current ? "The directory's current layout" : "The layout ";
    const char *name = c->layout->is_current ? "" : c->layout->name;
    buffer_add(buffer, "\n");
    if (c->count == 0) {
        buffer_paragraph(buffer, 0, "%s%s was NOT MEASURED: %s%s", what, name,
                         *c->cause ? "its runs failed. The last: "
                                   : "it runs only after two counts of a pattern have.",
                         c->cause);
        return;
    }
    buffer_paragraph(buffer, 0,
                     "%s%s gave files %s. Its bandwidth over that of plain counts:", what, name,
                     c->granted);
    write_ratios(buffer, c, platform);
    const struct curve_point *best = curve_peak(c->worst->plain);
    if (!is_near_peak(c->worst->result->mib_s, best->mib_s, campaign->request->tolerance))
        buffer_paragraph(buffer, 0,
                         "It fell furthest behind, with %s against %s MiB/s on %s, for %s.",
                         figure_shown(c->worst->result->mib_s).text, figure_shown(best->mib_s).text,
                         striping_shown(platform, best->striping).text,
                         pattern_shown(&platform->schema, &c->worst->plain->pattern).text);
}

void write_comparisons(struct buffer *buffer, const struct comparison *comparisons,
                       const struct campaign *campaign)
{
    for (size_t i = 0; i < campaign->request->layouts.count; i++)
        write_comparison(buffer, &comparisons[i], campaign);
}
