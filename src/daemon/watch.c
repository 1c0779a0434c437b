#include "daemon/watch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/errand.h"
#include "base/file.h"
#include "monitor/history.h"

enum { MAX_METRICS_BYTES = 16 << 20 };

/* A reading that takes longer is taken to hang. */
static const double READING_SECONDS = 2;
static const double HISTORY_SECONDS = 0.1;

struct reading {
    char state[PATH_MAX];
    struct stat seen; /* of load.json, when it was last read well */
    bool is_new;
    struct arena arena;
    struct load load;
    struct outlook outlook;
    struct content metrics;
    scast_error failure;
};

static bool is_unchanged(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_dev == b->st_dev && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static void read_folder(void *task)
{
    struct reading *r = task;
    struct stat now = {0};
    const char *load = arena_format(&r->arena, "%s/load.json", r->state);
    const char *metrics = arena_format(&r->arena, "%s/metrics.prom", r->state);
    if (!load || stat(load, &now) != 0 || !is_unchanged(&now, &r->seen)) {
        r->is_new = load_read(&r->load, &r->arena, r->state, &r->failure) == SCAST_OK;
        r->seen = r->is_new ? now : (struct stat){0};
        (void)outlook_read(&r->outlook, &r->arena, r->state, NULL); /* leases do without it */
    }
    if (!metrics || file_read(&r->metrics, metrics, MAX_METRICS_BYTES, NULL, NULL) != SCAST_OK)
        r->metrics.bytes = NULL;
}

static void release_reading(void *task)
{
    struct reading *r = task;
    arena_free(&r->arena);
    free(r->metrics.bytes);
}

static void start_reading(struct watch *w, const char *state, struct stat seen)
{
    struct reading reading = {.seen = seen};
    text_append(reading.state, sizeof reading.state, "%s", state);
    w->reading = errand_start(read_folder, release_reading, &reading, sizeof reading);
    w->reading_since = clock_steady();
    if (!w->reading)
        error_set(&w->failure, SCAST_EIO, "cannot start the thread that reads the load");
}

/* True if it brought a new load, which replaces the one that the table has borrowed. */
static bool finish_reading(struct watch *w, const char *state)
{
    struct reading *r = errand_task(w->reading);
    struct stat seen = r->seen;
    bool is_new = r->is_new;
    if (is_new) {
        arena_free(&w->arena);
        arena_adopt(&w->arena, &r->arena);
        w->load = r->load;
        w->outlook = r->outlook;
    }
    free(w->metrics);
    w->metrics = r->metrics.bytes;
    r->metrics.bytes = NULL;
    w->failure = r->failure;
    errand_leave(w->reading);
    start_reading(w, state, seen);
    return is_new;
}

static enum watch_state judge(struct watch *w, const char *state, bool has_load)
{
    w->problem = w->failure;
    if (w->reading && !errand_await(w->reading, 0) &&
        (clock_steady() - w->reading_since > READING_SECONDS || (!has_load && !*w->failure.text))) {
        error_set(&w->problem, SCAST_EIO, "reading %s does not end", shown(state).text);
        return WATCH_HUNG;
    }
    if (*w->failure.text || !has_load)
        return WATCH_UNREADABLE;
    if (!load_is_stale(&w->load, clock_wall()))
        return WATCH_FRESH;
    error_set(&w->problem, SCAST_EIO, "the load is stale: it was measured at %s",
              time_shown(w->load.time).text);
    return WATCH_STALE;
}

bool watch_update(struct watch *w, struct lease_table *table, double seconds)
{
    const char *state = table->config->policy.site.monitor_state;
    enum watch_state former = w->state;
    bool is_new = false;
    if (!*state) {
        watch_free(w);
    } else {
        if (!w->reading)
            start_reading(w, state, (struct stat){0});
        is_new = w->reading && errand_await(w->reading, seconds) && finish_reading(w, state);
        w->state = judge(w, state, is_new || table->load);
    }
    bool has_load = *state && (is_new || table->load);
    if ((is_new || w->state != former) &&
        lease_table_take_load(table, has_load ? &w->load : NULL, w->state == WATCH_FRESH,
                              &w->problem) != SCAST_OK)
        w->state = WATCH_UNREADABLE; /* so the next call tries again */
    return w->state != former;
}

struct history_reading {
    char state[PATH_MAX];
    struct phrase name;
    uint32_t user;
    json_t *history;
    scast_status status;
    scast_error error;
};

static void read_history(void *task)
{
    struct history_reading *r = task;
    r->status = history_read(&r->history, r->state, r->user, r->name.text, &r->error);
}

static void release_history(void *task)
{
    json_decref(((struct history_reading *)task)->history);
}

scast_status watch_read_history(json_t **out, struct watch *w, const struct lease_table *table,
                                uint32_t user, const char *name, scast_error *err)
{
    *out = NULL;
    struct history_reading reading = {.name = phrase_of("%s", name), .user = user};
    text_append(reading.state, sizeof reading.state, "%s",
                table->config->policy.site.monitor_state);
    if (!*reading.state)
        return SCAST_OK;
    if (w->state == WATCH_HUNG || (w->history && !errand_await(w->history, 0)))
        return FAIL(err, SCAST_EIO, "the folder of the histories does not answer");
    errand_leave(w->history);
    w->history = errand_start(read_history, release_history, &reading, sizeof reading);
    if (!w->history || !errand_await(w->history, HISTORY_SECONDS))
        return FAIL(err, SCAST_EIO, "the history could not be read in time");
    struct history_reading *done = errand_task(w->history);
    if (done->status != SCAST_OK)
        return FAIL(err, done->status, "%s", done->error.text);
    *out = done->history;
    done->history = NULL;
    return SCAST_OK;
}

void watch_free(struct watch *w)
{
    errand_leave(w->reading);
    errand_leave(w->history);
    arena_free(&w->arena);
    free(w->metrics);
    *w = (struct watch){0};
}
