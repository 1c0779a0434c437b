#include "monitor/exporter_metrics.h"

#include <string.h>

#include "base/text.h"

#define OF_JOB .is_of_job = true
#define OF_CEPH .is_ceph = true
#define READS .operation = OPERATION_READ
#define WRITES .operation = OPERATION_WRITE

/* The exporters of HPE, GSI and Whamcloud share these names. */
static const struct exporter_metric METRICS[] = {
    {"lustre_job_read_bytes_total", OF_JOB, .meaning = METRIC_BYTES, READS},
    {"lustre_job_write_bytes_total", OF_JOB, .meaning = METRIC_BYTES, WRITES},
    {"lustre_read_bytes_total", .meaning = METRIC_BYTES, READS},
    {"lustre_write_bytes_total", .meaning = METRIC_BYTES, WRITES},
    {"lustre_read_samples_total", .meaning = METRIC_CALLS, READS},
    {"lustre_write_samples_total", .meaning = METRIC_CALLS, WRITES},
    {"lustre_capacity_kilobytes", .meaning = METRIC_CAPACITY, .factor = 1024},
    {"lustre_available_kilobytes", .meaning = METRIC_FREE, .factor = 1024},
    {"lustre_capacity_kibibytes", .meaning = METRIC_CAPACITY, .factor = 1024},
    {"lustre_available_kibibytes", .meaning = METRIC_FREE, .factor = 1024},
    {"ceph_osd_op_r_out_bytes", OF_CEPH, .meaning = METRIC_BYTES, READS},
    {"ceph_osd_op_w_in_bytes", OF_CEPH, .meaning = METRIC_BYTES, WRITES},
    {"ceph_osd_op_r_latency_count", OF_CEPH, .meaning = METRIC_CALLS, READS},
    {"ceph_osd_op_w_latency_count", OF_CEPH, .meaning = METRIC_CALLS, WRITES},
    {"ceph_osd_op_r_latency_sum", OF_CEPH, .meaning = METRIC_BUSY_SECONDS, READS},
    {"ceph_osd_op_w_latency_sum", OF_CEPH, .meaning = METRIC_BUSY_SECONDS, WRITES},
    {"ceph_osd_up", OF_CEPH, .meaning = METRIC_IS_SERVING},
    {"ceph_osd_in", OF_CEPH, .meaning = METRIC_IS_SERVING},
    {"ceph_osd_stat_bytes", OF_CEPH, .meaning = METRIC_CAPACITY, .factor = 1},
    {"ceph_osd_stat_bytes_used", OF_CEPH, .meaning = METRIC_USED, .factor = 1},
};

const struct exporter_metric *exporter_metric_named(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(METRICS); i++)
        if (strlen(METRICS[i].name) == length && memcmp(METRICS[i].name, name, length) == 0)
            return &METRICS[i];
    return NULL;
}

char *exporter_selector(struct arena *arena, const char *matchers)
{
    char names[COUNT_OF(METRICS) * NAME_SIZE] = "";
    for (size_t i = 0; i < COUNT_OF(METRICS); i++)
        text_append(names, sizeof names, "%s%s", i ? "|" : "", METRICS[i].name);
    return arena_format(arena, "{__name__=~\"%s\"%s%s}", names, *matchers ? "," : "", matchers);
}
