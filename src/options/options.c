#include "options/options.h"

#include <getopt.h>
#include <string.h>

#include "base/units.h"

/* getopt_long returns this plus the row's place for a long option, and 1 for an operand. */
enum { FIRST_LONG = 256, OPERAND = 1 };

static const struct option_row HELP = {.name = "help", .letter = 'h', .help = "show this"};

struct parser {
    size_t count;
    struct bound_option {
        const struct option_row *row;
        void *field;
        const char **given;
    } options[MAX_OPTIONS];
    struct option longs[MAX_OPTIONS + 1];
    char shorts[3 * MAX_OPTIONS + 3];
};

static scast_status store(const struct bound_option *option, const char *text, scast_error *err)
{
    const struct option_row *row = option->row;
    scast_status status = (row->parse ? row->parse : option_switch)(option->field, row, text, err);
    if (status != SCAST_OK)
        error_prefix(err, "--%s: ", row->name);
    return status;
}

/* A switch is declared with an optional value, so that "-nodes" is an error and not -n -o -d ... */
static scast_status add_option(struct parser *parser, struct bound_option option, scast_error *err)
{
    const struct option_row *row = option.row;
    if (parser->count == MAX_OPTIONS)
        return FAIL(err, SCAST_ELIMIT, "a command has more than %d options", MAX_OPTIONS);
    parser->longs[parser->count] =
        (struct option){.name = row->name,
                        .has_arg = row->value ? required_argument : optional_argument,
                        .val = FIRST_LONG + (int)parser->count};
    parser->options[parser->count++] = option;
    if (row->letter)
        text_append(parser->shorts, sizeof parser->shorts, "%c%s", row->letter,
                    row->value ? ":" : "::");
    return row->preset ? store(&option, row->preset, err) : SCAST_OK;
}

/* The option that getopt_long found in `word`; NULL if there is none, or it is abbreviated. */
static const struct bound_option *find(const struct parser *parser, int code, const char *word)
{
    for (size_t i = 0; i < parser->count; i++) {
        const struct option_row *row = parser->options[i].row;
        if (code == FIRST_LONG + (int)i ? strcspn(word + 2, "=") == strlen(row->name)
                                        : row->letter && code == row->letter)
            return &parser->options[i];
    }
    return NULL;
}

/* For a switch with more text in its word. "-qn" is two switches, and "-nodes" is none. In
 * "--dry-run=yes" the switch still counts, though the value is an error. */
static scast_status take_switches(const struct parser *parser, const struct bound_option *first,
                                  const char *word, scast_error *err)
{
    bool is_long = word[1] == '-';
    bool are_switches = !is_long;
    for (const char *letter = word + 1; are_switches && *letter; letter++)
        are_switches = find(parser, *letter, word) && !find(parser, *letter, word)->row->value;
    for (const char *letter = word + 1; are_switches && *letter; letter++)
        TRY(store(find(parser, *letter, word), NULL, err));
    if (is_long)
        TRY(store(first, NULL, err));
    return are_switches ? SCAST_OK
                        : FAIL(err, SCAST_EINVAL, "--%s takes no value", first->row->name);
}

/* Takes the option or operand at `words[1]`, and says in `*used` how many words it had. getopt_long
 * starts afresh each time, so that nothing in a wrong word is taken for an option. */
static scast_status take_word(struct command_line *out, const struct parser *parser, char **words,
                              size_t *used, scast_error *err)
{
    char *word = words[1];
    optind = 0;
    int code = getopt_long(words[2] ? 3 : 2, words, parser->shorts, parser->longs, NULL);
    *used = 1;
    if (code == OPERAND) {
        out->operands[out->operand_count++] = word;
        return SCAST_OK;
    }
    const struct bound_option *option = find(parser, code == ':' ? optopt : code, word);
    if (!option)
        return FAIL(err, SCAST_EINVAL, "there is no option %s", shown(word).text);
    const struct option_row *row = option->row;
    if (!row->value && optarg)
        return take_switches(parser, option, word, err);
    bool has_second_word = optarg && optind > 2;
    if (code == ':' || (has_second_word && strncmp(optarg, "--", 2) == 0))
        return FAIL(err, SCAST_EINVAL, "--%s needs a value: %s", row->name, row->value);
    *used += has_second_word;
    if (option->given)
        *option->given = row->name;
    return store(option, optarg, err);
}

