#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/keyset.h"
#include "base/memory.h"
#include "base/units.h"

enum { SCREENED_BYTES = 4096, READ_STEP = 1 << 20 };

scast_status infile_open(struct infile *out, const char *path, size_t limit, scast_error *err)
{
    int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    *out = (struct infile){.fd = fd, .limit = limit};
    struct stat facts;
    if (fd < 0 || fstat(fd, &facts) != 0)
        return FAIL_ERRNO(err, errno, "cannot open it");
    out->file_size = S_ISREG(facts.st_mode) ? (size_t)facts.st_size : 0;
    return SCAST_OK;
}

scast_status infile_read(struct infile *input, char *bytes, size_t *used, size_t size,
                         scast_error *err)
{
    while (*used < size && !input->has_ended) {
        ssize_t got = read(input->fd, bytes + *used, size - *used);
        if (got < 0 && errno != EINTR)
            return FAIL_ERRNO(err, errno, "cannot read it");
        input->has_ended = got == 0;
        *used += got > 0 ? (size_t)got : 0;
        input->bytes_read += got > 0 ? (size_t)got : 0;
    }
    return SCAST_OK;
}

scast_status infile_check_size(const struct infile *input, scast_error *err)
{
    if (size_max(input->file_size, input->bytes_read) <= input->limit)
        return SCAST_OK;
    return FAIL(err, SCAST_ELIMIT, "it is larger than the limit of %s",
                size_shown((double)input->limit).text);
}

scast_status infile_close(struct infile *input, struct content *content, scast_status status)
{
    if (input->fd >= 0)
        close(input->fd); /* nothing was written, so nothing can be lost */
    if (status != SCAST_OK && content) {
        free(content->bytes);
        *content = (struct content){0};
    }
    return status;
}

scast_status infile_read_all(struct content *out, struct infile *input, file_screen *screen,
                             scast_error *err)
{
    *out = (struct content){0};
    size_t capacity = 0;
    for (size_t goal = SCREENED_BYTES; !input->has_ended;
         goal = input->file_size >= goal ? input->file_size + 1 : goal + READ_STEP) {
        TRY_MEMORY(array_reserve(&out->bytes, &capacity, goal + 1, 1), err);
        TRY(infile_read(input, out->bytes, &out->size, goal, err));
        out->bytes[out->size] = '\0';
        if (screen && goal == SCREENED_BYTES)
            TRY(screen(out->bytes, out->size, err));
        TRY(infile_check_size(input, err));
    }
    return SCAST_OK;
}

scast_status file_read(struct content *out, const char *path, size_t limit, file_screen *screen,
                       scast_error *err)
{
    *out = (struct content){0};
    struct infile input;
    scast_status status = infile_open(&input, path, limit, err);
    return infile_close(&input, out,
                        status == SCAST_OK ? infile_read_all(out, &input, screen, err) : status);
}

int file_write(int fd, const void *bytes, size_t size, bool durable)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return errno;
    }
    return durable && fsync(fd) != 0 ? errno : 0;
}

int file_finish(int fd, const void *bytes, size_t size, bool durable)
{
    int failure = file_write(fd, bytes, size, durable);
    return close(fd) != 0 && !failure ? errno : failure;
}

int file_append(int fd, const void *bytes, size_t size, bool durable)
{
    struct stat before;
    if (fstat(fd, &before) != 0)
        return errno;
    int failure = file_write(fd, bytes, size, durable);
    if (failure) /* should this fail too, the next start cuts it off */
        (void)!ftruncate(fd, before.st_size);
    return failure;
}

