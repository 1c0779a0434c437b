#include "campaign/doctor.h"

#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "campaign/closed_targets.h"

struct examination {
    struct campaign *campaign;
    struct filesystem *fs;
    struct scratch_dir *scratch_dir;
    struct striping striping;    /* to try */
    struct found_layout changed; /* the folder's, after the check 'set' */
    struct doctor_check *check;  /* the one at hand */
};

static scast_status found(const struct examination *e, struct phrase detail)
{
    (void)text_copy(e->check->detail, CAUSE_SIZE, detail.text);
    return SCAST_OK;
}

static scast_status skip(const struct examination *e, const char *why)
{
    e->check->state = CHECK_SKIPPED;
    text_append(e->check->detail, CAUSE_SIZE, "%s", why);
    return SCAST_OK;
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
    const struct scratch_dir *scratch = e->scratch_dir;
    struct targets *targets = &e->campaign->targets;
    scast_status status = fs_targets(targets, e->fs, scratch->folder,
                                     last_component(&scratch->inherited.granted), err);
    if (status == SCAST_EIO && e->fs->driver == &CEPHFS_DRIVER && geteuid() != 0)
        return skip(e, "that needs access to Ceph's monitors; give calibrate --targets N");
    TRY(status);
    /* If no file can be placed at all, the check 'create' says why. */
    size_t untried = 0;
    e->fs->limits.stop = e->campaign->stop;
    if (e->fs->can_place)
        (void)closed_targets_find(targets, &untried, e->fs, scratch->folder, &scratch->inherited,
                                  CLOSED_TARGETS_SECONDS, NULL);
    e->fs->limits.stop = NULL;
    size_t usable = usable_targets(targets);
    if (usable == 0)
        return FAIL(err, SCAST_EIO, "none of the %zu can take new files", targets->count);
    e->striping.count = (uint32_t)size_min(e->striping.count, usable);
    return found(
        e, phrase_of("%zu of %zu can take new files%s", usable, targets->count,
                     untried ? phrase_of(", but %zu of them were not tried", untried).text : ""));
}

static struct layout layout_to_try(const struct examination *e, uint32_t count)
{
    struct layout plain = plain_layout((struct striping){count, e->striping.stripe_size});
    return scratch_dir_layout(e->scratch_dir, &plain);
}

static scast_status expect(const struct examination *e, const struct found_layout *got,
                           uint32_t count, scast_error *err)
{
    struct striping striping = got->granted.components->striping;
    if (found_is_progressive(got) || striping.count != count ||
        (striping.stripe_size && striping.stripe_size != e->striping.stripe_size))
        return FAIL(err, SCAST_EIO, "it got %s instead", found_shown(got).text);
    return found(e, found_shown(got));
}

static scast_status check_set(struct examination *e, scast_error *err)
{
    struct layout layout = layout_to_try(e, e->striping.count);
    TRY(scratch_dir_set(e->scratch_dir, &layout, err));
    if (e->scratch_dir->creates_files)
        return skip(e, err->text);
    TRY(fs_read(&e->changed, e->fs, e->scratch_dir->folder, true, err));
    return expect(e, &e->changed, e->striping.count, err);
}

static scast_status check_inherit(struct examination *e, scast_error *err)
{
    if (e->fs->resource != RESOURCE_TARGETS)
        return skip(e, "I/O nodes are given to a job, and not to a file");
    TRY(fs_sample(&e->changed, e->fs, e->scratch_dir->folder, err));
    TRY(expect(e, &e->changed, e->striping.count, err));
    const char *pool = last_component(&e->changed.granted)->pool;
    const char *former = last_component(&e->scratch_dir->inherited.granted)->pool;
    return strcmp(pool, former) == 0
               ? SCAST_OK
               : FAIL(err, SCAST_EIO, "it got pool '%s' instead of '%s'", pool, former);
}

