#include "fs/lustre_output.h"

#include <stdlib.h>
#include <string.h>

#include "fs/lustre_options.h"
#include "fs/tool.h"

/* Keys that say nothing which `lfs setstripe` would have to be told. */
static const char BOOKKEEPING[] =
    "lcm_layout_gen: lcm_entry_count: lcm_magic: lcm_size: lcm_flags: lcme_mirror_id: lcme_offset: "
    "lcme_size: lcme_timestamp: lcme_extent.e_start: layout_gen: objects: l_fid: components: "
    "sub_layout: composite_header: magic: seq: object_id: fid:";

/* The values of one component, as they were printed. */
struct printed_component {
    struct phrase end, count, size, extension, first, pool;
    bool on_mdt, is_overstriped;
};

struct stripe_scan {
    struct found_layout *out;
    bool is_composite;
    struct printed_component printed;
};

static void mark_unsupported(struct found_layout *out, const char *feature)
{
    if (!*out->unsupported)
        name_copy(out->unsupported, feature);
}

static scast_status read_component(struct component *out, const struct printed_component *printed,
                                   scast_error *err)
{
    bool is_negative = *printed->count.text == '-';
    uint64_t first;
    *out = (struct component){.kind = printed->on_mdt ? COMPONENT_ON_MDT : COMPONENT_STRIPED};
    if (!digits_parse(&out->end, printed->end.text, TO_END_OF_FILE))
        out->end = TO_END_OF_FILE;
    TRY(tool_striping(&out->striping, printed->count.text + is_negative,
                      *printed->extension.text ? "0" : printed->size.text, err));
    if (printed->is_overstriped)
        out->overstripes = (is_negative ? -1 : 1) * (int32_t)out->striping.count;
    if (is_negative)
        out->striping.count = EVERY_TARGET;
    out->has_first_target = !printed->on_mdt && digits_parse(&first, printed->first.text, INT_MAX);
    out->first_target = out->has_first_target ? (uint32_t)first : 0;
    if (!printed->on_mdt) /* 2.15 may show it a pool, which lfs setstripe refuses there */
        name_copy(out->pool, printed->pool.text);
    if (*printed->extension.text &&
        !digits_parse(&out->extension, printed->extension.text, INT64_MAX))
        return FAIL(err, SCAST_EINPUT, "it shows no extension size that can be understood");
    return SCAST_OK;
}

static scast_status end_component(struct stripe_scan *scan, scast_error *err)
{
    struct layout *layout = &scan->out->layout;
    struct component next;
    TRY(read_component(&next, &scan->printed, err));
    scan->printed = (struct printed_component){0};
    struct component *before = layout->count > 0 ? &layout->components[layout->count - 1] : NULL;
    /* A self-extending component is shown as two: the part in use, and the space to grow into. */
    if (before && next.extension) {
        before->end = next.end;
        before->extension = next.extension;
        return SCAST_OK;
    }
    /* lfs would give such a component the value of the one before. */
    if (before && before->kind != COMPONENT_ON_MDT &&
        ((before->striping.count && !next.striping.count) ||
         (before->striping.stripe_size && !next.striping.stripe_size)))
        mark_unsupported(scan->out, "a default after a component with a value");
    if (layout->count == MAX_COMPONENTS)
        mark_unsupported(scan->out, "more than 16 components");
    else
        layout->count++;
    layout->components[layout->count - 1] = next;
    return SCAST_OK;
}

/* Returns whether a layout can hold it. */
static bool take_key(struct stripe_scan *scan, const char *key, struct phrase value)
{
    struct printed_component *printed = &scan->printed;
    const struct {
        const char *key;
        struct phrase *place;
    } kept[] = {{"lcme_extent.e_end:", &printed->end}, {"stripe_count:", &printed->count},
                {"stripe_size:", &printed->size},      {"extension_size:", &printed->extension},
                {"stripe_offset:", &printed->first},   {"pool:", &printed->pool}};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (strcmp(key, kept[i].key) == 0) {
            *kept[i].place = value;
            return true;
        }
    if (strcmp(key, "pattern:") == 0) {
        printed->on_mdt = word_in(value.text, "mdt 100");
        printed->is_overstriped = strstr(value.text, "overstriped") != NULL;
        return word_in(value.text, "0 1 100 raid0 mdt raid0,overstriped overstriped");
    }
    if (strcmp(key, "l_ost_idx:") == 0)
        found_add_target(scan->out, value.text);
    return strcmp(key, "lcm_mirror_count:") == 0 ? word_in(value.text, "0 1")
           : strcmp(key, "lcme_flags:") == 0     ? word_in(value.text, "0 init extension")
                                                 : word_in(key, "lcme_id: l_ost_idx: mdt_index:");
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
    struct stripe_scan scan = {.out = out};
    for (struct phrase word; *(word = next_word(&text)).text;) {
        const char *key = word.text + (strncmp(word.text, "lmm_", 4) == 0 ? 4 : 0);
        if (strcmp(key, "obdidx") == 0)
            read_object_table(out, &text);
        if (!is_letter(*key) || strchr(key, '\0')[-1] != ':' || word_in(key, BOOKKEEPING) ||
            strncmp(key, "component", 9) == 0)
            continue;
        bool begins_component = strcmp(key, "lcme_id:") == 0;
        if (!scan.is_composite && *scan.printed.count.text &&
            word_in(key, "stripe_count: lcme_id:"))
            break; /* a file in the directory */
        if (begins_component && scan.is_composite)
            TRY(end_component(&scan, err));
        scan.is_composite |= begins_component;
        struct phrase value = next_word(&text);
        if (!take_key(&scan, key, value))
            mark_unsupported(out, phrase_of("%s %s", key, value.text).text);
    }
    TRY(end_component(&scan, err));
    lfs_recipe_write(out->recipe, &out->layout, scan.is_composite);
    /* For a component on listed targets, lfs shows only their number and the first of them. */
    for (size_t i = 0; scan.is_composite && i < out->layout.count; i++)
        if (out->layout.components[i].has_first_target && out->target_count == 0)
            mark_unsupported(out, "a component on chosen targets");
    return SCAST_OK;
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
                name_copy(targets->list[i].server, word_after(word.text, "=").text);
    }
}
