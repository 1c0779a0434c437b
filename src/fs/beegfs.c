/* BeeGFS 7 through beegfs-ctl, and 8 through beegfs. A new directory copies its parent's pattern,
 * so none is ever inherited. */
#include <string.h>

#include "fs/outputs.h"
#include "fs/tool.h"

static bool is_8(const struct filesystem *fs)
{
    return fs->driver == &BEEGFS8_DRIVER;
}

/* Without the version, so that a model outlives an upgrade. */
static scast_status identify(struct filesystem *fs, const char *directory, scast_error *err)
{
    (void)directory, (void)err;
    name_keep(fs->name, phrase_of("beegfs:%s", fs->root).text);
    return SCAST_OK;
}

static scast_status ask_about_mount(const char **text, struct filesystem *fs, const char *command,
                                    scast_error *err)
{
    struct words words = tool(fs, command);
    if (!is_8(fs))
        words_add(&words, "--mount=%s", fs->root);
    return tool_ask(text, fs, &words, err);
}

static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const char *pool, scast_error *err)
{
    (void)directory;
    const char *text;
    TRY(ask_about_mount(&text, fs,
                        is_8(fs) ? "beegfs target list --node-type storage --state"
                                 : "beegfs-ctl --listtargets --nodetype=storage --state",
                        err));
    TRY(beegfs_targets_parse(out, text, pool, err));
    if (is_8(fs) || !*pool)
        return SCAST_OK;
    TRY(ask_about_mount(&text, fs, "beegfs-ctl --liststoragepools", err));
    beegfs_pools_narrow(out, text, pool);
    return SCAST_OK;
}

static scast_status read_layout(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    (void)is_directory;
    const char *text;
    struct words words =
        tool(fs, is_8(fs) ? "beegfs entry info --retro" : "beegfs-ctl --getentryinfo");
    words_add(&words, "%s", path);
    TRY(tool_ask(&text, fs, &words, err));
    return beegfs_entry_parse(out, text, err);
}

/* Only root may name a pool or a type, so they are named only where they have to change. */
static scast_status set_pattern(struct filesystem *fs, const char *directory,
                                struct striping striping, const char *pool, const char *type,
                                scast_error *err)
{
    struct words words;
    TRY(tool_to_set(&words, fs, fs->driver->key, striping, "", err));
    if (pool)
        words_add(&words, "--%s=%s", is_8(fs) ? "pool" : "storagepoolid", pool);
    if (type)
        words_add(&words, "--pattern=%s",
                  !is_8(fs) && strcmp(type, "mirrored") == 0 ? "buddymirror" : type);
    words_add(&words, "%s", directory);
    scast_status status = tool_act(fs, &words, err);
    if (status == SCAST_EIO && err && text_has_word(err->text, "permitted permission root"))
        text_append(err->text, sizeof err->text,
                    ". BeeGFS lets only root set a pattern, unless sysAllowUserSetPattern is on");
    return status;
}

static scast_status set_layout(struct filesystem *fs, const char *directory,
                               struct striping striping, const struct found_layout *former,
                               scast_error *err)
{
    (void)former;
    return set_pattern(fs, directory, striping, NULL, NULL, err);
}

static scast_status restore(struct filesystem *fs, const char *directory, const char *restore_args,
                            scast_error *err)
{
    struct striping striping;
    struct found_layout now;
    restore_args = restore_args ? restore_args : "";
    TRY(layout_parse(&striping, word_after(restore_args, "count=").text,
                     word_after(restore_args, "size=").text, err));
    TRY(fs_read(&now, fs, directory, true, err));
    struct phrase pool = word_after(restore_args, "pool=");
    struct phrase type = word_after(restore_args, "type=");
    return set_pattern(
        fs, directory, striping, strcmp(pool.text, now.pool) != 0 ? pool.text : NULL,
        strcmp(type.text, word_after(now.restore_args, "type=").text) != 0 ? type.text : NULL, err);
}

static scast_status create(struct filesystem *fs, const char *path, struct striping striping,
                           const char *targets, scast_error *err)
{
    if (!targets)
        return FAIL(err, SCAST_EINPUT, "BeeGFS creates a file only on a list of targets");
    struct words options;
    TRY(tool_to_set(&options, fs, fs->driver->key, striping, "", err));
    struct words words =
        tool(fs, is_8(fs) ? "beegfs entry create file" : "beegfs-ctl --createfile");
    words_add(&words, "--targets=%s", targets);
    for (size_t i = is_8(fs) ? 3 : 2; i < options.count; i++) /* past the verb */
        words_add(&words, "%s", options.list[i]);
    words_add(&words, "%s", path);
    return tool_act(fs, &words, err);
}

const struct fs_driver BEEGFS7_DRIVER = {"beegfs7",   "BeeGFS 7", "",      identify, list_targets,
                                         read_layout, set_layout, restore, create};
const struct fs_driver BEEGFS8_DRIVER = {"beegfs8",   "BeeGFS 8", "",      identify, list_targets,
                                         read_layout, set_layout, restore, create};
