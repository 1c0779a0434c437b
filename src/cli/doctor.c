/* stripecast doctor: tries every operation on a file system. */
#include "cli/campaign_flags.h"
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/signals.h"
#include "cli/site_flags.h"
#include "report/doctor_report.h"

static struct doctor_flags {
    struct context context;
    struct campaign_request request;
    struct site_request site;
} options;

static struct context *const context = &options.context;

static struct {
    struct campaign_setup setup;
} work;

#define AT(field) offsetof(struct doctor_flags, field)

static scast_status run(scast_error *err)
{
    const struct campaign_request *request = &options.request;
    struct campaign_setup *setup = &work.setup;
    const struct schema *schema;
    TRY(open_live_directory(setup, context, &options.site, err));
    TRY(make_log_schema(&schema, context, err));
    struct doctor_result result = {.targets = &setup->targets};
    struct scratch_dir scratch = {.fs = &setup->fs, .schema = schema, .notes = &context->notes};
    const volatile sig_atomic_t *stop = catch_signals();
    doctor_examine(&result, &scratch, setup->directory, request->launcher, request->probe,
                   size_max(nodes_at_hand(request->nodes), 1), stop);
    report_doctor(&context->output, context->format, &result, &setup->fs, setup->directory);
    TRY(print_buffer(&context->output, err));
    char failed[256] = "";
    for (size_t i = 0; i < result.count; i++)
        if (result.checks[i].state == CHECK_FAILED)
            text_list(failed, sizeof failed, result.checks[i].name);
    if (*stop)
        return FAIL(err, SCAST_EIO, "interrupted");
    return *failed ? FAIL(err, SCAST_EIO, "not everything works: %s", failed) : SCAST_OK;
}

static void release(void)
{
    campaign_setup_free(&work.setup);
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
    .groups = {OPTIONS_FOR_LAUNCH(AT(request)), OPTIONS_FOR_FILE_SYSTEM(AT(site)), COMMON_OPTIONS},
    .run = run,
    .release = release};
