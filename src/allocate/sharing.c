#include "allocate/sharing.h"

#include <math.h>
#include <stdlib.h>

/* A phase waits for its slowest target. So the others' load on n targets delays it by more than the
 * mean load, and by less than the sum: by the mean times n to this power. */
static const double WIDENING = 0.5;

/* Jobs that started together meet more often than their loads say, so a target with many is worse
 * than it looks. This steers the choice of targets, and not that of the count. */
static const double COINCIDENCE = 0.1;

/* Less than this is what rounding has left of claims that are gone. */
static const double NO_LOAD = 1e-7;

void demand_scale(struct demand *demand, size_t known, double io_share)
{
    double fastest = INFINITY;
    for (size_t k = 0; k < demand->count; k++)
        fastest = smaller(fastest, demand->offers[k].time);
    double known_time = demand->offers[known].time;
    for (struct offer *o = demand->offers; o < demand->offers + demand->count; o++) {
        double busy = io_share * o->time / known_time;
        o->duty = busy / (1 - io_share + busy);
        o->time /= fastest;
    }
}

struct claim claim_of(const struct offer *offer, uint32_t *targets)
{
    return (struct claim){offer->count, offer->duty, offer->time * pow(offer->count, WIDENING - 1),
                          targets};
}

struct ring_place {
    double turn; /* from 0 to 1 */
    uint32_t server, target;
};

static int compare_places(const void *left, const void *right)
{
    const struct ring_place *a = left;
    const struct ring_place *b = right;
    return a->turn != b->turn ? (a->turn > b->turn) - (a->turn < b->turn)
                              : (a->server > b->server) - (a->server < b->server);
}

bool sharing_new(struct sharing *out, struct arena *arena, const uint32_t *servers, size_t count)
{
    *out = (struct sharing){count, ARENA_NEW(arena, struct contention, count), 0,
                            ARENA_NEW(arena, uint32_t, count)};
    struct ring_place *places = ARENA_NEW(arena, struct ring_place, count);
    double *sizes = ARENA_NEW(arena, double, count);
    if (arena->failed)
        return false;
    for (uint32_t t = 0; t < count; t++)
        if (servers[t] != CLOSED_TARGET)
            places[out->open_count++] =
                (struct ring_place){sizes[servers[t]]++ + 0.5, servers[t], t};
    for (size_t i = 0; i < out->open_count; i++)
        places[i].turn /= sizes[places[i].server];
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
}

/* Schweitzer's approximation of mean value analysis, solved for jobs that are alike. */
static double queue_of(double jobs, double duty)
{
    double load = larger(jobs, 0) * duty;
    double others = jobs > 1 ? (jobs - 1) / jobs : 0;
    double slack = 1 - load * others;
    return 2 * load / (slack + sqrt(slack * slack + 4 * duty * others * load));
}

/* It counts as so many like jobs as have the same two sums. */
static void job_set_in(struct contention *c, struct contention more, double share)
{
    c->load += share * more.load;
    c->squared_load += share * more.squared_load;
    c->stake += share * more.stake;
    if (c->load < NO_LOAD || c->squared_load < NO_LOAD * NO_LOAD) {
        c->queue = c->pressure = 0;
        return;
    }
    double duty = c->squared_load / c->load;
    double jobs = c->load / duty;
    c->queue = queue_of(jobs, duty);
    c->pressure = c->stake * (jobs > 1 ? (c->queue - queue_of(jobs - 1, duty)) / duty : 1);
}

void sharing_enter(struct sharing *s, const struct claim *claim, double sign)
{
    struct contention alone = {claim->load, claim->load * claim->load, claim->stake};
    if (!claim->targets) {
        job_set_in(&s->unplaced, alone, sign * claim->count / (double)size_max(s->open_count, 1));
        return;
    }
    for (uint32_t i = 0; i < claim->count; i++)
        job_set_in(&s->targets[claim->targets[i]], alone, sign);
    s->turn += sign > 0;
}

/* What the others do to the claim there, and it to them. */
static double cost_on(const struct contention *contention, const struct claim *claim)
{
    return claim->stake * contention->queue + claim->load * contention->pressure;
}

void sharing_take_stretch(const struct sharing *s, const struct claim *claim, size_t first)
{
    for (size_t i = 0; i < claim->count; i++)
        claim->targets[i] = s->ring[(first + i) % s->open_count];
}

static double cost_of_stretch(const struct sharing *s, const struct claim *claim, size_t first,
                              size_t count, double coincidence)
{
    double cost = 0;
    for (size_t at = first; at < first + count; at++) {
        const struct contention *c =
            &s->targets[s->ring[at < s->open_count ? at : at - s->open_count]];
        cost += cost_on(c, claim) + coincidence * c->stake;
    }
    return cost;
}

/* Stretches start at multiples of the count. Jobs then share all their targets or none, and so a
 * phase has fewer others to wait for than on the cheapest targets wherever they lie. */
double sharing_place(const struct sharing *s, const struct claim *claim)
{
    double cost = cost_on(&s->unplaced, claim) * claim->count;
    if (!claim->targets)
        return cost + cost_of_stretch(s, claim, 0, s->open_count, 0) * claim->count /
                          (double)s->open_count;
    size_t stretches = (s->open_count + claim->count - 1) / claim->count;
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0, at = s->turn % stretches; i < stretches;
         i++, at = at + 1 < stretches ? at + 1 : 0) {
        double there = cost_of_stretch(s, claim, at * claim->count, claim->count, COINCIDENCE);
        if (there < least) {
            least = there;
            best = at;
        }
    }
    sharing_take_stretch(s, claim, best * claim->count);
    return cost + cost_of_stretch(s, claim, best * claim->count, claim->count, 0);
}

size_t sharing_choose(struct claim *out, const struct sharing *s, const struct demand *demand,
                      uint32_t *room)
{
    size_t chosen = 0;
    size_t placed = 0;
    double least = INFINITY;
    for (size_t k = demand->count; k-- > 0;) {
        const struct offer *offer = &demand->offers[k];
        if (offer->count > s->open_count || offer->time > least)
            continue;
        *out = claim_of(offer, room);
        placed = k;
        double cost = offer->time + sharing_place(s, out);
        chosen = cost <= least ? k : chosen;
        least = smaller(least, cost);
    }
    *out = claim_of(&demand->offers[chosen], room);
    if (placed != chosen)
        (void)sharing_place(s, out);
    return chosen;
}
