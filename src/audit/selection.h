/* Which jobs an audit takes. The headers of their logs tell, so the others are never unpacked. */
#pragma once

#include "audit/users.h"
#include "darshan/jobs.h"

/* Starts as SELECTION_INIT, which takes all. */
struct selection {
    double since, until; /* a job must start at or after the one and before the other; or NAN */
    bool has_uid;
    int64_t uid;
    const char *user_name; /* or NULL */
};

#define SELECTION_INIT                                                                             \
    {                                                                                              \
        .since = NAN, .until = NAN                                                                 \
    }

/* By a uid or a name. The text must outlive the selection. */
void select_user(struct selection *selection, const char *text);

/* A name that this machine does not know can only be looked for in the names of the files, where
 * "ann" also begins "ann_lee". So a job that passes here has to pass selection_has_user too. */
bool selection_may_have(const struct selection *selection, struct job_logs job);
bool selection_has_user(const struct selection *selection, int64_t uid, const char *name);

bool shard_has_job(size_t shard, size_t shard_count, struct job_logs job);

/* For a file that is no readable log. `path` is the part below the folder that was named, so that
 * every node agrees whatever its mount points. */
bool shard_has_path(size_t shard, size_t shard_count, const char *path);
