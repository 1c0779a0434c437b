#include "campaign/launch.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "site/site.h"

#define SRUN "srun --nodes={nodes} --ntasks={procs} --ntasks-per-node={ppn} --kill-on-bad-exit=1"

static const char PROBE[] = "stripecast-probe";

static scast_status find_probe(struct launcher *launcher, struct arena *arena, scast_error *err)
{
    const char *named = launcher->probe;
    char path[PATH_MAX];
    bool is_there =
        named ? realpath(named, path) && access(path, X_OK) == 0 : program_beside(path, PROBE);
    launcher->probe = is_there ? arena_text(arena, path)
                      : named  ? NULL
                               : program_find(arena, PROBE);
    TRY_MEMORY(!arena->failed, err);
    if (!launcher->probe && named)
        return FAIL(err, SCAST_EINPUT, "the probe %s is not a program", shown(named).text);
    return launcher->probe ? SCAST_OK
                           : FAIL(err, SCAST_EINPUT,
                                  "%s is neither beside stripecast nor on the PATH; build it where "
                                  "MPI is installed, or name it with --probe",
                                  PROBE);
}

static bool is_srun(const char *name)
{
    return name ? strcmp(name, "srun") == 0 : environment("SLURM_JOB_ID") != NULL;
}

/* Slurm runs the steps of a job side by side only when told to. */
const char *launcher_for_overlap(const char *name)
{
    return is_srun(name) ? SRUN " --overlap --relative={first}" : name;
}

scast_status launcher_find(struct launcher *launcher, struct arena *arena, scast_error *err)
{
    const char *name = launcher->command;
    if (is_srun(name)) {
        launcher->command = SRUN;
    } else if (!name || strcmp(name, "mpiexec") == 0) {
        /* The MPI standard has no flag for processes per node, and the libraries differ. */
        struct words version = {.arena = arena};
        struct child child;
        (void)words_split(&version, "mpiexec --version");
        TRY(child_run(&child, &version, (struct child_limits){.seconds = 30, .grace = 1}, err));
        launcher->command = text_has_word(child.output, "open openrte")
                                ? "mpiexec -n {procs} --map-by ppr:{ppn}:node"
                                : "mpiexec -n {procs} -ppn {ppn}";
    }
    struct words words = {.arena = arena};
    if (!words_split(&words, launcher->command))
        return FAIL(err, SCAST_EINVAL, "--launcher has an open quote");
    if (!strstr(launcher->command, "{procs}") && !strstr(launcher->command, "{ppn}"))
        return FAIL(err, SCAST_EINVAL,
                    "--launcher is srun, mpiexec, or a command with {procs}, {nodes} and {ppn} in "
                    "it, such as 'mpirun -np {procs}'");
    if (words.count > 0 && !strchr(words.list[0], '/') && !program_find(arena, words.list[0]))
        return FAIL(err, SCAST_EINPUT, "the launcher %s is not on the PATH; see --launcher",
                    shown(words.list[0]).text);
    return find_probe(launcher, arena, err);
}

bool probe_has_hdf5(const struct launcher *launcher, struct arena *arena)
{
    if (!launcher->probe)
        return false;
    struct words words = {.arena = arena};
    struct child child;
    words_add(&words, "%s", launcher->probe);
    words_add(&words, "--version");
    return child_run(&child, &words, (struct child_limits){.seconds = 30, .grace = 1}, NULL) ==
               SCAST_OK &&
           child_succeeded(&child) && strstr(child.output, "hdf5");
}

