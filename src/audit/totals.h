/* What an audit knows: a row of sums for each application, whatever the number of logs. */
#pragma once

#include "base/keyset.h"
#include "base/text.h"

enum { MAX_APPLICATIONS = 50000, MAX_SKIPPED_NAMED = 1000, MAX_SHARDS = 100000 };

/* From SUM_IN_IO on, the sums come in pairs: time multiplied by processes, then by nodes. */
enum audit_sum {
    SUM_JOBS,
    SUM_JOBS_WITHOUT_NODES,
    SUM_JOBS_WITHOUT_MODEL,
    SUM_PARTIAL_JOBS,
    SUM_ONE_STRIPE_JOBS,
    SUM_BYTES,
    SUM_IO,
    SUM_SPARE_TARGETS,
    SUM_IN_IO,
    SUM_RECOVER = SUM_IN_IO + 2,
    SUM_RECOVER_LOW = SUM_RECOVER + 2,
    SUM_RECOVER_HIGH = SUM_RECOVER_LOW + 2,
    SUM_UNSURE = SUM_RECOVER_HIGH + 2, /* the part of SUM_RECOVER whose verdict is only "try" */
    SUM_COUNT = SUM_UNSURE + 2
};

/* What a sum is divided by to be shown: times are kept in milliseconds and shown in hours. */
double audit_sum_unit(size_t sum);

/* A change that saves time, and one that gives up targets that bring no gain. */
enum fix_kind { FIX_SPEED, FIX_RELEASE, FIX_KINDS };
enum fix_text { FIX_VERDICT, FIX_ADVICE, FIX_COMMAND, FIX_UNDO, FIX_LOG, FIX_TEXTS };

/* The advice for the application's job that is the best example of the fault. The texts are
 * malloc'ed, and NULL if no job is. Those from FIX_COMMAND on contain paths, so anonymizing blanks
 * them. */
struct audit_fix {
    double priority, weight; /* the greater priority wins, and then the greater weight */
    char *texts[FIX_TEXTS];
};

/* One user's program, since two users' "a.out" have nothing in common. */
struct application {
    struct application_key {
        struct phrase program; /* padded with zeros */
        int64_t user;
    } key;
    /* Whole numbers, with times in milliseconds, so that the order of the logs changes no sum. */
    double sums[SUM_COUNT];
    struct audit_fix fixes[FIX_KINDS];
};

struct skipped_log {
    char *path, *cause; /* malloc'ed, and printable */
};

struct audit_totals {
    struct keyset keys;
    struct application *applications;
    size_t count, capacity;
    size_t logs, skipped, other_files;
    size_t named_count;
    struct skipped_log named[MAX_SKIPPED_NAMED];

    bool has_model;
    struct phrase settings;    /* a digest: only audits with equal ones may be merged */
    size_t shard, shard_count; /* 0 of 1 for an audit that is not split */

    /* Set by totals_rank. */
    size_t by_nodes; /* 1 if every job's nodes are known, else 0; added to a pair's first sum */
    size_t spare_count;
    const struct application *by_spare[MAX_APPLICATIONS + 1]; /* most spare targets first */

    bool is_anonymized;
};

void totals_init(struct audit_totals *totals);
void totals_free(struct audit_totals *totals);
void application_free(struct application *application);

/* Adds to the row with the same key. It may swap fixes with `addition`, which the caller frees. */
scast_status totals_add(struct audit_totals *totals, struct application *addition,
                        scast_error *err);

/* Names a log that could not be read. The caller counts it. */
scast_status totals_name_skipped(struct audit_totals *totals, const char *path, const char *cause,
                                 scast_error *err);

/* Most time to recover first, then most time in I/O. Nothing can be added afterwards. */
void totals_rank(struct audit_totals *totals);

/* Numbers the ranked programs and users, and blanks every path. False if memory runs out. */
bool totals_anonymize(struct audit_totals *totals);

double totals_total(const struct audit_totals *totals, size_t sum);

/* A row's sum in the unit of its key. NAN if it needs nodes or a model that the audit lacked. */
double totals_sum(const struct audit_totals *totals, const struct application *row, size_t sum);

/* From 1, by time. */
static inline size_t totals_rank_of(const struct audit_totals *totals,
                                    const struct application *row)
{
    return (size_t)(row - totals->applications) + 1;
}
