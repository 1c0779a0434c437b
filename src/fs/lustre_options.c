#include "fs/lustre_options.h"

#include <string.h>

#include "fs/lustre_layout.h"
#include "fs/tool.h"

enum { STRIPE_UNIT = 64 << 10, MAX_LUSTRE_COUNT = 2000 };

static const struct {
    const char *name;
    uint32_t bits;
} FLAGS[] = {{"prefer", FLAG_PREFER_READ | FLAG_PREFER_WRITE},
             {"prefrd", FLAG_PREFER_READ},
             {"prefwr", FLAG_PREFER_WRITE},
             {"nosync", FLAG_NO_SYNC},
             {"stale", FLAG_STALE},
             {"init", FLAG_HAS_OBJECTS},
             {"extension", FLAG_EXTENSION},
             {"0", 0}};

bool lfs_flags_parse(uint32_t *out, const char *text)
{
    *out = 0;
    bool is_known = true;
    while (*text) {
        struct phrase name = text_next_item(&text);
        size_t i = 0;
        while (i < COUNT_OF(FLAGS) && strcmp(FLAGS[i].name, name.text) != 0)
            i++;
        is_known &= i < COUNT_OF(FLAGS);
        *out |= i < COUNT_OF(FLAGS) ? FLAGS[i].bits : 0;
    }
    return is_known;
}

static void add(struct words *words, const char *option, const char *value)
{
    words_add(words, "%s", option);
    words_add(words, "%s", value);
}

static void add_flags(struct words *words, uint32_t flags)
{
    struct phrase names = {""};
    for (size_t i = 0; i < COUNT_OF(FLAGS) && flags; i++)
        if ((flags & FLAGS[i].bits) == FLAGS[i].bits) {
            text_append(names.text, sizeof names, "%s%s", *names.text ? "," : "", FLAGS[i].name);
            flags &= ~FLAGS[i].bits;
        }
    add(words, "--comp-flags", names.text);
}

static void add_list(struct words *words, const uint16_t *targets, size_t count)
{
    char list[MAX_LISTED_TARGETS * sizeof "65535,"] = "";
    for (size_t i = 0; i < count; i++)
        text_append(list, sizeof list, "%s%u", i ? "," : "", targets[i]);
    add(words, "-o", list);
}

static struct phrase size_option(uint64_t bytes, bool is_recipe)
{
    return bytes == TO_END_OF_FILE ? phrase_of("-1")
           : is_recipe             ? phrase_of("%llu", (unsigned long long)bytes)
                                   : tool_size(bytes, "K", "M");
}

static void add_count(struct words *words, const struct component *c, bool is_composite)
{
    uint32_t count = c->striping.count;
    if (c->overstripes)
        add(words, "-C", phrase_of("%d", c->overstripes).text);
    else if (count > 0 || !is_composite)
        add(words, "-c", count == EVERY_TARGET ? "-1" : phrase_of("%u", count).text);
}

/* In a composite layout lfs refuses a 0, and takes what is left out from the component before. */
static void add_components(struct words *words, const struct layout *layout, bool is_recipe)
{
    bool is_composite = layout->is_composite || is_progressive(layout);
    const struct component *first = layout->components;
    for (const struct component *c = first; c < first + all_components(layout); c++) {
        if (c->begins_mirror || (c == first && layout->mirrored > 0))
            words_add(words, "-N");
        if (is_composite)
            add(words, "-E", size_option(c->end, is_recipe).text);
        if (c->flags)
            add_flags(words, c->flags);
        if (c->kind == COMPONENT_ON_MDT) {
            add(words, "-L", "mdt");
            continue;
        }
        add_count(words, c, is_composite);
        if (c->striping.stripe_size || (is_recipe && !is_composite))
            add(words, "-S", size_option(c->striping.stripe_size, is_recipe).text);
        if (c->has_first_target)
            add(words, "-i", phrase_of("%u", c->first_target).text);
        if (c->is_listed)
            add_list(words, layout->listed + c->first_listed, c->striping.count);
        if (c->extension)
            add(words, "-z", size_option(c->extension, is_recipe).text);
        if (*c->pool || (c > first && *c[-1].pool))
            add(words, "-p", *c->pool ? c->pool : "none");
    }
}

static scast_status check_component(const struct component *c, scast_error *err)
{
    if (c->end != TO_END_OF_FILE && (c->end == 0 || c->end % STRIPE_UNIT != 0))
        return FAIL(err, SCAST_EINPUT, "a component must end at a multiple of 64 KiB");
    if (c->striping.count > MAX_LUSTRE_COUNT && c->striping.count != EVERY_TARGET)
        return FAIL(err, SCAST_EINPUT, "Lustre stripes over %d targets at most", MAX_LUSTRE_COUNT);
    if (c->striping.stripe_size % STRIPE_UNIT != 0 || c->striping.stripe_size > UINT32_MAX)
        return FAIL(err, SCAST_EINPUT, "its stripe size must be a multiple of 64 KiB, below 4 GiB");
    if (c->end != TO_END_OF_FILE && c->striping.stripe_size && c->kind != COMPONENT_ON_MDT &&
        c->end % c->striping.stripe_size != 0)
        return FAIL(err, SCAST_EINPUT, "a component must end at a multiple of its stripe size");
    return SCAST_OK;
}

scast_status lfs_add_options(struct words *words, const struct layout *layout, scast_error *err)
{
    for (size_t i = 0; i < all_components(layout); i++)
        TRY(check_component(&layout->components[i], err));
    add_components(words, layout, false);
    return SCAST_OK;
}

scast_status lfs_recipe_write(char recipe[RECIPE_SIZE], const struct layout *layout,
                              scast_error *err)
{
    struct arena arena = {0};
    struct words words = {.arena = &arena};
    add_components(&words, layout, true);
    recipe[0] = '\0';
    for (size_t i = 0; i < words.count; i++)
        text_append(recipe, RECIPE_SIZE, "%s%s", i ? " " : "", words.list[i]);
    bool has_failed = arena.failed;
    arena_free(&arena);
    return has_failed ? FAIL_MEMORY(err) : SCAST_OK;
}

scast_status lfs_recipe_read(struct words *words, const char *recipe, scast_error *err)
{
    size_t first = words->count;
    bool is_whole = words_split(words, recipe);
    for (size_t i = first; is_whole && i < words->count; i++) {
        const char *option = words->list[i];
        is_whole =
            strcmp(option, "-N") == 0 ||
            (word_in(option, "-E -L -c -C -S -i -o -z -p --comp-flags") && ++i < words->count);
    }
    return is_whole
               ? SCAST_OK
               : FAIL(err, SCAST_EINPUT, "the saved layout '%s' is damaged", shown(recipe).text);
}
