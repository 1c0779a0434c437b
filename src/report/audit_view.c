#include "report/audit_view.h"

#include <string.h>

#include "base/clock.h"
#include "base/units.h"
#include "diagnose/causes.h"
#include "report/reply.h"

struct phrase hours_shown(double hours)
{
    return hours > 0 && hours < 0.01 ? phrase_of("<0.01") : figure_shown(hours);
}

const char *audit_time_unit(const struct audit_totals *t)
{
    return t->by_nodes ? "node-hours" : "process-hours";
}

double audit_total_hours(const struct audit_totals *t, size_t sum)
{
    return totals_total(t, sum) / audit_sum_unit(sum);
}

struct phrase audit_user_shown(const struct application *row)
{
    return *row->user_name.text ? phrase_of("%s", row->user_name.text)
                                : phrase_of("%lld", (long long)row->key.user);
}

struct phrase application_shown(const struct application *row)
{
    return phrase_of("%s, user %s", row->key.program.text, audit_user_shown(row).text);
}

void write_audit_scope(struct buffer *buffer, const struct audit_totals *t)
{
    size_t jobs = (size_t)totals_total(t, SUM_JOBS);
    buffer_add(buffer, "Read %zu log%s", t->logs, plural(t->logs));
    if (jobs != t->logs)
        buffer_add(buffer, " (%zu job%s)", jobs, plural(jobs));
    buffer_add(buffer, " of %zu application%s", t->count, plural(t->count));
    if (t->shard_count > 1)
        buffer_add(buffer, ", in shard %zu/%zu", t->shard, t->shard_count);
    buffer_add(buffer, ". Skipped %zu, and passed over %zu other file%s.", t->skipped,
               t->other_files, plural(t->other_files));
    if (!isnan(t->since) || !isnan(t->until))
        buffer_add(buffer, " These jobs started%s%s%s%s%s.", isnan(t->since) ? "" : " at or after ",
                   isnan(t->since) ? "" : time_shown(t->since).text,
                   isnan(t->since + t->until) ? "" : " and", isnan(t->until) ? "" : " before ",
                   isnan(t->until) ? "" : time_shown(t->until).text);
    if (t->unselected > 0)
        buffer_add(buffer, " Left out %zu log%s of other times or users.", t->unselected,
                   plural(t->unselected));
}

void write_audit_caveats(struct buffer *buffer, const struct audit_totals *t)
{
    buffer_add(buffer,
               "Time in I/O is measured. Savings are estimated from the logs%s. Those of "
               "one job's causes overlap, so totals are less than their sum.",
               t->has_model ? ", or predicted by a model where it says so" : "");
    if (!t->by_nodes)
        buffer_add(buffer,
                   " The nodes of %.0f of the jobs are not known, so time is in process-hours. For "
                   "node-hours, give --ppn or --sacct.",
                   totals_total(t, SUM_JOBS_WITHOUT_NODES));
    if (t->has_model && totals_total(t, SUM_JOBS_WITHOUT_MODEL) > 0)
        buffer_add(buffer,
                   " Nothing is predicted for %.0f of the jobs, whose main files lie on a file "
                   "system that has no model here.",
                   totals_total(t, SUM_JOBS_WITHOUT_MODEL));
    if (totals_total(t, SUM_JOBS_WITHOUT_DIAGNOSIS) > 0)
        buffer_add(buffer, " This audit was made by a release that looked only at layouts; for the "
                           "other causes, run it again.");
}

struct phrase audit_headline(const struct audit_totals *t)
{
    struct phrase in_io = hours_shown(audit_total_hours(t, SUM_IN_IO + t->by_nodes));
    size_t sum = SUM_SAVING + t->by_nodes;
    if (!(totals_total(t, sum) > 0))
        return phrase_of("No cause of slow I/O was found in the %s %s spent in I/O.", in_io.text,
                         audit_time_unit(t));
    return phrase_of("Fixes could save about %s (%s to %s) of the %s %s spent in I/O.",
                     hours_shown(audit_total_hours(t, sum)).text,
                     hours_shown(audit_total_hours(t, sum + SAVING_LOW)).text,
                     hours_shown(audit_total_hours(t, sum + SAVING_HIGH)).text, in_io.text,
                     audit_time_unit(t));
}

