/* What `evaluate --test` shows: models of one table, tried on another. */
#pragma once

#include "output/buffer.h"
#include "study/transfer.h"

void report_transfer(struct buffer *buffer, enum format format,
                     const struct transfer_study *transfer, const struct study *study);
