/* Keeps a second campaign out of the directory that one measures, as each would slow the other.
 *
 * Each puts a file with its holder's name in a hidden folder, and gives way if it finds another's
 * that lives. Unlike with fs/lock.h, a dead holder's file need not be removed, which only its owner
 * could do under a sticky bit. */
#pragma once

#include <pthread.h>

#include "fs/holder.h"

/* Starts as {0}. */
struct campaign_lock {
    char folder[PATH_MAX], file[PATH_MAX];
    bool is_taken, is_renewed;
    pthread_t renewer;
    int stop[2]; /* a pipe, whose end stops the renewer */
};

scast_status campaign_lock_take(struct campaign_lock *lock, const char *directory,
                                scast_error *err);
void campaign_lock_release(struct campaign_lock *lock);
