#include "audit/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static const double MILLISECONDS_PER_HOUR = 3.6e6;

double audit_sum_unit(size_t sum)
{
    return sum >= SUM_IO ? MILLISECONDS_PER_HOUR : 1;
}

void totals_init(struct audit_totals *totals)
{
    memset(totals, 0, sizeof *totals);
    totals->keys.key_size = sizeof(struct application_key);
    totals->shard_count = 1;
}

void application_free(struct application *application)
{
    for (size_t kind = 0; kind < FIX_KINDS; kind++)
        for (size_t text = 0; text < FIX_TEXTS; text++) {
            free(application->fixes[kind].texts[text]);
            application->fixes[kind].texts[text] = NULL;
        }
}

void totals_free(struct audit_totals *totals)
{
    for (size_t i = 0; i < totals->count; i++)
        application_free(&totals->applications[i]);
    for (size_t i = 0; i < totals->named_count; i++) {
        free(totals->named[i].path);
        free(totals->named[i].cause);
    }
    free(totals->applications);
    keyset_free(&totals->keys);
}

static bool is_better_example(const struct audit_fix *fix, const struct audit_fix *other)
{
    if (!fix->texts[FIX_LOG] || !other->texts[FIX_LOG])
        return fix->texts[FIX_LOG] != NULL;
    if (fix->priority != other->priority)
        return fix->priority > other->priority;
    return fix->weight != other->weight ? fix->weight > other->weight
                                        : strcmp(fix->texts[FIX_LOG], other->texts[FIX_LOG]) < 0;
}

scast_status totals_add(struct audit_totals *totals, struct application *addition, scast_error *err)
{
    uint32_t number;
    /* Programs whose names change with every run would otherwise fill the memory. */
    if (totals->count >= MAX_APPLICATIONS && !keyset_find(&totals->keys, &addition->key, &number))
        addition->key = (struct application_key){.program = {"(all further programs)"}, .user = -1};
    if (!array_reserve(&totals->applications, &totals->capacity, totals->count + 1,
                       sizeof *totals->applications) ||
        !keyset_add(&totals->keys, &addition->key, &number))
        return FAIL_MEMORY(err);
    if (number == totals->count)
        totals->applications[totals->count++] = (struct application){.key = addition->key};
    struct application *row = &totals->applications[number];
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        row->sums[sum] += addition->sums[sum];
    for (size_t kind = 0; kind < FIX_KINDS; kind++)
        if (is_better_example(&addition->fixes[kind], &row->fixes[kind])) {
            struct audit_fix old = row->fixes[kind];
            row->fixes[kind] = addition->fixes[kind];
            addition->fixes[kind] = old;
        }
    return SCAST_OK;
}

scast_status totals_name_skipped(struct audit_totals *totals, const char *path, const char *cause,
                                 scast_error *err)
{
    if (totals->named_count == MAX_SKIPPED_NAMED)
        return SCAST_OK;
    struct skipped_log *entry = &totals->named[totals->named_count++];
    *entry = (struct skipped_log){.path = text_printable_copy(path),
                                  .cause = text_printable_copy(cause)};
    return entry->path && entry->cause ? SCAST_OK : FAIL_MEMORY(err);
}

double totals_total(const struct audit_totals *totals, size_t sum)
{
    double total = 0;
    for (size_t i = 0; i < totals->count; i++)
        total += totals->applications[i].sums[sum];
    return total;
}

double totals_sum(const struct audit_totals *totals, const struct application *row, size_t sum)
{
    bool is_of_nodes = sum > SUM_IN_IO && (sum - SUM_IN_IO) % 2 == 1;
    if ((is_of_nodes && row->sums[SUM_JOBS_WITHOUT_NODES] == row->sums[SUM_JOBS]) ||
        (sum >= SUM_RECOVER && !totals->has_model))
        return NAN;
    return row->sums[sum] / audit_sum_unit(sum);
}

static int compare_applications(const void *left, const void *right, void *by_nodes)
{
    const struct application *a = left;
    const struct application *b = right;
    static const size_t order[] = {SUM_RECOVER, SUM_IN_IO};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        size_t sum = order[i] + *(size_t *)by_nodes;
        if (a->sums[sum] != b->sums[sum])
            return a->sums[sum] > b->sums[sum] ? -1 : 1;
    }
    int by_name = strcmp(a->key.program.text, b->key.program.text);
    return by_name ? by_name : (a->key.user > b->key.user) - (a->key.user < b->key.user);
}

static int compare_skipped(const void *left, const void *right)
{
    return strcmp(((const struct skipped_log *)left)->path,
                  ((const struct skipped_log *)right)->path);
}

static int compare_spare(const void *left, const void *right)
{
    const struct application *a = *(const struct application *const *)left;
    const struct application *b = *(const struct application *const *)right;
    if (a->sums[SUM_SPARE_TARGETS] != b->sums[SUM_SPARE_TARGETS])
        return a->sums[SUM_SPARE_TARGETS] > b->sums[SUM_SPARE_TARGETS] ? -1 : 1;
    return (a > b) - (a < b);
}

void totals_rank(struct audit_totals *totals)
{
    totals->by_nodes = totals_total(totals, SUM_JOBS_WITHOUT_NODES) == 0;
    if (totals->count > 0)
        qsort_r(totals->applications, totals->count, sizeof *totals->applications,
                compare_applications, &totals->by_nodes);
    for (size_t i = 0; i < totals->count; i++)
        if (totals->applications[i].sums[SUM_SPARE_TARGETS] > 0)
            totals->by_spare[totals->spare_count++] = &totals->applications[i];
    qsort(totals->by_spare, totals->spare_count, sizeof(struct application *), compare_spare);
    qsort(totals->named, totals->named_count, sizeof *totals->named, compare_skipped);
}

/* The numbers go by order of appearance, since a hash of a name could be guessed. */
bool totals_anonymize(struct audit_totals *totals)
{
    struct keyset users = {.key_size = sizeof(int64_t)};
    bool has_room = true;
    for (size_t i = 0; i < totals->count && has_room; i++) {
        struct application *row = &totals->applications[i];
        uint32_t user = 0;
        has_room = keyset_add(&users, &row->key.user, &user);
        row->key = (struct application_key){.program = phrase_of("application-%zu", i + 1),
                                            .user = (int64_t)user + 1};
        for (struct audit_fix *fix = row->fixes; fix < row->fixes + FIX_KINDS; fix++)
            for (size_t text = FIX_COMMAND; text < FIX_TEXTS && fix->texts[text]; text++)
                *fix->texts[text] = '\0';
    }
    keyset_free(&users);
    for (size_t i = 0; i < totals->named_count; i++)
        *totals->named[i].path = '\0';
    totals->settings = phrase_of("%s", "");
    totals->is_anonymized = true;
    return has_room;
}
