#include "report/explanation_report.h"

/* A smaller influence is within the noise of the estimate. */
static const double MIN_INFLUENCE = 0.05;

static struct phrase turn_shown(const struct schema *schema, const struct turning_point *turn)
{
    return phrase_of("%s %s", schema->features[turn->feature].name,
                     feature_shown(schema, turn->feature, turn->value).text);
}

void write_explanation(struct buffer *buffer, size_t indent, const struct platform *platform,
                       const struct schema *schema, const struct advice *advice)
{
    const struct explanation *e = advice->explanation;
    if (!e)
        return;
    buffer_add(buffer, "\n");
    buffer_paragraph(
        buffer, indent, "Why %u: for the measured patterns the model advises %.1f %s on average.%s",
        advice->chosen->striping.count, e->usual_count, resource_word(platform->resource, 2),
        e->influence_count > 0 ? " This job's features move that by:" : "");
    size_t start = buffer->size;
    for (const struct influence *i = e->influences; i < e->influences + e->influence_count; i++)
        buffer_add(buffer, "%*s%s %s\t%s\n", (int)indent + 2, "", schema->features[i->feature].name,
                   feature_shown(schema, i->feature, advice->pattern.value[i->feature]).text,
                   fabs(i->counts) < MIN_INFLUENCE ? "0.0" : phrase_of("%+.1f", i->counts).text);
    buffer_align(buffer, start, "lr");
    buffer_paragraph(
        buffer, indent, "%s",
        e->turn_count > 0
            ? "The smallest changes that would alter the answer, nearest first:"
            : "No change of one feature, within what was measured, would alter the answer.");
    start = buffer->size;
    for (const struct turning_point *t = e->turns; t < e->turns + e->turn_count; t++)
        buffer_add(buffer, "%*s%s\t%s\n", (int)indent + 2, "", turn_shown(schema, t).text,
                   striping_shown(platform, t->striping).text);
    buffer_align(buffer, start, "l");
}

json_t *json_explanation(const struct schema *schema, const struct advice *advice)
{
    const struct explanation *e = advice->explanation;
    json_t *influences = json_array();
    json_t *moved_by = json_array();
    for (const struct influence *i = e->influences; i < e->influences + e->influence_count; i++) {
        const char *name = schema->features[i->feature].name;
        influences = json_then(
            influences, json_pack("{s:s, s:o}", "feature", name, "counts", json_figure(i->counts)));
        if (fabs(i->counts) >= MIN_INFLUENCE)
            moved_by =
                json_then(moved_by, json_string(phrase_of("%s %+.2f", name, i->counts).text));
    }
    json_t *changes = json_array();
    for (const struct turning_point *t = e->turns; t < e->turns + e->turn_count; t++) {
        json_t *change = json_with(json_striping(t->striping), "feature",
                                   json_string(schema->features[t->feature].name));
        change = json_with(change, "value", json_feature(schema, t->feature, t->value));
        changes = json_then(changes, json_with(change, "distance", json_figure(t->distance)));
    }
    json_t *object = json_with(json_object(), "usual_count", json_figure(e->usual_count));
    object = json_with(object, "moved_by", moved_by);
    if (e->turn_count > 0) {
        object =
            json_with(object, "smallest_change", json_string(turn_shown(schema, e->turns).text));
        object = json_with(object, "count_after_change", json_integer(e->turns->striping.count));
    }
    return json_with(json_with(object, "influences", influences), "changes", changes);
}

void explanation_columns(struct result_writer *writer)
{
    result_columns(writer, "usual_count=explanation.usual_count moved_by=explanation.moved_by "
                           "smallest_change=explanation.smallest_change "
                           "count_after_change=explanation.count_after_change");
}
