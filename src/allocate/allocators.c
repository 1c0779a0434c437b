#include "allocate/allocators.h"

/* Each round lets every applicant choose again. Later ones change little. */
enum { MAX_ROUNDS = 8 };

const char *allocator_name(enum allocator allocator)
{
    static const char *const names[ALLOCATORS] = {"one",          "all",          "static", "bba",
                                                  "definition-1", "rf",           "knn",    "curve",
                                                  "aware-counts", "aware-online", "aware"};
    return names[allocator];
}

const char *placement_name(enum placement placement)
{
    static const char *const names[PLACEMENTS] = {"random", "greedy", "load", "aware"};
    return names[placement];
}

double applicant_nodes(const struct applicant *applicant)
{
    double nodes = applicant->app_profile->curve.pattern.value[FEATURE_NODES];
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
static size_t choose_alone(const struct allocation *all, const struct applicant *a,
                           enum allocator allocator, double all_nodes)
{
    const struct curve *curve = &a->app_profile->curve;
    switch (allocator) {
    case ALLOCATOR_ALL:
        return curve->length - 1;
    case ALLOCATOR_STATIC:
        return nearest_by_ratio(curve,
                                applicant_nodes(a) / all_nodes * (double)all->sharing.target_count);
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

/* Each choice lowers the expected sum of all slowdowns, so the rounds settle. Online there is one
 * round, as a job that runs keeps its layout; and it leaves what is beyond its advice to those that
 * are yet to come. */
static void choose_together(struct allocation *all, enum allocator allocator)
{
    bool is_online = allocator == ALLOCATOR_AWARE_ONLINE;
    sharing_clear(&all->sharing);
    for (size_t round = 0; round < (is_online ? 1 : MAX_ROUNDS); round++)
        for (struct applicant *a = all->applicants; a < all->applicants + all->count; a++) {
            if (round > 0)
                sharing_enter(&all->sharing, &a->claim, -1);
            struct demand demand = a->demand;
            if (is_online)
                demand.count = a->app_profile->advised[ALGORITHM_CURVE] + 1;
            a->point = sharing_choose(&a->claim, &all->sharing, &demand,
                                      allocator == ALLOCATOR_AWARE_COUNTS ? NULL : a->room);
            sharing_enter(&all->sharing, &a->claim, 1);
        }
}

static void place_at_random(struct allocation *all, struct applicant *a)
{
    for (size_t i = 0; i < a->claim.count; i++) {
        size_t other = i + random_below(&all->random, all->sharing.target_count - i);
        a->room[i] = all->order[other];
        all->order[other] = all->order[i];
        all->order[i] = a->room[i];
    }
}

static void place(struct allocation *all, enum placement placement)
{
    size_t next = 0; /* going round keeps the numbers of applications equal */
    sharing_clear(&all->sharing);
    for (struct applicant *a = all->applicants; a < all->applicants + all->count; a++) {
        const struct offer *offer = &a->demand.offers[a->point];
        a->claim = (struct claim){offer->count, offer->duty, 1, a->room};
        if (placement == PLACEMENT_RANDOM) {
            place_at_random(all, a);
        } else if (placement == PLACEMENT_GREEDY) {
            sharing_take_stretch(&all->sharing, &a->claim, next);
            next += offer->count;
        } else {
            /* With no load of its own it sees only that of the others. */
            (void)sharing_place(&all->sharing, &(struct claim){offer->count, 0, 1, a->room});
            sharing_enter(&all->sharing, &a->claim, 1);
        }
    }
}

void allocate(struct allocation *all, struct strategy strategy)
{
    all->sharing.turn = 0;
    double all_nodes = 0;
    for (size_t i = 0; i < all->count; i++)
        all_nodes += applicant_nodes(&all->applicants[i]);
    if (strategy.allocator >= ALLOCATOR_AWARE_COUNTS)
        choose_together(all, strategy.allocator);
    else
        for (struct applicant *a = all->applicants; a < all->applicants + all->count; a++)
            a->point = choose_alone(all, a, strategy.allocator, all_nodes);
    if (strategy.placement != PLACEMENT_AWARE)
        place(all, strategy.placement);
}
