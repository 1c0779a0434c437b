#include "fs/guard.h"

#include "base/text.h"

const char *guard_name(enum guard guard)
{
    static const char *const NAMES[GUARD_COUNT] = {[GUARD_MOUNT_ROOT] = "mount-root",
                                                   [GUARD_UNUSUAL_LAYOUT] = "unusual-layout",
                                                   [GUARD_EXCLUDED] = "excluded",
                                                   [GUARD_OTHER_SYSTEM] = "other-system",
                                                   [GUARD_OUT_OF_RANGE] = "out-of-range",
                                                   [GUARD_NO_REASON] = "no-reason",
                                                   [GUARD_OTHER_DIRECTORY] = "other-directory",
                                                   [GUARD_OTHERS_CHANGE] = "changed-since"};
    return NAMES[guard];
}

scast_status guard_refuse(struct guards *guards, enum guard guard, scast_error *err,
                          const char *cause, ...)
{
    char text[1024] = "";
    va_list args;
    va_start(args, cause);
    text_vappend(text, sizeof text, cause, args);
    va_end(args);
    if (!guards->is_forced)
        return FAIL(err, SCAST_EINPUT, "%s. To go on all the same, use --force", text);
    note(guards->notes, NOTE_WARNING, "--force lifted the guard '%s': %s", guard_name(guard), text);
    guards->lifted |= 1U << guard;
    return SCAST_OK;
}
