/* What the forecast commands show. */
#ifndef REPORT_FORECAST_REPORT_H
#define REPORT_FORECAST_REPORT_H

#include "campaign/collection.h"
#include "forecast/evaluation.h"
#include "forecast/log_import.h"
#include "forecast/tuning.h"
#include "output/document.h"

/* "settings, targets". */
const char *knowledge_shown(unsigned knows);

/* The start of a step, without the noise of binary fractions. */
double time_of_step(int64_t step, double length);

/* How many samples there were, and what was left out. */
struct phrase samples_shown(const struct samples *samples);

/* `samples` is NULL for a model that was loaded. */
void report_forecaster(struct buffer *buffer, enum format format, const struct forecaster *model,
                       const struct samples *samples);

/* A row for each step that lies wholly within its job. */
void report_forecasts(struct buffer *buffer, enum format format, const struct timeline *timeline,
                      const struct cell_forecast *cells);

/* forecast_scores.c, for one evaluation or more of the same samples. */
void describe_evaluation(struct document *document, const struct evaluation *evaluation);
void report_evaluations(struct buffer *buffer, enum format format, const struct evaluation *list,
                        size_t count);
struct phrase method_shown(const struct method *method);

/* forecast_page.c */
void write_forecast_page(struct buffer *buffer, const struct evaluation *list, size_t count,
                         const char *sources);

/* tuning_report.c. `fs_types` is a set of them. */
void report_tuning(struct buffer *buffer, enum format format, const struct tuning *tuning,
                   const char *directory, unsigned fs_types);
void write_hint_file(struct buffer *buffer, const struct io_job *job);

/* traces_report.c. `space` is the text of a preset, or NULL. */
void report_collection(struct buffer *buffer, enum format format,
                       const struct collection *collection);
void report_collection_outline(struct buffer *buffer, enum format format,
                               const struct collection *collection,
                               const struct campaign_estimate *outline, const char *space);
void report_log_import(struct buffer *buffer, enum format format, const struct log_import *import,
                       const char *folder);

/* forecast_stream.c: takes one line of JSON, and answers on the page if it asks for a forecast. */
scast_status stream_take_line(struct buffer *buffer, struct stepper *stepper,
                              struct job_set *job_set, const char *line, scast_error *err);

#endif
