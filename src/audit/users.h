/* The names of users. */
#pragma once

#include "base/keyset.h"
#include "base/text.h"

/* "" if it is not known. */
struct user_name {
    char text[64];
};

/* From this machine's user database, which may have to ask a server. */
bool account_uid(int64_t *out, const char *name);

/* Darshan names a log USER_PROGRAM_idJOB..., and both names may have underscores in them. So this
 * needs the job's command line and ID, and gives "" for a log that was renamed. */
struct user_name user_in_log_name(const char *path, const char *command, int64_t job);

/* A name for each uid. Starts as USER_NAMES_INIT. */
struct user_names {
    struct keyset uids;
    struct user_entry {
        struct user_name offered, account;
        bool is_looked_up;
    } * entries;
    size_t capacity;
};

#define USER_NAMES_INIT                                                                            \
    {                                                                                              \
        .uids.key_size = sizeof(int64_t)                                                           \
    }

void users_free(struct user_names *users);

/* The user's name in the database, which is asked once for each. False if memory runs out. */
bool users_account(struct user_name *out, struct user_names *users, int64_t uid);

/* Of several names for a user the first in the alphabet is kept, so that order plays no part. */
bool users_offer(struct user_names *users, int64_t uid, const char *name);

/* The name that was offered, or else that in the database. False if memory runs out. */
bool users_name(struct user_name *out, struct user_names *users, int64_t uid);
