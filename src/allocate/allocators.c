#include "allocate/allocators.h"

/* The aware allocators let every application choose again in each round. Further rounds change
 * little. */
enum { MAX_ROUNDS = 8 };

const char *const ALLOCATOR_NAMES[ALLOCATORS] = {
    "one", "all",   "static",       "bba",          "definition-1", "rf",
    "knn", "curve", "aware-counts", "aware-online", "aware",        "aware-measured"};

const char *const PLACEMENT_NAMES[PLACEMENTS] = {"random", "greedy", "load", "aware"};

double simulated_app_nodes(const struct simulated_app *app)
{
    double nodes = app->app_profile->curve.pattern.value[FEATURE_NODES];
    return is_known(nodes) ? nodes : 1;
}

static size_t nearest_by_ratio(const struct curve *curve, double count)
{
    size_t k = 0;
    while (k + 1 < curve->length && count * count > (double)curve->points[k].striping.count *
                                                        curve->points[k + 1].striping.count)
        k++;
    return k;
}

/* For the allocators that look at one application at a time. */
static size_t choose_alone(const struct allocation *all, const struct simulated_app *a,
                           enum allocator allocator, double all_nodes)
{
    const struct curve *curve = &a->app_profile->curve;
    switch (allocator) {
    case ALLOCATOR_ALL:
        return curve->length - 1;
    case ALLOCATOR_STATIC:
        return nearest_by_ratio(curve, simulated_app_nodes(a) / all_nodes *
                                           (double)all->sharing.target_count);
    case ALLOCATOR_BBA:
        return (size_t)(curve_peak(curve) - curve->points);
    case ALLOCATOR_DEFINITION_1:
        return (size_t)(curve_best(curve, all->tolerance) - curve->points);
    case ALLOCATOR_RF:
        return a->app_profile->advised[ALGORITHM_RF];
    case ALLOCATOR_KNN:
        return a->app_profile->advised[ALGORITHM_KNN];
    case ALLOCATOR_CURVE:
        return a->app_profile->advised[ALGORITHM_CURVE];
    default:
        return 0;
    }
}

/* Each choice lowers the expected sum of all slowdowns, so the rounds converge. The online
 * allocator has one round, because a running job keeps its layout. */
static void choose_together(struct allocation *all, enum allocator allocator)
{
    bool is_online = allocator == ALLOCATOR_AWARE_ONLINE;
    sharing_clear(&all->sharing);
    for (size_t round = 0; round < (is_online ? 1 : MAX_ROUNDS); round++)
        for (struct simulated_app *a = all->apps; a < all->apps + all->count; a++) {
            if (round > 0)
                sharing_account(&all->sharing, &a->usage, -1);
            a->point = sharing_choose(&a->usage, &all->sharing, &a->candidates,
                                      allocator == ALLOCATOR_AWARE_COUNTS ? NULL : a->targets);
            sharing_account(&all->sharing, &a->usage, 1);
        }
}

static void place_at_random(struct allocation *all, struct simulated_app *a)
{
    for (size_t i = 0; i < a->usage.count; i++) {
        size_t other = i + random_below(&all->random, all->sharing.target_count - i);
        a->targets[i] = all->order[other];
        all->order[other] = all->order[i];
        all->order[i] = a->targets[i];
    }
}

static void place(struct allocation *all, enum placement placement)
{
    size_t next = 0; /* round robin keeps the applications per target equal */
    sharing_clear(&all->sharing);
    for (struct simulated_app *a = all->apps; a < all->apps + all->count; a++) {
        const struct candidate_count *candidate = &a->candidates.items[a->point];
        a->usage = (struct target_usage){.count = candidate->count,
                                         .load = candidate->duty * candidate->demand,
                                         .sensitivity = 1,
                                         .targets = a->targets};
        if (placement == PLACEMENT_RANDOM) {
            place_at_random(all, a);
        } else if (placement == PLACEMENT_GREEDY) {
            sharing_take_range(&all->sharing, &a->usage, next);
            next += candidate->count;
        } else {
            /* Given a load of 0, the cost is only the load that the others put on the targets. */
            struct target_usage idle = {
                .count = candidate->count, .sensitivity = 1, .targets = a->targets};
            (void)sharing_place(&all->sharing, &idle);
            sharing_account(&all->sharing, &a->usage, 1);
        }
    }
}

void allocate_targets(struct allocation *all, struct strategy strategy)
{
    all->sharing.turn = 0;
    double all_nodes = 0;
    for (size_t i = 0; i < all->count; i++)
        all_nodes += simulated_app_nodes(&all->apps[i]);
    if (strategy.allocator >= ALLOCATOR_AWARE_COUNTS)
        choose_together(all, strategy.allocator);
    else
        for (struct simulated_app *a = all->apps; a < all->apps + all->count; a++)
            a->point = choose_alone(all, a, strategy.allocator, all_nodes);
    if (strategy.placement != PLACEMENT_AWARE)
        place(all, strategy.placement);
}
