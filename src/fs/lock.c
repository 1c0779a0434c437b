#include "fs/lock.h"

#include <errno.h>
#include <fcntl.h>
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

static struct phrase owner_of(int folder, const char *name)
{
    struct phrase owner = {""};
    (void)!readlinkat(folder, name, owner.text, sizeof owner.text - 1);
    return owner;
}

static bool is_abandoned(int folder, const char *name, const char *owner, const struct holder *self,
                         bool asks_slurm)
{
    struct holder holder;
    struct slurm_answer slurm = {0};
    struct stat facts;
    enum liveness liveness = HOLDER_UNKNOWN;
    if (holder_parse(&holder, owner)) {
        /* Its job may outlive it, but only the process itself can give the lock back. */
        if (holder.field[HOLDER_PID_SPACE] == self->field[HOLDER_PID_SPACE] &&
            holder.field[HOLDER_BOOT] == self->field[HOLDER_BOOT])
            holder.field[HOLDER_JOB_PID] = 0;
        liveness = holder_liveness(&holder, self, folder, asks_slurm ? &slurm : NULL);
    }
    arena_free(&slurm.memory);
    return liveness == HOLDER_HAS_ENDED ||
           (liveness == HOLDER_UNKNOWN && fstatat(folder, name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
            clock_wall() - (double)facts.st_mtime > ABANDONED_SECONDS);
}

/* Only one may remove it at a time, or the second would remove the lock that the first has taken
 * since. */
static void remove_abandoned(int folder, const char *name, const char *owner,
                             const struct holder *self)
{
    struct phrase turn = phrase_of("%s.break", name);
    if (symlinkat(holder_name(self).text, folder, turn.text) == 0) {
        if (strcmp(owner_of(folder, name).text, owner) == 0)
            (void)unlinkat(folder, name, 0);
    } else if (!is_abandoned(folder, turn.text, owner_of(folder, turn.text).text, self, false)) {
        return;
    }
    (void)unlinkat(folder, turn.text, 0);
}

int lock_try(int folder, const char *name, const struct holder *self, bool asks_slurm)
{
    struct phrase own = holder_name(self);
    if (symlinkat(own.text, folder, name) == 0)
        return 0;
    if (errno != EEXIST)
        return errno;
    struct phrase owner = owner_of(folder, name);
    if (strcmp(owner.text, own.text) == 0) /* NFS may have sent the request twice */
        return 0;
    if (is_abandoned(folder, name, owner.text, self, asks_slurm))
        remove_abandoned(folder, name, owner.text, self);
    if (symlinkat(own.text, folder, name) == 0)
        return 0;
    return errno == EEXIST ? EBUSY : errno;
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
    if (strcmp(owner_of(folder, name).text, holder_name(self).text) == 0)
        (void)unlinkat(folder, name, 0);
}

bool lock_is_taken(int folder, const char *name)
{
    struct stat facts;
    return fstatat(folder, name, &facts, AT_SYMLINK_NOFOLLOW) == 0 || errno != ENOENT;
}
