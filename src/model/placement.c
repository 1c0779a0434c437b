#include "model/placement.h"

#include <string.h>

const char *pool_to_restripe(const struct layout *present, const char *measured_pool)
{
    for (size_t i = 0; i < present->count && *measured_pool; i++)
        if (strcmp(present->components[i].pool, measured_pool) == 0)
            return measured_pool;
    return last_component(present)->pool;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b > 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* A component without a stripe size takes that of the one before it. */
static void fit_stripes_to_ends(struct layout *layout)
{
    uint64_t size = 0;
    for (struct component *c = layout->components; c < layout->components + layout->count; c++) {
        if (c->kind == COMPONENT_ON_MDT)
            continue;
        size = c->striping.stripe_size ? c->striping.stripe_size : size;
        if (size && c->end != TO_END_OF_FILE && c->end % size != 0)
            size = c->striping.stripe_size = common_divisor(size, c->end);
    }
}

/* Lengthens the last component instead, if it is alike. */
static void append(struct layout *layout, const struct component *next)
{
    const struct component *last = last_component(layout);
    bool is_alike = layout->count > 0 && last->kind == next->kind &&
                    striping_compare(&last->striping, &next->striping) == 0 &&
                    strcmp(last->pool, next->pool) == 0;
    layout->count += !is_alike;
    layout->components[layout->count - 1] = *next;
}

/* Covers the range of `old` with the steps of `proposed`, in at most `room` components. */
static void restripe(struct layout *out, const struct component *old, const struct layout *proposed,
                     size_t room)
{
    size_t limit = out->count + room;
    for (size_t i = 0; i < proposed->count; i++) {
        struct component next = {.end = proposed->components[i].end,
                                 .striping = proposed->components[i].striping};
        memcpy(next.pool, old->pool, POOL_NAME_SIZE);
        if (!next.striping.stripe_size)
            next.striping.stripe_size = old->striping.stripe_size;
        uint64_t size = next.striping.stripe_size;
        if (size && next.end != TO_END_OF_FILE)
            next.end += (size - next.end % size) % size;
        next.end = next.end < old->end ? next.end : old->end;
        bool is_covered = next.end <= last_component(out)->end;
        if (!is_covered && (next.end == old->end || out->count + 1 < limit))
            append(out, &next);
    }
}

struct layout layout_placed(const struct layout *proposed, const struct layout *present,
                            const char *pool)
{
    if (present->count == 0)
        return *proposed;
    struct layout out = {0};
    for (size_t i = 0; i < present->count; i++) {
        const struct component *old = &present->components[i];
        if (old->kind == COMPONENT_ON_MDT || strcmp(old->pool, pool) != 0)
            append(&out, old);
        else
            restripe(&out, old, proposed, MAX_COMPONENTS - out.count - (present->count - i - 1));
    }
    fit_stripes_to_ends(&out);
    return out;
}
