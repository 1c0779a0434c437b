#include "report/forecast_report.h"

const char *knowledge_shown(unsigned knows)
{
    static const char *const words[KNOWLEDGES] = {
        "settings", "settings, targets", "settings, requests", "settings, targets, requests"};
    return words[knows];
}

struct phrase samples_shown(const struct samples *s)
{
    struct phrase text =
        phrase_of("%zu samples; %zu more moved no bytes, and are left out.", s->scorable, s->idle);
    if (s->sampling == SAMPLING_PAPER)
        text_append(text.text, sizeof text.text,
                    " The paper's cleaning took out %zu redundant and %zu inaccurate ones.",
                    s->counts[POINT_REDUNDANT], s->counts[POINT_INACCURATE]);
    return text;
}

static struct phrase shape_shown(const struct forecaster *m)
{
    static const char *const activations[ACTIVATIONS] = {"", "relu", "tanh", "sigmoid"};
    const struct layer *first = m->network.layers;
    return m->algorithm == FORECAST_NET
               ? phrase_of("%zu recurrent network%s%s", m->network_count, plural(m->network_count),
                           m->simple.is_fitted ? ", trees, formulas and history" : " and history")
           : m->algorithm == FORECAST_TREE ? phrase_of("depth %zu", m->depth)
           : m->algorithm == FORECAST_LINEAR
               ? phrase_of("least squares")
               : phrase_of("%zu layers of %zu%s%s", m->network.layer_count - 1, first->width,
                           first->activation ? ", " : "", activations[first->activation]);
}

static void describe_origin(struct doc_section *s, const struct forecaster *m,
                            const struct samples *samples)
{
    const struct job_domain *r = &m->domain;
    section_say(s, REMARK_BEFORE,
                "%s (%s), for steps of %g s on %zu target%s. Trained%s%s on %zu jobs of %zu "
                "experiment%s, with up to %zu at a time%s.",
                forecast_algorithm_name(m->algorithm), shape_shown(m).text, m->scale.step,
                m->scale.targets, plural(m->scale.targets), *m->sources.text ? " from " : "",
                m->sources.text, r->jobs, r->experiments, plural(r->experiments), r->max_running,
                m->epochs ? phrase_of(", in %zu epochs", m->epochs).text : "");
    if (samples)
        section_say(s, REMARK_BEFORE, "%s", samples_shown(samples).text);
    s->is_single = true;
    row_begin(s, false);
    put_text(s, "algorithm", NULL, forecast_algorithm_name(m->algorithm));
    put_text(s, "shape", NULL, shape_shown(m).text);
    put_text(s, "sampling", NULL, m->sampling == SAMPLING_PAPER ? "paper" : "steps");
    put_text(s, "release", NULL, m->release);
    put_text(s, "sources", NULL, m->sources.text);
    put_number(s, (struct doc_column){"step_s", NULL, STYLE_FIGURE}, m->scale.step);
    put_whole(s, "targets", NULL, (double)m->scale.targets);
    put_whole(s, "experiments", NULL, (double)r->experiments);
    put_whole(s, "jobs", NULL, (double)r->jobs);
    put_whole(s, "samples", NULL, (double)r->samples);
    put_whole(s, "most_running", NULL, (double)r->max_running);
    put_whole(s, "epochs", NULL, (double)m->epochs);
    put_whole(s, "idle_samples", NULL, samples ? (double)samples->idle : NAN);
}

void report_forecaster(struct buffer *buffer, enum format format, const struct forecaster *m,
                       const struct samples *samples)
{
    struct document *d = document_new(buffer);
    if (!d)
        return;
    describe_origin(section_begin(d, "model", "A model for forecasts"), m, samples);
    struct doc_section *s = section_begin(d, "stopping", "Its error");
    section_say(s, REMARK_BEFORE,
                "Measured on the jobs that stopped its training, so it is somewhat flattering; "
                "'stripecast forecast evaluate' gives the real one.");
    for (unsigned knows = 0; knows < KNOWLEDGES; knows++) {
        if (!is_known(m->calibrations[knows].mape))
            continue;
        row_begin(s, false);
        put_text(s, "knows", "knows", knowledge_shown(knows));
        put_number(s, (struct doc_column){"mape", "MAPE", STYLE_FINE_PERCENT},
                   m->calibrations[knows].mape);
    }
    s = section_begin(d, "settings", "The settings that it has seen");
    for (enum job_setting setting = 0; setting < JOB_SETTINGS; setting++) {
        const struct setting_values *c = &m->domain.choices[setting];
        if (c->count == 0)
            continue;
        row_begin(s, false);
        put_text(s, "setting", "", job_setting_name(setting));
        put_text(s, "least", "from", job_setting_shown(setting, c->values[0]).text);
        put_text(s, "most", "to", job_setting_shown(setting, c->values[c->count - 1]).text);
    }
    document_finish(buffer, format, d,
                    json_pack("{s:s, s:s}", "kind", "forecast", "basis", "measured"));
}
