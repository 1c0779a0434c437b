/* What evaluate and report share: their options, and the runs that they study. */
#pragma once

#include "cli/site_flags.h"
#include "cli/table_flags.h"
#include "cli/training_flags.h"
#include "study/study.h"

struct study_flags {
    struct table_options table;
    struct site_request site;
    struct training_flags learning;
    size_t repeats; /* 0 if not given */
    enum protocol protocol;
    struct layout current; /* of no components if not given */
    struct size_cut cut;
    const char *logs;
};

/* Fills a struct study_flags. */
extern const struct option_row STUDY_OPTIONS[];

#define OPTIONS_FOR_STUDY(at)                                                                      \
    {.title = "Options", .rows = STUDY_OPTIONS, .offset = (at)},                                   \
        OPTIONS_FOR_TRAINING((at) + offsetof(struct study_flags, learning)),                       \
        OPTIONS_FOR_SECTION((at) + offsetof(struct study_flags, site)),                            \
        OPTIONS_FOR_RUNS((at) + offsetof(struct study_flags, table))

/* Loads the operands, and sets up a study of them. close_study frees both, also after a failure. */
scast_status open_study(struct study **out, struct context *context,
                        const struct study_flags *flags, scast_error *err);
void close_study(void);
