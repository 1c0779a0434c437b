/* The options that the forecast commands share, and loading traces with them. */
#pragma once

#include "cli/table_flags.h"
#include "forecast/forecaster.h"

struct trace_flags {
    const char *jobs, *transfers;
    struct table_options table;
};

/* Of the commands that fit forecasters. Each number is 0 if it was not given. */
struct fit_flags {
    struct trace_flags traces;
    struct forecast_options training; /* load_samples adds what other options give */
    bool wanted[FORECAST_ALGORITHMS]; /* none, if --algorithm was not given */
    enum sampling sampling;
    double step;
};

/* What a command has loaded or trained. Its `release` is forecast_release. */
extern struct forecast_work {
    struct trace trace;
    struct forecaster *model;
} forecast_work;

void forecast_release(void);

/* Fills a struct fit_flags. */
extern const struct option_row FIT_OPTIONS[];

#define OPTIONS_FOR_FIT(at)                                                                        \
    {.title = "Options", .rows = FIT_OPTIONS, .offset = (at)},                                     \
        OPTIONS_FOR_TRACES((at) + offsetof(struct fit_flags, traces.table))
#define OPTION_JOBS(at) OPTION("jobs", "FILE", option_input, at, "one row a job, with its settings")
#define OPTION_TRANSFERS(at) OPTION("transfers", "FILE", option_input, at, "one row a request")
#define OPTION_FORECASTER(at)                                                                      \
    OPTION("model", "MODEL", option_text, at, "from forecast train", .letter = 'm')

option_parser option_forecasters; /* struct fit_flags; with a `max` above 1 it takes a list */
option_parser option_moment;      /* double seconds from an experiment's start */
option_parser option_job_setting; /* struct io_job; NAME=VALUE unless the option has that name */

/* A job of which nothing is known, not even the operation. */
struct io_job unknown_job(void);

/* A folder as the operand stands for the two tables in it. */
scast_status find_trace_tables(struct trace_flags *flags, struct context *context,
                               bool needs_transfers, scast_error *err);

/* Loads the tables into forecast_work. */
scast_status load_trace(const struct trace_flags *flags, struct context *context, scast_error *err);

scast_status load_samples(struct samples *out, struct context *context, struct fit_flags *flags,
                          scast_error *err);

struct phrase trace_sources(const struct context *context, const struct trace_flags *flags);

/* Loads it into forecast_work, and tells the reader of traces how many targets there are. */
scast_status load_forecaster(const char *path, struct table_options *table, scast_error *err);
