#include "learn/grow.h"

#include <math.h>
#include <string.h>

struct tree_split {
    double score;
    size_t column;
    unsigned last_left_bin;
    float threshold;
};

struct bin_range {
    unsigned first, last;
};

/* With few values a column, consecutive rows mostly add to the same bin and must wait for each
 * other. So where every column is tried and all fit one histogram, they are filled together. */
static uint8_t *number_cells(struct arena *scratch, const struct binned *data,
                             struct tree_params params, size_t outputs)
{
    if (params.columns_tried || params.random_cuts || outputs != 1 ||
        data->columns * data->max_bins > MAX_BINS)
        return NULL;
    uint8_t *cells = ARENA_NEW(scratch, uint8_t, (data->rows * data->columns));
    for (size_t row = 0; cells && row < data->rows; row++)
        for (size_t c = 0; c < data->columns; c++)
            cells[row * data->columns + c] =
                (uint8_t)(c * data->max_bins + data->column[c].bin_of_row[row]);
    return cells;
}

scast_status growers_new(struct grower **out, struct arena *scratch, size_t count,
                         const struct binned *data, struct tree_params params, size_t outputs,
                         bool by_label, scast_error *err)
{
    if (2 * data->rows + outputs > MAX_TREE_NODES)
        return FAIL(err, SCAST_ELIMIT, "%zu different rows are too many for a tree", data->rows);
    struct grower *growers = ARENA_NEW(scratch, struct grower, count);
    uint8_t *cells = by_label ? NULL : number_cells(scratch, data, params, outputs);
    size_t padded = outputs + 1 + 16; /* keeps two threads off one cache line */
    for (size_t i = 0; i < count && !scratch->failed; i++)
        growers[i] = (struct grower){
            .data = data,
            .params = params,
            .outputs = outputs,
            .weights = ARENA_NEW(scratch, float, data->rows),
            .sums = by_label ? NULL : ARENA_NEW(scratch, float, (data->rows * outputs)),
            .tree.nodes = ARENA_NEW(scratch, struct tree_node, 2 * data->rows),
            .spans = ARENA_NEW(scratch, struct node_rows, 2 * data->rows),
            .order = ARENA_NEW(scratch, uint32_t, data->rows),
            .spare = ARENA_NEW(scratch, uint32_t, data->rows),
            .histogram = ARENA_NEW(scratch, double, (MAX_BINS * (outputs + 1))),
            .total = ARENA_NEW(scratch, double, padded),
            .left = ARENA_NEW(scratch, double, padded),
            .cells = cells,
            .gains = ARENA_NEW(scratch, double, data->columns),
            .columns = ARENA_NEW(scratch, uint16_t, data->columns),
        };
    *out = growers;
    return scratch->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

void growers_finish(struct grower *growers, size_t count, struct arena *arena)
{
    for (size_t i = 0; i < count; i++)
        arena_adopt(arena, &growers[i].kept);
}

scast_status grower_keep(struct tree *out, struct grower *grower, scast_error *err)
{
    out->node_count = grower->tree.node_count;
    out->nodes = arena_copy(&grower->kept, grower->tree.nodes, out->node_count, sizeof *out->nodes);
    return out->nodes ? SCAST_OK : FAIL_MEMORY(err);
}

/* A bin of the histogram, like `total` and `left`, holds the weight and then the sums. */
static inline struct bin_range fill_histogram(struct grower *g, const uint8_t *bin_of_row,
                                              struct node_rows span, size_t outputs)
{
    struct bin_range range = {MAX_BINS, 0};
    const uint32_t *labels = g->data->labels;
    for (size_t i = span.begin; i < span.end; i++) {
        uint32_t row = g->order[i];
        unsigned bin = bin_of_row[row];
        range.first = bin < range.first ? bin : range.first;
        range.last = bin > range.last ? bin : range.last;
        double *cell = g->histogram + bin * (outputs + 1);
        cell[0] += (double)g->weights[row];
        if (!g->sums)
            cell[1 + labels[row]] += (double)g->weights[row];
        else
            for (size_t k = 0; k < outputs; k++)
                cell[1 + k] += (double)g->sums[row * outputs + k];
    }
    return range;
}

static void fill_all_columns(struct grower *g, struct node_rows span)
{
    size_t columns = g->data->columns;
    double *restrict histogram = g->histogram;
    for (size_t i = span.begin; i < span.end; i++) {
        uint32_t row = g->order[i];
        const uint8_t *restrict cells = g->cells + row * columns;
        double weight = (double)g->weights[row];
        double sum = (double)g->sums[row];
        for (size_t c = 0; c < columns; c++) {
            double *cell = histogram + 2 * (size_t)cells[c];
            cell[0] += weight;
            cell[1] += sum;
        }
    }
}

static struct bin_range filled_range(const double *histogram, size_t bins)
{
    struct bin_range range = {0, (unsigned)bins - 1};
    while (range.first < range.last && histogram[2 * (size_t)range.first] == 0)
        range.first++;
    while (range.first < range.last && histogram[2 * (size_t)range.last] == 0)
        range.last--;
    return range;
}

static void add_bins(double *restrict sum, const double *restrict histogram, size_t width,
                     unsigned first, unsigned last)
{
    for (size_t bin = first; bin <= last; bin++)
        for (size_t k = 0; k < width; k++)
            sum[k] += histogram[bin * width + k];
}

/* Scores the split that `left` describes, and keeps it if it is the best so far. */
static void keep_if_better(struct tree_split *best, const struct grower *g, struct tree_split split)
{
    double left_weight = g->left[0];
    double right_weight = g->total[0] - left_weight;
    if (left_weight < g->params.min_child_weight || right_weight < g->params.min_child_weight)
        return;
    double left = 0;
    double right = 0;
    for (size_t k = 1; k <= g->outputs; k++) {
        left += g->left[k] * g->left[k];
        right += (g->total[k] - g->left[k]) * (g->total[k] - g->left[k]);
    }
    split.score = left / (left_weight + g->params.ridge) + right / (right_weight + g->params.ridge);
    /* As in XGBoost, a tie goes to the first column and, within it, to the highest threshold. */
    double rounding = 1e-12 * fabs(best->score);
    if (split.score > best->score + (split.column == best->column ? -rounding : rounding))
        *best = split;
}

/* A threshold from `wanted` that separates `below` from `above` whatever the rounding. */
static float threshold_between(double wanted, float below, float above)
{
    float threshold = (float)wanted;
    return threshold >= below && threshold < above ? threshold : below;
}

static void try_every_cut(struct tree_split *best, struct grower *g, const double *histogram,
                          size_t c, struct bin_range range)
{
    const struct binned_column *column = &g->data->column[c];
    size_t width = g->outputs + 1;
    for (unsigned bin = range.first, next; bin < range.last; bin = next) {
        add_bins(g->left, histogram, width, bin, bin);
        for (next = bin + 1; histogram[next * width] == 0;)
            next++;
        float below = column->high[bin];
        float above = column->low[next];
        float middle = threshold_between(((double)below + (double)above) / 2, below, above);
        keep_if_better(best, g,
                       (struct tree_split){.column = c, .last_left_bin = bin, .threshold = middle});
    }
}

static void try_random_cut(struct tree_split *best, struct grower *g, size_t c,
                           struct bin_range range, struct random *random)
{
    const struct binned_column *column = &g->data->column[c];
    double low = (double)column->low[range.first];
    double cut = low + random_unit(random) * ((double)column->high[range.last] - low);
    unsigned bin = range.first;
    while (bin + 1 < range.last && (double)column->low[bin + 1] <= cut)
        bin++;
    add_bins(g->left, g->histogram, g->outputs + 1, range.first, bin);
    float threshold = threshold_between(cut, column->high[bin], column->low[bin + 1]);
    keep_if_better(best, g,
                   (struct tree_split){.column = c, .last_left_bin = bin, .threshold = threshold});
}

static double gain_of(const struct grower *g, const struct tree_split *split)
{
    double squares = 0;
    for (size_t k = 1; k <= g->outputs; k++)
        squares += g->total[k] * g->total[k];
    return split->score - squares / (g->total[0] + g->params.ridge);
}

static bool gains_enough(const struct grower *g, const struct tree_split *split)
{
    return g->params.min_gain == 0 ? split->score >= 0 : gain_of(g, split) > g->params.min_gain;
}

static bool find_split(struct tree_split *best, struct grower *g, struct node_rows span,
                       struct random *random)
{
    size_t width = g->outputs + 1;
    size_t count = g->data->columns;
    uint16_t *columns = g->columns;
    size_t wanted = g->params.columns_tried ? g->params.columns_tried : count;
    bool any_varies = false;
    *best = (struct tree_split){.score = -1};
    if (g->cells)
        fill_all_columns(g, span);
    /* As in scikit-learn, constant columns count as tried, but one that varies must be found. */
    for (size_t tried = 0; tried < count && (tried < wanted || !any_varies); tried++) {
        size_t drawn =
            g->params.columns_tried ? tried + random_below(random, count - tried) : tried;
        uint16_t c = columns[drawn];
        columns[drawn] = columns[tried];
        columns[tried] = c;

        const uint8_t *bins = g->data->column[c].bin_of_row;
        double *histogram = g->histogram + (g->cells ? 2 * g->data->max_bins * c : 0);
        struct bin_range range = g->cells ? filled_range(histogram, g->data->column[c].bins)
                                 : g->outputs == 1 /* the constant unrolls boosting's inner loop */
                                     ? fill_histogram(g, bins, span, 1)
                                     : fill_histogram(g, bins, span, g->outputs);
        if (range.first < range.last) {
            if (!any_varies) {
                memset(g->total, 0, width * sizeof *g->total);
                add_bins(g->total, histogram, width, range.first, range.last);
                any_varies = true;
            }
            memset(g->left, 0, width * sizeof *g->left);
            if (g->params.random_cuts)
                try_random_cut(best, g, c, range, random);
            else
                try_every_cut(best, g, histogram, c, range);
        }
        memset(histogram + range.first * width, 0,
               (range.last - range.first + 1) * width * sizeof *g->histogram);
    }
    return any_varies && gains_enough(g, best);
}

static bool must_be_leaf(const struct grower *g, struct node_rows span)
{
    if (span.end - span.begin < 2 || (g->params.max_depth && span.depth == g->params.max_depth))
        return true;
    if (g->sums) {
        double weight = 0;
        for (size_t i = span.begin; i < span.end && weight < 2 * g->params.min_child_weight; i++)
            weight += (double)g->weights[g->order[i]];
        return weight < 2 * g->params.min_child_weight;
    }
    const uint32_t *labels = g->data->labels;
    for (size_t i = span.begin + 1; i < span.end; i++)
        if (labels[g->order[i]] != labels[g->order[span.begin]])
            return false;
    return true;
}

/* Keeps rows in order, for the cache, and has no branch to mispredict. Returns the middle. */
static uint32_t partition(struct grower *g, struct node_rows span, const struct tree_split *split)
{
    const uint8_t *bins = g->data->column[split->column].bin_of_row;
    uint32_t *order = g->order;
    uint32_t *spare = g->spare;
    unsigned last_left_bin = split->last_left_bin;
    uint32_t left = span.begin;
    uint32_t right = 0;
    for (size_t i = span.begin; i < span.end; i++) {
        uint32_t row = order[i];
        uint32_t goes_left = bins[row] <= last_left_bin;
        order[left] = spare[right] = row;
        left += goes_left;
        right += 1 - goes_left;
    }
    memcpy(order + left, spare, right * sizeof *spare);
    return left;
}

void grow_tree(struct grower *grower, struct random *random)
{
    for (size_t c = 0; c < grower->data->columns; c++) {
        grower->columns[c] = (uint16_t)c;
        grower->gains[c] = 0;
    }
    uint32_t rows = 0;
    for (uint32_t row = 0; row < grower->data->rows; row++) {
        grower->order[rows] = row;
        rows += grower->weights[row] > 0;
    }

    size_t count = 1;
    grower->spans[0] = (struct node_rows){.end = rows};
    for (size_t node = 0; node < count; node++) {
        struct node_rows span = grower->spans[node];
        struct tree_split split;
        if (must_be_leaf(grower, span) || !find_split(&split, grower, span, random)) {
            grower->tree.nodes[node] = node_make(LEAF_COLUMN, 0, 0);
            continue;
        }
        grower->gains[split.column] += gain_of(grower, &split);
        uint32_t middle = partition(grower, span, &split);
        grower->tree.nodes[node] = node_make(split.column, count, split.threshold);
        grower->spans[count++] =
            (struct node_rows){.begin = span.begin, .end = middle, .depth = span.depth + 1};
        grower->spans[count++] =
            (struct node_rows){.begin = middle, .end = span.end, .depth = span.depth + 1};
    }
    grower->tree.node_count = count;
}
