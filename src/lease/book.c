#include "lease/book.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/keyset.h"

static scast_status fill_terms(struct terms *t, const char *config_path, const char *name,
                               scast_error *err)
{
    struct policy *policy = &t->policy;
    TRY(policy_load(policy, &t->arena, config_path, name, err));
    TRY(model_load(&t->model, policy->site.model, err));
    TRY(site_check_model(&policy->site, &t->model->setting, err));
    if (t->model->setting.resource != RESOURCE_TARGETS)
        return FAIL(err, SCAST_EINPUT, "%s counts I/O nodes, and the service hands out targets",
                    shown(policy->site.model).text);
    uint32_t *servers = ARENA_NEW(&t->arena, uint32_t, policy->target_count);
    for (size_t i = 0; servers && i < policy->target_count; i++)
        servers[i] =
            policy->targets[i].state == TARGET_UP ? policy->targets[i].server : CLOSED_TARGET;
    if (!sharing_new(&t->sharing, &t->arena, servers, policy->target_count))
        return FAIL_MEMORY(err);
    if (!policy->site.most_count || policy->site.most_count > t->sharing.open_count)
        policy->site.most_count = (uint32_t)t->sharing.open_count;
    return SCAST_OK;
}

scast_status terms_load(struct terms **out, const char *config_path, const char *name,
                        scast_error *err)
{
    *out = calloc(1, sizeof **out);
    scast_status status = *out ? fill_terms(*out, config_path, name, err) : FAIL_MEMORY(err);
    if (status != SCAST_OK) {
        terms_free(*out);
        *out = NULL;
    }
    return status;
}

void terms_free(struct terms *terms)
{
    if (!terms)
        return;
    model_free(terms->model);
    arena_free(&terms->arena);
    free(terms);
}

static void enter(struct book *book, const struct lease *lease, double sign)
{
    struct claim claim = {lease->layout.count, lease->load, lease->stake};
    if (lease->targets) {
        claim.targets = book->places;
        claim.count = 0;
    }
    for (size_t i = 0; lease->targets && i < lease->layout.count; i++) {
        size_t place = policy_find_target(&book->terms->policy, lease->targets[i]);
        if (place != SIZE_MAX && claim.count < COUNT_OF(book->places))
            book->places[claim.count++] = (uint32_t)place;
    }
    sharing_enter(&book->terms->sharing, &claim, sign);
}

void book_set_terms(struct book *book, struct terms *terms)
{
    terms_free(book->terms);
    book->terms = terms;
    for (size_t i = 0; i < book->count; i++)
        enter(book, &book->leases[i], 1);
}

void book_free(struct book *book)
{
    for (size_t i = 0; i < book->count; i++)
        free(book->leases[i].memory);
    free(book->leases);
    terms_free(book->terms);
}

void book_renew(const struct book *book, struct lease *lease)
{
    lease->expires = clock_steady() + book->terms->policy.lease_seconds;
}

scast_status book_add(struct book *book, const struct lease *lease, scast_error *err)
{
    size_t sizes[] = {lease->targets ? lease->layout.count * sizeof *lease->targets : 0,
                      strlen(lease->directory) + 1, strlen(lease->job) + 1};
    char *memory = malloc(sizes[0] + sizes[1] + sizes[2]);
    if (!memory || !array_reserve(&book->leases, &book->capacity, book->count + 1, sizeof *lease)) {
        free(memory);
        return FAIL_MEMORY(err);
    }
    struct lease *copy = &book->leases[book->count++];
    *copy = *lease;
    copy->memory = memory;
    copy->directory_hash = hash_bytes(lease->directory, sizes[1]);
    copy->targets = lease->targets ? memcpy(memory, lease->targets, sizes[0]) : NULL;
    copy->directory = memcpy(memory + sizes[0], lease->directory, sizes[1]);
    copy->job = memcpy(memory + sizes[0] + sizes[1], lease->job, sizes[2]);
    book->last_id = lease->id;
    book_renew(book, copy);
    enter(book, copy, 1);
    return SCAST_OK;
}

static int compare_ids(const void *id, const void *lease)
{
    uint64_t a = *(const uint64_t *)id;
    uint64_t b = ((const struct lease *)lease)->id;
    return (a > b) - (a < b);
}

struct lease *book_find(const struct book *book, uint64_t id)
{
    return book->count ? bsearch(&id, book->leases, book->count, sizeof *book->leases, compare_ids)
                       : NULL;
}

static void withdraw(struct book *book, struct lease *lease)
{
    enter(book, lease, -1);
    free(lease->memory);
}

void book_remove(struct book *book, struct lease *lease)
{
    withdraw(book, lease);
    memmove(lease, lease + 1, (size_t)(book->leases + --book->count - lease) * sizeof *lease);
    if (book->count == 0)
        sharing_clear(&book->terms->sharing); /* of what rounding has left */
}

void book_sweep(struct book *book, void (*tell)(void *context, const struct lease *lease),
                void *context)
{
    double now = clock_steady();
    size_t kept = 0;
    for (size_t i = 0; i < book->count; i++) {
        if (book->leases[i].expires > now) {
            book->leases[kept++] = book->leases[i];
            continue;
        }
        tell(context, &book->leases[i]);
        withdraw(book, &book->leases[i]);
    }
    book->count = kept;
    if (kept == 0)
        sharing_clear(&book->terms->sharing);
}

json_t *lease_json(const struct lease *l)
{
    return json_pack("{s:I, s:I, s:s, s:s, s:s, s:i, s:I, s:o, s:f}", "lease", (json_int_t)l->id,
                     "user", (json_int_t)l->user, "job", l->job, "directory", l->directory, "since",
                     time_shown(l->granted).text, "count", (int)l->layout.count, "stripe_size",
                     (json_int_t)l->layout.stripe_size, "targets",
                     targets_json(l->targets, l->layout.count), "load", l->load);
}
