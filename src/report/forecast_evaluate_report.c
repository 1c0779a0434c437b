#include "report/forecast_evaluate_report.h"

#include "output/chart.h"
#include "report/forecast_report.h"

enum { MAX_CHARTED_SAMPLES = 1500, MAX_CHARTED_STEPS = 300 };

static const char *knows_of(const struct forecast_method *m)
{
    return m->baseline == BASELINE_CONSTANT    ? "nothing"
           : m->baseline == BASELINE_LAST_STEP ? "requests"
           : m->baseline == NO_BASELINE        ? knowledge_shown(m->knows)
           : m->knows                          ? "targets"
                                               : "stripe counts";
}

static void begin_method(struct doc_section *s, const struct forecast_method *m)
{
    row_begin(s, m->baseline == NO_BASELINE && m->algorithm == FORECAST_NET);
    put_text(s, "name", "", m->name);
    put_text(s, "knows", "knows", knows_of(m));
}

static void describe_by_slot(struct doc_section *s, const struct forecast_evaluation *e)
{
    const struct evaluation_options *o = &e->options;
    if (o->by_samples)
        section_say(
            s, REMARK_BEFORE,
            "The paper's protocol: %zu folds over single steps. A tested step's neighbours were in "
            "training, so a model can score by heart, and this says little about a new experiment.",
            o->folds);
    else
        section_say(s, REMARK_BEFORE,
                    "%zu folds, each of whole experiments that the model has not seen.", o->folds);
    if (e->split_experiment)
        section_say(s, REMARK_BEFORE,
                    "But experiment '%s' has most samples, so its jobs were held out in stretches "
                    "of time. Their neighbours were in training, which flatters a little.",
                    e->split_experiment);
    section_say(s, REMARK_BEFORE,
                "MAPE against measured bandwidth at steps of %g s, in all and by the order of the "
                "jobs' starts (Table II). %s",
                e->samples->timeline.step, samples_shown(e->samples).text);
    for (const struct forecast_method *m = e->methods; m < e->methods + e->method_count; m++) {
        begin_method(s, m);
        put_estimate(s, (struct doc_column){"mape", "all", STYLE_FINE_PERCENT}, m->error);
        for (size_t slot = 0; slot < SLOTS; slot++)
            put_percent(s, phrase_of("mape_job_%zu", slot + 1).text,
                        phrase_of("job %zu", slot + 1).text, m->by_slot[slot]);
        put_percent(s, "coverage", "in range", m->coverage);
        put_number(
            s, (struct doc_column){"brier", e->samples->idle > 0 ? "Brier" : NULL, STYLE_FIGURE},
            m->brier);
    }
    if (e->samples->idle > 0)
        section_say(s, REMARK_AFTER,
                    "The Brier score is the mean squared error of the chance of moving data, over "
                    "idle steps too.");
    section_say(
        s, REMARK_AFTER,
        "Intervals are 95%%, over experiments. 'In range' is the share of samples within the "
        "80%% range. 'shared' is the default model. Each baseline is scaled by the factor that "
        "suits training best, and none sees a request in flight.");
}

static void describe_by_running(struct doc_section *s, const struct forecast_evaluation *e)
{
    if (e->options.max_running)
        section_say(s, REMARK_BEFORE, "Training had only the steps with up to %zu jobs running.",
                    e->options.max_running);
    for (const struct forecast_method *m = e->methods; m < e->methods + e->method_count; m++) {
        begin_method(s, m);
        for (size_t r = 0; r < RUNNING_CLASSES; r++) {
            struct phrase key = phrase_of("mape_running_%zu", r + 1);
            struct phrase jobs =
                phrase_of("%zu%s", r + 1, r + 1 == RUNNING_CLASSES ? " or more" : "");
            const char *heading = is_known(m->by_running[r]) ? jobs.text : NULL;
            put_percent(s, key.text, heading, m->by_running[r]);
        }
    }
}

/* The first evaluation goes under the key "results", whichever its protocol. */
static void describe_evaluation(struct document *d, const struct forecast_evaluation *e)
{
    bool is_first = !section_find(d, "results");
    describe_by_slot(section_begin(d, is_first ? "results" : "paper_results",
                                   e->options.by_samples ? "With the paper's folds of samples"
                                                         : "With whole experiments held out"),
                     e);
    if (is_first)
        describe_by_running(section_begin(d, "by_running", "By the number of jobs running"), e);
}

