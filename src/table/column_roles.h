/* Gives each role its column, by the user's flags and then by the headings. */
#pragma once

#include "table/table_reader.h"

/* `from_path` has the values that --path-pattern found, by role; NULL where it found none. */
void columns_assign_roles(struct table_reader *r, const char *const from_path[ROLE_COUNT]);
