#include "campaign/setup.h"

#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "advise/origin.h"
#include "base/clock.h"
#include "base/units.h"

enum { USUAL_PPN = 16, FULL_REPEATS = 3, USUAL_REPEATS = 10, CHECK_REPEATS = 2 };

scast_status campaign_setup_open(struct campaign_setup *setup, const struct site_request *site,
                                 const char *path, scast_error *err)
{
    setup->started = clock_steady();
    TRY(site_open(&setup->site, site, path, err));
    TRY(site_check_trust(&setup->site, err));
    return fs_open(&setup->fs, setup->directory, path, site_fs_choice(&setup->site), err);
}

void campaign_setup_free(struct campaign_setup *setup)
{
    fs_forget(&setup->fs);
    free(setup->targets.list);
}

static double limit_of(double given)
{
    return given > 0 ? given : HUGE_VAL;
}

struct budget budget_requested(const struct campaign_request *request)
{
    return (struct budget){.runs = limit_of((double)request->max_runs),
                           .seconds = limit_of(request->seconds),
                           .bytes = limit_of((double)request->max_bytes)};
}

size_t nodes_at_hand(size_t given)
{
    return given ? given : environment_count("SLURM_JOB_NUM_NODES");
}

static size_t usual_ppn(void)
{
    size_t cores = environment_count("SLURM_CPUS_ON_NODE");
    return size_min(cores ? cores : (size_t)larger((double)sysconf(_SC_NPROCESSORS_ONLN), 1),
                    USUAL_PPN);
}

/* `large_files` is the component of the directory's layout whose pool and stripe size are measured.
 */
static scast_status find_resources(struct campaign_setup *setup,
                                   const struct component *large_files,
                                   const struct campaign_request *request,
                                   const struct notes *notes, scast_error *err)
{
    struct resources *out = &setup->resources;
    scast_error why;
    if (fs_targets(&setup->targets, &setup->fs, setup->directory, large_files->pool, &why) !=
        SCAST_OK)
        note(notes, request->targets ? NOTE_NOTICE : NOTE_WARNING, "%s", why.text);
    size_t usable = usable_targets(&setup->targets);
    if (usable < setup->targets.count)
        note(notes, NOTE_WARNING,
             "only %zu of %zu targets can take new files; doctor names the others", usable,
             setup->targets.count);
    if (usable == 0 && setup->targets.count > 0)
        return FAIL(err, SCAST_EINPUT, "there is no target to measure");
    *out = (struct resources){.nodes = nodes_at_hand(request->nodes),
                              .ppn = request->ppn,
                              .targets = request->targets ? request->targets : usable,
                              .max_count = setup->site.section.max_count,
                              .counts = request->counts.length ? request->counts.counts : NULL,
                              .count_count = request->counts.length,
                              .stripe_size = request->stripe_size,
                              .usual_stripe_size = large_files->striping.stripe_size};
    if (!out->usual_stripe_size && setup->fs.resource == RESOURCE_TARGETS)
        out->usual_stripe_size = (uint64_t)MIB;
    if (!out->nodes && (!request->space || request->is_check)) {
        out->nodes = 1;
        note(notes, NOTE_WARNING,
             "it runs on one node only, so nothing is learned about more, or about reading; see "
             "--nodes");
    }
    if (!out->ppn && !request->space && !request->is_check)
        out->ppn = usual_ppn();
    return SCAST_OK;
}

static scast_status check_free_space(const char *directory, double min_free,
                                     const struct notes *notes, scast_error *err)
{
    struct statvfs facts;
    if (statvfs(directory, &facts) == 0 && facts.f_blocks > 0)
        return SCAST_OK;
    if (is_known(min_free))
        return FAIL(err, SCAST_EINPUT,
                    "the file system does not tell its free space, so --min-free cannot be kept");
    note(notes, NOTE_NOTICE, "the file system does not tell its free space, so none is kept");
    return SCAST_OK;
}

scast_status campaign_prepare(struct campaign *out, struct campaign_setup *setup,
                              struct arena *arena, const struct campaign_request *request,
                              uint64_t seed, const struct notes *notes, scast_error *err)
{
    struct filesystem *fs = &setup->fs;
    struct found_layout now;
    if (request->is_placed && !fs->can_create)
        return FAIL(err, SCAST_EINPUT, "%s cannot place a file on chosen targets",
                    fs->driver->title);
    TRY(check_free_space(setup->directory, request->min_free, notes, err));
    TRY(fs_read(&now, fs, setup->directory, true, err));
    TRY(find_resources(setup, last_component(&now.layout), request, notes, err));
    platform_here(&setup->platform, fs, last_component(&now.layout)->pool, &setup->site,
                  request->is_placed);
    setup->launcher = request->timing;
    scast_status status =
        launcher_find(&setup->launcher, arena, request->launcher, request->probe, err);
    if (status != SCAST_OK && (!request->is_dry || status != SCAST_EINPUT))
        return status;
    if (status != SCAST_OK)
        note(notes, NOTE_WARNING, "%s", err->text);

    size_t repeats = request->is_check  ? CHECK_REPEATS
                     : request->is_full ? FULL_REPEATS
                                        : USUAL_REPEATS;
    out->fs = fs;
    out->directory = setup->directory;
    out->launcher = &setup->launcher;
    out->targets = &setup->targets;
    out->options = (struct campaign_options){
        .plan = {.tolerance = request->tolerance,
                 .seed = seed,
                 .is_full = request->is_full || request->is_check,
                 .repeats = request->repeats ? request->repeats : repeats},
        .budget = budget_requested(request),
        .min_free = request->min_free,
        .is_placed = request->is_placed,
        .scans = !request->no_scan && !request->is_check && fs->can_create &&
                 fs->resource == RESOURCE_TARGETS,
        .has_reference = !request->is_check,
        .notes = notes};
    return SCAST_OK;
}
