#include "diagnose/grouping.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

/* With fewer requests than this, similar files can seem to differ in spatiality by chance. */
enum { MIN_REQUESTS = 64 };

/* Sizes that are more doublings apart than this, with none between, go into separate groups. */
enum { MAX_GAP_DOUBLINGS = 3 };

/* The POSIX level moves this much more than was asked for only under data sieving. */
static const double MIN_SIEVING_RATIO = 1.2;

/* Starts as {0}. Small files say little each, so their evidence is summed. */
struct spatial_evidence {
    double bytes[3]; /* that point to each spatiality */
    double bytes_by_sureness[SURE_UNKNOWN];
    double requests, adjoining, backward;
};

struct spatiality_vote {
    unsigned spatiality;
    enum sureness sureness;
};

static struct spatiality_vote strided_if(bool is_strided, enum sureness sureness)
{
    return (struct spatiality_vote){.spatiality = is_strided ? STRIDED : CONTIGUOUS,
                                    .sureness = sureness};
}

/* Segments of a shared file make every rank jump. In a file of its own a rank may jump now and
 * then, past a header, and still be contiguous. */
static bool jumps_enough(double jumps, double requests, double ranks, double passes)
{
    return jumps >= larger(2, 0.75 * ranks * passes) && (ranks > 1 || jumps >= requests / 10);
}

static struct spatiality_vote by_trace(struct spatial_evidence *evidence,
                                       const struct file_use *use,
                                       const struct request_order *steps)
{
    double all = (double)steps->adjoining + steps->forward + steps->backward;
    evidence->requests += all;
    evidence->adjoining += steps->adjoining;
    evidence->backward += steps->backward;
    /* A trace of MPI-IO shows where a call starts, and not the holes within it. */
    return strided_if(jumps_enough(steps->forward, all, use->ranks, 1),
                      use->is_aggregated ? SURE_LIKELY : SURE_EXACT);
}

/* An aggregator covers all that one call of every rank spans. If the ranks' blocks are b apart and
 * their requests t long, that is (P - 1) b + t bytes for P t, which gives b. */
static struct spatiality_vote by_aggregation(const struct file_use *use,
                                             const struct darshan_log *log)
{
    const struct file_usage *mpiio = log_file_usage(log, use->file, MODULE_MPIIO);
    const struct file_usage *posix = log_file_usage(log, use->file, MODULE_POSIX);
    /* Reads of a file that was also written include those that filled holes. */
    size_t operation = mpiio->flows[OPERATION_WRITE]->collective_calls > 0 &&
                               posix->flows[OPERATION_WRITE]->bytes > 0
                           ? OPERATION_WRITE
                           : use->operation;
    const struct access_stats *issued = mpiio->flows[operation];
    const struct access_stats *received = posix->flows[operation];
    double request = request_size(issued);
    double ranks = larger(use->ranks, 2);
    double excess = received->bytes / issued->bytes;
    double block =
        excess > MIN_SIEVING_RATIO ? request * (excess * ranks - 1) / (ranks - 1) : request;
    bool is_seen_whole = block < request_size(received) - request / 2;
    return strided_if(is_seen_whole && received->extent > 1.5 * ranks * block, SURE_GUESS);
}

static struct spatiality_vote by_counters(struct spatial_evidence *evidence,
                                          const struct file_use *use,
                                          const struct file_usage *posix)
{
    const struct access_stats *flow = use->received;
    double size = request_size(flow);
    double requests =
        request_size_sureness(flow) == SURE_GUESS ? flow->bulk_calls : flow->sizes[0].count;
    double rounds = larger(round(use->issued->bytes / larger(flow->extent, 1)), 1);
    /* Beginning at offset 0 counts as going back, and so may each small request. */
    evidence->requests += flow->calls;
    evidence->adjoining += flow->consecutive;
    evidence->backward +=
        larger(requests - flow->sequential - smaller(rounds, larger(posix->opens, 1)), 0);

    double jumps = 0;
    for (size_t i = 0; posix->gaps && i < MAX_TALLIES; i++)
        if (posix->gaps[i].bytes >= size / 2)
            jumps = larger(jumps, posix->gaps[i].count);
    jumps = smaller(jumps, flow->sequential - flow->consecutive); /* gaps count reads and writes */
    double passes = larger(smaller(rounds, posix->opens / use->ranks), 1);
    /* HDF5 jumps between its data and its metadata as well. */
    bool are_of_data =
        use->file->dataset_bytes == 0 || (jumps >= requests / 4 && jumps > 2 * passes);
    return strided_if(are_of_data && jumps_enough(jumps, requests, use->ranks, passes),
                      SURE_LIKELY);
}

