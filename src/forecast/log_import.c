#include "forecast/log_import.h"

#include <stdlib.h>
#include <string.h>

#include "diagnose/grouping.h"

/* Reading or writing less of a log's bytes, as for an input file, makes no job of its own. */
static const double MIN_SHARE = 0.05;

struct import_reading {
    struct log_import *import;
    const char *path;
    struct job_profile profile;
    const struct mount *mount;
    double bytes[2]; /* by operation */
    struct traced_file {
        bool counts; /* it is on the file system that is traced */
        bool has_mpiio;
        bool is_traced[2]; /* by operation: a request was taken from it */
    } * files;
    size_t left_out;
    uint32_t targets[MAX_JOB_TARGETS];
};

static bool is_counted(const struct import_reading *r, const struct log_file *file)
{
    const char *name = log_file_name(r->profile.log, file);
    return r->import->directory ? path_prefix_length(r->import->directory, name) > 0
                                : log_mount_of(r->profile.log, name) == r->mount && *name != '<';
}

/* The same bytes pass through MPI-IO and then POSIX, and the former is what the program asked. */
static bool is_taken(const struct import_reading *r, const struct log_request *request)
{
    return r->files[request->file].counts && request->is_mpiio == r->files[request->file].has_mpiio;
}

static scast_status scan_requests(struct import_reading *r, scast_error *err)
{
    const struct darshan_log *log = r->profile.log;
    if (log->request_count == 0 || r->profile.group_count == 0)
        return FAIL(err, SCAST_EINPUT, "it has no trace; run the job with DXT_ENABLE_IO_TRACE=1");
    if (log->modules[MODULE_DXT_POSIX].partial || log->modules[MODULE_DXT_MPIIO].partial)
        return FAIL(
            err, SCAST_EINPUT,
            "its trace ran out of room, so the job would seem to stop; raise DARSHAN_MODMEM");
    r->files = ARENA_NEW(&r->profile.arena, struct traced_file, log->file_count);
    TRY_MEMORY(r->files, err);
    r->mount = r->profile.groups[0].mount;
    for (size_t f = 0; f < log->file_count; f++)
        r->files[f].counts = is_counted(r, &log->files[f]);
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
                    r->import->directory ? "below --dir" : "on its main file system");
    return SCAST_OK;
}

