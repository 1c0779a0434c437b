#include "allocate/simulation.h"

#include <string.h>

#include "allocate/simulator.h"
#include "base/parallel.h"
#include "study/cross_validation.h"
#include "study/survey.h"

enum { FOLDS = 10, MIN_PHASES = 2, MAX_PHASES = 20, MAX_SIMULATED_RECORDS = 1000000 };

static const double MAX_IO_SHARE = 0.98;

/* The limit on applications × (targets + 1,000) × trials × loads, which takes some minutes. */
static const double MAX_WORK = 1e10;

void simulation_defaults(struct simulation_options *o, bool sweeps_loads)
{
    static const double sweep[] = {0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1};
    o->applications = o->applications ? o->applications : 20;
    o->targets = o->targets ? o->targets : 20;
    o->servers = o->servers ? size_min(o->servers, o->targets) : o->targets;
    /* A trial with many applications varies little, so fewer trials are needed. */
    o->trials = o->trials ? o->trials : size_min(size_max(4000 / o->applications, 1), 200);
    o->duration = o->duration > 0 ? o->duration : 5000;
    o->allocators = o->allocators ? o->allocators : ~(1U << ALLOCATOR_AWARE_MEASURED);
    o->placements = o->placements ? o->placements : ~0U;
    if (o->load_count == 0 && sweeps_loads) {
        memcpy(o->loads, sweep, sizeof sweep);
        o->load_count = COUNT_OF(sweep);
    }
    if (o->load_count == 0)
        o->loads[o->load_count++] = 0.4;
}

/* Keeps of each curve the counts from 1 to `targets`, each at its best stripe size. The models
 * train on the result, so that no classifier advises a count that the system does not have. */
static bool keep_fitting(struct curve_set *out, struct arena *arena, const struct curve_set *set,
                         size_t targets)
{
    *out = (struct curve_set){.platform = set->platform,
                              .curves = ARENA_NEW(arena, struct curve, set->count)};
    for (const struct curve *c = set->curves; c < set->curves + set->count; c++) {
        struct curve_point *points = ARENA_NEW(arena, struct curve_point, c->length);
        if (arena->failed)
            return false;
        size_t kept = 0;
        for (size_t next = 0; next < c->length;) {
            points[kept] = *fastest_at_count(c, &next);
            kept += points[kept].striping.count > 0 && points[kept].striping.count <= targets;
        }
        if (kept > 0)
            out->curves[out->count++] =
                (struct curve){.pattern = c->pattern, .points = points, .length = kept};
    }
    return !arena->failed;
}

/* Gives each profile the advice of models that were trained without it. */
static scast_status hold_out(struct sharing_study *s, struct arena *arena,
                             const struct curve_set *set, const struct progress *progress,
                             scast_error *err)
{
    struct splits splits;
    struct cross_validation asked[] = {
        {.algorithm = ALGORITHM_CURVE}, {.algorithm = ALGORITHM_RF}, {.algorithm = ALGORITHM_KNN}};
    TRY(splits_assign(&splits, arena, set, PROTOCOL_HELD_OUT, s->training.seed, FOLDS, 1, err));
    for (size_t a = 0; a < COUNT_OF(asked); a++)
        TRY(choices_new(&asked[a].choices, arena, &splits, 1, s->training.tolerance, err));
    TRY_MEMORY(choices_keep_predictions(&asked->choices, arena, 1), err);
    TRY(cross_validate(asked, COUNT_OF(asked), &s->training, progress, "Training", err));
    for (size_t i = 0; i < splits.scored_count; i++) {
        const struct curve *curve = scored_curve(&splits, i);
        struct app_profile *profile = &s->app_profiles.list[s->app_profiles.count++];
        *profile =
            (struct app_profile){.curve = *curve, .predicted = asked->choices.of[i].predicted};
        for (size_t a = 0; a < COUNT_OF(asked); a++)
            profile->advised[asked[a].algorithm] =
                (size_t)(curve_nearest(curve, asked[a].choices.of[i].chosen.striping) -
                         curve->points);
    }
    return SCAST_OK;
}

static scast_status find_profiles(struct sharing_study *s, struct arena *arena,
                                  const struct curve_set *set, const struct progress *progress,
                                  scast_error *err)
{
    struct app_profiles *out = &s->app_profiles;
    size_t targets = s->options.targets;
    struct curve_set fitting;
    *out = (struct app_profiles){.platform = set->platform,
                                 .list = ARENA_NEW(arena, struct app_profile, set->count)};
    TRY_MEMORY(keep_fitting(&fitting, arena, set, targets), err);
    if (fitting.count == 0)
        return FAIL(err, SCAST_EINPUT,
                    "no pattern was measured at a count from 1 to the %zu of --targets", targets);
    TRY_MEMORY(find_target_mib_s(&out->target_mib_s, arena, &fitting), err);
    out->has_predictions = splits_are_possible(&fitting);
    if (out->has_predictions)
        return hold_out(s, arena, &fitting, progress, err);
    for (; out->count < fitting.count; out->count++)
        out->list[out->count].curve = fitting.curves[out->count];
    return SCAST_OK;
}

