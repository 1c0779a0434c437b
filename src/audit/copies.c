#include "audit/copies.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/random.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size)
{
    return mix_bits(hash + hash_bytes(bytes, size));
}

uint64_t log_digest(const struct darshan_log *log)
{
    const double job[] = {(double)log->user,
                          (double)log->job,
                          log->procs,
                          log->start,
                          fmax(log->start_fraction, 0),
                          fmax(log->run_seconds, 0)};
    uint64_t hash = mix_bytes(hash_bytes(job, sizeof job), log->command, strlen(log->command));
    for (const struct level_totals *t = log->totals; t < log->totals + LEVEL_COUNT; t++) {
        const double sums[] = {t->bytes[0], t->bytes[1],     t->calls[0],
                               t->calls[1], t->rank_seconds, t->rank_meta_seconds};
        hash = mix_bytes(hash, sums, sizeof sums);
    }
    hash = mix_bytes(hash, log->names, log->names_size);
    hash = mix_bytes(hash, log->components.keys, log->components.count * log->components.key_size);
    return mix_bytes(hash, log->stripes, log->stripe_count * sizeof *log->stripes);
}

/* From a name with _idJOB-PID_ in it; else 0. */
static long long pid_of(const struct log_mark *mark)
{
    struct phrase id = phrase_of("_id%lld-", (long long)mark->job);
    const char *at = strstr(file_base_name(mark->path), id.text);
    char *end = NULL;
    long long pid = at ? strtoll(at + strlen(id.text), &end, 10) : 0;
    return pid > 0 && *end == '_' ? pid : 0;
}

static int by_header(const struct log_mark *a, const struct log_mark *b)
{
    const int orders[] = {ORDER(a->user, b->user), ORDER(a->job, b->job), ORDER(a->start, b->start),
                          ORDER(a->end, b->end), ORDER(a->command, b->command)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return 0;
}

/* Those without a pid come last, so that the log with Darshan's own name is the one that is kept.
 */
static int by_header_then_pid(const void *left, const void *right)
{
    const struct log_mark *a = left;
    const struct log_mark *b = right;
    int order = by_header(a, b);
    order = order ? order : ORDER(pid_of(b), pid_of(a));
    return order ? order : strcmp(a->path, b->path);
}

enum { BATCH_SIZE = 1024 };

struct digest_batch {
    const struct log_mark *marks;
    uint64_t digests[BATCH_SIZE]; /* 0 for a log that cannot be read, which is named later */
};

static scast_status read_digest(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker, (void)err;
    struct digest_batch *batch = context;
    struct darshan_log *log;
    const struct log_mark *mark = &batch->marks[index];
    bool is_read = darshan_load(&log, mark->path, (struct log_options){.keepers = mark->keepers},
                                NULL) == SCAST_OK;
    batch->digests[index] = is_read ? log_digest(log) : 0;
    darshan_free(log);
    return SCAST_OK;
}

/* Whether only their contents can tell logs with one header apart. */
static bool may_have_copy(const struct log_mark *marks, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (pid_of(&marks[i]) == 0 || pid_of(&marks[i]) == pid_of(&marks[i - 1]))
            return true;
    return false;
}

/* Sets the path of each copy to NULL. `seen` has pairs of a digest and a pid, with 0 for any. */
static scast_status mark_copies(struct log_mark *marks, size_t count, struct keyset *seen,
                                size_t threads, scast_error *err)
{
    for (size_t first = 0; first < count; first += BATCH_SIZE) {
        struct digest_batch batch = {.marks = marks + first};
        size_t size = size_min(count - first, BATCH_SIZE);
        TRY(parallel_for(size, size > 8 ? threads : 1, read_digest, &batch, err));
        for (size_t i = 0; i < size; i++) {
            uint64_t own[2] = {batch.digests[i], (uint64_t)pid_of(&marks[first + i])};
            uint64_t any[2] = {batch.digests[i], 0};
            uint32_t number;
            if (batch.digests[i] != 0 && keyset_find(seen, own, &number))
                marks[first + i].path = NULL;
            TRY_MEMORY(keyset_add(seen, own, &number) && keyset_add(seen, any, &number), err);
        }
    }
    return SCAST_OK;
}

scast_status drop_copies(struct log_mark *marks, size_t *count, size_t threads, scast_error *err)
{
    if (*count == 0)
        return SCAST_OK;
    qsort(marks, *count, sizeof *marks, by_header_then_pid);
    for (size_t first = 0, end = 0; first < *count; first = end) {
        while (end < *count && by_header(&marks[first], &marks[end]) == 0)
            end++;
        if (!may_have_copy(marks + first, end - first))
            continue;
        struct keyset seen = {.key_size = sizeof(uint64_t[2])};
        scast_status status = mark_copies(marks + first, end - first, &seen, threads, err);
        keyset_free(&seen);
        TRY(status);
    }
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (marks[i].path)
            marks[kept++] = marks[i];
    *count = kept;
    return SCAST_OK;
}
