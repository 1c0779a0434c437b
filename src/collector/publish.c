/* What the collector does after each poll: spans, checkpoints, retention, and the files for others.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/walk.h"
#include "collector/packing.h"
#include "collector/source.h"
#include "monitor/health.h"
#include "monitor/history.h"
#include "monitor/metrics.h"

static const char METER_CHECKPOINT[] = "meter";
static const char SWEEP_CHECKPOINT[] = "sweep";

/* The longest that a poll spends on pruning. What is left has its turn in the next. */
static const double PRUNING_SECONDS = 2;

static struct meter *new_meter(const struct monitor_settings *settings)
{
    return meter_new(
        &(struct meter_options){.filesystem = *settings->lustre_name ? settings->lustre_name : NULL,
                                .jobid_name = settings->jobid_name,
                                .stale_after = stale_seconds(settings)});
}

scast_status collector_recall_load(struct collector *c, scast_error *err)
{
    struct arena arena = {0};
    struct codec codec = {.arena = &arena};
    c->last_poll = store_recall(&codec, c->store, METER_CHECKPOINT);
    c->meter = new_meter(&c->settings);
    if (c->meter && c->last_poll > 0) {
        codec_unpack(&codec);
        meter_codec(&codec, c->meter);
    }
    arena_free(&arena);
    TRY(database_end(&c->store->db, SCAST_OK, err));
    if (codec.status == SCAST_EINPUT) {
        note(c->notes, NOTE_WARNING, "the saved counters are damaged, so measuring starts anew");
        meter_free(c->meter);
        c->meter = new_meter(&c->settings);
        c->last_poll = 0;
    }
    TRY_MEMORY(c->meter && codec.status != SCAST_ENOMEM, err);
    /* After a kill, the first poll counts again the bytes since the checkpoint. */
    if (c->last_poll > 0)
        store_keep_spans(c->store, 0, c->last_poll);
    if (load_read(&c->load, &c->load_arena, c->state, NULL) != SCAST_OK)
        c->load = (struct load){0};
    (void)outlook_read(&c->outlook, &c->outlook_arena, c->state, NULL); /* or it starts anew */
    return database_end(&c->store->db, SCAST_OK, err);
}

/* It is called just after a poll has ended, with the lock still held. */
static void save_meter(struct collector *c)
{
    struct packer packer;
    packer_begin(&packer);
    meter_codec(&packer.codec, c->meter);
    struct sql_value packed = packer_end(&packer, &c->store->db);
    store_save(c->store, METER_CHECKPOINT, c->last_poll, packed.bytes, packed.size);
    packer_free(&packer);
    for (const struct source *s = c->sources; s < c->sources + c->source_count; s++)
        store_save(c->store, source_key(s, "cursor").text, s->cursor, NULL, 0);
    c->meter_pace = (struct checkpoint_pace){clock_steady(), packed.size};
}

static scast_status store_poll(struct collector *c, const struct load *load, double now,
                               bool is_last, scast_error *err)
{
    bool has_news = load->time > c->load.time ||
                    meter_next_bytes(&(struct metered_bytes){0}, c->meter, &(size_t){0});
    c->last_poll = now;
    database_begin(&c->store->db);
    if (has_news)
        store_add_span(c->store, c->meter, now, load->seconds);
    store_keep_spans(c->store, now - c->settings.keep_load, INFINITY);
    if (is_last || checkpoint_is_due(&c->meter_pace))
        save_meter(c);
    return database_end(&c->store->db, SCAST_OK, err);
}

static scast_status measure(struct collector *c, struct arena *arena, double now, bool is_last,
                            scast_error *err)
{
    struct load load;
    TRY(meter_end_poll(&load, arena, c->meter, now, err));
    scast_status status = store_poll(c, &load, now, is_last, err);
    if (load.time == 0)
        return status;
    bool is_listed =
        c->listed.count > 0 && clock_steady() - c->listed_at < stale_seconds(&c->settings);
    TRY(health_judge(&load, arena, c->load.time > 0 ? &c->load : NULL,
                     is_listed ? &c->listed : NULL, err));
    struct arena former = c->load_arena;
    c->load_arena = *arena;
    *arena = former;
    c->load = load;
    return status;
}

static scast_status extend_outlook(struct collector *c, scast_error *err)
{
    struct arena arena = {0};
    struct outlook outlook;
    scast_status status =
        outlook_extend(&outlook, &arena, &c->outlook, &c->load, c->settings.interval, err);
    if (status == SCAST_OK) {
        arena_free(&c->outlook_arena);
        arena_adopt(&c->outlook_arena, &arena);
        c->outlook = outlook;
        c->is_outlook_new = true;
    }
    arena_free(&arena);
    return status;
}

static scast_status publish_outlook(struct collector *c, scast_error *err)
{
    if (!c->is_outlook_new)
        return SCAST_OK;
    c->is_outlook_new = false;
    TRY(outlook_foresee(&c->outlook, &c->outlook_arena, err));
    return outlook_save(&c->outlook, c->state, err);
}

scast_status collector_end_poll(struct collector *c, double now, bool is_last, scast_error *err)
{
    struct arena arena = {0};
    double former = c->load.time;
    collector_lock(c);
    scast_status status = measure(c, &arena, now, is_last, err);
    collector_unlock(c);
    arena_free(&arena);
    TRY(c->load.time != former ? extend_outlook(c, err) : SCAST_OK);
    return status;
}

