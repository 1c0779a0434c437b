#include "lease/lease_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/keyset.h"

enum { MAX_ENDED_LEASES = 10000 };

/* Adds the lease's load to its targets, or with a `sign` of -1 takes it off. */
static void account_load(struct lease_table *table, const struct lease *lease, double sign)
{
    struct target_usage usage = {.count = lease->booking.targets ? 0 : lease->booking.count,
                                 .targets = lease->booking.targets ? table->indices : NULL,
                                 .load = lease->load,
                                 .sensitivity = lease->sensitivity,
                                 .burst_sensitivity = lease->burst_sensitivity};
    for (size_t i = 0; lease->booking.targets && i < lease->booking.count; i++) {
        size_t index = policy_find_target(&table->config->policy, lease->booking.targets[i]);
        if (index != SIZE_MAX && usage.count < COUNT_OF(table->indices))
            table->indices[usage.count++] = (uint32_t)index;
    }
    sharing_account(&table->config->sharing, &usage, sign);
}

/* This also removes the rounding errors of adding and subtracting. */
static void account_anew(struct lease_table *table)
{
    struct service_config *config = table->config;
    size_t turn = config->sharing.turn;
    sharing_clear(&config->sharing);
    for (uint32_t t = 0; t < config->policy.target_count; t++)
        sharing_add_measured(&config->sharing, t, config->measured[t].unleased);
    for (size_t i = 0; i < table->count; i++)
        account_load(table, &table->leases[i], 1);
    config->sharing.turn = turn;
}

scast_status lease_table_configure(struct lease_table *table, const char *config_path,
                                   const char *name, scast_error *err)
{
    struct service_config *config = calloc(1, sizeof *config);
    TRY_MEMORY(config, err);
    scast_status status = service_config_load(config, config_path, name, err);
    if (status == SCAST_OK)
        status = service_config_renew(config, table, err);
    service_config_free(status == SCAST_OK ? table->config : config);
    TRY(status);
    table->config = config;
    account_anew(table);
    return SCAST_OK;
}

static void forget_ended(struct lease_table *table, double before)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->ended_count; i++)
        if (table->ended[i].ended < before)
            free(table->ended[i].memory);
        else
            table->ended[kept++] = table->ended[i];
    table->ended_count = kept;
}

scast_status lease_table_take_load(struct lease_table *table, const struct load *load,
                                   bool is_fresh, scast_error *err)
{
    table->load = load;
    table->is_load_fresh = load && is_fresh;
    forget_ended(table, table->is_load_fresh ? load->time - load->seconds : INFINITY);
    TRY(service_config_renew(table->config, table, err));
    account_anew(table);
    return SCAST_OK;
}

void lease_table_free(struct lease_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->leases[i].memory);
    forget_ended(table, INFINITY);
    free(table->ended);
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

/* The next load still shows what the job did, which must not be taken for a job without a lease. */
static void release(struct lease_table *table, struct lease *lease)
{
    account_load(table, lease, -1);
    table->by_user[lease->user % USER_BUCKETS]--;
    table->by_directory[lease->directory_hash % DIRECTORY_BUCKETS]--;
    lease->ended = clock_wall();
    if (table->is_load_fresh && table->ended_count < MAX_ENDED_LEASES &&
        array_reserve(&table->ended, &table->ended_capacity, table->ended_count + 1, sizeof *lease))
        table->ended[table->ended_count++] = *lease;
    else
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
    table->by_user[copy->user % USER_BUCKETS]++;
    table->by_directory[copy->directory_hash % DIRECTORY_BUCKETS]++;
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
    copy.burst_sensitivity = corrected->burst_sensitivity;
    TRY(take_copies(&copy, err));
    account_load(table, lease, -1);
    free(lease->memory);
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
        account_anew(table);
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
        account_anew(table);
}

bool lease_table_is_at_quota(size_t *held, const struct lease_table *table, uint32_t user)
{
    *held = 0;
    if (table->by_user[user % USER_BUCKETS] < table->config->policy.quota)
        return false;
    for (size_t i = 0; i < table->count; i++)
        *held += table->leases[i].user == user;
    return *held >= table->config->policy.quota;
}

const struct lease *lease_table_sibling(const struct lease_table *table, const char *directory,
                                        uint32_t user)
{
    uint64_t hash = directory ? hash_bytes(directory, strlen(directory) + 1) : 0;
    if (!directory || table->by_directory[hash % DIRECTORY_BUCKETS] == 0)
        return NULL;
    for (size_t i = 0; i < table->count; i++) {
        const struct lease *l = &table->leases[i];
        if (l->directory_hash == hash && l->user == user && strcmp(l->directory, directory) == 0)
            return l;
    }
    return NULL;
}

json_t *lease_json(const struct lease *l)
{
    return json_pack("{s:I, s:I, s:s, s:s, s:s, s:i, s:I, s:o, s:f}", "lease", (json_int_t)l->id,
                     "user", (json_int_t)l->user, "job", l->job, "directory", l->directory, "since",
                     time_shown(l->granted).text, "count", (int)l->booking.count, "stripe_size",
                     (json_int_t)l->booking.asked.stripe_size, "targets",
                     targets_json(l->booking.targets, l->booking.count), "load", l->load);
}

scast_status lease_read(struct lease *out, struct arena *arena, json_t *json, scast_error *err)
{
    *out = (struct lease){.directory = ""};
    json_int_t id;
    json_int_t user;
    int count;
    if (json_unpack(json, "{s:I, s:I, s:s, s:i, s:F}", "lease", &id, "user", &user, "job",
                    &out->job, "count", &count, "load", &out->load) != 0 ||
        id < 1 || count < 1 || out->load < 0 || out->load > 1 || !text_is_printable(out->job))
        return FAIL(err, SCAST_EIO, "the service's answer has a damaged lease");
    out->id = (uint64_t)id;
    out->user = (uint32_t)user;
    out->booking.count = (uint32_t)count;
    return targets_read(&out->booking.targets, arena, json_object_get(json, "targets"),
                        out->booking.count, err);
}
