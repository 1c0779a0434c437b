#include "report/status_report.h"

#include <string.h>

#include "output/document.h"
#include "report/fields.h"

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
    buffer_add(buffer, "Leases\t%.0f out; %.0f granted and %.0f expired since the start\n",
               number_at(status, "lease_count"), number_at(status, "granted"),
               number_at(status, "expired"));
    buffer_align(buffer, 0, "l");
    const char *error = json_string_value(json_object_get(status, "reload_error"));
    if (error && text_is_printable(error))
        buffer_paragraph(buffer, 0, "The last reload failed, so an older policy is in force: %s",
                         error);
    if (number_at(status, "failed_writes") > 0)
        buffer_add(buffer, "%.0f writes to its state have failed.\n",
                   number_at(status, "failed_writes"));
}

static void describe_lease(struct section *s, const json_t *lease)
{
    const json_t *targets = json_object_get(lease, "targets");
    const char *directory = json_string_value(json_object_get(lease, "directory"));
    struct buffer list = {0};
    for (size_t t = 0; t < json_array_size(targets); t++)
        buffer_add(&list, "%s%.0f", t ? "+" : "", json_number_value(json_array_get(targets, t)));
    row_begin(s, false);
    put_text(s, "lease", "lease", phrase_of("%.0f", number_at(lease, "lease")).text);
    put_text(s, "user", "user", phrase_of("%.0f", number_at(lease, "user")).text);
    put_text(s, "job", "job", text_at(lease, "job").text);
    put_text(s, "since", "since", text_at(lease, "since").text);
    put_number(s, (struct field){"count", "count", STYLE_WHOLE}, number_at(lease, "count"));
    put_text(s, "targets", "targets", list.size > 0 && !list.failed ? list.text : "any");
    put_text(s, "directory", "directory",
             directory && text_is_printable(directory) ? directory : "");
    s->arena->failed |= list.failed;
    buffer_free(&list);
}

void report_status(struct buffer *buffer, enum format format, json_t *status)
{
    const json_t *leases = json_object_get(status, "leases");
    if (format == FORMAT_JSON) {
        buffer_add_json(buffer, json_incref(status));
        buffer_add(buffer, "\n");
        return;
    }
    if (format == FORMAT_TEXT)
        write_summary(buffer, status);
    if (json_array_size(leases) == 0) {
        buffer_add(buffer, "%s",
                   format == FORMAT_CSV ? "lease,user,job,since,count,targets,directory\n" : "");
        return;
    }
    struct document *d = document_new(buffer);
    if (!d)
        return;
    buffer_add(buffer, "%s", format == FORMAT_TEXT ? "\n" : "");
    struct section *s = section_begin(d, "leases", "The newest leases that you may see");
    for (size_t i = 0; i < json_array_size(leases); i++)
        describe_lease(s, json_array_get(leases, i));
    document_finish(buffer, format, d, NULL);
}
