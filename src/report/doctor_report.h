/* What doctor found. */
#ifndef REPORT_DOCTOR_REPORT_H
#define REPORT_DOCTOR_REPORT_H

#include "campaign/doctor.h"
#include "output/buffer.h"

void report_doctor(struct buffer *buffer, enum format format, const struct doctor_result *result,
                   const struct filesystem *fs, const char *directory);

#endif
