#include "monitor/levels.h"

#include <stdlib.h>
#include <string.h>

#include "base/stats.h"

/* The least steps that are news, as logarithms: of a pattern or a target, and of all runs. */
static const double LEAST_STEP = 0.25;
static const double LEAST_COMMON_STEP = 0.14;

/* A run on more targets than this says too little of each. */
enum { MOST_TELLING_TARGETS = 64, WATCHED_FROM_DAYS = 8, RUNS_FOR_AN_OFFSET = 3 };

enum { TARGET_MEMORY_RUNS = 16 };

/* Else one array of jobs would pass for the whole file system. */
enum { TELLING_RUNS_A_DAY = 16 };

/* The two series of all runs are never asked for more evidence than a few patterns would be. */
enum { FEWEST_WATCHED = 8 };

static const double OFFSET_SECONDS = 30 * DAY_SECONDS;
static const double OFFSET_CLIP = 0.15;

void levels_init(struct levels *levels)
{
    memset(levels, 0, sizeof *levels);
    levels->keys.key_size = sizeof(uint64_t);
    levels->target_numbers.key_size = sizeof(uint32_t);
    next_run_model_init(&levels->of_known);
    next_run_model_init(&levels->of_new);
    levels->of_new.spread = 0.5; /* a model errs more than a pattern's own history */
}

void levels_free(struct levels *levels)
{
    keyset_free(&levels->keys);
    keyset_free(&levels->target_numbers);
    free(levels->patterns);
    free(levels->targets);
    free(levels->changes.items);
    memset(levels, 0, sizeof *levels);
}

uint64_t pattern_key(const struct finished_run *run, uint32_t count)
{
    int64_t key[MAX_FEATURES + 3] = {
        (int64_t)hash_bytes(run->application, strlen(run->application)), run->user, count};
    for (size_t f = 0; f < MAX_FEATURES; f++) {
        double value = run->pattern.value[f];
        bool is_size = f == FEATURE_NODES || f == FEATURE_PROCS || f == FEATURE_REQSIZE ||
                       f == FEATURE_TOTALDATA;
        key[f + 3] = !is_known(value) ? INT64_MIN
                     : is_size        ? llround(log2(larger(value, 1)))
                                      : llround(1000 * smaller(larger(value, -1e15), 1e15));
    }
    return hash_bytes(key, sizeof key);
}

static struct next_run next_run_of(const struct finished_run *run)
{
    return (struct next_run){.time = run->time,
                             .is_read = run->pattern.value[FEATURE_OPERATION] == OPERATION_READ,
                             .is_shared = run->pattern.value[FEATURE_FILESTRATEGY] == SHARED_FILE};
}

static struct bandwidth_range range_of(struct next_run_guess guess, double scale)
{
    return (struct bandwidth_range){scale * exp(guess.value), scale * exp(guess.low),
                                    scale * exp(guess.high)};
}

const struct pattern_level *levels_find(const struct levels *levels, const struct finished_run *run)
{
    uint64_t key = pattern_key(run, run->striping.count);
    uint32_t number;
    return keyset_find(&levels->keys, &key, &number) ? &levels->patterns[number] : NULL;
}

struct bandwidth_range levels_predict(const struct levels *levels, const struct finished_run *run,
                                      double model_mib_s)
{
    static const struct recent_runs AS_THE_MODEL_SAYS = {.count = 1};
    struct next_run next = next_run_of(run);
    const struct pattern_level *level = levels_find(levels, run);
    if (level)
        return range_of(next_run_predict(&levels->of_known, &level->recent, next), 1);
    const struct recent_runs *others = &levels->operations[next.is_read].by_model;
    return range_of(
        next_run_predict(&levels->of_new, others->count ? others : &AS_THE_MODEL_SAYS, next),
        model_mib_s);
}

double levels_of_others(const struct levels *levels, const struct finished_run *run)
{
    const struct daily_series *all = &levels->operations[next_run_of(run).is_read].days;
    const struct pattern_level *level = levels_find(levels, run);
    double own = level ? smaller(level->days.runs_today, TELLING_RUNS_A_DAY) +
                             smaller(level->days.runs_before, TELLING_RUNS_A_DAY)
                       : 0;
    if (all->days < 2 || run->time > all->starts[all->days - 1] + 3 * DAY_SECONDS ||
        (double)all->runs_today + all->runs_before < 2 * larger(own, 2))
        return NAN;
    return all->values[all->days - 1 - !daily_series_counts_today(all)];
}

