/* What apply or undo did to a directory. */
#pragma once

#include "advise/job_plan.h"
#include "output/buffer.h"

struct change_report {
    const struct directory *directory;
    const struct layout_change *change;
    const struct guards *guards;
    const struct job_plan *plan; /* NULL for an undo */
    bool is_for_run;             /* an undo that took back no apply */
    bool is_unread;              /* of the directory, only the path is known */
};

void report_change(struct buffer *buffer, enum format format, const struct change_report *report);
