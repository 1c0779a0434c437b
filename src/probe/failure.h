/* One rank's failure aborts the whole MPI job, since the others would wait for it for ever. */
#pragma once

#include "base/text.h"

enum { PAGE_BYTES = 4096 };

_Noreturn void probe_abort(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void probe_abort_errno(const char *action, const char *path);

/* Zeroed memory that is aligned for direct I/O. It aborts if there is none. */
void *probe_allocate(size_t size);
