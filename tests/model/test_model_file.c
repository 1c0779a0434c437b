#include <stdlib.h>
#include <string.h>

#include "support/support.h"

struct packed {
    unsigned char *bytes;
    size_t size;
};

static struct packed pack(const struct curve_set *curves, struct train_options options)
{
    scast_error error;
    struct model *model;
    struct packed packed;
    REQUIRE_OK(model_fit(&model, curves, &options, &error));
    REQUIRE_OK(container_pack(&packed.bytes, &packed.size, &MODEL_KIND, model, &error));
    model_free(model);
    return packed;
}

static scast_status unpack(struct model *model, const unsigned char *bytes, size_t size,
                           scast_error *err)
{
    unsigned char *copy = malloc(size + 1);
    REQUIRE(copy);
    *model = (struct model){0};
    return container_unpack(model, &model->arena, &MODEL_KIND, memcpy(copy, bytes, size), size,
                            err);
}

static bool same(struct packed a, struct packed b)
{
    bool equal = a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
    free(b.bytes);
    return equal;
}

static void a_model_depends_on_its_seed_but_not_on_threads_and_survives_storing(void **state)
{
    (void)state;
    struct simulation s;
    simulate(&s, 0.2, 0.1);
    for (unsigned algorithm = 0; algorithm < ALGORITHM_COUNT; algorithm++) {
        struct train_options options = train_defaults();
        options.algorithm = (enum algorithm)algorithm;
        struct packed first = pack(&s.curves, options);
        options.threads = 5;
        assert_true(same(first, pack(&s.curves, options)));
        options.seed = 2;
        assert_false(same(first, pack(&s.curves, options)));

        scast_error error;
        struct model model;
        struct packed again;
        REQUIRE_OK(unpack(&model, first.bytes, first.size, &error));
        REQUIRE_OK(container_pack(&again.bytes, &again.size, &MODEL_KIND, &model, &error));
        assert_true(same(first, again));
        arena_free(&model.arena);
        free(first.bytes);
    }
    simulation_free(&s);
}

static void expect_refusal(struct packed packed, scast_status status, const char *cause)
{
    scast_error error;
    struct model model;
    assert_int_equal(unpack(&model, packed.bytes, packed.size, &error), status);
    ASSERT_HAS(error.text, cause);
    arena_free(&model.arena);
}

static void every_cut_and_every_changed_byte_is_noticed(void **state)
{
    (void)state;
    struct simulation s;
    simulate(&s, 0, 0);
    struct train_options options = train_defaults();
    options.algorithm = ALGORITHM_KNN;
    struct packed packed = pack(&s.curves, options);
    for (size_t at = 1; at < packed.size; at++) {
        expect_refusal((struct packed){packed.bytes, at}, SCAST_EINPUT, "cut short");
        bool is_version = at >= 12 && at < 16;
        packed.bytes[at] ^= 0x10;
        expect_refusal(packed, is_version ? SCAST_EVERSION : SCAST_EINPUT,
                       is_version ? "newer" : "damaged");
        packed.bytes[at] ^= 0x10;
    }
    free(packed.bytes);
    simulation_free(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_depends_on_its_seed_but_not_on_threads_and_survives_storing),
        cmocka_unit_test(every_cut_and_every_changed_byte_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
