#include "probe/failure.h"

#include <errno.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

void probe_abort(const char *format, ...)
{
    char text[PATH_MAX + 1024] = "";
    va_list args;
    va_start(args, format);
    text_vappend(text, sizeof text, format, args);
    va_end(args);
    text_make_printable(text);
    (void)fprintf(stderr, "stripecast-probe: error: %s\n", text);
    clock_sleep(0.2); /* a launcher drops what it has not passed on when the job aborts */
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

void probe_abort_errno(const char *action, const char *path)
{
    probe_abort("cannot %s %s: %s", action, path, strerror(errno));
}

void *probe_allocate(size_t size)
{
    void *memory;
    if (posix_memalign(&memory, PAGE_BYTES, size + 1) != 0)
        probe_abort("out of memory");
    return memset(memory, 0, size); /* so that no page is first touched while timing */
}
