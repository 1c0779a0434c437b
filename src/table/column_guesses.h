/* For a table that is refused for lack of a count or a result: the flags most likely to give them.
 */
#pragma once

#include "table/table_reader.h"

/* Follows the survey of the columns. */
void columns_suggest_missing(struct table_reader *r);
