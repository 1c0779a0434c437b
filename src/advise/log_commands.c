#include "advise/log_commands.h"

#include <string.h>

#include "base/file.h"

enum { MANY_FILES = 100, DEEPEST_USUAL_MOUNT = 2 };

static size_t depth_of(const char *path)
{
    size_t depth = 0;
    for (const char *at = path; *at; at++)
        depth += *at != '/' && *at != '.' && (at == path || at[-1] == '/');
    return depth;
}

/* On a mount's root, a layout would become the default of the whole file system. Where the log does
 * not show that mount, any shallow path may be it. */
static const char *safe_directory(const struct file_group *group)
{
    size_t mount_depth = group->mount ? depth_of(group->mount->path) : 0;
    bool is_below_root =
        depth_of(group->directory) > (mount_depth ? mount_depth : DEEPEST_USUAL_MOUNT);
    return group->has_exact_paths && is_below_root && !strstr(group->directory, "/..")
               ? group->directory
               : NULL;
}

static uint32_t count_to_be(const struct group_advice *a)
{
    return a->has_advised ? a->advised.count : a->current.count;
}

/* Files that are written and read have one layout, and the costlier operation has its way. */
static void defer_to_costlier_operation(struct group_advice *a, const struct log_advice *advice)
{
    for (const struct group_advice *other_use = advice->groups;
         other_use < advice->groups + advice->count; other_use++) {
        const struct file_group *g = other_use->group;
        bool has_layout = other_use->verdict <= VERDICT_KEEP &&
                          (other_use->has_advised || other_use->current_from);
        bool costs_more =
            g->seconds > a->group->seconds || (g->seconds == a->group->seconds && other_use < a);
        bool would_lose =
            a->advised.count < a->current.count && a->advised.count < count_to_be(other_use);
        if (other_use == a || g->largest != a->group->largest ||
            !((has_layout && costs_more) || would_lose))
            continue;
        a->findings.of[FINDING_SAME_FILES] = phrase_of(
            "These files have one layout for %s too. Follow the advice for that.",
            g->pattern.value[FEATURE_OPERATION] == OPERATION_READ ? "reading" : "writing");
        a->fs_types = 0;
        if (count_to_be(other_use) != count_to_be(a))
            a->saved = a->saved_low = a->saved_high = NAN;
        return;
    }
}

/* `other` is the neighbour's advice, or NULL if it is too slight to have any. */
static bool would_suffer(const struct file_group *neighbour, const struct group_advice *other,
                         uint32_t count)
{
    uint32_t wanted = other ? count_to_be(other) : group_striping(neighbour).count;
    if (count < wanted)
        return !group_is_small(neighbour);
    bool is_widened_anyway =
        other && other->has_advised && other->advised.count > other->current.count;
    return count > wanted && other && other->verdict <= VERDICT_KEEP && !is_widened_anyway &&
           !has_finding(&other->findings, FINDING_SAME_FILES) && !group_is_small(neighbour);
}

/* A directory's layout reaches all that is later made in it, in new subdirectories too. */
static void check_other_files(struct group_advice *a, const struct log_advice *advice,
                              const struct job_profile *profile)
{
    size_t files = 0;
    for (const struct file_group *g = profile->groups; g < profile->groups + profile->group_count;
         g++) {
        if (g->is_input || g->largest == a->group->largest ||
            !path_prefix_length(a->group->directory, g->directory))
            continue;
        if (would_suffer(g, advice_of_group(advice, g), a->advised.count)) {
            a->findings.of[FINDING_SHARED_DIRECTORY] =
                phrase_of("Other files of the job in this directory need another layout, so give "
                          "these a directory of their own.");
            a->directory = NULL;
            return;
        }
        files += g->pattern.value[FEATURE_OPERATION] == OPERATION_WRITE ? g->files : 0;
    }
    if (files >= MANY_FILES && a->advised.count > 1)
        a->findings.of[FINDING_SHARED_DIRECTORY] =
            phrase_of("The job writes %zu other files to this directory, and they would be striped "
                      "as widely. A directory of their own for these is better.",
                      files);
}

void assign_directories(struct log_advice *advice, const struct job_profile *profile,
                        const struct advisors *advisors)
{
    struct group_advice *end = advice->groups + advice->count;
    for (struct group_advice *a = advice->groups; a < end; a++) {
        a->directory = advisors->directory ? advisors->directory : safe_directory(a->group);
        a->is_migrated = a->group->is_input && !advisors->directory;
        if (a->has_advised && !a->group->is_input)
            defer_to_costlier_operation(a, advice);
    }
    for (struct group_advice *a = advice->groups; a < end; a++)
        if (a->has_advised && !a->group->is_input && a->fs_types && a->directory &&
            strcmp(a->directory, a->group->directory) == 0)
            check_other_files(a, advice, profile);
}

/* A log shows only the components that the file had reached, so the last one is left open. */
static struct layout layout_for_group(const struct group_advice *a)
{
    struct layout layout = layout_restripe(a->layout ? a->layout : &a->group->layout, a->advised,
                                           a->group->largest_size);
    layout.components[layout.count - 1].end = TO_END_OF_FILE;
    return layout;
}

struct layout_commands group_commands(struct arena *arena, const struct group_advice *advice,
                                      unsigned fs_type)
{
    const struct fs_driver *driver = FS_TYPES[fs_type];
    const struct file_group *group = advice->group;
    struct layout_commands out = {.moves_data =
                                      advice->is_migrated && driver->verbs[FS_MIGRATE][0]};
    if (!advice->has_advised || !(advice->fs_types >> fs_type & 1U))
        return out;
    const char *path = advice->directory ? advice->directory : "DIR";
    if (out.moves_data)
        path = group->files == 1 && group->has_exact_paths ? group->name : "FILE";
    enum fs_verb verb = out.moves_data ? FS_MIGRATE : FS_SET;
    struct layout wanted = layout_for_group(advice);
    if (!(out.apply = fs_command(arena, driver, verb, &wanted, path, NULL)))
        return out;
    out.show = fs_command(arena, driver, out.moves_data ? FS_SHOW_FILE : FS_SHOW, NULL, path, NULL);
    if (advice->current_from && advice->current_from != CURRENT_FROM_DEFAULT &&
        last_component(advice->layout)->end == TO_END_OF_FILE)
        out.undo = fs_command(arena, driver, verb, advice->layout, path, NULL);
    if (!out.undo && !out.moves_data) {
        out.undo = fs_command(arena, driver, FS_DROP, NULL, path, NULL);
        out.undo_is_default = out.undo != NULL;
    }
    return out;
}

struct layout_commands sole_commands(struct arena *arena, const struct group_advice *advice)
{
    for (unsigned type = 0; type < FS_TYPE_COUNT; type++)
        if (advice->fs_types == 1U << type)
            return group_commands(arena, advice, type);
    return (struct layout_commands){0};
}
