/* Which files of two runs are the same ones, and what is done differently with them. */
#pragma once

#include "diagnose/symptom.h"

enum { MAX_DIFFERENCES = 12 };

/* Starts as {0}. Each reads like "requests from 64 B to 16 MiB", with no name from the log. */
struct differences {
    size_t count;
    struct phrase list[MAX_DIFFERENCES];
};

/* The group of another run that has the same files or, failing that, about as many bytes; or NULL.
 * The pattern only breaks ties, since a remedy changes just that. */
const struct file_group *group_counterpart(const struct file_group *group,
                                           const struct job_profile *profile);

/* What a user may have changed on purpose: the layout, the calls, and what MPI-IO made of them. */
void find_differences(struct differences *out, const struct file_group *before,
                      const struct file_group *after);

/* False also if a log lacks the layout. */
bool has_same_layout(const struct file_group *a, const struct file_group *b);

/* Whether two amounts of data differ by more than runs of one job do. */
bool amounts_differ(double a, double b);
