/* Where requests come in, who sent them, and the limits that keep one client from holding others
 * up. */
#include <errno.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/service.h"
#include "lease/credential.h"
#include "report/fields.h"

enum { MAX_HEADER_BYTES = 8192, BACKLOG = 4096, MAX_DESCRIPTORS = 65536 };

/* libevent's callbacks for a connection have room for one pointer, and that is the connection. */
static struct service *the_service;

static double *start_of_request(int fd)
{
    static double unused;
    return fd >= 0 && (size_t)fd < the_service->most_descriptors ? &the_service->request_starts[fd]
                                                                 : &unused;
}

/* libevent ends a silent connection, but not one that sends a byte now and then. */
static void watch_pace(struct evbuffer *input, const struct evbuffer_cb_info *change,
                       void *connection)
{
    (void)input;
    int fd = bufferevent_getfd(connection);
    double *start = start_of_request(fd);
    if (change->n_added == 0)
        return;
    double now = clock_steady();
    *start = *start > 0 ? *start : now;
    if (now - *start > REQUEST_SECONDS && shutdown(fd, SHUT_RDWR) == 0)
        the_service->counters.cut_off++;
}

/* The descriptor may have been another connection's. */
static void watch_first_bytes(struct evbuffer *input, const struct evbuffer_cb_info *change,
                              void *connection)
{
    (void)change;
    int fd = bufferevent_getfd(connection);
    *start_of_request(fd) = clock_steady();
    if (evbuffer_remove_cb(input, watch_first_bytes, connection) != 0 ||
        !evbuffer_add_cb(input, watch_pace, connection))
        (void)shutdown(fd, SHUT_RDWR);
}

static struct bufferevent *new_connection(struct event_base *events, void *unused)
{
    (void)unused;
    struct bufferevent *connection = bufferevent_socket_new(events, -1, BEV_OPT_CLOSE_ON_FREE);
    if (!connection)
        return NULL;
    /* Requests that are sent ahead of their answers wait in the kernel, not in our memory. */
    bufferevent_setwatermark(connection, EV_READ, 0, 2UL * (MAX_HEADER_BYTES + MAX_REQUEST_BYTES));
    (void)evbuffer_add_cb(bufferevent_get_input(connection), watch_first_bytes, connection);
    return connection;
}

static const char *method_name(enum evhttp_cmd_type method)
{
    return method == EVHTTP_REQ_GET      ? "GET"
           : method == EVHTTP_REQ_POST   ? "POST"
           : method == EVHTTP_REQ_PUT    ? "PUT"
           : method == EVHTTP_REQ_DELETE ? "DELETE"
                                         : "HEAD";
}

/* -1 if libevent has dropped the connection, while the request waited for its check. */
static int descriptor_of(struct evhttp_request *request)
{
    struct evhttp_connection *connection = evhttp_request_get_connection(request);
    return connection ? bufferevent_getfd(evhttp_connection_get_bufferevent(connection)) : -1;
}

static struct visit visit_of(struct evhttp_request *request, uint32_t user)
{
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    const char *route = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    const char *body = (const char *)evbuffer_pullup(input, -1);
    return (struct visit){method_name(evhttp_request_get_command(request)), route ? route : "",
                          body ? body : "", body ? evbuffer_get_length(input) : 0, user};
}

static void answer(struct evhttp_request *request, const struct identity *who, void *context)
{
    const struct door *door = context;
    struct visit visit = visit_of(request, who->user);
    struct pollfd client = {descriptor_of(request),
                            door->kind == DOOR_SOCKET ? POLLHUP : POLLRDHUP};
    visit.has_left = client.fd < 0 || poll(&client, 1, 0) > 0;
    door->service->has_munge_failed |= door->kind == DOOR_TCP && who->status == SCAST_EIO;
    struct buffer buffer = {0};
    enum reply_code code = who->status == SCAST_OK       ? REPLY_OK
                           : who->status == SCAST_EINPUT ? REPLY_UNKNOWN_USER
                                                         : REPLY_UNAVAILABLE;
    bool is_metrics = who->status == SCAST_OK && strcmp(visit.route, "/metrics") == 0;
    if (is_metrics)
        write_metrics(&buffer, door->service);
    else
        buffer_add_json(&buffer, who->status == SCAST_OK
                                     ? answer_visit(&code, door->service, &visit)
                                     : json_pack("{s:o}", "error", json_text(who->error.text)));
    if (buffer.failed ||
        evbuffer_add(evhttp_request_get_output_buffer(request), buffer.text, buffer.size) != 0 ||
        evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                          is_metrics ? "text/plain; version=0.0.4" : "application/json") != 0)
        code = REPLY_UNAVAILABLE;
    door->service->counters.replies[code]++;
    evhttp_send_reply(request, (int)code, code < REPLY_MALFORMED ? "OK" : "Refused", NULL);
    buffer_free(&buffer);
}

static scast_status identify_peer(uint32_t *user, int fd, scast_error *err)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return FAIL_ERRNO(err, errno, "the socket does not tell its peer");
    *user = peer.uid;
    return SCAST_OK;
}

static void serve(struct evhttp_request *request, void *context)
{
    const struct door *door = context;
    const struct service *s = door->service;
    int fd = descriptor_of(request);
    *start_of_request(fd) = 0;
    struct identity who = {.user = UINT32_MAX};
    struct visit visit = visit_of(request, who.user);
    if (door->kind == DOOR_TCP) {
        who.status =
            checker_submit(s->checker, request, &visit,
                           s->lease_table.config->policy.site.munge_socket.text, &who.error);
        if (who.status == SCAST_OK)
            return;
    } else if (door->kind == DOOR_SOCKET) {
        who.status = identify_peer(&who.user, fd, &who.error);
    } else if (strcmp(visit.route, "/metrics") != 0) {
        who.status = FAIL(&who.error, SCAST_EINPUT, "this port has only /metrics");
    }
    answer(request, &who, context);
}

