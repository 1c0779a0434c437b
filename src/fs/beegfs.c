/* BeeGFS 7 and 8. Files are read and made through the client, and directories through the tool,
 * beegfs-ctl or beegfs. A new directory copies its parent's pattern, so none is ever inherited. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "fs/beegfs_client.h"
#include "fs/beegfs_commands.h"
#include "fs/beegfs_create.h"
#include "fs/beegfs_space.h"
#include "fs/beegfs_tool.h"
#include "fs/filesystem.h"
#include "fs/quota.h"
#include "fs/tool.h"

/* What the tool has said, as each call of it may take a good part of a second. */
struct answers {
    char directory[PATH_MAX]; /* the last that was read, until its pattern is set; or "" */
    struct component pattern;
    struct component listed_for; /* the pool and the mirroring of the last list */
    const struct target *listed;
    size_t listed_count;
    struct phrase barred; /* why the tool can never work for this user; or "" */
};

static scast_status recall(struct answers **out, struct filesystem *fs, scast_error *err)
{
    if (!fs->cache)
        fs->cache = ARENA_NEW(&fs->memory, struct answers, 1);
    *out = fs->cache;
    return *out ? SCAST_OK : FAIL_MEMORY(err);
}

/* Version 7 goes by the real user, and 8 by the effective one. */
static bool is_root(void)
{
    uid_t real;
    uid_t effective;
    uid_t saved;
    return getresuid(&real, &effective, &saved) == 0 && real == 0 && effective == 0;
}

static scast_status identify(struct filesystem *fs, const char *directory, scast_error *err)
{
    /* Without the version, so that a model outlives an upgrade. */
    name_copy(fs->name, phrase_of("beegfs:%s", fs->root).text);
    fs->can_place = is_root();
    fs->can_create = fs->can_place || beegfs_client_folder(&fs->memory, directory);
    return fs->memory.failed ? FAIL_MEMORY(err) : SCAST_OK;
}

/* The directory of an absolute path, or NULL. */
static const char *parent_of(struct arena *arena, const char *path)
{
    char *parent = arena_text(arena, path);
    char *slash = parent ? strrchr(parent, '/') : NULL;
    if (slash)
        slash[slash == parent] = '\0';
    return parent;
}

/* Returns the client's folder if it has to stand in for a tool that has failed; else NULL. */
static const char *client_instead(struct answers *answers, struct filesystem *fs,
                                  const char *directory)
{
    const char *client = beegfs_client_folder(&fs->memory, directory);
    return client && (*answers->barred.text || beegfs_tool_is_barred(&answers->barred, fs, client))
               ? client
               : NULL;
}

static scast_status refuse_as_barred(const struct answers *answers, scast_error *err)
{
    return FAIL(err, SCAST_EIO, "%s", answers->barred.text);
}

static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err)
{
    struct answers *answers;
    TRY(recall(&answers, fs, err));
    scast_status status = *answers->barred.text
                              ? refuse_as_barred(answers, err)
                              : beegfs_list_by_tool(out, fs, directory, component, err);
    const char *client =
        status == SCAST_EIO && !*component->pool ? client_instead(answers, fs, directory) : NULL;
    TRY(client ? beegfs_client_targets(out, client, directory, err) : status);
    answers->listed_for = *component;
    answers->listed_count = 0;
    if (out->count > 0) {
        answers->listed = arena_copy(&fs->memory, out->list, out->count, sizeof *out->list);
        TRY_MEMORY(answers->listed, err);
        answers->listed_count = out->count;
    }
    return SCAST_OK;
}

/* A new file shows all but the pool, and a count that was cut. Undo needs neither, as nothing is
 * set without the tool. */
static bool read_by_new_file(struct found_layout *out, const char *directory)
{
    char path[PATH_MAX];
    if (sample_file_make(path, directory, 0, NULL) != SCAST_OK)
        return false;
    bool is_read = beegfs_client_read(out, path);
    unlink(path);
    out->target_count = 0;
    return is_read;
}

