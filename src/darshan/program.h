/* What a log's command line says of its program. */
#pragma once

#include "base/text.h"

/* Without its directory, and for an interpreter with its script. */
struct phrase program_of(const char *command);

/* Whether a pool of Python's started it, with a command that names no script. */
bool is_worker_command(const char *command);
