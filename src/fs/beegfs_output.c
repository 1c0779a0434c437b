#include "fs/beegfs_output.h"

#include <string.h>

#include "fs/tool.h"

enum { LINE_SIZE = 1 << 14 };

static scast_status parse_list(struct found_layout *out, const char *text, scast_error *err)
{
    struct phrase actual = word_after(text, "actual:");
    TRY(found_set_striping(out, *actual.text ? actual.text : word_after(text, "desired:").text,
                           word_after(text, "Chunksize:").text, err));
    name_copy(out->layout.components->pool, word_after(text, "Storage Pool:").text);
    char line[LINE_SIZE];
    for (bool is_listing = false; next_line(line, sizeof line, &text);) {
        struct phrase first = word_after(line, "+");
        if (is_listing && is_digit(*first.text))
            found_add_target(out, first.text);
        else
            is_listing = strstr(line, "+ Storage targets:") || strstr(line, "buddy groups:");
    }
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
    out->layout.components->is_buddy_mirrored =
        strstr(details ? details : text, details ? "Type: Buddy Mirror" : "Buddy Mirror") != NULL;
    beegfs_write_recipe(out);
    return SCAST_OK;
}

void beegfs_write_recipe(struct found_layout *found)
{
    const struct component *c = found->layout.components;
    text_append(found->recipe, RECIPE_SIZE, "count=%u size=%llu type=%s%s%s", c->striping.count,
                (unsigned long long)c->striping.stripe_size,
                c->is_buddy_mirrored ? "mirrored" : "raid0", *c->pool ? " pool=" : "", c->pool);
}

/* The row from the first column with one of these names, or "". No cell before it may hold a blank.
 */
static const char *row_from(const char *headings, const char *names, const char *row)
{
    for (struct phrase heading; *(heading = next_word(&headings)).text; next_word(&row))
        if (word_in(folded(heading.text).text, names))
            return row;
    return "";
}

static struct phrase cell_under(const char *headings, const char *names, const char *row)
{
    row = row_from(headings, names, row);
    return next_word(&row);
}

/* Version 8 writes "s:101" for storage target 101. */
static bool id_under(uint64_t *id, const char *headings, const char *names, const char *row)
{
    struct phrase cell = cell_under(headings, names, row);
    return digits_parse(id, cell.text + (strncmp(cell.text, "s:", 2) == 0 ? 2 : 0), UINT32_MAX);
}

/* `rest` is the text from the reachability on, in which the consistency comes before any name. */
static scast_status add_target(struct targets *out, uint64_t id, const char *rest,
                               const char *server, scast_error *err)
{
    struct phrase state = next_word(&rest);
    struct phrase word = next_word(&rest);
    while (*word.text && !text_has_word(word.text, "good bad resync resyncing"))
        word = next_word(&rest);
    bool is_online = text_same_but_for_case(state.text, "online");
    bool is_good = text_same_but_for_case(word.text, "good");
    return targets_add(out, id, is_online && is_good,
                       is_online && !is_good && *word.text ? word.text : state.text, server, err);
}

static struct phrase server_in(const char *headings, const char *row)
{
    struct phrase name = word_after(row, " beegfs-storage ");
    return *name.text ? name : cell_under(headings, "node nodeid", row);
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
        if (!id_under(&id, headings, "id targetid mirrorgroupid", line) ||
            strcmp(cell_under(headings, "mgmembertype", line).text, "secondary") == 0)
            continue;
        struct phrase own_pool = cell_under(headings, "storagepool", line);
        if (*pool && strncmp(own_pool.text, "s:", 2) == 0 && strcmp(own_pool.text + 2, pool) != 0)
            continue;
        TRY(add_target(out, id, row_from(headings, "reachability", line),
                       server_in(headings, line).text, err));
    }
    return SCAST_OK;
}

scast_status beegfs_groups_parse(struct targets *out, const char *text,
                                 const struct targets *targets, scast_error *err)
{
    char headings[LINE_SIZE] = "";
    char line[LINE_SIZE];
    while (next_line(line, sizeof line, &text)) {
        uint64_t id;
        uint64_t primary;
        if (strstr(line, "PRIMARY_TARGET"))
            memcpy(headings, line, strlen(line) + 1);
        if (!id_under(&id, headings, "id", line) ||
            !id_under(&primary, headings, "primarytarget", line))
            continue;
        for (size_t i = 0; i < targets->count; i++) {
            const struct target *t = &targets->list[i];
            if (t->id == primary)
                TRY(targets_add(out, id, t->is_usable, t->state, t->server, err));
        }
    }
    return SCAST_OK;
}

/* "[Target ID: 101] @ beegfs-storage storage01 [ID: 1]: Online / Good" */
scast_status beegfs_states_parse(struct targets *out, const char *text, scast_error *err)
{
    char line[LINE_SIZE];
    while (next_line(line, sizeof line, &text)) {
        uint64_t id;
        const char *states = strstr(line, "]: ");
        if (states && digits_parse(&id, word_after(line, "[Target ID:").text, UINT32_MAX))
            TRY(add_target(out, id, states + 2, server_in("", line).text, err));
    }
    return SCAST_OK;
}
