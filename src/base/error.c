#include "base/error.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

void error_set(scast_error *err, scast_status code, const char *format, ...)
{
    if (!err)
        return;
    err->code = code;
    err->text[0] = '\0';
    va_list args;
    va_start(args, format);
    text_vappend(err->text, sizeof err->text, format, args);
    va_end(args);
}

void error_set_errno(scast_error *err, int number, const char *format, ...)
{
    char context[sizeof err->text] = "";
    char buffer[128];
    va_list args;
    va_start(args, format);
    text_vappend(context, sizeof context, format, args);
    va_end(args);
    error_set(err, SCAST_EIO, "%s: %s", context, strerror_r(number, buffer, sizeof buffer));
}

void error_prefix(scast_error *err, const char *format, ...)
{
    if (!err)
        return;
    scast_error cause = *err;
    err->text[0] = '\0';
    va_list args;
    va_start(args, format);
    text_vappend(err->text, sizeof err->text, format, args);
    va_end(args);
    text_append(err->text, sizeof err->text, "%s", cause.text);
}
