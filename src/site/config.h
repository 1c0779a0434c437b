/* stripecast.conf: a section for each file system or pool. stripecast.conf(5) describes it. */
#pragma once

#include <limits.h>

#include "base/memory.h"
#include "data/measurement.h"
#include "site/monitor_settings.h"

enum { MAX_SECTIONS = 64, MAX_TARGET_COUNT = EVERY_TARGET - 1, EXCLUDED_SIZE = 16384 };

/* Of `run` and the service. In shadow mode they decide, and set nothing. */
enum site_mode { MODE_ON, MODE_SHADOW, MODE_OFF };

struct site_section {
    char name[NAME_SIZE];
    char path[PATH_MAX];                  /* where it is mounted; "" if not given */
    char model[PATH_MAX];                 /* relative to the working directory */
    char origin[ORIGIN_PARTS][NAME_SIZE]; /* what the model must record; "" for anything */
    struct phrase type, command;          /* "" if not given */
    unsigned fs_types;                    /* of the type; 0 if none has a command to print */
    char romio_hints[PATH_MAX];           /* the site's hint file; "" if not given */
    struct layout default_layout;         /* of no components if not given */
    uint64_t default_stripe_size;         /* as given, for the components that name none */
    uint32_t target_count;                /* 0 if not given */
    uint32_t max_count;                   /* 0 for no cap */
    uint64_t max_bytes_per_target;        /* of one file; 0 for no cap */

    struct phrase service, munge_socket; /* "" if not given */
    enum site_mode mode;
    char excluded[EXCLUDED_SIZE]; /* by any section: patterns, each with a newline after it */

    char monitor_state[PATH_MAX]; /* the collector's folder; "" if not given */
    struct monitor_settings monitor;
};

const char *mode_name(enum site_mode mode);

/* Refuses if the mode is off, or `directory` is excluded. That may be NULL. Links count only after
 * exclusions_follow_links. */
scast_status site_allows_jobs(const struct site_section *section, const char *directory,
                              scast_error *err);

/* The section called `name`; without a name, the one whose path holds `directory`; without that
 * either, the only one. It never falls back on another. `name` and `directory` may be NULL. Unless
 * it `needs_model`, it sets only `excluded` if there is no such section. */
scast_status site_find(struct site_section *out, const char *config_path, const char *name,
                       const char *directory, bool needs_model, scast_error *err);

/* Every section. They live in `arena`. */
scast_status site_list(struct site_section **out, size_t *count, struct arena *arena,
                       const char *config_path, scast_error *err);

/* Refuses a model that was measured on something other than the section describes. */
scast_status site_check_model(const struct site_section *section, const struct platform *platform,
                              scast_error *err);
