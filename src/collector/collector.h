/* The state of `monitor collect`. Each source is read by a thread of its own, which takes the lock
 * only for work that cannot hang. So a source that hangs holds up nothing else. */
#pragma once

#include <pthread.h>
#include <signal.h>

#include "collector/intake.h"
#include "darshan/keepers.h"
#include "forecast/outlook.h"

struct collector;
struct source;

/* Reads what is new. It runs in the source's thread, without the lock. */
typedef scast_status source_round(struct source *source, scast_error *err);

struct source {
    struct collector *collector;
    struct phrase name; /* for messages and metrics, so without its address */
    const char *text;   /* from the settings */
    source_round *round;
    double patience; /* the seconds without progress after which it is said to hang */

    /* Under the lock. */
    bool is_busy;
    bool is_absent;      /* nobody asked for it, and it has never been there */
    double progress;     /* by clock_steady */
    double last_success; /* since 1970, or NAN */
    double cursor;       /* the time up to which it was read; saved with the meter */
    scast_error trouble; /* of its last round; the text is "" if there was none */

    /* Only for its thread. */
    double news_time;     /* where a round sets it, this is the time of its success */
    struct keyset stamps; /* of the files that need not be read again */
    double page_seconds;
    struct log_keepers keepers;
};

struct collector {
    /* Set by the caller, and then only read. */
    const struct site *site;
    struct monitor_settings settings;
    const struct notes *notes;
    const volatile sig_atomic_t *stop;
    const char *metrics_copy; /* a path; or NULL */
    bool shows_names;

    const char *state;
    size_t source_count;
    struct source sources[MAX_SOURCES + 2];
    struct source *logs; /* one of them, for all folders of logs; or NULL */
    bool measures_load;

    pthread_mutex_t turnstile;
    pthread_mutex_t lock; /* for all below */
    struct store *store;
    struct intake intake;
    struct meter *meter;
    struct checkpoint_pace meter_pace;
    double last_poll;      /* since 1970; or 0 */
    struct targets listed; /* by the file system's driver */
    double listed_at;      /* by clock_steady */

    /* Only for the main thread. */
    struct source own_work; /* not read, but its troubles are shown like a source's */
    struct arena load_arena;
    struct load load; /* its time is 0 while there is none */
    struct arena outlook_arena;
    struct outlook outlook;
    bool is_outlook_new; /* since it was published */
};

void collector_lock(struct collector *collector);
void collector_unlock(struct collector *collector);

/* Call collector_close even on failure. */
scast_status collector_open(struct collector *collector, scast_error *err);

/* The part of that which brings back the meter and the last load. */
scast_status collector_recall_load(struct collector *collector, scast_error *err);

/* Makes a source of each in the settings. */
scast_status collector_add_sources(struct collector *collector, scast_error *err);

/* Polls until it is stopped. With `once` it ends when no log is left to read, and fails if a source
 * did. */
scast_status collector_run(struct collector *collector, bool once, scast_error *err);

/* Takes what the meter has read since the last poll as the load at `now`, and stores its span. It
 * saves the meter if that is due, or `is_last`. */
scast_status collector_end_poll(struct collector *collector, double now, bool is_last,
                                scast_error *err);

/* Enforces the retention of jobs, saves the track record if that is due or `is_last`, and
 * replaces the files that others read. */
scast_status collector_publish(struct collector *collector, bool is_last, scast_error *err);

void collector_close(struct collector *collector);

/* Seconds after which a source's news is too old to go by. */
static inline double stale_seconds(const struct monitor_settings *settings)
{
    return 3 * settings->interval + settings->timeout;
}
