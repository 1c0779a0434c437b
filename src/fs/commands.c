#include "fs/commands.h"

#include <string.h>

#include "fs/filesystem.h"
#include "fs/tool.h"

const struct fs_driver *const FS_TYPES[FS_TYPE_COUNT] = {&LUSTRE_DRIVER, &BEEGFS7_DRIVER,
                                                         &BEEGFS8_DRIVER};

unsigned fs_types_named(const char *name)
{
    struct phrase word = folded(name);
    unsigned types = 0;
    for (unsigned i = 0; i < FS_TYPE_COUNT; i++)
        if (strcmp(word.text, FS_TYPES[i]->key) == 0 || strcmp(word.text, FS_TYPES[i]->family) == 0)
            types |= 1U << i;
    return types;
}

unsigned fs_types_possible(const char *filesystem)
{
    struct phrase word = folded(filesystem);
    unsigned types = fs_types_named(filesystem);
    for (unsigned i = 0; i < FS_TYPE_COUNT && !types; i++)
        if (strstr(word.text, FS_TYPES[i]->family))
            types = fs_types_named(FS_TYPES[i]->family);
    bool is_another = word_in(word.text, "nfs") ||
                      text_has_word(filesystem, "ceph cephfs gpfs orangefs pvfs2 panfs daos");
    return types || is_another ? types : ALL_FS_TYPES;
}

/* So that it is no option. */
static const char *as_operand(struct arena *arena, const char *path)
{
    struct words words = {.arena = arena};
    words_add(&words, "%s%s", *path == '-' ? "./" : "", path);
    return words.count ? words.list[0] : "";
}

static void add_path(struct words *words, const char *path)
{
    words_add(words, "%s", as_operand(words->arena, path));
}

static const char *quoted(const struct words *words, const char *path, scast_error *err)
{
    const char *text = words_shown(words);
    if (!words->arena->failed && text_is_printable(path))
        return text;
    error_set(err, SCAST_EINPUT, "the directory's name cannot be shown");
    return NULL;
}

static bool ends_in_slash(const char *path)
{
    return !*path || strchr(path, '\0')[-1] == '/';
}

const char *fs_command(struct arena *arena, const struct fs_driver *driver, enum fs_verb verb,
                       const struct layout *layout, const char *path, scast_error *err)
{
    struct words words;
    if (tool_command(&words, arena, driver, verb, layout, err) != SCAST_OK)
        return NULL;
    if (driver->add_path)
        driver->add_path(&words, as_operand(arena, path));
    else /* without the slash, lfs makes a file if there is no such directory */
        words_add(&words, "%s%s", as_operand(arena, path),
                  driver == &LUSTRE_DRIVER && verb == FS_SET && !ends_in_slash(path) ? "/" : "");
    return quoted(&words, path, err);
}

const char *lustre_create_command(struct arena *arena, struct striping striping,
                                  const uint32_t *targets, size_t target_count, const char *path)
{
    struct layout layout = plain_layout(striping);
    struct words words;
    const char *list = targets_list(arena, targets, target_count);
    if (!list || tool_command(&words, arena, &LUSTRE_DRIVER, FS_SET, &layout, NULL) != SCAST_OK)
        return NULL;
    words_add(&words, "-o");
    words_add(&words, "%s", list);
    add_path(&words, path);
    return quoted(&words, path, NULL);
}

const char *apply_command(struct arena *arena, struct striping striping, const char *directory,
                          const char *const *more)
{
    struct words words =
        tool_words(arena, (const char *[]){"stripecast", "apply", "--count", NULL});
    words_add(&words, "%u", striping.count);
    if (striping.stripe_size) {
        words_add(&words, "--stripe-size");
        words_add(&words, "%llu", (unsigned long long)striping.stripe_size);
    }
    add_path(&words, directory);
    for (; *more; more++)
        words_add(&words, "%s", *more);
    return quoted(&words, directory, NULL);
}

const char *undo_command(struct arena *arena, const char *directory)
{
    struct words words = tool_words(arena, (const char *[]){"stripecast", "undo", NULL});
    add_path(&words, directory);
    return quoted(&words, directory, NULL);
}
