/* What a job's settings do to one round of its requests, in which each process makes one. */
#ifndef FORECAST_FOOTPRINT_H
#define FORECAST_FOOTPRINT_H

#include "data/io_job.h"

/* HDF5 starts each chunk at a multiple of the alignment. A collective write then spans the holes
 * between chunks, and moves them too. */
struct footprint {
    double round;         /* bytes */
    double chunk, stride; /* from one chunk's start to the next's; both 1 without chunks */
    double holes;         /* in a round, on average */
    double growth;        /* the bytes that a round spans over those that it has, on average */
    double targets;       /* that the file is on */
    double busy;          /* how many of them a round reaches, on average */
    double passes;        /* through the collective buffers */
};

struct footprint footprint_of(const struct io_job *job);

/* The growth of the round with that number. */
double growth_of_round(const struct footprint *footprint, double round);

#endif
