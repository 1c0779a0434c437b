/* Has the driver create a file on the stand-in for BeeGFS, and prints what the file got.
 * Usage: beegfs-create DIRECTORY NAME LAYOUT [TARGETS] */
#include <stdio.h>

#include "fs/filesystem.h"

static scast_status create(struct found_layout *out, struct filesystem *fs, char **arguments,
                           scast_error *err)
{
    char path[PATH_MAX];
    struct layout layout;
    TRY(fs_open(fs, path, arguments[0], (struct fs_choice){.type = "beegfs"}, err));
    text_append(path, sizeof path, "/%s", arguments[1]);
    TRY(layout_parse(&layout, arguments[2], err));
    TRY(fs->driver->create(fs, path, &layout, arguments[3], err));
    return fs_read(out, fs, path, false, err);
}

int main(int argc, char **argv)
{
    static struct filesystem fs;
    static struct found_layout found;
    scast_error error;
    if (argc < 4)
        return 2;
    bool is_made = create(&found, &fs, argv + 1, &error) == SCAST_OK;
    const char *targets = targets_list(&fs.memory, found.targets, found.target_count);
    if (is_made && targets)
        printf("%s on %s\n", found_shown(&found).text, targets);
    else if (!is_made)
        printf("%s\n", error.text);
    fs_forget(&fs);
    return !is_made;
}
