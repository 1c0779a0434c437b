#include "report/log_fields.h"

#include "base/units.h"

/* In the order of enum sureness. */
static const struct {
    const char *key, *shown;
} SURENESS[] = {{"exact", ""},          {"likely", "likely"}, {"at_least", "at least"},
                {"at_most", "at most"}, {"guess", "a guess"}, {"unknown", "unknown"}};

json_t *json_findings(const struct findings *findings)
{
    json_t *list = json_array();
    for (enum finding f = 0; f < FINDING_COUNT; f++)
        if (has_finding(findings, f))
            list = json_then(list, json_pack("{s:s, s:s}", "code", finding_key(f), "text",
                                             findings->of[f].text));
    return list;
}

json_t *json_with_findings(json_t *object, const struct findings *of_group,
                           const struct findings *of_job)
{
    json_t *codes = json_array();
    for (enum finding f = 0; f < FINDING_COUNT; f++)
        if (has_finding(of_group, f) || (f == FINDING_PARTIAL && has_finding(of_job, f)))
            codes = json_then(codes, json_string(finding_key(f)));
    return json_with(json_with(object, "findings", json_findings(of_group)), "finding_codes",
                     codes);
}

json_t *json_job(const struct job_profile *profile)
{
    const struct darshan_log *log = profile->log;
    struct findings findings = {0};
    findings_of_job(&findings, profile);
    json_t *partial_modules = json_array();
    for (enum module m = 0; m < MODULE_COUNT; m++)
        if (log->modules[m].partial)
            partial_modules = json_then(partial_modules, json_string(module_name(m)));
    json_t *warnings = json_array();
    for (size_t i = 0; i < log->warning_count; i++)
        warnings = json_then(warnings, json_string(log->warnings[i].text));
    json_t *job = json_pack(
        "{s:I, s:o, s:o, s:s, s:b}", "procs", (json_int_t)log->procs, "nodes",
        json_exact(profile->nodes), "nodes_from", json_text(profile->nodes_from), "nodes_sureness",
        SURENESS[profile->nodes_sureness].key, "partial", json_array_size(partial_modules) > 0);
    job = json_with(job, "partial_modules", partial_modules);
    job = json_with(job, "logs", json_exact((double)log->log_count));
    job = json_with(job, "program", json_string(profile->program.text));
    job = json_with(job, "command", json_string(log->command));
    job = json_with(job, "job_id", json_integer(log->job));
    job = json_with(job, "user", json_integer(log->user));
    job = json_with(job, "start_time", json_exact(log->start));
    job = json_with(job, "run_time_s", json_exact(round(log->run_seconds * 1e6) / 1e6));
    job = json_with(job, "io_time_s", json_figure(profile->io_seconds));
    job = json_with(job, "metadata_share", json_figure(profile->meta_share));
    job = json_with(job, "findings", json_findings(&findings));
    return json_with(job, "warnings", warnings);
}

json_t *json_layout(const struct layout *layout, size_t bulk)
{
    if (layout->count == 0)
        return json_null();
    json_t *components = json_array();
    for (const struct component *c = layout->components; c < layout->components + layout->count;
         c++) {
        json_t *object = json_striping(c->striping);
        object =
            json_with(object, "end", json_exact(c->end == TO_END_OF_FILE ? NAN : (double)c->end));
        components = json_then(components, json_with(object, "pool", json_text(c->pool)));
    }
    json_t *object = json_striping(layout->components[bulk].striping);
    object = json_with(object, "progressive", json_boolean(is_progressive(layout)));
    return json_with(object, "components", components);
}

/* The features that the log does not show exactly: "spatiality (a guess), nodes (unknown)". */
static struct phrase inexact_shown(const struct file_group *group, const struct schema *schema)
{
    struct phrase list = {""};
    for (size_t f = 0; f < STANDARD_FEATURES; f++)
        if (group->sureness[f] != SURE_EXACT)
            text_list(
                list.text, sizeof list.text,
                phrase_of("%s (%s)", schema->features[f].name, SURENESS[group->sureness[f]].shown)
                    .text);
    return list;
}

