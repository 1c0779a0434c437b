#include "cli/campaign_flags.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/units.h"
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
    OPTION("deadline", "TIME", option_time, AT(launcher.deadline), "a run stops moving data then",
           .preset = "60s"),
    OPTION("settle", "TIME", option_time, AT(launcher.settle), "from creating files to timing",
           .min = -1, .preset = "1s"),
    OPTION("patience", "TIME", option_time, AT(launcher.patience), "beyond those, a run has hung",
           .preset = "2min"),
    OPTION("placed", NULL, option_switch, AT(is_placed), "put files on targets, unlike apply"),
    [LAUNCH_ROWS] = OPTION("nodes", "N", option_whole, AT(nodes),
                           "at hand (default the Slurm job's, else 1)", .min = 1, .max = 1e9),
    OPTION("launcher", "COMMAND", option_text, AT(launcher.command),
           "srun, mpiexec, or 'mpirun -np {procs}'"),
    OPTION("probe", "FILE", option_text, AT(launcher.probe),
           "instead of the stripecast-probe beside this"),
    {0}};

scast_status open_campaign(struct campaign *out, struct campaign_request *request,
                           const struct context *context, scast_error *err)
{
    if (context->line.operand_count != 1)
        return FAIL(err, SCAST_EINVAL, "name one directory on the file system");
    out->request = request;
    out->seed = context->seed;
    out->notes = &context->notes;
    return campaign_open(out, context->line.operands[0], err);
}

enum { SECONDS_TO_CLEAN_UP = 60 };

static volatile sig_atomic_t is_stopping;

static void on_signal(int number)
{
    (void)number;
    if (!is_stopping)
        alarm(SECONDS_TO_CLEAN_UP);
    is_stopping = 1;
}

/* Every finished run is in the journal already. */
static void on_alarm(int number)
{
    static const char TEXT[] =
        "stripecast: error: the file system does not answer, so our folder in it stays\n";
    (void)number;
    (void)!write(STDERR_FILENO, TEXT, sizeof TEXT - 1);
    _exit(EXIT_FAILURE);
}

void catch_signals(struct campaign *campaign)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    (void)sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction former;
        bool is_ignored = sigaction(numbers[i], NULL, &former) == 0 && former.sa_handler == SIG_IGN;
        if (!is_ignored) /* as under nohup */
            (void)sigaction(numbers[i],
                            &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
                            NULL);
    }
    campaign->stop = &is_stopping;
}

void begin_campaign(const struct campaign *c, const char *what)
{
    if (c->resumed > 0)
        note(c->notes, NOTE_NOTICE, "resuming after %zu %s%s and %s", c->resumed, what,
             plural(c->resumed), duration_shown(c->journal.seconds).text);
    double seconds = c->budget.seconds - c->journal.seconds;
    if (isfinite(seconds) && !is_stopping)
        alarm((unsigned)larger(seconds, 0) + SECONDS_TO_CLEAN_UP);
}
