#include "cli/arguments.h"

#include <string.h>

#include "base/parallel.h"
#include "cli/options.h"

/* Names are never abbreviated, so that a new option cannot break a script. */
static const struct option_row *find_option(const struct command *command, const char *word,
                                            const char **attached)
{
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word + 2, "=") : 1;
    const char *end = word + 1 + is_long + length;
    *attached = *end ? end + is_long : NULL;
    for (const struct option_row *row = OPTIONS; row->name; row++) {
        bool matches =
            is_long ? strlen(row->name) == length && strncmp(row->name, word + 2, length) == 0
                    : row->letter == word[1];
        if (matches && row->commands & command->bit)
            return row;
    }
    return NULL;
}

/* Takes the option at `*word`, and moves on to its argument if that is a word of its own. */
static scast_status take_option(struct arguments *out, const struct command *command, char ***word,
                                scast_error *err)
{
    const char *text;
    const struct option_row *row = find_option(command, **word, &text);
    if (!row)
        return FAIL(err, SCAST_EINVAL, "%s has no option %s", command->name, shown(**word).text);
    if (!row->argument && text)
        return FAIL(err, SCAST_EINVAL, "--%s takes no value", row->name);
    if (row->argument && !text) {
        text = (*word)[1];
        if (!text || strncmp(text, "--", 2) == 0)
            return FAIL(err, SCAST_EINVAL, "--%s needs a value: %s", row->name, row->argument);
        ++*word;
    }
    if (row->group == GROUP_LIVE)
        out->live_flag = row->name;
    scast_status status = row->take(out, row, text, err);
    if (status != SCAST_OK)
        error_prefix(err, "--%s: ", row->name);
    return status;
}

scast_status arguments_parse(struct arguments *out, const struct command *command, char **words,
                             scast_error *err)
{
    *out = (struct arguments){.files = words,
                              .training = train_defaults(),
                              .folds = 10,
                              .timeout = 1,
                              .top = 10,
                              .deadline = 60,
                              .settle = 1,
                              .patience = 120,
                              .min_free = NAN,
                              .time = NAN,
                              .new_job = io_job_blank()};
    out->new_job.setting[JOB_OPERATION] = NAN;
    out->seed = (size_t)out->training.seed;
    out->training.threads = default_threads();
    bool only_files = false;
    for (char **word = words; *word && !out->help; word++) {
        if (only_files || (*word)[0] != '-' || (*word)[1] == '\0')
            out->files[out->file_count++] = *word;
        else if (command->bit == RUN && out->file_count > 0)
            return FAIL(err, SCAST_EINVAL,
                        "'%s' is no option; a log follows --like, and the job's command --",
                        shown(out->files[0]).text);
        else if (strcmp(*word, "--") == 0)
            only_files = true;
        else
            TRY(take_option(out, command, &word, err));
    }
    out->training.seed = out->seed;
    if (out->like && command->bit != RUN) /* the option's own word has left room */
        memcpy(&out->files[out->file_count++], &out->like, sizeof out->like);
    return SCAST_OK;
}

void write_command_help(struct buffer *buffer, const struct command *command)
{
    static const char *const titles[GROUP_COUNT] = {"The job", "Options", "On the file system",
                                                    "Reading tables", "Common options"};
    buffer_add(buffer, "Usage: stripecast %s %s\n\n", command->name, command->usage);
    buffer_paragraph(buffer, 0, "%s. %s", command->summary, command->details);
    buffer_add(buffer, "\nExamples:\n%s", command->examples);
    for (unsigned group = 0; group < GROUP_COUNT; group++) {
        size_t start = 0;
        for (const struct option_row *row = OPTIONS; row->name; row++) {
            if (row->group != group || !(row->commands & command->bit))
                continue;
            if (start == 0) {
                buffer_add(buffer, "\n%s:\n", titles[group]);
                start = buffer->size;
            }
            buffer_add(buffer, "  %s--%s %s\t%s\n",
                       row->letter ? phrase_of("-%c, ", row->letter).text : "", row->name,
                       row->argument ? row->argument : "", row->help);
        }
        if (start > 0)
            buffer_align(buffer, start, "l");
    }
}
