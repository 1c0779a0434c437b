/* The paths that keys of stripecast.conf name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* One path. `~/` is the home directory, and a relative path starts at the folder of `config_path`.
 * It refuses a list, a wildcard and a variable, which would name nothing. */
scast_status config_path_parse(char *out, size_t size, const char *config_path, const char *value,
                               scast_error *err);

/* Adds the directories and patterns of an `exclude` line to `list`, each with a newline. */
scast_status exclusions_add(char *list, size_t size, const char *value, scast_error *err);

/* Whether the absolute `directory` is or lies below what one of those names. */
bool exclusion_holds(const char *pattern, const char *directory, bool follows_links);
