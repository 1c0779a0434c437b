/* Finds the runs that must not shape a model, and leaves them out. README.md gives the reasons. */
#pragma once

#include "base/notes.h"
#include "data/measurement.h"

/* What a table says of a run beyond its pattern, layout and result. */
struct run_record {
    double time;    /* since 1970; NAN if not known */
    double moved;   /* bytes, if a deadline stopped it short of its pattern's totaldata; else NAN */
    uint32_t part;  /* its number in `parts` */
    uint32_t line;  /* in the part's file */
    uint32_t label; /* a hash of its repetition and job; 0 if the table has neither */
    uint32_t options; /* their number in `options`; the screening sets it */
    uint8_t digits;   /* the significant ones of its result */
    uint8_t flaw;     /* an enum flaw; the screening sets it */
    bool is_marked_cached;
    bool is_count_given; /* by a flag, the path or -1, so that no row can have mistyped it */
};

/* A failed run, with the number of its options in `options`. */
struct failure_record {
    struct failed_run run;
    uint64_t options;
};

/* The caller sets the first five, and calls screening_free in any case. */
struct screening {
    struct measurements *runs;
    unsigned kept; /* a bit for each flaw that the user wants left in */
    const struct notes *notes;
    const char *const *wanted_variants; /* if there are any, the runs of others are dropped */
    size_t wanted_count;

    struct run_record *records; /* one for each run */
    size_t record_capacity;
    const char **parts; /* the name of each file, once for each table in it */
    size_t part_count, part_capacity;
    const char **options; /* each different text of them, as variants.h describes it */
    size_t option_capacity;
    struct keyset option_hashes;
    struct keyset failures; /* of struct failure_record */
    struct arena texts;
    struct phrase causes[FLAW_KINDS]; /* for the user */
};

/* The runs that are added next are of another table. */
scast_status screening_begin_part(struct screening *s, const char *file, scast_error *err);

/* Goes with the run that was last added to `runs`. `options` may be "". */
scast_status screening_add(struct screening *s, struct run_record record, const char *options,
                           scast_error *err);

/* Adds a failed run to `runs`. */
scast_status screening_add_failure(struct screening *s, const struct pattern *pattern,
                                   uint32_t count, const char *options, scast_error *err);

/* For a run that its reader knows to repeat the one in that place. */
void screening_mark_copy(struct screening *s, struct run_record *record, const char *file,
                         size_t line);

/* Takes the flawed runs out of `runs`, lists them there, and tells the user. It fails if none is
 * left. */
scast_status screening_finish(struct screening *s, scast_error *err);

void screening_free(struct screening *s);
