#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <stripecast/stripecast.h>

#include "cli/commands.h"

enum { EXIT_USAGE = 2 };

static void write_overview(struct buffer *buffer)
{
    buffer_add(buffer, "Usage: stripecast COMMAND [OPTION...]\n\n");
    buffer_paragraph(
        buffer, 0,
        "Learns how a parallel file system behaves, and tells each job the fewest storage "
        "targets (or I/O nodes) that give near-peak bandwidth.");
    buffer_add(buffer, "\nCommands:\n");
    size_t start = buffer->size;
    for (const struct catalog_row *row = CATALOG; row->run; row++)
        buffer_add(buffer, "  %s\t%s\n", row->command.name, row->command.summary);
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
static const struct catalog_row *find_command(char **words)
{
    for (const struct catalog_row *row = CATALOG; words[0] && row->run; row++) {
        bool is_pair = strchr(row->command.name, ' ') != NULL;
        if (is_pair ? words[1] && strcmp(row->command.name,
                                         phrase_of("%s %s", words[0], words[1]).text) == 0
                    : strcmp(row->command.name, words[0]) == 0)
            return row;
    }
    return NULL;
}

static scast_status dispatch(struct job *job, char **words, scast_error *err)
{
    static const char HELP[] = "--help -h help";
    if (!words[0])
        return FAIL(err, SCAST_EINVAL, "name a command, such as train or advise");
    if (word_in(words[0], "--version -V version")) {
        buffer_add(&job->buffer, "stripecast %s\n", scast_version());
        return SCAST_OK;
    }
    bool help = word_in(words[0], HELP);
    const struct catalog_row *row = find_command(words + help);
    if (!row && strcmp(words[0], "forecast") == 0 && !(help = words[1] && word_in(words[1], HELP)))
        return FAIL(err, SCAST_EINVAL,
                    "follow forecast with collect, import, train, evaluate, predict or tune");
    if (!row && !help)
        return FAIL(err, SCAST_EINVAL, "'%s' is no command", shown(words[0]).text);
    if (!help)
        TRY(arguments_parse(&job->arguments, &row->command,
                            words + (strchr(row->command.name, ' ') ? 2 : 1), err));
    if (!help && !job->arguments.help)
        return row->run(job, err);
    if (row)
        write_command_help(&job->buffer, &row->command);
    else
        write_overview(&job->buffer);
    return SCAST_OK;
}

static void job_free(struct job *job)
{
    campaign_free(&job->campaign);
    study_free(&job->study);
    if (job->collection)
        collection_free(job->collection);
    job_set_free(&job->job_set);
    forecaster_free(job->forecaster);
    trace_free(&job->trace);
    measurements_free(&job->second_runs);
    place_close(&job->place);
    free(job->targets.list);
    model_free(job->model);
    for (size_t i = 0; i < MAX_SECTIONS; i++)
        model_free(job->site_models[i]);
    for (size_t when = 0; when < COUNT_OF(job->sides); when++)
        for (size_t i = 0; i < job->sides[when].count; i++)
            profile_free(&job->sides[when].runs[i]);
    free(job->sacct.rows);
    measurements_free(&job->runs);
    arena_free(&job->arena);
    buffer_free(&job->buffer);
    free(job);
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

/* For `run`, the job's own command, which is cut off from ours; else NULL. */
static char **split_off_job(const struct catalog_row *entry, char **words)
{
    for (; entry && entry->command.bit == RUN && *words; words++)
        if (strcmp(*words, "--") == 0 && words[1]) {
            *words = NULL;
            return words + 1;
        }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc == 0)
        return EXIT_USAGE;
    json_set_alloc_funcs(allocate_for_json, free);
    struct job *job = calloc(1, sizeof *job);
    if (job)
        job->notes = (struct notes){print_note, job};
    const struct catalog_row *entry = find_command(argv + 1);
    char **job_words = split_off_job(entry, argv + 1);
    if (job_words) {
        int code = run_with_job(job, &entry->command, argv + 2, job_words);
        free(job); /* only another process has filled it */
        return code;
    }
    if (!job) {
        print_error("out of memory");
        return EXIT_FAILURE;
    }
    /* A limit on file size then fails the write, which is reported, instead of killing us. */
    (void)signal(SIGXFSZ, SIG_IGN);
    scast_error error;
    scast_status status = dispatch(job, argv + 1, &error);
    if (status == SCAST_OK)
        status = print_buffer(&job->buffer, &error);
    if (status == SCAST_EINVAL)
        text_append(error.text, sizeof error.text, "\nSee 'stripecast %s%s--help'.",
                    entry ? entry->command.name : "", entry ? " " : "");
    if (status != SCAST_OK)
        print_error(error.text);

    job_free(job);
    return status == SCAST_OK ? EXIT_SUCCESS : status == SCAST_EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
