#include "monitor/finished_job.h"

#include <string.h>

#include "audit/copies.h"
#include "base/file.h"
#include "diagnose/causes.h"

/* Anything shorter is mostly the noise of caches and of opening files. */
static const double LEAST_SECONDS = 0.1;
static const double LEAST_BYTES = 1 << 20;

/* A cause that may cost this share of a group's time is what its speed tells of. */
static const double HOLDING_SHARE = 0.25;

static bool lies_below(const struct file_group *group, const char *mount)
{
    if (*mount)
        return path_prefix_length(mount, group->directory) > 0 ||
               (group->mount && path_prefix_length(mount, group->mount->path) > 0);
    return !word_in(group->fs_type, "tmpfs ramfs devtmpfs proc sysfs squashfs");
}

static bool is_telling(const struct file_group *group, const struct job_profile *profile)
{
    return group->seconds >= LEAST_SECONDS && group_bytes(group) >= LEAST_BYTES &&
           isfinite(group_mib_s(group)) && group_mib_s(group) > 0 && !group->is_python &&
           group_matters(group, profile) && !symptom_of(group->symptoms, FINDING_CACHED);
}

/* Benchmarks have small, random and misaligned requests too, and patterns say so. */
static bool is_held_back(const struct file_group *group)
{
    static const enum finding UNLIKE_BENCHMARKS[] = {
        FINDING_DATA_SIEVING,    FINDING_SPARSE_WRITES, FINDING_FREQUENT_SYNC,  FINDING_STDIO,
        FINDING_REDUNDANT_READS, FINDING_SLOW_TARGET,   FINDING_RANK_IMBALANCE, FINDING_STRAGGLERS};
    for (size_t i = 0; i < COUNT_OF(UNLIKE_BENCHMARKS); i++) {
        const struct symptom *symptom = symptom_of(group->symptoms, UNLIKE_BENCHMARKS[i]);
        if (symptom && (symptom->low + symptom->high) / 2 >= HOLDING_SHARE * group->seconds)
            return true;
    }
    return group->open_seconds >= HOLDING_SHARE * group->seconds;
}

static scast_status find_targets(struct finished_run *run, struct arena *arena,
                                 const struct darshan_log *log, const struct file_group *group,
                                 scast_error *err)
{
    struct keyset seen = {.key_size = sizeof(uint32_t)};
    bool has_room = true;
    for (size_t f = 0; f < group->files && has_room; f++) {
        const struct log_file *file = group->uses[f]->file;
        for (size_t i = 0; i < file->stripe_count && has_room; i++)
            has_room =
                keyset_add(&seen, &log->stripes[file->first_stripe + i].target, &(uint32_t){0});
    }
    if (has_room && seen.count > 0 && seen.count <= MAX_COUNT) {
        run->targets = arena_copy(arena, seen.keys, seen.count, sizeof(uint32_t));
        run->target_count = seen.count;
    }
    keyset_free(&seen);
    TRY_MEMORY(has_room && !arena->failed, err);
    return SCAST_OK;
}

/* MPI-IO's bytes are among those of POSIX. Neighbouring bins are joined until they fit. */
static void take_activity(struct job_activity *out, const struct heat_map *heat)
{
    size_t joined = (heat->bins + MAX_ACTIVITY_BINS - 1) / MAX_ACTIVITY_BINS;
    if (joined == 0 || !(heat->bin_seconds > 0 && heat->bin_seconds < LAST_JOB_TIME))
        return;
    out->bins = (heat->bins + joined - 1) / joined;
    out->bin_seconds = heat->bin_seconds * (double)joined;
    for (size_t operation = 0; operation < 2; operation++)
        for (size_t band = 0; band < heat->bands; band++)
            for (size_t bin = 0; bin < heat->bins; bin++)
                out->bytes[operation][bin / joined] +=
                    (float)fmin(fmax(heat_bytes(heat, MODULE_POSIX, operation, band, bin) +
                                         heat_bytes(heat, MODULE_STDIO, operation, band, bin),
                                     0),
                                0x1p64);
}

static scast_status add_run(struct finished_job *job, struct arena *arena,
                            const struct job_profile *profile, const struct file_group *group,
                            const struct schema *schema, scast_error *err)
{
    struct job_run *added = &job->runs[job->run_count++];
    *added = (struct job_run){.run = {.time = job->end,
                                      .user = job->user,
                                      .pattern = group_pattern(group, schema),
                                      .striping = group_striping(group),
                                      .mib_s = group_mib_s(group)},
                              .seconds = group->seconds,
                              .rounds = group->rounds,
                              .is_held_back = is_held_back(group),
                              .predicted = {NAN, NAN, NAN},
                              .by_model = {NAN, NAN, NAN}};
    text_append(added->run.application, NAME_SIZE, "%s", profile->program.text);
    return find_targets(&added->run, arena, profile->log, group, err);
}

scast_status finished_job_of(struct finished_job *out, struct arena *arena,
                             const struct job_profile *profile, const char *mount, scast_error *err)
{
    const struct darshan_log *log = profile->log;
    double start = log->start + fmax(log->start_fraction, 0);
    *out = (struct finished_job){.identity = log_digest(log),
                                 .job = log->job,
                                 .user = log->user,
                                 .start = start,
                                 .end = start + fmax(log->run_seconds, 0),
                                 .io_seconds = profile->io_seconds};
    if (!(out->start >= 0 && out->end < LAST_JOB_TIME))
        return FAIL(err, SCAST_EINPUT, "its start or end is damaged");
    take_activity(&out->activity, &log->heat);
    struct schema *schema = ARENA_NEW(arena, struct schema, 1);
    TRY_MEMORY(schema, err);
    schema_init(schema);
    TRY(schema_add_log_apis(schema, err));
    const char *directory = NULL;
    for (const struct file_group *g = profile->groups; g < profile->groups + profile->group_count;
         g++) {
        if (!lies_below(g, mount))
            continue;
        if (!directory && g->pattern.value[FEATURE_OPERATION] == OPERATION_WRITE)
            directory = g->directory;
        if (out->run_count < MAX_JOB_RUNS && is_telling(g, profile))
            TRY(add_run(out, arena, profile, g, schema, err));
    }
    out->directory = arena_text(arena, directory ? directory : "");
    TRY_MEMORY(out->directory, err);
    return SCAST_OK;
}
