/* The tables behind the figures of Bandet et al. */
#include "report/study_tables.h"

static const struct field COUNT = {"count", "count", STYLE_WHOLE};

static void put_quartiles(struct section *section, struct quartiles q, bool is_shown)
{
    const char *names[][2] = {{"least", "least"},
                              {"lower_quartile", "lower quartile"},
                              {"median", "median"},
                              {"upper_quartile", "upper quartile"},
                              {"most", "most"}};
    const double values[] = {q.least, q.lower, q.median, q.upper, q.most};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        put_number(section,
                   (struct field){names[i][0], is_shown ? names[i][1] : NULL, STYLE_FINE_PERCENT},
                   values[i]);
}

static void say_splits(struct section *section, const struct study *s)
{
    if (s->splits.protocol == PROTOCOL_PAPER)
        section_say(section, REMARK_AFTER,
                    "By the paper's protocol: many test patterns were in training.");
    else
        section_say(section, REMARK_AFTER, "Whole patterns held out, in one shuffle of %zu fold%s.",
                    s->splits.folds, plural(s->splits.folds));
}

static void put_protocol(struct section *section, const struct study *s)
{
    put_text(section, "protocol", NULL, protocol_name(s->splits.protocol));
}

void describe_best_counts(struct document *d, const struct study *s)
{
    const struct survey *survey = s->survey;
    struct section *section = section_begin(d, "best_counts", "Best counts");
    section_say(section, REMARK_BEFORE,
                "How often each count is the best one, among %zu measured sweeps (Figure 2).",
                survey->sweeps);
    double total = 0;
    for (const struct count_facts *c = survey->counts;
         survey->sweeps > 0 && c < survey->counts + survey->count_count; c++) {
        total += (double)c->best;
        row_begin(section, false);
        put_number(section, COUNT, c->count);
        put_number(section, (struct field){"patterns", "patterns", STYLE_WHOLE}, (double)c->best);
        put_number(section, (struct field){"share", "share", STYLE_PERCENT},
                   (double)c->best / (double)survey->sweeps);
        put_number(section, (struct field){"cumulative", "cumulative", STYLE_PERCENT},
                   total / (double)survey->sweeps);
    }
}

bool is_correlated(const struct study *s, size_t variable)
{
    return variable == MAX_FEATURES || (domain_varies(&s->domain, variable) &&
                                        __builtin_popcount(s->domain.all[variable].levels) <= 2);
}

struct phrase variable_shown(const struct study *s, size_t variable)
{
    if (variable == MAX_FEATURES)
        return phrase_of("count");
    if (!s->domain.all[variable].levels)
        return phrase_of("%s", feature_name(s, variable));
    return phrase_of(
        "%s=%s", feature_name(s, variable),
        feature_shown(&s->set->platform->schema, variable, s->domain.all[variable].high).text);
}

void describe_correlations(struct document *d, const struct study *s)
{
    struct section *section = section_begin(d, "correlations", "Correlation with the bandwidth");
    section_say(
        section, REMARK_BEFORE,
        "Pearson's coefficient over the measured runs, in all and by class of behaviour (Figure "
        "3). A curve is neutral if its highest median is below 1.3 times its lowest. Otherwise it "
        "is named for which of its ends are near the peak: the last (rising), the first "
        "(falling), neither (peaked) or both (dipped).");
    char classes[256] = "";
    for (size_t v = 0; v <= MAX_FEATURES; v++) {
        if (!is_correlated(s, v)) {
            if (domain_varies(&s->domain, v))
                section_say(section, REMARK_AFTER, "%s has over two levels, and so no coefficient.",
                            feature_name(s, v));
            continue;
        }
        row_begin(section, false);
        put_text(section, "variable", "", variable_shown(s, v).text);
        for (size_t b = 0; b <= BEHAVIOURS; b++) {
            const struct behaviour_facts *facts = &s->survey->behaviours[b];
            const char *name = b ? behaviour_name((enum behaviour)(b - 1)) : "all";
            put_number(section, (struct field){name, facts->patterns ? name : NULL, STYLE_DECIMAL},
                       correlation_of(&facts->with_bandwidth[v]));
            if (v == MAX_FEATURES && b > 0 && facts->patterns)
                text_list(classes, sizeof classes, phrase_of("%zu %s", facts->patterns, name).text);
        }
    }
    if (*classes)
        section_say(section, REMARK_AFTER, "Patterns: %s.", classes);
    section = section_begin(d, "behaviours", NULL);
    for (size_t b = 0; b < BEHAVIOURS; b++) {
        row_begin(section, false);
        put_text(section, "name", NULL, behaviour_name((enum behaviour)b));
        put_number(section, (struct field){"patterns", NULL, STYLE_WHOLE},
                   (double)s->survey->behaviours[1 + b].patterns);
    }
}

