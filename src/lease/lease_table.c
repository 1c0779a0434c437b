#include "lease/lease_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/keyset.h"
#include "lease/measured_load.h"

enum { MAX_ENDED_LEASES = 10000 };

/* Targets with this much more unleased load than the mean are kept together in the ring. */
static const double CROWDED_MARGIN = 0.1;

static double best_target_mib_s(const struct model *model)
{
    struct curve_set set = model_measured_curves(model);
    double best = 0;
    for (size_t c = 0; c < set.count && !model->platform.runtime_only; c++) {
        const struct curve_point *fewest = set.curves[c].points;
        best = larger(best, fewest->mib_s / larger(fewest->striping.count, 1));
    }
    return best;
}

static scast_status load_policy_and_model(struct service_config *config, const char *config_path,
                                          const char *name, scast_error *err)
{
    struct policy *policy = &config->policy;
    TRY(policy_load(policy, &config->arena, config_path, name, err));
    config->names_targets = policy->target_count > 0;
    config->given_max_count = policy->site.max_count;
    if (*policy->site.model) {
        TRY(model_load(&config->model, policy->site.model, err));
        TRY(site_check_model(&policy->site, &config->model->platform, err));
        config->model_target_mib_s = best_target_mib_s(config->model);
    } else {
        TRY(model_by_rule(&config->model, (uint32_t)size_max(policy->target_count, 1), err));
    }
    if (config->model->platform.resource != RESOURCE_TARGETS)
        return FAIL(err, SCAST_EINPUT, "%s counts I/O nodes, and the service hands out targets",
                    shown(policy->site.model).text);
    return SCAST_OK;
}

static void service_config_free(struct service_config *config)
{
    if (!config)
        return;
    model_free(config->model);
    arena_free(&config->live);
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

/* If most targets seem down or full, monitoring is more likely cut off from them than right. They
 * are then not named to any job, but limit no job's count either. */
static scast_status open_targets(struct service_config *config, scast_error *err)
{
    struct policy *policy = &config->policy;
    uint32_t *servers = ARENA_NEW(&config->live, uint32_t, policy->target_count);
    bool *is_crowded = ARENA_NEW(&config->live, bool, policy->target_count);
    TRY_MEMORY(servers && is_crowded, err);
    size_t closed = 0;
    double unleased = 0;
    config->up_count = config->sound_count = 0;
    for (size_t t = 0; t < policy->target_count; t++) {
        if (policy->targets[t].state != TARGET_UP)
            continue;
        config->up_count++;
        config->sound_count += config->measured[t].health == HEALTH_GOOD;
        closed += config->measured[t].health >= HEALTH_FULL;
        unleased += config->measured[t].unleased;
    }
    for (size_t t = 0; t < policy->target_count; t++) {
        bool is_closed =
            policy->targets[t].state != TARGET_UP ||
            (config->measured[t].health >= HEALTH_FULL && 2 * closed <= config->up_count);
        servers[t] = is_closed ? CLOSED_TARGET : policy->targets[t].server;
        is_crowded[t] = !is_closed && config->measured[t].unleased >
                                          unleased / (double)config->up_count + CROWDED_MARGIN;
    }
    size_t turn = config->sharing.turn;
    TRY_MEMORY(sharing_new(&config->sharing, &config->live, servers, policy->target_count) &&
                   sharing_put_last(&config->sharing, &config->live, is_crowded),
               err);
    config->sharing.turn = turn;
    policy->site.max_count = (uint32_t)size_min(
        config->given_max_count ? config->given_max_count : SIZE_MAX, config->sharing.open_count);
    return SCAST_OK;
}

/* Fills the live part of `config`, which need not be the table's yet. */
static scast_status make_live(struct service_config *config, const struct lease_table *table,
                              scast_error *err)
{
    struct policy *policy = &config->policy;
    size_t former_count = policy->target_count;
    if (!config->names_targets)
        TRY(targets_of_load(policy, &config->live, table->load, err));
    TRY(measure_targets(config, table, err));
    TRY(open_targets(config, err));
    if (*policy->site.model || policy->target_count == former_count)
        return SCAST_OK;
    return model_by_rule(&config->model, (uint32_t)size_max(policy->target_count, 1), err);
}

static scast_status renew_live(struct service_config *config, const struct lease_table *table,
                               scast_error *err)
{
    struct service_config next = *config;
    next.live = (struct arena){0};
    scast_status status = make_live(&next, table, err);
    arena_free(status == SCAST_OK ? &config->live : &next.live);
    TRY(status);
    if (next.model != config->model)
        model_free(config->model);
    *config = next;
    return SCAST_OK;
}

scast_status lease_table_configure(struct lease_table *table, const char *config_path,
                                   const char *name, scast_error *err)
{
    struct service_config *config = calloc(1, sizeof *config);
    TRY_MEMORY(config, err);
    scast_status status = load_policy_and_model(config, config_path, name, err);
    if (status == SCAST_OK)
        status = renew_live(config, table, err);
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
    TRY(renew_live(table->config, table, err));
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
