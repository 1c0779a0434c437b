#include "monitor/table_replay.h"

#include <stdlib.h>
#include <string.h>

/* A key, so it has no padding. */
struct run_kind {
    char application[NAME_SIZE];
    int64_t user;
    uint64_t count, stripe_size;
    struct pattern pattern;
};

static scast_status find_filesystem(uint32_t *out, struct table_replay *replay,
                                    const struct finished_row *row, scast_error *err)
{
    for (*out = 0; *out < replay->filesystem_count; ++*out)
        if (text_same_but_for_case(replay->filesystems[*out].name.text, row->filesystem))
            return SCAST_OK;
    if (*out == MAX_REPLAYED_FILESYSTEMS)
        return FAIL(err, SCAST_ELIMIT, "line %zu is past the limit of %d file systems and pools",
                    row->line, MAX_REPLAYED_FILESYSTEMS);
    replay->filesystems[replay->filesystem_count++].name = phrase_of("%s", row->filesystem);
    return SCAST_OK;
}

static scast_status keep_row(void *context, const struct finished_row *row, scast_error *err)
{
    struct table_replay *replay = context;
    const struct finished_run *run = &row->run;
    struct run_kind kind = {.user = run->user,
                            .count = run->striping.count,
                            .stripe_size = run->striping.stripe_size,
                            .pattern = run->pattern};
    memcpy(kind.application, run->application, strlen(run->application));
    struct replayed_run kept = {.time = run->time,
                                .mib_s = run->mib_s,
                                .seconds = row->seconds,
                                .predicted = {NAN, NAN, NAN},
                                .first_target = replay->target_count,
                                .target_count = (uint32_t)run->target_count,
                                .line = (uint32_t)row->line};
    if (is_known(run->time))
        TRY(find_filesystem(&kept.filesystem, replay, row, err));
    TRY_MEMORY(keyset_add(&replay->kinds, &kind, &kept.kind) &&
                   array_reserve(&replay->runs, &replay->run_capacity, replay->run_count + 1,
                                 sizeof kept) &&
                   array_reserve(&replay->targets, &replay->target_capacity,
                                 replay->target_count + run->target_count, sizeof *run->targets),
               err);
    for (size_t i = 0; i < run->target_count; i++)
        replay->targets[replay->target_count++] = run->targets[i];
    replay->runs[replay->run_count++] = kept;
    return SCAST_OK;
}

struct finished_run table_replay_run(const struct table_replay *replay,
                                     const struct replayed_run *run)
{
    const struct run_kind *kind = (const struct run_kind *)replay->kinds.keys + run->kind;
    struct finished_run out = {.time = run->time,
                               .user = kind->user,
                               .pattern = kind->pattern,
                               .striping = {(uint32_t)kind->count, kind->stripe_size},
                               .mib_s = run->mib_s,
                               .targets =
                                   run->target_count ? replay->targets + run->first_target : NULL,
                               .target_count = run->target_count};
    memcpy(out.application, kind->application, sizeof out.application);
    return out;
}

static int compare_times(const void *a, const void *b)
{
    const struct replayed_run *x = *(struct replayed_run *const *)a;
    const struct replayed_run *y = *(struct replayed_run *const *)b;
    return x->time != y->time ? (x->time > y->time) - (x->time < y->time) : (x > y) - (x < y);
}

static bool is_model_of(const struct model *model, const char *name)
{
    const char *filesystem = model->platform.origin[ORIGIN_FILESYSTEM];
    const char *pool = model->platform.origin[ORIGIN_POOL];
    int length = (int)strcspn(name, ":");
    return (!*filesystem || length == 0 || strcmp(filesystem, "mixed") == 0 ||
            text_same_but_for_case(filesystem, name) ||
            text_same_but_for_case(filesystem, phrase_of("%.*s", length, name).text)) &&
           (!*pool || !name[length] || strcmp(pool, "mixed") == 0 ||
            text_same_but_for_case(pool, name + length + 1));
}

/* Asking a model takes far longer than all the rest, so each kind of run asks once. */
struct asker {
    const struct model *model;
    bool serves[MAX_REPLAYED_FILESYSTEMS];
    struct known_expectation {
        bool is_asked;
        struct expectation expected;
    } * by_kind;
};

static scast_status take_run(struct table_replay *replay, struct replayed_run *kept,
                             struct asker *asker, scast_error *err)
{
    struct finished_run run = table_replay_run(replay, kept);
    struct expectation expected = {.by_model = {NAN, NAN, NAN}};
    if (asker->serves[kept->filesystem]) {
        struct known_expectation *known = &asker->by_kind[kept->kind];
        if (!known->is_asked)
            TRY(expectation_of(&known->expected, &run, &replay->schema, asker->model, NULL, err));
        known->is_asked = true;
        expected = known->expected;
    }
    struct track_record *record = replay->filesystems[kept->filesystem].record;
    if (is_known(run.mib_s))
        return track_record_take(&kept->predicted, record, &run, kept->seconds, &expected, err);
    kept->predicted = levels_predict(&record->levels, &run, expected.by_model.mib_s);
    return SCAST_OK;
}

static scast_status take_runs(struct table_replay *replay, struct arena *arena,
                              const struct model *model, const struct notes *notes,
                              scast_error *err)
{
    struct replayed_run **order = ARENA_NEW(arena, struct replayed_run *, replay->run_count);
    struct asker asker = {
        .model = model,
        .by_kind = ARENA_NEW(arena, struct known_expectation, model ? replay->kinds.count : 0)};
    TRY_MEMORY(!arena->failed, err);
    for (size_t i = 0; i < replay->filesystem_count; i++) {
        const char *name = replay->filesystems[i].name.text;
        TRY(track_record_new(&replay->filesystems[i].record, &replay->schema, err));
        asker.serves[i] = model && is_model_of(model, name);
        if (model && !asker.serves[i])
            note(notes, NOTE_WARNING,
                 "the model is of another file system or pool than '%s', and is not used there",
                 shown(name).text);
    }
    size_t count = 0;
    for (size_t i = 0; i < replay->run_count; i++)
        if (is_known(replay->runs[i].time))
            order[count++] = &replay->runs[i];
    qsort((void *)order, count, sizeof(struct replayed_run *), compare_times);
    for (size_t i = 0; i < count; i++)
        TRY(take_run(replay, order[i], &asker, err));
    return SCAST_OK;
}

scast_status table_replay_make(struct table_replay *replay, const char *path,
                               const struct table_options *options, const struct model *model,
                               const struct notes *notes, scast_error *err)
{
    replay->kinds.key_size = sizeof(struct run_kind);
    schema_init(&replay->schema);
    TRY(table_read_finished(path, &replay->schema, options, keep_row, replay, notes, err));
    if (replay->filesystem_count == 0)
        return FAIL(err, SCAST_EINPUT, "%s: every run in it failed", shown(path).text);
    struct arena arena = {0};
    scast_status status = take_runs(replay, &arena, model, notes, err);
    arena_free(&arena);
    return status;
}

void table_replay_free(struct table_replay *replay)
{
    for (size_t i = 0; i < replay->filesystem_count; i++)
        track_record_free(replay->filesystems[i].record);
    keyset_free(&replay->kinds);
    free(replay->runs);
    free(replay->targets);
    memset(replay, 0, sizeof *replay);
}
