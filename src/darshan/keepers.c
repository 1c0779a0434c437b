#include "darshan/keepers.h"

#include <fcntl.h>
#include <sys/stat.h>

bool is_log_keeper(const struct log_keepers *keepers, uid_t user)
{
    for (size_t i = 0; i < keepers->count; i++)
        if (keepers->users[i] == user)
            return true;
    return false;
}

int open_log_file(const char *path, const struct log_keepers *keepers)
{
    if (!keepers)
        return open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    bool follows =
        lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode) && is_log_keeper(keepers, facts.st_uid);
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | (follows ? 0 : O_NOFOLLOW));
}
