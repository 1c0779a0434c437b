#include "campaign/scratch_dir.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"

static const char PREFIX[] = "stripecast-scratch-";

/* Layouts of this many files are read back. */
enum { FILES_READ = 3 };

void scratch_dir_name(char name[SCRATCH_NAME_SIZE])
{
    uint64_t bits = mix_bits((uint64_t)(clock_wall() * 1e6)) ^ mix_bits((uint64_t)getpid());
    name[0] = '\0';
    text_append(name, SCRATCH_NAME_SIZE, "%s%012llx", PREFIX, (unsigned long long)(bits >> 16));
}

bool scratch_dir_name_is_valid(const char *name)
{
    size_t length = strlen(PREFIX);
    return strncmp(name, PREFIX, length) == 0 && strlen(name) == length + 12 &&
           strspn(name + length, "0123456789abcdef") == 12;
}

/* "data" and "data.N", a probe's gate and trace, and the files that ROMIO makes beside them. */
static bool is_ours(const char *name)
{
    if (strncmp(name, ".data.", 6) == 0)
        return strstr(name, ".shfp.") != NULL;
    if (strncmp(name, "data", 4) != 0)
        return false;
    const char *rest = name + 4 + strspn(name + 4, ".0123456789");
    return !*rest || word_in(rest, "gate trace");
}

