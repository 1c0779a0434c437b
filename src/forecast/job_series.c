#include "forecast/job_series.h"

#include <stdlib.h>
#include <string.h>

#include "base/stats.h"
#include "monitor/dump_reader.h"
#include "monitor/job_name.h"

/* A poll that is this share of an interval early or late counts as on time. Otherwise a sliver of
 * each burst would fall into the next step, and pass for a very slow one. */
static const double ON_TIME_WITHIN = 0.05;

/* An id that is silent for a day, and for so many intervals, is another job's when it returns. */
static const double SILENT_SECONDS = 86400;
static const double SILENT_INTERVALS = 100;

struct bin_key {
    double start, end;
    uint32_t job, is_mpiio;
};

struct placement {
    uint32_t job, target;
};

/* Lustre's default id is the program and its user. */
static void name_application(struct io_job *io, const struct job_name *name)
{
    struct phrase ending = phrase_of(".%lld", (long long)name->user);
    const char *dot = strrchr(name->job, '.');
    if (name->user != NO_USER && dot && strcmp(dot, ending.text) == 0)
        io_job_set_application(io, phrase_of("%.*s", (int)(dot - name->job), name->job).text);
}

static scast_status find_job(uint32_t *out, struct job_series *s, const char *id, scast_error *err)
{
    struct job_name name = job_name_of(id, s->jobid_name);
    size_t known = text_set_size(&s->names);
    TRY_MEMORY(array_reserve(&s->jobs, &s->job_capacity, known + 1, sizeof *s->jobs) &&
                   text_set_add(&s->names, name.job, out),
               err);
    if (*out == known) {
        s->jobs[known] = (struct series_job){.io = io_job_blank()};
        name_application(&s->jobs[known].io, &name);
        s->job_count = known + 1;
    }
    return SCAST_OK;
}

scast_status job_series_add(struct job_series *series, const struct series_entry *entry,
                            scast_error *err)
{
    struct job_series *s = series;
    if (entry->bytes[0] + entry->bytes[1] == 0)
        return SCAST_OK;
    for (size_t operation = 0; operation < 2; operation++)
        TRY(trace_check_request(entry->start, entry->end, entry->bytes[operation], err));
    if (s->bins.count == MAX_TRACE_REQUESTS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d requests", MAX_TRACE_REQUESTS);
    struct bin_key key = {entry->start, entry->end, .is_mpiio = entry->layer == LAYER_MPIIO};
    TRY(find_job(&key.job, s, entry->job_id, err));
    s->bins.key_size = sizeof key;
    s->placements.key_size = sizeof(struct placement);
    size_t known = s->bins.count;
    uint32_t number;
    TRY_MEMORY(array_reserve(&s->bytes, &s->bytes_capacity, known + 1, sizeof *s->bytes) &&
                   keyset_add(&s->bins, &key, &number),
               err);
    for (size_t operation = 0; operation < 2; operation++)
        s->bytes[number][operation] =
            (number < known ? s->bytes[number][operation] : 0) + entry->bytes[operation];
    s->jobs[key.job].has_posix |= entry->layer == LAYER_POSIX;
    struct placement placement = {.job = key.job};
    if (!entry->target || !is_lustre_target(&placement.target, entry->target))
        s->jobs[key.job].lacks_target = true;
    else if (placement.target <= MAX_COUNT)
        TRY_MEMORY(keyset_add(&s->placements, &placement, &number), err);
    return SCAST_OK;
}

struct series_bin {
    struct bin_key key;
    const double *bytes;
};

/* The series in the order of its jobs. */
struct sorted_series {
    const struct job_series *series;
    struct series_bin *bins;
    struct placement *placements;
    size_t bin_count, first_placement;
    double origin, interval;
};

static int compare_bins(const void *left, const void *right)
{
    const struct bin_key *a = left;
    const struct bin_key *b = right;
    if (a->job != b->job)
        return a->job < b->job ? -1 : 1;
    return a->start != b->start ? (a->start < b->start ? -1 : 1)
                                : (a->end > b->end) - (a->end < b->end);
}

static int compare_placements(const void *left, const void *right)
{
    const struct placement *a = left;
    const struct placement *b = right;
    if (a->job != b->job)
        return a->job < b->job ? -1 : 1;
    return (a->target > b->target) - (a->target < b->target);
}

/* The usual length, which is a round number if it is near one. */
static double interval_of(double *lengths, size_t count)
{
    sort_doubles(lengths, count);
    double median = larger(lengths[count / 2], 1e-3);
    double unit = pow(10, floor(log10(median)) - 2);
    return fabs(median - round(median)) <= 0.02 * median ? round(median)
                                                         : round(median / unit) * unit;
}

static bool sort_series(struct sorted_series *out, struct arena *scratch,
                        const struct job_series *s)
{
    *out = (struct sorted_series){.series = s,
                                  .origin = INFINITY,
                                  .bins = ARENA_NEW(scratch, struct series_bin, s->bins.count),
                                  .placements =
                                      ARENA_NEW(scratch, struct placement, s->placements.count)};
    double *lengths = ARENA_NEW(scratch, double, s->bins.count);
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < s->bins.count; i++) {
        struct bin_key key = ((const struct bin_key *)s->bins.keys)[i];
        lengths[i] = key.end - key.start;
        if (key.is_mpiio && s->jobs[key.job].has_posix) /* the same bytes */
            continue;
        out->origin = smaller(out->origin, key.start);
        out->bins[out->bin_count++] = (struct series_bin){key, s->bytes[i]};
    }
    for (size_t i = 0; i < s->placements.count; i++)
        out->placements[i] = ((const struct placement *)s->placements.keys)[i];
    qsort(out->bins, out->bin_count, sizeof *out->bins, compare_bins);
    qsort(out->placements, s->placements.count, sizeof *out->placements, compare_placements);
    out->interval = interval_of(lengths, s->bins.count);
    return true;
}

