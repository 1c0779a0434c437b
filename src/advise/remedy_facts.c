#include "advise/remedy_facts.h"

#include <string.h>

#include "advise/log_commands.h"
#include "base/file.h"
#include "base/units.h"
#include "fs/hints.h"

/* ROMIO's default, and the most that is advised, as each aggregator holds that much memory. */
static const double USUAL_BUFFER = 16 * MIB;
static const double LARGEST_BUFFER = 128 * MIB;

enum { MOST_RANKS_ON_NODE = 64 };

static const struct file_group *group_of_file(const struct job_profile *profile,
                                              const struct log_file *file)
{
    for (const struct file_group *g = profile->groups; g < profile->groups + profile->group_count;
         g++)
        for (size_t i = 0; i < g->files; i++)
            if (g->uses[i]->file == file)
                return g;
    return NULL;
}

/* Darshan is often built without its modules for HDF5 and PnetCDF, and has none for NetCDF. */
static void find_library(struct remedy_facts *facts, const struct darshan_log *log)
{
    const struct file_group *g = facts->group;
    const char *dot = strrchr(log_file_name(log, g->largest), '.');
    struct phrase suffix = folded(dot ? dot : "");
    bool is_netcdf = word_in(suffix.text, "nc nc4 cdf");
    bool is_parallel = facts->traits & USES_MPIIO;
    facts->is_library_guessed = is_netcdf && g->api != API_PNETCDF;
    if (g->api == API_PNETCDF) {
        facts->libraries = LIB_PNETCDF;
    } else if (is_netcdf) {
        bool may_be_classic = g->api != API_HDF5 && strcmp(suffix.text, "nc4") != 0;
        facts->libraries = LIB_NETCDF | (is_parallel && may_be_classic ? LIB_PNETCDF : 0);
    } else if (g->api == API_HDF5 || word_in(suffix.text, "h5 hdf5 he5")) {
        facts->libraries = LIB_HDF5;
        facts->is_library_guessed = g->api != API_HDF5;
    } else {
        facts->libraries = is_parallel ? LIB_MPIIO : LIB_PLAIN;
    }
}

/* Open MPI tests its locks on a file beside each that it opens. A Cray system may run it too. */
static unsigned dialects_of(const struct darshan_log *log)
{
    for (size_t i = 0; i < log->file_count; i++)
        if (strstr(log_file_name(log, &log->files[i]), ".locktest."))
            return DIALECT_OPEN_MPI;
    for (const struct mount *mount = log->mounts; mount < log->mounts + log->mount_count; mount++)
        if (strcmp(mount->type, "dvs") == 0 || path_prefix_length("/opt/cray", mount->path))
            return DIALECT_CRAY;
    return ALL_DIALECTS;
}

static unsigned operation_of(const struct file_group *group)
{
    return group->pattern.value[FEATURE_OPERATION] == OPERATION_READ ? READS : WRITES;
}

static double stripe_of(const struct file_group *group)
{
    return group && group_striping(group).stripe_size ? (double)group_striping(group).stripe_size
                                                      : MIB;
}

/* One on each node, and more than there are now. */
static double aggregators_for(const struct file_group *g)
{
    double procs = g->pattern.value[FEATURE_PROCS];
    double nodes = g->pattern.value[FEATURE_NODES];
    return is_known(nodes)
               ? nodes
               : fmin(fmax(ceil(procs / MOST_RANKS_ON_NODE), 2 * g->received_ranks), procs);
}

/* What one collective call gives each aggregator. */
static double buffer_for(const struct file_group *g)
{
    double bytes = request_size(&g->issued) * g->ranks_per_file / fmax(g->received_ranks, 1);
    return fmin(ceil(bytes / USUAL_BUFFER) * USUAL_BUFFER, LARGEST_BUFFER);
}

static unsigned traits_of(const struct file_group *g)
{
    uint32_t stripes = group_striping(g).count;
    const struct {
        enum trait trait;
        bool holds;
    } tests[] = {
        {IS_INPUT, g->is_input},
        {IS_SHARED, g->ranks_per_file > 1},
        {IS_STREAM, g->api == API_STDIO},
        {USES_MPIIO, g->uses[0]->level == MODULE_MPIIO},
        {IS_COLLECTIVE, g->pattern.value[FEATURE_COLLECTIVE] == 1},
        {IS_AGGREGATED, g->is_aggregated},
        {IS_ON_LUSTRE, fs_types_possible(group_fs_type(g)) == fs_types_named("lustre")},
        {HAS_LARGE_CALLS, request_size(&g->issued) >= stripe_of(g)},
        {HAS_SLOW_CALL,
         g->issued.longest_call > g->seconds / 2 && g->issued.calls >= 3 * g->ranks_per_file},
        {HAS_FEW_STRIPES, stripes > 0 && stripes < aggregators_for(g)},
        {FILLS_BUFFER, buffer_for(g) > USUAL_BUFFER},
    };
    unsigned traits = operation_of(g);
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        traits |= tests[i].holds ? tests[i].trait : 0;
    return traits;
}

