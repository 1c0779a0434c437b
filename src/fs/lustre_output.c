#include <stdlib.h>
#include <string.h>

#include "fs/outputs.h"
#include "fs/tool.h"

/* Keys that say nothing which `lfs setstripe` would have to be told. */
static const char BOOKKEEPING[] =
    "lcm_layout_gen: lcm_entry_count: lcm_magic: lcm_size: lcm_flags: lcme_mirror_id: lcme_offset: "
    "lcme_size: lcme_timestamp: lcme_extent.e_start: layout_gen: objects: l_fid: components: "
    "sub_layout: composite_header: magic: seq: object_id: fid:";

struct extent_rule {
    struct phrase end, count, size, first, pool;
    bool on_mdt, is_overstriped;
};

struct stripe_scan {
    struct found_layout *out;
    bool is_composite, follows_pool, follows_count, follows_size;
    size_t components;
    struct extent_rule rule;
};

/* In a composite layout lfs refuses a 0, and what is left out comes from the component before. So
 * "the default" can be written only before the first real value. */
static void append_option(struct stripe_scan *scan, char letter, const char *value, bool *follows)
{
    struct found_layout *out = scan->out;
    if (!scan->is_composite || strcmp(value, "0") != 0) {
        text_append(out->restore_args, RESTORE_ARGS_SIZE, "%s-%c %s", *out->restore_args ? " " : "",
                    letter, value);
        *follows = true;
    } else if (*follows && !*out->unsupported) {
        name_keep(out->unsupported, "a default after a component with a value");
    }
}

static void append_to_recipe(struct stripe_scan *scan)
{
    const struct extent_rule *rule = &scan->rule;
    char *restore_args = scan->out->restore_args;
    if (scan->is_composite)
        text_append(restore_args, RESTORE_ARGS_SIZE, "%s-E %s", *restore_args ? " " : "",
                    is_digit(*rule->end.text) ? rule->end.text : "-1");
    if (rule->on_mdt) {
        text_append(restore_args, RESTORE_ARGS_SIZE, " -L mdt");
        return;
    }
    append_option(scan, rule->is_overstriped ? 'C' : 'c', rule->count.text, &scan->follows_count);
    append_option(scan, 'S', rule->size.text, &scan->follows_size);
    if (is_digit(*rule->first.text))
        text_append(restore_args, RESTORE_ARGS_SIZE, " -i %s", rule->first.text);
    if (*rule->pool.text || scan->follows_pool)
        text_append(restore_args, RESTORE_ARGS_SIZE, " -p %s",
                    *rule->pool.text ? rule->pool.text : "none");
}

static scast_status end_component(struct stripe_scan *scan, scast_error *err)
{
    struct found_layout *out = scan->out;
    const struct extent_rule *rule = &scan->rule;
    out->uses_all = *rule->count.text == '-';
    TRY(layout_parse(&out->striping, out->uses_all ? "0" : rule->count.text, rule->size.text, err));
    name_keep(out->pool, rule->pool.text);
    append_to_recipe(scan);
    out->is_progressive = scan->components > 1 || is_digit(*rule->end.text);
    scan->follows_pool = *rule->pool.text != '\0';
    scan->rule = (struct extent_rule){0};
    return SCAST_OK;
}

/* Returns whether a recipe can hold it. */
static bool take_key(struct stripe_scan *scan, const char *key, struct phrase value)
{
    struct extent_rule *rule = &scan->rule;
    const struct {
        const char *key;
        struct phrase *place;
    } kept[] = {{"lcme_extent.e_end:", &rule->end}, {"stripe_count:", &rule->count},
                {"stripe_size:", &rule->size},      {"extension_size:", &rule->size},
                {"stripe_offset:", &rule->first},   {"pool:", &rule->pool}};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (strcmp(key, kept[i].key) == 0) {
            *kept[i].place = value;
            return *key != 'e';
        }
    if (strcmp(key, "pattern:") == 0) {
        rule->on_mdt = word_in(value.text, "mdt 100");
        rule->is_overstriped = strstr(value.text, "overstriped") != NULL;
        return word_in(value.text, "0 1 100 raid0 mdt raid0,overstriped overstriped");
    }
    if (strcmp(key, "l_ost_idx:") == 0)
        found_add_target(scan->out, value.text);
    return strcmp(key, "lcm_mirror_count:") == 0 ? word_in(value.text, "0 1")
           : strcmp(key, "lcme_flags:") == 0     ? word_in(value.text, "0 init")
                                                 : word_in(key, "lcme_id: l_ost_idx:");
}

