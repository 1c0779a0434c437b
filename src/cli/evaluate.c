/* stripecast evaluate: scores models on patterns that they have not seen. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/study_options.h"
#include "report/study_report.h"
#include "table/table.h"

static struct evaluate_flags {
    struct context context;
    struct study_flags flags;
    unsigned parts; /* none, if --study was not given */
    const char *test;
} options;

static struct context *const context = &options.context;

static struct {
    struct studied_runs studied;
    struct measurements second_runs;
} work;

static scast_status option_parts(void *field, const struct option_row *row, const char *text,
                                 scast_error *err)
{
    (void)row;
    do {
        struct phrase name = next_item(&text);
        unsigned bits = text_same_but_for_case(name.text, "all") ? ALL_PARTS | 1U << PART_SCORECARD
                        : text_same_but_for_case(name.text, "paper")
                            ? PAPER_PARTS | 1U << PART_SCORECARD
                            : 0;
        for (unsigned part = 0; part <= PART_SCORECARD; part++)
            if (strcmp(folded(name.text).text, folded(part_name((enum part)part)).text) == 0)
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
           "the parts to show (default scorecard)"),
    OPTION("test", "FILE", option_text, AT(test), "a second table, of runs or of patterns"),
    {0}};

static scast_status cases_of_list(struct transfer_study *t, const struct pattern_list *list,
                                  scast_error *err)
{
    t->count = list->count;
    t->cases = ARENA_NEW(&context->arena, struct transfer_case, list->count);
    for (size_t i = 0; i < list->count && t->cases; i++)
        t->cases[i] = (struct transfer_case){arena_text(&context->arena, list->rows[i].name),
                                             list->rows[i].pattern};
    return context->arena.failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static scast_status name_cases(struct transfer_study *t, const struct pattern_list *list,
                               scast_error *err)
{
    struct keyset cases = {.key_size = sizeof(struct pattern)};
    bool has_room = true;
    uint32_t number;
    for (size_t i = 0; i < t->count && has_room; i++)
        has_room = keyset_add(&cases, &t->cases[i].pattern, &number);
    for (size_t i = 0; i < list->count && has_room; i++) {
        struct pattern pattern = list->rows[i].pattern;
        if (!is_known(pattern.value[FEATURE_OPERATION])) /* as in a table of runs */
            pattern.value[FEATURE_OPERATION] = OPERATION_WRITE;
        if (*list->rows[i].name && keyset_find(&cases, &pattern, &number) &&
            !*t->cases[number].name) {
            t->cases[number].name = arena_text(&context->arena, list->rows[i].name);
            has_room = !context->arena.failed;
        }
    }
    keyset_free(&cases);
    return has_room ? SCAST_OK : FAIL_MEMORY(err);
}

/* The table may have runs, or only patterns. Read as the latter it also gives their names. */
static scast_status load_second_table(struct transfer_study *t, scast_error *err)
{
    struct platform *platform =
        arena_copy(&context->arena, work.studied.curves.platform, 1, sizeof *platform);
    struct curve_set *second = ARENA_NEW(&context->arena, struct curve_set, 1);
    if (context->arena.failed)
        return FAIL_MEMORY(err);
    scast_status status = table_load_runs(&work.second_runs, &options.test, 1, &options.flags.table,
                                          &context->notes, err);
    if (status == SCAST_OK) {
        TRY(curves_build(second, &context->arena, &work.second_runs, err));
        TRY(transfer_from_curves(t, &context->arena, platform, second, err));
        platform->schema = t->schema;
    }
    struct stat facts;
    if (status == SCAST_ENOMEM || stat(options.test, &facts) != 0 || !S_ISREG(facts.st_mode))
        return status; /* a pipe cannot be read again */
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        platform->origin[part][0] = '\0';
    struct pattern_list list;
    scast_error cause;
    scast_status as_list = table_load_patterns(&list, options.test, platform, &options.flags.table,
                                               t->set ? NULL : &context->notes, &cause);
    if (as_list == SCAST_OK && (t->set || !list.has_results)) {
        t->schema = platform->schema;
        status = (t->set ? name_cases : cases_of_list)(t, &list, err);
    } else if (!t->set && list.count > 0 && !list.has_results) {
        status = FAIL(err, as_list, "%s", cause.text);
    }
    free(list.rows);
    return status;
}

static scast_status test_on_second_table(scast_error *err)
{
    struct transfer_study *transfer = ARENA_NEW(&context->arena, struct transfer_study, 1);
    if (!transfer)
        return FAIL_MEMORY(err);
    TRY(load_second_table(transfer, err));
    for (size_t part = 0; part < ORIGIN_PARTS && transfer->set; part++) {
        const char *first = work.studied.runs.platform.origin[part];
        const char *second = work.second_runs.platform.origin[part];
        if (*first && *second && !text_same_but_for_case(first, second))
            note(&context->notes, NOTE_WARNING, "the models are of %s '%s', and are tested on '%s'",
                 origin_name((enum origin_part)part), first, second);
    }
    TRY(transfer_run(transfer, &work.studied.study, err));
    report_transfer(&context->output, context->format, transfer, &work.studied.study);
    return SCAST_OK;
}

static scast_status run(scast_error *err)
{
    if (options.test && (options.parts || options.flags.protocol == PROTOCOL_PAPER))
        return FAIL(err, SCAST_EINVAL,
                    "--test trains on the whole table, so it takes no --study or --protocol");
    unsigned parts = options.parts ? options.parts : 1U << PART_SCORECARD;
    TRY(studied_runs_load(&work.studied, context, &options.flags, parts, err));
    if (options.test)
        return test_on_second_table(err);
    struct study *study = &work.studied.study;
    TRY(parts < 1U << PART_SCENARIOS ? study_survey(study, err) : study_run(study, err));
    report_study(&context->output, context->format, study, parts | study->options.parts);
    return SCAST_OK;
}

static void release(void)
{
    studied_runs_free(&work.studied);
    measurements_free(&work.second_runs);
}

const struct command EVALUATE_COMMAND = {
    .name = "evaluate",
    .usage = "FILE... [OPTION...]",
    .summary = "Score models on patterns that they have not seen",
    .details =
        "Beside them stand each fixed count, the published rules of thumb, the site's default, and "
        "an oracle that knows the measurements. The parts of --study are scorecard; best-counts, "
        "correlations, variability, pca, scenarios, features and importance (together: paper); and "
        "protocols, noise, learning, extrapolation, coverage and defaults.",
    .examples = "  stripecast evaluate runs.csv --current 4\n"
                "  stripecast evaluate runs.csv --protocol paper --study paper\n"
                "  stripecast evaluate runs.csv --study defaults\n"
                "  stripecast evaluate runs.csv --test applications.csv\n"
                "  stripecast evaluate runs.csv --algorithm curve,rf --repeats 10 --format json\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_STUDY(AT(flags)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};
