/* stripecast describe: what a stored model or forecaster is. */
#include "advise/advisors.h"
#include "cli/commands.h"
#include "cli/site_flags.h"
#include "report/forecast_report.h"
#include "report/model_report.h"

static struct describe_flags {
    struct context context;
    struct site_request site;
    const char *directory;
} options;

static struct context *const context = &options.context;

static struct {
    struct advisors advisors;
    struct forecaster *forecaster;
} work;

#define AT(field) offsetof(struct describe_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_MODEL(AT(site.model)), OPTION_DIR(AT(directory)), {0}};

static scast_status run(scast_error *err)
{
    const char **model = &options.site.model;
    if (context->line.operand_count > (*model ? 0 : 1))
        return FAIL(err, SCAST_EINVAL, "name one model only");
    if (context->line.operand_count == 1)
        *model = context->line.operands[0];
    if (*model && container_is_at(*model, TAG_FORECAST)) {
        TRY(forecaster_load(&work.forecaster, *model, err));
        report_forecaster(&context->output, context->format, work.forecaster, NULL);
        return SCAST_OK;
    }
    TRY(advisors_load(&work.advisors, &options.site, options.directory, NULL, ONE_MODEL, err));
    report_model(&context->output, context->format, work.advisors.list->model);
    return SCAST_OK;
}

static void release(void)
{
    advisors_free(&work.advisors);
    forecaster_free(work.forecaster);
}

const struct command DESCRIBE_COMMAND = {
    .name = "describe",
    .usage = "[MODEL] [OPTION...]",
    .summary = "Show where a model came from and how good it is",
    .details = "It also proves that the file is whole.",
    .examples = "  stripecast describe site.model\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release,
};
