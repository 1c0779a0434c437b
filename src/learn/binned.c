#include "learn/binned.h"

#include <stdlib.h>
#include <string.h>

#include "base/keyset.h"

/* Fills in the merged rows, and `sources` with one source row for each. */
static bool merge_rows(struct binned *out, uint32_t *sources, const struct matrix *x,
                       const struct labels *labels)
{
    uint32_t key[MAX_COLUMNS + 1];
    struct keyset seen = {.key_size = (x->columns + 1) * sizeof *key};
    uint32_t source = 0;
    for (; source < x->rows; source++) {
        uint32_t row = source;
        if (labels) {
            key[0] = labels->of_row[source];
            memcpy(key + 1, matrix_row(x, source), x->columns * sizeof(float));
            if (!keyset_add(&seen, key, &row))
                break;
            out->labels[row] = key[0];
        }
        out->rows = size_max(out->rows, (size_t)row + 1);
        out->row_of_source[source] = row;
        out->copies[row]++;
        sources[row] = source;
    }
    keyset_free(&seen);
    return source == x->rows;
}

struct ranked {
    float value;
    uint32_t number; /* in the set of distinct values */
};

static int compare_ranked(const void *left, const void *right)
{
    float a = ((const struct ranked *)left)->value;
    float b = ((const struct ranked *)right)->value;
    return (a > b) - (a < b);
}

static bool bin_column(struct binned_column *out, struct arena *scratch, struct keyset *distinct,
                       const struct matrix *x, size_t column, const uint32_t *sources, size_t rows)
{
    uint32_t *number_of_row = ARENA_NEW(scratch, uint32_t, rows);
    if (!number_of_row)
        return false;
    for (size_t row = 0; row < rows; row++) {
        float value = matrix_row(x, sources[row])[column] + 0.0F; /* makes -0 into 0 */
        if (!keyset_add(distinct, &value, &number_of_row[row]))
            return false;
    }
    size_t count = distinct->count;
    struct ranked *ranked = ARENA_NEW(scratch, struct ranked, count);
    uint8_t *bin_of_number = ARENA_NEW(scratch, uint8_t, count);
    if (scratch->failed)
        return false;
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (struct ranked){((const float *)distinct->keys)[i], i};
    qsort(ranked, count, sizeof *ranked, compare_ranked);

    size_t bins = out->bins = size_min(count, MAX_BINS);
    for (size_t rank = 0; rank < count; rank++) {
        size_t bin = rank * bins / count;
        if (rank == 0 || bin != (rank - 1) * bins / count)
            out->low[bin] = ranked[rank].value;
        out->high[bin] = ranked[rank].value;
        bin_of_number[ranked[rank].number] = (uint8_t)bin;
    }
    for (size_t row = 0; row < rows; row++)
        out->bin_of_row[row] = bin_of_number[number_of_row[row]];
    return true;
}

scast_status binned_build(struct binned *out, struct arena *arena, const struct matrix *x,
                          const struct labels *labels, scast_error *err)
{
    *out = (struct binned){
        .columns = x->columns,
        .column = ARENA_NEW(arena, struct binned_column, x->columns),
        .labels = labels ? ARENA_NEW(arena, uint32_t, x->rows) : NULL,
        .copies = ARENA_NEW(arena, float, x->rows),
        .source_rows = x->rows,
        .row_of_source = ARENA_NEW(arena, uint32_t, x->rows),
    };
    uint32_t *sources = ARENA_NEW(arena, uint32_t, x->rows);
    bool ok = !arena->failed && merge_rows(out, sources, x, labels);
    for (size_t c = 0; c < x->columns && ok; c++) {
        struct arena scratch = {0};
        struct keyset distinct = {.key_size = sizeof(float)};
        out->column[c].bin_of_row = ARENA_NEW(arena, uint8_t, out->rows);
        ok = !arena->failed &&
             bin_column(&out->column[c], &scratch, &distinct, x, c, sources, out->rows);
        keyset_free(&distinct);
        arena_free(&scratch);
    }
    return ok ? SCAST_OK : FAIL_MEMORY(err);
}
