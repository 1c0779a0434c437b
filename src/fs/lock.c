#include "fs/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

/* The tasks of a job array all come at once. */
static const double WAIT_SECONDS = 60;
static const double FIRST_PAUSE = 0.002;
static const double LONGEST_PAUSE = 0.05;
static const double SECONDS_BETWEEN_ASKING_SLURM = 5;

/* A lock is held for a few calls of a tool. One this old is taken unless its holder is known to
 * live. */
static const double ABANDONED_SECONDS = 600;

/* A lock is empty for a moment while it is taken or released. */
static const double EMPTY_SECONDS = 2;

void folder_share_like(int folder, int parent)
{
    struct stat made;
    struct stat above;
    if (fstat(folder, &made) != 0 || fstat(parent, &above) != 0 || made.st_uid != geteuid())
        return;
    uid_t owner = geteuid() == 0 ? above.st_uid : made.st_uid;
    mode_t mode = (above.st_mode & ALLPERMS) | S_IRWXU;
    if (made.st_uid != owner || made.st_gid != above.st_gid)
        (void)!fchown(folder, owner, above.st_gid);
    if ((made.st_mode & ALLPERMS) != mode)
        (void)fchmod(folder, mode);
}

DIR *folder_list(int parent, const char *name)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (fd >= 0 && !listing)
        close(fd);
    return listing;
}

int empty_file_make(int folder, const char *name)
{
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd < 0)
        return errno == EEXIST ? 0 : errno;
    close(fd);
    return 0;
}

/* In either direction, as the server's clock may differ from ours. */
static bool is_older_than(int folder, const char *name, double seconds)
{
    struct stat facts;
    return fstatat(folder, name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
           fabs(clock_wall() - (double)facts.st_mtime) > seconds;
}

static enum liveness liveness_of(struct holder holder, const struct holder *self, int folder,
                                 bool asks_slurm)
{
    struct slurm_answer slurm = {0};
    /* Its job may outlive it, but only the process itself can give the lock back. */
    if (holder.field[HOLDER_PID_SPACE] == self->field[HOLDER_PID_SPACE] &&
        holder.field[HOLDER_BOOT] == self->field[HOLDER_BOOT])
        holder.field[HOLDER_JOB_PID] = 0;
    enum liveness liveness = holder_liveness(&holder, self, folder, asks_slurm ? &slurm : NULL);
    arena_free(&slurm.memory);
    return liveness;
}

/* The file is removed by its holder's name, and the folder only if it is empty. So two who do this
 * at once cannot remove a lock that a third has taken since. */
static void remove_if_abandoned(int folder, const char *name, const struct holder *self,
                                bool asks_slurm)
{
    DIR *lock = folder_list(folder, name);
    bool was_abandoned = false;
    for (const struct dirent *entry; lock && (entry = readdir(lock));) {
        struct holder holder;
        if (!holder_parse(&holder, entry->d_name))
            continue;
        enum liveness liveness = liveness_of(holder, self, folder, asks_slurm);
        if (liveness == HOLDER_HAS_ENDED ||
            (liveness == HOLDER_UNKNOWN &&
             is_older_than(dirfd(lock), entry->d_name, ABANDONED_SECONDS)))
            was_abandoned |= unlinkat(dirfd(lock), entry->d_name, 0) == 0;
    }
    if (lock)
        closedir(lock);
    if (was_abandoned || is_older_than(folder, name, EMPTY_SECONDS))
        (void)unlinkat(folder, name, AT_REMOVEDIR);
}

/* Another may have removed the folder while it was empty, and made it anew. So the lock is ours
 * only if our file is the only one. */
static int sign(int folder, const char *name, const struct holder *self)
{
    struct phrase own = holder_name(self);
    DIR *lock = folder_list(folder, name);
    if (!lock)
        return errno;
    folder_share_like(dirfd(lock), folder);
    int failure = empty_file_make(dirfd(lock), own.text);
    rewinddir(lock);
    for (const struct dirent *entry; !failure && (entry = readdir(lock));)
        if (*entry->d_name != '.' && strcmp(entry->d_name, own.text) != 0)
            failure = EBUSY;
    closedir(lock);
    return failure;
}

int lock_try(int folder, const char *name, const struct holder *self, bool asks_slurm)
{
    if (mkdirat(folder, name, 0777) != 0) {
        if (errno != EEXIST)
            return errno;
        remove_if_abandoned(folder, name, self, asks_slurm);
        if (mkdirat(folder, name, 0777) != 0)
            return errno == EEXIST ? EBUSY : errno;
    }
    int failure = sign(folder, name, self);
    if (failure)
        lock_release(folder, name, self);
    return failure == ENOENT || failure == ESTALE ? EBUSY : failure;
}

int lock_take(int folder, const char *name, const struct holder *self,
              const volatile sig_atomic_t *stop)
{
    double start = clock_steady();
    double next_asking = start + SECONDS_BETWEEN_ASKING_SLURM;
    double pause = FIRST_PAUSE;
    for (;;) {
        double now = clock_steady();
        int failure = lock_try(folder, name, self, now >= next_asking);
        if (failure != EBUSY || now > start + WAIT_SECONDS || (stop && *stop))
            return failure;
        if (now >= next_asking)
            next_asking = now + SECONDS_BETWEEN_ASKING_SLURM;
        clock_sleep(pause);
        pause = smaller(2 * pause, LONGEST_PAUSE);
    }
}

void lock_release(int folder, const char *name, const struct holder *self)
{
    DIR *lock = folder_list(folder, name);
    if (lock) {
        (void)unlinkat(dirfd(lock), holder_name(self).text, 0);
        closedir(lock);
    }
    (void)unlinkat(folder, name, AT_REMOVEDIR);
}

bool lock_is_taken(int folder, const char *name)
{
    struct stat facts;
    return fstatat(folder, name, &facts, AT_SYMLINK_NOFOLLOW) == 0 || errno != ENOENT;
}
