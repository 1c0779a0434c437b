/* The bytes and targets that a job touches in one round, in which each process makes one request.
 */
#pragma once

#include "data/io_job.h"

/* HDF5 starts each chunk at a multiple of the alignment. A collective write then spans the holes
 * between chunks, and moves them too. */
struct footprint {
    double round;         /* bytes */
    double chunk, stride; /* from one chunk's start to the next's; both 1 without chunks */
    double holes;         /* in a round, on average */
    double amplification; /* bytes spanned over bytes requested, on average */
    double targets;       /* the file's stripe count */
    double busy;          /* the targets that a round reaches, on average */
    double passes;        /* through the collective buffers */
};

struct footprint footprint_of(const struct io_job *job);

/* The amplification of the round with that number, counted from 0. */
double footprint_round_amplification(const struct footprint *footprint, double round);