static scast_status forget_old_patterns(struct levels *levels, scast_error *err)
{
    size_t count = levels->keys.count;
    struct keyset kept = {.key_size = sizeof(uint64_t)};
    double *times = calloc(count, sizeof *times);
    bool has_room = times && keyset_reserve(&kept, count);
    for (size_t i = 0; has_room && i < count; i++)
        times[i] = levels->patterns[i].last_time;
    double oldest = has_room ? quartiles_of(times, count).median : 0;
    free(times);
    for (size_t i = 0; has_room && i < count; i++) {
        const struct pattern_level *level = &levels->patterns[i];
        uint32_t number;
        if (level->last_time <= oldest)
            levels->watched -= levels->watched > 0 && level->days.days >= WATCHED_FROM_DAYS;
        else if (keyset_add(&kept, &level->key, &number)) /* the room was reserved */
            levels->patterns[number] = *level;
    }
    keyset_free(has_room ? &levels->keys : &kept);
    TRY_MEMORY(has_room, err);
    levels->keys = kept;
    return SCAST_OK;
}

/* Finds or adds the item of a key, in an array that goes by the keys' numbers. NULL without memory.
 */
static void *item_of(struct keyset *keys, const void *key, void *items_pointer, size_t *capacity,
                     size_t size)
{
    size_t known = keys->count;
    uint32_t number;
    if (!array_reserve(items_pointer, capacity, known + 1, size) || !keyset_add(keys, key, &number))
        return NULL;
    char *items;
    memcpy(&items, items_pointer, sizeof items);
    if (number == known)
        memset(items + number * size, 0, size);
    return items + number * size;
}

/* `part` says what the series is of. `*shift` gains the step, if there is one. */
static scast_status watch(double *shift, struct levels *levels, struct daily_series *series,
                          struct change_part part, double time, double value, scast_error *err)
{
    struct series_step step;
    size_t days = series->days;
    bool has_step = daily_series_add(
        &step, series, time, value, part.kind == PART_OPERATION ? LEAST_COMMON_STEP : LEAST_STEP,
        size_max(part.kind == PART_OPERATION ? 0 : levels->watched, FEWEST_WATCHED));
    levels->watched += days < WATCHED_FROM_DAYS && series->days == WATCHED_FROM_DAYS;
    if (!has_step)
        return SCAST_OK;
    *shift += step.shift;
    part.ratio = exp(step.shift);
    part.since = step.since;
    part.ended = NAN;
    if (step.is_only_return) {
        changes_end(&levels->changes, &part);
        return SCAST_OK;
    }
    return changes_add(&levels->changes, &part, step.earliest, time, err);
}

/* A slow target shows in the runs that used it, against the other runs of that day. It slows them
 * on their other targets too, so a run with a suspect says nothing of those that look better. */
static scast_status watch_targets(struct levels *levels, const struct finished_run *run,
                                  double against_today, scast_error *err)
{
    uint32_t numbers[MOST_TELLING_TARGETS];
    size_t count = run->target_count <= MOST_TELLING_TARGETS ? run->target_count : 0;
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        struct target_level *target =
            item_of(&levels->target_numbers, &run->targets[i], &levels->targets,
                    &levels->target_capacity, sizeof *target);
        TRY_MEMORY(target, err);
        numbers[i] = (uint32_t)(target - levels->targets);
        worst = smaller(worst, target->lately);
    }
    for (size_t i = 0; i < count; i++) {
        struct target_level *target = &levels->targets[numbers[i]];
        struct change_part part = {
            .kind = PART_TARGET, .series = run->targets[i], .pattern = pattern_unknown()};
        if (worst > -LEAST_STEP || target->lately <= worst)
            TRY(watch(&(double){0}, levels, &target->days, part, run->time, against_today, err));
        double surprise = smaller(larger(against_today - target->lately, -0.5), 0.5);
        target->lately += (float)(surprise / TARGET_MEMORY_RUNS);
    }
    return SCAST_OK;
}

/* Patterns that run too rarely to show a step by themselves still show one together. */
static scast_status watch_system(struct levels *levels, struct pattern_level *level,
                                 const struct finished_run *run, double value, scast_error *err)
{
    bool is_read = next_run_of(run).is_read;
    struct operation_level *all = &levels->operations[is_read];
    double common = value - level->offset;
    if (level->runs >= RUNS_FOR_AN_OFFSET && level->days.runs_today <= TELLING_RUNS_A_DAY) {
        struct change_part part = {
            .kind = PART_OPERATION, .series = is_read, .pattern = pattern_unknown()};
        TRY(watch(&all->shift, levels, &all->days, part, run->time, common, err));
        TRY(watch_targets(levels, run, common - daily_series_latest(&all->days), err));
    }
    double rate = smaller(larger(run->time - level->last_time, 0) / OFFSET_SECONDS, 0.3);
    double surprise = smaller(larger(common - all->shift, -OFFSET_CLIP), OFFSET_CLIP);
    /* Its first runs give the offset outright, unless the file system has changed among them. */
    if (level->runs == 0)
        level->first_shift = (float)all->shift;
    if (level->runs < RECENT_RUNS / 3 && level->first_shift == (float)all->shift)
        level->offset = (float)(quantile_of_floats(level->recent.values, level->recent.count, 0.5) -
                                all->shift);
    else
        level->offset += (float)(rate * surprise);
    return SCAST_OK;
}

