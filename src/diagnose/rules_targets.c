/* Rules on the targets: slow ones, and too few of them. */
#include <stdlib.h>

#include "base/stats.h"
#include "diagnose/cost.h"

/* Healthy targets differ by less than this factor. */
static const double SLOW_TARGET = 2.5;

/* The share of jobs in which noise alone may get a target named. */
static const double BY_CHANCE = 0.02;

static const double LARGE_FILE = 1024 * MIB;

/* So many processes fill two nodes or more, which can send more than one target takes. */
enum { CROWD_ON_TARGET = 256 };

enum { MIN_FILES_ON_TARGET = 2, MIN_TARGETS = 4 };

/* One stripe of one file. */
struct placed_file {
    uint32_t target;
    const struct file_use *use;
    double slowness; /* seconds for each byte, over the group's median */
};

static int by_target_then_slowness(const void *left, const void *right)
{
    const struct placed_file *a = left;
    const struct placed_file *b = right;
    if (a->target != b->target)
        return a->target < b->target ? -1 : 1;
    return (a->slowness > b->slowness) - (a->slowness < b->slowness);
}

static double seconds_per_byte(const struct file_use *use)
{
    return use->issued->seconds / use->issued->bytes;
}

/* NULL if there is no memory, no layout or no slow file. */
static struct placed_file *place_files(size_t *count, const struct subject *s)
{
    const struct file_group *g = s->group;
    double *paces = ARENA_NEW(s->scratch, double, g->files);
    double slowest = 0;
    *count = 0;
    for (size_t i = 0; paces && i < g->files; i++) {
        slowest = larger(slowest, paces[i] = seconds_per_byte(g->uses[i]));
        *count += g->uses[i]->file->stripe_count;
    }
    double usual = *count > 0 ? quartiles_of(paces, g->files).median : 0;
    struct placed_file *placed = usual > 0 && slowest > SLOW_TARGET * usual
                                     ? ARENA_NEW(s->scratch, struct placed_file, *count)
                                     : NULL;
    for (size_t i = 0, at = 0; placed && i < g->files; i++)
        for (size_t k = 0; k < g->uses[i]->file->stripe_count; k++)
            placed[at++] = (struct placed_file){
                s->profile->log->stripes[g->uses[i]->file->first_stripe + k].target, g->uses[i],
                seconds_per_byte(g->uses[i]) / usual};
    if (placed)
        qsort(placed, *count, sizeof *placed, by_target_then_slowness);
    return placed;
}

static bool is_named(const struct symptom *symptom, uint32_t target)
{
    for (size_t i = 0; i < symptom->target_count; i++)
        if (symptom->targets[i] == target)
            return true;
    return false;
}

/* The time of the slowest rank, had its files on the named targets gone at the usual pace. */
static double seconds_without(const struct symptom *slow, const struct subject *s, double slowness)
{
    const struct darshan_log *log = s->profile->log;
    double *of_rank = ARENA_NEW(s->scratch, double, log->procs);
    double most = 0;
    for (size_t i = 0; of_rank && i < s->group->files; i++) {
        const struct file_use *use = s->group->uses[i];
        bool is_hit = false;
        for (size_t k = 0; k < use->file->stripe_count; k++)
            is_hit |= is_named(slow, log->stripes[use->file->first_stripe + k].target);
        of_rank[use->lead_rank] += use->issued->seconds / (is_hit ? slowness : 1);
        most = larger(most, of_rank[use->lead_rank]);
    }
    return most;
}

static size_t count_slow(const struct placed_file *placed, size_t count)
{
    size_t slow = 0;
    for (size_t i = 0; i < count; i++)
        slow += placed[i].slowness >= SLOW_TARGET;
    return slow;
}

/* At most the chance that `slow` of a target's files are slow, if each is so with `odds`. */
static double chance_of(size_t slow, size_t files, double odds)
{
    double chance = 1;
    for (size_t i = 0; i < slow; i++)
        chance *= odds * (double)(files - i) / (double)(slow - i);
    return chance;
}

/* A target is slow if nearly all of its files are, whichever rank has them. One that holds more
 * than its share of the files has to be that much slower. */
