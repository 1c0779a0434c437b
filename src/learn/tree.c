#include "learn/tree.h"

#include <math.h>

void tree_codec(struct codec *codec, struct tree *tree, size_t columns, size_t leaf_links)
{
    codec_size(codec, &tree->node_count, MAX_TREE_NODES);
    codec_require(codec, tree->node_count > 0);
    codec_words(codec, &tree->nodes, 2 * tree->node_count);
    if (!codec_ok(codec))
        return;
    bool is_valid = true;
    for (size_t i = 0; i < tree->node_count; i++) {
        /* No branches: leaves and splits come in no order that a processor could guess. */
        struct tree_node node = tree->nodes[i];
        size_t link = node_link(node);
        int leaf = (node_column(node) == LEAF_COLUMN) & (link < leaf_links);
        int split = (node_column(node) < columns) & (link > i) & (link + 1 < tree->node_count);
        is_valid &= (leaf | split) & (fabsf(node.value) < 1e30F);
    }
    codec_require(codec, is_valid);
}
