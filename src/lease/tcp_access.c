/* Neither getaddrinfo nor munge_encode takes a time limit, so a thread calls them. If it is late,
 * it is left to finish by itself. */
#include "lease/tcp_access.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/errand.h"
#include "lease/credential.h"

struct lookup {
    struct phrase host, port, munge_socket, method, route;
    struct tcp_access access;
    scast_status status;
    scast_error error;
    atomic_bool has_addresses;
};

void tcp_access_free(struct tcp_access *access)
{
    if (access->addresses)
        freeaddrinfo(access->addresses);
    free(access->credential);
}

static void release(void *task)
{
    tcp_access_free(&((struct lookup *)task)->access);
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

static void work(void *task)
{
    struct lookup *lookup = task;
    lookup->status = look_up(lookup, &lookup->error);
}

static scast_status await_lookup(struct tcp_access *out, struct errand *errand, double end,
                                 scast_error *err)
{
    struct lookup *lookup = errand_task(errand);
    if (!errand_await(errand, end - clock_steady()))
        return FAIL(err, SCAST_EIO, "%s did not answer in time",
                    lookup->has_addresses ? "munged" : "the name server");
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
    int brackets = *where == '[' && colon > where + 1;
    struct lookup lookup = {
        .host = phrase_of("%.*s", (int)(colon - where) - 2 * brackets, where + brackets),
        .port = phrase_of("%s", colon + 1),
        .munge_socket = service->munge_socket,
        .method = phrase_of("%s", method),
        .route = phrase_of("%s", route)};
    struct errand *errand = errand_start(work, release, &lookup, sizeof lookup);
    if (!errand)
        return FAIL(err, SCAST_EIO, "cannot start the thread that asks munged");
    scast_status status = await_lookup(out, errand, end, err);
    errand_leave(errand);
    return status;
}