/* Whether the program's calls and those that the file system got may differ. */
static bool shows_level_below(const struct file_group *group)
{
    const struct file_use *use = group->uses[0];
    return group->is_aggregated ||
           (use->received != use->issued && group->issued.collective_calls > 0 &&
            group->pattern.value[FEATURE_COLLECTIVE] == 0);
}

static json_t *json_calls(const struct access_stats *issued)
{
    return json_pack("{s:o, s:o, s:o, s:o}", "all", json_exact(issued->calls), "collective",
                     json_exact(issued->collective_calls), "nonblocking",
                     json_exact(issued->nonblocking_calls), "independent_bytes_at_least",
                     json_exact(least_independent_bytes(issued)));
}

json_t *json_group(const struct file_group *group, const struct schema *schema)
{
    struct pattern pattern = group_pattern(group, schema);
    json_t *sureness = json_object();
    for (size_t f = 0; f < STANDARD_FEATURES; f++)
        sureness = json_with(sureness, schema->features[f].name,
                             json_string(SURENESS[group->sureness[f]].key));
    json_t *object = json_with(json_pattern(schema, &pattern), "sureness", sureness);
    object = json_with(object, "not_exact", json_text(inexact_shown(group, schema).text));
    object = json_with(object, "kind", json_string(group_kind(group)));
    object = json_with(object, "name", json_text(group->name));
    object = json_with(object, "directory", json_text(group->directory));
    object = json_with(object, "fs_type", json_text(group_fs_type(group)));
    object = json_with(object, "files", json_exact((double)group->files));
    object = json_with(object, "rounds", json_exact(group->rounds));
    object = json_with(object, "largest_file", json_exact(group->largest_size));
    object = json_with(object, "largest_file_data", json_exact(group->largest_data));
    object = json_with(object, "calls", json_calls(&group->issued));
    object = json_with(object, "layout", json_layout(&group->layout, group->bulk));
    object = json_with(object, "layout_may_hide_components",
                       json_boolean(group->layout_may_hide_components));
    object = json_with(object, "basis", json_string("measured"));
    object = json_with(object, "mib_s", json_figure(group_mib_s(group)));
    object = json_with(object, "seconds", json_figure(group->seconds));
    object = json_with(object, "start_s", json_figure(group->end > 0 ? group->start : NAN));
    object = json_with(object, "end_s", json_figure(group->end > 0 ? group->end : NAN));
    object = json_with(object, "run_share", json_figure(group->run_share));
    object = json_with(object, "metadata_share", json_figure(group->meta_share));
    return json_with(object, "aggregation",
                     group->is_aggregated
                         ? json_pack("{s:o, s:o}", "procs", json_exact(group->received_ranks),
                                     "reqsize", json_exact(group->received_size))
                         : json_null());
}

void group_columns(struct result_writer *writer, const struct schema *schema)
{
    for (size_t f = 0; f < schema->count; f++)
        result_columns(writer, schema->features[f].name);
    result_columns(writer,
                   "not_exact kind name directory files current_count=layout.count "
                   "current_stripe_size=layout.stripe_size measured_mib_s=mib_s seconds run_share");
}

void write_findings(struct buffer *buffer, size_t indent, const struct findings *findings)
{
    for (enum finding f = 0; f < FINDING_COUNT; f++)
        if (has_finding(findings, f))
            buffer_paragraph(buffer, indent, "%s", findings->of[f].text);
}