void scratch_dir_clear(const struct scratch_dir *scratch)
{
    DIR *folder = opendir(scratch->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (is_ours(entry->d_name) && unlinkat(dirfd(folder), entry->d_name, 0) != 0 &&
            errno != ENOENT)
            note(scratch->notes, NOTE_WARNING, "cannot remove %s in %s", entry->d_name,
                 shown(scratch->folder).text);
    if (folder)
        closedir(folder);
}

scast_status scratch_dir_open(struct scratch_dir *scratch, const char *directory, const char *name,
                              scast_error *err)
{
    scratch->folder[0] = '\0';
    text_append(scratch->folder, PATH_MAX, "%s/%s", directory, name);
    struct stat facts;
    bool is_left =
        lstat(scratch->folder, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid();
    if (is_left) {
        scratch_dir_clear(scratch);
        is_left = rmdir(scratch->folder) != 0; /* so that it inherits afresh */
    }
    if (!is_left && mkdir(scratch->folder, 0700) != 0) {
        scratch->folder[0] = '\0';
        return FAIL_ERRNO(err, errno, "cannot create a folder in %s", shown(directory).text);
    }
    return fs_read(&scratch->start, scratch->fs, scratch->folder, true, err);
}

void scratch_dir_close(struct scratch_dir *scratch)
{
    if (!scratch->folder[0])
        return;
    scratch_dir_clear(scratch);
    scast_error why;
    /* A site's command may have changed more than the folder, such as the I/O nodes of the job. */
    if (scratch->fs->driver == &SITE_DRIVER && *scratch->start.recipe &&
        fs_restore(scratch->fs, scratch->folder, &scratch->start, &why) != SCAST_OK)
        note(scratch->notes, NOTE_WARNING, "%s", why.text);
    if (rmdir(scratch->folder) != 0)
        note(scratch->notes, NOTE_WARNING,
             "%s stays, as it holds files that are not ours, or is in use",
             shown(scratch->folder).text);
    scratch->folder[0] = '\0';
}

static size_t file_count(const struct pattern *pattern)
{
    return pattern->value[FEATURE_FILESTRATEGY] == SHARED_FILE
               ? 1
               : (size_t)pattern->value[FEATURE_PROCS];
}

static void name_file(char path[PATH_MAX], const struct scratch_dir *scratch,
                      const struct pattern *pattern, size_t file)
{
    path[0] = '\0';
    text_append(path, PATH_MAX, "%s/data", scratch->folder);
    if (pattern && pattern->value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS)
        text_append(path, PATH_MAX, ".%zu", file);
}

struct child_limits limits_until(double end, double seconds, const volatile sig_atomic_t *stop)
{
    double left = end - clock_steady();
    double grace = smaller(5, left / 10);
    return (struct child_limits){
        .seconds = smaller(seconds, left - 2 * grace), .grace = grace, .stop = stop};
}

static scast_status prepare(struct scratch_dir *scratch, const struct trial *trial,
                            struct trial_options options, double end, scast_error *err)
{
    struct filesystem *fs = scratch->fs;
    double seconds = fs->limits.seconds;
    fs->limits = limits_until(end, seconds, options.stop);
    struct layout layout = plain_in_pool(trial->asked, &scratch->start.layout);
    if (!options.targets)
        return fs->driver->set(fs, scratch->folder, &layout, &scratch->start.layout, err);
    for (size_t file = 0; file < file_count(&trial->pattern); file++) {
        char path[PATH_MAX];
        name_file(path, scratch, &trial->pattern, file);
        fs->limits = limits_until(end, seconds, options.stop);
        TRY(fs->driver->create(fs, path, &layout, *options.targets ? options.targets : NULL, err));
    }
    return SCAST_OK;
}

/* Where files differ, the narrowest sets the pace. */
static scast_status read_granted(struct scratch_dir *scratch, struct trial *trial, double end,
                                 scast_error *err)
{
    size_t files = file_count(&trial->pattern);
    for (size_t i = 0; i < size_min(files, FILES_READ); i++) {
        char path[PATH_MAX];
        struct found_layout found;
        name_file(path, scratch, &trial->pattern, i * files / size_min(files, FILES_READ));
        scratch->fs->limits = limits_until(end, scratch->fs->limits.seconds, NULL);
        TRY(fs_read(&found, scratch->fs, path, false, err));
        struct striping striping = found.layout.components->striping;
        if (found_is_progressive(&found) ||
            (striping.count == 0 && scratch->fs->resource == RESOURCE_TARGETS))
            return FAIL(err, SCAST_EIO, "the file got another kind of layout than was set: %s",
                        found_shown(&found).text);
        if (trial->kind == TRIAL_SCAN && found.target_count > 0 && *found.targets != trial->target)
            return FAIL(err, SCAST_EIO, "the file was put on target %u instead of %u",
                        *found.targets, trial->target);
        if (i == 0 || striping.count < trial->granted.count)
            trial->granted = striping;
    }
    return SCAST_OK;
}

static scast_status run(struct scratch_dir *scratch, struct trial *trial,
                        struct trial_options options, double end, bool *is_hung, scast_error *err)
{
    const struct launcher *launcher = scratch->launcher;
    const struct pattern *pattern = &trial->pattern;
    struct child_limits usual = scratch->fs->limits;
    TRY(prepare(scratch, trial, options, end, err));
    scratch->fs->limits = usual;
    char path[PATH_MAX];
    name_file(path, scratch, NULL, 0);
    struct probe_run probe = {.schema = scratch->schema,
                              .pattern = pattern,
                              .path = path,
                              .deadline = options.deadline,
                              .seed = options.seed};
    struct layout layout = plain_in_pool(trial->asked, &scratch->start.layout);
    if (scratch->fs->resource == RESOURCE_TARGETS)
        probe.hints =
            hints_for(&layout, NAN, pattern->value[FEATURE_NODES], pattern->value[FEATURE_PROCS]);
    struct words words = launcher_command(&scratch->fs->memory, launcher, &probe);
    double passes =
        pattern->value[FEATURE_OPERATION] == OPERATION_READ || launcher->verifies ? 2 : 1;
    double allowed = passes * (options.deadline + launcher->settle) + launcher->patience;
    struct child_limits limits = limits_until(end, allowed, options.stop);
    struct child child;
    scast_status status = launch(&trial->result, &child, &words, pattern, limits, err);
    if (child.end == CHILD_TIMED_OUT && limits.seconds < allowed)
        trial->end = TRIAL_CUT_OFF;
    *is_hung = child.end == CHILD_TIMED_OUT;
    TRY(status);
    return read_granted(scratch, trial, end, err);
}

void scratch_dir_run(struct scratch_dir *scratch, struct trial *trial, struct trial_options options,
                     char cause[CAUSE_SIZE])
{
    struct child_limits usual = scratch->fs->limits;
    double end = clock_steady() + options.seconds_left;
    bool is_hung = false;
    scast_error why;
    trial->time = clock_wall();
    trial->end = TRIAL_OK;
    trial->cause = cause;
    cause[0] = '\0';
    if (run(scratch, trial, options, end, &is_hung, &why) != SCAST_OK) {
        text_append(cause, CAUSE_SIZE, "%s", why.text);
        text_make_printable(cause);
        bool is_cut = trial->end == TRIAL_CUT_OFF || (options.stop && *options.stop) ||
                      clock_steady() + 2 * scratch->fs->limits.grace > end;
        trial->end = is_cut ? TRIAL_CUT_OFF : is_hung ? TRIAL_HUNG : TRIAL_FAILED;
    }
    scratch->fs->limits = usual;
    fs_forget(scratch->fs);
    scratch_dir_clear(scratch);
}
