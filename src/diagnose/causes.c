#include "diagnose/causes.h"

#include <string.h>

#include "diagnose/rules.h"

/* A cause must be able to save this share of the job's I/O time, and of the first cause's. */
static const double MIN_SHARE_OF_IO = 0.1;
static const double MIN_SHARE_OF_FIRST = 0.1;

/* A symptom explains others, and takes its time from them, only if it may cost this share. */
static const double MIN_SHARE_OF_GROUP = 0.2;

static double middle(const struct symptom *symptom)
{
    return (symptom->low + symptom->high) / 2;
}

const struct symptom *group_main_symptom(const struct file_group *group)
{
    const struct symptom *main = NULL;
    for (const struct symptom *symptom = group->symptoms; symptom; symptom = symptom->next)
        if (!is_layout_cause(symptom->code) && middle(symptom) > (main ? middle(main) : 0))
            main = symptom;
    return main;
}

/* `group` is NULL for the job's own symptom. */
static void add_to_cause(struct cause *cause, const struct symptom *symptom,
                         const struct file_group *group)
{
    bool is_costliest = middle(symptom) > middle(&cause->symptom);
    cause->code = symptom->code;
    cause->low += symptom->low;
    cause->high += symptom->high;
    if (is_costliest)
        cause->symptom = *symptom;
    bool is_listed = false;
    for (size_t i = 0; group && i < cause->group_count; i++)
        is_listed |= cause->groups[i]->largest == group->largest;
    cause->files += is_listed ? 0 : group ? group->files : symptom->files;
    if (!group || (cause->group_count == MAX_CAUSE_GROUPS && !is_costliest))
        return;
    cause->group_count = size_min(cause->group_count + 1, MAX_CAUSE_GROUPS);
    size_t at = cause->group_count - 1;
    for (; is_costliest && at > 0; at--)
        cause->groups[at] = cause->groups[at - 1];
    cause->groups[at] = group;
}

/* Each symptom takes its share of what the earlier ones leave: its high end of what their middles
 * leave, and its low end of what their high ends do. */
static void add_group(struct cause *by_code, const struct file_group *group,
                      const struct layout_gain *gain)
{
    double seconds = group->seconds - group->open_seconds;
    double left_for_low = 1;
    double left_for_high = 1;
    uint32_t explained = 0;
    for (const struct rule *rule = RULES; rule < RULES + RULE_COUNT && seconds > 0; rule++) {
        bool is_gain = gain && rule->code == FINDING_ONE_STRIPE;
        const struct symptom *found =
            is_gain ? &gain->symptom : symptom_of(group->symptoms, rule->code);
        bool is_replaced = gain && !is_gain && is_layout_cause(rule->code);
        if (rule->is_of_job || !found || is_replaced || (explained >> rule->code & 1U))
            continue;
        if (found->high < MIN_SHARE_OF_GROUP * seconds && found->code != FINDING_CACHED &&
            !(is_gain && gain->is_measured && found->high > 0))
            continue;
        struct symptom share = *found;
        share.low *= is_gain && gain->is_measured ? 1 : left_for_low;
        share.high *= is_gain && gain->is_measured ? 1 : left_for_high;
        if (is_gain && middle(&share) > middle(&by_code[share.code].symptom))
            by_code[share.code].is_predicted = gain->is_predicted;
        add_to_cause(&by_code[share.code], &share, group);
        left_for_low *= larger(1 - found->high / seconds, 0);
        left_for_high *= larger(1 - middle(found) / seconds, 0);
        explained |= rule->explains;
    }
}

/* A short test run shows a flood of calls as surely as a long one. */
static bool is_worth_fixing(const struct cause *cause, const struct job_profile *profile)
{
    double run = profile->log->run_seconds;
    bool is_short_flood = cause->symptom.is_counted && cause->high >= larger(0.25, run / 20);
    return (time_matters(cause->high, run) || is_short_flood) &&
           cause->high >= MIN_SHARE_OF_IO * profile->io_seconds;
}

static void rank_causes(struct diagnosis *out, struct cause *by_code,
                        const struct job_profile *profile)
{
    while (out->count < MAX_CAUSES) {
        struct cause *best = NULL;
        for (struct cause *cause = by_code; cause < by_code + CAUSE_COUNT; cause++) {
            /* Groups of different ranks run side by side, so their sum can exceed the job's. */
            cause->high = smaller(cause->high, profile->io_seconds);
            cause->low = smaller(cause->low, cause->high);
            if (is_worth_fixing(cause, profile) &&
                (!best || cause_seconds(cause) > cause_seconds(best)))
                best = cause;
        }
        if (!best || cause_seconds(best) < MIN_SHARE_OF_FIRST * cause_seconds(out->causes))
            return;
        out->causes[out->count++] = *best;
        best->high = 0;
    }
}

/* Time that the log cannot show lies in the rest of the run. It makes no cause, and changes no
 * rank. */
static void add_unlogged_time(struct diagnosis *out, const struct job_profile *profile)
{
    for (struct cause *c = out->causes; c < out->causes + out->count; c++) {
        double room = profile->log->run_seconds - profile->io_seconds;
        if (c > out->causes)
            room = smaller(room, c[-1].low + c[-1].high - c->low - c->high);
        c->unlogged = is_known(profile->log->run_seconds) && room > 0
                          ? smaller(c->symptom.unlogged, room)
                          : 0;
        c->high += c->unlogged;
    }
}

static uint32_t explained_by(enum finding code)
{
    uint32_t codes = 0;
    for (const struct rule *rule = RULES; rule < RULES + RULE_COUNT; rule++)
        codes |= rule->code == code ? rule->explains : 0;
    return codes;
}

/* What follows from a cause is left out, as its remedy mends that too. */
static void list_findings(struct diagnosis *out, const struct job_profile *profile)
{
    findings_of_job(&out->findings, profile);
    uint32_t told = 0;
    for (size_t i = 0; i < out->count; i++) {
        told |= 1U << out->causes[i].code | explained_by(out->causes[i].code);
        out->findings.of[out->causes[i].code].text[0] = '\0';
        out->findings.of[FINDING_LITTLE_IO].text[0] = '\0';
    }
    for (const struct file_group *g = profile->groups; g < profile->groups + profile->group_count;
         g++)
        for (const struct symptom *symptom = group_matters(g, profile) ? g->symptoms : NULL;
             symptom; symptom = symptom->next)
            if (!has_finding(&out->findings, symptom->code) && !(told >> symptom->code & 1U))
                out->findings.of[symptom->code] = symptom->evidence;
}

void diagnose(struct diagnosis *out, const struct job_profile *profile,
              const struct layout_gain *gains, size_t gain_count)
{
    struct cause by_code[CAUSE_COUNT];
    memset(by_code, 0, sizeof by_code);
    memset(out, 0, sizeof *out);
    for (const struct symptom *symptom = profile->symptoms; symptom; symptom = symptom->next)
        add_to_cause(&by_code[symptom->code], symptom, NULL);
    for (const struct file_group *g = profile->groups; g < profile->groups + profile->group_count;
         g++) {
        const struct layout_gain *gain = NULL;
        for (size_t i = 0; i < gain_count; i++)
            gain = gains[i].group == g ? &gains[i] : gain;
        add_group(by_code, g, gain);
    }
    rank_causes(out, by_code, profile);
    add_unlogged_time(out, profile);
    list_findings(out, profile);
}
