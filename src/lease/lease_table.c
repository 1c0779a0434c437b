#include "lease/lease_table.h"

#include <stdlib.h>
#include <string.h>

#include "advise/decide.h"
#include "base/clock.h"
#include "base/keyset.h"

/* A job states its own share of time in I/O, which is believed only within these bounds. */
static const double MIN_IO_SHARE = 0.001;
static const double MAX_IO_SHARE = 0.98;

static scast_status load_policy_and_model(struct service_config *config, const char *config_path,
                                          const char *name, scast_error *err)
{
    struct policy *policy = &config->policy;
    TRY(policy_load(policy, &config->arena, config_path, name, err));
    TRY(model_load(&config->model, policy->site.model, err));
    TRY(site_check_model(&policy->site, &config->model->platform, err));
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
    struct target_usage usage = {.count = lease->targets ? 0 : lease->striping.count,
                                 .targets = lease->targets ? table->indices : NULL,
                                 .load = lease->load,
                                 .sensitivity = lease->sensitivity};
    for (size_t i = 0; lease->targets && i < lease->striping.count; i++) {
        size_t index = policy_find_target(&table->config->policy, lease->targets[i]);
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

scast_status lease_table_add(struct lease_table *table, const struct lease *lease, scast_error *err)
{
    size_t sizes[] = {lease->targets ? lease->striping.count * sizeof *lease->targets : 0,
                      strlen(lease->directory) + 1, strlen(lease->job) + 1};
    char *memory = malloc(sizes[0] + sizes[1] + sizes[2]);
    if (!memory ||
        !array_reserve(&table->leases, &table->capacity, table->count + 1, sizeof *lease)) {
        free(memory);
        return FAIL_MEMORY(err);
    }
    struct lease *copy = &table->leases[table->count++];
    *copy = *lease;
    copy->memory = memory;
    copy->directory_hash = hash_bytes(lease->directory, sizes[1]);
    copy->targets = lease->targets ? memcpy(memory, lease->targets, sizes[0]) : NULL;
    copy->directory = memcpy(memory + sizes[0], lease->directory, sizes[1]);
    copy->job = memcpy(memory + sizes[0] + sizes[1], lease->job, sizes[2]);
    table->last_id = lease->id;
    lease_table_renew(table, copy);
    account_load(table, copy, 1);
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

static void release(struct lease_table *table, struct lease *lease)
{
    account_load(table, lease, -1);
    free(lease->memory);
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

static scast_status check_directory(enum reply_code *code, const struct service_config *config,
                                    const struct lease_request *r, scast_error *err)
{
    const struct site_section *site = &config->policy.site;
    const char *pool = site->origin[ORIGIN_POOL];
    *code = REPLY_MALFORMED;
    if (!r->directory && *site->excluded)
        return FAIL(err, SCAST_EINPUT, "it needs the \"directory\", as some are excluded");
    *code = REPLY_FORBIDDEN;
    TRY(site_allows_jobs(site, r->directory, false, err));
    if (*pool && r->pool && strcmp(pool, r->pool) != 0)
        return FAIL(err, SCAST_EINPUT, "it hands out pool '%s', and the directory is in '%s'", pool,
                    shown(r->pool).text);
    *code = REPLY_UNAVAILABLE;
    return config->sharing.open_count > 0 ? SCAST_OK : FAIL(err, SCAST_EIO, "no target is up");
}

/* `*sibling` is a lease of the same user on the same directory, or NULL. */
static scast_status check_quota(const struct lease **sibling, const struct lease_table *table,
                                const char *directory, uint32_t user, scast_error *err)
{
    size_t held = 0;
    uint64_t hash = directory ? hash_bytes(directory, strlen(directory) + 1) : 0;
    *sibling = NULL;
    for (size_t i = 0; i < table->count; i++) {
        const struct lease *l = &table->leases[i];
        held += l->user == user;
        if (l->directory_hash == hash && l->user == user && directory && !*sibling &&
            strcmp(l->directory, directory) == 0)
            *sibling = l;
    }
    if (held >= table->config->policy.quota)
        return FAIL(err, SCAST_ELIMIT, "user %u holds %zu lease%s, which is the quota", user, held,
                    plural(held));
    return table->count < MAX_LEASES
               ? SCAST_OK
               : FAIL(err, SCAST_ELIMIT, "the limit of %d leases is reached", MAX_LEASES);
}

/* Under load a job may get fewer targets than it is advised, but never more, and never a count that
 * is extrapolated or at which its runs failed. `points` gets the advice's point for each count. */
static void list_candidates(struct candidate_list *candidates, const struct advice_point **points,
                            const struct advice *advice, double io_share)
{
    const struct advice_point *last = advice->chosen;
    for (const struct advice_point *p = advice->points; p <= last; p++) {
        bool is_unreliable =
            !is_known(p->mib_s) || p->basis == BASIS_EXTRAPOLATED ||
            (advice->measured && curve_failed_at(advice->measured, p->striping.count));
        if (is_unreliable && p != last)
            continue;
        points[candidates->count] = p;
        candidates->items[candidates->count++] = (struct candidate_count){
            .count = p->striping.count, .time = is_known(p->mib_s) ? 1 / p->mib_s : 1};
    }
    candidates_normalize(candidates, candidates->count - 1,
                         smaller(larger(io_share, MIN_IO_SHARE), MAX_IO_SHARE));
}

/* `*alone` is what the job would get by itself. Jobs in one directory have one layout, so the first
 * decides for all that come while it runs, and `*offered` is then the advice for its count. */
static scast_status decide_with_sibling(struct advice *alone, struct advice *offered,
                                        struct arena *arena, const struct service_config *config,
                                        const struct lease_request *r, const struct lease *sibling,
                                        scast_error *err)
{
    const struct site_section *site = &config->policy.site;
    struct question question = r->question;
    TRY(decide(alone, arena, &question, site, config->model, err));
    TRY(guard_range(alone, &(struct guards){.is_forced = r->is_forced}, err));
    *offered = *alone;
    if (!sibling)
        return SCAST_OK;
    question.counts = &sibling->striping.count;
    question.count_count = 1;
    scast_status status = decide(offered, arena, &question, site, config->model, err);
    if (status != SCAST_OK)
        error_prefix(err, "another of your jobs uses the directory with a count of %u: ",
                     sibling->striping.count);
    return status;
}

scast_status lease_decide(struct lease *lease, struct grant *grant, enum reply_code *code,
                          struct arena *arena, struct lease_table *table,
                          const struct lease_request *r, uint32_t user, scast_error *err)
{
    struct service_config *config = table->config;
    const struct policy *policy = &config->policy;
    const struct lease *sibling;
    struct advice alone;
    struct advice offered;
    TRY(check_directory(code, config, r, err));
    *code = REPLY_OVER_QUOTA;
    TRY(check_quota(&sibling, table, r->directory, user, err));
    scast_status status = decide_with_sibling(&alone, &offered, arena, config, r, sibling, err);
    *code = status == SCAST_OK || status == SCAST_ENOMEM ? REPLY_UNAVAILABLE : REPLY_NO_ADVICE;
    TRY(status);

    size_t most = offered.point_count;
    struct candidate_list candidates = {0, ARENA_NEW(arena, struct candidate_count, most)};
    const struct advice_point **points = ARENA_NEW(arena, const struct advice_point *, most);
    uint32_t *targets = r->is_placed ? ARENA_NEW(arena, uint32_t, policy->site.max_count) : NULL;
    TRY_MEMORY(!arena->failed, err);
    list_candidates(&candidates, points, &offered,
                    r->io_share > 0 ? r->io_share : policy->io_share);
    struct target_usage usage;
    const struct advice_point *point =
        points[sharing_choose(&usage, &config->sharing, &candidates, targets)];
    for (size_t i = 0; targets && i < usage.count; i++)
        targets[i] = policy->targets[targets[i]].id;

    /* Ids follow the clock, so that none is reused after a restart. */
    double now = clock_wall();
    *lease = (struct lease){.id = (uint64_t)larger(now * 1e3, (double)(table->last_id + 1)),
                            .user = user,
                            .granted = now,
                            .striping = sibling ? sibling->striping : point->striping,
                            .load = usage.load,
                            .sensitivity = usage.sensitivity,
                            .targets = targets,
                            .directory = r->directory ? r->directory : "",
                            .job = r->job ? r->job : ""};
    *grant = (struct grant){.lease = lease->id,
                            .seconds = policy->lease_seconds,
                            .is_shadow = policy->site.mode == MODE_SHADOW,
                            .striping = lease->striping,
                            .targets = targets,
                            .alone_count = alone.chosen->striping.count,
                            .mib_s = config->model->platform.runtime_only ? NAN : point->mib_s};
    memcpy(grant->origin, config->model->platform.origin, sizeof grant->origin);
    return SCAST_OK;
}

json_t *lease_json(const struct lease *l)
{
    return json_pack("{s:I, s:I, s:s, s:s, s:s, s:i, s:I, s:o, s:f}", "lease", (json_int_t)l->id,
                     "user", (json_int_t)l->user, "job", l->job, "directory", l->directory, "since",
                     time_shown(l->granted).text, "count", (int)l->striping.count, "stripe_size",
                     (json_int_t)l->striping.stripe_size, "targets",
                     targets_json(l->targets, l->striping.count), "load", l->load);
}
