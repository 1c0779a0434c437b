#include "site/monitor_settings.h"

#include <string.h>

#include "base/clock.h"
#include "base/units.h"
#include "site/paths.h"

enum value_kind { VALUE_TEXT, VALUE_PATH, VALUE_URL, VALUE_TIME };

#define AT(field) offsetof(struct monitor_settings, field)

/* The sources come first, in the order of their kinds. */
static const struct monitor_key {
    const char *name;
    enum value_kind kind;
    size_t offset;
} KEYS[] = {
    {"monitor_file", VALUE_PATH, AT(sources)},
    {"monitor_command", VALUE_TEXT, AT(sources)},
    {"monitor_prometheus", VALUE_URL, AT(sources)},
    {"monitor_ldms", VALUE_PATH, AT(sources)},
    {"monitor_logs", VALUE_PATH, AT(sources)},
    {"monitor_sacct", VALUE_PATH, AT(sacct)},
    {"monitor_sacct_command", VALUE_TEXT, AT(sacct_command)},
    {"monitor_interval", VALUE_TIME, AT(interval)},
    {"monitor_timeout", VALUE_TIME, AT(timeout)},
    {"keep_jobs", VALUE_TIME, AT(keep_jobs)},
    {"keep_load", VALUE_TIME, AT(keep_load)},
    {"lustre_name", VALUE_TEXT, AT(lustre_name)},
    {"jobid_name", VALUE_TEXT, AT(jobid_name)},
    {"prometheus_ca", VALUE_PATH, AT(ca_file)},
    {"prometheus_token", VALUE_PATH, AT(token_file)},
    {"prometheus_login", VALUE_PATH, AT(login_file)},
    {"prometheus_labels", VALUE_TEXT, AT(labels)},
};

const char *source_kind_name(enum source_kind kind)
{
    return KEYS[kind].name + strlen("monitor_");
}

static const struct monitor_key *find_key(const char *name)
{
    for (const struct monitor_key *key = KEYS; key < KEYS + COUNT_OF(KEYS); key++)
        if (strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

bool is_monitor_key(const char *key)
{
    return find_key(key) != NULL;
}

bool is_source_key(const char *key)
{
    return is_monitor_key(key) && find_key(key)->offset == AT(sources);
}

void monitor_keys_list(char *list, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        text_list(list, size, KEYS[i].name);
}

static scast_status set_time(double *seconds, const char *value, scast_error *err)
{
    /* Without its unit, 400 would keep jobs for seven minutes and not for a year. */
    bool has_unit = !quantity_parse(seconds, QUANTITY_NONE, value);
    return has_unit && quantity_parse(seconds, QUANTITY_TIME, value) && *seconds >= 0.01 &&
                   *seconds < 1e11
               ? SCAST_OK
               : FAIL(err, SCAST_EINPUT, "it is a time with its unit, such as 30s, 5min or 400d");
}

/* An error never shows the address, which may hold a password. */
static scast_status check_url(const char *url, scast_error *err)
{
    if (strncmp(url, "http://", strlen("http://")) != 0 &&
        strncmp(url, "https://", strlen("https://")) != 0)
        return FAIL(err, SCAST_EINPUT, "it must begin with http:// or https://");
    if (strpbrk(url, "@?#"))
        return FAIL(err, SCAST_EINPUT,
                    "give only the server and its path; a password or a token goes in a file, "
                    "which prometheus_login or prometheus_token names");
    return SCAST_OK;
}

static scast_status set_text(char text[SETTING_SIZE], enum value_kind kind, const char *config_path,
                             const char *value, scast_error *err)
{
    /* A flag's value has been through the shell, and is taken as it is. */
    if (kind == VALUE_PATH && *config_path)
        return config_path_parse(text, SETTING_SIZE, config_path, value, err);
    if (!*value)
        return FAIL(err, SCAST_EINPUT, "it is empty");
    if (kind == VALUE_URL)
        TRY(check_url(value, err));
    return text_copy(text, SETTING_SIZE, value)
               ? SCAST_OK
               : FAIL(err, SCAST_ELIMIT, "longer than the limit of %d bytes", SETTING_SIZE - 1);
}

static scast_status add_source(struct monitor_settings *settings, const struct monitor_key *key,
                               const char *config_path, const char *value, scast_error *err)
{
    if (settings->source_count == MAX_SOURCES)
        return FAIL(err, SCAST_ELIMIT, "the limit is %d sources", MAX_SOURCES);
    struct source_setting *added = &settings->sources[settings->source_count];
    *added = (struct source_setting){.kind = (enum source_kind)(key - KEYS)};
    TRY(set_text(added->text, key->kind, config_path, value, err));
    for (const struct source_setting *other = settings->sources; other < added; other++)
        if (other->kind == added->kind && strcmp(other->text, added->text) == 0)
            return FAIL(err, SCAST_EINPUT, "this source is named twice");
    settings->source_count++;
    return SCAST_OK;
}

scast_status monitor_settings_set(struct monitor_settings *settings, const char *config_path,
                                  const char *key, const char *value, scast_error *err)
{
    const struct monitor_key *found = find_key(key);
    if (!found)
        return FAIL(err, SCAST_EINPUT, "unknown key");
    void *field = (char *)settings + found->offset;
    if (found->offset == AT(sacct) && !*config_path && *settings->sacct)
        return FAIL(err, SCAST_EINPUT, "it is given twice, and only one can be read");
    return found->offset == AT(sources) ? add_source(settings, found, config_path, value, err)
           : found->kind == VALUE_TIME  ? set_time(field, value, err)
                                        : set_text(field, found->kind, config_path, value, err);
}

void monitor_settings_overrule(struct monitor_settings *settings,
                               const struct monitor_settings *given)
{
    if (given->source_count > 0) {
        settings->source_count = given->source_count;
        memcpy(settings->sources, given->sources, sizeof given->sources);
    }
    for (const struct monitor_key *key = KEYS; key < KEYS + COUNT_OF(KEYS); key++) {
        const void *value = (const char *)given + key->offset;
        bool is_time = key->kind == VALUE_TIME;
        if (key->offset != AT(sources) &&
            (is_time ? *(const double *)value > 0 : *(const char *)value != '\0'))
            memcpy((char *)settings + key->offset, value, is_time ? sizeof(double) : SETTING_SIZE);
    }
}
