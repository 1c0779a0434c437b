#include "campaign/doctor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"

struct examination {
    struct scratch_dir *scratch_dir;
    struct filesystem *fs;
    struct targets *targets;
    const char *directory, *launcher, *probe;
    size_t nodes;
    const volatile sig_atomic_t *stop;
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
    char name[SCRATCH_NAME_SIZE];
    scratch_dir_name(name);
    TRY(scratch_dir_open(e->scratch_dir, e->directory, name, err));
    return found(e, found_shown(&e->scratch_dir->start));
}

static scast_status check_targets(struct examination *e, scast_error *err)
{
    TRY(fs_targets(e->targets, e->fs, e->directory,
                   last_component(&e->scratch_dir->start.layout)->pool, err));
    size_t usable = usable_targets(e->targets);
    e->striping.count = (uint32_t)size_min(e->striping.count, size_max(usable, 1));
    return found(e, phrase_of("%zu of %zu can take new files", usable, e->targets->count));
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
    struct layout layout = plain_in_pool(e->striping, &scratch->start.layout);
    TRY(e->fs->driver->set(e->fs, scratch->folder, &layout, &scratch->start.layout, err));
    return read_back(e, scratch->folder, true, NULL, err);
}

static scast_status check_file(struct examination *e, const struct target *target, scast_error *err)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/data", e->scratch_dir->folder);
    if (target) {
        struct layout layout = plain_in_pool((struct striping){1, e->striping.stripe_size},
                                             &e->scratch_dir->start.layout);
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
    if (!e->fs->can_create)
        return skip(e, "targets cannot be chosen here");
    for (size_t i = e->targets->count; i-- > 0;)
        if (e->targets->list[i].is_usable)
            return check_file(e, &e->targets->list[i], err);
    return skip(e, "no target is known");
}

static scast_status check_restore(struct examination *e, scast_error *err)
{
    const struct scratch_dir *scratch = e->scratch_dir;
    TRY(fs_restore(e->fs, scratch->folder, &scratch->start, err));
    return found(e, found_shown(&scratch->start));
}

static scast_status check_probe(struct examination *e, scast_error *err)
{
    struct launcher launcher = {.deadline = 10, .patience = 120, .verifies = true};
    struct arena arena = {0};
    struct trial trial = {
        .kind = TRIAL_MEASURE, .pattern = pattern_unknown(), .asked = e->striping};
    char cause[CAUSE_SIZE];
    double *value = trial.pattern.value;
    memset(value, 0, STANDARD_FEATURES * sizeof *value);
    value[FEATURE_NODES] = (double)e->nodes;
    value[FEATURE_PROCS] = 2 * (double)e->nodes;
    value[FEATURE_REQSIZE] = MIB;
    value[FEATURE_TOTALDATA] = 2 * MIB * value[FEATURE_PROCS];
    scast_status status = launcher_find(&launcher, &arena, e->launcher, e->probe, err);
    e->scratch_dir->launcher = &launcher;
    if (status == SCAST_OK)
        scratch_dir_run(e->scratch_dir, &trial,
                        (struct trial_options){
                            .deadline = 10, .seconds_left = HUGE_VAL, .seed = 1, .stop = e->stop},
                        cause);
    e->scratch_dir->launcher = NULL;
    struct phrase detail = phrase_of("%.0f processes on %zu node%s wrote and verified a file",
                                     value[FEATURE_PROCS], e->nodes, plural(e->nodes));
    arena_free(&arena);
    TRY(status);
    return trial.end == TRIAL_OK ? found(e, detail) : FAIL(err, SCAST_EIO, "%s", cause);
}

void doctor_examine(struct doctor_result *out, struct scratch_dir *scratch_dir,
                    const char *directory, const char *launcher, const char *probe, size_t nodes,
                    const volatile sig_atomic_t *stop)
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
    struct examination e = {.scratch_dir = scratch_dir,
                            .fs = scratch_dir->fs,
                            .targets = out->targets,
                            .directory = directory,
                            .launcher = launcher,
                            .probe = probe,
                            .nodes = nodes,
                            .stop = stop,
                            .striping = {2, 256 << 10}};
    for (size_t i = 0; i < COUNT_OF(CHECKS) && !(stop && *stop); i++) {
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
    scratch_dir_close(scratch_dir);
}
