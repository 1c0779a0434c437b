#include "diagnose/profile.h"

#include <string.h>

#include "base/units.h"
#include "base/walk.h"
#include "darshan/join.h"
#include "darshan/program.h"
#include "diagnose/grouping.h"
#include "diagnose/rules.h"

/* A trace names only the hosts of ranks that did I/O, so the user's figure counts for more. */
static scast_status find_nodes(struct job_profile *profile, const struct node_hints *hints,
                               scast_error *err)
{
    const struct darshan_log *log = profile->log;
    double shown_by_log = log->procs == 1 ? 1 : log->hosts > 0 ? (double)log->hosts : NAN;
    bool log_is_exact = log->procs == 1 || log->ranks_with_host == log->procs;
    struct sacct_nodes listed = hints->sacct ? sacct_nodes(hints->sacct, log->job, log->procs)
                                             : (struct sacct_nodes){.count = NAN};
    double scheduled = listed.count;
    bool is_scheduled = !hints->nodes && is_known(scheduled);
    double given = hints->nodes          ? (double)hints->nodes
                   : is_known(scheduled) ? scheduled
                   : hints->per_node     ? ceil(log->procs / (double)hints->per_node)
                                         : NAN;
    if (!log_is_exact && given > log->procs)
        return FAIL(err, SCAST_EINPUT, "its %u processes cannot fill %.0f nodes", log->procs,
                    given);
    bool uses_log = log_is_exact || !is_known(given) || given < shown_by_log;
    profile->nodes = uses_log ? shown_by_log : given;
    profile->nodes_from = !is_known(profile->nodes) ? ""
                          : uses_log                ? "log"
                          : is_scheduled            ? "sacct"
                                                    : "flag";
    profile->nodes_sureness = !is_known(profile->nodes)                       ? SURE_UNKNOWN
                              : uses_log && !log_is_exact                     ? SURE_AT_LEAST
                              : !uses_log && is_scheduled && !listed.is_exact ? SURE_GUESS
                                                                              : SURE_EXACT;
    if (is_known(given) && given != profile->nodes && (hints->nodes || hints->per_node))
        log_warn(profile->log, phrase_of("the log shows %.0f node%s, which is used, not %.0f",
                                         profile->nodes, plural((size_t)profile->nodes), given));
    return SCAST_OK;
}

/* MPI-IO's time includes that of the POSIX calls below it, so the two are not added. */
static void find_time(struct job_profile *profile)
{
    const struct level_totals *totals = profile->log->totals;
    const struct level_totals *busiest =
        &totals[totals[MODULE_MPIIO].seconds > totals[MODULE_POSIX].seconds];
    const struct level_totals *streams = &totals[MODULE_STDIO];
    double seconds = fmax(busiest->seconds, 0) + fmax(streams->seconds, 0);
    double summed = busiest->rank_seconds + streams->rank_seconds;
    profile->io_seconds = fmin(seconds, profile->log->run_seconds);
    profile->meta_share =
        summed > 0 ? (busiest->rank_meta_seconds + streams->rank_meta_seconds) / summed : 0;
}

static scast_status describe(struct job_profile *out, const struct node_hints *hints,
                             scast_error *err)
{
    TRY(find_nodes(out, hints, err));
    out->program = program_of(out->log->command);
    find_time(out);
    struct arena scratch = {0};
    scast_status status = profile_find_groups(out, &scratch, err);
    if (status == SCAST_OK)
        status = apply_rules(out, &scratch, err);
    arena_free(&scratch);
    return status;
}

scast_status profile_load(struct job_profile *out, const char *path, const struct node_hints *hints,
                          struct log_options options, scast_error *err)
{
    *out = (struct job_profile){.log = NULL};
    if (strcmp(path, "-") != 0 && is_folder(path)) {
        struct job_logs job;
        TRY(folder_job(&job, &out->arena, path, err));
        scast_status status = darshan_load_job(&out->log, job, options, err);
        TRY(job.count > 1 ? status : log_name_in_error(status, job.marks->path, err));
    } else {
        TRY(darshan_load(&out->log, path, options, err));
    }
    out->log->is_one_of_several = log_is_one_of_several(out->log, path);
    if (out->log->is_one_of_several)
        log_warn(out->log, phrase_of("this is one process of a larger job; for the whole job, name "
                                     "a folder that holds all of its logs"));
    return describe(out, hints, err);
}

scast_status profile_load_job(struct job_profile *out, struct job_logs job,
                              const struct node_hints *hints, struct log_options options,
                              scast_error *err)
{
    *out = (struct job_profile){.log = NULL};
    TRY(darshan_load_job(&out->log, job, options, err));
    out->log->is_one_of_several = log_is_of_lone_worker(out->log);
    return describe(out, hints, err);
}

void profile_free(struct job_profile *profile)
{
    darshan_free(profile->log);
    arena_free(&profile->arena);
    profile->log = NULL;
}

scast_status schema_add_log_apis(struct schema *schema, scast_error *err)
{
    double level;
    return level_parse(&level, schema, FEATURE_API, api_name(API_PNETCDF), err);
}

struct pattern group_pattern(const struct file_group *group, const struct schema *schema)
{
    struct pattern pattern = group->pattern;
    const struct feature_type *type = &schema->features[FEATURE_API];
    for (size_t level = 0; level < type->level_count; level++)
        if (strcmp(folded(type->levels[level]).text, api_name(group->api)) == 0)
            pattern.value[FEATURE_API] = (double)level;
    return pattern;
}

const char *group_kind(const struct file_group *group)
{
    if (group->pattern.value[FEATURE_OPERATION] == OPERATION_READ)
        return group->is_input ? "input" : "output";
    bool trickles = group->pattern.value[FEATURE_REQSIZE] < KIB && group->largest_size < 64 * MIB;
    return trickles ? "log" : "output";
}

double group_mib_s(const struct file_group *group)
{
    return group->seconds > 0 ? group_bytes(group) / MIB / group->seconds : NAN;
}

struct striping group_striping(const struct file_group *group)
{
    const struct component *bulk = &group->layout.components[group->bulk];
    return group->layout.count ? bulk->striping : (struct striping){0};
}
