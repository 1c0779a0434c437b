/* The page of a forecast's evaluation, with Figures 7 and 8 of He et al. */
#include "output/chart.h"
#include "report/forecast_report.h"

enum { MAX_POINTS = 1500, MAX_CHARTED_STEPS = 300 };

/* The default with all that it can know, else the paper's LSTM, else whichever was tried. */
static const struct method *lead_method(const struct evaluation *e)
{
    return &e->methods[e->method_count - 1];
}

static const struct method *papers_method(const struct evaluation *e)
{
    for (const struct method *m = e->methods + BASELINES; m < lead_method(e); m++)
        if (m->algorithm == FORECAST_LSTM)
            return m;
    return NULL;
}

static void write_verdict(struct buffer *buffer, struct document *d, const struct evaluation *e)
{
    const struct method *lead = lead_method(e);
    const struct method *rival = e->methods;
    for (const struct method *m = e->methods; m < e->methods + BASELINES; m++)
        rival = m->error.mean < rival->error.mean ? m : rival;
    struct section *s = section_begin(d, NULL, "Verdict");
    section_say(s, REMARK_BEFORE, "%s",
                lead->error.high < rival->error.low
                    ? "The model forecasts better than the simple ways do."
                : lead->error.low > rival->error.high
                    ? "A simple way forecasts better than the model."
                    : "These traces do not show that the model beats the simple ways.");
    section_say(
        s, REMARK_BEFORE,
        "Knowing %s, '%s' misses a job's bandwidth in a step by %.0f%% on average. The best "
        "baseline, '%s', misses it by %.0f%%. %s",
        knowledge_shown(lead->knows), lead->name, 100 * lead->error.mean, rival->name,
        100 * rival->error.mean,
        e->options.by_samples ? "That is under the paper's protocol, which flatters a model."
                              : "That is on experiments that neither has seen.");
    html_verdict(buffer, s);
    const struct tile tiles[] = {
        {number_shown(STYLE_PERCENT, lead->error.mean), phrase_of("error of the model")},
        {number_shown(STYLE_PERCENT, rival->error.mean), phrase_of("of the best baseline")},
        {number_shown(STYLE_PERCENT, lead->coverage), phrase_of("within the 80%% range")}};
    html_tiles(buffer, tiles, COUNT_OF(tiles));
}

static void draw_errors(struct buffer *buffer, const struct evaluation *e)
{
    struct chart chart = {phrase_of("Error of each forecast"),
                          phrase_of("%s", e->options.by_samples ? "The paper's folds of samples"
                                                                : "Whole experiments held out"),
                          .y = {phrase_of("MAPE"), SCALE_PERCENT}};
    for (const struct method *m = e->methods; m < e->methods + e->method_count; m++)
        chart_add_bar(&chart,
                      m->baseline != NO_BASELINE        ? GREY
                      : m->algorithm == FORECAST_SHARED ? BLUE
                                                        : ORANGE,
                      (struct datum){0, m->error.mean, m->error.low, m->error.high,
                                     .label = method_shown(m).text});
    draw_bars(buffer, &chart, STYLE_PERCENT);
}

/* `method` is NULL for what was measured. */
static void add_steps(struct chart *chart, const struct samples *samples, size_t job,
                      const struct method *method, bool with_range)
{
    const struct timeline *t = &samples->timeline;
    const struct job_span *span = &t->spans[job];
    for (int64_t k = span->first_whole; k < span->end_whole && k < span->first + MAX_CHARTED_STEPS;
         k++) {
        size_t cell = cell_of(t, job, k);
        struct cell_forecast f =
            method ? method->cells[cell] : (struct cell_forecast){samples->mib_s[cell]};
        chart_add(chart,
                  (struct datum){time_of_step(k, t->step), (double)f.mib_s,
                                 with_range ? (double)f.low : 0, with_range ? (double)f.high : 0});
    }
}

/* Drawn by the seed, so that nobody picks a flattering one. */
static const struct trace_experiment *draw_experiment(const struct evaluation *e)
{
    const struct trace *trace = e->samples->timeline.trace;
    struct random random = random_stream(e->options.training.seed, 7);
    size_t at = random_below(&random, trace->experiment_count);
    for (size_t tries = 0; tries < trace->experiment_count &&
                           scorable_of_job(e->samples, trace->experiments[at].first_job) == 0;
         tries++)
        at = (at + 1) % trace->experiment_count;
    return &trace->experiments[at];
}

