/* Changes a directory's layout so that it can be changed back. */
#ifndef FS_APPLY_H
#define FS_APPLY_H

#include "fs/history.h"

/* A directory, with all that is known of it. Starts as {0}; place_close frees it. */
struct place {
    struct filesystem fs;
    char directory[PATH_MAX];
    struct found_layout now;
    struct history history;
};

/* `saved_in` is the folder of histories. Where `choice` is open, the directory's history decides.
 */
scast_status place_open(struct place *out, const char *path, struct fs_choice choice,
                        const char *saved_in, bool is_dry, scast_error *err);
void place_close(struct place *place);

struct layout_change {
    bool is_changed; /* false if the directory had the layout already */
    struct found_layout before, after;
    bool has_hints;
    size_t undos_left;
    bool is_in_doubt; /* after a failure: the layout may be the new one */
};

/* The former layout is on disk before anything changes, and comes back if the new one does not
 * hold. A stripe size of 0 keeps the present one. */
scast_status apply_layout(struct layout_change *out, struct place *place, struct striping striping,
                          const struct hint_files *hints, bool is_forced, const struct notes *notes,
                          scast_error *err);

/* The same for a place that was opened dry. Of many jobs that want one layout, the first sets it
 * and the others need no lock. */
scast_status apply_among_siblings(struct layout_change *out, struct place *place,
                                  const char *saved_in, struct striping striping,
                                  const struct hint_files *hints, bool is_forced,
                                  const struct notes *notes, scast_error *err);

/* Refuses what both would refuse, whatever the layout. */
scast_status check_replaceable(const struct place *place, bool is_forced, scast_error *err);

/* Takes back the last change. */
scast_status undo_layout(struct layout_change *out, struct place *place, bool is_forced,
                         const struct notes *notes, scast_error *err);

#endif
