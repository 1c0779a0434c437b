#include <stripecast/stripecast.h>

#include <stdlib.h>
#include <string.h>

#include "advise/decide.h"

_Static_assert((int)SCAST_EXTRAPOLATED == (int)BASIS_EXTRAPOLATED &&
                   (int)SCAST_RULE == (int)BASIS_RULE &&
                   (int)SCAST_IO_NODES == (int)RESOURCE_IO_NODES,
               "the public numbers are the library's own");

/* The size of the request in the first release. An older program passes no more. */
enum { FIRST_REQUEST_SIZE = offsetof(scast_request, n_features) + sizeof(size_t) };

struct held_advice {
    scast_advice shown; /* first, so that a pointer to it is one to the whole */
    char outside[1024];
    scast_point points[];
};

const char *scast_version(void)
{
    return STRIPECAST_VERSION;
}

scast_status scast_model_load(scast_model **out, const char *path, scast_error *err)
{
    if (out)
        *out = NULL;
    if (!out || !path)
        return FAIL(err, SCAST_EINVAL, "scast_model_load needs a place for the model, and a path");
    struct model *model;
    TRY(model_load(&model, path, err));
    *out = (scast_model *)model;
    return SCAST_OK;
}

scast_status scast_model_by_rule(scast_model **out, uint32_t targets, scast_error *err)
{
    if (!out)
        return FAIL(err, SCAST_EINVAL, "scast_model_by_rule needs a place for the model");
    struct model *model;
    scast_status status = model_by_rule(&model, targets, err);
    *out = (scast_model *)model;
    return status;
}

void scast_model_free(scast_model *model)
{
    model_free((struct model *)model);
}

static scast_status read_standard_features(struct question *question, const scast_request *request,
                                           scast_error *err)
{
    const uint64_t given[] = {
        [FEATURE_NODES] = request->nodes,
        [FEATURE_PROCS] = request->procs,
        [FEATURE_FILESTRATEGY] = request->filestrategy,
        [FEATURE_SPATIALITY] = request->spatiality,
        [FEATURE_REQSIZE] = request->reqsize,
        [FEATURE_TOTALDATA] = request->totaldata,
        [FEATURE_OPERATION] = request->operation,
    };
    for (size_t f = 0; f < COUNT_OF(given); f++) {
        const struct feature_type *type = &question->schema->features[f];
        if (given[f] == 0)
            continue;
        bool is_level = type->kind == KIND_CATEGORY;
        double value = (double)(given[f] - is_level);
        if (is_level ? given[f] > type->level_count
                     : feature_check_number(&value, type->kind, NULL) != SCAST_OK)
            return FAIL(err, SCAST_EINVAL, "%llu is no value for %s", (unsigned long long)given[f],
                        type->name);
        question->pattern.value[f] = value;
    }
    return SCAST_OK;
}

static scast_status read_further_features(struct question *question, struct arena *arena,
                                          const scast_request *request, scast_error *err)
{
    /* A value may be new to the model, and other threads are reading the model's own schema. */
    struct schema *schema = arena_copy(arena, question->schema, 1, sizeof *schema);
    TRY_MEMORY(schema, err);
    question->schema = schema;
    for (size_t i = 0; i < request->n_features; i++) {
        const scast_feature *given = &request->features[i];
        if (!given->name || !given->value)
            return FAIL(err, SCAST_EINVAL, "feature %zu of the request lacks a name or a value", i);
        TRY(pattern_set(&question->pattern, schema, given->name, given->value, err));
    }
    return SCAST_OK;
}

static scast_status read_request(struct question *out, struct arena *arena,
                                 const struct model *model, const scast_request *given,
                                 scast_error *err)
{
    scast_request request = SCAST_REQUEST_INIT;
    if (given->size < FIRST_REQUEST_SIZE || given->size > sizeof request)
        return FAIL(err, SCAST_EINVAL,
                    "the request did not start from SCAST_REQUEST_INIT, or is of a newer release");
    memcpy(&request, given, given->size);
    if ((request.n_counts && !request.counts) || (request.n_features && !request.features))
        return FAIL(err, SCAST_EINVAL, "the request has a length for a list that is NULL");
    if (request.targets > MAX_TARGET_COUNT)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d targets", MAX_TARGET_COUNT);
    *out = question_for(model);
    out->targets = (uint32_t)request.targets;
    out->tolerance = request.tolerance < 0 ? NAN : request.tolerance;
    out->stripe_size = request.stripe_size;
    out->counts = request.n_counts ? request.counts : NULL;
    out->count_count = request.n_counts;
    TRY(read_standard_features(out, &request, err));
    return request.n_features ? read_further_features(out, arena, &request, err) : SCAST_OK;
}

static scast_status publish(scast_advice **out, const struct model *model,
                            const struct advice *advice, scast_error *err)
{
    struct held_advice *held = calloc(1, sizeof *held + advice->point_count * sizeof *held->points);
    TRY_MEMORY(held, err);
    held->shown = (scast_advice){
        .count = advice->chosen->striping.count,
        .resource = model->platform.resource,
        .stripe_size = advice->chosen->striping.stripe_size,
        .in_range = advice->outlier_count == 0,
        .outside = held->outside,
        .n_points = advice->point_count,
        .chosen = (size_t)(advice->chosen - advice->points),
    };
    for (size_t i = 0; i < advice->open_count; i++)
        held->shown.could_change |= advice->open[i].matters;
    for (size_t i = 0; i < advice->outlier_count; i++)
        text_append(held->outside, sizeof held->outside, "%s%s", i ? ". " : "",
                    advice->outliers[i].reason.text);
    double unit = model->platform.runtime_only ? NAN : 1;
    for (size_t i = 0; i < advice->point_count; i++) {
        const struct advice_point *p = &advice->points[i];
        held->points[i] = (scast_point){.count = p->striping.count,
                                        .basis = p->basis,
                                        .stripe_size = p->striping.stripe_size,
                                        .mib_s = unit * p->mib_s,
                                        .low = unit * p->low,
                                        .high = unit * p->high,
                                        .chance = p->chance};
    }
    *out = &held->shown;
    return SCAST_OK;
}

scast_status scast_advise(scast_advice **out, const scast_model *model,
                          const scast_request *request, scast_error *err)
{
    if (out)
        *out = NULL;
    if (!out || !model || !request)
        return FAIL(err, SCAST_EINVAL,
                    "scast_advise needs a place for the advice, a model and a request");
    const struct model *inner = (const struct model *)model;
    struct arena arena = {0};
    struct question question;
    struct advice advice;
    scast_status status = read_request(&question, &arena, inner, request, err);
    if (status == SCAST_OK)
        status = decide(&advice, &arena, &question, NULL, inner, err);
    if (status == SCAST_OK)
        status = publish(out, inner, &advice, err);
    arena_free(&arena);
    return status;
}

const scast_point *scast_advice_point(const scast_advice *advice, size_t index)
{
    return advice && index < advice->n_points ? &((const struct held_advice *)advice)->points[index]
                                              : NULL;
}

void scast_advice_free(scast_advice *advice)
{
    free(advice);
}
