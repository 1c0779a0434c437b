#include "campaign/collection.h"
#include "campaign/room.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum { ESTIMATE_SAMPLES = 200, MAX_LOOKS = 4 };

/* A look at the speed moves one such part of a job's data. */
static const double QUICK_LOOK_PARTS = 4;
static const double FIRST_LOOK_MIB_S = 8;

/* Changes with anything that changes which experiments are run. Journals store it, so a change to
 * the bytes that are hashed, such as a new field in the space, keeps them from resuming. */
static uint64_t fingerprint_of(const struct collection *c)
{
    uint64_t hash = c->space_name ? hash_bytes(&c->space, sizeof c->space) : 0;
    for (size_t j = 0; c->plan && j < c->plan->job_count; j++) {
        const struct traced_job *job = &c->plan->jobs[j];
        hash = mix_bits(hash + hash_bytes(job->io.setting, sizeof job->io.setting) +
                        hash_bytes(&job->start, sizeof job->start) + job->slot);
    }
    return hash;
}

/* Cuts off rows that a kill left half written, and refuses a table with any other change. */
static scast_status trim_table(const struct collection *c, enum trace_table table, scast_error *err)
{
    const struct collection_progress *progress = &c->campaign->journal.collected;
    struct stat info;
    size_t size = stat(c->paths[table], &info) == 0 ? (size_t)info.st_size : 0;
    if (size < progress->sizes[table] || size > progress->pending[table])
        return FAIL(err, SCAST_EINPUT,
                    "%s is not as the collection left it; choose another folder with -o",
                    shown(c->paths[table]).text);
    if (size > progress->sizes[table] &&
        truncate(c->paths[table], (off_t)progress->sizes[table]) != 0)
        return FAIL_ERRNO(err, errno, "cannot write %s", shown(c->paths[table]).text);
    return SCAST_OK;
}

static scast_status fit_space(struct collection *c, double mib_s, scast_error *err)
{
    struct campaign *campaign = c->campaign;
    c->space_text = experiment_space_fitted(&campaign->arena, &campaign->resources, mib_s);
    TRY_MEMORY(c->space_text, err);
    return experiment_space_parse(&c->space, c->space_text, &campaign->resources, err);
}

/* A fitted space is saved in the folder, so that a resume keeps to it. A journal with experiments
 * and no such file began when the paper's space was the default. */
static scast_status choose_space(struct collection *c, scast_error *err)
{
    struct campaign *campaign = c->campaign;
    const char *jobs =
        arena_format(&campaign->arena, "%s/%s", c->folder, TRACE_TABLE_NAMES[JOBS_TABLE]);
    c->space_path = arena_format(&campaign->arena, "%s/fitted.space", c->folder);
    TRY_MEMORY(jobs && c->space_path, err);
    bool is_saved = access(c->space_path, F_OK) == 0;
    if (!c->space_name && !is_saved && (c->plan || access(jobs, F_OK) == 0))
        c->space_name = "paper";
    c->needs_speed = !c->space_name && !is_saved;
    if (!c->needs_speed) {
        const char *name = c->space_name ? c->space_name : c->space_path;
        c->space_text = experiment_space_preset(name);
        return experiment_space_load(&c->space, name, &campaign->resources, err);
    }
    return fit_space(c, ASSUMED_TARGET_MIB_S, err);
}

scast_status collection_start(struct collection *c, scast_error *err)
{
    struct campaign *campaign = c->campaign;
    bool is_dry = campaign->request->is_dry;
    TRY(choose_space(c, err));
    const struct experiment_values *operations = &c->space.of[JOB_OPERATION];
    for (size_t i = 0; i < operations->count && !c->plan; i++)
        if (operations->list[i] == OPERATION_READ && c->space.of[JOB_NODES].list[0] == 1)
            note(campaign->notes, NOTE_WARNING,
                 "a job on one node may read its data from that node's cache");
    struct words paths = {.arena = &campaign->arena};
    for (size_t table = 0; table <= TRACE_TABLES; table++)
        words_add(&paths, "%s/%s", c->folder,
                  table < TRACE_TABLES ? TRACE_TABLE_NAMES[table] : "journal");
    TRY_MEMORY(!campaign->arena.failed, err);
    memcpy(c->paths, paths.list, sizeof c->paths);
    for (size_t table = 0; table < TRACE_TABLES; table++)
        if (file_has_content(c->paths[table]) && !file_has_content(paths.list[TRACE_TABLES]))
            return FAIL(
                err, SCAST_EINPUT,
                "%s exists, and has no journal to resume from; choose another folder with -o",
                shown(c->paths[table]).text);
    for (size_t e = 0; c->plan && e < c->plan->experiment_count; e++)
        TRY(experiment_from_plan(&c->experiment, &c->space, c->plan, e, err));
    if (!is_dry && mkdir(c->folder, 0777) != 0 && errno != EEXIST)
        return FAIL_ERRNO(err, errno, "cannot create %s", shown(c->folder).text);
    struct phrase method =
        phrase_of("collect --deadline %gs, space %016llx", campaign->launcher->deadline,
                  (unsigned long long)fingerprint_of(c));
    TRY(campaign_open_journal(campaign, paths.list[TRACE_TABLES], method.text, &campaign->platform,
                              err));
    campaign->resumed = campaign->journal.collected.kept;
    for (enum trace_table table = 0; table < TRACE_TABLES && !is_dry; table++)
        TRY(trim_table(c, table, err));
    return SCAST_OK;
}

