/* CephFS, through extended attributes. Its count is of objects that are written side by side; where
 * they land is up to a hash, and no target can be chosen. */
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fs/quota.h"
#include "fs/tool.h"

/* CephFS takes a layout with larger objects, but writes then fail past osd_max_object_size. */
enum { MIN_UNIT = 64 << 10, USUAL_OBJECT = 4 << 20, MAX_OBJECT = 128 << 20 };

static const char OF_DIRECTORY[] = "ceph.dir.layout";

static scast_status identify(struct filesystem *fs, const char *directory, scast_error *err)
{
    (void)err;
    char cluster[NAME_SIZE]; /* older clients do not tell */
    if (attribute_get(cluster, sizeof cluster, directory, "ceph.cluster_fsid", NULL) == SCAST_OK &&
        *cluster)
        name_copy(fs->name, phrase_of("cephfs:%.8s", cluster).text);
    return SCAST_OK;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static const char *host_of(const json_t *nodes, const json_t *id)
{
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *children = json_object_get(json_array_get(nodes, i), "children");
        for (size_t c = 0; c < json_array_size(children); c++)
            if (json_integer_value(json_array_get(children, c)) == json_integer_value(id))
                return text_at(json_array_get(nodes, i), "name");
    }
    return "";
}

/* Every OSD of the cluster, whether or not the pool uses it. */
static scast_status list_targets(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err)
{
    (void)directory, (void)component;
    const char *text;
    struct words words =
        TOOL(fs, "ceph", "--connect-timeout", "10", "osd", "tree", "--format", "json");
    scast_status status = tool_query(&text, fs, &words, err);
    if (status != SCAST_OK && err)
        text_append(
            err->text, sizeof err->text,
            ". This needs access to Ceph's monitors; without it, give calibrate --targets N");
    TRY(status);
    json_t *tree = json_loads(text, 0, NULL);
    const json_t *nodes = json_object_get(tree, "nodes");
    for (size_t i = 0; i < json_array_size(nodes) && status == SCAST_OK; i++) {
        const json_t *node = json_array_get(nodes, i);
        const json_t *id = json_object_get(node, "id");
        bool is_in = json_number_value(json_object_get(node, "reweight")) > 0;
        const char *state = is_in ? text_at(node, "status") : "out";
        if (strcmp(text_at(node, "type"), "osd") == 0)
            status = targets_add(out, (uint64_t)json_integer_value(id), strcmp(state, "up") == 0,
                                 state, host_of(nodes, id), err);
    }
    json_decref(tree);
    return status;
}

/* 0 if it is not set, or cannot be read. */
static double number_of(const char *path, const char *attribute)
{
    char text[32];
    uint64_t number;
    return attribute_get(text, sizeof text, path, attribute, NULL) == SCAST_OK &&
                   digits_parse(&number, text, UINT64_MAX)
               ? (double)number
               : 0;
}

/* Any directory up to the mount may have one. Its limit on files counts directories too. */
static scast_status read_quota(struct quota *out, struct filesystem *fs, const char *directory,
                               const struct component *component, scast_error *err)
{
    (void)component, (void)err;
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s", directory);
    for (;;) {
        allowance_narrow(&out->bytes, "directory", number_of(path, "ceph.dir.rbytes"),
                         number_of(path, "ceph.quota.max_bytes"));
        allowance_narrow(&out->files, "directory", number_of(path, "ceph.dir.rentries"),
                         number_of(path, "ceph.quota.max_files"));
        if (strlen(path) <= strlen(fs->root) || !path[1])
            return SCAST_OK;
        char *slash = strrchr(path, '/');
        slash[slash == path] = '\0';
    }
}

/* The nearest layout above a directory. If that lies above the mount, only a new file shows it. */
static scast_status read_inherited(char recipe[RECIPE_SIZE], const struct filesystem *fs,
                                   const char *directory, scast_error *err)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s", directory);
    while (!*recipe && strlen(path) > strlen(fs->root)) {
        char *slash = strrchr(path, '/');
        slash[slash == path] = '\0';
        TRY(attribute_get(recipe, RECIPE_SIZE, path, OF_DIRECTORY, err));
    }
    if (*recipe)
        return SCAST_OK;
    TRY(sample_file_make(path, directory, 0, err));
    scast_status status = attribute_get(recipe, RECIPE_SIZE, path, "ceph.file.layout", err);
    unlink(path);
    return status;
}

static scast_status read_layout(struct found_layout *out, struct filesystem *fs, const char *path,
                                bool is_directory, scast_error *err)
{
    TRY(attribute_get(out->recipe, RECIPE_SIZE, path,
                      is_directory ? OF_DIRECTORY : "ceph.file.layout", err));
    out->is_inherited = is_directory && !*out->recipe;
    if (out->is_inherited)
        TRY(read_inherited(out->recipe, fs, path, err));
    name_copy(out->layout.components->pool, word_after(out->recipe, " pool=").text);
    return found_set_striping(out, word_after(out->recipe, "stripe_count=").text,
                              word_after(out->recipe, "stripe_unit=").text, err);
}

/* The size of objects changes what a count means, so it is always the same. Fields that are not
 * named, the pool among them, stay. */
static scast_status set_layout(struct filesystem *fs, const char *directory,
                               const struct layout *layout, const struct layout *former,
                               scast_error *err)
{
    (void)former;
    struct striping striping = layout->components->striping;
    unsigned long long unit = striping.stripe_size ? striping.stripe_size : USUAL_OBJECT;
    if (unit % MIN_UNIT != 0 || unit > MAX_OBJECT)
        return FAIL(err, SCAST_EINPUT,
                    "CephFS needs a stripe size that is a multiple of 64 KiB, up to 128 MiB");
    struct phrase value = phrase_of("stripe_unit=%llu stripe_count=%u object_size=%llu", unit,
                                    striping.count, (USUAL_OBJECT + unit - 1) / unit * unit);
    scast_status status = attribute_set(fs, directory, OF_DIRECTORY, value.text, WITHOUT_NUL, err);
    if (status == SCAST_EIO && err && (errno == EPERM || errno == EACCES))
        text_append(err->text, sizeof err->text, ". The client needs the capability p");
    return status;
}

static scast_status restore(struct filesystem *fs, const char *directory,
                            const struct found_layout *former, scast_error *err)
{
    const char *recipe = former ? former->recipe : "";
    return attribute_set(fs, directory, OF_DIRECTORY, recipe, WITHOUT_NUL, err);
}

const struct fs_driver CEPHFS_DRIVER = {.key = "cephfs",
                                        .title = "CephFS",
                                        .family = "cephfs",
                                        .mount_types = "ceph fuse.ceph-fuse",
                                        .identify = identify,
                                        .list_targets = list_targets,
                                        .read_quota = read_quota,
                                        .read = read_layout,
                                        .set = set_layout,
                                        .restore = restore};
