/* What a log shows about why a job's I/O is slow. None of it needs a model. */
#pragma once

#include "diagnose/profile.h"

enum finding {
    /* What the rules find. Each is a cause where it costs time. */
    FINDING_CACHED,
    FINDING_PYTHON_IMPORTS,
    FINDING_MANY_FILES,
    FINDING_METADATA,
    FINDING_DATA_SIEVING,
    FINDING_SPARSE_WRITES,
    FINDING_INDEPENDENT_IO,
    FINDING_RANDOM_ACCESS,
    FINDING_TINY_REQUESTS,
    FINDING_FREQUENT_SYNC,
    FINDING_STDIO,
    FINDING_REDUNDANT_READS,
    FINDING_SLOW_TARGET,
    FINDING_RANK_IMBALANCE,
    FINDING_STRAGGLERS,
    FINDING_SINGLE_PROCESS,
    FINDING_ONE_STRIPE,
    FINDING_FEW_STRIPES,
    FINDING_MANY_STRIPES,
    FINDING_FEW_WRITERS,
    FINDING_COLLECTIVE_OVERHEAD,
    FINDING_MISALIGNED,
    CAUSE_COUNT,
    /* Facts that cost nothing. */
    FINDING_UNSTRIPED = CAUSE_COUNT,
    FINDING_LITTLE_IO,
    FINDING_SMALL_FILES,
    FINDING_FEW_AGGREGATORS,
    /* Reasons for care. */
    FINDING_PARTIAL,
    FINDING_NO_MODEL,
    FINDING_NODES_UNKNOWN,
    FINDING_LAYOUT_UNKNOWN,
    FINDING_TARGETS_UNKNOWN,
    FINDING_UNLIKE_MODEL,
    FINDING_NOT_ALLOWED,
    FINDING_PROGRESSIVE,
    FINDING_NO_COMMAND,
    FINDING_ROMIO_WRITERS,
    FINDING_SAME_FILES,
    FINDING_SHARED_DIRECTORY,
    FINDING_COUNT
};

/* Starts as {0}. Each finding is a sentence, or "" if it does not apply. The sentences contain no
 * names from the log, so an anonymized audit may show them. */
struct findings {
    struct phrase of[FINDING_COUNT];
};

static inline bool has_finding(const struct findings *findings, enum finding finding)
{
    return findings->of[finding].text[0] != '\0';
}

const char *finding_key(enum finding finding);

/* A few words for a heading, such as "Tiny requests". Only for those below CAUSE_COUNT. */
const char *cause_title(enum finding finding);

/* Whether that much of a run would be noticed. `run_seconds` may be NAN. */
bool time_matters(double seconds, double run_seconds);

/* These add to the findings that `out` already has. */
void findings_of_job(struct findings *out, const struct job_profile *profile);
void findings_of_group(struct findings *out, const struct file_group *group);

/* Whether the group is the largest, or has 5% of the job's bytes or I/O time. */
bool group_matters(const struct file_group *group, const struct job_profile *profile);

/* Whether each file is used only within one stripe of a usual size. */
bool group_is_small(const struct file_group *group);

/* The file system's type, or "" if the log does not tell. */
const char *group_fs_type(const struct file_group *group);
