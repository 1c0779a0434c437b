#include "site/policy.h"

#include <stdlib.h>
#include <string.h>

#include "base/ini.h"
#include "base/keyset.h"
#include "base/units.h"

struct policy_reading {
    struct policy *policy;
    struct keyset servers;
    bool has_targets; /* the second pass, which takes what refers to them */
};

const char *target_state_name(enum target_state state)
{
    static const char *const names[] = {"up", "full", "down"};
    return names[state];
}

static int compare_targets(const void *left, const void *right)
{
    uint32_t a = ((const struct policy_target *)left)->id;
    uint32_t b = ((const struct policy_target *)right)->id;
    return (a > b) - (a < b);
}

size_t policy_find_target(const struct policy *policy, uint32_t id)
{
    const struct policy_target *found =
        bsearch(&(struct policy_target){.id = id}, policy->targets, policy->target_count,
                sizeof *policy->targets, compare_targets);
    return found ? (size_t)(found - policy->targets) : SIZE_MAX;
}

/* Without a server's name, each target has one of its own. */
static scast_status add_target(struct policy_reading *r, uint32_t id, const char *server,
                               scast_error *err)
{
    struct policy *p = r->policy;
    char key[NAME_SIZE] = "";
    text_append(key, sizeof key, "%s", server ? server : phrase_of("\n%u", id).text);
    if (p->target_count == MAX_POLICY_TARGETS)
        return FAIL(err, SCAST_ELIMIT, "the limit is %d targets", MAX_POLICY_TARGETS);
    struct policy_target *target = &p->targets[p->target_count++];
    target->id = id;
    return keyset_add(&r->servers, key, &target->server) ? SCAST_OK : FAIL_MEMORY(err);
}

static scast_status close_target(struct policy *p, uint32_t id, enum target_state state,
                                 scast_error *err)
{
    size_t at = policy_find_target(p, id);
    if (p->target_count == 0 && p->closed_count < MAX_POLICY_TARGETS) {
        p->closed[p->closed_count++] = (struct policy_target){.id = id, .state = state};
        return SCAST_OK;
    }
    if (at == SIZE_MAX)
        return FAIL(err, SCAST_EINPUT, "%u is not among the targets", id);
    p->targets[at].state = state > p->targets[at].state ? state : p->targets[at].state;
    return SCAST_OK;
}

/* Such as "0-3, 8 on oss1". */
static scast_status take_list(struct policy_reading *r, enum target_state state, const char *value,
                              scast_error *err)
{
    const char *on = state == TARGET_UP ? strstr(value, " on ") : NULL;
    const char *server = on ? on + 3 + strspn(on + 3, " ") : NULL;
    if (server && (strchr(server, ',') || strstr(server, " on ")))
        return FAIL(err, SCAST_EINPUT, "give each server a line of its own");
    struct phrase list = phrase_of("%.*s", (int)(on ? (size_t)(on - value) : strlen(value)), value);
    for (const char *rest = list.text; *rest;) {
        struct whole_range range;
        if (!range_parse(&range, text_next_item(&rest).text, UINT32_MAX - 1))
            return FAIL(err, SCAST_EINPUT, "write numbers and ranges, such as 0-3, 8%s",
                        state == TARGET_UP ? " on oss1" : "");
        for (uint32_t id = (uint32_t)range.first; id <= range.last; id++)
            TRY(state == TARGET_UP ? add_target(r, id, server, err)
                                   : close_target(r->policy, id, state, err));
    }
    return SCAST_OK;
}

static scast_status take_entry(void *context, const char *section, const char *key,
                               const char *value, scast_error *err)
{
    struct policy_reading *r = context;
    struct policy *p = r->policy;
    if (strcmp(section, p->site.name) != 0 || (strcmp(key, "targets") == 0) == r->has_targets)
        return SCAST_OK;
    if (word_in(key, "targets full down"))
        return take_list(r,
                         *key == 't'   ? TARGET_UP
                         : *key == 'f' ? TARGET_FULL
                                       : TARGET_DOWN,
                         value, err);
    if (strcmp(key, "max_leases_per_user") == 0) {
        double quota;
        if (!whole_parse(&quota, value, 1, MAX_LEASES))
            return FAIL(err, SCAST_EINPUT, "it is a whole number from 1 to %d", MAX_LEASES);
        p->quota = (size_t)quota;
    }
    if (strcmp(key, "lease_time") == 0 &&
        (!quantity_parse(&p->lease_seconds, QUANTITY_TIME, value) || p->lease_seconds < 1 ||
         p->lease_seconds > 86400))
        return FAIL(err, SCAST_EINPUT, "it is a time from 1s to 24h, such as 2min");
    if (strcmp(key, "io_share") == 0 && (!share_parse(&p->io_share, value) || p->io_share == 0))
        return FAIL(err, SCAST_EINPUT, "it is a share between 0 and 1, such as 0.1");
    return SCAST_OK;
}

static scast_status read_twice(struct policy_reading *r, const char *path, scast_error *err)
{
    struct policy *p = r->policy;
    TRY(ini_read_file(path, take_entry, NULL, r, err));
    if (p->target_count == 0 && !*p->site.monitor_state)
        return FAIL(err, SCAST_EINPUT, "[%s] needs a line such as 'targets = 0-15'",
                    shown(p->site.name).text);
    qsort(p->targets, p->target_count, sizeof *p->targets, compare_targets);
    for (size_t t = 1; t < p->target_count; t++)
        if (p->targets[t].id == p->targets[t - 1].id)
            return FAIL(err, SCAST_EINPUT, "target %u is listed twice", p->targets[t].id);

    r->has_targets = true;
    return ini_read_file(path, take_entry, NULL, r, err);
}

scast_status policy_load(struct policy *out, struct arena *arena, const char *config_path,
                         const char *name, scast_error *err)
{
    *out = (struct policy){.targets = ARENA_NEW(arena, struct policy_target, MAX_POLICY_TARGETS),
                           .quota = 1000,
                           .lease_seconds = 120,
                           .io_share = 0.1};
    out->closed = out->targets; /* only one of the two has any */
    TRY_MEMORY(out->targets, err);
    TRY(site_find(&out->site, config_path, name, NULL, false, err));
    if (!*out->site.name) /* this says which sections there are */
        TRY(site_find(&out->site, config_path, name, NULL, true, err));
    struct policy_reading reading = {.policy = out, .servers = {.key_size = NAME_SIZE}};
    scast_status status = read_twice(&reading, config_path, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(config_path).text);
    keyset_free(&reading.servers);
    return status;
}