struct phrase audit_saving_shown(const struct audit_totals *t, const double *saving,
                                 const char *basis)
{
    const double *sums = saving + t->by_nodes;
    double hour = audit_sum_unit(SUM_SAVING);
    struct phrase low = hours_shown(sums[SAVING_LOW] / hour);
    struct phrase high = hours_shown(sums[SAVING_HIGH] / hour);
    bool has_range = sums[SAVING_HIGH] >= 0.01 * hour && strcmp(low.text, high.text) != 0;
    return phrase_of("%s %s (%s%s)", hours_shown(sums[0] / hour).text, audit_time_unit(t),
                     has_range ? phrase_of("%s to %s, ", low.text, high.text).text : "",
                     strcmp(basis, "mixed") == 0 ? "partly predicted" : basis);
}

struct phrase application_figures(const struct audit_totals *t, const struct application *row)
{
    const char *basis = application_basis(row);
    struct phrase text = phrase_of("%s %s in I/O, on %s.",
                                   hours_shown(totals_sum(t, row, SUM_IN_IO + t->by_nodes)).text,
                                   audit_time_unit(t), size_shown(row->sums[SUM_BYTES]).text);
    if (basis)
        text_append(text.text, sizeof text.text, " Fixes could save %s.",
                    audit_saving_shown(t, &row->sums[SUM_SAVING], basis).text);
    else if (row->sums[SUM_JOBS_WITHOUT_DIAGNOSIS] == 0)
        text_append(text.text, sizeof text.text, " No cause of slow I/O was found.");
    if (row->sums[SUM_PARTIAL_JOBS] > 0)
        text_append(text.text, sizeof text.text, " Partial logs: %.0f.",
                    row->sums[SUM_PARTIAL_JOBS]);
    return text;
}

struct phrase cause_heading(const struct audit_totals *t, const struct application *row,
                            const struct cause_total *cause)
{
    double jobs = row->sums[SUM_JOBS];
    return phrase_of("%s%s: %s", cause_title(cause->code),
                     jobs > 1 ? phrase_of(", in %.0f of %.0f jobs", cause->jobs, jobs).text : "",
                     audit_saving_shown(t, cause->saving, causes_basis(cause, 1)).text);
}

struct phrase lesser_causes_shown(const struct audit_totals *t, const struct application *row)
{
    struct phrase text = {""};
    size_t end = size_min(row->cause_count, MAX_CAUSES_TOLD + 4);
    for (size_t i = MAX_CAUSES_TOLD; i < end; i++)
        text_append(
            text.text, sizeof text.text, "%s%s (%s)%s",
            i == MAX_CAUSES_TOLD ? "Lesser causes: " : "", cause_title(row->causes[i].code),
            hours_shown(row->causes[i].saving[t->by_nodes] / audit_sum_unit(SUM_SAVING)).text,
            i + 1 < end              ? "; "
            : end < row->cause_count ? "; and others."
                                     : ".");
    return text;
}

const struct example *layout_aside(const struct application *row)
{
    const struct example *fix = &row->examples[EXAMPLE_FIX];
    for (size_t i = 0; i < size_min(row->cause_count, MAX_CAUSES_TOLD); i++)
        if (is_layout_cause(row->causes[i].code))
            return NULL;
    bool asks_for_change = fix->priority > 0 || row->sums[SUM_JOBS_WITHOUT_DIAGNOSIS] > 0;
    return fix->details && asks_for_change ? fix : NULL;
}

struct phrase further_logs_shown(const struct example *example)
{
    double count = json_number_at(example->details, "log_count");
    return count > 1 ? phrase_of(" (one of the job's %.0f)", count) : (struct phrase){""};
}

struct phrase slow_target_shown(const struct target_tally *tally)
{
    return phrase_of("%u (OST%04x)", tally->target, tally->target);
}

void write_application_reply(struct buffer *buffer, const struct application *row)
{
    const json_t *job = row->examples[EXAMPLE_WORST].details;
    if (json_is_array(json_object_get(job, "causes")))
        write_reply(buffer, row->key.program.text, (size_t)smaller(row->sums[SUM_JOBS], 1e9), job);
}