static scast_status next_experiment(double *bytes, struct collection *c, size_t number,
                                    scast_error *err)
{
    struct random random = random_stream(c->campaign->seed, number);
    if (c->plan)
        TRY(experiment_from_plan(&c->experiment, &c->space, c->plan,
                                 number % c->plan->experiment_count, err));
    else
        experiment_draw(&c->experiment, &c->space, &random);
    *bytes = 0;
    for (size_t j = 0; j < c->experiment.count; j++)
        *bytes += experiment_job_bytes(&c->experiment, j);
    return SCAST_OK;
}

static double available_experiments(const struct collection *c)
{
    return c->plan ? (double)c->plan->experiment_count : HUGE_VAL;
}

/* The journal says first how far the tables will grow, so that a resume can tell our
 * unfinished rows from an edit. */
static scast_status append_rows(struct collection *c, const struct trace_text *text,
                                scast_error *err)
{
    struct journal *journal = &c->campaign->journal;
    struct collection_progress *progress = &journal->collected;
    for (size_t table = 0; table < TRACE_TABLES; table++)
        progress->pending[table] = progress->sizes[table] + text->tables[table].size;
    TRY(journal_add_collected(journal, "", err));
    for (size_t table = 0; table < TRACE_TABLES; table++) {
        int fd = open(c->paths[table], O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
        int failure =
            fd < 0 ? errno
                   : file_finish(fd, text->tables[table].bytes, text->tables[table].size, true);
        /* The tables stay fit to train on. Should that fail too, the next start sees to it. */
        for (enum trace_table written = 0; failure && written <= table; written++)
            (void)trim_table(c, written, NULL);
        if (failure)
            return FAIL_ERRNO(err, failure, "cannot write %s", shown(c->paths[table]).text);
    }
    memcpy(progress->sizes, progress->pending, sizeof progress->sizes);
    progress->kept++;
    return SCAST_OK;
}

/* An experiment's bytes are charged before it starts, so that a kill cannot lead past the limit. */
static scast_status run_one(struct collection *c, struct trace_text *text, double bytes,
                            scast_error *err)
{
    struct campaign *campaign = c->campaign;
    struct journal *journal = &campaign->journal;
    journal->bytes += bytes;
    journal->seconds = campaign_elapsed(campaign);
    TRY(journal_add_collected(journal, "", err));
    if (journal->collected.sizes[JOBS_TABLE] == 0)
        trace_text_add_headers(text);
    size_t number = journal->collected.tried;
    struct phrase name =
        c->plan ? phrase_of("%s", c->plan->experiments[number].name) : phrase_of("%zu", number + 1);
    scast_error why = {0};
    bool has_worked =
        experiment_run(text, campaign, &c->experiment, name.text, &(double){0}, &why) == SCAST_OK;
    journal->seconds = campaign_elapsed(campaign);
    if (campaign->stop_reason != STOP_NONE)
        return journal_add_collected(journal, "", err);
    campaign->failures = has_worked ? 0 : campaign->failures + 1;
    c->cause[0] = '\0';
    text_append(c->cause, sizeof c->cause, "%s", has_worked ? "" : why.text);
    text_make_printable(c->cause);
    if (has_worked)
        TRY(append_rows(c, text, err));
    else
        note(campaign->notes, NOTE_WARNING, "experiment %s failed: %s", name.text, c->cause);
    journal->collected.tried++;
    TRY(journal_add_collected(journal, c->cause, err));
    return campaign->after_trial(campaign, err);
}

/* One job alone on one target, from the space for the speed found so far. It leaves `*mib_s` at 0
 * if a limit or a signal stops it. */
static scast_status time_one_job(double *mib_s, struct collection *c, scast_error *err)
{
    struct campaign *campaign = c->campaign;
    struct journal *journal = &campaign->journal;
    struct random random = random_stream(campaign->seed, 0);
    experiment_draw(&c->experiment, &c->space, &random);
    c->experiment.count = 1;
    double *setting = c->experiment.jobs->io.setting;
    setting[JOB_OPERATION] = OPERATION_WRITE;
    setting[JOB_API] = JOB_POSIX;
    setting[JOB_STRIPE_COUNT] = 1;
    for (size_t s = JOB_CB_NODES; s < JOB_SETTINGS; s++)
        setting[s] = NAN;
    c->experiment.requests[0] = ceil(c->experiment.requests[0] / QUICK_LOOK_PARTS);
    double bytes = experiment_job_bytes(&c->experiment, 0);
    *mib_s = 0;
    if (!campaign_is_over(campaign, 0, HUGE_VAL, 0)) {
        room_update(campaign);
        campaign->stop_reason =
            room_limit(campaign, (struct run_size){.moved = bytes, .stored = bytes});
    }
    if (campaign->stop_reason != STOP_NONE)
        return SCAST_OK;
    journal->bytes += bytes;
    TRY(journal_add_collected(journal, "", err));
    struct trace_text text = {0};
    scast_status status = experiment_run(&text, campaign, &c->experiment, "look", mib_s, err);
    trace_text_free(&text);
    journal->seconds = campaign_elapsed(campaign);
    if (status != SCAST_OK && campaign->stop_reason == STOP_NONE) {
        error_prefix(err, "the first look at the speed failed: ");
        return status;
    }
    return journal_add_collected(journal, "", err);
}

/* It starts small, so that a slow file system is not swamped, and grows until a job is long enough
 * to get past the caches. */
static scast_status look_at_speed(struct collection *c, scast_error *err)
{
    double assumed = FIRST_LOOK_MIB_S;
    double mib_s = 0;
    for (size_t look = 0; look < MAX_LOOKS; look++) {
        TRY(fit_space(c, assumed, err));
        TRY(time_one_job(&mib_s, c, err));
        if (c->campaign->stop_reason != STOP_NONE)
            return SCAST_OK;
        if (mib_s < 2 * assumed)
            break;
        assumed = smaller(mib_s, 8 * assumed);
    }
    TRY(fit_space(c, mib_s, err));
    note(c->campaign->notes, NOTE_NOTICE, "one target gave %s MiB/s; the space for that is in %s",
         figure_shown(mib_s).text, shown(c->space_path).text);
    return file_replace(c->space_path, c->space_text, strlen(c->space_text), err);
}

scast_status collection_run(struct collection *c, scast_error *err)
{
    struct campaign *campaign = c->campaign;
    TRY(campaign_open_scratch_dir(campaign, err));
    if (c->needs_speed)
        TRY(look_at_speed(c, err));
    for (size_t tried = campaign->journal.collected.tried; campaign->stop_reason == STOP_NONE;
         tried++) {
        double bytes;
        TRY(next_experiment(&bytes, c, tried, err));
        double last_start = c->experiment.jobs[c->experiment.count - 1].start;
        if (!campaign_is_over(campaign, tried, available_experiments(c), last_start)) {
            room_update(campaign);
            campaign->stop_reason =
                room_limit(campaign, (struct run_size){.moved = bytes, .stored = bytes});
        }
        if (campaign->stop_reason != STOP_NONE)
            break;
        struct trace_text text = {0};
        scast_status status = run_one(c, &text, bytes, err);
        trace_text_free(&text);
        TRY(status);
    }
    scratch_dir_close(&campaign->scratch_dir);
    return SCAST_OK;
}

scast_status collection_outcome(const struct collection *collection, scast_error *err)
{
    const struct campaign *c = collection->campaign;
    bool is_empty = c->journal.collected.kept == 0;
    if (c->stop_reason == STOP_SIGNAL)
        return FAIL(err, SCAST_EIO, "interrupted; the same command resumes");
    if (c->failures >= (is_empty ? 1 : MAX_FAILURES_IN_A_ROW))
        return FAIL(err, SCAST_EIO, "%zu experiment%s in a row failed. The last: %s", c->failures,
                    plural(c->failures), collection->cause);
    return is_empty ? FAIL(err, SCAST_EINPUT, "nothing was measured before %s",
                           stop_reason_shown(c->stop_reason))
                    : SCAST_OK;
}

scast_status collection_estimate(struct campaign_estimate *out, struct collection *c,
                                 scast_error *err)
{
    const struct journal *journal = &c->campaign->journal;
    const struct budget *budget = &c->campaign->budget;
    double tried = (double)journal->collected.tried;
    double bytes = 0;
    double seconds = 0;
    for (size_t i = 0; i < ESTIMATE_SAMPLES; i++) {
        double own;
        TRY(next_experiment(&own, c, journal->collected.tried + i, err));
        const struct traced_job *last = &c->experiment.jobs[c->experiment.count - 1];
        bytes += own / ESTIMATE_SAMPLES;
        seconds += (1 + c->campaign->launcher->settle + last->start +
                    experiment_job_bytes(&c->experiment, c->experiment.count - 1) / MIB /
                        ASSUMED_TARGET_MIB_S) /
                   ESTIMATE_SAMPLES;
    }
    seconds = tried > 0 ? journal->seconds / tried : seconds;
    double runs = smaller(smaller(smaller(budget->runs, available_experiments(c)) - tried,
                                  (budget->bytes - journal->bytes) / bytes),
                          (budget->seconds - journal->seconds) / seconds);
    runs = floor(larger(runs, 0));
    *out = (struct campaign_estimate){
        .runs = runs, .bytes = runs * bytes, .seconds = runs * seconds, .is_from_runs = tried > 0};
    return SCAST_OK;
}