static bool is_traced(const struct access_stats *flow)
{
    double steps = (double)flow->steps.adjoining + flow->steps.forward + flow->steps.backward;
    return steps > 0 && steps + flow->ranks >= flow->bulk_calls / 2;
}

/* ROMIO reads before HDF5's collective writes, and past the end of the file each such read leaves a
 * gap in the counters that the program never made. */
static bool reads_before_writing(const struct file_use *use, const struct darshan_log *log)
{
    const struct file_usage *mpiio = log_file_usage(log, use->file, MODULE_MPIIO);
    double writes = mpiio ? mpiio->flows[OPERATION_WRITE]->collective_calls : 0;
    return writes > 0 && log_file_usage(log, use->file, MODULE_POSIX)->switches >= writes;
}

static struct spatiality_vote classify(struct spatial_evidence *evidence,
                                       const struct file_use *use, const struct darshan_log *log)
{
    const struct file_usage *posix = log_file_usage(log, use->file, MODULE_POSIX);
    const struct log_file *file = use->file;
    bool is_sieved = !use->is_aggregated && use->operation == OPERATION_WRITE &&
                     use->received->bytes > MIN_SIEVING_RATIO * use->issued->bytes;
    /* Ranks that each have a part of several datasets jump from one to the next. */
    if (is_sieved || (use->ranks > 1 && file->dataset_bytes > 1.5 * file->largest_dataset_bytes))
        return strided_if(true, SURE_LIKELY);
    /* The POSIX level has the better trace, but it shows the program only if MPI-IO added no
     * requests of its own. */
    bool is_passed_on = !use->is_aggregated && use->received->bytes < 1.01 * use->issued->bytes;
    const struct access_stats *own = is_passed_on ? use->received : use->issued;
    if (is_traced(own))
        return by_trace(evidence, use, &own->steps);
    if (!posix || use->received != posix->flows[use->operation])
        return strided_if(false, SURE_GUESS); /* no other level keeps offsets */
    if (!use->is_aggregated && file->dataset_bytes > 0 && reads_before_writing(use, log))
        return strided_if(false, SURE_GUESS);
    return use->is_aggregated ? by_aggregation(use, log) : by_counters(evidence, use, posix);
}

static void spatial_evidence_add(struct spatial_evidence *evidence, const struct file_use *use,
                                 const struct darshan_log *log)
{
    struct spatiality_vote vote = classify(evidence, use, log);
    evidence->bytes[vote.spatiality] += use->issued->bytes;
    evidence->bytes_by_sureness[vote.sureness] += use->issued->bytes;
}

/* CONTIGUOUS, STRIDED or RANDOM_ACCESS. README.md gives the rules. */
static unsigned spatiality_of(enum sureness *sureness, const struct spatial_evidence *evidence)
{
    *sureness = SURE_EXACT;
    for (size_t s = 0; s < SURE_UNKNOWN; s++)
        if (evidence->bytes_by_sureness[s] > evidence->bytes_by_sureness[*sureness])
            *sureness = (enum sureness)s;
    if (evidence->backward >= larger(2, evidence->requests / 10) &&
        evidence->adjoining < evidence->requests / 2)
        return RANDOM_ACCESS;
    return evidence->bytes[STRIDED] > evidence->bytes[CONTIGUOUS] ? STRIDED : CONTIGUOUS;
}

