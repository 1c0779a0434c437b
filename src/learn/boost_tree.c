#include "learn/boost_tree.h"

#include <math.h>
#include <string.h>

#include "learn/vector.h"

static const double LEARNING_RATE = 0.3;
static const double MIN_CHILD_WEIGHT = 1;
static const double MIN_GAIN = 1e-6;
static const double RIDGE = 1;
static const float MAX_STEP = 40; /* of a row's logarithm of the odds, which keeps them finite */

_Static_assert((MAX_COLUMNS * MAX_BINS) <= UINT16_MAX, "a cell's number must fit");

struct boost_node {
    size_t index, depth;
    uint32_t *rows;
    size_t count;
    derivatives total;
    derivatives *histogram;
};

struct boost_split {
    size_t column, last_left_bin, first_right_bin;
    derivatives left;
};

scast_status boost_growers_new(struct boost_grower **out, struct arena *scratch, size_t count,
                               const struct binned *data, scast_error *err)
{
    struct boost_grower *growers = *out = ARENA_NEW(scratch, struct boost_grower, count);
    uint16_t *cells = ARENA_NEW(scratch, uint16_t, (data->rows * data->columns));
    TRY_MEMORY(!scratch->failed, err);
    size_t cell_count = 0;
    for (size_t c = 0; c < data->columns; cell_count += data->column[c++].bins)
        for (size_t row = 0; row < data->rows; row++)
            cells[row * data->columns + c] =
                (uint16_t)(cell_count + data->column[c].bin_of_row[row]);
    for (size_t i = 0; i < count; i++)
        growers[i] = (struct boost_grower){
            .data = data,
            .cells = cells,
            .cell_count = cell_count,
            .of_row = ARENA_NEW(scratch, derivatives, data->rows),
            .histograms = ARENA_NEW(scratch, derivatives, ((BOOST_DEPTH + 1) * cell_count)),
            .order = ARENA_NEW(scratch, uint32_t, data->rows)};
    return scratch->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

/* With few values a column, consecutive rows mostly add to the same bin and must wait for each
 * other. So every other row goes to the next histogram, which is not in use yet. */
static void fill_histogram(const struct boost_grower *g, const struct boost_node *node)
{
    size_t columns = g->data->columns;
    derivatives *even = node->histogram;
    derivatives *odd = even + g->cell_count;
    memset(even, 0, 2 * g->cell_count * sizeof *even);
    for (size_t i = 0; i < node->count; i += 2) {
        size_t one = node->rows[i];
        size_t other = node->rows[size_min(i + 1, node->count - 1)];
        derivatives of_one = g->of_row[one];
        derivatives of_other = i + 1 < node->count ? g->of_row[other] : (derivatives){0};
        for (size_t c = 0; c < columns; c++) {
            even[g->cells[one * columns + c]] += of_one;
            odd[g->cells[other * columns + c]] += of_other;
        }
    }
    for (size_t cell = 0; cell < g->cell_count; cell++)
        even[cell] += odd[cell];
}

static double score_of(derivatives sum)
{
    return sum[GRADIENT] * sum[GRADIENT] / (sum[HESSIAN] + RIDGE);
}

/* As in XGBoost, a tie goes to the first column and, within it, to the highest threshold. */
static bool find_split(struct boost_split *out, const struct boost_grower *g,
                       const struct boost_node *node)
{
    const derivatives *best = NULL;
    double to_beat = score_of(node->total) + MIN_GAIN;
    const derivatives *bins = node->histogram;
    for (size_t c = 0; c < g->data->columns; bins += g->data->column[c++].bins) {
        derivatives left = {0};
        double highest = 0;
        size_t at = 0;
        for (size_t bin = 0; bin + 1 < g->data->column[c].bins; bin++) {
            left += bins[bin];
            derivatives right = node->total - left;
            double score = (score_of(left) + score_of(right)) *
                           (smaller(left[HESSIAN], right[HESSIAN]) >= MIN_CHILD_WEIGHT);
            at = score >= highest ? bin : at;
            highest = larger(score, highest);
        }
        if (highest > to_beat) {
            to_beat = highest;
            best = bins;
            *out = (struct boost_split){.column = c, .first_right_bin = at + 1};
        }
    }
    /* Empty bins tie with the one before them, so they are on the left. */
    for (size_t bin = 0; best && bin < out->first_right_bin; bin++) {
        out->left += best[bin];
        out->last_left_bin = best[bin][HESSIAN] > 0 ? bin : out->last_left_bin;
    }
    return best != NULL;
}

static bool may_split(const struct boost_node *node)
{
    return node->depth < BOOST_DEPTH && node->count > 1 &&
           node->total[HESSIAN] >= 2 * MIN_CHILD_WEIGHT;
}

static void make_leaf(struct boost_grower *g, const struct boost_node *node, float *odds)
{
    derivatives sum = node->total;
    float step = sum[HESSIAN] < MIN_CHILD_WEIGHT
                     ? 0
                     : (float)(-LEARNING_RATE * sum[GRADIENT] / (sum[HESSIAN] + RIDGE));
    g->nodes[node->index] = node_make(LEAF_COLUMN, 0, step);
    float factor = expf(step < MAX_STEP ? step : MAX_STEP);
    for (size_t i = 0; i < node->count; i++)
        odds[node->rows[i]] *= factor;
}

/* Turns `node` into its larger child, which keeps its histogram, and returns the smaller. */
static struct boost_node split_node(struct boost_grower *g, struct boost_node *node,
                                    const struct boost_split *split)
{
    const struct binned_column *column = &g->data->column[split->column];
    size_t below = split->last_left_bin;
    size_t above = split->first_right_bin;
    double middle = ((double)column->high[below] + column->low[above]) / 2;
    g->nodes[node->index] =
        node_make(split->column, g->node_count, binned_threshold(column, middle, below, above));
    size_t count = binned_partition(node->rows, node->count, column, below);
    struct boost_node children[2] = {
        {g->node_count, node->depth + 1, node->rows, count, split->left, node->histogram},
        {g->node_count + 1, node->depth + 1, node->rows + count, node->count - count,
         node->total - split->left, node->histogram}};
    g->node_count += 2;
    bool left_is_smaller = 2 * count < node->count;
    struct boost_node smaller_child = children[!left_is_smaller];
    *node = children[left_is_smaller];
    smaller_child.histogram += g->cell_count;
    if (may_split(node) || may_split(&smaller_child)) {
        fill_histogram(g, &smaller_child);
        for (size_t cell = 0; cell < g->cell_count; cell++)
            node->histogram[cell] -= smaller_child.histogram[cell];
    }
    return smaller_child;
}

ALSO_FOR_AVX void boost_grow(struct boost_grower *grower, float *odds)
{
    struct boost_node stack[BOOST_DEPTH + 1] = {
        {.rows = grower->order, .count = grower->data->rows, .histogram = grower->histograms}};
    for (uint32_t row = 0; row < stack->count; row++)
        grower->order[row] = row;
    fill_histogram(grower, stack);
    for (size_t bin = 0; bin < grower->data->column->bins; bin++)
        stack->total += stack->histogram[bin];
    grower->node_count = 1;
    for (size_t height = 1; height > 0;) {
        struct boost_node *node = &stack[height - 1];
        struct boost_split split = {0};
        if (may_split(node) && find_split(&split, grower, node)) {
            stack[height++] = split_node(grower, node, &split);
        } else {
            make_leaf(grower, node, odds);
            height--;
        }
    }
}
