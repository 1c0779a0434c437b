#include "data/layout.h"

#include <math.h>

int striping_compare(const void *left, const void *right)
{
    const struct striping *a = left;
    const struct striping *b = right;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    return (a->stripe_size > b->stripe_size) - (a->stripe_size < b->stripe_size);
}

double count_position(uint32_t count)
{
    return count == 0 ? -1 : log2(count);
}

double striping_distance(struct striping a, struct striping b)
{
    double distance = fabs(count_position(a.count) - count_position(b.count));
    if (a.stripe_size && b.stripe_size)
        distance += 1e-7 * fabs(log2((double)a.stripe_size / (double)b.stripe_size));
    return distance;
}

size_t bulk_component(const struct layout *layout, double file_size)
{
    size_t bulk = 0;
    double most = 0;
    double start = 0;
    for (size_t i = 0; i < layout->count; i++) {
        double end = fmin((double)layout->components[i].end, file_size);
        if (end - start > most) {
            most = end - start;
            bulk = i;
        }
        start = end;
    }
    return bulk;
}

const char *resource_word(enum resource resource, size_t count)
{
    if (resource == RESOURCE_IO_NODES)
        return count == 1 ? "I/O node" : "I/O nodes";
    return count == 1 ? "target" : "targets";
}

const char *resource_key(enum resource resource)
{
    return resource == RESOURCE_IO_NODES ? "io_nodes" : "targets";
}

void striping_codec(struct codec *codec, struct striping *striping)
{
    codec_u32(codec, &striping->count);
    codec_u64(codec, &striping->stripe_size);
    codec_require(codec, striping->count <= MAX_COUNT && striping->stripe_size <= INT64_MAX);
}
