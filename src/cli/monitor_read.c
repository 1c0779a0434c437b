/* stripecast monitor read: how a dump of a site's monitoring is understood. */
#include "cli/commands.h"
#include "report/dump_report.h"

static struct context context;
static struct dump_entries dump;

static scast_status run(scast_error *err)
{
    if (context.line.operand_count != 1)
        return FAIL(err, SCAST_EINVAL, "name one file, or - for standard input");
    const char *path = context.line.operands[0];
    scast_status status = dump_entries_read(&dump, path, err);
    if (status != SCAST_OK) {
        error_prefix(err, "%s: ", shown(path).text);
        return status;
    }
    size_t damaged = dump.facts.damaged_lines;
    if (damaged > 0)
        note(&context.notes, NOTE_WARNING,
             "%s: left out %zu %s cut off or garbled, the first near line %zu", shown(path).text,
             damaged, damaged == 1 ? "entry that is" : "entries that are",
             size_max(dump.facts.first_damaged_line, 1));
    else if (dump.facts.may_be_cut)
        note(&context.notes, NOTE_WARNING,
             "%s: it does not end in a newline, so its last value may be cut off, and others "
             "missing",
             shown(path).text);
    report_dump(&context.output, context.format, &dump);
    return SCAST_OK;
}

static void release(void)
{
    dump_entries_free(&dump);
}

const struct command MONITOR_READ_COMMAND = {
    .name = "monitor read",
    .usage = "FILE [OPTION...]",
    .summary = "Show the bytes of each job and target in a dump",
    .details = "It takes Lustre's job_stats and OST stats, also through clush or pdsh; the metrics "
               "of Lustre's and Ceph's exporters, and Prometheus's answers with them; ceph perf "
               "dump; Darshan's messages to LDMS and their CSV store; and BeeGFS's server "
               "statistics. The form is known by the content.",
    .examples = "  stripecast monitor read job_stats.txt --format json\n"
                "  lctl get_param 'obdfilter.*.job_stats' | stripecast monitor read -\n",
    .context = &context,
    .groups = {COMMON_OPTIONS},
    .run = run,
    .release = release};
