/* The active leases, and the load that they put on the targets. */
#pragma once

#include "lease/protocol.h"
#include "lease/service_config.h"

struct lease {
    uint64_t id;
    uint32_t user;
    double granted, ended; /* since 1970; 0 while it is out */
    struct booking booking;
    double load, sensitivity, burst_sensitivity; /* as in a target_usage */
    const char *directory, *job;                 /* "" if not given */
    double expires;                              /* on the steady clock */
    uint64_t directory_hash;                     /* in the table, for a quick search */
    struct tie *tie; /* the service's, if the lease ends with a connection; or NULL */
    void *memory;    /* in the table, the block that holds the targets and the texts */
};

enum { USER_BUCKETS = 1 << 10, DIRECTORY_BUCKETS = 1 << 15 };

/* Starts as {0}, and needs lease_table_configure before all else. */
struct lease_table {
    struct service_config *config;
    struct lease *leases; /* by rising id */
    size_t count, capacity;
    uint64_t last_id;
    const struct load *load; /* the last that monitoring gave; or NULL */
    bool is_load_fresh;
    struct lease *ended; /* those whose jobs may still show in a load */
    size_t ended_count, ended_capacity;
    /* The leases by a hash of their user, and of their directory. These spare most searches. */
    uint32_t by_user[USER_BUCKETS], by_directory[DIRECTORY_BUCKETS];
    uint32_t indices[MAX_POLICY_TARGETS]; /* scratch space for a lease's targets in the policy */
};

/* Loads the section `name` of a configuration, and its model. After a failure the former ones stay
 * in force. Leases stay, also on targets that are closed or gone. */
scast_status lease_table_configure(struct lease_table *table, const char *config_path,
                                   const char *name, scast_error *err);
void lease_table_free(struct lease_table *table);

/* Decides on `load` from now on, which is borrowed until the next call, and may be NULL. One that
 * is not fresh only names the targets. After a failure the former contention stays in force. */
scast_status lease_table_take_load(struct lease_table *table, const struct load *load,
                                   bool is_fresh, scast_error *err);

/* Copies the lease, whose id is above all others, and gives it the full lease time. */
scast_status lease_table_add(struct lease_table *table, const struct lease *lease,
                             scast_error *err);

/* Gives a lease of the table the booking and the load of `corrected`. */
scast_status lease_table_correct(struct lease_table *table, struct lease *lease,
                                 const struct lease *corrected, scast_error *err);
void lease_table_renew(const struct lease_table *table, struct lease *lease);

/* NULL if there is none. A pointer lasts until the table changes. */
struct lease *lease_table_find(const struct lease_table *table, uint64_t id);

/* Sets `*held` to the number of the user's leases, if that is the quota or more. */
bool lease_table_is_at_quota(size_t *held, const struct lease_table *table, uint32_t user);

/* The user's oldest lease on the directory, or NULL. */
const struct lease *lease_table_sibling(const struct lease_table *table, const char *directory,
                                        uint32_t user);

/* Ends every lease whose time is up. `on_expiry` is called for each before it is removed. */
void lease_table_sweep(struct lease_table *table,
                       void (*on_expiry)(void *context, const struct lease *lease), void *context);
void lease_table_remove(struct lease_table *table, struct lease *lease);

json_t *lease_json(const struct lease *lease);

/* What lease_json wrote of its owner, job, targets and load. The job points into `json`. */
scast_status lease_read(struct lease *out, struct arena *arena, json_t *json, scast_error *err);
