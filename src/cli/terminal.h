/* All that the program prints goes through here. Each `context` is a struct context. */
#pragma once

#include "cli/command.h"

void print_note(void *context, enum note_level level, const char *text);
void print_error(const char *text);
void print_line(const struct context *context, const char *text);
void print_progress(void *context, const char *stage, size_t done, size_t total);
void print_logs_read(void *context, size_t logs);           /* SIZE_MAX clears the line */
void print_epoch(void *context, size_t epoch, double loss); /* epoch 0 clears the line */

/* To standard output. It empties the buffer. */
scast_status print_buffer(struct buffer *buffer, scast_error *err);
bool terminal_has_unicode(void);
