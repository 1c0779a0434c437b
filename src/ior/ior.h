/* IOR's output as text, JSON or CSV, also among other text or cut short. See docs/ior.md. */
#pragma once

#include "base/memory.h"
#include "data/pattern.h"

/* One repetition of one operation. What the output does not tell is NAN, or "". */
struct ior_run {
    size_t test;       /* its place in the file, from 0 */
    double repetition; /* NAN where there is only the mean of them all */
    double test_id;    /* as IOR numbers the tests of a script */
    size_t line;
    const char *options; /* as screen/variants.h describes them */
    const char *version, *api, *directory, *test_file;
    const char *began;      /* its test, as IOR prints it */
    struct pattern pattern; /* without the API */
    double block_size, segments;
    double planned; /* bytes; totaldata is less if a deadline stopped it */
    double count, stripe_size;
    const char *count_from;
    double mib_s, seconds, open_seconds, close_seconds;
    double mean_mib_s; /* of its test and operation, by the summary or else by the rows */
    double repetitions, summary_max, summary_mean; /* of its test and operation */
    /* Its test's medians by operation, if the data was read where it had been written. */
    double median_mib_s[2];
    bool is_mean;      /* it is from a summary alone */
    bool has_settings; /* it is not from CSV or an excerpt, which do not show the ordering */
    bool complete;     /* its test ran to the end */
};

/* `runs` is malloc'ed, and the caller frees it even on failure. */
struct ior_output {
    struct ior_run *runs;
    size_t run_count, capacity;
    size_t unfinished_tests, mixed_tests, broken_rows;
    bool has_lost_rows; /* a summary counts more repetitions than there are rows */
};

/* `text` is decoded, and is overwritten. The strings of the runs live in `arena`. */
scast_status ior_read(struct ior_output *out, struct arena *arena, char *text, scast_error *err);

/* Whether no storage can have been that fast. */
bool ior_run_is_cached(const struct ior_run *run);
