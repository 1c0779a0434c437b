#include "report/inspect_report.h"

#include "base/units.h"
#include "diagnose/rules.h"

enum { GROUPS_IN_TEXT = 10 };

static json_t *json_module(const struct darshan_log *log, enum module module)
{
    const struct module_entry *entry = &log->modules[module];
    json_t *object = json_pack("{s:s, s:I, s:b}", "name", module_name(module), "version",
                               (json_int_t)entry->version, "partial", entry->partial);
    if (module >= LEVEL_COUNT)
        return object;
    const struct level_totals *totals = &log->totals[module];
    double bytes = totals->bytes[OPERATION_READ] + totals->bytes[OPERATION_WRITE];
    object = json_with(object, "records", json_exact((double)totals->records));
    object = json_with(object, "bytes_read", json_exact(totals->bytes[OPERATION_READ]));
    object = json_with(object, "bytes_written", json_exact(totals->bytes[OPERATION_WRITE]));
    object = json_with(object, "reads", json_exact(totals->calls[OPERATION_READ]));
    object = json_with(object, "writes", json_exact(totals->calls[OPERATION_WRITE]));
    double mib_s = totals->seconds > 0 ? round(1e6 * bytes / MIB / totals->seconds) / 1e6 : 0;
    return json_with(object, "mib_s", json_exact(mib_s));
}

static json_t *json_top_file(const struct darshan_log *log)
{
    double bytes;
    const struct log_file *file = log_top_file(&bytes, log);
    if (!file)
        return json_null();
    struct layout layout;
    log_file_layout(&layout, log, file);
    /* The id is text, since many readers of JSON would round it. */
    return json_pack("{s:s, s:o, s:o, s:o}", "id",
                     phrase_of("%llu", (unsigned long long)file->id).text, "name",
                     json_text(log_file_name(log, file)), "bytes", json_exact(bytes), "layout",
                     json_layout(&layout, bulk_component(&layout, bytes)));
}

static struct findings findings_of(const struct file_group *group,
                                   const struct job_profile *profile)
{
    struct findings findings = {0};
    if (group_matters(group, profile))
        findings_of_group(&findings, group);
    return findings;
}

static json_t *json_profile(const struct job_profile *profile, const struct findings *of_job,
                            const struct schema *schema)
{
    const struct darshan_log *log = profile->log;
    json_t *modules = json_object();
    for (enum module m = 0; m < MODULE_COUNT; m++)
        if (log->modules[m].length > 0)
            modules = json_with(modules, module_key(m), json_module(log, m));
    json_t *patterns = json_array();
    for (const struct file_group *g = profile->groups; g < profile->groups + profile->group_count;
         g++) {
        struct findings findings = findings_of(g, profile);
        patterns =
            json_then(patterns, json_with_findings(json_group(g, schema), &findings, of_job));
    }
    json_t *object = json_with(json_job(profile), "log_version", json_string(log->version));
    object = json_with(object, "darshan_version", json_text(log->runtime.text));
    object = json_with(object, "compression", json_string(log->compression));
    object = json_with(object, "hosts", json_unless_zero(log->hosts));
    object = json_with(object, "targets_used", json_unless_zero(log->targets_used));
    object = json_with(object, "modules", modules);
    object = json_with(object, "top_file", json_top_file(log));
    object = json_with(object, "groups_left_out", json_exact((double)profile->groups_left_out));
    return json_with(object, "patterns", patterns);
}

/* The text leaves out what follows from a costly symptom, and what its other lines show. */
static void drop_consequences(struct findings *findings, const struct file_group *group)
{
    uint32_t explained = 0;
    for (const struct symptom *symptom = group->symptoms; symptom; symptom = symptom->next) {
        if (explained >> symptom->code & 1U)
            findings->of[symptom->code].text[0] = '\0';
        else if (symptom->high > 0)
            for (const struct rule *rule = RULES; rule < RULES + RULE_COUNT; rule++)
                explained |= rule->code == symptom->code ? rule->explains : 0;
    }
    if (has_finding(findings, FINDING_ONE_STRIPE) || has_finding(findings, FINDING_FEW_WRITERS))
        findings->of[FINDING_FEW_AGGREGATORS].text[0] = '\0';
}

static void write_text(struct buffer *buffer, const struct job_profile *profile,
                       const struct findings *of_job, const struct schema *schema)
{
    write_job(buffer, profile, of_job);
    if (!is_known(profile->nodes))
        buffer_paragraph(
            buffer, 0,
            "The log does not show the nodes. Give them with --nodes, --ppn or --sacct.");
    if (profile->log->targets_used > 0)
        buffer_paragraph(buffer, 0, "Its files lie on %zu target%s in all.",
                         profile->log->targets_used, plural(profile->log->targets_used));
    size_t shown_count = 0;
    for (size_t g = 0; g < profile->group_count; g++) {
        if (g >= GROUPS_IN_TEXT && !group_matters(&profile->groups[g], profile))
            continue;
        struct findings findings = findings_of(&profile->groups[g], profile);
        drop_consequences(&findings, &profile->groups[g]);
        write_group(buffer, ++shown_count, &profile->groups[g], schema);
        write_findings(buffer, 3, &findings);
    }
    size_t rest = profile->group_count + profile->groups_left_out - shown_count;
    if (rest > 0)
        buffer_add(buffer, "\nand %zu smaller group%s; see --format csv\n", rest, plural(rest));
}

void report_inspect(struct buffer *buffer, enum format format, const struct job_profile *profile,
                    const struct schema *schema)
{
    struct findings of_job = {0};
    findings_of_job(&of_job, profile);
    if (format == FORMAT_TEXT) {
        write_text(buffer, profile, &of_job, schema);
        return;
    }
    struct result_writer writer = {.buffer = buffer, .format = format, .rows = "patterns"};
    group_columns(&writer, schema);
    result_columns(&writer, "findings=finding_codes");
    result_write(&writer, json_profile(profile, &of_job, schema));
}