static scast_status read_directory(struct found_layout *out, struct filesystem *fs,
                                   const char *directory, scast_error *err)
{
    struct answers *answers;
    TRY(recall(&answers, fs, err));
    answers->directory[0] = '\0';
    scast_status status =
        *answers->barred.text ? SCAST_EIO : beegfs_read_by_tool(out, fs, directory, ".", err);
    if (status == SCAST_EIO && (client_instead(answers, fs, directory) || *answers->barred.text))
        status = read_by_new_file(out, directory) ? SCAST_OK : refuse_as_barred(answers, err);
    TRY(status);
    text_append(answers->directory, PATH_MAX, "%s", directory);
    answers->pattern = *out->layout.components;

    /* A directory stores any count, and a buddy group takes two targets. */
    size_t most = beegfs_client_target_count(beegfs_client_folder(&fs->memory, directory)) /
                  (answers->pattern.is_buddy_mirrored ? 2 : 1);
    out->granted = out->layout;
    if (most > 0 && answers->pattern.striping.count > most)
        out->granted.components->striping.count = (uint32_t)most;
    return SCAST_OK;
}

static scast_status read_layout(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    if (is_directory)
        return read_directory(out, fs, path, err);
    if (beegfs_client_read(out, path))
        return SCAST_OK;
    const char *directory = parent_of(&fs->memory, path);
    TRY_MEMORY(directory, err);
    return beegfs_read_by_tool(out, fs, directory, file_base_name(path), err);
}

/* Leaves the directory's pattern in the answers. */
static scast_status recall_pattern(struct answers **out, struct filesystem *fs,
                                   const char *directory, scast_error *err)
{
    struct found_layout found;
    TRY(recall(out, fs, err));
    return strcmp((*out)->directory, directory) == 0 ? SCAST_OK
                                                     : fs_read(&found, fs, directory, true, err);
}

/* The server says only "Permission denied". */
static const char *rule_for_users(const char *directory, bool needs_root)
{
    struct stat entry;
    if (needs_root)
        return "only root change a directory's pool or mirroring";
    if (stat(directory, &entry) == 0 && entry.st_uid != geteuid())
        return "no user set the pattern of someone else's directory";
    return "only root set a pattern, unless sysAllowUserSetPattern is on";
}

/* Only what has to change is named, as users may change less than root, and by default nothing. */
static scast_status set_pattern(struct filesystem *fs, const char *directory,
                                const struct layout *layout, bool sets_type, scast_error *err)
{
    struct words words;
    struct answers *answers;
    TRY(tool_command(&words, &fs->memory, fs->driver, FS_SET, layout, err));
    TRY(recall_pattern(&answers, fs, directory, err));
    const struct component *wanted = layout->components;
    const struct component *now = &answers->pattern;
    bool is_new_pool = *wanted->pool && strcmp(wanted->pool, now->pool) != 0;
    bool is_new_type = sets_type && wanted->is_buddy_mirrored != now->is_buddy_mirrored;
    uint64_t size = wanted->striping.stripe_size;
    if (!is_new_pool && !is_new_type && wanted->striping.count == now->striping.count &&
        (!size || size == now->striping.stripe_size))
        return SCAST_OK;
    if (*answers->barred.text)
        return refuse_as_barred(answers, err);
    if (is_new_pool)
        words_add(&words, "--%s=%s", is_beegfs8(fs) ? "pool" : "storagepoolid", wanted->pool);
    if (is_new_type)
        words_add(&words, "--pattern=%s",
                  !wanted->is_buddy_mirrored ? "raid0"
                  : is_beegfs8(fs)           ? "mirrored"
                                             : "buddymirror");
    TRY(beegfs_aim(&words, fs, directory, ".", err));
    if (!fs->is_dry)
        answers->directory[0] = '\0';
    scast_status status = tool_change(fs, &words, err);
    if (status == SCAST_EIO && err && !is_root())
        text_append(err->text, sizeof err->text, ". Note that BeeGFS lets %s",
                    rule_for_users(directory, is_new_pool || is_new_type));
    return status;
}

static scast_status set_layout(struct filesystem *fs, const char *directory,
                               const struct layout *layout, const struct layout *former,
                               scast_error *err)
{
    (void)former;
    return set_pattern(fs, directory, layout, false, err);
}