scast_status levels_take(struct bandwidth_range *predicted, struct levels *levels,
                         const struct finished_run *run, double model_mib_s, scast_error *err)
{
    struct next_run next = next_run_of(run);
    double value = log(run->mib_s);
    bool is_new = !levels_find(levels, run);
    if (is_new)
        *predicted = levels_predict(levels, run, model_mib_s);
    if (is_new && model_mib_s > 0)
        next_run_learn(&levels->of_new, &levels->operations[next.is_read].by_model, next,
                       value - log(model_mib_s));
    if (is_new && levels->keys.count >= MAX_LEVEL_PATTERNS)
        TRY(forget_old_patterns(levels, err));

    struct change_part part = {.kind = PART_PATTERN,
                               .series = pattern_key(run, run->striping.count),
                               .user = run->user,
                               .pattern = run->pattern,
                               .count = run->striping.count};
    memcpy(part.application, run->application, sizeof part.application);
    struct pattern_level *level = item_of(&levels->keys, &part.series, &levels->patterns,
                                          &levels->pattern_capacity, sizeof *level);
    TRY_MEMORY(level, err);
    level->key = part.series;
    struct next_run_guess guess = next_run_learn(&levels->of_known, &level->recent, next, value);
    if (!is_new)
        *predicted = range_of(guess, 1);
    TRY(watch(&(double){0}, levels, &level->days, part, run->time, value, err));
    TRY(watch_system(levels, level, run, value, err));
    level->runs += level->runs < UINT32_MAX;
    level->last_time = larger(level->last_time, run->time);
    return SCAST_OK;
}

static void patterns_codec(struct codec *codec, struct levels *levels)
{
    size_t count = levels->keys.count;
    codec_size(codec, &count, MAX_LEVEL_PATTERNS);
    for (size_t i = 0; i < count && codec_ok(codec); i++) {
        uint64_t key = codec_reading(codec) ? 0 : levels->patterns[i].key;
        codec_u64(codec, &key);
        struct pattern_level *level = item_of(&levels->keys, &key, &levels->patterns,
                                              &levels->pattern_capacity, sizeof *level);
        if (!level) {
            codec->status = SCAST_ENOMEM;
            return;
        }
        level->key = key;
        codec_double(codec, &level->last_time);
        codec_u32(codec, &level->runs);
        codec_floats_in_place(codec, &level->offset, 1);
        codec_floats_in_place(codec, &level->first_shift, 1);
        recent_runs_codec(codec, &level->recent);
        daily_series_codec(codec, &level->days);
        codec_require(codec, level->recent.count > 0);
    }
}

static void targets_codec(struct codec *codec, struct levels *levels)
{
    size_t count = levels->target_numbers.count;
    codec_size(codec, &count, MAX_COUNT + 1);
    for (size_t i = 0; i < count && codec_ok(codec); i++) {
        uint32_t target = codec_reading(codec) ? 0 : ((uint32_t *)levels->target_numbers.keys)[i];
        codec_u32(codec, &target);
        struct target_level *level = item_of(&levels->target_numbers, &target, &levels->targets,
                                             &levels->target_capacity, sizeof *level);
        if (!level) {
            codec->status = SCAST_ENOMEM;
            return;
        }
        codec_floats_in_place(codec, &level->lately, 1);
        daily_series_codec(codec, &level->days);
    }
}

void levels_codec(struct codec *codec, struct levels *levels, const struct schema *schema)
{
    next_run_model_codec(codec, &levels->of_known);
    next_run_model_codec(codec, &levels->of_new);
    for (size_t i = 0; i < COUNT_OF(levels->operations); i++) {
        daily_series_codec(codec, &levels->operations[i].days);
        codec_double(codec, &levels->operations[i].shift);
        recent_runs_codec(codec, &levels->operations[i].by_model);
    }
    codec_size(codec, &levels->watched, UINT32_MAX);
    patterns_codec(codec, levels);
    targets_codec(codec, levels);
    changes_codec(codec, &levels->changes, schema);
}
