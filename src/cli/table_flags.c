#include "cli/table_flags.h"

#include <string.h>

#include "table/table.h"

#define AT(field) offsetof(struct table_options, field)

scast_status option_table_rule(void *field, const struct option_row *row, const char *text,
                               scast_error *err)
{
    return table_options_add(field, (enum rule_kind)row->min, text, err);
}

static scast_status option_decimal(void *field, const struct option_row *row, const char *text,
                                   scast_error *err)
{
    unsigned choice;
    TRY(option_choice(&choice, row, text, err));
    *(enum decimal_mark *)field = choice == 0 ? MARK_POINT : MARK_COMMA;
    return SCAST_OK;
}

static scast_status option_keep(void *field, const struct option_row *row, const char *text,
                                scast_error *err)
{
    (void)row;
    do {
        struct phrase name = text_next_item(&text);
        unsigned flaws = 0;
        for (enum flaw flaw = FLAW_COPY; flaw < FLAW_KINDS; flaw++)
            if (strcmp(name.text, "all") == 0 || strcmp(name.text, flaw_name(flaw)) == 0)
                flaws |= 1U << flaw;
        if (!flaws)
            return FAIL(err, SCAST_EINVAL,
                        "'%s' is none of copied, mistyped, cached, outdated, all",
                        shown(name.text).text);
        *(unsigned *)field |= flaws;
    } while (*text);
    return SCAST_OK;
}

const struct option_row RUN_TABLE_OPTIONS[] = {
    OPTION("path-pattern", "TEXT", option_text, AT(path_pattern),
           "settings in the path: '*_{ost_number}.txt'"),
    OPTION("feature", "NAME", option_table_rule, 0, "learn from a column of your own",
           .min = RULE_FEATURE),
    OPTION("mix", NULL, option_switch, AT(mix), "accept several file systems or pools"),
    OPTION("keep", "FLAW,...", option_keep, AT(kept), "copied, mistyped, cached, outdated or all"),
    [PATTERN_TABLE_ROWS] = OPTION("column", "ROLE=NAME[:UNIT]", option_table_rule, 0,
                                  "what a column is: reqsize=xfer:KiB", .min = RULE_COLUMN),
    OPTION("value", "ROLE:TEXT=MEANING", option_table_rule, 0,
           "what a cell means: spatiality:1=strided", .min = RULE_VALUE),
    OPTION("set", "ROLE=VALUE", option_table_rule, 0, "for a missing column: nodes=4",
           .min = RULE_SET),
    OPTION("ignore", "NAME", option_table_rule, 0, "leave a column out", .min = RULE_IGNORE),
    OPTION("only", "NAME=TEXT", option_table_rule, 0, "use only such rows: pool=flash",
           .min = RULE_ONLY),
    OPTION("header", "NAMES", option_text, AT(header), "for files without one: nodes,,bandwidth"),
    [TEXT_TABLE_ROWS] = OPTION("decimal", "point|comma", option_decimal, AT(decimal),
                               "how to read 1.234 and 1,234"),
    OPTION_ENCODING(AT(encoding)),
    {0}};

scast_status load_curves(struct curve_set *curves, struct measurements *runs,
                         struct context *context, const struct table_options *table,
                         scast_error *err)
{
    const struct command_line *line = &context->line;
    if (line->operand_count == 0)
        return FAIL(err, SCAST_EINVAL, "name at least one table of benchmark runs");
    struct table_options options = *table;
    options.command = context->typed;
    TRY(table_load_runs(runs, (const char *const *)line->operands, line->operand_count, &options,
                        &context->notes, err));
    return curves_build(curves, &context->arena, runs, err);
}
