#include "diagnose/grouping.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "diagnose/spatiality.h"

/* With fewer requests than this, similar files can seem to differ in spatiality by chance. */
enum { MIN_REQUESTS = 64 };

/* Sizes that are more doublings apart than this, with none between, go into separate groups. */
enum { MAX_GAP_DOUBLINGS = 3 };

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

/* Darshan does not follow links, and drops the mounts that it has no room for. So a path that lies
 * only under the root, or under a container's overlay, may lead anywhere. */
static const char *fs_type_of(const struct mount *mount)
{
    bool is_sure = mount && strcmp(mount->path, "/") != 0 &&
                   !word_in(mount->type, "overlay overlayfs fuse.fuse-overlayfs rootfs autofs");
    return is_sure ? mount->type : "";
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
    const uint64_t python[2] = {0, UINT64_MAX};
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
        key[1] = uses[i].is_python ? 0 : behaviour_key(&uses[i], log);
        has_room = keyset_add(&kinds, uses[i].is_python ? python : key, &group_of[i]);
    }
    *group_count = kinds.count;
    keyset_free(&kinds);
    return has_room;
}

static unsigned doublings(const struct file_use *use, bool of_request)
{
    if (use->is_python)
        return 0;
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
    group->fs_type = group->layout.count ? "lustre" : fs_type_of(group->mount);
    return SCAST_OK;
}

/* Files with the same lowest rank are taken to be used one after another, and others at once. */
struct file_sequence {
    double ranks, seconds, received_seconds, bytes;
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
        sequence->seconds += file_use_seconds(use);
        sequence->received_seconds += use->received->seconds;
        sequence->bytes += use->issued->busiest_bytes;
        group->seconds = group->issued.seconds = larger(group->seconds, sequence->seconds);
        group->received.seconds = larger(group->received.seconds, sequence->received_seconds);
        group->issued.busiest_bytes = larger(group->issued.busiest_bytes, sequence->bytes);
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

/* What the file system read beyond the program's own reads served to fill holes in its writes. */
static void add_hole_reads(struct file_group *group, const struct file_use *use,
                           const struct file_usage *posix, const struct darshan_log *log)
{
    const struct access_stats *reads = posix->flows[OPERATION_READ];
    const struct access_stats *asked =
        log_file_usage(log, use->file, MODULE_MPIIO)->flows[OPERATION_READ];
    if (4 * posix->switches < use->received->calls)
        return;
    group->hole_reads.bytes += larger(reads->bytes - asked->bytes, 0);
    group->hole_reads.calls += larger(reads->calls - asked->calls, 0);
    group->hole_reads.seconds += asked->bytes > 0 ? 0 : reads->seconds;
}

static void sum_files(struct file_group *group, const struct darshan_log *log)
{
    double rank_open_seconds = 0;
    for (size_t i = 0; i < group->files; i++) {
        const struct file_use *use = group->uses[i];
        bool is_passed_on = use->received != use->issued;
        const struct file_usage *lowest =
            log_file_usage(log, use->file, is_passed_on ? MODULE_POSIX : use->level);
        flow_add(&group->issued, use->issued);
        flow_add(&group->received, use->received);
        group->opens += lowest->opens;
        rank_open_seconds += use->received->rank_meta_seconds * open_time_share(lowest);
        if (is_passed_on && use->operation == OPERATION_WRITE)
            add_hole_reads(group, use, lowest, log);
    }
    group->start = group->issued.start;
    group->end = group->issued.end;
    if (group->issued.rank_seconds > 0)
        group->open_seconds =
            group->seconds * smaller(rank_open_seconds / group->issued.rank_seconds, 1);
}

static void find_access(struct file_group *group, const struct darshan_log *log,
                        const struct group_members *m)
{
    const struct access_stats *sum = &group->issued;
    struct spatial_evidence evidence = {.requests = 0};
    for (size_t i = 0; i < m->count; i++)
        spatial_evidence_add(&evidence, m->uses[i], log);
    enum sureness sureness = request_size_sureness(sum);
    double size = request_size(sum);
    /* HDF5's small requests can push a few large ones out of Darshan's list of common sizes. */
    double slab = m->largest->file->dataset_request;
    if (sureness == SURE_GUESS && fabs(slab - size) < size / 2)
        set_feature(group, FEATURE_REQSIZE, slab, SURE_LIKELY);
    else
        set_feature(group, FEATURE_REQSIZE, size, sureness);
    unsigned spatiality = spatiality_of(&sureness, &evidence);
    set_feature(group, FEATURE_SPATIALITY, spatiality, sureness);
    /* A module that ran out of room lacks whole files, so the total is a lower bound. */
    set_feature(group, FEATURE_TOTALDATA, sum->bytes,
                log->modules[m->largest->level].partial ? SURE_AT_LEAST : SURE_EXACT);
    group->mean_seconds = sum->rank_seconds / group->pattern.value[FEATURE_PROCS];
    group->meta_share = sum->rank_seconds > 0 ? sum->rank_meta_seconds / sum->rank_seconds : 0;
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
    group->largest_data = smaller(use->received->bytes, group->largest_size);
    group->is_input = !was_written(log, use->file);
    log_file_layout(&group->layout, log, use->file);
    group->layout_may_hide_components =
        group->layout.count > 0 && use->file->has_one_component_only;
    group->bulk = bulk_component(&group->layout, group->largest_size);
    group->is_aggregated = use->is_aggregated;
    group->received_size = request_size(use->received);
    group->received_ranks = fmin(use->received->ranks, use->ranks);
    group->is_python = use->is_python;
    group->api = use->api;
    group->sureness[FEATURE_API] = use->api_sureness;
    set_feature(group, FEATURE_OPERATION, (double)use->operation, SURE_EXACT);
    set_feature(group, FEATURE_COLLECTIVE, use->is_collective, use->collective_sureness);
}

static scast_status summarize(struct file_group *out, struct job_profile *profile,
                              struct file_sequence *sequences, const struct group_members *m,
                              scast_error *err)
{
    const struct darshan_log *log = profile->log;
    *out = (struct file_group){.pattern = pattern_unknown(), .files = m->count, .uses = m->uses};
    describe_largest(out, log, m->largest);
    find_sharing(out, sequences, log, m);
    /* The threads of one rank can together spend longer in calls than the job ran. */
    out->seconds = log->run_seconds > 0 ? fmin(out->seconds, log->run_seconds) : out->seconds;
    sum_files(out, log);
    find_access(out, log, m);
    find_nodes(out, profile);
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
    TRY(file_uses_list(&uses, &use_count, &profile->arena, profile->log, err));
    uint32_t *group_of = ARENA_NEW(scratch, uint32_t, use_count);
    TRY_MEMORY(group_of && group_by_kind(group_of, &count, uses, use_count, profile->log) &&
                   split_at_gaps(group_of, &count, uses, use_count, true) &&
                   split_at_gaps(group_of, &count, uses, use_count, false),
               err);
    const struct file_use **room = ARENA_NEW(&profile->arena, const struct file_use *, use_count);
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
