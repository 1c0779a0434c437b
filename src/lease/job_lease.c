#include "lease/job_lease.h"

#include <string.h>
#include <unistd.h>

struct service_address service_of_site(const struct site *site)
{
    return (struct service_address){.where = site_service(site),
                                    .munge_socket = site->section.munge_socket};
}

static scast_status accept_grant(const struct grant *grant, struct job_plan *plan, scast_error *err)
{
    struct platform *platform = ARENA_NEW(plan->arena, struct platform, 1);
    TRY_MEMORY(platform, err);
    memcpy(platform->origin, grant->origin, sizeof platform->origin);
    bool is_checked = plan->advisors.count > 0 &&
                      memcmp(grant->origin, plan->advisors.list->model->platform.origin,
                             sizeof grant->origin) == 0;
    if (!is_checked)
        TRY(job_plan_check_origin(plan, platform, err));
    return job_plan_accept(plan, grant->striping, err);
}

scast_status job_lease_decide(struct job_lease *lease, struct job_plan *plan, scast_error *err)
{
    lease->service = service_of_site(&plan->site);
    if (!*lease->service.where.text)
        return job_plan_decide(plan, err);
    bool has_model =
        site_named_model(plan->site.request) || access(plan->site.section.model, R_OK) == 0;
    TRY(has_model ? job_plan_decide(plan, err) : job_plan_describe(plan, err));

    bool is_kept = has_model && !plan->advice;
    struct lease_request request = {.question = plan->question,
                                    .directory = plan->directory.path,
                                    .pool = job_plan_component(plan)->pool,
                                    .job = environment("SLURM_JOB_ID"),
                                    .io_share =
                                        lease->io_share > 0 ? lease->io_share : plan->io_share,
                                    .is_placed = lease->is_placed,
                                    .is_forced = plan->guards.is_forced || is_kept};
    if (is_kept) { /* against the model's advice, so the service only books it */
        request.question.counts = &plan->layout.striping.count;
        request.question.count_count = 1;
    }
    bool is_refused;
    scast_status status = lease_take(&lease->grant, &is_refused, plan->arena, &lease->service,
                                     &request, lease->seconds, &lease->failure);
    if (status == SCAST_OK)
        return accept_grant(&lease->grant, plan, err);
    lease->grant = (struct grant){0};
    lease->has_failed = true;
    return is_refused || !has_model ? FAIL(err, status, "%s", lease->failure.text) : SCAST_OK;
}

static void join_path(char path[PATH_MAX], const struct directory *directory, const char *name)
{
    path[0] = '\0';
    text_append(path, PATH_MAX, "%s/%s", directory->path, name);
}

scast_status check_placeable(const struct directory *directory, const char *name, scast_error *err)
{
    char path[PATH_MAX];
    join_path(path, directory, name);
    if (access(path, F_OK) == 0)
        return FAIL(err, SCAST_EINPUT, "it exists");
    return directory->fs.can_place ? SCAST_OK : FAIL(err, SCAST_EINPUT, "this file system cannot");
}

scast_status job_lease_place_file(const char **targets, const struct job_lease *lease,
                                  struct job_plan *plan, const char *name, scast_error *err)
{
    const struct grant *grant = &lease->grant;
    struct filesystem *fs = &plan->directory.fs;
    TRY(check_placeable(&plan->directory, name, err));
    if (!grant->targets)
        return FAIL(err, SCAST_EINPUT, "only the service names targets");
    if (!(*targets = targets_list(plan->arena, grant->targets, grant->striping.count)))
        return FAIL_MEMORY(err);
    /* The whole file gets what the directory gives to most of it, the pool included. */
    const struct component *bulk = job_plan_component(plan);
    struct layout layout = plain_layout((struct striping){
        grant->striping.count, bulk->kind == COMPONENT_ON_MDT ? 0 : bulk->striping.stripe_size});
    memcpy(layout.components->pool, bulk->pool, POOL_NAME_SIZE);
    char path[PATH_MAX];
    join_path(path, &plan->directory, name);
    return fs->driver->create(fs, path, &layout, *targets, err);
}
