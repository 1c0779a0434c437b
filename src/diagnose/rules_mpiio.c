/* Rules that compare what a program asked of MPI-IO with what reached the file system. */
#include "diagnose/cost.h"

/* With less of MPI-IO's time than this in the file system, its speed there is beside the point. */
static const double HARDLY_BELOW = 0.2;

static bool is_collective(const struct subject *s)
{
    return s->group->pattern.value[FEATURE_COLLECTIVE] == 1;
}

static bool uses_mpiio(const struct subject *s)
{
    return s->group->uses[0]->level == MODULE_MPIIO;
}

/* Whether the log has the POSIX level of these files as well. */
static bool shows_both_levels(const struct subject *s)
{
    return uses_mpiio(s) && s->group->uses[0]->received != s->group->uses[0]->issued;
}

static double bytes_below(const struct file_group *g)
{
    return g->received.bytes + g->hole_reads.bytes;
}

static bool cost_excess(struct symptom *out, const struct subject *s)
{
    double useful = group_bytes(s->group) / bytes_below(s->group);
    /* Sieving also locks, and that time shrinks with the excess or faster. */
    return set_cost(out, s, 1 - sqrt(useful), 1 - useful / 4);
}

static struct phrase excess_shown(const struct subject *s)
{
    const struct file_group *g = s->group;
    struct phrase read = phrase_of("read %s and ", size_shown(g->hole_reads.bytes).text);
    return phrase_of("To %s %s, MPI-IO %s%s %s", verb_of(s), size_shown(g->issued.bytes).text,
                     g->hole_reads.bytes > 0 ? read.text : "", s->is_write ? "wrote" : "read",
                     size_shown(g->received.bytes).text);
}

bool find_data_sieving(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    /* Reading a little too much is what makes sieving quick, and it takes no locks. */
    double least = s->is_write ? 2.2 : 4;
    if (!shows_both_levels(s) || (s->is_write && is_collective(s)) ||
        bytes_below(g) < least * group_bytes(g))
        return false;
    out->evidence = phrase_of("%s. It %s between the pieces of each %s call (data sieving).",
                              excess_shown(s).text,
                              s->is_write ? "locks, reads and rewrites the gaps" : "reads the gaps",
                              is_collective(s) ? "collective" : "independent");
    return cost_excess(out, s);
}

bool find_sparse_writes(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    const struct access_stats *below = &g->received;
    if (!shows_both_levels(s) || !s->is_write || !is_collective(s))
        return false;
    if (below->bytes >= 1.5 * group_bytes(g)) {
        out->evidence = phrase_of("%s. The collective writes have holes, which it reads and fills.",
                                  excess_shown(s).text);
        return cost_excess(out, s);
    }
    double piece = request_size(below);
    if (piece > 64 * KIB || 4 * piece > request_size(&g->issued) ||
        below->consecutive > below->calls / 2)
        return false;
    out->evidence = phrase_of(
        "Collective writes of %s reach the file system as %s writes of %s, with holes between%s.",
        size_shown(request_size(&g->issued)).text, amount_shown(below->calls).text,
        size_shown(piece).text,
        below->extent > 2 * below->bytes
            ? phrase_of(": %s of data lie in %s of file", size_shown(below->bytes).text,
                        size_shown(below->extent).text)
                  .text
            : "");
    out->is_counted = below->calls >= 10000;
    return set_cost(out, s, share_of_calls(below, below->calls, 16 * KIB),
                    share_of_calls(below, below->calls, MIB));
}

