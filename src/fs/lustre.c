/* Lustre. Layouts are read from the kernel where that has Lustre mounted, and else from lfs. They
 * are set through lfs. */
#include <errno.h>
#include <string.h>

#include "fs/filesystem.h"
#include "fs/lustre_kernel.h"
#include "fs/lustre_layout.h"
#include "fs/lustre_options.h"
#include "fs/lustre_output.h"
#include "fs/quota.h"
#include "fs/tool.h"

/* A mount's source is SERVERS:/NAME[/SUBDIRECTORY]. */
static struct phrase own_name(const struct filesystem *fs)
{
    struct phrase name = word_after(fs->source, ":/");
    name.text[strcspn(name.text, "/")] = '\0';
    return name;
}

static scast_status identify(struct filesystem *fs, const char *directory, scast_error *err)
{
    (void)directory, (void)err;
    struct phrase path = word_after(fs->source, ":/");
    const char *below = path.text + strcspn(path.text, "/");
    fs->is_bind_of_subdirectory |= below[strspn(below, "/")] != '\0';
    if (*own_name(fs).text)
        name_copy(fs->name, phrase_of("lustre:%s", own_name(fs).text).text);
    return SCAST_OK;
}

static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err)
{
    const char *pool = strcmp(component->pool, NO_POOL) == 0 ? "" : component->pool;
    const char *text;
    struct words df = TOOL(fs, "lfs", "df", "--lazy", "-v"); /* or it hides inactive ones */
    if (*pool)
        words_add(&df, "--pool=%s", pool);
    words_add(&df, "%s", directory);
    scast_status status = tool_query(&text, fs, &df, err); /* it fails if one target does */
    bool is_whole = strstr(text, "summary:") != NULL;
    if (!is_whole && *pool)
        return status;
    if (!is_whole) {
        struct words osts =
            TOOL(fs, "lfs", "osts", directory); /* from a cache: it asks no target */
        TRY(tool_query(&text, fs, &osts, err));
    }
    struct phrase name = own_name(fs);
    for (const char *rest = text; !*name.text && *rest;) {
        struct phrase word = next_word(&rest);
        const char *mark = strstr(word.text, "-OST");
        name = phrase_of("%.*s", mark ? (int)(mark - word.text) : 0, word.text);
    }
    TRY(is_whole ? lfs_df_parse(out, text, err) : lfs_osts_parse(out, text, name.text, err));
    if (*pool && out->count == 0)
        return FAIL(err, SCAST_EINPUT, "the pool %s is empty, or does not exist", pool);

    struct words servers = TOOL(fs, "lctl", "get_param");
    words_add(&servers, "osc.%s-OST*.ost_conn_uuid", name.text);
    if (tool_query(&text, fs, &servers, NULL) == SCAST_OK) /* often not on a user's PATH */
        lctl_servers_parse(out, text, name.text);
    return SCAST_OK;
}

/* --raw keeps "the default" as 0, instead of today's value of it. */
static scast_status read_stored(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    if (kernel_has_lustre(path))
        return kernel_read(out, fs, path, is_directory, err);
    const char *text;
    struct words words = is_directory ? TOOL(fs, "lfs", "getstripe", "-d", "--raw", path)
                                      : TOOL(fs, "lfs", "getstripe", path);
    TRY(tool_query(&text, fs, &words, err));
    if (strncmp(text, path, strlen(path)) == 0)
        text += strlen(path); /* which could look like anything */
    return lfs_getstripe_parse(out, text, is_directory, err);
}

/* New files take from the root what their directory leaves open, if both layouts are plain. */
static void fill_from_root(struct layout *layout, const struct layout *root)
{
    struct component *own = layout->components;
    if (layout->is_composite || root->is_composite)
        return;
    if (!*own->pool)
        memcpy(own->pool, root->components->pool, POOL_NAME_SIZE);
    if (!own->striping.stripe_size)
        own->striping.stripe_size = root->components->striping.stripe_size;
    if (!own->striping.count)
        own->striping.count = root->components->striping.count;
}

/* A directory without a layout shows either none or the root's. */
static scast_status read_layout(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    TRY(read_stored(out, fs, path, is_directory, err));
    if (!is_directory)
        return SCAST_OK;
    out->is_inherited = strcmp(out->recipe, "-c 0 -S 0") == 0;
    struct found_layout root = {0};
    if (strcmp(path, fs->root) != 0 && !fs->is_bind_of_subdirectory &&
        read_stored(&root, fs, fs->root, true, NULL) == SCAST_OK) { /* it may be closed to users */
        if (out->is_inherited)
            *out = root;
        out->is_inherited = strcmp(out->recipe, root.recipe) == 0;
    }
    out->root_may_add_pool =
        root.layout.count == 0 || (!root.layout.is_composite && *root.layout.components->pool);
    out->granted = out->layout;
    fill_from_root(&out->granted, &root.layout);
    for (size_t i = 0; i < all_components(&out->granted); i++)
        if (strcmp(out->granted.components[i].pool, NO_POOL) == 0)
            out->granted.components[i].pool[0] = '\0';
    if (kernel_has_lustre(path)) {
        kernel_tell_inheritance(&out->is_inherited, path);
        (void)fs_sample(out, fs, path, NULL); /* which needs the right to write there */
    }
    return SCAST_OK;
}

