/* The command that plays applications side by side. */
#include <string.h>

#include "cli/commands.h"
#include "report/simulation_report.h"

static scast_status check_outputs(const struct arguments *a, scast_error *err)
{
    if (a->output)
        TRY(check_output(a, "page", "sharing.html", err));
    return a->list ? check_writable(a, a->list, "--list", err) : SCAST_OK;
}

scast_status run_simulate(struct job *job, scast_error *err)
{
    static const double FIGURE_LOADS[] = {0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1};
    struct arguments *a = &job->arguments;
    struct simulation_options *o = &a->simulation;
    if (a->output && o->load_count == 0) {
        memcpy(o->loads, FIGURE_LOADS, sizeof FIGURE_LOADS);
        o->load_count = COUNT_OF(FIGURE_LOADS);
    }
    o->targets = a->table.all_targets;
    o->keeps_applications = a->list != NULL;
    simulation_defaults(o);
    TRY(check_outputs(a, err));
    TRY(load_curves(job, err));
    struct sharing_study study;
    TRY(simulation_run(&study, &job->arena, &job->curves, o, &a->training,
                       &(struct progress){print_progress, job}, err));
    struct buffer file = {0};
    if (a->list) {
        write_simulated_applications(&file, &study);
        TRY(save_buffer(&file, a->list, err));
    }
    if (a->output) {
        file = (struct buffer){0};
        write_simulation_page(&file, &study, list_sources(a).text);
        TRY(save_buffer(&file, a->output, err));
    }
    report_simulation(&job->buffer, a->format, &study);
    return SCAST_OK;
}
