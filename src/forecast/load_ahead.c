#include "forecast/load_ahead.h"

#include <string.h>

#include "data/finished_run.h"
#include "forecast/slowdown.h"
#include "output/json.h"

/* The deviations from the mean to the end of an 80% range. */
static const double RANGE_DEVIATIONS = 1.2816;

/* Sums over the jobs, for each step ahead. */
struct target_sums {
    double mib_s[OUTLOOK_AHEAD], variance[OUTLOOK_AHEAD];
};

/* `share` of the series lands on the target, with that chance. */
static void add_share(struct target_sums *sums, const struct outlook_series *s, double share,
                      double chance)
{
    for (size_t k = 0; k < OUTLOOK_AHEAD; k++) {
        double mean = share * s->mib_s[k];
        double deviation = share * s->deviation[k];
        sums->mib_s[k] += chance * mean;
        sums->variance[k] += chance * (deviation * deviation + (1 - chance) * mean * mean);
    }
}

/* That `a` and `b` targets, each drawn at random from `all`, have one in common. */
static double chance_to_meet(size_t a, size_t b, size_t all)
{
    double apart = a + b > all ? 0 : 1;
    for (size_t i = 0; i < b && apart > 0; i++)
        apart *= (double)(all - a - i) / (double)(all - i);
    return 1 - apart;
}

/* `sums` has one more entry than there are targets, for the jobs whose targets are not known. */
static void add_series(struct target_sums *sums, const struct outlook *o,
                       const struct outlook_series *s, size_t count)
{
    if (!s->job) {
        add_share(&sums[s->place], s, 1, 1);
        return;
    }
    double total = 0;
    for (size_t t = 0; t < o->target_count; t++)
        total += s->weights[t];
    for (size_t t = 0; t < o->target_count; t++)
        if (s->weights[t] > 0)
            add_share(&sums[t], s, s->weights[t] / total, 1);
    size_t own = s->count ? s->count : o->target_count;
    if (total == 0)
        add_share(&sums[o->target_count], s, 1 / (double)own,
                  chance_to_meet(own, count, o->target_count));
}

static scast_status fill(struct load_ahead *out, struct arena *arena, const struct outlook *o,
                         const struct write_place *place, scast_error *err)
{
    size_t all = place->targets ? place->count : o->target_count;
    struct target_sums *sums = ARENA_NEW(arena, struct target_sums, o->target_count + 1);
    size_t *places = ARENA_NEW(arena, size_t, all);
    double *means = ARENA_NEW(arena, double, 3 * all);
    TRY_MEMORY(sums && places && means, err);
    for (size_t i = 0; i < all; i++) {
        places[i] = place->targets ? outlook_place(o, place->targets[i]) : i;
        if (place->targets && places[i] == SIZE_MAX)
            return FAIL(err, SCAST_EINPUT, "target %u is not monitored, or is full or down",
                        place->targets[i]);
    }
    for (const struct outlook_series *s = o->series; s < o->series + o->series_count; s++)
        if (!s->job || !place->job || strcmp(s->job, place->job) != 0 ||
            (place->owner != NO_USER && place->owner != s->user))
            add_series(sums, o, s, out->count);
    double *lows = means + all;
    double *highs = lows + all;
    const struct target_sums *unplaced = &sums[o->target_count];
    for (size_t k = 0; k < OUTLOOK_AHEAD; k++) {
        for (size_t i = 0; i < all; i++) {
            const struct target_sums *own = &sums[places[i]];
            double doubt = RANGE_DEVIATIONS * sqrt(own->variance[k] + unplaced->variance[k]);
            means[i] = own->mib_s[k] + unplaced->mib_s[k];
            lows[i] = larger(means[i] - doubt, 0);
            highs[i] = means[i] + doubt;
        }
        out->mib_s[k] = busiest_load(means, lows, highs, all, out->count);
    }
    return SCAST_OK;
}

scast_status load_ahead_of(struct load_ahead *out, const struct outlook *outlook,
                           const struct write_place *place, scast_error *err)
{
    if (outlook->target_count == 0)
        return FAIL(err, SCAST_EINPUT, "the monitor knows no target that takes new files");
    *out = (struct load_ahead){.time = outlook->time,
                               .step = outlook->step,
                               .stale_after = outlook->stale_after,
                               .target_mib_s = outlook->target_mib_s,
                               .count = size_min(place->count, outlook->target_count)};
    struct arena arena = {0};
    scast_status status = fill(out, &arena, outlook, place, err);
    arena_free(&arena);
    return status;
}

json_t *load_ahead_json(const struct load_ahead *a)
{
    json_t *steps = json_array();
    for (const struct estimate *e = a->mib_s; e < a->mib_s + OUTLOOK_AHEAD; e++)
        steps = json_then(steps, json_pack("[ooo]", json_figure(e->mean), json_figure(e->low),
                                           json_figure(e->high)));
    return json_pack("{s:f, s:f, s:f, s:f, s:i, s:s, s:o}", "time", a->time, "step_s", a->step,
                     "stale_after_s", a->stale_after, "target_mib_s", a->target_mib_s, "count",
                     (int)a->count, "basis", "predicted", "mib_s", steps);
}

scast_status load_ahead_read(struct load_ahead *out, const json_t *json, scast_error *err)
{
    *out = (struct load_ahead){.time = json_number_at(json, "time"),
                               .step = json_number_at(json, "step_s"),
                               .stale_after = json_number_at(json, "stale_after_s"),
                               .target_mib_s = json_number_at(json, "target_mib_s")};
    double count = json_number_at(json, "count");
    bool is_valid = out->time >= 0 && out->step >= 1e-4 && out->stale_after >= 0 &&
                    out->target_mib_s >= 0 && count >= 1 && count <= MAX_LOAD_TARGETS;
    for (size_t k = 0; k < OUTLOOK_AHEAD && is_valid; k++) {
        struct estimate *e = &out->mib_s[k];
        is_valid = json_unpack(json_array_get(json_object_get(json, "mib_s"), k), "[FFF]", &e->mean,
                               &e->low, &e->high) == 0 &&
                   e->low >= 0 && e->low <= e->mean && e->mean <= e->high && e->high < 1e30;
    }
    if (!is_valid)
        return FAIL(err, SCAST_EIO, "the service's answer is no outlook");
    out->count = (size_t)count;
    return SCAST_OK;
}
