#include "lease/renewal.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum { RENEWALS_PER_LEASE = 4 };

static const double CALL_SECONDS = 2;
static const double LOOK_SECONDS = 0.25; /* between two looks for a new booking */

/* The pause after a failure doubles each time, so that many jobs do not swamp the service. */
static const double FIRST_RETRY_SECONDS = 0.5;
static const double LAST_RETRY_SECONDS = 60;

struct renewal {
    const struct held_lease *lease;
    uint64_t id;
    double seconds;
    size_t seen, booked; /* of the bookings: those that were sent, and that arrived */
    int tie;             /* the connection whose end also ends the lease; or -1 */
};

static struct phrase route_of(uint64_t id)
{
    return id ? phrase_of(LEASES_ROUTE "/%llu", (unsigned long long)id) : phrase_of(LEASES_ROUTE);
}

/* Renews the lease, or takes one if there is none. Returns the reply's status, or 0. */
static int call_service(struct renewal *r)
{
    size_t newest = r->seen = r->lease->booking_count;
    const char *body =
        r->id && r->booked == newest ? "{\"tied\":true}" : r->lease->bookings[newest - 1];
    struct reply reply;
    int connection;
    (void)service_call(&reply, &r->lease->service, r->id ? "PUT" : "POST", route_of(r->id).text,
                       body, CALL_SECONDS, &connection, NULL);
    json_int_t id = json_integer_value(json_object_get(reply.body, "lease"));
    double seconds = json_number_value(json_object_get(reply.body, "lease_s"));
    json_decref(reply.body);
    if (reply.code == REPLY_GRANTED && id > 0)
        r->id = (uint64_t)id;
    r->seconds = seconds >= 1 ? seconds : r->seconds;
    /* A booking that the service cannot read leaves the lease renewed and tied all the same. */
    bool is_tied = r->id && (reply.code == REPLY_OK || reply.code == REPLY_GRANTED ||
                             reply.code == REPLY_MALFORMED);
    int unused = is_tied ? r->tie : connection;
    if (unused >= 0)
        close(unused);
    r->tie = is_tied ? connection : r->tie;
    r->booked = is_tied ? newest : r->booked;
    return reply.code;
}

/* False if the job is not known to have a lease now. */
static bool renew(struct renewal *r)
{
    int code = r->id ? call_service(r) : REPLY_NOT_FOUND;
    if (code != REPLY_NOT_FOUND)
        return code == REPLY_OK;
    r->id = 0;
    return r->lease->booking_count && call_service(r) == REPLY_GRANTED;
}

/* It returns early, with false, for a new booking. */
static bool ends_within(const struct renewal *r, int fd, double seconds)
{
    for (double end = clock_steady() + seconds;;) {
        char ignored[64];
        bool is_settled = r->lease->is_settled && r->seen == r->lease->booking_count;
        double look = is_settled ? end : smaller(end, clock_steady() + LOOK_SECONDS);
        if (file_await(fd, POLLIN, look) && read(fd, ignored, sizeof ignored) <= 0)
            return true;
        if (clock_steady() >= end || r->seen != r->lease->booking_count)
            return false;
    }
}

void lease_hold(const struct held_lease *lease, int fd)
{
    struct renewal r = {.lease = lease,
                        .id = lease->id,
                        .seconds = lease->seconds,
                        .seen = lease->booking_count,
                        .tie = -1};
    double retry = FIRST_RETRY_SECONDS;
    /* A job without a lease has just been failed by the service, so it does not ask at once. */
    for (double pause = r.id ? 0 : retry; !ends_within(&r, fd, pause);) {
        bool is_held = renew(&r);
        retry = is_held ? FIRST_RETRY_SECONDS : smaller(2 * retry, LAST_RETRY_SECONDS);
        double usual = r.seconds > 0 ? r.seconds / RENEWALS_PER_LEASE : LAST_RETRY_SECONDS;
        pause = is_held ? usual : smaller(retry, usual);
    }
    struct reply reply = {0};
    if (r.id)
        (void)service_call(&reply, &lease->service, "DELETE", route_of(r.id).text, NULL,
                           CALL_SECONDS, NULL, NULL);
    json_decref(reply.body);
    if (r.tie >= 0)
        close(r.tie);
}
