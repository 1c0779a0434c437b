/* A site's own command, with a verb for each operation. docs/filesystems.md has the protocol. */
#include <string.h>

#include "fs/tool.h"

static struct words verb(struct filesystem *fs, const char *name, const char *path)
{
    struct words words = {.arena = &fs->memory};
    (void)words_split(&words, fs->command); /* it was checked when the file system was opened */
    words_add(&words, "%s", name);
    words_add(&words, "%s", path);
    return words;
}

/* The value in the line KEY=VALUE, which may be long; else "". */
static const char *value_of(struct filesystem *fs, const char *text, const char *key)
{
    size_t length = strlen(key);
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncmp(line, key, length) != 0 || line[length] != '=')
            continue;
        size_t size = strcspn(line + length + 1, "\r\n");
        char *value = ARENA_NEW(&fs->memory, char, size + 1);
        return value ? memcpy(value, line + length + 1, size) : "";
    }
    return "";
}

static scast_status identify(struct filesystem *fs, const char *directory, scast_error *err)
{
    const char *text;
    struct words words = verb(fs, "describe", directory);
    TRY(tool_query(&text, fs, &words, err));
    const char *name = value_of(fs, text, "name");
    const char *resource = value_of(fs, text, "resource");
    if (*name)
        name_copy(fs->name, name);
    if (*resource && !word_in(resource, "targets io_nodes"))
        return FAIL(err, SCAST_EINPUT, "the site's command counts '%s', not targets or io_nodes",
                    shown(resource).text);
    fs->resource = strcmp(resource, "io_nodes") == 0 ? RESOURCE_IO_NODES : RESOURCE_TARGETS;
    fs->can_create = fs->can_place = strcmp(value_of(fs, text, "create"), "1") == 0;
    return fs->memory.failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err)
{
    (void)component;
    const char *text;
    struct words words = verb(fs, "targets", directory);
    TRY(tool_query(&text, fs, &words, err));
    for (char line[1024]; next_line(line, sizeof line, &text);) {
        const char *rest = line;
        struct phrase id = next_word(&rest);
        struct phrase server = next_word(&rest);
        struct phrase state = next_word(&rest);
        uint64_t number;
        if (!*id.text)
            continue;
        if (!digits_parse(&number, id.text, UINT32_MAX) || !*state.text)
            return FAIL(err, SCAST_EINPUT, "'%s' is not NUMBER SERVER STATE", shown(line).text);
        TRY(targets_add(out, number, strcmp(state.text, "up") == 0, state.text, server.text, err));
    }
    return SCAST_OK;
}

static scast_status read_layout(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    (void)is_directory;
    const char *text;
    struct words words = verb(fs, "get", path);
    TRY(tool_query(&text, fs, &words, err));
    const char *size = value_of(fs, text, "stripe_size");
    TRY(found_set_striping(out, value_of(fs, text, "count"), *size ? size : "0", err));
    name_copy(out->layout.components->pool, value_of(fs, text, "pool"));
    out->is_inherited = strcmp(value_of(fs, text, "inherited"), "1") == 0;
    out->has_hidden_components = strcmp(value_of(fs, text, "progressive"), "1") == 0;
    const char *saved = value_of(fs, text, "saved");
    if (*saved)
        text_append(out->recipe, RECIPE_SIZE, "%s", saved);
    else
        text_append(out->recipe, RECIPE_SIZE, "%u:%llu", out->layout.components->striping.count,
                    (unsigned long long)out->layout.components->striping.stripe_size);
    if (!*saved && out->has_hidden_components)
        name_copy(out->unsupported, "components for which the command gives no saved=");
    for (const char *id = value_of(fs, text, "targets"); id; id = strchr(id, ',')) {
        id += *id == ',';
        found_add_target(out, id);
    }
    return fs->memory.failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static scast_status act_with_layout(struct filesystem *fs, const char *name, const char *path,
                                    const struct layout *layout, const char *targets,
                                    scast_error *err)
{
    struct striping striping = layout->components->striping;
    struct words words = verb(fs, name, path);
    words_add(&words, "%u", striping.count);
    words_add(&words, "%llu", (unsigned long long)striping.stripe_size);
    if (targets)
        words_add(&words, "%s", targets);
    return tool_change(fs, &words, err);
}

static scast_status set_layout(struct filesystem *fs, const char *directory,
                               const struct layout *layout, const struct layout *former,
                               scast_error *err)
{
    (void)former;
    return act_with_layout(fs, "set", directory, layout, NULL, err);
}

static scast_status restore(struct filesystem *fs, const char *directory,
                            const struct found_layout *former, scast_error *err)
{
    const char *recipe = former ? former->recipe : NULL;
    struct words words = verb(fs, "restore", directory);
    if (recipe)
        words_add(&words, "%s", recipe);
    return tool_change(fs, &words, err);
}

static scast_status create(struct filesystem *fs, const char *path, const struct layout *layout,
                           const char *targets, scast_error *err)
{
    return act_with_layout(fs, "create", path, layout, targets, err);
}

const struct fs_driver SITE_DRIVER = {.key = "site",
                                      .title = "the site's command",
                                      .family = "site",
                                      .mount_types = "",
                                      .identify = identify,
                                      .list_targets = list_targets,
                                      .read = read_layout,
                                      .set = set_layout,
                                      .restore = restore,
                                      .create = create};
