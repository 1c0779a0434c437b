#include "table/path_pattern.h"

#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FIELDS = 16, MAX_PATTERN_BYTES = 255 };

struct path_regex {
    char expression[16 * MAX_PATTERN_BYTES];
    size_t roles[MAX_FIELDS];
    size_t field_count;
};

static const char *value_expression(size_t role)
{
    if (role == ROLE_TARGETS)
        return "-1|[0-9]+";
    if (role == ROLE_PPN || role == ROLE_IO_NODES || role == FEATURE_NODES || role == FEATURE_PROCS)
        return "[0-9]+";
    bool is_size = role == FEATURE_REQSIZE || role == FEATURE_TOTALDATA || role == ROLE_STRIPE_SIZE;
    return is_size ? "[0-9][0-9.]*[kKmMgGtT]?i?[bB]?" : "[^/_]+";
}

static scast_status add_field(struct path_regex *out, const char *name, const struct schema *schema,
                              scast_error *err)
{
    size_t role;
    TRY(role_parse(&role, name, schema, err));
    if (role >= ROLE_BANDWIDTH || role == ROLE_TIME)
        return FAIL(err, SCAST_EINVAL, "%s cannot come from a path", role_name(role, schema));
    if (out->field_count == MAX_FIELDS)
        return FAIL(err, SCAST_EINVAL, "it has more than %d fields", MAX_FIELDS);
    out->roles[out->field_count++] = role;
    text_append(out->expression, sizeof out->expression, "(%s)", value_expression(role));
    return SCAST_OK;
}

static scast_status translate(struct path_regex *out, const char *pattern,
                              const struct schema *schema, scast_error *err)
{
    if (strlen(pattern) > MAX_PATTERN_BYTES)
        return FAIL(err, SCAST_EINVAL, "it is longer than %d bytes", MAX_PATTERN_BYTES);
    text_append(out->expression, sizeof out->expression, *pattern == '/' ? "^" : "/");
    for (const char *at = pattern; *at; at++) {
        int length = (int)strcspn(at, "}");
        if (*at == '{' && !at[length])
            return FAIL(err, SCAST_EINVAL, "a { has no }");
        if (*at == '{') {
            TRY(add_field(out, phrase_of("%.*s", length - 1, at + 1).text, schema, err));
            at += length;
        } else if (*at == '*' && at[1] == '{') {
            return FAIL(err, SCAST_EINVAL, "put what separates them between * and {");
        } else if (*at == '*') {
            text_append(out->expression, sizeof out->expression, "[^/]*");
        } else {
            text_append(out->expression, sizeof out->expression, "%s%c",
                        strchr("\\^$.[|()+?", *at) ? "\\" : "", *at);
        }
    }
    text_append(out->expression, sizeof out->expression, "$");
    if (out->field_count == 0)
        return FAIL(err, SCAST_EINVAL, "it has no field, such as {ost_number}");
    return SCAST_OK;
}

scast_status path_pattern_match(const char *found[ROLE_COUNT], bool *matched, struct arena *arena,
                                const char *pattern, const char *path, const struct schema *schema,
                                scast_error *err)
{
    struct path_regex translation = {.field_count = 0};
    scast_status status = translate(&translation, pattern, schema, err);
    if (status != SCAST_OK) {
        error_prefix(err, "--path-pattern %s: ", shown(pattern).text);
        return status;
    }
    regex_t regex;
    if (regcomp(&regex, translation.expression, REG_EXTENDED) != 0)
        return FAIL_MEMORY(err); /* the expression is well formed by construction */
    regmatch_t spans[MAX_FIELDS + 1];
    char whole[PATH_MAX] = "";
    text_append(whole, sizeof whole, "%s%s", *path == '/' ? "" : "/", path);
    *matched = regexec(&regex, whole, COUNT_OF(spans), spans, 0) == 0 ||
               (realpath(path, whole) && regexec(&regex, whole, COUNT_OF(spans), spans, 0) == 0);
    regfree(&regex);
    for (size_t i = 0; *matched && i < translation.field_count; i++) {
        regmatch_t span = spans[i + 1];
        found[translation.roles[i]] = arena_text(
            arena, phrase_of("%.*s", (int)(span.rm_eo - span.rm_so), whole + span.rm_so).text);
    }
    return arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}
