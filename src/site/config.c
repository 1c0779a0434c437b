#include "site/config.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/ini.h"
#include "base/units.h"
#include "fs/commands.h"
#include "fs/filesystem.h"
#include "site/paths.h"

struct config {
    const char *path;
    size_t count;
    struct site_section sections[MAX_SECTIONS];
    char excluded[EXCLUDED_SIZE]; /* by all of them */
};

/* The size may stand before or after the layout. */
static scast_status set_default(struct site_section *section, const char *key, const char *value,
                                scast_error *err)
{
    struct layout *layout = &section->default_layout;
    struct layout earlier = *layout;
    scast_status status = strcmp(key, "default_stripe_size") == 0
                              ? size_parse(&section->default_stripe_size, value, err)
                              : layout_parse(layout, value, err);
    for (struct component *c = layout->components; c < layout->components + layout->count; c++)
        if (!c->striping.stripe_size)
            c->striping.stripe_size = section->default_stripe_size;
    if (status != SCAST_OK)
        return SCAST_EINPUT;
    char texts[2][LAYOUT_TEXT_SIZE];
    layout_text(texts[0], earlier.count ? &earlier : layout);
    layout_text(texts[1], layout);
    return strcmp(key, "default_stripe_size") == 0 || strcmp(texts[0], texts[1]) == 0
               ? SCAST_OK
               : FAIL(err, SCAST_EINPUT, "give default_layout or default_count, not both");
}

static scast_status refuse_key(scast_error *err)
{
    char keys[1024] = "model, path, type, command, filesystem, pool, mechanism, target_count, "
                      "default_layout, default_count, default_stripe_size, max_count, "
                      "max_bytes_per_target, romio_hints, mode, exclude, service, munge_socket, "
                      "targets, down, full, max_leases_per_user, lease_time, io_share";
    monitor_keys_list(keys, sizeof keys);
    return FAIL(err, SCAST_EINPUT, "unknown key; the keys are %s and monitor_state", keys);
}

static scast_status set_limit(struct site_section *section, const char *key, const char *value,
                              scast_error *err)
{
    double number;
    if (strcmp(key, "max_bytes_per_target") == 0)
        return size_parse(&section->max_bytes_per_target, value, err);
    if (!word_in(key, "max_count target_count"))
        return refuse_key(err);
    if (!whole_parse(&number, value, 1, *key == 'm' ? MAX_COUNT : MAX_TARGET_COUNT))
        return FAIL(err, SCAST_EINPUT, "'%s' is not a count", shown(value).text);
    *(*key == 'm' ? &section->max_count : &section->target_count) = (uint32_t)number;
    return SCAST_OK;
}

const char *mode_name(enum site_mode mode)
{
    static const char *const names[] = {"on", "shadow", "off"};
    return names[mode];
}

static scast_status set_job_key(struct site_section *section, const char *key, const char *value,
                                scast_error *err)
{
    if (word_in(key, "service munge_socket")) {
        *(*key == 's' ? &section->service : &section->munge_socket) = phrase_of("%s", value);
        return SCAST_OK;
    }
    for (section->mode = MODE_ON; section->mode <= MODE_OFF; section->mode++)
        if (text_same_but_for_case(value, mode_name(section->mode)))
            return SCAST_OK;
    return FAIL(err, SCAST_EINPUT, "use on, shadow or off");
}

static scast_status set_key(struct site_section *section, const char *config_path, const char *key,
                            const char *value, scast_error *err)
{
    if (word_in(key, "targets down full max_leases_per_user lease_time io_share"))
        return SCAST_OK; /* only the service reads these */
    if (word_in(key, "service munge_socket mode"))
        return set_job_key(section, key, value, err);
    if (word_in(key, "model romio_hints monitor_state")) {
        char *path = strcmp(key, "model") == 0 ? section->model
                     : *key == 'm'             ? section->monitor_state
                                               : section->romio_hints;
        return config_path_parse(path, PATH_MAX, config_path, value, err);
    }
    if (is_monitor_key(key))
        return monitor_settings_set(&section->monitor, config_path, key, value, err);
    if (strcmp(key, "path") == 0)
        return *value == '/' || *value == '~'
                   ? config_path_parse(section->path, PATH_MAX, "", value, err)
                   : FAIL(err, SCAST_EINPUT, "it must be an absolute path");
    if (strcmp(key, "command") == 0) {
        section->command = phrase_of("%s", value);
        return SCAST_OK;
    }
    if (strcmp(key, "type") == 0) {
        section->type = phrase_of("%s", value);
        section->fs_types = fs_types_named(value);
        return section->fs_types || fs_driver_named(value)
                   ? SCAST_OK
                   : FAIL(err, SCAST_EINPUT,
                          "use lustre, beegfs, beegfs7, beegfs8, cephfs or orangefs");
    }
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        if (strcmp(key, origin_name((enum origin_part)part)) == 0)
            return text_copy(section->origin[part], NAME_SIZE, shown(value).text)
                       ? SCAST_OK
                       : FAIL(err, SCAST_EINPUT, "the name is too long");
    if (word_in(key, "default_layout default_count default_stripe_size"))
        return set_default(section, key, value, err);
    return set_limit(section, key, value, err);
}

