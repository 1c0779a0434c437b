/* Lustre, through lfs and lctl. */
#include <string.h>

#include "fs/lustre_options.h"
#include "fs/lustre_output.h"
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
    if (*own_name(fs).text)
        name_copy(fs->name, phrase_of("lustre:%s", own_name(fs).text).text);
    return SCAST_OK;
}

static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err)
{
    const char *pool = component->pool;
    const char *text;
    struct words df = TOOL(fs, "lfs", "df", "--lazy");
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

    struct words servers = TOOL(fs, "lctl", "get_param");
    words_add(&servers, "osc.%s-OST*.ost_conn_uuid", name.text);
    if (tool_query(&text, fs, &servers, NULL) == SCAST_OK) /* often not on a user's PATH */
        lctl_servers_parse(out, text, name.text);
    return SCAST_OK;
}

/* --raw keeps "the default" as 0, instead of today's value of it. */
static scast_status get_stripe(struct found_layout *out, struct filesystem *fs, const char *path,
                               bool is_directory, scast_error *err)
{
    const char *text;
    struct words words = is_directory ? TOOL(fs, "lfs", "getstripe", "-d", "--raw", path)
                                      : TOOL(fs, "lfs", "getstripe", path);
    TRY(tool_query(&text, fs, &words, err));
    if (strncmp(text, path, strlen(path)) == 0)
        text += strlen(path); /* which could look like anything */
    TRY(lfs_getstripe_parse(out, text, err));
    if (is_directory && out->target_count > 0 && !*out->unsupported)
        name_copy(out->unsupported, "a list of targets");
    return SCAST_OK;
}

/* The top of a subdirectory mount is an ordinary directory, and no default for the others. */
static bool sees_root(const struct filesystem *fs)
{
    struct phrase path = word_after(fs->source, ":/");
    const char *below = path.text + strcspn(path.text, "/");
    return below[strspn(below, "/")] == '\0';
}

/* A directory without a layout shows either none or the root's. */
static scast_status read_layout(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    TRY(get_stripe(out, fs, path, is_directory, err));
    if (!is_directory)
        return SCAST_OK;
    out->is_inherited = strcmp(out->recipe, "-c 0 -S 0") == 0 && !*out->unsupported;
    struct found_layout root = {0};
    if (strcmp(path, fs->root) == 0 || !sees_root(fs) ||
        get_stripe(&root, fs, fs->root, true, NULL) != SCAST_OK) /* it may be closed to users */
        return SCAST_OK;
    if (out->is_inherited)
        *out = root;
    out->is_inherited = strcmp(out->recipe, root.recipe) == 0 &&
                        strcmp(out->unsupported, root.unsupported) == 0 &&
                        memcmp(out->targets, root.targets, sizeof root.targets) == 0;
    /* New files take from the root what the directory leaves open, if both layouts are plain. */
    struct component *own = out->layout.components;
    if (out->layout.count > 1 || root.layout.count > 1 || is_progressive(&out->layout) ||
        is_progressive(&root.layout))
        return SCAST_OK;
    if (!*own->pool)
        memcpy(own->pool, root.layout.components->pool, POOL_NAME_SIZE);
    if (!own->striping.stripe_size)
        own->striping.stripe_size = root.layout.components->striping.stripe_size;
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
    for (size_t i = 0; i < layout->count; i++)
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
    const char *recipe = former ? former->recipe : NULL;
    if (!recipe)
        return drop_layout(fs, directory, err);
    struct words words = tool_words(&fs->memory, fs->driver->verbs[FS_SET]);
    struct found_layout now = {0};
    bool names_pool;
    TRY(lfs_recipe_read(&words, &names_pool, recipe, err));
    if (!names_pool && get_stripe(&now, fs, directory, true, NULL) == SCAST_OK &&
        has_pool(&now.layout))
        TRY(drop_layout(fs, directory, err));
    return run_on(fs, words, directory, err);
}

static scast_status create(struct filesystem *fs, const char *path, const struct layout *layout,
                           const char *targets, scast_error *err)
{
    struct words words;
    TRY(tool_command(&words, &fs->memory, fs->driver, FS_SET, layout, err));
    if (targets) {
        words_add(&words, "-o");
        words_add(&words, "%s", targets);
    }
    words_add(&words, "%s", path);
    return tool_change(fs, &words, err);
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
                                        .read = read_layout,
                                        .set = set_layout,
                                        .restore = restore,
                                        .create = create};
