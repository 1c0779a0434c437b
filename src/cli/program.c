#include "cli/program.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <stripecast/stripecast.h>

#include "base/child.h"
#include "base/parallel.h"
#include "cli/terminal.h"

static const char HELP[] = "--help -h help";

static void write_overview(struct buffer *buffer, const struct command *const *commands)
{
    buffer_add(buffer, "Usage: stripecast COMMAND [OPTION...]\n\n");
    buffer_paragraph(
        buffer, 0,
        "Learns how a parallel file system behaves, and tells each job the fewest storage "
        "targets (or I/O nodes) that give near-peak bandwidth.");
    buffer_add(buffer, "\nCommands:\n");
    size_t start = buffer->size;
    for (size_t i = 0; commands[i]; i++)
        buffer_add(buffer, "  %s\t%s\n", commands[i]->name, commands[i]->summary);
    buffer_align(buffer, start, "l");
    buffer_add(buffer,
               "\nExamples:\n"
               "  stripecast calibrate /scratch/me --budget 4h -o runs.csv\n"
               "  stripecast report runs.csv -o site.html\n"
               "  stripecast train runs.csv -o site.model\n"
               "  stripecast advise -m site.model --nodes 4 --procs 8 --filestrategy shared-file\n"
               "  stripecast advise -m site.model job.darshan\n"
               "  stripecast audit /logs -m site.model\n\n"
               "'stripecast COMMAND --help' lists a command's options, and 'stripecast --version'\n"
               "shows the release. Exit status: 0 done, 1 bad input or failure, 2 wrong usage.\n");
}

/* The second word of its name, if the first is `group`; else NULL. */
static const char *name_in_group(const struct command *command, const char *group)
{
    size_t length = strlen(group);
    return strncmp(command->name, group, length) == 0 && command->name[length] == ' '
               ? command->name + length + 1
               : NULL;
}

/* A name has one word, or that of its group and one more. */
static const struct command *find_command(const struct command *const *commands, char **words)
{
    for (; words[0] && *commands; commands++) {
        const char *second = name_in_group(*commands, words[0]);
        if (second ? words[1] && strcmp(second, words[1]) == 0
                   : !strchr(words[0], ' ') && strcmp((*commands)->name, words[0]) == 0)
            return *commands;
    }
    return NULL;
}

/* Such as "train, predict or tune"; "" if the word names no group. */
static struct phrase names_in_group(const struct command *const *commands, const char *group)
{
    struct phrase names = {""};
    const char *last = NULL;
    for (; *commands; commands++) {
        const char *name = name_in_group(*commands, group);
        if (name && last)
            text_list(names.text, sizeof names.text, last);
        last = name ? name : last;
    }
    if (last)
        text_append(names.text, sizeof names.text, "%s%s", *names.text ? " or " : "", last);
    return names;
}

/* For words that begin with no command's name. */
static scast_status answer_without_command(struct buffer *output,
                                           const struct command *const *commands, char **words,
                                           scast_error *err)
{
    if (!words[0])
        return FAIL(err, SCAST_EINVAL, "name a command, such as train or advise");
    struct phrase names = names_in_group(commands, words[0]);
    bool is_group = *names.text;
    if (word_in(words[0], "--version -V version"))
        buffer_add(output, "stripecast %s\n", scast_version());
    else if (words[is_group] && word_in(words[is_group], HELP))
        write_overview(output, commands);
    else if (is_group)
        return FAIL(err, SCAST_EINVAL, "follow %s with %s", words[0], names.text);
    else
        return FAIL(err, SCAST_EINVAL, "'%s' is no command", shown(words[0]).text);
    return SCAST_OK;
}

