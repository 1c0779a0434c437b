/* Our matrix product beside OpenBLAS's, on one thread, at the shapes that training and forecasts
 * have. Usage: products PATH_OF_OPENBLAS. It prints rows of a Markdown table. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/stats.h"
#include "learn/network.h"

enum { ROW_MAJOR = 101, AS_IT_IS = 111, TRANSPOSED = 112, ROUNDS = 31, MAX_FLOATS = 2400 * 256 };

typedef void gemm(int, int, int, int, int, int, float, const float *, int, const float *, int,
                  float, float *, int);

static const struct shape {
    const char *use;
    size_t rows, columns, depth;
    bool is_transposed;
} SHAPES[] = {
    {.use = "paper: inputs of a batch",
     .rows = 2400,
     .columns = 256,
     .depth = 40,
     .is_transposed = false},
    {.use = "paper: one step of a batch",
     .rows = 120,
     .columns = 256,
     .depth = 64,
     .is_transposed = false},
    {.use = "paper: one step, backwards",
     .rows = 120,
     .columns = 64,
     .depth = 256,
     .is_transposed = false},
    {.use = "paper: a gradient", .rows = 64, .columns = 256, .depth = 2400, .is_transposed = true},
    {.use = "paper: one step of a window",
     .rows = 1,
     .columns = 256,
     .depth = 64,
     .is_transposed = false},
    {.use = "shared: first layer", .rows = 224, .columns = 32, .depth = 81, .is_transposed = false},
    {.use = "shared: one step", .rows = 16, .columns = 64, .depth = 16, .is_transposed = false},
    {.use = "shared: a gradient", .rows = 81, .columns = 32, .depth = 224, .is_transposed = true},
};

/* Ours without a peer. */
static double seconds_of(const struct product *p, gemm *peer)
{
    const struct kernels *kernels = kernels_choose();
    bool is_transposed = p->a_column != 1;
    size_t calls = 1 + 20000000 / (p->rows * p->columns * p->depth);
    double start = clock_steady();
    for (size_t i = 0; i < calls; i++)
        if (peer)
            peer(ROW_MAJOR, is_transposed ? TRANSPOSED : AS_IT_IS, AS_IT_IS, (int)p->rows,
                 (int)p->columns, (int)p->depth, 1, p->a.values,
                 (int)(is_transposed ? p->rows : p->depth), p->b.values, (int)p->columns, 0,
                 p->c.values, (int)p->columns);
        else
            kernels->multiply(p);
    return (clock_steady() - start) / (double)calls;
}

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    void *symbol = library ? dlsym(library, "cblas_sgemm") : NULL;
    struct arena arena = {0};
    float *a = aligned_floats(&arena, 3 * (size_t)MAX_FLOATS);
    if (!symbol || !a)
        abort();
    gemm *peer;
    memcpy(&peer, &symbol, sizeof peer);
    float *b = a + MAX_FLOATS;
    for (size_t i = 0; i < 2 * (size_t)MAX_FLOATS; i++)
        a[i] = (float)(i % 17) / 16;
    for (const struct shape *s = SHAPES; s < SHAPES + COUNT_OF(SHAPES); s++) {
        struct product p = {.rows = s->rows,
                            .columns = s->columns,
                            .depth = s->depth,
                            .a = {a, s->is_transposed ? 1 : s->depth},
                            .a_column = s->is_transposed ? s->rows : 1,
                            .b = {b, s->columns},
                            .c = {b + MAX_FLOATS, s->columns}};
        double ratios[ROUNDS];
        for (size_t i = 0; i < ROUNDS; i++)
            ratios[i] = seconds_of(&p, peer) / seconds_of(&p, NULL);
        printf("| %s | %zu × %zu × %zu | %.2f |\n", s->use, s->rows, s->columns, s->depth,
               quartiles_of(ratios, ROUNDS).median);
    }
    arena_free(&arena);
    return 0;
}
