/* The reply to a job's owner, in Markdown. It needs no log, only what can be stored of one. */
#pragma once

#include "advise/log_advice.h"
#include "output/json.h"

/* All that a reply says of a job. An audit stores it, under the keys in audit/audit_file.c. */
json_t *json_reply_facts(const struct job_profile *profile, const struct log_advice *advice);

/* `program` is any printable text. `jobs` is more than 1 if the job stands for so many of the
 * program. Facts that are missing are passed over. */
void write_reply(struct buffer *buffer, const char *program, size_t jobs, const json_t *facts);
