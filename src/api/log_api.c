#include <stripecast/stripecast.h>

#include <stdlib.h>

#include "diagnose/profile.h"

_Static_assert((int)SCAST_UNKNOWN == (int)SURE_UNKNOWN &&
                   (int)SCAST_TOTALDATA == (int)FEATURE_TOTALDATA,
               "the public numbers are the library's own");

struct held_log {
    scast_log shown; /* first, so that a pointer to it is one to the whole */
    struct job_profile profile;
    struct held_pattern {
        scast_pattern shown;
        scast_feature features[2];
    } * patterns;
};

/* 0 for what is not known. */
static uint64_t whole(double value)
{
    return value > 0 && value < 1.8e19 ? (uint64_t)value : 0;
}

static void publish_group(struct held_pattern *out, const struct file_group *group)
{
    const double *value = group->pattern.value;
    out->features[0] = (scast_feature){"api", api_name(group->api)};
    out->features[1] = (scast_feature){"collective", value[FEATURE_COLLECTIVE] == 1 ? "1" : "0"};
    out->shown = (scast_pattern){
        .nodes = (uint32_t)whole(value[FEATURE_NODES]),
        .procs = (uint32_t)whole(value[FEATURE_PROCS]),
        .filestrategy = (uint32_t)whole(value[FEATURE_FILESTRATEGY] + 1),
        .spatiality = (uint32_t)whole(value[FEATURE_SPATIALITY] + 1),
        .operation = (uint32_t)whole(value[FEATURE_OPERATION] + 1),
        .stripe_count = group_striping(group).count,
        .reqsize = whole(value[FEATURE_REQSIZE]),
        .totaldata = whole(value[FEATURE_TOTALDATA]),
        .stripe_size = group_striping(group).stripe_size,
        .files = group->files,
        .rounds = whole(group->rounds),
        .seconds = group->seconds,
        .name = group->name,
        .directory = group->directory,
        .features = out->features,
        .n_features = COUNT_OF(out->features),
    };
    for (size_t f = 0; f < COUNT_OF(out->shown.sureness); f++)
        out->shown.sureness[f] = group->sureness[f];
}

static scast_status load_into(struct held_log *held, const char *path, uint32_t nodes,
                              scast_error *err)
{
    struct job_profile *profile = &held->profile;
    TRY(profile_load(profile, path, &(struct node_hints){.nodes = nodes}, WITH_TRACES, err));
    held->patterns = ARENA_NEW(&profile->arena, struct held_pattern, profile->group_count);
    TRY_MEMORY(held->patterns, err);
    for (size_t i = 0; i < profile->group_count; i++)
        publish_group(&held->patterns[i], &profile->groups[i]);
    const struct darshan_log *log = profile->log;
    held->shown = (scast_log){.procs = log->procs,
                              .nodes = (uint32_t)whole(profile->nodes),
                              .partial = log_lacks_files(log) || !is_known(log->run_seconds),
                              .run_seconds = log->run_seconds,
                              .n_patterns = profile->group_count};
    return SCAST_OK;
}

scast_status scast_log_load(scast_log **out, const char *path, uint32_t nodes, scast_error *err)
{
    if (out)
        *out = NULL;
    if (!out || !path)
        return FAIL(err, SCAST_EINVAL, "scast_log_load needs a place for the log, and a path");
    struct held_log *held = calloc(1, sizeof *held);
    TRY_MEMORY(held, err);
    scast_status status = load_into(held, path, nodes, err);
    if (status == SCAST_OK) {
        *out = &held->shown;
    } else {
        error_prefix(err, "%s: ", shown(path).text);
        scast_log_free(&held->shown);
    }
    return status;
}

const scast_pattern *scast_log_pattern(const scast_log *log, size_t index)
{
    return log && index < log->n_patterns ? &((const struct held_log *)log)->patterns[index].shown
                                          : NULL;
}

void scast_log_free(scast_log *log)
{
    if (log)
        profile_free(&((struct held_log *)log)->profile);
    free(log);
}