void describe_variability(struct document *d, const struct study *s)
{
    struct section *section = section_begin(d, "variability", "Variability by count");
    section_say(section, REMARK_BEFORE,
                "The standard deviation of repeated runs over their median, measured (Figure 4).");
    for (const struct count_facts *c = s->survey->counts;
         c < s->survey->counts + s->survey->count_count; c++)
        if (c->repeated > 0) {
            row_begin(section, false);
            put_number(section, COUNT, c->count);
            put_number(section, (struct field){"patterns", "patterns", STYLE_WHOLE},
                       (double)c->repeated);
            put_quartiles(section, c->variability, true);
        }
}

struct phrase column_shown(const struct study *s, size_t column)
{
    const struct encoded_column *c = &s->survey->encoder.columns[column];
    if (c->encoding != AS_LEVEL)
        return phrase_of("%s", feature_name(s, c->feature));
    return phrase_of("%s=%s", feature_name(s, c->feature),
                     feature_shown(&s->set->platform->schema, c->feature, (double)c->other).text);
}

void describe_pca(struct document *d, const struct study *s)
{
    const struct survey *survey = s->survey;
    struct section *section = section_begin(d, "pca", "Principal components");
    section_say(
        section, REMARK_BEFORE,
        "Each feature's correlation with the main components of the measured patterns (Figure "
        "5). Features that point the same way carry much the same information.");
    for (size_t c = 0; c <= survey->encoder.count && survey->components > 0; c++) {
        bool is_total = c == survey->encoder.count;
        row_begin(section, is_total);
        put_text(section, "variable", "", is_total ? "share of variance" : column_shown(s, c).text);
        for (size_t k = 0; k < survey->components; k++)
            put_number(section,
                       (struct field){phrase_of("pc%zu", k + 1).text,
                                      phrase_of("PC%zu", k + 1).text, STYLE_DECIMAL},
                       is_total ? survey->explained[k] : survey->loadings[c][k]);
    }
}

static void describe_accuracies(struct document *d, const struct study *s)
{
    struct section *rows = section_begin(d, "accuracy_by_count", NULL);
    for (const struct count_accuracy *a = s->accuracies; a < s->accuracies + s->accuracy_count;
         a++) {
        row_begin(rows, false);
        put_text(rows, "scenario", NULL, a->of->group.text);
        put_text(rows, "name", NULL, a->of->name.text);
        put_number(rows, COUNT, a->count);
        put_number(rows, (struct field){"tests", NULL, STYLE_WHOLE}, (double)a->attempts);
        put_number(rows, (struct field){"training_share", NULL, STYLE_PERCENT}, a->training_share);
        put_number(rows, (struct field){"accuracy", NULL, STYLE_PERCENT}, a->accuracy);
        put_quartiles(rows, a->by_split, false);
        put_protocol(rows, s);
    }
    struct section *grid = section_begin(d, NULL, BY_COUNT_TITLE);
    section_say(
        grid, REMARK_BEFORE,
        "For the patterns with each best count, beside their share of the training patterns "
        "(Figures 9 to 11).");
    size_t counts = s->accuracy_count / s->scenarios.count;
    for (size_t r = 0; r < s->scenarios.count; r += s->model_count)
        for (size_t c = 0; c < counts; c++) {
            const struct count_accuracy *a = &s->accuracies[r * counts + c];
            row_begin(grid, false);
            put_text(grid, NULL, "scenario", a->of->group.text);
            put_number(grid, COUNT, a->count);
            put_number(grid, (struct field){NULL, "tests", STYLE_WHOLE}, (double)a->attempts);
            put_number(grid, (struct field){NULL, "in training", STYLE_PERCENT}, a->training_share);
            for (size_t m = 0; m < s->model_count; m++)
                put_number(grid, (struct field){NULL, a[m * counts].of->name.text, STYLE_PERCENT},
                           a[m * counts].accuracy);
        }
}

