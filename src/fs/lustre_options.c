#include "fs/lustre_options.h"

#include "fs/tool.h"

enum { STRIPE_UNIT = 64 << 10, MAX_LUSTRE_COUNT = 2000, MAX_COMPONENT_OPTIONS = 6 };

struct lfs_options {
    bool in_bytes;
    size_t count;
    struct {
        char letter;
        char value[POOL_NAME_SIZE];
    } list[MAX_COMPONENTS * MAX_COMPONENT_OPTIONS];
};

static void add(struct lfs_options *options, char letter, const char *value)
{
    options->list[options->count].letter = letter;
    name_copy(options->list[options->count++].value, value);
}

static void add_size(struct lfs_options *options, char letter, uint64_t bytes)
{
    add(options, letter,
        bytes == TO_END_OF_FILE ? "-1"
        : options->in_bytes     ? phrase_of("%llu", (unsigned long long)bytes).text
                                : tool_size(bytes, "K", "M").text);
}

/* In a composite layout lfs refuses a 0, and takes what is left out from the component before. */
static void list_options(struct lfs_options *out, const struct layout *layout, bool is_composite)
{
    for (const struct component *c = layout->components; c < layout->components + layout->count;
         c++) {
        if (is_composite)
            add_size(out, 'E', c->end);
        if (c->kind == COMPONENT_ON_MDT) {
            add(out, 'L', "mdt");
            continue;
        }
        uint32_t count = c->striping.count;
        if (c->overstripes)
            add(out, 'C', phrase_of("%d", c->overstripes).text);
        else if (count > 0 || !is_composite)
            add(out, 'c', count == EVERY_TARGET ? "-1" : phrase_of("%u", count).text);
        if (c->striping.stripe_size || (out->in_bytes && !is_composite))
            add_size(out, 'S', c->striping.stripe_size);
        if (c->has_first_target)
            add(out, 'i', phrase_of("%u", c->first_target).text);
        if (c->extension)
            add_size(out, 'z', c->extension);
        if (*c->pool || (c > layout->components && *c[-1].pool))
            add(out, 'p', *c->pool ? c->pool : "none");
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
    for (size_t i = 0; i < layout->count; i++)
        TRY(check_component(&layout->components[i], err));
    struct lfs_options options = {.in_bytes = false};
    list_options(&options, layout, is_progressive(layout) || layout->components->extension);
    for (size_t i = 0; i < options.count; i++) {
        words_add(words, "-%c", options.list[i].letter);
        words_add(words, "%s", options.list[i].value);
    }
    return SCAST_OK;
}

void lfs_recipe_write(char recipe[RECIPE_SIZE], const struct layout *layout, bool is_composite)
{
    struct lfs_options options = {.in_bytes = true};
    list_options(&options, layout, is_composite);
    recipe[0] = '\0';
    for (size_t i = 0; i < options.count; i++)
        text_append(recipe, RECIPE_SIZE, "%s-%c %s", i ? " " : "", options.list[i].letter,
                    options.list[i].value);
}

scast_status lfs_recipe_read(struct words *words, bool *names_pool, const char *recipe,
                             scast_error *err)
{
    *names_pool = false;
    for (struct phrase option; *(option = next_word(&recipe)).text;) {
        struct phrase value = next_word(&recipe);
        if (!word_in(option.text, "-E -L -c -C -S -i -z -p") || !*value.text)
            return FAIL(err, SCAST_EINPUT, "the saved layout is damaged at '%s'",
                        shown(option.text).text);
        *names_pool |= option.text[1] == 'p';
        words_add(words, "%s", option.text);
        words_add(words, "%s", value.text);
    }
    return SCAST_OK;
}
