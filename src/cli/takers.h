/* How the text of each kind of option becomes a field of the arguments. */
#ifndef CLI_TAKERS_H
#define CLI_TAKERS_H

#include "cli/options.h"

/* The details of take_whole. */
enum whole_option {
    THREADS,
    SEED,
    TREES,
    NEIGHBOURS,
    FOLDS,
    REPEATS,
    TARGETS,
    NODES,
    PPN,
    TOP,
    RUN_LIMIT,
    CELL_REPEATS,
    COUNT,
    EPOCHS,
    MAX_JOBS,
    FORECAST_FOLDS,
    APPLICATIONS,
    SERVERS,
    TRIALS,
    PHASES
};

taker take_switch, take_text, take_whole, take_format, take_decimal, take_protocol, take_tolerance,
    take_noise, take_shard, take_algorithms, take_parts, take_counts, take_size, take_time,
    take_min_free, take_current, take_default, take_fs, take_driver, take_feature, take_rule,
    take_forecasters, take_sampling, take_rate, take_moment, take_job_setting, take_io_share,
    take_loads, take_strategies;

#endif