/* With NULL, the file system chooses the targets. */
static scast_status create_file(struct examination *e, const struct target *target,
                                scast_error *err)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/data", e->scratch_dir->folder);
    uint32_t count = target ? 1 : e->striping.count;
    struct layout layout = layout_to_try(e, count);
    struct phrase list = phrase_of("%u", target ? target->id : 0);
    struct found_layout got;
    scast_status status =
        e->fs->driver->create(e->fs, path, &layout, target ? list.text : NULL, err);
    if (status == SCAST_OK)
        status = scratch_dir_read_layout(&got, e->scratch_dir, path, target != NULL, err);
    unlink(path);
    TRY(status);
    TRY(expect(e, &got, count, err));
    if (!target)
        return SCAST_OK;
    if (got.target_count > 0 && got.targets[0] != target->id)
        return FAIL(err, SCAST_EIO, "it is on target %u instead of %u", got.targets[0], target->id);
    return found(e, phrase_of("on target %u", target->id));
}

static scast_status check_create(struct examination *e, scast_error *err)
{
    const struct targets *targets = &e->campaign->targets;
    if (!e->fs->can_create)
        return skip(e, "a file cannot be given a layout of its own here");
    for (size_t i = 0; i < targets->count && e->fs->can_place; i++)
        if (targets->list[i].is_usable)
            return create_file(e, &targets->list[i], err);
    return create_file(e, NULL, err);
}

/* The counts are not compared, since they change with the targets that are usable. */
static scast_status check_restore(struct examination *e, scast_error *err)
{
    const struct scratch_dir *scratch = e->scratch_dir;
    const struct layout *former = &scratch->inherited.granted;
    TRY(fs_restore(e->fs, scratch->folder, &scratch->inherited, err));
    struct found_layout now;
    TRY(fs_read(&now, e->fs, scratch->folder, true, err));
    if (e->fs->resource == RESOURCE_TARGETS)
        TRY(fs_sample(&now, e->fs, scratch->folder, err));
    bool is_same = now.granted.count == former->count;
    for (size_t i = 0; i < former->count && is_same; i++) {
        const struct component *a = &now.granted.components[i];
        const struct component *b = &former->components[i];
        is_same =
            a->striping.stripe_size == b->striping.stripe_size && strcmp(a->pool, b->pool) == 0;
    }
    return is_same ? found(e, found_shown(&now))
                   : FAIL(err, SCAST_EIO, "a new file got %s instead of %s", found_shown(&now).text,
                          found_shown(&scratch->inherited).text);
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
    struct trial_texts texts;
    struct layout layout = plain_layout(e->striping);
    double *value = trial.pattern.value;
    memset(value, 0, STANDARD_FEATURES * sizeof *value);
    value[FEATURE_NODES] = (double)nodes;
    value[FEATURE_PROCS] = 2 * (double)nodes;
    value[FEATURE_REQSIZE] = MIB;
    value[FEATURE_TOTALDATA] = 2 * MIB * value[FEATURE_PROCS];
    scratch_dir_run(e->scratch_dir, &trial,
                    (struct trial_options){
                        .layout = &layout, .deadline = 10, .seconds_left = HUGE_VAL, .seed = 1},
                    &texts);
    if (trial.end != TRIAL_OK)
        return FAIL(err, SCAST_EIO, "%s", texts.cause);
    return found(e, phrase_of("%zu processes on %zu node%s wrote and verified a file", 2 * nodes,
                              nodes, plural(nodes)));
}

void doctor_examine(struct doctor_result *out, struct campaign *c)
{
    enum { READ, TARGETS, SET, INHERIT, CREATE };
    static const struct {
        const char *name;
        scast_status (*check)(struct examination *e, scast_error *err);
        size_t needs; /* the check that must have worked */
    } CHECKS[] = {{"read", check_read, READ},     {"targets", check_targets, READ},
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
        bool probes_own_files = CHECKS[i].check == check_probe && e.scratch_dir->creates_files;
        size_t needs = probes_own_files ? CREATE : CHECKS[i].needs;
        if (out->checks[needs].state != CHECK_OK) {
            (void)skip(&e, phrase_of("it needs '%s'", CHECKS[needs].name).text);
        } else if (CHECKS[i].check(&e, &why) != SCAST_OK) {
            e.check->state = CHECK_FAILED;
            text_append(e.check->detail, CAUSE_SIZE, "%s", why.text);
        }
    }
    out->only_creates = e.scratch_dir->creates_files && out->count > CREATE &&
                        out->checks[CREATE].state == CHECK_OK;
    scratch_dir_close(e.scratch_dir);
}
