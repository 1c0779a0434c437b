#include "fs/filesystem.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/walk.h"
#include "fs/beegfs_tool.h"
#include "fs/tool.h"

enum { MAX_MOUNTINFO = 64 << 20, TOOL_SECONDS = 60 };

static const struct fs_driver *const DRIVERS[] = {&LUSTRE_DRIVER, &BEEGFS7_DRIVER,  &BEEGFS8_DRIVER,
                                                  &CEPHFS_DRIVER, &ORANGEFS_DRIVER, NULL};

const struct fs_driver *fs_driver_named(const char *key)
{
    for (size_t i = 0; DRIVERS[i]; i++)
        if (strcmp(DRIVERS[i]->key, folded(key).text) == 0)
            return DRIVERS[i];
    return NULL;
}

/* The kernel writes blanks and backslashes in a field as three octal digits. */
static void read_field(char field[PATH_MAX], const char *line, size_t number)
{
    for (; number > 0; number--) {
        line += strcspn(line, " \n");
        line += *line == ' ';
    }
    size_t length = 0;
    while (*line && !strchr(" \n", *line) && length + 1 < PATH_MAX)
        if (*line == '\\' && strspn(line + 1, "01234567") >= 3) {
            field[length++] = (char)((line[1] - '0') * 64 + (line[2] - '0') * 8 + line[3] - '0');
            line += 4;
        } else {
            field[length++] = *line++;
        }
    field[length] = '\0';
}

struct phrase mount_find(struct filesystem *out, const char *mountinfo, const char *directory)
{
    char line[3 * PATH_MAX];
    char field[PATH_MAX];
    struct phrase type = {"unknown"}; /* a chroot's own mount is not listed */
    memcpy(out->root, "/", sizeof "/");
    for (size_t longest = 1; next_line(line, sizeof line, &mountinfo);) {
        const char *tail = strstr(line, " - ");
        read_field(field, line, 4);
        if (!tail ||
            path_prefix_length(field, directory) < longest) /* a later mount hides an earlier */
            continue;
        longest = strlen(field);
        memcpy(out->root, field, longest + 1);
        read_field(field, line, 3);
        out->is_bind_of_subdirectory = strcmp(field, "/") != 0 && strcmp(out->root, "/") != 0;
        read_field(out->source, tail, 3);
        read_field(field, tail, 2);
        type = shown(field);
    }
    return type;
}

static scast_status choose_driver(struct filesystem *fs, const char *directory, const char *type,
                                  const char *asked, scast_error *err)
{
    fs->driver = asked ? fs_driver_named(asked) : NULL;
    if (!fs->driver && strcmp(asked ? folded(asked).text : type, "beegfs") == 0)
        fs->driver = beegfs_driver_for(&fs->memory, directory);
    for (size_t i = 0; DRIVERS[i] && !fs->driver && !asked; i++)
        if (word_in(type, DRIVERS[i]->mount_types))
            fs->driver = DRIVERS[i];
    if (fs->driver)
        return SCAST_OK;
    if (asked)
        return FAIL(err, SCAST_EINPUT, "'%s' is no type of file system", shown(asked).text);
    const char *why = strcmp(type, "gpfs") == 0   ? "GPFS spreads every file over all of its disks"
                      : word_in(type, "nfs nfs4") ? "an NFS server places files by itself"
                      : word_in(type, "ext2 ext3 ext4 xfs btrfs zfs tmpfs overlay")
                          ? "it is local"
                          : "it is not Lustre, BeeGFS, CephFS or OrangeFS";
    return FAIL(err, SCAST_EINPUT,
                "%s is on a file system of type %s, where there is no stripe count to set: %s. If "
                "your site has a way of its own, give it with --fs-command",
                shown(directory).text, type, why);
}

