/* Asks munged about credentials on a thread of its own, so that the service never waits for it. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/service.h"
#include "lease/credential.h"

struct check {
    STAILQ_ENTRY(check) link;
    struct evhttp_request *request; /* only the event loop may touch it */
    struct phrase munge_socket, route;
    const char *method;
    double deadline;
    struct identity identity;
    char credential[];
};

STAILQ_HEAD(checks, check);

struct checker {
    identity_handler *handler;
    void *context;
    int bell; /* an eventfd, which wakes the event loop */
    struct event *on_bell;
    pthread_t thread;
    bool has_thread;
    pthread_mutex_t lock; /* for all below. With default attributes, its calls cannot fail */
    pthread_cond_t has_work;
    struct checks waiting, done;
    bool is_ending;
};

/* A call of a hung munged takes seconds to fail, and those behind it need not each wait again. */
static void perform(struct check *check)
{
    struct identity *who = &check->identity;
    if (clock_steady() > check->deadline) {
        who->status = FAIL(&who->error, SCAST_ELIMIT, "MUNGE did not get to it in time");
        return;
    }
    who->status = credential_check(&who->user, check->credential, check->munge_socket.text,
                                   check->method, check->route.text, &who->error);
}

static void *work(void *context)
{
    struct checker *c = context;
    pthread_mutex_lock(&c->lock);
    while (!c->is_ending) {
        struct check *check = STAILQ_FIRST(&c->waiting);
        if (!check) {
            pthread_cond_wait(&c->has_work, &c->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&c->waiting, link);
        pthread_mutex_unlock(&c->lock);
        perform(check);
        pthread_mutex_lock(&c->lock);
        bool has_rung = !STAILQ_EMPTY(&c->done);
        STAILQ_INSERT_TAIL(&c->done, check, link);
        pthread_mutex_unlock(&c->lock);
        if (!has_rung)
            (void)eventfd_write(c->bell, 1); /* it fails only if it has rung too often */
        pthread_mutex_lock(&c->lock);
    }
    pthread_mutex_unlock(&c->lock);
    return NULL;
}

static void hand_over(evutil_socket_t bell, short what, void *context)
{
    (void)what;
    struct checker *c = context;
    struct checks done = STAILQ_HEAD_INITIALIZER(done);
    (void)eventfd_read(bell, &(eventfd_t){0}); /* the list tells what there is to do */
    pthread_mutex_lock(&c->lock);
    STAILQ_CONCAT(&done, &c->done);
    pthread_mutex_unlock(&c->lock);
    for (struct check *check = STAILQ_FIRST(&done), *next; check; check = next) {
        next = STAILQ_NEXT(check, link);
        c->handler(check->request, &check->identity, c->context);
        free(check);
    }
}

/* Signals stay with the event loop. */
static int start_thread(struct checker *c)
{
    sigset_t all;
    sigset_t usual;
    (void)sigfillset(&all);
    int failure = pthread_sigmask(SIG_SETMASK, &all, &usual);
    if (failure)
        return failure;
    failure = pthread_create(&c->thread, NULL, work, c);
    c->has_thread = failure == 0;
    int restoring = pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return failure ? failure : restoring;
}

scast_status checker_open(struct checker **out, struct event_base *events,
                          identity_handler *handler, void *context, scast_error *err)
{
    struct checker *c = *out = malloc(sizeof *c);
    if (!c)
        return FAIL_MEMORY(err);
    *c = (struct checker){handler, context, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                          .lock = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&c->waiting);
    STAILQ_INIT(&c->done);
    int failure = c->bell < 0 ? errno : start_thread(c);
    if (failure)
        return FAIL_ERRNO(err, failure, "cannot start the thread that checks credentials");
    c->on_bell = event_new(events, c->bell, EV_READ | EV_PERSIST, hand_over, c);
    return c->on_bell && event_add(c->on_bell, NULL) == 0 ? SCAST_OK : FAIL_MEMORY(err);
}

scast_status checker_submit(struct checker *c, struct evhttp_request *request,
                            const struct visit *visit, const char *munge_socket, scast_error *err)
{
    const char *credential =
        evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
    if (!credential)
        return FAIL(err, SCAST_EINPUT, "TCP needs a MUNGE credential in the header Authorization");
    size_t size = strlen(credential) + 1;
    struct check *check = calloc(1, sizeof *check + size);
    if (!check)
        return FAIL_MEMORY(err);
    check->request = request;
    check->munge_socket = phrase_of("%s", munge_socket);
    check->route = phrase_of("%s", visit->route);
    check->method = visit->method;
    check->deadline = clock_steady() + REQUEST_SECONDS;
    memcpy(check->credential, credential, size);
    pthread_mutex_lock(&c->lock);
    STAILQ_INSERT_TAIL(&c->waiting, check, link);
    pthread_mutex_unlock(&c->lock);
    pthread_cond_signal(&c->has_work);
    return SCAST_OK;
}

void checker_close(struct checker *c)
{
    if (!c)
        return;
    pthread_mutex_lock(&c->lock);
    c->is_ending = true;
    pthread_mutex_unlock(&c->lock);
    pthread_cond_signal(&c->has_work);
    if (c->has_thread)
        pthread_join(c->thread, NULL);
    /* No answer would leave any more, so none may be granted. */
    STAILQ_CONCAT(&c->done, &c->waiting);
    for (struct check *check = STAILQ_FIRST(&c->done); check; check = STAILQ_NEXT(check, link))
        check->identity.status = FAIL(&check->identity.error, SCAST_EIO, "the service is ending");
    hand_over(c->bell, 0, c);
    if (c->on_bell)
        event_free(c->on_bell);
    if (c->bell >= 0)
        close(c->bell);
    free(c);
}