void describe_scenarios(struct document *d, const struct study *s)
{
    struct section *section = section_begin(d, "scenarios", "Training on less diverse patterns");
    section_say(
        section, REMARK_BEFORE,
        "Each scenario takes a kind of pattern out of training, and tests on all kinds (Figures 6 "
        "to 8). Low and high are the parts of PredictErr from too few and too many %s.",
        resources(s));
    for (const struct result *r = s->scenarios.of; r < s->scenarios.of + s->scenarios.count; r++) {
        row_begin(section, false);
        put_text(section, "scenario", "scenario", r->group.text);
        put_text(section, "name", "model", r->name.text);
        put_scores(section, &r->scores, SHOW_PAPER);
        put_number(section,
                   (struct field){"seen_in_training",
                                  s->splits.protocol == PROTOCOL_PAPER ? "seen" : NULL,
                                  STYLE_PERCENT},
                   r->scores.seen);
        put_protocol(section, s);
    }
    say_splits(section, s);
    describe_accuracies(d, s);
}

void describe_features(struct document *d, const struct study *s)
{
    struct section *grid = section_begin(d, NULL, WITHOUT_TITLE);
    struct section *rows = section_begin(d, "features", NULL);
    section_say(grid, REMARK_BEFORE,
                "The accuracy of models that were trained without it (Figure 12).");
    for (size_t i = 0; i < s->features.count; i++) {
        const struct result *r = &s->features.of[i];
        row_begin(rows, false);
        put_text(rows, "without", NULL, r->group.text);
        put_text(rows, "name", NULL, r->name.text);
        put_scores(rows, &r->scores, SHOW_PAPER);
        put_estimate(rows, (struct field){"extra_loss", NULL, STYLE_PERCENT}, r->extra_loss);
        put_protocol(rows, s);
        if (i % s->model_count == 0) {
            row_begin(grid, i == 0);
            put_text(grid, NULL, "without", r->group.text);
        }
        put_number(grid, (struct field){NULL, r->name.text, STYLE_PERCENT},
                   r->scores.metrics[METRIC_ACCURACY].mean);
        if ((i + 1) % s->model_count == 0) {
            const struct result *first = r + 1 - s->model_count;
            put_number(grid,
                       (struct field){NULL, phrase_of("lost by %s", first->name.text).text,
                                      STYLE_FINE_PERCENT},
                       lost_by(first));
        }
    }
    if (s->features.count > 0)
        say_splits(grid, s);
}

void describe_importance(struct document *d, const struct study *s)
{
    struct section *section = section_begin(d, "importance", "Importance of the features");
    section_say(
        section, REMARK_BEFORE,
        "MDI is a feature's share of a forest's decrease in impurity (Figure 13). It comes from "
        "the training patterns, and favours features with many values. Permutation importance is "
        "what tested patterns lose when the feature is shuffled among them.");
    for (const struct importance *i = s->importances; i < s->importances + s->importance_count;
         i++) {
        row_begin(section, false);
        put_text(section, "name", "model", algorithm_name(i->algorithm));
        put_text(section, "feature", "feature", feature_name(s, i->feature));
        put_number(section, (struct field){"mdi", "MDI", STYLE_DECIMAL}, i->mdi);
        put_estimate(section, (struct field){"accuracy_drop", "drop in accuracy", STYLE_PERCENT},
                     i->accuracy_drop);
        put_estimate(section, (struct field){"extra_loss", "further loss", STYLE_FINE_PERCENT},
                     i->extra_loss);
        put_protocol(section, s);
    }
    if (s->importance_count > 0)
        say_splits(section, s);
}
