#include "diagnose/comparison.h"

#include <string.h>

#include "base/stats.h"
#include "base/units.h"
#include "diagnose/findings.h"

/* Fewer repeats than this say too little about their own spread. */
enum { MIN_DEGREES_OF_FREEDOM = 2 };

/* How much the speed of a shared file system is taken to vary if nothing shows it. */
static const double ASSUMED_NOISE = 0.25;

static double doublings_apart(const struct file_group *a, const struct file_group *b,
                              size_t feature)
{
    return fabs(log2(a->pattern.value[feature] / b->pattern.value[feature]));
}

/* Groups further apart than this, in doublings of their sizes, are not the same files. */
static const double MAX_DISTANCE = 6;

/* The group in another run that is most like `group`, or NULL. Names count for little, since a new
 * layout often comes with a new directory. */
static const struct file_group *counterpart(const struct file_group *group,
                                            const struct job_profile *profile)
{
    const struct file_group *best = NULL;
    double least = MAX_DISTANCE;
    for (const struct file_group *g = profile->groups; g < profile->groups + profile->group_count;
         g++) {
        double distance =
            doublings_apart(group, g, FEATURE_TOTALDATA) +
            doublings_apart(group, g, FEATURE_REQSIZE) / 2 + (g->api != group->api) +
            0.1 * (strcmp(g->name, group->name) != 0) +
            (g->pattern.value[FEATURE_FILESTRATEGY] != group->pattern.value[FEATURE_FILESTRATEGY]);
        if (g->pattern.value[FEATURE_OPERATION] == group->pattern.value[FEATURE_OPERATION] &&
            g->seconds > 0 && distance < least) {
            best = g;
            least = distance;
        }
    }
    return best;
}

static void add_doubt(struct group_change *change, struct phrase doubt)
{
    if (change->doubt_count < MAX_DOUBTS)
        change->doubts[change->doubt_count++] = doubt;
}

static struct phrase differences(const struct file_group *a, const struct file_group *b)
{
    static const struct {
        size_t feature;
        const char *name;
        double tolerance; /* as a share */
    } features[] = {{FEATURE_NODES, "nodes", 0},
                    {FEATURE_PROCS, "processes", 0.1},
                    {FEATURE_FILESTRATEGY, "file strategy", 0},
                    {FEATURE_SPATIALITY, "spatiality", 0},
                    {FEATURE_REQSIZE, "request size", 0.2},
                    {FEATURE_TOTALDATA, "amount of data", 0.2},
                    {FEATURE_COLLECTIVE, "collective calls", 0}};
    struct phrase list = {""};
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        size_t f = features[i].feature;
        double x = a->pattern.value[f];
        double y = b->pattern.value[f];
        /* Guessed values are not compared: they depend on MPI-IO's aggregators, which change with
         * the layout. */
        if (a->sureness[f] < SURE_GUESS && b->sureness[f] < SURE_GUESS &&
            fabs(x - y) > features[i].tolerance * fmax(x, y))
            text_list(list.text, sizeof list.text, features[i].name);
    }
    if (a->api != b->api)
        text_list(list.text, sizeof list.text, "API");
    if (a->mount && b->mount && strcmp(a->mount->path, b->mount->path) != 0)
        text_list(list.text, sizeof list.text, "file system");
    return list;
}

static bool has_same_layout(const struct file_group *a, const struct file_group *b)
{
    return a->layout.count > 0 && a->layout.count == b->layout.count &&
           memcmp(a->layout.components, b->layout.components,
                  a->layout.count * sizeof *a->layout.components) == 0;
}

/* Sets the mean speed before or after, and returns the sum of the squared deviations of the
 * logarithms of its runs. */
static double summarize_side(struct group_change *change, size_t when, const struct run_set *side)
{
    const struct file_group *first = change->groups[when];
    double speeds[MAX_COMPARED_LOGS] = {log(group_mib_s(first))};
    size_t count = 1;
    for (size_t run = 1; run < side->count; run++) {
        const struct file_group *group = counterpart(first, &side->runs[run]);
        if (group && !differences(first, group).text[0] &&
            (first->layout.count == 0 || has_same_layout(first, group)))
            speeds[count++] = log(group_mib_s(group));
    }
    if (count < side->count)
        add_doubt(change, phrase_of("Some logs %s are no repeats of the first, and are left out.",
                                    when ? "after" : "before"));
    change->runs[when] = count;
    change->mib_s[when] = exp(mean_of(speeds, count));
    change->seconds[when] = group_bytes(first) / MIB / change->mib_s[when];
    return pow(deviation_of(speeds, count), 2) * (double)(count - 1);
}

