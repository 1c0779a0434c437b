/* Table II of He et al., with our model and the baselines beside theirs. */
#include "report/forecast_report.h"

static const char *knows_of(const struct method *m)
{
    return m->baseline == BASELINE_CONSTANT    ? "nothing"
           : m->baseline == BASELINE_LAST_STEP ? "requests"
           : m->baseline == NO_BASELINE        ? knowledge_shown(m->knows)
           : m->knows                          ? "targets"
                                               : "stripe counts";
}

struct phrase method_shown(const struct method *m)
{
    static const char *const known[KNOWLEDGES] = {"", " + targets", " + requests", " + both"};
    return phrase_of("%s%s", m->name, m->baseline == NO_BASELINE ? known[m->knows] : "");
}

static void begin_method(struct section *s, const struct method *m)
{
    row_begin(s, m->baseline == NO_BASELINE && m->algorithm == FORECAST_SHARED);
    put_text(s, "name", "", m->name);
    put_text(s, "knows", "knows", knows_of(m));
}

static void describe_by_slot(struct section *s, const struct evaluation *e)
{
    const struct evaluation_options *o = &e->options;
    section_say(
        s, REMARK_BEFORE, "%s",
        o->by_samples
            ? phrase_of("The paper's protocol: %zu folds over single steps. A tested step's "
                        "neighbours were in training, so a model can score by heart, and this "
                        "says little about a new experiment.",
                        o->folds)
                  .text
            : phrase_of("%zu folds, each of whole experiments that the model has not seen.",
                        o->folds)
                  .text);
    if (e->cut_experiment)
        section_say(s, REMARK_BEFORE,
                    "But experiment '%s' has most samples, so its jobs were held out in stretches "
                    "of time. Their neighbours were in training, which flatters a little.",
                    e->cut_experiment);
    section_say(s, REMARK_BEFORE,
                "MAPE against measured bandwidth at steps of %g s, in all and by the order of the "
                "jobs' starts (Table II). %s",
                e->samples->timeline.step, samples_shown(e->samples).text);
    for (const struct method *m = e->methods; m < e->methods + e->method_count; m++) {
        begin_method(s, m);
        put_estimate(s, (struct field){"mape", "all", STYLE_FINE_PERCENT}, m->error);
        for (size_t slot = 0; slot < SLOTS; slot++)
            put_number(s,
                       (struct field){phrase_of("mape_job_%zu", slot + 1).text,
                                      phrase_of("job %zu", slot + 1).text, STYLE_PERCENT},
                       m->by_slot[slot]);
        put_number(s, (struct field){"coverage", "in range", STYLE_PERCENT}, m->coverage);
    }
    section_say(
        s, REMARK_AFTER,
        "Intervals are 95%%, over experiments. 'In range' is the share of samples within the "
        "80%% range. 'shared' is the default model. Each baseline is scaled by the factor that "
        "suits training best, and none sees a request in flight.");
}

static void describe_by_running(struct section *s, const struct evaluation *e)
{
    if (e->options.most_running)
        section_say(s, REMARK_BEFORE, "Training had only the steps with up to %zu jobs running.",
                    e->options.most_running);
    for (const struct method *m = e->methods; m < e->methods + e->method_count; m++) {
        begin_method(s, m);
        for (size_t r = 0; r < RUNNING_CLASSES; r++) {
            const char *more = r + 1 == RUNNING_CLASSES ? " or more" : "";
            put_number(s,
                       (struct field){
                           phrase_of("mape_running_%zu", r + 1).text,
                           is_known(m->by_running[r]) ? phrase_of("%zu%s", r + 1, more).text : NULL,
                           STYLE_PERCENT},
                       m->by_running[r]);
        }
    }
}

/* The first evaluation has the plain keys, whichever its protocol. */
void describe_evaluation(struct document *d, const struct evaluation *e)
{
    bool is_first = !section_find(d, "results");
    describe_by_slot(section_begin(d, is_first ? "results" : "paper_results",
                                   e->options.by_samples ? "With the paper's folds of samples"
                                                         : "With whole experiments held out"),
                     e);
    if (is_first)
        describe_by_running(section_begin(d, "by_running", "By the number of jobs running"), e);
}

void report_evaluations(struct buffer *buffer, enum format format, const struct evaluation *list,
                        size_t count)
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
                              (json_int_t)list->options.folds, "samples", (json_int_t)list->scored,
                              "idle_samples", (json_int_t)s->idle, "redundant_samples",
                              (json_int_t)s->counts[CELL_REDUNDANT], "inaccurate_samples",
                              (json_int_t)s->counts[CELL_INACCURATE]));
}