static void resume_accepting(evutil_socket_t fd, short what, void *listener)
{
    (void)fd, (void)what;
    (void)evconnlistener_enable(listener);
}

/* Out of descriptors, it would spin until some are closed. */
static void pause_accepting(struct evconnlistener *listener, void *unused)
{
    (void)unused;
    if (event_base_once(the_service->events, -1, EV_TIMEOUT, resume_accepting, listener,
                        &(struct timeval){0, 50000}) == 0)
        (void)evconnlistener_disable(listener);
}

static scast_status open_door(struct door *door, const struct sockaddr *address, socklen_t size,
                              const char *name, scast_error *err)
{
    struct event_base *events = door->service->events;
    if (!(door->http = evhttp_new(events)))
        return FAIL_MEMORY(err);
    struct evconnlistener *listener = evconnlistener_new_bind(
        events, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        BACKLOG, address, (int)size);
    if (!listener)
        return FAIL_ERRNO(err, errno, "cannot listen on %s", shown(name).text);
    if (!evhttp_bind_listener(door->http, listener)) {
        evconnlistener_free(listener);
        return FAIL_MEMORY(err);
    }
    evconnlistener_set_error_cb(listener, pause_accepting);
    if (door->kind != DOOR_SOCKET) /* connections inherit it; without it they are only slower */
        (void)setsockopt(evconnlistener_get_fd(listener), IPPROTO_TCP, TCP_NODELAY, &(int){1},
                         sizeof(int));
    evhttp_set_timeout(door->http, REQUEST_SECONDS);
    evhttp_set_max_headers_size(door->http, MAX_HEADER_BYTES);
    evhttp_set_max_body_size(door->http, MAX_REQUEST_BYTES);
    evhttp_set_allowed_methods(door->http, EVHTTP_REQ_GET | EVHTTP_REQ_POST | EVHTTP_REQ_PUT |
                                               EVHTTP_REQ_DELETE);
    evhttp_set_bevcb(door->http, new_connection, NULL);
    evhttp_set_gencb(door->http, serve, door);
    say("listening on %s", shown(name).text);
    return SCAST_OK;
}

/* A kill leaves the socket's file behind. Anything else of that name stays. */
static void remove_if_dead(const struct sockaddr_un *address)
{
    struct stat facts;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return;
    if (lstat(address->sun_path, &facts) == 0 && S_ISSOCK(facts.st_mode) &&
        connect(fd, (const struct sockaddr *)address, sizeof *address) != 0 &&
        errno == ECONNREFUSED)
        (void)unlink(address->sun_path); /* or else binding says why */
    close(fd);
}

static scast_status open_socket(struct door *door, const char *path, scast_error *err)
{
    struct sockaddr_un address = {AF_UNIX};
    if (!text_copy(address.sun_path, sizeof address.sun_path, path))
        return FAIL(err, SCAST_ELIMIT, "a socket's path has %zu bytes at most",
                    sizeof address.sun_path - 1);
    remove_if_dead(&address);
    mode_t usual = umask(0111); /* every user may ask */
    scast_status status = open_door(door, (struct sockaddr *)&address, sizeof address, path, err);
    (void)umask(usual);
    return status;
}

static scast_status open_port(struct door *door, const char *host, const char *port,
                              scast_error *err)
{
    struct phrase name = phrase_of("%s:%s", host, port);
    struct addrinfo *found;
    int failure = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure != 0)
        return FAIL(err, SCAST_EINPUT, "cannot listen on %s: %s", shown(name.text).text,
                    gai_strerror(failure));
    scast_status status = open_door(door, found->ai_addr, found->ai_addrlen, name.text, err);
    freeaddrinfo(found);
    return status;
}

scast_status doors_open(struct service *s, scast_error *err)
{
    const struct daemon_options *o = &s->options;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max < MAX_DESCRIPTORS ? files.rlim_max : MAX_DESCRIPTORS;
        (void)setrlimit(RLIMIT_NOFILE, &files); /* fewer only make clients wait sooner */
    }
    s->most_descriptors = MAX_DESCRIPTORS;
    if (!(s->request_starts = calloc(s->most_descriptors, sizeof *s->request_starts)))
        return FAIL_MEMORY(err);
    the_service = s;
    for (enum door_kind kind = 0; kind < DOORS; kind++)
        s->doors[kind] = (struct door){s, kind};
    if (o->port && !has_munge())
        return FAIL(err, SCAST_EINPUT, "--port needs MUNGE, and this build has none");
    if (o->port) {
        TRY(checker_open(&s->checker, s->events, answer, &s->doors[DOOR_TCP], err));
        TRY(open_port(&s->doors[DOOR_TCP], o->address, o->port, err));
    }
    if (o->metrics_port)
        TRY(open_port(&s->doors[DOOR_METRICS], o->address, o->metrics_port, err));
    return o->socket ? open_socket(&s->doors[DOOR_SOCKET], o->socket, err) : SCAST_OK;
}

void doors_close(struct service *s)
{
    checker_close(s->checker);
    for (size_t kind = 0; kind < DOORS; kind++)
        if (s->doors[kind].http)
            evhttp_free(s->doors[kind].http);
    struct sockaddr_un address = {AF_UNIX};
    if (s->doors[DOOR_SOCKET].http &&
        text_copy(address.sun_path, sizeof address.sun_path, s->options.socket))
        remove_if_dead(&address);
    free(s->request_starts);
}
