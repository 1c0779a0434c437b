/* Lustre, through lfs and lctl. */
#include <string.h>

#include "fs/outputs.h"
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
        name_keep(fs->name, phrase_of("lustre:%s", own_name(fs).text).text);
    return SCAST_OK;
}

static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const char *pool, scast_error *err)
{
    const char *text;
    struct words df = tool(fs, "lfs df --lazy");
    if (*pool)
        words_add(&df, "--pool=%s", pool);
    words_add(&df, "%s", directory);
    scast_status status = tool_ask(&text, fs, &df, err); /* it fails if one target does */
    bool is_whole = strstr(text, "summary:") != NULL;
    if (!is_whole && *pool)
        return status;
    if (!is_whole) {
        struct words osts = tool(fs, "lfs osts"); /* from a cache, so it asks no target */
        words_add(&osts, "%s", directory);
        TRY(tool_ask(&text, fs, &osts, err));
    }
    struct phrase name = own_name(fs);
    for (const char *rest = text; !*name.text && *rest;) {
        struct phrase word = next_word(&rest);
        const char *mark = strstr(word.text, "-OST");
        name = phrase_of("%.*s", mark ? (int)(mark - word.text) : 0, word.text);
    }
    TRY(is_whole ? lfs_df_parse(out, text, err) : lfs_osts_parse(out, text, name.text, err));

    struct words servers = tool(fs, "lctl get_param");
    words_add(&servers, "osc.%s-OST*.ost_conn_uuid", name.text);
    if (tool_ask(&text, fs, &servers, NULL) == SCAST_OK) /* often not on a user's PATH */
        lctl_servers_parse(out, text, name.text);
    return SCAST_OK;
}

/* --raw keeps "the default" as 0, instead of today's value of it. */
static scast_status get_stripe(struct found_layout *out, struct filesystem *fs, const char *path,
                               bool is_directory, scast_error *err)
{
    const char *text;
    struct words words = tool(fs, is_directory ? "lfs getstripe -d --raw" : "lfs getstripe");
    words_add(&words, "%s", path);
    TRY(tool_ask(&text, fs, &words, err));
    if (strncmp(text, path, strlen(path)) == 0)
        text += strlen(path); /* which could look like anything */
    return lfs_getstripe_parse(out, text, err);
}

/* A directory without a layout shows either none or the root's. */
static scast_status read_layout(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    TRY(get_stripe(out, fs, path, is_directory, err));
    if (!is_directory)
        return SCAST_OK;
    if (out->target_count > 0 && !*out->unsupported)
        name_keep(out->unsupported, "a list of targets");
    out->is_inherited = strcmp(out->restore_args, "-c 0 -S 0") == 0 && !*out->unsupported;
    struct found_layout root = {0};
    if (strcmp(path, fs->root) == 0 || get_stripe(&root, fs, fs->root, true, NULL) != SCAST_OK)
        return SCAST_OK;
    if (root.target_count > 0 && !*root.unsupported)
        name_keep(root.unsupported, "a list of targets");
    if (out->is_inherited)
        *out = root;
    out->is_inherited = strcmp(out->restore_args, root.restore_args) == 0 &&
                        strcmp(out->unsupported, root.unsupported) == 0 &&
                        memcmp(out->targets, root.targets, sizeof root.targets) == 0;
    /* New files take from the root what the directory leaves open. */
    if (!*out->pool)
        memcpy(out->pool, root.pool, NAME_SIZE);
    if (!out->striping.stripe_size)
        out->striping.stripe_size = root.striping.stripe_size;
    return SCAST_OK;
}

/* Should the directory be gone by now, the slash keeps a file from taking its place. */
static scast_status act_on(struct filesystem *fs, struct words words, const char *directory,
                           scast_error *err)
{
    words_add(&words, "%s/", directory);
    return tool_act(fs, &words, err);
}

/* A layout that names no pool would keep that of the one it replaces. */
static scast_status drop_pool(struct filesystem *fs, const char *directory,
                              const struct found_layout *now, scast_error *err)
{
    return strstr(now->restore_args, " -p ")
               ? act_on(fs, tool(fs, "lfs setstripe -d"), directory, err)
               : SCAST_OK;
}

static scast_status set_layout(struct filesystem *fs, const char *directory,
                               struct striping striping, const struct found_layout *former,
                               scast_error *err)
{
    struct words words;
    TRY(tool_to_set(&words, fs, "lustre", striping, former->pool, err));
    if (!*former->pool)
        TRY(drop_pool(fs, directory, former, err));
    return act_on(fs, words, directory, err);
}

static scast_status restore(struct filesystem *fs, const char *directory, const char *restore_args,
                            scast_error *err)
{
    struct found_layout now = {0};
    if (restore_args && !strstr(restore_args, " -p ") &&
        get_stripe(&now, fs, directory, true, NULL) == SCAST_OK)
        TRY(drop_pool(fs, directory, &now, err));
    struct words words = tool(fs, "lfs setstripe");
    (void)words_split(&words, restore_args ? restore_args : "-d");
    return act_on(fs, words, directory, err);
}

static scast_status create(struct filesystem *fs, const char *path, struct striping striping,
                           const char *targets, scast_error *err)
{
    struct words words;
    TRY(tool_to_set(&words, fs, "lustre", striping, "", err));
    if (targets) {
        words_add(&words, "-o");
        words_add(&words, "%s", targets);
    }
    words_add(&words, "%s", path);
    return tool_act(fs, &words, err);
}

const struct fs_driver LUSTRE_DRIVER = {"lustre",    "Lustre",   "lustre", identify, list_targets,
                                        read_layout, set_layout, restore,  create};
