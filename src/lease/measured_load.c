#include "lease/measured_load.h"

#include <stdlib.h>
#include <string.h>

#include "base/keyset.h"
#include "monitor/job_index.h"

/* The model of contention has no answer for a target that is never free. */
static const double MAX_UNLEASED = 0.98;

static int compare_indexes(const void *left, const void *right)
{
    uint32_t a = ((const struct target_load *)left)->index;
    uint32_t b = ((const struct target_load *)right)->index;
    return (a > b) - (a < b);
}

/* A source knows no pools, and also names targets that hold no files. So the driver's list comes
 * first, and a pool has no targets without it. */
scast_status targets_of_load(struct policy *policy, struct arena *arena, const struct load *load,
                             scast_error *err)
{
    size_t count = load ? load->target_count : 0;
    struct target_load *sorted = ARENA_NEW(arena, struct target_load, count);
    policy->targets = ARENA_NEW(arena, struct policy_target, count);
    policy->target_count = 0;
    TRY_MEMORY(sorted && policy->targets, err);
    bool needs_listing = *policy->site.origin[ORIGIN_POOL];
    for (size_t t = 0; t < count; t++) {
        sorted[t] = load->targets[t];
        needs_listing |= sorted[t].is_listed;
    }
    qsort(sorted, count, sizeof *sorted, compare_indexes);
    struct keyset servers = {.key_size = sizeof(uint64_t)};
    bool has_memory = true;
    for (const struct target_load *t = sorted; t < sorted + count && has_memory; t++) {
        struct policy_target *next = &policy->targets[policy->target_count];
        if (t->index == NO_TARGET || (needs_listing && !t->is_listed) ||
            (policy->target_count > 0 && next[-1].id == t->index) ||
            policy->target_count == MAX_POLICY_TARGETS)
            continue;
        uint64_t server = t->server ? hash_bytes(t->server, strlen(t->server)) : t->index;
        next->id = t->index;
        has_memory = keyset_add(&servers, &server, &next->server);
        policy->target_count++;
    }
    keyset_free(&servers);
    for (const struct policy_target *c = policy->closed; c < policy->closed + policy->closed_count;
         c++) {
        size_t t = policy_find_target(policy, c->id);
        if (t != SIZE_MAX && c->state > policy->targets[t].state)
            policy->targets[t].state = c->state;
    }
    return has_memory ? SCAST_OK : FAIL_MEMORY(err);
}

/* Takes off the measured load what the leases already stand for. All amounts are shares of a
 * target's capacity, as a lease's load is. */
struct matching {
    const struct policy *policy;
    const struct load *load;
    struct measured_target *targets;
    struct job_index jobs;
    size_t *places;  /* of the load's targets in the policy; or SIZE_MAX */
    double *entries; /* what is left of each entry of a job */
    double *allowed; /* scratch space: what one lease may still explain on each target */
    double unplaced_load, unplaced_sum; /* of leases with unknown targets: on one, and on all */
};

static size_t place_of_entry(const struct matching *e, size_t entry)
{
    uint32_t target = e->load->jobs[entry].target;
    return target == NO_TARGET ? SIZE_MAX : e->places[target];
}

static void allow(struct matching *e, const struct lease *lease, size_t first, double load)
{
    for (size_t i = 0; lease->booking.targets && i < lease->booking.count; i++) {
        size_t t = policy_find_target(e->policy, lease->booking.targets[i]);
        if (t != SIZE_MAX)
            e->allowed[t] = load;
    }
    for (size_t j = first; !lease->booking.targets && j != NO_ENTRY; j = e->jobs.next[j])
        if (place_of_entry(e, j) != SIZE_MAX)
            e->allowed[place_of_entry(e, j)] = load;
}

/* A lease explains no more than it books. So what a job does beyond its prediction counts, and
 * nobody can hide a job's load by claiming its id. One that has ended explains all that it did. */
static void explain_by_id(struct matching *e, const struct lease *lease, size_t first)
{
    double load = lease->ended > 0 ? 1 : lease->load;
    double left = load * lease->booking.count;
    allow(e, lease, first, load);
    for (size_t j = first; j != NO_ENTRY; j = e->jobs.next[j]) {
        size_t t = place_of_entry(e, j);
        int64_t user = e->load->jobs[j].user;
        if (t == SIZE_MAX || (user != NO_USER && user != lease->user))
            continue;
        double part = smaller(smaller(e->entries[j], e->allowed[t]), left);
        e->entries[j] -= part;
        e->allowed[t] -= part;
        e->targets[t].unleased -= part;
        left -= part;
    }
    allow(e, lease, first, 0);
}

/* Only for the part of the span in which it was out, so a new lease explains nothing. */
static void explain_by_amount(struct matching *e, const struct lease *lease)
{
    const struct load *l = e->load;
    double end = lease->ended > 0 ? smaller(lease->ended, l->time) : l->time;
    double seconds = end - larger(lease->granted, l->time - l->seconds);
    if (seconds <= 0)
        return;
    double load = lease->load * seconds / l->seconds;
    if (!lease->booking.targets) {
        e->unplaced_load += load;
        e->unplaced_sum += load * lease->booking.count;
    }
    for (size_t i = 0; lease->booking.targets && i < lease->booking.count; i++) {
        size_t t = policy_find_target(e->policy, lease->booking.targets[i]);
        if (t != SIZE_MAX)
            e->targets[t].unleased -= load;
    }
}