static scast_status sample(struct layout *out, struct filesystem *fs, const char *directory,
                           const struct found_layout *found, scast_error *err)
{
    (void)found;
    if (kernel_has_lustre(directory))
        return kernel_sample(out, fs, directory, err);
    TRY(fs_sample_empty_file(out, fs, directory, err));
    if (is_progressive(out)) /* whose later components have no targets yet */
        fs_cap_counts(out, fs, directory);
    return SCAST_OK;
}

/* Should the directory be gone by now, the slash keeps a file from taking its place. */
static scast_status run_on(struct filesystem *fs, struct words words, const char *directory,
                           scast_error *err)
{
    words_add(&words, "%s/", directory);
    return tool_change(fs, &words, err);
}

static scast_status drop_layout(struct filesystem *fs, const char *directory, scast_error *err)
{
    return run_on(fs, tool_words(&fs->memory, fs->driver->verbs[FS_DROP]), directory, err);
}

static bool has_pool(const struct layout *layout)
{
    for (size_t i = 0; i < all_components(layout); i++)
        if (*layout->components[i].pool)
            return true;
    return false;
}

/* A layout that names no pool would keep that of the one it replaces, so that one is dropped. */
static scast_status set_layout(struct filesystem *fs, const char *directory,
                               const struct layout *layout, const struct layout *former,
                               scast_error *err)
{
    struct words words;
    TRY(tool_command(&words, &fs->memory, fs->driver, FS_SET, layout, err));
    if (!has_pool(layout) && has_pool(former))
        TRY(drop_layout(fs, directory, err));
    return run_on(fs, words, directory, err);
}

static scast_status restore(struct filesystem *fs, const char *directory,
                            const struct found_layout *former, scast_error *err)
{
    if (!former)
        return drop_layout(fs, directory, err);
    struct words words = tool_words(&fs->memory, fs->driver->verbs[FS_SET]);
    struct found_layout now = {0};
    bool is_raw = *former->raw && kernel_has_lustre(directory);
    bool names_pool = strstr(former->recipe, " -p ") != NULL;
    if (!is_raw)
        TRY(lfs_recipe_read(&words, former->recipe, err));
    if (!names_pool && read_stored(&now, fs, directory, true, NULL) == SCAST_OK &&
        has_pool(&now.layout))
        TRY(drop_layout(fs, directory, err));
    return is_raw ? kernel_restore(fs, directory, former->raw, err)
                  : run_on(fs, words, directory, err);
}

/* lfs ends with the server's errno, whose usual words explain nothing here. */
static const char *why_closed(int status)
{
    return status == ENOBUFS     ? "is being drained (max_create_count=0)"
           : status == EREMOTEIO ? "is inactive on the metadata server"
           : status == ENOSPC    ? "is full"
                                 : NULL;
}

static scast_status create(struct filesystem *fs, const char *path, const struct layout *layout,
                           const char *targets, scast_error *err)
{
    struct words words;
    struct child lfs;
    TRY(tool_command(&words, &fs->memory, fs->driver, FS_SET, layout, err));
    if (targets) {
        words_add(&words, "-o");
        words_add(&words, "%s", targets);
    }
    words_add(&words, "%s", path);
    TRY(child_run(&lfs, &words, fs->limits, err));
    if (targets && lfs.end == CHILD_EXITED && why_closed(lfs.code))
        return FAIL(err, SCAST_EIO, "%s %.80s %s",
                    strchr(targets, ',') ? "one of the targets" : "target", targets,
                    why_closed(lfs.code));
    return child_succeeded(&lfs) ? SCAST_OK : child_failure(&lfs, &words, fs->limits, err);
}

const struct fs_driver LUSTRE_DRIVER = {.key = "lustre",
                                        .title = "Lustre",
                                        .family = "lustre",
                                        .mount_types = "lustre",
                                        .has_components = true,
                                        .verbs = {[FS_SET] = {"lfs", "setstripe"},
                                                  [FS_MIGRATE] = {"lfs", "migrate"},
                                                  [FS_SHOW] = {"lfs", "getstripe", "-d"},
                                                  [FS_SHOW_FILE] = {"lfs", "getstripe"},
                                                  [FS_DROP] = {"lfs", "setstripe", "-d"}},
                                        .add_options = lfs_add_options,
                                        .identify = identify,
                                        .list_targets = list_targets,
                                        .read_quota = lustre_read_quota,
                                        .read = read_layout,
                                        .sample = sample,
                                        .set = set_layout,
                                        .restore = restore,
                                        .create = create};
