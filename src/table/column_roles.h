/* Gives each role its column, by the user's flags and then by the headings. */
#pragma once

#include "table/table_reader.h"

void columns_assign_roles(struct table_reader *r);
