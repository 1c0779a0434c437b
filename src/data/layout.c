#include "data/layout.h"

#include <math.h>
#include <string.h>

#include "base/units.h"

/* Files below a size between these keep the first component, when a job widens the rest of it. The
 * lower bound is Lustre's largest default stripe size, so it falls between stripes. */
static const uint64_t MIN_SMALL_FILE_END = 4 << 20;
static const uint64_t MAX_SMALL_FILE_END = 64 << 20;

int striping_compare(const void *left, const void *right)
{
    const struct striping *a = left;
    const struct striping *b = right;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    return (a->stripe_size > b->stripe_size) - (a->stripe_size < b->stripe_size);
}

double count_position(uint32_t count)
{
    return count == 0 ? -1 : log2(count);
}

double striping_distance(struct striping a, struct striping b)
{
    double distance =
        a.count == b.count ? 0 : fabs(count_position(a.count) - count_position(b.count));
    if (a.stripe_size && b.stripe_size)
        distance += 1e-7 * fabs(log2((double)a.stripe_size / (double)b.stripe_size));
    return distance;
}

bool has_further_settings(const struct layout *layout)
{
    bool has_more = layout->is_unusual || layout->mirrored > 0 ||
                    (layout->is_composite && !is_progressive(layout));
    for (const struct component *c = layout->components; c < layout->components + layout->count;
         c++)
        has_more |= c->is_buddy_mirrored || c->extension || c->overstripes || c->flags ||
                    c->has_first_target || c->is_listed;
    return has_more;
}

size_t bulk_component(const struct layout *layout, double file_size)
{
    if (isnan(file_size))
        return (size_t)(last_component(layout) - layout->components);
    size_t bulk = 0;
    double most = 0;
    double start = 0;
    for (size_t i = 0; i < layout->count; i++) {
        double end = fmin((double)layout->components[i].end, file_size);
        if (end - start > most) {
            most = end - start;
            bulk = i;
        }
        start = end;
    }
    return bulk;
}

double busiest_target_bytes(const struct layout *layout, size_t components, double file_size)
{
    double most = 0;
    double start = 0;
    for (const struct component *c = layout->components; c < layout->components + components; c++) {
        double end = fmin((double)c->end, file_size);
        most = fmax(most, (end - start) / fmax(c->striping.count, 1));
        start = end;
    }
    return isnan(file_size) ? NAN : most;
}

/* Cuts the first component in two, so that its start can stay as it is. That start is at most a
 * quarter of one target's share of the file, or it would set the job's pace. */
static bool split_first_component(struct layout *layout, uint32_t count, double file_size)
{
    struct component *first = layout->components;
    uint64_t end = first->striping.stripe_size ? first->striping.stripe_size : MIN_SMALL_FILE_END;
    while (2 * end <= MAX_SMALL_FILE_END && 8 * (double)end * count <= file_size)
        end *= 2;
    if (2 * (double)end >= fmin((double)first->end, file_size))
        return false;
    memmove(first + 1, first, layout->count++ * sizeof *first);
    first->end = end;
    first->extension = 0;
    return true;
}

/* Lustre wants each component to end between two stripes, and gives a component without a stripe
 * size that of the one before it. */
static void set_stripe_size(struct component *first, const struct component *last, uint64_t size)
{
    const struct component *end = first + 1;
    while (end <= last && !end->striping.stripe_size)
        end++;
    for (const struct component *c = first; c < end; c++)
        if ((c->end != TO_END_OF_FILE && c->end % size != 0) || c->extension % size != 0)
            return;
    for (struct component *c = first; c < end; c++)
        c->striping.stripe_size = size;
}

static void set_count(struct component *c, const uint16_t *listed, uint32_t count)
{
    if (c->is_listed) {
        count = (uint32_t)size_min(count, c->striping.count);
        bool stays = false;
        for (size_t i = 0; i < count; i++)
            stays |= listed[c->first_listed + i] == c->first_target;
        c->has_first_target &= stays;
    }
    c->kind = COMPONENT_STRIPED;
    c->striping.count = count;
    if (c->overstripes)
        c->overstripes = count == EVERY_TARGET ? -1 : (int32_t)count;
}

