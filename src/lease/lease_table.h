/* The leases that are out, and the terms under which the next is granted. */
#ifndef LEASE_LEASE_TABLE_H
#define LEASE_LEASE_TABLE_H

#include "allocate/sharing.h"
#include "lease/protocol.h"
#include "site/policy.h"

/* All that a reload replaces. */
struct service_config {
    struct arena arena;
    struct policy policy;
    struct model *model;
    struct sharing sharing; /* its targets are the policy's */
};

/* On failure `*out` is NULL. */
scast_status service_config_load(struct service_config **out, const char *config_path,
                                 const char *name, scast_error *err);
void service_config_free(struct service_config *config);

struct lease {
    uint64_t id;
    uint32_t user;
    double granted; /* since 1970 */
    struct striping striping;
    double load, stake;
    uint32_t *targets;           /* their ids; NULL if the file system chooses them */
    const char *directory, *job; /* "" if not given */
    double expires;              /* on the steady clock */
    uint64_t directory_hash;     /* in a book, for a quick search */
    void *memory;                /* in a book, the block that holds the targets and the texts */
};

/* Starts as {0}, and needs terms before all else. */
struct lease_table {
    struct service_config *config;
    struct lease *leases; /* by rising id */
    size_t count, capacity;
    uint64_t last_id;
    uint32_t places[MAX_POLICY_TARGETS]; /* scratch space */
};

/* Takes over the terms. Leases stay, also on targets that are closed or gone. */
void lease_table_configure(struct lease_table *lease_table, struct service_config *config);
void lease_table_free(struct lease_table *lease_table);

/* Copies the lease, whose id is above all others, and gives it a whole term. */
scast_status lease_table_add(struct lease_table *lease_table, const struct lease *lease,
                             scast_error *err);
void lease_table_renew(const struct lease_table *lease_table, struct lease *lease);

/* NULL if there is none. A pointer lasts until the book changes. */
struct lease *lease_table_find(const struct lease_table *lease_table, uint64_t id);

/* Ends every lease whose time is up. `tell` hears
 * of each first. */
void lease_table_sweep(struct lease_table *lease_table,
                       void (*tell)(void *context, const struct lease *lease), void *context);
void lease_table_remove(struct lease_table *lease_table, struct lease *lease);

json_t *lease_json(const struct lease *lease);

/* decision.c. It changes no lease; the results point into the request and the arena. On failure
 * `*code` says of what kind. */
scast_status lease_table_decide(struct lease *lease, struct grant *grant, enum reply_code *code,
                                struct arena *arena, struct lease_table *lease_table,
                                const struct lease_request *request, uint32_t user,
                                scast_error *err);

#endif
