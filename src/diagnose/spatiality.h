/* Whether a program went through its files contiguously, in strides or at random. */
#pragma once

#include "diagnose/file_use.h"

/* Starts as {0}. Small files say little each, so their evidence is summed. */
struct spatial_evidence {
    double bytes[3]; /* that point to each spatiality */
    double bytes_by_sureness[SURE_UNKNOWN];
    double requests, adjoining, backward;
};

void spatial_evidence_add(struct spatial_evidence *evidence, const struct file_use *use,
                          const struct darshan_log *log);

/* CONTIGUOUS, STRIDED or RANDOM_ACCESS. README.md gives the rules. */
unsigned spatiality_of(enum sureness *sureness, const struct spatial_evidence *evidence);