static char *expand_template(struct arena *arena, const char *text, const struct probe_run *run)
{
    const struct pattern *pattern = run->pattern;
    static const char *const NAMES[] = {"{nodes}", "{procs}", "{ppn}", "{first}"};
    double nodes = pattern->value[FEATURE_NODES];
    const double values[] = {nodes, pattern->value[FEATURE_PROCS],
                             pattern->value[FEATURE_PROCS] / nodes, (double)run->first_node};
    size_t size = 3 * strlen(text) + 1; /* no number is three times as long as its name */
    char *filled = ARENA_NEW(arena, char, size);
    for (size_t length = 0; filled && *text; length = strlen(filled)) {
        size_t i = 0;
        while (i < COUNT_OF(NAMES) && strncmp(text, NAMES[i], strlen(NAMES[i])) != 0)
            i++;
        if (i == COUNT_OF(NAMES)) {
            filled[length] = *text++;
        } else {
            text_append(filled, size, "%.0f", values[i]);
            text += strlen(NAMES[i]);
        }
    }
    return filled;
}

struct words launcher_command(struct arena *arena, const struct launcher *launcher,
                              const struct probe_run *run)
{
    struct words words = {.arena = arena};
    const char *start = expand_template(arena, launcher->command, run);
    (void)words_split(&words, start ? start : ""); /* checked when it was found */
    words_add(&words, "%s", launcher->probe);
    words_add(&words, "%s", run->path);
    for (size_t f = FEATURE_FILESTRATEGY; f < STANDARD_FEATURES; f++) {
        const struct feature_type *type = &run->schema->features[f];
        double value = run->pattern->value[f];
        words_add(&words, "--%s=%s", type->name,
                  type->kind == KIND_CATEGORY ? type->levels[(size_t)value]
                                              : phrase_of("%.0f", value).text);
    }
    bool is_posix = run->pattern->value[FEATURE_API] == 0;
    for (size_t i = 0; i < run->hints.count && !is_posix; i++)
        words_add(&words, "--hint=%s=%s", run->hints.list[i].key, run->hints.list[i].value);
    words_add(&words, "--deadline=%.0fms", ceil(run->deadline * 1000));
    words_add(&words, "--settle=%.0fms", launcher->settle * 1000);
    words_add(&words, "--seed=%llu", (unsigned long long)run->seed);
    (void)words_split(&words, launcher->verifies ? "--reuse --keep --verify" : "--reuse --keep");
    if (launcher->is_direct && is_posix)
        words_add(&words, "--direct");
    return words;
}

static scast_status read_result(struct probe_result *out, const char *output,
                                const struct pattern *pattern, scast_error *err)
{
    const char *start = strstr(output, "{\"probe\""); /* launchers print things of their own */
    json_t *result = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    double nodes = 0;
    double procs = 0;
    int is_complete = 0;
    bool is_read = json_unpack(result, "{s:{s:F, s:F}, s:F, s:F, s:F, s:b}", "pattern", "nodes",
                               &nodes, "procs", &procs, "mib_s", &out->mib_s, "bytes", &out->bytes,
                               "seconds", &out->seconds, "complete", &is_complete) == 0;
    json_decref(result);
    out->is_complete = is_complete;
    if (!is_read || !(out->mib_s > 0))
        return FAIL(err, SCAST_EIO, "the probe printed no result");
    if (procs != pattern->value[FEATURE_PROCS])
        return FAIL(err, SCAST_EIO,
                    "the probe ran as %.0f process%s instead of %.0f; is the launcher of the same "
                    "MPI as the probe?",
                    procs, procs == 1 ? "" : "es", pattern->value[FEATURE_PROCS]);
    if (nodes != pattern->value[FEATURE_NODES])
        return FAIL(err, SCAST_EIO,
                    "the probe ran on %.0f node%s instead of %.0f; check --nodes and --launcher",
                    nodes, plural((size_t)nodes), pattern->value[FEATURE_NODES]);
    return SCAST_OK;
}

scast_status launch(struct probe_result *out, struct child *child, const struct words *words,
                    const struct pattern *pattern, struct child_limits limits, scast_error *err)
{
    *child = (struct child){0};
    TRY(child_run(child, words, limits, err));
    return child_succeeded(child) ? read_result(out, child->output, pattern, err)
                                  : child_failure(child, words, limits, err);
}
