/* The state of the service, for `stripecast status` and for Prometheus. */
#include <string.h>
#include <unistd.h>

#include <stripecast/stripecast.h>

#include "base/clock.h"
#include "daemon/service.h"
#include "report/fields.h"

/* A longer list would keep the jobs waiting. */
enum { MAX_LISTED = 500 };

static const double BUCKET_ENDS[LATENCY_BUCKETS] = {0.0003, 0.001, 0.003, 0.01, 0.1, INFINITY};

void count_decision(struct counters *counters, double seconds)
{
    for (size_t b = 0; b < LATENCY_BUCKETS; b++)
        counters->decisions[b] += seconds <= BUCKET_ENDS[b];
    counters->decision_seconds += seconds;
}

/* With its share of the leases that name no targets. */
static double expected_load(const struct service_config *config, size_t target)
{
    bool is_open = config->policy.targets[target].state == TARGET_UP;
    return larger(
        config->sharing.targets[target].load + (is_open ? config->sharing.unplaced.load : 0), 0);
}

json_t *status_json(const struct service *s, uint32_t user)
{
    const struct service_config *config = s->lease_table.config;
    const struct policy *policy = &config->policy;
    json_t *leases = json_array();
    for (size_t i = s->lease_table.count; i-- > 0 && json_array_size(leases) < MAX_LISTED;)
        if (user == 0 || user == geteuid() || user == s->lease_table.leases[i].user)
            leases = json_then(leases, lease_json(&s->lease_table.leases[i]));
    json_t *targets = json_array();
    for (size_t t = 0; t < policy->target_count; t++)
        targets = json_then(targets, json_pack("{s:I, s:s, s:f}", "target",
                                               (json_int_t)policy->targets[t].id, "state",
                                               target_state_name(policy->targets[t].state), "load",
                                               expected_load(config, t)));
    return json_pack(
        "{s:s, s:o, s:s, s:s, s:o, s:I, s:I, s:I, s:I, s:s, s:o, s:o}", "release", scast_version(),
        "filesystem", json_text(policy->site.name), "mode", mode_name(policy->site.mode), "since",
        time_shown(s->started).text, "reload_error", json_text(s->reload_error.text), "lease_count",
        (json_int_t)s->lease_table.count, "granted", (json_int_t)s->counters.granted, "expired",
        (json_int_t)s->counters.expired, "failed_writes", (json_int_t)s->counters.failed_writes,
        "basis", "predicted", "leases", leases, "targets", targets);
}

static void add_head(struct buffer *buffer, const char *name, const char *type, const char *help)
{
    buffer_add(buffer, "# HELP stripecast_%s %s\n# TYPE stripecast_%s %s\n", name, help, name,
               type);
}

static void add_plain_metrics(struct buffer *buffer, const struct service *s)
{
    const struct counters *c = &s->counters;
    const struct {
        const char *name, *help;
        uint64_t value;
    } metrics[] = {
        {"leases", "Leases that are out.", s->lease_table.count},
        {"open_targets", "Targets that are neither down nor full.",
         s->lease_table.config->sharing.open_count},
        {"last_reload_failed", "1 while an older policy is in force.",
         *s->reload_error.text != '\0'},
        {"granted_total", "Leases granted.", c->granted},
        {"released_total", "Leases that their jobs gave back.", c->released},
        {"expired_total", "Leases that were not renewed.", c->expired},
        {"reloads_total", "Reloads, also those that failed.", c->reloads},
        {"failed_reloads_total", "Reloads that failed.", c->failed_reloads},
        {"cut_off_total", "Requests that came too slowly.", c->cut_off},
        {"failed_writes_total", "Writes to the store or the audit log that failed.",
         c->failed_writes},
    };
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        add_head(buffer, metrics[i].name, strstr(metrics[i].name, "_total") ? "counter" : "gauge",
                 metrics[i].help);
        buffer_add(buffer, "stripecast_%s %llu\n", metrics[i].name,
                   (unsigned long long)metrics[i].value);
    }
}

void write_metrics(struct buffer *buffer, const struct service *s)
{
    const struct counters *c = &s->counters;
    const struct policy *policy = &s->lease_table.config->policy;
    add_plain_metrics(buffer, s);
    add_head(buffer, "mode", "gauge", "1 for the mode in force.");
    for (enum site_mode mode = MODE_ON; mode <= MODE_OFF; mode++)
        buffer_add(buffer, "stripecast_mode{mode=\"%s\"} %d\n", mode_name(mode),
                   mode == policy->site.mode);
    add_head(buffer, "replies_total", "counter", "Answers to whole requests, by their status.");
    for (int code = 0; code < HIGHEST_REPLY; code++)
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
                   expected_load(s->lease_table.config, t));
}
