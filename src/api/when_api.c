#include <stripecast/stripecast.h>

#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "base/errand.h"
#include "forecast/best_start.h"
#include "lease/load_client.h"

_Static_assert((int)SCAST_WAIT == (int)START_LATER && (int)SCAST_QUIET == (int)START_IS_QUIET &&
                   (int)SCAST_NO_RHYTHM == (int)START_NO_RHYTHM &&
                   (int)SCAST_IN_DOUBT == (int)START_IN_DOUBT &&
                   (int)SCAST_STALE == (int)START_STALE_LOAD,
               "the public numbers are the library's own");

/* Even finding the directory's section can hang, so all is done by an errand, on copies. */
struct lookup {
    char directory[PATH_MAX];
    struct phrase job;
    size_t count;
    bool is_placed;
    uint32_t targets[MAX_JOB_TARGETS];
    double seconds;

    struct load_ahead ahead;
    scast_status status;
    scast_error error;
};

static scast_status look_ahead(struct lookup *l)
{
    struct site_request request = {0};
    struct site site;
    struct load_source source;
    TRY(site_open(&site, &request, *l->directory ? l->directory : NULL, &l->error));
    TRY(load_source_of(&source, &site, l->seconds, &l->error));
    struct write_place place = {.count = l->count,
                                .targets = l->is_placed ? l->targets : NULL,
                                .job = *l->job.text ? l->job.text : NULL};
    return ask_load_ahead(&l->ahead, &source, &place, &l->error);
}

static void look_up(void *task)
{
    struct lookup *l = task;
    l->status = look_ahead(l);
}

static void release_lookup(void *task)
{
    (void)task; /* it owns nothing */
}

static scast_status check_write(const scast_write *w, scast_error *err)
{
    if (w->size != sizeof *w)
        return FAIL(err, SCAST_EINVAL,
                    "the write did not start from SCAST_WRITE_INIT, or is of a newer release");
    if (w->bytes == 0 || w->stripe_count == 0 ||
        w->stripe_count > (w->targets ? MAX_JOB_TARGETS : MAX_COUNT))
        return FAIL(err, SCAST_EINVAL, "a write needs bytes, and a stripe count from 1 to %d",
                    w->targets ? MAX_JOB_TARGETS : MAX_COUNT);
    if (!(w->within_s >= 0 && w->timeout_s > 0 && w->timeout_s <= 3600 &&
          (w->alone_s == 0 || (w->alone_s >= 1e-9 && w->alone_s <= 1e9))))
        return FAIL(err, SCAST_EINVAL, "within_s, alone_s or timeout_s is out of range");
    if (w->directory && strlen(w->directory) >= PATH_MAX)
        return FAIL(err, SCAST_EINVAL, "the directory's path is too long");
    return SCAST_OK;
}

static scast_seconds public_seconds(struct estimate e)
{
    return (scast_seconds){e.mean, e.low, e.high};
}

static void answer(scast_start *out, const struct lookup *l, const scast_write *w)
{
    double alone = w->alone_s > 0 ? w->alone_s : NAN;
    struct start_question question = {.mib = (double)w->bytes / MIB,
                                      .alone = given_seconds(alone),
                                      .now = clock_wall(),
                                      .within = w->within_s,
                                      .seed = start_seed(*l->job.text ? l->job.text : NULL)};
    struct best_start best = best_start_of(&l->ahead, &question);
    *out = (scast_start){sizeof *out,
                         best.verdict,
                         best.wait,
                         best.stagger,
                         public_seconds(best.now),
                         public_seconds(best.then),
                         public_seconds(best.gain)};
}

scast_status scast_when(scast_start *out, const scast_write *write, scast_error *err)
{
    static const scast_seconds UNKNOWN = {NAN, NAN, NAN};
    if (!out || out->size != sizeof *out)
        return FAIL(err, SCAST_EINVAL, "scast_when needs a start from SCAST_START_INIT");
    *out = (scast_start){sizeof *out, SCAST_STALE, 0, 0, UNKNOWN, UNKNOWN, UNKNOWN};
    if (!write)
        return FAIL(err, SCAST_EINVAL, "scast_when needs a write");
    TRY(check_write(write, err));
    const char *job = write->job ? write->job : environment("SLURM_JOB_ID");
    struct lookup lookup = {.job = phrase_of("%s", job ? job : ""),
                            .count = write->stripe_count,
                            .is_placed = write->targets != NULL,
                            .seconds = write->timeout_s};
    text_append(lookup.directory, PATH_MAX, "%s", write->directory ? write->directory : "");
    if (write->targets)
        memcpy(lookup.targets, write->targets, lookup.count * sizeof *lookup.targets);
    /* The thread inherits the mask, and so takes none of the program's signals. */
    sigset_t all;
    sigset_t former;
    (void)sigfillset(&all); /* these fail only for wrong arguments */
    (void)pthread_sigmask(SIG_SETMASK, &all, &former);
    struct errand *errand = errand_start(look_up, release_lookup, &lookup, sizeof lookup);
    (void)pthread_sigmask(SIG_SETMASK, &former, NULL);
    if (!errand)
        return FAIL(err, SCAST_ENOMEM, "cannot start the thread that asks for the load");
    const struct lookup *done = errand_await(errand, write->timeout_s) ? errand_task(errand) : NULL;
    scast_status status = !done ? FAIL(err, SCAST_EIO, "the load could not be had in time")
                          : done->status != SCAST_OK
                              ? FAIL(err, done->status, "%s", done->error.text)
                              : SCAST_OK;
    if (done && status == SCAST_OK)
        answer(out, done, write);
    errand_leave(errand);
    return status;
}
