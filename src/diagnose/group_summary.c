#include "diagnose/group_summary.h"

#include <string.h>

#include "diagnose/grouping.h"
#include "diagnose/spatiality.h"

struct group_members {
    const struct file_use *const *uses;
    size_t count;
    const struct file_use *largest;
};

static void set_feature(struct file_group *group, enum feature feature, double value,
                        enum sureness sureness)
{
    group->pattern.value[feature] = value;
    group->sureness[feature] = is_known(value) ? sureness : SURE_UNKNOWN;
}

static enum sureness less_sure(enum sureness a, enum sureness b)
{
    return a > b ? a : b;
}

/* The group's name is the common prefix and suffix of its files' names, with a * between. Neither
 * is cut within a character or a number. */
static scast_status find_names(struct file_group *group, struct job_profile *profile,
                               const struct group_members *m, scast_error *err)
{
    const char *first = log_file_name(profile->log, m->largest->file);
    size_t length = strlen(first);
    size_t head = length;
    size_t tail = length;
    size_t shortest = length;
    for (size_t i = 0; i < m->count; i++) {
        const char *name = log_file_name(profile->log, m->uses[i]->file);
        size_t other = strlen(name);
        size_t same = strncmp(name, first, head) == 0 ? head : 0;
        while (same < head && name[same] == first[same])
            same++;
        head = same;
        for (same = 0;
             same < size_min(tail, other) && name[other - 1 - same] == first[length - 1 - same];)
            same++;
        tail = same;
        shortest = size_min(shortest, other);
    }
    tail = size_min(tail, shortest - head);
    while (m->count > 1 && head > 0 &&
           (is_digit(first[head - 1]) || utf8_length(first + head) == 0))
        head--;
    while (tail > 0 && (is_digit(first[length - tail]) || utf8_length(first + length - tail) == 0))
        tail--;
    char *name = ARENA_NEW(&profile->arena, char, length + 2);
    char *directory = arena_text(&profile->arena, first);
    TRY_MEMORY(name && directory, err);
    text_append(name, length + 2, "%.*s%s%s", (int)head, first, m->count > 1 ? "*" : "",
                first + length - tail);
    const char *slash = memrchr(first, '/', head);
    directory[slash ? size_max((size_t)(slash - first), 1) : 0] = '\0';
    group->name = name;
    group->directory = directory;
    group->has_exact_paths = *first == '/' && !m->largest->file->name_is_altered;
    group->mount = log_mount_of(profile->log, first);
    return SCAST_OK;
}

/* Files with the same lowest rank are taken to be used one after another, and others at once. */
static void find_sharing(struct file_group *group, struct file_sequence *sequences,
                         const struct darshan_log *log, const struct group_members *m)
{
    double sequence_count = 0;
    double ranks = 0;
    enum sureness sureness = SURE_EXACT;
    for (size_t i = 0; i < m->count; i++)
        sequences[m->uses[i]->lead_rank] = (struct file_sequence){0};
    for (size_t i = 0; i < m->count; i++) {
        const struct file_use *use = m->uses[i];
        struct file_sequence *sequence = &sequences[use->lead_rank];
        sequence_count += sequence->ranks == 0;
        ranks += larger(use->ranks - sequence->ranks, 0);
        sequence->ranks = larger(use->ranks, sequence->ranks);
        sequence->seconds += use->issued->seconds;
        group->seconds = larger(group->seconds, sequence->seconds);
        group->ranks_per_file = larger(group->ranks_per_file, use->ranks);
        sureness = less_sure(sureness, use->ranks_sureness);
    }
    group->rounds = round((double)m->count / larger(sequence_count, 1));
    double procs = smaller(ranks, log->procs);
    /* Several files that are each shared by some ranks fit neither strategy. */
    bool is_between = group->ranks_per_file > 1 && sequence_count > 1;
    bool is_shared = group->ranks_per_file > 1 && !(2 * sequence_count > procs && is_between);
    set_feature(group, FEATURE_PROCS, procs,
                is_between ? less_sure(sureness, SURE_LIKELY) : sureness);
    set_feature(group, FEATURE_FILESTRATEGY, is_shared ? SHARED_FILE : FILE_PER_PROCESS,
                is_between ? SURE_GUESS : sureness);
}

