#include "report/conclusion.h"

#include "base/units.h"
#include "diagnose/cost.h"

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

static bool is_unlike_model(const struct log_advice *advice)
{
    for (size_t i = 0; i < advice->count; i++)
        if (has_finding(&advice->groups[i].findings, FINDING_UNLIKE_MODEL))
            return true;
    return false;
}

/* For a whole log that shows I/O, and no cause. */
static struct conclusion judge_speed(const struct job_profile *profile,
                                     const struct log_advice *advice)
{
    double run = profile->log->run_seconds;
    double seconds = profile->io_seconds;
    double mib_s = profile->bytes / MIB / seconds;
    bool is_much =
        time_matters(seconds, run) && (seconds >= MUCH_SHARE * run || seconds >= MUCH_SECONDS);
    bool is_fine = false;
    const char *rest = "";
    if (advises_change(advice)) {
        rest = " Another layout is worth a try, though the log does not show that the present one "
               "cost time.";
    } else if (!is_much) {
        is_fine = true;
    } else if (is_vouched_for(profile, advice)) {
        is_fine = true;
        rest = " That agrees with the model of this file system.";
    } else if (job_is_quick(profile) && !is_unlike_model(advice)) {
        is_fine = true;
        rest = " That is a fair speed for a job of this size.";
    } else if (mib_s < CRAWLING_MIB_S) {
        rest = " The calls may have waited for something that a log cannot show, such as a pipe, a "
               "lock or a server that was down.";
    } else {
        rest = " The log shows nothing to fix. If that speed is low for this file system, it may "
               "have been busy with other jobs: run the job again, and compare.";
    }
    struct conclusion out = {is_fine ? "nothing_to_fix" : "no_cause_found",
                             phrase_of(is_fine ? "Nothing to fix" : "No cause found"), ""};
    text_append(
        out.reason, sizeof out.reason, "I/O takes %s s%s%s.%s", figure_shown(seconds).text,
        run >= seconds && run > 0 ? phrase_of(", %.1f%% of the run", 100 * seconds / run).text : "",
        is_much ? phrase_of(", at %s%s MiB/s", mib_s < CRAWLING_MIB_S ? "only " : "",
                            figure_shown(mib_s).text)
                      .text
                : "",
        rest);
    return out;
}

struct conclusion conclude(const struct job_profile *profile, const struct log_advice *advice)
{
    const struct diagnosis *diagnosis = &advice->diagnosis;
    if (diagnosis->count > 0)
        return (struct conclusion){"causes_found",
                                   phrase_of("%s", cause_title(diagnosis->causes->code)), ""};
    if (profile->log->is_one_of_several)
        return (struct conclusion){
            "partial_log", phrase_of("No cause found"),
            "This log is of one process of a larger job, and the cause may lie in the others. It "
            "takes the logs of all of them to tell."};
    if (has_finding(&diagnosis->findings, FINDING_PARTIAL))
        return (struct conclusion){
            "partial_log", phrase_of("No cause found"),
            "The log misses some of the job's I/O, and the cause may lie there."};
    if (profile->group_count == 0 && !time_matters(profile->io_seconds, profile->log->run_seconds))
        return (struct conclusion){
            "no_cause_found", phrase_of("No cause found"),
            "Darshan sees no I/O through mmap, nor that of other programs that the job starts."};
    return judge_speed(profile, advice);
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