bool find_slow_target(struct symptom *out, const struct subject *s)
{
    size_t count;
    const struct placed_file *placed =
        s->group->files >= MIN_TARGETS && s->seconds >= 1 ? place_files(&count, s) : NULL;
    size_t targets = 0;
    for (size_t i = 0; placed && i < count; i++)
        targets += i == 0 || placed[i].target != placed[i - 1].target;
    double slowness[MAX_NAMED_TARGETS] = {0};
    size_t files = 0;
    size_t all_slow = placed ? count_slow(placed, count) : 0;
    for (size_t first = 0, end = 0; targets >= MIN_TARGETS && first < count; first = end) {
        bool has_other_rank = false;
        for (; end < count && placed[end].target == placed[first].target; end++)
            has_other_rank |= placed[end].use->lead_rank != placed[first].use->lead_rank;
        double crowding = larger((double)((end - first) * targets) / (double)count, 1);
        if (placed[first + (end - first) / 5].slowness < SLOW_TARGET * crowding ||
            end - first < MIN_FILES_ON_TARGET || (!has_other_rank && end - first < 8))
            continue;
        /* Among hundreds of targets, some get only slow files by chance. */
        size_t slow = count_slow(placed + first, end - first);
        double odds = (double)(all_slow - slow) / (double)(count - (end - first));
        if (chance_of(slow, end - first, odds) * (double)targets > BY_CHANCE)
            continue;
        if (out->target_count == size_min(MAX_NAMED_TARGETS, targets / 3))
            return false; /* so many are no fault of single targets */
        size_t at = out->target_count++;
        for (; at > 0 && slowness[at - 1] < placed[(first + end) / 2].slowness; at--) {
            slowness[at] = slowness[at - 1];
            out->targets[at] = out->targets[at - 1];
        }
        slowness[at] = placed[(first + end) / 2].slowness;
        out->targets[at] = placed[first].target;
        files += end - first;
    }
    if (out->target_count == 0)
        return false;
    char names[120] = "";
    for (size_t i = 0; i < size_min(out->target_count, 4); i++)
        text_list(names, sizeof names,
                  phrase_of("%u (OST%04x)", out->targets[i], out->targets[i]).text);
    out->evidence =
        phrase_of("The %zu files on target%s %s%s took %s times as long as the job's usual file of "
                  "that size.",
                  size_min(files, s->group->files), plural(out->target_count), names,
                  out->target_count > 4 ? " and others" : "", figure_shown(slowness[0]).text);
    double rest = seconds_without(out, s, slowness[0]);
    out->high = larger(s->group->seconds - rest * 0.8, 0);
    out->low = larger(s->group->seconds - 2 * rest, 0);
    return true;
}

static int by_number(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

uint32_t *judged_targets(size_t *count, struct arena *arena, const struct job_profile *profile,
                         const struct file_group *group)
{
    *count = 0;
    if (group->files < MIN_TARGETS || group->seconds - group->open_seconds < 1 || group->is_python)
        return NULL;
    size_t stripes = 0;
    for (size_t i = 0; i < group->files; i++)
        stripes += group->uses[i]->file->stripe_count;
    struct arena scratch = {0};
    uint32_t *all = ARENA_NEW(&scratch, uint32_t, stripes);
    for (size_t i = 0, at = 0; all && i < group->files; i++)
        for (size_t k = 0; k < group->uses[i]->file->stripe_count; k++)
            all[at++] = profile->log->stripes[group->uses[i]->file->first_stripe + k].target;
    size_t used = 0;
    size_t judged = 0;
    if (all)
        qsort(all, stripes, sizeof *all, by_number);
    for (size_t first = 0, end = 0; all && first < stripes; first = end, used++) {
        while (end < stripes && all[end] == all[first])
            end++;
        /* A target that holds a part of every file cannot stand out. */
        if (end - first >= MIN_FILES_ON_TARGET && end - first < group->files)
            all[judged++] = all[first];
    }
    uint32_t *targets = used >= MIN_TARGETS ? arena_copy(arena, all, judged, sizeof *all) : NULL;
    *count = targets ? judged : 0;
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return targets;
}

bool find_one_stripe(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    struct striping striping = group_striping(g);
    /* A sparse file is as large as its data. */
    double size = smaller(g->largest_size, g->received.bytes);
    if (!(striping.count == 1 || g->largest_size <= (double)striping.stripe_size) ||
        g->pattern.value[FEATURE_FILESTRATEGY] != SHARED_FILE ||
        (size < LARGE_FILE && (size < 64 * MIB || s->seconds < 5)))
        return false;
    out->evidence = phrase_of(
        "A shared file of %s lies on one stripe, so one target serves all %.0f processes%s.",
        size_shown(size).text, g->ranks_per_file,
        g->is_aggregated && g->received_ranks == 1 ? ", through one MPI-IO aggregator" : "");
    /* A file of this size is slow only from its small requests, and quick without them. */
    if (size < LARGE_FILE && request_size(&g->received) <= SMALL_BYTES)
        return true;
    /* A few processes may be on one node, whose network is no faster than a target. */
    out->low = g->ranks_per_file >= 16 ? s->seconds / 4 : 0;
    out->high = s->seconds * (1 - 1 / smaller(g->ranks_per_file, 32));
    return true;
}

/* With aggregators, the rule for few writers tells the same. */
bool find_few_stripes(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    double count = group_striping(g).count;
    if (count < 2 || count >= FEW_TARGETS || g->ranks_per_file < CROWD_ON_TARGET * count ||
        g->pattern.value[FEATURE_FILESTRATEGY] != SHARED_FILE || g->is_aggregated ||
        g->largest_data < count * LARGE_FILE || request_size(&g->received) <= SMALL_BYTES)
        return false;
    out->evidence =
        phrase_of("A shared file of %s lies on %.0f stripes, so each target serves %.0f processes.",
                  size_shown(g->largest_data).text, count, g->ranks_per_file / count);
    return set_cost(out, s, 0.25, 1 - count / 32);
}
