#include "advise/log_commands.h"

#include <string.h>

#include "base/file.h"
#include "base/units.h"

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
const char *safe_directory(const struct file_group *group)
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
void check_other_files(struct group_advice *a, const struct log_advice *advice,
                       const struct job_profile *profile)
{
    if (!a->has_advised || a->group->is_input || !a->fs_types || !a->directory ||
        strcmp(a->directory, a->group->directory) != 0)
        return;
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

/* A log lacks the components that the file never reached. Older ones have a single component of a
 * progressive layout, or none. */
static bool shows_whole_layout(const struct group_advice *a)
{
    if (a->current_from == CURRENT_FROM_FLAG)
        return true;
    const struct layout *layout = &a->group->layout;
    return layout->count > 0 && last_component(layout)->end == TO_END_OF_FILE &&
           !a->group->layout_may_hide_components;
}

void assign_directories(struct log_advice *advice, const struct job_profile *profile,
                        const struct advisors *advisors)
{
    struct group_advice *end = advice->groups + advice->count;
    for (struct group_advice *a = advice->groups; a < end; a++) {
        a->directory = advisors->directory ? advisors->directory : safe_directory(a->group);
        a->is_migrated = a->group->is_input && !advisors->directory && shows_whole_layout(a);
        if (a->has_advised && !a->group->is_input)
            defer_to_costlier_operation(a, advice);
    }
    for (struct group_advice *a = advice->groups; a < end; a++)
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

static bool is_migrated_by(const struct group_advice *a, const struct fs_driver *driver)
{
    return a->is_migrated && driver->verbs[FS_MIGRATE][0];
}

static struct layout_commands native_commands(struct arena *arena, const struct group_advice *a,
                                              const struct fs_driver *driver)
{
    struct layout_commands out = {.moves_data = is_migrated_by(a, driver)};
    const char *path = a->directory ? a->directory : "DIR";
    if (out.moves_data)
        path = a->group->files == 1 && a->group->has_exact_paths ? a->group->name : "FILE";
    enum fs_verb verb = out.moves_data ? FS_MIGRATE : FS_SET;
    struct layout wanted = layout_for_group(a);
    if (!(out.apply = fs_command(arena, driver, verb, &wanted, path, NULL)))
        return out;
    out.show = fs_command(arena, driver, out.moves_data ? FS_SHOW_FILE : FS_SHOW, NULL, path, NULL);
    /* Where a directory can be without a layout of its own, the log does not tell whether it was.
     * To set the old one might pin it, and to drop the new one might lose the old. */
    bool may_inherit = !out.moves_data && driver->verbs[FS_DROP][0];
    if (!may_inherit && a->current_from && a->current_from != CURRENT_FROM_DEFAULT)
        out.undo = fs_command(arena, driver, verb, a->layout, path, NULL);
    return out;
}

/* The size of the files tells apply which component of a progressive layout to change. */
static struct layout_commands own_commands(struct arena *arena, const struct group_advice *a,
                                           const struct fs_driver *driver)
{
    const char *path = a->directory ? a->directory : "DIR";
    struct striping striping = a->advised;
    if (striping.stripe_size == a->current.stripe_size)
        striping.stripe_size = 0;
    struct phrase size = size_typed((uint64_t)(fmax(ceil(a->group->largest_size / MIB), 1) * MIB));
    struct layout_commands out = {
        .apply = apply_command(arena, striping, path,
                               (const char *[]){"--totaldata", size.text, "--no-hints", NULL})};
    if (!out.apply)
        return out;
    out.show = driver ? fs_command(arena, driver, FS_SHOW, NULL, path, NULL) : NULL;
    out.undo = undo_command(arena, path);
    return out;
}

struct layout_commands group_commands(struct arena *arena, const struct group_advice *advice,
                                      unsigned fs_type)
{
    const struct fs_driver *driver = FS_TYPES[fs_type];
    if (!advice->has_advised || !(advice->fs_types >> fs_type & 1U))
        return (struct layout_commands){0};
    bool is_known_there = advice->directory && shows_whole_layout(advice) &&
                          (advice->current_from == CURRENT_FROM_FLAG ||
                           strcmp(advice->directory, advice->group->directory) == 0);
    bool may_flatten =
        fs_types_named("lustre") == 1U << fs_type && advice->directory && !is_known_there;
    return may_flatten ? own_commands(arena, advice, driver)
                       : native_commands(arena, advice, driver);
}

struct layout_commands sole_commands(struct arena *arena, const struct group_advice *advice)
{
    if (!advice->has_advised || !advice->fs_types)
        return (struct layout_commands){0};
    const struct fs_driver *driver = NULL;
    for (unsigned type = 0; type < FS_TYPE_COUNT; type++)
        driver = advice->fs_types == 1U << type ? FS_TYPES[type] : driver;
    return driver && is_migrated_by(advice, driver) ? native_commands(arena, advice, driver)
                                                    : own_commands(arena, advice, driver);
}

const char *new_directory_commands(struct arena *arena, const struct group_advice *advice)
{
    const char *parent = advice->directory ? advice->directory : safe_directory(advice->group);
    const char *path = arena_format(arena, "%s%s/stripes-%u", parent && *parent == '-' ? "./" : "",
                                    parent ? parent : ".", advice->advised.count);
    struct words make = {.arena = arena};
    words_add(&make, "mkdir");
    words_add(&make, "%s", path ? path : "");
    const char *mkdir = words_shown(&make);
    struct layout wanted = layout_for_group(advice);
    const char *lines = NULL;
    for (unsigned type = 0; path && mkdir && type < FS_TYPE_COUNT; type++) {
        const char *set = advice->fs_types >> type & 1U
                              ? fs_command(arena, FS_TYPES[type], FS_SET, &wanted, path, NULL)
                              : NULL;
        if (set && advice->fs_types == 1U << type)
            return arena_format(arena, "%s && %s", mkdir, set);
        if (set)
            lines = arena_format(arena, "%s%s%s && %s  # on %s", lines ? lines : "",
                                 lines ? "\n" : "", mkdir, set, FS_TYPES[type]->title);
    }
    return lines;
}
