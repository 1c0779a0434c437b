/* The commands of stripecast-monitor. cli/commands.h has their names. */
#pragma once

#include "cli/commands.h"
#include "cli/site_flags.h"

extern const struct command MONITOR_COLLECT_COMMAND, MONITOR_EXPORT_COMMAND, MONITOR_REPORT_COMMAND,
    MONITOR_RETRAIN_COMMAND;

/* Opens the site, and refuses if nothing names the monitor's folder, which site_monitor_state then
 * gives. */
scast_status monitor_site_open(struct site *out, const struct site_request *request,
                               scast_error *err);
