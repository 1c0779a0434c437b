/* stripecast status: the service's leases and targets. */
#include "cli/commands.h"
#include "cli/site_flags.h"
#include "lease/job_lease.h"
#include "report/status_report.h"

static struct status_flags {
    struct context context;
    struct site_request site;
    const char *directory;
} options;

static struct context *const context = &options.context;

static const double WAIT_SECONDS = 5;

#define AT(field) offsetof(struct status_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_DIR(AT(directory)), OPTION_SERVICE(AT(site.service)), {0}};

static scast_status run(scast_error *err)
{
    if (context->line.operand_count > 0)
        return FAIL(err, SCAST_EINVAL, "status takes no file; name the service with --service");
    struct site site;
    TRY(site_open(&site, &options.site, options.directory, err));
    TRY(site_check_trust(&site, err));
    struct service_address service = service_of_site(&site);
    if (!*service.where.text)
        return FAIL(
            err, SCAST_EINVAL,
            "name the service with --service, or choose a section of stripecast.conf that has one");
    struct reply reply;
    scast_status status =
        service_call(&reply, &service, "GET", STATUS_ROUTE, NULL, WAIT_SECONDS, NULL, err);
    if (status == SCAST_OK)
        report_status(&context->output, context->format, reply.body);
    json_decref(reply.body);
    return status;
}

const struct command STATUS_COMMAND = {
    .name = "status",
    .usage = "[OPTION...]",
    .summary = "Show the service's leases and targets",
    .details = "You see your own leases; root and the service's user see all.",
    .examples = "  stripecast status\n"
                "  stripecast status --service /run/stripecast/socket --format json\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               COMMON_OPTIONS},
    .run = run};
