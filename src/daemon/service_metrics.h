/* The body of /metrics, for Prometheus. */
#pragma once

#include "daemon/service.h"
#include "output/buffer.h"

void count_decision(struct service_counters *counters, double seconds);

/* The service's own, and then the collector's. Those name users and jobs only if the site asks. */
void service_metrics_write(struct buffer *buffer, const struct service *service);