void report_evaluations(struct buffer *buffer, enum format format,
                        const struct forecast_evaluation *list, size_t count)
{
    struct document *d = document_new(buffer);
    if (!d)
        return;
    for (size_t i = 0; i < count; i++)
        describe_evaluation(d, &list[i]);
    const struct samples *s = list->samples;
    document_finish(buffer, format, d,
                    json_pack("{s:s, s:s, s:o, s:I, s:I, s:I, s:I, s:I}", "protocol",
                              list->options.by_samples ? "paper" : "held-out", "basis", "measured",
                              "step_s", json_exact(s->timeline.step), "folds",
                              (json_int_t)list->options.folds, "samples", (json_int_t)s->scorable,
                              "idle_samples", (json_int_t)s->idle, "redundant_samples",
                              (json_int_t)s->counts[POINT_REDUNDANT], "inaccurate_samples",
                              (json_int_t)s->counts[POINT_INACCURATE]));
}

static struct phrase method_shown(const struct forecast_method *m)
{
    static const char *const known[KNOWLEDGES] = {"", " + targets", " + requests", " + both"};
    return phrase_of("%s%s", m->name, m->baseline == NO_BASELINE ? known[m->knows] : "");
}

static const struct forecast_method *papers_method(const struct forecast_evaluation *e)
{
    for (const struct forecast_method *m = e->methods + BASELINES; m < e->lead; m++)
        if (m->algorithm == FORECAST_LSTM)
            return m;
    return NULL;
}

static void write_verdict(struct buffer *buffer, struct document *d,
                          const struct forecast_evaluation *e)
{
    static const char *const verdicts[] = {
        [WINNER_UNCLEAR] = "These traces do not show that the model beats the simple ways.",
        [WINNER_MODEL] = "The model forecasts better than the simple ways do.",
        [WINNER_BASELINE] = "A simple way forecasts better than the model."};
    const struct forecast_method *lead = e->lead;
    const struct forecast_method *baseline = e->best_baseline;
    struct doc_section *s = section_begin(d, NULL, "Verdict");
    section_say(s, REMARK_BEFORE, "%s", verdicts[e->winner]);
    section_say(
        s, REMARK_BEFORE,
        "Knowing %s, '%s' misses a job's bandwidth in a step by %.0f%% on average. The best "
        "baseline, '%s', misses it by %.0f%%. %s",
        knowledge_shown(lead->knows), lead->name, 100 * lead->error.mean, baseline->name,
        100 * baseline->error.mean,
        e->options.by_samples ? "That is under the paper's protocol, which flatters a model."
                              : "That is on experiments that neither has seen.");
    html_verdict(buffer, s);
    const struct tile tiles[] = {
        {number_shown(STYLE_PERCENT, lead->error.mean), phrase_of("error of the model")},
        {number_shown(STYLE_PERCENT, baseline->error.mean), phrase_of("of the best baseline")},
        {number_shown(STYLE_PERCENT, lead->coverage), phrase_of("within the 80%% range")}};
    html_tiles(buffer, tiles, COUNT_OF(tiles));
}

static void draw_errors(struct buffer *buffer, const struct forecast_evaluation *e)
{
    const char *subtitle =
        e->options.by_samples ? "The paper's folds of samples" : "Whole experiments held out";
    struct chart chart =
        bar_chart("Error of each forecast", subtitle, axis_of("MAPE", SCALE_PERCENT));
    for (const struct forecast_method *m = e->methods; m < e->methods + e->method_count; m++)
        chart_add_bar(&chart,
                      m->baseline != NO_BASELINE     ? GREY
                      : m->algorithm == FORECAST_NET ? BLUE
                                                     : ORANGE,
                      (struct datum){.y = m->error.mean,
                                     .low = m->error.low,
                                     .high = m->error.high,
                                     .label = method_shown(m).text});
    draw_bars(buffer, &chart, STYLE_PERCENT);
}

/* `method` is NULL for what was measured. */
static void add_steps(struct chart *chart, const struct samples *samples, size_t job,
                      const struct forecast_method *method, bool with_range)
{
    const struct timeline *t = &samples->timeline;
    const struct job_span *span = &t->spans[job];
    for (int64_t k = span->first_whole; k < span->end_whole && k < span->first + MAX_CHARTED_STEPS;
         k++) {
        size_t point = timeline_point(t, job, k);
        struct step_forecast f = method ? method->forecasts[point]
                                        : (struct step_forecast){.mib_s = samples->mib_s[point]};
        chart_add_range(chart, time_of_step(k, t->step), (double)f.mib_s,
                        with_range ? (double)f.low : 0, with_range ? (double)f.high : 0);
    }
}

