#include "study/study.h"

#include "study/ablations.h"
#include "study/larger.h"
#include "study/parts.h"
#include "study/proposal.h"
#include "study/reliability.h"
#include "study/scorecard.h"
#include "study/verdict.h"

enum { HELD_OUT_REPEATS = 5, SURVEY_PARTS = (1 << PART_SCENARIOS) - 1 };

const char *part_name(enum study_part part)
{
    static const char *const names[] = {"best-counts", "correlations", "variability",   "pca",
                                        "scenarios",   "features",     "importance",    "protocols",
                                        "noise",       "learning",     "extrapolation", "coverage",
                                        "defaults",    "scorecard"};
    return names[part];
}

/* How many repeats' models must be kept, because later parts use them again. */
static size_t repeats_to_keep(const struct study *s, enum algorithm algorithm)
{
    if (algorithm == ALGORITHM_CURVE && study_has(s, PART_DEFAULTS))
        return size_min(s->splits.repeats, MAX_STUDY_SPLITS / s->splits.folds);
    return study_has(s, PART_IMPORTANCE) ? s->brief_repeats : 0;
}

static scast_status try_whole_table(struct study *s, scast_error *err)
{
    const struct study_options *o = &s->options;
    TRY(splits_assign(&s->splits, &s->arena, s->set, o->protocol, o->training.seed, o->folds,
                      o->repeats, err));
    s->brief_repeats = o->protocol == PROTOCOL_PAPER ? o->repeats : 1;
    s->brief_splits = o->protocol == PROTOCOL_PAPER
                          ? o->repeats
                          : size_min(splits_for_enough_tests(&s->splits), s->splits.folds);

    if (o->parts & ~(1U << PART_EXTRAPOLATION) &&
        s->brief_repeats * s->splits.folds > MAX_STUDY_SPLITS)
        return FAIL(err, SCAST_ELIMIT, "a study has a limit of %d folds", MAX_STUDY_SPLITS);
    for (size_t a = 0; a < ALGORITHM_COUNT; a++) {
        if (!o->wanted[a])
            continue;
        struct cross_validation *e = &s->base[s->model_count++];
        e->algorithm = (enum algorithm)a;
        e->models = ARENA_NEW(&s->arena, struct model *, MAX_STUDY_SPLITS);
        TRY_MEMORY(e->models, err);
        TRY(choices_new(&e->choices, &s->arena, &s->splits, o->repeats, o->training.tolerance,
                        err));
        if (a == ALGORITHM_CURVE && study_has(s, PART_COVERAGE))
            TRY_MEMORY(choices_keep_predictions(&e->choices, &s->arena, s->brief_repeats), err);
        e->kept = repeats_to_keep(s, e->algorithm) * s->splits.folds;
    }
    return cross_validate(s->base, s->model_count, &o->training, &o->progress, "Scoring the models",
                          err);
}

static scast_status study_survey(struct study *s, scast_error *err)
{
    TRY(model_check_input(s->set, err));
    domain_build(&s->domain, s->set);
    if (!(s->options.parts & ~(1U << PART_EXTRAPOLATION)))
        return SCAST_OK;
    s->survey = ARENA_NEW(&s->arena, struct survey, 1);
    TRY_MEMORY(s->survey, err);
    TRY(survey_make(s->survey, &s->arena, s->runs, s->set, s->options.training.tolerance, err));
    size_t repeated = 0;
    for (size_t i = 0; i < s->survey->count_count; i++)
        repeated += s->survey->counts[i].repeated;
    if (study_has(s, PART_VARIABILITY) && repeated == 0)
        omit_part(s, PART_VARIABILITY, "variability", "no run was repeated");
    if (study_has(s, PART_PCA) && s->survey->components == 0)
        omit_part(s, PART_PCA, "pca", "fewer than two features vary");
    return SCAST_OK;
}

/* Shuffles steady the scores of a few patterns, and add next to nothing to those of many. */
static size_t usual_repeats(const struct study *s)
{
    size_t sweeps = size_max(curves_count_sweeps(s->set), 1);
    return s->options.protocol == PROTOCOL_PAPER
               ? PAPER_REPEATS
               : size_min(size_max(MAX_SCORED_PATTERNS / sweeps, 1), HELD_OUT_REPEATS);
}

scast_status study_run(struct study *s, scast_error *err)
{
    static scast_status (*const parts[PART_COUNT])(struct study *, scast_error *) = {
        [PART_SCENARIOS] = study_scenarios,
        [PART_FEATURES] = study_features,
        [PART_IMPORTANCE] = study_importance,
        [PART_PROTOCOLS] = study_protocols,
        [PART_NOISE] = study_noise,
        [PART_LEARNING] = study_learning,
        [PART_EXTRAPOLATION] = study_extrapolation,
        [PART_COVERAGE] = study_coverage,
        [PART_DEFAULTS] = study_defaults};
    if (study_has(s, PART_LEARNING)) /* its verdict needs the noise floor */
        s->options.parts |= 1U << PART_NOISE;
    if (s->options.repeats == 0)
        s->options.repeats = usual_repeats(s);
    TRY(study_survey(s, err));
    TRY(try_whole_table(s, err));
    TRY(study_scorecard(s, err));
    for (size_t part = 0; part < PART_COUNT; part++)
        if (parts[part] && study_has(s, (enum study_part)part))
            TRY(parts[part](s, err));
    return SCAST_OK;
}

scast_status study_run_parts(struct study *s, unsigned parts, scast_error *err)
{
    s->options.parts = parts & ALL_PARTS;
    return parts & ~(unsigned)SURVEY_PARTS ? study_run(s, err) : study_survey(s, err);
}

unsigned study_possible_parts(const struct curve_set *set)
{
    return study_can_judge(set) ? ALL_PARTS | 1U << PART_SCORECARD
                                : 1U << PART_BEST_COUNTS | 1U << PART_VARIABILITY;
}

void study_free(struct study *s)
{
    for (size_t m = 0; m < s->model_count; m++)
        for (size_t split = 0; split < s->base[m].kept; split++)
            model_free(s->base[m].models[split]);
    s->model_count = 0;
    arena_free(&s->arena);
}
