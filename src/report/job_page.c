#include "report/job_page.h"

#include "base/units.h"
#include "output/heat_chart.h"
#include "report/causes_report.h"
#include "report/conclusion.h"
#include "report/log_fields.h"

/* Reads or writes with less of the bytes, such as of a job's settings, get no heat map. */
static const double MIN_SHARE_DRAWN = 1e-4;

static void write_summary(struct buffer *buffer, struct document *document,
                          const struct job_profile *profile, const struct log_advice *advice,
                          const json_t *first)
{
    struct conclusion conclusion = conclude(profile, advice);
    const struct findings *findings = &advice->diagnosis.findings;
    struct doc_section *section = section_begin(document, NULL, "Summary");
    section_say(section, REMARK_BEFORE, "%s", conclusion.headline.text);
    if (first)
        section_say(section, REMARK_BEFORE,
                    "This is the %s. Its remedy may save %s (%s). The log has %s s of I/O.",
                    advice->diagnosis.count > 1 ? "costliest cause" : "one cause found",
                    saving_shown(first).text, saving_basis_shown(first),
                    figure_shown(profile->io_seconds).text);
    else
        section_say(section, REMARK_BEFORE, "%s", conclusion.reason);
    if (has_finding(findings, FINDING_PARTIAL))
        section_say(section, REMARK_BEFORE, "%s", findings->of[FINDING_PARTIAL].text);
    html_verdict(buffer, section);
}

static void write_tiles(struct buffer *buffer, const struct job_profile *profile)
{
    double run = profile->log->run_seconds;
    double seconds = profile->io_seconds;
    struct tile tiles[4] = {{phrase_of("%s s", figure_shown(seconds).text),
                             phrase_of("in I/O, in the slowest process")},
                            {size_shown(profile->bytes), phrase_of("read and written")}};
    size_t count = 2;
    if (seconds > 0)
        tiles[count++] =
            (struct tile){phrase_of("%s MiB/s", figure_shown(profile->bytes / MIB / seconds).text),
                          phrase_of("while in I/O calls")};
    if (run > 0)
        tiles[count++] =
            (struct tile){phrase_of("%.1f%%", 100 * fmin(seconds / run, 1)),
                          phrase_of("of the run's %s s is I/O", figure_shown(run).text)};
    html_tiles(buffer, tiles, count);
}

static void draw_causes(struct buffer *buffer, const struct job_profile *profile,
                        const struct diagnosis *diagnosis)
{
    struct chart chart = bar_chart(
        "Time by cause",
        diagnosis->count > 0 ? "Solid to the low estimate, pale to the high" : "No cause was found",
        axis_of("seconds", SCALE_LINEAR));
    if (profile->log->run_seconds > 0)
        chart_add_bar(&chart, GREY,
                      (struct datum){.y = profile->log->run_seconds, .heading = "The whole run"});
    chart_add_bar(&chart, BLUE, (struct datum){.y = profile->io_seconds, .heading = "All I/O"});
    for (size_t i = 0; i < diagnosis->count; i++) {
        const struct cause *cause = &diagnosis->causes[i];
        chart_add_bar(
            &chart, VERMILLION,
            (struct datum){.y = cause->high,
                           .part = cause->high - cause->low,
                           .heading = phrase_of("%zu. %s", i + 1, cause_title(cause->code)).text});
    }
    draw_bars(buffer, &chart, STYLE_FIGURE);
}

/* What passes through stdio reaches the file system as well, but Darshan counts it apart. */
static void draw_heat_map(struct buffer *buffer, struct arena *arena, const struct darshan_log *log,
                          enum module level, size_t operation)
{
    const struct heat_map *heat = &log->heat;
    double *cells = ARENA_NEW(arena, double, heat->bands * heat->bins);
    double bytes[2] = {0, 0};
    for (size_t op = 0; cells && op < COUNT_OF(bytes); op++)
        for (size_t i = 0; i < heat->bands * heat->bins; i++) {
            size_t band = i / heat->bins;
            size_t bin = i % heat->bins;
            double cell =
                heat_bytes(heat, level, op, band, bin) +
                (level == MODULE_POSIX ? heat_bytes(heat, MODULE_STDIO, op, band, bin) : 0);
            bytes[op] += cell;
            cells[i] += op == operation ? cell : 0;
        }
    if (!(bytes[operation] > MIN_SHARE_DRAWN * bytes[!operation]))
        return;
    struct chart chart =
        plot_chart(phrase_of("%s %s", operation == OPERATION_READ ? "Reads" : "Writes",
                             level == MODULE_MPIIO ? "asked of MPI-IO" : "at the file system")
                       .text,
                   phrase_of("Bytes of %u rank%s in %s s", heat->ranks_per_band,
                             plural(heat->ranks_per_band), figure_shown(heat->bin_seconds).text)
                       .text,
                   axis_of("seconds from the start", SCALE_LINEAR), axis_of("rank", SCALE_LINEAR));
    draw_heat(buffer, &chart,
              &(struct heat_grid){.rows = heat->bands,
                                  .columns = heat->bins,
                                  .cells = cells,
                                  .column_width = heat->bin_seconds,
                                  .row_height = heat->ranks_per_band,
                                  .last_row_end = log->procs,
                                  .value_shown = size_shown});
}

