#include "base/errand.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

struct errand {
    void (*work)(void *task), (*release)(void *task);
    int wakeup; /* an eventfd */
    atomic_bool is_done;
    atomic_int users; /* the caller and the thread; the last one frees it */
    max_align_t task[];
};

void errand_leave(struct errand *errand)
{
    if (!errand || atomic_fetch_sub(&errand->users, 1) > 1)
        return;
    if (errand->release)
        errand->release(errand->task);
    close(errand->wakeup);
    free(errand);
}

static void *run(void *context)
{
    struct errand *errand = context;
    errand->work(errand->task);
    errand->is_done = true;
    (void)eventfd_write(errand->wakeup, 1); /* it fails only if the counter overflows */
    errand_leave(errand);
    return NULL;
}

struct errand *errand_start(void (*work)(void *task), void (*release)(void *task), const void *task,
                            size_t size)
{
    struct errand *errand = calloc(1, sizeof *errand + size);
    if (!errand)
        return NULL;
    memcpy(errand->task, task, size);
    errand->work = work;
    errand->release = release;
    errand->users = 2;
    errand->wakeup = eventfd(0, EFD_CLOEXEC);
    pthread_t thread;
    if (errand->wakeup >= 0 && pthread_create(&thread, NULL, run, errand) == 0) {
        (void)pthread_detach(thread);
        return errand;
    }
    if (errand->wakeup >= 0)
        close(errand->wakeup);
    free(errand);
    return NULL;
}

bool errand_await(struct errand *errand, double seconds)
{
    if (!errand->is_done && seconds > 0)
        (void)file_await(errand->wakeup, POLLIN, clock_steady() + seconds);
    return errand->is_done;
}

void *errand_task(struct errand *errand)
{
    return errand->task;
}
