/* The paths that keys of stripecast.conf name. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* One path. `~/` is the home directory, and a relative path starts at the folder of `config_path`.
 * It refuses a list, a wildcard and a variable, which would name nothing. */
scast_status config_path_parse(char *out, size_t size, const char *config_path, const char *value,
                               scast_error *err);

/* Adds the directories and patterns of an `exclude` line to `list`, each with a newline. */
scast_status exclusions_add(char *list, size_t size, const char *value, scast_error *err);

/* Adds what the patterns of `list` are with their symbolic links followed. A mount may hang it. */
scast_status exclusions_follow_links(char *list, size_t size, scast_error *err);

/* Whether the absolute `directory` is or lies below what `list` names; then `pattern` says by
 * which. It goes by the names alone. */
bool exclusions_hold(char pattern[PATH_MAX], const char *list, const char *directory);