struct trial_run {
    const struct sharing_study *study;
    struct strategy_result *result;
    size_t number;
    struct arena arena;
    struct allocation allocation;
    struct simulated_job *jobs;
};

static void draw_app(struct simulated_app *a, struct trial_run *t, struct random *random)
{
    const struct simulation_options *o = &t->study->options;
    const struct app_profiles *app_profiles = &t->study->app_profiles;
    const struct app_profile *profile =
        &app_profiles->list[random_below(random, app_profiles->count)];
    size_t phases = MIN_PHASES + random_below(random, MAX_PHASES - MIN_PHASES + 1);
    double most = 2 * t->result->load * (double)o->targets / (double)o->applications;
    /* No job gets more than its advice from the service, which leaves targets for later ones. */
    size_t length = t->result->strategy.allocator == ALLOCATOR_AWARE_ONLINE
                        ? profile->advised[ALGORITHM_CURVE] + 1
                        : profile->curve.length;
    *a = (struct simulated_app){
        .app_profile = profile,
        .phases = o->phases ? o->phases : phases,
        .io_share = smaller((1 - random_unit(random)) * most, MAX_IO_SHARE),
        .candidates = {.count = length,
                       .preferred = length - 1,
                       .items = ARENA_NEW(&t->arena, struct candidate_count, length)}};
    a->targets = ARENA_NEW(&t->arena, uint32_t, profile->curve.points[length - 1].striping.count);
    if (t->arena.failed)
        return;
    bool is_measured =
        !app_profiles->has_predictions || t->result->strategy.allocator == ALLOCATOR_AWARE_MEASURED;
    const struct curve *curve = &profile->curve;
    for (size_t k = 0; k < length; k++) {
        struct advice_point measured = {.striping = curve->points[k].striping,
                                        .mib_s = curve->points[k].mib_s};
        a->candidates.items[k] = candidate_of(is_measured ? &measured : &profile->predicted[k],
                                              app_profiles->target_mib_s);
    }
    candidates_normalize(&a->candidates, 0, a->io_share);
}

static scast_status prepare(struct trial_run *t, scast_error *err)
{
    const struct simulation_options *o = &t->study->options;
    struct allocation *all = &t->allocation;
    struct random random = random_stream(t->study->training.seed, t->number);
    *all = (struct allocation){.apps = ARENA_NEW(&t->arena, struct simulated_app, o->applications),
                               .count = o->applications,
                               .tolerance = t->study->training.tolerance,
                               .order = ARENA_NEW(&t->arena, uint32_t, o->targets)};
    t->jobs = ARENA_NEW(&t->arena, struct simulated_job, o->applications);
    for (size_t i = 0; i < all->count && !t->arena.failed; i++)
        draw_app(&all->apps[i], t, &random);
    uint32_t *servers = ARENA_NEW(&t->arena, uint32_t, o->targets);
    for (size_t i = 0; servers && i < o->targets; i++)
        servers[i] = (uint32_t)(i * o->servers / o->targets);
    TRY_MEMORY(sharing_new(&all->sharing, &t->arena, servers, o->targets), err);
    random_order(&random, all->order, o->targets);
    all->random = random;
    return SCAST_OK;
}

static double phase_mib(const struct simulated_app *a, double duration)
{
    return duration / (double)a->phases * a->io_share * a->app_profile->curve.points[0].mib_s;
}

static void record_measures(struct trial_run *t, const struct simulated_totals *totals)
{
    const struct simulation_options *o = &t->study->options;
    double values[MEASURES] = {[OCCUPATION] = totals->occupation};
    for (size_t i = 0; i < o->applications; i++) {
        const struct simulated_app *a = &t->allocation.apps[i];
        const struct simulated_job *job = &t->jobs[i];
        double mib = phase_mib(a, o->duration);
        double slowdown =
            job->waited * curve_peak(&a->app_profile->curve)->mib_s / mib / (double)a->phases;
        values[MEAN_SLOWDOWN] += slowdown / (double)o->applications;
        values[WORST_SLOWDOWN] = larger(values[WORST_SLOWDOWN], slowdown);
        values[NODE_HOURS] += simulated_app_nodes(a) * job->waited / 3600;
        values[MEAN_COUNT] += job->count / (double)o->applications;
        if (!t->result->records)
            continue;
        struct application_record *r = &t->result->records[t->number * o->applications + i];
        *r = (struct application_record){.app_profile = a->app_profile,
                                         .phases = a->phases,
                                         .point = a->point,
                                         .compute = job->compute,
                                         .mib = mib,
                                         .targets = r->targets,
                                         .slowdown = slowdown};
        memcpy(r->targets, a->targets, job->count * sizeof *a->targets);
    }
    for (size_t m = 0; m < MEASURES; m++)
        t->result->trials[m * o->trials + t->number] = values[m];
}

