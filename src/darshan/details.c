/* The regions that add to what the counters say: names, layouts, HDF5, hosts and the heat map. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "darshan/reading.h"
#include "data/pattern.h"

enum { LONGEST_NAME = LARGEST_TAKE - 1, MAX_STRIPES = 1 << 20, COMPONENT_SIZE = 72 };

static void keep_name(struct log_reading *r, uint64_t id, const char *name, size_t length)
{
    static const char *const heatmaps[] = {"heatmap:POSIX", "heatmap:MPIIO", "heatmap:STDIO"};
    struct darshan_log *log = r->log;
    struct log_file *file = find_file(r, id);
    for (size_t level = 0; !file && level < LEVEL_COUNT; level++)
        if (length == strlen(heatmaps[level]) && memcmp(name, heatmaps[level], length) == 0)
            r->heatmap_ids[level] = id;
    if (!file || file->name || length == 0 ||
        !make_room(r, &log->names, &log->names_capacity, log->names_size + length + 1, 1))
        return;
    char *kept = log->names + log->names_size;
    memcpy(kept, name, length);
    kept[length] = '\0';
    file->name = log->names_size + 1;
    file->name_is_altered = !text_make_printable(kept) || strlen(kept) < length;
    log->names_size += length + 1;
}

/* Up to the next NUL; past LONGEST_NAME if there is none. It asks for little at first, since most
 * names are short. */
static size_t length_ahead(struct region *region)
{
    for (size_t wanted = 256;; wanted *= 2) {
        size_t size = wanted;
        const uint8_t *text = region_peek(region, &size);
        size_t length = text ? strnlen((const char *)text, size) : 0;
        if (length < wanted || wanted == LARGEST_TAKE)
            return length;
    }
}

void read_names(struct log_reading *r)
{
    struct region *region = &r->region;
    make_room(r, &r->log->names, &r->log->names_capacity,
              128 * size_min(r->log->file_count, 1 << 16), 1);
    bool has_lengths = strcmp(r->log->version, "3.00") == 0;
    for (const uint8_t *start;
         region_has_more(region) && (start = region_take(region, has_lengths ? 12 : 8));) {
        uint64_t id = region_u64(region, start);
        size_t length = has_lengths ? region_u32(region, start + 8) : length_ahead(region);
        if (id == 0 || length > LONGEST_NAME) {
            region_reject(
                region,
                phrase_of("a name has no id, or is past the limit of %d bytes", LONGEST_NAME).text);
            return;
        }
        const uint8_t *name = region_take(region, length + !has_lengths);
        if (name)
            keep_name(r, id, (const char *)name, length);
    }
}

static bool has_data(const struct darshan_log *log, const struct log_file *file)
{
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        const struct usage *usage = log_file_usage(log, file, (enum module)level);
        if (usage && usage->flows[0]->bytes + usage->flows[1]->bytes > 0)
            return true;
    }
    return false;
}

/* Returns its number from 1, or 0. */
static uint32_t add_component(struct log_reading *r, struct component_link link, int64_t size,
                              int64_t count)
{
    uint32_t number;
    if (size < 0 || count < 0 || count > MAX_COUNT ||
        (count == 0 && link.component.kind == COMPONENT_STRIPED))
        return 0;
    link.component.striping.stripe_size = (uint64_t)size;
    link.component.striping.count = (uint32_t)count;
    return remember(r, &r->log->components, &link, &number) ? number + 1 : 0;
}

static uint32_t read_components(struct log_reading *r, int64_t count, bool is_wanted)
{
    struct region *region = &r->region;
    uint32_t last = 0;
    int64_t first_mirror = 0;
    const uint8_t *at;
    for (int64_t i = 0; i < count && (at = region_take(region, COMPONENT_SIZE)); i++) {
        int64_t pattern = region_i64(region, at + 16); /* -1 in a log that was converted */
        first_mirror = i == 0 ? region_i64(region, at + 48) : first_mirror;
        struct component_link link = {.component = {.end = region_u64(region, at + 40),
                                                    .kind = pattern <= 0   ? COMPONENT_STRIPED
                                                            : pattern == 2 ? COMPONENT_ON_MDT
                                                                           : COMPONENT_OTHER},
                                      .previous = last,
                                      .is_mirror = region_i64(region, at + 48) != first_mirror};
        memcpy(link.component.pool, at + 56, strnlen((const char *)at + 56, 16));
        if (!text_make_printable(link.component.pool))
            link.component.kind = COMPONENT_OTHER; /* no command could name that pool */
        uint32_t added =
            is_wanted ? add_component(r, link, region_i64(region, at), region_i64(region, at + 8))
                      : 0;
        is_wanted = added != 0; /* an unused component ends the layout */
        last = added ? added : last;
    }
    return last;
}

static void keep_stripe(struct log_reading *r, const struct log_file *file, int64_t target)
{
    struct darshan_log *log = r->log;
    if (r->keeps_traces && target <= MAX_COUNT &&
        make_room(r, &log->stripes, &log->stripe_capacity, log->stripe_count + 1,
                  sizeof *log->stripes))
        log->stripes[log->stripe_count++] =
            (struct log_stripe){(uint32_t)(file - log->files), (uint32_t)target};
}

