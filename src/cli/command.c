#include "cli/command.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/parallel.h"
#include "output/html.h"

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

scast_status check_writable(const struct context *context, const char *path, const char *flag,
                            const char *const *inputs, size_t input_count, scast_error *err)
{
    for (size_t i = 0; i < input_count + context->line.operand_count; i++) {
        const char *input = i < input_count ? inputs[i] : context->line.operands[i - input_count];
        if (input && file_is_same(path, input))
            return FAIL(err, SCAST_EINPUT, "%s would overwrite the input %s; choose another name",
                        flag, shown(input).text);
    }
    return file_check_replaceable(path, err);
}

scast_status check_output(const struct context *context, const char *path, const char *what,
                          const char *example, scast_error *err)
{
    return path ? check_writable(context, path, "-o", NULL, 0, err)
                : FAIL(err, SCAST_EINVAL, "name the %s to write with -o %s", what, example);
}

scast_status check_page_output(const struct context *context, const char *path, const char *input,
                               scast_error *err)
{
    TRY(check_writable(context, path, "-o", &input, 1, err));
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return SCAST_OK;
    struct infile file;
    char start[512];
    size_t size = 0;
    scast_status result = infile_open(&file, strcmp(path, "-") == 0 ? "./-" : path, SIZE_MAX, err);
    if (result == SCAST_OK)
        result = infile_read(&file, start, &size, sizeof start, err);
    if (infile_close(&file, NULL, result) != SCAST_OK || !html_is_our_page(start, size))
        return FAIL(err, SCAST_EINPUT,
                    "-o would overwrite %s, which is no page of stripecast's; choose another name",
                    shown(path).text);
    return SCAST_OK;
}

scast_status save_buffer(struct buffer *buffer, const char *path, scast_error *err)
{
    scast_status status =
        buffer->failed ? FAIL_MEMORY(err) : file_replace(path, buffer->text, buffer->size, err);
    buffer_free(buffer);
    return status;
}
