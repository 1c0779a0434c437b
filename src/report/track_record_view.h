/* A track record in sentences, for the terminal and the page alike. */
#pragma once

#include "monitor/summary.h"

struct phrase date_shown(double time);

/* "wrf (user 1001)", and what it does: "write, 64 procs, shared-file, on 4 targets". */
struct phrase owner_shown(const char *application, int64_t user);
struct phrase access_shown(const struct schema *schema, const struct pattern *pattern,
                           uint32_t count);

/* Each is "" if there is nothing to say. */
struct phrase accuracy_sentence(const struct track_record *record, enum predictor predictor,
                                enum score_span span, double now);
struct phrase time_saved_sentence(const struct time_saved *saved);
struct phrase unmeasured_sentence(const struct time_saved *saved);

/* Such as "-3 h 20 min". */
struct phrase signed_duration_shown(double seconds);

struct phrase change_sentence(const struct lasting_change *change);

/* Its widest and largest part that still holds. */
struct phrase change_headline(const struct lasting_change *change);

/* `schema` is only needed for a pattern. */
struct phrase part_subject(const struct change_part *part, const struct schema *schema);
