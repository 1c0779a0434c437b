#include "monitor/production_runs.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "data/measurement.h"
#include "diagnose/profile.h"

scast_status production_runs_init(struct production_runs *runs, scast_error *err)
{
    memset(runs, 0, sizeof *runs);
    runs->keys.key_size = sizeof(uint64_t);
    runs->targets.key_size = sizeof(uint32_t);
    schema_init(&runs->schema);
    return schema_add_log_apis(&runs->schema, err);
}

void production_runs_free(struct production_runs *runs)
{
    keyset_free(&runs->keys);
    keyset_free(&runs->targets);
    free(runs->series);
    runs->series = NULL;
    runs->count = runs->capacity = 0;
}

/* Nodes and processes must be equal, since users choose the count by them. Sizes vary a little from
 * run to run, so they go by thirds of a doubling. */
static uint64_t kind_of(const struct finished_run *run, uint64_t application)
{
    double key[STANDARD_FEATURES + 2] = {(double)run->user, (double)run->striping.stripe_size};
    for (size_t f = 0; f < STANDARD_FEATURES; f++) {
        double value = run->pattern.value[f];
        bool is_size = f == FEATURE_REQSIZE || f == FEATURE_TOTALDATA;
        key[f + 2] = !is_known(value) ? -1 : is_size ? round(3 * log2(1 + value)) : value;
    }
    return mix_bits(application) ^ hash_bytes(key, sizeof key);
}

static uint64_t key_of(uint64_t kind, uint32_t count)
{
    return kind + mix_bits(count);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_application_and_age(const void *left, const void *right)
{
    const struct run_series *a = left;
    const struct run_series *b = right;
    int order = ORDER(a->application, b->application);
    order = order ? order : ORDER(b->latest->time, a->latest->time);
    return order ? order
                 : ORDER(key_of(a->kind, a->striping.count), key_of(b->kind, b->striping.count));
}

static int by_rank(const void *left, const void *right)
{
    const struct run_series *a = left;
    const struct run_series *b = right;
    int order = ORDER(a->rank, b->rank);
    order = order ? order : ORDER(b->latest->time, a->latest->time);
    return order ? order : ORDER(a->application, b->application);
}

static int by_kind(const void *left, const void *right)
{
    const struct run_series *a = left;
    const struct run_series *b = right;
    int order = ORDER(a->application, b->application);
    order = order ? order : ORDER(a->kind, b->kind);
    return order ? order : ORDER(a->striping.count, b->striping.count);
}

static int by_time(const void *left, const void *right)
{
    const struct timed_speed *a = left;
    const struct timed_speed *b = right;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->value, b->value);
}

static void rank_series(struct production_runs *runs)
{
    struct run_series *series = runs->series;
    qsort(series, runs->count, sizeof *series, by_application_and_age);
    for (size_t i = 0; i < runs->count; i++)
        series[i].rank = i > 0 && series[i - 1].application == series[i].application
                             ? series[i - 1].rank + 1
                             : 0;
}

static bool forget_half(struct production_runs *runs)
{
    rank_series(runs);
    qsort(runs->series, runs->count, sizeof *runs->series, by_rank);
    runs->count /= 2;
    keyset_free(&runs->keys);
    runs->keys.key_size = sizeof(uint64_t);
    for (size_t i = 0; i < runs->count; i++) {
        uint64_t key = key_of(runs->series[i].kind, runs->series[i].striping.count);
        uint32_t number;
        if (!keyset_add(&runs->keys, &key, &number))
            return false;
    }
    return true;
}

/* The runs with the least hashes are an even sample, in whatever order they come. */
static void add_sample(struct run_series *series, struct timed_speed run)
{
    if (series->sample_count < SERIES_SAMPLES) {
        series->samples[series->sample_count++] = run;
    } else if (hash_bytes(&run, sizeof run) < hash_bytes(series->samples, sizeof run)) {
        series->samples[0] = run;
    } else {
        return;
    }
    for (size_t i = 1; i < SERIES_SAMPLES && series->sample_count == SERIES_SAMPLES; i++)
        if (hash_bytes(&series->samples[i], sizeof run) > hash_bytes(series->samples, sizeof run)) {
            run = series->samples[0]; /* the next to go is kept in front */
            series->samples[0] = series->samples[i];
            series->samples[i] = run;
        }
}

