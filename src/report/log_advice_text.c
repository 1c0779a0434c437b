#include "report/log_advice_text.h"

#include "report/causes_report.h"
#include "report/conclusion.h"
#include "report/layout_verdicts.h"
#include "report/log_fields.h"

enum { TEXT_INDENT = 3 };

static void write_cause(struct buffer *buffer, size_t rank, const json_t *cause)
{
    buffer_add(buffer, "\n%zu. %s: costs %s (%s)\n", rank, json_text_at(cause, "title"),
               saving_shown(cause).text, saving_basis_shown(cause));
    const json_t *files = json_object_get(cause, "files");
    for (size_t i = 0; i < json_array_size(files); i++)
        buffer_add(buffer, "%*s%s%s\n", TEXT_INDENT, "",
                   json_string_value(json_array_get(files, i)),
                   i + 1 == json_array_size(files) ? file_count_shown(cause).text : "");
    buffer_paragraph(buffer, TEXT_INDENT, "%s", json_text_at(cause, "evidence"));
    buffer_add(buffer, "%*sRemedy:\n", TEXT_INDENT, "");
    write_steps(buffer, json_object_get(cause, "remedy_steps"));
}

static void write_causes(struct buffer *buffer, const struct job_profile *profile,
                         const struct log_advice *advice)
{
    json_t *causes = json_causes(profile, advice);
    buffer->failed |= !causes;
    for (size_t i = 0; i < json_array_size(causes); i++)
        write_cause(buffer, i + 1, json_array_get(causes, i));
    if (json_array_size(causes) > 1)
        buffer_add(buffer, "\n%s\n", SAVINGS_OVERLAP);
    json_decref(causes);
}

static void write_notable(struct buffer *buffer, const struct job_profile *profile,
                          const struct diagnosis *diagnosis)
{
    struct notable list[FINDING_COUNT];
    size_t count = notable_findings(list, profile, diagnosis);
    if (count > 0)
        buffer_add(buffer, "\n%s:\n", NOTABLE_HEADING);
    for (size_t i = 0; i < count; i++) {
        if (list[i].group && (i == 0 || list[i].group != list[i - 1].group))
            buffer_add(buffer, "%*s%s\n", TEXT_INDENT, "", list[i].group->name);
        buffer_paragraph(buffer, TEXT_INDENT + (list[i].group ? 2 : 0), "%s", list[i].text);
    }
}

void write_log_advice(struct buffer *buffer, const struct job_profile *profile,
                      const struct log_advice *advice)
{
    const struct diagnosis *diagnosis = &advice->diagnosis;
    write_job(buffer, profile, &(struct findings){0});
    write_causes(buffer, profile, advice);
    if (diagnosis->count == 0) {
        struct conclusion conclusion = conclude(profile, advice);
        buffer_add(buffer, "\n");
        buffer_paragraph(buffer, 0, "%s. %s", conclusion.headline.text, conclusion.reason);
    }
    if (has_finding(&diagnosis->findings, FINDING_PARTIAL)) {
        buffer_add(buffer, "\n");
        buffer_paragraph(buffer, 0, "%s", diagnosis->findings.of[FINDING_PARTIAL].text);
    }
    write_notable(buffer, profile, diagnosis);
    write_layout_verdicts(buffer, profile, advice);
}
