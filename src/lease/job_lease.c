#include "lease/job_lease.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "advise/decide.h"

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
    if (!is_checked && grant->basis != BASIS_RULE)
        TRY(job_plan_check_origin(plan, platform, err));
    if (*grant->kept_because.text || plan->is_kept_for_log) {
        job_plan_keep(plan, plan->is_kept_for_log ? plan->kept_because : grant->kept_because);
        return SCAST_OK;
    }
    return job_plan_accept(plan, grant->striping, err);
}

static struct lease_request request_for(const struct job_lease *lease, const struct job_plan *plan)
{
    return (struct lease_request){.question = plan->question,
                                  .directory = plan->directory.path,
                                  .pool = job_plan_component(plan)->pool,
                                  .job = environment("SLURM_JOB_ID"),
                                  .io_share =
                                      lease->io_share > 0 ? lease->io_share : plan->io_share,
                                  .last_count = lease->io_share > 0 ? 0 : plan->last_count,
                                  .last_mib_s = plan->last_mib_s};
}

/* A file must not leave its pool even if the service ignores what it may choose among. */
static bool are_targets_allowed(const struct grant *grant, const struct lease_request *request)
{
    size_t allowed = 0;
    for (size_t i = 0; i < grant->striping.count; i++) {
        size_t k = 0;
        while (k < request->among_count && request->among[k] != grant->targets[i])
            k++;
        allowed += !request->among || k < request->among_count;
    }
    return request->is_placed && allowed == grant->striping.count;
}

/* A job that is too large for any count that the site allows loads the targets all the same. */
static scast_status decide_or_keep(struct job_plan *plan, scast_error *err)
{
    scast_status status = job_plan_decide(plan, err);
    scast_error why;
    if (status != SCAST_EINPUT || !plan->question.current.count ||
        policy_check_job(&plan->question, &plan->site.section, plan->advisors.list->model, &why) ==
            SCAST_OK)
        return status;
    job_plan_keep(plan, phrase_of("%s", why.text));
    return SCAST_OK;
}

scast_status job_lease_decide(struct job_lease *lease, struct job_plan *plan, scast_error *err)
{
    lease->service = service_of_site(&plan->site);
    if (!*lease->service.where.text)
        return job_plan_decide(plan, err);
    bool has_model =
        site_named_model(plan->site.request) || access(plan->site.section.model, R_OK) == 0;
    TRY(has_model ? decide_or_keep(plan, err) : job_plan_describe(plan, err));

    bool is_kept = has_model && !plan->advice && !*plan->kept_because.text;
    struct lease_request request = request_for(lease, plan);
    request.keeps = plan->is_kept_for_log;
    request.is_forced = plan->guards.is_forced || is_kept;
    placed_files_request(&request, lease->placed, plan);
    if (is_kept) { /* against the model's advice, so the service only books it */
        request.question.counts = &plan->layout.striping.count;
        request.question.count_count = 1;
    }
    struct refusal refusal;
    scast_status status = lease_take(&lease->grant, &refusal, plan->arena, &lease->service,
                                     &request, lease->seconds, &lease->failure);
    if (status == SCAST_OK) {
        if (lease->grant.targets && !are_targets_allowed(&lease->grant, &request))
            lease->grant.targets = NULL;
        return accept_grant(&lease->grant, plan, err);
    }
    lease->grant = (struct grant){0};
    lease->has_failed = true;
    lease->follows_siblings = !refusal.is_final && refusal.striping.count > 0;
    if (lease->follows_siblings)
        return job_plan_accept(plan, refusal.striping, err);
    if (refusal.is_final || (!has_model && *plan->site.section.model))
        return FAIL(err, status, "%s", lease->failure.text);
    if (has_model)
        return SCAST_OK;
    status = job_plan_decide(plan, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s; ", lease->failure.text);
    return status;
}

static struct booking booking_of(const struct job_plan *plan, const struct placed_files *files)
{
    struct booking booking = {.asked = plan->layout.striping};
    uint32_t count = job_plan_component(plan)->striping.count;
    if (files->created && files->has_own_layout)
        count = files->is_read ? files->got.layout.components->striping.count : booking.asked.count;
    /* Files that lie on the MDT count as the least that can be booked. */
    booking.count = count == EVERY_TARGET ? booking.asked.count : (uint32_t)size_max(count, 1);
    if (booking.count == EVERY_TARGET) /* their number is not known, so there is nothing to book */
        booking.count = 0;
    const struct found_layout *got = &files->got;
    if (files->total == 1 && files->is_read && got->target_count == booking.count &&
        !got->layout.components->is_buddy_mirrored)
        booking.targets =
            arena_copy(plan->arena, got->targets, booking.count, sizeof *got->targets);
    return booking;
}

static bool add_booking(struct held_lease *held, const struct lease_request *request)
{
    char *text = request_text(request);
    bool is_added = text && held->booking_count < MAX_BOOKINGS &&
                    text_copy(held->bookings[held->booking_count], MAX_REQUEST_BYTES, text);
    held->booking_count += is_added;
    free(text);
    return is_added;
}

void job_lease_book(struct held_lease *held, const struct job_lease *lease,
                    const struct job_plan *plan, const struct placed_files *files)
{
    const struct grant *grant = &lease->grant;
    struct lease_request request = request_for(lease, plan);
    request.booking =
        files ? booking_of(plan, files)
              : (struct booking){grant->striping, grant->striping.count, grant->targets};
    if (!*lease->service.where.text || !request.booking.count || add_booking(held, &request))
        return;
    request.booking.targets = NULL; /* the list was too long for a request */
    (void)add_booking(held, &request);
}
