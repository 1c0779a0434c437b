/* What a log's command line says of its program. */
#pragma once

#include "base/text.h"

/* Without its directory, and for an interpreter with its script. */
struct phrase program_of(const char *command);

/* Whether such a name is that of an interpreter alone. */
bool program_lacks_script(const char *program);

/* Whether a pool of Python's started it, with a command that names no script. */
bool is_worker_command(const char *command);
