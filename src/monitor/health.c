#include "monitor/health.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/stats.h"

/* A target is full below the first share of free space, and until it is above the second. */
static const double FULL_BELOW = 0.05;
static const double FULL_UNTIL = 0.07;

/* It is slow from the first slowness on, in SLOW_POLLS polls in a row, and down to the second. */
static const double SLOW_FROM = 3;
static const double SLOW_UNTIL = 1.5;
enum { SLOW_POLLS = 2, MIN_PEERS = 3, MOST_SLOW_ONE_IN = 4 };

/* A target that is avoided serves nothing, so it cannot show that it has recovered. */
static const double RETRY_SECONDS = 600;

/* Fewer calls say nothing of a target, and older ones nothing of today's peers. */
static const double MIN_CALLS = 8;
static const double PEER_SECONDS = 3600;

/* A target that serves this many times as much as its peers is busy, which explains its queue. */
static const double BUSY_FROM = 1.5;

/* Targets are the same if their indexes are, or without those their names. */
static int compare_identities(const void *left, const void *right)
{
    const struct target_load *a = *(const struct target_load *const *)left;
    const struct target_load *b = *(const struct target_load *const *)right;
    if (a->index != b->index || a->index != NO_TARGET)
        return (a->index > b->index) - (a->index < b->index);
    return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

struct target_finder {
    size_t count;
    struct target_load **sorted;
};

static struct target_finder finder_of(struct arena *arena, const struct load *load)
{
    size_t count = load ? load->target_count : 0;
    struct target_load **sorted = ARENA_NEW(arena, struct target_load *, count);
    if (!sorted)
        return (struct target_finder){0};
    for (size_t t = 0; t < count; t++)
        sorted[t] = &load->targets[t];
    qsort((void *)sorted, count, sizeof(struct target_load *), compare_identities);
    return (struct target_finder){count, sorted};
}

static struct target_load *find(struct target_finder finder, const struct target_load *like)
{
    struct target_load **found =
        finder.count ? (struct target_load **)bsearch((const void *)&like, (void *)finder.sorted,
                                                      finder.count, sizeof(struct target_load *),
                                                      compare_identities)
                     : NULL;
    return found ? *found : NULL;
}

/* The upper of the two in the middle. It sorts the values, of which there is at least one. */
static double upper_median(double *values, size_t count)
{
    sort_doubles(values, count);
    return values[count / 2];
}

static double usual_free_share(const struct targets *listed, double *scratch)
{
    size_t count = 0;
    for (size_t i = 0; i < listed->count; i++)
        if (listed->list[i].is_usable && listed->list[i].size > 0)
            scratch[count++] = listed->list[i].free / listed->list[i].size;
    return count ? upper_median(scratch, count) : 0;
}

/* Where all targets are nearly full, closing them helps no job. So a full one must also have less
 * than half of the usual room. */
static enum target_health listed_health(const struct target *target, double usual_share,
                                        const struct target_load *before)
{
    double limit = before && before->health == HEALTH_FULL ? FULL_UNTIL : FULL_BELOW;
    if (!target->is_usable)
        return HEALTH_DOWN;
    return target->size > 0 && target->free / target->size < smaller(limit, usual_share / 2)
               ? HEALTH_FULL
               : HEALTH_GOOD;
}

static void take_sources_space(struct load *load, struct target_finder former, double *scratch)
{
    struct target_load *end = load->targets + load->target_count;
    size_t count = 0;
    for (const struct target_load *t = load->targets; t < end; t++)
        if (t->health != HEALTH_DOWN && t->size > 0)
            scratch[count++] = t->free / t->size;
    double usual_share = count ? upper_median(scratch, count) : 0;
    for (struct target_load *t = load->targets; t < end; t++) {
        struct target space = {.is_usable = true, .size = t->size, .free = t->free};
        if (t->health == HEALTH_GOOD)
            t->health = listed_health(&space, usual_share, find(former, t));
    }
}

static void take_listing(struct load *load, struct arena *arena, struct target_finder former,
                         const struct targets *listed, double *scratch)
{
    struct target_load *all =
        ARENA_NEW(arena, struct target_load, load->target_count + listed->count);
    if (!all)
        return;
    if (load->target_count)
        memcpy(all, load->targets, load->target_count * sizeof *all);
    load->targets = all;
    struct target_finder measured = finder_of(arena, load);
    double usual_share = usual_free_share(listed, scratch);
    for (const struct target *l = listed->list; l < listed->list + listed->count; l++) {
        struct target_load unseen = {
            .index = l->id, .calls = {NAN, NAN}, .busy_seconds = {NAN, NAN}, .peak_mib_s = NAN};
        struct target_load *t = find(measured, &unseen);
        const struct target_load *before = find(former, &unseen);
        if (!t) {
            unseen.name =
                before ? arena_text(arena, before->name) : arena_format(arena, "%u", l->id);
            t = &all[load->target_count++];
            *t = unseen;
        }
        enum target_health health = listed_health(l, usual_share, before);
        t->health = health > t->health ? health : t->health;
        t->is_listed = true;
        t->server = *l->server ? arena_text(arena, shown(l->server).text) : NULL;
    }
}

/* Adds the span to what was served before, of which only MIN_CALLS calls' worth is kept. So a
 * quiet target is judged over several polls, and a lively one by the last. */
static void add_span(struct target_load *t, const struct load *load)
{
    double all_busy = fmax(t->busy_seconds[0], 0) + fmax(t->busy_seconds[1], 0);
    for (size_t op = 0; op < 2 && load->seconds > 0; op++) {
        struct served *s = &t->served[op];
        bool has_served = t->calls[op] > 0 && t->busy_seconds[op] > 0 && t->mib_s[op] > 0;
        if (!has_served)
            continue;
        double kept = s->calls > 0 ? smaller(MIN_CALLS / s->calls, 1) : 0;
        *s = (struct served){.mib = kept * s->mib + t->mib_s[op] * load->seconds,
                             .calls = kept * s->calls + t->calls[op],
                             .seconds = kept * s->seconds + load->seconds,
                             .busy = kept * s->busy + t->busy_seconds[op],
                             .active = kept * s->active +
                                       t->busy_seconds[op] * smaller(load->seconds / all_busy, 1)};
        t->served_at = load->time;
    }
}

static void remember(struct target_load *t, const struct target_load *before,
                     const struct load *load)
{
    static const struct target_load NEW = {.peak_mib_s = NAN};
    before = before ? before : &NEW;
    bool is_recent = load->time - before->served_at < PEER_SECONDS;
    double mib_s = both_operations(t->mib_s);
    t->peak_mib_s = fmax(before->peak_mib_s, mib_s > 0 ? mib_s : NAN);
    memcpy(t->served, is_recent ? before->served : NEW.served, sizeof t->served);
    t->served_at = before->served_at;
    t->slow_at = before->slow_at;
    t->slow_polls = before->slow_polls;
    t->slowness = before->slow_polls >= SLOW_POLLS ? before->slowness : NAN;
    add_span(t, load);
}

/* Each is taken both for a byte and for a call, as targets may get requests of different sizes. */
enum measure { BUSY_TIME, ACTIVE_TIME, ELAPSED_TIME, MEASURES };

struct usual_times {
    double per_mib[MEASURES], per_call[MEASURES]; /* 0 if too few targets served the operation */
};

static double time_of(const struct served *s, enum measure measure)
{
    return measure == BUSY_TIME ? s->busy : measure == ACTIVE_TIME ? s->active : s->seconds;
}

static struct usual_times usual_times_of(const struct load *load, size_t op, bool only_listed,
                                         double *scratch)
{
    struct usual_times usual = {0};
    for (size_t k = 0; k < 2 * (size_t)MEASURES; k++) {
        size_t count = 0;
        bool is_per_call = k % 2;
        enum measure measure = (enum measure)(k / 2);
        for (const struct target_load *t = load->targets; t < load->targets + load->target_count;
             t++) {
            const struct served *s = &t->served[op];
            if (s->calls >= MIN_CALLS && s->mib > 0 && (t->is_listed || !only_listed))
                scratch[count++] = time_of(s, measure) / (is_per_call ? s->calls : s->mib);
        }
        if (count > MIN_PEERS)
            (is_per_call ? usual.per_call : usual.per_mib)[measure] = upper_median(scratch, count);
    }
    return usual;
}

/* The time that the target took, over the longest that its peers would take for those bytes or for
 * those calls. NAN if it served too little of what they serve. */
static double time_ratio(const struct target_load *t, const struct usual_times usual[2],
                         enum measure measure)
{
    double taken = 0;
    double expected = 0;
    for (size_t op = 0; op < 2; op++) {
        const struct served *s = &t->served[op];
        if (!(t->calls[op] > 0) || s->calls < MIN_CALLS || usual[op].per_mib[measure] <= 0)
            continue;
        taken += time_of(s, measure);
        expected +=
            larger(s->mib * usual[op].per_mib[measure], s->calls * usual[op].per_call[measure]);
    }
    return expected > 0 ? taken / expected : NAN;
}

/* A queue makes the calls of a sound target long, and a target with one call at a time serves
 * little while it is active. Only a slow one does badly by both measures. For the same reason it
 * has recovered only if it does well by both, since its peers may have queues now. NAN if the poll
 * shows neither. */
static double slowness_of(const struct target_load *t, const struct usual_times usual[2])
{
    double busy = time_ratio(t, usual, BUSY_TIME);
    double active = time_ratio(t, usual, ACTIVE_TIME);
    double slowness = fmin(busy, active);
    if (slowness < SLOW_UNTIL)
        return t->slow_polls >= SLOW_POLLS && fmax(busy, active) >= SLOW_UNTIL ? NAN : slowness;
    return time_ratio(t, usual, ELAPSED_TIME) * BUSY_FROM < 1 ? NAN : slowness;
}

static void follow_slowness(struct target_load *t, double slowness, double now)
{
    bool was_slow = t->slow_polls >= SLOW_POLLS;
    if (!isnan(slowness))
        t->slowness = slowness;
    if (slowness >= (was_slow ? SLOW_UNTIL : SLOW_FROM)) {
        t->slow_polls = was_slow ? SLOW_POLLS : t->slow_polls + 1;
        t->slow_at = now;
    } else if (!isnan(slowness) || now - t->slow_at > PEER_SECONDS) {
        t->slow_polls = 0;
    } else if (was_slow && now - t->slow_at > RETRY_SECONDS) {
        t->slow_polls = SLOW_POLLS - 1; /* so one more slow poll closes it again */
        t->slowness = NAN;
    }
}

/* Jobs lose more from crowding on few targets than from a slow one, so only the slowest count. */
static void mark_slowest(struct load *load)
{
    struct target_load *end = load->targets + load->target_count;
    size_t open = 0;
    for (const struct target_load *t = load->targets; t < end; t++)
        open += t->health == HEALTH_GOOD;
    for (size_t marked = 0; marked < open / MOST_SLOW_ONE_IN; marked++) {
        struct target_load *slowest = NULL;
        for (struct target_load *t = load->targets; t < end; t++)
            if (t->health == HEALTH_GOOD && t->slow_polls >= SLOW_POLLS &&
                (!slowest || t->slowness > slowest->slowness))
                slowest = t;
        if (!slowest)
            return;
        slowest->health = HEALTH_SLOW;
    }
}

scast_status health_judge(struct load *load, struct arena *arena, const struct load *former,
                          const struct targets *listed, scast_error *err)
{
    bool has_listing = listed && listed->count > 0;
    struct target_finder before = finder_of(arena, former);
    double *scratch = ARENA_NEW(arena, double, load->target_count + (listed ? listed->count : 0));
    TRY_MEMORY(!arena->failed, err);
    for (struct target_load *t = load->targets; t < load->targets + load->target_count; t++)
        t->health = t->health == HEALTH_SLOW ? HEALTH_GOOD : t->health;
    take_sources_space(load, before, scratch);
    if (has_listing)
        take_listing(load, arena, before, listed, scratch);
    TRY_MEMORY(!arena->failed, err);
    for (struct target_load *t = load->targets; t < load->targets + load->target_count; t++)
        remember(t, find(before, t), load);

    /* Targets outside the listing belong to another pool, which may have other disks. */
    struct usual_times usual[2];
    for (size_t op = 0; op < 2; op++)
        usual[op] = usual_times_of(load, op, has_listing, scratch);
    for (struct target_load *t = load->targets; t < load->targets + load->target_count; t++) {
        bool is_judged = t->served_at == load->time && (t->is_listed || !has_listing);
        follow_slowness(t, is_judged ? slowness_of(t, usual) : NAN, load->time);
    }
    mark_slowest(load);
    return SCAST_OK;
}
