/* Finds the service, and asks how it is. */
#include "cli/commands.h"
#include "report/status_report.h"

static const double PATIENCE = 5; /* seconds */

bool find_service(struct service_address *out, const struct job *job)
{
    const char *named =
        job->arguments.service ? job->arguments.service : variable("STRIPECAST_SERVICE");
    *out = (struct service_address){named ? phrase_of("%s", named) : job->site.service,
                                    job->site.munge_socket};
    return *out->where.text != '\0';
}

scast_status run_status(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct fs_choice unused;
    struct service_address service;
    if (a->file_count > 0)
        return FAIL(err, SCAST_EINVAL, "status takes no file; name the service with --service");
    TRY(load_site(&unused, job, a->directory, err));
    if (!find_service(&service, job))
        return FAIL(
            err, SCAST_EINVAL,
            "name the service with --service, or choose a section of stripecast.conf that has one");
    struct reply reply;
    scast_status status = service_call(&reply, &service, "GET", STATUS_ROUTE, NULL, PATIENCE, err);
    if (status == SCAST_OK)
        report_status(&job->buffer, a->format, reply.body);
    json_decref(reply.body);
    return status;
}