bool find_independent_io(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    const struct access_stats *below = &g->received;
    double independent = g->issued.calls - g->issued.collective_calls;
    if (!uses_mpiio(s) || !s->is_shared || independent < g->ranks_per_file / 2 ||
        (is_collective(s) && independent < 16 * s->procs) ||
        (g->is_aggregated && g->issued.nonblocking_calls > independent / 2))
        return false;
    /* One call can have many pieces, so those below MPI-IO count, unless aggregators made them. */
    bool is_scattered = below->consecutive < below->calls / 2;
    double small = is_scattered ? below->small_calls : below->tiny_calls;
    small = is_collective(s) ? smaller(small, independent) : small;
    double size = request_size(below);
    /* Scattered pieces of less than a stripe hurt as well, since the ranks then share stripes. */
    if (is_scattered && !is_collective(s) && size > SMALL_BYTES && size <= MIB / 2 && is_slow(s))
        small = below->calls;
    else if (share_of_calls(below, small, 128 * KIB) < 0.5)
        return false;
    if (small < 16 * s->procs)
        return false;
    out->evidence = phrase_of(
        "%.0f ranks make %s independent %ss on one file%s. The file system gets %s %s%ss of %s.",
        g->ranks_per_file, amount_shown(independent).text, verb_of(s),
        g->issued.collective_calls > 0 ? phrase_of(", and only %s collective ones",
                                                   amount_shown(g->issued.collective_calls).text)
                                             .text
                                       : "",
        amount_shown(small).text, is_scattered ? "scattered " : "", verb_of(s),
        size <= SMALL_BYTES || small == below->calls ? size_shown(size).text
        : is_scattered                               ? "100 KiB or less"
                                                     : "10 KiB or less");
    if (is_brisk(s))
        return true;
    out->is_counted = small >= 10000;
    return set_cost(out, s, share_of_calls(below, small, is_scattered ? 16 * KIB : KIB),
                    share_of_calls(below, small, MIB));
}

/* Of the slowest rank below MPI-IO. */
static double seconds_below(const struct subject *s)
{
    return smaller(s->group->received.seconds + s->group->hole_reads.seconds, s->group->seconds);
}

bool find_few_writers(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    double nodes = g->pattern.value[FEATURE_NODES];
    double writers = g->received_ranks;
    /* The usual setting is one aggregator on each node, and a node rarely has over 64 ranks. */
    double expected = is_known(nodes) ? nodes : s->procs / 64;
    if (!shows_both_levels(s) || !g->is_aggregated || 2 * writers > expected || writers > 16 ||
        (writers > 1 && 4 * writers > expected) || seconds_below(s) < HARDLY_BELOW * g->seconds)
        return false;
    out->evidence = phrase_of(
        "MPI-IO passes the data of %.0f ranks through %.0f aggregator%s, busy for %s s of the %s.",
        s->procs, writers, plural((size_t)writers), figure_shown(seconds_below(s)).text,
        figure_shown(g->seconds).text);
    double most = 1 - writers / smaller(2 * expected, 64);
    return set_cost(out, s, most / 4, most);
}

/* Each round of the exchange waits for its slowest aggregator. Where they are uneven, that is now
 * one and now another, so the file system holds the job up for longer than any one of them. */
static double seconds_held_below(const struct subject *s)
{
    const struct file_group *g = s->group;
    double mean = g->received.rank_seconds / larger(g->received_ranks, 1);
    double spread = g->is_aggregated ? larger(g->received.seconds - mean, 0) : 0;
    return smaller(seconds_below(s) + spread, g->seconds);
}

bool find_collective_overhead(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    if (!shows_both_levels(s) || !is_collective(s) || !s->is_shared ||
        !(seconds_held_below(s) < (is_slow(s) ? 0.55 : HARDLY_BELOW) * g->seconds))
        return false;
    out->evidence = phrase_of(
        "The collective %ss take %s s, but no rank spends over %s s in the file system. The rest "
        "goes to exchanging data, or to waiting for late ranks%s.",
        verb_of(s), figure_shown(g->seconds).text, figure_shown(seconds_below(s)).text,
        g->issued.longest_call > g->seconds / 2 && g->issued.calls >= 3 * s->procs
            ? phrase_of("; one call alone took %s s", figure_shown(g->issued.longest_call).text)
                  .text
            : "");
    /* No change to the I/O wins back the wait for a rank that computes longer. */
    return set_cost(out, s, 0, 1 - seconds_below(s) / g->seconds);
}
