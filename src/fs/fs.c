#include "fs/fs.h"

#include <string.h>

#include "fs/tool.h"

const struct fs_type FS_TYPES[FS_TYPE_COUNT] = {{"lustre", "Lustre", &LUSTRE_DRIVER},
                                                {"beegfs7", "BeeGFS 7", &BEEGFS7_DRIVER},
                                                {"beegfs8", "BeeGFS 8", &BEEGFS8_DRIVER}};

unsigned fs_types_named(const char *name)
{
    struct phrase word = folded(name);
    unsigned types = 0;
    for (unsigned i = 0; i < FS_TYPE_COUNT; i++)
        if (strcmp(word.text, FS_TYPES[i].key) == 0 ||
            strcmp(word.text, FS_TYPES[i].driver->family) == 0)
            types |= 1U << i;
    return types;
}

unsigned fs_types_possible(const char *filesystem)
{
    struct phrase word = folded(filesystem);
    unsigned types = fs_types_named(filesystem);
    for (unsigned i = 0; i < FS_TYPE_COUNT && !types; i++)
        if (strstr(word.text, FS_TYPES[i].driver->family))
            types = fs_types_named(FS_TYPES[i].driver->family);
    bool is_another = word_in(word.text, "nfs") ||
                      text_has_word(filesystem, "ceph cephfs gpfs orangefs pvfs2 panfs daos");
    return types || is_another ? types : ALL_FS_TYPES;
}

/* Ends the words with the path, and quotes them for a shell. */
static scast_status finish_command(char command[COMMAND_SIZE], struct words *words,
                                   const char *path, scast_error *err)
{
    words_add(words, "%s%s", *path == '-' ? "./" : "", path); /* so that it is no option */
    const char *text = words_shown(words);
    if (words->arena->failed)
        return FAIL_MEMORY(err);
    return text_is_printable(path) && text_copy(command, COMMAND_SIZE, text)
               ? SCAST_OK
               : FAIL(err, SCAST_ELIMIT, "the directory's name is too long, or cannot be shown");
}

scast_status fs_command(char command[COMMAND_SIZE], const struct fs_type *type, enum fs_verb verb,
                        const struct layout *layout, const char *path, scast_error *err)
{
    struct arena arena = {0};
    struct words words;
    command[0] = '\0';
    scast_status status = tool_command(&words, &arena, type->driver, verb, layout, err);
    if (status == SCAST_OK)
        status = finish_command(command, &words, path, err);
    arena_free(&arena);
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
