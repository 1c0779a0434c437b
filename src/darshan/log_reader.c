#include "darshan/log_reader.h"

#include <math.h>
#include <stdlib.h>

#include "darshan/counters.h"
#include "darshan/details.h"
#include "darshan/header.h"
#include "darshan/heat_map.h"
#include "darshan/parser_text.h"

typedef void module_reader(struct log_reader *r, enum module module);

/* An unknown version of POSIX, MPI-IO or STDIO is a failure, since a log says nothing without its
 * counters. Any other module is passed over with a warning. */
static scast_status read_module(struct log_reader *r, enum module module, module_reader *read,
                                scast_error *err)
{
    const struct module_entry *entry = &r->stored[module];
    uint32_t newest = DARSHAN_MODULES[module].newest;
    if (entry->length == 0)
        return SCAST_OK;
    if (entry->version == 0 || entry->version > newest) {
        struct phrase cause =
            phrase_of("its %s records have the unknown version %u; this release reads 1 to %u",
                      module_name(module), entry->version, newest);
        if (module < LEVEL_COUNT)
            return FAIL(err, SCAST_EVERSION, "%s", cause.text);
        log_warn(r->log, phrase_of("%s, so they are passed over", cause.text));
        return SCAST_OK;
    }
    region_open(&r->region, module_name(module), entry->offset, entry->length);
    read(r, module);
    return region_close(&r->region, err);
}

/* The heat map shows which ranks moved data. Only a merged record hides that. */
static bool needs_heatmap(const struct darshan_log *log)
{
    for (size_t i = 0; i < log->usage_count && !log->modules[MODULE_HEATMAP].partial; i++)
        if (log->usages[i].merged &&
            log->usages[i].flows[0]->ranks + log->usages[i].flows[1]->ranks > 1)
            return true;
    return false;
}

static void add_warnings(const struct log_reader *r)
{
    struct darshan_log *log = r->log;
    if (isnan(log->run_seconds))
        log_warn(log, phrase_of("the job never ended: this is what one process left when it died"));
    if (r->odd_records > 0)
        log_warn(log,
                 phrase_of("%zu record%s counters that cannot be true, such as a negative time",
                           r->odd_records, r->odd_records == 1 ? " has" : "s have"));
    if (strcmp(log->version, "3.20") == 0)
        log_warn(
            log,
            phrase_of(
                "Darshan 3.2.0 could overwrite its own counters, so request sizes may be wrong"));
    if (log->modules[MODULE_DFS].length > 0 || log->modules[MODULE_DAOS].length > 0)
        log_warn(log, phrase_of("the job also used DAOS, whose I/O is not shown"));
}

scast_status log_reader_begin(struct log_reader *r, struct log_options options, scast_error *err)
{
    *r = (struct log_reader){.log = calloc(1, sizeof *r->log),
                             .options = options,
                             .region.fd = -1,
                             .periods = UINT64_MAX,
                             .hosts.key_size = sizeof(uint64_t),
                             .ranks_with_host.key_size = sizeof(int64_t),
                             .targets.key_size = sizeof(int64_t),
                             .doubtful_names.key_size = sizeof(uint64_t),
                             .datasets.key_size = sizeof(uint64_t)};
    TRY_MEMORY(r->log, err);
    r->log->log_count = 1;
    r->log->ids.key_size = sizeof(uint64_t);
    r->log->components.key_size = sizeof(struct component_link);
    return SCAST_OK;
}

scast_status log_open(struct log_reader *r, const char *path, scast_error *err)
{
    region_free(&r->region);
    memset(r->stored, 0, sizeof r->stored);
    TRY(region_open_file(&r->region, path, r->options.keepers, err));
    TRY(region_is_text(&r->region) ? log_read_text(r, err) : log_read_header(r, err));
    if (r->options.keepers && !is_log_keeper(r->options.keepers, r->region.owner))
        r->log->user = r->region.owner;
    return SCAST_OK;
}

scast_status log_read_levels(struct log_reader *r, scast_error *err)
{
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        TRY(read_module(r, (enum module)level, log_read_counters, err));
    return SCAST_OK;
}

scast_status log_read_modules(struct log_reader *r, scast_error *err)
{
    TRY(log_read_levels(r, err));
    region_open(&r->region, "name", r->names.offset, r->names.length);
    log_read_names(r);
    TRY(region_close(&r->region, err));
    TRY(read_module(r, MODULE_LUSTRE, log_read_lustre, err));
    TRY(read_module(r, MODULE_H5F, log_read_hdf5_files, err));
    TRY(read_module(r, MODULE_H5D, log_read_hdf5_datasets, err));
    TRY(read_module(r, MODULE_APMPI, log_read_apmpi, err));
    uint64_t traces = r->stored[MODULE_DXT_POSIX].length + r->stored[MODULE_DXT_MPIIO].length;
    if (traces <= r->options.trace_budget) {
        r->options.trace_budget -= traces;
        TRY(read_module(r, MODULE_DXT_POSIX, log_read_trace, err));
        TRY(read_module(r, MODULE_DXT_MPIIO, log_read_trace, err));
    } else {
        r->log->unread_trace_bytes += traces;
    }
    if (r->options.keeps_heat || (!r->is_joined && needs_heatmap(r->log)))
        TRY(read_module(r, MODULE_HEATMAP, log_read_heatmap, err));
    return SCAST_OK;
}

void log_reader_end(struct log_reader *r, struct darshan_log **out)
{
    if (out) {
        log_add_slowest_ranks(r);
        add_warnings(r);
        r->log->targets_used = r->targets.count;
        *out = r->log;
    } else {
        darshan_free(r->log);
    }
    region_free(&r->region);
    keyset_free(&r->hosts);
    keyset_free(&r->ranks_with_host);
    keyset_free(&r->targets);
    keyset_free(&r->datasets);
    keyset_free(&r->doubtful_names);
    free(r->dataset_bytes);
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        free(r->rank_times[level].seconds);
}

/* Regions tend to list files in the same order, so the next one is tried first. */
struct log_file *log_find_file(struct log_reader *r, uint64_t id)
{
    uint32_t number = r->next_file;
    bool is_next = number < r->log->file_count && r->log->files[number].id == id;
    if (!is_next && !keyset_find(&r->log->ids, &id, &number))
        return NULL;
    r->next_file = number + 1;
    return &r->log->files[number];
}

bool log_keyset_add(struct log_reader *r, struct keyset *set, const void *key, uint32_t *number)
{
    if (!keyset_add(set, key, number))
        region_fail_memory(&r->region);
    else if (set->count > (set == &r->ranks_with_host ? MAX_LOG_PROCS : MAX_LOG_FILES))
        region_fail(&r->region, SCAST_ELIMIT, "its %s region has more than the limit of %d entries",
                    r->region.name, MAX_LOG_FILES);
    return r->region.failure.code == SCAST_OK;
}

bool log_reserve(struct log_reader *r, void *items, size_t *capacity, size_t needed, size_t size)
{
    bool has_room = array_reserve(items, capacity, needed, size);
    if (!has_room)
        region_fail_memory(&r->region);
    return has_room;
}
