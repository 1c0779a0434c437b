/* What an audit knows: a row of sums for each application, whatever the number of logs. */
#ifndef AUDIT_TOTALS_H
#define AUDIT_TOTALS_H

#include "base/keyset.h"
#include "base/text.h"

enum { AUDIT_VERSION = 1, MAX_APPLICATIONS = 50000, MAX_SKIPPED_NAMED = 1000, MAX_SHARDS = 100000 };

/* Each time that a job spends has a sum for processes, and the next for nodes. */
enum sum {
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

/* Its key in JSON and CSV, and how many of the ledger's units make one there. */
const char *sum_key(enum sum sum);
double sum_unit(enum sum sum);

enum fix_kind { FIX_SPEED, FIX_RELEASE, FIX_KINDS };
enum fix_text { FIX_VERDICT, FIX_ADVICE, FIX_COMMAND, FIX_UNDO, FIX_LOG, FIX_TEXTS };

/* From the job that shows it best. The texts are malloc'ed, and NULL where there is none. Those
 * from FIX_COMMAND on have names in them. */
struct fix {
    double priority, weight; /* the greater priority wins, and then the greater weight */
    char *texts[FIX_TEXTS];
};

const char *fix_kind_key(enum fix_kind kind);
const char *fix_text_key(enum fix_text text);

/* One user's program, since two users' "a.out" have nothing in common. */
struct application {
    struct application_key {
        struct phrase program; /* padded with zeros */
        int64_t user;
    } key;
    /* Whole numbers, with times in milliseconds, so that the order of the logs changes no sum. */
    double sums[SUM_COUNT];
    struct fix fixes[FIX_KINDS];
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
    size_t shard, shard_count; /* 0 of 1 for a whole */
};

void totals_init(struct audit_totals *totals);
void totals_free(struct audit_totals *totals);
void application_free(struct application *application);

/* Adds to the row of the same key. It may take over the fixes, and the caller frees what is left.
 */
scast_status totals_add(struct audit_totals *totals, struct application *addition,
                        scast_error *err);

/* Names a log that could not be read. The caller counts it. */
scast_status totals_name_skipped(struct audit_totals *totals, const char *path, const char *cause,
                                 scast_error *err);

double totals_total(const struct audit_totals *totals, enum sum sum);

/* 1 if the nodes of every job are known, else 0: what to add to a sum of processes' time. */
size_t totals_by_nodes(const struct audit_totals *totals);

/* Most time to recover first, then most time in I/O. Nothing can be added afterwards. */
void totals_rank(struct audit_totals *totals);

#endif
