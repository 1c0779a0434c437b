/* OrangeFS, through a directory's extended attributes and the pvfs2 tools. */
#include <string.h>

#include "fs/tool.h"

enum { COUNT, DISTRIBUTION, PARAMETERS, ATTRIBUTE_COUNT };

static const char *const ATTRIBUTES[ATTRIBUTE_COUNT] = {
    "user.pvfs2.num_dfiles", "user.pvfs2.dist_name", "user.pvfs2.dist_params"};

/* A server is one target. They have no numbers, so they get their places in the list. */
static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err)
{
    (void)directory, (void)component;
    const char *text;
    struct words words = TOOL(fs, "pvfs2-statfs", "-m", fs->root);
    TRY(tool_query(&text, fs, &words, err));
    text = strstr(text, "I/O server statistics:");
    while (text && (text = strstr(text + 1, "\nserver:")))
        TRY(targets_add(out, out->count, true, "up", word_after(text, "server:").text, err));
    return SCAST_OK;
}

static scast_status read_file_layout(struct found_layout *out, struct filesystem *fs,
                                     const char *path, scast_error *err)
{
    const char *text;
    struct words words = TOOL(fs, "pvfs2-viewdist", "-f", path);
    TRY(tool_query(&text, fs, &words, err));
    return found_set_striping(out, word_after(text, "datafiles/servers =").text,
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
        text_append(out->recipe, RECIPE_SIZE, "%s%s", i ? "|" : "", values[i].text);
    }
    out->is_inherited = strcmp(out->recipe, "||") == 0;
    struct phrase size = word_after(values[PARAMETERS].text, "strip_size:");
    return found_set_striping(out, is_digit(*values[COUNT].text) ? values[COUNT].text : "0",
                              *size.text ? size.text : "0", err);
}

static scast_status restore(struct filesystem *fs, const char *directory,
                            const struct found_layout *former, scast_error *err)
{
    const char *recipe = former ? former->recipe : "";
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++) {
        int length = (int)strcspn(recipe, "|");
        TRY(attribute_set(fs, directory, ATTRIBUTES[i], phrase_of("%.*s", length, recipe).text,
                          err));
        recipe += length + (recipe[length] == '|');
    }
    return SCAST_OK;
}

static scast_status set_layout(struct filesystem *fs, const char *directory,
                               const struct layout *layout, const struct layout *former,
                               scast_error *err)
{
    (void)former;
    struct striping striping = layout->components->striping;
    TRY(attribute_set(fs, directory, ATTRIBUTES[COUNT], phrase_of("%u", striping.count).text, err));
    if (!striping.stripe_size)
        return SCAST_OK;
    TRY(attribute_set(fs, directory, ATTRIBUTES[DISTRIBUTION], "simple_stripe", err));
    return attribute_set(
        fs, directory, ATTRIBUTES[PARAMETERS],
        phrase_of("strip_size:%llu", (unsigned long long)striping.stripe_size).text, err);
}

const struct fs_driver ORANGEFS_DRIVER = {.key = "orangefs",
                                          .title = "OrangeFS",
                                          .family = "orangefs",
                                          .mount_types = "pvfs2",
                                          .list_targets = list_targets,
                                          .read = read_layout,
                                          .set = set_layout,
                                          .restore = restore};
