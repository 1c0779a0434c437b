#include "darshan/darshan.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "darshan/counters.h"
#include "darshan/details.h"
#include "darshan/header.h"

const struct module_kind DARSHAN_MODULES[MODULE_COUNT] = {
    [MODULE_POSIX] = {"POSIX", "posix", 4, {1, 1, 1, 1}},
    [MODULE_MPIIO] = {"MPI-IO", "mpiio", 3, {2, 2, 2, 2}},
    [MODULE_STDIO] = {"STDIO", "stdio", 2, {0, 7, 8, 9}},
    [MODULE_H5F] = {"H5F", "h5f", 3, {3, 3, 3, 3}},
    [MODULE_H5D] = {"H5D", "h5d", 2, {0, 0, 4, 4}},
    [MODULE_PNETCDF_FILE] = {"PNETCDF_FILE", "pnetcdf_file", 0, {4, 4, 5, 5}},
    [MODULE_PNETCDF_VAR] = {"PNETCDF_VAR", "pnetcdf_var", 0, {0, 0, 0, 6}},
    [MODULE_BGQ] = {"BG/Q", "bgq", 0, {5, 5, 6, 7}},
    [MODULE_LUSTRE] = {"LUSTRE", "lustre", 2, {0, 6, 7, 8}},
    [MODULE_DXT_POSIX] = {"DXT_POSIX", "dxt_posix", 2, {0, 8, 9, 10}},
    [MODULE_DXT_MPIIO] = {"DXT_MPIIO", "dxt_mpiio", 3, {0, 9, 10, 11}},
    [MODULE_MDHIM] = {"MDHIM", "mdhim", 0, {0, 10, 11, 12}},
    [MODULE_APXC] = {"APXC", "apxc", 0, {0, 0, 12, 13}},
    [MODULE_APMPI] = {"APMPI", "apmpi", 1, {0, 0, 13, 14}},
    [MODULE_HEATMAP] = {"HEATMAP", "heatmap", 1, {0, 0, 14, 15}},
    [MODULE_DFS] = {"DFS", "dfs", 0, {0, 0, 0, 16}},
    [MODULE_DAOS] = {"DAOS", "daos", 0, {0, 0, 0, 17}},
};

typedef void module_reader(struct log_reader *r, enum module module);

const char *module_name(enum module module)
{
    return DARSHAN_MODULES[module].name;
}

const char *module_key(enum module module)
{
    return DARSHAN_MODULES[module].key;
}

void log_warn(struct darshan_log *log, struct phrase warning)
{
    if (log->warning_count < MAX_LOG_WARNINGS)
        log->warnings[log->warning_count++] = warning;
}

/* An unknown version of POSIX, MPI-IO or STDIO is a failure, since a log says nothing without its
 * counters. Any other module is passed over with a warning. */
