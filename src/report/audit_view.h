/* What an audit's text and its page say alike. */
#pragma once

#include "audit/totals.h"

/* Further causes of an application are only named. */
enum { MAX_CAUSES_TOLD = 3 };

struct phrase hours_shown(double hours);
const char *audit_time_unit(const struct audit_totals *t);
double audit_total_hours(const struct audit_totals *t, size_t sum);

/* "app, user alice", or with the uid where no name is known. */
struct phrase audit_user_shown(const struct application *row);
struct phrase application_shown(const struct application *row);

/* Sentences on what was read, and on what the figures lack. */
void write_audit_scope(struct buffer *buffer, const struct audit_totals *t);
void write_audit_caveats(struct buffer *buffer, const struct audit_totals *t);

/* The site's saving in a sentence. */
struct phrase audit_headline(const struct audit_totals *t);

/* "12 node-hours (8 to 20, estimated)", from sums as a cause has them. */
struct phrase audit_saving_shown(const struct audit_totals *t, const double *saving,
                                 const char *basis);

/* An application's saving and time in I/O, as sentences. */
struct phrase application_figures(const struct audit_totals *t, const struct application *row);

/* "Tiny requests, in 3 of 5 jobs: 12 node-hours (8 to 20, estimated)". */
struct phrase cause_heading(const struct audit_totals *t, const struct application *row,
                            const struct cause_total *cause);

/* The causes past MAX_CAUSES_TOLD as a sentence, or "". */
struct phrase lesser_causes_shown(const struct audit_totals *t, const struct application *row);

/* The advice on the layout, if it asks for a change that no cause does; else NULL. */
const struct example *layout_aside(const struct application *row);

/* What follows the path of an example's log if the job has several, or "". */
struct phrase further_logs_shown(const struct example *example);

/* "14 (OST000e)". */
struct phrase slow_target_shown(const struct target_tally *tally);

#define SLOW_TARGETS_EXPLAINED                                                                     \
    "Each count is out of those that used the target in a way that could show it. The logs tell "  \
    "that a target was slow, not why."

/* In Markdown. Nothing for a row that has no worst job. */
void write_application_reply(struct buffer *buffer, const struct application *row);
