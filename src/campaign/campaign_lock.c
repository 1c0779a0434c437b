#include "campaign/campaign_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"
#include "fs/lock.h"

/* A holder of which nothing else is known counts as dead once its file is so old. */
enum { RENEWAL_SECONDS = 30, ABANDONED_SECONDS = 300 };

/* Two that start at once may both give way, so each tries again after a random pause. */
enum { TRIES = 4 };
static const double LONGEST_PAUSE = 0.1;

static void *renew(void *context)
{
    const struct campaign_lock *lock = context;
    while (!file_await(lock->stop[0], POLLIN, clock_steady() + RENEWAL_SECONDS))
        (void)utimensat(AT_FDCWD, lock->file, NULL, AT_SYMLINK_NOFOLLOW); /* the next may work */
    return NULL;
}

/* Without a thread, the lock still holds wherever its holder can be seen to live. */
static void start_renewing(struct campaign_lock *lock)
{
    sigset_t all;
    sigset_t usual;
    if (pipe2(lock->stop, O_CLOEXEC) != 0)
        return;
    (void)sigfillset(&all); /* signals must interrupt the campaign's own waits */
    (void)pthread_sigmask(SIG_SETMASK, &all, &usual);
    lock->is_renewed = pthread_create(&lock->renewer, NULL, renew, lock) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &usual, NULL);
    for (size_t end = 0; end < 2 && !lock->is_renewed; end++)
        close(lock->stop[end]);
}

/* `*who` gets a holder that may live. It removes the files of the dead, where it may. */
static void find_other(struct phrase *who, DIR *listing, const struct holder *self)
{
    int folder = dirfd(listing);
    rewinddir(listing);
    for (const struct dirent *entry; !*who->text && (entry = readdir(listing));) {
        struct holder holder;
        struct stat facts;
        if (!holder_parse(&holder, entry->d_name) || memcmp(&holder, self, sizeof holder) == 0 ||
            fstatat(folder, entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        struct slurm_answer slurm = {0};
        enum liveness liveness = holder_liveness(&holder, self, folder, &slurm);
        arena_free(&slurm.memory);
        bool is_silent = fabs(clock_wall() - (double)facts.st_mtime) > ABANDONED_SECONDS;
        if (liveness == HOLDER_HAS_ENDED || (liveness == HOLDER_UNKNOWN && is_silent)) {
            (void)unlinkat(folder, entry->d_name, 0);
            continue;
        }
        *who =
            phrase_of("%s, of user %u", holder_shown(&holder, self).text, (unsigned)facts.st_uid);
        if (liveness == HOLDER_UNKNOWN)
            text_append(who->text, sizeof who->text, "; if it was killed, try again after %s",
                        time_shown((double)facts.st_mtime + ABANDONED_SECONDS).text);
    }
}

/* Returns 0 or an errno. */
static int sign(struct phrase *other, const struct campaign_lock *lock, int parent,
                const struct holder *self)
{
    const char *name = file_base_name(lock->folder);
    if (mkdirat(parent, name, 0777) != 0 && errno != EEXIST)
        return errno;
    DIR *listing = folder_list(parent, name);
    if (!listing)
        return errno;
    folder_share_like(dirfd(listing), parent);
    int failure = empty_file_make(dirfd(listing), file_base_name(lock->file));
    find_other(other, listing, self);
    closedir(listing);
    return *other->text ? EBUSY : failure;
}

static void withdraw(const struct campaign_lock *lock)
{
    (void)unlink(lock->file);  /* if it stays, it is seen to be dead */
    (void)rmdir(lock->folder); /* unless another's file is in it */
}

scast_status campaign_lock_take(struct campaign_lock *lock, const char *directory, scast_error *err)
{
    struct holder self = holder_self("", 0);
    struct phrase other = {""};
    text_append(lock->folder, PATH_MAX, "%s/.stripecast-campaign", directory);
    text_append(lock->file, PATH_MAX, "%s/%s", lock->folder, holder_name(&self).text);
    int parent = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int failure = parent < 0 ? errno : 0;
    for (uint64_t try = 1; parent >= 0; try++) {
        other = (struct phrase){""};
        failure = sign(&other, lock, parent, &self);
        if (failure)
            withdraw(lock);
        if (!failure || try == TRIES)
            break;
        clock_sleep(LONGEST_PAUSE * (double)(mix_bits(name_hash(lock->file) + try) % 100) / 100);
    }
    if (parent >= 0)
        close(parent);
    if (*other.text)
        return FAIL(err, SCAST_EIO, "another campaign is measuring %s: %s", shown(directory).text,
                    other.text);
    if (failure)
        return FAIL_ERRNO(err, failure, "cannot create a folder in %s", shown(directory).text);
    lock->is_taken = true;
    start_renewing(lock);
    return SCAST_OK;
}

void campaign_lock_release(struct campaign_lock *lock)
{
    if (lock->is_renewed) {
        close(lock->stop[1]);
        (void)pthread_join(lock->renewer, NULL); /* it fails only for a thread that is not ours */
        close(lock->stop[0]);
    }
    if (lock->is_taken)
        withdraw(lock);
    lock->is_taken = lock->is_renewed = false;
}
