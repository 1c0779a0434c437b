/* The lasting changes of a file system's speed. Steps that began together are one change. */
#pragma once

#include "data/finished_run.h"

enum { MAX_LASTING_CHANGES = 200, MAX_CHANGE_PARTS = 32 };

/* What a series of speeds is of. */
enum part_kind { PART_PATTERN, PART_OPERATION, PART_TARGET };

struct change_part {
    enum part_kind kind;
    uint64_t series; /* the hash of a pattern's key, an operation, or a target's index */
    double ratio;    /* of the speed since the change to that before */
    double since;
    double ended;   /* when it was back at its former speed; else NAN */
    bool is_undone; /* by one step back */
    /* Of a pattern. */
    char application[NAME_SIZE];
    int64_t user;
    struct pattern pattern;
    uint32_t count;
};

struct lasting_change {
    double detected, since;
    bool is_recovery;  /* from an earlier change */
    size_t part_count; /* those past the limit are only counted */
    struct change_part parts[MAX_CHANGE_PARTS];
};

/* Starts as {0}. It keeps the newest. */
struct change_list {
    size_t count, capacity;
    struct lasting_change *items; /* by `detected`; malloc'ed */
    uint64_t total;               /* with those that were dropped */
};

static inline size_t parts_kept(const struct lasting_change *change)
{
    return change->part_count < MAX_CHANGE_PARTS ? change->part_count : MAX_CHANGE_PARTS;
}

/* "pattern", "operation" or "target". */
const char *part_kind_name(enum part_kind kind);

/* Whether some part of it has not gone back. */
bool change_holds(const struct lasting_change *change);

/* The step may have begun as early as `earliest`. */
scast_status changes_add(struct change_list *list, const struct change_part *part, double earliest,
                         double now, scast_error *err);

/* Notes that the series' last step ended at the part's `since`. */
void changes_end(struct change_list *list, const struct change_part *part);

void changes_codec(struct codec *codec, struct change_list *list, const struct schema *schema);