static scast_status take_entry(void *context, const char *name, const char *key, const char *value,
                               scast_error *err)
{
    struct config *config = context;
    if (!*name)
        return FAIL(err, SCAST_EINPUT, "it needs a [section] above it");
    size_t at = 0;
    while (at < config->count && strcmp(config->sections[at].name, name) != 0)
        at++;
    if (at == MAX_SECTIONS || !text_copy(config->sections[at].name, NAME_SIZE, name))
        return FAIL(err, SCAST_ELIMIT, "the limit is %d sections", MAX_SECTIONS);
    config->count = size_max(config->count, at + 1);
    return strcmp(key, "exclude") == 0
               ? exclusions_add(config->excluded, sizeof config->excluded, value, err)
               : set_key(&config->sections[at], config->path, key, value, err);
}

static bool key_repeats(const char *key)
{
    return word_in(key, "exclude targets down full") || is_source_key(key);
}

/* An excluded directory stays so whichever section a job chooses, or falls into. */
static scast_status read_config(struct config *config, const char *path, scast_error *err)
{
    config->path = path;
    TRY(ini_read_file(path, take_entry, key_repeats, config, err));
    for (size_t i = 0; i < config->count; i++)
        (void)text_copy(config->sections[i].excluded, EXCLUDED_SIZE, config->excluded);
    return SCAST_OK;
}

/* The length of the path if it holds the directory, else 0. */
static size_t holds(const char *path, const char *directory)
{
    char resolved[PATH_MAX];
    return path_prefix_length(realpath(path, resolved) ? resolved : path, directory);
}

scast_status site_allows_jobs(const struct site_section *section, const char *directory,
                              scast_error *err)
{
    if (section->mode == MODE_OFF)
        return FAIL(err, SCAST_EINPUT, "the site has switched [%s] off", shown(section->name).text);
    char pattern[PATH_MAX];
    return directory && exclusions_hold(pattern, section->excluded, directory)
               ? FAIL(err, SCAST_EINPUT, "the site excludes %s", shown(pattern).text)
               : SCAST_OK;
}

static scast_status choose(struct site_section *out, const struct config *config, const char *name,
                           const char *directory, bool needs_model, scast_error *err)
{
    char resolved[PATH_MAX];
    if (directory && realpath(directory, resolved))
        directory = resolved;
    const struct site_section *found = NULL;
    size_t longest = 0;
    char names[512] = "";
    for (const struct site_section *s = config->sections; s < config->sections + config->count;
         s++) {
        text_list(names, sizeof names, shown(s->name).text);
        size_t length = !name && directory ? holds(s->path, directory) : 0;
        bool is_only = config->count == 1 && !(directory && s->path[0]);
        if (name ? strcmp(s->name, name) == 0 : length > longest || is_only) {
            found = s;
            longest = length;
        }
    }
    if (!found && !needs_model) {
        (void)text_copy(out->excluded, EXCLUDED_SIZE, config->excluded);
        return SCAST_OK;
    }
    if (!found && name)
        return FAIL(err, SCAST_EINPUT, "no section [%s]; it has: %s", shown(name).text, names);
    if (!found && directory)
        return FAIL(err, SCAST_EINPUT, "no section's path holds %s; it has: %s",
                    shown(directory).text, names);
    if (!found)
        return FAIL(err, SCAST_EINPUT, "choose a section with --filesystem or --dir; it has: %s",
                    config->count ? names : "none");
    if (directory && found->path[0] && !holds(found->path, directory))
        return FAIL(err, SCAST_EINPUT, "%s is not under %s, the path of [%s]",
                    shown(directory).text, shown(found->path).text, shown(found->name).text);
    if (needs_model && !found->model[0])
        return FAIL(err, SCAST_EINPUT, "section [%s] names no model", shown(found->name).text);
    *out = *found;
    return SCAST_OK;
}

scast_status site_find(struct site_section *out, const char *config_path, const char *name,
                       const char *directory, bool needs_model, scast_error *err)
{
    struct config *config = calloc(1, sizeof *config);
    TRY_MEMORY(config, err);
    scast_status status = read_config(config, config_path, err);
    if (status == SCAST_OK)
        status = choose(out, config, name, directory, needs_model, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(config_path).text);
    free(config);
    return status;
}

scast_status site_list(struct site_section **out, size_t *count, struct arena *arena,
                       const char *config_path, scast_error *err)
{
    struct config *config = ARENA_NEW(arena, struct config, 1);
    TRY_MEMORY(config, err);
    scast_status status = read_config(config, config_path, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(config_path).text);
    *out = config->sections;
    *count = config->count;
    return status;
}

scast_status site_check_model(const struct site_section *section, const struct platform *platform,
                              scast_error *err)
{
    for (size_t part = 0; part < ORIGIN_PARTS; part++) {
        const char *wanted = section->origin[part];
        const char *recorded = platform->origin[part];
        if (part == ORIGIN_FILESYSTEM && !*wanted && *recorded)
            wanted = section->name;
        if (*wanted && !text_same_but_for_case(wanted, recorded))
            return FAIL(
                err, SCAST_EINPUT, "%s was measured on %s '%s', not on '%s'%s",
                shown(section->model).text, origin_name((enum origin_part)part),
                *recorded ? recorded : "(not recorded)", shown(wanted).text,
                wanted == section->name
                    ? "; if they are the same, name the section so, or give it the key 'filesystem'"
                    : "");
    }
    return SCAST_OK;
}
