#include "campaign/experiment_space.h"

#include <string.h>

#include "base/ini.h"
#include "forecast/footprint.h"

/* Table I of He et al., on their 16 nodes. */
static const char PAPER[] = "jobs = 5\ngap = 10s, 30s\nnodes = 16\nprocs = 64\n"
                            "operation = write, read\napi = hdf5\nreqsize = 8M\nrequests = 20\n"
                            "stripe_count = 1 to 4\nstripe_size = 16M to 128M\n"
                            "cb_nodes = 8 to 64\ncb_buffer_size = 16M to 128M\n"
                            "align_threshold = 1K to 16K\nalign_boundary = 2M to 32M\n"
                            "chunk_size = 8M to 64M\n";

/* The same, scaled down. Reads are not throttled on the testbed, so it has none. */
static const char TESTBED[] = "jobs = 5\ngap = 0.5s, 1.5s\nnodes = 1\nprocs = 4\n"
                              "operation = write\napi = hdf5\nreqsize = 512K\nrequests = 20\n"
                              "stripe_count = 1 to 4\nstripe_size = 256K to 2M\n"
                              "cb_nodes = 1 to 4\ncb_buffer_size = 256K to 2M\n"
                              "align_threshold = 1K to 8K\nalign_boundary = 128K to 1M\n"
                              "chunk_size = 256K to 2M\n";

static const char *const OWN_KEYS[EXPERIMENT_KEYS - JOB_SETTINGS] = {"jobs", "requests", "gap"};

const char *experiment_space_preset(const char *name)
{
    return strcmp(name, "paper") == 0 ? PAPER : strcmp(name, "testbed") == 0 ? TESTBED : NULL;
}

/* The seconds that a job of the default space takes alone on one target. */
static const double FITTED_JOB_SECONDS = 10;

enum { FITTED_JOBS = 5, FITTED_REQUESTS = 20, FITTED_PPN = 4, FITTED_MOST_COUNT = 64 };

/* Powers of two from `first`, and `last`. */
static struct phrase doublings(double first, double last)
{
    struct phrase list = {""};
    for (int i = 0; ldexp(first, i) < last; i++)
        text_list(list.text, sizeof list.text, size_typed((uint64_t)ldexp(first, i)).text);
    text_list(list.text, sizeof list.text, size_typed((uint64_t)last).text);
    return list;
}

const char *experiment_space_fitted(struct arena *arena, const struct resources *r, double mib_s)
{
    size_t nodes = size_min(size_max(r->nodes / FITTED_JOBS, 1), 16);
    size_t procs = nodes * (r->ppn ? size_min(r->ppn, FITTED_PPN) : FITTED_PPN);
    double each = mib_s * MIB * FITTED_JOB_SECONDS / (double)procs;
    double reqsize = exp2(round(log2(fmin(fmax(each / FITTED_REQUESTS, 64 * KIB), 16 * MIB))));
    double requests = fmin(fmax(round(each / reqsize), FITTED_REQUESTS), 1000);
    double stripe = r->usual_stripe_size ? (double)r->usual_stripe_size : MIB;
    size_t most = size_min(r->targets ? r->targets : 4, FITTED_MOST_COUNT);
    most = r->max_count ? size_min(most, r->max_count) : most;
    char text[1024] = "";
    text_append(text, sizeof text,
                "jobs = %d\ngap = 1s, 3s\nnodes = %zu\nprocs = %zu\noperation = %s\napi = %s\n"
                "reqsize = %s\nrequests = %.0f\nstripe_count = %s\n",
                FITTED_JOBS, nodes, procs, nodes > 1 ? "write, read" : "write",
                r->has_hdf5 ? "hdf5" : "mpiio", size_typed((uint64_t)reqsize).text, requests,
                doublings(1, (double)most).text);
    /* Every file system takes a power of two from 64 KiB on, and its own stripe size. */
    text_append(
        text, sizeof text, "stripe_size = %s\n",
        doublings(fmin(fmax(reqsize / 2, 64 * KIB), stripe), fmax(4 * reqsize, stripe)).text);
    text_append(text, sizeof text, "cb_nodes = %s\ncb_buffer_size = %s\n",
                doublings(1, (double)procs).text, doublings(reqsize, 4 * reqsize).text);
    if (r->has_hdf5)
        text_append(
            text, sizeof text, "align_threshold = 1K to 8K\nalign_boundary = %s\nchunk_size = %s\n",
            doublings(reqsize / 4, 2 * reqsize).text, doublings(reqsize / 2, 4 * reqsize).text);
    return arena_text(arena, text);
}

static const char *key_name(size_t key)
{
    return key < JOB_SETTINGS ? job_setting_name((enum job_setting)key)
                              : OWN_KEYS[key - JOB_SETTINGS];
}

