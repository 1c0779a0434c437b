/* An audit's JSON: a stored format, because the shards of a large audit are merged from it. */
#pragma once

#include "audit/totals.h"
#include "output/buffer.h"

enum { AUDIT_VERSION = 2 };

/* Each kind of example's key in an application, and the keys of its details. */
extern const struct example_format {
    const char *key, *details;
} EXAMPLE_FORMATS[EXAMPLE_KINDS];

#define CAUSE_DETAILS "evidence remedy remedy_steps files file_count log_count"

/* Writes nothing for an application that has no reply. */
typedef void reply_writer(struct buffer *buffer, const struct application *row);

/* Writes ranked totals as JSON, or their applications as CSV. */
void audit_write(struct buffer *buffer, enum format format, const struct audit_totals *totals,
                 reply_writer *write_reply);
