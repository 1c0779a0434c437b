/* What apply, undo and doctor did to a directory. */
#ifndef REPORT_LAYOUT_REPORT_H
#define REPORT_LAYOUT_REPORT_H

#include "advise/prescription.h"
#include "campaign/doctor.h"
#include "fs/apply.h"
#include "output/buffer.h"

struct change_report {
    const struct place *place;
    const struct layout_change *outcome;

    const struct prescription *wanted; /* NULL for an undo */
    const struct model *model;
};

void report_change(struct buffer *buffer, enum format format, const struct change_report *report);

/* doctor_report.c */
void report_diagnosis(struct buffer *buffer, enum format format,
                      const struct doctor_result *diagnosis, const struct place *place);

#endif
