#include "fs/beegfs_client.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "fs/beegfs_abi.h"
#include "fs/beegfs_output.h"
#include "fs/tool.h"

enum { MAX_PROC_FILE = 16 << 20, WIDEST_FILE = 256 };

/* Returns 0 or an errno. */
static int ask(const char *path, unsigned long request, void *argument)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int failure = fd < 0 || ioctl(fd, request, argument) != 0 ? errno : 0;
    if (fd >= 0)
        close(fd);
    return failure;
}

const char *beegfs_client_folder(struct arena *arena, const char *directory)
{
    struct beegfs_config_file config = {0};
    char *slash =
        ask(directory, BEEGFS_GET_CONFIG_FILE, &config) == 0 ? strrchr(config.path, '/') : NULL;
    if (!slash)
        return NULL;
    *slash = '\0';
    return arena_text(arena, config.path);
}

static scast_status read_proc_file(struct content *out, const char *folder, const char *name,
                                   scast_error *err)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/%s", folder, name);
    scast_status status = file_read(out, path, MAX_PROC_FILE, NULL, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(path).text);
    return status;
}

struct phrase beegfs_client_setting(const char *folder, const char *key)
{
    struct content config;
    struct phrase value = {""};
    struct phrase label = phrase_of("%s = ", key);
    if (!folder || read_proc_file(&config, folder, "config", NULL) != SCAST_OK)
        return value;
    char line[2 * sizeof value];
    for (const char *text = config.bytes; next_line(line, sizeof line, &text);)
        if (strncmp(line, label.text, strlen(label.text)) == 0)
            value = phrase_of("%s", line + strlen(label.text));
    free(config.bytes);
    return value;
}

static struct phrase service_of(const char *folder)
{
    struct phrase host = beegfs_client_setting(folder, "sysMgmtdHost");
    struct phrase port = beegfs_client_setting(folder, "connMgmtdGrpcPort");
    if (!*host.text || !*port.text)
        return (struct phrase){""};
    bool is_ipv6 = strchr(host.text, ':') && *host.text != '[';
    return phrase_of(is_ipv6 ? "[%s]:%s" : "%s:%s", host.text, port.text);
}

struct phrase beegfs_client_service_among_several(const char *folder)
{
    struct phrase own = service_of(folder);
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/..", *own.text ? folder : "");
    DIR *clients = *own.text ? opendir(path) : NULL;
    bool has_other = false;
    for (const struct dirent *client; clients && (client = readdir(clients));) {
        char other[PATH_MAX] = "";
        text_append(other, sizeof other, "%s/%s", path, client->d_name);
        struct phrase service = *client->d_name == '.' ? own : service_of(other);
        has_other |= *service.text && strcmp(service.text, own.text) != 0;
    }
    if (clients)
        closedir(clients);
    return has_other ? own : (struct phrase){""};
}

/* `primaries` receives, for each buddy group, the target that serves it. It may be NULL. */
static bool read_pattern(struct found_layout *out, uint32_t primaries[MAX_FILE_TARGETS],
                         const char *path)
{
    struct beegfs_stripe_info info = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = fd >= 0 && ioctl(fd, BEEGFS_GET_STRIPE_INFO, &info) == 0;
    size_t count = size_min(info.count, MAX_FILE_TARGETS);
    for (uint32_t i = 0; is_read && i < count; i++) {
        struct beegfs_stripe_target target = {.index = i};
        is_read = ioctl(fd, BEEGFS_GET_STRIPE_TARGET, &target) == 0;
        out->targets[i] = target.id;
        if (primaries)
            primaries[i] = target.primary ? target.primary : target.id;
    }
    if (fd >= 0)
        close(fd);
    if (!is_read)
        return false;
    out->target_count = count;
    out->layout = plain_layout((struct striping){info.count, info.chunk_size});
    out->layout.components->is_buddy_mirrored = info.type == BEEGFS_BUDDY_MIRROR;
    beegfs_write_recipe(out);
    return true;
}

bool beegfs_client_read(struct found_layout *out, const char *path)
{
    return read_pattern(out, NULL, path);
}

scast_status beegfs_client_create(const char *directory, const char *name, struct striping striping,
                                  mode_t mode, scast_error *err)
{
    struct beegfs_new_file file = {name, mode, striping.count, (unsigned)striping.stripe_size};
    int failure = ask(directory, BEEGFS_CREATE_FILE, &file);
    return failure ? FAIL_ERRNO(err, failure, "cannot create %s in %s", shown(name).text,
                                shown(directory).text)
                   : SCAST_OK;
}

static scast_status read_states(struct targets *out, const char *folder, scast_error *err)
{
    struct content states;
    TRY(read_proc_file(&states, folder, "storage_target_state", err));
    scast_status status = beegfs_states_parse(out, states.bytes, err);
    free(states.bytes);
    return status;
}

size_t beegfs_client_target_count(const char *folder)
{
    struct targets all = {0};
    size_t count = folder && read_states(&all, folder, NULL) == SCAST_OK ? all.count : 0;
    free(all.list);
    return count;
}

/* The client knows every target's state, but not its pool. A target that is down is in no new file,
 * so it is listed whatever its pool. */
static scast_status keep_members(struct targets *out, const struct targets *all,
                                 const struct found_layout *widest, const uint32_t *primaries,
                                 scast_error *err)
{
    for (const struct target *t = all->list; t < all->list + all->count; t++) {
        size_t i = 0;
        while (i < widest->target_count && primaries[i] != t->id)
            i++;
        bool is_member = i < widest->target_count;
        if (is_member || (!t->is_usable && !widest->layout.components->is_buddy_mirrored))
            TRY(targets_add(out, is_member ? widest->targets[i] : t->id, t->is_usable, t->state,
                            t->server, err));
    }
    return SCAST_OK;
}

scast_status beegfs_client_targets(struct targets *out, const char *folder, const char *directory,
                                   scast_error *err)
{
    char path[PATH_MAX];
    struct found_layout widest = {0};
    uint32_t primaries[MAX_FILE_TARGETS] = {0};
    sample_file_name(path, directory);
    TRY(beegfs_client_create(directory, file_base_name(path), (struct striping){WIDEST_FILE, 0},
                             0600, err));
    bool is_read = read_pattern(&widest, primaries, path);
    unlink(path);
    if (!is_read)
        return FAIL(err, SCAST_EIO, "the client does not tell a file's targets");
    struct targets all = {0};
    scast_status status = read_states(&all, folder, err);
    if (status == SCAST_OK)
        status = keep_members(out, &all, &widest, primaries, err);
    free(all.list);
    return status;
}