static scast_status read_settings(struct io_job *io, struct import_reading *r, bool is_read,
                                  scast_error *err)
{
    const struct darshan_log *log = r->profile.log;
    io->setting[JOB_OPERATION] = is_read;
    io->setting[JOB_PROCS] = log->procs;
    io->setting[JOB_NODES] = r->profile.nodes;
    for (size_t i = 0; i < log->stripe_count; i++)
        if (r->files[log->stripes[i].file].is_traced[is_read])
            TRY(io_job_add_target(io, r->targets, log->stripes[i].target, err));
    /* The largest group comes last, so it decides. */
    for (size_t i = r->profile.group_count; i-- > 0;) {
        const struct file_group *group = &r->profile.groups[i];
        if (group->pattern.value[FEATURE_OPERATION] != is_read || !is_counted(r, group->largest))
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

static void add_other_settings(struct io_job *io, const struct import_reading *r)
{
    const struct trace *settings = r->import->settings;
    struct phrase id = phrase_of("%lld", (long long)r->profile.log->job);
    const char *file = file_base_name(r->path);
    const struct io_job *listed = NULL;
    for (size_t j = 0; settings && j < settings->job_count; j++) {
        const char *name = settings->jobs[j].name;
        bool is_file = strncmp(name, file, strlen(name)) == 0 &&
                       (!file[strlen(name)] || strcmp(file + strlen(name), ".darshan") == 0);
        if (is_file || (!listed && strcmp(name, id.text) == 0))
            listed = &settings->jobs[j].io;
    }
    if (settings && !listed)
        note(r->import->notes, NOTE_WARNING,
             "%s: --settings has no row for job %s, or for this name", shown(r->path).text,
             id.text);
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++) {
        double given = listed && s != JOB_OPERATION ? listed->setting[s] : NAN;
        if (!is_known(io->setting[s]))
            io->setting[s] = is_known(given) ? given : r->import->defaults.setting[s];
        else if (is_known(given) && given != io->setting[s])
            note(r->import->notes, NOTE_WARNING,
                 "%s: the log's %s of %s stands, not the %s of --settings", shown(r->path).text,
                 job_setting_name(s), job_setting_shown(s, io->setting[s]).text,
                 job_setting_shown(s, given).text);
    }
    if (listed && listed->target_count > 0 && io->target_count == 0) {
        io->target_count = listed->target_count;
        io->targets = listed->targets;
    }
}

/* The job's id, and a number after it where the id comes again. */
static const char *name_job(struct log_import *import, int64_t id)
{
    for (size_t known = import->names.count, n = 1;; n++) {
        char name[NAME_SIZE] = "";
        uint32_t number;
        text_append(name, sizeof name, "%llu%s", (unsigned long long)id,
                    n > 1 ? phrase_of("_%zu", n).text : "");
        if (!keyset_add(&import->names, name, &number))
            return NULL;
        if (number == known)
            return arena_text(&import->arena, name);
    }
}

static scast_status add_job(struct import_reading *r, bool is_read, scast_error *err)
{
    struct log_import *import = r->import;
    const struct darshan_log *log = r->profile.log;
    struct io_job io = io_job_blank();
    TRY(read_settings(&io, r, is_read, err));
    add_other_settings(&io, r);
    if (io_job_finish(&io, 0, NULL) != SCAST_OK)
        return FAIL(err, SCAST_EINPUT,
                    "it shows no layout; give one with --settings FILE or --set stripe_count=N");
    double origin = log->start + (is_known(log->start_fraction) ? log->start_fraction : 0.5);
    TRY(trace_check_times(origin, origin, err));
    if (io.target_count > 0)
        io.targets = arena_copy(&import->arena, io.targets, io.target_count, sizeof *io.targets);
    const char *name = name_job(import, log->job);
    if (!name || import->arena.failed ||
        !array_reserve(&import->jobs, &import->capacity, import->count + 1, sizeof *import->jobs))
        return FAIL_MEMORY(err);
    struct imported_job *job = &import->jobs[import->count++];
    *job = (struct imported_job){.job = {.name = name, .io = io}};
    for (const struct log_request *q = log->requests; q < log->requests + log->request_count; q++) {
        if (q->is_read != is_read || !is_taken(r, q))
            continue;
        struct transfer_row row = {
            .start = origin + q->start, .end = origin + q->end, .bytes = q->bytes, .rank = q->rank};
        if (trace_check_request(q->start, q->end, (double)q->bytes, NULL) == SCAST_OK)
            TRY(transfer_rows_add(&job->rows, row, err));
        else
            r->left_out++;
    }
    traced_job_span(&job->job, &job->rows);
    import->requests += job->rows.count;
    return SCAST_OK;
}

static scast_status read_log(struct import_reading *r, scast_error *err)
{
    struct log_import *import = r->import;
    struct log_options options = {.trace_budget = UINT64_MAX, .keeps_requests = true};
    TRY(profile_load(&r->profile, r->path, import->hints, options, err));
    TRY(scan_requests(r, err));
    const char *mount = r->mount ? r->mount->path : "an unknown mount";
    if (!import->mount && !(import->mount = arena_text(&import->arena, mount)))
        return FAIL_MEMORY(err);
    if (!import->directory && strcmp(mount, import->mount) != 0)
        return FAIL(err, SCAST_EINVAL,
                    "its data is on %s, and an earlier log's on %s; choose one file system with "
                    "--dir PATH",
                    mount, import->mount);
    for (size_t operation = 0; operation < 2; operation++)
        if (r->bytes[operation] >= MIN_SHARE * (r->bytes[0] + r->bytes[1]))
            TRY(add_job(r, operation == OPERATION_READ, err));
    import->logs++;
    import->coarse_logs += !is_known(r->profile.log->start_fraction);
    if (r->left_out > 0)
        note(import->notes, NOTE_WARNING,
             "%s: left out %zu request%s with impossible times or sizes", shown(r->path).text,
             r->left_out, plural(r->left_out));
    return SCAST_OK;
}

scast_status log_import_add(struct log_import *import, const char *path, scast_error *err)
{
    import->names.key_size = NAME_SIZE;
    struct import_reading reading = {.import = import, .path = path};
    scast_error why;
    scast_status status = read_log(&reading, &why);
    profile_free(&reading.profile);
    if (status == SCAST_ENOMEM || status == SCAST_EINVAL)
        return FAIL(err, status == SCAST_EINVAL ? SCAST_EINPUT : status, "%s: %s", shown(path).text,
                    why.text);
    if (status != SCAST_OK)
        note(import->notes, NOTE_WARNING, "%s: skipped: %s", shown(path).text, why.text);
    import->skipped += status != SCAST_OK;
    return import->requests <= MAX_TRACE_REQUESTS
               ? SCAST_OK
               : FAIL(err, SCAST_ELIMIT, "more than the limit of %d requests", MAX_TRACE_REQUESTS);
}

static int compare_starts(const void *left, const void *right)
{
    const struct traced_job *a = left;
    const struct traced_job *b = right;
    return a->start != b->start ? (a->start < b->start ? -1 : 1) : strverscmp(a->name, b->name);
}

scast_status log_import_write(struct trace_text *out, struct log_import *import, scast_error *err)
{
    if (import->count == 0)
        return FAIL(err, SCAST_EINPUT, "no log has a trace that can serve");
    qsort(import->jobs, import->count, sizeof *import->jobs, compare_starts);
    trace_text_add_headers(out);
    for (size_t first = 0, next = 0; first < import->count; first = next) {
        struct phrase name = phrase_of("%zu", ++import->experiments);
        for (double end = -INFINITY;
             next == first || (next < import->count && import->jobs[next].job.start < end);
             next++) {
            struct traced_job job = import->jobs[next].job;
            job.experiment = name.text;
            end = larger(end, job.end);
            trace_text_add_job(out, &job, &import->jobs[next].rows, import->jobs[first].job.start);
        }
        import->overlapping_jobs += next - first > 1 ? next - first : 0;
    }
    if (import->coarse_logs > 0)
        note(import->notes, NOTE_WARNING,
             "%zu of %zu logs give their start in whole seconds, so jobs may be a second off one "
             "another; train with a --step of 2 s or more",
             import->coarse_logs, import->logs);
    if (import->overlapping_jobs == 0)
        note(import->notes, NOTE_WARNING, "no two jobs overlap, so nothing shows how they share");
    return out->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

void log_import_free(struct log_import *import)
{
    for (size_t i = 0; i < import->count; i++)
        free(import->jobs[i].rows.list);
    free(import->jobs);
    keyset_free(&import->names);
    arena_free(&import->arena);
}
