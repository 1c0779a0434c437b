/* Both readers of Lustre's layouts, on what a real Lustre 2.17 gave for the same directories. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "fs/lustre_attribute.h"
#include "fs/lustre_options.h"
#include "fs/lustre_output.h"
#include "fs/request.h"
#include "support/support.h"

static const struct capture {
    const char *name;
    const char *options;   /* that set it again */
    const char *restriped; /* for 3 targets, and a file of 1 TiB */
    const char *file;      /* what a new file got */
} CAPTURES[] = {
    {"plain", "-c 2 -S 4M", "-c 3 -S 4M", "2:4M"},
    {"offset", "-c 2 -i 3", "-c 3 -i 3", "2:4M"},
    {"all", "-c -1", "-c 3", "8:4M"},
    {"pool", "-c 2 -p flash", "-c 3 -p flash", "2:4M@flash"},
    {"pool-only", "-c 0 -p disk", "-c 3 -p disk", "1:4M@disk"},
    {"pfl", "-E 4M -c 1 -E 64M -c 4 -S 2M -E -1 -c -1 -S 4M",
     "-E 4M -c 1 -E 64M -c 4 -S 2M -E -1 -c 3 -S 4M", "4M=1:4M,64M=4:2M,all:4M"},
    {"pfl-pools", "-E 4M -c 1 -p flash -E -1 -c 4 -p disk",
     "-E 4M -c 1 -p flash -E -1 -c 3 -p disk", "4M=1:4M@flash,4:4M@disk"},
    {"pfl-bounded", "-E 4M -c 1 -E 64M -c 2", "-E 4M -c 1 -E 64M -c 3", "4M=1:4M,64M=2:4M"},
    {"pfl-single", "-E -1 -c 2", "-E -1 -c 3", "2:4M"},
    {"dom", "-E 1M -L mdt -E -1 -c 2", "-E 1M -L mdt -E -1 -c 3", "1M=mdt,2:4M"},
    {"self-extending", "-E 1024M -c 1 -z 64M -E -1 -c 4 -z 256M",
     "-E 1024M -c 1 -z 64M -E -1 -c 3 -z 256M", "1G=1:4M,4:4M"},
    {"mirrored", "-N -E -1 -c 2 -N -E -1 -c 2", "-N -E -1 -c 3 -N -E -1 -c 3", "2:4M"},
    {"mirrored-pools", "-N -E -1 -c 1 -p flash -N -E -1 -c 2 -p disk",
     "-N -E -1 -c 3 -p flash -N -E -1 -c 3 -p disk", "1:4M@flash"},
    {"overstriped", "-C 16", "-C 3", "16:4M"},
    {"overstriped-all", "-C -2", "-C 3", "16:4M"},
    {"pfl-overstriped", "-E 4M -c 1 -E -1 -C 16", "-E 4M -c 1 -E -1 -C 3", "4M=1:4M,16:4M"},
    {"ost-list", "-c 3 -o 1,3,5", "-c 3 -o 1,3,5", "3:4M"},
    {"pfl-ost-list", "-E 4M -c 1 -E -1 -c 2 -o 2,3", "-E 4M -c 1 -E -1 -c 2 -o 2,3",
     "4M=1:4M,2:4M"},
};

static char *fixture(const char *name, const char *ending)
{
    scast_error error;
    struct content content;
    REQUIRE_OK(file_read(&content, phrase_of(FIXTURES "/lustre/%s%s", name, ending).text, 1 << 20,
                         NULL, &error));
    return content.bytes;
}

static void read_text(struct found_layout *out, const char *name, bool is_directory)
{
    scast_error error;
    char *text = fixture(name, is_directory ? ".dir-raw.txt" : ".file.txt");
    memset(out, 0, sizeof *out);
    REQUIRE_OK(lfs_getstripe_parse(out, text, is_directory, &error));
    free(text);
}

static size_t attribute_of(unsigned char bytes[RAW_SIZE], const char *name, bool is_directory)
{
    char *text = fixture("xattrs", ".txt");
    struct phrase label =
        phrase_of("layouts/%s%s\nlustre.lov=0x", name, is_directory ? "" : "/file");
    const char *hex = strstr(text, label.text);
    size_t size = 0;
    for (hex = hex ? hex + strlen(label.text) : "\n"; *hex != '\n'; hex += 2)
        bytes[size++] = (unsigned char)strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16);
    free(text);
    return size;
}

static void read_attribute(struct found_layout *out, const char *name, bool is_directory)
{
    scast_error error;
    unsigned char bytes[RAW_SIZE];
    size_t size = attribute_of(bytes, name, is_directory);
    memset(out, 0, sizeof *out);
    REQUIRE_OK(lov_parse(out, bytes, size, is_directory, &error));
    if (is_directory)
        assert_int_equal(lov_size(bytes, sizeof bytes), size);
}

static struct phrase options_of(const struct layout *layout)
{
    scast_error error;
    struct arena arena = {0};
    struct words words = {.arena = &arena};
    REQUIRE_OK(lfs_add_options(&words, layout, &error));
    struct phrase options = phrase_of("%s", words_shown(&words));
    arena_free(&arena);
    return options;
}