/* `may_grow` says whether there is room for one more component. */
static void restripe_mirror(struct layout *mirror, struct striping striping, double file_size,
                            bool may_grow)
{
    struct component *bulk = &mirror->components[bulk_component(mirror, file_size)];
    if (bulk->kind == COMPONENT_ON_MDT)
        return;
    bool widens = striping.count > size_max(bulk->striping.count, 1) && !bulk->is_listed;
    if (widens && bulk == mirror->components && is_progressive(mirror)) {
        if (may_grow && split_first_component(mirror, striping.count, file_size))
            bulk++;
        else if (mirror->count > 1)
            return; /* the job's files are among the small ones */
    }
    set_count(bulk, mirror->listed, striping.count);
    for (struct component *later = bulk + 1; later < mirror->components + mirror->count; later++)
        if (later->striping.count < striping.count)
            set_count(later, mirror->listed, striping.count);
    if (striping.stripe_size)
        set_stripe_size(bulk, last_component(mirror), striping.stripe_size);
}

/* The mirror that begins at the component `first`, as a layout of its own. */
static struct layout mirror_at(const struct layout *layout, size_t first)
{
    struct layout mirror = *layout;
    mirror.count = mirror.mirrored = 0;
    do
        mirror.components[mirror.count++] = layout->components[first++];
    while (first < all_components(layout) && !layout->components[first].begins_mirror);
    mirror.components->begins_mirror = false;
    return mirror;
}

struct layout layout_restripe(const struct layout *layout, struct striping striping,
                              double file_size)
{
    if (layout->count == 0)
        return plain_layout(striping);
    struct layout out = *layout;
    out.count = out.mirrored = 0;
    for (size_t first = 0; first < all_components(layout);) {
        struct layout mirror = mirror_at(layout, first);
        size_t done = all_components(&out);
        bool may_grow = done + all_components(layout) - first < MAX_COMPONENTS;
        first += mirror.count;
        restripe_mirror(&mirror, striping, file_size, may_grow);
        mirror.components->begins_mirror = done > 0;
        memcpy(out.components + done, mirror.components, mirror.count * sizeof *out.components);
        *(done > 0 ? &out.mirrored : &out.count) += mirror.count;
    }
    return out;
}

/* [END=]COUNT[:SIZE][@POOL] */
static scast_status component_parse(struct component *out, char *text, scast_error *err)
{
    char *pool = text;
    char *size = strsep(&pool, "@");
    char *count = strsep(&size, ":");
    *out = (struct component){.end = TO_END_OF_FILE};
    if (strchr(count, '='))
        TRY(size_parse(&out->end, strsep(&count, "="), err));
    if (size)
        TRY(size_parse(&out->striping.stripe_size, size, err));
    if (pool && (!*pool || !text_is_printable(pool) || !text_copy(out->pool, POOL_NAME_SIZE, pool)))
        return FAIL(err, SCAST_EINVAL, "'%s' is no name of a pool", shown(pool).text);
    count += strspn(count, " ");
    double number = EVERY_TARGET;
    if (text_same_but_for_case(count, "mdt"))
        out->kind = COMPONENT_ON_MDT;
    else if (text_same_but_for_case(count, "all") || strcmp(count, "-1") == 0 ||
             whole_parse(&number, count, 0, MAX_COUNT))
        out->striping.count = (uint32_t)number;
    else
        return FAIL(err, SCAST_EINVAL, "'%s' is not a whole number from 0 to %d, all or mdt",
                    shown(count).text, MAX_COUNT);
    return SCAST_OK;
}

static scast_status parse_components(struct layout *out, const char *text, bool is_saved,
                                     scast_error *err)
{
    *out = (struct layout){0};
    uint64_t start = 0;
    do {
        if (out->count == MAX_COMPONENTS)
            return FAIL(err, SCAST_EINVAL, "a layout has %d components at most", MAX_COMPONENTS);
        struct component *c = &out->components[out->count++];
        struct phrase item = text_next_item(&text);
        TRY(component_parse(c, item.text, err));
        if (c->end <= start || (!is_saved && (c->end == TO_END_OF_FILE) != !*text))
            return FAIL(err, SCAST_EINVAL,
                        "write a count, or rising sizes with the count up to each and then the "
                        "last count: 4M=1,64M=4,16");
        if (c->kind == COMPONENT_ON_MDT && (start > 0 || c->end == TO_END_OF_FILE || *c->pool))
            return FAIL(err, SCAST_EINVAL,
                        "mdt is for the first component, without a pool: 1M=mdt,4");
        if (c->kind != COMPONENT_ON_MDT && c->striping.count == 0 && is_progressive(out) &&
            !is_saved)
            return FAIL(err, SCAST_EINVAL, "a component needs one target or more");
        start = c->end;
    } while (*text);
    return SCAST_OK;
}

