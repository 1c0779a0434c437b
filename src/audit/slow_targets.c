#include "audit/slow_targets.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "diagnose/rules.h"

/* How often chance alone may name a target of a file system. */
static const double FALSE_ALARMS = 0.05;

struct sighting {
    struct sighting *next;
    struct phrase mount;
    struct symptom slow;
    size_t count;
    uint32_t *targets;
};

struct target_key {
    uint32_t mount, target;
};

struct witness_key {
    uint32_t tally, is_slow;
    int64_t user;
};

scast_status sightings_of_job(struct target_sightings *out, const struct job_profile *profile,
                              scast_error *err)
{
    const struct darshan_log *log = profile->log;
    out->user = log->user;
    out->start = smaller(larger(log->start, 0), 1e11);
    out->end = out->start + ceil(fmin(fmax(log->run_seconds, 0), 1e9));
    for (const struct file_group *g = profile->groups; g < profile->groups + profile->group_count;
         g++) {
        struct sighting seen = {.next = out->first};
        seen.targets = g->mount ? judged_targets(&seen.count, &out->arena, profile, g) : NULL;
        for (const struct symptom *symptom = g->symptoms; symptom; symptom = symptom->next)
            if (symptom->code == FINDING_SLOW_TARGET)
                seen.slow = *symptom;
        if (!g->mount || seen.count + seen.slow.target_count == 0)
            continue;
        text_copy(seen.mount.text, sizeof seen.mount.text, shown(g->mount->path).text);
        out->first = arena_copy(&out->arena, &seen, 1, sizeof seen);
    }
    TRY_MEMORY(!out->arena.failed, err);
    return SCAST_OK;
}

void tallies_init(struct target_tallies *t)
{
    *t = (struct target_tallies){.mounts.key_size = sizeof(struct phrase),
                                 .targets.key_size = sizeof(struct target_key),
                                 .users.key_size = sizeof(struct witness_key)};
}

void tallies_free(struct target_tallies *t)
{
    keyset_free(&t->mounts);
    keyset_free(&t->targets);
    keyset_free(&t->users);
    free(t->tallies);
    free(t->agreed);
    tallies_init(t);
}

/* `mount` is padded with zeros. NULL without memory. */
static struct target_tally *tally_of(struct target_tallies *t, const struct phrase *mount,
                                     uint32_t target)
{
    struct target_key key = {.target = target};
    size_t count = t->targets.count;
    uint32_t number;
    if (!array_reserve(&t->tallies, &t->capacity, count + 1, sizeof *t->tallies) ||
        !keyset_add(&t->mounts, mount, &key.mount) || !keyset_add(&t->targets, &key, &number))
        return NULL;
    if (number == count)
        t->tallies[number] =
            (struct target_tally){.mount = *mount, .target = target, .first = NAN, .last = NAN};
    return &t->tallies[number];
}

static bool add_user(struct target_tallies *t, struct target_tally *tally, bool is_slow,
                     int64_t user)
{
    struct witness_key key = {(uint32_t)(tally - t->tallies), is_slow, user};
    size_t count = t->users.count;
    uint32_t number;
    if (!keyset_add(&t->users, &key, &number))
        return false;
    (is_slow ? &tally->slow : &tally->able)->users += number == count;
    return true;
}

static bool add_job(struct target_tallies *t, struct target_tally *tally, bool is_slow,
                    const struct target_sightings *job)
{
    struct witnesses *witnesses = is_slow ? &tally->slow : &tally->able;
    witnesses->jobs += witnesses->last_job != t->jobs;
    witnesses->last_job = t->jobs;
    if (is_slow) {
        tally->first = fmin(tally->first, job->start);
        tally->last = fmax(tally->last, job->end);
    }
    return add_user(t, tally, is_slow, job->user);
}

bool tallies_add(struct target_tallies *t, const struct target_sightings *job)
{
    t->jobs++;
    for (const struct sighting *s = job->first; s; s = s->next)
        for (size_t i = 0; i < s->count + s->slow.target_count; i++) {
            bool is_slow = i >= s->count;
            struct target_tally *tally =
                tally_of(t, &s->mount, is_slow ? s->slow.targets[i - s->count] : s->targets[i]);
            if (!tally || !add_job(t, tally, false, job) ||
                (is_slow && !add_job(t, tally, true, job)))
                return false;
        }
    return true;
}

/* On a busy file system every target is slow now and then. So a target that most of its jobs found
 * healthy counts only if it was slow more often than the rate of the others can explain, by
 * Chernoff's bound on a Poisson count. */
static bool is_agreed(const struct target_tallies *t, size_t number)
{
    const struct target_key *keys = t->targets.keys;
    double slow = t->tallies[number].slow.jobs;
    double able = t->tallies[number].able.jobs;
    if (slow < 2)
        return false;
    double targets = 1;
    double others_slow = 0;
    double others_able = 0;
    for (size_t i = 0; i < t->targets.count; i++)
        if (i != number && keys[i].mount == keys[number].mount) {
            targets++;
            others_slow += t->tallies[i].slow.jobs;
            others_able += t->tallies[i].able.jobs;
        }
    if (2 * slow >= able || others_slow == 0)
        return true;
    double expected = able * others_slow / others_able;
    return slow > expected &&
           targets * exp(slow - expected - slow * log(slow / expected)) < FALSE_ALARMS;
}