/* The captured attributes lack the first target, and lfs does not print a component's list. */
static void every_layout_is_read_whole_and_only_its_count_changes(void **state)
{
    (void)state;
    for (const struct capture *c = CAPTURES; c < CAPTURES + COUNT_OF(CAPTURES); c++)
        for (int is_text = 0; is_text < 2; is_text++) {
            struct found_layout found;
            (is_text ? read_text : read_attribute)(&found, c->name, true);
            if (strcmp(c->name, is_text ? "pfl-ost-list" : "offset") == 0) {
                assert_string_equal(found.unsupported,
                                    is_text ? "a component on chosen targets" : "");
                continue;
            }
            assert_string_equal(found.unsupported, "");
            assert_string_equal(options_of(&found.layout).text, c->options);
            found.granted = found.layout;
            struct layout layout = layout_requested(
                &(struct layout_request){.striping = {3, 0}, .file_size = 0x1p40}, &found);
            assert_string_equal(options_of(&layout).text, c->restriped);
        }
}

static void both_readers_show_what_a_file_got(void **state)
{
    (void)state;
    for (const struct capture *c = CAPTURES; c < CAPTURES + COUNT_OF(CAPTURES); c++) {
        struct found_layout found[2];
        read_text(&found[0], c->name, false);
        read_attribute(&found[1], c->name, false);
        for (size_t i = 0; i < 2; i++) {
            char text[LAYOUT_TEXT_SIZE];
            layout_text(text, &found[i].layout);
            assert_string_equal(text, c->file);
        }
        assert_true(found[0].target_count > 0);
        assert_int_equal(found[0].target_count, found[1].target_count);
        assert_memory_equal(found[0].targets, found[1].targets, sizeof found->targets);
    }
}

static void a_list_of_targets_confines_the_count(void **state)
{
    (void)state;
    struct found_layout found;
    read_attribute(&found, "ost-list", true);
    struct layout fewer = layout_restripe(&found.layout, (struct striping){2, 0}, NAN);
    struct layout more = layout_restripe(&found.layout, (struct striping){8, 0}, NAN);
    assert_string_equal(options_of(&fewer).text, "-c 2 -o 1,3");
    assert_string_equal(options_of(&more).text, "-c 3 -o 1,3,5");
}

/* lfs would carry the first mirror's new count and size into the start of the second. */
static void a_value_that_was_left_open_stays_what_files_got(void **state)
{
    (void)state;
    struct found_layout now = {.layout = {.count = 2,
                                          .mirrored = 2,
                                          .is_composite = true,
                                          .components = {{.end = 4 << 20},
                                                         {.end = TO_END_OF_FILE},
                                                         {.end = 4 << 20, .begins_mirror = true},
                                                         {.end = TO_END_OF_FILE}}}};
    now.granted = now.layout;
    for (size_t i = 0; i < 4; i++)
        now.granted.components[i].striping = (struct striping){1, 4 << 20};
    struct layout layout = layout_requested(
        &(struct layout_request){.striping = {8, 1 << 20}, .file_size = NAN}, &now);
    assert_string_equal(options_of(&layout).text,
                        "-N -E 4M -E -1 -c 8 -S 1M -N -E 4M -c 1 -S 4M -E -1 -c 8 -S 1M");
}

static void an_unknown_feature_is_named_and_a_cut_attribute_refused(void **state)
{
    (void)state;
    enum { FLAGS_OF_SECOND = 32 + 48 + 4, PARITY = 0x80 };
    unsigned char bytes[RAW_SIZE];
    size_t size = attribute_of(bytes, "pfl", true);
    for (size_t cut = 0; cut < size; cut++)
        assert_int_equal(lov_parse(&(struct found_layout){0}, bytes, cut, true, NULL),
                         SCAST_EINPUT);
    struct found_layout found = {0};
    bytes[FLAGS_OF_SECOND] = PARITY;
    assert_int_equal(lov_parse(&found, bytes, size, true, NULL), SCAST_OK);
    assert_string_equal(found.unsupported, "the component flag 0x80");
}

static void targets_that_take_no_files_are_named(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"healthy", ""},
        {"inactive-on-client", "3 inactive device;"},
        {"degraded-nocreate-readonly", "2 no new objects;3 read-only;"},
        {"server-stopped", "7 Input/output error;"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        scast_error error;
        struct targets targets = {0};
        struct phrase closed = {""};
        char *text = fixture(CASES[i][0], ".txt");
        char *listing = strstr(text, " -v /mnt/lustre\n");
        *strstr(listing, "[rc") = '\0';
        REQUIRE_OK(lfs_df_parse(&targets, listing, &error));
        for (const struct target *t = targets.list; t < targets.list + targets.count; t++)
            if (!t->is_usable)
                text_append(closed.text, sizeof closed, "%u %s;", t->id, t->state);
        assert_int_equal(targets.count, 8);
        assert_string_equal(closed.text, CASES[i][1]);
        free(targets.list);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_is_read_whole_and_only_its_count_changes),
        cmocka_unit_test(both_readers_show_what_a_file_got),
        cmocka_unit_test(a_list_of_targets_confines_the_count),
        cmocka_unit_test(a_value_that_was_left_open_stays_what_files_got),
        cmocka_unit_test(an_unknown_feature_is_named_and_a_cut_attribute_refused),
        cmocka_unit_test(targets_that_take_no_files_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
