#include "report/forecast_predict_report.h"

#include "base/units.h"
#include "output/result.h"

enum { MIN_FLUSH_BYTES = 65536 };

static json_t *json_with_forecast(json_t *object, struct step_forecast f)
{
    object = json_with(object, "mib_s", json_figure((double)f.mib_s));
    object = json_with(object, "low", json_figure((double)f.low));
    object = json_with(object, "high", json_figure((double)f.high));
    object = json_with(object, "mean_mib_s", json_figure((double)f.mean_mib_s));
    object = json_with(object, "chance", json_figure((double)f.chance));
    return json_with(object, "moving_mib_s", json_figure((double)f.moving_mib_s));
}

static void write_job(struct result_writer *writer, const struct timeline *t, size_t index,
                      const struct step_forecast *forecasts)
{
    const struct traced_job *job = &t->trace->jobs[index];
    /* The job's rows reuse one object, because a new one for each would be much slower. */
    json_t *row = json_pack("{s:s, s:s}", "experiment", job->experiment, "job", job->name);
    for (int64_t k = t->spans[index].first_whole; k < t->spans[index].end_whole; k++) {
        double time = time_of_step(k, t->step);
        struct step_forecast f = forecasts[timeline_point(t, index, k)];
        if (writer->format == FORMAT_TEXT) {
            buffer_add(writer->buffer, "%s\t%s\t%.15g\t%s\t(%s to %s)\t%s\t%.0f%%\t%s\n",
                       job->experiment, job->name, time, figure_shown((double)f.mib_s).text,
                       figure_shown((double)f.low).text, figure_shown((double)f.high).text,
                       figure_shown((double)f.mean_mib_s).text, 100 * (double)f.chance,
                       figure_shown((double)f.moving_mib_s).text);
        } else {
            row = json_with(row, "time_s", json_exact(time));
            row = json_with_forecast(row, f);
            result_add(writer, json_incref(row));
        }
    }
    json_decref(row);
}

scast_status report_forecasts(struct buffer *buffer, enum format format, const struct timeline *t,
                              const struct step_forecast *forecasts,
                              scast_status (*flush)(struct buffer *, scast_error *),
                              scast_error *err)
{
    struct result_writer writer = {.buffer = buffer, .format = format, .rows = "forecasts"};
    size_t start = 0;
    if (format == FORMAT_TEXT) {
        buffer_add(buffer,
                   "Predicted for steps of %g s, with 80%% ranges. For sums, use the mean.\n\n",
                   t->step);
        start = buffer->size;
        buffer_add(buffer, "experiment\tjob\ttime (s)\tMiB/s\t\tmean\tmoves data\tthen at\n");
    } else {
        result_columns(&writer,
                       "experiment job time_s mib_s low high mean_mib_s chance moving_mib_s");
        result_begin(&writer,
                     json_pack("{s:s, s:o}", "basis", "predicted", "step_s", json_exact(t->step)));
    }
    scast_status status = SCAST_OK;
    for (size_t job = 0; job < t->trace->job_count && status == SCAST_OK; job++) {
        write_job(&writer, t, job, forecasts);
        if (format != FORMAT_TEXT && buffer->size >= MIN_FLUSH_BYTES)
            status = flush(buffer, err);
    }
    if (format == FORMAT_TEXT)
        buffer_align(buffer, start, "llrrlrrr");
    else
        result_end(&writer);
    return status;
}

static json_t *json_step(const struct predictor *predictor)
{
    const struct job_set *job_set = &predictor->job_set;
    json_t *jobs = json_array();
    for (size_t i = 0; i < job_set->active; i++) {
        const struct running_job *job = job_set_at(job_set, i);
        if (!is_under_way(job))
            continue;
        json_t *item = json_with_forecast(json_pack("{s:s}", "job", job_set_name(job_set, i)),
                                          step_forecast_of(job_set, job));
        item = json_with(item, "in_range", json_boolean(predictor_is_in_range(predictor, job)));
        jobs = json_then(jobs, item);
    }
    return json_pack("{s:s, s:o, s:o, s:o}", "basis", "predicted", "time_s",
                     json_exact(time_of_step(job_set->step, job_set->scale.step)), "step_s",
                     json_exact(job_set->scale.step), "jobs", jobs);
}

void report_stream_reply(struct buffer *buffer, const struct stream_reply *reply)
{
    result_write(&(struct result_writer){.buffer = buffer, .format = FORMAT_JSON},
                 reply->error ? json_pack("{s:I, s:s}", "line", (json_int_t)reply->line, "error",
                                          reply->error)
                              : json_step(reply->predictor));
}
