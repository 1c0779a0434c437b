/* Starting the collector, its loop of polls, and ending it. */
#include <stdlib.h>

#include "base/clock.h"
#include "collector/http.h"
#include "collector/source.h"
#include "monitor/job_name.h"

static const double TICK_SECONDS = 0.01;
static const double LAST_WAIT = 3 * GRACE_SECONDS;

/* One large job's logs can take minutes. */
static const double LOGS_PATIENCE = 600;

/* A plain mutex would let a thread with a backlog take it again and again. Whoever waits holds the
 * turnstile, and so comes next. */
void collector_lock(struct collector *c)
{
    (void)pthread_mutex_lock(&c->turnstile); /* a default mutex cannot fail */
    (void)pthread_mutex_lock(&c->lock);
    (void)pthread_mutex_unlock(&c->turnstile);
}

void collector_unlock(struct collector *c)
{
    (void)pthread_mutex_unlock(&c->lock);
}

scast_status collector_open(struct collector *c, scast_error *err)
{
    TRY_MEMORY(pthread_mutex_init(&c->lock, NULL) == 0 &&
                   pthread_mutex_init(&c->turnstile, NULL) == 0,
               err);
    c->state = site_monitor_state(c->site);
    c->own_work = (struct source){.collector = c, .name = {"store"}, .last_success = NAN};
    c->intake = (struct intake){.site = c->site, .notes = c->notes};
    TRY(jobid_name_check(c->settings.jobid_name, err));
    TRY(intake_refresh_model(&c->intake, err));
    TRY(store_open(&c->store, c->state, STORE_WRITE, err));
    c->intake.store = c->store;
    TRY(intake_recover(&c->intake, err));
    return collector_recall_load(c, err);
}

static struct source *add_source(struct collector *c, struct phrase name, const char *text,
                                 source_round *round)
{
    struct source *source = &c->sources[c->source_count++];
    *source = (struct source){.collector = c,
                              .name = name,
                              .text = text,
                              .round = round,
                              .patience = c->settings.timeout + LAST_WAIT,
                              .stamps.key_size = sizeof(uint64_t)};
    double success = store_mark(c->store, source_key(source, "success").text);
    source->last_success = success > 0 ? success : NAN;
    source->cursor = c->last_poll > 0 ? store_mark(c->store, source_key(source, "cursor").text) : 0;
    return source;
}

scast_status collector_add_sources(struct collector *c, scast_error *err)
{
    static source_round *const ROUNDS[] = {[SOURCE_FILE] = read_dump_files,
                                           [SOURCE_COMMAND] = read_command,
                                           [SOURCE_PROMETHEUS] = read_prometheus,
                                           [SOURCE_LDMS] = read_ldms_files};
    size_t counts[SOURCE_LOGS + 1] = {0};
    for (const struct source_setting *s = c->settings.sources;
         s < c->settings.sources + c->settings.source_count; s++) {
        size_t number = ++counts[s->kind];
        const char *kind = source_kind_name(s->kind);
        if (s->kind != SOURCE_LOGS)
            add_source(c, number > 1 ? phrase_of("%s-%zu", kind, number) : phrase_of("%s", kind),
                       s->text, ROUNDS[s->kind]);
    }
    c->measures_load = c->source_count > 0;
    if (c->measures_load && *c->site->section.path)
        add_source(c, phrase_of("targets"), c->site->section.path, read_targets);
    if (counts[SOURCE_LOGS] > 0) {
        c->logs = add_source(c, phrase_of("logs"), "", read_logs);
        c->logs->patience = larger(c->logs->patience, LOGS_PATIENCE);
    }
    TRY(database_end(&c->store->db, SCAST_OK, err));
    return counts[SOURCE_PROMETHEUS] > 0 ? http_init(err) : SCAST_OK;
}

enum awaited { HEALTHY_POLLS, ALL_POLLS, LOGS, ALL_SOURCES };

