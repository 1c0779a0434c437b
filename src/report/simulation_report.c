#include "report/simulation_report.h"

#include "base/units.h"
#include "output/chart.h"
#include "report/fields.h"

static struct doc_section *describe(struct document *d, const struct sharing_study *study)
{
    struct doc_section *s = section_begin(d, "results", "Simulated slowdown of I/O");
    const struct simulation_options *o = &study->options;
    const struct app_profiles *profiles = &study->app_profiles;
    section_say(s, REMARK_BEFORE,
                "%zu application%s on %zu %s, drawn from %zu measured pattern%s; %zu trial%s.",
                o->applications, plural(o->applications), o->targets,
                resource_word(profiles->platform->resource, o->targets), profiles->count,
                plural(profiles->count), o->trials, plural(o->trials));
    for (size_t load = 0; load < o->load_count; load++) {
        const struct strategy_result *best = simulation_best(study, load);
        if (best && study->strategy_count > 1)
            section_say(s, REMARK_BEFORE,
                        "At load %g, the best without perfect knowledge is '%s' with %s placement.",
                        best->load, ALLOCATOR_NAMES[best->strategy.allocator],
                        PLACEMENT_NAMES[best->strategy.placement]);
    }
    for (const struct strategy_result *r = study->results; r < study->results + study->count; r++) {
        const struct estimate *m = r->measures;
        row_begin(s, r->strategy.allocator == ALLOCATOR_AWARE);
        put_decimal(s, "load", "load", r->load);
        put_text(s, "allocator", "allocator", ALLOCATOR_NAMES[r->strategy.allocator]);
        put_text(s, "placement", "placement", PLACEMENT_NAMES[r->strategy.placement]);
        put_estimate(s, doc_column_of("mean_slowdown", "mean", STYLE_DECIMAL), m[MEAN_SLOWDOWN]);
        put_decimal(s, "worst_slowdown", "worst", m[WORST_SLOWDOWN].mean);
        put_decimal(s, "mean_count", "count", m[MEAN_COUNT].mean);
        put_percent(s, "occupation", "busy", m[OCCUPATION].mean);
        put_number(s, doc_column_of("node_hours_waiting", "node-h", STYLE_FIGURE),
                   m[NODE_HOURS].mean);
    }
    section_say(
        s, REMARK_AFTER,
        "Slowdown is an application's time in I/O over that alone at its best count; the "
        "interval is 95%%, over the trials. 'Busy' is the targets' occupation, and "
        "'node-h' the node-hours spent waiting for I/O. bba and definition-1 know the "
        "measurements. %s",
        profiles->has_predictions
            ? "So does aware-measured. The models of rf, knn, curve and the other forms of aware "
              "never saw the pattern."
            : "Fewer than two patterns have a choice of counts, so the allocators that learn are "
              "left out.");
    return s;
}

void report_simulation(struct buffer *buffer, enum format format, const struct sharing_study *study)
{
    const struct simulation_options *o = &study->options;
    struct document *d = document_new(buffer);
    if (!d)
        return;
    (void)describe(d, study);
    document_finish(buffer, format, d,
                    json_pack("{s:s, s:I, s:I, s:I, s:I}", "basis", "simulated", "apps",
                              (json_int_t)o->applications, "targets", (json_int_t)o->targets,
                              "trials", (json_int_t)o->trials, "patterns",
                              (json_int_t)study->app_profiles.count));
}

static const struct {
    enum allocator allocator;
    enum colour colour;
} DRAWN[] = {{ALLOCATOR_STATIC, GREY}, {ALLOCATOR_BBA, BLACK},   {ALLOCATOR_RF, ORANGE},
             {ALLOCATOR_KNN, PURPLE},  {ALLOCATOR_CURVE, GREEN}, {ALLOCATOR_AWARE_COUNTS, SKY},
             {ALLOCATOR_AWARE, BLUE}};

static void draw_loads(struct buffer *buffer, const struct sharing_study *study,
                       enum measure measure, const char *title, struct chart_axis axis)
{
    enum placement shown_placement = PLACEMENT_GREEDY;
    while (!(study->options.placements >> shown_placement & 1U))
        shown_placement = (shown_placement + 1) % PLACEMENTS;
    struct chart chart =
        plot_chart(title,
                   phrase_of("Simulated; %s placement, but for aware; 95%% intervals",
                             PLACEMENT_NAMES[shown_placement])
                       .text,
                   axis_of("Load", SCALE_PERCENT), axis);
    for (size_t i = 0; i < COUNT_OF(DRAWN); i++)
        for (size_t first = 0; first < study->strategy_count; first++) {
            struct strategy s = study->results[first].strategy;
            if (s.allocator != DRAWN[i].allocator ||
                (s.placement != shown_placement && s.placement != PLACEMENT_AWARE))
                continue;
            chart_series(&chart, ALLOCATOR_NAMES[s.allocator], MARK_LINE, DRAWN[i].colour);
            for (size_t r = first; r < study->count; r += study->strategy_count) {
                struct estimate e = study->results[r].measures[measure];
                chart_add_range(&chart, study->results[r].load, e.mean, e.low, e.high);
            }
        }
    draw_plot(buffer, &chart);
}