static const struct lease *lease_at(const struct lease_table *table, size_t i)
{
    return i < table->count ? &table->leases[i] : &table->ended[i - table->count];
}

static void explain(struct matching *e, const struct lease_table *table)
{
    /* Where the source uses the leases' ids, a job that it does not list is idle. */
    size_t count = table->count + table->ended_count;
    bool shares_ids = false;
    for (size_t i = 0; i < count && !shares_ids; i++)
        shares_ids = job_index_first(&e->jobs, lease_at(table, i)->job) != NO_ENTRY;
    for (size_t i = 0; i < count; i++) {
        const struct lease *lease = lease_at(table, i);
        size_t first = job_index_first(&e->jobs, lease->job);
        if (first != NO_ENTRY)
            explain_by_id(e, lease, first);
        else if (!shares_ids || !*lease->job)
            explain_by_amount(e, lease);
    }
    double sum = 0;
    for (size_t t = 0; t < e->policy->target_count; t++)
        sum += larger(e->targets[t].unleased, 0);
    double share = sum > 0 ? smaller(e->unplaced_sum / sum, 1) : 0;
    for (size_t t = 0; t < e->policy->target_count; t++) {
        double load = larger(e->targets[t].unleased, 0);
        e->targets[t].unleased =
            smaller(load - smaller(load * share, e->unplaced_load), MAX_UNLEASED);
    }
}

/* By what it last served, since a poll without news has no service times. */
static bool is_never_idle(const struct target_load *target)
{
    double active = 0;
    for (const struct served *s = target->served; s < target->served + 2; s++)
        active += s->seconds > 0 ? s->active / s->seconds : 0;
    return active > 0.95;
}

/* A target that was never pressed has a low peak, so all are taken to match the best. The model's
 * figure stands in until the best is seen to be pressed: near its peak, and never without a call.
 */
static double capacity_of(const struct matching *e, double model_mib_s)
{
    double peak = 1;
    double pressed = 0;
    for (size_t t = 0; t < e->load->target_count; t++) {
        const struct target_load *target = &e->load->targets[t];
        if (e->places[t] == SIZE_MAX)
            continue;
        peak = fmax(peak, target->peak_mib_s);
        if (is_never_idle(target))
            pressed = larger(pressed, both_operations(target->mib_s));
    }
    return 2 * pressed >= peak ? peak : larger(peak, model_mib_s);
}

scast_status measure_targets(struct service_config *config, const struct lease_table *table,
                             scast_error *err)
{
    const struct policy *policy = &config->policy;
    const struct load *load = table->load;
    struct arena *arena = &config->live;
    config->measured = ARENA_NEW(arena, struct measured_target, policy->target_count);
    TRY_MEMORY(config->measured, err);
    for (size_t t = 0; t < policy->target_count; t++)
        config->measured[t].mib_s = NAN;
    if (!table->is_load_fresh)
        return SCAST_OK;
    struct matching e = {.policy = policy,
                         .load = load,
                         .targets = config->measured,
                         .places = ARENA_NEW(arena, size_t, load->target_count),
                         .entries = ARENA_NEW(arena, double, load->job_count),
                         .allowed = ARENA_NEW(arena, double, policy->target_count)};
    TRY_MEMORY(e.places && e.entries && e.allowed && job_index_build(&e.jobs, arena, load), err);

    for (size_t t = 0; t < load->target_count; t++)
        e.places[t] = policy_find_target(policy, load->targets[t].index);
    double capacity = capacity_of(&e, config->model_target_mib_s);
    for (size_t t = 0; t < load->target_count; t++) {
        double mib_s = both_operations(load->targets[t].mib_s);
        if (e.places[t] != SIZE_MAX)
            config->measured[e.places[t]] = (struct measured_target){
                .health = load->targets[t].health, .mib_s = mib_s, .unleased = mib_s / capacity};
    }
    for (size_t j = 0; j < load->job_count; j++)
        e.entries[j] = both_operations(load->jobs[j].mib_s) / capacity;
    explain(&e, table);
    return SCAST_OK;
}

const char *state_of_target(const struct service_config *config, size_t target)
{
    enum target_state state = config->policy.targets[target].state;
    return state != TARGET_UP ? target_state_name(state)
                              : health_name(config->measured[target].health);
}

double leased_load(const struct service_config *config, size_t target)
{
    const struct measured_target *measured = &config->measured[target];
    bool is_open =
        config->policy.targets[target].state == TARGET_UP && measured->health < HEALTH_FULL;
    double load = config->sharing.targets[target].load - measured->unleased +
                  (is_open ? config->sharing.unplaced.load : 0);
    return larger(round(load * 1e9) / 1e9, 0); /* without the error of subtracting */
}
