#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/memory.h"

struct parallel_loop {
    parallel_step *step;
    void *context;
    size_t count;
    atomic_size_t next, workers;
    atomic_bool failed;
    scast_error error; /* written by the first to fail */
};

static void *work(void *argument)
{
    struct parallel_loop *loop = argument;
    size_t worker = atomic_fetch_add(&loop->workers, 1);
    while (!atomic_load(&loop->failed)) {
        size_t index = atomic_fetch_add(&loop->next, 1);
        if (index >= loop->count)
            break;
        scast_error error;
        if (loop->step(loop->context, index, worker, &error) != SCAST_OK &&
            !atomic_exchange(&loop->failed, true))
            loop->error = error;
    }
    return NULL;
}

scast_status parallel_for(size_t count, size_t threads, parallel_step *step, void *context,
                          scast_error *err)
{
    struct parallel_loop loop = {.step = step, .context = context, .count = count};
    pthread_t helpers[MAX_THREADS];
    size_t wanted = size_min(size_min(threads, count), MAX_THREADS);
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, work, &loop) == 0)
        started++;
    work(&loop);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL); /* cannot fail for a thread started above */
    if (!atomic_load(&loop.failed))
        return SCAST_OK;
    if (err)
        *err = loop.error;
    return loop.error.code;
}

size_t default_threads(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return size_min((size_t)CPU_COUNT(&cores), 4);
}
