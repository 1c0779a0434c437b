#include "allocate/sharing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/stats.h"
#include "learn/vector.h"

/* With this many jobs waiting, a target is next to never idle. */
static const float LONG_QUEUE = 2;

/* Jobs that started together meet more often than their loads say, so a target with many is worse
 * than it looks. This steers the choice of targets, and not that of the count. */
static const float COINCIDENCE_PENALTY = 0.005F;

/* The model is too rough to tell a smaller saving from none. */
static const double LEAST_SAVING = 0.05;

/* A job's bursts are taken to last in proportion to its duty. Waiting for another's costs this many
 * times what that gives, because periods differ, and because bursts run into each other. */
static const double BURST_WEIGHT = 2.5;

/* However brief its bursts, a job is never stopped altogether. This bounds what it suffers. */
static const double LEAST_DUTY = 0.02;

/* A job that fills fewer targets suffers less from bursts, but mostly passes its waiting on to
 * others. So only this share of their cost counts in the choice of the count. */
static const float BURSTS_IN_COUNT = 0.2F;

/* A smaller load is only the rounding error left by jobs that were removed. */
static const double NO_LOAD = 1e-7;

enum { LANES = 8 };
enum choice { OF_TARGETS, OF_COUNT, CHOICES };

/* What a job's cost on a target depends on. Every choice works it out for all targets, so these
 * are laid out for vector instructions. The entry after the last target is that of `unplaced`. */
struct cost_terms {
    float queue[LANES];    /* the mean number of active jobs, as each delays the others */
    float pressure[LANES]; /* how fast the sum of their slowdowns grows with further load */
    float squared_load[LANES], sensitivity[LANES], burst_sensitivity[LANES];
    /* The roots of the means of 1 / count, and of the count. */
    float root_narrowness[LANES], root_width[LANES];
    float cost[CHOICES][LANES]; /* for the job that is being placed */
};

/* The upper quartile over the patterns: many cannot fill a target, and a cache served the best. A
 * file for each process reaches more targets than its count, so it counts only if all are such. */
bool find_target_mib_s(double *out, struct arena *arena, const struct curve_set *set)
{
    *out = 0;
    if (set->count == 0 || set->platform->runtime_only ||
        set->platform->resource != RESOURCE_TARGETS)
        return true;
    double *each = ARENA_NEW(arena, double, set->count);
    if (!each)
        return false;
    size_t count = 0;
    for (int takes_all = 0; count == 0; takes_all++)
        for (const struct curve *c = set->curves; c < set->curves + set->count; c++)
            if (takes_all || c->pattern.value[FEATURE_FILESTRATEGY] != FILE_PER_PROCESS ||
                c->pattern.value[FEATURE_PROCS] == 1)
                each[count++] = c->points->mib_s / larger(c->points->striping.count, 1);
    *out = quartiles_of(each, count).upper;
    return true;
}

double demand_of(double mib_s, uint32_t count, double target_mib_s)
{
    return mib_s < count * target_mib_s ? mib_s / (count * target_mib_s) : 1;
}

struct candidate_count candidate_of(const struct advice_point *p, double target_mib_s)
{
    return (struct candidate_count){.count = p->striping.count,
                                    .time = is_known(p->mib_s) ? 1 / p->mib_s : 1,
                                    .demand = demand_of(p->mib_s, p->striping.count, target_mib_s),
                                    .doubt = p->doubt};
}

void candidates_normalize(struct candidate_list *candidates, size_t known, double io_share)
{
    double fastest = INFINITY;
    for (size_t k = 0; k < candidates->count; k++)
        fastest = smaller(fastest, candidates->items[k].time * (1 + candidates->items[k].doubt));
    double known_time = candidates->items[known].time;
    for (struct candidate_count *o = candidates->items; o < candidates->items + candidates->count;
         o++) {
        double busy = io_share * o->time / known_time;
        o->duty = busy / (1 - io_share + busy);
        o->time *= (1 + o->doubt) / fastest;
    }
}

/* A job that cannot fill its targets has few requests in flight. It then delays others little, and
 * all but stands still until their bursts end. The shorter its own, the more that slows it. */
struct target_usage usage_of_candidate(const struct candidate_count *c, uint32_t *targets)
{
    double sensitivity = c->time / c->count;
    double standstill = 1 - c->demand * c->demand;
    return (struct target_usage){.count = c->count,
                                 .load = c->duty * c->demand,
                                 .sensitivity = sensitivity,
                                 .burst_sensitivity = sensitivity * standstill * BURST_WEIGHT /
                                                      (c->duty + LEAST_DUTY),
                                 .targets = targets};
}

struct ring_place {
    double position; /* of the target among its server's, from 0 to 1 */
    uint32_t server, target;
};

static int compare_places(const void *left, const void *right)
{
    const struct ring_place *a = left;
    const struct ring_place *b = right;
    return a->position != b->position ? (a->position > b->position) - (a->position < b->position)
                                      : (a->server > b->server) - (a->server < b->server);
}

