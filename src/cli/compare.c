/* stripecast compare: what changed and whether it helped, from the logs before and after. */
#include "advise/advisors.h"
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/site_flags.h"
#include "report/compare_report.h"

static struct compare_flags {
    struct context context;
    struct job_flags flags;
    struct site_request site;
    const char *encoding;
    double noise; /* 0 if not given */
} options = {.flags = JOB_FLAGS_INIT};

static struct context *const context = &options.context;

static struct {
    struct advisors advisors;
    struct run_set sides[2];
} work;

#define AT(field) offsetof(struct compare_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_MODEL(AT(site.model)),
    OPTION("noise", "SHARE", option_share, AT(noise), "by which runs vary, such as 0.1", .min = 1),
    OPTION_ENCODING(AT(encoding)),
    {0}};

static struct noise_hints noise_hints(void)
{
    const struct job_profile *first = work.sides[0].runs;
    const struct advisor *advisor =
        first->group_count > 0 ? advisor_for(&work.advisors, first->groups->directory) : NULL;
    return (struct noise_hints){.from_flag = options.noise,
                                .from_model = advisor ? model_repeat_spread(advisor->model) : 0};
}

static scast_status run(scast_error *err)
{
    if (context->line.operand_count != 2)
        return FAIL(err, SCAST_EINVAL,
                    "name the log before and the log after, or a folder of repeats for each");
    const struct schema *schema;
    struct node_hints hints;
    struct comparison comparison;
    TRY(make_log_schema(&schema, context, err));
    TRY(advisors_load(&work.advisors, &options.site, NULL, &options.flags.job, ANY_MODELS, err));
    TRY(load_node_hints(&hints, context, &options.flags, options.encoding, err));
    for (size_t when = 0; when < COUNT_OF(work.sides); when++)
        TRY(load_runs(&work.sides[when], context, context->line.operands[when], &options.flags,
                      &hints, err));
    TRY(compare_runs(&comparison, &context->arena, work.sides, noise_hints(), err));
    report_comparison(&context->output, context->format, &comparison, schema);
    return SCAST_OK;
}

static void release(void)
{
    advisors_free(&work.advisors);
    for (size_t when = 0; when < COUNT_OF(work.sides); when++)
        for (size_t i = 0; i < work.sides[when].count; i++)
            profile_free(&work.sides[when].runs[i]);
}

const struct command COMPARE_COMMAND = {
    .name = "compare",
    .usage = "BEFORE AFTER [OPTION...]",
    .summary = "Tell from two logs what changed, and whether it helped",
    .details = "It names the causes of slow I/O that went away, stayed or are new. A gain counts "
               "only if it is larger than the noise between runs. That comes from "
               "--noise, from folders of repeated runs, or from the model; else 25% is assumed.",
    .examples = "  stripecast compare before.darshan after.darshan -m site.model\n"
                "  stripecast compare logs-before/ logs-after/\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_LOG(AT(flags)),
               {.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};
