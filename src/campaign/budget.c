#include "campaign/budget.h"

static const struct {
    const char *name, *shown;
} REASONS[] = {
    [STOP_NONE] = {"", ""},
    [STOP_RUNS] = {"runs", "the limit on runs"},
    [STOP_TIME] = {"time", "the limit on time"},
    [STOP_BYTES] = {"bytes", "the limit on bytes"},
    [STOP_FREE_SPACE] = {"free_space", "the limit on free space"},
    [STOP_TARGET_SPACE] = {"target_space", "the limit on a target's free space"},
    [STOP_QUOTA] = {"quota", "the limit of a quota"},
    [STOP_OBJECTS] = {"objects", "the limit on objects"},
    [STOP_BUSY] = {"busy", "the file system stayed busy"},
    [STOP_SIGNAL] = {"signal", "it was interrupted"},
    [STOP_FAILURES] = {"failures", "too many failed in a row"},
    [STOP_ALL_RUN] = {"space", "all were run"},
    [STOP_ALL_DRAWN] = {"table", "none was left"},
};

const char *stop_reason_name(enum stop_reason reason)
{
    return REASONS[reason].name;
}

const char *stop_reason_shown(enum stop_reason reason)
{
    return REASONS[reason].shown;
}
