#include "report/advice_report.h"

#include "report/advice_json.h"
#include "report/advice_text.h"
#include "report/explanation_report.h"
#include "report/model_report.h"

struct phrase rule_notice(const struct advisor *advisor)
{
    uint32_t targets = advisor->question.targets;
    if (advisor->model && model_is_taught(advisor->model))
        return phrase_of("There is no calibration, so the counts go by rule, for %.0f targets, "
                         "except where like jobs ran at several. The speed is that of finished "
                         "jobs. 'stripecast calibrate' would fit the counts to this file system.",
                         advisor->model->backbone.targets);
    return phrase_of(
        "There is no model, so this goes by rule, for %u target%s%s. 'stripecast "
        "calibrate' would fit the counts to this file system, and add the bandwidth to expect.",
        targets, plural(targets),
        advisor->targets_from == TARGETS_FROM_LOG ? ", as far as the log shows them" : "");
}

json_t *json_measured_model(const struct model *model)
{
    return model && model_has_runs(model) ? json_model(model) : json_null();
}

bool feature_is_unrecorded(const struct model *model, const struct advice *advice, size_t feature)
{
    return is_known(advice->pattern.value[feature]) && !domain_has(&model->domain, feature) &&
           (!model_is_rule(model) || feature == FEATURE_API);
}

struct timed_io timed_io_of(const struct advice_report *report, const struct advice *advice)
{
    return (struct timed_io){report->model, report->advisor ? report->advisor->load : NULL, advice,
                             report->group};
}

void advice_report_begin(struct buffer *buffer, struct advice_report *report)
{
    if (report->format == FORMAT_TEXT)
        return;
    struct result_writer *writer = &report->writer;
    *writer = (struct result_writer){.buffer = buffer, .format = report->format, .rows = "advice"};
    pattern_columns(writer, report->schema);
    result_columns(writer, "count stripe_size resource in_range outside=outside.feature basis");
    result_columns(writer, report->model && report->model->platform.runtime_only
                               ? "runtime_s runtime_low_s runtime_high_s"
                               : "mib_s low high");
    result_columns(writer, "chance gain=current.gain averaged_over=averaged_over.feature "
                           "changes_answer line");
    if (report->explains)
        explanation_columns(writer);
    seconds_columns(writer);
    json_t *head = json_with(json_object(), "model", json_measured_model(report->model));
    result_begin(writer, report->history ? json_with(head, "history", report->history) : head);
}

void advice_report_add(struct buffer *buffer, struct advice_report *report,
                       const struct advice *advice)
{
    if (report->format == FORMAT_JSON) {
        result_add(&report->writer, json_advice(report, advice));
    } else if (report->format == FORMAT_CSV) {
        result_add(&report->writer, json_advice_row(report, advice));
    } else if (report->total == 1) {
        write_advice(buffer, report, advice);
    } else {
        write_brief_advice(buffer, report, advice);
        write_explanation(buffer, 3, &report->model->platform, report->schema, advice);
        buffer_repeat(buffer, "\n", report->explains);
    }
}

void advice_report_skip(struct buffer *buffer, struct advice_report *report)
{
    if (report->format == FORMAT_TEXT)
        buffer_add(buffer, "Line %zu is a total, and no job.\n", report->line);
    else
        result_add(&report->writer,
                   json_pack("{s:n, s:I}", "count", "line", (json_int_t)report->line));
}

void advice_report_end(struct advice_report *report)
{
    if (report->format != FORMAT_TEXT)
        result_end(&report->writer);
}
