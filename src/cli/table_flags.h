/* The options for reading tables, and loading runs with them. */
#pragma once

#include "cli/command.h"
#include "data/curve.h"
#include "table/table_options.h"

/* Each fills a struct table_options, and has the rows of those after it too. */
extern const struct option_row RUN_TABLE_OPTIONS[];
enum { PATTERN_TABLE_ROWS = 4, TEXT_TABLE_ROWS = 10 };
#define TABLE_OPTIONS(at, first)                                                                   \
    {                                                                                              \
        .title = "Reading tables", .rows = RUN_TABLE_OPTIONS + (first), .offset = (at)             \
    }
#define OPTIONS_FOR_RUNS(at) TABLE_OPTIONS(at, 0)
#define OPTIONS_FOR_PATTERNS(at) TABLE_OPTIONS(at, PATTERN_TABLE_ROWS)
#define OPTIONS_FOR_TRACES(at) TABLE_OPTIONS(at, TEXT_TABLE_ROWS)

/* For a struct table_options. `min` is the enum rule_kind. */
option_parser option_table_rule;

#define OPTION_TARGETS(at, help)                                                                   \
    OPTION("targets", "N", option_whole, at, help, .min = 1, .max = MAX_COUNT)
#define OPTION_ALL_TARGETS(at) OPTION_TARGETS(at, "what a count of -1 stands for")

/* From the tables that the operands name. The caller frees `runs` in any case. */
scast_status load_curves(struct curve_set *curves, struct measurements *runs,
                         struct context *context, const struct table_options *table,
                         scast_error *err);
