/* What the service decides by: its policy, its model, and the state of its targets. */
#pragma once

#include "allocate/sharing.h"
#include "model/model.h"
#include "monitor/load.h"
#include "site/policy.h"

struct lease_table;

/* All that a reload replaces. */
struct service_config {
    struct arena arena;
    struct policy policy;
    struct model *model;
    bool names_targets;        /* or else the policy has those that monitoring names */
    uint32_t given_max_count;  /* the policy's is cut to the open targets */
    double model_target_mib_s; /* what the model saw one target give; or 0 */

    /* What each new load replaces too. */
    struct arena live;
    struct sharing sharing; /* its targets are the policy's */
    struct measured_target {
        enum target_health health;
        double mib_s;    /* NAN without a fresh load */
        double unleased; /* the share of its capacity that goes to what no lease explains */
    } * measured;        /* for each of the policy's */
    size_t up_count, sound_count; /* that the policy leaves open; and of those, in good health */
    uint32_t *sound_ring;         /* the latter, in the order of the sharing's ring */
    size_t quiet_count;           /* of those, the ones that load without a lease does not crowd */
};

/* Reads the section `name` and its model into a calloc'ed `config`, which then needs renewing. */
scast_status service_config_load(struct service_config *config, const char *config_path,
                                 const char *name, scast_error *err);

/* Replaces the live part by the table's load. Its sharing is then empty. A failure changes nothing.
 */
scast_status service_config_renew(struct service_config *config, const struct lease_table *table,
                                  scast_error *err);

/* Accepts NULL. */
void service_config_free(struct service_config *config);
