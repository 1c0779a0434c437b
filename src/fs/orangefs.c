/* OrangeFS, through a directory's extended attributes and the pvfs2 tools. */
#include <string.h>

#include "fs/tool.h"

enum { COUNT, DISTRIBUTION, PARAMETERS, ATTRIBUTE_COUNT };

static const char *const ATTRIBUTES[ATTRIBUTE_COUNT] = {
    "user.pvfs2.num_dfiles", "user.pvfs2.dist_name", "user.pvfs2.dist_params"};

/* A server is one target. They have no numbers, so they get their places in the list. */
static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const char *pool, scast_error *err)
{
    (void)directory, (void)pool;
    const char *text;
    struct words words = tool(fs, "pvfs2-statfs -m");
    words_add(&words, "%s", fs->root);
    TRY(tool_ask(&text, fs, &words, err));
    text = strstr(text, "I/O server statistics:");
    while (text && (text = strstr(text + 1, "\nserver:")))
        TRY(targets_add(out, out->count, true, "up", word_after(text, "server:").text, err));
    return SCAST_OK;
}

static scast_status read_file_layout(struct found_layout *out, struct filesystem *fs,
                                     const char *path, scast_error *err)
{
    const char *text;
    struct words words = tool(fs, "pvfs2-viewdist -f");
    words_add(&words, "%s", path);
    TRY(tool_ask(&text, fs, &words, err));
    return layout_parse(&out->striping, word_after(text, "datafiles/servers =").text,
                        word_after(text, "strip_size:").text, err);
}

/* The recipe is the three values with bars between. */
static scast_status read_layout(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    if (!is_directory)
        return read_file_layout(out, fs, path, err);
    struct phrase values[ATTRIBUTE_COUNT];
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++) {
        TRY(attribute_get(values[i].text, sizeof values[i], path, ATTRIBUTES[i], err));
        text_append(out->restore_args, RESTORE_ARGS_SIZE, "%s%s", i ? "|" : "", values[i].text);
    }
    out->is_inherited = strcmp(out->restore_args, "||") == 0;
    struct phrase size = word_after(values[PARAMETERS].text, "strip_size:");
    return layout_parse(&out->striping, is_digit(*values[COUNT].text) ? values[COUNT].text : "0",
                        *size.text ? size.text : "0", err);
}

static scast_status restore(struct filesystem *fs, const char *directory, const char *restore_args,
                            scast_error *err)
{
    restore_args = restore_args ? restore_args : "";
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++) {
        int length = (int)strcspn(restore_args, "|");
        TRY(attribute_set(fs, directory, ATTRIBUTES[i],
                          phrase_of("%.*s", length, restore_args).text, err));
        restore_args += length + (restore_args[length] == '|');
    }
    return SCAST_OK;
}

static scast_status set_layout(struct filesystem *fs, const char *directory,
                               struct striping striping, const struct found_layout *former,
                               scast_error *err)
{
    (void)former;
    if (!striping.stripe_size)
        return attribute_set(fs, directory, ATTRIBUTES[COUNT], phrase_of("%u", striping.count).text,
                             err);
    return restore(fs, directory,
                   phrase_of("%u|simple_stripe|strip_size:%llu", striping.count,
                             (unsigned long long)striping.stripe_size)
                       .text,
                   err);
}

const struct fs_driver ORANGEFS_DRIVER = {"orangefs",   "OrangeFS",  "pvfs2",    NULL,
                                          list_targets, read_layout, set_layout, restore};
