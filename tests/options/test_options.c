#include "support/support.h"

#include <string.h>

#include "options/options.h"

struct parsed {
    struct command_line line;
    scast_status status;
    scast_error error;
    size_t nodes;
    const char *model;
    bool dry_run;
    char text[256], *words[32];
};

#define AT(field) offsetof(struct parsed, field)

static const struct option_row ROWS[] = {
    OPTION("nodes", "N", option_whole, AT(nodes), "nodes", .min = 1, .max = 64, .preset = "2"),
    OPTION("model", "FILE", option_text, AT(model), "model", .letter = 'm'),
    OPTION("dry-run", NULL, option_switch, AT(dry_run), "nothing", .letter = 'n'),
    {0}};

static void parse(struct parsed *out, const char *line)
{
    static const struct option_group groups[] = {{.title = "Options", .rows = ROWS}, {0}};
    *out = (struct parsed){0};
    text_append(out->text, sizeof out->text, "program %s", line);
    char *rest = out->text;
    for (size_t i = 0; rest; i++)
        out->words[i] = strsep(&rest, " ");
    out->status = options_parse(&out->line, out, groups, out->words, &out->error);
}

static void takes_every_form(void **state)
{
    (void)state;
    struct parsed p;
    parse(&p, "a --nodes=4 - -mx -n b -- --nodes c");
    assert_int_equal(p.status, SCAST_OK);
    assert_int_equal(p.nodes, 4);
    assert_string_equal(p.model, "x");
    assert_true(p.dry_run);
    assert_int_equal(p.line.before_dashes, 3);
    assert_int_equal(p.line.operand_count, 5);
    assert_string_equal(p.line.operands[1], "-");
    assert_string_equal(p.line.operands[3], "--nodes");
    assert_null(p.line.operands[5]);
    parse(&p, "-nh");
    assert_true(p.status == SCAST_OK && p.dry_run && p.line.wants_help);
    parse(&p, "-m -");
    assert_string_equal(p.model, "-");
    assert_int_equal(p.nodes, 2);
}

static void goes_on_after_a_wrong_option(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--nodse 4 --dry-run -- job", "there is no option --nodse"},
        {"--node 4 --dry-run -- job", "there is no option --node"},
        {"--nodes 0 --nodes x -n -- job", "--nodes: '0' is not a whole number from 1 to 64"},
        {"--model --dry-run -- job", "--model needs a value: FILE"},
        {"-n -m -- job", "--model needs a value: FILE"},
        {"--dry-run=yes -- job", "--dry-run takes no value"},
        {"-x --dry-run -- job", "there is no option -x"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct parsed p;
        parse(&p, cases[i][0]);
        assert_int_equal(p.status, SCAST_EINVAL);
        assert_string_equal(p.error.text, cases[i][1]);
        assert_true(p.dry_run);
        assert_string_equal(p.line.operands[p.line.before_dashes], "job");
    }
}

static void finds_no_switch_inside_a_wrong_word(void **state)
{
    (void)state;
    static const char *const lines[] = {"-nodes 4", "-xn", "--dry", "--nodes"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct parsed p;
        parse(&p, lines[i]);
        assert_int_equal(p.status, SCAST_EINVAL);
        assert_false(p.dry_run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(takes_every_form),
                                       cmocka_unit_test(goes_on_after_a_wrong_option),
                                       cmocka_unit_test(finds_no_switch_inside_a_wrong_word)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
