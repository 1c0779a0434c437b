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

/* `rest` is a pattern for what follows `folder`. */
static bool matches_below(const char *folder, const char *rest, const char *directory)
{
    const char *below = directory + path_prefix_length(folder, directory);
    return below != directory &&
           (!*rest || fnmatch(rest, below + (*below == '/'), FNM_PATHNAME | FNM_LEADING_DIR) == 0);
}

bool exclusion_holds(const char *pattern, const char *directory, bool follows_links)
{
    /* Links are followed up to the first wildcard. Beyond it, whole trees would have to be read. */
    const char *rest = pattern + strcspn(pattern, WILDCARDS);
    while (*rest && rest > pattern && rest[-1] != '/')
        rest--;
    char folder[PATH_MAX] = "";
    char resolved[PATH_MAX];
    text_append(folder, sizeof folder, "%.*s", (int)(rest - pattern), pattern);
    return path_prefix_length(pattern, directory) || matches_below(folder, rest, directory) ||
           (follows_links && realpath(folder, resolved) &&
            matches_below(resolved, rest, directory));
}
