/* The leases in SQLite, so that they outlive the process. Renewals are not stored: a service that
 * starts gives every lease its full time again, since no job could renew while it was down. */
#pragma once

#include "lease/lease_table.h"

/* Starts as {0}. */
struct lease_store {
    struct sqlite3 *database;
    struct sqlite3_stmt *add, *remove, *query;
};

/* Reads the stored leases into `lease_table`, and locks the database against other services. */
scast_status lease_store_open(struct lease_store *store, const char *folder,
                              struct lease_table *lease_table, scast_error *err);

/* Adds the lease, or replaces the one with its id. */
scast_status lease_store_put(struct lease_store *store, const struct lease *lease,
                             scast_error *err);
scast_status lease_store_remove(struct lease_store *store, uint64_t id, scast_error *err);
void lease_store_close(struct lease_store *store);
