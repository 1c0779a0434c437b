/* OrangeFS, through extended attributes. Only the list of servers needs its tools. */
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "fs/filesystem.h"
#include "fs/orangefs_output.h"
#include "fs/tool.h"

enum { COUNT, DISTRIBUTION, PARAMETERS, ATTRIBUTE_COUNT };
enum { HANDLE_SIZE = 8, MAX_DATAFILES = 1024, LARGE_STRIP = 16 << 20 };

static const char *const ATTRIBUTES[ATTRIBUTE_COUNT] = {
    "user.pvfs2.num_dfiles", "user.pvfs2.dist_name", "user.pvfs2.dist_params"};

/* It puts a whole file on one server, whatever the count. */
static const char UNSTRIPED[] = "basic_dist";

/* With a server down, pvfs2-statfs names only that one. pvfs2-ping fails too, but not before it has
 * printed the configuration. */
static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err)
{
    (void)directory, (void)component;
    struct child statfs;
    struct words words = TOOL(fs, "pvfs2-statfs", "-m", fs->root);
    TRY(child_run(&statfs, &words, fs->limits, err));
    if (child_succeeded(&statfs))
        return pvfs2_statfs_parse(out, statfs.output, err);
    struct phrase silent = pvfs2_silent_server(statfs.errors);
    if (!*silent.text)
        return child_failure(&statfs, &words, fs->limits, err);
    const char *text;
    words = TOOL(fs, "pvfs2-ping", "-m", fs->root);
    (void)tool_query(&text, fs, &words, NULL);
    TRY(pvfs2_ping_parse(out, text, statfs.errors, err));
    return out->count > 0 ? SCAST_OK
                          : FAIL(err, SCAST_EIO, "the server %s does not answer", silent.text);
}

/* A file shows its datafiles' handles and its distribution as attributes. */
static bool read_file_attributes(struct found_layout *out, const char *path)
{
    unsigned char bytes[HANDLE_SIZE * MAX_DATAFILES];
    ssize_t handles = getxattr(path, "system.pvfs2.dh", bytes, sizeof bytes);
    ssize_t size = handles > 0 ? getxattr(path, "system.pvfs2.md", bytes, sizeof bytes) : -1;
    if (size <= 0)
        return false;
    out->layout = plain_layout(
        (struct striping){(uint32_t)handles / HANDLE_SIZE, pvfs2_strip_size(bytes, (size_t)size)});
    return true;
}

static scast_status read_file_layout(struct found_layout *out, struct filesystem *fs,
                                     const char *path, scast_error *err)
{
    if (read_file_attributes(out, path))
        return SCAST_OK;
    const char *text;
    struct words words = TOOL(fs, "pvfs2-viewdist", "-f", path);
    TRY(tool_query(&text, fs, &words, err));
    return pvfs2_viewdist_parse(out, text, err);
}

static scast_status read_values(struct phrase values[ATTRIBUTE_COUNT], const char *directory,
                                scast_error *err)
{
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
        TRY(attribute_get(values[i].text, sizeof values[i], directory, ATTRIBUTES[i], err));
    return SCAST_OK;
}

/* Parameters count only beside the name of a distribution. */
static scast_status striping_of(struct striping *out, const struct phrase values[ATTRIBUTE_COUNT],
                                scast_error *err)
{
    const char *count = values[COUNT].text;
    struct phrase size = word_after(values[PARAMETERS].text, "strip_size:");
    if (strcmp(values[DISTRIBUTION].text, UNSTRIPED) == 0)
        return tool_striping(out, "1", "0", err);
    return tool_striping(out, is_digit(*count) ? count : "0",
                         *values[DISTRIBUTION].text && *size.text ? size.text : "0", err);
}

/* The recipe is the three values with bars between. */
static scast_status read_layout(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    if (!is_directory)
        return read_file_layout(out, fs, path, err);
    struct phrase values[ATTRIBUTE_COUNT];
    struct striping striping;
    TRY(read_values(values, path, err));
    TRY(striping_of(&striping, values, err));
    out->layout = plain_layout(striping);
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
        text_append(out->recipe, RECIPE_SIZE, "%s%s", i ? "|" : "", values[i].text);
    out->is_inherited = strcmp(out->recipe, "||") == 0;
    return SCAST_OK;
}

