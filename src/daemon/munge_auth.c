#include "daemon/munge_auth.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "lease/credential.h"

struct auth_job {
    STAILQ_ENTRY(auth_job) link;
    struct evhttp_request *request; /* only the event loop may touch it */
    struct phrase munge_socket, route;
    const char *method;
    double deadline;
    struct client_identity identity;
    char credential[];
};

STAILQ_HEAD(auth_queue, auth_job);

struct munge_auth {
    identity_handler *handler;
    int wakeup; /* an eventfd, which wakes the event loop */
    struct event *on_wakeup;
    pthread_t thread;
    bool has_thread;
    pthread_mutex_t lock; /* for all below. With default attributes, its calls cannot fail */
    pthread_cond_t has_work;
    struct auth_queue waiting, done;
    bool is_ending;
};

/* A call to a hung munged takes seconds to fail. The deadline keeps the jobs that are queued behind
 * it from each waiting as long again. */
static scast_status verify(struct auth_job *job, struct client_identity *who)
{
    if (clock_steady() > job->deadline)
        return FAIL(&who->error, SCAST_ELIMIT, "MUNGE did not get to it in time");
    return credential_check(&who->user, job->credential, job->munge_socket.text, job->method,
                            job->route.text, &who->error);
}

static void *work(void *context)
{
    struct munge_auth *auth = context;
    pthread_mutex_lock(&auth->lock);
    while (!auth->is_ending) {
        struct auth_job *job = STAILQ_FIRST(&auth->waiting);
        if (!job) {
            pthread_cond_wait(&auth->has_work, &auth->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&auth->waiting, link);
        pthread_mutex_unlock(&auth->lock);
        job->identity.status = verify(job, &job->identity);
        pthread_mutex_lock(&auth->lock);
        bool was_woken = !STAILQ_EMPTY(&auth->done);
        STAILQ_INSERT_TAIL(&auth->done, job, link);
        pthread_mutex_unlock(&auth->lock);
        if (!was_woken)
            (void)eventfd_write(auth->wakeup, 1); /* it fails only if the counter overflows */
        pthread_mutex_lock(&auth->lock);
    }
    pthread_mutex_unlock(&auth->lock);
    return NULL;
}

static void deliver_results(evutil_socket_t wakeup, short what, void *context)
{
    (void)what;
    struct munge_auth *auth = context;
    struct auth_queue done = STAILQ_HEAD_INITIALIZER(done);
    (void)eventfd_read(wakeup, &(eventfd_t){0}); /* the list tells what there is to do */
    pthread_mutex_lock(&auth->lock);
    STAILQ_CONCAT(&done, &auth->done);
    pthread_mutex_unlock(&auth->lock);
    for (struct auth_job *job = STAILQ_FIRST(&done), *next; job; job = next) {
        next = STAILQ_NEXT(job, link);
        auth->handler(job->request, &job->identity);
        free(job);
    }
}

/* The thread blocks all signals, so that they reach the event loop. */
static int start_thread(struct munge_auth *auth)
{
    sigset_t all;
    sigset_t usual;
    (void)sigfillset(&all);
    int failure = pthread_sigmask(SIG_SETMASK, &all, &usual);
    if (failure)
        return failure;
    failure = pthread_create(&auth->thread, NULL, work, auth);
    auth->has_thread = failure == 0;
    int restoring = pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return failure ? failure : restoring;
}

scast_status munge_auth_open(struct munge_auth **out, struct event_base *events,
                             identity_handler *handler, scast_error *err)
{
    struct munge_auth *auth = *out = malloc(sizeof *auth);
    TRY_MEMORY(auth, err);
    *auth = (struct munge_auth){.handler = handler,

                                .wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .has_work = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&auth->waiting);
    STAILQ_INIT(&auth->done);
    int failure = auth->wakeup < 0 ? errno : start_thread(auth);
    if (failure)
        return FAIL_ERRNO(err, failure, "cannot start the thread that checks credentials");
    auth->on_wakeup = event_new(events, auth->wakeup, EV_READ | EV_PERSIST, deliver_results, auth);
    return auth->on_wakeup && event_add(auth->on_wakeup, NULL) == 0 ? SCAST_OK : FAIL_MEMORY(err);
}

scast_status munge_auth_submit(struct munge_auth *auth, struct evhttp_request *request,
                               const struct http_request *parsed, const char *munge_socket,
                               double deadline, scast_error *err)
{
    const char *credential =
        evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
    if (!credential)
        return FAIL(err, SCAST_EINPUT, "TCP needs a MUNGE credential in the header Authorization");
    size_t size = strlen(credential) + 1;
    struct auth_job *job = calloc(1, sizeof *job + size);
    TRY_MEMORY(job, err);
    job->request = request;
    job->munge_socket = phrase_of("%s", munge_socket);
    job->route = phrase_of("%s", parsed->route);
    job->method = parsed->method;
    job->deadline = deadline;
    memcpy(job->credential, credential, size);
    pthread_mutex_lock(&auth->lock);
    STAILQ_INSERT_TAIL(&auth->waiting, job, link);
    pthread_mutex_unlock(&auth->lock);
    pthread_cond_signal(&auth->has_work);
    return SCAST_OK;
}

void munge_auth_close(struct munge_auth *auth)
{
    if (!auth)
        return;
    pthread_mutex_lock(&auth->lock);
    auth->is_ending = true;
    pthread_mutex_unlock(&auth->lock);
    pthread_cond_signal(&auth->has_work);
    if (auth->has_thread)
        pthread_join(auth->thread, NULL);
    /* No reply can be sent any more, so no request may get a lease. */
    STAILQ_CONCAT(&auth->done, &auth->waiting);
    for (struct auth_job *job = STAILQ_FIRST(&auth->done); job; job = STAILQ_NEXT(job, link))
        job->identity.status = FAIL(&job->identity.error, SCAST_EIO, "the service is ending");
    deliver_results(auth->wakeup, 0, auth);
    if (auth->on_wakeup)
        event_free(auth->on_wakeup);
    if (auth->wakeup >= 0)
        close(auth->wakeup);
    free(auth);
}
