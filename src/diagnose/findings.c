#include "diagnose/findings.h"

#include "base/units.h"

/* I/O is too little to matter if it takes under a second, or under a minute and 1% of the run. */
static const double LITTLE_SHARE = 0.01;
static const double LITTLE_SECONDS = 1;
static const double MAX_METADATA_SHARE = 0.5;
static const double TINY_REQUEST = 4 * KIB; /* a page */
static const double LARGE_FILE = 1024 * MIB;
static const double STRAGGLER_RATIO = 4;
static const double USUAL_STRIPE = MIB;
static const double LARGEST_USUAL_STRIPE = 4 * MIB;

const char *finding_key(enum finding finding)
{
    static const char *const keys[FINDING_COUNT] = {
        [FINDING_UNSTRIPED] = "unstriped_filesystem",
        [FINDING_LITTLE_IO] = "little_io",
        [FINDING_METADATA] = "metadata",
        [FINDING_SMALL_FILES] = "small_files",
        [FINDING_TINY_REQUESTS] = "tiny_requests",
        [FINDING_SINGLE_PROCESS] = "single_process",
        [FINDING_STRAGGLERS] = "stragglers",
        [FINDING_ONE_STRIPE] = "one_stripe",
        [FINDING_FEW_AGGREGATORS] = "few_aggregators",
        [FINDING_PARTIAL] = "partial",
        [FINDING_NO_MODEL] = "no_model",
        [FINDING_NODES_UNKNOWN] = "nodes_unknown",
        [FINDING_LAYOUT_UNKNOWN] = "layout_unknown",
        [FINDING_TARGETS_UNKNOWN] = "targets_unknown",
        [FINDING_UNLIKE_MODEL] = "unlike_model",
        [FINDING_PROGRESSIVE] = "progressive",
        [FINDING_NO_COMMAND] = "no_command",
        [FINDING_NOT_ALLOWED] = "not_allowed",
        [FINDING_ROMIO_WRITERS] = "romio_writers",
        [FINDING_SAME_FILES] = "same_files",
        [FINDING_SHARED_DIRECTORY] = "shared_directory",
    };
    return keys[finding];
}

bool group_matters(const struct file_group *group, const struct job_profile *profile)
{
    return group == profile->groups || group_bytes(group) >= 0.05 * profile->bytes ||
           (group->seconds >= 0.05 * profile->io_seconds && group->seconds >= LITTLE_SECONDS);
}

const char *group_fs_type(const struct file_group *group)
{
    return group->layout.count ? "lustre" : group->mount ? group->mount->type : "";
}

bool group_is_small(const struct file_group *group)
{
    double stripe = (double)group_striping(group).stripe_size;
    return group->largest_size <= (stripe > 0 ? fmin(stripe, LARGEST_USUAL_STRIPE) : USUAL_STRIPE);
}

static void find_in_time(struct findings *out, double seconds, double run_share, double meta_share)
{
    if (seconds < LITTLE_SECONDS || (run_share < LITTLE_SHARE && seconds < 60))
        out->of[FINDING_LITTLE_IO] = phrase_of(
            "There is little I/O: %s s%s.", figure_shown(seconds).text,
            is_known(run_share) ? phrase_of(", %.1f%% of the run time", 100 * run_share).text : "");
    else if (meta_share > MAX_METADATA_SHARE)
        out->of[FINDING_METADATA] =
            phrase_of("Metadata calls, such as open, stat and close, take %.0f%% of the I/O time. "
                      "Look at how many files are opened, and how often.",
                      100 * meta_share);
}

void findings_of_job(struct findings *out, const struct job_profile *profile)
{
    const struct darshan_log *log = profile->log;
    char partial_modules[64] = "";
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        if (log->modules[level].partial)
            text_list(partial_modules, sizeof partial_modules, module_name((enum module)level));
    if (*partial_modules)
        out->of[FINDING_PARTIAL] = phrase_of(
            "The log is partial: Darshan ran out of room for %s, so files are missing and "
            "totals are lower bounds. For a whole log, raise MAX_RECORDS and MODMEM in its "
            "configuration.",
            partial_modules);
    else if (!is_known(log->run_seconds))
        out->of[FINDING_PARTIAL] =
            phrase_of("The log is partial: it is what one process left when it died.");
    else
        find_in_time(out, profile->io_seconds,
                     log->run_seconds > 0 ? profile->io_seconds / log->run_seconds : NAN,
                     profile->meta_share);
}

void findings_of_group(struct findings *out, const struct file_group *group)
{
    const double *value = group->pattern.value;
    struct striping striping = group_striping(group);
    const char *role = value[FEATURE_OPERATION] == OPERATION_READ ? "reader" : "writer";
    if (word_in(group_fs_type(group), "ext2 ext3 ext4 xfs btrfs zfs tmpfs nfs nfs4 gpfs"))
        out->of[FINDING_UNSTRIPED] = phrase_of(
            "The files are on %s, where a user sets no stripe count.", group_fs_type(group));
    find_in_time(out, group->seconds, group->run_share, group->meta_share);
    if (group_is_small(group))
        out->of[FINDING_SMALL_FILES] =
            phrase_of("No file is used beyond its first %s, which is within one stripe.",
                      size_shown(group->largest_size).text);
    /* The C library gathers the small requests of a stream, but their calls still cost the time. */
    if (group->received_size <= TINY_REQUEST)
        out->of[FINDING_TINY_REQUESTS] =
            phrase_of("The requests are tiny, %s each, so the time goes to the calls. Gather them "
                      "into larger ones.",
                      size_shown(group->received_size).text);
    if (value[FEATURE_PROCS] == 1)
        out->of[FINDING_SINGLE_PROCESS] =
            phrase_of("There is a single %s, and one process can keep few targets busy.", role);
    bool is_even = group->largest_size * (double)group->files < 1.5 * group_bytes(group);
    if (value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS && is_even &&
        group->seconds >= LITTLE_SECONDS &&
        group->seconds > STRAGGLER_RATIO * group->mean_seconds && group->mean_seconds > 0)
        out->of[FINDING_STRAGGLERS] =
            phrase_of("The slowest process took %.0f times as long as the average for as much "
                      "data. Look for a slow or crowded target or node.",
                      group->seconds / group->mean_seconds);
    if ((striping.count == 1 || group->largest_size <= (double)striping.stripe_size) &&
        value[FEATURE_FILESTRATEGY] == SHARED_FILE && group->largest_size >= LARGE_FILE)
        out->of[FINDING_ONE_STRIPE] = phrase_of(
            "A shared file of %s lies on one stripe, so one target serves all %.0f processes.",
            size_shown(group->largest_size).text, group->ranks_per_file);
    if (group->is_aggregated && group->received_ranks == 1 && group->ranks_per_file > 1)
        out->of[FINDING_FEW_AGGREGATORS] =
            phrase_of("MPI-IO passed all the data through one %s%s.", role,
                      striping.count == 1 ? ", as it does on Lustre with one stripe" : "");
}
