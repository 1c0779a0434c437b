#include "forecast/log_import.h"

#include <stdlib.h>
#include <string.h>

#include "diagnose/grouping.h"

/* A heat map names no files, so it serves only if this share of the bytes is of files that count.
 */
static const double MIN_COUNTED_SHARE = 0.8;

/* What the logs so far have shown. */
struct logs_seen {
    const char *mount; /* of the first */
    const char *other; /* the first that differs from it; or NULL */
    size_t in_whole_seconds;
};

struct import_reading {
    struct trace_import *import;
    const struct log_import_options *options;
    const char *path;
    struct job_profile profile;
    const struct mount *mount;
    const char *filesystem; /* as in an imported job */
    double origin;          /* of the log's times, since 1970 */
    double bytes[2];        /* by operation */
    struct traced_file {
        bool counts; /* it is on the file system that is traced */
        bool has_mpiio;
        bool is_traced[2]; /* by operation: bytes were taken from it */
    } * files;
    size_t left_out;
    uint32_t targets[MAX_JOB_TARGETS];
};

static bool is_counted(const struct import_reading *r, const struct log_file *file)
{
    const char *name = log_file_name(r->profile.log, file);
    return r->options->directory ? path_prefix_length(r->options->directory, name) > 0
                                 : log_mount_of(r->profile.log, name) == r->mount && *name != '<';
}

/* The same bytes pass through MPI-IO and then POSIX, and the former is what the program asked. */
static bool is_taken(const struct import_reading *r, const struct log_request *request)
{
    return r->files[request->file].counts && request->is_mpiio == r->files[request->file].has_mpiio;
}

static bool has_whole_trace(const struct darshan_log *log)
{
    return log->request_count > 0 && !log->modules[MODULE_DXT_POSIX].partial &&
           !log->modules[MODULE_DXT_MPIIO].partial;
}

static scast_status scan_requests(struct import_reading *r, scast_error *err)
{
    const struct darshan_log *log = r->profile.log;
    for (size_t i = 0; i < log->request_count; i++)
        r->files[log->requests[i].file].has_mpiio |= log->requests[i].is_mpiio;
    for (const struct log_request *q = log->requests; q < log->requests + log->request_count; q++)
        if (is_taken(r, q) &&
            trace_check_request(q->start, q->end, (double)q->bytes, NULL) == SCAST_OK) {
            r->bytes[q->is_read] += (double)q->bytes;
            r->files[q->file].is_traced[q->is_read] = true;
        }
    if (r->bytes[0] + r->bytes[1] == 0)
        return FAIL(err, SCAST_EINPUT, "its trace has no data of files %s",
                    r->options->directory ? "below --dir" : "on its main file system");
    return SCAST_OK;
}

/* MPI-IO's bytes are among those of POSIX, unless the log has none of those. */
static double bytes_in_bin(const struct heat_map *heat, size_t operation, size_t bin)
{
    enum module level = heat->bytes[MODULE_POSIX][operation] ? MODULE_POSIX : MODULE_MPIIO;
    double bytes = 0;
    for (size_t band = 0; band < heat->bands; band++)
        bytes += heat_bytes(heat, level, operation, band, bin) +
                 heat_bytes(heat, MODULE_STDIO, operation, band, bin);
    return bytes;
}

static scast_status scan_heat_map(struct import_reading *r, scast_error *err)
{
    const struct darshan_log *log = r->profile.log;
    for (size_t operation = 0; operation < 2; operation++)
        for (size_t bin = 0; bin < log->heat.bins; bin++)
            r->bytes[operation] += bytes_in_bin(&log->heat, operation, bin);
    if (r->bytes[0] + r->bytes[1] == 0 || log->modules[MODULE_HEATMAP].partial)
        return log->request_count > 0 || log->modules[MODULE_HEATMAP].partial
                   ? FAIL(err, SCAST_EINPUT,
                          "its trace ran out of room, so the job would seem to stop; raise "
                          "DARSHAN_MODMEM")
                   : FAIL(err, SCAST_EINPUT,
                          "it has neither a heat map nor a trace; use Darshan 3.4 or later, or run "
                          "the job with DXT_ENABLE_IO_TRACE=1");
    double counted = 0;
    for (const struct file_group *g = r->profile.groups;
         g < r->profile.groups + r->profile.group_count; g++) {
        counted += is_counted(r, g->largest) ? group_bytes(g) : 0;
        for (size_t f = 0; f < g->files; f++) {
            struct traced_file *file = &r->files[g->uses[f]->file - log->files];
            file->is_traced[g->pattern.value[FEATURE_OPERATION] == OPERATION_READ] = file->counts;
        }
    }
    if (counted < MIN_COUNTED_SHARE * r->profile.bytes)
        return FAIL(err, SCAST_EINPUT,
                    "its heat map names no files, and only %.0f%% of its data is %s",
                    100 * counted / r->profile.bytes,
                    r->options->directory ? "below --dir" : "on its main file system");
    TRY(trace_check_request(
        0, larger(log->heat.bin_seconds * (double)log->heat.bins, log->run_seconds),
        r->bytes[0] + r->bytes[1], err));
    return SCAST_OK;
}