static scast_status read_value(double *out, size_t key, const char *text, scast_error *err)
{
    if (key < JOB_SETTINGS) {
        struct io_job job = io_job_blank();
        TRY(io_job_set(&job, (enum job_setting)key, text, err));
        *out = job.setting[key];
        if (key == JOB_API && *out == JOB_OTHER_API)
            return FAIL(err, SCAST_EINPUT, "the probe has only the APIs posix, mpiio and hdf5");
        return *out >= 0 ? SCAST_OK : FAIL(err, SCAST_EINPUT, "a value must be above 0");
    }
    if (key == EXPERIMENT_GAP)
        return quantity_parse(out, QUANTITY_TIME, text) && *out >= 0 && *out <= 86400
                   ? SCAST_OK
                   : FAIL(err, SCAST_EINPUT, "'%s' is no time of up to a day", shown(text).text);
    double most = key == EXPERIMENT_JOBS ? MAX_EXPERIMENT_JOBS : 1e6;
    return whole_parse(out, text, 1, most)
               ? SCAST_OK
               : FAIL(err, SCAST_EINPUT, "'%s' is no whole number from 1 to %.0f", shown(text).text,
                      most);
}

/* "A to B" is A and each multiple of it up to B. */
static scast_status take_item(struct experiment_values *values, size_t key, char *item,
                              scast_error *err)
{
    char *to = strstr(item, " to ");
    if (to)
        *to = '\0';
    double first;
    double last;
    TRY(read_value(&first, key, item, err));
    TRY(read_value(&last, key, to ? to + strlen(" to ") : item, err));
    if (last < first || (to && first == 0))
        return FAIL(err, SCAST_EINPUT, "a range rises from above 0, as in 16M to 128M");
    size_t count = to ? (size_t)smaller(last / first, MAX_EXPERIMENT_VALUES + 1) : 1;
    if (values->count + count > MAX_EXPERIMENT_VALUES)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d values", MAX_EXPERIMENT_VALUES);
    for (size_t i = 1; i <= count; i++)
        values->list[values->count++] = first * (double)i;
    return SCAST_OK;
}

static scast_status take_entry(void *context, const char *section, const char *name,
                               const char *text, scast_error *err)
{
    struct experiment_space *space = context;
    char names[512] = "";
    size_t key = EXPERIMENT_KEYS;
    for (size_t i = 0; i < EXPERIMENT_KEYS; i++) {
        text_list(names, sizeof names, key_name(i));
        key = strcmp(name, key_name(i)) == 0 ? i : key;
    }
    if (key == EXPERIMENT_KEYS || *section)
        return FAIL(err, SCAST_EINPUT, "there are no sections, and the keys are %s", names);
    do {
        text += strspn(text, " \t");
        struct phrase item = text_next_item(&text);
        TRY(take_item(&space->of[key], key, item.text, err));
    } while (*text);
    return SCAST_OK;
}

static scast_status fit_to_resources(struct experiment_space *space,
                                     const struct resources *resources, scast_error *err)
{
    static const size_t needed[] = {EXPERIMENT_JOBS, EXPERIMENT_GAP,   EXPERIMENT_REQUESTS,
                                    JOB_NODES,       JOB_PROCS,        JOB_API,
                                    JOB_REQSIZE,     JOB_STRIPE_COUNT, JOB_STRIPE_SIZE};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (space->of[needed[i]].count == 0)
            return FAIL(err, SCAST_EINPUT, "it lacks the key %s", key_name(needed[i]));
    struct experiment_values *counts = &space->of[JOB_STRIPE_COUNT];
    size_t kept = 0;
    for (size_t i = 0; i < counts->count; i++)
        if (count_is_possible((uint32_t)counts->list[i], resources))
            counts->list[kept++] = counts->list[i];
    counts->count = kept;
    if (kept == 0)
        return FAIL(err, SCAST_EINPUT, "every stripe_count is more than there are targets");
    for (size_t n = 0; n < space->of[JOB_NODES].count; n++) {
        double nodes = space->of[JOB_NODES].list[n];
        if (resources->nodes && nodes > (double)resources->nodes)
            return FAIL(err, SCAST_EINPUT, "a job needs %.0f nodes, and there are %zu; see --nodes",
                        nodes, resources->nodes);
        for (size_t p = 0; p < space->of[JOB_PROCS].count; p++)
            if (fmod(space->of[JOB_PROCS].list[p], nodes) != 0)
                return FAIL(err, SCAST_EINPUT, "%.0f procs do not divide among %.0f nodes",
                            space->of[JOB_PROCS].list[p], nodes);
    }
    return SCAST_OK;
}

