#include "campaign/scratch_dir.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "campaign/space.h"

static const char PREFIX[] = "stripecast-scratch-";

/* With a file per process, the layouts of only a sample of the files are read back. */
enum { MAX_FILES_READ = 3 };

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
static bool is_our_file(const char *name)
{
    if (strncmp(name, ".data.", 6) == 0)
        return strstr(name, ".shfp.") != NULL;
    if (strncmp(name, "data", 4) != 0)
        return false;
    const char *rest = name + 4 + strspn(name + 4, ".0123456789");
    return !*rest || word_in(rest, "gate trace");
}

static void remove_our_files(const struct scratch_dir *scratch)
{
    DIR *folder = opendir(scratch->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (is_our_file(entry->d_name) && unlinkat(dirfd(folder), entry->d_name, 0) != 0 &&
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
    struct stat info;
    bool is_left_over =
        lstat(scratch->folder, &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == geteuid();
    if (is_left_over) {
        remove_our_files(scratch);
        is_left_over = rmdir(scratch->folder) != 0; /* a new one inherits the current layout */
    }
    if (!is_left_over && mkdir(scratch->folder, 0700) != 0) {
        scratch->folder[0] = '\0';
        return FAIL_ERRNO(err, errno, "cannot create a folder in %s", shown(directory).text);
    }
    TRY(fs_read(&scratch->inherited, scratch->fs, scratch->folder, true, err));
    return scratch->fs->resource == RESOURCE_TARGETS
               ? fs_sample(&scratch->inherited, scratch->fs, scratch->folder, err)
               : SCAST_OK;
}

struct layout scratch_dir_layout(const struct scratch_dir *scratch, const struct layout *whole)
{
    struct layout layout =
        layout_requested(&(struct layout_request){.whole = whole}, &scratch->inherited);
    layout.is_composite = false; /* only the folder needs that, and not a file on chosen targets */
    return layout;
}

static scast_status set_folder(const struct scratch_dir *scratch, const struct layout *layout,
                               scast_error *err)
{
    struct layout wanted =
        layout_requested(&(struct layout_request){.whole = layout}, &scratch->inherited);
    return scratch->fs->driver->set(scratch->fs, scratch->folder, &wanted,
                                    &scratch->inherited.layout, err);
}

scast_status scratch_dir_set(struct scratch_dir *scratch, const struct layout *layout,
                             scast_error *err)
{
    if (scratch->creates_files)
        return SCAST_OK;
    scast_status status = set_folder(scratch, layout, err);
    scratch->creates_files =
        status == SCAST_EIO && is_unprivileged(scratch->fs) && !scratch->is_changed;
    scratch->is_changed = !scratch->creates_files;
    return scratch->creates_files ? SCAST_OK : status;
}

void scratch_dir_close(struct scratch_dir *scratch)
{
    if (!scratch->folder[0])
        return;
    remove_our_files(scratch);
    scast_error why;
    /* A site's command may have changed more than the folder, such as the I/O nodes of the job. */
    if (scratch->fs->driver == &SITE_DRIVER && *scratch->inherited.recipe &&
        fs_restore(scratch->fs, scratch->folder, &scratch->inherited, &why) != SCAST_OK)
        note(scratch->notes, NOTE_WARNING, "%s", why.text);
    if (rmdir(scratch->folder) != 0)
        note(scratch->notes, NOTE_WARNING,
             "%s stays, as it holds files that are not ours, or is in use",
             shown(scratch->folder).text);
    scratch->folder[0] = '\0';
}

static size_t file_count(const struct pattern *pattern)
{
    return (size_t)pattern_files(pattern);
}

static void name_file(char path[PATH_MAX], const struct scratch_dir *scratch,
                      const struct pattern *pattern, size_t file)
{
    path[0] = '\0';
    text_append(path, PATH_MAX, "%s/data", scratch->folder);
    if (pattern && pattern->value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS)
        text_append(path, PATH_MAX, ".%zu", file);
}

void scratch_dir_begin_run(struct scratch_dir *scratch, double seconds_left)
{
    scratch->usual_limits = scratch->fs->limits;
    scratch->budget_end = clock_steady() + seconds_left;
}

struct child_limits scratch_dir_limits(const struct scratch_dir *scratch, double seconds,
                                       const volatile sig_atomic_t *stop)
{
    double left = scratch->budget_end - clock_steady();
    double grace = smaller(5, left / 10);
    return (struct child_limits){
        .seconds = smaller(seconds, left - 2 * grace), .grace = grace, .stop = stop};
}

scast_status scratch_dir_read_layout(struct found_layout *out, struct scratch_dir *scratch,
                                     const char *path, bool is_placed, scast_error *err)
{
    TRY(fs_read(out, scratch->fs, path, false, err));
    if (found_is_progressive(out) ||
        (out->layout.components->striping.count == 0 && scratch->fs->resource == RESOURCE_TARGETS))
        return FAIL(err, SCAST_EIO, "the file got another kind of layout than was set: %s",
                    found_shown(out).text);
    const char *pool = out->layout.components->pool;
    const char *measured = last_component(&scratch->inherited.granted)->pool;
    /* Only Lustre always names a file's pool. */
    if (!is_placed && (*pool || scratch->fs->driver->has_components) && strcmp(pool, measured) != 0)
        return FAIL(err, SCAST_EIO, "the file got pool '%s' instead of '%s'", pool, measured);
    return SCAST_OK;
}

bool scratch_dir_end_run(struct scratch_dir *scratch)
{
    bool is_cut_off = (scratch->stop && *scratch->stop) ||
                      clock_steady() + 2 * scratch->fs->limits.grace > scratch->budget_end;
    scratch->fs->limits = scratch->usual_limits;
    fs_forget(scratch->fs);
    remove_our_files(scratch);
    return is_cut_off;
}

static scast_status set_layout(struct scratch_dir *scratch, const struct pattern *pattern,
                               const struct layout *layout, const char *targets, scast_error *err)
{
    struct filesystem *fs = scratch->fs;
    fs->limits = scratch_dir_limits(scratch, fs->limits.seconds, scratch->stop);
    if (!layout)
        return scratch->is_changed ? fs_restore(fs, scratch->folder, &scratch->inherited, err)
                                   : SCAST_OK;
    if (!targets)
        TRY(scratch_dir_set(scratch, layout, err));
    for (size_t file = 0; (targets || scratch->creates_files) && file < file_count(pattern);
         file++) {
        char path[PATH_MAX];
        name_file(path, scratch, pattern, file);
        fs->limits = scratch_dir_limits(scratch, fs->limits.seconds, scratch->stop);
        TRY(fs->driver->create(fs, path, layout, targets && *targets ? targets : NULL, err));
    }
    return SCAST_OK;
}

/* Where files differ, the one with the fewest targets counts, because it limits the bandwidth. */
static scast_status read_granted(struct scratch_dir *scratch, struct trial *trial, bool is_placed,
                                 scast_error *err)
{
    size_t files = file_count(&trial->pattern);
    size_t sampled = size_min(files, MAX_FILES_READ);
    for (size_t i = 0; i < sampled; i++) {
        char path[PATH_MAX];
        struct found_layout found;
        name_file(path, scratch, &trial->pattern, i * files / sampled);
        scratch->fs->limits = scratch_dir_limits(scratch, scratch->fs->limits.seconds, NULL);
        TRY(scratch_dir_read_layout(&found, scratch, path, is_placed, err));
        if (trial->kind == TRIAL_SCAN && found.target_count > 0 && *found.targets != trial->target)
            return FAIL(err, SCAST_EIO, "the file was put on target %u instead of %u",
                        *found.targets, trial->target);
        if (i == 0 || found.layout.components->striping.count < trial->granted.count)
            trial->granted = found.layout.components->striping;
    }
    return SCAST_OK;
}

static scast_status read_granted_layout(char text[LAYOUT_TEXT_SIZE], struct scratch_dir *scratch,
                                        const struct pattern *pattern, const struct layout *layout,
                                        scast_error *err)
{
    char path[PATH_MAX];
    struct found_layout found;
    name_file(path, scratch, pattern, 0);
    scratch->fs->limits = scratch_dir_limits(scratch, scratch->fs->limits.seconds, NULL);
    TRY(fs_read(&found, scratch->fs, path, false, err));
    if (is_progressive(layout) && !found_is_progressive(&found))
        return FAIL(err, SCAST_EIO, "the file got another kind of layout than was set: %s",
                    found_shown(&found).text);
    layout_text(text, &found.granted);
    return SCAST_OK;
}

static scast_status run_probe(struct scratch_dir *scratch, struct trial *trial,
                              struct trial_options options, struct trial_texts *texts,
                              scast_error *err)
{
    const struct launcher *launcher = scratch->launcher;
    const struct pattern *pattern = &trial->pattern;
    struct layout layout =
        options.layout ? scratch_dir_layout(scratch, options.layout) : scratch->inherited.granted;
    TRY(set_layout(scratch, pattern, options.layout ? &layout : NULL, options.targets, err));
    scratch->fs->limits = scratch->usual_limits;
    trial->was_launched = true;
    char path[PATH_MAX];
    name_file(path, scratch, NULL, 0);
    struct probe_run probe = {.schema = scratch->schema,
                              .pattern = pattern,
                              .path = path,
                              .deadline = options.deadline,
                              .seed = options.seed};
    if (scratch->fs->resource == RESOURCE_TARGETS)
        probe.hints =
            hints_for(&layout, pattern->value[FEATURE_TOTALDATA] / (double)file_count(pattern),
                      pattern->value[FEATURE_NODES], pattern->value[FEATURE_PROCS]);
    struct words words = launcher_command(&scratch->fs->memory, launcher, &probe);
    double allowed = launcher_passes(launcher, pattern) * (options.deadline + launcher->settle) +
                     launcher->patience;
    struct child_limits limits = scratch_dir_limits(scratch, allowed, scratch->stop);
    struct child child;
    scast_status status = launch(&trial->result, &child, &words, pattern, limits, err);
    if (child.end == CHILD_TIMED_OUT)
        trial->end = limits.seconds < allowed ? TRIAL_CUT_OFF : TRIAL_HUNG;
    TRY(status);
    return trial->kind == TRIAL_LAYOUT
               ? read_granted_layout(texts->granted_layout, scratch, pattern, &layout, err)
               : read_granted(scratch, trial, options.targets != NULL, err);
}

void scratch_dir_run(struct scratch_dir *scratch, struct trial *trial, struct trial_options options,
                     struct trial_texts *texts)
{
    scratch_dir_begin_run(scratch, options.seconds_left);
    trial->time = clock_wall();
    trial->end = TRIAL_FAILED;
    trial->cause = texts->cause;
    trial->granted_layout = texts->granted_layout;
    texts->cause[0] = texts->granted_layout[0] = '\0';
    scast_error why;
    if (run_probe(scratch, trial, options, texts, &why) == SCAST_OK)
        trial->end = TRIAL_OK;
    else
        text_append(texts->cause, CAUSE_SIZE, "%s", why.text);
    text_make_printable(texts->cause);
    text_make_printable(texts->granted_layout);
    if (scratch_dir_end_run(scratch) && trial->end != TRIAL_OK)
        trial->end = TRIAL_CUT_OFF;
}
