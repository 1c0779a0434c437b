#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t utf8_length(const char *text)
{
    const unsigned char *s = (const unsigned char *)text;
    if (s[0] < 0x80)
        return 1;
    if (s[0] < 0xC2 || s[0] > 0xF4)
        return 0;
    size_t length = s[0] < 0xE0 ? 2 : s[0] < 0xF0 ? 3 : 4;
    for (size_t i = 1; i < length; i++)
        if ((s[i] & 0xC0) != 0x80)
            return 0;
    bool overlong = (s[0] == 0xE0 && s[1] < 0xA0) || (s[0] == 0xF0 && s[1] < 0x90);
    bool unassignable = (s[0] == 0xED && s[1] > 0x9F) || (s[0] == 0xF4 && s[1] > 0x8F);
    return overlong || unassignable ? 0 : length;
}

void text_vappend(char *buffer, size_t size, const char *format, va_list args)
{
    size_t used = strlen(buffer);
    int wanted = vsnprintf(buffer + used, size - used, format, args);
    if (wanted < 0) {
        buffer[used] = '\0';
    } else if ((size_t)wanted >= size - used && size - 1 > used) {
        size_t last = size - 2;
        while (last > used && ((unsigned char)buffer[last] & 0xC0) == 0x80)
            last--;
        if (utf8_length(buffer + last) == 0)
            buffer[last] = '\0';
    }
}

void text_append(char *buffer, size_t size, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vappend(buffer, size, format, args);
    va_end(args);
}

struct phrase phrase_of(const char *format, ...)
{
    struct phrase out;
    out.text[0] = '\0';
    va_list args;
    va_start(args, format);
    text_vappend(out.text, sizeof out.text, format, args);
    va_end(args);
    return out;
}

void text_list(char *buffer, size_t size, const char *item)
{
    static const char CUT[] = ", ... (";
    enum { CUT_BYTES = sizeof CUT + sizeof "999999 more)" };
    size_t used = strlen(buffer);
    char *cut = strstr(buffer, CUT);
    char *end = NULL;
    unsigned long left_out = cut ? strtoul(cut + strlen(CUT), &end, 10) : 0;
    if (cut && strcmp(end, " more)") == 0) {
        *cut = '\0';
        text_append(buffer, size, "%s%lu more)", CUT, left_out + 1);
    } else if (used > 0 && used + strlen(item) + CUT_BYTES > size) {
        text_append(buffer, size, "%s1 more)", CUT);
    } else {
        text_append(buffer, size, "%s%s", used > 0 ? ", " : "", item);
    }
}

bool text_copy(char *buffer, size_t size, const char *text)
{
    size_t length = strlen(text);
    if (length >= size)
        return false;
    memcpy(buffer, text, length + 1);
    return true;
}

static bool is_control(const char *text)
{
    const unsigned char *s = (const unsigned char *)text;
    /* These break a line, or reverse the order in which a terminal shows it. */
    bool rearranges = s[0] == 0xE2 && ((s[1] == 0x80 && s[2] >= 0xA8 && s[2] <= 0xAE) ||
                                       (s[1] == 0x81 && s[2] >= 0xA6 && s[2] <= 0xA9));
    return s[0] < 0x20 || s[0] == 0x7F || (s[0] == 0xC2 && s[1] < 0xA0) || rearranges;
}

bool text_is_printable(const char *text)
{
    for (; *text; text += utf8_length(text))
        if (utf8_length(text) == 0 || is_control(text))
            return false;
    return true;
}

bool text_make_printable(char *text)
{
    unsigned char is_odd = 0; /* nearly all text is plain, and this loop has no branch to slow it */
    for (size_t i = 0, size = strlen(text); i < size; i++)
        is_odd |= (unsigned char)(text[i] - ' ') > '~' - ' ';
    bool was_printable = true;
    while (is_odd && *text) {
        size_t length = utf8_length(text);
        if (length == 0 || is_control(text)) {
            length += length == 0;
            memset(text, '?', length);
            was_printable = false;
        }
        text += length;
    }
    return was_printable;
}

char *text_printable_copy(const char *text)
{
    char *copy = strdup(text);
    if (copy)
        text_make_printable(copy);
    return copy;
}

struct phrase shown(const char *text)
{
    struct phrase out;
    size_t used = 0;
    while (*text && used < sizeof out.text - 16) {
        size_t length = utf8_length(text);
        if (length == 0 || is_control(text)) {
            out.text[used++] = '?';
        } else {
            memcpy(out.text + used, text, length);
            used += length;
        }
        text += length ? length : 1;
    }
    out.text[used] = '\0';
    if (*text)
        text_append(out.text, sizeof out.text, "...");
    return out;
}

bool text_shell_word(char *buffer, size_t size, const char *text)
{
    bool plain = *text != '\0';
    size_t quoted_size = sizeof "''";
    for (const char *c = text; *c; c++) {
        plain = plain && (is_letter(*c) || is_digit(*c) || strchr("_-+=:,./@%", *c));
        quoted_size += *c == '\'' ? 4 : 1;
    }
    if (plain)
        return text_copy(buffer, size, text);
    if (quoted_size > size)
        return false;
    *buffer++ = '\'';
    for (; *text; text++) {
        if (*text == '\'')
            buffer = mempcpy(buffer, "'\\'", 3);
        *buffer++ = *text;
    }
    *buffer++ = '\'';
    *buffer = '\0';
    return true;
}

struct phrase shown_as_argument(const char *text)
{
    struct phrase out;
    return text_shell_word(out.text, sizeof out.text, shown(text).text) ? out : phrase_of("NAME");
}

struct phrase folded(const char *text)
{
    struct phrase out;
    size_t used = 0;
    for (; *text && used < sizeof out.text - 1; text++)
        if (is_letter(*text) || is_digit(*text) || (unsigned char)*text >= 0x80)
            out.text[used++] = to_lower(*text);
    out.text[used] = '\0';
    return out;
}

bool text_same_but_for_case(const char *a, const char *b)
{
    while (*a && to_lower(*a) == to_lower(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

bool word_in(const char *word, const char *words)
{
    size_t length = strlen(word);
    if (length == 0)
        return false;
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

bool text_has_word(const char *text, const char *words)
{
    while (*text) {
        int length = 0;
        while (is_letter(text[length]))
            length++;
        if (length > 0 && word_in(folded(phrase_of("%.*s", length, text).text).text, words))
            return true;
        text += length ? length : 1;
    }
    return false;
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

struct phrase text_next_item(const char **text)
{
    *text += strspn(*text, " ");
    size_t length = strcspn(*text, ",");
    struct phrase item = phrase_of("%.*s", (int)length, *text);
    *text += length + ((*text)[length] == ',');
    return item;
}