scast_status options_parse(struct command_line *out, void *state, const struct option_group *groups,
                           char **argv, scast_error *err)
{
    *out = (struct command_line){.operands = argv + 1};
    struct parser parser = {.shorts = "-:"}; /* operands in their order, and no messages */
    TRY(add_option(&parser, (struct bound_option){.row = &HELP, .field = &out->wants_help}, err));
    for (size_t g = 0; g < MAX_OPTION_GROUPS && groups[g].rows; g++)
        for (const struct option_row *row = groups[g].rows; row->name; row++)
            TRY(add_option(
                &parser,
                (struct bound_option){.row = row,
                                      .field = (char *)state + groups[g].offset + row->offset,
                                      .given = &out->given[g]},
                err));
    scast_status status = SCAST_OK;
    for (size_t used; argv[1] && strcmp(argv[1], "--") != 0; argv += used) {
        scast_status taken = take_word(out, &parser, argv, &used, status == SCAST_OK ? err : NULL);
        status = status == SCAST_OK ? taken : status;
    }
    out->before_dashes = out->operand_count;
    for (char **word = argv + (argv[1] ? 2 : 1); *word; word++)
        out->operands[out->operand_count++] = *word;
    out->operands[out->operand_count] = NULL;
    return status;
}

static void write_row(struct buffer *buffer, const struct option_row *row)
{
    buffer_add(buffer, "  %s--%s %s\t%s%s\n",
               row->letter ? phrase_of("-%c, ", row->letter).text : "", row->name,
               row->value ? row->value : "", row->help,
               row->preset ? phrase_of(" (default %s)", row->preset).text : "");
}

void options_write_help(struct buffer *buffer, const struct option_group *groups)
{
    size_t start = buffer->size;
    for (const struct option_group *group = groups; group->rows; group++) {
        if (group == groups || strcmp(group->title, group[-1].title) != 0) {
            if (group != groups)
                buffer_align(buffer, start, "l");
            buffer_add(buffer, "\n%s:\n", group->title);
            start = buffer->size;
        }
        for (const struct option_row *row = group->rows; row->name; row++)
            write_row(buffer, row);
    }
    write_row(buffer, &HELP);
    buffer_align(buffer, start, "l");
}

scast_status option_switch(void *field, const struct option_row *row, const char *text,
                           scast_error *err)
{
    (void)row, (void)text, (void)err;
    *(bool *)field = true;
    return SCAST_OK;
}

scast_status option_text(void *field, const struct option_row *row, const char *text,
                         scast_error *err)
{
    (void)row;
    *(const char **)field = text;
    return *text ? SCAST_OK : FAIL(err, SCAST_EINVAL, "it cannot be empty");
}

scast_status option_input(void *field, const struct option_row *row, const char *text,
                          scast_error *err)
{
    const char *earlier = *(const char **)field;
    return earlier && strcmp(earlier, text) != 0
               ? FAIL(err, SCAST_EINVAL, "it is given twice, and only one of %s and %s can be read",
                      shown(earlier).text, shown(text).text)
               : option_text(field, row, text, err);
}

scast_status option_whole(void *field, const struct option_row *row, const char *text,
                          scast_error *err)
{
    double value;
    if (!whole_parse(&value, text, row->min, row->max))
        return FAIL(err, SCAST_EINVAL, "'%s' is not a whole number from %.0f to %.0f",
                    shown(text).text, row->min, row->max);
    *(size_t *)field = (size_t)value;
    return SCAST_OK;
}

scast_status option_size(void *field, const struct option_row *row, const char *text,
                         scast_error *err)
{
    (void)row;
    return size_parse(field, text, err);
}

scast_status option_time(void *field, const struct option_row *row, const char *text,
                         scast_error *err)
{
    double *seconds = field;
    if (!quantity_parse(seconds, QUANTITY_TIME, text) || *seconds < (row->min < 0 ? 0 : 0.001) ||
        *seconds >= 1e9)
        return FAIL(err, SCAST_EINVAL, "'%s' is no time, such as 90s, 40m, 1h30m or 1-12:00:00",
                    shown(text).text);
    return SCAST_OK;
}

scast_status option_share(void *field, const struct option_row *row, const char *text,
                          scast_error *err)
{
    if (!share_parse(field, text) || (row->min > 0 && *(double *)field <= 0))
        return FAIL(err, SCAST_EINVAL, "'%s' is not a share %s 0 to below 1, such as 0.1 or 10%%",
                    shown(text).text, row->min > 0 ? "from above" : "from");
    return SCAST_OK;
}

scast_status option_choice(void *field, const struct option_row *row, const char *text,
                           scast_error *err)
{
    unsigned place = 0;
    for (const char *choice = row->value; *choice; place++) {
        size_t length = strcspn(choice, "|");
        if (text_same_but_for_case(phrase_of("%.*s", (int)length, choice).text, text)) {
            *(unsigned *)field = place;
            return SCAST_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return FAIL(err, SCAST_EINVAL, "'%s' is none of %s", shown(text).text, row->value);
}
