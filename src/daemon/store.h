/* The leases in SQLite, so that they outlive the process. Renewals are not stored: a service that
 * starts gives every lease its full time again, since no job could renew while it was down. */
#ifndef DAEMON_STORE_H
#define DAEMON_STORE_H

#include "lease/lease_table.h"

struct store;

/* Reads the stored leases into `lease_table`, and locks the database against other services. */
scast_status store_open(struct store **out, const char *folder, struct lease_table *lease_table,
                        scast_error *err);
scast_status store_add(struct store *store, const struct lease *lease, scast_error *err);
scast_status store_remove(struct store *store, uint64_t id, scast_error *err);
void store_close(struct store *store);

#endif
