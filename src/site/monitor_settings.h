/* What the collector reads and keeps: its part of a section of stripecast.conf. */
#pragma once

#include "base/text.h"

enum { MAX_SOURCES = 32, SETTING_SIZE = 512 };

enum source_kind { SOURCE_FILE, SOURCE_COMMAND, SOURCE_PROMETHEUS, SOURCE_LDMS, SOURCE_LOGS };

/* Starts as {0}, in which nothing is given. Paths are relative to the working directory. */
struct monitor_settings {
    size_t source_count;
    struct source_setting {
        enum source_kind kind;
        char text[SETTING_SIZE]; /* a path, a command or a URL */
    } sources[MAX_SOURCES];
    double interval, timeout, keep_jobs, keep_load; /* in seconds */
    char sacct[SETTING_SIZE], sacct_command[SETTING_SIZE];
    char lustre_name[SETTING_SIZE], jobid_name[SETTING_SIZE];
    char ca_file[SETTING_SIZE], token_file[SETTING_SIZE], login_file[SETTING_SIZE];
    char labels[SETTING_SIZE];
};

bool is_monitor_key(const char *key);
bool is_source_key(const char *key);

/* Appends all of them to a list with commas. */
void monitor_keys_list(char *list, size_t size);

/* A relative path starts at the folder of `config_path`, which is "" for a flag. */
scast_status monitor_settings_set(struct monitor_settings *settings, const char *config_path,
                                  const char *key, const char *value, scast_error *err);

/* Takes all that `given` has. Its sources, if it has any, replace the others. */
void monitor_settings_overrule(struct monitor_settings *settings,
                               const struct monitor_settings *given);

/* "file", "command", "prometheus", "ldms" or "logs". */
const char *source_kind_name(enum source_kind kind);
