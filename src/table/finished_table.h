/* Tables of production's finished runs. They are not screened: a slow run is what there is to
 * learn. */
#pragma once

#include "base/notes.h"
#include "data/finished_run.h"
#include "table/table_options.h"

struct finished_row {
    /* Of a failed run the bandwidth is NAN, and so is the time if the rest makes no sense. A user
     * who is given by name has a number below NO_USER, and is named in `application`. */
    struct finished_run run;
    double seconds;         /* or NAN */
    const char *filesystem; /* with any pool; "" if not given */
    double rounds;          /* of files that follow one another, whose bytes totaldata adds up */
    bool is_held_back;      /* by a cause that no benchmark has */
    size_t line;
};

/* The row lasts only for the call. */
typedef scast_status finished_row_taker(void *context, const struct finished_row *row,
                                        scast_error *err);

/* Gives one for each row, in order. `schema` is initialized, and gains features and levels. */
scast_status table_read_finished(const char *path, struct schema *schema,
                                 const struct table_options *options, finished_row_taker *take,
                                 void *context, const struct notes *notes, scast_error *err);