void write_simulation_page(struct buffer *buffer, const struct sharing_study *study,
                           const char *sources)
{
    struct document *d = document_new(buffer);
    if (!d)
        return;
    html_begin(buffer, "Sharing the targets among jobs",
               phrase_of("Simulated on the curves of %.200s.", sources).text);
    html_charts_begin(buffer);
    draw_loads(buffer, study, MEAN_SLOWDOWN, "Figure 14. Mean slowdown of I/O",
               axis_of("Slowdown (lower is better)", SCALE_LINEAR));
    draw_loads(buffer, study, OCCUPATION, "Occupation of the targets",
               axis_of("Share of the time", SCALE_PERCENT));
    html_charts_end(buffer);
    const struct doc_section *results = describe(d, study);
    html_section_head(buffer, "h2", results);
    html_section_body(buffer, results, true);
    html_end(buffer, "Made by stripecast. The figure's number is that of Bandet, Boito and Pallez "
                     "(hal-04698511), who outline the experiment; its definition is ours.");
    document_free(buffer, d);
}

static json_t *json_with_record(json_t *row, const struct application_record *a,
                                struct buffer *targets)
{
    const struct curve *curve = &a->app_profile->curve;
    struct striping striping = curve->points[a->point].striping;
    targets->size = 0;
    for (size_t i = 0; i < striping.count; i++)
        buffer_add(targets, i > 0 ? "+%u" : "%u", a->targets[i]);
    row = json_with(row, "count", json_integer(striping.count));
    row = json_with(row, "stripe_size",
                    json_exact(striping.stripe_size ? (double)striping.stripe_size : NAN));
    row = json_with(row, "phases", json_exact((double)a->phases));
    row = json_with(row, "compute_s", json_exact(a->compute));
    row = json_with(row, "phase_bytes", json_exact(round(a->mib * MIB)));
    row = json_with(row, "peak_mib_s", json_exact(curve_peak(curve)->mib_s));
    row = json_with(row, "targets", targets->failed ? NULL : json_string(targets->text));
    return json_with(row, "simulated_slowdown", json_exact(a->slowdown));
}

void write_simulated_applications(struct buffer *buffer, const struct sharing_study *study)
{
    const struct app_profiles *profiles = &study->app_profiles;
    const struct schema *schema = &profiles->platform->schema;
    const struct simulation_options *o = &study->options;
    struct result_writer writer = {.buffer = buffer, .format = FORMAT_CSV, .rows = "applications"};
    result_columns(&writer, "load allocator placement trial");
    pattern_columns(&writer, schema);
    result_columns(
        &writer,
        "phases compute_s phase_bytes peak_mib_s count stripe_size targets simulated_slowdown");
    result_begin(&writer, json_object());
    /* There may be a million rows, so they share one object and the patterns. */
    json_t *row = json_object();
    json_t *patterns = json_array();
    for (size_t i = 0; i < profiles->count; i++)
        patterns = json_then(patterns, json_pattern(schema, &profiles->list[i].curve.pattern));
    struct buffer targets = {0};
    for (const struct strategy_result *r = study->results; r < study->results + study->count; r++)
        for (size_t i = 0; i < o->trials * o->applications; i++) {
            size_t trial = i / o->applications + 1;
            size_t profile = (size_t)(r->records[i].app_profile - profiles->list);
            row = json_with_record(row, &r->records[i], &targets);
            row = json_with(row, "pattern", json_incref(json_array_get(patterns, profile)));
            row = json_with(row, "load", json_exact(r->load));
            row = json_with(row, "allocator", json_string(ALLOCATOR_NAMES[r->strategy.allocator]));
            row = json_with(row, "placement", json_string(PLACEMENT_NAMES[r->strategy.placement]));
            row = json_with(row, "trial", json_exact((double)trial));
            result_add(&writer, json_incref(row));
        }
    result_end(&writer);
    buffer_free(&targets);
    json_decref(patterns);
    json_decref(row);
}
