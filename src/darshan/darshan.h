/* A Darshan log, summed to one entry for each file. See docs/darshan.md. */
#pragma once

#include "base/keyset.h"
#include "base/memory.h"
#include "base/text.h"
#include "darshan/keepers.h"
#include "data/layout.h"

/* The parts of a log, each with its own kind of record. */
enum module {
    /* The levels: the same bytes pass through MPI-IO and then POSIX. STDIO is apart. */
    MODULE_POSIX,
    MODULE_MPIIO,
    MODULE_STDIO,
    LEVEL_COUNT,
    MODULE_H5F = LEVEL_COUNT,
    MODULE_H5D,
    MODULE_PNETCDF_FILE,
    MODULE_PNETCDF_VAR,
    MODULE_BGQ,
    MODULE_LUSTRE,
    MODULE_DXT_POSIX,
    MODULE_DXT_MPIIO,
    MODULE_MDHIM,
    MODULE_APXC,
    MODULE_APMPI,
    MODULE_HEATMAP,
    MODULE_DFS,
    MODULE_DAOS,
    MODULE_COUNT
};

enum { LOG_FORMAT_COUNT = 4 }; /* 3.00, 3.10, 3.2x and 3.41 */

const char *module_name(enum module module); /* as darshan-parser prints it */
const char *module_key(enum module module);  /* in JSON */

extern const struct module_kind {
    const char *name, *key;
    uint32_t newest;                 /* of the versions of its records; 0 if it is never read */
    uint8_t slots[LOG_FORMAT_COUNT]; /* its index in the header of each format; 0 for none */
} DARSHAN_MODULES[MODULE_COUNT];

enum {
    MAX_LOG_FILES = 4000000,
    MAX_LOG_STRIPES = 1 << 26,
    MAX_LOG_PROCS = 1 << 24,
    MAX_TALLIES = 4,
    MAX_LOG_WARNINGS = 8,
    MAX_MOUNTS = 256,
    JOB_TEXT_SIZE = 8192
};

/* How often a size occurred. */
struct tally {
    double bytes, count;
};

/* How the larger requests of each rank follow one another, from a trace. */
struct request_order {
    float adjoining, forward, backward;
};

/* The largest tiny and small requests, which are ends of bins in Darshan's histograms. */
enum { TINY_BYTES = 10 << 10, SMALL_BYTES = 100 << 10 };

/* The rank whose record came last, and its time. Processes that follow one another share a rank,
 * which then has a record for each. */
struct rank_sum {
    uint32_t rank;
    float seconds;
};

/* One operation on one file at one level, over all ranks. */
struct access_stats {
    double bytes, extent;
    double calls, collective_calls;
    double nonblocking_calls;       /* Darshan does not tell whether these were collective */
    double bulk_calls;              /* of the sizes that carry most of the bytes */
    double tiny_calls, small_calls; /* the small ones include the tiny ones */
    double consecutive, sequential, misaligned; /* POSIX only */
    double syncs;                               /* for a stream, its flushes */
    double seconds; /* of the slowest rank, with a share of its metadata time */
    double rank_seconds, rank_meta_seconds; /* summed over the ranks */
    double longest_call;                    /* in seconds */
    double busiest_bytes;                   /* the most that one rank is known to have moved */
    float start, end; /* of the first and last call, from the job's start; 0 if not known */
    struct tally sizes[MAX_TALLIES];
    struct request_order steps;
    uint32_t ranks;     /* that moved the data; an estimate if `merged` */
    uint32_t lead_rank; /* the lowest of them, or NO_RANK */
    struct rank_sum last;
    double last_bytes; /* of that rank */
    uint64_t periods;  /* of a joined job, in which its processes were at work; a bit for each */
    bool is_even;      /* merged, and all ranks moved as much */
};

#define NO_RANK UINT32_MAX

/* One file at one level. */
struct file_usage {
    struct access_stats *flows[2]; /* by operation; `no_flow` for one that moved nothing */
    double opens, shared_opens, stats, seeks, switches;
    float seconds;                         /* of the slowest rank */
    float rank_seconds, rank_meta_seconds; /* summed over the ranks */
    uint32_t ranks, lead_rank;             /* that touched it, and the lowest of them */
    struct rank_sum last;
    struct tally *gaps; /* forward jumps, of both operations; NULL without any */
    bool merged;        /* all ranks touched it, and Darshan kept only their sum */
};

/* `name`, `usage` and `layout` index the log's arrays from 1, with 0 for none. Read them with
 * log_file_name, log_file_usage and log_file_layout. */
struct log_file {
    uint64_t id;
    size_t name;
    uint32_t usage[LEVEL_COUNT];
    uint32_t layout;
    uint32_t first_stripe, stripe_count; /* in the log's `stripes`, if the file has data */
    bool name_is_altered;        /* it had bytes that cannot be shown, or was pasted amiss */
    bool has_one_component_only; /* recorded of its layout, however many that has */
    bool is_hdf5, is_python_module, is_standard_stream;
    float dataset_bytes, largest_dataset_bytes;
    double dataset_request; /* the usual size in the largest dataset */
};

/* One level over all files, the standard streams too, as darshan-parser counts it. */
struct level_totals {
    size_t records;
    double bytes[2], calls[2];
    double seconds; /* the slowest rank's on its own files, plus the slowest's on each merged one */
    double rank_seconds, rank_meta_seconds;
    uint32_t active_ranks[2]; /* from the heat map; 0 if that was not read */
};

