#include "campaign/experiment_run.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "table/records.h"

static const double POLL_SECONDS = 0.005;

/* One job's probe, and the thread that waits for it. The probe creates its `gate` file once it is
 * ready, and starts its I/O once that file is removed. */
struct runner {
    struct job_group *group;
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

struct job_group {
    struct campaign *campaign;
    const struct experiment_jobs *experiment;
    uint64_t seed;
    struct child_limits limits;
    volatile sig_atomic_t is_aborting; /* ends every probe */
    atomic_size_t ended;               /* the number of probes that have */
    atomic_size_t first_failed;        /* a job's number from 1; or 0 */
    struct runner runners[MAX_EXPERIMENT_JOBS];
};

/* The targets that the plan names, or else a random choice of the usable ones. */
static const char *choose_targets(struct runner *r, struct random *random)
{
    const struct targets *all = &r->group->campaign->targets;
    const struct io_job *io = &r->job.io;
    uint32_t *order = ARENA_NEW(&r->arena, uint32_t, all->count);
    if (!order)
        return NULL;
    random_order(random, order, all->count);
    if (io->target_count)
        return targets_list(&r->arena, io->targets, io->target_count);
    size_t taken = 0;
    for (size_t i = 0; i < all->count && taken < (size_t)io->setting[JOB_STRIPE_COUNT]; i++)
        if (all->list[order[i]].is_usable)
            order[taken++] = all->list[order[i]].id;
    return taken > 0 ? targets_list(&r->arena, order, taken) : NULL;
}

static scast_status create_file(struct runner *r, struct random *random, scast_error *err)
{
    struct campaign *c = r->group->campaign;
    const struct io_job *io = &r->job.io;
    struct striping striping = {(uint32_t)io->setting[JOB_STRIPE_COUNT],
                                (uint64_t)io->setting[JOB_STRIPE_SIZE]};
    if (c->request->is_placed && !io->target_count && c->targets.count > 0)
        striping.count = (uint32_t)size_min(striping.count, usable_targets(&c->targets));
    struct layout plain = plain_layout(striping);
    struct layout layout = scratch_dir_layout(&c->scratch_dir, &plain);
    if (c->request->is_placed) {
        const char *list = choose_targets(r, random);
        TRY_MEMORY(!r->arena.failed, err);
        return c->fs->driver->create(c->fs, r->path, &layout, list, err);
    }
    TRY(scratch_dir_set(&c->scratch_dir, &layout, err));
    if (c->scratch_dir.creates_files)
        return c->fs->driver->create(c->fs, r->path, &layout, NULL, err);
    int fd = open(r->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || close(fd) != 0)
        return FAIL_ERRNO(err, errno, "cannot create %s", shown(r->path).text);
    return SCAST_OK;
}

/* The table records the layout that was granted. OrangeFS shows it only once a file has data. */
static scast_status read_back(struct runner *r, scast_error *err)
{
    struct found_layout found;
    struct scratch_dir *scratch = &r->group->campaign->scratch_dir;
    scratch->fs->limits = scratch_dir_limits(scratch, scratch->usual_limits.seconds, NULL);
    TRY(scratch_dir_read_layout(&found, scratch, r->path, r->group->campaign->request->is_placed,
                                err));
    struct striping striping = found.layout.components->striping;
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
    const struct job_group *g = r->group;
    const struct campaign *c = g->campaign;
    const double *set = r->job.io.setting;
    r->pattern = pattern_unknown();
    double *value = r->pattern.value;
    value[FEATURE_NODES] = set[JOB_NODES];
    value[FEATURE_PROCS] = set[JOB_PROCS];
    value[FEATURE_FILESTRATEGY] = SHARED_FILE;
    value[FEATURE_SPATIALITY] = STRIDED;
    value[FEATURE_REQSIZE] = set[JOB_REQSIZE];
    value[FEATURE_TOTALDATA] = set[JOB_REQSIZE] * set[JOB_PROCS] * g->experiment->requests[index];
    value[FEATURE_OPERATION] = set[JOB_OPERATION];
    value[FEATURE_API] = set[JOB_API];
    value[FEATURE_COLLECTIVE] = set[JOB_API] != JOB_POSIX;
    size_t nodes = (size_t)set[JOB_NODES];
    struct probe_run run = {.schema = &c->platform.schema,
                            .pattern = &r->pattern,
                            .path = r->path,
                            .hints = hints_of_job(&r->job.io),
                            .deadline = c->launcher->deadline,
                            .seed = g->seed + index,
                            .first_node = index % size_max(c->resources.nodes / nodes, 1) * nodes};
    r->words = launcher_command(&r->arena, c->launcher, &run);
    static const char *const flags[] = {"align-threshold", "align-boundary", "chunk-size"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (is_known(set[JOB_ALIGN_THRESHOLD + i]))
            words_add(&r->words, "--%s=%.0f", flags[i], set[JOB_ALIGN_THRESHOLD + i]);
    words_add(&r->words, "--gate=%s", r->gate);
    words_add(&r->words, "--trace=%s", r->trace);
}

static scast_status prepare_job(struct job_group *g, size_t index, struct random *random,
                                scast_error *err)
{
    struct runner *r = &g->runners[index];
    *r = (struct runner){.group = g, .job = g->experiment->jobs[index]};
    const struct scratch_dir *scratch = &g->campaign->scratch_dir;
    struct words paths = {.arena = &r->arena};
    static const char *const endings[] = {"", ".gate", ".trace"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        words_add(&paths, "%s/data.%zu%s", scratch->folder, index + 1, endings[i]);
    TRY_MEMORY(!r->arena.failed, err);
    r->path = paths.list[0];
    r->gate = paths.list[1];
    r->trace = paths.list[2];
    scratch->fs->limits = scratch_dir_limits(scratch, scratch->fs->limits.seconds, scratch->stop);
    TRY(create_file(r, random, err));
    compose_command(r, index);
    return SCAST_OK;
}

static void *run_probe(void *context)
{
    struct runner *r = context;
    struct job_group *g = r->group;
    struct probe_result result;
    size_t none = 0;
    if (launch(&result, &r->child, &r->words, &r->pattern, g->limits, &r->failure) != SCAST_OK)
        atomic_compare_exchange_strong(&g->first_failed, &none, (size_t)(r - g->runners) + 1);
    g->ended++;
    return NULL;
}

/* Waits until every probe is ready, releases each at its job's start time, and waits until all
 * have ended. One failure or a signal aborts them all. */
static void release_probes(struct job_group *g, size_t started)
{
    double origin = NAN;
    for (size_t ready = 0; g->ended < started; clock_sleep(POLL_SECONDS)) {
        if (g->first_failed || started < g->experiment->count ||
            (g->campaign->stop && *g->campaign->stop))
            g->is_aborting = 1;
        for (struct runner *r = g->runners; r < g->runners + started && !g->is_aborting; r++) {
            if (!r->is_ready && access(r->gate, F_OK) == 0) {
                r->is_ready = true;
                origin = ++ready == started ? clock_steady() : origin;
            }
            if (!r->is_released && clock_steady() >= origin + r->job.start)
                r->is_released = unlink(r->gate) == 0;
        }
    }
}

static scast_status run_probes(struct job_group *g, scast_error *err)
{
    const struct launcher *launcher = g->campaign->launcher;
    double allowed = 3 * (launcher->deadline + launcher->settle) + launcher->patience +
                     g->experiment->jobs[g->experiment->count - 1].start;
    g->limits = scratch_dir_limits(&g->campaign->scratch_dir, allowed, &g->is_aborting);
    size_t started = 0;
    int failure = 0;
    while (started < g->experiment->count && !failure) {
        failure =
            pthread_create(&g->runners[started].thread, NULL, run_probe, &g->runners[started]);
        started += !failure;
    }
    release_probes(g, started);
    for (size_t i = 0; i < started; i++)
        (void)pthread_join(g->runners[i].thread, NULL);
    if (failure)
        return FAIL_ERRNO(err, failure, "cannot start a thread for job %zu", started + 1);
    size_t failed = g->first_failed;
    if (!failed)
        return SCAST_OK;
    if (g->runners[failed - 1].child.end == CHILD_TIMED_OUT && g->limits.seconds < allowed)
        g->campaign->stop_reason = STOP_TIME;
    return FAIL(err, SCAST_EIO, "job %zu: %s", failed, g->runners[failed - 1].failure.text);
}

static scast_status take_row(void *rows, const struct records *records, scast_error *err)
{
    enum { RANK, BYTES, START, END, FIELDS };
    double n[FIELDS];
    for (size_t f = 0; f < FIELDS; f++)
        TRY(record_number(&n[f], records, f, true, err));
    TRY(trace_check_request(n[START], n[END], n[BYTES], err));
    uint32_t rank = (uint32_t)smaller(larger(n[RANK], 0), UINT32_MAX);
    return transfer_rows_add(
        rows,
        (struct transfer_row){
            .start = n[START], .end = n[END], .bytes = (uint64_t)n[BYTES], .rank = rank},
        err);
}

static scast_status read_traces(struct trace_text *out, struct job_group *g, const char *experiment,
                                scast_error *err)
{
    static const struct record_field fields[] = {{"rank", NULL, QUANTITY_NONE, true},
                                                 {"bytes", NULL, QUANTITY_SIZE, true},
                                                 {"start_s", NULL, QUANTITY_TIME, true},
                                                 {"end_s", NULL, QUANTITY_TIME, true}};
    double origin = INFINITY;
    for (struct runner *r = g->runners; r < g->runners + g->experiment->count; r++) {
        struct records records = {
            .fields = fields, .field_count = COUNT_OF(fields), .options = {.decimal = MARK_POINT}};
        TRY(records_read(&records, r->trace, take_row, &r->rows, err));
        if (r->rows.count == 0)
            return FAIL(err, SCAST_EIO, "the probe's trace is empty");
        TRY(read_back(r, err));
        traced_job_span(&r->job, &r->rows);
        origin = smaller(origin, r->job.start);
    }
    for (size_t i = 0; i < g->experiment->count; i++) {
        struct phrase name = phrase_of("%zu", i + 1);
        struct traced_job job = g->runners[i].job;
        job.experiment = experiment;
        job.name = name.text;
        trace_text_add_job(out, &job, &g->runners[i].rows, origin);
    }
    return out->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

scast_status experiment_run(struct trace_text *out, struct campaign *c,
                            const struct experiment_jobs *experiment, const char *name,
                            double *first_mib_s, scast_error *err)
{
    struct job_group *g = calloc(1, sizeof *g);
    TRY_MEMORY(g, err);
    g->campaign = c;
    g->experiment = experiment;
    g->seed = mix_bits(c->seed + mix_bits(c->journal.collected.tried)) >> 16;
    scratch_dir_begin_run(&c->scratch_dir, c->budget.seconds - c->journal.seconds);
    struct random random = random_stream(g->seed, 0);
    scast_status status = SCAST_OK;
    for (size_t i = 0; i < experiment->count && status == SCAST_OK; i++)
        status = prepare_job(g, i, &random, err);
    status = status == SCAST_OK ? run_probes(g, err) : status;
    status = status == SCAST_OK ? read_traces(out, g, name, err) : status;
    const struct runner *first = g->runners;
    *first_mib_s = 0;
    for (size_t i = 0; i < first->rows.count && status == SCAST_OK; i++)
        *first_mib_s +=
            (double)first->rows.list[i].bytes / MIB / (first->job.end - first->job.start);
    if (scratch_dir_end_run(&c->scratch_dir) && status != SCAST_OK)
        c->stop_reason = STOP_TIME; /* campaign_is_over tells a signal apart */
    for (size_t i = 0; i < experiment->count; i++) {
        arena_free(&g->runners[i].arena);
        free(g->runners[i].rows.list);
    }
    free(g);
    return status;
}