static void find_nodes(struct file_group *group, const struct job_profile *profile)
{
    double procs = group->pattern.value[FEATURE_PROCS];
    if (procs == 1)
        set_feature(group, FEATURE_NODES, 1, SURE_EXACT);
    else if (procs == profile->log->procs)
        set_feature(group, FEATURE_NODES, profile->nodes, profile->nodes_sureness);
    else
        set_feature(group, FEATURE_NODES, profile->nodes > procs ? procs : profile->nodes,
                    profile->nodes_sureness == SURE_EXACT ? SURE_AT_MOST : SURE_GUESS);
}

static void find_access(struct file_group *group, const struct darshan_log *log,
                        const struct group_members *m)
{
    struct access_stats sum = {.bytes = 0};
    struct spatial_evidence evidence = {.requests = 0};
    for (size_t i = 0; i < m->count; i++) {
        const struct access_stats *flow = m->uses[i]->issued;
        sum.bytes += flow->bytes;
        sum.calls += flow->calls;
        sum.bulk_calls += flow->bulk_calls;
        sum.rank_seconds += flow->rank_seconds;
        sum.rank_meta_seconds += flow->rank_meta_seconds;
        for (size_t t = 0; t < MAX_TALLIES && flow->sizes[t].count > 0; t++)
            tally_add(sum.sizes, flow->sizes[t]);
        spatial_evidence_add(&evidence, m->uses[i], log);
    }
    enum sureness sureness;
    double size = request_size(&sureness, &sum);
    /* HDF5's small requests can push a few large ones out of Darshan's list of common sizes. */
    double slab = m->largest->file->dataset_request;
    if (sureness == SURE_GUESS && fabs(slab - size) < size / 2)
        set_feature(group, FEATURE_REQSIZE, slab, SURE_LIKELY);
    else
        set_feature(group, FEATURE_REQSIZE, size, sureness);
    unsigned spatiality = spatiality_of(&sureness, &evidence);
    set_feature(group, FEATURE_SPATIALITY, spatiality, sureness);
    /* A module that ran out of room lacks whole files, so the total is a lower bound. */
    set_feature(group, FEATURE_TOTALDATA, sum.bytes,
                log->modules[m->largest->level].partial ? SURE_AT_LEAST : SURE_EXACT);
    group->mean_seconds = sum.rank_seconds / group->pattern.value[FEATURE_PROCS];
    group->meta_share = sum.rank_seconds > 0 ? sum.rank_meta_seconds / sum.rank_seconds : 0;
}

static bool was_written(const struct darshan_log *log, const struct log_file *file)
{
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        const struct file_usage *usage = log_file_usage(log, file, (enum module)level);
        if (usage && usage->flows[OPERATION_WRITE]->bytes > 0)
            return true;
    }
    return false;
}

static void describe_largest(struct file_group *group, const struct darshan_log *log,
                             const struct file_use *use)
{
    enum sureness unused;
    group->largest = use->file;
    group->largest_size = file_use_extent(use);
    group->is_input = !was_written(log, use->file);
    log_file_layout(&group->layout, log, use->file);
    group->bulk = bulk_component(&group->layout, group->largest_size);
    group->is_aggregated = use->is_aggregated;
    group->received_size = request_size(&unused, use->received);
    group->received_ranks = fmin(use->received->ranks, use->ranks);
    group->api = use->api;
    group->sureness[FEATURE_API] = use->api_sureness;
    set_feature(group, FEATURE_OPERATION, (double)use->operation, SURE_EXACT);
    set_feature(group, FEATURE_COLLECTIVE, use->is_collective, SURE_EXACT);
}

scast_status group_summarize(struct file_group *out, struct job_profile *profile,
                             struct file_sequence *sequences, const struct file_use *const *uses,
                             size_t count, scast_error *err)
{
    const struct darshan_log *log = profile->log;
    struct group_members members = {.uses = uses, .count = count, .largest = uses[0]};
    for (size_t i = 1; i < count; i++)
        if (file_use_extent(uses[i]) > file_use_extent(members.largest))
            members.largest = uses[i];
    *out = (struct file_group){.pattern = pattern_unknown(), .files = count};
    describe_largest(out, log, members.largest);
    find_sharing(out, sequences, log, &members);
    find_access(out, log, &members);
    find_nodes(out, profile);
    /* The threads of one rank can together spend longer in calls than the job ran. */
    out->seconds = log->run_seconds > 0 ? fmin(out->seconds, log->run_seconds) : out->seconds;
    out->run_share = log->run_seconds > 0 ? out->seconds / log->run_seconds : NAN;
    return find_names(out, profile, &members, err);
}
