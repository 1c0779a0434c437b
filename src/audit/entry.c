#include "audit/entry.h"

#include <string.h>

#include "advise/log_commands.h"

/* How good an example a job is, from the weakest up. Shards store these numbers. */
enum fix_priority { EXPLAINS, FLAGS_TOO_NARROW, SAVES_TIME };

static double milliseconds(double seconds)
{
    return seconds > 0 && seconds < 1e15 ? round(1000 * seconds) : 0;
}

static void add_time(struct application *entry, enum audit_sum sum, double seconds,
                     const struct job_profile *profile)
{
    entry->sums[sum] = milliseconds(seconds * profile->log->procs);
    entry->sums[sum + 1] = milliseconds(seconds * profile->nodes);
}

static bool saves_time(const struct group_advice *a)
{
    return a->verdict <= VERDICT_TRY && a->saved > 0 &&
           (a->advised.count >= a->current.count || a->saved_low > 0);
}

/* The rule predicts no seconds, so this is all that it can show. */
static bool is_too_narrow(const struct group_advice *a)
{
    return has_finding(&a->findings, FINDING_ONE_STRIPE) ||
           (a->has_advised && a->current_from && a->advised.count > a->current.count);
}

static void add_savings(struct application *entry, const struct job_profile *profile,
                        const struct log_advice *advice)
{
    double saved = 0;
    double low = 0;
    double high = 0;
    double unsure = 0;
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++) {
        if (!saves_time(a))
            continue;
        saved += a->saved;
        low += a->verdict == VERDICT_CHANGE ? a->saved_low : 0;
        high += a->saved_high;
        unsure += a->verdict == VERDICT_TRY ? a->saved : 0;
    }
    add_time(entry, SUM_RECOVER, fmin(saved, profile->io_seconds), profile);
    add_time(entry, SUM_RECOVER_LOW, fmin(low, profile->io_seconds), profile);
    add_time(entry, SUM_RECOVER_HIGH, fmin(high, profile->io_seconds), profile);
    add_time(entry, SUM_UNSURE, fmin(unsure, profile->io_seconds), profile);
}

/* Spare targets are the job's largest stripe count less the largest that it needs. Returns the
 * group with that count, or NULL if none are spare. */
static const struct group_advice *add_spare_targets(struct application *entry,
                                                    const struct job_profile *profile,
                                                    const struct log_advice *advice)
{
    const struct group_advice *widest = NULL;
    double needed = 0;
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++) {
        bool can_spare = a->has_advised && a->advised.count < a->current.count &&
                         !(a->saved_low > 0) && !has_finding(&a->findings, FINDING_SAME_FILES);
        if (can_spare && (!widest || a->current.count > widest->current.count))
            widest = a;
        needed = fmax(needed, a->has_advised ? a->advised.count : a->current.count);
    }
    if (!widest || widest->current.count <= needed)
        return NULL;
    entry->sums[SUM_SPARE_TARGETS] =
        milliseconds((widest->current.count - needed) * profile->log->run_seconds);
    return widest;
}

/* The verdict, the first cause that supports it, and any warnings. */
static char *advice_text(const struct group_advice *a)
{
    char text[1024] = "";
    text_append(text, sizeof text, "%s", verdict_shown(a).text);
    enum finding cause = 0;
    while (cause <= FINDING_SMALL_FILES && !has_finding(&a->findings, cause))
        cause++;
    if (cause <= FINDING_SMALL_FILES &&
        (a->verdict == VERDICT_NOT_STRIPING || a->verdict == VERDICT_FEWER))
        text_append(text, sizeof text, " %s", a->findings.of[cause].text);
    static const enum finding warnings[] = {FINDING_ONE_STRIPE, FINDING_NOT_ALLOWED,
                                            FINDING_ROMIO_WRITERS, FINDING_SHARED_DIRECTORY,
                                            FINDING_PROGRESSIVE};
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        if (has_finding(&a->findings, warnings[i]) && (i < 2 || a->has_advised))
            text_append(text, sizeof text, " %s", a->findings.of[warnings[i]].text);
    if (a->verdict == VERDICT_TRY && a->answer.outlier_count > 0)
        text_append(text, sizeof text, "%s",
                    advisor_is_rule(a->advisor) ? " This goes by rule."
                                                : " The job is outside what was measured.");
    return strdup(text);
}

static scast_status describe_fix(struct audit_fix *fix, const struct group_advice *a,
                                 const char *path, scast_error *err)
{
    struct arena arena = {0};
    struct layout_commands commands = sole_commands(&arena, a);
    fix->texts[FIX_VERDICT] = strdup(verdict_key(a->verdict));
    fix->texts[FIX_ADVICE] = advice_text(a);
    fix->texts[FIX_COMMAND] = arena.failed ? NULL : strdup(commands.apply ? commands.apply : "");
    fix->texts[FIX_UNDO] = strdup(commands.undo ? commands.undo : "");
    arena_free(&arena);
    fix->texts[FIX_LOG] = text_printable_copy(path);
    for (size_t text = 0; text < FIX_TEXTS; text++)
        TRY_MEMORY(fix->texts[text], err);
    return SCAST_OK;
}

static const struct group_advice *choose_fix(struct audit_fix *fix,
                                             const struct job_profile *profile,
                                             const struct log_advice *advice)
{
    const struct group_advice *best = NULL;
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++) {
        double priority = saves_time(a)      ? SAVES_TIME
                          : is_too_narrow(a) ? FLAGS_TOO_NARROW
                                             : EXPLAINS;
        double weight =
            milliseconds((saves_time(a) ? a->saved : a->group->seconds) * profile->log->procs);
        if (!has_finding(&a->findings, FINDING_SAME_FILES) &&
            (!best || priority > fix->priority ||
             (priority == fix->priority && weight > fix->weight))) {
            best = a;
            fix->priority = priority;
            fix->weight = weight;
        }
    }
    return best;
}

scast_status audit_entry_make(struct application *out, const char *path,
                              const struct job_profile *profile, const struct log_advice *advice,
                              scast_error *err)
{
    text_copy(out->key.program.text, sizeof out->key.program.text, profile->program.text);
    out->key.user = profile->log->user;
    out->sums[SUM_JOBS] = 1;
    out->sums[SUM_JOBS_WITHOUT_NODES] = !is_known(profile->nodes);
    out->sums[SUM_PARTIAL_JOBS] = has_finding(&advice->diagnosis.findings, FINDING_PARTIAL);
    out->sums[SUM_JOBS_WITHOUT_MODEL] =
        advice->count > 0 && has_finding(&advice->groups->findings, FINDING_NO_MODEL);
    for (size_t i = 0; i < advice->count; i++)
        if (has_finding(&advice->groups[i].findings, FINDING_ONE_STRIPE))
            out->sums[SUM_ONE_STRIPE_JOBS] = 1;
    out->sums[SUM_BYTES] = profile->bytes;
    out->sums[SUM_IO] = milliseconds(profile->io_seconds);
    add_time(out, SUM_IN_IO, profile->io_seconds, profile);
    add_savings(out, profile, advice);

    const struct group_advice *slow = choose_fix(&out->fixes[FIX_SPEED], profile, advice);
    const struct group_advice *wide = add_spare_targets(out, profile, advice);
    out->fixes[FIX_RELEASE].weight = out->sums[SUM_SPARE_TARGETS];
    if (slow)
        TRY(describe_fix(&out->fixes[FIX_SPEED], slow, path, err));
    return wide ? describe_fix(&out->fixes[FIX_RELEASE], wide, path, err) : SCAST_OK;
}
