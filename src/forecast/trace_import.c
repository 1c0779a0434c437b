#include "forecast/trace_import.h"

#include <stdlib.h>
#include <string.h>

static const double MIN_SHARE = 0.05;

/* A name leaves room for a number after it. */
enum { MAX_ID_BYTES = NAME_SIZE - 10 };

bool operation_matters(const double bytes[2], size_t operation)
{
    return bytes[operation] >= MIN_SHARE * (bytes[0] + bytes[1]);
}

double main_operation(const double bytes[2])
{
    return !operation_matters(bytes, OPERATION_READ)    ? OPERATION_WRITE
           : !operation_matters(bytes, OPERATION_WRITE) ? OPERATION_READ
                                                        : JOB_READS_AND_WRITES;
}

static const struct io_job *find_listed(const struct trace *settings, const char *id,
                                        const char *path)
{
    const char *file = path ? file_base_name(path) : "";
    const struct io_job *listed = NULL;
    for (size_t j = 0; settings && j < settings->job_count; j++) {
        const char *name = settings->jobs[j].name;
        bool is_file = strncmp(name, file, strlen(name)) == 0 &&
                       (!file[strlen(name)] || strcmp(file + strlen(name), ".darshan") == 0);
        if (is_file || (!listed && strcmp(name, id) == 0))
            listed = &settings->jobs[j].io;
    }
    return listed;
}

static void add_other_settings(struct io_job *io, struct trace_import *import, const char *id,
                               const char *path)
{
    const struct io_job *listed = find_listed(import->settings, id, path);
    if (import->settings && !listed && path)
        note(import->notes, NOTE_WARNING, "%s: --settings has no row for job %s, or for this name",
             shown(path).text, id);
    import->unlisted += import->settings && !listed && !path;
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++) {
        double given = listed && s != JOB_OPERATION ? listed->setting[s] : NAN;
        if (!is_known(io->setting[s]))
            io->setting[s] = is_known(given) ? given : import->defaults.setting[s];
        else if (is_known(given) && given != io->setting[s])
            note(import->notes, NOTE_WARNING,
                 "%s: the %s's %s of %s stands, not the %s of --settings",
                 shown(path ? path : id).text, path ? "log" : "source", job_setting_name(s),
                 job_setting_shown(s, io->setting[s]).text, job_setting_shown(s, given).text);
    }
    if (listed && listed->target_count > 0 && io->target_count == 0) {
        io->target_count = listed->target_count;
        io->targets = listed->targets;
    }
    if (listed && *listed->application)
        io_job_set_application(io, listed->application);
}

/* The job's id, and a number after it where the id comes again. */
static const char *name_job(struct trace_import *import, const char *id)
{
    char stem[MAX_ID_BYTES + 1] = "";
    text_append(stem, sizeof stem, "%s", trace_name_of(id).text);
    text_make_printable(stem);
    import->names.key_size = NAME_SIZE;
    for (size_t known = import->names.count, n = 1;; n++) {
        char name[NAME_SIZE] = "";
        uint32_t number;
        text_append(name, sizeof name, "%s%s", stem, n > 1 ? phrase_of("_%zu", n).text : "");
        if (!keyset_add(&import->names, name, &number))
            return NULL;
        if (number == known)
            return arena_text(&import->arena, name);
    }
}

scast_status trace_import_add(struct imported_job **out, struct trace_import *import,
                              const char *id, const char *path, struct io_job io, scast_error *err)
{
    if (import->count == MAX_TRACE_JOBS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d jobs", MAX_TRACE_JOBS);
    add_other_settings(&io, import, id, path);
    if (io.setting[JOB_STRIPE_COUNT] < 0) /* all targets, of which the number is not known */
        io.setting[JOB_STRIPE_COUNT] = NAN;
    if (io.target_count > 0)
        io.targets = arena_copy(&import->arena, io.targets, io.target_count, sizeof *io.targets);
    const char *name = name_job(import, id);
    if (!name || import->arena.failed ||
        !array_reserve(&import->jobs, &import->capacity, import->count + 1, sizeof *import->jobs))
        return FAIL_MEMORY(err);
    *out = &import->jobs[import->count++];
    **out = (struct imported_job){.job = {.name = name, .io = io}, .filesystem = ""};
    return SCAST_OK;
}

scast_status trace_import_add_row(struct trace_import *import, struct imported_job *job,
                                  struct transfer_row row, scast_error *err)
{
    if (import->requests++ >= MAX_TRACE_REQUESTS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d requests", MAX_TRACE_REQUESTS);
    return transfer_rows_add(&job->rows, row, err);
}

static int by_filesystem_and_start(const void *left, const void *right)
{
    const struct imported_job *a = left;
    const struct imported_job *b = right;
    int order = strcmp(a->filesystem, b->filesystem);
    if (order == 0)
        order = (a->job.start > b->job.start) - (a->job.start < b->job.start);
    return order ? order : strverscmp(a->job.name, b->job.name);
}

/* Whether the job belongs to the experiment that began with `first` and lasts until `end`. */
static bool joins(const struct imported_job *job, const struct imported_job *first, double end)
{
    return job == first ||
           (job->job.start < end && strcmp(job->filesystem, first->filesystem) == 0);
}

scast_status trace_import_write(struct trace_text *out, struct trace_import *import,
                                scast_error *err)
{
    if (import->count == 0)
        return FAIL(err, SCAST_EINPUT, "no file shows when a job moved its data");
    qsort(import->jobs, import->count, sizeof *import->jobs, by_filesystem_and_start);
    out->is_imported = true;
    trace_text_add_headers(out);
    for (size_t first = 0, next = 0; first < import->count; first = next) {
        struct phrase name = phrase_of("%zu", ++import->experiments);
        for (double end = -INFINITY;
             next < import->count && joins(&import->jobs[next], &import->jobs[first], end);
             next++) {
            struct traced_job job = import->jobs[next].job;
            job.experiment = name.text;
            end = larger(end, job.end);
            import->resolution = larger(import->resolution, job.resolution);
            trace_text_add_job(out, &job, &import->jobs[next].rows, import->jobs[first].job.start);
        }
        import->overlapping_jobs += next - first > 1 ? next - first : 0;
    }
    if (import->unlisted > 0)
        note(import->notes, NOTE_WARNING, "--settings has no row for %zu of %zu jobs",
             import->unlisted, import->count);
    if (import->overlapping_jobs == 0)
        note(import->notes, NOTE_WARNING, "no two jobs overlap, so nothing shows how they share");
    return out->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

void trace_import_free(struct trace_import *import)
{
    for (size_t i = 0; i < import->count; i++)
        free(import->jobs[i].rows.list);
    free(import->jobs);
    keyset_free(&import->names);
    arena_free(&import->arena);
}
