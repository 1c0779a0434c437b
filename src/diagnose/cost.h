/* From what a rule saw to a range of seconds. README.md explains the yardsticks. */
#pragma once

#include "diagnose/rules.h"

/* The targets that serve a group at one time, or 0 if the log does not show them. */
double busy_targets(const struct subject *subject);

/* Whether the group's bandwidth is below what even a modest file system would give it. */
bool is_slow(const struct subject *subject);

/* Whether a job gets what a modest file system would give its processes, with any layout. */
bool job_is_quick(const struct job_profile *profile);

/* Whether each process, or the job as a whole, is too fast to be held back by its calls. */
bool is_brisk(const struct subject *subject);

/* In bytes a second, while a process is inside its calls. */
double speed_of_process(const struct subject *subject);

/* The share of the time that goes to `calls` of a flow, if each costs as much as moving
 * `bytes_per_call`. */
double share_of_calls(const struct access_stats *flow, double calls, double bytes_per_call);

/* Sets the cost from the least and the most that a remedy can save, as shares of the subject's
 * time. Both shrink where the job is already near what a file system can give. Returns true. */
bool set_cost(struct symptom *out, const struct subject *subject, double low, double high);

/* "read" or "write". */
const char *verb_of(const struct subject *subject);

/* "470 million", or "2,048". */
struct phrase amount_shown(double count);
