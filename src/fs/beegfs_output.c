#include "fs/beegfs_output.h"

#include <string.h>

#include "fs/tool.h"

enum { LINE_SIZE = 1 << 14, POOL_ID_WIDTH = 7 };

static scast_status parse_list(struct found_layout *out, const char *text, scast_error *err)
{
    struct phrase actual = word_after(text, "actual:");
    TRY(found_set_striping(out, *actual.text ? actual.text : word_after(text, "desired:").text,
                           word_after(text, "Chunksize:").text, err));
    name_copy(out->layout.components->pool, word_after(text, "Storage Pool:").text);
    char line[LINE_SIZE];
    while (next_line(line, sizeof line, &text))
        if (strstr(line, " @ "))
            found_add_target(out, word_after(line, "+").text);
    return SCAST_OK;
}

/* Cells hold blanks, so it goes by their shapes: "default (1)   RAID0 (4x1M)". */
static scast_status parse_table(struct found_layout *out, const char *text, scast_error *err)
{
    struct phrase pool = {""};
    for (struct phrase word; *(word = next_word(&text)).text;) {
        size_t digits = *word.text == '(' ? strspn(word.text + 1, "0123456789") : 0;
        if (digits > 0 && word.text[1 + digits] == ')')
            pool = phrase_of("%.*s", (int)digits, word.text + 1);
        if (digits > 0 && word.text[1 + digits] == 'x') {
            name_copy(out->layout.components->pool, pool.text);
            return found_set_striping(out, word.text + 1, word.text + digits + 2, err);
        }
    }
    return found_set_striping(out, "", "", err);
}

scast_status beegfs_entry_parse(struct found_layout *out, const char *text, scast_error *err)
{
    const char *details = strstr(text, "Stripe pattern details:");
    TRY(details ? parse_list(out, details, err) : parse_table(out, text, err));
    struct component *c = out->layout.components;
    c->is_buddy_mirrored = strstr(details ? details : text, "Buddy Mirror") != NULL;
    text_append(out->recipe, RECIPE_SIZE, "count=%u size=%llu type=%s%s%s", c->striping.count,
                (unsigned long long)c->striping.stripe_size,
                c->is_buddy_mirrored ? "mirrored" : "raid0", *c->pool ? " pool=" : "", c->pool);
    return SCAST_OK;
}

/* The columns that are needed come before any cell with blanks, but for the consistency. */
static struct phrase cell_under(const char *headings, const char *names, const char *row)
{
    for (struct phrase heading; *(heading = next_word(&headings)).text;) {
        struct phrase cell = next_word(&row);
        if (word_in(folded(heading.text).text, names))
            return cell;
    }
    return (struct phrase){""};
}

static const char *without_kind(const char *id)
{
    return strncmp(id, "s:", 2) == 0 ? id + 2 : id;
}

scast_status beegfs_targets_parse(struct targets *out, const char *text, const char *pool,
                                  scast_error *err)
{
    char headings[LINE_SIZE] = "";
    char line[LINE_SIZE];
    while (next_line(line, sizeof line, &text)) {
        uint64_t id;
        if (strstr(folded(line).text, "reachability"))
            memcpy(headings, line, strlen(line) + 1);
        if (!digits_parse(&id, without_kind(cell_under(headings, "id targetid", line).text),
                          UINT32_MAX))
            continue;
        struct phrase own_pool = cell_under(headings, "storagepool", line);
        if (*pool && strncmp(own_pool.text, "s:", 2) == 0 && strcmp(own_pool.text + 2, pool) != 0)
            continue;
        struct phrase state = cell_under(headings, "reachability", line);
        bool is_online = text_same_but_for_case(state.text, "online");
        bool is_good = text_has_word(line, "good");
        if (is_online && !is_good)
            state = phrase_of("%s", text_has_word(line, "resync") ? "Needs-resync" : "Bad");
        TRY(targets_add(out, id, is_online && is_good, state.text,
                        cell_under(headings, "node nodeid", line).text, err));
    }
    return SCAST_OK;
}

static bool list_has(const char *list, size_t length, uint32_t id)
{
    for (const char *at = list; at < list + length; at++) {
        uint64_t number;
        if ((at == list || !is_digit(at[-1])) && digits_parse(&number, at, UINT32_MAX) &&
            number == id)
            return true;
    }
    return false;
}

/* Descriptions hold blanks and long lists wrap, so the rule under the headings gives the column. */
static bool pool_has(const char *text, const char *pool, uint32_t id)
{
    char line[LINE_SIZE];
    size_t start = 0;
    size_t width = 0;
    bool is_inside = false;
    while (next_line(line, sizeof line, &text)) {
        if (*line == '=') {
            start = 0;
            for (int column = 0; column < 2; column++) {
                start += strspn(line + start, "=");
                start += strspn(line + start, " ");
            }
            width = strspn(line + start, "=");
            continue;
        }
        const char *rest = line;
        struct phrase first = next_word(&rest);
        if (strspn(line, " ") < POOL_ID_WIDTH)
            is_inside = strcmp(first.text, pool) == 0;
        if (is_inside && strlen(line) > start &&
            list_has(line + start, size_min(width, strlen(line + start)), id))
            return true;
    }
    return false;
}

void beegfs_pools_narrow(struct targets *targets, const char *text, const char *pool)
{
    size_t kept = 0;
    for (size_t i = 0; i < targets->count; i++)
        if (pool_has(text, pool, targets->list[i].id))
            targets->list[kept++] = targets->list[i];
    targets->count = kept;
}
