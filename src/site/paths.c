#include "site/paths.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

static const char SEPARATORS[] = ",;: \t";
static const char WILDCARDS[] = "*?[\\";

/* Whether a path of a list ends here. A name may hold separators too, but not before a new path. */
static bool is_end_of_path(const char *text)
{
    size_t length = strspn(text, SEPARATORS);
    return !text[length] || (length > 0 && strchr("/~\"'", text[length]));
}

static scast_status start_at_home(char *out, size_t size, const char **value, scast_error *err)
{
    const char *home = getenv("HOME");
    if (**value != '~')
        return SCAST_OK;
    if ((*value)[1] != '/' && !is_end_of_path(*value + 1))
        return FAIL(err, SCAST_EINPUT, "~ stands only for your own home; write the path in full");
    if (!home || *home != '/')
        return FAIL(err, SCAST_EINPUT, "there is no $HOME for ~ to stand for");
    out[0] = '\0';
    text_append(out, size, "%s", home);
    ++*value;
    return SCAST_OK;
}

scast_status config_path_parse(char *out, size_t size, const char *config_path, const char *value,
                               scast_error *err)
{
    if (!*value)
        return FAIL(err, SCAST_EINPUT, "it is empty");
    for (const char *at = value; *at; at++)
        if (strchr("*\"", *at) || (is_end_of_path(at) && at[strspn(at, SEPARATORS)] && *at != ':'))
            return FAIL(err, SCAST_EINPUT, "it takes one path, and no list or wildcard");
    if (strchr(value, '$'))
        return FAIL(err, SCAST_EINPUT, "variables are not expanded; write the path in full");
    int folder = *value == '/' ? 0 : (int)(file_base_name(config_path) - config_path);
    out[0] = '\0';
    text_append(out, size, "%.*s", folder, config_path);
    TRY(start_at_home(out, size, &value, err));
    return text_copy(out + strlen(out), size - strlen(out), value)
               ? SCAST_OK
               : FAIL(err, SCAST_ELIMIT, "longer than the limit of %zu bytes", size - 1);
}

/* Moves `*text` past the path, which is taken without its quotes. */
static scast_status take_path(char out[PATH_MAX], const char **text, scast_error *err)
{
    char quote = '\0';
    if (**text == '"' || **text == '\'')
        quote = *(*text)++;
    out[0] = '\0';
    TRY(start_at_home(out, PATH_MAX, text, err));
    const char *at = *text;
    for (; *at && (quote ? *at != quote : !is_end_of_path(at)); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (strchr(",${", *at))
            return FAIL(err, SCAST_EINPUT,
                        "write each path in full from /, without variables or braces; if '%c' is "
                        "part of a name, put a backslash before it",
                        *at);
    }
    text_append(out, PATH_MAX, "%.*s", (int)(at - *text), *text);
    if (quote && (*at++ != quote || !is_end_of_path(at)))
        return FAIL(err, SCAST_EINPUT, "quotes must enclose a whole path");
    *text = at;
    return *out == '/' ? SCAST_OK
                       : FAIL(err, SCAST_EINPUT, "'%s' is no absolute path", shown(out).text);
}

/* In the form that realpath gives. A last part of `*` goes too, as the directory's layout is that
 * of the files in it. */
static scast_status add_normalized(char *list, size_t size, char *path, scast_error *err)
{
    size_t start = strlen(list);
    if (start + strlen(path) + 2 > size)
        return FAIL(err, SCAST_ELIMIT, "the paths pass the limit of %zu bytes", size);
    for (const char *part; (part = strsep(&path, "/"));) {
        bool is_last = !path || !path[strspn(path, "/")];
        if (!*part || strcmp(part, ".") == 0 || (is_last && word_in(part, "* **")))
            continue;
        if (strcmp(part, "..") == 0 || strstr(part, "**"))
            return FAIL(err, SCAST_EINPUT, "write it without .. or **; a * stands for one name");
        text_append(list, size, "/%s", part);
    }
    text_append(list, size, "%s\n", list[start] ? "" : "/");
    return SCAST_OK;
}

scast_status exclusions_add(char *list, size_t size, const char *value, scast_error *err)
{
    do {
        char path[PATH_MAX];
        TRY(take_path(path, &value, err));
        TRY(add_normalized(list, size, path, err));
        value += strspn(value, SEPARATORS);
    } while (*value);
    return SCAST_OK;
}

static bool matches(const char *pattern, const char *directory)
{
    return path_prefix_length(pattern, directory) ||
           fnmatch(pattern, directory, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

/* Moves `*list` to the next pattern. */
static void take_pattern(char out[PATH_MAX], const char **list)
{
    int length = (int)strcspn(*list, "\n");
    out[0] = '\0';
    text_append(out, PATH_MAX, "%.*s", length, *list);
    *list += length + 1;
}

bool exclusions_hold(char pattern[PATH_MAX], const char *list, const char *directory)
{
    while (*list) {
        take_pattern(pattern, &list);
        if (matches(pattern, directory))
            return true;
    }
    return false;
}

/* Links are followed up to the first wildcard, beyond which whole trees would have to be read, or
 * up to the first part that does not exist yet. False if there is none to follow. */
static bool follow_links(char out[PATH_MAX], const char *pattern)
{
    char folder[PATH_MAX] = "";
    char resolved[PATH_MAX];
    size_t end = strcspn(pattern, WILDCARDS);
    for (;; end--) {
        while (end > 0 && pattern[end] && pattern[end] != '/')
            end--;
        folder[0] = '\0';
        text_append(folder, sizeof folder, "%.*s", (int)end, pattern);
        if (end == 0 || realpath(folder, resolved))
            break;
    }
    if (end == 0 || strcmp(folder, resolved) == 0 || strchr(resolved, '\n'))
        return false;
    out[0] = '\0';
    for (const char *c = resolved + (!resolved[1] && pattern[end]); *c; c++)
        text_append(out, PATH_MAX, "%s%c", strchr(WILDCARDS, *c) ? "\\" : "", *c);
    text_append(out, PATH_MAX, "%s", pattern + end);
    return true;
}

scast_status exclusions_follow_links(char *list, size_t size, scast_error *err)
{
    for (const char *next = list, *end = strchr(list, '\0'); next < end;) {
        char pattern[PATH_MAX];
        char followed[PATH_MAX];
        take_pattern(pattern, &next);
        if (!follow_links(followed, pattern))
            continue;
        if (strlen(list) + strlen(followed) + 2 > size)
            return FAIL(err, SCAST_ELIMIT,
                        "with their links followed, the excluded paths pass the limit of %zu bytes",
                        size);
        text_append(list, size, "%s\n", followed);
    }
    return SCAST_OK;
}
