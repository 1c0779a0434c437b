#include "allocate/simulation.h"

#include <string.h>

#include "allocate/simulator.h"
#include "base/parallel.h"

enum { FEWEST_PHASES = 2, MAX_PHASES = 20, MAX_SIMULATED_RECORDS = 1000000 };

static const double MAX_IO_SHARE = 0.98;

/* Work that grows with both; this much takes some minutes. */
static const double MAX_WORK = 1e10;

void simulation_defaults(struct simulation_options *o)
{
    o->applications = o->applications ? o->applications : 20;
    o->targets = o->targets ? o->targets : 20;
    o->servers = o->servers ? size_min(o->servers, o->targets) : o->targets;
    /* Many applications average their own luck out. */
    o->trials = o->trials ? o->trials : size_min(size_max(4000 / o->applications, 1), 200);
    o->duration = o->duration > 0 ? o->duration : 5000;
    o->allocators = o->allocators ? o->allocators : ~0U;
    o->placements = o->placements ? o->placements : ~0U;
    if (o->load_count == 0)
        o->loads[o->load_count++] = 0.4;
}

struct trial_run {
    const struct sharing_study *study;
    struct strategy_result *result;
    size_t number;
    struct arena arena;
    struct allocation allocation;
    struct simulated_job *jobs;
};

static void draw_applicant(struct applicant *a, struct trial_run *t, struct random *random)
{
    const struct simulation_options *o = &t->study->options;
    const struct app_profiles *app_profiles = &t->study->app_profiles;
    const struct app_profile *b = &app_profiles->list[random_below(random, app_profiles->count)];
    size_t phases = FEWEST_PHASES + random_below(random, MAX_PHASES - FEWEST_PHASES + 1);
    double most = 2 * t->result->load * (double)o->targets / (double)o->applications;
    size_t length = b->curve.length;
    *a = (struct applicant){b,
                            o->phases ? o->phases : phases,
                            smaller((1 - random_unit(random)) * most, MAX_IO_SHARE),
                            {length, ARENA_NEW(&t->arena, struct offer, length)}};
    a->room = ARENA_NEW(&t->arena, uint32_t, b->curve.points[length - 1].striping.count);
    if (t->arena.failed)
        return;
    for (size_t k = 0; k < length; k++)
        a->demand.offers[k] = (struct offer){
            b->curve.points[k].striping.count,
            1 / (app_profiles->has_predictions ? b->predicted[k] : b->curve.points[k].mib_s)};
    demand_scale(&a->demand, 0, a->io_share);
}

static scast_status prepare(struct trial_run *t, scast_error *err)
{
    const struct simulation_options *o = &t->study->options;
    struct allocation *all = &t->allocation;
    struct random random = random_stream(t->study->training.seed, t->number);
    *all = (struct allocation){ARENA_NEW(&t->arena, struct applicant, o->applications),
                               o->applications, .tolerance = t->study->training.tolerance,
                               .order = ARENA_NEW(&t->arena, uint32_t, o->targets)};
    t->jobs = ARENA_NEW(&t->arena, struct simulated_job, o->applications);
    for (size_t i = 0; i < all->count && !t->arena.failed; i++)
        draw_applicant(&all->applicants[i], t, &random);
    uint32_t *servers = ARENA_NEW(&t->arena, uint32_t, o->targets);
    for (size_t i = 0; servers && i < o->targets; i++)
        servers[i] = (uint32_t)(i * o->servers / o->targets);
    if (!sharing_new(&all->sharing, &t->arena, servers, o->targets))
        return FAIL_MEMORY(err);
    random_order(&random, all->order, o->targets);
    all->random = random;
    return SCAST_OK;
}

static double phase_mib(const struct applicant *a, double duration)
{
    return duration / (double)a->phases * a->io_share * a->app_profile->curve.points[0].mib_s;
}

static void take_stock(struct trial_run *t, const struct simulated_totals *totals)
{
    const struct simulation_options *o = &t->study->options;
    double values[MEASURES] = {[OCCUPATION] = totals->occupation};
    for (size_t i = 0; i < o->applications; i++) {
        const struct applicant *a = &t->allocation.applicants[i];
        const struct simulated_job *job = &t->jobs[i];
        double mib = phase_mib(a, o->duration);
        double slowdown =
            job->waited * curve_peak(&a->app_profile->curve)->mib_s / mib / (double)a->phases;
        values[MEAN_SLOWDOWN] += slowdown / (double)o->applications;
        values[WORST_SLOWDOWN] = larger(values[WORST_SLOWDOWN], slowdown);
        values[NODE_HOURS] += applicant_nodes(a) * job->waited / 3600;
        values[MEAN_COUNT] += job->count / (double)o->applications;
        if (!t->result->records)
            continue;
        struct application_record *r = &t->result->records[t->number * o->applications + i];
        *r = (struct application_record){a->app_profile, a->phases, a->point, job->compute, mib,
                                         r->targets,     slowdown};
        memcpy(r->targets, a->room, job->count * sizeof *a->room);
    }
    for (size_t m = 0; m < MEASURES; m++)
        t->result->trials[m * o->trials + t->number] = values[m];
}

