/* The layout that a directory should get for a job, and whether it got it. */
#pragma once

#include "fs/filesystem.h"
#include "fs/guard.h"

/* What a job needs of a directory. The layout follows from this and from the one that it has. */
struct layout_request {
    struct striping striping;   /* for files of `file_size`, as layout_restripe takes them */
    double file_size;           /* NAN if not known */
    char pool[POOL_NAME_SIZE];  /* for the component that takes it; "" to keep its own */
    const struct layout *whole; /* instead, a layout that replaces the present one; or NULL */
};

struct layout layout_requested(const struct layout_request *request,
                               const struct found_layout *now);

/* Refuses a directory whose layout should not be changed, whatever the new one is. */
scast_status check_replaceable(const struct found_layout *now, const struct filesystem *fs,
                               const char *directory, struct guards *guards, scast_error *err);

/* Whether the components have the wanted ends, counts and sizes. */
bool has_striping(const struct found_layout *found, const struct layout *wanted,
                  const struct filesystem *fs);

/* And also the wanted pools and further settings. */
bool is_as_wanted(const struct found_layout *found, const struct layout *wanted,
                  const struct filesystem *fs);

/* What files would get if the directory had `wanted`, as a dry run shows it. */
struct layout layout_foreseen(const struct layout *wanted, const struct found_layout *now,
                              struct filesystem *fs, const char *directory);

/* After a change: reads the layout back, and sees what a new file gets. Fewer targets than were
 * asked for are no failure, but any other difference is. */
scast_status layout_check(struct found_layout *after, struct filesystem *fs, const char *directory,
                          const struct layout *wanted, const struct found_layout *former,
                          scast_error *err);