static void write_experiment(struct buffer *buffer, const struct evaluation *e)
{
    const struct timeline *t = &e->samples->timeline;
    const struct trace_experiment *x = draw_experiment(e);
    html_element(buffer, "h2", "One experiment, step by step (Figure 7)");
    html_element(buffer, "p", "Experiment %s was drawn at random. These are its first jobs.",
                 x->name);
    html_charts_begin(buffer);
    for (size_t job = x->first_job; job < x->first_job + size_min(x->job_count, SLOTS); job++) {
        const struct traced_job *j = &t->trace->jobs[job];
        struct chart chart = {phrase_of("Job %s", j->name),
                              phrase_of("Stripe count %.0f", j->io.setting[JOB_STRIPE_COUNT]),
                              {phrase_of("time (s)"), SCALE_LINEAR},
                              {phrase_of("bandwidth (MiB/s)"), SCALE_LINEAR}};
        chart_series(&chart, "80% range", MARK_BAND, BLUE);
        add_steps(&chart, e->samples, job, lead_method(e), true);
        chart_series(&chart, "predicted", MARK_STROKE, BLUE);
        add_steps(&chart, e->samples, job, lead_method(e), false);
        if (papers_method(e)) {
            chart_series(&chart, "the paper's LSTM", MARK_DASHES, ORANGE);
            add_steps(&chart, e->samples, job, papers_method(e), false);
        }
        chart_series(&chart, "measured", MARK_SYMBOLS, BLACK);
        add_steps(&chart, e->samples, job, NULL, false);
        draw_plot(buffer, &chart);
    }
    html_charts_end(buffer);
}

static void draw_correlation(struct buffer *buffer, const struct evaluation *e,
                             const struct method *m, enum colour colour)
{
    const struct timeline *t = &e->samples->timeline;
    struct chart chart = {method_shown(m),
                          {""},
                          {phrase_of("measured (MiB/s)"), SCALE_LINEAR},
                          {phrase_of("predicted (MiB/s)"), SCALE_LINEAR}};
    struct covariation sums = {0};
    size_t every = e->scored / SLOTS / MAX_POINTS + 1;
    double most = 0;
    chart_series(&chart, NULL, MARK_SPECKS, colour);
    for (size_t job = 0; job < t->trace->job_count; job++)
        for (int64_t k = t->spans[job].first;
             k < t->spans[job].end && t->trace->jobs[job].slot == 0; k++) {
            size_t cell = cell_of(t, job, k);
            if (!is_scorable(e->samples, cell))
                continue;
            struct datum point = {(double)e->samples->mib_s[cell], (double)m->cells[cell].mib_s};
            covariation_add(&sums, point.x, point.y);
            most = larger(most, point.x);
            if ((size_t)sums.count % every == 0 && chart.count < 2 * (size_t)MAX_POINTS)
                chart_add(&chart, point);
        }
    chart.subtitle = phrase_of("%.0f samples; correlation %s", sums.count,
                               number_shown(STYLE_DECIMAL, correlation_of(&sums)).text);
    double slope = sums.xy / sums.xx;
    chart_series(&chart, "perfect", MARK_DASHES, BLACK);
    chart_add(&chart, (struct datum){0, 0});
    chart_add(&chart, (struct datum){most, most});
    chart_series(&chart, "fitted line", MARK_STROKE, VERMILLION);
    chart_add(&chart, (struct datum){0, sums.mean_y - slope * sums.mean_x});
    chart_add(&chart, (struct datum){most, sums.mean_y + slope * (most - sums.mean_x)});
    draw_plot(buffer, &chart);
}

void write_forecast_page(struct buffer *buffer, const struct evaluation *list, size_t count,
                         const char *sources)
{
    struct document *d = document_new(buffer);
    if (!d)
        return;
    const struct trace *trace = list->samples->timeline.trace;
    html_begin(buffer, "How well bandwidth is forecast",
               phrase_of("%zu jobs of %zu experiment%s, from %.150s.", trace->job_count,
                         trace->experiment_count, plural(trace->experiment_count), sources)
                   .text);
    write_verdict(buffer, d, list);
    html_charts_begin(buffer);
    for (size_t i = 0; i < count; i++) {
        draw_errors(buffer, &list[i]);
        describe_evaluation(d, &list[i]);
    }
    html_charts_end(buffer);
    for (size_t i = 1; i < d->count; i++) {
        html_section_head(buffer, "h2", &d->sections[i]);
        html_section_body(buffer, &d->sections[i], false);
    }
    write_experiment(buffer, list);
    html_element(buffer, "h2", "Predicted against measured (Figure 8)");
    html_element(buffer, "p",
                 "The first job of every experiment. A forecast with the least relative "
                 "error lies somewhat below the mean.");
    html_charts_begin(buffer);
    draw_correlation(buffer, list, lead_method(list), BLUE);
    if (papers_method(list))
        draw_correlation(buffer, list, papers_method(list), ORANGE);
    html_charts_end(buffer);
    html_end(buffer, "Made by stripecast. The figures' numbers are those of He, Dai and Bao, "
                     "'Modeling HPC Storage Performance Using Long Short-Term Memory Networks'.");
    document_free(buffer, d);
}
