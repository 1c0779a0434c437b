#ifndef TESTS_FUZZ_STREAM_H
#define TESTS_FUZZ_STREAM_H

#include "fuzz/fuzz.h"
#include "report/forecast_report.h"

/* Any forecaster that loads must take any lines. This cuts `lines` apart. */
static inline void stream_lines(const struct forecaster *model, char *lines)
{
    struct arena arena = {0};
    struct buffer buffer = {0};
    struct stepper *stepper = stepper_new(&arena, model);
    insist(stepper);
    struct job_set job_set = forecaster_job_set(model);
    for (char *line; (line = strsep(&lines, "\n"));)
        (void)stream_take_line(&buffer, stepper, &job_set, line, NULL);
    insist_on_plain_text(&buffer);
    job_set_free(&job_set);
    arena_free(&arena);
}

#endif
