#include "learn/grow.h"

#include <string.h>

enum { BYTES_AT_ONCE = 16, CACHE_LINE = 64, NODES_AT_ONCE = 32 };

_Static_assert(MAX_CLASSES <= UINT8_MAX + 1, "a label must fit beside the bins");

typedef uint8_t bytes __attribute__((vector_size(BYTES_AT_ONCE)));

struct tree_split {
    double score;
    size_t column;
    unsigned last_left_bin, first_right_bin;
    double cut; /* where the threshold should lie */
};

/* A node that is being split. */
struct search {
    uint32_t node, *rows;
    size_t count;
    uint8_t *first, *last; /* the range of its rows in `row_bins` */
    struct tree_split *cuts;
    size_t cut_count;
    double weight, unsplit_score;
    struct tree_split best;
};

static const uint8_t *transpose_bins(struct arena *scratch, const struct binned *data, size_t size)
{
    uint8_t *bins = ARENA_NEW(scratch, uint8_t, (data->rows * size));
    for (size_t row = 0; bins && row < data->rows; row++) {
        for (size_t c = 0; c < data->columns; c++)
            bins[row * size + c] = data->column[c].bin_of_row[row];
        bins[row * size + data->columns] = data->labels ? (uint8_t)data->labels[row] : 0;
    }
    return bins;
}

/* The padding keeps two threads off one cache line. */
static void *own_array(struct arena *scratch, size_t count, size_t size)
{
    return arena_array(scratch, count + CACHE_LINE / size, size);
}

