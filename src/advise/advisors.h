/* Loads the models that jobs are judged by, each with its section of stripecast.conf. A log's files
 * can lie on several file systems, and each gets its own model or the rule. */
#pragma once

#include "advise/job.h"
#include "site/site.h"

#define WAYS_TO_TARGETS "give --targets N, or target_count in stripecast.conf"

/* Who says how many targets there are. A log shows only the least that there can be. */
enum targets_source {
    TARGETS_UNKNOWN,
    TARGETS_FROM_FLAG,
    TARGETS_FROM_CONFIG,
    TARGETS_FROM_DIRECTORY,
    TARGETS_FROM_LOG
};

struct advisor {
    const struct model *model; /* NULL for the rule, until the number of targets is known */
    enum targets_source targets_from;
    struct site_section site;     /* all zeros if no section applies */
    bool is_sites_model;          /* the section names it, and so says what it is of */
    char resolved_path[PATH_MAX]; /* the section's, without links */
    const struct job_description *job;
    struct schema schema;            /* the model's, with every API of a log */
    struct question question;        /* the job's; its known features overrule a log's */
    const struct present_load *load; /* on its file system, if the caller has asked; or NULL */
};

/* Starts as {0}, and advisors_free frees it in any case. Once loaded it is only read, so threads
 * can share it. */
struct advisors {
    size_t count;
    struct advisor *list;
    unsigned fs_types;               /* that the user named; else 0 */
    const char *directory;           /* to use instead of a log's; or NULL */
    const struct advisor *elsewhere; /* the rule, for files under no section's path; or NULL */
    struct arena models;
};

/* One for a model that the caller owns, or for the rule if that is NULL, and a job of which nothing
 * is said. */
scast_status advisor_init(struct advisor *out, const struct model *model,
                          const struct site_section *section, scast_error *err);

/* Lets its advice go up to that many targets. An advisor without a model gets the rule for them,
 * which lives in `arena`. */
scast_status advisor_set_targets(struct advisor *advisor, struct arena *arena, uint32_t targets,
                                 enum targets_source source, scast_error *err);

static inline bool advisor_is_rule(const struct advisor *advisor)
{
    return !advisor->model || model_is_rule(advisor->model);
}

enum advisors_wanted {
    ONE_MODEL,         /* the flags or the configuration must settle which */
    ANY_MODELS,        /* those of all sections, unless the flags choose one; there may be none */
    ONE_MODEL_OR_RULE, /* as these two, with the rule where no model is named */
    ANY_MODELS_OR_RULE,
};

/* `directory` and `job` may be NULL. With a named model, stripecast.conf is read only if the
 * directory or the request points to a section. */
scast_status advisors_load(struct advisors *out, const struct site_request *request,
                           const char *directory, const struct job_description *job,
                           enum advisors_wanted wanted, scast_error *err);

/* The one model for a site that is open. */
scast_status advisors_load_at(struct advisors *out, const struct site *site, const char *directory,
                              const struct job_description *job, scast_error *err);

/* The same, or the rule if none is named for the directory. */
scast_status advisors_load_or_rule(struct advisors *out, const struct site *site,
                                   const char *directory, const struct job_description *job,
                                   scast_error *err);
void advisors_free(struct advisors *advisors);

/* The one whose path holds the directory, or the only one if it has no path or the user named its
 * model; else `elsewhere`. */
const struct advisor *advisor_for(const struct advisors *advisors, const char *directory);

/* The layout that the job has now by the user's word, else by the site's default; or NULL. */
const struct layout *advisor_current(const struct advisor *advisor);

/* The advisor's question about a whole pattern, with that current layout to compare with. */
struct question advisor_question(const struct advisor *advisor, const struct pattern *pattern);

/* The file systems to show commands for. `type` is the one that the user named, or NULL. */
unsigned advisor_fs_types(const struct advisor *advisor, const char *type);

/* A hash of whatever changes the advice, so that audits made with other settings are not added. */
uint64_t advisors_digest(const struct advisors *advisors);