static void draw_heat_maps(struct buffer *buffer, struct arena *arena,
                           const struct darshan_log *log)
{
    static const enum module levels[] = {MODULE_MPIIO, MODULE_POSIX};
    html_element(buffer, "h2", "I/O over time");
    if (log->heat.bins == 0 || log->heat.bands == 0) {
        html_element(buffer, "p",
                     "This log has no heat map. Darshan records one from release 3.4.0 on.");
        return;
    }
    html_element(buffer, "p",
                 "Darshan's heat map. Columns are phases of I/O, and "
                 "rows that stand out are ranks that move more, or take longer.");
    html_charts_begin(buffer);
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        draw_heat_map(buffer, arena, log, levels[i], OPERATION_WRITE);
        draw_heat_map(buffer, arena, log, levels[i], OPERATION_READ);
    }
    html_charts_end(buffer);
}

static void write_overview(struct buffer *buffer, struct document *document,
                           const struct job_profile *profile, const struct diagnosis *diagnosis,
                           const json_t *causes)
{
    struct doc_section *section = section_begin(document, NULL, "Causes");
    for (size_t i = 0; i < json_array_size(causes); i++) {
        const json_t *cause = json_array_get(causes, i);
        row_begin(section, i == 0);
        put_text(section, NULL, "Cause",
                 phrase_of("%zu. %s", i + 1, json_text_at(cause, "title")).text);
        put_text(section, NULL, "A remedy may save", saving_shown(cause).text);
        put_text(section, NULL, "Basis", saving_basis_shown(cause));
    }
    if (json_array_size(causes) > 1)
        section_say(section, REMARK_AFTER, "%s", SAVINGS_OVERLAP);
    buffer_add(buffer, "\n<div class=\"beside\">");
    draw_causes(buffer, profile, diagnosis);
    buffer_add(buffer, "<div>");
    html_section_body(buffer, section, false);
    buffer_add(buffer, "</div></div>\n");
}

/* html_element would cut a long text short, and half a command is worse than none. */
static void write_whole(struct buffer *buffer, const char *tag, const char *text)
{
    buffer_add(buffer, "<%s>", tag);
    html_text(buffer, text);
    buffer_add(buffer, "</%s>", tag);
}

static void write_name(struct buffer *buffer, const char *name, const char *remark)
{
    buffer_add(buffer, "<p class=\"note\">");
    write_whole(buffer, "code", name);
    html_text(buffer, remark);
    buffer_add(buffer, "</p>");
}

static void write_cause(struct buffer *buffer, size_t rank, const json_t *cause)
{
    buffer_add(buffer, "\n");
    html_element(buffer, "h3", "%zu. %s", rank, json_text_at(cause, "title"));
    html_element(buffer, "p class=\"saving\"", "A remedy may save %s (%s)",
                 saving_shown(cause).text, saving_basis_shown(cause));
    html_element(buffer, "p", "%s", json_text_at(cause, "evidence"));
    const json_t *files = json_object_get(cause, "files");
    for (size_t i = 0; i < json_array_size(files); i++)
        write_name(buffer, json_string_value(json_array_get(files, i)),
                   i + 1 == json_array_size(files) ? file_count_shown(cause).text : "");
    const json_t *steps = json_object_get(cause, "remedy_steps");
    buffer_add(buffer, "<ul>");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        buffer_add(buffer, "<li>");
        write_whole(buffer, "p", json_text_at(step, "text"));
        if (*json_text_at(step, "snippet"))
            write_whole(buffer, "pre", json_text_at(step, "snippet"));
        buffer_add(buffer, "</li>");
    }
    buffer_add(buffer, "</ul>");
}

