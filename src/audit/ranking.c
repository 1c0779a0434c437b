#include "audit/ranking.h"

#include <math.h>
#include <stdlib.h>

/* Anonymized names are numbers in order of appearance, since a hash of a name could be guessed. */
static bool list_by_time(struct audit_ranking *ranking)
{
    struct keyset users = {.key_size = sizeof(int64_t)};
    bool has_room = true;
    for (size_t i = 0; i < ranking->totals->count && has_room; i++) {
        const struct application *application = &ranking->totals->applications[i];
        uint32_t user = 0;
        has_room = keyset_add(&users, &application->key.user, &user);
        ranking->by_time[i] = (struct audit_row){
            .rank = i + 1,
            .program = ranking->anonymized ? phrase_of("application-%zu", i + 1)
                                           : application->key.program,
            .user = ranking->anonymized ? (int64_t)user + 1 : application->key.user,
            .application = application};
    }
    keyset_free(&users);
    return has_room;
}

static int compare_spare(const void *left, const void *right)
{
    const struct audit_row *a = left;
    const struct audit_row *b = right;
    double difference =
        b->application->sums[SUM_SPARE_TARGETS] - a->application->sums[SUM_SPARE_TARGETS];
    return difference != 0 ? (difference > 0) - (difference < 0)
                           : (a->rank > b->rank) - (a->rank < b->rank);
}

bool ranking_make(struct audit_ranking *out, const struct audit_totals *totals, bool anonymized)
{
    *out = (struct audit_ranking){.totals = totals,
                                  .anonymized = anonymized,
                                  .by_nodes = totals_by_nodes(totals),
                                  .by_time = calloc(totals->count + 1, sizeof *out->by_time),
                                  .by_spare = calloc(totals->count + 1, sizeof *out->by_spare)};
    if (!out->by_time || !out->by_spare || !list_by_time(out))
        return false;
    for (size_t i = 0; i < totals->count; i++)
        if (totals->applications[i].sums[SUM_SPARE_TARGETS] > 0)
            out->by_spare[out->spare_count++] = out->by_time[i];
    qsort(out->by_spare, out->spare_count, sizeof *out->by_spare, compare_spare);
    return true;
}

void ranking_free(struct audit_ranking *ranking)
{
    free(ranking->by_time);
    free(ranking->by_spare);
}

double ranking_sum(const struct audit_ranking *ranking, const struct audit_row *row, size_t sum)
{
    const double *sums = row->application->sums;
    bool is_of_nodes = sum > SUM_IN_IO && (sum - SUM_IN_IO) % 2 == 1;
    if ((is_of_nodes && sums[SUM_JOBS_WITHOUT_NODES] == sums[SUM_JOBS]) ||
        (sum >= SUM_RECOVER && !ranking->totals->has_model))
        return NAN;
    return sums[sum] / audit_sum_unit(sum);
}

const char *ranking_fix_text(const struct audit_ranking *ranking, const struct audit_row *row,
                             size_t kind, size_t text)
{
    const char *found = row->application->fixes[kind].texts[text];
    return found && !(ranking->anonymized && text >= FIX_COMMAND) ? found : "";
}
