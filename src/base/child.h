/* Other programs, run without a shell and never without a limit on time. */
#pragma once

#include <limits.h>
#include <signal.h>

#include "base/memory.h"
#include "base/text.h"

enum { MAX_WORDS = 256 };

/* A program and its arguments. Starts as {arena}. A failure sticks in the arena. */
struct words {
    struct arena *arena;
    size_t count;
    char *list[MAX_WORDS + 1];
    const char *directory; /* to run it in; or NULL */
    int output; /* an open file for what it prints, up to 8 GiB; with 0 that is kept in memory */
};

/* Adds one word, whatever it holds. */
void words_add(struct words *words, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds the blank-separated words of `text`. Quotes keep blanks in a word; nothing is expanded.
 * False if a quote is not closed. */
bool words_split(struct words *words, const char *text);

/* As one would type them into a shell, or NULL. */
char *words_shown(const struct words *words);

struct child_limits {
    double seconds;
    double grace;                      /* between asking it to end, and killing it */
    const volatile sig_atomic_t *stop; /* ends it early once set; may be NULL */
};

struct child {
    enum { CHILD_EXITED, CHILD_KILLED, CHILD_TIMED_OUT, CHILD_STOPPED } end;
    int code; /* its exit status, or the signal */
    char *output, *errors;
};

/* Fails only if the program cannot be started. Its whole process group is ended past the limits,
 * if it fails, and if this process dies. The texts live in the arena of the words. */
scast_status child_run(struct child *out, const struct words *words, struct child_limits limits,
                       scast_error *err);

static inline bool child_succeeded(const struct child *child)
{
    return child->end == CHILD_EXITED && child->code == 0;
}

/* Says how it failed, in its own words too. */
scast_status child_failure(const struct child *child, const struct words *words,
                           struct child_limits limits, scast_error *err);

/* Where a program would be in the folder of this one. False if it is not there. */
bool program_beside(char path[PATH_MAX], const char *name);

/* Where the PATH has the program, or NULL. */
char *program_find(struct arena *arena, const char *name);
