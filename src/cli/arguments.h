/* The command line. One table of options serves parsing and help for every command. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "allocate/simulation.h"
#include "forecast/forecaster.h"
#include "fs/driver.h"
#include "model/question.h"
#include "output/buffer.h"
#include "study/splits.h"
#include "table/table_options.h"

enum command_bit {
    TRAIN = 1,
    ADVISE = 2,
    EVALUATE = 4,
    SUMMARIZE = 8,
    DESCRIBE = 16,
    IMPORT = 32,
    INSPECT = 64,
    COMPARE = 128,
    AUDIT = 256,
    CALIBRATE = 512,
    APPLY = 1024,
    UNDO = 2048,
    DOCTOR = 4096,
    REPORT = 8192,
    FORECAST_COLLECT = 1 << 14,
    FORECAST_IMPORT = 1 << 15,
    FORECAST_TRAIN = 1 << 16,
    FORECAST_EVALUATE = 1 << 17,
    FORECAST_PREDICT = 1 << 18,
    FORECAST_TUNE = 1 << 19,
    SIMULATE = 1 << 20,
    RUN = 1 << 21,
    STATUS = 1 << 22,
};

struct command {
    enum command_bit bit;
    const char *name, *usage, *summary, *details, *examples;
};

struct arguments {
    bool help, quiet;
    enum format format;
    char **files;
    size_t file_count;
    struct table_options table;

    struct train_options training;
    bool tolerance_given;
    bool wanted[ALGORITHM_COUNT]; /* none, if --algorithm was not given */
    size_t seed, folds, repeats;  /* the last is 0 if it was not given */
    enum protocol protocol;
    unsigned parts; /* of a study; none if --study was not given */
    const char *test;
    struct layout current_steps;
    const char *output;

    const char *model, *config, *filesystem, *directory, *patterns;
    unsigned fs_types;
    size_t feature_count;
    struct {
        struct phrase name;
        const char *value;
    } features[2 * MAX_FEATURES];
    size_t nodes, ppn; /* 0 if not given */
    uint32_t counts[MAX_ALLOWED_COUNTS];
    size_t count_count;
    uint64_t stripe_size;
    bool has_current, explain;
    struct striping current;

    const char *sacct;
    bool no_traces, anonymize, merge;
    size_t top, shard, shard_count; /* no shards without --shard */
    double noise;                   /* 0 if not given */

    struct fs_choice fs;
    bool dry_run, force, no_hints;
    size_t count; /* 0 if not given */

    const char *replay, *space, *launcher, *probe;
    const char *live_flag; /* the name of one that only a live campaign takes; or NULL */
    bool full, check, placed, no_scan, direct, verify;
    size_t max_runs, cell_repeats; /* each limit is 0 if it was not given */
    uint64_t max_bytes;
    double budget, deadline, settle, patience;
    double min_free; /* NAN if not given */

    const char *jobs, *transfers, *settings, *plan;
    enum forecast_algorithm forecaster;
    bool forecasters[FORECAST_ALGORITHMS]; /* none, if --algorithm was not given */
    enum sampling sampling;
    bool search, stream, both_protocols;
    size_t epochs, max_jobs, forecast_folds; /* each of these is 0 if it was not given */
    double step, learning_rate;
    uint64_t totaldata;
    double time; /* NAN if not given */
    struct io_job new_job;

    struct simulation_options simulation;
    const char *list;

    const char *like, *service, *placed_file;
    double timeout;
    double io_share; /* 0 if not given */
    bool hold;
};

/* `words` follow the command's name. The names of files are moved to its front. */
scast_status arguments_parse(struct arguments *out, const struct command *command, char **words,
                             scast_error *err);

void write_command_help(struct buffer *buffer, const struct command *command);

#endif
