#include "monitor/history_match.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "darshan/program.h"
#include "monitor/daily_series.h"

/* A program that starts the one that follows its options. An option is taken to have a value unless
 * it is listed, since those that have one are far more. */
static const struct launcher {
    const char *names, *switches, *pairs; /* options with no value, and with two */
    const char *nodes, *procs;
    bool joins_values; /* as in -n4 */
} LAUNCHERS[] = {
    {"srun",
     "-E -H -I -K -k -l -O -Q -s -u -v -X -Z --contiguous --disable-status --exact --exclusive "
     "--hold --immediate --kill-on-bad-exit --label --no-allocate --no-kill --overcommit "
     "--overlap --oversubscribe --preserve-env --propagate --pty --quiet --quit-on-interrupt "
     "--spread-job --unbuffered --use-min-nodes --verbose",
     "", "-N --nodes", "-n --ntasks", true},
    {"mpirun mpiexec mpiexec.hydra mpirun.openmpi mpiexec.openmpi mpirun.mpich mpiexec.mpich",
     "-l -q -v -verbose -envall -envnone -genvall -genvnone -prepend-rank -oversubscribe "
     "--allow-run-as-root --display-allocation --display-map --label --line-buffer --no-transfer "
     "--nooversubscribe --oversubscribe --quiet --report-bindings --tag-output "
     "--timestamp-output --use-hwthread-cpus --verbose",
     "-mca --mca --gmca --prtemca --pmixmca -genv -env", "", "-n -np --n --np -c", false},
    {"aprun", "-b -B -q -T -ss", "", "", "-n --pes", true},
    {"env", "- -i -v --ignore-environment", "", "", "", true},
    {"time nohup", "-a -p -v --append --portability --verbose", "", "", "", true}};

static const char SHELLS[] = "sh bash dash ksh zsh csh tcsh";
static const char SEVERAL_PROGRAMS[] = ": --multi-prog --app -app -configfile --configfile";

static const struct launcher *launcher_of(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(LAUNCHERS); i++)
        if (word_in(file_base_name(word), LAUNCHERS[i].names))
            return &LAUNCHERS[i];
    return NULL;
}

/* NAN for anything but one whole number, such as a range of nodes. */
static double size_of(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits < 10 && !text[digits] && *text != '0'
               ? (double)strtol(text, NULL, 10)
               : NAN;
}

/* Returns the word after the option and its values. */
static char *const *take_option(struct coming_job *job, char *const *word,
                                const struct launcher *launcher)
{
    const char *text = *word++;
    if (strcmp(text, "--") == 0 || word_in(text, launcher->switches))
        return word;
    bool is_joined = launcher->joins_values && text[1] && text[1] != '-' && text[2];
    size_t length = is_joined ? 2 : strcspn(text, "=");
    const char *value = text[length] ? text + length + !is_joined : *word ? *word++ : "";
    struct phrase name = phrase_of("%.*s", (int)size_min(length, NAME_SIZE), text);
    if (word_in(name.text, launcher->nodes))
        job->nodes = size_of(value);
    if (word_in(name.text, launcher->procs))
        job->procs = size_of(value);
    return word + (*word && word_in(text, launcher->pairs));
}

scast_status coming_job_of_command(struct coming_job *job, char *const *command, scast_error *err)
{
    char *const *word = command;
    for (const struct launcher *launcher; *word && (launcher = launcher_of(*word));)
        for (word++; *word && (**word == '-' || (*word)[strcspn(*word, "=/")] == '=');)
            word = **word == '-' ? take_option(job, word, launcher) : word + 1;
    for (char *const *any = command; *any; any++)
        if (word > command && (any < word || **any == ':') && word_in(*any, SEVERAL_PROGRAMS))
            return FAIL(err, SCAST_EINPUT, "the command runs several programs");
    if (!*word)
        return FAIL(err, SCAST_EINPUT, "the command shows no program");
    const char *name = file_base_name(*word);
    const char *ending = strrchr(name, '.');
    if (word_in(ending ? ending + 1 : name, SHELLS))
        return FAIL(err, SCAST_EINPUT, "a shell script does not show which program it runs");
    char line[4096] = "";
    for (; *word; word++)
        text_append(line, sizeof line, "%s ", *word);
    job->application = program_of(line);
    if (program_lacks_script(job->application.text))
        return FAIL(err, SCAST_EINPUT, "the command names no script for %s", job->application.text);
    if (job->nodes > job->procs) /* a step that takes only a part of the allocation */
        job->nodes = job->procs;
    return SCAST_OK;
}

