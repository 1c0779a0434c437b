#include "cli/campaign_flags.h"

#include "base/units.h"
#include "cli/signals.h"
#include "cli/table_flags.h"

#define AT(field) offsetof(struct campaign_request, field)

/* Unlike other sizes, it may be 0. */
static scast_status option_min_free(void *field, const struct option_row *row, const char *text,
                                    scast_error *err)
{
    (void)row;
    if (!quantity_parse(field, QUANTITY_SIZE, text) || *(double *)field < 0)
        return FAIL(err, SCAST_EINVAL, "'%s' is no size, such as 10T", shown(text).text);
    return SCAST_OK;
}

const struct option_row BUDGET_OPTIONS[] = {
    OPTION("budget", "TIME", option_time, AT(seconds), "stop after this long, such as 4h"),
    OPTION("max-runs", "N", option_whole, AT(max_runs), "stop after this many", .min = 1,
           .max = MAX_RUNS),
    OPTION("max-bytes", "SIZE", option_size, AT(max_bytes), "move no more than this"),
    OPTION_TARGETS(AT(targets), "how many there are (default as listed)"),
    {0}};

const struct option_row LIVE_OPTIONS[] = {
    OPTION_DRY_RUN(AT(is_dry), "show runs, bytes and time, and run nothing"),
    OPTION("min-free", "SIZE", option_min_free, AT(min_free),
           "space to leave free (default a twentieth)"),
    OPTION("deadline", "TIME", option_time, AT(timing.deadline), "a run stops moving data then",
           .preset = "60s"),
    OPTION("settle", "TIME", option_time, AT(timing.settle), "from creating files to timing",
           .min = -1, .preset = "1s"),
    OPTION("patience", "TIME", option_time, AT(timing.patience), "beyond those, a run has hung",
           .preset = "2min"),
    OPTION("placed", NULL, option_switch, AT(is_placed), "put files on targets, unlike apply"),
    [LAUNCH_ROWS] = OPTION("nodes", "N", option_whole, AT(nodes),
                           "at hand (default the Slurm job's, else 1)", .min = 1, .max = 1e9),
    OPTION("launcher", "COMMAND", option_text, AT(launcher),
           "srun, mpiexec, or 'mpirun -np {procs}'"),
    OPTION("probe", "FILE", option_text, AT(probe), "instead of the stripecast-probe beside this"),
    {0}};

scast_status open_live_directory(struct campaign_setup *setup, const struct context *context,
                                 const struct site_request *site, scast_error *err)
{
    if (context->line.operand_count != 1)
        return FAIL(err, SCAST_EINVAL, "name one directory on the file system");
    return campaign_setup_open(setup, site, context->line.operands[0], err);
}

scast_status prepare_campaign(struct campaign *out, struct campaign_setup *setup,
                              struct context *context, const struct campaign_request *request,
                              scast_error *err)
{
    TRY(campaign_prepare(out, setup, &context->arena, request, context->seed, &context->notes,
                         err));
    out->options.stop = catch_signals();
    return SCAST_OK;
}
