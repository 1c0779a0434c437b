/* Tells a directory from a later one of the same name, in the records that are saved about it.
 *
 * Lustre, BeeGFS and CephFS derive the inode number from an id that they do not use again. Local
 * file systems reuse it at once, but tell the time of birth. A file handle would not do: BeeGFS's
 * changes when the directory is moved, and one of FUSE with each mount. */
#pragma once

#include <jansson.h>

#include "base/text.h"

/* As text, since JSON's integers have a sign. `birth` is "" where the file system tells none. */
struct identity {
    char inode[24], birth[24];
};

/* The inode is "0" if there is no such directory. */
struct identity identity_of(const char *directory);

/* Adds "inode" and "birth" to the record, as json_with does. */
json_t *json_with_identity(json_t *record, const char *directory);

/* The birth counts only if both tell it, which not every client of a file system does. */
bool record_is_of(const json_t *record, const char *directory);

/* A record that tells no birth cannot be of a directory that was born after its file was written.
 * It then gets that time as its birth, so that record_is_of tells them apart. False if memory ran
 * out. */
bool record_infer_birth(json_t *record, const char *file, const char *directory);

/* The path and identity of the highest directory above this one, short of the mount's root unless
 * there is no other. Where that is found again, the same file system is mounted. NULL on failure.
 */
json_t *anchor_json(const char *directory);