static scast_status restore(struct filesystem *fs, const char *directory,
                            const struct found_layout *former, scast_error *err)
{
    const char *recipe = former ? former->recipe : "";
    struct found_layout saved = {0};
    TRY(found_set_striping(&saved, word_after(recipe, "count=").text,
                           word_after(recipe, "size=").text, err));
    name_copy(saved.layout.components->pool, word_after(recipe, "pool=").text);
    saved.layout.components->is_buddy_mirrored =
        strcmp(word_after(recipe, "type=").text, "mirrored") == 0;
    return set_pattern(fs, directory, &saved.layout, true, err);
}

/* beegfs-ctl takes targets of any one pool, whichever the directory has. */
static scast_status check_in_pool(struct answers *answers, struct filesystem *fs,
                                  const char *directory, const char *targets, scast_error *err)
{
    const struct component *own = &answers->pattern;
    if (answers->listed_count == 0 || strcmp(answers->listed_for.pool, own->pool) != 0 ||
        answers->listed_for.is_buddy_mirrored != own->is_buddy_mirrored) {
        struct targets members = {0};
        scast_status status = fs_targets(&members, fs, directory, own, err);
        free(members.list);
        TRY(status);
    }
    while (*targets) {
        struct phrase item = text_next_item(&targets);
        uint64_t id;
        bool is_member = false;
        for (size_t i = 0; i < answers->listed_count; i++)
            is_member |= digits_parse(&id, item.text, UINT32_MAX) && answers->listed[i].id == id;
        if (!is_member)
            return FAIL(err, SCAST_EINPUT, "pool %s, which %s is in, has no %s %s", own->pool,
                        shown(directory).text, own->is_buddy_mirrored ? "buddy group" : "target",
                        shown(item.text).text);
    }
    return SCAST_OK;
}

static scast_status create(struct filesystem *fs, const char *path, const struct layout *layout,
                           const char *targets, scast_error *err)
{
    const struct component *wanted = layout->components;
    const char *directory = parent_of(&fs->memory, path);
    struct answers *answers;
    TRY_MEMORY(directory, err);
    TRY(beegfs_check_pattern(wanted->striping, err));
    if (targets && !fs->can_place)
        return FAIL(err, SCAST_EINPUT, "BeeGFS lets only root choose a file's targets");
    TRY(targets || *wanted->pool ? recall_pattern(&answers, fs, directory, err)
                                 : recall(&answers, fs, err));
    if (*wanted->pool && strcmp(wanted->pool, answers->pattern.pool) != 0)
        return FAIL(err, SCAST_EINPUT, "a new file lies in the pool of %s, and not in pool %s",
                    shown(directory).text, wanted->pool);
    if (targets)
        TRY(check_in_pool(answers, fs, directory, targets, err));
    return fs->is_dry ? SCAST_OK
                      : beegfs_create_file(fs, path, directory, layout, targets,
                                           answers->pattern.is_buddy_mirrored, err);
}

#define BEEGFS_OPERATIONS                                                                          \
    .family = "beegfs", .mount_types = "", .identify = identify, .list_targets = list_targets,     \
    .read_space = beegfs_read_space, .read_quota = beegfs_read_quota, .read = read_layout,         \
    .set = set_layout, .restore = restore, .create = create

const struct fs_driver BEEGFS7_DRIVER = {
    .key = "beegfs7",
    .title = "BeeGFS 7",
    .verbs =
        {[FS_SET] = {"beegfs-ctl", "--setpattern"}, [FS_SHOW] = {"beegfs-ctl", "--getentryinfo"}},
    .add_options = beegfs7_add_options,
    .add_path = beegfs7_add_directory,
    BEEGFS_OPERATIONS};

const struct fs_driver BEEGFS8_DRIVER = {
    .key = "beegfs8",
    .title = "BeeGFS 8",
    .verbs = {[FS_SET] = {"beegfs", "entry", "set"}, [FS_SHOW] = {"beegfs", "entry", "info"}},
    .add_options = beegfs8_add_options,
    BEEGFS_OPERATIONS};
