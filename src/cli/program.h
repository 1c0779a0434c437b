/* The main function of stripecast and of stripecast-monitor. */
#pragma once

#include "cli/command.h"

/* Runs the command that the words name, and returns the exit status. The list ends with NULL. */
int program_main(const struct command *const *commands, int argc, char **argv);
