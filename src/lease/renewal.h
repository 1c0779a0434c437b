/* Keeps a running job's lease at the service, whatever becomes of either in between. */
#pragma once

#include <stdatomic.h>

#include "lease/client.h"

/* The first says what a job was asked to get, and the last what a check has shown. */
enum { MAX_BOOKINGS = 2 };

/* It has no pointers, so that it can lie in memory that two processes share. One of them may still
 * add bookings while the other holds the lease. Starts as {0}. */
struct held_lease {
    struct service_address service;
    double seconds;      /* for which the lease holds without a renewal */
    _Atomic uint64_t id; /* 0 if the job got no lease; written after the two above */
    char bookings[MAX_BOOKINGS][MAX_REQUEST_BYTES]; /* requests, of which the newest counts */
    _Atomic size_t booking_count;
    atomic_bool is_settled; /* no further booking will come */
};

static inline bool has_lease_to_hold(const struct held_lease *lease)
{
    return lease->id || lease->booking_count;
}

/* Until `fd` reaches its end, it renews the lease, and takes a new one if there is none. Then it
 * releases it. A service that is away is tried again, so there is no failure to report. */
void lease_hold(const struct held_lease *lease, int fd);
