/* A layout: how many resources a job's files use, and in what pieces. */
#ifndef DATA_LAYOUT_H
#define DATA_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/codec.h"

enum { MAX_COUNT = 100000 };

/* What is being counted. */
enum resource { RESOURCE_TARGETS, RESOURCE_IO_NODES };

struct striping {
    uint32_t count;       /* 0 I/O nodes means direct access */
    uint64_t stripe_size; /* bytes; 0 if not known, or left to the file system */
};

/* One range of a Lustre file, with a layout of its own. A plain file has just one. */
struct component {
    uint64_t end;             /* bytes, or TO_END_OF_FILE */
    struct striping striping; /* the count is 0 where the data is on the metadata server */
    enum component_kind { COMPONENT_STRIPED, COMPONENT_ON_MDT, COMPONENT_OTHER } kind;
    char pool[24];
};

#define TO_END_OF_FILE UINT64_MAX

enum { MAX_COMPONENTS = 16 };

/* In ascending order. A log shows only those that the file had grown into. */
struct layout {
    size_t count; /* 0 if not known */
    struct component components[MAX_COMPONENTS];
    bool is_unusual; /* mirrored, overstriped, foreign, or with more components than fit here */
};

static inline struct layout plain_layout(struct striping striping)
{
    return (struct layout){1, {{.end = TO_END_OF_FILE, .striping = striping}}};
}

static inline bool is_progressive(const struct layout *layout)
{
    return layout->count > 0 && layout->components[0].end != TO_END_OF_FILE;
}

/* The component that holds most of a file of that size. There must be one. */
size_t bulk_component(const struct layout *layout, double file_size);

/* Orders by count, then stripe size. Takes pointers to layouts, or to what begins with one. */
int striping_compare(const void *left, const void *right);

/* Counts compare by ratio, so this is log2, with direct access one step below 1. */
double count_position(uint32_t count);

/* The doublings from one layout to another; a count's weigh more than any stripe size's. */
double striping_distance(struct striping a, struct striping b);

/* "targets", "I/O node". */
const char *resource_word(enum resource resource, size_t count);

/* "targets", "io_nodes". */
const char *resource_key(enum resource resource);

void striping_codec(struct codec *codec, struct striping *striping);

#endif
