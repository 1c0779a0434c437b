#include "table/trace_tables.h"

#include <string.h>

#include "base/keyset.h"
#include "table/records.h"
#include "table/totals.h"

enum { EXPERIMENT, JOB, START, END, SHARED_FIELDS };
enum { BYTES = SHARED_FIELDS, RANK, TRANSFER_FIELDS };
enum { TARGETS = SHARED_FIELDS + JOB_SETTINGS, APPLICATION, RESOLUTION, JOB_FIELDS };

static const struct record_field TRANSFER_COLUMNS[TRANSFER_FIELDS] = {
    [EXPERIMENT] = {.name = "experiment", .spellings = "experimentid exp"},
    [JOB] = {.name = "job", .spellings = "jobid", .is_required = true},
    [START] = {.name = "start_s", "start starttime", QUANTITY_TIME, true},
    [END] = {.name = "end_s", "end endtime", QUANTITY_TIME, true},
    [BYTES] = {.name = "bytes", "size length", QUANTITY_SIZE, true},
    [RANK] = {.name = "rank"},
};

struct job_key {
    char experiment[NAME_SIZE], job[NAME_SIZE];
};

struct trace_loader {
    struct trace *trace;
    size_t all_targets;
    bool has_times;
    const char *jobs_path;
    struct keyset keys;   /* numbered as the jobs are */
    size_t fewest_filled; /* cells in the row of a job */
    size_t stray_requests, first_stray_line;
    uint32_t targets[MAX_JOB_TARGETS];
};

static scast_status read_key(struct job_key *out, const struct records *r, scast_error *err)
{
    memset(out, 0, sizeof *out);
    const char *texts[] = {r->column[EXPERIMENT] < 0 ? "1" : record_text(r, EXPERIMENT),
                           record_text(r, JOB)};
    for (size_t f = EXPERIMENT; f <= JOB; f++) {
        char *name = f == JOB ? out->job : out->experiment;
        if (!*texts[f])
            return FAIL(err, SCAST_EINPUT, "column %s has no value", r->fields[f].name);
        if (!text_copy(name, NAME_SIZE, texts[f]))
            return FAIL(err, SCAST_ELIMIT, "the %s's name is past the limit of %d bytes",
                        r->fields[f].name, NAME_SIZE - 1);
        text_make_printable(name);
        /* A data frame saves the number 12 as 12.0, and may do so in only one of the tables. */
        char *rest = name + strspn(name, "0123456789");
        if (rest > name && strcmp(rest, ".0") == 0)
            memset(rest, 0, strlen(rest)); /* keys compare as bytes */
    }
    return SCAST_OK;
}

static scast_status read_setting(struct io_job *job, const struct records *r, enum job_setting s,
                                 scast_error *err)
{
    size_t field = SHARED_FIELDS + s;
    const char *text = record_text(r, field);
    if (cell_is_missing(text))
        return SCAST_OK;
    if (s == JOB_OPERATION || s == JOB_API)
        return record_blame(r, field, io_job_set(job, s, text, err), err);
    double value;
    TRY(record_number(&value, r, field, true, err));
    return record_blame(r, field, io_job_set_number(job, s, value, err), err);
}

/* A job may be named "max" too, but a total has nothing to show in the columns of words. */
static bool is_total(struct trace_loader *l, const struct records *r)
{
    size_t filled = 0;
    for (size_t f = 0; f < r->field_count; f++)
        filled += *record_text(r, f) != '\0';
    if (filled < l->fewest_filled &&
        (totals_is_label(record_text(r, EXPERIMENT)) || totals_is_label(record_text(r, JOB))))
        return true;
    l->fewest_filled = l->trace->job_count > 0 ? size_min(l->fewest_filled, filled) : filled;
    return false;
}

static scast_status take_job(void *context, const struct records *r, scast_error *err)
{
    struct trace_loader *l = context;
    if (is_total(l, r)) {
        note(r->notes, NOTE_WARNING, "%s: left out the totals on line %zu",
             shown(l->jobs_path).text, r->sheet.row->line);
        return SCAST_OK;
    }
    struct job_key key;
    TRY(read_key(&key, r, err));
    struct traced_job job = {.experiment = key.experiment,
                             .name = key.job,
                             .io = io_job_blank(),
                             .line = r->sheet.row->line};
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++)
        TRY(read_setting(&job.io, r, s, err));
    const char *targets = record_text(r, TARGETS);
    if (!cell_is_missing(targets))
        TRY(record_blame(r, TARGETS, io_job_set_targets(&job.io, l->targets, targets, err), err));
    if (!cell_is_missing(record_text(r, APPLICATION)))
        io_job_set_application(&job.io, record_text(r, APPLICATION));
    if (l->has_times) {
        if (r->column[TARGETS] < 0 && r->column[SHARED_FIELDS + JOB_STRIPE_COUNT] < 0)
            return FAIL(err, SCAST_EINPUT,
                        "the job has neither a stripe_count nor targets; where they are not known, "
                        "give one of these columns with empty cells");
        TRY(record_number(&job.resolution, r, RESOLUTION, false, err));
        if (job.resolution < 0)
            return FAIL(err, SCAST_EINPUT, "column resolution_s is below 0");
        job.resolution = is_known(job.resolution) ? job.resolution : 0;
        if (r->sheet.row->count <= (size_t)r->column[END])
            return FAIL(err, SCAST_EINPUT, "it is cut short before column end_s");
        TRY(record_number(&job.start, r, START, true, err));
        TRY(record_number(&job.end, r, END, false, err));
        job.end = is_known(job.end) ? job.end : INFINITY;
        TRY(io_job_finish(&job.io, l->all_targets, err));
    }
    return trace_add_job(l->trace, job, err);
}

