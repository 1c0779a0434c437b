/* The files below a folder, one at a time. Only the names of the folders being read are in memory.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* `trouble` is NULL for a regular file, or a link to one. Else it says why the path was passed
 * over. */
typedef scast_status walk_visit(void *context, const char *path, const char *trouble,
                                scast_error *err);

/* Visits in no set order. It passes over hidden names, and follows no link to a folder below the
 * top, which could loop or show the same files twice. Only an unreadable top is a failure. */
scast_status walk_folder(const char *top, walk_visit *visit, void *context, scast_error *err);

bool is_folder(const char *path);
