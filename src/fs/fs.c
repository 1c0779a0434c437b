#include "fs/fs.h"

#include <string.h>

#include "base/text.h"

enum { KIB_SHIFT = 10, MIB_SHIFT = 20, LEAST_STRIPE = 64 << KIB_SHIFT, MAX_LUSTRE_COUNT = 2000 };

static void append_size(char *command, const char *option, uint64_t size, const char *kib,
                        const char *mib)
{
    bool whole_mib = size % (1U << MIB_SHIFT) == 0;
    if (size)
        text_append(command, COMMAND_SIZE, "%s%llu%s", option,
                    (unsigned long long)(size >> (whole_mib ? MIB_SHIFT : KIB_SHIFT)),
                    whole_mib ? mib : kib);
}

static scast_status lustre_options(char *command, const struct component *c, scast_error *err)
{
    if (c->kind == COMPONENT_ON_MDT) {
        text_append(command, COMMAND_SIZE, " -L mdt");
        return SCAST_OK;
    }
    if (c->striping.count > MAX_LUSTRE_COUNT)
        return FAIL(err, SCAST_EINVAL, "Lustre stripes over %d targets at most", MAX_LUSTRE_COUNT);
    if (c->striping.stripe_size % LEAST_STRIPE != 0 || c->striping.stripe_size > UINT32_MAX)
        return FAIL(err, SCAST_EINVAL, "its stripe size must be a multiple of 64 KiB, below 4 GiB");
    text_append(command, COMMAND_SIZE, " -c %u", c->striping.count);
    append_size(command, " -S ", c->striping.stripe_size, "K", "M");
    if (c->pool[0])
        text_append(command, COMMAND_SIZE, " -p %s", shown_as_argument(c->pool).text);
    return SCAST_OK;
}

static scast_status check_beegfs(const struct component *c, scast_error *err)
{
    uint64_t size = c->striping.stripe_size;
    if (size && ((size & (size - 1)) != 0 || size < LEAST_STRIPE || size > 1U << 31))
        return FAIL(err, SCAST_EINVAL,
                    "its chunk size must be a power of two from 64 KiB to 2 GiB");
    return c->end == TO_END_OF_FILE ? SCAST_OK
                                    : FAIL(err, SCAST_EINVAL, "it has no progressive layouts");
}

static scast_status beegfs7_options(char *command, const struct component *c, scast_error *err)
{
    text_append(command, COMMAND_SIZE, " --numtargets=%u", c->striping.count);
    append_size(command, " --chunksize=", c->striping.stripe_size, "k", "m");
    return check_beegfs(c, err);
}

static scast_status beegfs8_options(char *command, const struct component *c, scast_error *err)
{
    text_append(command, COMMAND_SIZE, " --num-targets %u", c->striping.count);
    append_size(command, " --chunk-size ", c->striping.stripe_size, "Ki", "Mi");
    return check_beegfs(c, err);
}

const struct fs_type FS_TYPES[FS_TYPE_COUNT] = {
    {"lustre",
     "lustre",
     "Lustre",
     {"lfs setstripe", "lfs migrate", "lfs getstripe -d", "lfs getstripe", "lfs setstripe -d"},
     lustre_options},
    {"beegfs7",
     "beegfs",
     "BeeGFS 7",
     {"beegfs-ctl --setpattern", NULL, "beegfs-ctl --getentryinfo"},
     beegfs7_options},
    {"beegfs8",
     "beegfs",
     "BeeGFS 8",
     {"beegfs entry set", NULL, "beegfs entry info"},
     beegfs8_options},
};

unsigned fs_types_named(const char *name)
{
    struct phrase word = folded(name);
    unsigned types = 0;
    for (unsigned i = 0; i < FS_TYPE_COUNT; i++)
        if (strcmp(word.text, FS_TYPES[i].key) == 0 || strcmp(word.text, FS_TYPES[i].family) == 0)
            types |= 1U << i;
    return types;
}

unsigned fs_types_possible(const char *filesystem)
{
    struct phrase word = folded(filesystem);
    unsigned types = fs_types_named(filesystem);
    for (unsigned i = 0; i < FS_TYPE_COUNT && !types; i++)
        if (strstr(word.text, FS_TYPES[i].family))
            types = fs_types_named(FS_TYPES[i].family);
    bool is_another = word_in(word.text, "nfs") ||
                      text_has_word(filesystem, "ceph cephfs gpfs orangefs pvfs2 panfs daos");
    return types || is_another ? types : ALL_FS_TYPES;
}

static scast_status append_arguments(char *command, const struct fs_type *type,
                                     const struct layout *layout, const char *path,
                                     scast_error *err)
{
    for (size_t i = 0; layout && i < layout->count; i++) {
        const struct component *component = &layout->components[i];
        if (component->end != TO_END_OF_FILE &&
            (component->end == 0 || component->end % LEAST_STRIPE != 0))
            return FAIL(err, SCAST_EINVAL, "a component must end at a multiple of 64 KiB");
        if (component->end != TO_END_OF_FILE)
            append_size(command, " -E ", component->end, "K", "M");
        else if (is_progressive(layout))
            text_append(command, COMMAND_SIZE, " -E -1");
        TRY(type->append_options(command, component, err));
        if (i > 0 && component[-1].pool[0] && !component->pool[0])
            text_append(command, COMMAND_SIZE, " -p none"); /* or it would take the one before */
    }
    text_append(command, COMMAND_SIZE, " %s", *path == '-' ? "./" : ""); /* not an option */
    size_t used = strlen(command);
    if (!text_shell_word(command + used, COMMAND_SIZE - used, path))
        return FAIL(err, SCAST_ELIMIT, "the directory's name is too long");
    return SCAST_OK;
}

scast_status fs_command(char command[COMMAND_SIZE], const struct fs_type *type, enum fs_verb verb,
                        const struct layout *layout, const char *path, scast_error *err)
{
    command[0] = '\0';
    if (!type->verbs[verb])
        return FAIL(err, SCAST_EINVAL, "%s has no such command", type->title);
    text_append(command, COMMAND_SIZE, "%s", type->verbs[verb]);
    scast_status status = append_arguments(command, type, layout, path, err);
    if (status != SCAST_OK)
        command[0] = '\0';
    return status;
}

scast_status fs_layout_command(char command[COMMAND_SIZE], const struct fs_type *type,
                               struct striping striping, const char *directory, scast_error *err)
{
    struct layout plain = plain_layout(striping);
    return fs_command(command, type, FS_SET, &plain, directory, err);
}

uint32_t romio_writers(uint32_t stripes, uint32_t nodes)
{
    uint32_t writers = nodes < stripes ? nodes : stripes;
    while (writers > 1 && stripes % writers != 0)
        writers--;
    return writers > 0 ? writers : 1;
}

bool own_layout_command(char command[COMMAND_SIZE], struct striping striping, const char *directory)
{
    command[0] = '\0';
    text_append(command, COMMAND_SIZE, "stripecast apply --count %u ", striping.count);
    if (striping.stripe_size)
        text_append(command, COMMAND_SIZE, "--stripe-size %llu ",
                    (unsigned long long)striping.stripe_size);
    text_append(command, COMMAND_SIZE, "%s", *directory == '-' ? "./" : "");
    return text_is_printable(directory) &&
           text_shell_word(strchr(command, '\0'), COMMAND_SIZE - strlen(command), directory);
}
