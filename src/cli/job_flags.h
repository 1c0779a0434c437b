/* The options that describe a job, and loading its Darshan log with them. */
#pragma once

#include "advise/job.h"
#include "cli/command.h"
#include "diagnose/profile.h"

struct run_set;

/* Starts as JOB_FLAGS_INIT. */
struct job_flags {
    struct job_description job;
    const char *like, *sacct;
    bool no_traces;
    bool keeps_heat;       /* set by a command that draws the heat map */
    uint64_t trace_budget; /* as in struct log_options, but 0 is no limit */
};

#define JOB_FLAGS_INIT                                                                             \
    {                                                                                              \
        .job.tolerance = NAN                                                                       \
    }

/* Fills a struct job_flags, and its later rows are for commands that need to know less. */
extern const struct option_row JOB_OPTIONS[];
enum { ONE_LOG_ROWS = 13, MANY_LOGS_ROWS = 15 };
#define JOB_OPTIONS_FROM(at, first)                                                                \
    {                                                                                              \
        .title = "The job", .rows = JOB_OPTIONS + (first), .offset = (at)                          \
    }
#define OPTIONS_FOR_JOB(at) JOB_OPTIONS_FROM(at, 0)
#define OPTIONS_FOR_LOG(at) JOB_OPTIONS_FROM(at, ONE_LOG_ROWS)
#define OPTIONS_FOR_MANY_LOGS(at) JOB_OPTIONS_FROM(at, MANY_LOGS_ROWS)

option_parser option_counts;  /* struct count_list */
option_parser option_layout;  /* struct layout */
option_parser option_current; /* the same, for one whose gain is to be told */

#define OPTION_COUNTS(at)                                                                          \
    OPTION("counts", "LIST", option_counts, at, "to choose from, such as 1,2,4 or 1-16")
#define OPTION_TOLERANCE(at)                                                                       \
    OPTION("tolerance", "SHARE", option_share, at, "of the peak to give up (default as trained)")
#define OPTION_TRAINED_TOLERANCE(at)                                                               \
    OPTION("tolerance", "SHARE", option_share, at, "of the peak to give up", .preset = "0.1")
#define OPTION_CURRENT(at, help)                                                                   \
    OPTION("current", "LAYOUT", option_current, at, help ": 4, 4:1M or 4M=1,64M=4,16")

/* What the flags say of the nodes. It lives in the context's arena. */
scast_status load_node_hints(struct node_hints *out, struct context *context,
                             const struct job_flags *flags, const char *encoding, scast_error *err);

/* A log, or a folder with one run or several. It passes on the logs' warnings. The caller frees the
 * runs in any case. */
scast_status load_runs(struct run_set *out, struct context *context, const char *path,
                       const struct job_flags *flags, const struct node_hints *hints,
                       scast_error *err);

/* The same for a command that takes one job, with the hints from the flags. */
scast_status load_log(struct job_profile *out, struct context *context, const char *path,
                      const struct job_flags *flags, const char *encoding, scast_error *err);

/* The standard features, with every API that a log can show. It lives in the context's arena. */
scast_status make_log_schema(const struct schema **out, struct context *context, scast_error *err);
