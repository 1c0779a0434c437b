#include "forecast/store_import.h"

#include "base/csv.h"
#include "forecast/job_series.h"
#include "table/records.h"

enum { END, SECONDS, TARGET, JOB_ID, WRITTEN, READ, LOAD_FIELDS };

static const struct record_field LOAD_COLUMNS[LOAD_FIELDS] = {
    {.name = "end_s"},  {.name = "seconds"},     {.name = "target"},
    {.name = "job_id"}, {.name = "write_bytes"}, {.name = "read_bytes"}};

enum { JOB = JOB_SETTINGS, APPLICATION, RUN_FIELDS };

struct store_reading {
    struct job_series series;
    double end, start; /* of the span being read; NAN at first */
};

static scast_status take_bytes(void *context, const struct records *r, scast_error *err)
{
    struct store_reading *s = context;
    const char *target = record_text(r, TARGET);
    struct series_entry entry = {.job_id = record_text(r, JOB_ID),
                                 .target = *target ? target : NULL};
    double seconds;
    TRY(record_number(&entry.end, r, END, true, err));
    TRY(record_number(&seconds, r, SECONDS, true, err));
    TRY(record_number(&entry.bytes[OPERATION_WRITE], r, WRITTEN, true, err));
    TRY(record_number(&entry.bytes[OPERATION_READ], r, READ, true, err));
    if (entry.end != s->end) { /* a span never reaches into the one before */
        s->start = fmax(entry.end - seconds, s->end);
        s->end = entry.end;
    }
    entry.start = s->start;
    return *entry.job_id ? job_series_add(&s->series, &entry, err) : SCAST_OK;
}

/* A job's largest group of files comes first, and decides. */
static scast_status take_run(void *context, const struct records *r, scast_error *err)
{
    struct job_series *series = context;
    size_t known = series->job_count;
    uint32_t number;
    TRY_MEMORY(text_set_add(&series->names, record_text(r, JOB), &number), err);
    if (number >= known || is_known(series->jobs[number].io.setting[JOB_PROCS]))
        return SCAST_OK;
    struct io_job *io = &series->jobs[number].io;
    io_job_set_application(io, record_text(r, APPLICATION));
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++)
        if (!cell_is_missing(record_text(r, s)))
            (void)io_job_set(io, s, record_text(r, s), NULL); /* what does not fit stays unknown */
    return SCAST_OK;
}

static scast_status import_tables(struct store_reading *s, struct trace_import *import,
                                  const char *load, const char *runs, scast_error *err)
{
    struct records records = {.fields = LOAD_COLUMNS,
                              .field_count = LOAD_FIELDS,
                              .options = {.decimal = MARK_POINT, .max_rows = MAX_TRACE_REQUESTS}};
    struct records of_runs = records;
    TRY(records_read(&records, load, take_bytes, s, err));
    if (s->series.bins.count == 0)
        return FAIL(err, SCAST_EINPUT,
                    "it has no job's bytes, which come from job_stats, Prometheus or LDMS; import "
                    "the Darshan logs instead");
    struct record_field fields[RUN_FIELDS] = {
        [JOB] = {.name = "job"}, [APPLICATION] = {.name = "application"}};
    for (enum job_setting setting = 0; setting < JOB_SETTINGS; setting++)
        fields[setting].name = job_setting_name(setting);
    of_runs.fields = fields;
    of_runs.field_count = RUN_FIELDS;
    TRY(records_read(&of_runs, runs, take_run, &s->series, err));
    import->dumps = 1;
    return job_series_import(import, &s->series, err);
}

scast_status store_import(struct trace_import *import, const char *load, const char *runs,
                          const char *jobid_name, scast_error *err)
{
    struct store_reading reading = {.series.jobid_name = jobid_name, .end = NAN, .start = NAN};
    scast_status status = import_tables(&reading, import, load, runs, err);
    job_series_free(&reading.series);
    return status;
}