static void find_doubts(struct group_change *change, const struct run_set sides[2])
{
    struct phrase list = differences(change->groups[0], change->groups[1]);
    if (strcmp(sides[0].runs->program.text, sides[1].runs->program.text) != 0)
        text_list(list.text, sizeof list.text, "program");
    if (list.text[0])
        add_doubt(change, phrase_of("The runs also differ in %s.", list.text));
    if (has_same_layout(change->groups[0], change->groups[1]))
        add_doubt(change, phrase_of("The layout did not change. A directory's layout reaches new "
                                    "files only, and MPI-IO hints override it."));
    for (size_t when = 0; when < 2; when++) {
        const struct darshan_log *log = sides[when].runs->log;
        if (log_lacks_files(log) || !is_known(log->run_seconds))
            add_doubt(change, phrase_of("The log %s is partial.", when ? "after" : "before"));
    }
    if (fmax(change->seconds[0], change->seconds[1]) < 1)
        add_doubt(change, phrase_of("The I/O took under a second, which says more about caches "
                                    "than about storage."));
}

static void estimate_ratio(struct group_change *change, const struct run_set sides[2],
                           struct noise_hints hints)
{
    double squares = summarize_side(change, 0, &sides[0]) + summarize_side(change, 1, &sides[1]);
    size_t degrees = change->runs[0] + change->runs[1] - 2;
    bool has_repeats = degrees >= MIN_DEGREES_OF_FREEDOM && squares > 1e-12;
    const double noise[] = {[NOISE_FLAG] = hints.from_flag,
                            [NOISE_REPEATS] = has_repeats ? sqrt(squares / (double)degrees) : 0,
                            [NOISE_MODEL] = hints.from_model,
                            [NOISE_ASSUMED] = ASSUMED_NOISE};
    enum noise_source source = NOISE_FLAG;
    while (source < NOISE_ASSUMED && !(noise[source] > 0))
        source++;
    change->noise = noise[source];
    change->noise_source = source;
    double margin = student_95(source == NOISE_REPEATS ? degrees : SIZE_MAX) * change->noise *
                    sqrt(1 / (double)change->runs[0] + 1 / (double)change->runs[1]);
    change->ratio = change->mib_s[1] / change->mib_s[0];
    change->low = change->ratio / exp(margin);
    change->high = change->ratio * exp(margin);
    change->outcome = change->low > 1    ? OUTCOME_FASTER
                      : change->high < 1 ? OUTCOME_SLOWER
                                         : OUTCOME_NO_CLEAR_CHANGE;
    find_doubts(change, sides);
}

scast_status compare_runs(struct comparison *out, struct arena *arena,
                          const struct run_set sides[2], struct noise_hints hints, scast_error *err)
{
    *out = (struct comparison){
        .changes = ARENA_NEW(arena, struct group_change,
                             sides[0].runs->group_count + sides[1].runs->group_count)};
    TRY_MEMORY(out->changes, err);
    for (size_t when = 0; when < 2; when++) {
        const struct job_profile *run = sides[when].runs;
        for (const struct file_group *g = run->groups; g < run->groups + run->group_count; g++) {
            if (!group_matters(g, run))
                continue;
            const struct file_group *other = counterpart(g, sides[!when].runs);
            bool is_mutual = other && counterpart(other, run) == g;
            if (when == 1 && is_mutual && group_matters(other, sides[0].runs))
                continue; /* the pair is listed already */
            struct group_change *change = &out->changes[out->count++];
            *change = (struct group_change){.mib_s = {NAN, NAN},
                                            .seconds = {NAN, NAN},
                                            .ratio = NAN,
                                            .low = NAN,
                                            .high = NAN,
                                            .noise = NAN,
                                            .outcome = OUTCOME_UNMATCHED};
            change->groups[when] = g;
            change->groups[!when] = is_mutual ? other : NULL;
            change->runs[when] = 1;
            change->mib_s[when] = group_mib_s(g);
            change->seconds[when] = g->seconds;
            if (is_mutual)
                estimate_ratio(change, sides, hints);
        }
    }
    return SCAST_OK;
}
