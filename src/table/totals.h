/* Tells a row of totals or means from the runs or jobs around it. */
#pragma once

#include "base/keyset.h"
#include "data/pattern.h"

/* The numbers of a row as the table has them. Each is NAN if its cell is empty. */
struct row_numbers {
    const struct pattern *pattern; /* NULL if it makes no sense as one */
    double count, result;
};

struct row_sums {
    double rows, counts, results;
    double runs; /* the rows that have a result */
    double least_count, most_count;
    double least_share, most_share; /* of a result for each target */
};

/* Starts as {0} for each table. */
struct totals {
    struct row_sums since_total, since_header;
    struct pattern last;
};

void totals_add_row(struct totals *totals, struct row_numbers row);

/* For a total that stands above its runs. Whether `first` may still be the total of the rows that
 * were added and more, and whether it is that of just these. */
bool totals_may_lead(const struct totals *below, struct row_numbers first);
bool totals_lead(const struct totals *below, struct row_numbers first);

/* Whether a row sums up those since the last total, or all above it. If so, it is the last total.
 * `patterns` are those of the runs so far. */
bool totals_take(struct totals *totals, struct row_numbers row, const struct keyset *patterns);

/* Whether a cell is a word such as "Total" or "Mean". */
bool totals_is_label(const char *cell);

/* A row in a list of jobs, which has no result to go by. */
struct listed_job {
    const struct pattern *pattern;
    size_t filled_cells;
    bool has_label; /* in a column of names, where a job may be called so too */
    bool is_at_end; /* the first or the last row */
};

/* Starts as {0}. */
struct job_sums {
    double rows, of[MAX_FEATURES];
    size_t fewest_filled;
};

void job_sums_add(struct job_sums *sums, struct listed_job job);

/* Whether the row is the total or the mean of those jobs. */
bool job_sums_match(const struct job_sums *sums, struct listed_job row,
                    const struct schema *schema);
