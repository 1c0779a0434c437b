#include "report/forecast_tune_report.h"

#include <limits.h>

#include "fs/commands.h"
#include "fs/hints.h"
#include "output/document.h"

void write_hint_file(struct buffer *buffer, const struct io_job *job)
{
    struct hints hints = hints_of_job(job);
    buffer_add(buffer, "# Written by stripecast forecast tune.\n");
    for (size_t i = 0; i < hints.count; i++)
        buffer_add(buffer, "%s %s\n", hints.list[i].key, hints.list[i].value);
}

static void describe_proposal(struct doc_section *s, const struct tuning *t,
                              const struct proposal *p)
{
    static const char *const headings[JOB_SETTINGS] = {
        [JOB_STRIPE_COUNT] = "count",   [JOB_STRIPE_SIZE] = "stripe",
        [JOB_CB_NODES] = "cb_nodes",    [JOB_CB_BUFFER_SIZE] = "cb_buffer",
        [JOB_ALIGN_BOUNDARY] = "align", [JOB_CHUNK_SIZE] = "chunk"};
    row_begin(s, p == t->chosen);
    put_text(s, NULL, "", p == t->chosen ? "*" : "");
    put_number(s, (struct doc_column){"chosen", NULL, STYLE_FLAG}, p == t->chosen);
    for (enum job_setting setting = FIRST_TUNABLE; setting < JOB_SETTINGS; setting++) {
        double value = p->job.setting[setting];
        put_whole(s, job_setting_name(setting), NULL, value);
        if (headings[setting] && is_known(value))
            put_text(s, NULL, headings[setting], job_setting_shown(setting, value).text);
    }
    put_estimate(s, (struct doc_column){"mib_s", "MiB/s", STYLE_FIGURE}, p->own);
    bool has_others = t->running > 0;
    put_percent(s, "others_lose", has_others ? "others lose" : NULL, p->others_share);
    put_number(s, (struct doc_column){"others_lose_mib", has_others ? "MiB" : NULL, STYLE_FIGURE},
               p->others_mib);
    put_text(s, "worst_hit", NULL, p->worst_job);
    put_percent(s, "worst_hit_loses", NULL, p->worst_share);
}

static void describe_proposals(struct doc_section *s, const struct tuning *t)
{
    const struct tuning_question *q = &t->question;
    struct phrase job = {""};
    for (enum job_setting setting = 0; setting < FIRST_TUNABLE; setting++)
        if (is_known(q->job.setting[setting]))
            text_list(job.text, sizeof job.text,
                      phrase_of("%s %s", job_setting_name(setting),
                                job_setting_shown(setting, q->job.setting[setting]).text)
                          .text);
    section_say(
        s, REMARK_BEFORE,
        "Predicted for a job of %s (%s) that starts at %g s, beside %zu running job%s. Each "
        "row has the best settings found for its stripe count, with the 80%% range of a step.",
        size_shown(q->mib * MIB).text, job.text, q->time, t->running, plural(t->running));
    for (size_t i = 0; i < t->count; i++)
        describe_proposal(s, t, &t->proposals[i]);
    section_say(
        s, REMARK_AFTER,
        "* Of those within %.0f%% of the fastest, it %s. It gets %.2f times the %s MiB/s of "
        "settings drawn at random.",
        100 * q->tolerance,
        t->running > 0 ? "sets the others back by the fewest MiB" : "has the fewest targets",
        t->chosen->own.mean / t->random_mib_s, figure_shown(t->random_mib_s).text);
    if (t->chosen->worst_job)
        section_say(
            s, REMARK_AFTER,
            "Job %s is hit worst, and loses %.0f%% meanwhile. No running job is taken to end.",
            t->chosen->worst_job, 100 * t->chosen->worst_share);
    if (*t->outside.text)
        section_say(s, REMARK_AFTER, "This is a guess: %s.", t->outside.text);
}

static json_t *add_command(json_t *commands, struct doc_section *s, const char *key,
                           const char *title, const char *command)
{
    if (!command)
        return commands;
    section_say(s, REMARK_AFTER, "%s:", title);
    section_say(s, REMARK_COMMAND, "%s", command);
    return json_with(commands, key, json_string(command));
}

