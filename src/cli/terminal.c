/* All that the program prints goes through here. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "report/campaign_report.h"

/* If standard error fails there is nowhere left to say so, hence the casts to void. */

void print_note(void *job, enum note_level level, const char *text)
{
    if (level == NOTE_WARNING || !((const struct job *)job)->arguments.quiet)
        (void)fprintf(stderr, "stripecast: %s: %s\n", level == NOTE_WARNING ? "warning" : "note",
                      text);
}

void print_error(const char *text)
{
    (void)fprintf(stderr, "stripecast: error: %s\n", text);
}

static bool shows_progress(const struct job *job)
{
    return !job->arguments.quiet && isatty(STDERR_FILENO);
}

void print_logs_read(void *job, size_t logs)
{
    if (shows_progress(job))
        (void)fprintf(stderr, "%-24s\r",
                      logs == SIZE_MAX ? "" : phrase_of("Read %zu logs", logs).text);
}

void print_progress(void *context, const char *stage, size_t done, size_t total)
{
    const struct job *job = context;
    if (shows_progress(job))
        (void)fprintf(stderr, "%-60s\r",
                      done < total ? phrase_of("%s: %zu of %zu fits", stage, done, total).text
                                   : "");
    else if (job->logs_stages && !job->arguments.quiet && done == 1)
        (void)fprintf(stderr, "%s: %zu fits\n", stage, total);
}

void print_line(const struct job *job, const char *text)
{
    if (!job->arguments.quiet)
        (void)fprintf(stderr, "%s\n", text);
}

void print_epoch(void *job, size_t epoch, double loss)
{
    struct phrase line = phrase_of("epoch %zu: held-out loss %.4f", epoch, loss);
    if (shows_progress(job))
        (void)fprintf(stderr, "%-40s\r", epoch > 0 ? line.text : "");
    else if (epoch == 1 || (epoch > 0 && epoch % 10 == 0))
        print_line(job, line.text);
}

/* A line a run, so that a batch job's log has them too. */
void print_trial(const struct job *job, const struct campaign *campaign)
{
    struct buffer line = {0};
    write_progress(&line, campaign);
    if (!job->arguments.quiet && !line.failed)
        (void)fputs(line.text, stderr);
    buffer_free(&line);
}

scast_status print_buffer(struct buffer *buffer, scast_error *err)
{
    if (buffer->failed)
        return FAIL_MEMORY(err);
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
