/* A decision tree, as it is stored and walked. grow.h makes one. */
#pragma once

#include "base/codec.h"

enum { MAX_TREES = 10000 };
enum { LINK_BITS = 22, MAX_TREE_NODES = 1 << LINK_BITS, LEAF_COLUMN = 1023 };

/* Eight bytes, because a model is loaded at the start of every job. */
struct tree_node {
    float value; /* the threshold; in a leaf, whatever the learner keeps there */
    /* The column, and in the low LINK_BITS the left child; in a leaf, the learner's own link. */
    uint32_t packed;
};

struct tree {
    size_t node_count;
    struct tree_node *nodes; /* the root first; a right child follows its left */
};

static inline struct tree_node node_make(size_t column, size_t link, float value)
{
    return (struct tree_node){value, (uint32_t)(column << LINK_BITS | link)};
}

static inline uint32_t node_column(struct tree_node node)
{
    return node.packed >> LINK_BITS;
}

static inline uint32_t node_link(struct tree_node node)
{
    return node.packed & (MAX_TREE_NODES - 1);
}

static inline const struct tree_node *tree_child(const struct tree *tree, struct tree_node node,
                                                 const float *x)
{
    return &tree->nodes[node_link(node) + (x[node_column(node)] > node.value)];
}

static inline struct tree_node tree_leaf(const struct tree *tree, const float *x)
{
    struct tree_node node = tree->nodes[0];
    while (node_column(node) != LEAF_COLUMN)
        node = *tree_child(tree, node, x);
    return node;
}

/* Reading checks that every path ends, at a leaf whose link is below `leaf_links`. */
void tree_codec(struct codec *codec, struct tree *tree, size_t columns, size_t leaf_links);
