/* How a file is spread over storage targets. A layout is a list of components, each for a range of
 * the file; a plain layout has one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/codec.h"
#include "base/text.h"

enum { MAX_COUNT = 100000, MAX_COMPONENTS = 16, MAX_LISTED_TARGETS = 512, POOL_NAME_SIZE = 64 };

/* The count for "every target", which Lustre writes as -1. No other count is larger. */
enum { EVERY_TARGET = MAX_COUNT };

#define TO_END_OF_FILE UINT64_MAX

/* What is being counted. */
enum resource { RESOURCE_TARGETS, RESOURCE_IO_NODES };

/* The two numbers that a benchmark run varies and that a model chooses. */
struct striping {
    uint32_t count;       /* 0 I/O nodes means direct access; 0 targets, the default */
    uint64_t stripe_size; /* bytes; 0 if not known, or left to the file system */
};

enum component_kind { COMPONENT_STRIPED, COMPONENT_ON_MDT, COMPONENT_OTHER };

struct component {
    uint64_t end;             /* bytes, or TO_END_OF_FILE */
    struct striping striping; /* the count is 0 for Data-on-MDT */
    enum component_kind kind;
    char pool[POOL_NAME_SIZE];
    bool is_buddy_mirrored; /* BeeGFS: the count is of buddy groups */

    /* Lustre's further settings, which are kept but never chosen. */
    uint64_t extension;    /* bytes by which a self-extending component grows; or 0 */
    int32_t overstripes;   /* the value of lfs setstripe -C, which replaces the count; or 0 */
    uint32_t flags;        /* Lustre's bits for lfs setstripe --comp-flags */
    bool begins_mirror;    /* a further one, so that it starts at 0 again */
    bool has_first_target; /* lfs setstripe -i */
    bool is_listed;        /* lfs setstripe -o: its targets are `count` of the layout's `listed` */
    uint16_t first_target, first_listed;
};

struct layout {
    size_t count;    /* of the components of the first mirror; 0 if the layout is not known */
    size_t mirrored; /* of those of further mirrors, which follow them */
    struct component components[MAX_COMPONENTS]; /* each mirror's by ascending end */
    uint16_t listed[MAX_LISTED_TARGETS];
    /* Made of components even if there is only one. Unlike a plain layout, it then takes nothing
     * from the layout of Lustre's root. */
    bool is_composite;
    bool is_unusual; /* a log's: mirrored, overstriped, foreign, or of too many components */
};

/* The components of all mirrors. */
static inline size_t all_components(const struct layout *layout)
{
    return layout->count + layout->mirrored;
}

static inline struct layout plain_layout(struct striping striping)
{
    return (struct layout){.count = 1,
                           .components = {{.end = TO_END_OF_FILE, .striping = striping}}};
}

static inline bool is_progressive(const struct layout *layout)
{
    return layout->count > 0 && layout->components[0].end != TO_END_OF_FILE;
}

/* The component for the far end of a large file. It is all zeros if the layout is not known. */
static inline const struct component *last_component(const struct layout *layout)
{
    return &layout->components[layout->count - (layout->count > 0)];
}

/* Whether there is more to it than its text form tells. */
bool has_further_settings(const struct layout *layout);

/* The index of the component that holds most of a file of that size. For NAN it is the last. */
size_t bulk_component(const struct layout *layout, double file_size);

static inline uint32_t bulk_count(const struct layout *layout, double file_size)
{
    return layout->components[bulk_component(layout, file_size)].striping.count;
}

/* The most bytes of such a file that one of the first `components` puts on one target; or NAN. */
double busiest_target_bytes(const struct layout *layout, size_t components, double file_size);

/* The layout that files of that size (or NAN) should get in order to have `striping`, with the
 * least change. Only the component with most of their data takes it. Later ones are widened to its
 * count, and earlier ones stay, so small files are unharmed. A stripe size of 0 keeps the present
 * one, as does one that the components' ends are no multiples of. Data-on-MDT is never changed.
 * A list of targets confines the count as a pool does. Each mirror is treated alike. */
struct layout layout_restripe(const struct layout *layout, struct striping striping,
                              double file_size);

/* The one text form, for flags, stripecast.conf and saved layouts: "4", "4:1M", or with components
 * "1M=mdt,1G=1@flash,all:4M@disk". It leaves out Lustre's further settings. */
enum { LAYOUT_TEXT_SIZE = MAX_COMPONENTS * (POOL_NAME_SIZE + 64) };
scast_status layout_parse(struct layout *out, const char *text, scast_error *err);
void layout_text(char out[LAYOUT_TEXT_SIZE], const struct layout *layout);

/* Also takes what only a file system shows: a count left to the default, and a last end. */
bool layout_parse_saved(struct layout *out, const char *text);

/* For people: "4 targets with 1 MiB stripes, pool flash", or "progressive 4M=1,16". */
struct phrase layout_shown(const struct layout *layout);

/* A size as short as it can be typed, such as "4M". */
struct phrase size_typed(uint64_t bytes);

/* Orders by count, then stripe size. Takes pointers to stripings, or to what begins with one. */
int striping_compare(const void *left, const void *right);

/* Counts compare by ratio, so this is log2, with direct access one step below 1. */
double count_position(uint32_t count);

/* The doublings from one striping to another; a count's weigh more than any stripe size's. */
double striping_distance(struct striping a, struct striping b);

/* "targets", "I/O node". */
const char *resource_word(enum resource resource, size_t count);

/* "targets", "io_nodes". */
const char *resource_key(enum resource resource);

void striping_codec(struct codec *codec, struct striping *striping);
