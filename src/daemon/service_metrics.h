/* The body of /metrics, for Prometheus. */
#pragma once

#include "daemon/service.h"
#include "output/buffer.h"

void count_decision(struct service_counters *counters, double seconds);

/* The service's own, and then the collector's. Unless it `has_names`, the series of single users,
 * jobs and applications are left out. */
void service_metrics_write(struct buffer *buffer, const struct service *service, bool has_names);