static double backlog_at(const struct curve_point *point, double target_mib_s)
{
    return target_mib_s > 0
               ? backlog_of(demand_of(point->mib_s, point->striping.count, target_mib_s))
               : ENDLESS_BACKLOG;
}

static scast_status simulate_trial(struct trial_run *t, scast_error *err)
{
    const struct simulation_options *o = &t->study->options;
    TRY(prepare(t, err));
    allocate_targets(&t->allocation, t->result->strategy);
    for (size_t i = 0; i < o->applications; i++) {
        const struct simulated_app *a = &t->allocation.apps[i];
        const struct curve_point *point = &a->app_profile->curve.points[a->point];
        t->jobs[i] = (struct simulated_job){
            .phases = a->phases,
            .compute = o->duration / (double)a->phases * (1 - a->io_share),
            .io = phase_mib(a, o->duration) / point->mib_s,
            .backlog = backlog_at(point, t->study->app_profiles.target_mib_s),
            .count = point->striping.count,
            .targets = a->targets};
    }
    struct simulated_totals totals;
    TRY(simulate_jobs(&totals, t->jobs, o->applications, o->targets, err));
    record_measures(t, &totals);
    return SCAST_OK;
}

static scast_status run_trial(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    const struct sharing_study *study = context;
    size_t trials = study->options.trials;
    /* The last strategies take longest, so they go first. */
    struct trial_run t = {.study = study,
                          .result = &study->results[study->count - 1 - index / trials],
                          .number = index % trials};
    scast_status status = simulate_trial(&t, err);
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

static scast_status allocate_results(struct sharing_study *s, struct arena *arena, scast_error *err)
{
    const struct simulation_options *o = &s->options;
    struct strategy strategies[MAX_STRATEGIES];
    s->strategy_count = list_strategies(strategies, s);
    s->count = s->strategy_count * o->load_count;
    if (s->count == 0)
        return FAIL(err, SCAST_EINPUT,
                    "those allocators learn, which takes two patterns with a choice of counts");
    size_t widest = 0;
    for (const struct app_profile *profile = s->app_profiles.list;
         profile < s->app_profiles.list + s->app_profiles.count; profile++)
        widest = size_max(widest, profile->curve.points[profile->curve.length - 1].striping.count);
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
        *r = (struct strategy_result){.load = o->loads[i / s->strategy_count],
                                      .strategy = strategies[i % s->strategy_count],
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
    *out = (struct sharing_study){.options = *o, .training = *training};
    if (o->targets > MAX_SHARED_TARGETS)
        return FAIL(err, SCAST_ELIMIT, "the limit is %d targets", MAX_SHARED_TARGETS);
    if ((double)o->applications * (double)(o->targets + 1000) *
            (double)(o->trials * o->load_count) >
        MAX_WORK)
        return FAIL(err, SCAST_ELIMIT,
                    "applications × (targets + 1,000) × trials × loads is past the limit of %g",
                    MAX_WORK);
    TRY(find_profiles(out, arena, set, progress, err));
    TRY(allocate_results(out, arena, err));
    TRY(parallel_for(out->count * o->trials, training->threads, run_trial, out, err));
    for (struct strategy_result *r = out->results; r < out->results + out->count; r++)
        for (size_t m = 0; m < MEASURES; m++)
            r->measures[m] = estimate_mean(r->trials + m * o->trials, o->trials);
    return SCAST_OK;
}

const struct strategy_result *simulation_best(const struct sharing_study *study, size_t load)
{
    const struct strategy_result *first = study->results + load * study->strategy_count;
    const struct strategy_result *best = NULL;
    for (const struct strategy_result *r = first; r < first + study->strategy_count; r++)
        if (r->strategy.allocator != ALLOCATOR_BBA &&
            r->strategy.allocator != ALLOCATOR_DEFINITION_1 &&
            r->strategy.allocator != ALLOCATOR_AWARE_MEASURED &&
            (!best || r->measures[MEAN_SLOWDOWN].mean < best->measures[MEAN_SLOWDOWN].mean))
            best = r;
    return best;
}
