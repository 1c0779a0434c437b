#include "forecast/dump_import.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/walk.h"
#include "forecast/job_series.h"
#include "table/dates.h"

static const double CALL_BIN_SECONDS = 1;

/* Dumps of one target that are closer than this were copied, and have lost their times. */
static const double MIN_DUMP_GAP = 0.5;

enum dump_kind { KIND_POLL, KIND_ANSWER, KIND_CALLS };

enum { BOTH_OPERATIONS = 3 };

struct dump_file {
    const char *path;
    enum dump_kind kind;
    double time;         /* of an answer's first sample, or else when the dump was made */
    unsigned operations; /* a bit for each of which it has a job's bytes */
};

/* What has been read of one target, or of one stream of calls. */
struct feed_progress {
    double before, now;           /* the times of its last two readings; NAN at first */
    const struct dump_file *file; /* that last showed it */
    uint64_t position;
};

struct dump_importer {
    struct trace_import *import;
    const struct dump_import_options *options;
    struct dump_file *files;
    size_t count, capacity;
    struct job_series series;

    /* Of one pass over the files. */
    struct meter *meter;
    unsigned operations;
    const struct dump_file *file;
    double poll_time; /* NAN between polls */
    struct text_set names;
    struct feed_progress *progress; /* by the names' numbers */
    size_t progress_count, progress_capacity;
};

static scast_status survey_sample(void *context, const struct sample *sample, scast_error *err)
{
    (void)err;
    struct dump_file *file = context;
    file->time = fmin(file->time, sample->time);
    for (unsigned operation = 0; operation < 2 && sample->job_id; operation++)
        file->operations |= (unsigned)sample->has_bytes[operation] << operation;
    return SCAST_OK;
}

/* At its start as in a recording, or anywhere as `date +%s` prints it; or NAN. */
static double time_in_name(const char *path)
{
    const char *name = file_base_name(path);
    struct phrase start = phrase_of("%.*s", (int)strcspn(name, "._"), name);
    double date = strchr(start.text, ':') ? date_parse(start.text, &(struct date_order){0}) : NAN;
    if (date > 0)
        return date;
    for (const char *at = name; *at;) {
        size_t digits = strspn(at, "0123456789");
        /* Ten digits that begin with 20 are more likely a date with its hour. */
        if (digits == 10 && *at == '1')
            return (double)strtoll(at, NULL, 10);
        at += size_max(digits, 1);
    }
    return NAN;
}

static scast_status survey_file(struct dump_importer *d, const char *path, scast_error *err)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return FAIL_ERRNO(err, errno, "cannot read it");
    if (!S_ISREG(about.st_mode))
        return FAIL(err, SCAST_EINPUT, "it is read twice, so save it as a file first");
    struct dump_file file = {.path = arena_text(&d->import->arena, path), .time = NAN};
    struct dump_facts facts;
    TRY(dump_read(
        &facts, &(struct dump_source){.path = path},
        &(struct dump_request){.take = survey_sample, .context = &file, .needs_names = true}, err));
    if (facts.damaged_lines > 0)
        note(d->import->notes, NOTE_WARNING, "%s: left out %zu damaged line%s, from line %zu on",
             shown(path).text, facts.damaged_lines, plural(facts.damaged_lines),
             facts.first_damaged_line);
    if (facts.samples == 0)
        return SCAST_OK;
    file.kind = facts.form == DUMP_PROMETHEUS_ANSWER                                ? KIND_ANSWER
                : facts.form == DUMP_LDMS_MESSAGES || facts.form == DUMP_LDMS_STORE ? KIND_CALLS
                                                                                    : KIND_POLL;
    if (file.kind == KIND_POLL)
        file.time = time_in_name(path);
    if (!is_known(file.time))
        file.time = (double)about.st_mtim.tv_sec + 1e-9 * (double)about.st_mtim.tv_nsec;
    TRY_MEMORY(file.path && array_reserve(&d->files, &d->capacity, d->count + 1, sizeof file), err);
    d->files[d->count++] = file;
    return SCAST_OK;
}

