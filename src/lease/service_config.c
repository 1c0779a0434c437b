#include "lease/service_config.h"

#include <stdlib.h>

#include "lease/measured_load.h"

/* Targets with this much more unleased load than the mean are kept together in the ring. */
static const double CROWDED_MARGIN = 0.1;

scast_status service_config_load(struct service_config *config, const char *config_path,
                                 const char *name, scast_error *err)
{
    struct policy *policy = &config->policy;
    TRY(policy_load(policy, &config->arena, config_path, name, err));
    config->names_targets = policy->target_count > 0;
    config->given_max_count = policy->site.max_count;
    if (*policy->site.model) {
        TRY(model_load(&config->model, policy->site.model, err));
        TRY(site_check_model(&policy->site, &config->model->platform, err));
        struct curve_set set = model_measured_curves(config->model);
        TRY_MEMORY(find_target_mib_s(&config->model_target_mib_s, &config->arena, &set), err);
    } else {
        TRY(model_by_rule(&config->model, (uint32_t)size_max(policy->target_count, 1), err));
    }
    if (config->model->platform.resource != RESOURCE_TARGETS)
        return FAIL(err, SCAST_EINPUT, "%s counts I/O nodes, and the service hands out targets",
                    shown(policy->site.model).text);
    return SCAST_OK;
}

void service_config_free(struct service_config *config)
{
    if (!config)
        return;
    model_free(config->model);
    arena_free(&config->live);
    arena_free(&config->arena);
    free(config);
}

/* If most targets seem down or full, monitoring is more likely cut off from them than right. They
 * are then not named to any job, but limit no job's count either. */
static scast_status open_targets(struct service_config *config, scast_error *err)
{
    struct policy *policy = &config->policy;
    uint32_t *servers = ARENA_NEW(&config->live, uint32_t, policy->target_count);
    bool *is_crowded = ARENA_NEW(&config->live, bool, policy->target_count);
    config->sound_ring = ARENA_NEW(&config->live, uint32_t, policy->target_count);
    TRY_MEMORY(servers && is_crowded && config->sound_ring, err);
    size_t closed = 0;
    double unleased = 0;
    config->up_count = config->sound_count = config->quiet_count = 0;
    for (size_t t = 0; t < policy->target_count; t++) {
        if (policy->targets[t].state != TARGET_UP)
            continue;
        config->up_count++;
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
        config->quiet_count +=
            !is_closed && !is_crowded[t] && config->measured[t].health == HEALTH_GOOD;
    }
    size_t turn = config->sharing.turn;
    TRY_MEMORY(sharing_new(&config->sharing, &config->live, servers, policy->target_count) &&
                   sharing_put_last(&config->sharing, &config->live, is_crowded),
               err);
    config->sharing.turn = turn;
    for (size_t i = 0; i < config->sharing.open_count; i++)
        if (config->measured[config->sharing.ring[i]].health == HEALTH_GOOD)
            config->sound_ring[config->sound_count++] = config->sharing.ring[i];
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

scast_status service_config_renew(struct service_config *config, const struct lease_table *table,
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
