/* The parsers on published output of the real tools, and on made-up output where there is none. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "fs/beegfs_output.h"
#include "fs/filesystem.h"
#include "fs/lustre_output.h"
#include "support/support.h"

static struct phrase layout_found(const char *name, const char *text)
{
    scast_error error;
    struct found_layout f = {0};
    if ((*name == 'l' ? lfs_getstripe_parse(&f, text, strstr(name, "-dir") != NULL, &error)
                      : beegfs_entry_parse(&f, text, &error)) != SCAST_OK)
        return phrase_of("refused");
    struct phrase found = phrase_of("%s", *f.unsupported ? f.unsupported : f.recipe);
    text_append(found.text, sizeof found, "%s",
                found_is_progressive(&f) && !*f.unsupported ? " progressive" : "");
    for (size_t i = 0; i < f.target_count; i++)
        text_append(found.text, sizeof found, "%s%u", i ? "," : " on ", f.targets[i]);
    return found;
}

/* An unusable target is in brackets. */
static struct phrase targets_found(const char *name, const char *text)
{
    scast_error error;
    struct targets t = {0};
    const char *own = strstr(text, "tfs2") ? "tfs2" : strstr(text, "sitefs") ? "sitefs" : "lustre";
    if (strstr(name, "lctl")) {
        REQUIRE_OK(lfs_osts_parse(&t, "x-OST0004_UUID ACTIVE x-OST0009_UUID ACTIVE", "x", &error));
        lctl_servers_parse(&t, text, own);
    } else {
        REQUIRE_OK(strstr(name, "lfs-df") ? lfs_df_parse(&t, text, &error)
                   : strstr(name, "proc") ? beegfs_states_parse(&t, text, &error)
                   : strstr(name, "osts") ? lfs_osts_parse(&t, text, own, &error)
                                          : beegfs_targets_parse(&t, text, "", &error));
    }
    struct phrase found = {""};
    for (size_t i = 0; i < t.count; i++)
        text_append(found.text, sizeof found, t.list[i].is_usable ? "%s%u%s%s" : "%s(%u%s%s)",
                    i ? " " : "", t.list[i].id, *t.list[i].server ? "@" : "", t.list[i].server);
    free(t.list);
    return found;
}

static struct phrase found_in(const char *name, const char *text)
{
    return strstr(name, "stripe") || strstr(name, "entry") ? layout_found(name, text)
                                                           : targets_found(name, text);
}