static bool is_awaited(const struct source *source, enum awaited awaited)
{
    bool is_logs = source == source->collector->logs;
    return source->is_busy && !source_hangs(source) &&
           (awaited == ALL_SOURCES || is_logs == (awaited == LOGS)) &&
           (awaited != HEALTHY_POLLS || !*source->trouble.text);
}

/* Returns whether those rounds ended, or hang, before clock_steady reached `end`. */
static bool await(struct collector *c, enum awaited awaited, double end)
{
    for (;;) {
        bool is_busy = false;
        collector_lock(c);
        for (struct source *s = c->sources; s < c->sources + c->source_count; s++) {
            is_busy |= is_awaited(s, awaited);
            if (source_hangs(s))
                source_report(s, &(scast_error){SCAST_EIO, "it hangs"});
        }
        collector_unlock(c);
        if (!is_busy || clock_steady() >= end || (*c->stop && awaited != ALL_SOURCES))
            return !is_busy;
        clock_sleep(TICK_SECONDS);
    }
}

static void start_rounds(struct collector *c, bool with_logs)
{
    collector_lock(c);
    for (struct source *s = c->sources; s < c->sources + c->source_count; s++)
        if (with_logs || s != c->logs)
            source_start(s);
    collector_unlock(c);
}

/* A failure of our own, such as a full disk, is waited out like that of a source. */
static void finish_poll(struct collector *c, bool ends_span, bool is_last)
{
    scast_error error;
    double now = clock_wall();
    bool is_done = !ends_span || collector_end_poll(c, now, is_last, &error) == SCAST_OK;
    if (is_done)
        c->own_work.last_success = now;
    is_done &= collector_publish(c, is_last, &error) == SCAST_OK;
    if (!is_done || !is_last) /* the end does not make up for a poll that failed */
        source_report(&c->own_work, is_done ? NULL : &error);
}

static scast_status check_sources(struct collector *c, scast_error *err)
{
    char names[512] = "";
    collector_lock(c);
    for (size_t i = 0; i <= c->source_count; i++) {
        const struct source *source = i < c->source_count ? &c->sources[i] : &c->own_work;
        if (*source->trouble.text)
            text_list(names, sizeof names, source->name.text);
    }
    collector_unlock(c);
    return *names     ? FAIL(err, SCAST_EIO, "the poll is not complete; these failed: %s", names)
           : *c->stop ? FAIL(err, SCAST_EIO, "interrupted; the next poll goes on from here")
                      : SCAST_OK;
}

scast_status collector_run(struct collector *c, bool once, scast_error *err)
{
    for (bool is_first = true; !*c->stop; is_first = false) {
        double next = clock_steady() + c->settings.interval;
        start_rounds(c, is_first || !once);
        await(c, once ? ALL_POLLS : HEALTHY_POLLS, once ? INFINITY : next);
        if (*c->stop)
            break;
        finish_poll(c, c->measures_load, once);
        if (once && await(c, LOGS, next))
            break;
        while (!*c->stop && clock_steady() < next)
            clock_sleep(smaller(10 * TICK_SECONDS, larger(next - clock_steady(), 0)));
    }
    await(c, ALL_SOURCES, clock_steady() + LAST_WAIT);
    /* An interrupted poll is ended too, since the meter can be saved only between polls. */
    finish_poll(c, c->measures_load && *c->stop, true);
    return once ? check_sources(c, err) : SCAST_OK;
}

void collector_close(struct collector *c)
{
    collector_lock(c);
    store_close(c->store);
    for (size_t i = 0; i < c->source_count; i++)
        if (c->sources[i].is_busy)
            return; /* the lock stays taken, which stops a thread that wakes before the exit */
    for (size_t i = 0; i < c->source_count; i++)
        keyset_free(&c->sources[i].stamps);
    intake_free(&c->intake);
    meter_free(c->meter);
    free(c->listed.list);
    arena_free(&c->load_arena);
    arena_free(&c->outlook_arena);
    collector_unlock(c);
}
