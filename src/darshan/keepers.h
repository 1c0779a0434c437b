/* A log is written by its job, so it can name any user. Where all users write to one folder, only
 * the owner of a file tells whose log it is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { MAX_LOG_KEEPERS = 40 };

/* The accounts that may hold other users' logs, such as root and that of an archive. */
struct log_keepers {
    size_t count;
    uid_t users[MAX_LOG_KEEPERS];
};

bool is_log_keeper(const struct log_keepers *keepers, uid_t user);

/* As open(2), for reading. With `keepers` it follows only their links, and waits for no pipe. */
int open_log_file(const char *path, const struct log_keepers *keepers);
