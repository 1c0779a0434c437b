/* What `monitor retrain` found and did. */
#pragma once

#include "monitor/production.h"
#include "output/result.h"

struct retraining {
    const char *model;
    const char *kept_as; /* the old model's new path; NULL unless it was replaced */
    double recent_seconds;
    size_t earlier_runs, runs_without_count;
    struct model_contest contest;
    bool is_dry_run, is_reloaded;
};

static inline bool retraining_has_scores(const struct retraining *r)
{
    return r->earlier_runs > 0 && r->contest.runs > 0;
}

void report_retraining(struct buffer *buffer, enum format format, const struct retraining *r);
