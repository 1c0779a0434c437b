/* The curves that were predicted for unseen patterns, and how often their ranges held. */
#include "study/parts.h"

static scast_status predict(struct study *s, size_t split, size_t scored, scast_error *err)
{
    const struct curve *curve = scored_curve(&s->splits, scored);
    struct arena scratch = {0};
    struct advice advice = {0};
    scast_status status =
        advise_within(&advice, &scratch, s->base->models[split], &curve->pattern, curve, err);
    struct unseen_curve *unseen = &s->unseen[s->unseen_count++];
    *unseen = (struct unseen_curve){
        curve, advice.point_count,
        arena_copy(&s->arena, advice.points, advice.point_count, sizeof *advice.points),
        attempt_at(&s->base->attempts, split, scored)};
    arena_free(&scratch);
    return status == SCAST_OK && !unseen->points ? FAIL_MEMORY(err) : status;
}

static struct count_coverage coverage_at(const struct study *s, uint32_t count)
{
    struct count_coverage out = {count};
    for (const struct unseen_curve *u = s->unseen; u < s->unseen + s->unseen_count; u++)
        for (const struct advice_point *p = u->points; p < u->points + u->point_count; p++) {
            if (p->striping.count != count)
                continue;
            double measured = curve_nearest(u->measured, p->striping)->mib_s;
            out.points++;
            out.below += measured < p->low;
            out.above += measured > p->high;
            out.width += log(p->high / p->low);
        }
    out.width = exp(out.width / (double)size_max(out.points, 1));
    return out;
}

scast_status study_coverage(struct study *s, scast_error *err)
{
    if (!has_curve_model(s, PART_COVERAGE))
        return SCAST_OK;
    const struct splits *splits = &s->splits;
    s->unseen =
        ARENA_NEW(&s->arena, struct unseen_curve, (s->brief_repeats * splits->scored_count));
    s->coverages = ARENA_NEW(&s->arena, struct count_coverage, s->survey->count_count);
    if (s->arena.failed)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < splits->scored_count; i++)
        for (size_t split = 0; split < s->brief_repeats * splits->folds; split++) {
            const struct attempt *attempt = attempt_at(&s->base->attempts, split, i);
            if (split_tests(splits, split, i) && attempt->is_made && !attempt->was_seen)
                TRY(predict(s, split, i, err));
        }
    for (size_t c = 0; c < s->survey->count_count; c++) {
        s->coverages[s->coverage_count] = coverage_at(s, s->survey->counts[c].count);
        s->coverage_count += s->coverages[s->coverage_count].points > 0;
    }
    return SCAST_OK;
}