/* A kill can leave the file that was to be renamed. */
static scast_status remove_if_left(void *context, const char *path, const char *trouble,
                                   scast_error *err)
{
    (void)err;
    const char *name = file_base_name(path);
    const char *suffix = strrchr(name, '.');
    struct stat facts;
    if (!trouble && strncmp(name, "stripecast-", strlen("stripecast-")) == 0 && suffix &&
        strcmp(suffix, ".tmp") == 0 && stat(path, &facts) == 0 &&
        timespec_seconds(facts.st_mtim) < *(double *)context)
        (void)unlink(path); /* it does no harm if it stays */
    return SCAST_OK;
}

static scast_status sweep_daily(struct collector *c, double now, scast_error *err)
{
    collector_lock(c);
    bool is_due = fabs(now - store_mark(c->store, SWEEP_CHECKPOINT)) > DAY_SECONDS;
    if (is_due)
        store_save(c->store, SWEEP_CHECKPOINT, now, NULL, 0);
    scast_status status = database_end(&c->store->db, SCAST_OK, err);
    collector_unlock(c);
    if (status != SCAST_OK || !is_due)
        return status;
    TRY(walk_folder(c->state, remove_if_left, &(double){now - DAY_SECONDS}, err));
    return history_prune(c->state, now - c->settings.keep_jobs, err);
}

static scast_status keep_house(struct collector *c, double now, bool is_last, scast_error *err)
{
    struct database *db = &c->store->db;
    TRY(intake_recover(&c->intake, err));
    if (is_last || checkpoint_is_due(&c->intake.pace))
        TRY(intake_checkpoint(&c->intake, err));
    double end = clock_steady() + PRUNING_SECONDS;
    for (bool has_more = true; has_more && clock_steady() < end;) {
        database_begin(db);
        has_more = store_prune_jobs(c->store, c->settings.keep_jobs, now, c->intake.last_saved);
        TRY(database_end(db, SCAST_OK, err));
    }
    database_begin(db);
    if (c->source_count > 0)
        store_keep_spans(c->store, now - c->settings.keep_load, INFINITY);
    for (const struct source *s = c->sources; s < c->sources + c->source_count; s++)
        store_save(c->store, source_key(s, "success").text, s->last_success, NULL, 0);
    return database_end(db, SCAST_OK, err);
}

static void write_summary(struct buffer *json, struct buffer *metrics, const struct collector *c,
                          double now)
{
    struct source_health healths[COUNT_OF(c->sources) + 1];
    size_t count = 0;
    for (size_t i = 0; i <= c->source_count && c->source_count > 0; i++) {
        const struct source *s = i < c->source_count ? &c->sources[i] : &c->own_work;
        if (s->is_absent)
            continue;
        /* A backlog is being worked off, so it has not gone stale. */
        bool is_at_work = s == c->logs && s->is_busy && !*s->trouble.text;
        healths[count++] = (struct source_health){
            .name = s->name.text,
            .last_success = is_at_work ? now - (clock_steady() - s->progress) : s->last_success,
            .stale_after = larger(stale_seconds(&c->settings), s->patience),
            .error = *s->trouble.text ? s->trouble.text : NULL};
    }
    struct summary summary = {.filesystem = c->site->section.name,
                              .time = now,
                              .record = c->intake.record,
                              .load = c->load.time > 0 ? &c->load : NULL,
                              .sources = healths,
                              .source_count = count,
                              .shows_names = c->shows_names};
    buffer_add_json(json, summary_json(&summary));
    metrics_write(metrics, &summary);
}

static scast_status save_in_state(const struct collector *c, const char *name,
                                  const struct buffer *buffer, scast_error *err)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/%s", c->state, name);
    TRY_MEMORY(!buffer->failed, err);
    return file_replace(path, buffer->text, buffer->size, err);
}

static scast_status save_files(const struct collector *c, const struct buffer *json,
                               const struct buffer *metrics, scast_error *err)
{
    TRY(save_in_state(c, "summary.json", json, err));
    TRY(save_in_state(c, "metrics.prom", metrics, err));
    return c->metrics_copy ? file_replace_entry(c->metrics_copy, metrics->text, metrics->size, err)
                           : SCAST_OK;
}

scast_status collector_publish(struct collector *c, bool is_last, scast_error *err)
{
    double now = clock_wall();
    struct buffer json = {0};
    struct buffer metrics = {0};
    /* Each step is tried whatever became of those before, and the last failure is the one told. */
    scast_status statuses[5] = {publish_outlook(c, err)}; /* the service reads it with a new load */
    statuses[1] = c->load.time > 0 ? load_save(&c->load, c->state, err) : SCAST_OK;
    collector_lock(c);
    statuses[2] = keep_house(c, now, is_last, err);
    if (c->intake.record)
        write_summary(&json, &metrics, c, now);
    collector_unlock(c);
    statuses[3] = json.text || json.failed ? save_files(c, &json, &metrics, err) : SCAST_OK;
    statuses[4] = sweep_daily(c, now, err);
    buffer_free(&json);
    buffer_free(&metrics);
    for (size_t i = COUNT_OF(statuses); i-- > 0;)
        TRY(statuses[i]);
    return SCAST_OK;
}
