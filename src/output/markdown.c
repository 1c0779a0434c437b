#include "output/markdown.h"

#include <string.h>

static bool is_in_word(char c)
{
    return is_letter(c) || is_digit(c);
}

void markdown_text(struct buffer *buffer, const char *text)
{
    for (const char *at = text; *at; at++) {
        /* An underscore within a word, as in MPI_File_open, starts no emphasis. */
        bool is_plain = *at == '_' && at > text && is_in_word(at[-1]) && is_in_word(at[1]);
        buffer_repeat(buffer, "\\", !is_plain && strchr("\\`*_[]<>|&~$", *at));
        buffer_add_bytes(buffer, *at == '\n' ? " " : at, 1);
    }
}

static size_t most_backticks(const char *text)
{
    size_t most = 0;
    for (size_t run = 0; (text = strchr(text, '`')); text += run) {
        run = strspn(text, "`");
        most = size_max(most, run);
    }
    return most;
}

void markdown_name(struct buffer *buffer, const char *name)
{
    size_t inside = most_backticks(name);
    const char *margin = inside > 0 || !*name ? " " : "";
    buffer_repeat(buffer, "`", inside + 1);
    buffer_add(buffer, "%s%s%s", margin, name, margin);
    buffer_repeat(buffer, "`", inside + 1);
}

void markdown_block(struct buffer *buffer, const char *language, const char *lines)
{
    size_t fence = size_max(most_backticks(lines) + 1, 3);
    size_t size = strlen(lines);
    buffer_repeat(buffer, "`", fence);
    buffer_add(buffer, "%s\n%s%s", language, lines,
               size > 0 && lines[size - 1] == '\n' ? "" : "\n");
    buffer_repeat(buffer, "`", fence);
    buffer_add(buffer, "\n");
}