static double on_time(const struct sorted_series *s, double time)
{
    double intervals = (time - s->origin) / s->interval;
    return fabs(intervals - round(intervals)) <= ON_TIME_WITHIN
               ? s->origin + round(intervals) * s->interval
               : time;
}

/* Its targets are those that served it. Jobs must be asked for in their order. */
static void find_targets(struct io_job *io, uint32_t *room, struct sorted_series *s, uint32_t job)
{
    size_t count = s->series->placements.count;
    while (s->first_placement < count && s->placements[s->first_placement].job < job)
        s->first_placement++;
    size_t found = 0;
    for (size_t i = s->first_placement; i < count && s->placements[i].job == job; i++, found++)
        room[size_min(found, MAX_JOB_TARGETS - 1)] = s->placements[i].target;
    if (found == 0 || found > MAX_JOB_TARGETS || s->series->jobs[job].lacks_target)
        return;
    io->targets = room;
    io->target_count = found;
    if (is_known(io->setting[JOB_STRIPE_COUNT])) /* many files are striped over all their targets */
        io->setting[JOB_STRIPE_COUNT] = (double)found;
}

static scast_status import_job(struct trace_import *import, struct sorted_series *s,
                               const struct series_bin *first, const struct series_bin *end,
                               scast_error *err)
{
    uint32_t targets[MAX_JOB_TARGETS];
    struct io_job io = s->series->jobs[first->key.job].io;
    double bytes[2] = {0};
    for (const struct series_bin *bin = first; bin < end; bin++)
        for (size_t operation = 0; operation < 2; operation++)
            bytes[operation] += bin->bytes[operation];
    io.setting[JOB_OPERATION] = main_operation(bytes);
    find_targets(&io, targets, s, first->key.job);
    struct imported_job *job;
    TRY(trace_import_add(&job, import, text_set_at(&s->series->names, first->key.job), NULL, io,
                         err));
    for (const struct series_bin *bin = first; bin < end; bin++) {
        double sum = bin->bytes[0] + bin->bytes[1];
        struct transfer_row row = {.start = on_time(s, bin->key.start),
                                   .end = on_time(s, bin->key.end)};
        TRY(trace_check_request(row.start, row.end, sum, err));
        row.bytes = (uint64_t)sum;
        TRY(trace_import_add_row(import, job, row, err));
    }
    traced_job_span(&job->job, &job->rows);
    job->job.resolution = s->interval;
    return SCAST_OK;
}

static scast_status import_jobs(struct trace_import *import, struct sorted_series *s,
                                scast_error *err)
{
    double silence = larger(SILENT_SECONDS, SILENT_INTERVALS * s->interval);
    const struct series_bin *last = s->bins + s->bin_count;
    for (const struct series_bin *first = s->bins, *end = first; first < last; first = end) {
        end++;
        while (end < last && end->key.job == first->key.job &&
               end->key.start - end[-1].key.end < silence)
            end++;
        TRY(import_job(import, s, first, end, err));
    }
    return SCAST_OK;
}

scast_status job_series_import(struct trace_import *import, const struct job_series *series,
                               scast_error *err)
{
    if (series->bins.count == 0)
        return SCAST_OK;
    struct arena scratch = {0};
    struct sorted_series sorted;
    scast_status status = sort_series(&sorted, &scratch, series) ? import_jobs(import, &sorted, err)
                                                                 : FAIL_MEMORY(err);
    arena_free(&scratch);
    return status;
}

void job_series_free(struct job_series *series)
{
    text_set_free(&series->names);
    keyset_free(&series->bins);
    keyset_free(&series->placements);
    free(series->jobs);
    free(series->bytes);
}