bool file_lock_byte(int fd, size_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)byte, .l_len = 1};
    return fcntl(fd, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

int file_descriptor_named(const char *path)
{
    static const char *const FOLDERS[] = {"/dev/fd/", "/proc/self/fd/"};
    double number;
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        if (path_prefix_length(FOLDERS[i], path) &&
            whole_parse(&number, path + strlen(FOLDERS[i]), 0, INT_MAX))
            return (int)number;
    return strcmp(path, "/dev/stdout") == 0   ? STDOUT_FILENO
           : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO
                                              : -1;
}

bool file_is_stream(const char *path)
{
    struct stat facts;
    return file_descriptor_named(path) >= 0 ||
           (stat(path, &facts) == 0 && (S_ISCHR(facts.st_mode) || S_ISFIFO(facts.st_mode)));
}

bool file_has_content(const char *path)
{
    struct stat facts;
    return !file_is_stream(path) && stat(path, &facts) == 0 &&
           (facts.st_size > 0 || !S_ISREG(facts.st_mode));
}

struct destination {
    char path[PATH_MAX]; /* with links followed, so that a link stays a link */
    char folder[PATH_MAX];
    bool exists;
    struct stat facts;
};

static void find_folder(struct destination *to)
{
    int length = (int)(file_base_name(to->path) - to->path);
    to->folder[0] = '\0';
    text_append(to->folder, sizeof to->folder, "%.*s.", length, to->path);
}

static int find_destination(struct destination *out, const char *path)
{
    out->exists = stat(path, &out->facts) == 0;
    if (!out->exists && (errno != ENOENT || !*path))
        return errno;
    if (out->exists && S_ISDIR(out->facts.st_mode))
        return EISDIR;
    if (!(out->exists && realpath(path, out->path)) &&
        !text_copy(out->path, sizeof out->path, path))
        return ENAMETOOLONG;
    find_folder(out);
    return 0;
}

/* Such as /dev/null, which a rename would destroy. */
static bool is_device(const struct destination *destination)
{
    return destination->exists && !S_ISREG(destination->facts.st_mode);
}

static int replace_by_rename(const struct destination *to, const void *bytes, size_t size)
{
    char temporary[PATH_MAX + 64];
    int fd = -1;
    for (unsigned attempt = 0; fd < 0; attempt++) {
        temporary[0] = '\0';
        text_append(temporary, sizeof temporary, "%sstripecast-%ld-%u.tmp", to->folder,
                    (long)getpid(), attempt);
        fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd < 0 && (errno != EEXIST || attempt == 1000))
            return errno;
    }
    /* Whoever could read the old file should be able to read the new. Only a member of the group
     * can keep it, and not every file system has modes, so a refusal is no failure. */
    if (to->exists) {
        (void)!fchown(fd, (uid_t)-1, to->facts.st_gid);
        (void)fchmod(fd, to->facts.st_mode & 0777);
    }
    int failure = file_finish(fd, bytes, size, true);
    if (!failure && rename(temporary, to->path) != 0)
        failure = errno;
    if (failure)
        unlink(temporary);
    return failure;
}

scast_status file_replace(const char *path, const void *bytes, size_t size, scast_error *err)
{
    struct destination to;
    int failure = find_destination(&to, path);
    if (!failure && file_descriptor_named(path) >= 0) {
        failure = file_write(file_descriptor_named(path), bytes, size, false);
    } else if (!failure && is_device(&to)) {
        int fd = open(path, O_WRONLY | O_CLOEXEC);
        failure = fd < 0 ? errno : file_finish(fd, bytes, size, false);
    } else if (!failure) {
        failure = replace_by_rename(&to, bytes, size);
    }
    return failure ? FAIL_ERRNO(err, failure, "cannot write %s", shown(path).text) : SCAST_OK;
}

scast_status file_replace_entry(const char *path, const void *bytes, size_t size, scast_error *err)
{
    struct destination to = {0};
    to.exists = lstat(path, &to.facts) == 0;
    if (is_device(&to))
        return FAIL(err, SCAST_EINPUT, "cannot write %s: it is a link or no plain file",
                    shown(path).text);
    int failure = text_copy(to.path, sizeof to.path, path) ? 0 : ENAMETOOLONG;
    find_folder(&to);
    failure = failure ? failure : replace_by_rename(&to, bytes, size);
    return failure ? FAIL_ERRNO(err, failure, "cannot write %s", shown(path).text) : SCAST_OK;
}

scast_status file_check_replaceable(const char *path, scast_error *err)
{
    struct destination to;
    int failure = find_destination(&to, path);
    bool is_in_place = file_descriptor_named(path) >= 0;
    if (!failure && (is_in_place ? fcntl(file_descriptor_named(path), F_GETFD) < 0
                                 : access(is_device(&to) ? path : to.folder, W_OK) != 0))
        failure = errno;
    return failure ? FAIL_ERRNO(err, failure, "cannot write %s", shown(path).text) : SCAST_OK;
}

uint64_t file_stamp(const struct stat *facts)
{
    const uint64_t parts[] = {facts->st_ino, (uint64_t)facts->st_size,
                              (uint64_t)facts->st_ctim.tv_sec, (uint64_t)facts->st_ctim.tv_nsec};
    return hash_bytes(parts, sizeof parts);
}

static bool is_same_inode(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool file_is_same(const char *path, const char *other)
{
    struct destination a;
    struct destination b;
    return is_same_inode(path, other) ||
           (find_destination(&a, path) == 0 && find_destination(&b, other) == 0 &&
            strcmp(file_base_name(a.path), file_base_name(b.path)) == 0 &&
            is_same_inode(a.folder, b.folder));
}

const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t path_prefix_length(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    bool inside = length > 0 && strncmp(path, folder, length) == 0 &&
                  (path[length] == '\0' || path[length] == '/' || folder[length - 1] == '/');
    return inside ? length : 0;
}

bool file_await(int fd, short event, double end)
{
    for (;;) {
        double milliseconds = smaller(larger(1e3 * (end - clock_steady()), 0), INT_MAX - 1);
        int ready = poll(&(struct pollfd){.fd = fd, .events = event}, 1,
                         (int)milliseconds + (milliseconds > 0));
        if (ready >= 0 || errno != EINTR)
            return ready > 0;
    }
}
