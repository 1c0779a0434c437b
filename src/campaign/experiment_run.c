#include "campaign/experiment_run.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "table/records.h"

static const double POLL_SECONDS = 0.005; /* seconds */

struct runner {
    struct mixing *mixing;
    struct traced_job job;
    struct arena arena;
    struct pattern pattern;
    struct words words;
    char *path, *gate, *trace;
    pthread_t thread;
    bool is_ready, is_released;
    struct child child;
    scast_error failure;
    struct transfer_rows rows;
};

struct mixing {
    struct scratch_dir *scratch_dir;
    const struct experiment_jobs *experiment;
    struct experiment_options options;
    double end, allowed;
    struct child_limits limits;
    volatile sig_atomic_t gives_up;    /* ends every probe */
    atomic_size_t ended, first_failed; /* the latter counts from 1 */
    struct runner runners[MAX_EXPERIMENT_JOBS];
};

/* A plan's own targets, or some at random. */
static const char *choose_targets(struct runner *r, struct random *random)
{
    const struct targets *all = r->mixing->options.targets;
    const struct io_job *io = &r->job.io;
    size_t wanted = io->target_count ? io->target_count : (size_t)io->setting[JOB_STRIPE_COUNT];
    char *list = ARENA_NEW(&r->arena, char, (11 * wanted + 1));
    uint32_t *order = ARENA_NEW(&r->arena, uint32_t, all->count);
    if (r->arena.failed)
        return NULL;
    random_order(random, order, all->count);
    for (size_t i = 0, taken = 0; taken < wanted && (io->target_count || i < all->count); i++)
        if (io->target_count || all->list[order[i]].is_usable)
            text_append(list, 11 * wanted + 1, "%s%u", taken++ ? "," : "",
                        io->target_count ? io->targets[i] : all->list[order[i]].id);
    return *list ? list : NULL;
}