void write_job(struct buffer *buffer, const struct job_profile *profile,
               const struct findings *findings)
{
    const struct darshan_log *log = profile->log;
    struct phrase nodes = phrase_of("an unknown number of nodes");
    if (is_known(profile->nodes))
        nodes = phrase_of("%s%.0f node%s",
                          profile->nodes_sureness == SURE_AT_LEAST ? "at least "
                          : profile->nodes_sureness == SURE_GUESS  ? "perhaps "
                                                                   : "",
                          profile->nodes, profile->nodes == 1 ? "" : "s");
    buffer_paragraph(buffer, 0, "Job %lld, %s: %u process%s on %s.", (long long)log->job,
                     profile->program.text, log->procs, log->procs == 1 ? "" : "es", nodes.text);
    if (log->log_count > log->procs)
        buffer_paragraph(buffer, 0, "That is the most at work at once, of %zu that came and went.",
                         log->log_count);
    if (log->run_seconds > 0)
        buffer_paragraph(
            buffer, 0, "It ran for %s s, %.1f%% of them in I/O calls, and moved %s (measured).",
            figure_shown(log->run_seconds).text, 100 * profile->io_seconds / log->run_seconds,
            size_shown(profile->bytes).text);
    write_findings(buffer, 0, findings);
    if (profile->group_count == 0)
        buffer_paragraph(buffer, 0, "The log shows no data read from a file or written to one.");
}

struct phrase group_layout_shown(const struct file_group *group)
{
    const struct layout *layout = &group->layout;
    const struct component *bulk = &layout->components[group->bulk];
    if (layout->count == 0)
        return phrase_of("not in the log");
    struct phrase text =
        bulk->kind == COMPONENT_ON_MDT
            ? phrase_of("on the metadata server")
            : phrase_of("%u stripe%s of %s", bulk->striping.count, plural(bulk->striping.count),
                        size_shown((double)bulk->striping.stripe_size).text);
    if (group->layout_may_hide_components)
        text_append(text.text, sizeof text.text, " (or a part of a progressive layout)");
    if (bulk->pool[0])
        text_append(text.text, sizeof text.text, " in pool %s", bulk->pool);
    for (size_t i = 0; i < layout->count && is_progressive(layout); i++)
        text_append(text.text, sizeof text.text, "%s%u",
                    i == 0 ? " for most of the data; progressive with " : ", ",
                    layout->components[i].striping.count);
    return text;
}

/* Only where one word, collective or independent, does not tell it all. */
static void write_calls(struct buffer *buffer, const struct file_group *group)
{
    const struct access_stats *issued = &group->issued;
    double share = floor(100 * least_independent_bytes(issued) / issued->bytes);
    if (issued->collective_calls > 0 && share >= 5)
        buffer_paragraph(buffer, 3,
                         "Calls: %.0f of %.0f are collective; independent ones carry at least "
                         "%.0f%% of the bytes",
                         issued->collective_calls, issued->calls, share);
    if (issued->nonblocking_calls > issued->calls / 10)
        buffer_paragraph(buffer, 3,
                         "Non-blocking: %.0f of %.0f calls. Darshan times only their posting, so "
                         "the I/O may have taken longer",
                         issued->nonblocking_calls, issued->calls);
}

void write_group(struct buffer *buffer, size_t number, const struct file_group *group,
                 const struct schema *schema)
{
    struct pattern pattern = group_pattern(group, schema);
    buffer_add(buffer, "\n%zu. %s (%s, %zu file%s)\n", number,
               *group->name ? group->name : "unnamed", group_kind(group), group->files,
               plural(group->files));
    buffer_paragraph(buffer, 3, "Pattern: %s", pattern_shown(schema, &pattern).text);
    struct phrase inexact = inexact_shown(group, schema);
    if (inexact.text[0])
        buffer_paragraph(buffer, 3, "Not exact: %s", inexact.text);
    write_calls(buffer, group);
    if (shows_level_below(group))
        buffer_paragraph(buffer, 3, "Below MPI-IO: %.0f process%s, %s requests",
                         group->received_ranks, group->received_ranks == 1 ? "" : "es",
                         size_shown(group->received_size).text);
    buffer_paragraph(buffer, 3, "Layout: %s", group_layout_shown(group).text);
    if (group->seconds > 0)
        buffer_paragraph(buffer, 3, "Measured: %s MiB/s for %s s%s",
                         figure_shown(group_mib_s(group)).text, figure_shown(group->seconds).text,
                         is_known(group->run_share)
                             ? phrase_of(", %.1f%% of the run time", 100 * group->run_share).text
                             : "");
}
