#include "lease/visible_load.h"

#include <stdlib.h>

#include "data/finished_run.h"
#include "monitor/job_index.h"

/* More would keep the service's other clients waiting. The newest leases come first. */
enum { MAX_PREDICTED_USES = 5000 };

static void add_measured(struct visible_load *v, const struct top_question *q,
                         const struct job_index *index, int64_t *claims)
{
    /* Anyone can name any job in a lease. So a lease only labels a job for those who see it anyway,
     * and not if two users claim it. `claims` has the user plus one, or -1 for several. */
    for (size_t i = 0; i < q->lease_count && q->sees_all; i++) {
        size_t first = job_index_first(index, q->leases[i].job);
        int64_t claim = (int64_t)q->leases[i].user + 1;
        if (first != NO_ENTRY)
            claims[first] = claims[first] == 0 || claims[first] == claim ? claim : -1;
    }
    for (size_t j = 0; j < q->load->job_count; j++) {
        const struct job_load *entry = &q->load->jobs[j];
        if (index->next[j] != NO_ENTRY)
            claims[index->next[j]] = claims[j];
        if (may_see(q, entry->user))
            v->uses[v->count++] = (struct job_use){
                .job = entry->job_id,
                .user = entry->user == NO_USER && claims[j] > 0 ? claims[j] - 1 : entry->user,
                .target = entry->target,
                .mib_s = both_operations(entry->mib_s)};
    }
}

/* Whether the viewer would see the leased jobs' measured load, if they had any. */
static bool are_leases_measured(const struct top_question *q, const struct job_index *index)
{
    for (size_t i = 0; i < q->lease_count; i++) {
        size_t j =
            may_see(q, q->leases[i].user) ? job_index_first(index, q->leases[i].job) : NO_ENTRY;
        for (; j != NO_ENTRY; j = index->next[j])
            if (may_see(q, q->load->jobs[j].user))
                return true;
    }
    return q->sees_all && q->load->job_count > 0;
}

struct numbered_place {
    uint32_t index, place;
};

static int compare_numbers(const void *left, const void *right)
{
    uint32_t a = ((const struct numbered_place *)left)->index;
    uint32_t b = ((const struct numbered_place *)right)->index;
    return (a > b) - (a < b);
}

/* A lease's load is the share of the time in which it has a target's full bandwidth. Returns the
 * sum of the leases whose targets are not known. */
static double add_predicted(struct visible_load *v, const struct top_question *q,
                            struct numbered_place *places)
{
    const struct load *load = q->load;
    double peak = 0;
    for (uint32_t t = 0; t < load->target_count; t++) {
        places[t] = (struct numbered_place){load->targets[t].index, t};
        peak = fmax(peak, load->targets[t].peak_mib_s);
    }
    qsort(places, load->target_count, sizeof *places, compare_numbers);
    size_t end = v->count + MAX_PREDICTED_USES;
    double unplaced = 0;
    for (size_t i = q->lease_count; i-- > 0 && v->count < end;) {
        const struct lease *l = &q->leases[i];
        struct job_use use = {l->job, l->user, l->id, NO_TARGET, l->load * peak};
        if (!may_see(q, l->user))
            continue;
        if (!l->booking.targets) {
            use.mib_s *= l->booking.count;
            unplaced += use.mib_s;
            v->uses[v->count++] = use;
        }
        for (size_t k = 0; l->booking.targets && k < l->booking.count && v->count < end; k++) {
            const struct numbered_place *found =
                bsearch(&(struct numbered_place){.index = l->booking.targets[k]}, places,
                        load->target_count, sizeof *places, compare_numbers);
            use.target = found ? found->place : NO_TARGET;
            v->uses[v->count++] = use;
        }
    }
    return unplaced;
}

/* No prediction exceeds what was measured. `left` starts as zeros for each target. */
static void fit_predictions(struct visible_load *v, const struct load *load, double unplaced,
                            double *left)
{
    double *predicted = v->unplaced_mib_s;
    struct job_use *end = v->uses + v->count;
    for (const struct job_use *u = v->uses; u < end; u++)
        if (u->target != NO_TARGET)
            (u->lease ? predicted : left)[u->target] += u->mib_s;
    for (size_t t = 0; t < load->target_count; t++)
        left[t] = larger(both_operations(load->targets[t].mib_s) - left[t], 0);
    for (struct job_use *u = v->uses; u < end; u++)
        if (u->lease && u->target != NO_TARGET && predicted[u->target] > left[u->target])
            u->mib_s *= left[u->target] / predicted[u->target];
    double all_left = 0;
    for (size_t t = 0; t < load->target_count; t++) {
        left[t] = larger(left[t] - predicted[t], 0);
        all_left += left[t];
    }
    for (size_t t = 0; t < load->target_count; t++)
        v->unplaced_mib_s[t] = all_left > 0 ? left[t] * smaller(unplaced / all_left, 1) : 0;
    for (struct job_use *u = v->uses; u < end; u++)
        if (u->lease && u->target == NO_TARGET && unplaced > all_left)
            u->mib_s *= all_left / unplaced;
}

scast_status visible_load_of(struct visible_load *out, struct arena *arena,
                             const struct top_question *q, scast_error *err)
{
    const struct load *load = q->load;
    struct job_index index;
    *out = (struct visible_load){
        .uses = ARENA_NEW(arena, struct job_use, load->job_count + MAX_PREDICTED_USES),
        .unplaced_mib_s = ARENA_NEW(arena, double, load->target_count)};
    int64_t *claims = ARENA_NEW(arena, int64_t, load->job_count);
    struct numbered_place *places = ARENA_NEW(arena, struct numbered_place, load->target_count);
    double *left = ARENA_NEW(arena, double, load->target_count);
    TRY_MEMORY(out->uses && out->unplaced_mib_s && claims && places && left &&
                   job_index_build(&index, arena, load),
               err);
    add_measured(out, q, &index, claims);
    if (!are_leases_measured(q, &index))
        fit_predictions(out, load, add_predicted(out, q, places), left);
    return SCAST_OK;
}
