#include "fs/target_count.h"

#include <stdlib.h>

#include "base/clock.h"
#include "fs/state.h"

static const double RECENT_SECONDS = 3600;
static const double GRACE_SECONDS = 0.02; /* a listing has nothing to clean up */

/* A site's command tells no pool, and may answer for each directory differently. */
static struct state_file saved_file(const char *folder, const struct filesystem *fs,
                                    const char *directory, const struct component *component)
{
    char key[2 * PATH_MAX] = "";
    text_append(key, sizeof key, "%s\n%s\n%d\n%s", fs->name, component->pool,
                component->is_buddy_mirrored, fs->command ? directory : fs->root);
    return state_file(folder, "targets", key);
}

/* 0 if there is none, or it is damaged. */
static uint32_t load_count(double *age, const char *path)
{
    json_t *record;
    (void)state_load(&record, path, NULL);
    json_int_t count = json_integer_value(json_object_get(record, "targets"));
    *age = fabs(clock_wall() - json_number_value(json_object_get(record, "time")));
    json_decref(record);
    return count > 0 && count < EVERY_TARGET ? (uint32_t)count : 0;
}

/* Should this fail, the next job asks the tool again. */
static void save_count(const char *folder, const char *path, uint32_t count)
{
    json_t *record = json_pack("{s:i, s:i, s:f}", "version", STATE_VERSION, "targets", (int)count,
                               "time", clock_wall());
    if (state_folder_make(folder, NULL) == SCAST_OK)
        (void)state_save(path, record, NULL);
    json_decref(record);
}

static scast_status ask_tool(uint32_t *out, struct filesystem *fs, const char *directory,
                             const struct component *component, double seconds, scast_error *err)
{
    struct child_limits usual = fs->limits;
    struct targets targets = {0};
    fs->limits.seconds = smaller(seconds, usual.seconds);
    fs->limits.grace = GRACE_SECONDS;
    scast_status status = fs_targets(&targets, fs, directory, component, err);
    fs->limits = usual;
    *out = (uint32_t)size_min(usable_targets(&targets), EVERY_TARGET - 1);
    free(targets.list);
    TRY(status);
    return *out ? SCAST_OK : FAIL(err, SCAST_EIO, "no target takes new files");
}

scast_status fs_count_targets(uint32_t *out, struct filesystem *fs, const char *directory,
                              const struct component *component, double seconds, bool is_hurried,
                              scast_error *err)
{
    if (component->is_listed) {
        *out = component->striping.count;
        return SCAST_OK;
    }
    char folder[PATH_MAX];
    if (state_folder_find(folder, NULL) != SCAST_OK)
        return ask_tool(out, fs, directory, component, seconds, err);
    struct state_file file = saved_file(folder, fs, directory, component);
    double age;
    uint32_t saved = *out = load_count(&age, file.path);
    if (saved && is_hurried && age < RECENT_SECONDS)
        return SCAST_OK;
    scast_status status = ask_tool(out, fs, directory, component, seconds, err);
    if (status == SCAST_OK && !fs->is_dry)
        save_count(folder, file.path, *out);
    if (status == SCAST_OK || status == SCAST_ENOMEM || !saved)
        return status;
    *out = saved;
    return SCAST_OK;
}
