/* What each pattern gets on one file system now, learned from finished runs in the order that they
 * ended. The collector and `monitor replay` both go through here. README.md has the method. */
#pragma once

#include "base/keyset.h"
#include "monitor/changes.h"
#include "monitor/daily_series.h"
#include "monitor/next_run.h"

/* Past this many patterns, the half that ran longest ago is forgotten. */
enum { MAX_LEVEL_PATTERNS = 200000 };

/* One user's application with one kind of access at one count, within a factor of two in size. */
struct pattern_level {
    uint64_t key;
    double last_time;
    uint32_t runs;
    float offset;      /* its speed above that of the file system as a whole, as a logarithm */
    float first_shift; /* that of its operation when it first ran */
    struct recent_runs recent;
    struct daily_series days;
};

/* All runs of one operation, each against its pattern's offset. */
struct operation_level {
    struct daily_series days;
    double shift;                /* the sum of its steps */
    struct recent_runs by_model; /* patterns' first runs, against the model's prediction */
};

struct target_level {
    float lately; /* how all its last runs fared against the others of their day */
    struct daily_series days;
};

struct levels {
    struct next_run_model of_known, of_new; /* patterns that have run before, and the others */
    struct operation_level operations[2];
    struct keyset keys, target_numbers;
    struct pattern_level *patterns; /* by their keys' numbers */
    struct target_level *targets;
    size_t pattern_capacity, target_capacity;
    size_t watched; /* the series that are long enough to show a step */
    struct change_list changes;
};

void levels_init(struct levels *levels);
void levels_free(struct levels *levels);

/* What like runs at that count have in common. */
uint64_t pattern_key(const struct finished_run *run, uint32_t count);

/* The speed of the whole file system for the run's operation, as a logarithm. NAN unless most of
 * the last days' runs were of other patterns. */
double levels_of_others(const struct levels *levels, const struct finished_run *run);

/* NULL if it has not run. The pointer lasts until the levels change. */
const struct pattern_level *levels_find(const struct levels *levels,
                                        const struct finished_run *run);

/* For a run at `run->time`, whose bandwidth is not looked at. A pattern that has not run gets
 * `model_mib_s`, which may be NAN, corrected by how the model has fared with other new ones. */
struct bandwidth_range levels_predict(const struct levels *levels, const struct finished_run *run,
                                      double model_mib_s);

/* Learns from a run whose bandwidth is above 0, and gives what levels_predict would have before. */
scast_status levels_take(struct bandwidth_range *predicted, struct levels *levels,
                         const struct finished_run *run, double model_mib_s, scast_error *err);

/* It reads into levels that were just initialized, and the codec's arena may then be freed. */
void levels_codec(struct codec *codec, struct levels *levels, const struct schema *schema);
