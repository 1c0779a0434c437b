/* Linked into a copy of the program, which then fails one call: the allocation $FAILING_ALLOCATION,
 * or the write, sync or rename $FAILING_WRITE, counted from 1. At the end it writes how many of
 * each there were to the file $FAULT_COUNTS. */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ALLOCATION, WRITE, KINDS };

static atomic_ulong calls[KINDS];
static unsigned long failing[KINDS];

static bool fails(int kind)
{
    if (++calls[kind] != failing[kind])
        return false;
    errno = kind == ALLOCATION ? ENOMEM : ENOSPC;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses):
 * the linker's names */
#define WRAP(kind, failure, type, name, parameters, arguments)                                     \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return fails(kind) ? failure : __real_##name arguments;                                    \
    }

WRAP(ALLOCATION, NULL, void *, malloc, (size_t size), (size))
WRAP(ALLOCATION, NULL, void *, calloc, (size_t count, size_t size), (count, size))
WRAP(ALLOCATION, NULL, void *, realloc, (void *block, size_t size), (block, size))
WRAP(WRITE, -1, ssize_t, write, (int fd, const void *bytes, size_t size), (fd, bytes, size))
WRAP(WRITE, -1, int, fsync, (int fd), (fd))
WRAP(WRITE, -1, int, rename, (const char *from, const char *to), (from, to))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */

__attribute__((constructor)) static void start(void)
{
    static const char *const names[KINDS] = {"FAILING_ALLOCATION", "FAILING_WRITE"};
    for (int kind = 0; kind < KINDS; kind++) {
        const char *number = getenv(names[kind]);
        failing[kind] = number ? strtoul(number, NULL, 10) : 0;
    }
}

__attribute__((destructor)) static void finish(void)
{
    const char *path = getenv("FAULT_COUNTS");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file &&
        (fprintf(file, "%lu %lu\n", calls[ALLOCATION], calls[WRITE]) < 0 || fclose(file) != 0))
        abort();
}
