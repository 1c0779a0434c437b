#include <math.h>
#include <string.h>

#include "learn/linear.h"
#include "support/support.h"

enum { INPUTS = 5, OUTPUTS = 3, ROWS = 9 };

struct trial {
    struct arena arena;
    struct network network;
    struct network_pass pass;
    float *weights, *gradient;
};

static void prepare(struct trial *t, struct network network, struct packing packing)
{
    *t = (struct trial){.network = network};
    network_lay_out(&t->network);
    t->weights = aligned_floats(&t->arena, t->network.weight_count);
    t->gradient = aligned_floats(&t->arena, t->network.weight_count);
    REQUIRE(network_pass_new(&t->pass, &t->arena, &t->network, ROWS, true));
    struct random random = random_stream(3, 0);
    network_initialize(t->weights, &t->network, &random);
    t->pass.packing = packing;
    for (size_t i = 0; i < (size_t)ROWS * INPUTS; i++)
        t->pass.input[i] = (float)random_normal(&random);
}

/* A sum of the outputs with fixed weights, which are then its derivatives. */
static double loss_of(struct trial *t, size_t rows, bool for_training)
{
    const float *outputs = network_forward(&t->pass, t->weights, NULL, 0);
    float *output_grad = for_training ? network_output_grad(&t->pass) : NULL;
    double loss = 0;
    for (size_t i = 0; i < rows * OUTPUTS; i++) {
        size_t at = i / OUTPUTS * network_output_stride(&t->network) + i % OUTPUTS;
        loss += sin((double)i + 1) * (double)outputs[at];
        if (output_grad)
            output_grad[at] = (float)sin((double)i + 1);
    }
    if (for_training)
        network_backward(&t->pass, t->weights, t->gradient);
    return loss;
}

/* Where a nudge may cross a ReLU's corner, the slopes on its two sides are the bounds. */
static void check_gradient(struct network network, struct packing packing, size_t rows,
                           bool has_corners)
{
    static struct trial t;
    prepare(&t, network, packing);
    double loss = loss_of(&t, rows, true);
    const float nudge = has_corners ? 0.001F : 0.004F;
    size_t wrong = 0;
    size_t large = 0;
    for (size_t i = 0; i < t.network.weight_count; i++) {
        float weight = t.weights[i];
        t.weights[i] = weight + nudge;
        double above = loss_of(&t, rows, false);
        t.weights[i] = weight - nudge;
        double slope = (above - loss_of(&t, rows, false)) / (double)(2 * nudge);
        t.weights[i] = weight;
        double bend = has_corners ? fabs((above - loss) / (double)nudge - slope) : 0;
        wrong += fabs(slope - (double)t.gradient[i]) < 1e-3 + bend ? 0U : 1U;
        large += fabs(slope) > 0.01 ? 1U : 0U;
    }
    assert_int_equal(wrong, 0);
    assert_true(large > 100);
    arena_free(&t.arena);
}

static void gradients_of_the_papers_networks_are_the_slopes(void **state)
{
    (void)state;
    const struct layer last = {.kind = LAYER_DENSE, .width = OUTPUTS, .takes_last_step = true};
    for (unsigned kind = LAYER_RNN; kind <= LAYER_LSTM; kind++) {
        const struct layer layer = {.kind = (enum layer_kind)kind, .width = 16};
        check_gradient(
            (struct network){.inputs = INPUTS, .layer_count = 3, .layers = {layer, layer, last}},
            (struct packing){4, {2, 2, 2, 2}}, 2, false);
    }
    for (unsigned a = ACTIVATION_RELU; a < ACTIVATIONS; a++) {
        const struct layer layer = {
            .kind = LAYER_DENSE, .width = 20, .activation = (enum activation)a};
        check_gradient(
            (struct network){.inputs = INPUTS,
                             .layer_count = 3,
                             .layers = {layer, layer, {.kind = LAYER_DENSE, .width = OUTPUTS}}},
            (struct packing){1, {ROWS}}, ROWS, a == ACTIVATION_RELU);
    }
}

static const struct network SHARED_SHAPE = {
    .inputs = INPUTS,
    .layer_count = 4,
    .layers = {{.kind = LAYER_DENSE, .width = 32, .activation = ACTIVATION_TANH},
               {.kind = LAYER_LSTM, .width = 16, .passes_input = true},
               {.kind = LAYER_DENSE, .width = 32, .activation = ACTIVATION_TANH},
               {.kind = LAYER_DENSE, .width = OUTPUTS}}};

static void so_are_those_over_sequences_of_several_lengths(void **state)
{
    (void)state;
    check_gradient(SHARED_SHAPE, (struct packing){4, {3, 3, 2, 1}}, ROWS, false);
}

static void a_step_at_a_time_gives_what_the_whole_sequence_does(void **state)
{
    (void)state;
    static struct trial whole;
    static struct trial single;
    prepare(&whole, SHARED_SHAPE, (struct packing){4, {1, 1, 1, 1}});
    prepare(&single, SHARED_SHAPE, (struct packing){1, {1}});
    const float *expected = network_forward(&whole.pass, whole.weights, NULL, 0);
    float *states = aligned_floats(&single.arena, single.network.state_size);
    for (size_t t = 0; t < 4; t++) {
        memcpy(single.pass.input, whole.pass.input + t * INPUTS, INPUTS * sizeof(float));
        const float *outputs = network_forward(&single.pass, single.weights, states, 0);
        for (size_t j = 0; j < OUTPUTS; j++)
            ASSERT_NEAR((double)outputs[j],
                        (double)expected[t * network_output_stride(&whole.network) + j], 1e-6);
    }
    arena_free(&whole.arena);
    arena_free(&single.arena);
}

static void least_squares_finds_a_plane_and_shares_among_twins(void **state)
{
    (void)state;
    float x[] = {0, 0, 0, 1, 0, 0, 0, 1, 1, 2, 3, 3, 5, 1, 1}; /* the last two columns are alike */
    float y[5];
    for (size_t i = 0; i < COUNT_OF(y); i++)
        y[i] = 7 + 2 * x[3 * i] - 4 * x[3 * i + 1];
    struct arena arena = {0};
    struct network network;
    float *weights;
    scast_error error;
    REQUIRE_OK(linear_fit(&network, &weights, &arena, &arena, &(struct matrix){5, 3, x},
                          &(struct matrix){5, 1, y}, &error));
    const double expected[] = {2, -2, -2, 7};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ASSERT_NEAR((double)weights[i * network.layers[0].sums], expected[i], 1e-3);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_of_the_papers_networks_are_the_slopes),
        cmocka_unit_test(so_are_those_over_sequences_of_several_lengths),
        cmocka_unit_test(a_step_at_a_time_gives_what_the_whole_sequence_does),
        cmocka_unit_test(least_squares_finds_a_plane_and_shares_among_twins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
