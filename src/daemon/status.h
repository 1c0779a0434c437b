/* The state of the service, for `stripecast status` and for Prometheus. */
#pragma once

#include "output/json.h"

struct service;

enum { LATENCY_BUCKETS = 6, MAX_REPLY_CODE = 599 };

struct service_counters {
    uint64_t replies[MAX_REPLY_CODE + 1];
    uint64_t granted, released, expired, reloads, failed_reloads, cut_off, failed_writes;
    uint64_t decisions[LATENCY_BUCKETS]; /* a cumulative histogram of their seconds */
    double decision_seconds;
};

void metrics_count_decision(struct service_counters *counters, double seconds);

/* Only root and the service's own user see other users' leases. */
json_t *status_json(const struct service *service, uint32_t user);
void metrics_write(struct buffer *buffer, const struct service *service);
