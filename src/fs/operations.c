/* What holds for the operations of every driver. */
#include <string.h>

#include "base/units.h"
#include "fs/driver.h"

scast_status fs_read(struct found_layout *out, struct filesystem *fs, const char *path,
                     bool is_directory, scast_error *err)
{
    memset(out, 0, sizeof *out);
    scast_status status = fs->driver->read(out, fs, path, is_directory, err);
    if (fs->memory.failed)
        status = FAIL_MEMORY(err);
    if (status != SCAST_OK)
        error_prefix(err, "cannot read the layout of %s: ", shown(path).text);
    else if (!text_make_printable(out->restore_args) ||
             strlen(out->restore_args) + 8 > RESTORE_ARGS_SIZE)
        (void)text_copy(out->unsupported, sizeof out->unsupported, "text that cannot be saved");
    return status;
}

scast_status fs_targets(struct targets *out, struct filesystem *fs, const char *directory,
                        const char *pool, scast_error *err)
{
    scast_status status = fs->driver->list_targets(out, fs, directory, pool, err);
    if (status == SCAST_OK && out->count == 0)
        status = FAIL(err, SCAST_EINPUT, "none was named");
    if (status != SCAST_OK) {
        error_prefix(err, "cannot list the targets: ");
        out->count = 0;
    }
    return status;
}

size_t usable_targets(const struct targets *targets)
{
    size_t count = 0;
    for (size_t i = 0; i < targets->count; i++)
        count += targets->list[i].is_usable;
    return count;
}

scast_status fs_bring_back(struct filesystem *fs, const char *directory,
                           const struct found_layout *former, scast_error *err)
{
    struct found_layout now;
    /* Lustre does not say whether a layout is inherited, so that may have been a wrong guess. */
    for (int inherits = former->is_inherited; inherits >= 0; inherits--) {
        TRY(fs->driver->restore(fs, directory, inherits ? NULL : former->restore_args, err));
        if (fs->is_dry)
            return SCAST_OK;
        TRY(fs_read(&now, fs, directory, true, err));
        if ((inherits && now.is_inherited) || strcmp(now.restore_args, former->restore_args) == 0)
            return SCAST_OK;
    }
    return FAIL(err, SCAST_EIO, "%s was to get '%s' back, but has '%s'", shown(directory).text,
                former->restore_args, now.restore_args);
}

struct phrase found_shown(const struct found_layout *found)
{
    uint32_t count = found->striping.count;
    struct phrase text = phrase_of("%s%s", found->is_progressive ? "progressive, ending on " : "",
                                   found->uses_all ? "all targets"
                                   : count > 0 ? phrase_of("%u target%s", count, plural(count)).text
                                               : "the default count");
    if (found->striping.stripe_size)
        text_append(text.text, sizeof text, " with %s stripes",
                    size_shown((double)found->striping.stripe_size).text);
    text_append(text.text, sizeof text, "%s%s%s", *found->pool ? ", pool " : "", found->pool,
                found->is_inherited ? " (inherited)" : "");
    return text;
}
