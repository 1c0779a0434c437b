#include "lease/client.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "lease/tcp_access.h"
#include "output/buffer.h"

enum { MAX_REPLY_BYTES = 64 << 20, REPLY_STEP = 1 << 16 };

struct call {
    int fd;
    double end; /* on the steady clock */
    struct buffer request;
    struct content reply;
    size_t capacity;
};

/* The functions that use the socket return 0 or an errno. */
static int await(const struct call *call, short event)
{
    return file_await(call->fd, event, call->end) ? 0 : ETIMEDOUT;
}

static int connect_to(struct call *call, const struct sockaddr *address, socklen_t size)
{
    if (call->fd >= 0)
        close(call->fd);
    call->fd = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (call->fd < 0)
        return errno;
    int failure = connect(call->fd, address, size) == 0 ? 0 : errno;
    socklen_t length = sizeof failure;
    if (failure == EINPROGRESS && (failure = await(call, POLLOUT)) == 0 &&
        getsockopt(call->fd, SOL_SOCKET, SO_ERROR, &failure, &length) != 0)
        return errno;
    return failure;
}

static int send_all(const struct call *call, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        int failure = await(call, POLLOUT);
        ssize_t sent = failure ? 0 : send(call->fd, text, left, MSG_NOSIGNAL);
        if (failure || (sent < 0 && errno != EAGAIN && errno != EINTR))
            return failure ? failure : errno;
        text += sent > 0 ? sent : 0;
        left -= sent > 0 ? (size_t)sent : 0;
    }
    return 0;
}

static int receive_all(struct call *call)
{
    struct content *reply = &call->reply;
    for (ssize_t size = 1; size != 0;) {
        if (reply->size > MAX_REPLY_BYTES ||
            !array_reserve(&reply->bytes, &call->capacity, reply->size + REPLY_STEP + 1, 1))
            return ENOMEM;
        int failure = await(call, POLLIN);
        size = failure ? 0 : recv(call->fd, reply->bytes + reply->size, REPLY_STEP, 0);
        if (failure || (size < 0 && errno != EAGAIN && errno != EINTR))
            return failure ? failure : errno;
        reply->size += size > 0 ? (size_t)size : 0;
        reply->bytes[reply->size] = '\0';
    }
    return 0;
}

static scast_status socket_status(int failure, scast_error *err)
{
    return failure == 0           ? SCAST_OK
           : failure == ETIMEDOUT ? FAIL(err, SCAST_EIO, "it did not answer in time")
                                  : FAIL_ERRNO(err, failure, "it cannot be reached");
}

static scast_status connect_to_socket(struct call *call, const char *path, scast_error *err)
{
    struct sockaddr_un local = {.sun_family = AF_UNIX};
    return socket_status(text_copy(local.sun_path, sizeof local.sun_path, path)
                             ? connect_to(call, (struct sockaddr *)&local, sizeof local)
                             : ENAMETOOLONG,
                         err);
}

/* Also adds the credential to the request. */
static scast_status connect_over_tcp(struct call *call, const struct service_address *service,
                                     const char *method, const char *route, scast_error *err)
{
    struct tcp_access access;
    TRY(tcp_access_get(&access, service, method, route, call->end, err));
    int failure = EHOSTUNREACH;
    for (const struct addrinfo *a = access.addresses; a && failure; a = a->ai_next)
        failure = connect_to(call, a->ai_addr, a->ai_addrlen);
    buffer_add(&call->request, "Authorization: %s\r\n", access.credential);
    tcp_access_free(&access);
    return socket_status(failure, err);
}

scast_status reply_read(struct reply *out, const char *text, scast_error *err)
{
    const char *body = strstr(text, "\r\n\r\n");
    if (!body || strncmp(text, "HTTP/1.", 7) != 0 || body < text + 12)
        return FAIL(err, SCAST_EIO, "its answer is no HTTP");
    int code = (int)strtol(phrase_of("%.3s", text + 9).text, NULL, 10);
    out->body = json_loads(body, 0, NULL);
    if (!json_is_object(out->body))
        return FAIL(err, SCAST_EIO, "its answer has the status %d and no JSON", code);
    out->code = code;
    if (code == REPLY_OK || code == REPLY_GRANTED)
        return SCAST_OK;
    const char *cause = json_string_value(json_object_get(out->body, "error"));
    char words[512] = "";
    text_append(words, sizeof words, "%s", cause ? cause : "it refuses");
    text_make_printable(words);
    return FAIL(err, SCAST_EINPUT, "%s", words);
}

static scast_status exchange(struct call *call, const struct service_address *service,
                             const char *method, const char *route, const char *body,
                             scast_error *err)
{
    buffer_add(&call->request, "%s %s HTTP/1.0\r\n", method, route);
    TRY(strchr(service->where.text, '/') ? connect_to_socket(call, service->where.text, err)
                                         : connect_over_tcp(call, service, method, route, err));
    buffer_add(&call->request, "Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    TRY_MEMORY(!call->request.failed, err);
    TRY(socket_status(send_all(call, call->request.text), err));
    return socket_status(receive_all(call), err);
}

scast_status service_call(struct reply *out, const struct service_address *service,
                          const char *method, const char *route, const char *body, double seconds,
                          int *connection, scast_error *err)
{
    *out = (struct reply){0};
    struct call call = {.fd = -1, .end = clock_steady() + seconds};
    scast_status status = exchange(&call, service, method, route, body ? body : "", err);
    if (status == SCAST_OK)
        status = reply_read(out, call.reply.bytes, err);
    if (status != SCAST_OK)
        error_prefix(err, "the service at %s: ", shown(service->where.text).text);
    if (connection)
        *connection = out->code ? call.fd : -1;
    if (call.fd >= 0 && !(connection && out->code))
        close(call.fd);
    free(call.reply.bytes);
    buffer_free(&call.request);
    return status;
}

scast_status lease_take(struct grant *out, struct refusal *refusal, struct arena *arena,
                        const struct service_address *service, const struct lease_request *request,
                        double seconds, scast_error *err)
{
    struct reply reply = {0};
    char *body = request_text(request);
    scast_status status =
        body ? service_call(&reply, service, "POST", LEASES_ROUTE, body, seconds, NULL, err)
             : FAIL_MEMORY(err);
    if (status == SCAST_OK && (status = grant_read(out, arena, reply.body, err)) != SCAST_OK)
        error_prefix(err, "the service at %s: ", shown(service->where.text).text);
    *refusal = (struct refusal){
        .is_final = reply.code == REPLY_FORBIDDEN || reply.code == REPLY_NO_ADVICE ||
                    json_is_true(json_object_get(reply.body, "shadow")),
        .striping = refusal_striping(reply.code == REPLY_OVER_QUOTA ? reply.body : NULL)};
    json_decref(reply.body);
    free(body);
    return status;
}
