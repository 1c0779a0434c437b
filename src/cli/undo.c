/* stripecast undo: brings back the layout that the last apply or run replaced. */
#include "cli/commands.h"
#include "cli/site_flags.h"
#include "report/apply_report.h"

static struct undo_flags {
    struct context context;
    struct site_request site;
    bool dry_run, force;
} options;

static struct context *const context = &options.context;

static struct {
    struct site site;
    struct directory directory;
} work;

#define AT(field) offsetof(struct undo_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_DRY_RUN(AT(dry_run), "show the change, and make none"), OPTION_FORCE(AT(force)), {0}};

static scast_status run(scast_error *err)
{
    if (context->line.operand_count != 1)
        return FAIL(err, SCAST_EINVAL, "name one directory");
    const char *path = context->line.operands[0];
    struct guards guards = {.is_forced = options.force, .notes = &context->notes};
    struct layout_change change;
    TRY(site_open(&work.site, &options.site, path, err));
    TRY(site_check_trust(&work.site, err));
    TRY(directory_open(&work.directory, path, site_fs_choice(&work.site), options.dry_run, err));
    TRY(undo_layout(&change, &work.directory, &guards, err));
    report_change(&context->output, context->format,
                  &(struct change_report){
                      .directory = &work.directory, .change = &change, .guards = &guards});
    return SCAST_OK;
}

static void release(void)
{
    directory_close(&work.directory);
}

const struct command UNDO_COMMAND = {
    .name = "undo",
    .usage = "DIR [OPTION...]",
    .summary = "Bring back the layout that the last apply replaced",
    .details = "It refuses if someone has changed the layout since.",
    .examples = "  stripecast undo out/ --dry-run\n"
                "  stripecast undo out/\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_FILE_SYSTEM(AT(site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};
