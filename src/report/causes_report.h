/* The causes of a job's slow I/O as a JSON tree. The text, the reply and the page are all written
 * from that tree, so they cannot disagree, and it can be stored. */
#pragma once

#include "advise/log_advice.h"
#include "report/fields.h"

/* The costliest first. Only "files", "remedy" and each step's "snippet" hold names from the log. */
json_t *json_causes(const struct job_profile *profile, const struct log_advice *advice);

/* The steps to a group's advised layout, in the form of a cause's "remedy_steps". */
json_t *json_layout_steps(const struct group_advice *advice);

/* Such steps, as a list in a text. */
void write_steps(struct buffer *buffer, const json_t *steps);

/* "12 to 70 s", "up to 70 s" or "about 70 s". */
struct phrase seconds_range_shown(double low, double high);
struct phrase saving_shown(const json_t *cause);

/* "estimated from the log" or "predicted by a model". */
const char *saving_basis_shown(const json_t *cause);

/* What follows the names in "files", such as " (64 files)"; or "". */
struct phrase file_count_shown(const json_t *cause);

/* For a list of several causes. */
#define SAVINGS_OVERLAP "The savings do not add up, since one remedy can shrink the other causes."
