#include "report/causes_report.h"

#include <string.h>

#include "advise/remedy.h"
#include "base/units.h"

enum { STEP_INDENT = 5, SNIPPET_INDENT = 7 };

static json_t *json_steps(const struct remedy *remedy)
{
    static const char *const languages[] = {
        [SNIPPET_SHELL] = "sh", [SNIPPET_C] = "c", [SNIPPET_PYTHON] = "python"};
    json_t *steps = json_array();
    for (const struct remedy_step *s = remedy->steps; s < remedy->steps + remedy->count; s++)
        steps = json_then(steps, json_pack("{s:o, s:o, s:o, s:b}", "text", json_text(s->text),
                                           "snippet", json_text(s->snippet), "language",
                                           json_text(s->snippet ? languages[s->kind] : NULL),
                                           "changes_code", s->changes_code));
    return steps;
}

/* Files that are both read and written are in two groups of one name. */
static json_t *json_files(const struct cause *cause, const struct darshan_log *log)
{
    json_t *names = json_array();
    const char *example = cause->symptom.example ? log_file_name(log, cause->symptom.example) : "";
    if (cause->group_count == 0 && *example)
        return json_then(names, json_string(example));
    for (size_t i = 0; i < cause->group_count; i++) {
        const char *name = cause->groups[i]->name;
        size_t first = 0;
        while (strcmp(cause->groups[first]->name, name) != 0)
            first++;
        if (first == i && *name)
            names = json_then(names, json_string(name));
    }
    return names;
}

static json_t *json_cause(const struct cause *cause, const struct job_profile *profile,
                          const struct log_advice *advice)
{
    struct arena arena = {0};
    struct remedy remedy = cause_remedy(&arena, cause, profile, advice);
    json_t *object = json_pack("{s:s, s:s, s:o, s:o, s:s, s:s}", "code", finding_key(cause->code),
                               "title", cause_title(cause->code), "seconds_low",
                               json_figure(cause->low), "seconds_high", json_figure(cause->high),
                               "basis", cause->is_predicted ? "predicted" : "estimated", "evidence",
                               cause->symptom.evidence.text);
    object = json_with(object, "remedy", json_text(remedy_text(&arena, &remedy)));
    object = json_with(object, "remedy_steps", json_steps(&remedy));
    object = json_with(object, "files", json_files(cause, profile->log));
    object = json_with(object, "file_count", json_exact((double)cause->files));
    if (cause->code == FINDING_SLOW_TARGET) {
        json_t *targets = json_array();
        for (size_t i = 0; i < cause->symptom.target_count; i++)
            targets = json_then(targets, json_integer(cause->symptom.targets[i]));
        object = json_with(object, "targets", targets);
    }
    return json_unless_failed(object, &arena);
}

json_t *json_causes(const struct job_profile *profile, const struct log_advice *advice)
{
    json_t *list = json_array();
    for (size_t i = 0; i < advice->diagnosis.count; i++)
        list = json_then(list, json_cause(&advice->diagnosis.causes[i], profile, advice));
    return list;
}

json_t *json_layout_steps(const struct group_advice *advice)
{
    struct arena arena = {0};
    struct remedy remedy = layout_remedy(&arena, advice);
    return json_unless_failed(json_steps(&remedy), &arena);
}

/* A wrapped line could not be pasted. */
static void write_snippet(struct buffer *buffer, const char *lines)
{
    while (*lines) {
        size_t size = strcspn(lines, "\n");
        buffer_repeat(buffer, " ", size > 0 ? SNIPPET_INDENT : 0);
        buffer_add_bytes(buffer, lines, size);
        buffer_add(buffer, "\n");
        lines += size + (lines[size] == '\n');
    }
}

void write_steps(struct buffer *buffer, const json_t *steps)
{
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        size_t start = buffer->size;
        buffer_paragraph(buffer, STEP_INDENT, "%s", json_text_at(step, "text"));
        if (!buffer->failed && buffer->size > start + STEP_INDENT)
            buffer->text[start + STEP_INDENT - 2] = '-';
        write_snippet(buffer, json_text_at(step, "snippet"));
    }
}

struct phrase seconds_range_shown(double low, double high)
{
    struct phrase to = figure_shown(high);
    if (!(low >= high / 100) || low <= 0)
        return phrase_of("up to %s s", to.text);
    return low > 0.95 * high ? phrase_of("about %s s", figure_shown((low + high) / 2).text)
                             : phrase_of("%s to %s s", figure_shown(low).text, to.text);
}

struct phrase saving_shown(const json_t *cause)
{
    return seconds_range_shown(json_number_at(cause, "seconds_low"),
                               json_number_at(cause, "seconds_high"));
}

const char *saving_basis_shown(const json_t *cause)
{
    return strcmp(json_text_at(cause, "basis"), "predicted") == 0 ? "predicted by a model"
                                                                  : "estimated from the log";
}

struct phrase file_count_shown(const json_t *cause)
{
    double count = json_number_at(cause, "file_count");
    return count > (double)json_array_size(json_object_get(cause, "files"))
               ? phrase_of(" (%.0f file%s in all)", count, count == 1 ? "" : "s")
               : (struct phrase){""};
}
