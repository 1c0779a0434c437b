/* Rules on how the work is spread over the ranks. */
#include "diagnose/cost.h"

/* Healthy processes differ by less than this factor. */
static const double UNEVEN = 4;

bool find_rank_imbalance(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    double busiest = g->issued.busiest_bytes;
    double others = (group_bytes(g) - busiest) / (s->procs - 1);
    /* Where the others take about as long, it is not the one rank that they all wait for. */
    bool is_waited_for = g->seconds > 2 * g->mean_seconds || g->issued.collective_calls > 0;
    if (s->procs < 3 || busiest < UNEVEN * others || busiest < MIB || !is_waited_for)
        return false;
    out->evidence =
        phrase_of("One rank %ss %s, and the %.0f others %s each on average.", verb_of(s),
                  size_shown(busiest).text, s->procs - 1, size_shown(larger(ceil(others), 0)).text);
    /* A rank with a small part of all the data can only be waited for that long. */
    double most = smaller(1 - others / busiest, 8 * busiest / group_bytes(g));
    return set_cost(out, s, most / 2, most);
}

bool find_stragglers(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    bool is_even = g->issued.busiest_bytes * s->procs < 1.5 * group_bytes(g);
    if (g->pattern.value[FEATURE_FILESTRATEGY] != FILE_PER_PROCESS || !is_even || g->seconds < 1 ||
        !(g->mean_seconds > 0) || g->seconds <= UNEVEN * g->mean_seconds)
        return false;
    out->evidence = phrase_of("The slowest process took %.0f times as long as the average for as "
                              "much data. Look for a slow or crowded target or node.",
                              g->seconds / g->mean_seconds);
    out->high = s->seconds * (1 - g->mean_seconds / g->seconds);
    return true;
}

bool find_single_process(struct symptom *out, const struct subject *s)
{
    double procs = s->profile->log->procs;
    if (s->procs != 1)
        return false;
    const char *role = s->is_write ? "writer" : "reader";
    out->evidence = phrase_of("There is a single %s%s, and one process can keep few targets busy.",
                              role, procs > 1 ? phrase_of(" for %.0f ranks", procs).text : "");
    /* Where the ranks have files of their own as well, the others do not wait for this one. */
    bool is_alone = s->group->seconds > s->profile->io_seconds / 3;
    /* Processes with a log each are mostly workers that load data, and cannot share this work. */
    bool has_ranks = procs >= 4 && s->profile->log->log_count == 1;
    if (!has_ranks || group_bytes(s->group) < 16 * MIB || !is_alone)
        return true;
    return set_cost(out, s, 0.25, 1 - 1 / smaller(procs, 32));
}
