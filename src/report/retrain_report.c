#include "report/retrain_report.h"

#include "base/child.h"
#include "monitor/daily_series.h"

static const char *reason_to_keep(const struct retraining *r)
{
    const struct model_contest *c = &r->contest;
    if (c->runs == 0 && r->runs_without_count > 0)
        return "no recent run has a known count, which only logs from Lustre show";
    return c->runs == 0           ? "the store has no runs that could teach"
           : r->earlier_runs == 0 ? "the store has no runs before the recent ones"
           : c->applications < 2  ? "the recent runs of one application cannot show a better model"
           : !c->is_better        ? "the candidate is not better beyond noise"
           : !c->is_no_worse      ? "the candidate advises worse on the calibration"
                                  : NULL;
}

/* NULL unless the model was replaced. */
static const char *way_back(struct arena *arena, const struct retraining *r)
{
    struct words words = {.arena = arena};
    if (!r->kept_as)
        return NULL;
    words_add(&words, "mv");
    words_add(&words, "--");
    words_add(&words, "%s", r->kept_as);
    words_add(&words, "%s", r->model);
    char *command = words_shown(&words);
    if (command)
        text_make_printable(command);
    return command;
}

static void write_scores(struct buffer *buffer, const struct retraining *r)
{
    const struct model_contest *c = &r->contest;
    buffer_paragraph(buffer, 0,
                     "The candidate learned from %zu finished run%s. Measured on the %zu of the "
                     "last %.3g days, with each of %zu application%s counting once:",
                     r->earlier_runs, plural(r->earlier_runs), c->runs,
                     r->recent_seconds / DAY_SECONDS, c->applications, plural(c->applications));
    size_t start = buffer->size;
    buffer_add(buffer, "  \tpresent\tcandidate\n  off by a factor of\t%.2f\t%.2f\n",
               exp(c->present_error), exp(c->candidate_error));
    if (is_known(c->candidate_loss))
        buffer_add(buffer, "  bandwidth lost on the calibration\t%.1f%%\t%.1f%%\n",
                   100 * c->present_loss, 100 * c->candidate_loss);
    buffer_align(buffer, start, "lrr");
    if (is_known(c->lead.low))
        buffer_paragraph(buffer, 0,
                         "The first factor is %.2f times the second (95%% interval %.2f to %.2f).",
                         exp(c->lead.mean), exp(c->lead.low), exp(c->lead.high));
}

static void write_text(struct buffer *buffer, const struct retraining *r, const char *back)
{
    if (retraining_has_scores(r))
        write_scores(buffer, r);
    if (reason_to_keep(r))
        buffer_paragraph(buffer, 0, "Kept %s: %s.", shown(r->model).text, reason_to_keep(r));
    else if (r->is_dry_run)
        buffer_paragraph(buffer, 0, "Dry run: the candidate would replace %s.",
                         shown(r->model).text);
    else if (back)
        buffer_add(buffer,
                   "Replaced %s%s.\nTo go back, run this, and send any service SIGHUP:\n  %s\n",
                   shown(r->model).text, r->is_reloaded ? ", and the service uses it" : "", back);
}

static json_t *json_score(const struct retraining *r, double error, double loss)
{
    return retraining_has_scores(r)
               ? json_pack("{s:o, s:o}", "error_factor", json_figure(exp(error)), "bdw_lost",
                           json_figure(loss))
               : json_null();
}

static json_t *json_retraining(const struct retraining *r, const char *back)
{
    const struct model_contest *c = &r->contest;
    bool has_lead = retraining_has_scores(r);
    return json_pack("{s:b, s:b, s:o, s:I, s:I, s:I, s:o, s:o, s:o, s:o, s:o, s:b}", "wins",
                     !reason_to_keep(r), "replaced", r->kept_as != NULL, "kept_because",
                     json_text(reason_to_keep(r)), "earlier_runs", (json_int_t)r->earlier_runs,
                     "recent_runs", (json_int_t)c->runs, "applications",
                     (json_int_t)c->applications, "present",
                     json_score(r, c->present_error, c->present_loss), "candidate",
                     json_score(r, c->candidate_error, c->candidate_loss), "lead_low",
                     json_figure(has_lead ? exp(c->lead.low) : NAN), "lead_high",
                     json_figure(has_lead ? exp(c->lead.high) : NAN), "go_back", json_text(back),
                     "service_reloaded", r->is_reloaded);
}

void report_retraining(struct buffer *buffer, enum format format, const struct retraining *r)
{
    struct arena arena = {0};
    const char *back = way_back(&arena, r);
    if (format == FORMAT_TEXT) {
        write_text(buffer, r, back);
    } else {
        struct result_writer writer = {.buffer = buffer, .format = format};
        result_columns(&writer, "wins replaced kept_because earlier_runs recent_runs applications "
                                "present_error=present.error_factor "
                                "candidate_error=candidate.error_factor lead_low lead_high");
        result_write(&writer, json_retraining(r, back));
    }
    buffer->failed |= arena.failed;
    arena_free(&arena);
}