static scast_status survey_in_folder(void *context, const char *path, const char *trouble,
                                     scast_error *err)
{
    struct dump_importer *d = context;
    scast_error why;
    scast_status status =
        trouble ? FAIL(&why, SCAST_EIO, "%s", trouble) : survey_file(d, path, &why);
    if (status == SCAST_ENOMEM)
        return FAIL_MEMORY(err);
    if (status != SCAST_OK)
        note(d->import->notes, NOTE_WARNING, "%s: skipped: %s", shown(path).text, why.text);
    d->import->skipped += status != SCAST_OK;
    return SCAST_OK;
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(((const struct dump_file *)left)->path,
                      ((const struct dump_file *)right)->path);
}

static int by_time(const void *left, const void *right)
{
    double a = ((const struct dump_file *)left)->time;
    double b = ((const struct dump_file *)right)->time;
    return a != b ? (a > b) - (a < b) : by_name(left, right);
}

static scast_status order_files(struct dump_importer *d, scast_error *err)
{
    unsigned operations = 0;
    for (const struct dump_file *f = d->files; f < d->files + d->count; f++) {
        operations |= f->operations;
        if (f->kind != d->files->kind)
            return FAIL(
                err, SCAST_EINPUT,
                "%s and %s are of two sources, which may show the same bytes; import them apart",
                shown(d->files->path).text, shown(f->path).text);
    }
    if (operations == 0)
        return FAIL(
            err, SCAST_EINPUT,
            "the dumps show no job's bytes; Lustre has them in job_stats once jobid_var is set");
    bool is_spaced = d->files->kind == KIND_POLL && d->options->interval > 0;
    qsort(d->files, d->count, sizeof *d->files, is_spaced ? by_name : by_time);
    for (size_t i = 1; i < d->count && is_spaced; i++)
        d->files[i].time = d->files->time + (double)i * d->options->interval;
    return SCAST_OK;
}

/* NULL without memory. */
static struct feed_progress *progress_of(struct dump_importer *d, const char *name)
{
    uint32_t number;
    if (!text_set_add(&d->names, name, &number) ||
        !array_reserve(&d->progress, &d->progress_capacity, (size_t)number + 1,
                       sizeof *d->progress))
        return NULL;
    while (d->progress_count <= number)
        d->progress[d->progress_count++] = (struct feed_progress){.before = NAN, .now = NAN};
    return &d->progress[number];
}

/* A call has its own time, and so needs no polls. A stream that was saved twice counts once. */
static scast_status take_call(void *context, const struct sample *call, scast_error *err)
{
    struct dump_importer *d = context;
    struct feed_progress *stream = progress_of(d, call->origin);
    TRY_MEMORY(stream, err);
    if (call->position <= stream->position || !(call->bytes[0] || call->bytes[1]))
        return SCAST_OK;
    stream->position = call->position;
    if (!(call->time > 0))
        return FAIL(err, SCAST_EINPUT, "a call of job %s has no timestamp",
                    shown(call->job_id).text);
    double seconds = d->options->interval > 0 ? d->options->interval : CALL_BIN_SECONDS;
    double bin = floor(call->time / seconds);
    struct series_entry entry = {.job_id = call->job_id,
                                 .start = bin * seconds,
                                 .end = (bin + 1) * seconds,
                                 .bytes = {(double)call->bytes[0], (double)call->bytes[1]},
                                 .layer = call->layer};
    return job_series_add(&d->series, &entry, err);
}

static scast_status end_poll(struct dump_importer *d, scast_error *err)
{
    if (!is_known(d->poll_time))
        return SCAST_OK;
    struct arena arena = {0};
    scast_status status = meter_end_poll(&(struct load){0}, &arena, d->meter, d->poll_time, err);
    arena_free(&arena);
    TRY(status);
    d->poll_time = NAN;
    struct metered_bytes bytes;
    for (size_t cursor = 0; meter_next_bytes(&bytes, d->meter, &cursor);) {
        const struct feed_progress *target = progress_of(d, bytes.target);
        TRY_MEMORY(target, err);
        struct series_entry entry = {.job_id = bytes.job_id,
                                     .target = bytes.target,
                                     .start = target->before,
                                     .end = target->now};
        for (unsigned operation = 0; operation < 2; operation++)
            entry.bytes[operation] =
                d->operations >> operation & 1 ? (double)bytes.bytes[operation] : 0;
        if (bytes.job_id && is_known(entry.start))
            TRY(job_series_add(&d->series, &entry, err));
    }
    return SCAST_OK;
}

