#include "fs/beegfs_tool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "fs/beegfs_client.h"
#include "fs/tool.h"

/* The packages install the tools here, and a user's PATH often has neither. */
static char *find_outside_path(struct arena *arena, const char *name)
{
    static const char *const PLACES[] = {"/usr/sbin", "/opt/beegfs/sbin"};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        struct phrase path = phrase_of("%s/%s", PLACES[i], name);
        if (access(path.text, X_OK) == 0)
            return arena_text(arena, path.text);
    }
    return NULL;
}

static const char *find_tool(struct arena *arena, const char *name)
{
    const char *path = program_find(arena, name);
    return path ? path : find_outside_path(arena, name);
}

const struct fs_driver *beegfs_driver_for(struct arena *arena, const char *directory)
{
    const char *client = beegfs_client_folder(arena, directory);
    bool is_8 = *beegfs_client_setting(client, "sysMgmtdHost").text
                    ? *beegfs_client_setting(client, "connMgmtdGrpcPort").text != '\0'
                    : find_tool(arena, "beegfs") != NULL;
    return is_8 ? &BEEGFS8_DRIVER : &BEEGFS7_DRIVER;
}

/* It reads each argument as KEY=VALUE, and trims both. */
bool beegfs7_cuts(const char *path)
{
    size_t length = strlen(path);
    return strchr(path, '=') || (length > 0 && (*path == ' ' || path[length - 1] == ' '));
}

/* Without --mount, beegfs-ctl asks the servers of the default configuration, whichever file system
 * the path is on. Any directory of the mount serves. Returns what the tool must call it. */
static const char *add_mount(struct words *words, const char *directory)
{
    if (beegfs7_cuts(directory)) {
        words->directory = directory;
        directory = ".";
    }
    words_add(words, "--mount=%s", directory);
    return directory;
}

void beegfs7_add_directory(struct words *words, const char *directory)
{
    const char *name = add_mount(words, directory);
    words_add(words, "%s", name);
}

/* Version 8 finds the service by itself only if all mounts have the same. Once it is told the
 * address, it no longer looks for the client's key either. */
static void add_service(struct words *words, const char *directory)
{
    const char *client = beegfs_client_folder(words->arena, directory);
    struct phrase service = beegfs_client_service_among_several(client);
    if (!*service.text)
        return;
    words_add(words, "--mgmtd-addr=%s", service.text);
    struct phrase key = beegfs_client_setting(client, "connAuthFile");
    if (*key.text == '/' && !getenv("BEEGFS_AUTH_FILE"))
        words_add(words, "--auth-file=%s", key.text);
}

scast_status beegfs_aim(struct words *words, const struct filesystem *fs, const char *directory,
                        const char *name, scast_error *err)
{
    TRY_MEMORY(!words->arena->failed, err);
    if (!program_find(words->arena, words->list[0])) {
        char *path = find_outside_path(words->arena, words->list[0]);
        words->list[0] = path ? path : words->list[0];
    }
    if (is_beegfs8(fs))
        add_service(words, directory);
    else if (name && beegfs7_cuts(name))
        return FAIL(err, SCAST_EINPUT, "beegfs-ctl cannot take the name '%s'", shown(name).text);
    else
        directory = add_mount(words, directory);
    if (name && strcmp(name, ".") == 0)
        words_add(words, "%s", directory);
    else if (name)
        words_add(words, "%s/%s", directory, name);
    return SCAST_OK;
}

/* So that it prints tables with headings, whatever BEEGFS_OUTPUT and the like say. */
static void fix_output_of_8(struct words *words)
{
    static const char *const OPTIONS[] = {"--output=table", "--columns=all", "--page-size=100",
                                          "--debug=false"};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        words_add(words, "%s", OPTIONS[i]);
}

scast_status beegfs_query(const char **text, struct filesystem *fs, struct words words,
                          const char *directory, const char *name, scast_error *err)
{
    *text = "";
    if (is_beegfs8(fs))
        fix_output_of_8(&words);
    TRY(beegfs_aim(&words, fs, directory, name, err));
    return tool_query(text, fs, &words, err);
}

static bool gains_rights(const char *program)
{
    struct stat file;
    struct statvfs mount;
    return stat(program, &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID)) &&
           statvfs(program, &mount) == 0 && !(mount.f_flag & ST_NOSUID) &&
           prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1;
}

bool beegfs_tool_is_barred(struct phrase *reason, struct filesystem *fs, const char *client_folder)
{
    const char *name = fs->driver->verbs[FS_SHOW][0];
    const char *tool = find_tool(&fs->memory, name);
    struct phrase key = beegfs_client_setting(client_folder, "connAuthFile");
    if (!tool)
        *reason = phrase_of("%s is not on the PATH, in /usr/sbin or in /opt/beegfs/sbin", name);
    else if (*key.text && access(key.text, R_OK) != 0 && errno == EACCES && !gains_rights(tool))
        *reason = phrase_of("%s cannot read BeeGFS's key, %s. For users it must be %s", name,
                            shown(key.text).text,
                            is_beegfs8(fs) ? "setgid to the key's group" : "setuid root");
    else
        return false;
    return true;
}
