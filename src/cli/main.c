#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <stripecast/stripecast.h>

#include "base/parallel.h"
#include "cli/commands.h"

/* In the order of the help. */
static const struct command *const COMMANDS[] = {&DOCTOR_COMMAND,
                                                 &CALIBRATE_COMMAND,
                                                 &TRAIN_COMMAND,
                                                 &ADVISE_COMMAND,
                                                 &APPLY_COMMAND,
                                                 &UNDO_COMMAND,
                                                 &RUN_COMMAND,
                                                 &STATUS_COMMAND,
                                                 &INSPECT_COMMAND,
                                                 &COMPARE_COMMAND,
                                                 &AUDIT_COMMAND,
                                                 &EVALUATE_COMMAND,
                                                 &REPORT_COMMAND,
                                                 &SIMULATE_COMMAND,
                                                 &SUMMARIZE_COMMAND,
                                                 &IMPORT_COMMAND,
                                                 &DESCRIBE_COMMAND,
                                                 &FORECAST_COLLECT_COMMAND,
                                                 &FORECAST_IMPORT_COMMAND,
                                                 &FORECAST_TRAIN_COMMAND,
                                                 &FORECAST_EVALUATE_COMMAND,
                                                 &FORECAST_PREDICT_COMMAND,
                                                 &FORECAST_TUNE_COMMAND,
                                                 NULL};

static void write_overview(struct buffer *buffer)
{
    buffer_add(buffer, "Usage: stripecast COMMAND [OPTION...]\n\n");
    buffer_paragraph(
        buffer, 0,
        "Learns how a parallel file system behaves, and tells each job the fewest storage "
        "targets (or I/O nodes) that give near-peak bandwidth.");
    buffer_add(buffer, "\nCommands:\n");
    size_t start = buffer->size;
    for (size_t i = 0; COMMANDS[i]; i++)
        buffer_add(buffer, "  %s\t%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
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

/* A name has one word or two. */
static const struct command *find_command(char **words)
{
    for (size_t i = 0; words[0] && COMMANDS[i]; i++) {
        bool is_pair = strchr(COMMANDS[i]->name, ' ') && words[1];
        struct phrase name =
            phrase_of("%s%s%s", words[0], is_pair ? " " : "", is_pair ? words[1] : "");
        if (strcmp(COMMANDS[i]->name, name.text) == 0 &&
            is_pair == (strchr(COMMANDS[i]->name, ' ') != NULL))
            return COMMANDS[i];
    }
    return NULL;
}

/* For words that begin with no command's name. */
static scast_status answer_without_command(struct buffer *output, char **words, scast_error *err)
{
    static const char HELP[] = "--help -h help";
    if (!words[0])
        return FAIL(err, SCAST_EINVAL, "name a command, such as train or advise");
    bool is_forecast = strcmp(words[0], "forecast") == 0;
    if (word_in(words[0], "--version -V version"))
        buffer_add(output, "stripecast %s\n", scast_version());
    else if (word_in(words[0], HELP) && find_command(words + 1))
        command_write_help(output, find_command(words + 1));
    else if (words[is_forecast] && word_in(words[is_forecast], HELP))
        write_overview(output);
    else if (is_forecast)
        return FAIL(err, SCAST_EINVAL,
                    "follow forecast with collect, import, train, evaluate, predict or tune");
    else
        return FAIL(err, SCAST_EINVAL, "'%s' is no command", shown(words[0]).text);
    return SCAST_OK;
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

/* `words` begin with the last word of the command's name. */
static int run_command(const struct command *command, char **words)
{
    struct context *context = command->context;
    const struct command_line *line = &context->line;
    context->notes = (struct notes){.receive = print_note, .context = context};
    context->threads = default_threads();
    if (command->init)
        command->init();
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

int main(int argc, char **argv)
{
    if (argc == 0)
        return EXIT_USAGE;
    json_set_alloc_funcs(allocate_for_json, free);
    const struct command *command = find_command(argv + 1);
    if (command)
        return run_command(command, argv + (strchr(command->name, ' ') ? 2 : 1));
    struct buffer output = {0};
    scast_error error;
    return finish(answer_without_command(&output, argv + 1, &error), &output, NULL, &error);
}
