#include "darshan/darshan.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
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
    for (size_t i = 0; i < log->warning_count; i++)
        if (strcmp(log->warnings[i].text, warning.text) == 0)
            return;
    if (log->warning_count < MAX_LOG_WARNINGS)
        log->warnings[log->warning_count++] = warning;
}

scast_status log_name_in_error(scast_status status, const char *path, scast_error *err)
{
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(file_base_name(path)).text);
    return status;
}

scast_status darshan_load(struct darshan_log **out, const char *path, struct log_options options,
                          scast_error *err)
{
    *out = NULL;
    struct log_reader r;
    scast_status status = log_reader_begin(&r, options, err);
    if (status == SCAST_OK)
        status = log_open(&r, path, err);
    if (status == SCAST_OK)
        status = log_read_modules(&r, err);
    log_reader_end(&r, status == SCAST_OK ? out : NULL);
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

bool darshan_may_be_at(const char *path, const struct log_keepers *keepers)
{
    const char *mark = strstr(file_base_name(path), ".darshan");
    if (mark && word_in(mark, ".darshan .darshan.gz .darshan.bz2 .darshan_partial"))
        return true;
    char start[16];
    int fd = keepers ? open_log_file(path, keepers) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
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

void flow_extend(struct access_stats *flow, double start, double end)
{
    if (!(end > 0 && end < 1e30))
        return;
    start = smaller(start, end);
    flow->start = (float)(flow->end > 0 ? smaller(flow->start, start) : start);
    flow->end = (float)larger(flow->end, end);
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
