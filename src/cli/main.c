#include "cli/commands.h"
#include "cli/program.h"

/* In the order of the help. */
static const struct command *const COMMANDS[] = {
    &DOCTOR_COMMAND,
    &CALIBRATE_COMMAND,
    &TRAIN_COMMAND,
    &ADVISE_COMMAND,
    &APPLY_COMMAND,
    &UNDO_COMMAND,
    &RUN_COMMAND,
    &STATUS_COMMAND,
    &INSPECT_COMMAND,
    &COMPARE_COMMAND,
    &AUDIT_COMMAND,
    &EVALUATE_COMMAND,
    &REPORT_COMMAND,
    &SIMULATE_COMMAND,
    &SUMMARIZE_COMMAND,
    &IMPORT_COMMAND,
    &DESCRIBE_COMMAND,
    IN_MONITOR_PROGRAM(MONITOR_EXPORT),
    &FORECAST_COLLECT_COMMAND,
    &FORECAST_IMPORT_COMMAND,
    &FORECAST_TRAIN_COMMAND,
    &FORECAST_EVALUATE_COMMAND,
    &FORECAST_PREDICT_COMMAND,
    &FORECAST_TUNE_COMMAND,
    NULL,
};

int main(int argc, char **argv)
{
    return program_main(COMMANDS, argc, argv);
}
