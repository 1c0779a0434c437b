/* Holds each set of vector kernels that can run here to its plain twin, and names it. It needs only
 * the C library, so that it can be built for another processor and run under an emulator. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "learn/kernels.h"

enum { ROOM = 300 * 300, PARTS = 6 };

struct numbers {
    float of[PARTS][ROOM];
};

static struct numbers given, plain, fast;

static bool agree(double margin)
{
    for (size_t part = 0; part < PARTS; part++)
        for (size_t i = 0; i < ROOM; i++)
            if (!(fabs((double)(plain.of[part][i] - fast.of[part][i])) <= margin))
                return false;
    return true;
}

/* The variants are: from zeros, from one row, onto C itself, and with A transposed. */
static void multiply(const struct kernels *k, struct numbers *n, struct product p, size_t variant)
{
    *n = given;
    p.a.values = n->of[0];
    p.a.stride = variant == 3 ? 1 : p.depth + 3;
    p.a_column = variant == 3 ? p.rows + 1 : 1;
    p.b.values = n->of[1];
    p.b.stride = p.c.stride = p.columns + KERNEL_WIDTH;
    p.c.values = n->of[2];
    p.start.values = variant == 0 ? NULL : variant == 1 ? n->of[3] : p.c.values;
    p.start.stride = variant == 1 ? 0 : p.c.stride;
    k->multiply(&p);
}

static bool products_agree(const struct kernels *k)
{
    static const size_t columns[] = {16, 32, 48, 64, 112, 256, 272};
    static const size_t depths[] = {0, 1, 40, 129, 257};
    for (size_t i = 0; i < 140; i++) {
        struct product p = {.rows = i % 3 == 0 ? 1 : 1 + i / 6,
                            .columns = columns[i % 7],
                            .depth = depths[i % 5],
                            .is_reversed = i % 8 < 4};
        multiply(&PLAIN_KERNELS, &plain, p, i % 4);
        multiply(k, &fast, p, i % 4);
        if (!agree(2e-4))
            return false;
    }
    return true;
}

static bool activations_agree(const struct kernels *k)
{
    for (unsigned a = 0; a < ACTIVATIONS; a++) {
        plain = given;
        for (size_t i = 0; i < 1024; i++)
            plain.of[0][i] *= powf(1.02F, (float)i - 400); /* from tiny to huge */
        fast = plain;
        PLAIN_KERNELS.activate(plain.of[0], 1024, (enum activation)a);
        k->activate(fast.of[0], 1024, (enum activation)a);
        bool is_alike = agree(2e-6);
        fast.of[0][0] = NAN; /* which must stay, or a diverged loss would go unseen */
        k->activate(fast.of[0], KERNEL_WIDTH, (enum activation)a);
        if (!is_alike || !isnan(fast.of[0][0]))
            return false;
    }
    return true;
}

static void step(const struct kernels *k, struct numbers *n, bool with_backward)
{
    *n = given;
    struct lstm_step s = {.rows = 7,
                          .width = 48,
                          .gates = n->of[0],
                          .old_cells = n->of[1],
                          .cells = n->of[2],
                          .cell_tanh = n->of[3],
                          .hidden = n->of[4],
                          .hidden_row = 80};
    k->lstm_forward(&s);
    if (with_backward)
        k->lstm_backward(&s, n->of[5]);
}

static bool steps_agree(const struct kernels *k, bool with_backward)
{
    step(&PLAIN_KERNELS, &plain, with_backward);
    step(k, &fast, with_backward);
    return agree(1e-5);
}

int main(void)
{
    struct random random = random_stream(1, 0);
    for (size_t part = 0; part < PARTS; part++)
        for (size_t i = 0; i < ROOM; i++)
            given.of[part][i] = (float)(4 * random_unit(&random) - 2);
    const struct kernels *sets[MAX_KERNEL_SETS];
    size_t count = kernels_available(sets);
    for (size_t i = 0; i + 1 < count; i++) {
        const struct kernels *k = sets[i];
        const char *fault = !products_agree(k)       ? "products differ"
                            : !activations_agree(k)  ? "activations differ"
                            : !steps_agree(k, false) ? "forward steps differ"
                            : !steps_agree(k, true)  ? "backward steps differ"
                                                     : NULL;
        printf("%s: %s\n", k->name, fault ? fault : "agrees");
        if (fault)
            return 1;
    }
    return 0;
}
