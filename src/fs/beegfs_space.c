#include "fs/beegfs_space.h"

#include <string.h>

#include "base/units.h"
#include "fs/beegfs_tool.h"
#include "fs/tool.h"

enum { LINE_SIZE = 1024 };

struct space_row {
    uint64_t id;
    double size, free;
};

/* ID [MEMBER TARGET] 1234.5GiB 678.9GiB ..., where the ID is that of a buddy group if asked for. */
static bool parse_7(struct space_row *out, const char *line)
{
    if (!digits_parse(&out->id, next_word(&line).text, UINT32_MAX))
        return false;
    struct phrase word = next_word(&line);
    while (*word.text && !strstr(word.text, "GiB"))
        word = next_word(&line);
    return quantity_parse(&out->size, QUANTITY_SIZE, word.text) &&
           quantity_parse(&out->free, QUANTITY_SIZE, next_word(&line).text);
}

/* UID s:ID ... SIZE USED (12.34%) FREE ... */
static bool parse_8(struct space_row *out, const char *line)
{
    if (!digits_parse(&out->id, word_after(line, " s:").text, UINT32_MAX))
        return false;
    struct phrase size = {""};
    struct phrase used = {""};
    for (struct phrase word = next_word(&line); *word.text != '('; word = next_word(&line)) {
        if (!*word.text)
            return false;
        size = used;
        used = word;
    }
    return quantity_parse(&out->size, QUANTITY_SIZE, size.text) &&
           quantity_parse(&out->free, QUANTITY_SIZE, next_word(&line).text);
}

scast_status beegfs_read_space(struct targets *targets, struct filesystem *fs,
                               const char *directory, const struct component *component,
                               scast_error *err)
{
    bool is_8 = is_beegfs8(fs);
    if (is_8 && component->is_buddy_mirrored)
        return SCAST_OK; /* it does not list the space of groups */
    struct words words =
        is_8 ? TOOL(fs, "beegfs", "target", "list", "--node-type", "storage", "--raw")
             : TOOL(fs, "beegfs-ctl", "--listtargets", "--nodetype=storage", "--spaceinfo");
    if (component->is_buddy_mirrored)
        words_add(&words, "--mirrorgroups");
    const char *text;
    /* It fails if one target does. */
    scast_status status = beegfs_query(&text, fs, words, directory, NULL, err);
    for (char line[LINE_SIZE]; next_line(line, sizeof line, &text);) {
        struct space_row row;
        if (!(is_8 ? parse_8(&row, line) : parse_7(&row, line)) || row.size <= 0)
            continue;
        for (struct target *t = targets->list; t < targets->list + targets->count; t++)
            if (t->id == row.id && (t->size == 0 || row.free < t->free)) { /* the fuller buddy */
                t->size = row.size;
                t->free = row.free;
            }
    }
    return status;
}
