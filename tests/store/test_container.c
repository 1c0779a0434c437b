/* A small kind of stored object, as three releases would define it. */
#include "store/container.h"
#include "support/support.h"

struct volume {
    uint32_t targets;
    uint32_t target_mib;  /* stored by version 1 only */
    uint64_t target_size; /* since version 2 */
    uint64_t total_size;  /* since version 3 */
};

static void volume_codec(struct codec *codec, void *object)
{
    struct volume *volume = object;
    codec_u32(codec, &volume->targets);
    if (codec->version < 2)
        codec_u32(codec, &volume->target_mib);
    if (codec->version >= 2)
        codec_u64(codec, &volume->target_size);
    if (codec->version >= 3)
        codec_u64(codec, &volume->total_size);
}

static scast_status volume_migrate(void *object, uint32_t from, struct arena *arena,
                                   scast_error *err)
{
    (void)arena;
    struct volume *volume = object;
    if (from == 1)
        volume->target_size = (uint64_t)volume->target_mib << 20;
    if (from == 2) {
        if (volume->targets == 0)
            return FAIL(err, SCAST_EINPUT, "a volume now needs a target");
        volume->total_size = volume->targets * volume->target_size;
    }
    return SCAST_OK;
}

static struct container_kind kind_at(uint32_t version)
{
    return (struct container_kind){
        .tag = TAG_ADVICE, .version = version, .describe = volume_codec, .migrate = volume_migrate};
}

static scast_status write_and_read(struct volume *volume, uint32_t written, uint32_t read,
                                   scast_error *err)
{
    struct container_kind writer = kind_at(written);
    struct container_kind reader = kind_at(read);
    unsigned char *bytes;
    size_t size;
    TRY(container_pack(&bytes, &size, &writer, volume, err));
    *volume = (struct volume){0};
    struct arena arena = {0};
    scast_status status = container_unpack(volume, &arena, &reader, bytes, size, err);
    arena_free(&arena);
    return status;
}

static void an_old_file_passes_through_each_later_step_in_order(void **state)
{
    (void)state;
    scast_error error;
    struct volume volume = {.targets = 4, .target_mib = 3};
    REQUIRE_OK(write_and_read(&volume, 1, 3, &error));
    assert_int_equal(volume.target_size, 3 << 20);
    assert_int_equal(volume.total_size, 12 << 20);

    volume = (struct volume){.targets = 4, .target_size = 5};
    REQUIRE_OK(write_and_read(&volume, 2, 3, &error));
    assert_int_equal(volume.target_size, 5);
    assert_int_equal(volume.total_size, 20);
}

static void a_current_file_is_not_migrated(void **state)
{
    (void)state;
    scast_error error;
    struct volume volume = {.targets = 4, .target_size = 5, .total_size = 7};
    REQUIRE_OK(write_and_read(&volume, 3, 3, &error));
    assert_int_equal(volume.target_size, 5);
    assert_int_equal(volume.total_size, 7);
}

static void a_newer_file_is_refused(void **state)
{
    (void)state;
    scast_error error;
    struct volume volume = {.targets = 4};
    assert_int_equal(write_and_read(&volume, 3, 2, &error), SCAST_EVERSION);
    ASSERT_HAS(error.text, "format version 3, and this release reads up to 2");
}

static void a_step_that_fails_stops_the_loading(void **state)
{
    (void)state;
    scast_error error;
    struct volume volume = {.target_mib = 3};
    assert_int_equal(write_and_read(&volume, 1, 3, &error), SCAST_EINPUT);
    ASSERT_HAS(error.text, "needs a target");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_old_file_passes_through_each_later_step_in_order),
        cmocka_unit_test(a_current_file_is_not_migrated),
        cmocka_unit_test(a_newer_file_is_refused),
        cmocka_unit_test(a_step_that_fails_stops_the_loading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
