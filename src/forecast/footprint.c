#include "forecast/footprint.h"

static double common_divisor(double a, double b)
{
    while (b > 0) {
        double rest = fmod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

/* The mean number of chunk borders inside a round, when rounds follow one another. */
static double borders_within(double round, double chunk)
{
    return (round - common_divisor(round, chunk)) / chunk;
}

static double or_else(double value, double fallback)
{
    return is_known(value) ? value : fallback;
}

struct footprint footprint_of(const struct io_job *job)
{
    const double *set = job->setting;
    struct footprint f = {.round = or_else(set[JOB_PROCS], 1) * or_else(set[JOB_REQSIZE], MIB),
                          .chunk = 1,
                          .stride = 1};
    if (is_known(set[JOB_CHUNK_SIZE])) {
        double boundary = or_else(set[JOB_ALIGN_BOUNDARY], 1);
        f.chunk = f.stride = set[JOB_CHUNK_SIZE];
        if (f.chunk >= or_else(set[JOB_ALIGN_THRESHOLD], 1))
            f.stride = ceil(f.chunk / boundary) * boundary;
    }
    f.holes = f.stride > f.chunk ? borders_within(f.round, f.chunk) : 0;
    double span = f.round + f.holes * (f.stride - f.chunk);
    f.amplification = span / f.round;
    f.targets = set[JOB_STRIPE_COUNT];
    f.busy = smaller(f.targets, 1 + span / or_else(set[JOB_STRIPE_SIZE], MIB));
    f.passes = larger(1, or_else(span / (set[JOB_CB_NODES] * set[JOB_CB_BUFFER_SIZE]), 1));
    return f;
}

double footprint_round_amplification(const struct footprint *f, double round)
{
    double holes =
        floor(((round + 1) * f->round - 1) / f->chunk) - floor(round * f->round / f->chunk);
    return 1 + larger(holes, 0) * (f->stride - f->chunk) / f->round;
}
