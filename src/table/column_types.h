/* Learns how each column writes its values, and decides their kind, unit and decimal mark. */
#pragma once

#include "table/table_reader.h"

/* The first pass over the rows. It fills in each column's `stats`. */
scast_status columns_survey(struct table_reader *r, scast_error *err);

/* Where a decision would be a guess, it adds a problem for the user to settle. */
void columns_decide_types(struct table_reader *r);
