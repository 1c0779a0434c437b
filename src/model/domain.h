/* The patterns that measurements cover, to tell when a question lies outside them. */
#pragma once

#include "data/curve.h"

struct extent {
    double low, high; /* NaN if never known */
    uint32_t levels;  /* of a category, a bit for each that occurs */
};

struct domain {
    struct extent all[MAX_FEATURES];
    /* The same over the patterns that were measured at several counts, if most were. A pattern
     * that was run at one count says nothing about the others, so it does not widen the range. */
    struct extent covered[MAX_FEATURES];
    struct extent procs_per_node;
    uint32_t kinds_of_access; /* a bit for each combination of strategy, spatiality and operation */
};

/* One way in which a question lies outside. */
struct outlier {
    const char *feature;
    struct phrase reason;
};

enum { MAX_OUTLIERS = MAX_FEATURES + 4 };

/* The doublings by which a value may leave the measured range and still count as in it: 5%. */
#define RANGE_SLACK 0.07

void domain_build(struct domain *out, const struct curve_set *set);

/* Whether at least half of the patterns were measured at several counts. */
bool curves_are_mostly_sweeps(const struct curve_set *set);

static inline bool domain_has(const struct domain *domain, size_t feature)
{
    return is_known(domain->all[feature].low);
}

static inline bool domain_varies(const struct domain *domain, size_t feature)
{
    return domain->all[feature].low < domain->all[feature].high;
}

/* Returns how many outliers a pattern has, and describes them unless `out` is NULL. */
size_t domain_check(struct outlier *out, const struct domain *domain, const struct schema *schema,
                    const struct pattern *pattern);

/* The pattern without what cannot be compared with the measurements: a site's own features that
 * they lack, and its nodes or processes unless they have those, or nothing at all. */
struct pattern domain_comparable(const struct domain *domain, const struct pattern *pattern);

/* The factor by which a job has more nodes or processes than the extents; else 1. */
double domain_excess(const struct extent *extents, const struct pattern *pattern);

/* The pattern with its nodes, processes and data multiplied alike. */
struct pattern pattern_scaled(const struct pattern *pattern, double factor);

/* The nearest pattern within the extents, without the features that they lack. A larger job is
 * first scaled down as a whole, so that each of its nodes does what it did. */
struct pattern domain_nearest(const struct extent *extents, const struct schema *schema,
                              const struct pattern *pattern);

/* "8 to 32", "write, read". */
struct phrase extent_shown(const struct extent *extent, const struct schema *schema,
                           size_t feature);

void domain_codec(struct codec *codec, struct domain *domain, const struct schema *schema);
