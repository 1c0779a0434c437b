/* Bounded strings, and users' text made safe to show. Nothing here depends on the locale. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* A short string returned by value, for use inside one expression: f(shown(cell).text). */
struct phrase {
    char text[256];
};

struct phrase phrase_of(const char *format, ...) PRINTF_LIKE(1, 2);

/* Appends to the string in `buffer`. What does not fit is cut off between two characters. */
void text_append(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
void text_vappend(char *buffer, size_t size, const char *format, va_list args) PRINTF_LIKE(3, 0);

/* Appends an item to a list, with a comma before all but the first. A list that outgrows the
 * buffer ends in the number of items that were left out. */
void text_list(char *buffer, size_t size, const char *item);

/* The next item of a list with commas, which `*text` then moves past. */
struct phrase text_next_item(const char **text);

/* Copies all of `text`, or nothing and returns false. */
bool text_copy(char *buffer, size_t size, const char *text);

/* Whether it is valid UTF-8 with no control characters. */
bool text_is_printable(const char *text);

/* Overwrites invalid bytes and control characters with question marks. True if there were none. */
bool text_make_printable(char *text);

/* A malloc'ed copy that was made printable, or NULL. */
char *text_printable_copy(const char *text);

/* Users' text made printable, shortened if it is long. */
struct phrase shown(const char *text);

/* One word of a POSIX shell command, quoted only where needed. False if it does not fit. */
bool text_shell_word(char *buffer, size_t size, const char *text);

/* `shown` as a shell word, for flags that a message suggests. */
struct phrase shown_as_argument(const char *text);

/* Lower case without ASCII punctuation and blanks, so that spellings of a name compare equal. */
struct phrase folded(const char *text);

bool text_same_but_for_case(const char *a, const char *b);

/* Whether `word` is one of the blank-separated `words`. */
bool word_in(const char *word, const char *words);

/* Whether one of the lower-case `words` stands in `text`, in any case, with no letter beside it. */
bool text_has_word(const char *text, const char *words);

/* Length of the valid UTF-8 sequence at `text`, or 0. Stops at a NUL. */
size_t utf8_length(const char *text);

/* "s" unless there is exactly one. */
const char *plural(size_t count);

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool is_letter(char c)
{
    return is_upper(c) || (c >= 'a' && c <= 'z');
}

static inline char to_lower(char c)
{
    return (char)(is_upper(c) ? c - 'A' + 'a' : c);
}
