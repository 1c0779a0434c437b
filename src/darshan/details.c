#include "darshan/details.h"

#include <math.h>
#include <stdlib.h>

#include "data/pattern.h"
#include "data/trace.h"

static bool is_python_module(const char *path)
{
    const char *type = strrchr(path, '.');
    if (!type || (type[1] != 'p' && type[1] != 's'))
        return strstr(path, "-packages/") != NULL;
    return word_in(type, ".py .pyc .pyo") || strstr(path, "-packages/") ||
           strstr(path, "/lib-dynload/");
}

static void keep_name(struct log_reader *r, uint64_t id, const char *name, size_t length)
{
    static const char *const heatmaps[] = {"heatmap:POSIX", "heatmap:MPIIO", "heatmap:STDIO"};
    struct darshan_log *log = r->log;
    struct log_file *file = log_find_file(r, id);
    for (size_t level = 0; !file && level < LEVEL_COUNT; level++)
        if (length == strlen(heatmaps[level]) && memcmp(name, heatmaps[level], length) == 0)
            r->heatmap_ids[level] = id;
    if (!file || file->name || length == 0 ||
        !log_reserve(r, &log->names, &log->names_capacity, log->names_size + length + 1, 1))
        return;
    char *kept = log->names + log->names_size;
    memcpy(kept, name, length);
    kept[length] = '\0';
    file->name = log->names_size + 1;
    uint32_t number;
    file->name_is_altered = !text_make_printable(kept) || strlen(kept) < length ||
                            keyset_find(&r->doubtful_names, &id, &number);
    file->is_python_module = is_python_module(kept);
    file->is_standard_stream |= *kept == '<' && word_in(kept, "<STDIN> <STDOUT> <STDERR>");
    log->names_size += length + 1;
}

/* The bytes up to the next NUL, or more than MAX_NAME_BYTES if there is none. It asks for little at
 * first, since most names are short. */
static size_t length_ahead(struct region *region)
{
    for (size_t wanted = 256;; wanted *= 2) {
        size_t size = wanted;
        const uint8_t *text = region_peek(region, &size);
        size_t length = text ? strnlen((const char *)text, size) : 0;
        if (length < wanted || wanted == MAX_TAKE_BYTES)
            return length;
    }
}

