/* Markdown (CommonMark) in which users' text stays text, and that reads well unrendered too. */
#pragma once

#include "output/buffer.h"

/* Running text, for a place after the start of a line. */
void markdown_text(struct buffer *buffer, const char *text);

/* A name, as a code span. */
void markdown_name(struct buffer *buffer, const char *name);

/* Lines to paste, as a fenced block. `language` is our own word, or "". */
void markdown_block(struct buffer *buffer, const char *language, const char *lines);
