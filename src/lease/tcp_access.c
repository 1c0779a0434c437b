/* Neither getaddrinfo nor munge_encode takes a time limit, so a thread calls them. If it is late,
 * it is left to finish by itself. */
#include "lease/tcp_access.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/file.h"
#include "lease/credential.h"

struct lookup {
    struct phrase host, port, munge_socket, method, route;
    struct tcp_access access;
    scast_status status;
    scast_error error;
    int wakeup; /* an eventfd */
    atomic_bool has_addresses, is_done;
    atomic_int users; /* the caller and the thread; the last one frees it */
};

void tcp_access_free(struct tcp_access *access)
{
    if (access->addresses)
        freeaddrinfo(access->addresses);
    free(access->credential);
}

static void lookup_leave(struct lookup *lookup)
{
    if (atomic_fetch_sub(&lookup->users, 1) > 1)
        return;
    tcp_access_free(&lookup->access);
    if (lookup->wakeup >= 0)
        close(lookup->wakeup);
    free(lookup);
}

static scast_status look_up(struct lookup *l, scast_error *err)
{
    struct addrinfo *found;
    int failure = getaddrinfo(l->host.text, l->port.text,
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure != 0)
        return FAIL(err, SCAST_EIO, "it cannot be found: %s", gai_strerror(failure));
    l->access.addresses = found;
    l->has_addresses = true;
    return credential_make(&l->access.credential, l->munge_socket.text, l->method.text,
                           l->route.text, err);
}

static void *work(void *context)
{
    struct lookup *lookup = context;
    lookup->status = look_up(lookup, &lookup->error);
    lookup->is_done = true;
    (void)eventfd_write(lookup->wakeup, 1); /* it fails only if the counter overflows */
    lookup_leave(lookup);
    return NULL;
}

static scast_status await_lookup(struct tcp_access *out, struct lookup *lookup, double end,
                                 scast_error *err)
{
    pthread_t thread;
    if (lookup->wakeup < 0)
        return FAIL_ERRNO(err, errno, "cannot wait for munged");
    lookup->users = 2;
    int failure = pthread_create(&thread, NULL, work, lookup);
    if (failure) {
        lookup->users = 1;
        return FAIL_ERRNO(err, failure, "cannot start the thread that asks munged");
    }
    (void)file_await(lookup->wakeup, POLLIN, end);
    if (!lookup->is_done) {
        (void)pthread_detach(thread);
        return FAIL(err, SCAST_EIO, "%s did not answer in time",
                    lookup->has_addresses ? "munged" : "the name server");
    }
    (void)pthread_join(thread, NULL);
    if (lookup->status != SCAST_OK)
        return FAIL(err, lookup->status, "%s", lookup->error.text);
    *out = lookup->access;
    lookup->access = (struct tcp_access){0};
    return SCAST_OK;
}

scast_status tcp_access_get(struct tcp_access *out, const struct service_address *service,
                            const char *method, const char *route, double end, scast_error *err)
{
    const char *where = service->where.text;
    const char *colon = strrchr(where, ':');
    if (!colon)
        return FAIL(err, SCAST_EINPUT, "that is neither HOST:PORT nor a path with a slash");
    struct lookup *lookup = calloc(1, sizeof *lookup);
    TRY_MEMORY(lookup, err);
    int brackets = *where == '[' && colon > where + 1;
    lookup->host = phrase_of("%.*s", (int)(colon - where) - 2 * brackets, where + brackets);
    lookup->port = phrase_of("%s", colon + 1);
    lookup->munge_socket = service->munge_socket;
    lookup->method = phrase_of("%s", method);
    lookup->route = phrase_of("%s", route);
    lookup->users = 1;
    lookup->wakeup = eventfd(0, EFD_CLOEXEC);
    scast_status status = await_lookup(out, lookup, end, err);
    lookup_leave(lookup);
    return status;
}