/* It returns only on failure. The PATH is not searched, as it may lead to another release. */
static scast_status become_program_of(const struct command *command, char **argv, scast_error *err)
{
    char path[PATH_MAX];
    if (!program_beside(path, command->program))
        return FAIL(err, SCAST_EIO,
                    "%s needs the program %s, which is not beside stripecast; it is built only "
                    "where SQLite's headers are installed",
                    command->name, command->program);
    argv[0] = path;
    execv(path, argv);
    return FAIL_ERRNO(err, errno, "cannot run %s", shown(path).text);
}

/* Prints the output or the error, and returns the exit status. */
static int finish(scast_status status, struct buffer *output, const struct command *command,
                  scast_error *error)
{
    if (status == SCAST_OK)
        status = print_buffer(output, error);
    if (status == SCAST_EINVAL)
        text_append(error->text, sizeof error->text, "\nSee 'stripecast %s%s--help'.",
                    command ? command->name : "", command ? " " : "");
    if (status != SCAST_OK)
        print_error(error->text);
    buffer_free(output);
    return status == SCAST_OK ? EXIT_SUCCESS : status == SCAST_EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}

/* NULL if flags cannot simply be added to its end. The parsing reorders the words, so this is
 * first. */
static const char *command_as_typed(struct arena *arena, const char *name, char **arguments)
{
    char text[1024] = "";
    text_append(text, sizeof text, "stripecast %s", name);
    for (; *arguments; arguments++) {
        size_t used = strlen(text) + 1;
        text[used - 1] = ' ';
        if (strcmp(*arguments, "--") == 0 || !text_is_printable(*arguments) ||
            !text_shell_word(text + used, sizeof text - used, *arguments))
            return NULL;
    }
    return arena_text(arena, text);
}

/* `words` begin with the last word of the command's name. */
static int run_command(const struct command *command, char **words)
{
    struct context *context = command->context;
    const struct command_line *line = &context->line;
    context->notes = (struct notes){.receive = print_note, .context = context};
    context->threads = default_threads();
    if (command->init)
        command->init();
    context->typed = command_as_typed(&context->arena, command->name, words + 1);
    scast_error error;
    scast_status status = options_parse(&context->line, context, command->groups, words, &error);
    if (line->wants_help) {
        command_write_help(&context->output, command);
        return finish(SCAST_OK, &context->output, command, &error);
    }
    if (command->start_job && line->before_dashes < line->operand_count)
        return command->start_job(status == SCAST_OK ? NULL : &error);
    /* A limit on file size then fails the write, which is reported, instead of killing us. */
    (void)signal(SIGXFSZ, SIG_IGN);
    if (status == SCAST_OK)
        status = command->run(&error);
    if (status == SCAST_OK && context->is_stdout_taken)
        (void)dup2(STDERR_FILENO, STDOUT_FILENO); /* with standard error closed, it follows */
    int code = finish(status, &context->output, command, &error);
    if (command->release)
        command->release();
    arena_free(&context->arena);
    return code;
}

/* Short of memory, Jansson's parser may go on without a character, and a saved layout would be
 * misread. To end here is as safe as a kill. */
static void *allocate_for_json(size_t size)
{
    void *block = malloc(size);
    if (!block) {
        print_error("out of memory");
        _exit(EXIT_FAILURE);
    }
    return block;
}

int program_main(const struct command *const *commands, int argc, char **argv)
{
    if (argc == 0)
        return EXIT_USAGE;
    json_set_alloc_funcs(allocate_for_json, free);
    bool wants_help = argv[1] && word_in(argv[1], HELP);
    const struct command *command = find_command(commands, argv + 1 + wants_help);
    if (command && !command->program && !wants_help)
        return run_command(command, argv + (strchr(command->name, ' ') ? 2 : 1));
    struct buffer output = {0};
    scast_error error;
    scast_status status = SCAST_OK;
    if (!command)
        status = answer_without_command(&output, commands, argv + 1, &error);
    else if (command->program)
        status = become_program_of(command, argv, &error);
    else
        command_write_help(&output, command);
    return finish(status, &output, NULL, &error);
}