/* The seed picks the experiment to chart, so that nobody can pick a flattering one. */
static const struct trace_experiment *pick_experiment(const struct forecast_evaluation *e)
{
    const struct trace *trace = e->samples->timeline.trace;
    struct random random = random_stream(e->options.training.seed, 7);
    size_t at = random_below(&random, trace->experiment_count);
    for (size_t tries = 0;
         tries < trace->experiment_count &&
         samples_scorable_in_job(e->samples, trace->experiments[at].first_job) == 0;
         tries++)
        at = (at + 1) % trace->experiment_count;
    return &trace->experiments[at];
}

static void write_experiment(struct buffer *buffer, const struct forecast_evaluation *e)
{
    const struct timeline *t = &e->samples->timeline;
    const struct trace_experiment *x = pick_experiment(e);
    html_element(buffer, "h2", "One experiment, step by step (Figure 7)");
    html_element(buffer, "p", "Experiment %s was drawn at random. These are its first jobs.",
                 x->name);
    html_charts_begin(buffer);
    for (size_t job = x->first_job; job < x->first_job + size_min(x->job_count, SLOTS); job++) {
        const struct traced_job *j = &t->trace->jobs[job];
        struct chart chart = {.title = phrase_of("Job %s", j->name),
                              .subtitle =
                                  phrase_of("Stripe count %.0f", j->io.setting[JOB_STRIPE_COUNT]),
                              .x = axis_of("time (s)", SCALE_LINEAR),
                              .y = axis_of("bandwidth (MiB/s)", SCALE_LINEAR)};
        chart_series(&chart, "80% range", MARK_BAND, BLUE);
        add_steps(&chart, e->samples, job, e->lead, true);
        chart_series(&chart, "predicted", MARK_STROKE, BLUE);
        add_steps(&chart, e->samples, job, e->lead, false);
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

static void draw_correlation(struct buffer *buffer, const struct forecast_evaluation *e,
                             const struct forecast_method *m, enum colour colour)
{
    const struct timeline *t = &e->samples->timeline;
    struct chart chart = {.title = method_shown(m),
                          .x = axis_of("measured (MiB/s)", SCALE_LINEAR),
                          .y = axis_of("predicted (MiB/s)", SCALE_LINEAR)};
    struct covariation sums = {0};
    size_t every = e->samples->scorable / SLOTS / MAX_CHARTED_SAMPLES + 1;
    double most = 0;
    chart_series(&chart, NULL, MARK_SPECKS, colour);
    for (size_t job = 0; job < t->trace->job_count; job++)
        for (size_t point = t->spans[job].first_point; point < t->spans[job].end_point; point++) {
            if (t->trace->jobs[job].slot > 0 || !is_scorable(e->samples, point))
                continue;
            struct datum pair = {.x = (double)e->samples->mib_s[point],
                                 .y = (double)m->forecasts[point].mib_s};
            covariation_add(&sums, pair.x, pair.y);
            most = larger(most, pair.x);
            if ((size_t)sums.count % every == 0 && chart.count < 2 * (size_t)MAX_CHARTED_SAMPLES)
                chart_add(&chart, pair);
        }
    chart.subtitle = phrase_of("%.0f samples; correlation %s", sums.count,
                               number_shown(STYLE_DECIMAL, correlation_of(&sums)).text);
    double slope = sums.xy / sums.xx;
    chart_series(&chart, "perfect", MARK_DASHES, BLACK);
    chart_add_point(&chart, 0, 0);
    chart_add_point(&chart, most, most);
    chart_series(&chart, "fitted line", MARK_STROKE, VERMILLION);
    chart_add_point(&chart, 0, sums.mean_y - slope * sums.mean_x);
    chart_add_point(&chart, most, sums.mean_y + slope * (most - sums.mean_x));
    draw_plot(buffer, &chart);
}

void write_forecast_page(struct buffer *buffer, const struct forecast_evaluation *list,
                         size_t count, const char *sources)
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
    draw_correlation(buffer, list, list->lead, BLUE);
    if (papers_method(list))
        draw_correlation(buffer, list, papers_method(list), ORANGE);
    html_charts_end(buffer);
    html_end(buffer, "Made by stripecast. The figures' numbers are those of He, Dai and Bao, "
                     "'Modeling HPC Storage Performance Using Long Short-Term Memory Networks'.");
    document_free(buffer, d);
}