/* Returns whether it is the newest. */
static bool add_latest(struct run_series *series, struct timed_speed run)
{
    size_t at = series->latest_count;
    for (; at > 0 && by_time(&series->latest[at - 1], &run) < 0; at--)
        if (at < SERIES_LATEST)
            series->latest[at] = series->latest[at - 1];
    if (at < SERIES_LATEST)
        series->latest[at] = run;
    series->latest_count = size_min(series->latest_count + 1, SERIES_LATEST);
    return at == 0;
}

/* As when a log is given beside the store that has it. */
static bool is_copy(const struct run_series *series, struct timed_speed run)
{
    for (const struct timed_speed *s = series->samples; s < series->samples + series->sample_count;
         s++)
        if (fabs(s->time - run.time) < 1 && fabs(s->value - run.value) < 1e-5)
            return true;
    return false;
}

scast_status production_runs_add(struct production_runs *runs, const struct finished_run *whole,
                                 double rounds, scast_error *err)
{
    struct finished_run one_round = *whole;
    const struct finished_run *run = &one_round;
    double *bytes = &one_round.pattern.value[FEATURE_TOTALDATA];
    if (is_known(*bytes) && rounds > 1)
        *bytes = larger(round(*bytes / rounds), 1);
    uint32_t count = run->striping.count;
    if (count == 0 || count >= EVERY_TARGET) {
        runs->without_count++;
        return SCAST_OK;
    }
    if (!(run->mib_s > 0 && run->mib_s <= hardware_limit(&run->pattern, count)) ||
        !is_known(run->time)) {
        runs->held_back++;
        return SCAST_OK;
    }
    uint64_t application =
        *run->application ? hash_bytes(run->application, strlen(run->application)) : 0;
    uint64_t kind = kind_of(run, application);
    uint64_t key = key_of(kind, count);
    uint32_t number;
    if (!keyset_find(&runs->keys, &key, &number)) {
        TRY_MEMORY((runs->count < MAX_SERIES || forget_half(runs)) &&
                       array_reserve(&runs->series, &runs->capacity, runs->count + 1,
                                     sizeof *runs->series) &&
                       keyset_add(&runs->keys, &key, &number),
                   err);
        runs->series[runs->count++] = (struct run_series){
            .application = application, .kind = kind, .striping = run->striping};
    }
    struct run_series *series = &runs->series[number];
    struct timed_speed speed = {run->time, log(run->mib_s)};
    if (is_copy(series, speed))
        return SCAST_OK;
    add_sample(series, speed);
    if (add_latest(series, speed))
        series->pattern = run->pattern;
    series->runs++;
    runs->runs++;
    runs->newest = larger(runs->newest, run->time);
    for (size_t i = 0; i < run->target_count && runs->targets.count < MAX_COUNT; i++)
        TRY_MEMORY(keyset_add(&runs->targets, &run->targets[i], &(uint32_t){0}), err);
    runs->targets_seen =
        (uint32_t)size_max(runs->targets_seen, size_max(count, runs->targets.count));
    return SCAST_OK;
}

scast_status production_runs_add_job(struct production_runs *runs, const struct finished_job *job,
                                     scast_error *err)
{
    for (const struct job_run *r = job->runs; r < job->runs + job->run_count; r++)
        if (r->is_held_back)
            runs->held_back++;
        else
            TRY(production_runs_add(runs, &r->run, r->rounds, err));
    return SCAST_OK;
}

void production_runs_finish(struct production_runs *runs)
{
    keyset_free(&runs->keys);
    if (runs->count == 0)
        return;
    rank_series(runs);
    qsort(runs->series, runs->count, sizeof *runs->series, by_kind);
    for (struct run_series *s = runs->series; s < runs->series + runs->count; s++)
        qsort(s->samples, s->sample_count, sizeof *s->samples, by_time);
}
