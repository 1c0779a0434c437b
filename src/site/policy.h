/* What the service may hand out: its part of a section of stripecast.conf. */
#pragma once

#include "site/config.h"

enum { MAX_POLICY_TARGETS = 10000, MAX_LEASES = 100000 };

enum target_state { TARGET_UP, TARGET_FULL, TARGET_DOWN };

struct policy {
    struct site_section site;
    size_t target_count;
    struct policy_target {
        uint32_t id, server;
        enum target_state state;
    } * targets; /* by their ids */
    /* A section with monitoring need name no targets. It may still close some, which are these. */
    size_t closed_count;
    struct policy_target *closed;
    size_t quota; /* of leases, for one user */
    double lease_seconds;
    double io_share; /* of a job that does not tell its own */
};

/* Without a name, the only section. It looks at no path that the file names. */
scast_status policy_load(struct policy *out, struct arena *arena, const char *config_path,
                         const char *name, scast_error *err);

/* Its place among the targets, or SIZE_MAX. */
size_t policy_find_target(const struct policy *policy, uint32_t id);

const char *target_state_name(enum target_state state);