static scast_status index_jobs(struct trace_loader *l, scast_error *err)
{
    struct phrase file = shown(l->jobs_path);
    if (l->trace->job_count == 0)
        return FAIL(err, SCAST_EINPUT, "%s: there is a header, but no jobs below it", file.text);
    TRY(trace_order_jobs(l->trace, err));
    for (size_t j = 0; j < l->trace->job_count; j++) {
        const struct traced_job *job = &l->trace->jobs[j];
        struct job_key key = {0};
        text_copy(key.experiment, NAME_SIZE, job->experiment);
        text_copy(key.job, NAME_SIZE, job->name);
        uint32_t number;
        TRY_MEMORY(keyset_add(&l->keys, &key, &number), err);
        size_t other = l->trace->jobs[number].line;
        if (number != j)
            return FAIL(err, SCAST_EINPUT,
                        "%s: lines %zu and %zu both have job '%s' of experiment '%s'", file.text,
                        size_min(other, job->line), size_max(other, job->line), job->name,
                        job->experiment);
    }
    return SCAST_OK;
}

static scast_status load_jobs(struct trace_loader *l, struct records records, scast_error *err)
{
    struct record_field fields[JOB_FIELDS] = {
        [TARGETS] = {.name = "targets", .spellings = "osts"},
        [APPLICATION] = {.name = "application", .spellings = "app"},
        [RESOLUTION] = {.name = "resolution_s", .quantity = QUANTITY_TIME}};
    memcpy(fields, TRANSFER_COLUMNS, SHARED_FIELDS * sizeof *fields);
    fields[START].is_required = fields[END].is_required = l->has_times;
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++)
        fields[SHARED_FIELDS + s] =
            (struct record_field){.name = job_setting_name(s), .quantity = job_setting_quantity(s)};
    records.fields = fields;
    records.field_count = JOB_FIELDS;
    TRY(records_read(&records, l->jobs_path, take_job, l, err));
    return index_jobs(l, err);
}

static scast_status take_request(void *context, const struct records *r, scast_error *err)
{
    struct trace_loader *l = context;
    struct job_key key;
    struct request request;
    double bytes;
    TRY(read_key(&key, r, err));
    if (!keyset_find(&l->keys, &key, &request.job))
        return FAIL(err, SCAST_EINPUT, "job '%s' of experiment '%s' is missing from %s", key.job,
                    key.experiment, shown(l->jobs_path).text);
    TRY(record_number(&request.start, r, START, true, err));
    TRY(record_number(&request.end, r, END, true, err));
    TRY(record_number(&bytes, r, BYTES, true, err));
    TRY(trace_check_request(request.start, request.end, bytes, err));
    request.bytes = (float)bytes;
    const struct traced_job *job = &l->trace->jobs[request.job];
    if ((request.end < job->start || request.start > job->end) && l->stray_requests++ == 0)
        l->first_stray_line = r->sheet.row->line;
    return trace_add_request(l->trace, request, err);
}

static scast_status load(struct trace_loader *l, const char *transfers,
                         const struct table_options *options, const struct notes *notes,
                         scast_error *err)
{
    struct records records = {.fields = TRANSFER_COLUMNS,
                              .field_count = TRANSFER_FIELDS,
                              .options = {.encoding = options->encoding,
                                          .decimal = options->decimal,
                                          .max_rows = MAX_TRACE_REQUESTS},
                              .notes = notes};
    *l->trace = (struct trace){0};
    l->all_targets = options->all_targets;
    l->keys = (struct keyset){.key_size = sizeof(struct job_key)};
    scast_status status = load_jobs(l, records, err);
    if (status == SCAST_OK && transfers)
        status = records_read(&records, transfers, take_request, l, err);
    keyset_free(&l->keys);
    TRY(status);
    trace_order_requests(l->trace);
    if (l->stray_requests > 0)
        note(notes, NOTE_WARNING,
             "%s: %zu of %zu requests lie outside their job's start_s and end_s (first on line "
             "%zu); both files must count from the experiment's start",
             shown(transfers).text, l->stray_requests, l->trace->request_count,
             l->first_stray_line);
    return SCAST_OK;
}

scast_status trace_load(struct trace *out, const char *jobs, const char *transfers,
                        const struct table_options *options, const struct notes *notes,
                        scast_error *err)
{
    struct trace_loader l = {.trace = out, .has_times = true, .jobs_path = jobs};
    return load(&l, transfers, options, notes, err);
}

scast_status trace_load_settings(struct trace *out, const char *path,
                                 const struct table_options *options, const struct notes *notes,
                                 scast_error *err)
{
    return load(&(struct trace_loader){.trace = out, .jobs_path = path}, NULL, options, notes, err);
}
