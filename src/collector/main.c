#include "cli/program.h"
#include "collector/commands.h"

static const struct command *const COMMANDS[] = {
    &MONITOR_COLLECT_COMMAND,
    &MONITOR_EXPORT_COMMAND,
    &MONITOR_RETRAIN_COMMAND,
    &MONITOR_REPORT_COMMAND,
    NULL,
};

int main(int argc, char **argv)
{
    return program_main(COMMANDS, argc, argv);
}
