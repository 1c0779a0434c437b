/* The reply to a job's owner, in Markdown. It needs no log, only what can be stored of one. */
#pragma once

#include "output/json.h"

struct reply {
    const char *program; /* any printable text */
    /* The job whose causes and seconds these are; an id of 0 is not shown. */
    int64_t job_id;
    double io_seconds, run_seconds; /* the latter may be NAN */
    size_t jobs;                    /* more than 1 if that job stands for so many of the program */
    bool is_partial;
    const json_t *causes;       /* from json_causes; missing keys are passed over */
    const char *conclusion;     /* sentences for a job without causes; or NULL */
    const json_t *layout_steps; /* that follow those, from json_layout_steps; or NULL */
};

void write_reply(struct buffer *buffer, const struct reply *reply);
