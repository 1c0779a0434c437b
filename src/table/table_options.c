#include "table/table_options.h"

#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *flag, *form;
} KINDS[] = {
    [RULE_COLUMN] = {"--column", "ROLE=NAME[:UNIT]"},
    [RULE_VALUE] = {"--value", "ROLE:TEXT=MEANING"},
    [RULE_SET] = {"--set", "ROLE=VALUE"},
    [RULE_FEATURE] = {"--feature", "NAME"},
    [RULE_IGNORE] = {"--ignore", "NAME"},
    [RULE_ONLY] = {"--only", "NAME=TEXT"},
};

const char *rule_flag(enum rule_kind kind)
{
    return KINDS[kind].flag;
}

scast_status table_options_add(struct table_options *options, enum rule_kind kind, const char *text,
                               scast_error *err)
{
    if (options->rule_count == MAX_TABLE_RULES)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d flags about tables",
                    MAX_TABLE_RULES);
    options->rules[options->rule_count].kind = kind;
    options->rules[options->rule_count++].text = text;
    return SCAST_OK;
}

/* Splits `text` at `mark`, which points into it or is NULL. */
static bool split(struct phrase *before, struct phrase *after, const char *text, const char *mark)
{
    if (!mark)
        return false;
    struct phrase first = phrase_of("%.*s", (int)(mark - text), text);
    *after = phrase_of("%s", mark + 1);
    *before = first;
    return true;
}

static scast_status add_feature(struct rule *rule, struct schema *schema, scast_error *err)
{
    struct heading heading = heading_read(rule->name.text, schema);
    rule->role = heading.role;
    if (heading.role < MAX_FEATURES && heading.certainty == OWN_NAME)
        return SCAST_OK;
    if (role_is_result(heading.role))
        return FAIL(err, SCAST_EINVAL, "a result would give the answer away, so it is no feature");
    if (heading.certainty == OWN_NAME || !folded(rule->name.text).text[0] ||
        word_in(folded(rule->name.text).text, "count"))
        return FAIL(err, SCAST_EINVAL, "that name is taken; rename the column");
    rule->role = schema->count;
    return schema_add(schema, rule->name.text, KIND_NUMBER, err);
}

static scast_status parse_rule(struct rule *rule, const char *text, struct schema *schema,
                               scast_error *err)
{
    struct phrase role = {""};
    bool formed = *text != '\0';
    rule->role = NO_ROLE;
    rule->name = phrase_of("%s", text);
    if (rule->kind == RULE_COLUMN)
        formed = split(&role, &rule->name, text, strchr(text, '=')) && rule->name.text[0];
    else if (rule->kind == RULE_SET)
        formed = split(&role, &rule->value, text, strchr(text, '=')) && rule->value.text[0];
    else if (rule->kind == RULE_ONLY)
        formed = split(&rule->name, &rule->value, text, strchr(text, '='));
    else if (rule->kind == RULE_VALUE)
        formed = split(&role, &rule->name, text, strchr(text, ':')) &&
                 split(&rule->name, &rule->value, rule->name.text, strrchr(rule->name.text, '='));
    if (!formed)
        return FAIL(err, SCAST_EINVAL, "write it as %s", KINDS[rule->kind].form);
    if (rule->kind == RULE_FEATURE)
        return add_feature(rule, schema, err);
    if (rule->kind == RULE_IGNORE || rule->kind == RULE_ONLY)
        return SCAST_OK;
    TRY(role_parse(&rule->role, role.text, schema, err));

    enum quantity quantity = role_quantity(rule->role);
    struct phrase name;
    struct phrase unit;
    if (rule->kind != RULE_COLUMN ||
        !split(&name, &unit, rule->name.text, strrchr(rule->name.text, ':')))
        return SCAST_OK;
    struct phrase plain_unit;
    enum transform transform = transform_read(&plain_unit, unit.text);
    bool is_logarithm = transform_can_be_undone(transform);
    if (quantity == QUANTITY_NONE && !is_logarithm)
        return SCAST_OK; /* the colon is part of the name */
    rule->name = name;
    rule->value = is_logarithm ? plain_unit : unit;
    rule->transform = is_logarithm ? transform : NOT_TRANSFORMED;
    if ((*rule->value.text || !is_logarithm) && unit_factor(quantity, rule->value.text) == 0)
        return FAIL(err, SCAST_EINVAL, "'%s' is no unit for it; use one such as %s",
                    shown(rule->value.text).text, unit_examples(quantity));
    return SCAST_OK;
}

scast_status rules_parse(struct rules *out, struct arena *arena,
                         const struct table_options *options, struct schema *schema,
                         scast_error *err)
{
    *out = (struct rules){.list = ARENA_NEW(arena, struct rule, options->rule_count),
                          .count = options->rule_count,
                          .path_pattern = options->path_pattern};
    TRY_MEMORY(out->list, err);
    /* Features go first, because the other rules may name them. */
    for (int features = 1; features >= 0; features--)
        for (size_t i = 0; i < out->count; i++) {
            struct rule *rule = &out->list[i];
            rule->kind = options->rules[i].kind;
            if ((rule->kind == RULE_FEATURE) != features)
                continue;
            scast_status status = parse_rule(rule, options->rules[i].text, schema, err);
            if (status != SCAST_OK) {
                error_prefix(err, "%s %s: ", KINDS[rule->kind].flag,
                             shown(options->rules[i].text).text);
                return status;
            }
        }
    return SCAST_OK;
}

const struct rule *rules_find(const struct rules *rules, enum rule_kind kind, size_t role)
{
    for (size_t i = rules->count; i-- > 0;)
        if (rules->list[i].kind == kind && rules->list[i].role == role)
            return &rules->list[i];
    return NULL;
}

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
    return role_is_size(role) ? "[0-9][0-9.]*[kKmMgGtT]?i?[bB]?" : "[^/_]+";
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

scast_status rules_find_presets(const char *preset[ROLE_COUNT], bool *matched, struct arena *arena,
                                const struct rules *rules, const char *path,
                                const struct schema *schema, scast_error *err)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->list[i].kind == RULE_SET)
            preset[rules->list[i].role] = rules->list[i].value.text;
    *matched = !rules->path_pattern;
    if (!rules->path_pattern || !path)
        return SCAST_OK;
    struct path_regex translation = {.field_count = 0};
    scast_status status = translate(&translation, rules->path_pattern, schema, err);
    if (status != SCAST_OK) {
        error_prefix(err, "--path-pattern %s: ", shown(rules->path_pattern).text);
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
        preset[translation.roles[i]] = arena_text(
            arena, phrase_of("%.*s", (int)(span.rm_eo - span.rm_so), whole + span.rm_so).text);
    }
    return arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}