/* From a trace. Times count from the job's start. */
struct log_request {
    double start, end;
    uint64_t bytes;
    uint32_t file, rank;
    bool is_read, is_mpiio;
};

struct log_stripe {
    uint32_t file, target;
};

enum { MAX_HEAT_BINS = 256, MAX_HEAT_BANDS = 64 };

/* The bytes that bands of ranks moved over time. Band b has the ranks from b * ranks_per_band, and
 * bin i begins i * bin_seconds after the job's start. Read it with heat_bytes. */
struct heat_map {
    size_t bins, bands; /* 0 if it was not asked for, or the log has none */
    uint32_t ranks_per_band;
    double bin_seconds;
    double *bytes[LEVEL_COUNT][2]; /* by level and operation; NULL where nothing moved */
};

static inline double heat_bytes(const struct heat_map *heat, enum module level, size_t operation,
                                size_t band, size_t bin)
{
    const double *rows = heat->bytes[level][operation];
    return rows ? rows[band * MAX_HEAT_BINS + bin] : 0;
}

/* All its text is printable. */
struct darshan_log {
    char version[9];
    const char *compression;
    struct phrase runtime; /* the release of Darshan that wrote it; or "" */
    int64_t user, job;
    uint32_t procs;   /* of joined logs, the most that were at work at once */
    size_t log_count; /* 1, or the number of logs that were joined, one for each process */
    bool is_excerpt;  /* a part of darshan-parser's text, so the levels that it cuts are partial */
    bool is_forked;   /* from another process that has a log */
    bool is_one_of_several;      /* of one process, in a job that is known to have had more */
    double start, run_seconds;   /* the latter is NAN if the process died */
    double start_fraction;       /* of a second; NAN before Darshan 3.4.1 */
    char command[JOB_TEXT_SIZE]; /* the mounts follow it */
    size_t mount_count;
    struct mount {
        const char *type, *path;
    } mounts[MAX_MOUNTS];

    struct module_entry {
        uint64_t offset, length; /* absent if the length is 0 */
        uint32_t version;
        bool partial;
    } modules[MODULE_COUNT];
    struct level_totals totals[LEVEL_COUNT];
    struct heat_map heat;
    size_t hosts, ranks_with_host; /* from APMPI and the traces */
    uint32_t targets_numbered;     /* the highest index of any Lustre file's target, plus 1 */
    size_t targets_used;           /* over all Lustre files with data */

    struct arena arena;          /* has the flows and gaps */
    struct access_stats no_flow; /* all zero */
    struct keyset ids;           /* numbers the files */
    struct log_file *files;
    struct file_usage *usages;
    char *names;
    struct keyset components; /* each with the number of the one before, so layouts are shared */
    size_t file_count, usage_count, names_size;
    size_t file_capacity, usage_capacity, names_capacity;

    struct log_request *requests; /* only with `keeps_requests` */
    struct log_stripe *stripes;
    size_t request_count, request_capacity, stripe_count, stripe_capacity;

    uint64_t unread_trace_bytes; /* beyond the trace_budget */
    size_t warning_count;
    struct phrase warnings[MAX_LOG_WARNINGS];
};

/* What to read besides the counters. {0} is the least. */
struct log_options {
    uint64_t trace_budget; /* traces that take more bytes in the file are passed over */
    bool keeps_requests;   /* of the traces */
    bool keeps_heat;
    /* If set, only a plain file is read, and it is its owner's log unless that is one of these. */
    const struct log_keepers *keepers;
};

#define WITH_TRACES ((struct log_options){.trace_budget = UINT64_MAX})

/* Reads a log or darshan-parser's text, from a file or a pipe; "-" is standard input. The error
 * does not name the file. */
scast_status darshan_load(struct darshan_log **out, const char *path, struct log_options options,
                          scast_error *err);

/* Accepts NULL. */
void darshan_free(struct darshan_log *log);

void log_warn(struct darshan_log *log, struct phrase warning);

/* Whether a file is named as a log, begins as one, or cannot be looked into. */
bool darshan_may_be_at(const char *path, const struct log_keepers *keepers);

/* Whether Darshan ran out of room for some files, so that totals are lower bounds. */
bool log_lacks_files(const struct darshan_log *log);

/* "" if it has none. */
static inline const char *log_file_name(const struct darshan_log *log, const struct log_file *file)
{
    return file->name ? log->names + file->name - 1 : "";
}

/* NULL if the file was not used at that level. */
static inline struct file_usage *log_file_usage(const struct darshan_log *log,
                                                const struct log_file *file, enum module level)
{
    return file->usage[level] ? &log->usages[file->usage[level] - 1] : NULL;
}

void log_file_layout(struct layout *out, const struct darshan_log *log,
                     const struct log_file *file);

/* The file with most bytes at the POSIX and STDIO levels, or NULL. */
const struct log_file *log_top_file(double *bytes, const struct darshan_log *log);

/* Widens the time of a flow to cover more calls, unless their `end` is not known. */
void flow_extend(struct access_stats *flow, double start, double end);

/* Puts the log's base name before the error, if `status` is a failure. Returns `status`. */
scast_status log_name_in_error(scast_status status, const char *path, scast_error *err);

/* Adds to a list that keeps the tallies with most bytes in all, in that order. */
void tally_add(struct tally list[MAX_TALLIES], struct tally tally);