scast_status fs_open(struct filesystem *out, char directory[PATH_MAX], const char *path,
                     struct fs_choice choice, scast_error *err)
{
    *out = (struct filesystem){
        .command = choice.command,
        .limits = {.seconds = choice.seconds > 0 ? choice.seconds : TOOL_SECONDS, .grace = 1}};
    if (!realpath(path, directory))
        return FAIL_ERRNO(err, errno, "cannot use %s", shown(path).text);
    if (!is_folder(directory))
        return FAIL(err, SCAST_EINPUT, "%s is not a directory", shown(path).text);
    if (strlen(directory) + 128 > PATH_MAX || !text_is_printable(directory))
        return FAIL(err, SCAST_ELIMIT, "the name of %s is too long, or is not plain UTF-8",
                    shown(path).text);
    struct content mountinfo;
    scast_status status = file_read(&mountinfo, "/proc/self/mountinfo", MAX_MOUNTINFO, NULL, err);
    if (status != SCAST_OK) {
        error_prefix(err, "/proc/self/mountinfo: ");
        return status;
    }
    struct phrase type = mount_find(out, mountinfo.bytes, directory);
    free(mountinfo.bytes);

    struct words words = {.arena = &out->memory};
    if (choice.command && (!words_split(&words, choice.command) || words.count == 0))
        return out->memory.failed
                   ? FAIL_MEMORY(err)
                   : FAIL(err, SCAST_EINPUT, "the site's command is empty, or has an open quote");
    if (choice.command)
        out->driver = &SITE_DRIVER;
    else
        TRY(choose_driver(out, directory, type.text, choice.type, err));
    out->can_create = out->can_place = out->driver->create != NULL;
    name_copy(out->name,
              phrase_of("%s:%s", choice.command ? type.text : out->driver->key, out->root).text);
    return out->driver->identify ? out->driver->identify(out, directory, err) : SCAST_OK;
}

void fs_forget(struct filesystem *fs)
{
    arena_free(&fs->memory);
    fs->actions = NULL;
    fs->cache = NULL;
}

scast_status fs_read(struct found_layout *out, struct filesystem *fs, const char *path,
                     bool is_directory, scast_error *err)
{
    memset(out, 0, sizeof *out);
    scast_status status = fs->driver->read(out, fs, path, is_directory, err);
    if (fs->memory.failed)
        status = FAIL_MEMORY(err);
    if (out->granted.count == 0)
        out->granted = out->layout;
    if (status != SCAST_OK)
        error_prefix(err, "cannot read the layout of %s: ", shown(path).text);
    else if (!text_make_printable(out->recipe) || strlen(out->recipe) + 8 > RECIPE_SIZE)
        (void)text_copy(out->unsupported, sizeof out->unsupported, "text that cannot be saved");
    return status;
}

scast_status fs_sample_empty_file(struct layout *out, struct filesystem *fs, const char *directory,
                                  scast_error *err)
{
    char path[PATH_MAX];
    struct found_layout file;
    TRY(sample_file_make(path, directory, 0, err));
    scast_status status = fs_read(&file, fs, path, false, err);
    unlink(path);
    *out = file.layout;
    return status;
}

/* BeeGFS shows no pool for a file, and a site's command need show neither it nor a size. */
static void take_granted(struct component *c, const struct component *got, bool shows_pool)
{
    c->striping.count = got->striping.count;
    c->overstripes = got->overstripes;
    c->is_buddy_mirrored = got->is_buddy_mirrored;
    if (got->striping.stripe_size)
        c->striping.stripe_size = got->striping.stripe_size;
    if (*got->pool || shows_pool)
        memcpy(c->pool, got->pool, POOL_NAME_SIZE);
}

