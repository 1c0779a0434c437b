/* What a job asks of a model, and the layouts that it may be given. */
#pragma once

#include "model/model.h"

enum { MAX_ALLOWED_COUNTS = 2048 };

struct question {
    const struct schema *schema; /* the model's, or a copy that has more levels */
    struct pattern pattern;
    double tolerance; /* NAN for the model's own */

    /* What may be chosen. By default, whatever was measured, and its doublings up to `targets`. */
    uint32_t targets; /* of the file system or the pool, which no count passes; 0 if not known */
    const uint32_t *counts;
    size_t count_count;
    uint32_t max_count;         /* 0 for no cap */
    uint64_t stripe_size;       /* 0 for any */
    const struct curve *within; /* instead of the above, the layouts of this curve */

    bool explains;     /* an explanation takes some hundred times as long */
    bool weighs_doubt; /* to fill in the doubt of each point of the advice */
    bool has_current;
    struct striping current; /* to compare with; a stripe size of 0 is the best one */
};

/* No feature known, and no restriction. */
struct question question_for(const struct model *model);

scast_status question_check(const struct question *question, const struct model *model,
                            scast_error *err);

/* The layouts to choose from, in order. At least one. */
scast_status question_stripings(struct striping **out, size_t *count, struct arena *arena,
                                const struct question *question, const struct model *model,
                                scast_error *err);

/* The count beyond which more stripes cannot help the job, whatever is predicted: its files would
 * not reach them. It is no less than the measured counts for files as large as a measured one. */
uint32_t question_useful_count(const struct question *question, const struct model *model);

/* The file system's targets, as far as the question shows them; else 0. */
uint32_t question_targets(const struct question *question);

/* The layouts of one count: at each measured stripe size, unless one is given. Returns how many. */
size_t stripings_of_count(struct striping out[MAX_GRID_SIZES], const struct grid *grid,
                          struct striping wanted);
