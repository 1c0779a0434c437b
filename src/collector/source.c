#include "collector/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

struct phrase source_key(const struct source *source, const char *what)
{
    return phrase_of("%s of %016llx", what,
                     (unsigned long long)hash_bytes(source->text, strlen(source->text)));
}

void source_report(struct source *source, const scast_error *error)
{
    const struct notes *notes = source->collector->notes;
    if (error && strcmp(error->text, source->trouble.text) != 0)
        note(notes, NOTE_WARNING, "%s: %s", source->name.text, error->text);
    if (!error && *source->trouble.text)
        note(notes, NOTE_NOTICE, "%s works again", source->name.text);
    source->trouble = error ? *error : (scast_error){0};
}

static void *run_round(void *context)
{
    struct source *source = context;
    scast_error error;
    source->news_time = INFINITY;
    scast_status status = source->round(source, &error);
    collector_lock(source->collector);
    if (status == SCAST_OK && !source->is_absent)
        source->last_success = smaller(source->news_time, clock_wall());
    if (!*source->collector->stop)
        source_report(source, status == SCAST_OK ? NULL : &error);
    source->is_busy = false;
    collector_unlock(source->collector);
    return NULL;
}

void source_start(struct source *source)
{
    if (source->is_busy)
        return;
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, run_round, source);
    source->is_busy = !failure;
    source->progress = clock_steady();
    scast_error error;
    if (failure) {
        error_set_errno(&error, failure, "cannot start a thread");
        source_report(source, &error);
    } else {
        (void)pthread_detach(thread); /* one that hangs could never be joined */
    }
}

bool source_hangs(const struct source *source)
{
    return source->is_busy && clock_steady() - source->progress > source->patience;
}

static scast_status note_progress(struct source *source, scast_error *err)
{
    source->progress = clock_steady();
    return *source->collector->stop ? FAIL(err, SCAST_EIO, "it was interrupted") : SCAST_OK;
}

scast_status source_go_on(struct source *source, scast_error *err)
{
    collector_lock(source->collector);
    scast_status status = note_progress(source, err);
    collector_unlock(source->collector);
    return status;
}

static void leave_meter(void *source)
{
    collector_unlock(((struct source *)source)->collector);
}

static scast_status enter_meter(void *source, scast_error *err)
{
    collector_lock(((struct source *)source)->collector);
    scast_status status = note_progress(source, err);
    if (status != SCAST_OK)
        leave_meter(source);
    return status;
}

scast_status source_feed(struct source *source, const struct dump_source *dump, double time,
                         scast_error *err)
{
    return meter_read_guarded(&(struct dump_facts){0}, source->collector->meter, dump, time,
                              &(struct meter_guard){enter_meter, leave_meter, source}, err);
}

void source_move_cursor(struct source *source, double time)
{
    collector_lock(source->collector);
    source->cursor = time;
    collector_unlock(source->collector);
}

scast_status source_run(int *fd, struct source *source, const char *command, scast_error *err)
{
    const struct collector *c = source->collector;
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/stripecast-XXXXXX.tmp", c->state);
    *fd = mkostemps(path, (int)strlen(".tmp"), O_CLOEXEC);
    if (*fd < 0 || unlink(path) != 0)
        return FAIL_ERRNO(err, errno, "cannot write in %s", shown(c->state).text);
    struct arena arena = {0};
    struct words words = {.arena = &arena, .output = *fd};
    struct child child;
    struct child_limits limits = {c->settings.timeout, GRACE_SECONDS, c->stop};
    scast_status status = words_split(&words, command)
                              ? child_run(&child, &words, limits, err)
                              : FAIL(err, SCAST_EINPUT, "a quote in the command is not closed");
    if (status == SCAST_OK && !child_succeeded(&child))
        status = child_failure(&child, &words, limits, err);
    arena_free(&arena);
    if (lseek(*fd, 0, SEEK_SET) != 0)
        return FAIL_ERRNO(err, errno, "cannot read the command's output");
    return status;
}

/* When one server of many does not answer, what the others printed still counts. */
scast_status read_command(struct source *source, scast_error *err)
{
    int fd;
    double time = clock_wall();
    scast_status status = source_run(&fd, source, source->text, err);
    if (fd < 0)
        return status;
    struct dump_source dump = {.fd = fd, .is_cut_short = status != SCAST_OK};
    scast_status fed = source_feed(source, &dump, time, status == SCAST_OK ? err : NULL);
    close(fd);
    return status == SCAST_OK ? fed : status;
}

static scast_status list_targets(struct targets *out, struct filesystem *fs, struct source *source,
                                 scast_error *err)
{
    const struct collector *c = source->collector;
    char directory[PATH_MAX];
    struct fs_choice choice = site_fs_choice(c->site);
    choice.seconds = c->settings.timeout;
    scast_status status = fs_open(fs, directory, source->text, choice, err);
    /* A collector need not run on a client of the file system. */
    bool is_absent = status != SCAST_OK && isnan(source->last_success);
    if (is_absent && !source->is_absent)
        note(c->notes, NOTE_NOTICE, "only the sources tell which targets are down or full: %s",
             err->text);
    collector_lock(source->collector);
    source->is_absent = is_absent;
    collector_unlock(source->collector);
    if (status != SCAST_OK)
        return is_absent ? SCAST_OK : status;
    fs->limits.stop = c->stop;
    const struct component all = {0};
    TRY(source_go_on(source, err));
    TRY(fs_targets(out, fs, directory, &all, err));
    TRY(source_go_on(source, err));
    /* Not every user may read the space, and the states are of use without it. */
    if (fs->driver->read_space)
        (void)fs->driver->read_space(out, fs, directory, &all, NULL);
    return SCAST_OK;
}

scast_status read_targets(struct source *source, scast_error *err)
{
    struct filesystem fs = {0};
    struct targets listed = {0};
    scast_status status = list_targets(&listed, &fs, source, err);
    fs_forget(&fs);
    collector_lock(source->collector);
    free(source->collector->listed.list);
    source->collector->listed = listed;
    source->collector->listed_at = clock_steady();
    collector_unlock(source->collector);
    return status;
}
