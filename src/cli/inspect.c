/* stripecast inspect: a job's access patterns, from its Darshan log. */
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "report/inspect_report.h"

static struct inspect_flags {
    struct context context;
    struct job_flags flags;
    const char *encoding;
} options = {.flags = JOB_FLAGS_INIT};

static struct context *const context = &options.context;

static struct {
    struct job_profile profile;
} work;

#define AT(field) offsetof(struct inspect_flags, field)

static const struct option_row OWN_OPTIONS[] = {OPTION_ENCODING(AT(encoding)), {0}};

static scast_status run(scast_error *err)
{
    const struct schema *schema;
    if (context->line.operand_count != 1)
        return FAIL(err, SCAST_EINVAL,
                    "name one Darshan log, or the folder of one job; audit takes many");
    TRY(load_log(&work.profile, context, context->line.operands[0], &options.flags,
                 options.encoding, err));
    TRY(make_log_schema(&schema, context, err));
    report_inspect(&context->output, context->format, &work.profile, schema);
    return SCAST_OK;
}

static void release(void)
{
    profile_free(&work.profile);
}

const struct command INSPECT_COMMAND = {
    .name = "inspect",
    .usage = "LOG|FOLDER [OPTION...]",
    .summary = "Show a job's access patterns, from its Darshan log",
    .details = "Files that behave alike form a group, with its features, layout and speed. A job "
               "with a log for each process is named by its folder. Most logs do not show the "
               "nodes; give them with --nodes, --ppn or --sacct.",
    .examples = "  stripecast inspect job.darshan\n"
                "  stripecast inspect job.darshan --ppn 64 --format json\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_LOG(AT(flags)),
               {.title = "Options", .rows = OWN_OPTIONS},
               COMMON_OPTIONS},
    .run = run,
    .release = release};
