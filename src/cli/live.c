/* Gets ready to run the probe on a live file system. */
#include <sys/statvfs.h>
#include <unistd.h>

#include "advise/prescription.h"
#include "base/clock.h"
#include "base/units.h"
#include "cli/commands.h"

enum { USUAL_PPN = 16, FULL_REPEATS = 3, MAX_REPEATS = 10, CHECK_REPEATS = 2 };

scast_status open_live_directory(struct campaign_setup **out, struct job *job, scast_error *err)
{
    *out = ARENA_NEW(&job->arena, struct campaign_setup, 1);
    if (!*out)
        return FAIL_MEMORY(err);
    (*out)->started = clock_steady();
    const struct arguments *a = &job->arguments;
    if (a->file_count != 1)
        return FAIL(err, SCAST_EINVAL, "name one directory on the file system");
    struct fs_choice choice;
    TRY(load_site(&choice, job, a->files[0], err));
    return fs_open(&job->place.fs, job->place.directory, a->files[0], choice, err);
}

size_t nodes_at_hand(const struct arguments *a)
{
    double nodes;
    const char *slurm = variable("SLURM_JOB_NUM_NODES");
    return a->nodes || !slurm || !whole_parse(&nodes, slurm, 1, 1e9) ? a->nodes : (size_t)nodes;
}

static size_t usual_ppn(void)
{
    double cores;
    const char *slurm = variable("SLURM_CPUS_ON_NODE");
    if (!slurm || !whole_parse(&cores, slurm, 1, 1e9))
        cores = larger((double)sysconf(_SC_NPROCESSORS_ONLN), 1);
    return size_min((size_t)cores, USUAL_PPN);
}

static scast_status find_means(struct resources *out, struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct place *place = &job->place;
    TRY(fs_read(&place->now, &place->fs, place->directory, true, err));
    scast_error why;
    if (fs_targets(&job->targets, &place->fs, place->directory, place->now.pool, &why) != SCAST_OK)
        note(&job->notes, a->table.all_targets ? NOTE_NOTICE : NOTE_WARNING, "%s", why.text);
    size_t usable = usable_targets(&job->targets);
    if (usable < job->targets.count)
        note(&job->notes, NOTE_WARNING,
             "only %zu of %zu targets can take new files; doctor names the others", usable,
             job->targets.count);
    if (usable == 0 && job->targets.count > 0)
        return FAIL(err, SCAST_EINPUT, "there is no target to measure");
    *out = (struct resources){nodes_at_hand(a),
                              a->ppn,
                              a->table.all_targets ? a->table.all_targets : usable,
                              job->site.max_count,
                              a->count_count ? a->counts : NULL,
                              a->count_count,
                              a->stripe_size,
                              place->now.striping.stripe_size};
    if (!out->usual_stripe_size && place->fs.resource == RESOURCE_TARGETS)
        out->usual_stripe_size = (uint64_t)MIB;
    if (!out->nodes && (!a->space || a->check)) {
        out->nodes = 1;
        note(&job->notes, NOTE_WARNING,
             "it runs on one node only, so nothing is learned about more, or about reading; see "
             "--nodes");
    }
    if (!out->ppn && !a->space && !a->check)
        out->ppn = usual_ppn();
    return SCAST_OK;
}

static scast_status check_free_space(const struct job *job, scast_error *err)
{
    struct statvfs facts;
    if (statvfs(job->place.directory, &facts) == 0 && facts.f_blocks > 0)
        return SCAST_OK;
    if (is_known(job->arguments.min_free))
        return FAIL(err, SCAST_EINPUT,
                    "the file system does not tell its free space, so --min-free cannot be kept");
    note(&job->notes, NOTE_NOTICE, "the file system does not tell its free space, so none is kept");
    return SCAST_OK;
}

scast_status prepare_campaign(struct campaign_setup *p, struct job *job, bool is_placed,
                              scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct place *place = &job->place;
    if (is_placed && !place->fs.can_create)
        return FAIL(err, SCAST_EINPUT, "%s cannot place a file on chosen targets",
                    place->fs.driver->title);
    TRY(check_free_space(job, err));
    TRY(find_means(&p->resources, job, err));
    platform_of_place(&p->platform, &place->fs, place->now.pool, &job->site, a->filesystem,
                      is_placed);
    p->launcher = (struct launcher){.deadline = a->deadline,
                                    .settle = a->settle,
                                    .patience = a->patience,
                                    .is_direct = a->direct,
                                    .verifies = a->verify};
    scast_status status = launcher_find(&p->launcher, &job->arena, a->launcher, a->probe, err);
    if (status != SCAST_OK && (!a->dry_run || status != SCAST_EINPUT))
        return status;
    if (status != SCAST_OK)
        note(&job->notes, NOTE_WARNING, "%s", err->text);

    size_t repeats = a->check ? CHECK_REPEATS : a->full ? FULL_REPEATS : MAX_REPEATS;
    struct campaign_options options = {.plan = {a->training.tolerance, a->training.seed,
                                                a->full || a->check,
                                                a->cell_repeats ? a->cell_repeats : repeats},
                                       .budget = budget_of_flags(a),
                                       .least_free = a->min_free,
                                       .is_placed = is_placed,
                                       .scans = !a->no_scan && !a->check && place->fs.can_create &&
                                                place->fs.resource == RESOURCE_TARGETS,
                                       .has_reference = !a->check,
                                       .stop = catch_signals(),
                                       .notes = &job->notes,
                                       .context = job};
    job->campaign =
        (struct campaign){&place->fs, place->directory, &p->launcher, &job->targets, options};
    return SCAST_OK;
}
