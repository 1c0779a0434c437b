/* Failures: the deepest one gives the cause, and each caller adds what only it knows. */
#pragma once

#include <stripecast/error.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

void error_set(scast_error *err, scast_status code, const char *format, ...) PRINTF_LIKE(3, 4);
void error_set_errno(scast_error *err, int number, const char *format, ...) PRINTF_LIKE(3, 4);
void error_prefix(scast_error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* These are macros so that static analysis sees the status that they yield. */
#define FAIL(err, code, ...) (error_set(err, code, __VA_ARGS__), (scast_status)(code))
#define FAIL_ERRNO(err, number, ...)                                                               \
    (error_set_errno(err, number, __VA_ARGS__), (scast_status)SCAST_EIO)
#define FAIL_MEMORY(err) FAIL(err, SCAST_ENOMEM, "out of memory")

/* Returns a failure to the caller. For functions that own nothing, or only arena memory. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        scast_status tried_ = (call);                                                              \
        if (tried_ != SCAST_OK)                                                                    \
            return tried_;                                                                         \
    } while (0)

/* The same for an allocation: it returns FAIL_MEMORY unless `has_memory`. */
#define TRY_MEMORY(has_memory, err) TRY((has_memory) ? SCAST_OK : FAIL_MEMORY(err))
