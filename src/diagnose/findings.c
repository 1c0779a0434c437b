#include "diagnose/findings.h"

#include "base/units.h"
#include "diagnose/symptom.h"

/* I/O is too little to matter if it takes under a second, or under a minute and 1% of the run. */
static const double LITTLE_SHARE = 0.01;
static const double LITTLE_SECONDS = 1;
static const double MAX_METADATA_SHARE = 0.5;
static const double USUAL_STRIPE = MIB;
static const double LARGEST_USUAL_STRIPE = 4 * MIB;

static const struct {
    const char *key, *title;
} NAMES[FINDING_COUNT] = {
    [FINDING_CACHED] = {"cached", "Served by a cache"},
    [FINDING_PYTHON_IMPORTS] = {"python_imports", "Python imports"},
    [FINDING_MANY_FILES] = {"many_files", "Many files"},
    [FINDING_METADATA] = {"metadata", "Opens and stats"},
    [FINDING_DATA_SIEVING] = {"data_sieving", "Data sieving"},
    [FINDING_SPARSE_WRITES] = {"sparse_writes", "Writes with holes"},
    [FINDING_INDEPENDENT_IO] = {"independent_io", "Small independent MPI-IO calls"},
    [FINDING_RANDOM_ACCESS] = {"random_access", "Random access"},
    [FINDING_TINY_REQUESTS] = {"tiny_requests", "Tiny requests"},
    [FINDING_FREQUENT_SYNC] = {"frequent_sync", "Frequent syncs"},
    [FINDING_STDIO] = {"stdio", "Data through stdio"},
    [FINDING_REDUNDANT_READS] = {"redundant_reads", "The same data read again and again"},
    [FINDING_SLOW_TARGET] = {"slow_target", "A slow storage target"},
    [FINDING_RANK_IMBALANCE] = {"rank_imbalance", "One rank moves far more than the others"},
    [FINDING_STRAGGLERS] = {"stragglers", "Some processes are far slower"},
    [FINDING_SINGLE_PROCESS] = {"single_process", "One process does the I/O"},
    [FINDING_ONE_STRIPE] = {"one_stripe", "A shared file on one stripe"},
    [FINDING_FEW_STRIPES] = {"few_stripes", "Too few stripes"},
    [FINDING_MANY_STRIPES] = {"many_stripes", "Too many stripes"},
    [FINDING_FEW_WRITERS] = {"few_writers", "Few MPI-IO aggregators"},
    [FINDING_COLLECTIVE_OVERHEAD] = {"collective_overhead", "Time inside collective calls"},
    [FINDING_MISALIGNED] = {"misaligned", "Misaligned writes"},
    [FINDING_UNSTRIPED] = {.key = "unstriped_filesystem"},
    [FINDING_LITTLE_IO] = {.key = "little_io"},
    [FINDING_SMALL_FILES] = {.key = "small_files"},
    [FINDING_FEW_AGGREGATORS] = {.key = "few_aggregators"},
    [FINDING_PARTIAL] = {.key = "partial"},
    [FINDING_NO_MODEL] = {.key = "no_model"},
    [FINDING_NODES_UNKNOWN] = {.key = "nodes_unknown"},
    [FINDING_LAYOUT_UNKNOWN] = {.key = "layout_unknown"},
    [FINDING_TARGETS_UNKNOWN] = {.key = "targets_unknown"},
    [FINDING_UNLIKE_MODEL] = {.key = "unlike_model"},
    [FINDING_PROGRESSIVE] = {.key = "progressive"},
    [FINDING_NO_COMMAND] = {.key = "no_command"},
    [FINDING_NOT_ALLOWED] = {.key = "not_allowed"},
    [FINDING_ROMIO_WRITERS] = {.key = "romio_writers"},
    [FINDING_SAME_FILES] = {.key = "same_files"},
    [FINDING_SHARED_DIRECTORY] = {.key = "shared_directory"},
};

const char *finding_key(enum finding finding)
{
    return NAMES[finding].key;
}

const char *cause_title(enum finding finding)
{
    return NAMES[finding].title;
}

bool time_matters(double seconds, double run_seconds)
{
    return seconds >= LITTLE_SECONDS && !(seconds < LITTLE_SHARE * run_seconds && seconds < 60);
}

static void add_symptoms(struct findings *out, const struct symptom *symptom)
{
    for (; symptom; symptom = symptom->next)
        out->of[symptom->code] = symptom->evidence;
}

bool group_matters(const struct file_group *group, const struct job_profile *profile)
{
    return group == profile->groups || group_bytes(group) >= 0.05 * profile->bytes ||
           (group->seconds >= 0.05 * profile->io_seconds && group->seconds >= LITTLE_SECONDS);
}

const char *group_fs_type(const struct file_group *group)
{
    return group->fs_type;
}

bool group_is_small(const struct file_group *group)
{
    double stripe = (double)group_striping(group).stripe_size;
    return group->largest_size <= (stripe > 0 ? fmin(stripe, LARGEST_USUAL_STRIPE) : USUAL_STRIPE);
}

static void find_in_time(struct findings *out, double seconds, double run_share, double meta_share)
{
    if (!time_matters(seconds, seconds / run_share))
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
    if (log->is_excerpt)
        out->of[FINDING_PARTIAL] = phrase_of(
            "The text is only a part of the log: rows of %s are missing, so totals are lower "
            "bounds. Give the log itself, or all that darshan-parser --show-incomplete prints.",
            partial_modules);
    else if (*partial_modules)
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
    add_symptoms(out, profile->symptoms);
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
    add_symptoms(out, group->symptoms);
    if (group->is_aggregated && group->received_ranks == 1 && group->ranks_per_file > 1)
        out->of[FINDING_FEW_AGGREGATORS] =
            phrase_of("MPI-IO passed all the data through one %s%s.", role,
                      striping.count == 1 ? ", as it does on Lustre with one stripe" : "");
}
