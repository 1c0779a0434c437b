#include "campaign/doctor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"

struct examination {
    struct campaign *campaign;
    struct filesystem *fs;
    struct scratch_dir *scratch_dir;
    struct striping striping;   /* to try */
    struct doctor_check *check; /* the one at hand */
};

static scast_status found(const struct examination *e, struct phrase detail)
{
    (void)text_copy(e->check->detail, CAUSE_SIZE, detail.text);
    return SCAST_OK;
}

static scast_status skip(const struct examination *e, const char *why)
{
    e->check->state = CHECK_SKIPPED;
    return found(e, phrase_of("%s", why));
}

static scast_status check_read(struct examination *e, scast_error *err)
{
    struct campaign *c = e->campaign;
    schema_init(&c->platform.schema);
    TRY(campaign_open_journal(c, NULL, NULL, &c->platform, err)); /* only to name the folder */
    TRY(campaign_open_scratch_dir(c, err));
    return found(e, found_shown(&e->scratch_dir->inherited));
}

static scast_status check_targets(struct examination *e, scast_error *err)
{
    struct targets *targets = &e->campaign->targets;
    TRY(fs_targets(targets, e->fs, e->campaign->directory,
                   last_component(&e->scratch_dir->inherited.granted), err));
    size_t usable = usable_targets(targets);
    e->striping.count = (uint32_t)size_min(e->striping.count, size_max(usable, 1));
    return found(e, phrase_of("%zu of %zu can take new files", usable, targets->count));
}

static scast_status read_back(const struct examination *e, const char *path, bool is_directory,
                              const struct target *target, scast_error *err)
{
    struct found_layout got;
    TRY(fs_read(&got, e->fs, path, is_directory, err));
    struct striping striping = got.layout.components->striping;
    if (found_is_progressive(&got) || striping.count != (target ? 1 : e->striping.count) ||
        (striping.stripe_size && striping.stripe_size != e->striping.stripe_size))
        return FAIL(err, SCAST_EIO, "it got %s instead", found_shown(&got).text);
    if (target && got.target_count > 0 && got.targets[0] != target->id)
        return FAIL(err, SCAST_EIO, "it is on target %u instead of %u", got.targets[0], target->id);
    return found(e, target ? phrase_of("on target %u", target->id) : found_shown(&got));
}

static scast_status check_set(struct examination *e, scast_error *err)
{
    const struct scratch_dir *scratch = e->scratch_dir;
    struct layout layout = plain_in_pool(e->striping, &scratch->inherited.layout);
    TRY(e->fs->driver->set(e->fs, scratch->folder, &layout, &scratch->inherited.layout, err));
    return read_back(e, scratch->folder, true, NULL, err);
}

static scast_status check_file(struct examination *e, const struct target *target, scast_error *err)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/data", e->scratch_dir->folder);
    if (target) {
        struct layout layout = plain_in_pool((struct striping){1, e->striping.stripe_size},
                                             &e->scratch_dir->inherited.layout);
        TRY(e->fs->driver->create(e->fs, path, &layout, phrase_of("%u", target->id).text, err));
    } else {
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd < 0 || close(fd) != 0)
            return FAIL_ERRNO(err, errno, "cannot create a file");
    }
    scast_status status = read_back(e, path, false, target, err);
    unlink(path);
    return status;
}

static scast_status check_inherit(struct examination *e, scast_error *err)
{
    return check_file(e, NULL, err);
}

static scast_status check_create(struct examination *e, scast_error *err)
{
    if (!e->fs->can_place)
        return skip(e, "targets cannot be chosen here");
    for (size_t i = e->campaign->targets.count; i-- > 0;)
        if (e->campaign->targets.list[i].is_usable)
            return check_file(e, &e->campaign->targets.list[i], err);
    return skip(e, "no target is known");
}

static scast_status check_restore(struct examination *e, scast_error *err)
{
    const struct scratch_dir *scratch = e->scratch_dir;
    TRY(fs_restore(e->fs, scratch->folder, &scratch->inherited, err));
    return found(e, found_shown(&scratch->inherited));
}

static scast_status check_probe(struct examination *e, scast_error *err)
{
    struct launcher *launcher = e->campaign->launcher;
    launcher->patience = 120;
    launcher->verifies = true;
    TRY(launcher_find(launcher, &e->campaign->arena, err));
    size_t nodes = size_max(e->campaign->request->nodes, 1);
    struct trial trial = {
        .kind = TRIAL_MEASURE, .pattern = pattern_unknown(), .asked = e->striping};
    char cause[CAUSE_SIZE];
    double *value = trial.pattern.value;
    memset(value, 0, STANDARD_FEATURES * sizeof *value);
    value[FEATURE_NODES] = (double)nodes;
    value[FEATURE_PROCS] = 2 * (double)nodes;
    value[FEATURE_REQSIZE] = MIB;
    value[FEATURE_TOTALDATA] = 2 * MIB * value[FEATURE_PROCS];
    scratch_dir_run(e->scratch_dir, &trial,
                    (struct trial_options){.deadline = 10, .seconds_left = HUGE_VAL, .seed = 1},
                    cause);
    if (trial.end != TRIAL_OK)
        return FAIL(err, SCAST_EIO, "%s", cause);
    return found(e, phrase_of("%zu processes on %zu node%s wrote and verified a file", 2 * nodes,
                              nodes, plural(nodes)));
}

void doctor_examine(struct doctor_result *out, struct campaign *c)
{
    enum { READ, TARGETS, SET };
    static const struct {
        const char *name;
        scast_status (*check)(struct examination *e, scast_error *err);
        size_t needs; /* the check that must have worked */
    } CHECKS[] = {{"read", check_read, READ},     {"targets", check_targets, TARGETS},
                  {"set", check_set, READ},       {"inherit", check_inherit, SET},
                  {"create", check_create, READ}, {"restore", check_restore, SET},
                  {"probe", check_probe, SET}};
    _Static_assert(COUNT_OF(CHECKS) <= MAX_DOCTOR_CHECKS, "each has a place");
    /* A size that is nobody's default, so that a command which does nothing is seen. */
    struct examination e = {
        .campaign = c, .fs = c->fs, .scratch_dir = &c->scratch_dir, .striping = {2, 256 << 10}};
    out->count = 0;
    for (size_t i = 0; i < COUNT_OF(CHECKS) && !(c->stop && *c->stop); i++) {
        e.check = &out->checks[out->count++];
        *e.check = (struct doctor_check){.name = CHECKS[i].name};
        scast_error why;
        if (out->checks[CHECKS[i].needs].state != CHECK_OK) {
            (void)skip(&e, phrase_of("it needs '%s'", CHECKS[CHECKS[i].needs].name).text);
        } else if (CHECKS[i].check(&e, &why) != SCAST_OK) {
            e.check->state = CHECK_FAILED;
            text_append(e.check->detail, CAUSE_SIZE, "%s", why.text);
        }
    }
    scratch_dir_close(e.scratch_dir);
}
