#include "diagnose/differences.h"

#include <string.h>

#include "base/file.h"
#include "base/units.h"

/* Distances are in doublings of the bytes. So groups with other names are paired only if neither
 * has 8 times the bytes of the other. A new directory counts for little: a rerun often has one. */
static const double MAX_DISTANCE = 6;
static const double OTHER_NAME = 3;
static const double OTHER_DIRECTORY = 0.1;

static double doublings_apart(const struct file_group *a, const struct file_group *b,
                              size_t feature)
{
    return fabs(log2(a->pattern.value[feature] / b->pattern.value[feature]));
}

static double distance_of(const struct file_group *a, const struct file_group *b)
{
    double bytes = doublings_apart(a, b, FEATURE_TOTALDATA);
    double tie_break = fmin(doublings_apart(a, b, FEATURE_REQSIZE), 10) / 200;
    const char *name = file_base_name(a->name);
    if (!*name || strcmp(name, file_base_name(b->name)) != 0)
        return OTHER_NAME + bytes + tie_break;
    /* A bare * is no name. */
    return (strcmp(name, "*") == 0 ? bytes : fmin(bytes, MAX_DISTANCE - 1)) + tie_break +
           (strcmp(a->name, b->name) != 0 ? OTHER_DIRECTORY : 0);
}

const struct file_group *group_counterpart(const struct file_group *group,
                                           const struct job_profile *profile)
{
    const struct file_group *best = NULL;
    double least = MAX_DISTANCE;
    for (const struct file_group *g = profile->groups; g < profile->groups + profile->group_count;
         g++) {
        double distance = distance_of(group, g);
        if (g->pattern.value[FEATURE_OPERATION] == group->pattern.value[FEATURE_OPERATION] &&
            g->is_python == group->is_python && g->seconds > 0 && distance < least) {
            best = g;
            least = distance;
        }
    }
    return best;
}

bool has_same_layout(const struct file_group *a, const struct file_group *b)
{
    return a->layout.count > 0 && a->layout.count == b->layout.count &&
           memcmp(a->layout.components, b->layout.components,
                  a->layout.count * sizeof *a->layout.components) == 0;
}

bool amounts_differ(double a, double b)
{
    return fabs(a - b) > 0.2 * fmax(a, b);
}

static void add(struct differences *out, const char *what, const char *before, const char *after)
{
    if (out->count < MAX_DIFFERENCES)
        out->list[out->count++] = strcmp(before, after) == 0
                                      ? phrase_of("%s", what)
                                      : phrase_of("%s from %s to %s", what, before, after);
}

static void compare_counts(struct differences *out, const char *what, double before, double after)
{
    if (amounts_differ(before, after))
        add(out, what, phrase_of("%.0f", before).text, phrase_of("%.0f", after).text);
}

static void compare_sizes(struct differences *out, const char *what, double before, double after)
{
    if (amounts_differ(before, after))
        add(out, what, size_shown(before).text, size_shown(after).text);
}

static struct phrase stripes_shown(const struct file_group *group)
{
    struct striping striping = group_striping(group);
    return phrase_of("%u stripe%s of %s", striping.count, plural(striping.count),
                     size_shown((double)striping.stripe_size).text);
}

/* Guessed values are not compared: they depend on MPI-IO's aggregators, which change with the
 * layout. */
static void compare_levels(struct differences *out, const struct file_group *before,
                           const struct file_group *after, size_t feature, const char *what)
{
    struct schema schema;
    schema_init(&schema);
    double x = before->pattern.value[feature];
    double y = after->pattern.value[feature];
    if (before->sureness[feature] < SURE_GUESS && after->sureness[feature] < SURE_GUESS && x != y)
        add(out, what, feature_shown(&schema, feature, x).text,
            feature_shown(&schema, feature, y).text);
}

static void compare_below_mpiio(struct differences *out, const struct file_group *before,
                                const struct file_group *after)
{
    if (before->is_aggregated || after->is_aggregated) {
        compare_sizes(out, "requests below MPI-IO", before->received_size, after->received_size);
        compare_counts(out, "processes below MPI-IO", before->received_ranks,
                       after->received_ranks);
    }
    if (!amounts_differ(group_bytes(before), group_bytes(after)))
        compare_sizes(out, "data below MPI-IO", before->received.bytes + before->hole_reads.bytes,
                      after->received.bytes + after->hole_reads.bytes);
}

void find_differences(struct differences *out, const struct file_group *before,
                      const struct file_group *after)
{
    const double *x = before->pattern.value;
    const double *y = after->pattern.value;
    if (before->mount && after->mount && strcmp(before->mount->path, after->mount->path) != 0)
        add(out, "the file system", "", "");
    if (before->layout.count > 0 && after->layout.count > 0 && !has_same_layout(before, after))
        add(out, "the layout", stripes_shown(before).text, stripes_shown(after).text);
    if (before->api != after->api)
        add(out, "the API", api_name(before->api), api_name(after->api));
    if (x[FEATURE_COLLECTIVE] != y[FEATURE_COLLECTIVE] &&
        before->sureness[FEATURE_COLLECTIVE] < SURE_GUESS &&
        after->sureness[FEATURE_COLLECTIVE] < SURE_GUESS)
        add(out, "calls", x[FEATURE_COLLECTIVE] > 0 ? "collective" : "independent",
            y[FEATURE_COLLECTIVE] > 0 ? "collective" : "independent");
    compare_levels(out, before, after, FEATURE_FILESTRATEGY, "file strategy");
    compare_counts(out, "files", (double)before->files, (double)after->files);
    compare_counts(out, "processes with I/O", x[FEATURE_PROCS], y[FEATURE_PROCS]);
    compare_sizes(out, "requests", x[FEATURE_REQSIZE], y[FEATURE_REQSIZE]);
    compare_levels(out, before, after, FEATURE_SPATIALITY, "access");
    compare_below_mpiio(out, before, after);
    compare_counts(out, "syncs", before->received.syncs, after->received.syncs);
    if (before->files == after->files)
        compare_counts(out, "opens", before->opens, after->opens);
}
