/* A job's I/O as a few access patterns, worked out from its log. */
#pragma once

#include "darshan/jobs.h"
#include "data/pattern.h"
#include "diagnose/file_use.h"
#include "table/sacct.h"

enum { MAX_GROUPS = 256 };

/* Files that behave alike, under one operation. */
struct file_group {
    struct pattern pattern; /* without the API, whose number depends on the schema */
    enum log_api api;
    enum sureness sureness[STANDARD_FEATURES];
    size_t files;
    double rounds;         /* of files that follow one another, such as checkpoints */
    double ranks_per_file; /* the most on any one file */

    const char *name;          /* with a * for what differs */
    const char *directory;     /* the deepest that holds them all; "" if none does */
    bool has_exact_paths;      /* the paths are absolute and unaltered, so commands may use them */
    const struct mount *mount; /* or NULL */
    const char *fs_type;       /* "" if the log does not tell */
    const struct log_file *largest;
    double largest_size; /* up to its highest offset */
    double largest_data; /* less than that if the job used only parts of it */
    bool is_input;       /* the job did not write the largest file */

    struct layout layout; /* of the largest file */
    size_t bulk;          /* its component with most of the data */
    /* Darshan before 3.4.6 kept one component, so what looks plain may be part of a PFL. */
    bool layout_may_hide_components;

    double seconds;      /* that the slowest rank spent in calls on these files */
    double start, end;   /* of their first and last call, from the job's start; 0 if not known */
    double mean_seconds; /* over the ranks */
    double meta_share;   /* of the time in calls, the part that moves no data */
    double run_share;    /* NAN if the run time is not known */

    bool is_aggregated;
    double received_size, received_ranks; /* below MPI-IO, on the largest file */

    const struct file_use **uses; /* one for each file */
    /* Sums over the files. Their `seconds` and `busiest_bytes` are of the files of one rank. */
    struct access_stats issued, received;
    struct access_stats hole_reads; /* that MPI-IO added to the writes */
    double opens;
    double open_seconds; /* the part of `seconds` in opens and stats */
    bool is_python;      /* modules that were imported, from whichever folder */

    struct symptom *symptoms; /* a list, in the order of the rules */
};

/* What the user knows of a job's nodes. Starts as {0}. */
struct node_hints {
    size_t nodes, per_node;
    const struct sacct *sacct;
};

struct job_profile {
    struct arena arena;
    struct darshan_log *log;
    double nodes; /* NAN if not known */
    enum sureness nodes_sureness;
    const char *nodes_from; /* "log", "flag", "sacct" or "" */
    struct phrase program;  /* without its directory, and for an interpreter with its script */
    double bytes;           /* of all groups */
    double io_seconds, meta_share;
    size_t group_count, groups_left_out;
    struct file_group *groups; /* most bytes first */
    struct symptom *symptoms;  /* of the job as a whole */
};

/* `path` is a log, or a folder with the logs of one job. The caller frees `out` even on failure.
 * The error does not name the path. */
scast_status profile_load(struct job_profile *out, const char *path, const struct node_hints *hints,
                          struct log_options options, scast_error *err);

/* The same for logs that log_marks_sort has put together. */
scast_status profile_load_job(struct job_profile *out, struct job_logs job,
                              const struct node_hints *hints, struct log_options options,
                              scast_error *err);

void profile_free(struct job_profile *profile);

/* Adds to a schema the APIs that a log can show. */
scast_status schema_add_log_apis(struct schema *schema, scast_error *err);

/* The pattern with its API, under a schema that has them all. */
struct pattern group_pattern(const struct file_group *group, const struct schema *schema);

/* "input", "output", or "log" for a small file that is written in tiny pieces. */
const char *group_kind(const struct file_group *group);

static inline double group_bytes(const struct file_group *group)
{
    return group->pattern.value[FEATURE_TOTALDATA];
}

/* NAN where the log has no time. */
double group_mib_s(const struct file_group *group);

/* The striping of most of the data, with a count of 0 if it is not known or on no target. */
struct striping group_striping(const struct file_group *group);
