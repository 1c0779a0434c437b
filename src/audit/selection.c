#include "audit/selection.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/random.h"

void select_user(struct selection *selection, const char *text)
{
    bool is_number = !text[strspn(text, "0123456789")];
    selection->uid = is_number ? strtoll(text, NULL, 10) : 0;
    selection->user_name = is_number ? NULL : text;
    selection->has_uid = is_number || account_uid(&selection->uid, text);
}

static bool has_uid(const struct selection *selection, int64_t uid)
{
    return selection->has_uid ? uid == selection->uid : !selection->user_name;
}

bool selection_may_have(const struct selection *selection, struct job_logs job)
{
    if (job.marks->start < selection->since || job.marks->start >= selection->until)
        return false;
    const char *user = selection->user_name;
    for (size_t i = 0; user && i < job.count; i++)
        if (strncmp(file_base_name(job.marks[i].path), user, strlen(user)) == 0)
            return true;
    return has_uid(selection, job.marks->user);
}

bool selection_has_user(const struct selection *selection, int64_t uid, const char *name)
{
    return has_uid(selection, uid) ||
           (selection->user_name && strcmp(name, selection->user_name) == 0);
}

/* Both hashes go by values and not by their bytes, so that nodes of any byte order agree. */
bool shard_has_job(size_t shard, size_t shard_count, struct job_logs job)
{
    const struct log_mark *first = job.marks;
    uint64_t hash = mix_bits(mix_bits((uint64_t)first->user) + (uint64_t)first->job);
    /* The start spreads the jobs of a site that has no job IDs. */
    uint64_t start = first->job > 0 ? 0 : (uint64_t)smaller(larger(first->start, 0), 1e18);
    return mix_bits(hash + start) % shard_count == shard;
}

bool shard_has_path(size_t shard, size_t shard_count, const char *path)
{
    uint64_t hash = 0;
    for (const char *c = path; *c; c++)
        hash = *c == '/' ? hash : mix_bits(hash + (unsigned char)*c);
    return hash % shard_count == shard;
}