static int by_mount_then_slow_jobs(const void *left, const void *right)
{
    const struct target_tally *a = left;
    const struct target_tally *b = right;
    int by_mount = strcmp(a->mount.text, b->mount.text);
    if (by_mount != 0)
        return by_mount;
    if (a->slow.jobs != b->slow.jobs)
        return a->slow.jobs > b->slow.jobs ? -1 : 1;
    return (a->target > b->target) - (a->target < b->target);
}

bool tallies_agree(struct target_tallies *t)
{
    size_t capacity = 0;
    for (size_t i = 0; i < t->targets.count; i++) {
        if (!is_agreed(t, i))
            continue;
        if (!array_reserve(&t->agreed, &capacity, t->agreed_count + 1, sizeof *t->agreed))
            return false;
        t->agreed[t->agreed_count++] = t->tallies[i];
    }
    if (t->agreed)
        qsort(t->agreed, t->agreed_count, sizeof *t->agreed, by_mount_then_slow_jobs);
    return true;
}

void tallies_anonymize(struct target_tallies *t)
{
    struct target_tally *agreed = t->agreed;
    size_t count = t->agreed_count;
    t->agreed = NULL;
    tallies_free(t);
    t->agreed = agreed;
    t->agreed_count = count;
    struct phrase mount = {""};
    for (size_t i = 0, number = 0; i < count; i++) {
        number += i == 0 || strcmp(mount.text, agreed[i].mount.text) != 0;
        mount = agreed[i].mount;
        agreed[i].mount = phrase_of("file-system-%zu", number);
    }
}

static json_t *json_counts(const struct target_tally *tally)
{
    return json_pack("{s:s, s:I, s:o, s:o}", "mount", tally->mount.text, "target",
                     (json_int_t)tally->target, "slow_jobs", json_exact(tally->slow.jobs), "jobs",
                     json_exact(tally->able.jobs));
}

json_t *json_agreed_targets(const struct target_tallies *t)
{
    json_t *list = json_array();
    for (size_t i = 0; i < t->agreed_count; i++) {
        const struct target_tally *tally = &t->agreed[i];
        json_t *row = json_counts(tally);
        row = json_with(row, "slow_users", json_exact((double)tally->slow.users));
        row = json_with(row, "users", json_exact((double)tally->able.users));
        row = json_with(row, "first", json_string(time_shown(tally->first).text));
        list = json_then(list, json_with(row, "last", json_string(time_shown(tally->last).text)));
    }
    return list;
}

static int by_tally_then_user(const void *left, const void *right, void *tallies)
{
    const struct witness_key *a = left;
    const struct witness_key *b = right;
    const struct target_tally *all = tallies;
    if (a->tally != b->tally)
        return by_mount_then_slow_jobs(&all[a->tally], &all[b->tally]);
    if (a->is_slow != b->is_slow)
        return a->is_slow ? 1 : -1;
    return (a->user > b->user) - (a->user < b->user);
}

static json_t *json_uids(const struct witness_key **next, size_t count)
{
    json_t *uids = json_array();
    for (size_t i = 0; i < count; i++)
        uids = json_then(uids, json_integer((*next)++->user));
    return uids;
}

json_t *json_tallies(const struct target_tallies *t)
{
    struct arena arena = {0};
    json_t *list = json_array();
    size_t count = t->users.count;
    struct witness_key *keys =
        count ? arena_copy(&arena, t->users.keys, count, sizeof *keys) : NULL;
    if (keys)
        qsort_r(keys, count, sizeof *keys, by_tally_then_user, t->tallies);
    for (const struct witness_key *next = keys; keys && next < keys + count;) {
        const struct target_tally *tally = &t->tallies[next->tally];
        json_t *row = json_with(json_counts(tally), "uids", json_uids(&next, tally->able.users));
        row = json_with(row, "slow_uids", json_uids(&next, tally->slow.users));
        row = json_with(row, "first", json_exact(tally->first));
        list = json_then(list, json_with(row, "last", json_exact(tally->last)));
    }
    return json_unless_failed(list, &arena);
}

static scast_status read_tally(struct target_tallies *t, const json_t *row, scast_error *err)
{
    double target = json_number_at(row, "target");
    double able = json_number_at(row, "jobs");
    double slow = json_number_at(row, "slow_jobs");
    if (!(target >= 0 && target <= UINT32_MAX && slow >= 0 && slow <= able && able < 1e15))
        return SCAST_EINPUT;
    struct phrase mount = {""};
    text_copy(mount.text, sizeof mount.text, shown(json_text_at(row, "mount")).text);
    struct target_tally *tally = tally_of(t, &mount, (uint32_t)target);
    TRY_MEMORY(tally, err);
    tally->able.jobs += able;
    tally->slow.jobs += slow;
    tally->first = fmin(tally->first, json_number_at(row, "first"));
    tally->last = fmax(tally->last, json_number_at(row, "last"));
    for (int is_slow = 0; is_slow <= 1; is_slow++) {
        const json_t *uids = json_object_get(row, is_slow ? "slow_uids" : "uids");
        for (size_t i = 0; i < json_array_size(uids); i++)
            TRY_MEMORY(add_user(t, tally, is_slow, json_integer_value(json_array_get(uids, i))),
                       err);
    }
    return SCAST_OK;
}

scast_status tallies_read(struct target_tallies *t, const json_t *list, scast_error *err)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        TRY(read_tally(t, json_array_get(list, i), err));
    return json_is_array(list) ? SCAST_OK : SCAST_EINPUT;
}
