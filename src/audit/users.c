#include "audit/users.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

enum { PASSWD_ENTRY_SIZE = 16 << 10 };

/* A name that is too long is left out, since a part of it could be another user's. */
static struct user_name name_of(const char *text)
{
    struct user_name name = {""};
    text_copy(name.text, sizeof name.text, shown(text).text);
    return name;
}

static struct user_name account_name(int64_t uid)
{
    char strings[PASSWD_ENTRY_SIZE];
    struct passwd entry;
    struct passwd *found = NULL;
    bool is_known = uid >= 0 && uid < UINT32_MAX &&
                    getpwuid_r((uid_t)uid, &entry, strings, sizeof strings, &found) == 0 && found;
    return name_of(is_known ? found->pw_name : "");
}

bool account_uid(int64_t *out, const char *name)
{
    char strings[PASSWD_ENTRY_SIZE];
    struct passwd entry;
    struct passwd *found = NULL;
    if (getpwnam_r(name, &entry, strings, sizeof strings, &found) != 0 || !found)
        return false;
    *out = found->pw_uid;
    return true;
}

struct user_name user_in_log_name(const char *path, const char *command, int64_t job)
{
    const char *name = file_base_name(path);
    struct phrase mark = phrase_of("_id%lld", (long long)job);
    const char *end = strstr(name, mark.text);
    if (!end || is_digit(end[strlen(mark.text)]))
        return name_of("");
    const char *command_end = command + strcspn(command, " ");
    const char *slash = memrchr(command, '/', (size_t)(command_end - command));
    const char *program = slash ? slash + 1 : command;
    size_t length = (size_t)(command_end - program);
    const char *cut = memrchr(name, '_', (size_t)(end - name));
    if ((size_t)(end - name) > length && *(end - length - 1) == '_' &&
        memcmp(end - length, program, length) == 0)
        cut = end - length - 1;
    else if (!cut || cut != strchr(name, '_'))
        return name_of("");
    struct phrase user = phrase_of("%.*s", (int)(cut - name), name);
    /* Darshan puts the uid there if it finds no name. */
    return name_of(user.text[strspn(user.text, "0123456789")] ? user.text : "");
}

void users_free(struct user_names *users)
{
    keyset_free(&users->uids);
    free(users->entries);
    *users = (struct user_names)USER_NAMES_INIT;
}

static struct user_entry *entry_of(struct user_names *users, int64_t uid)
{
    size_t count = users->uids.count;
    uint32_t number;
    if (!array_reserve(&users->entries, &users->capacity, count + 1, sizeof *users->entries) ||
        !keyset_add(&users->uids, &uid, &number))
        return NULL;
    if (number == count)
        users->entries[number] = (struct user_entry){.is_looked_up = false};
    return &users->entries[number];
}

bool users_account(struct user_name *out, struct user_names *users, int64_t uid)
{
    struct user_entry *entry = entry_of(users, uid);
    if (!entry)
        return false;
    if (!entry->is_looked_up)
        entry->account = account_name(uid);
    entry->is_looked_up = true;
    *out = entry->account;
    return true;
}

bool users_offer(struct user_names *users, int64_t uid, const char *name)
{
    struct user_entry *entry = entry_of(users, uid);
    if (entry && *name && (!*entry->offered.text || strcmp(name, entry->offered.text) < 0))
        entry->offered = name_of(name);
    return entry != NULL;
}

bool users_name(struct user_name *out, struct user_names *users, int64_t uid)
{
    const struct user_entry *entry = entry_of(users, uid);
    if (!entry)
        return false;
    *out = entry->offered;
    return *out->text || users_account(out, users, uid);
}
