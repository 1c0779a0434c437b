/* From advice to a layout that may be set in one directory. */
#ifndef ADVISE_PRESCRIPTION_H
#define ADVISE_PRESCRIPTION_H

#include "advise/log_advice.h"
#include "base/notes.h"
#include "fs/driver.h"
#include "site/config.h"

/* What runs in this directory are recorded under. A site's section, or `name`, names the file
 * system; else it names itself. */
void platform_of_place(struct platform *out, const struct filesystem *fs, const char *pool,
                       const struct site_section *site, const char *name, bool is_placed);

/* Refuses a model's setting of other resources, and unless forced one that was measured elsewhere
 * or otherwise.
 */
scast_status check_model_fits(const struct platform *platform, const struct platform *here,
                              const struct filesystem *fs, const struct site_section *site,
                              bool is_forced, const struct notes *notes, scast_error *err);

/* Refuses a count that the site's policy does not allow for the pattern's files. */
scast_status check_policy(uint32_t count, const struct pattern *pattern,
                          const struct site_section *site, const struct notes *notes,
                          scast_error *err);

struct prescription {
    struct striping striping;
    struct pattern pattern;
    const struct advice *advice; /* NULL if no model chose the layout */
    const struct schema *schema; /* of the pattern */
    double io_share;             /* of the job's time, if a log shows it; else 0 */
};

/* Advice within the policy. Unless forced it refuses advice outside what was measured. */
scast_status prescribe(struct prescription *out, struct arena *arena, const struct model *model,
                       struct question question, const struct site_section *site, bool is_forced,
                       const struct notes *notes, scast_error *err);

/* The pattern of a job's main output, for another's model to judge. No layout is chosen. */
scast_status describe_main_output(struct prescription *out, const struct log_advice *advice,
                                  const struct schema *schema, const char *directory,
                                  scast_error *err);

/* As `prescribe`, for a job's main output. It follows the verdict that `advise` gives. */
scast_status prescribe_for_log(struct prescription *out, struct arena *arena,
                               const struct log_advice *advice, const char *directory,
                               bool is_forced, const struct notes *notes, scast_error *err);

#endif
