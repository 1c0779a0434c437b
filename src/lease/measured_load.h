/* What monitoring adds to the leases: targets, their health, and load that no lease explains. */
#pragma once

#include "lease/lease_table.h"

/* Gives a policy that names no targets those of the load, which may be NULL. They live in `arena`.
 */
scast_status targets_of_load(struct policy *policy, struct arena *arena, const struct load *load,
                             scast_error *err);

/* Sets `config->measured` from the table's load and leases. */
scast_status measure_targets(struct service_config *config, const struct lease_table *table,
                             scast_error *err);

/* By the policy, else by monitoring: "up", "slow", "full" or "down". */
const char *state_of_target(const struct service_config *config, size_t target);

/* The predicted load of the target's leases, and its share of those whose targets are not known. */
double leased_load(const struct service_config *config, size_t target);
