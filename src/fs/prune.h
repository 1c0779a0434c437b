/* Removes from the user's state folder the files of directories that have long been missing.
 * Their layouts go to the archive. */
#pragma once

/* Looks at a few of the files, which is more than a command adds. It touches no file system but
 * that of `directory`, as another may hang. Call it with no state_lock taken. What fails is left
 * for the next time. */
void state_prune(const char *folder, const char *directory);