/* A file stays on its metadata server until it is written past its first strip. */
static scast_status sample(struct layout *out, struct filesystem *fs, const char *directory,
                           const struct found_layout *found, scast_error *err)
{
    uint64_t strip = found->layout.components->striping.stripe_size;
    for (uint64_t passed = strip ? strip : LARGE_STRIP;; passed = strip) {
        char path[PATH_MAX];
        struct found_layout file;
        TRY(sample_file_make(path, directory, passed + 1, err));
        scast_status status = fs_read(&file, fs, path, false, err);
        unlink(path);
        TRY(status);
        *out = file.layout;
        strip = out->components->striping.stripe_size;
        if (strip <= passed)
            return SCAST_OK;
    }
}

/* The value is stored with its NUL, as OrangeFS's own mkdir does: a server that keeps its metadata
 * in LMDB gives it a random tail otherwise. Where the user has no right, the call does not fail. */
static scast_status write_value(struct filesystem *fs, const char *directory, const char *name,
                                const char *value, scast_error *err)
{
    struct phrase stored;
    struct stat entry;
    TRY(attribute_set(fs, directory, name, value, WITH_NUL, err));
    if (fs->is_dry)
        return SCAST_OK;
    TRY(attribute_get(stored.text, sizeof stored, directory, name, err));
    if (strcmp(stored.text, value) == 0)
        return SCAST_OK;
    bool is_owner = stat(directory, &entry) != 0 || entry.st_uid == geteuid();
    return FAIL(err, SCAST_EIO, "OrangeFS ignored the change of %s of %s%s", name,
                shown(directory).text, is_owner ? "" : ", as only its owner may make it");
}

static scast_status write_values(struct filesystem *fs, const char *directory,
                                 const struct phrase values[ATTRIBUTE_COUNT],
                                 const struct phrase former[ATTRIBUTE_COUNT], scast_error *err)
{
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
        if (*values[i].text || *former[i].text)
            TRY(write_value(fs, directory, ATTRIBUTES[i], values[i].text, err));
    /* The client goes by the directory's former attributes until it has made a file there. */
    char path[PATH_MAX];
    if (!fs->is_dry && sample_file_make(path, directory, 0, NULL) == SCAST_OK)
        unlink(path);
    return SCAST_OK;
}

static scast_status restore(struct filesystem *fs, const char *directory,
                            const struct found_layout *former, scast_error *err)
{
    const char *recipe = former ? former->recipe : "";
    struct phrase now[ATTRIBUTE_COUNT];
    struct phrase values[ATTRIBUTE_COUNT];
    TRY(read_values(now, directory, err));
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++) {
        int length = (int)strcspn(recipe, "|");
        values[i] = phrase_of("%.*s", length, recipe);
        recipe += length + (recipe[length] == '|');
    }
    return write_values(fs, directory, values, now, err);
}

/* The distribution stays, unless it cannot have the count or the size. */
static scast_status set_layout(struct filesystem *fs, const char *directory,
                               const struct layout *layout, const struct layout *former,
                               scast_error *err)
{
    (void)former;
    struct striping wanted = layout->components->striping;
    struct striping present;
    struct phrase now[ATTRIBUTE_COUNT];
    TRY(read_values(now, directory, err));
    TRY(striping_of(&present, now, err));
    struct phrase values[ATTRIBUTE_COUNT] = {phrase_of("%u", wanted.count), now[DISTRIBUTION],
                                             now[PARAMETERS]};
    bool is_new_size = wanted.stripe_size && wanted.stripe_size != present.stripe_size;
    if (is_new_size || (wanted.count != 1 && strcmp(now[DISTRIBUTION].text, UNSTRIPED) == 0))
        values[DISTRIBUTION] = phrase_of("simple_stripe");
    if (is_new_size)
        values[PARAMETERS] = phrase_of("strip_size:%llu", (unsigned long long)wanted.stripe_size);
    return write_values(fs, directory, values, now, err);
}

const struct fs_driver ORANGEFS_DRIVER = {.key = "orangefs",
                                          .title = "OrangeFS",
                                          .family = "orangefs",
                                          .mount_types = "pvfs2",
                                          .list_targets = list_targets,
                                          .read = read_layout,
                                          .sample = sample,
                                          .set = set_layout,
                                          .restore = restore};
