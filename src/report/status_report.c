#include "report/status_report.h"

#include <string.h>

#include "output/result.h"

static struct phrase text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return shown(text ? text : "");
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void write_summary(struct buffer *buffer, const json_t *status)
{
    const json_t *targets = json_object_get(status, "targets");
    struct phrase closed = {""};
    double busiest = 0;
    size_t open = 0;
    for (size_t t = 0; t < json_array_size(targets); t++) {
        const json_t *target = json_array_get(targets, t);
        struct phrase state = text_at(target, "state");
        busiest = larger(busiest, number_at(target, "load"));
        if (strcmp(state.text, "up") == 0)
            open++;
        else
            text_list(closed.text, sizeof closed.text,
                      phrase_of("%.0f is %.20s", number_at(target, "target"), state.text).text);
    }
    buffer_add(buffer, "File system\t%s\nMode\t%s\nRunning since\t%s (release %s)\n",
               text_at(status, "filesystem").text, text_at(status, "mode").text,
               text_at(status, "since").text, text_at(status, "release").text);
    buffer_add(buffer, "Targets\t%zu of %zu open%s%s\n", open, json_array_size(targets),
               *closed.text ? "; " : "", closed.text);
    buffer_add(buffer, "Busiest target\t%.2f jobs active on average (predicted)\n", busiest);
    if (*text_at(status, "decides_on").text)
        buffer_add(buffer, "Decides on\t%s\n", text_at(status, "decides_on").text);
    buffer_add(buffer, "Leases\t%.0f out; %.0f granted and %.0f expired since the start\n",
               number_at(status, "lease_count"), number_at(status, "granted"),
               number_at(status, "expired"));
    buffer_align(buffer, 0, "l");
    const char *error = json_string_value(json_object_get(status, "reload_error"));
    if (error && text_is_printable(error))
        buffer_paragraph(buffer, 0, "The last reload failed, so an older policy is in force: %s",
                         error);
    if (*text_at(status, "monitor_error").text &&
        text_is_printable(json_text_at(status, "monitor_error")))
        buffer_paragraph(buffer, 0,
                         "There is no measured load, so the service goes by its leases: %s",
                         json_text_at(status, "monitor_error"));
    if (number_at(status, "failed_writes") > 0)
        buffer_add(buffer, "%.0f writes to its state have failed.\n",
                   number_at(status, "failed_writes"));
}

/* Adds each lease's targets as one text, such as "2+0+3". */
static void join_targets(struct buffer *buffer, json_t *leases)
{
    for (size_t i = 0; i < json_array_size(leases); i++) {
        json_t *lease = json_array_get(leases, i);
        const json_t *targets = json_object_get(lease, "targets");
        struct buffer list = {0};
        for (size_t t = 0; t < json_array_size(targets); t++)
            buffer_add(&list, "%s%.0f", t ? "+" : "",
                       json_number_value(json_array_get(targets, t)));
        buffer->failed |=
            list.failed || json_object_set_new(lease, "targets_text",
                                               json_string(list.text ? list.text : "any")) != 0;
        buffer_free(&list);
    }
}

static void write_leases(struct buffer *buffer, const json_t *leases)
{
    buffer_add(buffer,
               "\nThe newest leases that you may see\n----------------------------------\n\n");
    size_t start = buffer->size;
    buffer_add(buffer, "lease\tuser\tjob\tsince\tcount\ttargets\tdirectory\n");
    for (size_t i = 0; i < json_array_size(leases); i++) {
        const json_t *lease = json_array_get(leases, i);
        const char *directory = json_string_value(json_object_get(lease, "directory"));
        const char *targets = json_string_value(json_object_get(lease, "targets_text"));
        buffer_add(buffer, "%.0f\t%.0f\t%s\t%s\t%.0f\t%s\t%s\n", number_at(lease, "lease"),
                   number_at(lease, "user"), text_at(lease, "job").text,
                   text_at(lease, "since").text, number_at(lease, "count"), targets ? targets : "",
                   directory && text_is_printable(directory) ? directory : "");
    }
    buffer_align(buffer, start, "llllrl");
}

void report_status(struct buffer *buffer, enum format format, json_t *status)
{
    json_t *leases = json_object_get(status, "leases");
    join_targets(buffer, leases);
    if (format != FORMAT_TEXT) {
        struct result_writer writer = {.buffer = buffer, .format = format, .rows = "leases"};
        result_columns(&writer, "lease user job since count targets=targets_text directory");
        result_write(&writer, json_incref(status));
        return;
    }
    write_summary(buffer, status);
    if (json_array_size(leases) > 0)
        write_leases(buffer, leases);
}
