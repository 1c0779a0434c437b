/* The sections of a study. Private to the files that describe and draw one. */
#ifndef REPORT_STUDY_TABLES_H
#define REPORT_STUDY_TABLES_H

#include "report/study_report.h"

#define BY_COUNT_TITLE "Accuracy by expected count"
#define WITHOUT_TITLE "Each feature left out"

/* study_report.c */
void describe_study(struct document *d, const struct study *s, unsigned parts);
void say_omissions(struct section *section, const struct study *s, enum part part);

/* The metrics that people see; machines get all. */
enum shown_scores { SHOW_BRIEF, SHOW_RULES, SHOW_PAPER };
void put_scores(struct section *section, const struct scores *scores, enum shown_scores shown);

/* "targets", "I/O nodes". */
static inline const char *resources(const struct study *s)
{
    return resource_word(s->set->platform->resource, 2);
}

static inline const char *feature_name(const struct study *s, size_t feature)
{
    return s->set->platform->schema.features[feature].name;
}

/* verdict_text.c */
void describe_verdict(struct document *d, const struct study *s);

/* "always using 8", "the rule 'nersc'". */
struct phrase rule_shown(const struct result *rule);

/* paper_tables.c */
void describe_best_counts(struct document *d, const struct study *s);
void describe_correlations(struct document *d, const struct study *s);
void describe_variability(struct document *d, const struct study *s);
void describe_pca(struct document *d, const struct study *s);
void describe_scenarios(struct document *d, const struct study *s);
void describe_features(struct document *d, const struct study *s);
void describe_importance(struct document *d, const struct study *s);

/* Whether Pearson's coefficient means anything: not for three levels or more. */
bool is_correlated(const struct study *s, size_t variable);
struct phrase variable_shown(const struct study *s, size_t variable);
struct phrase column_shown(const struct study *s, size_t column);

/* trust_tables.c */
void describe_protocols(struct document *d, const struct study *s);
void describe_noise(struct document *d, const struct study *s);
void describe_learning(struct document *d, const struct study *s);
void describe_extrapolation(struct document *d, const struct study *s);
void describe_coverage(struct document *d, const struct study *s);

/* Whether more runs would help, as a key and a sentence. The study has a learning curve. */
const char *learning_outlook(const char **sentence, const struct study *s);

/* The patterns that a point of the learning curve was trained on. */
double patterns_trained(const struct study *s, const struct result *point);

/* default_tables.c */
void describe_defaults(struct document *d, const struct study *s);

/* "1 up to 4 MiB, then 8". */
struct phrase steps_shown(const struct layout *layout);

#endif