static void read_layout(struct log_reading *r, struct keyset *targets, bool has_components)
{
    struct region *region = &r->region;
    const uint8_t *at = region_take(region, has_components ? 32 : 56);
    if (!at)
        return;
    struct log_file *file = find_file(r, region_u64(region, at));
    bool is_wanted = file && !file->layout;
    int64_t components = has_components ? region_i64(region, at + 16) : 1;
    int64_t stripes = components < 1 ? 0 : region_i64(region, at + (has_components ? 24 : 48));
    if (region_u64(region, at) == 0 || stripes > MAX_STRIPES || components > MAX_STRIPES) {
        region_reject(region, "a record has no id, or more stripes than Lustre can have");
        return;
    }
    struct component_link plain = {.component.end = TO_END_OF_FILE};
    uint32_t layout = has_components ? read_components(r, components, is_wanted)
                      : is_wanted    ? add_component(r, plain, region_i64(region, at + 40), stripes)
                                     : 0;
    if (is_wanted)
        file->layout = layout;
    is_wanted = is_wanted && has_data(r->log, file);
    for (int64_t i = 0; i < stripes && (at = region_take(region, 8)); i++)
        if (is_wanted && region_i64(region, at) >= 0 && remember(r, targets, at, &layout))
            keep_stripe(r, file, region_i64(region, at));
}

void read_lustre(struct log_reading *r, enum module module)
{
    struct keyset targets = {.key_size = sizeof(int64_t)};
    while (region_has_more(&r->region))
        read_layout(r, &targets, r->log->modules[module].version >= 2);
    r->log->targets_used = targets.count;
    keyset_free(&targets);
}

void read_hdf5_files(struct log_reading *r, enum module module)
{
    static const size_t sizes[] = {40, 56, 80};
    size_t size = sizes[r->log->modules[module].version - 1];
    for (const uint8_t *at; region_has_more(&r->region) && (at = region_take(&r->region, size));) {
        struct log_file *file = find_file(r, region_u64(&r->region, at));
        if (file)
            file->is_hdf5 = true;
    }
}

/* Of version 2 only, since version 1 does not say which file a dataset is in. */
void read_hdf5_datasets(struct log_reading *r, enum module module)
{
    struct region *region = &r->region;
    struct keyset datasets = {.key_size = sizeof(uint64_t)};
    double *bytes = NULL;
    size_t capacity = 0;
    for (const uint8_t *at; r->log->modules[module].version >= 2 && region_has_more(region) &&
                            (at = region_take(region, 912));) {
        struct log_file *file = find_file(r, region_u64(region, at + 16));
        size_t known = datasets.count;
        uint32_t number;
        if (!file || !remember(r, &datasets, at, &number) ||
            !make_room(r, &bytes, &capacity, datasets.count, sizeof *bytes) || !bytes)
            continue;
        double moved = fmax((double)region_i64(region, at + 56), 0) +
                       fmax((double)region_i64(region, at + 64), 0);
        bytes[number] = (number < known ? bytes[number] : 0) + moved;
        file->is_hdf5 = true;
        file->dataset_bytes += (float)moved;
        if (bytes[number] > file->largest_dataset_bytes) {
            file->largest_dataset_bytes = (float)bytes[number];
            file->dataset_request = (double)region_i64(region, at + 280);
        }
    }
    free(bytes);
    keyset_free(&datasets);
}

void remember_host(struct log_reading *r, int64_t rank, const uint8_t *name, size_t size)
{
    uint64_t hash = hash_bytes(name, strnlen((const char *)name, size));
    uint32_t number;
    if (*name && rank >= 0 && rank < r->log->procs &&
        remember(r, &r->ranks_with_host, &rank, &number))
        remember(r, &r->hosts, &hash, &number);
    r->log->hosts = size_min(r->hosts.count, r->ranks_with_host.count);
    r->log->ranks_with_host = r->ranks_with_host.count;
}

void read_apmpi(struct log_reading *r, enum module module)
{
    (void)module;
    struct region *region = &r->region;
    region_take(region, 48); /* a leading record */
    for (const uint8_t *at; region_has_more(region) && (at = region_take(region, 5232));)
        remember_host(r, region_i64(region, at + 8), at + 5104, 128);
}

void read_heatmap(struct log_reading *r, enum module module)
{
    (void)module;
    struct region *region = &r->region;
    for (const uint8_t *at; region_has_more(region) && (at = region_take(region, 48));) {
        uint64_t id = region_u64(region, at);
        int64_t bins = region_i64(region, at + 24);
        if (id == 0 || bins < 0 || bins > LARGEST_TAKE / 8) {
            region_reject(region, "a record has no id, or an impossible number of bins");
            return;
        }
        size_t level = 0;
        while (level < LEVEL_COUNT && r->heatmap_ids[level] != id)
            level++;
        for (size_t operation = 0; operation < 2; operation++) {
            at = region_take(region, 8 * (size_t)bins);
            if (!at || level == LEVEL_COUNT)
                continue;
            double bytes = 0;
            for (int64_t bin = 0; bin < bins; bin++)
                bytes += (double)region_i64(region, at + 8 * bin);
            /* A rank that read only a small input is idle. */
            struct level_totals *totals = &r->log->totals[level];
            totals->active_ranks[operation] +=
                bytes > totals->bytes[operation] / r->log->procs / 100;
        }
    }
}
