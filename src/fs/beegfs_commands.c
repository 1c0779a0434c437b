#include "fs/beegfs_commands.h"

#include <stdlib.h>

#include "fs/beegfs_output.h"
#include "fs/beegfs_tool.h"
#include "fs/tool.h"

scast_status beegfs_check_pattern(struct striping striping, scast_error *err)
{
    uint64_t size = striping.stripe_size;
    if (size && ((size & (size - 1)) != 0 || size < 64 << 10 || size > 1U << 31))
        return FAIL(err, SCAST_EINPUT,
                    "its chunk size must be a power of two from 64 KiB to 2 GiB");
    return SCAST_OK;
}

scast_status beegfs7_add_options(struct words *words, const struct layout *layout, scast_error *err)
{
    struct striping striping = layout->components->striping;
    words_add(words, "--numtargets=%u", striping.count);
    if (striping.stripe_size)
        words_add(words, "--chunksize=%s", tool_size(striping.stripe_size, "k", "m").text);
    return beegfs_check_pattern(striping, err);
}

scast_status beegfs8_add_options(struct words *words, const struct layout *layout, scast_error *err)
{
    struct striping striping = layout->components->striping;
    words_add(words, "--num-targets");
    words_add(words, "%u", striping.count);
    if (striping.stripe_size) {
        words_add(words, "--chunk-size");
        words_add(words, "%s", tool_size(striping.stripe_size, "Ki", "Mi").text);
    }
    return beegfs_check_pattern(striping, err);
}

static scast_status list_7(struct targets *out, struct filesystem *fs, const char *directory,
                           const struct component *component, scast_error *err)
{
    const char *text;
    struct words words =
        TOOL(fs, "beegfs-ctl", "--listtargets", "--nodetype=storage", "--state", "--longnodes");
    if (component->is_buddy_mirrored)
        words_add(&words, "--mirrorgroups");
    if (*component->pool)
        words_add(&words, "--storagepoolid=%s", component->pool);
    scast_status status = beegfs_query(&text, fs, words, directory, NULL, err);
    /* It fails for one target whose server is unknown, but lists all others. */
    TRY(beegfs_targets_parse(out, text, "", err));
    return out->count > 0 ? SCAST_OK : status;
}

static scast_status list_8(struct targets *out, struct filesystem *fs, const char *directory,
                           const struct component *component, scast_error *err)
{
    const char *text;
    TRY(beegfs_query(&text, fs,
                     TOOL(fs, "beegfs", "target", "list", "--node-type", "storage", "--state"),
                     directory, NULL, err));
    if (!component->is_buddy_mirrored)
        return beegfs_targets_parse(out, text, component->pool, err);
    const char *groups;
    struct targets members = {0};
    TRY(beegfs_query(&groups, fs, TOOL(fs, "beegfs", "mirror", "list", "--node-type", "storage"),
                     directory, NULL, err));
    scast_status status = beegfs_targets_parse(&members, text, component->pool, err);
    if (status == SCAST_OK)
        status = beegfs_groups_parse(out, groups, &members, err);
    free(members.list);
    return status;
}

scast_status beegfs_list_by_tool(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err)
{
    return (is_beegfs8(fs) ? list_8 : list_7)(out, fs, directory, component, err);
}

scast_status beegfs_read_by_tool(struct found_layout *out, struct filesystem *fs,
                                 const char *directory, const char *name, scast_error *err)
{
    const char *text;
    struct words words = tool_words(&fs->memory, fs->driver->verbs[FS_SHOW]);
    if (is_beegfs8(fs))
        words_add(&words, "--retro");
    TRY(beegfs_query(&text, fs, words, directory, name, err));
    return beegfs_entry_parse(out, text, err);
}
