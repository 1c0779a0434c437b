/* The advice for each row of a list of patterns, worked out by several threads. */
#pragma once

#include "cli/command.h"
#include "report/advice_report.h"
#include "table/table.h"

/* Adds the answers to the command's output in the order of the rows, and prints as that fills. */
scast_status answer_patterns(struct context *context, const struct pattern_list *list,
                             const struct advice_report *report, scast_error *err);