/* Each target has its own times, since a server may miss a poll or be read apart. */
static scast_status take_counter(void *context, const struct sample *sample, scast_error *err)
{
    struct dump_importer *d = context;
    if (!sample->job_id && sample->kind != SAMPLE_LIST_END)
        return SCAST_OK;
    struct sample dated = *sample;
    if (d->file->kind == KIND_POLL || !(dated.time > 0))
        dated.time = d->file->time;
    if (dated.time != d->poll_time)
        TRY(end_poll(d, err));
    struct feed_progress *target = progress_of(d, sample->target);
    TRY_MEMORY(target, err);
    if (d->file->kind == KIND_POLL && d->options->interval == 0 && target->file != d->file &&
        dated.time < target->now + MIN_DUMP_GAP)
        return FAIL(err, SCAST_EINPUT,
                    "it has the time of the dump before it; put `date +%%s` in the names, or give "
                    "the time between them with --interval");
    target->file = d->file;
    if (!(dated.time <= target->now)) {
        target->before = target->now;
        target->now = dated.time;
    }
    d->poll_time = dated.time;
    return meter_take(d->meter, &dated, dated.time, err);
}

static scast_status read_file(struct dump_importer *d, scast_error *err)
{
    struct dump_request request = {.take = d->file->kind == KIND_CALLS ? take_call : take_counter,
                                   .context = d,
                                   .needs_names = true};
    TRY(dump_read(&(struct dump_facts){0}, &(struct dump_source){.path = d->file->path}, &request,
                  err));
    return end_poll(d, err);
}

static scast_status read_files(struct dump_importer *d, unsigned operations, scast_error *err)
{
    meter_free(d->meter);
    d->meter = meter_new(&d->options->meter);
    TRY_MEMORY(d->meter, err);
    d->operations = operations;
    d->progress_count = 0;
    for (d->file = d->files; d->file < d->files + d->count; d->file++) {
        bool is_of_other = d->file->kind == KIND_ANSWER && d->file->operations &&
                           !(d->file->operations & operations);
        scast_status status = is_of_other ? SCAST_OK : read_file(d, err);
        if (status != SCAST_OK) {
            error_prefix(err, "%s: ", shown(d->file->path).text);
            return status;
        }
    }
    return SCAST_OK;
}

static scast_status import_all(struct dump_importer *d, char *const *paths, size_t count,
                               scast_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (is_folder(paths[i])) {
            TRY(walk_folder(paths[i], survey_in_folder, d, err));
            continue;
        }
        scast_status status = survey_file(d, paths[i], err);
        if (status != SCAST_OK) {
            error_prefix(err, "%s: ", shown(paths[i]).text);
            return status;
        }
    }
    if (d->count == 0)
        return FAIL(err, SCAST_EINPUT, "found neither a Darshan log nor a dump of counters");
    TRY(order_files(d, err));
    /* Reads and writes are two metrics, whose answers for the same hours may be in two files. */
    if (d->files->kind == KIND_ANSWER)
        TRY(read_files(d, 1U << OPERATION_WRITE, err));
    TRY(read_files(d, d->files->kind == KIND_ANSWER ? 1U << OPERATION_READ : BOTH_OPERATIONS, err));
    if (d->series.bins.count == 0)
        return FAIL(err, SCAST_EINPUT, "no job moved data between two readings of a target");
    d->import->dumps = d->count;
    return job_series_import(d->import, &d->series, err);
}

scast_status dumps_import(struct trace_import *import, char *const *paths, size_t count,
                          const struct dump_import_options *options, scast_error *err)
{
    struct dump_importer d = {.import = import,
                              .options = options,
                              .series.jobid_name = options->meter.jobid_name,
                              .poll_time = NAN};
    scast_status status = import_all(&d, paths, count, err);
    job_series_free(&d.series);
    meter_free(d.meter);
    text_set_free(&d.names);
    free(d.progress);
    free(d.files);
    return status;
}
