/* What an audit knows: a row of sums for each application, whatever the number of logs. */
#pragma once

#include "audit/example.h"
#include "audit/slow_targets.h"
#include "audit/users.h"

enum { MAX_APPLICATIONS = 50000, MAX_SKIPPED_NAMED = 1000, MAX_SHARDS = 100000 };

/* Times from SUM_IN_IO on come in pairs: multiplied by processes, then by nodes. */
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
    SUM_RECOVER = SUM_IN_IO + 2, /* by a better layout alone, as a model predicts */
    SUM_RECOVER_LOW = SUM_RECOVER + 2,
    SUM_RECOVER_HIGH = SUM_RECOVER_LOW + 2,
    SUM_UNSURE = SUM_RECOVER_HIGH + 2, /* the part of SUM_RECOVER whose verdict is only "try" */
    SUM_SAVING = SUM_UNSURE + 2,       /* by the remedies of all causes */
    SUM_SAVING_LOW = SUM_SAVING + 2,
    SUM_SAVING_HIGH = SUM_SAVING_LOW + 2,
    SUM_JOBS_WITHOUT_DIAGNOSIS = SUM_SAVING_HIGH + 2, /* from an audit of format version 1 */
    SUM_COUNT
};

const char *audit_sum_key(size_t sum);

/* What a sum is divided by to be shown: times are kept in milliseconds and shown in hours. */
double audit_sum_unit(size_t sum);

/* A saving, its low end and its high end, in pairs as from SUM_SAVING on. */
enum { SAVING_LOW = 2, SAVING_HIGH = 4, SAVING_SUMS = 6 };

/* One cause, in one application or in all. */
struct cause_total {
    enum finding code;
    double jobs, predicted_jobs; /* a model gave the saving of the latter */
    double saving[SAVING_SUMS];
    struct example example; /* in one application */
    size_t applications;    /* in all */
};

enum example_kind {
    EXAMPLE_FIX,     /* the best example of a layout that costs time */
    EXAMPLE_RELEASE, /* of targets that bring no gain */
    EXAMPLE_WORST,   /* the job with most to save, which the reply is about */
    EXAMPLE_KINDS
};

/* One user's program, since two users' "a.out" have nothing in common. */
struct application {
    struct application_key {
        struct phrase program; /* padded with zeros */
        int64_t user;
    } key;
    struct user_name user_name;
    /* Whole numbers, with times in milliseconds, so that the order of the logs changes no sum. */
    double sums[SUM_COUNT];
    struct example examples[EXAMPLE_KINDS];
    struct cause_total *causes; /* malloc'ed; once ranked, the costliest first */
    size_t cause_count;
};

struct skipped_log {
    char *path, *cause; /* malloc'ed, and printable */
};

struct audit_totals {
    struct keyset keys;
    struct application *applications;
    size_t count, capacity;
    struct user_names users;
    struct target_tallies targets;
    size_t logs, skipped, other_files;
    size_t unselected; /* logs outside the period, or of other users */
    size_t named_count;
    struct skipped_log named[MAX_SKIPPED_NAMED];

    bool has_model;
    double since, until;       /* NAN for an open end */
    struct phrase settings;    /* a digest: only audits with equal ones may be merged */
    size_t shard, shard_count; /* 0 of 1 for an audit that is not split */

    /* Set by totals_rank. */
    size_t by_nodes; /* 1 if every job's nodes are known, else 0; added to a pair's first sum */
    size_t cause_count;
    struct cause_total causes[CAUSE_COUNT]; /* the costliest first */
    size_t spare_count;
    const struct application *by_spare[MAX_APPLICATIONS + 1]; /* most spare targets first */

    bool is_anonymized;
};

void totals_init(struct audit_totals *totals);
void totals_free(struct audit_totals *totals);
void application_free(struct application *application);

/* Leaves only its key, its user's name and its examples. */
void application_clear_sums(struct application *application);

/* All its examples, those of its causes too. */
static inline size_t example_count(const struct application *application)
{
    return EXAMPLE_KINDS + application->cause_count;
}

static inline struct example *example_at(struct application *application, size_t index)
{
    return index < EXAMPLE_KINDS ? &application->examples[index]
                                 : &application->causes[index - EXAMPLE_KINDS].example;
}

/* Finds or adds the row of a cause. NULL without memory. */
struct cause_total *application_cause(struct application *application, enum finding code);

/* Adds to the row with the same key. It may swap examples with `addition`, which the caller frees.
 */
scast_status totals_add(struct audit_totals *totals, struct application *addition,
                        scast_error *err);

/* Names a log that could not be read, which the caller counts. Of too many, the first in the
 * alphabet are kept. */
scast_status totals_name_skipped(struct audit_totals *totals, const char *path, const char *cause,
                                 scast_error *err);

/* Most time to save first, then most time in I/O. Nothing can be added afterwards. */
scast_status totals_rank(struct audit_totals *totals, scast_error *err);

/* Numbers the ranked programs, users and mounts, and drops all else that could name them. */
scast_status totals_anonymize(struct audit_totals *totals, scast_error *err);

double totals_total(const struct audit_totals *totals, size_t sum);

/* A row's sum in the unit of its key. NAN if it needs nodes or a model that the audit lacked. */
double totals_sum(const struct audit_totals *totals, const struct application *row, size_t sum);

/* "estimated", "predicted" or "mixed" for the saving of some causes; NULL for none. */
const char *causes_basis(const struct cause_total *causes, size_t count);
const char *application_basis(const struct application *row);

/* From 1, by time. */
static inline size_t totals_rank_of(const struct audit_totals *totals,
                                    const struct application *row)
{
    return (size_t)(row - totals->applications) + 1;
}
