/* The refusals that protect users from a likely mistake, and that --force overrules. */
#pragma once

#include <stdbool.h>

#include "base/notes.h"

enum guard {
    GUARD_MOUNT_ROOT,
    GUARD_UNUSUAL_LAYOUT,
    GUARD_EXCLUDED,
    GUARD_OTHER_SYSTEM,
    GUARD_OUT_OF_RANGE,
    GUARD_NO_REASON,
    GUARD_OTHER_DIRECTORY,
    GUARD_OTHERS_CHANGE,
    GUARD_COUNT
};

struct guards {
    bool is_forced;
    const struct notes *notes; /* may be NULL */
    unsigned lifted;           /* a bit for each guard that was overruled */
};

/* Fails with the cause. If forced, it warns instead, and names the guard. */
scast_status guard_refuse(struct guards *guards, enum guard guard, scast_error *err,
                          const char *cause, ...) PRINTF_LIKE(4, 5);

/* As warnings and JSON name it, such as "mount-root". */
const char *guard_name(enum guard guard);
