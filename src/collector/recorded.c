#include "collector/recorded.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/walk.h"
#include "table/dates.h"
#include "table/finished_table.h"

enum { JOBS_AT_ONCE = 2000 };

struct row_list {
    struct arena arena;
    const char *filesystem;
    size_t count, capacity;
    struct finished_row *rows;
};

static scast_status keep_row(void *context, const struct finished_row *row, scast_error *err)
{
    struct row_list *list = context;
    if (!(row->run.mib_s > 0))
        return SCAST_OK;
    if (!(row->run.time >= 0 && row->run.time < clock_wall() + DAY_SECONDS))
        return FAIL(err, SCAST_EINPUT, "the run on line %zu ends before 1970 or in the future",
                    row->line);
    if (!list->filesystem)
        list->filesystem = arena_text(&list->arena, row->filesystem);
    TRY_MEMORY(list->filesystem &&
                   array_reserve(&list->rows, &list->capacity, list->count + 1, sizeof *row),
               err);
    if (strcmp(list->filesystem, row->filesystem) != 0)
        return FAIL(
            err, SCAST_EINPUT,
            "a store is of one file system or pool, and the table has '%s' and '%s'; choose "
            "with --only filesystem=NAME or --only pool=NAME",
            shown(list->filesystem).text, shown(row->filesystem).text);
    struct finished_row *kept = &list->rows[list->count++];
    *kept = *row;
    if (row->run.target_count > 0)
        kept->run.targets =
            arena_copy(&list->arena, row->run.targets, row->run.target_count, sizeof(uint32_t));
    TRY_MEMORY(!list->arena.failed, err);
    return SCAST_OK;
}

static int by_time(const void *left, const void *right)
{
    const struct finished_row *a = left;
    const struct finished_row *b = right;
    if (a->run.time != b->run.time)
        return a->run.time < b->run.time ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static struct finished_job job_of_row(const struct finished_row *row)
{
    const struct finished_run *run = &row->run;
    const uint64_t parts[] = {hash_bytes(run->application, strlen(run->application)),
                              hash_bytes(&run->pattern, sizeof run->pattern),
                              hash_bytes(&run->mib_s, sizeof run->mib_s),
                              (uint64_t)run->user,
                              run->striping.count,
                              run->striping.stripe_size};
    return (struct finished_job){.identity = hash_bytes(parts, sizeof parts),
                                 .user = run->user,
                                 .start = run->time - fmax(row->seconds, 0),
                                 .end = run->time,
                                 .io_seconds = row->seconds,
                                 .directory = "",
                                 .run_count = 1,
                                 .runs = {{.run = *run,
                                           .seconds = row->seconds,
                                           .rounds = row->rounds,
                                           .is_held_back = row->is_held_back}}};
}

static scast_status store_rows(struct collector *c, const struct row_list *list, scast_error *err)
{
    for (size_t first = 0; first < list->count; first += JOBS_AT_ONCE) {
        if (*c->stop)
            return FAIL(err, SCAST_EIO, "interrupted; give the table again to take the rest");
        TRY(intake_begin(&c->intake, err));
        c->intake.record->schema = c->store->schema;
        store_save_schema(c->store);
        scast_status status = SCAST_OK;
        for (size_t i = first;
             i < size_min(first + JOBS_AT_ONCE, list->count) && status == SCAST_OK; i++) {
            struct finished_job job = job_of_row(&list->rows[i]);
            status = intake_add(&c->intake, &job, NULL, err);
        }
        TRY(intake_end(&c->intake, status, err));
    }
    return SCAST_OK;
}

scast_status collector_take_table(struct collector *c, const char *path,
                                  const struct table_options *options, scast_error *err)
{
    struct row_list list = {0};
    scast_status status =
        table_read_finished(path, &c->store->schema, options, keep_row, &list, c->notes, err);
    if (status == SCAST_OK && list.count > 0) {
        qsort(list.rows, list.count, sizeof *list.rows, by_time);
        status = store_rows(c, &list, err);
    }
    free(list.rows);
    arena_free(&list.arena);
    return status;
}

struct dump_list {
    struct arena arena;
    size_t count, capacity;
    struct timed_dump {
        double time;
        const char *path;
    } * dumps;
};

static scast_status keep_dump(void *context, const char *path, const char *trouble,
                              scast_error *err)
{
    struct dump_list *list = context;
    const char *name = file_base_name(path);
    if (trouble)
        return FAIL(err, SCAST_EINPUT, "%s: %s", shown(path).text, trouble);
    if (!is_digit(*name))
        return SCAST_OK; /* such as a README */
    double time =
        date_parse(phrase_of("%.*s", (int)strcspn(name, "._"), name).text, &(struct date_order){0});
    if (!(time > 0 && time < clock_wall() + DAY_SECONDS))
        return FAIL(err, SCAST_EINPUT,
                    "%s: its name must begin with a past time, as in 1767225600.oss1 or "
                    "2026-01-01T00:00:00Z.oss1",
                    shown(path).text);
    const char *copy = arena_text(&list->arena, path);
    TRY_MEMORY(
        copy && array_reserve(&list->dumps, &list->capacity, list->count + 1, sizeof *list->dumps),
        err);
    list->dumps[list->count++] = (struct timed_dump){time, copy};
    return SCAST_OK;
}

static int by_time_and_path(const void *left, const void *right)
{
    const struct timed_dump *a = left;
    const struct timed_dump *b = right;
    return a->time < b->time ? -1 : a->time > b->time ? 1 : strcmp(a->path, b->path);
}

static scast_status poll_dumps(struct collector *c, const struct dump_list *list, scast_error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct timed_dump *dump = &list->dumps[i];
        if (dump->time <= c->last_poll)
            continue;
        if (*c->stop)
            return FAIL(err, SCAST_EIO, "interrupted; give the recording again to take the rest");
        scast_status status =
            meter_read(&(struct dump_facts){0}, c->meter, &(struct dump_source){.path = dump->path},
                       dump->time, err);
        if (status != SCAST_OK)
            error_prefix(err, "%s: ", shown(dump->path).text);
        TRY(status);
        if (i + 1 == list->count || dump[1].time > dump->time)
            TRY(collector_end_poll(c, dump->time, i + 1 == list->count, err));
    }
    return SCAST_OK;
}

scast_status collector_take_recording(struct collector *c, const char *folder, scast_error *err)
{
    struct dump_list list = {0};
    scast_status status = walk_folder(folder, keep_dump, &list, err);
    if (status == SCAST_OK && list.count == 0)
        status = FAIL(err, SCAST_EINPUT, "%s has no file whose name begins with a time",
                      shown(folder).text);
    if (status == SCAST_OK) {
        qsort(list.dumps, list.count, sizeof *list.dumps, by_time_and_path);
        if (list.dumps->time <= c->last_poll)
            note(c->notes, NOTE_NOTICE,
                 "the dumps up to %s are left out, as the store has polled until then",
                 time_shown(c->last_poll).text);
        status = poll_dumps(c, &list, err);
    }
    free(list.dumps);
    arena_free(&list.arena);
    return status;
}
