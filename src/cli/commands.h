/* The commands, each defined in the file of its name. */
#pragma once

#include "cli/command.h"
#include "cli/terminal.h"

extern const struct command DOCTOR_COMMAND, CALIBRATE_COMMAND, TRAIN_COMMAND, ADVISE_COMMAND,
    APPLY_COMMAND, UNDO_COMMAND, RUN_COMMAND, STATUS_COMMAND, MONITOR_TOP_COMMAND, INSPECT_COMMAND,
    COMPARE_COMMAND, AUDIT_COMMAND, EVALUATE_COMMAND, REPORT_COMMAND, SIMULATE_COMMAND,
    SUMMARIZE_COMMAND, IMPORT_COMMAND, DESCRIBE_COMMAND, FORECAST_COLLECT_COMMAND,
    FORECAST_IMPORT_COMMAND, FORECAST_TRAIN_COMMAND, FORECAST_EVALUATE_COMMAND,
    FORECAST_PREDICT_COMMAND, FORECAST_TUNE_COMMAND, FORECAST_WHEN_COMMAND;
extern const struct command MONITOR_READ_COMMAND;
extern const struct command MONITOR_REPLAY_COMMAND;

/* The commands of stripecast-monitor, in src/collector. Each begins its definition with one of
 * these, and stripecast lists it with IN_MONITOR_PROGRAM. */
#define MONITOR_COLLECT                                                                            \
    .name = "monitor collect", .summary = "Take in a site's load and its finished jobs"
#define MONITOR_EXPORT .name = "monitor export", .summary = "Print the finished runs as a table"
#define MONITOR_REPORT                                                                             \
    .name = "monitor report", .summary = "Draw the scores, changes and load as an HTML page"
#define MONITOR_RETRAIN                                                                            \
    .name = "monitor retrain", .summary = "Replace the model if finished jobs teach a better one"

#define IN_MONITOR_PROGRAM(heading)                                                                \
    &(const struct command)                                                                        \
    {                                                                                              \
        heading, .program = "stripecast-monitor"                                                   \
    }