const struct mount *log_mount_of(const struct darshan_log *log, const char *path)
{
    const struct mount *found = NULL;
    size_t longest = 0;
    for (const struct mount *mount = log->mounts; mount < log->mounts + log->mount_count; mount++) {
        size_t length = path_prefix_length(mount->path, path);
        if (length > longest) {
            found = mount;
            longest = length;
        }
    }
    return found;
}

/* Ignores digits, so that "step_9/" and "step_10/" on one file system hash alike. */
static uint64_t directory_hash(const struct darshan_log *log, const char *name, size_t length)
{
    const struct mount *mount = log_mount_of(log, name);
    uint64_t hash = mount ? (uint64_t)(mount - log->mounts) + 1 : 0;
    for (size_t i = 0; i < length; i++)
        if (!is_digit(name[i]))
            hash = hash * 1099511628211U + (unsigned char)name[i];
    return hash;
}

static uint64_t behaviour_key(const struct file_use *use, const struct darshan_log *log)
{
    struct layout layout;
    log_file_layout(&layout, log, use->file);
    uint64_t count =
        layout.count
            ? layout.components[bulk_component(&layout, file_use_extent(use))].striping.count + 1
            : 0;
    uint64_t spatiality = 0;
    if (use->issued->bulk_calls >= MIN_REQUESTS) {
        struct spatial_evidence evidence = {.requests = 0};
        enum sureness unused;
        spatial_evidence_add(&evidence, use, log);
        spatiality = spatiality_of(&unused, &evidence);
    }
    return count << 8 | spatiality << 6 | (uint64_t)use->api << 3 |
           (uint64_t)use->is_collective << 2 | (uint64_t)(use->ranks > 1) << 1 | use->operation;
}

static bool group_by_kind(uint32_t *group_of, size_t *group_count, const struct file_use *uses,
                          size_t use_count, const struct darshan_log *log)
{
    struct keyset kinds = {.key_size = 2 * sizeof(uint64_t)};
    uint64_t key[2] = {0, 0};
    const char *last = "";
    size_t last_length = SIZE_MAX;
    bool has_room = true;
    for (size_t i = 0; i < use_count && has_room; i++) {
        const char *name = log_file_name(log, uses[i].file);
        size_t length = (size_t)(file_base_name(name) - name);
        if (length != last_length || strncmp(name, last, length) != 0)
            key[0] = directory_hash(log, name, length);
        last = name;
        last_length = length;
        key[1] = behaviour_key(&uses[i], log);
        has_room = keyset_add(&kinds, key, &group_of[i]);
    }
    *group_count = kinds.count;
    keyset_free(&kinds);
    return has_room;
}

static unsigned doublings(const struct file_use *use, bool of_request)
{
    return (unsigned)smaller(ilogb(of_request ? request_size(use->issued) : use->issued->bytes),
                             63);
}

/* Splits groups only at gaps, since a fixed boundary would separate files of nearly equal size. */
static bool split_at_gaps(uint32_t *group_of, size_t *group_count, const struct file_use *uses,
                          size_t use_count, bool of_request)
{
    uint64_t *occupied = calloc(*group_count + 1, sizeof *occupied);
    struct keyset parts = {.key_size = 2 * sizeof(uint32_t)};
    bool has_room = occupied != NULL;
    for (size_t i = 0; i < use_count && has_room; i++)
        occupied[group_of[i]] |= (uint64_t)1 << doublings(&uses[i], of_request);
    for (size_t i = 0; i < use_count && has_room; i++) {
        uint32_t key[2] = {group_of[i], doublings(&uses[i], of_request)};
        for (uint32_t below = key[1]; below-- > 0 && key[1] - below <= MAX_GAP_DOUBLINGS;)
            if (occupied[key[0]] >> below & 1U)
                key[1] = below;
        has_room = keyset_add(&parts, key, &group_of[i]);
    }
    *group_count = parts.count;
    keyset_free(&parts);
    free(occupied);
    return has_room;
}