static const char *const PUBLISHED[][2] = {
    {"beegfs7-getentryinfo-fewer-than-desired", "count=3 size=524288 type=raid0 on 1201,1001,1101"},
    {"beegfs7-getentryinfo-file", "count=4 size=524288 type=raid0 on 1203,2101,2102,2103"},
    {"beegfs7-getentryinfo-no-type", "count=4 size=524288 type=raid0 on 4201,4202,4203,1101"},
    {"beegfs7-getentryinfo-verbose", "count=2 size=524288 type=raid0 on 1,2"},
    {"beegfs7-listtargets-meta-resync", "(2@2) (3@3)"},
    {"beegfs7-listtargets-state-offline",
     "(3011@301) (3012@301) 3021@302 3022@302 3031@303 3032@303"},
    {"beegfs8-entry-info-retro-dir-head", "count=4 size=1048576 type=raid0 pool=1"},
    {"beegfs8-entry-info-retro-file", "count=2 size=524288 type=raid0 on 101,201"},
    {"beegfs8-entry-info-table-dir", "count=4 size=1048576 type=raid0 pool=1"},
    {"beegfs8-target-list", "101@s:1 102@s:1"},
    {"lctl-ost-conn-uuid", "4@192.0.2.207@tcp 9"},
    {"lfs-df-h-inactive", "0 (1) 2 (3) 4 (5) 6 (7)"},
    {"lfs-df-no-ost0", "1 2 3 4"},
    {"lfs-df-two-mdts", "0 1"},
    {"lfs-getstripe-dir-dom", "-E 65536 -L mdt -E -1 -c -1 -S 1048576 progressive"},
    {"lfs-getstripe-dir-no-pattern", "-c 1 -S 1048576"},
    {"lfs-getstripe-dir-numeric-pattern", "-c 2 -S 4194304"},
    {"lfs-getstripe-dir-pfl4", "-E 104857600 -c 1 -S 1048576 -E 10737418240 -c 8 -S 1048576 -E "
                               "107374182400 -c 16 -S 1048576 -E -1 -c 32 -S 1048576 progressive"},
    {"lfs-getstripe-dir-plain", "-c 4 -S 2097152"},
    {"lfs-getstripe-file-1", "-c 1 -S 1048576 -i 49 on 49"},
    {"lfs-getstripe-file-4", "-c 4 -S 2097152 -i 14 on 14,1,3,5"},
    {"lfs-getstripe-file-compress", "lcme_flags: init,compress on 0"},
    {"lfs-getstripe-file-dom-uninit", "-E 1048576 -L mdt -E -1 -c -1 -S 4194304 progressive"},
    {"lfs-getstripe-file-mirror-pools", "-N -E -1 -c 2 -S 4194304 -i 1 -p flash -N -E -1 -c 6 -S "
                                        "4194304 -i 3 -p archive on 1,0,3,4,5,6,7,2"},
    {"lfs-getstripe-file-pfl-old",
     "-E 4194304 -c 2 -S 4194304 -i 0 -E -1 -c 1 -S 1048576 -i 0 progressive on 0,1,0"},
    {"lfs-getstripe-yaml-dir-with-child", "-c 2 -S 4194304"},
    {"lfs-getstripe-yaml-file", "-c 6 -S 4194304 -i 2 on 2,3,4,5,0,1"},
    {"lfs-osts-double-colon", "0 1 2 3"},
    {"lfs-osts-inactive", "1 2 (3) 4 5 6"},
    {"lfs-osts-three-filesystems", "3 4 5"},
    {"lfs-setstripe-error-exists-old", "refused"},
};

static void every_published_output_is_understood(void **state)
{
    (void)state;
    const char *data = getenv("STRIPECAST_PUBLIC_DATA");
    struct phrase folder = phrase_of("%s/fs-commands", data ? data : "../shared/data/public");
    if (access(folder.text, F_OK) != 0)
        skip();
    for (size_t i = 0; i < COUNT_OF(PUBLISHED); i++) {
        scast_error error;
        struct content content;
        REQUIRE_OK(file_read(&content, phrase_of("%s/%s.txt", folder.text, PUBLISHED[i][0]).text,
                             1 << 20, NULL, &error));
        assert_string_equal(found_in(PUBLISHED[i][0], content.bytes).text, PUBLISHED[i][1]);
        free(content.bytes);
    }
}

static void outputs_of_a_real_beegfs_are_understood(void **state)
{
    (void)state;
    static const char NAMED[] = "101@storage01 102@storage01 103@storage01 104@storage01 "
                                "201@storage02 202@storage02 203@storage02 204@storage02";
    static const char HALF_DOWN[] = "101@1 102@1 103@1 104@1 (201@2) (202@2) (203@2) (204@2)";
    static const char *const CASES[][2] = {
        {"getentryinfo-dir-mirrored", "count=2 size=524288 type=mirrored pool=1"},
        {"getentryinfo-dir-pool", "count=4 size=524288 type=raid0 pool=2"},
        {"getentryinfo-file-mirrored", "count=4 size=524288 type=mirrored on 1,2,3,4"},
        {"getentryinfo-file-verbose", "count=3 size=262144 type=raid0 on 204,101,203"},
        {"getentryinfo-stdin", "count=4 size=524288 type=raid0 pool=1"},
        {"getentryinfo-second-no-mount", "refused"},
        {"getentryinfo-not-beegfs", "refused"},
        {"listtargets-long", NAMED},
        {"proc-storage-target-state", NAMED},
        {"listtargets-mirrorgroups", "1@1 2@1 3@1 4@1"},
        {"listtargets-pool-id", "103@1 104@1 203@2 204@2"},
        {"listtargets-pool-id-unknown", ""},
        {"listtargets-server-down", HALF_DOWN},
        {"listtargets-server-offline", HALF_DOWN}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        scast_error error;
        struct content content;
        REQUIRE_OK(file_read(&content, phrase_of(FIXTURES "/beegfs/%s.txt", CASES[i][0]).text,
                             1 << 20, NULL, &error));
        assert_string_equal(found_in(CASES[i][0], content.bytes).text, CASES[i][1]);
        free(content.bytes);
    }
}

