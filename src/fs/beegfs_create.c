#include "fs/beegfs_create.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "fs/beegfs_client.h"
#include "fs/beegfs_tool.h"
#include "fs/tool.h"

struct new_file {
    const char *directory, *name;
    const struct layout *layout;
    const char *targets; /* or NULL */
    struct stat opened;  /* of a file that open() made in the directory */
};

static scast_status create_by_tool(struct filesystem *fs, const struct new_file *file,
                                   bool is_mirrored, scast_error *err)
{
    bool is_8 = is_beegfs8(fs);
    struct words words = is_8 ? TOOL(fs, "beegfs", "entry", "create", "file")
                              : TOOL(fs, "beegfs-ctl", "--createfile");
    if (file->targets) /* version 8 makes a file on --targets unmirrored */
        words_add(&words, "--%s=%s", is_8 && is_mirrored ? "buddy-groups" : "targets",
                  file->targets);
    else if (!is_8)
        words_add(&words, "--storagepoolid=inherit");
    TRY(fs->driver->add_options(&words, file->layout, err));
    words_add(&words, "--%s=%04o", is_8 ? "permissions" : "access", file->opened.st_mode & 0777);
    words_add(&words, "--uid=%u", file->opened.st_uid);
    words_add(&words, "--gid=%u", file->opened.st_gid);
    TRY(beegfs_aim(&words, fs, file->directory, file->name, err));
    return tool_change(fs, &words, err);
}

/* BeeGFS has no rename that spares an existing file, so an empty file reserves the name first. */
static scast_status move_to_new_name(const char *from, const char *to, scast_error *err)
{
    int fd = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int failure = fd < 0 || close(fd) != 0 || rename(from, to) != 0 ? errno : 0;
    if (failure && fd >= 0)
        unlink(to);
    if (failure)
        unlink(from);
    return failure ? FAIL_ERRNO(err, failure, "cannot create %s", shown(to).text) : SCAST_OK;
}

/* Neither the ioctl nor the tool heeds the umask, and the tool no setgid directory. A file from
 * open() shows the effect of those and of a default ACL. */
static scast_status see_what_open_gives(struct stat *out, const char *directory, scast_error *err)
{
    char path[PATH_MAX];
    TRY(sample_file_make(path, directory, 0, err));
    int failure = stat(path, out) != 0 ? errno : 0;
    unlink(path);
    return failure ? FAIL_ERRNO(err, failure, "cannot use %s", shown(path).text) : SCAST_OK;
}

scast_status beegfs_create_file(struct filesystem *fs, const char *path, const char *directory,
                                const struct layout *layout, const char *targets, bool is_mirrored,
                                scast_error *err)
{
    struct new_file file = {
        .directory = directory, .name = file_base_name(path), .layout = layout, .targets = targets};
    TRY(see_what_open_gives(&file.opened, directory, err));
    if (!targets && beegfs_client_folder(&fs->memory, directory))
        return beegfs_client_create(directory, file.name, layout->components->striping,
                                    file.opened.st_mode & 0777, err);
    if (is_beegfs8(fs) || !beegfs7_cuts(file.name))
        return create_by_tool(fs, &file, is_mirrored, err);
    char hidden[PATH_MAX];
    sample_file_name(hidden, directory);
    file.name = file_base_name(hidden);
    TRY(create_by_tool(fs, &file, is_mirrored, err));
    return move_to_new_name(hidden, path, err);
}
