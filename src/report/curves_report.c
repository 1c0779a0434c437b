#include "report/curves_report.h"

#include "base/units.h"

void write_curve(struct buffer *buffer, const struct platform *platform, const struct curve *curve,
                 double tolerance)
{
    const struct curve_point *best = curve_is_sweep(curve) ? curve_best(curve, tolerance) : NULL;
    struct buffer medians = {0};
    for (size_t i = 0; i < curve->length; i++) {
        uint32_t count = curve->points[i].striping.count;
        if (i > 0 && count == curve->points[i - 1].striping.count)
            continue;
        const struct curve_point *point = curve_nearest(curve, (struct striping){.count = count});
        buffer_add(&medians, "%s%u:%s%s", i > 0 ? ", " : "", count,
                   figure_shown(result_shown(platform, point->mib_s)).text,
                   point == best ? "*" : "");
    }
    buffer_paragraph(buffer, 2, "%s", pattern_shown(&platform->schema, &curve->pattern).text);
    buffer->failed |= medians.failed;
    if (medians.text)
        buffer_paragraph(buffer, 6, "%s", medians.text);
    buffer_free(&medians);
}

json_t *json_curve(const struct platform *platform, const struct curve *curve, double tolerance)
{
    double peak = curve_peak(curve)->mib_s;
    const struct curve_point *best = curve_best(curve, tolerance);
    json_t *points = json_array();
    for (const struct curve_point *p = curve->points; p < curve->points + curve->length; p++) {
        json_t *point = json_with_result(json_striping(p->striping), platform, p->mib_s);
        point = json_with(point, "runs", json_integer((json_int_t)p->runs));
        point = json_with(point, "valid", json_boolean(is_near_peak(p->mib_s, peak, tolerance)));
        points = json_then(points, json_with(point, "best", json_boolean(p == best)));
    }
    json_t *object = json_striping(best->striping);
    object = json_with(object, "basis", json_string("measured"));
    object = json_with(object, "pattern", json_pattern(&platform->schema, &curve->pattern));
    return json_with(object, "curve", points);
}

static json_t *json_flawed(const struct measurements *runs)
{
    json_t *list = json_array();
    for (size_t i = 0; i < runs->flawed_count; i++) {
        const struct flawed_lines *o = &runs->flawed[i];
        list = json_then(list, json_pack("{s:s, s:o, s:I, s:I, s:I}", "flaw", flaw_name(o->flaw),
                                         "file", json_text(o->file), "first_line",
                                         (json_int_t)o->first_line, "last_line",
                                         (json_int_t)o->last_line, "runs", (json_int_t)o->runs));
    }
    return list;
}

struct phrase screening_shown(const struct measurements *runs)
{
    char flaws[160] = "";
    for (enum flaw flaw = FLAW_COPY; flaw < FLAW_KINDS; flaw++)
        if (runs->left_out[flaw] > 0)
            text_list(flaws, sizeof flaws,
                      phrase_of("%zu %s", runs->left_out[flaw], flaw_name(flaw)).text);
    struct phrase text = *flaws ? phrase_of("Runs left out: %s.", flaws) : (struct phrase){""};
    if (runs->rescaled_runs > 0)
        text_append(text.text, sizeof text.text,
                    "%sOlder runs that are scaled to the file system's present speed: %zu.",
                    *flaws ? " " : "", runs->rescaled_runs);
    return text;
}

void write_screening(struct buffer *buffer, const struct measurements *runs)
{
    struct phrase text = screening_shown(runs);
    if (*text.text)
        buffer_paragraph(buffer, 0, "%s", text.text);
}

void report_curves(struct buffer *buffer, enum format format, const struct measurements *runs,
                   const struct curve_set *set, double tolerance)
{
    const struct platform *platform = set->platform;
    if (format == FORMAT_TEXT) {
        buffer_paragraph(
            buffer, 0,
            "%zu run%s of %zu pattern%s, and %zu that failed. Measured medians, as %s:%s. A star "
            "marks the fewest within %g%% of the peak.",
            runs->run_count, plural(runs->run_count), set->count, plural(set->count),
            runs->failed_runs, resource_word(platform->resource, 2), result_unit(platform),
            100 * tolerance);
        write_screening(buffer, runs);
        buffer_add(buffer, "\n");
        for (size_t i = 0; i < set->count; i++)
            write_curve(buffer, platform, &set->curves[i], tolerance);
        return;
    }
    struct result_writer writer = {.buffer = buffer, .format = format, .rows = "patterns.curve"};
    pattern_columns(&writer, &platform->schema);
    result_columns(&writer,
                   platform->resource == RESOURCE_IO_NODES ? "io_nodes=count" : "ost_number=count");
    result_columns(&writer, platform->runtime_only ? "stripe_size median_runtime_s=runtime_s"
                                                   : "stripe_size median_mib_s=mib_s");
    result_columns(&writer, "runs valid best");
    result_begin(&writer,
                 json_pack("{s:s, s:I, s:I, s:I, s:o, s:o}", "resource",
                           resource_key(platform->resource), "runs", (json_int_t)runs->run_count,
                           "failed_runs", (json_int_t)runs->failed_runs, "rescaled_runs",
                           (json_int_t)runs->rescaled_runs, "left_out", json_flawed(runs),
                           "tolerance", json_figure(tolerance)));
    for (size_t i = 0; i < set->count; i++)
        result_add(&writer, json_curve(platform, &set->curves[i], tolerance));
    result_end(&writer);
}