scast_status experiment_space_parse(struct experiment_space *out, const char *text,
                                    const struct resources *resources, scast_error *err)
{
    memset(out, 0, sizeof *out);
    TRY(ini_read_text(text, take_entry, NULL, out, err));
    return fit_to_resources(out, resources, err);
}

scast_status experiment_space_load(struct experiment_space *out, const char *name,
                                   const struct resources *resources, scast_error *err)
{
    memset(out, 0, sizeof *out);
    const char *preset = experiment_space_preset(name);
    scast_status status = preset ? ini_read_text(preset, take_entry, NULL, out, err)
                                 : ini_read_file(name, take_entry, NULL, out, err);
    if (status == SCAST_OK)
        status = fit_to_resources(out, resources, err);
    if (status != SCAST_OK)
        error_prefix(err, "the space %s: ", shown(name).text);
    return status;
}

static double draw(const struct experiment_values *values, struct random *random)
{
    return values->count > 0 ? values->list[random_below(random, values->count)] : NAN;
}

static void drop_unused_settings(struct io_job *job)
{
    double api = job->setting[JOB_API];
    for (size_t s = JOB_CB_NODES; s < JOB_SETTINGS; s++)
        if (s < JOB_ALIGN_THRESHOLD ? api == JOB_POSIX : api != JOB_HDF5)
            job->setting[s] = NAN;
    if (!is_known(job->setting[JOB_ALIGN_BOUNDARY]))
        job->setting[JOB_ALIGN_THRESHOLD] = NAN;
}

void experiment_draw(struct experiment_jobs *out, const struct experiment_space *space,
                     struct random *random)
{
    const struct experiment_values *gaps = &space->of[EXPERIMENT_GAP];
    out->count = (size_t)draw(&space->of[EXPERIMENT_JOBS], random);
    double start = 0;
    for (size_t j = 0; j < out->count; j++) {
        out->jobs[j] = (struct traced_job){.start = start, .io = io_job_blank()};
        struct io_job *io = &out->jobs[j].io;
        struct random for_threshold = *random;
        for (size_t s = 0; s < JOB_SETTINGS; s++) {
            if (s == JOB_ALIGN_THRESHOLD)
                for_threshold = *random;
            if (s == JOB_ALIGN_BOUNDARY)
                *random = for_threshold; /* Table I pairs each threshold with a boundary */
            io->setting[s] = space->of[s].count > 0 ? draw(&space->of[s], random) : io->setting[s];
        }
        drop_unused_settings(io);
        out->requests[j] = draw(&space->of[EXPERIMENT_REQUESTS], random);
        start +=
            gaps->list[0] + random_unit(random) * (gaps->list[gaps->count - 1] - gaps->list[0]);
    }
}

scast_status experiment_from_plan(struct experiment_jobs *out, const struct experiment_space *space,
                                  const struct trace *plan, size_t experiment, scast_error *err)
{
    const struct trace_experiment *e = &plan->experiments[experiment];
    if (e->job_count > MAX_EXPERIMENT_JOBS)
        return FAIL(err, SCAST_ELIMIT, "experiment '%s' of the plan is past the limit of %d jobs",
                    e->name, MAX_EXPERIMENT_JOBS);
    out->count = e->job_count;
    for (size_t j = 0; j < out->count; j++) {
        struct traced_job *job = &out->jobs[j];
        *job = plan->jobs[e->first_job + j];
        job->start -= plan->jobs[e->first_job].start;
        for (size_t s = 0; s <= JOB_STRIPE_SIZE; s++)
            job->io.setting[s] =
                is_known(job->io.setting[s]) ? job->io.setting[s] : space->of[s].list[0];
        drop_unused_settings(&job->io);
        out->requests[j] = space->of[EXPERIMENT_REQUESTS].list[0];
        if (job->io.setting[JOB_OPERATION] == JOB_READS_AND_WRITES)
            return FAIL(err, SCAST_EINPUT, "line %zu of the plan: a probe either writes or reads",
                        job->line);
        if (job->io.setting[JOB_API] == JOB_OTHER_API ||
            fmod(job->io.setting[JOB_PROCS], job->io.setting[JOB_NODES]) != 0)
            return FAIL(
                err, SCAST_EINPUT,
                "line %zu of the plan: the probe needs posix, mpiio or hdf5, and procs that "
                "divide among the nodes",
                job->line);
    }
    return SCAST_OK;
}

double experiment_job_bytes(const struct experiment_jobs *experiment, size_t job)
{
    const struct io_job *io = &experiment->jobs[job].io;
    struct footprint f = footprint_of(io);
    return ceil(f.round * experiment->requests[job] / f.chunk) * f.stride *
           (io->setting[JOB_OPERATION] == OPERATION_READ ? 2 : 1);
}
