/* What the tables and charts of `evaluate` and `report` share. */
#pragma once

#include "output/chart.h"
#include "study/verdict.h"

/* A describer adds sections to the document. A drawer writes charts, or none if it lacks the data.
 */
typedef void study_describer(struct document *d, const struct study *s);
typedef void study_drawer(struct buffer *buffer, const struct study *s);

/* Adds all metrics to the last row. `shown` selects those that text and HTML have. */
enum shown_scores { SHOW_BRIEF, SHOW_RULES, SHOW_PAPER };
void put_scores(struct doc_section *section, const struct score_summary *scores,
                enum shown_scores shown);
void put_quartiles(struct doc_section *section, struct quartiles q, bool is_shown);
void put_loss(struct doc_section *section, const char *key, const char *heading,
              struct estimate loss);
void put_basis(struct doc_section *section, const char *heading, const struct study_result *r);

/* "always using 8", "'nersc'". */
struct phrase rule_shown(const struct study_result *rule);

/* "1 up to 4 MiB, then 8". */
struct phrase steps_shown(const struct layout *layout);

/* What a model or a rule is, in a few words. */
struct phrase result_summary(const struct study *s, const struct study_result *r);

/* Adds the number of a result's patterns, and the first model's scores on them. People see these
 * only in a table that `has_gaps`, where say_gaps explains them. */
void put_beside_model(struct doc_section *section, const struct study_result *r,
                      const struct study_result *model, bool has_gaps);
void say_gaps(struct doc_section *section);

/* Says how a rule, named by `subject`, fares against the first model on the same patterns. */
void say_comparison(struct doc_section *section, const struct study *s,
                    const struct study_result *rule, const struct study_result *model,
                    const char *subject);
struct phrase best_rule_shown(const struct study *s, const struct study_result *rule);

struct chart_axis count_axis(const struct study *s, const char *prefix);
struct chart_axis share_axis(const char *title); /* from 0 to 100% */
#define LOSS_AXIS axis_of("bandwidth lost", SCALE_PERCENT)

/* Of a bar beside that of the model. */
enum colour colour_of(const struct study_result *r);

/* A bar with its interval. */
struct datum bar_of(const char *label, struct estimate estimate);

/* Draws a bar of one metric for each result, with a heading before each group of results. */
void draw_groups(struct buffer *buffer, struct chart chart, const struct study_results *results,
                 size_t group_size, enum metric metric);

/* "targets", "I/O nodes". */
static inline const char *resources(const struct study *s)
{
    return resource_word(s->set->platform->resource, 2);
}

static inline const char *feature_name(const struct study *s, size_t feature)
{
    return s->set->platform->schema.features[feature].name;
}