static scast_status read_settings(struct io_job *io, struct import_reading *r, scast_error *err)
{
    const struct darshan_log *log = r->profile.log;
    double operation = io->setting[JOB_OPERATION];
    io->setting[JOB_PROCS] = log->procs;
    io->setting[JOB_NODES] = r->profile.nodes;
    io_job_set_application(io, r->profile.program.text);
    for (size_t i = 0; i < log->stripe_count; i++) {
        const bool *is_traced = r->files[log->stripes[i].file].is_traced;
        if ((is_traced[OPERATION_WRITE] && operation != OPERATION_READ) ||
            (is_traced[OPERATION_READ] && operation != OPERATION_WRITE))
            TRY(io_job_add_target(io, r->targets, log->stripes[i].target, err));
    }
    /* The largest group comes last, so it decides. */
    for (size_t i = r->profile.group_count; i-- > 0;) {
        const struct file_group *group = &r->profile.groups[i];
        if ((operation != JOB_READS_AND_WRITES &&
             group->pattern.value[FEATURE_OPERATION] != operation) ||
            !is_counted(r, group->largest))
            continue;
        TRY(io_job_set(io, JOB_API, api_name(group->api), err));
        struct striping striping = group_striping(group);
        (void)io_job_set_number(io, JOB_REQSIZE, group->pattern.value[FEATURE_REQSIZE], NULL);
        (void)io_job_set_number(io, JOB_STRIPE_COUNT, striping.count, NULL);
        (void)io_job_set_number(io, JOB_STRIPE_SIZE, (double)striping.stripe_size, NULL);
    }
    if (io->target_count > 0) /* many files together are striped over all of their targets */
        io->setting[JOB_STRIPE_COUNT] = (double)io->target_count;
    return SCAST_OK;
}

static scast_status add_job(struct imported_job **out, struct import_reading *r, double operation,
                            scast_error *err)
{
    struct io_job io = io_job_blank();
    io.setting[JOB_OPERATION] = operation;
    TRY(read_settings(&io, r, err));
    TRY(trace_import_add(out, r->import,
                         phrase_of("%llu", (unsigned long long)r->profile.log->job).text, r->path,
                         io, err));
    (*out)->filesystem = r->filesystem;
    return SCAST_OK;
}

static scast_status take_requests(struct import_reading *r, bool is_read, scast_error *err)
{
    const struct darshan_log *log = r->profile.log;
    struct imported_job *job;
    TRY(add_job(&job, r, is_read, err));
    for (const struct log_request *q = log->requests; q < log->requests + log->request_count; q++) {
        if (q->is_read != is_read || !is_taken(r, q))
            continue;
        struct transfer_row row = {.start = r->origin + q->start,
                                   .end = r->origin + q->end,
                                   .bytes = q->bytes,
                                   .rank = q->rank};
        if (trace_check_request(q->start, q->end, (double)q->bytes, NULL) == SCAST_OK)
            TRY(trace_import_add_row(r->import, job, row, err));
        else
            r->left_out++;
    }
    traced_job_span(&job->job, &job->rows);
    return SCAST_OK;
}

/* A bin becomes a request, so no forecast sees any of its bytes before its end. */
static scast_status take_heat_map(struct import_reading *r, scast_error *err)
{
    const struct darshan_log *log = r->profile.log;
    const struct heat_map *heat = &log->heat;
    struct imported_job *job;
    TRY(add_job(&job, r, main_operation(r->bytes), err));
    double end = is_known(log->run_seconds) ? log->run_seconds : 0;
    for (size_t bin = 0; bin < heat->bins; bin++) {
        double bytes = round(bytes_in_bin(heat, 0, bin) + bytes_in_bin(heat, 1, bin));
        double from = (double)bin * heat->bin_seconds;
        double to = from + heat->bin_seconds;
        if (bytes == 0)
            continue;
        to = log->run_seconds > from ? smaller(to, log->run_seconds) : to;
        end = larger(end, to);
        TRY(trace_import_add_row(r->import, job,
                                 (struct transfer_row){.start = r->origin + from,
                                                       .end = r->origin + to,
                                                       .bytes = (uint64_t)bytes},
                                 err));
    }
    job->job.start = r->origin;
    job->job.end = r->origin + end;
    job->job.resolution = heat->bin_seconds;
    return SCAST_OK;
}

