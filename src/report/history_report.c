#include "report/history_report.h"

#include "base/clock.h"
#include "base/units.h"
#include "monitor/history_match.h"

/* What a run of another size got is no prediction for this one. */
static struct bandwidth_range expected_of(const struct past_job *job,
                                          const struct past_group *group)
{
    return job->is_scaled ? (struct bandwidth_range){NAN, NAN, NAN} : group->next;
}

static bool is_reason(const struct group_advice *verdict, enum finding code)
{
    return (code < FINDING_PARTIAL || code == FINDING_NODES_UNKNOWN) &&
           has_finding(&verdict->findings, code);
}

void write_history(struct buffer *buffer, const struct past_job *job,
                   const struct past_group *group, const struct group_advice *verdict)
{
    const struct file_group *files = &group->files;
    struct bandwidth_range next = expected_of(job, group);
    buffer_paragraph(buffer, 0, "Going by %s.", past_job_shown(job).text);
    if (is_known(group->mib_s))
        buffer_paragraph(buffer, 0, "%s then got %s MiB/s (measured)%s%s.", files->name,
                         figure_shown(group->mib_s).text, files->layout.count ? " on " : "",
                         files->layout.count ? layout_shown(&files->layout).text : "");
    if (is_known(next.mib_s))
        buffer_paragraph(buffer, 0,
                         "With the same layout, its next run gets %s MiB/s (predicted from its own "
                         "runs; 80%% range %s to %s).",
                         figure_shown(next.mib_s).text, figure_shown(next.low).text,
                         figure_shown(next.high).text);
    buffer_paragraph(buffer, 0, "%s", verdict_shown(verdict).text);
    for (enum finding code = 0; code < FINDING_COUNT; code++)
        if (is_reason(verdict, code))
            buffer_paragraph(buffer, 2, "%s", verdict->findings.of[code].text);
}

json_t *json_history(const struct past_job *job, const struct past_group *group,
                     const struct group_advice *verdict)
{
    struct bandwidth_range next = expected_of(job, group);
    json_t *findings = json_array();
    for (enum finding code = 0; code < FINDING_COUNT; code++)
        if (is_reason(verdict, code))
            findings = json_then(findings, json_string(finding_key(code)));
    return json_pack("{s:s, s:s, s:o, s:o, s:b, s:s, s:o, s:o, s:o, s:o, s:o, s:s, s:o}",
                     "application", job->application.text, "time", time_shown(job->end).text,
                     "nodes", json_exact(job->nodes), "procs", json_exact(job->procs), "scaled",
                     job->is_scaled, "files", group->files.name, "count",
                     json_unless_zero(group_striping(&group->files).count), "measured_mib_s",
                     json_figure(group->mib_s), "mib_s", json_figure(next.mib_s), "low",
                     json_figure(next.low), "high", json_figure(next.high), "verdict",
                     verdict_key(verdict->verdict), "findings", findings);
}
