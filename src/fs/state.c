#include "fs/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "fs/identity.h"
#include "fs/lock.h"
#include "output/json.h"

enum { LONGEST_FILE_NAME = 96 };

scast_status state_folder_find(char folder[PATH_MAX], scast_error *err)
{
    const char *places[][2] = {{getenv("STRIPECAST_STATE"), ""},
                               {getenv("XDG_STATE_HOME"), "/stripecast"},
                               {getenv("HOME"), "/.local/state/stripecast"}};
    folder[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(places) && !*folder; i++)
        if (places[i][0] && *places[i][0])
            text_append(folder, PATH_MAX, "%s%s", places[i][0], places[i][1]);
    if (strlen(folder) + LONGEST_FILE_NAME > PATH_MAX)
        return FAIL(err, SCAST_ELIMIT, "the name of the folder for saved layouts is too long");
    return *folder ? SCAST_OK
                   : FAIL(err, SCAST_EINPUT,
                          "there is no $HOME to save layouts in; name a folder in "
                          "$STRIPECAST_STATE");
}

scast_status state_folder_make(const char *folder, scast_error *err)
{
    char path[PATH_MAX] = "";
    if (access(folder, F_OK) == 0)
        return SCAST_OK;
    for (size_t length = 1; length <= strlen(folder); length++) {
        if (folder[length] != '/' && folder[length] != '\0')
            continue;
        memcpy(path, folder, length);
        if (mkdir(path, 0700) != 0 && access(path, F_OK) != 0)
            return FAIL_ERRNO(err, errno, "cannot create %s to save the layout in",
                              shown(path).text);
    }
    return SCAST_OK;
}

struct state_file state_file(const char *folder, const char *kind, const char *directory)
{
    struct state_file file = {""};
    text_append(file.path, PATH_MAX, "%s/%s-%016llx.json", folder, kind,
                (unsigned long long)name_hash(directory));
    return file;
}

scast_status state_load(json_t **out, const char *path, scast_error *err)
{
    json_error_t why;
    *out = json_load_file(path, 0, &why);
    if (!*out && access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return SCAST_OK;
    if (!*out) /* another command may have made it just now */
        *out = json_load_file(path, 0, &why);
    if (!*out)
        return FAIL(err, SCAST_EINPUT, "the saved layouts in %s cannot be read (%s)",
                    shown(path).text, shown(why.text).text);
    if (json_integer_value(json_object_get(*out, "version")) <= STATE_VERSION)
        return SCAST_OK;
    json_decref(*out);
    *out = NULL;
    return FAIL(err, SCAST_EVERSION, "%s is from a newer release", shown(path).text);
}

json_t *state_record(const char *directory, const char *type)
{
    json_t *record = json_pack("{s:i, s:s, s:s}", "version", STATE_VERSION, "directory", directory,
                               "type", type);
    json_t *anchor = anchor_json(directory); /* without one, the record is never pruned */
    record = json_with_identity(record, directory);
    return anchor ? json_with(record, "anchor", anchor) : record;
}

scast_status state_save(const char *path, const json_t *record, scast_error *err)
{
    char *text = record ? json_dumps(record, JSON_INDENT(1) | JSON_PRESERVE_ORDER) : NULL;
    scast_status status =
        text ? file_replace(path, text, strlen(text), err)
             : FAIL(err, SCAST_ENOMEM, "out of memory, or the site's hints are not UTF-8");
    free(text);
    return status;
}

scast_status state_lock(struct state_lock *out, const char *folder, const char *directory,
                        scast_error *err)
{
    TRY(state_folder_make(folder, err));
    out->name = phrase_of("layout-%016llx.lock", (unsigned long long)name_hash(directory));
    out->self = holder_self(folder, 0);
    out->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int failure =
        out->folder < 0 ? errno : lock_take(out->folder, out->name.text, &out->self, NULL);
    out->is_taken = !failure;
    if (failure && out->folder >= 0)
        close(out->folder);
    if (failure == EBUSY)
        return FAIL(err, SCAST_EIO, "another apply or undo is at work on %s",
                    shown(directory).text);
    return failure ? FAIL_ERRNO(err, failure, "cannot write in %s", shown(folder).text) : SCAST_OK;
}

void state_unlock(struct state_lock *lock)
{
    if (!lock->is_taken)
        return;
    lock_release(lock->folder, lock->name.text, &lock->self);
    close(lock->folder);
    lock->is_taken = false;
}