static scast_status create_file(struct runner *r, struct random *random, scast_error *err)
{
    struct scratch_dir *scratch = r->mixing->scratch_dir;
    const double *set = r->job.io.setting;
    struct striping striping = {(uint32_t)set[JOB_STRIPE_COUNT], (uint64_t)set[JOB_STRIPE_SIZE]};
    struct layout layout = plain_in_pool(striping, &scratch->start.layout);
    if (r->mixing->options.targets) {
        const char *list = choose_targets(r, random);
        return r->arena.failed
                   ? FAIL_MEMORY(err)
                   : scratch->fs->driver->create(scratch->fs, r->path, &layout, list, err);
    }
    TRY(scratch->fs->driver->set(scratch->fs, scratch->folder, &layout, &scratch->start.layout,
                                 err));
    int fd = open(r->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 && close(fd) == 0
               ? SCAST_OK
               : FAIL_ERRNO(err, errno, "cannot create %s", shown(r->path).text);
}

/* The table records the layout that was granted. */
static scast_status read_back(struct runner *r, scast_error *err)
{
    struct found_layout found;
    TRY(fs_read(&found, r->mixing->scratch_dir->fs, r->path, false, err));
    struct striping striping = found.layout.components->striping;
    if (found_is_progressive(&found) || striping.count == 0)
        return FAIL(err, SCAST_EIO, "the file got another kind of layout than was set: %s",
                    found_shown(&found).text);
    struct io_job *io = &r->job.io;
    io->setting[JOB_STRIPE_COUNT] = striping.count;
    if (striping.stripe_size)
        io->setting[JOB_STRIPE_SIZE] = (double)striping.stripe_size;
    io->target_count = found.target_count;
    io->targets = arena_copy(&r->arena, found.targets, found.target_count, sizeof *found.targets);
    return io->targets ? SCAST_OK : FAIL_MEMORY(err);
}

static void compose_command(struct runner *r, size_t index)
{
    const struct mixing *m = r->mixing;
    const double *set = r->job.io.setting;
    r->pattern = pattern_unknown();
    const double values[STANDARD_FEATURES] = {set[JOB_NODES],
                                              set[JOB_PROCS],
                                              SHARED_FILE,
                                              STRIDED,
                                              set[JOB_REQSIZE],
                                              set[JOB_REQSIZE] * set[JOB_PROCS] *
                                                  m->experiment->requests[index],
                                              set[JOB_OPERATION],
                                              set[JOB_API],
                                              set[JOB_API] != JOB_POSIX};
    for (size_t f = 0; f < STANDARD_FEATURES; f++)
        r->pattern.value[f] = values[f];
    size_t nodes = (size_t)set[JOB_NODES];
    struct probe_run run = {.schema = m->scratch_dir->schema,
                            .pattern = &r->pattern,
                            .path = r->path,
                            .hints = hints_of_job(&r->job.io),
                            .deadline = m->scratch_dir->launcher->deadline,
                            .seed = m->options.seed + index,
                            .first_node = index % size_max(m->options.nodes / nodes, 1) * nodes};
    r->words = launcher_command(&r->arena, m->scratch_dir->launcher, &run);
    static const char *const flags[] = {"align-threshold", "align-boundary", "chunk-size"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (is_known(set[JOB_ALIGN_THRESHOLD + i]))
            words_add(&r->words, "--%s=%.0f", flags[i], set[JOB_ALIGN_THRESHOLD + i]);
    words_add(&r->words, "--gate=%s", r->gate);
    words_add(&r->words, "--trace=%s", r->trace);
}

static scast_status prepare(struct mixing *m, size_t index, struct random *random, scast_error *err)
{
    struct runner *r = &m->runners[index];
    *r = (struct runner){.mixing = m, .job = m->experiment->jobs[index]};
    struct words paths = {.arena = &r->arena};
    static const char *const endings[] = {"", ".gate", ".trace"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        words_add(&paths, "%s/data.%zu%s", m->scratch_dir->folder, index + 1, endings[i]);
    TRY_MEMORY(!r->arena.failed, err);
    r->path = paths.list[0];
    r->gate = paths.list[1];
    r->trace = paths.list[2];
    struct filesystem *fs = m->scratch_dir->fs;
    fs->limits = limits_until(m->end, fs->limits.seconds, m->options.stop);
    TRY(create_file(r, random, err));
    TRY(read_back(r, err));
    compose_command(r, index);
    return SCAST_OK;
}

static void *run_probe(void *context)
{
    struct runner *r = context;
    struct mixing *m = r->mixing;
    struct probe_result result;
    size_t none = 0;
    if (launch(&result, &r->child, &r->words, &r->pattern, m->limits, &r->failure) != SCAST_OK)
        atomic_compare_exchange_strong(&m->first_failed, &none, (size_t)(r - m->runners) + 1);
    m->ended++;
    return NULL;
}

/* Waits until every probe is at its gate, and then opens each at its time. */
static void conduct(struct mixing *m, size_t started)
{
    double origin = NAN;
    for (size_t ready = 0; m->ended < started; clock_sleep(POLL_SECONDS)) {
        if (m->first_failed || started < m->experiment->count ||
            (m->options.stop && *m->options.stop))
            m->gives_up = 1;
        for (struct runner *r = m->runners; r < m->runners + started && !m->gives_up; r++) {
            if (!r->is_ready && access(r->gate, F_OK) == 0) {
                r->is_ready = true;
                origin = ++ready == started ? clock_steady() : origin;
            }
            if (!r->is_released && clock_steady() >= origin + r->job.start)
                r->is_released = unlink(r->gate) == 0;
        }
    }
}

static scast_status run_probes(struct mixing *m, scast_error *err)
{
    const struct launcher *launcher = m->scratch_dir->launcher;
    m->allowed = 3 * (launcher->deadline + launcher->settle) + launcher->patience +
                 m->experiment->jobs[m->experiment->count - 1].start;
    m->limits = limits_until(m->end, m->allowed, &m->gives_up);
    size_t started = 0;
    int refusal = 0;
    while (started < m->experiment->count && !refusal) {
        refusal =
            pthread_create(&m->runners[started].thread, NULL, run_probe, &m->runners[started]);
        started += !refusal;
    }
    conduct(m, started);
    for (size_t i = 0; i < started; i++)
        (void)pthread_join(m->runners[i].thread, NULL);
    if (refusal)
        return FAIL_ERRNO(err, refusal, "cannot start a thread for job %zu", started + 1);
    size_t failed = m->first_failed;
    return failed ? FAIL(err, SCAST_EIO, "job %zu: %s", failed, m->runners[failed - 1].failure.text)
                  : SCAST_OK;
}

static scast_status take_row(void *rows, const struct records *records, scast_error *err)
{
    double n[4];
    for (size_t f = 0; f < COUNT_OF(n); f++)
        TRY(record_number(&n[f], records, f, true, err));
    TRY(trace_check_request(n[2], n[3], n[1], err));
    return transfer_rows_add(rows,
                             (struct transfer_row){n[2], n[3], (uint64_t)n[1],
                                                   (uint32_t)smaller(larger(n[0], 0), UINT32_MAX)},
                             err);
}

static scast_status gather(struct trace_text *out, struct mixing *m, scast_error *err)
{
    static const struct record_field fields[] = {{"rank", NULL, QUANTITY_NONE, true},
                                                 {"bytes", NULL, QUANTITY_SIZE, true},
                                                 {"start_s", NULL, QUANTITY_TIME, true},
                                                 {"end_s", NULL, QUANTITY_TIME, true}};
    double origin = INFINITY;
    for (struct runner *r = m->runners; r < m->runners + m->experiment->count; r++) {
        struct records records = {
            .fields = fields, .field_count = COUNT_OF(fields), .options = {.decimal = MARK_POINT}};
        TRY(records_read(&records, r->trace, take_row, &r->rows, err));
        if (r->rows.count == 0)
            return FAIL(err, SCAST_EIO, "the probe's trace is empty");
        traced_job_span(&r->job, &r->rows);
        origin = smaller(origin, r->job.start);
    }
    for (size_t i = 0; i < m->experiment->count; i++) {
        struct phrase name = phrase_of("%zu", i + 1);
        struct traced_job job = m->runners[i].job;
        job.experiment = m->options.name;
        job.name = name.text;
        trace_text_add_job(out, &job, &m->runners[i].rows, origin);
    }
    return out->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

scast_status experiment_run(struct trace_text *out, bool *is_cut_off,
                            struct scratch_dir *scratch_dir,
                            const struct experiment_jobs *experiment,
                            struct experiment_options options, scast_error *err)
{
    *is_cut_off = false;
    struct mixing *m = calloc(1, sizeof *m);
    TRY_MEMORY(m, err);
    m->scratch_dir = scratch_dir;
    m->experiment = experiment;
    m->options = options;
    m->end = clock_steady() + options.seconds_left;
    struct child_limits usual = scratch_dir->fs->limits;
    struct random random = random_stream(options.seed, 0);
    scast_status status = SCAST_OK;
    for (size_t i = 0; i < experiment->count && status == SCAST_OK; i++)
        status = prepare(m, i, &random, err);
    status = status == SCAST_OK ? run_probes(m, err) : status;
    status = status == SCAST_OK ? gather(out, m, err) : status;
    bool is_timed_out =
        m->first_failed && m->runners[m->first_failed - 1].child.end == CHILD_TIMED_OUT;
    *is_cut_off =
        status != SCAST_OK &&
        ((options.stop && *options.stop) || (is_timed_out && m->limits.seconds < m->allowed) ||
         clock_steady() + 2 * scratch_dir->fs->limits.grace > m->end);
    for (size_t i = 0; i < experiment->count; i++) {
        arena_free(&m->runners[i].arena);
        free(m->runners[i].rows.list);
    }
    free(m);
    scratch_dir->fs->limits = usual;
    fs_forget(scratch_dir->fs);
    scratch_dir_clear(scratch_dir);
    return status;
}
