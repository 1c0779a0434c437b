/* The leases that are out, and the terms under which the next is granted. */
#ifndef LEASE_BOOK_H
#define LEASE_BOOK_H

#include "allocate/sharing.h"
#include "lease/protocol.h"
#include "site/policy.h"

/* All that a reload replaces. */
struct terms {
    struct arena arena;
    struct policy policy;
    struct model *model;
    struct sharing sharing; /* its targets are the policy's */
};

/* On failure `*out` is NULL. */
scast_status terms_load(struct terms **out, const char *config_path, const char *name,
                        scast_error *err);
void terms_free(struct terms *terms);

struct lease {
    uint64_t id;
    uint32_t user;
    double granted; /* since 1970 */
    struct layout layout;
    double load, stake;
    uint32_t *targets;           /* their ids; NULL if the file system chooses them */
    const char *directory, *job; /* "" if not given */
    double expires;              /* on the steady clock */
    uint64_t directory_hash;     /* in a book, for a quick search */
    void *memory;                /* in a book, the block that holds the targets and the texts */
};

/* Starts as {0}, and needs terms before all else. */
struct book {
    struct terms *terms;
    struct lease *leases; /* by rising id */
    size_t count, capacity;
    uint64_t last_id;
    uint32_t places[MOST_POLICY_TARGETS]; /* scratch space */
};

/* Takes over the terms. Leases stay, also on targets that are closed or gone. */
void book_set_terms(struct book *book, struct terms *terms);
void book_free(struct book *book);

/* Copies the lease, whose id is above all others, and gives it a whole term. */
scast_status book_add(struct book *book, const struct lease *lease, scast_error *err);
void book_renew(const struct book *book, struct lease *lease);

/* NULL if there is none. A pointer lasts until the book changes. */
struct lease *book_find(const struct book *book, uint64_t id);

/* Ends every lease whose time is up. `tell` hears
 * of each first. */
void book_sweep(struct book *book, void (*tell)(void *context, const struct lease *lease),
                void *context);
void book_remove(struct book *book, struct lease *lease);

json_t *lease_json(const struct lease *lease);

/* decision.c. It changes no lease; the results point into the request and the arena. On failure
 * `*code` says of what kind. */
scast_status book_decide(struct lease *lease, struct grant *grant, enum reply_code *code,
                         struct arena *arena, struct book *book,
                         const struct lease_request *request, uint32_t user, scast_error *err);

#endif