/* 0 if either is not known. */
static double doublings_between(double a, double b)
{
    return fmax(fabs(log2(a / b)), 0);
}

static double size_gap(const struct past_job *past, const struct coming_job *job)
{
    /* Many logs do not show the nodes, but there were no more of them than processes. */
    double nodes = !is_known(past->nodes) && job->nodes > past->procs ? past->procs : past->nodes;
    return larger(doublings_between(nodes, job->nodes), doublings_between(past->procs, job->procs));
}

/* Whether more processes write more in all, or each writes less, is not known. So each file is
 * taken to keep its size, which is what limits its useful stripes. */
static void scale(struct past_job *past, const struct coming_job *job)
{
    double by_nodes = job->nodes / past->nodes;
    double factor = is_known(job->procs) ? job->procs / past->procs
                    : is_known(by_nodes) ? by_nodes
                                         : 1;
    double nodes = is_known(job->nodes) ? job->nodes : ceil(past->nodes * factor);
    past->is_scaled = size_gap(past, job) > 0;
    for (struct past_group *g = past->groups; g < past->groups + past->group_count; g++) {
        double *value = g->files.pattern.value;
        double before = value[FEATURE_PROCS];
        if (before == 1 && past->procs > 1) /* one process does the I/O of a job of any size */
            continue;
        value[FEATURE_PROCS] = larger(round(before * factor), 1);
        double share = value[FEATURE_NODES] / past->nodes;
        if (is_known(nodes))
            value[FEATURE_NODES] =
                smaller(ceil(nodes * (is_known(share) ? share : 1)), value[FEATURE_PROCS]);
        if (value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS)
            value[FEATURE_TOTALDATA] =
                ceil(value[FEATURE_TOTALDATA] * value[FEATURE_PROCS] / before);
    }
}

scast_status history_match(struct past_job **out, struct past_job *jobs, size_t count,
                           const struct coming_job *job, scast_error *err)
{
    /* As doublings of the size: a run elsewhere, and one that is a month older. */
    static const double ELSEWHERE = 0.5;
    static const double PER_DAY = 0.25 / 30;
    double least = HUGE_VAL;
    bool is_recent = false;
    *out = NULL;
    for (struct past_job *past = jobs; past < jobs + count; past++) {
        double days = (job->time - past->end) / DAY_SECONDS;
        bool is_here =
            job->directory && path_prefix_length(job->directory, past->groups->files.directory);
        double gap = size_gap(past, job) + (is_here ? 0 : ELSEWHERE) + PER_DAY * days;
        is_recent |= days <= MAX_HISTORY_DAYS;
        if (days <= MAX_HISTORY_DAYS && size_gap(past, job) <= log2(MAX_SCALING) && gap < least) {
            least = gap;
            *out = past;
        }
    }
    if (!is_recent)
        return FAIL(err, SCAST_EINPUT, "%s last ran more than %d days ago", job->application.text,
                    MAX_HISTORY_DAYS);
    if (!*out)
        return FAIL(err, SCAST_EINPUT, "no recent run of %s is within %d times this job's size",
                    job->application.text, MAX_SCALING);
    scale(*out, job);
    return SCAST_OK;
}

const char *history_directory(const struct past_job *match, const struct past_job *jobs,
                              size_t count, const char *start)
{
    const char *directory = match->groups->files.directory;
    size_t runs = 0;
    for (const struct past_job *past = jobs; past < jobs + count; past++) {
        if (strcmp(past->groups->files.directory, directory) != 0)
            return strcmp(directory, start) == 0 ? directory : NULL;
        runs += past->runs;
    }
    return *directory == '/' && (runs > 1 || path_prefix_length(start, directory)) ? directory
                                                                                   : NULL;
}

struct phrase past_job_shown(const struct past_job *job)
{
    struct phrase text =
        phrase_of("%s's run of %.10s with %.0f process%s", job->application.text,
                  time_shown(job->end).text, job->procs, job->procs == 1 ? "" : "es");
    if (is_known(job->nodes))
        text_append(text.text, sizeof text.text, " on %.0f node%s", job->nodes,
                    plural((size_t)job->nodes));
    if (job->is_scaled)
        text_append(text.text, sizeof text.text, ", scaled");
    return text;
}
