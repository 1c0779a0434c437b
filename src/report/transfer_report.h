/* What `evaluate --test` shows: models of one table, tried on another. */
#ifndef REPORT_TRANSFER_REPORT_H
#define REPORT_TRANSFER_REPORT_H

#include "output/buffer.h"
#include "study/transfer.h"

void report_transfer(struct buffer *buffer, enum format format,
                     const struct transfer_study *transfer, const struct study *study);

#endif
