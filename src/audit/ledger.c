#include "audit/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

const char *sum_key(enum sum sum)
{
    static const char *const keys[SUM_COUNT] = {"jobs",
                                                "jobs_without_nodes",
                                                "jobs_without_model",
                                                "partial_jobs",
                                                "one_stripe_jobs",
                                                "bytes",
                                                "io_hours",
                                                "spare_target_hours",
                                                "io_proc_hours",
                                                "io_node_hours",
                                                "recover_proc_hours",
                                                "recover_node_hours",
                                                "recover_proc_hours_low",
                                                "recover_node_hours_low",
                                                "recover_proc_hours_high",
                                                "recover_node_hours_high",
                                                "unsure_proc_hours",
                                                "unsure_node_hours"};
    return keys[sum];
}

double sum_unit(enum sum sum)
{
    return sum >= SUM_IO ? 3.6e6 : 1;
}

const char *fix_kind_key(enum fix_kind kind)
{
    return kind == FIX_SPEED ? "fix" : "release";
}

const char *fix_text_key(enum fix_text text)
{
    static const char *const keys[FIX_TEXTS] = {"verdict", "advice", "command", "undo", "log"};
    return keys[text];
}

void ledger_init(struct ledger *ledger)
{
    memset(ledger, 0, sizeof *ledger);
    ledger->keys.key_size = sizeof(struct application_key);
    ledger->shard_count = 1;
}

void application_free(struct application *application)
{
    for (size_t kind = 0; kind < FIX_KINDS; kind++)
        for (size_t text = 0; text < FIX_TEXTS; text++) {
            free(application->fixes[kind].texts[text]);
            application->fixes[kind].texts[text] = NULL;
        }
}

void ledger_free(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->count; i++)
        application_free(&ledger->applications[i]);
    for (size_t i = 0; i < ledger->named_count; i++) {
        free(ledger->named[i].path);
        free(ledger->named[i].cause);
    }
    free(ledger->applications);
    keyset_free(&ledger->keys);
}

static bool shows_it_better(const struct fix *fix, const struct fix *other)
{
    if (!fix->texts[FIX_LOG] || !other->texts[FIX_LOG])
        return fix->texts[FIX_LOG] != NULL;
    if (fix->priority != other->priority)
        return fix->priority > other->priority;
    return fix->weight != other->weight ? fix->weight > other->weight
                                        : strcmp(fix->texts[FIX_LOG], other->texts[FIX_LOG]) < 0;
}

scast_status ledger_add(struct ledger *ledger, struct application *addition, scast_error *err)
{
    uint32_t number;
    /* Programs whose names change with every run would else fill the memory. */
    if (ledger->count >= MAX_APPLICATIONS && !keyset_find(&ledger->keys, &addition->key, &number))
        addition->key = (struct application_key){{"(all further programs)"}, -1};
    if (!array_reserve(&ledger->applications, &ledger->capacity, ledger->count + 1,
                       sizeof *ledger->applications) ||
        !keyset_add(&ledger->keys, &addition->key, &number))
        return FAIL_MEMORY(err);
    if (number == ledger->count)
        ledger->applications[ledger->count++] = (struct application){.key = addition->key};
    struct application *row = &ledger->applications[number];
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        row->sums[sum] += addition->sums[sum];
    for (size_t kind = 0; kind < FIX_KINDS; kind++)
        if (shows_it_better(&addition->fixes[kind], &row->fixes[kind])) {
            struct fix old = row->fixes[kind];
            row->fixes[kind] = addition->fixes[kind];
            addition->fixes[kind] = old;
        }
    return SCAST_OK;
}

scast_status ledger_name_skipped(struct ledger *ledger, const char *path, const char *cause,
                                 scast_error *err)
{
    if (ledger->named_count == MOST_SKIPPED_NAMED)
        return SCAST_OK;
    struct skipped_log *entry = &ledger->named[ledger->named_count++];
    *entry = (struct skipped_log){text_printable_copy(path), text_printable_copy(cause)};
    return entry->path && entry->cause ? SCAST_OK : FAIL_MEMORY(err);
}

double ledger_total(const struct ledger *ledger, enum sum sum)
{
    double total = 0;
    for (size_t i = 0; i < ledger->count; i++)
        total += ledger->applications[i].sums[sum];
    return total;
}

size_t ledger_by_nodes(const struct ledger *ledger)
{
    return ledger_total(ledger, SUM_JOBS_WITHOUT_NODES) == 0;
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

void ledger_rank(struct ledger *ledger)
{
    size_t by_nodes = ledger_by_nodes(ledger);
    if (ledger->count > 0)
        qsort_r(ledger->applications, ledger->count, sizeof *ledger->applications,
                compare_applications, &by_nodes);
    qsort(ledger->named, ledger->named_count, sizeof *ledger->named, compare_skipped);
}
