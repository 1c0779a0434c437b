#include "fs/lustre_output.h"

#include <stdlib.h>
#include <string.h>

#include "fs/lustre_layout.h"
#include "fs/lustre_options.h"
#include "fs/tool.h"

/* Keys that say nothing which `lfs setstripe` would have to be told. */
static const char BOOKKEEPING[] =
    "lcm_layout_gen: lcm_entry_count: lcm_mirror_count: lcm_magic: lcm_size: lcm_flags: "
    "lcme_mirror_id: lcme_offset: lcme_size: lcme_timestamp: layout_gen: objects: l_fid: "
    "components: sub_layout: composite_header: magic: seq: object_id: fid:";

/* The values of one component, as they were printed. */
struct printed_component {
    struct phrase start, end, count, size, first, pool, pattern;
    uint32_t flags;
};

struct stripe_scan {
    struct found_layout *out;
    bool is_directory;
    struct printed_component printed;
};

/* What lfs prints for a directory, but cannot be told again. */
static void check_settable(struct found_layout *out, const struct lustre_component *next)
{
    const struct layout *layout = &out->layout;
    /* Of a component on listed targets it shows only their number and the first of them. */
    if (layout->is_composite && !next->is_on_mdt && next->first_target >= 0)
        lustre_layout_lacks(out, "a component on chosen targets");
    if (layout->count == 0 || next->is_on_mdt || next->flags & FLAG_EXTENSION)
        return;
    const struct component *before = &layout->components[all_components(layout) - 1];
    if (before->kind != COMPONENT_ON_MDT &&
        ((before->striping.count && !next->count) || (before->striping.stripe_size && !next->size)))
        lustre_layout_lacks(out, "a default after a component with a value");
}

static scast_status end_component(struct stripe_scan *scan, scast_error *err)
{
    const struct printed_component *printed = &scan->printed;
    bool is_negative = *printed->count.text == '-';
    struct striping striping;
    uint64_t first;
    TRY(tool_striping(&striping, printed->count.text + is_negative, printed->size.text, err));
    struct lustre_component next = {
        .count = (is_negative ? -1 : 1) * (int32_t)striping.count,
        .size = striping.stripe_size,
        .first_target =
            digits_parse(&first, printed->first.text, UINT16_MAX - 1) ? (int32_t)first : -1,
        .flags = printed->flags,
        .is_on_mdt = word_in(printed->pattern.text, "mdt 100"),
        .is_overstriped = strstr(printed->pattern.text, "overstriped") != NULL,
        .listed = scan->is_directory ? scan->out->target_count : 0};
    name_copy(next.pool, printed->pool.text);
    if (!digits_parse(&next.start, printed->start.text, TO_END_OF_FILE))
        next.start = 0;
    if (!digits_parse(&next.end, printed->end.text, TO_END_OF_FILE))
        next.end = TO_END_OF_FILE;
    if (scan->is_directory)
        check_settable(scan->out, &next);
    lustre_layout_add(scan->out, &next);
    scan->printed = (struct printed_component){0};
    return SCAST_OK;
}

/* Returns whether a layout can hold it. */
static bool take_key(struct stripe_scan *scan, const char *key, struct phrase value)
{
    struct printed_component *printed = &scan->printed;
    const struct {
        const char *key;
        struct phrase *place;
    } kept[] = {{"lcme_extent.e_start:", &printed->start},
                {"lcme_extent.e_end:", &printed->end},
                {"stripe_count:", &printed->count},
                {"stripe_size:", &printed->size},
                {"extension_size:", &printed->size},
                {"stripe_offset:", &printed->first},
                {"pool:", &printed->pool}};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (strcmp(key, kept[i].key) == 0) {
            *kept[i].place = value;
            return true;
        }
    if (strcmp(key, "pattern:") == 0) {
        printed->pattern = value;
        return word_in(value.text, "0 1 100 raid0 mdt raid0,overstriped overstriped");
    }
    if (strcmp(key, "l_ost_idx:") == 0)
        found_add_target(scan->out, value.text);
    return strcmp(key, "lcme_flags:") == 0 ? lfs_flags_parse(&printed->flags, value.text)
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

scast_status lfs_getstripe_parse(struct found_layout *out, const char *text, bool is_directory,
                                 scast_error *err)
{
    struct stripe_scan scan = {.out = out, .is_directory = is_directory};
    for (struct phrase word; *(word = next_word(&text)).text;) {
        const char *key = word.text + (strncmp(word.text, "lmm_", 4) == 0 ? 4 : 0);
        if (strcmp(key, "obdidx") == 0)
            read_object_table(out, &text);
        if (!is_letter(*key) || strchr(key, '\0')[-1] != ':' || word_in(key, BOOKKEEPING) ||
            strncmp(key, "component", 9) == 0)
            continue;
        bool begins_component = strcmp(key, "lcme_id:") == 0;
        if (!out->layout.is_composite && *scan.printed.count.text &&
            word_in(key, "stripe_count: lcme_id:"))
            break; /* a file in the directory */
        if (begins_component && out->layout.is_composite)
            TRY(end_component(&scan, err));
        out->layout.is_composite |= begins_component;
        struct phrase value = next_word(&text);
        if (!take_key(&scan, key, value))
            lustre_layout_lacks(out, phrase_of("%s %s", key, value.text).text);
    }
    TRY(end_component(&scan, err));
    return lustre_layout_end(out, err);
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
