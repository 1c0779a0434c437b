#include "fs/commands.h"
#include "support/support.h"

static const char *set(struct arena *arena, size_t type, uint32_t count, uint64_t size,
                       const char *path)
{
    struct layout layout = plain_layout((struct striping){count, size});
    return fs_command(arena, FS_TYPES[type], FS_SET, &layout, path, NULL);
}

static void commands_follow_each_tool_s_syntax(void **state)
{
    (void)state;
    static const char *const expected[FS_TYPE_COUNT][2] = {
        {"lfs setstripe -c 4 -S 512K out/", "lfs setstripe -c 8 -S 4M './-my dir; x/'"},
        {"beegfs-ctl --setpattern --numtargets=4 --chunksize=512k --mount=out out",
         "beegfs-ctl --setpattern --numtargets=8 --chunksize=4m '--mount=./-my dir; x' './-my dir; "
         "x'"},
        {"beegfs entry set --num-targets 4 --chunk-size 512Ki out",
         "beegfs entry set --num-targets 8 --chunk-size 4Mi './-my dir; x'"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < FS_TYPE_COUNT; i++) {
        assert_string_equal(set(&arena, i, 4, 512 << 10, "out"), expected[i][0]);
        assert_string_equal(set(&arena, i, 8, 4 << 20, "-my dir; x"), expected[i][1]);
        assert_null(set(&arena, i, 4, 1000000, "out"));
        /* Only Lustre takes a size that is no power of two. */
        assert_int_equal(set(&arena, i, 4, 3 << 20, "out") != NULL, i == 0);
    }
    /* beegfs-ctl would cut these paths, and change another directory. */
    assert_string_equal(set(&arena, 1, 4, 0, "/a/run=7"),
                        "(cd /a/run=7 && beegfs-ctl --setpattern --numtargets=4 --mount=. .)");
    assert_string_equal(set(&arena, 1, 4, 0, "/a/b "),
                        "(cd '/a/b ' && beegfs-ctl --setpattern --numtargets=4 --mount=. .)");
    arena_free(&arena);
}

static void a_file_system_s_name_narrows_the_commands(void **state)
{
    (void)state;
    assert_int_equal(fs_types_possible("scratch"), ALL_FS_TYPES);
    assert_int_equal(fs_types_possible("Lustre-2"), 1);
    assert_int_equal(fs_types_possible("beegfs"), 6);
    assert_int_equal(fs_types_possible("cephfs"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_follow_each_tool_s_syntax),
        cmocka_unit_test(a_file_system_s_name_narrows_the_commands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
