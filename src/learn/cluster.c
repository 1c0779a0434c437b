#include "learn/cluster.h"

struct row_group {
    size_t begin, end; /* in the order of rows */
    bool uniform;
};

/* Returns where the upper half begins, or `begin` if all rows are equal. */
static size_t halve(uint32_t *order, struct row_group group, const struct matrix *x)
{
    float low[MAX_COLUMNS] = {0};
    float high[MAX_COLUMNS] = {0};
    for (size_t c = 0; c < x->columns; c++)
        low[c] = high[c] = matrix_row(x, order[group.begin])[c];
    for (size_t i = group.begin; i < group.end; i++) {
        const float *row = matrix_row(x, order[i]);
        for (size_t c = 0; c < x->columns; c++) {
            low[c] = row[c] < low[c] ? row[c] : low[c];
            high[c] = row[c] > high[c] ? row[c] : high[c];
        }
    }
    size_t widest = 0;
    for (size_t c = 1; c < x->columns; c++)
        widest = high[c] - low[c] > high[widest] - low[widest] ? c : widest;

    double cut = ((double)low[widest] + (double)high[widest]) / 2;
    size_t middle = group.begin;
    for (size_t i = group.begin; i < group.end && high[widest] > low[widest]; i++) {
        uint32_t row = order[i];
        if ((double)matrix_row(x, row)[widest] < cut) {
            order[i] = order[middle];
            order[middle++] = row;
        }
    }
    return middle;
}

static size_t split_groups(struct row_group *groups, size_t max_groups, uint32_t *order,
                           const struct matrix *x)
{
    size_t count = 1;
    groups[0] = (struct row_group){.end = x->rows};
    while (count < max_groups) {
        struct row_group *largest = NULL;
        for (struct row_group *group = groups; group < groups + count; group++)
            if (!group->uniform &&
                (!largest || group->end - group->begin > largest->end - largest->begin))
                largest = group;
        if (!largest)
            break;
        size_t middle = halve(order, *largest, x);
        largest->uniform = middle == largest->begin;
        if (!largest->uniform) {
            groups[count++] = (struct row_group){.begin = middle, .end = largest->end};
            largest->end = middle;
        }
    }
    return count;
}

scast_status cluster_rows(uint32_t *group_of_row, size_t *groups, const struct matrix *x,
                          size_t max_groups, scast_error *err)
{
    for (uint32_t row = 0; row < x->rows; row++)
        group_of_row[row] = row;
    *groups = x->rows;
    if (x->rows <= max_groups)
        return SCAST_OK;

    struct arena scratch = {0};
    uint32_t *order = arena_copy(&scratch, group_of_row, x->rows, sizeof *order);
    struct row_group *found = ARENA_NEW(&scratch, struct row_group, max_groups);
    bool failed = scratch.failed;
    *groups = failed ? 0 : split_groups(found, max_groups, order, x);
    for (uint32_t g = 0; g < *groups; g++)
        for (size_t i = found[g].begin; i < found[g].end; i++)
            group_of_row[order[i]] = g;
    arena_free(&scratch);
    return failed ? FAIL_MEMORY(err) : SCAST_OK;
}