static scast_status read_module(struct log_reader *r, enum module module, module_reader *read,
                                scast_error *err)
{
    const struct module_entry *entry = &r->log->modules[module];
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

static scast_status read_log(struct log_reader *r, uint64_t trace_budget, scast_error *err)
{
    TRY(log_read_header(r, err));
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        TRY(read_module(r, (enum module)level, log_read_counters, err));
    region_open(&r->region, "name", r->names.offset, r->names.length);
    log_read_names(r);
    TRY(region_close(&r->region, err));
    TRY(read_module(r, MODULE_LUSTRE, log_read_lustre, err));
    TRY(read_module(r, MODULE_H5F, log_read_hdf5_files, err));
    TRY(read_module(r, MODULE_H5D, log_read_hdf5_datasets, err));
    TRY(read_module(r, MODULE_APMPI, log_read_apmpi, err));
    uint64_t traces =
        r->log->modules[MODULE_DXT_POSIX].length + r->log->modules[MODULE_DXT_MPIIO].length;
    if (traces <= trace_budget) {
        TRY(read_module(r, MODULE_DXT_POSIX, log_read_trace, err));
        TRY(read_module(r, MODULE_DXT_MPIIO, log_read_trace, err));
    }
    if (needs_heatmap(r->log))
        TRY(read_module(r, MODULE_HEATMAP, log_read_heatmap, err));
    add_warnings(r);
    return SCAST_OK;
}

scast_status darshan_load(struct darshan_log **out, const char *path, uint64_t trace_budget,
                          scast_error *err)
{
    *out = NULL;
    struct log_reader r = {.log = calloc(1, sizeof *r.log),
                           .keeps_traces = trace_budget == KEEP_TRACES,
                           .hosts.key_size = sizeof(uint64_t),
                           .ranks_with_host.key_size = sizeof(int64_t)};
    TRY_MEMORY(r.log, err);
    r.log->ids.key_size = sizeof(uint64_t);
    r.log->components.key_size = sizeof(struct component_link);
    scast_status status = region_open_file(&r.region, path, err);
    if (status == SCAST_OK)
        status = read_log(&r, trace_budget, err);
    region_free(&r.region);
    keyset_free(&r.hosts);
    keyset_free(&r.ranks_with_host);
    if (status == SCAST_OK)
        *out = r.log;
    else
        darshan_free(r.log);
    return status;
}

void darshan_free(struct darshan_log *log)
{
    if (!log)
        return;
    arena_free(&log->arena);
    keyset_free(&log->ids);
    keyset_free(&log->components);
    free(log->files);
    free(log->usages);
    free(log->names);
    free(log->requests);
    free(log->stripes);
    free(log);
}

bool darshan_may_be_at(const char *path)
{
    const char *mark = strstr(file_base_name(path), ".darshan");
    if (mark && word_in(mark, ".darshan .darshan.gz .darshan.bz2 .darshan_partial"))
        return true;
    char start[16];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = fd < 0 ? -1 : read(fd, start, sizeof start);
    if (fd >= 0)
        close(fd);
    return size < 0 || darshan_has_mark(start, (size_t)size);
}

bool log_lacks_files(const struct darshan_log *log)
{
    return log->modules[MODULE_POSIX].partial || log->modules[MODULE_MPIIO].partial ||
           log->modules[MODULE_STDIO].partial;
}

const char *log_file_name(const struct darshan_log *log, const struct log_file *file)
{
    return file->name ? log->names + file->name - 1 : "";
}

struct file_usage *log_file_usage(const struct darshan_log *log, const struct log_file *file,
                                  enum module level)
{
    return file->usage[level] ? &log->usages[file->usage[level] - 1] : NULL;
}

void log_file_layout(struct layout *out, const struct darshan_log *log, const struct log_file *file)
{
    const struct component_link *links = log->components.keys;
    out->count = 0;
    out->is_unusual = false;
    for (uint32_t at = file->layout; at; at = links[at - 1].previous) {
        const struct component_link *link = &links[at - 1];
        out->is_unusual |= link->is_mirror || link->component.kind == COMPONENT_OTHER ||
                           out->count == MAX_COMPONENTS;
        if (link->is_mirror)
            continue;
        out->count = size_min(out->count + 1, MAX_COMPONENTS);
        memmove(out->components + 1, out->components, (out->count - 1) * sizeof *out->components);
        out->components[0] = link->component;
    }
}

const struct log_file *log_top_file(double *bytes, const struct darshan_log *log)
{
    const struct log_file *top = NULL;
    *bytes = 0;
    for (const struct log_file *file = log->files; file && file < log->files + log->file_count;
         file++) {
        const struct file_usage *usages[] = {log_file_usage(log, file, MODULE_POSIX),
                                             log_file_usage(log, file, MODULE_STDIO)};
        double moved = 0;
        for (size_t i = 0; i < 2; i++)
            moved += usages[i] ? usages[i]->flows[0]->bytes + usages[i]->flows[1]->bytes : 0;
        if ((usages[0] || usages[1]) &&
            (!top || moved > *bytes || (moved == *bytes && file->id < top->id))) {
            top = file;
            *bytes = moved;
        }
    }
    return top;
}

static double tally_bytes(struct tally tally)
{
    return tally.bytes * tally.count;
}

void tally_add(struct tally list[MAX_TALLIES], struct tally tally)
{
    if (tally_bytes(tally) == 0)
        return;
    size_t at = 0;
    while (at + 1 < MAX_TALLIES && list[at].bytes != tally.bytes && list[at].count > 0)
        at++;
    if (list[at].bytes == tally.bytes)
        tally.count += list[at].count;
    else if (tally_bytes(tally) <= tally_bytes(list[at]))
        return;
    for (; at > 0 && tally_bytes(list[at - 1]) < tally_bytes(tally); at--)
        list[at] = list[at - 1];
    list[at] = tally;
}
