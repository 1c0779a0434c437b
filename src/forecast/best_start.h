/* When a write should start. docs/when.md has the method. */
#pragma once

#include "forecast/load_ahead.h"

/* The public API has these by number. */
enum start_verdict {
    START_LATER,
    START_IS_QUIET,   /* the write is hardly slowed now */
    START_NO_RHYTHM,  /* no start in the window is expected to be clearly quieter */
    START_IN_DOUBT,   /* one is, but its gain may well be none */
    START_STALE_LOAD, /* nothing is known of now */
};

struct start_question {
    double mib;
    struct estimate alone; /* its seconds; NAN to go by the targets' peak */
    double now, within;    /* `now` is on the clock of the load */
    uint64_t seed;         /* should differ between writers */
};

/* Seconds, each with an 80% range; NAN where they cannot be told. */
struct best_start {
    enum start_verdict verdict;
    double wait;    /* 0 unless the verdict is START_LATER */
    double stagger; /* with the other verdicts, a delay that keeps apart jobs that ask together */
    double within;  /* the part of the window that the outlook covers */
    struct estimate alone, now, then, gain;
};

struct best_start best_start_of(const struct load_ahead *ahead, const struct start_question *q);

/* A time alone that the user gives, with the doubt that it deserves. NAN stays NAN. */
struct estimate given_seconds(double seconds);

/* One that is the same on all nodes of a job. Without a job it is the calling process's own. */
uint64_t start_seed(const char *job);
