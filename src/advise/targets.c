#include "advise/targets.h"

#include <stdlib.h>

#include "advise/decide.h"
#include "fs/target_count.h"

/* Advice is wanted at a prompt, and can do without the number. */
static const double TOOL_SECONDS = 5;

bool directory_may_tell(const struct advisor *advisor, const struct filesystem *fs,
                        const struct component *component)
{
    bool is_confined =
        component->is_listed || component->is_buddy_mirrored ||
        (*component->pool &&
         !text_same_but_for_case(component->pool, advisor->site.origin[ORIGIN_POOL]));
    /* A stripe is a target of its own neither on CephFS nor under overstriping, so there the
     * measured counts hold. */
    if (!advisor_is_rule(advisor) && (fs->driver == &CEPHFS_DRIVER || component->overstripes ||
                                      advisor->model->platform.resource != RESOURCE_TARGETS))
        return false;
    return advisor->targets_from == TARGETS_UNKNOWN ||
           (advisor->targets_from == TARGETS_FROM_CONFIG && is_confined);
}

struct look {
    struct filesystem fs;
    char path[PATH_MAX];
    struct found_layout found;
};

static scast_status count_at(uint32_t *out, struct look *look, const struct advisor *advisor,
                             const struct site *site, const char *directory, scast_error *err)
{
    struct fs_choice choice = site_fs_choice(site);
    choice.seconds = TOOL_SECONDS;
    TRY(site_check_trust(site, err));
    TRY(fs_open(&look->fs, look->path, directory, choice, err));
    look->fs.is_dry = true;
    TRY(fs_read(&look->found, &look->fs, look->path, true, err));
    const struct layout *layout = &look->found.granted;
    const struct component *bulk =
        &layout->components[bulk_component(layout, job_file_size(&advisor->question.pattern))];
    return directory_may_tell(advisor, &look->fs, bulk)
               ? fs_count_targets(out, &look->fs, look->path, bulk, TOOL_SECONDS, false, err)
               : SCAST_OK;
}

scast_status advisor_look_at_directory(struct advisor *advisor, struct arena *arena,
                                       const struct site *site, const char *directory,
                                       scast_error *err)
{
    if (!directory && !advisor->model && *site->section.path)
        directory = site->section.path;
    if (!directory || advisor->targets_from == TARGETS_FROM_FLAG)
        return SCAST_OK;
    struct look *look = calloc(1, sizeof *look);
    TRY_MEMORY(look, err);
    uint32_t targets = 0;
    scast_status status = count_at(&targets, look, advisor, site, directory, err);
    fs_forget(&look->fs);
    free(look);
    if (status == SCAST_OK && targets)
        return advisor_set_targets(advisor, arena, targets, TARGETS_FROM_DIRECTORY, err);
    return status == SCAST_ENOMEM ? status : SCAST_OK;
}

/* Targets are numbered from 0, with few gaps. A pool's may have any numbers. */
uint32_t targets_in_log(const struct job_profile *profile, const char *pool)
{
    const struct darshan_log *log = profile->log;
    size_t most = size_max(log->targets_used, *pool ? 0 : log->targets_numbered);
    return (uint32_t)size_min(most, MAX_TARGET_COUNT);
}

const char *targets_source_key(enum targets_source source)
{
    static const char *const keys[] = {NULL, "flag", "config", "directory", "log"};
    return keys[source];
}