bool sharing_new(struct sharing *out, struct arena *arena, const uint32_t *servers, size_t count)
{
    *out = (struct sharing){.target_count = count,
                            .targets = ARENA_NEW(arena, struct contention, count),
                            .ring = ARENA_NEW(arena, uint32_t, count),
                            .terms = ARENA_NEW(arena, struct cost_terms, count / LANES + 1)};
    struct ring_place *places = ARENA_NEW(arena, struct ring_place, count);
    double *sizes = ARENA_NEW(arena, double, count);
    if (arena->failed)
        return false;
    for (uint32_t t = 0; t < count; t++)
        if (servers[t] != CLOSED_TARGET)
            places[out->open_count++] = (struct ring_place){
                .position = sizes[servers[t]]++ + 0.5, .server = servers[t], .target = t};
    for (size_t i = 0; i < out->open_count; i++)
        places[i].position /= sizes[places[i].server];
    qsort(places, out->open_count, sizeof *places, compare_places);
    for (size_t i = 0; i < out->open_count; i++)
        out->ring[i] = places[i].target;
    return true;
}

void sharing_clear(struct sharing *s)
{
    for (size_t t = 0; t < s->target_count; t++)
        s->targets[t] = (struct contention){0};
    s->unplaced = (struct contention){0};
    s->has_placed = false;
    memset(s->terms, 0, (s->target_count / LANES + 1) * sizeof *s->terms);
}

bool sharing_narrow(struct sharing *out, struct arena *arena, const struct sharing *s,
                    const bool *allowed)
{
    *out = *s;
    out->open_count = 0;
    out->ring = ARENA_NEW(arena, uint32_t, s->target_count);
    for (size_t i = 0; out->ring && i < s->open_count; i++)
        if (allowed[s->ring[i]])
            out->ring[out->open_count++] = s->ring[i];
    return out->ring != NULL;
}

bool sharing_put_last(struct sharing *s, struct arena *arena, const bool *is_marked)
{
    uint32_t *ring = ARENA_NEW(arena, uint32_t, s->target_count);
    if (!ring)
        return false;
    size_t count = 0;
    for (int marked = 0; marked < 2; marked++)
        for (size_t i = 0; i < s->open_count; i++)
            if (is_marked[s->ring[i]] == marked)
                ring[count++] = s->ring[i];
    s->ring = ring;
    return true;
}

/* Schweitzer's approximation of mean value analysis, solved for jobs that are alike. */
static double queue_of(double jobs, double duty)
{
    double load = larger(jobs, 0) * duty;
    double others = jobs > 1 ? (jobs - 1) / jobs : 0;
    double slack = 1 - load * others;
    return 2 * load / (slack + sqrt(slack * slack + 4 * duty * others * load));
}

/* The jobs are treated as identical ones that have the same sum of loads and of squared loads. */
static void derive_terms(struct cost_terms *terms, size_t i, const struct contention *c)
{
    bool is_idle = c->load < NO_LOAD || c->squared_load < NO_LOAD * NO_LOAD;
    terms->sensitivity[i] = (float)c->sensitivity;
    if (is_idle) {
        terms->queue[i] = terms->pressure[i] = 0;
        terms->squared_load[i] = terms->burst_sensitivity[i] = 0;
        return;
    }
    double duty = c->squared_load / c->load;
    double jobs = c->load / duty;
    double queue = queue_of(jobs, duty);
    terms->queue[i] = (float)queue;
    terms->pressure[i] =
        (float)(c->sensitivity * (jobs > 1 ? (queue - queue_of(jobs - 1, duty)) / duty : 1));
    terms->squared_load[i] = (float)c->squared_load;
    terms->burst_sensitivity[i] = (float)c->burst_sensitivity;
    terms->root_narrowness[i] = (float)sqrt(larger(c->load_per_count, 0) / c->load);
    terms->root_width[i] =
        (float)sqrt(larger(c->sensitivity_times_count, 0) / larger(c->sensitivity, NO_LOAD));
}

/* A `target` of target_count stands for `unplaced`. */
static void add_usage(struct sharing *s, size_t target, const struct target_usage *u, double share)
{
    struct contention *c = target < s->target_count ? &s->targets[target] : &s->unplaced;
    s->has_placed |= target < s->target_count;
    c->load += share * u->load;
    c->squared_load += share * u->load * u->load;
    c->sensitivity += share * u->sensitivity;
    c->burst_sensitivity += share * u->burst_sensitivity;
    c->load_per_count += share * u->load / u->count;
    c->sensitivity_times_count += share * u->sensitivity * u->count;
    derive_terms(&s->terms[target / LANES], target % LANES, c);
}

void sharing_account(struct sharing *s, const struct target_usage *usage, double sign)
{
    if (!usage->targets) {
        add_usage(s, s->target_count, usage,
                  sign * usage->count / (double)size_max(s->open_count, 1));
        return;
    }
    for (uint32_t i = 0; i < usage->count; i++)
        add_usage(s, usage->targets[i], usage, sign);
    s->turn += sign > 0;
}

