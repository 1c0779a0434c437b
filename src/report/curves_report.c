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
        const struct curve_point *point = curve_nearest(curve, (struct striping){count, 0});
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
    json_t *points = json_array();
    for (const struct curve_point *p = curve->points; p < curve->points + curve->length; p++) {
        json_t *point = json_with_result(json_striping(p->striping), platform, p->mib_s);
        point = json_with(point, "runs", json_integer((json_int_t)p->runs));
        points =
            json_then(points, json_with(point, "valid",
                                        json_boolean(is_near_peak(p->mib_s, peak, tolerance))));
    }
    json_t *object = json_striping(curve_best(curve, tolerance)->striping);
    object = json_with(object, "basis", json_string("measured"));
    object = json_with(object, "pattern", json_pattern(&platform->schema, &curve->pattern));
    return json_with(object, "curve", points);
}

static void write_text(struct buffer *buffer, const struct measurements *runs,
                       const struct curve_set *set, double tolerance)
{
    const struct platform *platform = set->platform;
    buffer_paragraph(
        buffer, 0,
        "%zu run%s of %zu pattern%s, and %zu that failed. Measured medians, as %s:%s. A star "
        "marks the fewest within %g%% of the peak.",
        runs->run_count, plural(runs->run_count), set->count, plural(set->count), runs->failed_runs,
        resource_word(platform->resource, 2), result_unit(platform), 100 * tolerance);
    buffer_add(buffer, "\n");
    for (size_t i = 0; i < set->count; i++)
        write_curve(buffer, platform, &set->curves[i], tolerance);
}

static void write_csv(struct buffer *buffer, const struct curve_set *set, double tolerance)
{
    const struct platform *platform = set->platform;
    csv_pattern_headings(buffer, &platform->schema);
    csv_headings(buffer, platform->resource == RESOURCE_IO_NODES ? "io_nodes" : "ost_number");
    csv_headings(buffer, platform->runtime_only ? "stripe_size,median_runtime_s"
                                                : "stripe_size,median_mib_s");
    csv_headings(buffer, "runs,valid,best");
    csv_end_row(buffer);
    for (const struct curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        double peak = curve_peak(curve)->mib_s;
        const struct curve_point *best = curve_best(curve, tolerance);
        for (const struct curve_point *p = curve->points; p < curve->points + curve->length; p++) {
            csv_pattern(buffer, &platform->schema, &curve->pattern);
            csv_striping(buffer, p->striping);
            csv_number(buffer, rounded(result_shown(platform, p->mib_s)));
            csv_number(buffer, (double)p->runs);
            csv_number(buffer, is_near_peak(p->mib_s, peak, tolerance));
            csv_number(buffer, p == best);
            csv_end_row(buffer);
        }
    }
}

static void write_json(struct buffer *buffer, const struct measurements *runs,
                       const struct curve_set *set, double tolerance)
{
    buffer_add(buffer,
               "{\"resource\": \"%s\", \"runs\": %zu, \"failed_runs\": %zu, \"tolerance\": ",
               resource_key(set->platform->resource), runs->run_count, runs->failed_runs);
    buffer_add_json(buffer, json_figure(tolerance));
    buffer_add(buffer, ", \"patterns\": [");
    for (size_t i = 0; i < set->count; i++) {
        buffer_add(buffer, "%s\n", i > 0 ? "," : "");
        buffer_add_json(buffer, json_curve(set->platform, &set->curves[i], tolerance));
    }
    buffer_add(buffer, "\n]}\n");
}

void report_curves(struct buffer *buffer, enum format format, const struct measurements *runs,
                   const struct curve_set *set, double tolerance)
{
    if (format == FORMAT_TEXT)
        write_text(buffer, runs, set, tolerance);
    else if (format == FORMAT_CSV)
        write_csv(buffer, set, tolerance);
    else
        write_json(buffer, runs, set, tolerance);
}