static const char *number(struct arena *arena, double value)
{
    return arena_text(arena, phrase_of("%.0f", value).text);
}

static const char *shell_word(struct arena *arena, const char *path)
{
    struct words words = {.arena = arena};
    if (!path)
        return NULL;
    words_add(&words, "%s", path);
    return words_shown(&words);
}

static const char *slow_targets(struct arena *arena, const struct symptom *symptom, bool as_names)
{
    char list[MAX_NAMED_TARGETS * sizeof "OST00000000, "] = "";
    for (size_t i = 0; i < symptom->target_count; i++)
        if (as_names)
            text_list(list, sizeof list, phrase_of("OST%04x", symptom->targets[i]).text);
        else
            text_append(list, sizeof list, "%s%u", i ? "," : "", symptom->targets[i]);
    return arena_text(arena, list);
}

/* One that holds a file of the group, and is not among the slow ones. */
static const char *usual_target(struct arena *arena, const struct remedy_facts *facts,
                                const struct darshan_log *log)
{
    const struct symptom *symptom = &facts->cause->symptom;
    for (size_t i = 0; facts->group && i < facts->group->files; i++) {
        const struct log_file *file = facts->group->uses[i]->file;
        bool is_usual = file->stripe_count > 0;
        for (size_t k = 0; is_usual && k < symptom->target_count; k++)
            is_usual = log->stripes[file->first_stripe].target != symptom->targets[k];
        if (is_usual)
            return number(arena, log->stripes[file->first_stripe].target);
    }
    return NULL;
}

static void find_values(struct remedy_facts *facts, struct arena *arena,
                        const struct darshan_log *log)
{
    const struct file_group *g = facts->group;
    const struct symptom *symptom = &facts->cause->symptom;
    const struct remedy_value values[MAX_REMEDY_VALUES] = {
        {"stripe", number(arena, stripe_of(g))},
        {"stripe_shown", arena_text(arena, size_shown(stripe_of(g)).text)},
        {"aggregators", g ? number(arena, aggregators_for(g)) : NULL},
        {"buffer", g ? number(arena, buffer_for(g)) : NULL},
        {"buffer_shown", g ? arena_text(arena, size_shown(buffer_for(g)).text) : NULL},
        {"directory", shell_word(arena, g ? safe_directory(g) : NULL)},
        {"file", shell_word(arena, g && g->files == 1 && g->has_exact_paths ? g->name : NULL)},
        {"slow_names", slow_targets(arena, symptom, true)},
        {"slow_indexes", slow_targets(arena, symptom, false)},
        {"slowest_index", number(arena, symptom->targets[0])},
        {"usual_index", usual_target(arena, facts, log)},
    };
    memcpy(facts->values, values, sizeof values);
}

struct remedy_facts remedy_facts_of(struct arena *arena, const struct cause *cause,
                                    const struct job_profile *profile,
                                    const struct log_advice *advice)
{
    struct remedy_facts facts = {.cause = cause,
                                 .advice = advice,
                                 .group = cause->group_count
                                              ? cause->groups[0]
                                              : group_of_file(profile, cause->symptom.example),
                                 .libraries = LIB_PLAIN,
                                 .dialects = dialects_of(profile->log),
                                 .traits = cause->group_count ? 0 : OF_JOB};
    bool is_python = strncmp(profile->program.text, "python", strlen("python")) == 0;
    for (size_t i = 0; i < profile->group_count; i++)
        is_python |= profile->groups[i].is_python;
    facts.traits |= is_python ? IS_PYTHON : 0;
    facts.traits |= cause->symptom.is_counted ? HAS_COUNTLESS_CALLS : 0;
    facts.traits |= profile->log->log_count > 1 ? LACKS_MPI : 0;
    for (size_t i = 0; i < cause->group_count; i++)
        facts.traits |= operation_of(cause->groups[i]);
    if (facts.group) {
        facts.traits |= traits_of(facts.group);
        find_library(&facts, profile->log);
    }
    find_values(&facts, arena, profile->log);
    return facts;
}