scast_status growers_new(struct grower **out, struct arena *scratch, size_t count,
                         const struct binned *data, struct tree_params params, size_t outputs,
                         scast_error *err)
{
    if (2 * data->rows + outputs > MAX_TREE_NODES)
        return FAIL(err, SCAST_ELIMIT, "%zu different rows are too many for a tree", data->rows);
    struct grower *growers = ARENA_NEW(scratch, struct grower, count);
    size_t row_size = (data->columns / BYTES_AT_ONCE + 1) * BYTES_AT_ONCE;
    const uint8_t *row_bins = transpose_bins(scratch, data, row_size);
    size_t vectors = (outputs + VECTOR_LENGTH - 1) / VECTOR_LENGTH;
    for (size_t i = 0; i < count && !scratch->failed; i++)
        growers[i] = (struct grower){
            .data = data,
            .params = params,
            .vectors = vectors,
            .weights = ARENA_NEW(scratch, float, data->rows),
            .sums = data->labels
                        ? NULL
                        : arena_array(scratch, data->rows * vectors, sizeof(double_vector)),
            .tree.nodes = ARENA_NEW(scratch, struct tree_node, 2 * data->rows),
            .mixed_leaves = ARENA_NEW(scratch, uint32_t, data->rows),
            .spans = ARENA_NEW(scratch, struct node_rows, 2 * data->rows),
            .order = ARENA_NEW(scratch, uint32_t, data->rows),
            .gains = own_array(scratch, data->columns, sizeof(double)),
            .columns = own_array(scratch, data->columns, sizeof(uint16_t)),
            .histogram = ARENA_NEW(scratch, double_vector, (MAX_BINS * vectors)),
            .total = own_array(scratch, vectors, sizeof(double_vector)),
            .left = own_array(scratch, vectors, sizeof(double_vector)),
            .bin_weights = ARENA_NEW(scratch, double, MAX_BINS),
            .filled_bins = ARENA_NEW(scratch, uint8_t, MAX_BINS),
            .row_size = row_size,
            .row_bins = row_bins,
            .ranges = own_array(scratch, row_size * 2 * NODES_AT_ONCE, 1),
            .cuts = ARENA_NEW(scratch, struct tree_split, (NODES_AT_ONCE * data->columns)),
        };
    *out = growers;
    return scratch->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

/* One pass shows which columns vary and how far, and whether the labels do. */
static void find_ranges(const struct grower *g, const struct search *s)
{
    for (size_t c = 0; c < g->row_size; c += BYTES_AT_ONCE) {
        bytes last = {0};
        bytes first = ~last;
        for (size_t i = 0; i < s->count; i++) {
            bytes bins;
            memcpy(&bins, g->row_bins + s->rows[i] * g->row_size + c, sizeof bins);
            bytes lower;
            bytes higher;
            for (size_t j = 0; j < BYTES_AT_ONCE; j++) {
                lower[j] = bins[j] < first[j] ? bins[j] : first[j];
                higher[j] = bins[j] > last[j] ? bins[j] : last[j];
            }
            first = lower;
            last = higher;
        }
        memcpy(s->first + c, &first, sizeof first);
        memcpy(s->last + c, &last, sizeof last);
    }
}

static void add_row(const struct grower *g, size_t vectors, size_t bin, size_t row)
{
    double_vector *cell = g->histogram + bin * vectors;
    double weight = (double)g->weights[row];
    g->bin_weights[bin] += weight;
    if (!g->sums)
        ((double *)cell)[g->data->labels[row]] += weight;
    else
        for (size_t v = 0; v < vectors; v++)
            cell[v] += ((const double_vector *)g->sums)[row * vectors + v];
}

/* Of the split that `left` describes; -1 if a child would be too light. */
static double score_of(const struct grower *g, size_t vectors, double left_weight, double weight)
{
    double_vector left = {0};
    double_vector right = {0};
    for (size_t v = 0; v < vectors; v++) {
        left += g->left[v] * g->left[v];
        right += (g->total[v] - g->left[v]) * (g->total[v] - g->left[v]);
    }
    double right_weight = weight - left_weight;
    double score = VECTOR_SUM(left) / left_weight + VECTOR_SUM(right) / right_weight;
    return smaller(left_weight, right_weight) < g->params.min_child_weight ? -1 : score;
}

/* Scores this close are a tie. It goes to the first column and, within it, to the highest cut. */
static const double ROUNDING = 1e-12;

static void keep_if_better(struct search *s, struct tree_split split)
{
    if (split.score >= 0 && split.score > s->best.score * (1 + ROUNDING))
        s->best = split;
}

/* Like try_two_cuts, it leaves the histogram empty, and the node's sums in `total`. */
static void try_every_cut(struct search *s, const struct grower *g, size_t vectors, size_t c)
{
    const struct binned_column *column = &g->data->column[c];
    for (size_t i = 0; i < s->count; i++)
        add_row(g, vectors, column->bin_of_row[s->rows[i]], s->rows[i]);
    uint8_t *restrict filled = g->filled_bins;
    size_t count = 0;
    s->weight = 0;
    for (size_t v = 0; v < vectors; v++)
        g->total[v] = g->left[v] = (double_vector){0};
    for (size_t bin = s->first[c]; bin <= s->last[c]; bin++) {
        filled[count] = (uint8_t)bin;
        count += g->bin_weights[bin] > 0;
    }
    for (size_t i = 0; i < count; i++) {
        s->weight += g->bin_weights[filled[i]];
        for (size_t v = 0; v < vectors; v++)
            g->total[v] += g->histogram[filled[i] * vectors + v];
    }
    double left_weight = 0;
    double highest = -1;
    size_t best = 0;
    for (size_t i = 0; i < count; i++) {
        double_vector *cell = g->histogram + filled[i] * vectors;
        left_weight += g->bin_weights[filled[i]];
        g->bin_weights[filled[i]] = 0;
        for (size_t v = 0; v < vectors; v++) {
            g->left[v] += cell[v];
            cell[v] = (double_vector){0};
        }
        if (i + 1 == count)
            break;
        double score = score_of(g, vectors, left_weight, s->weight);
        best = score >= highest * (1 - ROUNDING) ? i : best;
        highest = larger(score, highest);
    }
    double middle = ((double)column->high[filled[best]] + column->low[filled[best + 1]]) / 2;
    keep_if_better(s, (struct tree_split){highest, c, filled[best], filled[best + 1], middle});
}

/* Turns the share of the way through the column's range, in `cut`, into a threshold. */
static void place_cut(struct tree_split *split, const struct search *s, const struct grower *g)
{
    const struct binned_column *column = &g->data->column[split->column];
    unsigned bin = s->first[split->column];
    unsigned last = s->last[split->column];
    double low = (double)column->low[bin];
    split->cut = low + split->cut * ((double)column->high[last] - low);
    for (unsigned length = last - bin; length > 1; length -= length / 2)
        bin += (double)column->low[bin + length / 2] <= split->cut ? length / 2 : 0;
    split->last_left_bin = bin;
    split->first_right_bin = bin + 1;
}

/* Two cuts make four bins, so one pass over the rows scores both. */
static void try_two_cuts(struct search *s, const struct grower *g, size_t vectors,
                         const struct tree_split *a, const struct tree_split *b)
{
    const struct tree_split cuts[2] = {*a, *b};
    const uint8_t *one = g->data->column[cuts[0].column].bin_of_row;
    const uint8_t *other = g->data->column[cuts[1].column].bin_of_row;
    for (size_t i = 0; i < s->count; i++) {
        size_t row = s->rows[i];
        size_t bin = 2U * (one[row] > cuts[0].last_left_bin) + (other[row] > cuts[1].last_left_bin);
        add_row(g, vectors, bin, row);
    }
    double_vector *h = g->histogram;
    double *w = g->bin_weights;
    s->weight = (w[0] + w[1]) + (w[2] + w[3]);
    for (size_t v = 0; v < vectors; v++)
        g->total[v] = (h[v] + h[vectors + v]) + (h[2 * vectors + v] + h[3 * vectors + v]);
    for (size_t i = 0; i < 2; i++) {
        for (size_t v = 0; v < vectors; v++)
            g->left[v] = h[v] + h[(1 + i) * vectors + v];
        struct tree_split split = cuts[i];
        split.score = score_of(g, vectors, w[0] + w[1 + i], s->weight);
        keep_if_better(s, split);
    }
    for (size_t v = 0; v < vectors; v++)
        h[v] = h[vectors + v] = h[2 * vectors + v] = h[3 * vectors + v] = (double_vector){0};
    memset(w, 0, 4 * sizeof *w);
}

/* As in scikit-learn, constant columns count as tried, but one that varies must be found. */
static void draw_cuts(struct search *s, const struct grower *g, struct random *random)
{
    size_t count = g->data->columns;
    size_t found = 0;
    for (size_t tried = 0; (tried < count) & ((tried < g->params.columns_tried) | !found);
         tried++) {
        size_t drawn = tried + random_below(random, count - tried);
        uint16_t c = g->columns[drawn];
        g->columns[drawn] = g->columns[tried];
        g->columns[tried] = c;
        size_t varies = s->first[c] < s->last[c];
        struct random after = *random;
        s->cuts[found].column = c;
        s->cuts[found].cut = random_unit(&after);
        random->state += (after.state - random->state) * (varies & g->params.random_cuts);
        found += varies;
    }
    s->cut_count = found;
}

static void find_split(struct search *s, const struct grower *g, size_t vectors)
{
    s->best = (struct tree_split){.score = -1};
    /* A random cut has a row on each side, so without a rival it needs no score. */
    if (s->cut_count == 1 && g->params.random_cuts && g->params.min_child_weight <= 1 &&
        !g->params.needs_gains) {
        s->best = *s->cuts;
        s->best.score = s->unsplit_score = 0;
        return;
    }
    for (size_t i = 0; i < s->cut_count; i += 1U + g->params.random_cuts)
        if (g->params.random_cuts)
            try_two_cuts(s, g, vectors, &s->cuts[i], &s->cuts[size_min(i + 1, s->cut_count - 1)]);
        else
            try_every_cut(s, g, vectors, s->cuts[i].column);
    double_vector squares = {0};
    for (size_t v = 0; v < vectors; v++)
        squares += g->total[v] * g->total[v];
    s->unsplit_score = VECTOR_SUM(squares) / s->weight;
}

static bool is_too_light(const struct search *s, const struct grower *g)
{
    double weight = 0;
    for (size_t i = 0; i < s->count && weight < 2 * g->params.min_child_weight; i++)
        weight += (double)g->weights[s->rows[i]];
    return weight < 2 * g->params.min_child_weight;
}

/* Makes leaves of the pure nodes from `begin` to `end`, and lists the others. */
static size_t start_searches(struct search *out, struct grower *g, uint32_t begin, uint32_t end)
{
    const struct binned *data = g->data;
    uint32_t nodes[NODES_AT_ONCE] = {0};
    size_t count = 0;
    for (uint32_t node = begin; node < end; node++) {
        uint32_t row = g->order[g->spans[node].begin];
        g->tree.nodes[node] = node_make(LEAF_COLUMN, data->labels ? data->labels[row] : row, 0);
        nodes[count] = node;
        count += g->spans[node].end - g->spans[node].begin != 1;
    }
    size_t impure = 0;
    for (size_t i = 0; i < count; i++) {
        struct node_rows span = g->spans[nodes[i]];
        struct search *s = &out[impure];
        s->node = nodes[i];
        s->rows = g->order + span.begin;
        s->count = span.end - span.begin;
        s->first = g->ranges + 2 * i * g->row_size;
        s->last = s->first + g->row_size;
        s->cuts = g->cuts + i * data->columns;
        s->cut_count = 0;
        s->weight = 1;
        find_ranges(g, s);
        impure += !data->labels || s->first[data->columns] != s->last[data->columns];
    }
    return impure;
}

static void split_node(struct grower *g, const struct search *s)
{
    if (s->best.score < 0) {
        g->mixed_leaves[g->mixed_count++] = s->node;
        return;
    }
    const struct binned_column *column = &g->data->column[s->best.column];
    struct node_rows span = g->spans[s->node];
    g->gains[s->best.column] += s->best.score - s->unsplit_score;
    g->tree.nodes[s->node] = node_make(
        s->best.column, g->tree.node_count,
        binned_threshold(column, s->best.cut, s->best.last_left_bin, s->best.first_right_bin));
    uint32_t middle =
        span.begin + binned_partition(s->rows, s->count, column, s->best.last_left_bin);
    g->spans[g->tree.node_count++] = (struct node_rows){span.begin, middle, span.depth + 1};
    g->spans[g->tree.node_count++] = (struct node_rows){middle, span.end, span.depth + 1};
}

/* Most nodes have a few rows, and each step for a node waits for the step before. So several nodes
 * take each step together, and the processor overlaps them. */
static void grow_nodes(struct grower *g, size_t vectors, struct random *random)
{
    size_t max_depth = g->params.max_depth ? g->params.max_depth : SIZE_MAX;
    for (uint32_t begin = 0, end; begin < g->tree.node_count; begin = end) {
        struct search list[NODES_AT_ONCE];
        end = (uint32_t)size_min(begin + NODES_AT_ONCE, g->tree.node_count);
        struct search *after = list + start_searches(list, g, begin, end);
        for (struct search *s = list; s < after; s++)
            if (g->spans[s->node].depth < max_depth && !is_too_light(s, g))
                draw_cuts(s, g, random);
        for (struct search *s = list; s < after && g->params.random_cuts; s++)
            for (size_t i = 0; i < s->cut_count; i++)
                place_cut(&s->cuts[i], s, g);
        for (struct search *s = list; s < after; s++)
            find_split(s, g, vectors);
        for (struct search *s = list; s < after; s++)
            split_node(g, s);
    }
}

ALSO_FOR_AVX void grow_tree(struct grower *grower, struct random *random)
{
    struct grower g = *grower; /* a copy that no store can change, so it stays in registers */
    for (size_t c = 0; c < g.data->columns; c++) {
        g.columns[c] = (uint16_t)c;
        g.gains[c] = 0;
    }
    uint32_t rows = 0;
    for (uint32_t row = 0; row < g.data->rows; row++) {
        g.order[rows] = row;
        rows += g.weights[row] > 0;
    }
    g.spans[0] = (struct node_rows){.end = rows};
    g.mixed_count = 0;
    g.tree.node_count = 1;
    struct random own = *random;
    if (g.vectors == 2) /* the constant unrolls every loop over five to eight outputs */
        grow_nodes(&g, 2, &own);
    else
        grow_nodes(&g, g.vectors, &own);
    *grower = g;
}
