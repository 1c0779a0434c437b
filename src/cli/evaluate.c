/* stripecast evaluate: scores models on patterns that they have not seen. */
#include <string.h>

#include "cli/commands.h"
#include "cli/study_flags.h"
#include "report/study_report.h"

static struct evaluate_flags {
    struct context context;
    struct study_flags flags;
    unsigned parts; /* none, if --study was not given */
    const char *test;
} options;

static struct context *const context = &options.context;

static struct transfer_study transfer;

static scast_status option_parts(void *field, const struct option_row *row, const char *text,
                                 scast_error *err)
{
    (void)row;
    do {
        struct phrase name = text_next_item(&text);
        unsigned bits = text_same_but_for_case(name.text, "all") ? ALL_PARTS | 1U << PART_SCORECARD
                        : text_same_but_for_case(name.text, "paper")
                            ? PAPER_PARTS | 1U << PART_SCORECARD
                            : 0;
        for (unsigned part = 0; part <= PART_SCORECARD; part++)
            if (strcmp(folded(name.text).text, folded(part_name((enum study_part)part)).text) == 0)
                bits = 1U << part;
        if (!bits)
            return FAIL(err, SCAST_EINVAL, "'%s' is not all, paper, or the name of a part",
                        shown(name.text).text);
        *(unsigned *)field |= bits;
    } while (*text);
    return SCAST_OK;
}

#define AT(field) offsetof(struct evaluate_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION("algorithm", "LIST", option_algorithms, AT(flags.learning),
           "of curve, rf, et, gb, knn (default all)", .max = ALGORITHM_COUNT),
    OPTION("protocol", "held-out|paper", option_choice, AT(flags.protocol),
           "the paper's tests on patterns that it saw"),
    OPTION("study", "all|paper|LIST", option_parts, AT(parts),
           "the parts to show (default scorecard, extrapolation)"),
    OPTION("test", "FILE", option_input, AT(test), "a second table, of runs or of patterns"),
    {0}};

/* A plain CSV is the scorecard alone, so that it is one table. A flag brings the part that it is
 * for. */
static unsigned parts_to_show(void)
{
    unsigned parts = options.parts ? options.parts : 1U << PART_SCORECARD;
    bool is_usual = !options.parts && options.flags.protocol == PROTOCOL_HELD_OUT;
    if (options.flags.cut.up_to > 0 || (is_usual && context->format != FORMAT_CSV))
        parts |= 1U << PART_EXTRAPOLATION;
    return options.flags.logs ? parts | 1U << PART_DEFAULTS : parts;
}

static scast_status run(scast_error *err)
{
    if (options.test && (options.parts || options.flags.protocol == PROTOCOL_PAPER ||
                         options.flags.cut.up_to > 0 || options.flags.logs))
        return FAIL(err, SCAST_EINVAL,
                    "--test trains on the whole table, so it takes no --study, --protocol, --cut "
                    "or --logs");
    struct study *study;
    TRY(open_study(&study, context, &options.flags, err));
    if (options.test) {
        TRY(transfer_load(&transfer, study, options.test, &options.flags.table, &context->notes,
                          err));
        TRY(transfer_run(&transfer, study, err));
        report_transfer(&context->output, context->format, &transfer, study);
        return SCAST_OK;
    }
    unsigned parts = parts_to_show();
    TRY(study_run_parts(study, parts, err));
    report_study(&context->output, context->format, study, parts | study->options.parts);
    return SCAST_OK;
}

static void release(void)
{
    close_study();
    measurements_free(&transfer.runs);
}

const struct command EVALUATE_COMMAND = {
    .name = "evaluate",
    .usage = "FILE... [OPTION...]",
    .summary = "Score models on patterns that they have not seen",
    .details =
        "Beside them stand each fixed count, the published rules of thumb, the advice with no "
        "model, the site's default, and "
        "an oracle that knows the measurements. Models of the smaller jobs are also asked about "
        "the larger ones. The parts of --study are scorecard; best-counts, "
        "correlations, variability, pca, scenarios, features and importance (together: paper); and "
        "protocols, noise, learning, extrapolation, coverage and defaults.",
    .examples = "  stripecast evaluate runs.csv --current 4\n"
                "  stripecast evaluate runs.csv --protocol paper --study paper\n"
                "  stripecast evaluate runs.csv --cut procs=128:512\n"
                "  stripecast evaluate runs.csv --study defaults --logs /var/log/darshan\n"
                "  stripecast evaluate runs.csv --test applications.csv\n"
                "  stripecast evaluate runs.csv --algorithm curve,rf --repeats 10 --format json\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_STUDY(AT(flags)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};
