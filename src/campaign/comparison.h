/* Measures whole layouts, such as progressive ones, on the patterns of a campaign, and compares
 * them with its plain counts. Their runs stay out of the table, where each would pass for a plain
 * count. */
#pragma once

#include "base/stats.h"
#include "campaign/campaign.h"

/* Refuses a requested layout that the file system or the site would, and names each for the
 * journal. `own` is the directory's layout, which it adds if that is to be compared. */
scast_status comparison_prepare(struct campaign *campaign, const struct found_layout *own,
                                scast_error *err);

/* Starts counting the layouts' runs for each of the planner's patterns. */
scast_status comparison_start(struct campaign *campaign, scast_error *err);

/* Counts a trial of the kind TRIAL_LAYOUT. */
void comparison_record(struct campaign *campaign, const struct trial *trial);

/* Fills in a trial of a layout that has had fewer runs than the counts of some pattern, if any has.
 */
bool comparison_next(struct trial *out, const struct campaign *campaign);

/* Runs no layout on a pattern for which there is no room. */
void comparison_close_what_does_not_fit(struct campaign *campaign);

/* The objects of the largest run that a layout may still get on a pattern. */
double comparison_most_objects(const struct campaign *campaign, size_t pattern);

/* The most runs that the layouts may still get on a pattern. */
size_t comparison_runs_left(const struct campaign *campaign, size_t pattern);

/* A layout's bandwidth over that of a plain striping, on the patterns that ran with both. */
struct layout_ratio {
    struct striping striping; /* a count of 0 stands for the best of each pattern */
    size_t patterns;
    struct estimate ratio; /* the geometric mean */
    double lowest;
};

struct comparison {
    const struct compared_layout *layout;
    const char *granted; /* what the files of its last run got, as text; or "" */
    const char *cause;   /* of its last failure; or "" */
    size_t count;
    struct compared_pattern {
        const struct curve *plain;
        const struct curve_point *result; /* the layout's median */
    } * patterns;
    const struct compared_pattern *worst; /* the furthest behind its best count; or NULL */
    size_t ratio_count;
    struct layout_ratio *ratios; /* by ascending count, and then against the best */
};

/* Sums up the journal's trials. `*out` has an item for each requested layout. */
scast_status comparisons_read(struct comparison **out, struct arena *arena,
                              const struct campaign *campaign, scast_error *err);
