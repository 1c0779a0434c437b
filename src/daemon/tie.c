#include "daemon/tie.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

struct tie {
    struct service *service;
    uint64_t lease;
    void (*on_close)(struct service *service, struct lease *lease);
    int fd;
    struct event *on_input;
};

static void on_input(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    struct tie *tie = context;
    struct lease *lease = lease_table_find(&tie->service->lease_table, tie->lease);
    ssize_t size = recv(fd, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) {
        tie->on_close(tie->service, lease);
    } else if (size > 0) { /* nobody reads that, so the end could not be seen behind it */
        lease->tie = NULL;
        tie_free(tie);
    }
}

void tie_lease(struct service *service, struct lease *lease, int fd,
               void (*on_close)(struct service *service, struct lease *lease))
{
    /* The client will close the former connection, which must not end the lease. */
    tie_free(lease->tie);
    lease->tie = NULL;
    struct tie *tie = service->spare_ties > 0 ? malloc(sizeof *tie) : NULL;
    if (!tie)
        return;
    service->spare_ties--;
    *tie = (struct tie){service, lease->id, on_close, fcntl(fd, F_DUPFD_CLOEXEC, 0), NULL};
    if (tie->fd >= 0)
        tie->on_input = event_new(service->events, tie->fd, EV_READ | EV_PERSIST, on_input, tie);
    if (tie->on_input && event_add(tie->on_input, NULL) == 0)
        lease->tie = tie;
    else
        tie_free(tie);
}

void tie_free(struct tie *tie)
{
    if (!tie)
        return;
    if (tie->on_input)
        event_free(tie->on_input);
    if (tie->fd >= 0)
        close(tie->fd);
    tie->service->spare_ties++;
    free(tie);
}