struct group_members {
    double bytes;
    size_t count;
    const struct file_use **uses;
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
struct file_sequence {
    double ranks, seconds;
};

/* `sequences` is scratch space with one for each rank. */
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
    enum sureness sureness = request_size_sureness(&sum);
    double size = request_size(&sum);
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
    group->largest = use->file;
    group->largest_size = file_use_extent(use);
    group->is_input = !was_written(log, use->file);
    log_file_layout(&group->layout, log, use->file);
    group->bulk = bulk_component(&group->layout, group->largest_size);
    group->is_aggregated = use->is_aggregated;
    group->received_size = request_size(use->received);
    group->received_ranks = fmin(use->received->ranks, use->ranks);
    group->api = use->api;
    group->sureness[FEATURE_API] = use->api_sureness;
    set_feature(group, FEATURE_OPERATION, (double)use->operation, SURE_EXACT);
    set_feature(group, FEATURE_COLLECTIVE, use->is_collective, SURE_EXACT);
}

static scast_status summarize(struct file_group *out, struct job_profile *profile,
                              struct file_sequence *sequences, const struct group_members *m,
                              scast_error *err)
{
    const struct darshan_log *log = profile->log;
    *out = (struct file_group){.pattern = pattern_unknown(), .files = m->count};
    describe_largest(out, log, m->largest);
    find_sharing(out, sequences, log, m);
    find_access(out, log, m);
    find_nodes(out, profile);
    /* The threads of one rank can together spend longer in calls than the job ran. */
    out->seconds = log->run_seconds > 0 ? fmin(out->seconds, log->run_seconds) : out->seconds;
    out->run_share = log->run_seconds > 0 ? out->seconds / log->run_seconds : NAN;
    return find_names(out, profile, m, err);
}

/* Ties go by the groups' numbers, which is the order of their lists in memory. */
static int compare_by_bytes(const void *left, const void *right)
{
    const struct group_members *a = left;
    const struct group_members *b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return (a->uses > b->uses) - (a->uses < b->uses);
}

scast_status profile_find_groups(struct job_profile *profile, struct arena *scratch,
                                 scast_error *err)
{
    struct file_use *uses;
    size_t use_count;
    size_t count;
    TRY(file_uses_list(&uses, &use_count, scratch, profile->log, err));
    uint32_t *group_of = ARENA_NEW(scratch, uint32_t, use_count);
    TRY_MEMORY(group_of && group_by_kind(group_of, &count, uses, use_count, profile->log) &&
                   split_at_gaps(group_of, &count, uses, use_count, true) &&
                   split_at_gaps(group_of, &count, uses, use_count, false),
               err);
    const struct file_use **room = ARENA_NEW(scratch, const struct file_use *, use_count);
    struct group_members *lists = ARENA_NEW(scratch, struct group_members, count);
    profile->groups = ARENA_NEW(&profile->arena, struct file_group, size_min(count, MAX_GROUPS));
    struct file_sequence *sequences = ARENA_NEW(scratch, struct file_sequence, profile->log->procs);
    TRY_MEMORY(room && lists && sequences && profile->groups, err);
    for (size_t i = 0; i < use_count; i++)
        lists[group_of[i]].count++;
    for (struct group_members *m = lists; m < lists + count; m++) {
        m->uses = room;
        room += m->count;
        m->count = 0;
    }
    for (size_t i = 0; i < use_count; i++) {
        struct group_members *m = &lists[group_of[i]];
        m->uses[m->count++] = &uses[i];
        m->bytes += uses[i].issued->bytes;
        profile->bytes += uses[i].issued->bytes;
        if (!m->largest || file_use_extent(&uses[i]) > file_use_extent(m->largest))
            m->largest = &uses[i];
    }
    qsort(lists, count, sizeof *lists, compare_by_bytes);
    profile->group_count = size_min(count, MAX_GROUPS);
    profile->groups_left_out = count - profile->group_count;
    for (size_t g = 0; g < profile->group_count; g++)
        TRY(summarize(&profile->groups[g], profile, sequences, &lists[g], err));
    return SCAST_OK;
}
