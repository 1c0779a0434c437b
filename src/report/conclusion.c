#include "report/conclusion.h"

#include "base/units.h"

/* From this share of the run, or this many seconds, I/O may well be what the owner complains of. */
static const double MUCH_SHARE = 0.1;
static const double MUCH_SECONDS = 600;

/* No file system is this slow when it is well. */
static const double CRAWLING_MIB_S = 1;

/* Whether a model of such jobs finds that all files that take time ran as well as they can. */
static bool is_vouched_for(const struct job_profile *profile, const struct log_advice *advice)
{
    double seconds = 0;
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++)
        if ((a->verdict == VERDICT_KEEP || a->verdict == VERDICT_FEWER) && a->advisor &&
            !advisor_is_rule(a->advisor) && model_has_curves(a->advisor->model) &&
            a->answer.outlier_count == 0 && !has_finding(&a->findings, FINDING_UNLIKE_MODEL))
            seconds += a->group->seconds;
    return seconds >= 0.8 * profile->io_seconds;
}

static bool advises_change(const struct log_advice *advice)
{
    for (size_t i = 0; i < advice->count; i++)
        if (advice->groups[i].verdict <= VERDICT_TRY)
            return true;
    return false;
}

struct conclusion conclude(const struct job_profile *profile, const struct log_advice *advice)
{
    const struct diagnosis *diagnosis = &advice->diagnosis;
    if (diagnosis->count > 0)
        return (struct conclusion){"causes_found",
                                   phrase_of("%s", cause_title(diagnosis->causes->code)), ""};
    if (has_finding(&diagnosis->findings, FINDING_PARTIAL) ||
        (profile->log->is_forked && profile->log->log_count == 1))
        return (struct conclusion){
            "partial_log", phrase_of("No cause found"),
            "The log misses some of the job's I/O, and the cause may lie there."};
    if (profile->group_count == 0 && !time_matters(profile->io_seconds, profile->log->run_seconds))
        return (struct conclusion){
            "no_cause_found", phrase_of("No cause found"),
            "Darshan sees no I/O through mmap, nor that of other programs that the job starts."};
    double run = profile->log->run_seconds;
    double seconds = profile->io_seconds;
    struct conclusion out = {"nothing_to_fix", phrase_of("Nothing to fix"), ""};
    struct phrase time = phrase_of("I/O takes %s s%s", figure_shown(seconds).text,
                                   run >= seconds && run > 0
                                       ? phrase_of(", %.1f%% of the run", 100 * seconds / run).text
                                       : "");
    struct phrase speed = figure_shown(profile->bytes / MIB / seconds);
    bool is_much =
        time_matters(seconds, run) && (seconds >= MUCH_SHARE * run || seconds >= MUCH_SECONDS);
    if (!advises_change(advice) && !is_much) {
        text_append(out.reason, sizeof out.reason, "%s.", time.text);
    } else if (!advises_change(advice) && is_vouched_for(profile, advice)) {
        text_append(out.reason, sizeof out.reason,
                    "%s, at %s MiB/s, which agrees with the model of this file system.", time.text,
                    speed.text);
    } else if (profile->bytes / MIB / seconds < CRAWLING_MIB_S) {
        out = (struct conclusion){"no_cause_found", phrase_of("No cause found"), ""};
        text_append(out.reason, sizeof out.reason,
                    "%s, at only %s MiB/s. The calls may have waited for something that a log "
                    "cannot show, such as a pipe, a lock or a server that was down.",
                    time.text, speed.text);
    } else {
        out = (struct conclusion){"no_cause_found", phrase_of("No cause found"), ""};
        text_append(out.reason, sizeof out.reason,
                    "%s, at %s MiB/s. If that is a usual speed for this file system, there is "
                    "nothing to fix. If not, it may have been busy with other jobs, which a log "
                    "cannot show: run the job again, and compare.",
                    time.text, speed.text);
    }
    return out;
}

/* The group that `diagnose` took a finding from. */
static const struct file_group *group_of(const struct job_profile *profile,
                                         const struct findings *of_job, enum finding code)
{
    for (size_t g = 0; g < profile->group_count && !has_finding(of_job, code); g++)
        if (group_matters(&profile->groups[g], profile) &&
            symptom_of(profile->groups[g].symptoms, code))
            return &profile->groups[g];
    return NULL;
}

size_t notable_findings(struct notable out[FINDING_COUNT], const struct job_profile *profile,
                        const struct diagnosis *diagnosis)
{
    const struct findings *findings = &diagnosis->findings;
    struct findings of_job = {0};
    findings_of_job(&of_job, profile);
    size_t count = 0;
    for (enum finding f = 0; f < FINDING_COUNT; f++) {
        if (!has_finding(findings, f) || f == FINDING_PARTIAL ||
            (has_finding(findings, FINDING_LITTLE_IO) && f != FINDING_CACHED))
            continue;
        const struct file_group *group = group_of(profile, &of_job, f);
        size_t at = count++;
        for (; at > 0 && out[at - 1].group && (!group || out[at - 1].group > group); at--)
            out[at] = out[at - 1];
        out[at] = (struct notable){f, findings->of[f].text, group};
    }
    return count;
}