/* It counts as one job on four targets, which suffers only while it is active. */
void sharing_add_measured(struct sharing *s, uint32_t target, double load)
{
    add_usage(s, target, &(struct target_usage){.count = 4, .load = load, .sensitivity = load / 4},
              1);
}

/* A phase waits for its slowest target. If it meets `root` squared separate groups of jobs, short
 * queues seldom coincide and so add up, while the longest of long ones grows only as `root`. */
static inline float straggler_factor(float root, float queue)
{
    root = root > 1 ? root : 1;
    queue = queue < LONG_QUEUE ? queue : LONG_QUEUE;
    return root * (root - (root - 1) * (queue / LONG_QUEUE));
}

/* For each target from `first` on, the slowdown that its jobs cause the new job, plus that which it
 * causes them. */
ALSO_FOR_AVX static void find_costs(const struct sharing *s, const struct target_usage *usage,
                                    size_t first)
{
    float root_count = sqrtf((float)usage->count);
    float load = (float)usage->load;
    float sensitivity = (float)usage->sensitivity;
    float burst_sensitivity = (float)usage->burst_sensitivity;
    struct cost_terms *last = &s->terms[s->target_count / LANES];
    for (struct cost_terms *t = &s->terms[first / LANES]; t <= last; t++)
        for (size_t i = 0; i < LANES; i++) {
            float met = root_count * t->root_narrowness[i];
            float meeting = t->root_width[i] * (1 / root_count);
            float suffered = straggler_factor(met, t->queue[i]);
            float queueing = sensitivity * t->queue[i] * suffered +
                             load * t->pressure[i] * straggler_factor(meeting, t->queue[i] + load);
            /* A burst on any of its targets stops a job, however long the queues are. */
            float bursts = burst_sensitivity * t->squared_load[i] * suffered +
                           load * load * t->burst_sensitivity[i] * straggler_factor(meeting, 0);
            t->cost[OF_TARGETS][i] = queueing + bursts + COINCIDENCE_PENALTY * t->sensitivity[i];
            t->cost[OF_COUNT][i] = queueing + BURSTS_IN_COUNT * bursts;
        }
}

void sharing_take_range(const struct sharing *s, const struct target_usage *usage, size_t first)
{
    for (size_t i = 0; i < usage->count; i++)
        usage->targets[i] = s->ring[(first + i) % s->open_count];
}

static inline double cost_of_range(const struct sharing *s, size_t first, size_t count,
                                   enum choice choice)
{
    size_t end = size_min(first + count, s->open_count);
    double cost = 0;
    for (const uint32_t *t = s->ring + first; t < s->ring + end; t++)
        cost += (double)s->terms[*t / LANES].cost[choice][*t % LANES];
    for (const uint32_t *t = s->ring; t < s->ring + (first + count - end); t++)
        cost += (double)s->terms[*t / LANES].cost[choice][*t % LANES];
    return cost;
}

/* Ranges start at multiples of the count, so jobs of one count share all their targets or none. A
 * phase then waits for fewer other jobs than if each took the cheapest targets anywhere. */
double sharing_place(const struct sharing *s, const struct target_usage *usage)
{
    size_t unplaced = s->target_count;
    bool needs_targets = usage->targets || s->has_placed;
    find_costs(s, usage, needs_targets ? 0 : unplaced);
    double cost =
        (double)s->terms[unplaced / LANES].cost[OF_COUNT][unplaced % LANES] * usage->count;
    if (!needs_targets)
        return cost;
    if (!usage->targets)
        return cost +
               cost_of_range(s, 0, s->open_count, OF_COUNT) * usage->count / (double)s->open_count;
    size_t ranges = (s->open_count + usage->count - 1) / usage->count;
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0, at = s->turn % ranges; i < ranges; i++, at = at + 1 < ranges ? at + 1 : 0) {
        double there = cost_of_range(s, at * usage->count, usage->count, OF_TARGETS);
        if (there < least) {
            least = there;
            best = at;
        }
    }
    sharing_take_range(s, usage, best * usage->count);
    return cost + cost_of_range(s, best * usage->count, usage->count, OF_COUNT);
}

size_t sharing_choose(struct target_usage *out, const struct sharing *s,
                      const struct candidate_list *candidates, uint32_t *targets)
{
    size_t chosen = 0;
    size_t placed = 0;
    double least = INFINITY;
    for (size_t k = candidates->count; k-- > 0;) {
        const struct candidate_count *candidate = &candidates->items[k];
        if (candidate->count > s->open_count || candidate->time > least)
            continue;
        *out = usage_of_candidate(candidate, targets);
        placed = k;
        double cost = (candidate->time + sharing_place(s, out)) *
                      (k == candidates->preferred ? 1 : 1 + LEAST_SAVING);
        chosen = cost <= least ? k : chosen;
        least = smaller(least, cost);
    }
    *out = usage_of_candidate(&candidates->items[chosen], targets);
    if (placed != chosen)
        (void)sharing_place(s, out);
    return chosen;
}
