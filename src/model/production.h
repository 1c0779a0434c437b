/* What a site's finished jobs add to a calibration or to the rule: how fast jobs of each pattern
 * are, and how counts compare where like jobs ran at several. README.md has the method. */
#pragma once

#include "model/backbone.h"

enum { MAX_LESSONS = 256, SHAPE_STEPS_PER_DOUBLING = 4 };
enum { SHAPE_STEPS = 17 * SHAPE_STEPS_PER_DOUBLING }; /* up to MAX_COUNT */

/* What jobs of one application and pattern got, against what was expected without them. Both are
 * logarithms: of the bandwidth at `count`, or of its ratio to that at `lesser_count`. */
struct lesson {
    struct pattern pattern;
    uint64_t application;         /* a hash */
    uint32_t count, lesser_count; /* the latter is 0 in a level */
    double seen, expected;
    double weight; /* of a comparison, against that of what was expected */
};

/* Those of one application lie side by side. */
struct lessons {
    size_t count;
    struct lesson *items;
};

/* All zeros in a model that no finished job has taught. */
struct production {
    size_t runs, applications;
    double newest; /* the end of the last run, since 1970 */
    struct lessons levels, comparisons;
    /* From production_settle: by operation, what the usual application gets above what was
     * expected, and how far applications lie from that. */
    double usual_level[2], level_spread;
};

/* What they add to the logarithm of one pattern's bandwidth. All zeros add nothing. */
struct production_effect {
    double level, level_spread;
    double shape[SHAPE_STEPS + 1];          /* from a count of 1 on */
    double shape_size;                      /* from its lowest to its highest */
    uint32_t least_compared, most_compared; /* the counts that like jobs ran at; else 0 */
    const struct lesson *nearest;           /* of the levels; NULL without any */
};

/* Call it once the lessons are there. `rule` is the backbone of a model without measurements,
 * which then gives what was expected; else NULL. */
void production_settle(struct production *production, const struct backbone *rule);

/* The shape counts only by `shape_share`, from 0 to 1. */
void production_effect_of(struct production_effect *out, const struct production *production,
                          const struct schema *schema, const struct pattern *pattern,
                          double shape_share);

double production_shape_at(const struct production_effect *effect, uint32_t count);

scast_status production_copy(struct production *out, struct arena *arena,
                             const struct production *production, scast_error *err);

void production_codec(struct codec *codec, struct production *production,
                      const struct schema *schema);
