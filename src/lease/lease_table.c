#include "lease/lease_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/keyset.h"

static scast_status load_policy_and_model(struct service_config *config, const char *config_path,
                                          const char *name, scast_error *err)
{
    struct policy *policy = &config->policy;
    TRY(policy_load(policy, &config->arena, config_path, name, err));
    if (*policy->site.model) {
        TRY(model_load(&config->model, policy->site.model, err));
        TRY(site_check_model(&policy->site, &config->model->platform, err));
    } else {
        TRY(model_by_rule(&config->model, (uint32_t)policy->target_count, err));
    }
    if (config->model->platform.resource != RESOURCE_TARGETS)
        return FAIL(err, SCAST_EINPUT, "%s counts I/O nodes, and the service hands out targets",
                    shown(policy->site.model).text);
    uint32_t *servers = ARENA_NEW(&config->arena, uint32_t, policy->target_count);
    for (size_t i = 0; servers && i < policy->target_count; i++)
        servers[i] =
            policy->targets[i].state == TARGET_UP ? policy->targets[i].server : CLOSED_TARGET;
    TRY_MEMORY(sharing_new(&config->sharing, &config->arena, servers, policy->target_count), err);
    if (!policy->site.max_count || policy->site.max_count > config->sharing.open_count)
        policy->site.max_count = (uint32_t)config->sharing.open_count;
    return SCAST_OK;
}

static void service_config_free(struct service_config *config)
{
    if (!config)
        return;
    model_free(config->model);
    arena_free(&config->arena);
    free(config);
}

/* Adds the lease's load to its targets, or with a `sign` of -1 takes it off. */
static void account_load(struct lease_table *table, const struct lease *lease, double sign)
{
    struct target_usage usage = {.count = lease->booking.targets ? 0 : lease->booking.count,
                                 .targets = lease->booking.targets ? table->indices : NULL,
                                 .load = lease->load,
                                 .sensitivity = lease->sensitivity};
    for (size_t i = 0; lease->booking.targets && i < lease->booking.count; i++) {
        size_t index = policy_find_target(&table->config->policy, lease->booking.targets[i]);
        if (index != SIZE_MAX && usage.count < COUNT_OF(table->indices))
            table->indices[usage.count++] = (uint32_t)index;
    }
    sharing_account(&table->config->sharing, &usage, sign);
}

scast_status lease_table_configure(struct lease_table *table, const char *config_path,
                                   const char *name, scast_error *err)
{
    struct service_config *config = calloc(1, sizeof *config);
    TRY_MEMORY(config, err);
    scast_status status = load_policy_and_model(config, config_path, name, err);
    service_config_free(status == SCAST_OK ? table->config : config);
    TRY(status);
    table->config = config;
    for (size_t i = 0; i < table->count; i++)
        account_load(table, &table->leases[i], 1);
    return SCAST_OK;
}

void lease_table_free(struct lease_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->leases[i].memory);
    free(table->leases);
    service_config_free(table->config);
}

void lease_table_renew(const struct lease_table *table, struct lease *lease)
{
    lease->expires = clock_steady() + table->config->policy.lease_seconds;
}

/* Moves the targets and the texts that the lease points to into a block of its own. */
static scast_status take_copies(struct lease *lease, scast_error *err)
{
    uint32_t *targets = lease->booking.targets;
    size_t sizes[] = {targets ? lease->booking.count * sizeof *targets : 0,
                      strlen(lease->directory) + 1, strlen(lease->job) + 1};
    char *memory = lease->memory = malloc(sizes[0] + sizes[1] + sizes[2]);
    TRY_MEMORY(memory, err);
    lease->directory_hash = hash_bytes(lease->directory, sizes[1]);
    lease->booking.targets = targets ? memcpy(memory, targets, sizes[0]) : NULL;
    lease->directory = memcpy(memory + sizes[0], lease->directory, sizes[1]);
    lease->job = memcpy(memory + sizes[0] + sizes[1], lease->job, sizes[2]);
    return SCAST_OK;
}

static void release(struct lease_table *table, struct lease *lease)
{
    account_load(table, lease, -1);
    free(lease->memory);
}

scast_status lease_table_add(struct lease_table *table, const struct lease *lease, scast_error *err)
{
    TRY_MEMORY(array_reserve(&table->leases, &table->capacity, table->count + 1, sizeof *lease),
               err);
    struct lease *copy = &table->leases[table->count];
    *copy = *lease;
    TRY(take_copies(copy, err));
    table->count++;
    table->last_id = lease->id;
    lease_table_renew(table, copy);
    account_load(table, copy, 1);
    return SCAST_OK;
}

scast_status lease_table_correct(struct lease_table *table, struct lease *lease,
                                 const struct lease *corrected, scast_error *err)
{
    struct lease copy = *lease;
    copy.booking = corrected->booking;
    copy.load = corrected->load;
    copy.sensitivity = corrected->sensitivity;
    TRY(take_copies(&copy, err));
    release(table, lease);
    *lease = copy;
    account_load(table, lease, 1);
    return SCAST_OK;
}

static int compare_ids(const void *id, const void *lease)
{
    uint64_t a = *(const uint64_t *)id;
    uint64_t b = ((const struct lease *)lease)->id;
    return (a > b) - (a < b);
}

struct lease *lease_table_find(const struct lease_table *table, uint64_t id)
{
    return table->count
               ? bsearch(&id, table->leases, table->count, sizeof *table->leases, compare_ids)
               : NULL;
}

void lease_table_remove(struct lease_table *table, struct lease *lease)
{
    release(table, lease);
    memmove(lease, lease + 1, (size_t)(table->leases + --table->count - lease) * sizeof *lease);
    if (table->count == 0)
        sharing_clear(
            &table->config->sharing); /* removes the rounding errors of adding and subtracting */
}

void lease_table_sweep(struct lease_table *table,
                       void (*on_expiry)(void *context, const struct lease *lease), void *context)
{
    double now = clock_steady();
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (table->leases[i].expires > now) {
            table->leases[kept++] = table->leases[i];
            continue;
        }
        on_expiry(context, &table->leases[i]);
        release(table, &table->leases[i]);
    }
    table->count = kept;
    if (kept == 0)
        sharing_clear(&table->config->sharing);
}

const struct lease *lease_table_sibling(size_t *held, const struct lease_table *table,
                                        const char *directory, uint32_t user)
{
    const struct lease *sibling = NULL;
    uint64_t hash = directory ? hash_bytes(directory, strlen(directory) + 1) : 0;
    *held = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct lease *l = &table->leases[i];
        *held += l->user == user;
        if (l->directory_hash == hash && l->user == user && directory && !sibling &&
            strcmp(l->directory, directory) == 0)
            sibling = l;
    }
    return sibling;
}

json_t *lease_json(const struct lease *l)
{
    return json_pack("{s:I, s:I, s:s, s:s, s:s, s:i, s:I, s:o, s:f}", "lease", (json_int_t)l->id,
                     "user", (json_int_t)l->user, "job", l->job, "directory", l->directory, "since",
                     time_shown(l->granted).text, "count", (int)l->booking.count, "stripe_size",
                     (json_int_t)l->booking.asked.stripe_size, "targets",
                     targets_json(l->booking.targets, l->booking.count), "load", l->load);
}
