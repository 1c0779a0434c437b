#include "report/reply.h"

#include "base/units.h"
#include "output/markdown.h"
#include "report/causes_report.h"
#include "report/conclusion.h"

/* A longer reply is not read. The other causes are only named. */
enum { MAX_TOLD_CAUSES = 3, MAX_TOLD_FILES = 3 };

struct reply {
    const char *program; /* any printable text */
    /* The job whose causes and seconds these are; an id of 0 is not shown. */
    int64_t job_id;
    double io_seconds, run_seconds; /* the latter may be NAN */
    size_t jobs;                    /* more than 1 if that job stands for so many of the program */
    bool is_partial;
    const json_t *causes;       /* from json_causes; missing keys are passed over */
    const char *conclusion;     /* sentences for a job without causes; or NULL */
    const json_t *layout_steps; /* that follow those, from json_layout_steps; or NULL */
};

json_t *json_reply_facts(const struct job_profile *profile, const struct log_advice *advice)
{
    const struct findings *findings = &advice->diagnosis.findings;
    struct conclusion conclusion = conclude(profile, advice);
    char text[2048] = "";
    text_append(text, sizeof text, "%s. %s", conclusion.headline.text, conclusion.reason);
    if (has_finding(findings, FINDING_PARTIAL))
        text_append(text, sizeof text, " %s", findings->of[FINDING_PARTIAL].text);
    struct notable list[FINDING_COUNT];
    size_t count = notable_findings(list, profile, &advice->diagnosis);
    for (size_t i = 0; i < count; i++)
        if (!list[i].group || list[i].code == FINDING_CACHED)
            text_append(text, sizeof text, " %s", list[i].text);
    json_t *causes = json_causes(profile, advice);
    const struct group_advice *a = advice->groups;
    while (a < advice->groups + advice->count && !a->has_advised)
        a++;
    json_t *steps = a < advice->groups + advice->count ? json_layout_steps(a) : json_array();
    return json_pack("{s:I, s:o, s:o, s:b, s:o, s:s, s:o}", "job_id", (json_int_t)profile->log->job,
                     "io_seconds", json_figure(profile->io_seconds), "run_seconds",
                     json_figure(profile->log->run_seconds), "partial",
                     has_finding(findings, FINDING_PARTIAL) || profile->log->is_one_of_several,
                     "causes", causes, "conclusion", text, "layout_steps", steps);
}

static void write_opening(struct buffer *buffer, const struct reply *reply)
{
    struct phrase id =
        reply->job_id ? phrase_of(" %lld", (long long)reply->job_id) : phrase_of("%s", "");
    buffer_add(buffer, "Hello,\n\nWe looked at the I/O of ");
    if (reply->jobs > 1)
        buffer_add(buffer, "%zu of your jobs that ran ", reply->jobs);
    else
        buffer_add(buffer, "your job%s, which ran ", id.text);
    markdown_name(buffer, reply->program);
    if (reply->jobs > 1)
        buffer_add(buffer, ". The figures below are for one of them%s%s", *id.text ? ", job" : "",
                   id.text);
    buffer_add(buffer, ". It spent %s s", figure_shown(reply->io_seconds).text);
    if (reply->run_seconds >= reply->io_seconds)
        buffer_add(buffer, " of its %s s", figure_shown(reply->run_seconds).text);
    buffer_add(buffer, " in I/O calls.");
}

static void write_files(struct buffer *buffer, const json_t *cause)
{
    const json_t *files = json_object_get(cause, "files");
    size_t count = size_min(json_array_size(files), MAX_TOLD_FILES);
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(files, i));
        buffer_add(buffer, "%s", i == 0 ? " This concerns " : ", ");
        markdown_name(buffer, name ? name : "");
    }
    if (count > 0)
        buffer_add(buffer, "%s%s.", count < json_array_size(files) ? " and others" : "",
                   file_count_shown(cause).text);
}

static void write_reply_steps(struct buffer *buffer, const json_t *steps)
{
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        const char *language = json_text_at(step, "language");
        buffer_add(buffer, "\n- ");
        markdown_text(buffer, json_text_at(step, "text"));
        buffer_add(buffer, "\n");
        if (*json_text_at(step, "snippet")) {
            buffer_add(buffer, "\n");
            markdown_block(buffer, word_in(language, "sh c python") ? language : "",
                           json_text_at(step, "snippet"));
        }
    }
}

static void write_cause(struct buffer *buffer, size_t rank, const json_t *cause)
{
    buffer_add(buffer, "\n**%zu. ", rank);
    markdown_text(buffer, json_text_at(cause, "title"));
    buffer_add(buffer, ".** A fix may save %s (%s).\n\n", saving_shown(cause).text,
               saving_basis_shown(cause));
    markdown_text(buffer, json_text_at(cause, "evidence"));
    write_files(buffer, cause);
    buffer_add(buffer, "\n");
    write_reply_steps(buffer, json_object_get(cause, "remedy_steps"));
}

static void write_causes(struct buffer *buffer, const struct reply *reply)
{
    size_t count = json_array_size(reply->causes);
    buffer_add(buffer, " %s\n",
               count > 1 ? "Here is what slowed it, the costliest first."
                         : "Here is what slowed it.");
    for (size_t i = 0; i < count; i++) {
        const json_t *cause = json_array_get(reply->causes, i);
        if (i < MAX_TOLD_CAUSES) {
            write_cause(buffer, i + 1, cause);
            continue;
        }
        buffer_add(buffer, "%s", i == MAX_TOLD_CAUSES ? "\nLesser causes: " : "");
        markdown_text(buffer, json_text_at(cause, "title"));
        buffer_add(buffer, " (%s)%s", saving_shown(cause).text, i + 1 < count ? "; " : ".\n");
    }
    buffer_add(buffer, "\n%s%s", count > 1 ? SAVINGS_OVERLAP " " : "",
               reply->is_partial ? "The log is partial, so there may be more than it shows. " : "");
    buffer_add(buffer,
               "If you try %s, please send us the Darshan log of that run, and we will check "
               "what it brought.\n",
               count > 1 ? "one of these" : "this");
}

void write_reply(struct buffer *buffer, const char *program, size_t jobs, const json_t *facts)
{
    const struct reply *reply =
        &(struct reply){.program = program,
                        .job_id = json_integer_value(json_object_get(facts, "job_id")),
                        .io_seconds = json_number_at(facts, "io_seconds"),
                        .run_seconds = json_number_at(facts, "run_seconds"),
                        .jobs = jobs,
                        .is_partial = json_is_true(json_object_get(facts, "partial")),
                        .causes = json_object_get(facts, "causes"),
                        .conclusion = json_string_value(json_object_get(facts, "conclusion")),
                        .layout_steps = json_object_get(facts, "layout_steps")};
    write_opening(buffer, reply);
    if (json_array_size(reply->causes) > 0) {
        write_causes(buffer, reply);
    } else {
        buffer_add(buffer, "\n\n");
        markdown_text(buffer,
                      reply->conclusion ? reply->conclusion : "We found no cause of slow I/O.");
        buffer_add(buffer, "\n");
        if (json_array_size(reply->layout_steps) > 0)
            buffer_add(buffer, "\nWe do suggest another layout for its files.\n");
        write_reply_steps(buffer, reply->layout_steps);
    }
    buffer_add(buffer, "\nBest regards\n");
}
