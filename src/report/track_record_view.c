#include "report/track_record_view.h"

#include "base/clock.h"
#include "output/document.h"

struct phrase date_shown(double time)
{
    return phrase_of("%.10s", time_shown(time).text);
}

struct phrase owner_shown(const char *application, int64_t user)
{
    const char *name = *application ? application : "(no name)";
    return user >= 0 ? phrase_of("%s (user %lld)", name, (long long)user) : phrase_of("%s", name);
}

struct phrase access_shown(const struct schema *schema, const struct pattern *pattern,
                           uint32_t count)
{
    struct phrase text = pattern_shown(schema, pattern);
    if (count > 0)
        text_append(text.text, sizeof text.text, ", on %u target%s", count, plural(count));
    return text;
}

struct phrase accuracy_sentence(const struct track_record *record, enum predictor predictor,
                                enum score_span span, double now)
{
    struct accuracy a = score_accuracy(&record->score, predictor, span, now);
    if (a.runs == 0)
        return (struct phrase){""};
    struct phrase text = phrase_of(
        "%s %llu run%s, %s off by %s at the median and %s on average",
        span == SPAN_ALL ? "Over" : "Over the last 30 days'", (unsigned long long)a.runs,
        plural(a.runs), predictor == BY_LEVELS ? "predictions were" : "the model alone was",
        number_shown(STYLE_FINE_PERCENT, a.median_error).text,
        number_shown(STYLE_FINE_PERCENT, a.mean_error).text);
    if (is_known(a.coverage))
        text_append(text.text, sizeof text.text, ", and the 80%% range held %s of the runs",
                    number_shown(STYLE_PERCENT, a.coverage).text);
    text_append(text.text, sizeof text.text, ".");
    return text;
}

struct phrase signed_duration_shown(double seconds)
{
    return phrase_of("%s%s", seconds <= -0.5 ? "-" : "", duration_shown(fabs(seconds)).text);
}

struct phrase time_saved_sentence(const struct time_saved *saved)
{
    if (saved->moves == 0)
        return (struct phrase){""};
    const struct estimate *s = &saved->seconds;
    return phrase_of(
        "%llu pattern%s moved to the advised count, and %llu got slower. Against earlier "
        "runs, %llu runs %s %s (95%% interval of the saving: %s to %s)%s.",
        (unsigned long long)saved->moves, plural(saved->moves),
        (unsigned long long)saved->slower_moves, (unsigned long long)saved->runs,
        s->mean < 0 ? "lost" : "saved", duration_shown(fabs(s->mean)).text,
        signed_duration_shown(s->low).text, signed_duration_shown(s->high).text,
        s->low < 0 && s->high > 0 ? ", which may be chance" : "");
}

struct phrase unmeasured_sentence(const struct time_saved *saved)
{
    if (saved->unmeasured_runs == 0)
        return (struct phrase){""};
    return phrase_of(
        "Not counted: %llu run%s at the advised count with too little to compare with.",
        (unsigned long long)saved->unmeasured_runs, plural(saved->unmeasured_runs));
}

struct phrase change_sentence(const struct lasting_change *change)
{
    size_t slower = 0;
    size_t count = parts_kept(change);
    double ended = 0;
    for (size_t i = 0; i < count; i++) {
        slower += change->parts[i].ratio < 1;
        ended = fmax(ended, change->parts[i].ended);
    }
    const char *what = change->is_recovery ? "A return to former speeds"
                       : slower == count   ? "A slowdown"
                       : slower == 0       ? "A speed-up"
                                           : "A change in both directions";
    struct phrase text =
        phrase_of("%s began on %s, and was found on %s.", what, date_shown(change->since).text,
                  date_shown(change->detected).text);
    if (change_holds(change))
        text_append(text.text, sizeof text.text, " No end has been seen.");
    else if (!change->is_recovery)
        text_append(text.text, sizeof text.text, " It ended on %s.", date_shown(ended).text);
    return text;
}

struct phrase change_headline(const struct lasting_change *change)
{
    const struct change_part *main = NULL;
    for (const struct change_part *p = change->parts; p < change->parts + parts_kept(change); p++) {
        bool is_wide = p->kind != PART_PATTERN;
        if (!is_known(p->ended) && (!main || (is_wide == (main->kind != PART_PATTERN)
                                                  ? fabs(log(p->ratio)) > fabs(log(main->ratio))
                                                  : is_wide)))
            main = p;
    }
    if (!main)
        return change_sentence(change);
    bool is_read = main->pattern.value[FEATURE_OPERATION] == OPERATION_READ;
    struct phrase subject = main->kind == PART_PATTERN
                                ? phrase_of("%s of %s", is_read ? "Reads" : "Writes",
                                            owner_shown(main->application, main->user).text)
                                : part_subject(main, NULL);
    return phrase_of("%s have had %.2f times their former speed since %s.", subject.text,
                     main->ratio, date_shown(main->since).text);
}

struct phrase part_subject(const struct change_part *part, const struct schema *schema)
{
    if (part->kind == PART_OPERATION)
        return phrase_of("All %s", part->series ? "reads" : "writes");
    if (part->kind == PART_TARGET)
        return phrase_of("Runs on target %llu", (unsigned long long)part->series);
    return phrase_of("%s, with %s", owner_shown(part->application, part->user).text,
                     access_shown(schema, &part->pattern, part->count).text);
}