static void write_notable(struct buffer *buffer, const struct job_profile *profile,
                          const struct diagnosis *diagnosis)
{
    struct notable list[FINDING_COUNT];
    size_t count = notable_findings(list, profile, diagnosis);
    if (count > 0)
        html_element(buffer, "h2", "%s", NOTABLE_HEADING);
    for (size_t i = 0; i < count; i++) {
        html_element(buffer, "p", "%s", list[i].text);
        if (list[i].group && (i + 1 == count || list[i].group != list[i + 1].group))
            write_name(buffer, list[i].group->name, "");
    }
}

/* One stripe can be a lesser cause even where the verdict puts another first. */
static struct phrase layout_advice_shown(const struct diagnosis *diagnosis,
                                         const struct group_advice *a)
{
    for (size_t i = 0; i < diagnosis->count; i++) {
        const struct cause *cause = &diagnosis->causes[i];
        for (size_t g = 0; is_layout_cause(cause->code) && g < cause->group_count; g++)
            if (cause->groups[g]->largest == a->group->largest)
                return phrase_of("See cause %zu.", i + 1);
    }
    return verdict_shown(a);
}

static void write_groups(struct buffer *buffer, struct document *document,
                         const struct log_advice *advice)
{
    struct doc_section *section = section_begin(document, NULL, "The files that matter");
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++) {
        const struct file_group *group = a->group;
        bool is_read = group->pattern.value[FEATURE_OPERATION] == OPERATION_READ;
        row_begin(section, false);
        put_text(section, NULL, "Files", group->name);
        put_whole(section, NULL, "Count", (double)group->files);
        put_text(
            section, NULL, "Data",
            phrase_of("%s %s", size_shown(group_bytes(group)).text, is_read ? "read" : "written")
                .text);
        put_number(section, doc_column_of(NULL, "Seconds", STYLE_FIGURE), group->seconds);
        put_number(section, doc_column_of(NULL, "MiB/s", STYLE_FIGURE), group_mib_s(group));
        put_text(section, NULL, "Layout", group_layout_shown(group).text);
        put_text(section, NULL, "Advice on the layout",
                 layout_advice_shown(&advice->diagnosis, a).text);
        for (enum finding f = FINDING_PARTIAL; f < FINDING_COUNT; f++)
            if (has_finding(&a->findings, f))
                section_say(section, REMARK_AFTER, "%s%s",
                            advice->count > 1 ? phrase_of("Row %td: ", a - advice->groups + 1).text
                                              : "",
                            a->findings.of[f].text);
    }
    html_section_head(buffer, "h2", section);
    html_section_body(buffer, section, false);
}

static void write_page(struct buffer *buffer, struct document *document,
                       const struct job_profile *profile, const struct log_advice *advice,
                       const json_t *causes)
{
    write_summary(buffer, document, profile, advice, json_array_get(causes, 0));
    write_tiles(buffer, profile);
    write_overview(buffer, document, profile, &advice->diagnosis, causes);
    if (json_array_size(causes) > 0)
        html_element(buffer, "h2", "Causes and remedies");
    for (size_t i = 0; i < json_array_size(causes); i++)
        write_cause(buffer, i + 1, json_array_get(causes, i));
    draw_heat_maps(buffer, &document->arena, profile->log);
    write_notable(buffer, profile, &advice->diagnosis);
    if (advice->count > 0)
        write_groups(buffer, document, advice);
}

void report_job_page(struct buffer *buffer, const struct job_profile *profile,
                     const struct log_advice *advice, const char *version)
{
    struct document *document = document_new(buffer);
    if (!document)
        return;
    const struct darshan_log *log = profile->log;
    json_t *causes = json_causes(profile, advice);
    buffer->failed |= !causes;
    html_begin(buffer, phrase_of("The I/O of job %lld", (long long)log->job).text,
               phrase_of("%.200s, with %u process%s", shown(profile->program.text).text, log->procs,
                         log->procs == 1 ? "" : "es")
                   .text);
    write_page(buffer, document, profile, advice, causes);
    html_end(buffer, phrase_of("Written by stripecast %s from the job's Darshan log. Times and "
                               "speeds are measured; savings are not.",
                               version)
                         .text);
    json_decref(causes);
    document_free(buffer, document);
}
