/* BeeGFS 7 through beegfs-ctl, and 8 through beegfs. A new directory copies its parent's pattern,
 * so none is ever inherited. */
#include <string.h>

#include "fs/beegfs_output.h"
#include "fs/filesystem.h"
#include "fs/tool.h"

static scast_status check_pattern(struct striping striping, scast_error *err)
{
    uint64_t size = striping.stripe_size;
    if (size && ((size & (size - 1)) != 0 || size < 64 << 10 || size > 1U << 31))
        return FAIL(err, SCAST_EINPUT,
                    "its chunk size must be a power of two from 64 KiB to 2 GiB");
    return SCAST_OK;
}

static scast_status add_options_7(struct words *words, const struct layout *layout,
                                  scast_error *err)
{
    struct striping striping = layout->components->striping;
    words_add(words, "--numtargets=%u", striping.count);
    if (striping.stripe_size)
        words_add(words, "--chunksize=%s", tool_size(striping.stripe_size, "k", "m").text);
    return check_pattern(striping, err);
}

static scast_status add_options_8(struct words *words, const struct layout *layout,
                                  scast_error *err)
{
    struct striping striping = layout->components->striping;
    words_add(words, "--num-targets");
    words_add(words, "%u", striping.count);
    if (striping.stripe_size) {
        words_add(words, "--chunk-size");
        words_add(words, "%s", tool_size(striping.stripe_size, "Ki", "Mi").text);
    }
    return check_pattern(striping, err);
}

static bool is_8(const struct filesystem *fs)
{
    return fs->driver == &BEEGFS8_DRIVER;
}

/* Without the version, so that a model outlives an upgrade. */
static scast_status identify(struct filesystem *fs, const char *directory, scast_error *err)
{
    (void)directory, (void)err;
    name_copy(fs->name, phrase_of("beegfs:%s", fs->root).text);
    return SCAST_OK;
}

static scast_status ask_about_mount(const char **text, struct filesystem *fs, struct words words,
                                    scast_error *err)
{
    if (!is_8(fs))
        words_add(&words, "--mount=%s", fs->root);
    return tool_query(text, fs, &words, err);
}

static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err)
{
    const char *pool = component->pool;
    (void)directory;
    const char *text;
    TRY(ask_about_mount(
        &text, fs,
        is_8(fs) ? TOOL(fs, "beegfs", "target", "list", "--node-type", "storage", "--state")
                 : TOOL(fs, "beegfs-ctl", "--listtargets", "--nodetype=storage", "--state"),
        err));
    TRY(beegfs_targets_parse(out, text, pool, err));
    if (is_8(fs) || !*pool)
        return SCAST_OK;
    TRY(ask_about_mount(&text, fs, TOOL(fs, "beegfs-ctl", "--liststoragepools"), err));
    beegfs_pools_narrow(out, text, pool);
    return SCAST_OK;
}

static scast_status read_layout(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    (void)is_directory;
    const char *text;
    struct words words = tool_words(&fs->memory, fs->driver->verbs[FS_SHOW]);
    if (is_8(fs))
        words_add(&words, "--retro");
    words_add(&words, "%s", path);
    TRY(tool_query(&text, fs, &words, err));
    return beegfs_entry_parse(out, text, err);
}

/* Only root may name a pool or a type, so they are named only where they have to change. */
static scast_status set_pattern(struct filesystem *fs, const char *directory,
                                const struct layout *layout, const struct layout *former,
                                const char *type, scast_error *err)
{
    struct words words;
    const char *pool = layout->components->pool;
    TRY(tool_command(&words, &fs->memory, fs->driver, FS_SET, layout, err));
    if (strcmp(pool, former->components->pool) != 0)
        words_add(&words, "--%s=%s", is_8(fs) ? "pool" : "storagepoolid", pool);
    if (type)
        words_add(&words, "--pattern=%s", type);
    words_add(&words, "%s", directory);
    scast_status status = tool_change(fs, &words, err);
    if (status == SCAST_EIO && err)
        text_append(err->text, sizeof err->text,
                    ". Note that BeeGFS lets only root set a pattern, or the directory's owner if "
                    "sysAllowUserSetPattern is on");
    return status;
}

static scast_status set_layout(struct filesystem *fs, const char *directory,
                               const struct layout *layout, const struct layout *former,
                               scast_error *err)
{
    return set_pattern(fs, directory, layout, former, NULL, err);
}

static scast_status restore(struct filesystem *fs, const char *directory,
                            const struct found_layout *former, scast_error *err)
{
    const char *recipe = former ? former->recipe : "";
    struct found_layout saved = {0};
    struct found_layout now;
    TRY(found_set_striping(&saved, word_after(recipe, "count=").text,
                           word_after(recipe, "size=").text, err));
    name_copy(saved.layout.components->pool, word_after(recipe, "pool=").text);
    saved.layout.components->is_buddy_mirrored =
        strcmp(word_after(recipe, "type=").text, "mirrored") == 0;
    TRY(fs_read(&now, fs, directory, true, err));
    const char *type = !saved.layout.components->is_buddy_mirrored ? "raid0"
                       : is_8(fs)                                  ? "mirrored"
                                                                   : "buddymirror";
    return set_pattern(fs, directory, &saved.layout, &now.layout,
                       saved.layout.components->is_buddy_mirrored !=
                               now.layout.components->is_buddy_mirrored
                           ? type
                           : NULL,
                       err);
}

static scast_status create(struct filesystem *fs, const char *path, const struct layout *layout,
                           const char *targets, scast_error *err)
{
    if (!targets)
        return FAIL(err, SCAST_EINPUT, "BeeGFS creates a file only on a list of targets");
    struct words words = is_8(fs) ? TOOL(fs, "beegfs", "entry", "create", "file")
                                  : TOOL(fs, "beegfs-ctl", "--createfile");
    words_add(&words, "--targets=%s", targets);
    TRY(fs->driver->add_options(&words, layout, err));
    words_add(&words, "%s", path);
    return tool_change(fs, &words, err);
}

#define BEEGFS_OPERATIONS                                                                          \
    .family = "beegfs", .mount_types = "", .identify = identify, .list_targets = list_targets,     \
    .read = read_layout, .set = set_layout, .restore = restore, .create = create

const struct fs_driver BEEGFS7_DRIVER = {
    .key = "beegfs7",
    .title = "BeeGFS 7",
    .verbs =
        {[FS_SET] = {"beegfs-ctl", "--setpattern"}, [FS_SHOW] = {"beegfs-ctl", "--getentryinfo"}},
    .add_options = add_options_7,
    BEEGFS_OPERATIONS};

const struct fs_driver BEEGFS8_DRIVER = {
    .key = "beegfs8",
    .title = "BeeGFS 8",
    .verbs = {[FS_SET] = {"beegfs", "entry", "set"}, [FS_SHOW] = {"beegfs", "entry", "info"}},
    .add_options = add_options_8,
    BEEGFS_OPERATIONS};
