/* All that is learned from one file system's finished runs: levels, changes, the score and the time
 * saved. The collector and `monitor replay` both give their runs to track_record_take. */
#pragma once

#include "model/model.h"
#include "monitor/main_patterns.h"
#include "monitor/savings.h"
#include "monitor/score.h"
#include "site/config.h"

struct track_record {
    struct schema schema; /* of the runs' patterns */
    uint64_t runs;
    double first_time, last_time; /* NAN without runs */
    struct levels levels;
    struct score score;
    struct savings savings;
    struct main_patterns main;
};

/* What the site's model or the rule says of a run, without its history. */
struct expectation {
    struct bandwidth_range by_model; /* at the run's count; NAN by rule, or if that is not known */
    uint32_t advised_count;          /* or 0 */
};

/* `schema` is the run's, and need not be the model's. `model` and `site` may be NULL. A run that
 * the model cannot answer is no failure. */
scast_status expectation_of(struct expectation *out, const struct finished_run *run,
                            const struct schema *schema, const struct model *model,
                            const struct site_section *site, scast_error *err);

scast_status track_record_new(struct track_record **out, const struct schema *schema,
                              scast_error *err);

/* Accepts NULL. */
void track_record_free(struct track_record *record);

/* Predicts the run, scores that, and learns from it. Its bandwidth is above 0. `seconds` is how
 * long its I/O took, or NAN. After a failure the record is only fit to be freed. */
scast_status track_record_take(struct bandwidth_range *predicted, struct track_record *record,
                               const struct finished_run *run, double seconds,
                               const struct expectation *expected, scast_error *err);

extern const struct container_kind TRACK_RECORD_KIND;

/* With a version and a checksum. The caller frees `*bytes`. */
scast_status track_record_pack(unsigned char **bytes, size_t *size, struct track_record *record,
                               scast_error *err);
scast_status track_record_unpack(struct track_record **out, const void *bytes, size_t size,
                                 scast_error *err);