static void synthetic_outputs_are_understood(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"lfs-df",
         "a-OST0000_UUID 9 1 8 1% /a[OST:0] D\na-OST001f_UUID 9 1 8 1% /a[OST:31] "
         "R\r\na-OST0020_UUID 9 9 0 100% /a[OST:32] S\na-OST0021_UUID 9 1 8 1% /a[OST:33] "
         "f\na-OST0022_UUID : Resource temporarily unavailable\n",
         "0 (31) (32) 33 (34)"},
        {"lfs-getstripe",
         "stripe_count: 16 stripe_size: 1048576 pattern: raid0,overstriped stripe_offset: -1 pool: "
         "flash",
         "-C 16 -S 1048576 -p flash"},
        {"lfs-getstripe", "f has no stripe info", "refused"},
        {"beegfs-entry",
         "Stripe pattern details:\n+ Type: Buddy Mirror\n+ Chunksize: 1M\n+ Number of storage "
         "targets: desired: 2\n+ Storage Pool: 3 (fast)\n",
         "count=2 size=1048576 type=mirrored pool=3"},
        {"beegfs-entry", "", "refused"},
        {"beegfs-targets",
         "TargetID Reachability Consistency NodeID\n1 Online Bad beegfs-storage good-1 [ID: 1]\n"
         "2 Online resyncing beegfs-storage b [ID: 2]\n3 Online Good beegfs-storage bad [ID: 3]\n",
         "(1@good-1) (2@b) 3@bad"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(found_in(CASES[i][0], CASES[i][1]).text, CASES[i][2]);
}

static void the_deepest_and_latest_mount_holds_a_directory(void **state)
{
    (void)state;
    static const char MOUNTS[] = "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                 "2 1 0:2 / /my\\040scratch rw shared:4 - autofs auto rw\n"
                                 "3 2 0:3 / /my\\040scratch rw - lustre 192.0.2.1@tcp:/fs1 rw\n"
                                 "4 1 0:4 / /my rw - gpfs home rw\n"
                                 "5 1 0:5 /a/b /bound rw - beegfs beegfs_nodev rw\n";
    static struct filesystem fs;
    assert_string_equal(mount_find(&fs, MOUNTS, "/my scratch/run").text, "lustre");
    assert_string_equal(fs.root, "/my scratch");
    assert_string_equal(fs.source, "192.0.2.1@tcp:/fs1");
    assert_string_equal(mount_find(&fs, MOUNTS, "/bound/c").text, "beegfs");
    assert_true(fs.is_bind_of_subdirectory);
    assert_string_equal(mount_find(&fs, MOUNTS, "/my").text, "gpfs");
    assert_false(fs.is_bind_of_subdirectory);
    assert_string_equal(mount_find(&fs, MOUNTS, "/myself").text, "ext4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_published_output_is_understood),
        cmocka_unit_test(outputs_of_a_real_beegfs_are_understood),
        cmocka_unit_test(synthetic_outputs_are_understood),
        cmocka_unit_test(the_deepest_and_latest_mount_holds_a_directory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
