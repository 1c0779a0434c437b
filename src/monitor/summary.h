/* What the collector publishes besides the load: summary.json, and metrics.prom (metrics.h). */
#pragma once

#include "monitor/load.h"
#include "monitor/track_record.h"
#include "output/json.h"

enum { SUMMARY_VERSION = 1, SUMMARY_CHANGES = 20 };

struct source_health {
    const char *name;    /* one for each source, such as its key in stripecast.conf; no secret */
    double last_success; /* since 1970; NAN if there was none */
    double stale_after;  /* seconds past that */
    const char *error;   /* of the last try; NULL if that worked */
};

/* One file system at one moment. All is borrowed. */
struct summary {
    const char *filesystem; /* the name of its section */
    double time;
    const struct track_record *record;
    const struct load *load; /* or NULL */
    const struct source_health *sources;
    size_t source_count;
    bool shows_names; /* of users, applications and jobs, in the metrics */
};

bool source_is_stale(const struct source_health *source, double now);

/* What its next run would get. */
struct bandwidth_range main_pattern_level(const struct track_record *record,
                                          const struct main_pattern *item, double now);

/* Stands for a pattern where its application and user may not be named. */
struct phrase pattern_id(uint64_t key);

/* It names users and applications, so it is only for root and the service's user. NULL without
 * memory. */
json_t *summary_json(const struct summary *summary);

/* Its parts, which `monitor replay` prints too. */
json_t *json_time(double time); /* null for NAN */
json_t *score_json(const struct track_record *record, double now);
json_t *time_saved_json(const struct track_record *record);
json_t *change_json(const struct lasting_change *change, const struct schema *schema);
