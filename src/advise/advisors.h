/* The models that a log may be judged by. Its files can lie on several file systems, and each gets
 * its own model or none. */
#ifndef ADVISE_ADVISORS_H
#define ADVISE_ADVISORS_H

#include "model/question.h"
#include "site/config.h"

struct advisor {
    const struct model *model;
    struct site_section site; /* all zero unless stripecast.conf chose the model */
    char resolved_path[PATH_MAX];
    struct schema schema;     /* the model's, with every API of a log */
    struct question question; /* what holds for every group; known features override the log's */
};

/* Once made it is only read, so threads can share it. */
struct advisors {
    size_t count;
    struct advisor *list;
    unsigned fs_types;     /* that the user named; else 0 */
    const char *directory; /* to use instead of the log's; or NULL */
};

/* The question starts from question_for and the site's cap. */
scast_status advisor_init(struct advisor *out, const struct model *model,
                          const struct site_section *site, scast_error *err);

/* The one whose path holds the directory, or the only one if it has no path; else NULL. */
const struct advisor *advisor_for(const struct advisors *advisors, const char *directory);

#endif
