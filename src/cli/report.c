/* stripecast report: a page that shows whether a model is worth trusting. */
#include <stripecast/stripecast.h>

#include "cli/commands.h"
#include "cli/study_flags.h"
#include "report/study_report.h"

static struct report_flags {
    struct context context;
    struct study_flags flags;
    const char *output;
} options;

static struct context *const context = &options.context;

#define AT(field) offsetof(struct report_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "PAGE.html", "the file to write"), {0}};

static scast_status run(scast_error *err)
{
    if (!options.output)
        return FAIL(err, SCAST_EINVAL, "name the page to write with -o PAGE.html");
    TRY(check_output(context, options.output, OUTPUT_PAGE, "-o", NULL, err));
    struct study *study;
    TRY(open_study(&study, context, &options.flags, err));
    context->logs_stages = true;
    TRY(study_run_parts(study, study_possible_parts(study->set), err));

    struct buffer html = {0};
    report_site_page(&html, study, operands_shown(context).text, scast_version());
    TRY(save_buffer(&html, options.output, err));
    if (context->format != FORMAT_TEXT) {
        report_study(&context->output, context->format, study,
                     study->options.parts | 1U << PART_SCORECARD);
        return SCAST_OK;
    }
    buffer_add(&context->output, "Wrote %s\n\n", shown(options.output).text);
    report_verdict(&context->output, study);
    return SCAST_OK;
}

const struct command REPORT_COMMAND = {
    .name = "report",
    .usage = "FILE... -o PAGE.html [OPTION...]",
    .summary = "Write a page that shows whether a model is worth trusting",
    .details = "It has the verdict, the scorecard, the test on larger jobs, the default to set, "
               "and the whole study as charts. The "
               "page is one file that loads nothing, so it can be mailed.",
    .examples = "  stripecast report runs.csv -o site.html --current 4\n"
                "  stripecast report runs.csv -o site.html --current 4M=1,64M=4,16\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_STUDY(AT(flags)),
               COMMON_OPTIONS},
    .run = run,
    .release = close_study};
