#include "monitor/track_record.h"

#include <stdlib.h>
#include <string.h>

#include "advise/decide.h"

/* Levels of open categories are numbered in the order that each schema met them. */
static scast_status translate(struct pattern *out, struct schema *to, const struct pattern *pattern,
                              const struct schema *from)
{
    *out = pattern_unknown();
    for (size_t f = 0; f < from->count; f++) {
        int at = f < STANDARD_FEATURES ? (int)f : schema_find(to, from->features[f].name);
        double value = pattern->value[f];
        if (at < 0 || !is_known(value) ||
            (from->features[f].kind == KIND_CATEGORY) != (to->features[at].kind == KIND_CATEGORY))
            continue;
        if (from->features[f].kind == KIND_CATEGORY && feature_is_open(f))
            TRY(level_parse(&value, to, (size_t)at, from->features[f].levels[(size_t)value], NULL));
        out->value[at] = value;
    }
    return SCAST_OK;
}

static scast_status ask(struct expectation *out, struct arena *arena,
                        const struct finished_run *run, const struct schema *schema,
                        const struct model *model, const struct site_section *site)
{
    struct question question = question_for(model);
    struct schema *own = arena_copy(arena, question.schema, 1, sizeof *own);
    if (!own)
        return SCAST_ENOMEM;
    TRY(translate(&question.pattern, own, &run->pattern, schema));
    question.schema = own;
    question.targets = site ? site->target_count : 0;
    question.has_current = run->striping.count > 0 && model_has_curves(model);
    question.current = (struct striping){
        run->striping.count, model_has_stripe_size(model) ? run->striping.stripe_size : 0};
    struct advice advice;
    TRY(decide(&advice, arena, &question, site, model, NULL));
    out->advised_count = advice.chosen->striping.count;
    const struct advice_point *at = &advice.current;
    if (advice.has_current && !model_is_rule(model) && !model->platform.runtime_only)
        out->by_model = (struct bandwidth_range){at->mib_s, at->low, at->high};
    return SCAST_OK;
}

scast_status expectation_of(struct expectation *out, const struct finished_run *run,
                            const struct schema *schema, const struct model *model,
                            const struct site_section *site, scast_error *err)
{
    *out = (struct expectation){.by_model = {NAN, NAN, NAN}};
    struct model *rule = NULL;
    if (!model && site && site->target_count > 0)
        TRY(model_by_rule(&rule, site->target_count, err));
    if (!model && !rule)
        return SCAST_OK;
    struct arena arena = {0};
    scast_status status = ask(out, &arena, run, schema, model ? model : rule, site);
    arena_free(&arena);
    model_free(rule);
    return status == SCAST_ENOMEM ? FAIL_MEMORY(err) : SCAST_OK;
}

scast_status track_record_new(struct track_record **out, const struct schema *schema,
                              scast_error *err)
{
    struct track_record *record = *out = calloc(1, sizeof *record);
    TRY_MEMORY(record, err);
    if (schema)
        record->schema = *schema;
    record->first_time = record->last_time = NAN;
    levels_init(&record->levels);
    return SCAST_OK;
}

void track_record_free(struct track_record *record)
{
    if (!record)
        return;
    levels_free(&record->levels);
    savings_free(&record->savings);
    free(record);
}

scast_status track_record_take(struct bandwidth_range *predicted, struct track_record *record,
                               const struct finished_run *run, double seconds,
                               const struct expectation *expected, scast_error *err)
{
    TRY(savings_add(&record->savings, &record->levels, run, seconds, expected->advised_count, err));
    TRY(levels_take(predicted, &record->levels, run, expected->by_model.mib_s, err));
    score_add(&record->score, BY_LEVELS, run, *predicted);
    score_add(&record->score, BY_MODEL, run, expected->by_model);
    main_patterns_add(&record->main, levels_find(&record->levels, run), run, *predicted);
    record->runs++;
    record->first_time = fmin(record->first_time, run->time);
    record->last_time = fmax(record->last_time, run->time);
    return SCAST_OK;
}

static void record_codec(struct codec *codec, void *object)
{
    struct track_record *record = object;
    schema_codec(codec, &record->schema);
    codec_u64(codec, &record->runs);
    codec_double_or_nan(codec, &record->first_time);
    codec_double_or_nan(codec, &record->last_time);
    levels_codec(codec, &record->levels, &record->schema);
    score_codec(codec, &record->score);
    savings_codec(codec, &record->savings);
    main_patterns_codec(codec, &record->main, &record->schema);
}

const struct container_kind TRACK_RECORD_KIND = {
    .tag = TAG_TRACK_RECORD, .version = 1, .describe = record_codec};

scast_status track_record_pack(unsigned char **bytes, size_t *size, struct track_record *record,
                               scast_error *err)
{
    scast_status status = container_pack(bytes, size, &TRACK_RECORD_KIND, record, NULL);
    if (status == SCAST_OK || status == SCAST_ENOMEM)
        return status == SCAST_OK ? SCAST_OK : FAIL_MEMORY(err);
    return FAIL(err, status, "the levels and scores have values that could not be read back");
}

scast_status track_record_unpack(struct track_record **out, const void *bytes, size_t size,
                                 scast_error *err)
{
    TRY(track_record_new(out, NULL, err));
    struct arena arena = {0};
    unsigned char *copy = malloc(size + 1);
    if (copy && size > 0)
        memcpy(copy, bytes, size);
    scast_status status =
        copy ? container_unpack(*out, &arena, &TRACK_RECORD_KIND, copy, size, NULL) : SCAST_ENOMEM;
    arena_free(&arena);
    if (status == SCAST_OK)
        return SCAST_OK;
    track_record_free(*out);
    *out = NULL;
    return status == SCAST_ENOMEM
               ? FAIL_MEMORY(err)
               : FAIL(err, status, "the stored levels and scores are %s",
                      status == SCAST_EVERSION ? "from a newer stripecast; upgrade" : "damaged");
}