scast_status layout_parse(struct layout *out, const char *text, scast_error *err)
{
    return parse_components(out, text, false, err);
}

bool layout_parse_saved(struct layout *out, const char *text)
{
    return parse_components(out, text, true, NULL) == SCAST_OK;
}

struct phrase size_typed(uint64_t bytes)
{
    static const char UNITS[] = "KMGT";
    size_t unit = 0;
    for (; unit < strlen(UNITS) && bytes > 0 && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    return phrase_of("%llu%.*s", (unsigned long long)bytes, unit > 0, &UNITS[unit - (unit > 0)]);
}

void layout_text(char out[LAYOUT_TEXT_SIZE], const struct layout *layout)
{
    out[0] = '\0';
    for (const struct component *c = layout->components; c < layout->components + layout->count;
         c++) {
        bool is_on_mdt = c->kind == COMPONENT_ON_MDT;
        text_append(out, LAYOUT_TEXT_SIZE, "%s%s%s%s", *out ? "," : "",
                    c->end == TO_END_OF_FILE ? "" : size_typed(c->end).text,
                    c->end == TO_END_OF_FILE ? "" : "=",
                    is_on_mdt                           ? "mdt"
                    : c->striping.count == EVERY_TARGET ? "all"
                                                        : phrase_of("%u", c->striping.count).text);
        if (c->striping.stripe_size && !is_on_mdt)
            text_append(out, LAYOUT_TEXT_SIZE, ":%s", size_typed(c->striping.stripe_size).text);
        text_append(out, LAYOUT_TEXT_SIZE, "%s%s", *c->pool ? "@" : "", c->pool);
    }
}

static struct phrase mirror_shown(const struct layout *layout)
{
    char text[LAYOUT_TEXT_SIZE];
    layout_text(text, layout);
    if (is_progressive(layout))
        return phrase_of("the progressive layout %s", text);
    const struct component *c = layout->components;
    uint32_t count = c->striping.count;
    struct phrase words =
        c->overstripes < 0      ? phrase_of("%d stripe%s on each target", -c->overstripes,
                                            plural((size_t)-c->overstripes))
        : c->overstripes        ? phrase_of("%u stripe%s (overstriped)", count, plural(count))
        : c->is_buddy_mirrored  ? phrase_of("%u mirrored buddy group%s", count, plural(count))
        : count == EVERY_TARGET ? phrase_of("all targets")
        : count > 0
            ? phrase_of("%u %starget%s", count, c->is_listed ? "listed " : "", plural(count))
            : phrase_of("the default count");
    if (c->striping.stripe_size)
        text_append(words.text, sizeof words, " with %s stripes",
                    size_shown((double)c->striping.stripe_size).text);
    text_append(words.text, sizeof words, "%s%s", *c->pool ? ", pool " : "", c->pool);
    return words;
}

struct phrase layout_shown(const struct layout *layout)
{
    struct phrase words = mirror_shown(layout);
    for (size_t i = layout->count; i < all_components(layout); i++)
        if (layout->components[i].begins_mirror) {
            struct layout mirror = mirror_at(layout, i);
            text_append(words.text, sizeof words, ", mirrored on %s", mirror_shown(&mirror).text);
        }
    return words;
}

const char *resource_word(enum resource resource, size_t count)
{
    if (resource == RESOURCE_IO_NODES)
        return count == 1 ? "I/O node" : "I/O nodes";
    return count == 1 ? "target" : "targets";
}

const char *resource_key(enum resource resource)
{
    return resource == RESOURCE_IO_NODES ? "io_nodes" : "targets";
}

void striping_codec(struct codec *codec, struct striping *striping)
{
    codec_u32(codec, &striping->count);
    codec_u64(codec, &striping->stripe_size);
    codec_require(codec, striping->count <= MAX_COUNT && striping->stripe_size <= INT64_MAX);
}
