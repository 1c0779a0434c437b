/* stripecast doctor: tries every operation on a file system. */
#include "cli/campaign_flags.h"
#include "cli/commands.h"
#include "cli/site_flags.h"
#include "report/doctor_report.h"

static struct doctor_flags {
    struct context context;
    struct campaign_request request;
} options;

static struct context *const context = &options.context;

static struct campaign campaign;

#define AT(field) offsetof(struct doctor_flags, field)

static scast_status run(scast_error *err)
{
    TRY(open_campaign(&campaign, &options.request, context, err));
    catch_signals(&campaign);
    struct doctor_result result;
    doctor_examine(&result, &campaign);
    report_doctor(&context->output, context->format, &result, &campaign);
    TRY(print_buffer(&context->output, err));
    char failed[256] = "";
    for (size_t i = 0; i < result.count; i++)
        if (result.checks[i].state == CHECK_FAILED)
            text_list(failed, sizeof failed, result.checks[i].name);
    if (*campaign.stop)
        return FAIL(err, SCAST_EIO, "interrupted");
    return *failed ? FAIL(err, SCAST_EIO, "not everything works: %s", failed) : SCAST_OK;
}

static void release(void)
{
    campaign_free(&campaign);
}

const struct command DOCTOR_COMMAND = {
    .name = "doctor",
    .usage = "DIR [OPTION...]",
    .summary = "Try every operation on a file system, and say what works",
    .details =
        "It works in a folder of its own in DIR, which it removes. Run it first, and attach its "
        "output to a bug report.",
    .examples = "  stripecast doctor /scratch/me\n"
                "  stripecast doctor /scratch/me --nodes 2 --launcher srun --format json\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_LAUNCH(AT(request)), OPTIONS_FOR_FILE_SYSTEM(AT(request.site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};
