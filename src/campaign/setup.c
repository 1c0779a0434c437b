#include "campaign/setup.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include "advise/origin.h"
#include "base/units.h"

enum { USUAL_PPN = 16 };

scast_status campaign_open(struct campaign *c, const char *path, scast_error *err)
{
    struct campaign_request *request = c->request;
    if (!request->nodes)
        request->nodes = environment_count("SLURM_JOB_NUM_NODES");
    c->epoch = clock_steady();
    c->budget = budget_requested(request);
    c->launcher = &request->launcher;
    c->fs = ARENA_NEW(&c->arena, struct filesystem, 1);
    TRY_MEMORY(c->fs, err);
    TRY(site_open(&c->site, &request->site, path, err));
    TRY(site_check_trust(&c->site, err));
    return fs_open(c->fs, c->directory, path, site_fs_choice(&c->site), err);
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

static size_t usual_ppn(void)
{
    size_t cores = environment_count("SLURM_CPUS_ON_NODE");
    return size_min(cores ? cores : (size_t)larger((double)sysconf(_SC_NPROCESSORS_ONLN), 1),
                    USUAL_PPN);
}

/* The pool and stripe size of the layout's component for `large_files` are measured. */
static scast_status find_resources(struct campaign *c, const struct component *large_files,
                                   scast_error *err)
{
    const struct campaign_request *request = c->request;
    struct resources *out = &c->resources;
    scast_error why;
    if (fs_targets(&c->targets, c->fs, c->directory, large_files->pool, &why) != SCAST_OK)
        note(c->notes, request->targets ? NOTE_NOTICE : NOTE_WARNING, "%s", why.text);
    size_t usable = usable_targets(&c->targets);
    if (usable < c->targets.count)
        note(c->notes, NOTE_WARNING,
             "only %zu of %zu targets can take new files; doctor names the others", usable,
             c->targets.count);
    if (usable == 0 && c->targets.count > 0)
        return FAIL(err, SCAST_EINPUT, "there is no target to measure");
    *out = (struct resources){.nodes = request->nodes,
                              .ppn = request->ppn,
                              .targets = request->targets ? request->targets : usable,
                              .max_count = c->site.section.max_count,
                              .counts = request->counts.length ? request->counts.counts : NULL,
                              .count_count = request->counts.length,
                              .stripe_size = request->stripe_size,
                              .usual_stripe_size = large_files->striping.stripe_size};
    if (!out->usual_stripe_size && c->fs->resource == RESOURCE_TARGETS)
        out->usual_stripe_size = (uint64_t)MIB;
    if (!out->nodes && (!request->space || request->is_check)) {
        out->nodes = 1;
        note(c->notes, NOTE_WARNING,
             "it runs on one node only, so nothing is learned about more, or about reading; see "
             "--nodes");
    }
    if (!out->ppn && !request->space && !request->is_check)
        out->ppn = usual_ppn();
    return SCAST_OK;
}

static scast_status check_free_space(const struct campaign *c, scast_error *err)
{
    struct statvfs info;
    if (statvfs(c->directory, &info) == 0 && info.f_blocks > 0)
        return SCAST_OK;
    if (is_known(c->request->min_free))
        return FAIL(err, SCAST_EINPUT,
                    "the file system does not tell its free space, so --min-free cannot be kept");
    note(c->notes, NOTE_NOTICE, "the file system does not tell its free space, so none is kept");
    return SCAST_OK;
}

scast_status campaign_prepare(struct campaign *c, scast_error *err)
{
    struct found_layout now;
    if (c->request->is_placed && !c->fs->can_create)
        return FAIL(err, SCAST_EINPUT, "%s cannot place a file on chosen targets",
                    c->fs->driver->title);
    TRY(check_free_space(c, err));
    TRY(fs_read(&now, c->fs, c->directory, true, err));
    TRY(find_resources(c, last_component(&now.layout), err));
    platform_here(&c->platform, c->fs, last_component(&now.layout)->pool, &c->site,
                  c->request->is_placed);
    scast_status status = launcher_find(c->launcher, &c->arena, err);
    if (status != SCAST_EINPUT || !c->request->is_dry)
        return status;
    note(c->notes, NOTE_WARNING, "%s", err->text); /* a dry run needs no launcher or probe */
    return SCAST_OK;
}