static void read_object_table(struct found_layout *out, const char **text)
{
    char line[256];
    next_line(line, sizeof line, text); /* the rest of the heading */
    for (const char *rest = *text;
         next_line(line, sizeof line, &rest) && is_digit(line[strspn(line, " \t")]); *text = rest)
        found_add_target(out, line + strspn(line, " \t"));
}

scast_status lfs_getstripe_parse(struct found_layout *out, const char *text, scast_error *err)
{
    struct stripe_scan scan = {out};
    for (struct phrase word; *(word = next_word(&text)).text;) {
        const char *key = word.text + (strncmp(word.text, "lmm_", 4) == 0 ? 4 : 0);
        if (strcmp(key, "obdidx") == 0)
            read_object_table(out, &text);
        if (!is_letter(*key) || strchr(key, '\0')[-1] != ':' || word_in(key, BOOKKEEPING) ||
            strncmp(key, "component", 9) == 0)
            continue;
        bool begins_component = strcmp(key, "lcme_id:") == 0;
        if (!scan.is_composite && *scan.rule.count.text && word_in(key, "stripe_count: lcme_id:"))
            break; /* a file in the directory */
        if (begins_component && scan.is_composite)
            TRY(end_component(&scan, err));
        scan.is_composite |= begins_component;
        scan.components += begins_component;
        struct phrase value = next_word(&text);
        if (!take_key(&scan, key, value) && !*out->unsupported)
            name_keep(out->unsupported, phrase_of("%s %s", key, value.text).text);
    }
    return end_component(&scan, err);
}

/* The hexadecimal index in a name such as "fs-OST001f_UUID". */
static bool index_in(uint64_t *out, const char *name)
{
    const char *mark = strstr(name, "-OST");
    mark = mark ? mark + 1 : strncmp(name, "OST", 3) == 0 ? name : NULL;
    if (!mark || strspn(mark + 3, "0123456789abcdef") != 4)
        return false;
    *out = strtoull(mark + 3, NULL, 16);
    return true;
}

/* Total, used and free, in KiB. */
static void read_space(struct target *target, const char *columns)
{
    uint64_t kib[3];
    for (size_t i = 0; i < COUNT_OF(kib); i++) {
        struct phrase word = next_word(&columns);
        if (!digits_parse(&kib[i], word.text, UINT64_MAX) ||
            word.text[strspn(word.text, "0123456789")])
            return;
    }
    target->size = 1024 * (double)kib[0];
    target->free = 1024 * (double)kib[2];
}

scast_status lfs_df_parse(struct targets *out, const char *text, scast_error *err)
{
    char line[2 * PATH_MAX];
    while (next_line(line, sizeof line, &text)) {
        const char *rest = line;
        uint64_t id;
        if (!index_in(&id, next_word(&rest).text))
            continue;
        const char *bracket = strstr(rest, "[OST:") ? strrchr(rest, ']') : NULL;
        struct phrase flags = bracket ? word_after(bracket, "]") : (struct phrase){""};
        const char *state = !bracket                    ? rest + strspn(rest, " \t:")
                            : strchr(flags.text, 'R')   ? "read-only"
                            : strchr(flags.text, 'N')   ? "no new objects"
                            : strpbrk(flags.text, "SI") ? "full"
                            : strchr(flags.text, 'D')   ? "degraded"
                                                        : "active";
        TRY(targets_add(out, id, word_in(state, "active degraded"), state, "", err));
        read_space(&out->list[out->count - 1], rest);
    }
    return SCAST_OK;
}

static bool is_of(const char *target, const char *name)
{
    return strncmp(target, name, strlen(name)) == 0 &&
           strncmp(target + strlen(name), "-OST", 4) == 0;
}

scast_status lfs_osts_parse(struct targets *out, const char *text, const char *name,
                            scast_error *err)
{
    for (struct phrase word; *(word = next_word(&text)).text;) {
        uint64_t id;
        if (!is_of(word.text, name) || !index_in(&id, word.text))
            continue;
        bool is_active = strcmp(next_word(&text).text, "ACTIVE") == 0;
        TRY(targets_add(out, id, is_active, is_active ? "active" : "inactive", "", err));
    }
    return SCAST_OK;
}

void lctl_servers_parse(struct targets *targets, const char *text, const char *name)
{
    for (struct phrase word; *(word = next_word(&text)).text;) {
        uint64_t id;
        if (strncmp(word.text, "osc.", 4) != 0 || !is_of(word.text + 4, name) ||
            !index_in(&id, word.text))
            continue;
        for (size_t i = 0; i < targets->count; i++)
            if (targets->list[i].id == id)
                name_keep(targets->list[i].server, word_after(word.text, "=").text);
    }
}
