#include "learn/neighbours.h"

#include <math.h>
#include <string.h>

#include "learn/vector.h"

enum { ROWS_AT_ONCE = 128 };

scast_status point_set_make(struct point_set *out, struct arena *arena, const struct matrix *x,
                            scast_error *err)
{
    *out = (struct point_set){*x, ARENA_NEW(arena, float, (x->rows * x->columns))};
    TRY_MEMORY(out->by_column, err);
    for (size_t row = 0; row < out->x.rows; row++)
        for (size_t c = 0; c < out->x.columns; c++)
            out->by_column[c * out->x.rows + row] = matrix_row(&out->x, row)[c];
    return SCAST_OK;
}

void point_set_codec(struct codec *codec, struct point_set *set, size_t rows, size_t columns)
{
    set->x.rows = rows;
    set->x.columns = columns;
    codec_floats(codec, &set->x.values, rows * columns);
    if (codec_reading(codec) && codec_ok(codec))
        codec->status = point_set_make(set, codec->arena, &set->x, NULL);
}

ALSO_FOR_AVX void squared_distances(float *restrict out, const struct point_set *set, size_t first,
                                    size_t count, const float *x)
{
    memset(out, 0, count * sizeof *out);
    for (size_t c = 0; c < set->x.columns; c++) {
        const float *others = set->by_column + c * set->x.rows + first;
        float here = x[c];
        if (!isnan(here))
            for (size_t row = 0; row < count; row++)
                out[row] += (here - others[row]) * (here - others[row]);
    }
}

static size_t add_if_near(struct neighbour *list, size_t found, size_t wanted, struct neighbour new)
{
    if (found == wanted && new.squared_distance >= list[found - 1].squared_distance)
        return found;
    size_t at = found < wanted ? found++ : found - 1;
    for (; at > 0 && list[at - 1].squared_distance > new.squared_distance; at--)
        list[at] = list[at - 1];
    list[at] = new;
    return found;
}

ALSO_FOR_AVX size_t neighbours_find(struct neighbour *out, size_t wanted,
                                    const struct point_set *set, const float *x)
{
    size_t found = 0;
    for (size_t first = 0; first < set->x.rows && wanted > 0; first += ROWS_AT_ONCE) {
        float distances[ROWS_AT_ONCE];
        size_t count = size_min(ROWS_AT_ONCE, set->x.rows - first);
        squared_distances(distances, set, first, count, x);
        /* Most stretches have no row that is near enough, which a few vectors show. */
        int nearer = found < wanted;
        float limit = nearer ? 0 : out[found - 1].squared_distance;
        for (size_t i = 0; i < count; i++)
            nearer |= distances[i] < limit;
        for (size_t i = 0; i < count && nearer; i++)
            found = add_if_near(out, found, wanted, (struct neighbour){first + i, distances[i]});
    }
    return found;
}

scast_status knn_fit(struct knn *out, struct arena *arena, const struct matrix *x,
                     const struct labels *labels, size_t k, scast_error *err)
{
    *out = (struct knn){.k = k, .labels = *labels};
    struct matrix copy = *x;
    copy.values = arena_copy(arena, x->values, x->rows * x->columns, sizeof *x->values);
    out->labels.of_row = arena_copy(arena, labels->of_row, x->rows, sizeof *labels->of_row);
    return arena->failed ? FAIL_MEMORY(err) : point_set_make(&out->points, arena, &copy, err);
}

void knn_predict(const struct knn *knn, const float *x, double *probabilities)
{
    struct neighbour nearest[MAX_NEIGHBOURS];
    size_t found = neighbours_find(nearest, knn->k, &knn->points, x);
    memset(probabilities, 0, knn->labels.classes * sizeof *probabilities);
    for (size_t i = 0; i < found; i++)
        probabilities[knn->labels.of_row[nearest[i].row]] += 1 / (double)found;
}

void knn_codec(struct codec *codec, struct knn *knn, size_t columns, size_t classes)
{
    size_t rows = knn->points.x.rows;
    knn->labels.classes = classes;
    codec_size(codec, &knn->k, MAX_NEIGHBOURS);
    codec_size(codec, &rows, UINT32_MAX);
    codec_require(codec, knn->k > 0 && rows > 0);
    point_set_codec(codec, &knn->points, rows, columns);
    codec_words(codec, &knn->labels.of_row, rows);
    for (size_t row = 0; row < rows && codec_ok(codec); row++)
        codec_require(codec, knn->labels.of_row[row] < classes);
}
