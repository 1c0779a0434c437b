#include "learn/neighbours.h"

#include <math.h>
#include <string.h>

enum { ROWS_AT_ONCE = 8 };

/* Several rows side by side, so that no sum waits for its own last addition. Past the last row, it
 * repeats that. */
static void find_distances(float distances[ROWS_AT_ONCE], const struct matrix *rows, size_t first,
                           const float *x, const size_t *known, size_t known_count)
{
    const float *others[ROWS_AT_ONCE];
    float sums[ROWS_AT_ONCE] = {0};
    for (size_t r = 0; r < ROWS_AT_ONCE; r++)
        others[r] = matrix_row(rows, size_min(first + r, rows->rows - 1));
    for (size_t i = 0; i < known_count; i++)
        for (size_t r = 0; r < ROWS_AT_ONCE; r++) {
            float gap = x[known[i]] - others[r][known[i]];
            sums[r] += gap * gap;
        }
    memcpy(distances, sums, sizeof sums);
}

size_t neighbours_find(struct neighbour *out, size_t wanted, const struct matrix *rows,
                       const float *x)
{
    size_t known[MAX_COLUMNS];
    size_t known_count = 0;
    for (size_t c = 0; c < rows->columns; c++)
        if (!isnan(x[c]))
            known[known_count++] = c;

    size_t found = 0;
    float distances[ROWS_AT_ONCE];
    for (size_t row = 0; row < rows->rows && wanted > 0; row++) {
        if (row % ROWS_AT_ONCE == 0)
            find_distances(distances, rows, row, x, known, known_count);
        float distance = distances[row % ROWS_AT_ONCE];
        if (found == wanted && distance >= out[found - 1].squared_distance)
            continue;
        size_t at = found < wanted ? found++ : found - 1;
        for (; at > 0 && out[at - 1].squared_distance > distance; at--)
            out[at] = out[at - 1];
        out[at] = (struct neighbour){row, distance};
    }
    return found;
}

scast_status knn_fit(struct knn *out, struct arena *arena, const struct matrix *x,
                     const struct labels *labels, size_t k, scast_error *err)
{
    *out = (struct knn){.k = k, .x = *x, .labels = *labels};
    out->x.values = arena_copy(arena, x->values, x->rows * x->columns, sizeof *x->values);
    out->labels.of_row = arena_copy(arena, labels->of_row, x->rows, sizeof *labels->of_row);
    return arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

void knn_predict(const struct knn *knn, const float *x, double *probabilities)
{
    struct neighbour nearest[MAX_NEIGHBOURS];
    size_t found = neighbours_find(nearest, knn->k, &knn->x, x);
    memset(probabilities, 0, knn->labels.classes * sizeof *probabilities);
    for (size_t i = 0; i < found; i++)
        probabilities[knn->labels.of_row[nearest[i].row]] += 1 / (double)found;
}

void knn_codec(struct codec *codec, struct knn *knn, size_t columns, size_t classes)
{
    knn->x.columns = columns;
    knn->labels.classes = classes;
    codec_size(codec, &knn->k, MAX_NEIGHBOURS);
    codec_size(codec, &knn->x.rows, UINT32_MAX);
    codec_require(codec, knn->k > 0 && knn->x.rows > 0);
    codec_floats(codec, &knn->x.values, knn->x.rows * columns);
    codec_words(codec, &knn->labels.of_row, knn->x.rows);
    for (size_t row = 0; row < knn->x.rows && codec_ok(codec); row++)
        codec_require(codec, knn->labels.of_row[row] < classes);
}
