#include "daemon/listeners.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/munge_auth.h"
#include "daemon/service_metrics.h"
#include "lease/credential.h"

enum { MAX_HEADER_BYTES = 8192, BACKLOG = 4096, MAX_DESCRIPTORS = 65536, REQUEST_SECONDS = 2 };

enum listener_kind { LISTEN_SOCKET, LISTEN_TCP, LISTEN_METRICS, LISTENER_KINDS };

/* These are static because libevent's callbacks for a connection get only the connection. */
static struct service *service;
static struct munge_auth *munge_auth;          /* NULL without --port */
static struct evhttp *servers[LISTENER_KINDS]; /* NULL for a kind that no option asks for */
static double request_starts[MAX_DESCRIPTORS]; /* 0 between requests */

static double *start_of_request(int fd)
{
    static double unused;
    return fd >= 0 && fd < MAX_DESCRIPTORS ? &request_starts[fd] : &unused;
}

/* libevent ends a silent connection, but not one that sends a byte now and then. */
static void limit_request_time(struct evbuffer *input, const struct evbuffer_cb_info *change,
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
        service->counters.cut_off++;
}

/* Restarts the timer, which may hold the time of an earlier connection with the same descriptor. */
static void watch_first_bytes(struct evbuffer *input, const struct evbuffer_cb_info *change,
                              void *connection)
{
    (void)change;
    int fd = bufferevent_getfd(connection);
    *start_of_request(fd) = clock_steady();
    if (evbuffer_remove_cb(input, watch_first_bytes, connection) != 0 ||
        !evbuffer_add_cb(input, limit_request_time, connection))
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

static struct http_request parse_request(struct evhttp_request *request, uint32_t user)
{
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    const char *route = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    const char *body = (const char *)evbuffer_pullup(input, -1);
    return (struct http_request){.method = method_name(evhttp_request_get_command(request)),
                                 .route = route ? route : "",
                                 .body = body ? body : "",
                                 .size = body ? evbuffer_get_length(input) : 0,
                                 .user = user};
}

/* The tie keeps the socket open, so the client would not see where the reply ends. */
static void end_reply(struct evhttp_request *request, void *unused)
{
    (void)unused;
    (void)shutdown(descriptor_of(request), SHUT_WR); /* it fails only if the client has left */
}

static void answer(struct evhttp_request *request, const struct client_identity *who,
                   struct evhttp *server)
{
    struct http_request parsed = parse_request(request, who->user);
    struct pollfd client = {.fd = descriptor_of(request),
                            .events = server == servers[LISTEN_SOCKET] ? POLLHUP : POLLRDHUP};
    parsed.has_left = client.fd < 0 || poll(&client, 1, 0) > 0;
    parsed.fd = client.fd;
    service->has_munge_failed |= server == servers[LISTEN_TCP] && who->status == SCAST_EIO;
    struct buffer buffer = {0};
    enum reply_code code = who->status == SCAST_OK       ? REPLY_OK
                           : who->status == SCAST_EINPUT ? REPLY_UNKNOWN_USER
                                                         : REPLY_UNAVAILABLE;
    bool is_metrics = who->status == SCAST_OK && strcmp(parsed.route, "/metrics") == 0;
    if (is_metrics)
        service_metrics_write(&buffer, service);
    else
        buffer_add_json(&buffer, who->status == SCAST_OK
                                     ? routes_answer(&code, service, &parsed)
                                     : json_pack("{s:o}", "error", json_text(who->error.text)));
    if (buffer.failed ||
        evbuffer_add(evhttp_request_get_output_buffer(request), buffer.text, buffer.size) != 0 ||
        evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                          is_metrics ? "text/plain; version=0.0.4" : "application/json") != 0)
        code = REPLY_UNAVAILABLE;
    if (parsed.is_tied)
        evhttp_request_set_on_complete_cb(request, end_reply, NULL);
    service->counters.replies[code]++;
    evhttp_send_reply(request, (int)code, code < REPLY_MALFORMED ? "OK" : "Refused", NULL);
    buffer_free(&buffer);
}

