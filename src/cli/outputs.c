/* The files that commands write. */
#include <string.h>

#include "base/file.h"
#include "cli/commands.h"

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

struct phrase list_sources(const struct arguments *a)
{
    char names[128] = "";
    size_t listed = size_min(a->file_count, 3);
    for (size_t i = 0; i < listed; i++)
        text_list(names, sizeof names, last_name(a->files[i]).text);
    return listed < a->file_count ? phrase_of("%s and %zu more", names, a->file_count - listed)
                                  : phrase_of("%s", names);
}

scast_status check_output(const struct arguments *a, const char *what, const char *example,
                          scast_error *err)
{
    if (!a->output)
        return FAIL(err, SCAST_EINVAL, "name the %s to write with -o %s", what, example);
    return check_writable(a, a->output, "-o", err);
}

scast_status check_writable(const struct arguments *a, const char *path, const char *flag,
                            scast_error *err)
{
    const char *const named[] = {a->jobs, a->transfers, a->test};
    for (size_t i = 0; i < a->file_count + COUNT_OF(named); i++) {
        const char *input = i < a->file_count ? a->files[i] : named[i - a->file_count];
        if (input && file_is_same(path, input))
            return FAIL(err, SCAST_EINPUT, "%s would overwrite the input %s; choose another name",
                        flag, shown(input).text);
    }
    if (a->model && file_is_same(path, a->model))
        return FAIL(err, SCAST_EINPUT, "%s would overwrite the model; choose another name", flag);
    return file_check_replaceable(path, err);
}

scast_status save_buffer(struct buffer *buffer, const char *path, scast_error *err)
{
    scast_status status =
        buffer->failed ? FAIL_MEMORY(err) : file_replace(path, buffer->text, buffer->size, err);
    buffer_free(buffer);
    return status;
}
