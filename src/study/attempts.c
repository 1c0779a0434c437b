#include "study/attempts.h"

#include "model/defaults.h"

bool attempts_new(struct attempts *out, struct arena *arena, const struct splits *splits,
                  size_t repeats, double tolerance)
{
    repeats = size_min(repeats, splits->repeats);
    *out = (struct attempts){splits, tolerance, repeats,
                             ARENA_NEW(arena, struct attempt, (repeats * splits->scored_count))};
    return out->of != NULL;
}

scast_status advise_within(struct advice *out, struct arena *arena, const struct model *model,
                           const struct pattern *pattern, const struct curve *curve,
                           scast_error *err)
{
    struct question question = question_for(model);
    question.pattern = *pattern;
    question.within = curve;
    return advise(out, arena, model, &question, err);
}

scast_status attempt_of_model(struct attempt *out, const struct model *model,
                              const struct pattern *pattern, const struct curve *curve,
                              scast_error *err)
{
    struct arena arena = {0};
    struct advice advice = {0};
    scast_status status = advise_within(&advice, &arena, model, pattern, curve, err);
    if (status == SCAST_OK) {
        *out = attempt_of_layout(curve, advice.chosen->striping);
        out->is_outside = advice.outlier_count > 0;
        for (size_t i = 0; i < advice.point_count && model_has_curves(model); i++) {
            const struct advice_point *point = &advice.points[i];
            double measured = curve_nearest(curve, point->striping)->mib_s;
            /* A median that was trained on lies in its own range, which shows nothing. */
            bool counts = point->basis != BASIS_MEASURED;
            out->covered += counts && measured >= point->low && measured <= point->high;
            out->points += counts;
        }
    }
    arena_free(&arena);
    return status;
}

struct attempt attempt_of_layout(const struct curve *curve, struct striping striping)
{
    const struct curve_point *chosen = curve_nearest(curve, striping);
    return (struct attempt){.is_made = true,
                            .is_substituted = chosen->striping.count != striping.count,
                            .chosen = *chosen};
}

struct attempt attempt_of_steps(const struct curve *curve, const struct layout *steps,
                                uint32_t most)
{
    struct attempt attempts[MAX_COMPONENTS] = {{0}};
    double mib_s[MAX_COMPONENTS] = {0};
    for (size_t i = 0; i < steps->count; i++) {
        const struct component *c = &steps->components[i];
        attempts[i] = attempt_of_layout(
            curve, (struct striping){c->striping.count < most ? c->striping.count : most,
                                     c->striping.stripe_size});
        mib_s[i] = attempts[i].chosen.mib_s;
    }
    size_t reached;
    double whole = progressive_mib_s(&reached, steps, mib_s, pattern_file_size(&curve->pattern));
    attempts[reached].chosen.mib_s = whole;
    return attempts[reached];
}

void attempts_set(const struct attempts *attempts, size_t scored, struct attempt attempt)
{
    const struct splits *s = attempts->splits;
    for (size_t at = scored; at < attempts->repeats * s->scored_count; at += s->scored_count)
        if (s->fold_of[at] < s->folds)
            attempts->of[at] = attempt;
}

static struct marks marks_at(const struct attempts *attempts, size_t at)
{
    const struct splits *s = attempts->splits;
    return score_choice(scored_curve(s, at % s->scored_count), &attempts->of[at].chosen,
                        attempts->tolerance);
}

/* Shuffles do not make new patterns, so each pattern gives one value: its mean over them. In the
 * paper's protocol each test does. With `less`, they are differences. Returns how many. */
static size_t gather(struct marks *marks, const struct attempts *attempts,
                     const struct attempts *less)
{
    const struct splits *s = attempts->splits;
    size_t end = size_min(attempts->repeats, less ? less->repeats : SIZE_MAX) * s->scored_count;
    size_t units = s->protocol == PROTOCOL_PAPER ? end : s->scored_count;
    size_t count = 0;
    for (size_t unit = 0; unit < units; unit++) {
        struct marks sum = {{0}};
        double made = 0;
        for (size_t at = unit; at < end; at += units) {
            if (!attempts->of[at].is_made || (less && !less->of[at].is_made))
                continue;
            struct marks own = marks_at(attempts, at);
            struct marks other = less ? marks_at(less, at) : (struct marks){{0}};
            for (size_t metric = 0; metric < METRICS; metric++)
                sum.of[metric] += own.of[metric] - other.of[metric];
            made++;
        }
        for (size_t metric = 0; metric < METRICS && made > 0; metric++)
            marks[count].of[metric] = sum.of[metric] / made;
        count += made > 0;
    }
    return count;
}

static void tally(struct scores *out, double *losses, const struct attempts *attempts)
{
    double points = 0;
    for (size_t at = 0; at < attempts->repeats * attempts->splits->scored_count; at++) {
        const struct attempt *attempt = &attempts->of[at];
        if (!attempt->is_made)
            continue;
        losses[out->attempts++] = marks_at(attempts, at).of[METRIC_BDW_LOST];
        points += attempt->points;
        out->coverage += attempt->covered;
        out->seen += attempt->was_seen;
        out->outside += attempt->is_outside;
        out->substituted += attempt->is_substituted;
    }
    double made = out->attempts > 0 ? (double)out->attempts : NAN;
    out->coverage = points > 0 ? out->coverage / points : NAN;
    out->seen /= made;
    out->outside /= made;
    out->substituted /= made;

    out->worst_tenth = worst_tenth_of(losses, out->attempts);
}

static size_t room_for(const struct attempts *attempts)
{
    return attempts->repeats * attempts->splits->scored_count;
}

scast_status attempts_score(struct scores *out, const struct attempts *attempts, scast_error *err)
{
    *out = (struct scores){0};
    struct arena scratch = {0};
    struct marks *marks = ARENA_NEW(&scratch, struct marks, room_for(attempts));
    double *losses = ARENA_NEW(&scratch, double, room_for(attempts));
    scast_status status = SCAST_OK;
    if (scratch.failed) {
        status = FAIL_MEMORY(err);
    } else {
        tally(out, losses, attempts);
        score_summarize(out->metrics, marks, gather(marks, attempts, NULL), losses);
    }
    arena_free(&scratch);
    return status;
}

scast_status attempts_difference(struct estimate *out, const struct attempts *a,
                                 const struct attempts *b, enum metric metric, scast_error *err)
{
    struct arena scratch = {0};
    struct marks *marks = ARENA_NEW(&scratch, struct marks, room_for(a));
    double *values = ARENA_NEW(&scratch, double, room_for(a));
    bool has_room = !scratch.failed;
    size_t count = has_room ? gather(marks, a, b) : 0;
    for (size_t i = 0; i < count; i++)
        values[i] = marks[i].of[metric];
    *out = count > 0 ? estimate_signed_mean(values, count) : (struct estimate){NAN, NAN, NAN};
    arena_free(&scratch);
    return has_room ? SCAST_OK : FAIL_MEMORY(err);
}