void log_read_names(struct log_reader *r)
{
    struct region *region = &r->region;
    log_reserve(r, &r->log->names, &r->log->names_capacity,
                128 * size_min(r->log->file_count, 1 << 16), 1);
    bool has_lengths = r->names_have_lengths;
    for (const uint8_t *start;
         region_has_more(region) &&
         (start = region_take(region, has_lengths ? NAME_START_3_00 : NAME_START));) {
        uint64_t id = region_u64(region, start);
        size_t length =
            has_lengths ? region_u32(region, start + NAME_LENGTH_3_00) : length_ahead(region);
        if (id == 0 || length > MAX_NAME_BYTES) {
            region_reject(region, phrase_of("a name has no id, or is past the limit of %d bytes",
                                            MAX_NAME_BYTES)
                                      .text);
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
        const struct file_usage *usage = log_file_usage(log, file, (enum module)level);
        if (usage && usage->flows[0]->bytes + usage->flows[1]->bytes > 0)
            return true;
    }
    return false;
}

/* Returns the component's number from 1, or 0 if it is unused or invalid. */
static uint32_t add_component(struct log_reader *r, struct component_link link, int64_t size,
                              int64_t count)
{
    uint32_t number;
    if (size < 0 || count < 0 || count > MAX_COUNT ||
        (count == 0 && link.component.kind == COMPONENT_STRIPED))
        return 0;
    link.component.striping.stripe_size = (uint64_t)size;
    link.component.striping.count = (uint32_t)count;
    return log_keyset_add(r, &r->log->components, &link, &number) ? number + 1 : 0;
}

static uint32_t read_components(struct log_reader *r, int64_t count, struct log_file *wanted)
{
    bool is_wanted = wanted != NULL;
    struct region *region = &r->region;
    uint32_t last = 0;
    int64_t first_mirror = 0;
    const uint8_t *at;
    for (int64_t i = 0; i < count && (at = region_take(region, LUSTRE_COMP_BYTES)); i++) {
        int64_t pattern = region_i64(region, at + LUSTRE_COMP_STRIPE_PATTERN);
        if (wanted)
            wanted->has_one_component_only = pattern == PATTERN_NOT_RECORDED;
        int64_t mirror = region_i64(region, at + LUSTRE_COMP_MIRROR_ID);
        first_mirror = i == 0 ? mirror : first_mirror;
        struct component_link link = {
            .component = {.end = region_u64(region, at + LUSTRE_COMP_EXT_END),
                          .kind = pattern <= 0                  ? COMPONENT_STRIPED
                                  : pattern == LLAPI_LAYOUT_MDT ? COMPONENT_ON_MDT
                                                                : COMPONENT_OTHER},
            .previous = last,
            .is_mirror = mirror != first_mirror};
        const char *pool = (const char *)at + LUSTRE_POOL_NAME;
        memcpy(link.component.pool, pool, strnlen(pool, LUSTRE_COMP_BYTES - LUSTRE_POOL_NAME));
        if (!text_make_printable(link.component.pool))
            link.component.kind = COMPONENT_OTHER; /* no command could name that pool */
        int64_t size = region_i64(region, at + LUSTRE_COMP_STRIPE_SIZE);
        int64_t stripes = region_i64(region, at + LUSTRE_COMP_STRIPE_COUNT);
        uint32_t added = is_wanted ? add_component(r, link, size, stripes) : 0;
        is_wanted = added != 0; /* an unused component ends the layout */
        last = added ? added : last;
    }
    return last;
}

static void read_layout(struct log_reader *r, bool has_components)
{
    struct darshan_log *log = r->log;
    struct region *region = &r->region;
    const uint8_t *at = region_take(region, has_components ? LUSTRE_V2_BYTES : LUSTRE_V1_BYTES);
    if (!at)
        return;
    struct log_file *file = log_find_file(r, region_u64(region, at));
    /* Of joined logs, the first with the file may be of a process that only opened it. */
    bool is_wanted = file && (!file->layout || (r->is_joined && file->stripe_count == 0));
    int64_t components = has_components ? region_i64(region, at + LUSTRE_NUM_COMPS) : 1;
    size_t stripes_at = has_components ? LUSTRE_NUM_STRIPES : LUSTRE_STRIPE_WIDTH;
    int64_t stripes = components < 1 ? 0 : region_i64(region, at + stripes_at);
    if (region_u64(region, at) == 0 || stripes > MAX_STRIPES || components > MAX_STRIPES) {
        region_reject(region, "a record has no id, or more stripes than Lustre can have");
        return;
    }
    struct component_link plain = {.component.end = TO_END_OF_FILE};
    uint32_t layout =
        has_components ? read_components(r, components, is_wanted ? file : NULL)
        : is_wanted ? add_component(r, plain, region_i64(region, at + LUSTRE_STRIPE_SIZE), stripes)
                    : 0;
    if (is_wanted) {
        file->layout = layout;
        file->has_one_component_only |= !has_components;
        file->first_stripe = (uint32_t)log->stripe_count;
        file->stripe_count = 0;
    }
    is_wanted = is_wanted && has_data(log, file);
    for (int64_t i = 0; i < stripes && (at = region_take(region, 8)); i++) {
        int64_t target = region_i64(region, at);
        if (target >= log->targets_numbered && target <= UINT16_MAX)
            log->targets_numbered = (uint32_t)target + 1;
        if (!is_wanted || target < 0 || !log_keyset_add(r, &r->targets, at, &layout))
            continue;
        if (log->stripe_count == MAX_LOG_STRIPES) {
            region_fail(region, SCAST_ELIMIT, "its files have more than the limit of %d stripes",
                        MAX_LOG_STRIPES);
        } else if (target <= MAX_COUNT &&
                   log_reserve(r, &log->stripes, &log->stripe_capacity, log->stripe_count + 1,
                               sizeof *log->stripes)) {
            log->stripes[log->stripe_count++] =
                (struct log_stripe){(uint32_t)(file - log->files), (uint32_t)target};
            file->stripe_count++;
        }
    }
}

void log_read_lustre(struct log_reader *r, enum module module)
{
    while (region_has_more(&r->region))
        read_layout(r, r->stored[module].version >= 2);
}

void log_read_hdf5_files(struct log_reader *r, enum module module)
{
    static const size_t sizes[] = {H5F_V1_BYTES, H5F_V2_BYTES, H5F_BYTES};
    size_t size = sizes[r->stored[module].version - 1];
    for (const uint8_t *at; region_has_more(&r->region) && (at = region_take(&r->region, size));) {
        struct log_file *file = log_find_file(r, region_u64(&r->region, at));
        if (file)
            file->is_hdf5 = true;
    }
}

/* Of version 2 only, since version 1 does not say which file a dataset is in. */
void log_read_hdf5_datasets(struct log_reader *r, enum module module)
{
    struct region *region = &r->region;
    for (const uint8_t *at; r->stored[module].version >= 2 && region_has_more(region) &&
                            (at = region_take(region, H5D_BYTES));) {
        struct log_file *file = log_find_file(r, region_u64(region, at + H5D_FILE_REC_ID));
        size_t known = r->datasets.count;
        uint32_t number;
        if (!file || !log_keyset_add(r, &r->datasets, at, &number) ||
            !log_reserve(r, &r->dataset_bytes, &r->dataset_capacity, r->datasets.count,
                         sizeof(double)))
            continue;
        double *bytes = r->dataset_bytes;
        double moved = fmax((double)region_i64(region, at + H5D_BYTES_READ), 0) +
                       fmax((double)region_i64(region, at + H5D_BYTES_WRITTEN), 0);
        bytes[number] = (number < known ? bytes[number] : 0) + moved;
        file->is_hdf5 = true;
        file->dataset_bytes += (float)moved;
        if (bytes[number] > file->largest_dataset_bytes) {
            file->largest_dataset_bytes = (float)bytes[number];
            file->dataset_request = (double)region_i64(region, at + H5D_ACCESS1_ACCESS);
        }
    }
}

static void add_host(struct log_reader *r, int64_t rank, const uint8_t *name, size_t size)
{
    uint64_t hash = hash_bytes(name, strnlen((const char *)name, size));
    uint32_t number;
    if (*name && rank >= 0 && rank < r->log->procs &&
        log_keyset_add(r, &r->ranks_with_host, &rank, &number))
        log_keyset_add(r, &r->hosts, &hash, &number);
    r->log->hosts = size_min(r->hosts.count, r->ranks_with_host.count);
    r->log->ranks_with_host = r->ranks_with_host.count;
}

void log_read_apmpi(struct log_reader *r, enum module module)
{
    (void)module;
    struct region *region = &r->region;
    region_take(region, APMPI_HEADER_BYTES);
    for (const uint8_t *at; region_has_more(region) && (at = region_take(region, APMPI_BYTES));)
        add_host(r, log_rank_of(r, at), at + APMPI_NODE_NAME, APMPI_BYTES - APMPI_NODE_NAME);
}

/* `request` comes with its file, rank and operation filled in. */
static void keep_request(struct log_reader *r, struct log_request request, const uint8_t *at)
{
    struct darshan_log *log = r->log;
    request.bytes = region_u64(&r->region, at + DXT_LENGTH);
    request.start = region_f64(&r->region, at + DXT_START_TIME) + r->time_shift;
    request.end = region_f64(&r->region, at + DXT_END_TIME) + r->time_shift;
    if (log->request_count == MAX_TRACE_REQUESTS)
        region_fail(&r->region, SCAST_ELIMIT, "it has more than the limit of %d requests",
                    MAX_TRACE_REQUESTS);
    else if (log_reserve(r, &log->requests, &log->request_capacity, log->request_count + 1,
                         sizeof request))
        log->requests[log->request_count++] = request;
}

/* Reads one rank's requests and counts how each follows the one before. `flow` may be NULL, and so
 * may `kept` if the requests are not to be kept. Requests far below the usual size, such as HDF5's
 * metadata, are no part of the pattern. Nor is going back to the first offset, which begins another
 * pass. */
static void read_requests(struct access_stats *flow, struct log_reader *r, int64_t count,
                          size_t entry_size, const struct log_request *kept)
{
    struct region *region = &r->region;
    double least = flow ? flow->sizes[0].bytes / 2 : 0;
    double first = NAN;
    double end = NAN;
    double adjoining = 0;
    double forward = 0;
    double backward = 0;
    const uint8_t *at;
    for (int64_t i = 0; i < count && (at = region_take(region, entry_size)); i++) {
        if (kept)
            keep_request(r, *kept, at);
        double offset = (double)region_i64(region, at + DXT_OFFSET);
        double length = (double)region_i64(region, at + DXT_LENGTH);
        if (offset < 0 || length <= least)
            continue;
        if (isnan(first))
            first = offset;
        else if (offset >= end)
            ++*(offset - end > least ? &forward : &adjoining);
        else
            backward += offset != first;
        end = offset + length;
    }
    if (!flow)
        return;
    flow->steps.adjoining += (float)adjoining;
    flow->steps.forward += (float)forward;
    flow->steps.backward += (float)backward;
}

void log_read_trace(struct log_reader *r, enum module module)
{
    struct region *region = &r->region;
    bool is_posix = module == MODULE_DXT_POSIX;
    uint32_t version = r->stored[module].version;
    size_t entry_size =
        DXT_SEGMENT_BYTES + (version >= (is_posix ? 2U : 3U) ? DXT_THREAD_ID_BYTES : 0);
    bool has_offsets = is_posix || version >= 2;
    for (const uint8_t *at; region_has_more(region) && (at = region_take(region, DXT_BYTES));) {
        const struct log_file *file = log_find_file(r, region_u64(region, at));
        int64_t counts[2] = {region_i64(region, at + DXT_WRITE_COUNT),
                             region_i64(region, at + DXT_READ_COUNT)};
        if (region_u64(region, at) == 0 || counts[0] < 0 || counts[1] < 0) {
            region_reject(region, "a record has no id, or a negative number of requests");
            return;
        }
        add_host(r, log_rank_of(r, at), at + DXT_HOSTNAME, DXT_WRITE_COUNT - DXT_HOSTNAME);
        struct file_usage *usage =
            file && has_offsets
                ? log_file_usage(r->log, file, is_posix ? MODULE_POSIX : MODULE_MPIIO)
                : NULL;
        struct log_request request = {.file = file ? (uint32_t)(file - r->log->files) : 0,
                                      .rank = (uint32_t)log_rank_of(r, at),
                                      .is_mpiio = !is_posix};
        for (size_t operation = 0; operation < 2; operation++) {
            request.is_read = operation == OPERATION_READ;
            read_requests(
                usage && usage->flows[operation]->bytes > 0 ? usage->flows[operation] : NULL, r,
                counts[operation], entry_size, file && r->options.keeps_requests ? &request : NULL);
        }
    }
}
