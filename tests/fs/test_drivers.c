/* What the drivers do with system calls, where no command shows it. The calls that a local disk
 * does not answer as the file system would are replaced at link time. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/xattr.h>

#include "fs/filesystem.h"
#include "fs/quota.h"
#include "support/support.h"

static const char *distribution; /* 32 bytes */

static const struct {
    const char *path, *name, *value;
} CEPH_ATTRIBUTES[] = {{"/mnt", "ceph.quota.max_bytes", "1"},
                       {"/mnt/ceph", "ceph.quota.max_bytes", "9000"},
                       {"/mnt/ceph", "ceph.dir.rbytes", "8000"},
                       {"/mnt/ceph/group", "ceph.quota.max_bytes", "0"},
                       {"/mnt/ceph/group", "ceph.quota.max_files", "100"},
                       {"/mnt/ceph/group", "ceph.dir.rentries", "60"},
                       {"/mnt/ceph/group/me", "ceph.quota.max_bytes", "5000"},
                       {"/mnt/ceph/group/me", "ceph.dir.rbytes", "10"}};

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
ssize_t __wrap_getxattr(const char *path, const char *name, void *value, size_t size);
int __wrap_setxattr(const char *path, const char *name, const void *value, size_t size, int flags);

/* A file has three datafiles, and a directory has no attributes but those above. */
ssize_t __wrap_getxattr(const char *path, const char *name, void *value, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(CEPH_ATTRIBUTES); i++)
        if (strcmp(CEPH_ATTRIBUTES[i].path, path) == 0 &&
            strcmp(CEPH_ATTRIBUTES[i].name, name) == 0)
            return snprintf(value, size, "%s", CEPH_ATTRIBUTES[i].value);
    errno = ENODATA;
    if (strcmp(name, "system.pvfs2.md") != 0)
        return strcmp(name, "system.pvfs2.dh") == 0 ? 24 : -1;
    memcpy(value, distribution, 32);
    return 32;
}

/* As OrangeFS answers someone who does not own the directory. */
int __wrap_setxattr(const char *path, const char *name, const void *value, size_t size, int flags)
{
    (void)path, (void)name, (void)value, (void)size, (void)flags;
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void an_orangefs_file_is_read_without_a_tool(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"\15\0\0\0simple_stripe\0\0\0\0\0\0\0\0\0\4\0\0\0\0\0", "3 targets with 256 KiB stripes"},
        {"\13\0\0\0twod_stripe\0\2\0\0\0\0\0\1\0\0\0\0\0\0\1\0\0", "3 targets with 64 KiB stripes"},
        {"\15\0\0\0varstrip_dist\0\0\0\0\0\0\0\4\0\0\0a:64", "3 targets"}};
    static struct filesystem fs = {.driver = &ORANGEFS_DRIVER};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        scast_error error;
        struct found_layout found;
        distribution = CASES[i][0];
        REQUIRE_OK(fs_read(&found, &fs, "/file", false, &error));
        assert_string_equal(found_shown(&found).text, CASES[i][1]);
    }
}

static void a_change_that_orangefs_ignores_is_a_failure(void **state)
{
    (void)state;
    static struct filesystem fs = {.driver = &ORANGEFS_DRIVER};
    scast_error error;
    struct layout layout = plain_layout((struct striping){2, 0});
    assert_int_equal(fs.driver->set(&fs, "/", &layout, &layout, &error), SCAST_EIO);
    assert_non_null(strstr(error.text, "ignored the change of user.pvfs2.num_dfiles"));
    fs_forget(&fs);
}

static void cephfs_gets_no_object_that_its_osds_would_refuse(void **state)
{
    (void)state;
    static struct filesystem fs = {.driver = &CEPHFS_DRIVER, .is_dry = true};
    scast_error error;
    struct layout layout = plain_layout((struct striping){2, 128 << 20});
    REQUIRE_OK(fs.driver->set(&fs, "/", &layout, &layout, &error));
    layout.components->striping.stripe_size += 64 << 10;
    assert_int_equal(fs.driver->set(&fs, "/", &layout, &layout, &error), SCAST_EINPUT);
    fs_forget(&fs);
}

static void the_tightest_cephfs_quota_up_to_the_mount_counts(void **state)
{
    (void)state;
    static struct filesystem fs = {.driver = &CEPHFS_DRIVER, .root = "/mnt/ceph"};
    scast_error error;
    struct quota quota;
    REQUIRE_OK(fs_quota(&quota, &fs, "/mnt/ceph/group/me", &(struct component){0}, &error));
    assert_true(quota.bytes.left == 1000 && quota.files.left == 40 && quota.objects.left > 1e300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_orangefs_file_is_read_without_a_tool),
        cmocka_unit_test(a_change_that_orangefs_ignores_is_a_failure),
        cmocka_unit_test(cephfs_gets_no_object_that_its_osds_would_refuse),
        cmocka_unit_test(the_tightest_cephfs_quota_up_to_the_mount_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