/* A failure here skips the job. */
static scast_status scan_log(struct import_reading *r, struct job_logs logs, scast_error *err)
{
    struct log_options options = {
        .trace_budget = UINT64_MAX, .keeps_requests = true, .keeps_heat = true};
    TRY(profile_load_job(&r->profile, logs, r->options->hints, options, err));
    const struct darshan_log *log = r->profile.log;
    if (r->profile.group_count == 0)
        return FAIL(err, SCAST_EINPUT, "it shows no file with data");
    r->origin = log->start + (is_known(log->start_fraction) ? log->start_fraction : 0.5);
    TRY(trace_check_times(r->origin, r->origin, err));
    r->files = ARENA_NEW(&r->profile.arena, struct traced_file, log->file_count);
    TRY_MEMORY(r->files, err);
    r->mount = r->profile.groups[0].mount;
    for (size_t f = 0; f < log->file_count; f++)
        r->files[f].counts = is_counted(r, &log->files[f]);
    return has_whole_trace(log) ? scan_requests(r, err) : scan_heat_map(r, err);
}

static scast_status take_log(struct import_reading *r, struct logs_seen *seen, scast_error *err)
{
    struct trace_import *import = r->import;
    const struct darshan_log *log = r->profile.log;
    const char *mount = r->mount ? r->mount->path : "an unknown mount";
    r->filesystem = r->options->directory ? "" : arena_text(&import->arena, mount);
    TRY_MEMORY(r->filesystem, err);
    if (!seen->mount)
        seen->mount = r->filesystem;
    if (!seen->other && strcmp(r->filesystem, seen->mount) != 0)
        seen->other = r->filesystem;
    if (!has_whole_trace(log))
        TRY(take_heat_map(r, err));
    for (size_t operation = 0; operation < 2 && has_whole_trace(log); operation++)
        if (operation_matters(r->bytes, operation))
            TRY(take_requests(r, operation == OPERATION_READ, err));
    import->logs += log->log_count;
    seen->in_whole_seconds += is_known(log->start_fraction) ? 0 : log->log_count;
    if (r->left_out > 0)
        note(import->notes, NOTE_WARNING,
             "%s: left out %zu request%s with impossible times or sizes", shown(r->path).text,
             r->left_out, plural(r->left_out));
    return SCAST_OK;
}

static scast_status skip(struct trace_import *import, const char *path, size_t logs,
                         scast_status status, const scast_error *why, scast_error *err)
{
    if (status == SCAST_ENOMEM)
        return FAIL_MEMORY(err);
    note(import->notes, NOTE_WARNING, "%s: skipped: %s", shown(path).text, why->text);
    import->skipped += logs;
    return SCAST_OK;
}

static scast_status import_job(struct trace_import *import, struct logs_seen *seen,
                               struct job_logs logs, const struct log_import_options *options,
                               scast_error *err)
{
    struct import_reading r = {.import = import, .options = options, .path = logs.marks->path};
    scast_error why;
    scast_status status = scan_log(&r, logs, &why);
    if (status != SCAST_OK)
        status = skip(import, r.path, logs.count, status, &why, err);
    else if ((status = take_log(&r, seen, err)) != SCAST_OK)
        error_prefix(err, "%s: ", shown(r.path).text);
    profile_free(&r.profile);
    return status;
}

scast_status logs_import(struct trace_import *import, const struct log_paths *logs,
                         const struct log_import_options *options, scast_error *err)
{
    struct log_mark *marks = ARENA_NEW(&import->arena, struct log_mark, logs->count);
    TRY_MEMORY(marks, err);
    size_t count = 0;
    for (size_t i = 0; i < logs->count; i++) {
        scast_error why;
        scast_status status = log_mark_read(&marks[count], logs->list[i], NULL, &why);
        if (status == SCAST_OK)
            marks[count++].path = logs->list[i];
        else
            TRY(skip(import, logs->list[i], 1, status, &why, err));
    }
    log_marks_sort(marks, count);
    struct logs_seen seen = {0};
    for (size_t at = 0; at < count;) {
        struct job_logs job = first_job(marks + at, count - at);
        TRY(import_job(import, &seen, job, options, err));
        at += job.count;
        options->on_progress(options->context, at < count ? at : SIZE_MAX);
    }
    if (seen.other)
        note(import->notes, NOTE_WARNING,
             "the logs are of several file systems, such as %s and %s, whose jobs are kept in "
             "separate experiments. A forecaster is best trained on one: choose it with --dir",
             shown(seen.mount).text, shown(seen.other).text);
    if (seen.in_whole_seconds > 0)
        note(import->notes, NOTE_WARNING,
             "%zu of %zu logs give their start in whole seconds, so jobs may be a second off one "
             "another; train with a --step of 2 s or more",
             seen.in_whole_seconds, import->logs);
    return SCAST_OK;
}
