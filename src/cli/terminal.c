#include "cli/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* If standard error fails there is nowhere left to say so, hence the casts to void. */

void print_note(void *context, enum note_level level, const char *text)
{
    if (level == NOTE_WARNING || !((const struct context *)context)->quiet)
        (void)fprintf(stderr, "stripecast: %s: %s\n", level == NOTE_WARNING ? "warning" : "note",
                      text);
}

void print_error(const char *text)
{
    (void)fprintf(stderr, "stripecast: error: %s\n", text);
}

static bool shows_progress(const struct context *context)
{
    return !context->quiet && isatty(STDERR_FILENO);
}

void print_logs_read(void *context, size_t logs)
{
    if (shows_progress(context))
        (void)fprintf(stderr, "%-24s\r",
                      logs == SIZE_MAX ? "" : phrase_of("Read %zu logs", logs).text);
}

void print_progress(void *context, const char *stage, size_t done, size_t total)
{
    const struct context *c = context;
    if (shows_progress(c))
        (void)fprintf(stderr, "%-60s\r",
                      done < total ? phrase_of("%s: %zu of %zu fits", stage, done, total).text
                                   : "");
    else if (c->logs_stages && !c->quiet && done == 1)
        (void)fprintf(stderr, "%s: %zu fits\n", stage, total);
}

void print_line(const struct context *context, const char *text)
{
    if (!context->quiet)
        (void)fprintf(stderr, "%s\n", text);
}

void print_epoch(void *context, size_t epoch, double loss)
{
    struct phrase line = phrase_of("epoch %zu: held-out loss %.4f", epoch, loss);
    if (shows_progress(context))
        (void)fprintf(stderr, "%-40s\r", epoch > 0 ? line.text : "");
    else if (epoch == 1 || (epoch > 0 && epoch % 10 == 0))
        print_line(context, line.text);
}

scast_status print_buffer(struct buffer *buffer, scast_error *err)
{
    TRY_MEMORY(!buffer->failed, err);
    size_t size = buffer->size;
    buffer->size = 0;
    if (size > 0 && (fwrite(buffer->text, 1, size, stdout) != size || fflush(stdout) != 0))
        return FAIL_ERRNO(err, errno, "cannot write to standard output");
    return SCAST_OK;
}

bool terminal_has_unicode(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strstr(folded(locale).text, "utf8") != NULL;
    }
    return false;
}