/* A job with chosen targets gets a command that creates its file on them. A directory's layout
 * would leave the targets to the file system, and the forecast would not hold. */
static json_t *describe_layout(struct doc_section *s, const struct io_job *job,
                               const char *directory, unsigned fs_types)
{
    double size = job->setting[JOB_STRIPE_SIZE];
    struct striping striping = {(uint32_t)job->setting[JOB_STRIPE_COUNT],
                                is_known(size) ? (uint64_t)size : 0};
    struct layout layout = plain_layout(striping);
    if (job->target_count > 0) {
        char path[PATH_MAX] = "";
        text_append(path, sizeof path, "%s/FILE", directory);
        return add_command(
            json_object(), s, LUSTRE_DRIVER.key,
            "The forecast holds for a file that is created on these targets. On Lustre",
            lustre_create_command(s->arena, striping, job->targets, job->target_count, path));
    }
    json_t *commands = add_command(
        json_object(), s, "stripecast", "The layout, with an undo",
        apply_command(s->arena, striping, directory, (const char *[]){"--no-hints", NULL}));
    for (size_t i = 0; i < FS_TYPE_COUNT; i++)
        if (fs_types & 1U << i)
            commands = add_command(
                commands, s, FS_TYPES[i]->key, phrase_of("Or on %s", FS_TYPES[i]->title).text,
                fs_command(s->arena, FS_TYPES[i], FS_SET, &layout, directory, NULL));
    return commands;
}

static json_t *describe_libraries(json_t *head, struct doc_section *s, const struct io_job *job)
{
    struct hints hints = hints_of_job(job);
    json_t *pairs = json_object();
    if (hints.count > 0)
        section_say(s, REMARK_AFTER, "MPI-IO hints, which -o writes to a file for $ROMIO_HINTS:");
    for (const struct hint *h = hints.list; h < hints.list + hints.count; h++) {
        section_say(s, REMARK_COMMAND, "%s %s", h->key, h->value);
        pairs = json_with(pairs, h->key, json_string(h->value));
    }
    const double *set = job->setting;
    if (is_known(set[JOB_ALIGN_BOUNDARY]) || is_known(set[JOB_CHUNK_SIZE]))
        section_say(s, REMARK_AFTER, "HDF5:");
    if (is_known(set[JOB_ALIGN_BOUNDARY]))
        section_say(s, REMARK_COMMAND, "H5Pset_alignment(file_access, %.0f, %.0f);",
                    fmax(set[JOB_ALIGN_THRESHOLD], 1), set[JOB_ALIGN_BOUNDARY]);
    if (is_known(set[JOB_CHUNK_SIZE]))
        section_say(s, REMARK_COMMAND,
                    "H5Pset_chunk(dataset_creation, ...); /* %.0f bytes in a chunk */",
                    set[JOB_CHUNK_SIZE]);
    json_t *hdf5 = json_object();
    for (enum job_setting setting = JOB_ALIGN_THRESHOLD; setting < JOB_SETTINGS; setting++)
        hdf5 = json_with(hdf5, job_setting_name(setting), json_exact(set[setting]));
    return json_with(json_with(head, "hints", pairs), "hdf5", hdf5);
}

void report_tuning(struct buffer *buffer, enum format format, const struct tuning *t,
                   const char *directory, unsigned fs_types)
{
    struct document *d = document_new(buffer);
    if (!d)
        return;
    describe_proposals(section_begin(d, "proposals", "Settings for the new job"), t);
    struct doc_section *s = section_begin(d, NULL, "To set the chosen ones");
    const struct io_job *job = &t->chosen->job;
    json_t *targets = json_array();
    for (size_t i = 0; i < job->target_count; i++)
        targets = json_then(targets, json_integer(job->targets[i]));
    json_t *head =
        json_pack("{s:s, s:I, s:o, s:b, s:o, s:o, s:o}", "basis", "predicted", "running",
                  (json_int_t)t->running, "random_mib_s", json_figure(t->random_mib_s), "in_range",
                  !*t->outside.text, "outside", json_text(t->outside.text), "targets", targets,
                  "commands", describe_layout(s, job, directory, fs_types));
    document_finish(buffer, format, d, describe_libraries(head, s, job));
}
