#include "table/table_options.h"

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
    if (heading.role == ROLE_BANDWIDTH || heading.role == ROLE_RUNTIME)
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
    if (rule->kind == RULE_COLUMN && quantity != QUANTITY_NONE &&
        split(&rule->name, &rule->value, rule->name.text, strrchr(rule->name.text, ':')) &&
        unit_factor(quantity, rule->value.text) == 0)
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
