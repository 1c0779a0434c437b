/* Whether the file system changed between two spans of time, by the layouts measured in both. */
#pragma once

#include "screen/cells.h"

/* Runs with no pause of an hour between them make a session, which lasts a day at most. */
struct sessions {
    uint32_t *of_run; /* NO_SESSION for a run without a time */
    struct session {
        double first, last; /* the times of its runs */
    } * list;
    size_t count;
    double spread; /* of their levels, as logarithms: what load does from one to the next */
};

enum { NO_SESSION = INT32_MAX };

/* The sessions from `begin` up to `split`, and those from there up to `end`. */
struct spans {
    size_t begin, split, end;
};

/* The logarithms of the bandwidths of a cell, or of other runs. */
struct log_sums {
    double count, sum, squares;
};

struct change {
    struct log_sums (*sides)[2]; /* of each cell: before the split, and after */
    bool is_real;
    bool keeps_shapes; /* it is known to have changed all counts of a pattern alike */
    double level;      /* the mean logarithm of the ratio of after to before */
};

scast_status change_judge(struct change *out, struct arena *arena, const struct screening *s,
                          const struct cells *cells, const struct sessions *sessions,
                          struct spans spans, scast_error *err);

/* The level among the cells of one pattern, or that of all if none of them is shared. */
double change_level_of(const struct change *change, const struct cells *cells, size_t pattern);

/* 0 for a run before the split, 1 for one after, and -1 for one outside the spans or left out. */
static inline int side_of(const struct screening *s, const struct sessions *sessions,
                          struct spans spans, uint32_t run)
{
    size_t session = sessions->of_run[run];
    if (session < spans.begin || session >= spans.end || s->records[run].flaw != NO_FLAW)
        return -1;
    return session >= spans.split;
}
