#include "fs/lustre_kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"
#include "fs/lustre_attribute.h"
#include "fs/lustre_layout.h"
#include "fs/tool.h"

/* The numbers are those of Lustre's lustre_user.h. */
enum { LUSTRE_SUPER_MAGIC = 0x0BD00BD0 };
#define GET_DIRECTORY_DEFAULT _IOW('f', 155, long)
#define GET_ENTRY_LAYOUT _IOWR('i', 21, void *)
#define OPEN_WITHOUT_LAYOUT (O_NOCTTY | O_ASYNC)
#define NAMELESS_FILE ".\x0c\x13\x14\x12:VOLATILE"

/* Linux's limit for an attribute. The ioctls are told no size, and rely on it. */
enum { MAX_LAYOUT_BYTES = 1 << 16 };

static const char ATTRIBUTE[] = "lustre.lov";

bool kernel_has_lustre(const char *path)
{
    struct statfs facts;
    return statfs(path, &facts) == 0 && facts.f_type == LUSTRE_SUPER_MAGIC;
}

/* Returns 0 or an errno. */
static int ask_directory(const char *directory, unsigned long request, unsigned char *buffer)
{
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int failure = fd < 0 || ioctl(fd, request, buffer) < 0 ? errno : 0;
    if (fd >= 0)
        close(fd);
    return failure;
}

/* Unlike the attribute, the ioctl shows each component's first target. */
static scast_status read_directory(struct found_layout *out, unsigned char *bytes, const char *path,
                                   scast_error *err)
{
    int failure = ask_directory(path, GET_DIRECTORY_DEFAULT, bytes);
    if (failure == ENODATA) {
        out->layout = plain_layout((struct striping){0});
        return lustre_layout_end(out, err);
    }
    if (failure)
        return FAIL_ERRNO(err, failure, "Lustre does not show it");
    size_t size = lov_size(bytes, MAX_LAYOUT_BYTES);
    TRY(lov_parse(out, bytes, size, true, err));
    /* A plain layout's recipe is whole, and easier for people to use. But of -p ignore, 2.17 keeps
     * only the room for a pool's name. */
    bool is_needed = out->layout.is_composite || *out->unsupported ||
                     (size == LOV_PLAIN_SIZE && !*out->layout.components->pool);
    for (size_t i = 0; is_needed && 2 * size < RAW_SIZE && i < size; i++)
        text_append(out->raw + 2 * i, 3, "%02x", bytes[i]);
    return SCAST_OK;
}

scast_status kernel_read(struct found_layout *out, struct filesystem *fs, const char *path,
                         bool is_directory, scast_error *err)
{
    unsigned char *bytes = ARENA_NEW(&fs->memory, unsigned char, MAX_LAYOUT_BYTES);
    TRY_MEMORY(bytes, err);
    if (is_directory)
        return read_directory(out, bytes, path, err);
    ssize_t size = getxattr(path, ATTRIBUTE, bytes, MAX_LAYOUT_BYTES);
    return size < 0 ? FAIL_ERRNO(err, errno, "Lustre does not show it")
                    : lov_parse(out, bytes, (size_t)size, false, err);
}

void kernel_tell_inheritance(bool *is_inherited, const char *directory)
{
    /* Asked by name, Lustre gives only what an entry has itself. The parent may be closed to us,
     * or lie outside the mount, and not every server knows the name ".". */
    const char *name = file_base_name(directory);
    char parent[PATH_MAX] = "";
    text_append(parent, sizeof parent, "%.*s", (int)(name - directory), directory);
    const char *const ways[][2] = {{parent, name}, {directory, "."}};
    unsigned char *bytes = calloc(1, MAX_LAYOUT_BYTES);
    for (size_t i = 0; bytes && i < COUNT_OF(ways); i++) {
        (void)text_copy((char *)bytes, MAX_LAYOUT_BYTES, ways[i][1]);
        int failure = kernel_has_lustre(ways[i][0])
                          ? ask_directory(ways[i][0], GET_ENTRY_LAYOUT, bytes)
                          : ENOTTY;
        /* A list of targets is a layout that this ioctl finds and does not understand. */
        if (failure == 0 || failure == EPROTO || failure == ENODATA) {
            *is_inherited = failure == ENODATA;
            break;
        }
    }
    free(bytes);
}

/* With `only`, the file gets that component instead of the directory's layout. */
static scast_status read_new_file(struct found_layout *out, unsigned char *bytes,
                                  const char *directory, const struct component *only,
                                  scast_error *err)
{
    char path[PATH_MAX] = "";
    uint64_t bits = mix_bits((uint64_t)(clock_wall() * 1e6)) ^ mix_bits((uint64_t)getpid());
    text_append(path, sizeof path, "%s/" NAMELESS_FILE "::%08X", directory, (unsigned)bits);
    if (only)
        lov_write_plain(bytes, only);
    int fd =
        open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC | (only ? OPEN_WITHOUT_LAYOUT : 0), 0600);
    ssize_t size = fd >= 0 && (!only || fsetxattr(fd, ATTRIBUTE, bytes, LOV_PLAIN_SIZE, 0) == 0)
                       ? fgetxattr(fd, ATTRIBUTE, bytes, MAX_LAYOUT_BYTES)
                       : -1;
    int failure = errno;
    if (fd >= 0)
        close(fd);
    memset(out, 0, sizeof *out);
    return size < 0 ? FAIL_ERRNO(err, failure, "cannot create a file in %s", shown(directory).text)
                    : lov_parse(out, bytes, (size_t)size, false, err);
}

scast_status kernel_sample(struct layout *out, struct filesystem *fs, const char *directory,
                           scast_error *err)
{
    struct found_layout file;
    unsigned char *bytes = ARENA_NEW(&fs->memory, unsigned char, MAX_LAYOUT_BYTES);
    TRY_MEMORY(bytes, err);
    TRY(read_new_file(&file, bytes, directory, NULL, err));
    *out = file.layout;
    /* Only a mirror's first component has targets before the file grows. To write further would
     * wait for any target that is down, so the metadata server is asked for each of the others. */
    for (size_t i = 1; i < all_components(out); i++) {
        struct component *c = &out->components[i];
        if (c->begins_mirror || c->striping.count < 2 ||
            read_new_file(&file, bytes, directory, c, NULL) != SCAST_OK)
            continue;
        c->striping.count = file.layout.components->striping.count;
        c->overstripes = file.layout.components->overstripes;
    }
    return SCAST_OK;
}

scast_status kernel_restore(struct filesystem *fs, const char *directory, const char *raw,
                            scast_error *err)
{
    unsigned char bytes[RAW_SIZE / 2] = {0};
    size_t size = strlen(raw) / 2;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)strtoul((char[]){raw[2 * i], raw[2 * i + 1], '\0'}, NULL, 16);
    struct found_layout saved = {0};
    if (strspn(raw, "0123456789abcdef") != 2 * size || lov_size(bytes, sizeof bytes) != size ||
        lov_parse(&saved, bytes, size, true, NULL) != SCAST_OK)
        return FAIL(err, SCAST_EINPUT, "the saved layout is damaged");
    struct words same = TOOL(fs, "setfattr", "-n", ATTRIBUTE, "-v");
    words_add(&same, "0x%s", raw);
    words_add(&same, "%s", directory);
    TRY(list_action(fs, &same, err));
    return fs->is_dry || setxattr(directory, ATTRIBUTE, bytes, size, 0) == 0
               ? SCAST_OK
               : FAIL_ERRNO(err, errno, "cannot change %s of %s", ATTRIBUTE, shown(directory).text);
}