static scast_status play(struct trial_run *t, scast_error *err)
{
    const struct simulation_options *o = &t->study->options;
    TRY(prepare(t, err));
    allocate(&t->allocation, t->result->strategy);
    for (size_t i = 0; i < o->applications; i++) {
        const struct applicant *a = &t->allocation.applicants[i];
        const struct curve_point *point = &a->app_profile->curve.points[a->point];
        t->jobs[i] = (struct simulated_job){
            a->phases, o->duration / (double)a->phases * (1 - a->io_share),
            phase_mib(a, o->duration) / point->mib_s, point->striping.count, a->room};
    }
    struct simulated_totals totals;
    TRY(simulate_jobs(&totals, t->jobs, o->applications, o->targets, err));
    take_stock(t, &totals);
    return SCAST_OK;
}

static scast_status run_trial(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    const struct sharing_study *study = context;
    size_t trials = study->options.trials;
    /* The last strategies take longest, so they go first. */
    struct trial_run t = {study, &study->results[study->count - 1 - index / trials],
                          index % trials};
    scast_status status = play(&t, err);
    arena_free(&t.arena);
    return status;
}

static size_t list_strategies(struct strategy out[MAX_STRATEGIES], const struct sharing_study *s)
{
    size_t count = 0;
    for (enum allocator a = 0; a < (s->app_profiles.has_predictions ? ALLOCATORS : ALLOCATOR_RF);
         a++)
        for (enum placement p = 0; p < PLACEMENTS && s->options.allocators >> a & 1U; p++)
            if (a >= ALLOCATOR_AWARE_ONLINE
                    ? p == PLACEMENT_AWARE
                    : p != PLACEMENT_AWARE && s->options.placements >> p & 1U)
                out[count++] = (struct strategy){a, p};
    return count;
}

static scast_status make_room(struct sharing_study *s, struct arena *arena, scast_error *err)
{
    const struct simulation_options *o = &s->options;
    struct strategy strategies[MAX_STRATEGIES];
    s->strategy_count = list_strategies(strategies, s);
    s->count = s->strategy_count * o->load_count;
    if (s->count == 0)
        return FAIL(err, SCAST_EINPUT,
                    "those allocators learn, which takes two patterns with a choice of counts");
    size_t widest = 0;
    for (const struct app_profile *b = s->app_profiles.list;
         b < s->app_profiles.list + s->app_profiles.count; b++)
        widest = size_max(widest, b->curve.points[b->curve.length - 1].striping.count);
    size_t records = o->keeps_applications ? o->trials * o->applications : 0;
    if (records * s->count > MAX_SIMULATED_RECORDS ||
        records * s->count * widest > 100UL * MAX_SIMULATED_RECORDS)
        return FAIL(err, SCAST_ELIMIT,
                    "the list would pass the limit of %d applications, or of 100 targets for each; "
                    "ask for fewer trials or allocators",
                    MAX_SIMULATED_RECORDS);
    s->results = ARENA_NEW(arena, struct strategy_result, s->count);
    for (size_t i = 0; i < s->count && !arena->failed; i++) {
        struct strategy_result *r = &s->results[i];
        *r = (struct strategy_result){o->loads[i / s->strategy_count],
                                      strategies[i % s->strategy_count],
                                      .trials = ARENA_NEW(arena, double, (MEASURES * o->trials))};
        r->records = records ? ARENA_NEW(arena, struct application_record, records) : NULL;
        for (size_t j = 0; r->records && j < records; j++)
            r->records[j].targets = ARENA_NEW(arena, uint32_t, widest);
    }
    return arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

scast_status simulation_run(struct sharing_study *out, struct arena *arena,
                            const struct curve_set *set, const struct simulation_options *o,
                            const struct train_options *training, const struct progress *progress,
                            scast_error *err)
{
    *out = (struct sharing_study){*o, *training};
    if (o->targets > MAX_SHARED_TARGETS)
        return FAIL(err, SCAST_ELIMIT, "the limit is %d targets", MAX_SHARED_TARGETS);
    if ((double)o->applications * (double)(o->targets + 1000) *
            (double)(o->trials * o->load_count) >
        MAX_WORK)
        return FAIL(err, SCAST_ELIMIT,
                    "applications × (targets + 1,000) × trials × loads is past the limit of %g",
                    MAX_WORK);
    TRY(app_profiles_find(&out->app_profiles, arena, set, o->targets, training, progress, err));
    TRY(make_room(out, arena, err));
    TRY(parallel_for(out->count * o->trials, training->threads, run_trial, out, err));
    for (struct strategy_result *r = out->results; r < out->results + out->count; r++)
        for (size_t m = 0; m < MEASURES; m++)
            r->measures[m] = estimate_mean(r->trials + m * o->trials, o->trials);
    return SCAST_OK;
}
