#include "daemon/service_metrics.h"

#include <string.h>

#include "lease/measured_load.h"

static const double BUCKET_ENDS[LATENCY_BUCKETS] = {0.0003, 0.001, 0.003, 0.01, 0.1, INFINITY};

void count_decision(struct service_counters *counters, double seconds)
{
    for (size_t b = 0; b < LATENCY_BUCKETS; b++)
        counters->decisions[b] += seconds <= BUCKET_ENDS[b];
    counters->decision_seconds += seconds;
}

static void add_head(struct buffer *buffer, const char *name, const char *type, const char *help)
{
    buffer_add(buffer, "# HELP stripecast_%s %s\n# TYPE stripecast_%s %s\n", name, help, name,
               type);
}

static void add_metric(struct buffer *buffer, const char *name, const char *type, const char *help,
                       uint64_t value)
{
    add_head(buffer, name, type, help);
    buffer_add(buffer, "stripecast_%s %llu\n", name, (unsigned long long)value);
}

void service_metrics_write(struct buffer *buffer, const struct service *s)
{
    const struct service_counters *c = &s->counters;
    const struct policy *policy = &s->lease_table.config->policy;
    add_metric(buffer, "leases", "gauge", "Leases that are out.", s->lease_table.count);
    add_metric(buffer, "open_targets", "gauge", "Targets that are neither down nor full.",
               s->lease_table.config->sharing.open_count);
    add_metric(buffer, "last_reload_failed", "gauge", "1 while an older policy is in force.",
               *s->reload_error.text != '\0');
    add_metric(buffer, "granted_total", "counter", "Leases granted.", c->granted);
    add_metric(buffer, "released_total", "counter", "Leases that their jobs gave back.",
               c->released);
    add_metric(buffer, "expired_total", "counter", "Leases that were not renewed.", c->expired);
    add_metric(buffer, "reloads_total", "counter", "Reloads, also those that failed.", c->reloads);
    add_metric(buffer, "failed_reloads_total", "counter", "Reloads that failed.",
               c->failed_reloads);
    add_metric(buffer, "cut_off_total", "counter", "Requests that came too slowly.", c->cut_off);
    add_metric(buffer, "failed_writes_total", "counter",
               "Writes to the store or the audit log that failed.", c->failed_writes);
    add_head(buffer, "mode", "gauge", "1 for the mode in force.");
    for (enum site_mode mode = MODE_ON; mode <= MODE_OFF; mode++)
        buffer_add(buffer, "stripecast_mode{mode=\"%s\"} %d\n", mode_name(mode),
                   mode == policy->site.mode);
    add_head(buffer, "replies_total", "counter", "Answers to whole requests, by their status.");
    for (int code = 0; code <= MAX_REPLY_CODE; code++)
        if (c->replies[code] > 0)
            buffer_add(buffer, "stripecast_replies_total{code=\"%d\"} %llu\n", code,
                       (unsigned long long)c->replies[code]);
    add_head(buffer, "decision_seconds", "histogram", "Measured time to decide and store a lease.");
    for (size_t b = 0; b < LATENCY_BUCKETS; b++)
        buffer_add(buffer, "stripecast_decision_seconds_bucket{le=\"%s\"} %llu\n",
                   isinf(BUCKET_ENDS[b]) ? "+Inf" : phrase_of("%g", BUCKET_ENDS[b]).text,
                   (unsigned long long)c->decisions[b]);
    buffer_add(buffer,
               "stripecast_decision_seconds_sum %g\nstripecast_decision_seconds_count %llu\n",
               c->decision_seconds, (unsigned long long)c->decisions[LATENCY_BUCKETS - 1]);
    add_head(buffer, "target_load", "gauge",
             "Predicted number of jobs that are active on a target.");
    for (size_t t = 0; t < policy->target_count; t++)
        buffer_add(buffer, "stripecast_target_load{target=\"%u\"} %.4f\n", policy->targets[t].id,
                   leased_load(s->lease_table.config, t));
    if (!*policy->site.monitor_state)
        return;
    add_metric(buffer, "decides_on_measured_load", "gauge",
               "0 while monitoring fails, and the service goes by its leases.",
               s->lease_table.is_load_fresh);
    const char *last_line_end = s->watch.metrics ? strrchr(s->watch.metrics, '\n') : NULL;
    if (last_line_end)
        buffer_add_bytes(buffer, s->watch.metrics, (size_t)(last_line_end + 1 - s->watch.metrics));
}
