/* Finds stripecast.conf and the section of it that applies, and says how far it is trusted. */
#pragma once

#include "fs/filesystem.h"
#include "site/config.h"

/* What a user's flags name. Each overrules the environment, which overrules stripecast.conf. Starts
 * as {0}. */
struct site_request {
    const char *config, *filesystem, *model, *service, *monitor_state;
    struct fs_choice fs;
    size_t targets; /* of the file system or the pool; 0 if not given */
};

struct site {
    const struct site_request *request;
    char config[PATH_MAX];       /* "" if there is none */
    struct site_section section; /* all zeros if none applies */
};

/* The value of an environment variable, or NULL if it is not set or empty. */
const char *environment(const char *name);

/* The same for a whole number from 1 on; else 0. */
size_t environment_count(const char *name);

/* Where the configuration is. False if there is none. */
bool site_locate_config(char path[PATH_MAX], const struct site_request *request);

/* The model that -m or $STRIPECAST_MODEL names, or NULL. */
const char *site_named_model(const struct site_request *request);

/* Takes the section that the request names, else the one whose path holds `directory` (which may be
 * NULL), else the only one. It is no failure if none applies. */
scast_status site_open(struct site *out, const struct site_request *request, const char *directory,
                       scast_error *err);

/* The section for runs that record `filesystem`, which may be "". */
scast_status site_open_for_runs(struct site *out, const struct site_request *request,
                                const char *filesystem, scast_error *err);

/* Refuses a section that names a command or a service, if the file was only found and belongs to
 * another user. Call it before either is used. */
scast_status site_check_trust(const struct site *site, scast_error *err);

/* The same test, for a file that `does` something else that needs trust, such as "names sources".
 */
scast_status site_check_owner(const struct site *site, const char *does, scast_error *err);

/* The collector's folder: the request's, else $STRIPECAST_MONITOR_STATE, else the section's; or "".
 */
const char *site_monitor_state(const struct site *site);

/* How to reach the file system. The strings are borrowed from the site. */
struct fs_choice site_fs_choice(const struct site *site);

/* The service's address, or "". */
struct phrase site_service(const struct site *site);

/* The file of the site's own ROMIO hints, which need not exist. */
const char *site_romio_hints(const struct site *site);
