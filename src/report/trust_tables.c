/* The tables that say how far a model can be trusted. */
#include "report/study_tables.h"

static const double SLIGHT_LOSS = 0.01;

void describe_protocols(struct document *d, const struct study *s)
{
    struct section *section = section_begin(d, "protocols", "The paper's protocol");
    section_say(
        section, REMARK_BEFORE,
        "Bandet et al. draw training rows and test patterns from one pool, so many test patterns "
        "were seen in training. Holding whole patterns out shows how a new job fares.");
    for (size_t m = 0; m < s->model_count; m++)
        for (size_t i = m; i < s->protocols.count; i += s->model_count) {
            const struct result *r = &s->protocols.of[i];
            row_begin(section, false);
            put_text(section, "name", "model", r->name.text);
            put_text(section, "protocol", "protocol", r->group.text);
            put_number(section, (struct field){"seen_in_training", "seen", STYLE_PERCENT},
                       r->scores.seen);
            put_scores(section, &r->scores, SHOW_BRIEF);
        }
}

void describe_noise(struct document *d, const struct study *s)
{
    struct section *section = section_begin(d, "noise", "The noise floor");
    section_say(
        section, REMARK_BEFORE,
        "Runs vary, so even a pattern's own measurement would miss the best count of another. "
        "A loss near this floor is mostly noise. A model can pass it, as it also learns from the "
        "neighbouring patterns.");
    for (size_t i = 0; i < s->noise.count; i++) {
        row_begin(section, false);
        put_text(section, "name", "", s->noise.of[i].name.text);
        put_scores(section, &s->noise.of[i].scores, SHOW_BRIEF);
        put_text(section, "basis", "basis", i == 0 ? "simulated" : "measured");
    }
    if (s->noise.count > 0)
        section_say(section, REMARK_AFTER,
                    "The second measurement is simulated by resampling the first one's runs. Half "
                    "against half is harsher, as each has half of the runs. Both overstate noise "
                    "that hits all counts alike, such as a slow day.");
}

const char *learning_outlook(const char **sentence, const struct study *s)
{
    const struct result *all = &s->learning.of[s->learning.count - 1];
    struct estimate gain = all[-1].extra_loss;
    double floor = s->noise.count > 0 ? lost_by(s->noise.of) : NAN;
    if (lost_by(all) < SLIGHT_LOSS) {
        *sentence = "More runs of this kind cannot help much, as little is lost.";
        return "little-lost";
    }
    if (gain.low > 0) {
        *sentence =
            "Measuring more patterns should help: the loss was still falling as they were added.";
        return "more-patterns";
    }
    if (lost_by(all) <= floor) {
        *sentence =
            "The loss is down to the noise of the measurements. More repeats would help, rather "
            "than more patterns.";
        return "more-repeats";
    }
    if (gain.high < 2 * SLIGHT_LOSS) {
        *sentence =
            "More patterns of this kind are unlikely to help: half of them did about as well.";
        return "flat";
    }
    *sentence =
        "Whether more runs would help is unclear: the loss with half of the patterns cannot be "
        "told from that with all.";
    return "unclear";
}

double patterns_trained(const struct study *s, const struct result *point)
{
    const struct splits *splits = &s->splits;
    double share = 1 - point->variant.share_dropped;
    if (splits->protocol == PROTOCOL_PAPER)
        return round(point->scores.seen * (double)s->survey->sweeps);
    return round(share *
                 ((double)s->set->count - (double)splits->scored_count / (double)splits->folds));
}

void describe_learning(struct document *d, const struct study *s)
{
    struct section *section = section_begin(d, "learning", "The learning curve");
    if (s->learning.count == 0)
        return;
    const char *sentence;
    const char *prediction = learning_outlook(&sentence, s);
    section_say(section, REMARK_BEFORE, "'%s', trained on a random part of the patterns. %s",
                s->learning.of->name.text, sentence);
    for (const struct result *r = s->learning.of; r < s->learning.of + s->learning.count; r++) {
        double patterns = patterns_trained(s, r);
        row_begin(section, false);
        put_text(section, "name", NULL, r->name.text);
        put_number(section, (struct field){"share", "share", STYLE_PERCENT},
                   1 - r->variant.share_dropped);
        put_number(section, (struct field){"patterns", "patterns", STYLE_WHOLE}, patterns);
        put_number(section, (struct field){"runs", "runs", STYLE_WHOLE},
                   round(patterns * (double)s->runs->run_count / (double)s->set->count));
        put_scores(section, &r->scores, SHOW_BRIEF);
        put_estimate(section, (struct field){"extra_loss", NULL, STYLE_PERCENT}, r->extra_loss);
        put_text(section, "outlook", NULL, prediction);
    }
}

void describe_extrapolation(struct document *d, const struct study *s)
{
    struct section *section = section_begin(d, "extrapolation", "Beyond what was measured");
    section_say(
        section, REMARK_BEFORE,
        "The largest jobs are held out, and advised by models of the smaller ones. Beside them is "
        "the best rule of thumb. 'Flagged' is the share that the advice marks as outside.");
    const struct results *all = &s->extrapolation;
    for (const struct result *r = all->of; r < all->of + all->count; r++) {
        row_begin(section, false);
        put_text(section, "held_out", "held out", r->group.text);
        put_text(section, "name", "", r->name.text);
        put_number(section, (struct field){"patterns", "patterns", STYLE_WHOLE},
                   (double)r->scores.attempts);
        put_scores(section, &r->scores, SHOW_BRIEF);
        put_number(section, (struct field){"flagged", "flagged", STYLE_PERCENT},
                   r->kind == RESULT_MODEL ? r->scores.outside : NAN);
        put_number(section, (struct field){"coverage", "in 80% range", STYLE_PERCENT},
                   r->scores.coverage);
    }
}

void describe_coverage(struct document *d, const struct study *s)
{
    struct section *section = section_begin(d, "coverage", "How often the 80% ranges hold");
    section_say(
        section, REMARK_BEFORE,
        "Measured medians of unseen patterns, against the ranges that 'curve' predicted. The width "
        "is the top of a usual range over its bottom.");
    for (const struct count_coverage *c = s->coverages; c < s->coverages + s->coverage_count; c++) {
        double points = (double)c->points;
        row_begin(section, false);
        put_number(section, (struct field){"count", "count", STYLE_WHOLE}, c->count);
        put_number(section, (struct field){"medians", "medians", STYLE_WHOLE}, points);
        put_number(section, (struct field){"coverage", "within", STYLE_PERCENT},
                   1 - (double)(c->below + c->above) / points);
        put_number(section, (struct field){"below", "below", STYLE_PERCENT},
                   (double)c->below / points);
        put_number(section, (struct field){"above", "above", STYLE_PERCENT},
                   (double)c->above / points);
        put_number(section, (struct field){"width", "width", STYLE_DECIMAL}, c->width);
    }
}
