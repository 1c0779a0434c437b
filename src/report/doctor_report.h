/* What doctor found. */
#pragma once

#include "campaign/doctor.h"
#include "output/buffer.h"

void report_doctor(struct buffer *buffer, enum format format, const struct doctor_result *result,
                   const struct campaign *campaign);