scast_status fs_sample(struct found_layout *found, struct filesystem *fs, const char *directory,
                       scast_error *err)
{
    if (found->is_sampled)
        return SCAST_OK;
    struct layout got;
    TRY(fs->driver->sample ? fs->driver->sample(&got, fs, directory, found, err)
                           : fs_sample_empty_file(&got, fs, directory, err));
    /* A server that allows no Data-on-MDT leaves that component out. */
    if (got.count != found->granted.count || got.mirrored != found->granted.mirrored)
        found->granted = got;
    for (size_t i = 0; i < all_components(&got); i++)
        take_granted(&found->granted.components[i], &got.components[i],
                     fs->driver == &LUSTRE_DRIVER);
    found->is_sampled = true;
    return SCAST_OK;
}

void fs_cap_counts(struct layout *layout, struct filesystem *fs, const char *directory)
{
    for (struct component *c = layout->components; c < layout->components + all_components(layout);
         c++) {
        struct targets targets = {0};
        if (c->striping.count > 1 && !c->overstripes && !c->is_listed &&
            fs->driver != &CEPHFS_DRIVER &&
            fs_targets(&targets, fs, directory, c, NULL) == SCAST_OK && usable_targets(&targets))
            c->striping.count = (uint32_t)size_min(c->striping.count, usable_targets(&targets));
        free(targets.list);
    }
}

scast_status fs_targets(struct targets *out, struct filesystem *fs, const char *directory,
                        const struct component *component, scast_error *err)
{
    scast_status status = fs->driver->list_targets(out, fs, directory, component, err);
    if (status == SCAST_OK && out->count == 0)
        status = FAIL(err, SCAST_EINPUT, "none was named");
    if (status != SCAST_OK) {
        error_prefix(err, "cannot list the targets: ");
        out->count = 0;
    }
    return status;
}

size_t usable_targets(const struct targets *targets)
{
    size_t count = 0;
    for (size_t i = 0; i < targets->count; i++)
        count += targets->list[i].is_usable;
    return count;
}

const char *targets_list(struct arena *arena, const uint32_t *targets, size_t count)
{
    size_t size = sizeof "4294967295," * count + 1;
    char *list = ARENA_NEW(arena, char, size);
    for (size_t i = 0; list && i < count; i++)
        text_append(list, size, "%s%u", i ? "," : "", targets[i]);
    return list;
}

struct layout plain_in_pool(struct striping striping, const struct layout *former)
{
    struct layout layout = plain_layout(striping);
    memcpy(layout.components->pool, last_component(former)->pool, POOL_NAME_SIZE);
    layout.components->is_buddy_mirrored = last_component(former)->is_buddy_mirrored;
    return layout;
}

scast_status fs_restore(struct filesystem *fs, const char *directory,
                        const struct found_layout *former, scast_error *err)
{
    struct found_layout now;
    /* lfs does not say whether a layout is inherited, so that may have been a wrong guess. */
    for (int inherits = former->is_inherited; inherits >= 0; inherits--) {
        TRY(fs->driver->restore(fs, directory, inherits ? NULL : former, err));
        if (fs->is_dry)
            return SCAST_OK;
        TRY(fs_read(&now, fs, directory, true, err));
        if ((inherits && now.is_inherited) || strcmp(now.recipe, former->recipe) == 0)
            return SCAST_OK;
    }
    return FAIL(err, SCAST_EIO, "%s was to get '%s' back, but has '%s'", shown(directory).text,
                former->recipe, now.recipe);
}

struct phrase found_shown(const struct found_layout *found)
{
    uint32_t asked = last_component(&found->layout)->striping.count;
    uint32_t granted = last_component(&found->granted)->striping.count;
    bool is_cut = asked != EVERY_TARGET && granted < asked;
    /* Lustre then prefers to keep a later component off the targets of the earlier ones. */
    bool is_upper_bound = granted < asked && found->granted.count > 1;
    return phrase_of("%s%s%s%s%s", found->has_hidden_components ? "progressive, ending on " : "",
                     layout_shown(&found->granted).text, is_upper_bound ? " at most" : "",
                     is_cut ? phrase_of(" (%u were asked for)", asked).text : "",
                     found->is_inherited ? " (inherited)" : "");
}
