/* A summary in Prometheus's text format, for the service and for node_exporter's text files. */
#pragma once

#include "monitor/summary.h"

/* The text has no time stamps, which node_exporter refuses. */
void metrics_write(struct buffer *buffer, const struct summary *summary);
