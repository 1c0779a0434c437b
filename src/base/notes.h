/* Notices, warnings and progress. The library never prints, so it passes them to a callback. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum note_level { NOTE_NOTICE, NOTE_WARNING };

struct notes {
    void (*receive)(void *context, enum note_level level, const char *text);
    void *context;
};

/* `tell` is called from any thread, after each fit. It may be NULL. */
struct progress {
    void (*tell)(void *context, const char *stage, size_t done, size_t total);
    void *context;
};

/* `notes` may be NULL. */
void note(const struct notes *notes, enum note_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);
