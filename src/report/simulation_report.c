#include "report/simulation_report.h"

#include "base/units.h"
#include "output/chart.h"
#include "output/document.h"
#include "output/html.h"
#include "report/fields.h"

static struct phrase setup_shown(const struct sharing_study *s)
{
    const struct simulation_options *o = &s->options;
    return phrase_of("%zu application%s on %zu %s, drawn from %zu measured pattern%s; %zu trial%s.",
                     o->applications, plural(o->applications), o->targets,
                     resource_word(s->app_profiles.platform->resource, o->targets),
                     s->app_profiles.count, plural(s->app_profiles.count), o->trials,
                     plural(o->trials));
}

/* Of those that a site could run. */
static void name_the_best(struct section *s, const struct strategy_result *results, size_t count)
{
    const struct strategy_result *best = NULL;
    for (const struct strategy_result *r = results; r < results + count; r++)
        if (r->strategy.allocator != ALLOCATOR_BBA &&
            r->strategy.allocator != ALLOCATOR_DEFINITION_1 &&
            (!best || r->measures[MEAN_SLOWDOWN].mean < best->measures[MEAN_SLOWDOWN].mean))
            best = r;
    if (best && count > 1)
        section_say(s, REMARK_BEFORE,
                    "At load %g, the best without perfect knowledge is '%s' with %s placement.",
                    best->load, allocator_name(best->strategy.allocator),
                    placement_name(best->strategy.placement));
}

static struct section *describe(struct document *d, const struct sharing_study *study)
{
    struct section *s = section_begin(d, "results", "Simulated slowdown of I/O");
    section_say(s, REMARK_BEFORE, "%s", setup_shown(study).text);
    for (size_t load = 0; load < study->options.load_count; load++)
        name_the_best(s, study->results + load * study->strategy_count, study->strategy_count);
    for (const struct strategy_result *r = study->results; r < study->results + study->count; r++) {
        const struct estimate *m = r->measures;
        row_begin(s, r->strategy.allocator == ALLOCATOR_AWARE);
        put_number(s, (struct field){"load", "load", STYLE_DECIMAL}, r->load);
        put_text(s, "allocator", "allocator", allocator_name(r->strategy.allocator));
        put_text(s, "placement", "placement", placement_name(r->strategy.placement));
        put_estimate(s, (struct field){"mean_slowdown", "mean", STYLE_DECIMAL}, m[MEAN_SLOWDOWN]);
        put_number(s, (struct field){"worst_slowdown", "worst", STYLE_DECIMAL},
                   m[WORST_SLOWDOWN].mean);
        put_number(s, (struct field){"mean_count", "count", STYLE_DECIMAL}, m[MEAN_COUNT].mean);
        put_number(s, (struct field){"occupation", "busy", STYLE_PERCENT}, m[OCCUPATION].mean);
        put_number(s, (struct field){"node_hours_waiting", "node-h", STYLE_FIGURE},
                   m[NODE_HOURS].mean);
    }
    section_say(
        s, REMARK_AFTER,
        "Slowdown is an application's time in I/O over that alone at its best count; the "
        "interval is 95%%, over the trials. 'Busy' is the targets' occupation, and "
        "'node-h' the node-hours spent waiting for I/O. bba and definition-1 know the "
        "measurements. %s",
        study->app_profiles.has_predictions
            ? "rf, knn, curve and the three forms of aware use models that never saw the pattern."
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
    struct chart chart = {phrase_of("%s", title),
                          phrase_of("Simulated; %s placement, but for aware; 95%% intervals",
                                    placement_name(shown_placement)),
                          {{"Load"}, SCALE_PERCENT},
                          axis};
    for (size_t i = 0; i < COUNT_OF(DRAWN); i++)
        for (size_t first = 0; first < study->strategy_count; first++) {
            struct strategy s = study->results[first].strategy;
            if (s.allocator != DRAWN[i].allocator ||
                (s.placement != shown_placement && s.placement != PLACEMENT_AWARE))
                continue;
            chart_series(&chart, allocator_name(s.allocator), MARK_LINE, DRAWN[i].colour);
            for (size_t r = first; r < study->count; r += study->strategy_count) {
                struct estimate e = study->results[r].measures[measure];
                bool has_interval = is_known(e.low);
                chart_add(&chart,
                          (struct datum){study->results[r].load, e.mean, has_interval ? e.low : 0,
                                         has_interval ? e.high : 0});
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
               (struct chart_axis){{"Slowdown (lower is better)"}});
    draw_loads(buffer, study, OCCUPATION, "Occupation of the targets",
               (struct chart_axis){{"Share of the time"}, SCALE_PERCENT});
    html_charts_end(buffer);
    const struct section *results = describe(d, study);
    html_section_head(buffer, "h2", results);
    html_section_body(buffer, results, true);
    html_end(buffer, "Made by stripecast. The figure's number is that of Bandet, Boito and Pallez "
                     "(hal-04698511), who outline the experiment; its definition is ours.");
    document_free(buffer, d);
}

static void write_record(struct buffer *buffer, const struct schema *schema,
                         const struct application_record *a)
{
    const struct curve *curve = &a->app_profile->curve;
    struct striping striping = curve->points[a->point].striping;
    csv_pattern(buffer, schema, &curve->pattern);
    csv_number(buffer, (double)a->phases);
    csv_number(buffer, a->compute);
    csv_number(buffer, round(a->mib * MIB));
    csv_number(buffer, curve_peak(curve)->mib_s);
    csv_striping(buffer, striping);
    csv_number(buffer, a->targets[0]);
    for (size_t i = 1; i < striping.count; i++)
        buffer_add(buffer, "+%u", a->targets[i]);
    csv_number(buffer, a->slowdown);
    csv_end_row(buffer);
}

void write_simulated_applications(struct buffer *buffer, const struct sharing_study *study)
{
    const struct schema *schema = &study->app_profiles.platform->schema;
    const struct simulation_options *o = &study->options;
    csv_headings(buffer, "load,allocator,placement,trial");
    csv_pattern_headings(buffer, schema);
    csv_headings(buffer, "phases,compute_s,phase_bytes,peak_mib_s,count,stripe_size,targets,"
                         "simulated_slowdown");
    csv_end_row(buffer);
    for (const struct strategy_result *r = study->results; r < study->results + study->count; r++)
        for (size_t i = 0; i < o->trials * o->applications; i++) {
            size_t trial = i / o->applications + 1;
            csv_number(buffer, r->load);
            csv_text(buffer, allocator_name(r->strategy.allocator));
            csv_text(buffer, placement_name(r->strategy.placement));
            csv_number(buffer, (double)trial);
            write_record(buffer, schema, &r->records[i]);
        }
}