static void answer_over_tcp(struct evhttp_request *request, const struct client_identity *who)
{
    answer(request, who, servers[LISTEN_TCP]);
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

static void serve(struct evhttp_request *request, void *server)
{
    int fd = descriptor_of(request);
    *start_of_request(fd) = 0;
    struct client_identity who = {.user = UINT32_MAX};
    struct http_request parsed = parse_request(request, who.user);
    if (server == servers[LISTEN_TCP]) {
        who.status = munge_auth_submit(munge_auth, request, &parsed,
                                       service->lease_table.config->policy.site.munge_socket.text,
                                       clock_steady() + REQUEST_SECONDS, &who.error);
        if (who.status == SCAST_OK)
            return;
    } else if (server == servers[LISTEN_SOCKET]) {
        who.status = identify_peer(&who.user, fd, &who.error);
    } else if (strcmp(parsed.route, "/metrics") != 0) {
        who.status = FAIL(&who.error, SCAST_EINPUT, "this port has only /metrics");
    }
    answer(request, &who, server);
}

static void resume_accepting(evutil_socket_t fd, short what, void *acceptor)
{
    (void)fd, (void)what;
    (void)evconnlistener_enable(acceptor);
}

/* When descriptors run out, accepting would fail in a busy loop until some are closed. */
static void pause_accepting(struct evconnlistener *acceptor, void *unused)
{
    (void)unused;
    if (event_base_once(service->events, -1, EV_TIMEOUT, resume_accepting, acceptor,
                        &(struct timeval){0, 50000}) == 0)
        (void)evconnlistener_disable(acceptor);
}

static scast_status open_listener(enum listener_kind kind, const struct sockaddr *address,
                                  socklen_t size, const char *name, scast_error *err)
{
    struct evhttp *server = servers[kind] = evhttp_new(service->events);
    TRY_MEMORY(server, err);
    struct evconnlistener *acceptor =
        evconnlistener_new_bind(service->events, NULL, NULL,
                                LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
                                BACKLOG, address, (int)size);
    if (!acceptor)
        return FAIL_ERRNO(err, errno, "cannot listen on %s", shown(name).text);
    if (!evhttp_bind_listener(server, acceptor)) {
        evconnlistener_free(acceptor);
        return FAIL_MEMORY(err);
    }
    evconnlistener_set_error_cb(acceptor, pause_accepting);
    if (kind != LISTEN_SOCKET) /* connections inherit it; without it they are only slower */
        (void)setsockopt(evconnlistener_get_fd(acceptor), IPPROTO_TCP, TCP_NODELAY, &(int){1},
                         sizeof(int));
    evhttp_set_timeout(server, REQUEST_SECONDS);
    evhttp_set_max_headers_size(server, MAX_HEADER_BYTES);
    evhttp_set_max_body_size(server, MAX_REQUEST_BYTES);
    evhttp_set_allowed_methods(server, EVHTTP_REQ_GET | EVHTTP_REQ_POST | EVHTTP_REQ_PUT |
                                           EVHTTP_REQ_DELETE);
    evhttp_set_bevcb(server, new_connection, NULL);
    evhttp_set_gencb(server, serve, server);
    service_log("listening on %s", shown(name).text);
    return SCAST_OK;
}

/* Removes the socket that a killed service left, but no live socket and no other kind of file. */
static void remove_if_dead(const struct sockaddr_un *address)
{
    struct stat info;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return;
    if (lstat(address->sun_path, &info) == 0 && S_ISSOCK(info.st_mode) &&
        connect(fd, (const struct sockaddr *)address, sizeof *address) != 0 &&
        errno == ECONNREFUSED)
        (void)unlink(address->sun_path); /* or else binding says why */
    close(fd);
}

static scast_status open_socket(const char *path, scast_error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!text_copy(address.sun_path, sizeof address.sun_path, path))
        return FAIL(err, SCAST_ELIMIT, "a socket's path has %zu bytes at most",
                    sizeof address.sun_path - 1);
    remove_if_dead(&address);
    mode_t usual = umask(0111); /* every user may ask */
    scast_status status =
        open_listener(LISTEN_SOCKET, (struct sockaddr *)&address, sizeof address, path, err);
    (void)umask(usual);
    return status;
}

static scast_status open_port(enum listener_kind kind, const char *host, size_t port,
                              scast_error *err)
{
    struct phrase name = phrase_of("%s:%zu", host, port);
    struct addrinfo *found;
    int failure = getaddrinfo(host, phrase_of("%zu", port).text,
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure != 0)
        return FAIL(err, SCAST_EINPUT, "cannot listen on %s: %s", shown(name.text).text,
                    gai_strerror(failure));
    scast_status status = open_listener(kind, found->ai_addr, found->ai_addrlen, name.text, err);
    freeaddrinfo(found);
    return status;
}

scast_status listeners_open(struct service *s, scast_error *err)
{
    const struct service_options *o = &s->options;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max < MAX_DESCRIPTORS ? files.rlim_max : MAX_DESCRIPTORS;
        (void)setrlimit(RLIMIT_NOFILE, &files); /* fewer only make clients wait sooner */
    }
    s->spare_ties = getrlimit(RLIMIT_NOFILE, &files) == 0 ? (size_t)files.rlim_cur / 2 : 0;
    service = s;
    if (o->port && !has_munge())
        return FAIL(err, SCAST_EINPUT, "--port needs MUNGE, and this build has none");
    if (o->port) {
        TRY(munge_auth_open(&munge_auth, s->events, answer_over_tcp, err));
        TRY(open_port(LISTEN_TCP, o->address, o->port, err));
    }
    if (o->metrics_port)
        TRY(open_port(LISTEN_METRICS, o->address, o->metrics_port, err));
    return o->socket ? open_socket(o->socket, err) : SCAST_OK;
}

void listeners_close(const struct service *s)
{
    munge_auth_close(munge_auth);
    for (size_t kind = 0; kind < LISTENER_KINDS; kind++)
        if (servers[kind])
            evhttp_free(servers[kind]);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (servers[LISTEN_SOCKET] &&
        text_copy(address.sun_path, sizeof address.sun_path, s->options.socket))
        remove_if_dead(&address);
}
