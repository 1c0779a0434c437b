#include "monitor/job_index.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int compare_entries(const void *left, const void *right)
{
    const struct job_load *a = *(const struct job_load *const *)left;
    const struct job_load *b = *(const struct job_load *const *)right;
    int order = strcmp(a->job_id, b->job_id);
    return order ? order : (a > b) - (a < b);
}

bool job_index_build(struct job_index *out, struct arena *arena, const struct load *load)
{
    size_t count = load->job_count;
    const struct job_load **sorted = ARENA_NEW(arena, const struct job_load *, count);
    *out = (struct job_index){load, sorted, ARENA_NEW(arena, size_t, count)};
    if (!sorted || !out->next)
        return false;
    for (size_t j = 0; j < count; j++)
        sorted[j] = &load->jobs[j];
    qsort((void *)sorted, count, sizeof(const struct job_load *), compare_entries);
    for (size_t i = 0; i < count; i++) {
        bool goes_on = i + 1 < count && strcmp(sorted[i]->job_id, sorted[i + 1]->job_id) == 0;
        out->next[sorted[i] - load->jobs] =
            goes_on ? (size_t)(sorted[i + 1] - load->jobs) : NO_ENTRY;
    }
    return true;
}

size_t job_index_first(const struct job_index *index, const char *job_id)
{
    size_t count = index->load->job_count;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(index->sorted[middle]->job_id, job_id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return *job_id && low < count && strcmp(index->sorted[low]->job_id, job_id) == 0
               ? (size_t)(index->sorted[low] - index->load->jobs)
               : NO_ENTRY;
}
