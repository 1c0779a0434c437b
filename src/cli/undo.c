/* stripecast undo: brings back the layout that the last apply replaced, or that a job left. */
#include "cli/commands.h"
#include "cli/site_flags.h"
#include "fs/archive.h"
#include "fs/job_layout.h"
#include "fs/run_count.h"
#include "report/apply_report.h"

static struct undo_flags {
    struct context context;
    struct site_request site;
    bool dry_run, force, apply;
} options;

static struct context *const context = &options.context;

static struct {
    struct site site;
    struct directory directory;
    struct run_count count;
} work;

#define AT(field) offsetof(struct undo_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION("apply", NULL, option_switch, AT(apply),
           "take back the last apply, whatever runs came after it"),
    OPTION_DRY_RUN(AT(dry_run), "show the change, and make none"),
    OPTION_FORCE(AT(force)),
    {0}};

/* Gives the number of runs since the last apply, and strikes off the one that this undo is for. The
 * record that stays open is the one from before. */
static scast_status take_run(size_t *runs, const char *path, scast_error *err)
{
    struct run_count *count = &work.count;
    TRY(run_count_open(count, path, false, err));
    *runs = options.apply ? 0 : run_count_latest(count);
    if (*runs == 0 || options.dry_run)
        return SCAST_OK;
    run_count_close(count);
    TRY(run_count_open(count, path, true, err));
    *runs = run_count_latest(count);
    scast_status status = run_count_take(count, err);
    state_unlock(&count->lock);
    return status;
}

static scast_status open_directory(const char *path, scast_error *err)
{
    TRY(site_open(&work.site, &options.site, path, err));
    TRY(site_check_trust(&work.site, err));
    struct fs_choice choice = site_fs_choice(&work.site);
    if (!choice.type && !choice.command && work.count.changes == 0)
        choice = run_count_choice(&work.count);
    TRY(directory_open(&work.directory, path, choice, err));
    return directory_enter(&work.directory, options.dry_run ? ACCESS_DRY : ACCESS_LOCKED, err);
}

static scast_status run(scast_error *err)
{
    if (context->line.operand_count != 1)
        return FAIL(err, SCAST_EINVAL, "name one directory");
    const char *path = context->line.operands[0];
    struct directory *directory = &work.directory;
    struct guards guards = {.is_forced = options.force, .notes = &context->notes};
    struct layout_change change = {0};
    struct change_report report = {.directory = directory, .change = &change, .guards = &guards};
    size_t runs;
    TRY(archive_restore(path, err));
    TRY(take_run(&runs, path, err));
    scast_status status = open_directory(path, err);
    if (status != SCAST_OK) {
        /* The job may have removed the directory, or the run found it unfit as well. */
        if (runs == 0 || job_change_is_recorded(work.count.state_folder, work.count.directory))
            return status;
        note(&context->notes, NOTE_NOTICE, "%s", err->text);
        (void)text_copy(directory->path, PATH_MAX, work.count.directory);
        report.is_for_run = report.is_unread = true;
        report_change(&context->output, context->format, &report);
        return SCAST_OK;
    }
    status = job_layout_release(&change, directory, options.force, err);
    if (status != SCAST_OK && (runs == 0 || directory->job_record_author == AUTHOR_SELF))
        return status;
    if (status != SCAST_OK)
        note(&context->notes, NOTE_WARNING, "%s", err->text);
    size_t changes = history_length(&directory->history);
    /* What a killed job of another user has left is one undo's work too. */
    report.is_for_run =
        runs > 0 || (change.is_changed && !options.apply) || (*change.held_by.text && changes == 0);
    if (report.is_for_run)
        change.undos_left = changes;
    else
        TRY(undo_layout(&change, directory, &guards, err));
    report_change(&context->output, context->format, &report);
    return SCAST_OK;
}

static void release(void)
{
    directory_close(&work.directory);
    run_count_close(&work.count);
}

const struct command UNDO_COMMAND = {
    .name = "undo",
    .usage = "DIR [OPTION...]",
    .summary = "Bring back the layout that the last apply replaced",
    .details = "It refuses if someone has changed the layout since. After a run it takes back only "
               "what a killed job has left.",
    .examples = "  stripecast undo out/ --dry-run\n"
                "  stripecast undo out/\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_FILE_SYSTEM(AT(site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};
