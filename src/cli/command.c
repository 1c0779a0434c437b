#include "cli/command.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"

#define AT(field) offsetof(struct context, field)

const struct option_row CONTEXT_OPTIONS[] = {
    OPTION("format", "text|json|csv", option_choice, AT(format), "of the result", .preset = "text"),
    OPTION("seed", "N", option_whole, AT(seed), "of random choices", .max = 0x1p53, .preset = "1"),
    OPTION("threads", "N", option_whole, AT(threads), "changes no result (default up to 4)",
           .min = 1, .max = MAX_THREADS),
    OPTION("quiet", NULL, option_switch, AT(quiet), "no notices or progress; warnings stay",
           .letter = 'q'),
    {0}};

void command_write_help(struct buffer *buffer, const struct command *command)
{
    buffer_add(buffer, "Usage: stripecast %s %s\n\n", command->name, command->usage);
    buffer_paragraph(buffer, 0, "%s. %s", command->summary, command->details);
    buffer_add(buffer, "\nExamples:\n%s", command->examples);
    options_write_help(buffer, command->groups);
}

/* Also of a folder that was typed with a slash at its end. */
static struct phrase last_name(const char *path)
{
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > 0 && path[start - 1] != '/')
        start--;
    return shown(phrase_of("%.*s", (int)(end - start), path + start).text);
}

struct phrase operands_shown(const struct context *context)
{
    char names[128] = "";
    size_t count = context->line.operand_count;
    size_t listed = size_min(count, 3);
    for (size_t i = 0; i < listed; i++)
        text_list(names, sizeof names, last_name(context->line.operands[i]).text);
    return listed < count ? phrase_of("%s and %zu more", names, count - listed)
                          : phrase_of("%s", names);
}

/* A folder holds every file below it. */
static bool holds_file(const char *input, const char *path)
{
    char folder[PATH_MAX];
    char file[PATH_MAX];
    return realpath(input, folder) && realpath(path, file) && path_prefix_length(folder, file);
}

scast_status check_output(struct context *context, const char *path, enum output_kind kind,
                          const char *flag, const char *input, scast_error *err)
{
    const struct command_line *line = &context->line;
    for (size_t i = 0; i <= line->operand_count && file_has_content(path); i++) {
        const char *name = i < line->operand_count ? line->operands[i] : input;
        if (name && (file_is_same(path, strcmp(name, "-") == 0 ? "/dev/stdin" : name) ||
                     (name == input && holds_file(input, path))))
            return FAIL(err, SCAST_EINPUT, "%s would overwrite the input %s; choose another name",
                        flag, shown(path).text);
    }
    context->is_stdout_taken |= file_descriptor_named(path) == STDOUT_FILENO;
    return output_check(path, kind, flag, err);
}

scast_status save_buffer(struct buffer *buffer, const char *path, scast_error *err)
{
    scast_status status =
        buffer->failed ? FAIL_MEMORY(err) : file_replace(path, buffer->text, buffer->size, err);
    buffer_free(buffer);
    return status;
}
