/* Finds a job's entries in a load. */
#pragma once

#include "monitor/load.h"

#define NO_ENTRY SIZE_MAX

struct job_index {
    const struct load *load;
    const struct job_load **sorted;
    size_t *next; /* for each entry, the next one of the same id; or NO_ENTRY */
};

/* False if memory ran out. */
bool job_index_build(struct job_index *out, struct arena *arena, const struct load *load);

/* The job's first entry, or NO_ENTRY, which is also the answer for "". */
size_t job_index_first(const struct job_index *index, const char *job_id);
