#include "table/tool_fio.h"

#include <string.h>

/* Other options name files and logs, and may differ with the stripe count. */
static const char OPTIONS[] =
    "direct sync fsync fdatasync end_fsync fsync_on_close ioengine iodepth fallocate nrfiles "
    "overwrite bsrange bssplit blockalign ba rate rate_iops thinktime verify zonemode zonesize "
    "zoneskip random_distribution file_service_type fadvise_hint lockfile create_on_open loops "
    "rwmixread rwmixwrite";
static const char DEFAULTS[] = "ioengine=psync iodepth=1 nrfiles=1 loops=1 fallocate=native";
static const char POSIX_ENGINES[] = "sync psync vsync pvsync pvsync2 libaio aio posixaio io_uring "
                                    "mmap splice";

struct fio_group *fio_group(struct fio_start *start, double number)
{
    if (!(number >= 0 && number < MAX_FIO_GROUPS))
        return NULL;
    while ((double)start->count <= number)
        start->groups[start->count++] = (struct fio_group){.nodes = NAN,
                                                           .filestrategy = NAN,
                                                           .request = {NAN, NAN},
                                                           .size = NAN,
                                                           .is_timed = true};
    return &start->groups[(size_t)number];
}

void fio_add_job(struct fio_group *group, size_t line, const double bytes[2],
                 const double milliseconds[2])
{
    group->line = group->line ? group->line : line;
    for (size_t operation = 0; operation < 2; operation++)
        if (bytes[operation] > 0) {
            group->bytes[operation] += bytes[operation];
            group->milliseconds[operation] =
                fmax(group->milliseconds[operation], milliseconds[operation]);
        }
}

void fio_add_option(struct fio_group *group, const char *name, const char *value)
{
    value = *value ? value : "1";
    if (strcmp(name, "buffered") == 0 && strcmp(value, "0") == 0)
        tool_option_add(group->options, "direct=1", "");
    struct phrase word = phrase_of("%s=%s", name, value);
    if (word_in(name, OPTIONS) && strcmp(value, "0") != 0 && !word_in(word.text, DEFAULTS))
        tool_option_add(group->options, word.text, "");
}

void fio_add_other_job(struct fio_group *group, const char *rw, const double request[2])
{
    group->jobs_differ |= strcmp(rw, group->rw.text) != 0;
    for (size_t operation = 0; operation < 2; operation++)
        if (islessgreater(request[operation], group->request[operation]))
            group->request[operation] = NAN;
}

/* `bytes` are those of the pattern, which include both operations if the group mixes them. */
static scast_status add_run(struct tool_runs *runs, const struct fio_group *group, size_t operation,
                            double bytes, scast_error *err)
{
    const char *rw = group->jobs_differ ? "" : group->rw.text;
    struct tool_run run = tool_run_unknown(group->line);
    double *value = run.pattern.value;
    value[FEATURE_OPERATION] = (double)operation;
    value[FEATURE_NODES] = group->nodes;
    value[FEATURE_PROCS] = group->procs > 0 ? group->procs : NAN;
    value[FEATURE_FILESTRATEGY] = group->filestrategy;
    value[FEATURE_REQSIZE] = group->request[operation];
    if (*rw)
        value[FEATURE_SPATIALITY] = strncmp(rw, "rand", 4) == 0 ? RANDOM_ACCESS
                                    : strchr(rw, ':')           ? STRIDED
                                                                : CONTIGUOUS;
    double share = group->procs > 0 ? group->procs : 1;
    if (group->has_failed || (group->is_timed && (group->repeats || bytes > group->size)))
        bytes = group->size;
    else if (group->is_timed && !is_known(group->size))
        bytes = bytes_if_round(bytes / share) * share;
    value[FEATURE_TOTALDATA] = bytes;
    run.planned = group->is_timed && bytes < group->size ? group->size : NAN;
    if (!group->has_failed)
        run.mib_s = group->bytes[operation] / MIB / (group->milliseconds[operation] / 1000);
    run.api = word_in(group->engine.text, POSIX_ENGINES) ? "posix" : group->engine.text;
    run.time = group->time.text;
    run.tested = group->tested.text;
    run.options = group->options;
    return tool_runs_add(runs, run, err);
}

static scast_status add_group(struct tool_runs *runs, struct fio_group *group, scast_error *err)
{
    const char *rw = group->rw.text;
    double written = group->bytes[OPERATION_WRITE];
    double read = group->bytes[OPERATION_READ];
    /* The reads of a job that only writes come afterwards, to verify. */
    bool only_writes = strstr(rw, "write") && !strstr(rw, "read") && !group->jobs_differ;
    if (written > 0 && read > 0 && !only_writes) {
        runs->remark = "a run that wrote and read counts once for each, with the option 'mixed'";
        tool_option_add(group->options, "mixed", "");
        TRY(add_run(runs, group, OPERATION_WRITE, written + read, err));
        return add_run(runs, group, OPERATION_READ, written + read, err);
    }
    size_t operation =
        written > 0 || (only_writes && !(read > 0)) ? OPERATION_WRITE : OPERATION_READ;
    if (group->bytes[operation] > 0 || (group->has_failed && *rw))
        return add_run(runs, group, operation, group->bytes[operation], err);
    runs->broken += !strstr(rw, "trim");
    return SCAST_OK;
}

scast_status fio_finish(struct fio_start *start, scast_error *err)
{
    for (size_t i = 0; i < start->count; i++)
        if (start->groups[i].line > 0)
            TRY(add_group(start->runs, &start->groups[i], err));
    start->count = 0;
    return SCAST_OK;
}

/* fio may print several forms at once, of which the first here tells the most. */
static char form_of(const char *text)
{
    if (strstr(text, "\"fio version\""))
        return 'j';
    if (strstr(text, ": (groupid=") && strstr(text, "err="))
        return 't';
    for (const char *at = strstr(text, "%=0;"); at; at = strstr(at, "%=0;")) {
        const char *line = at;
        while (line > text && line[-1] != '\n')
            line--;
        if (fio_is_terse_line(line))
            return 'c';
        at = strchrnul(at, '\n');
    }
    return '\0';
}

static bool recognizes(const char *text)
{
    return form_of(text) != '\0';
}

static scast_status read_fio(struct tool_runs *out, const char *text, scast_error *err)
{
    struct fio_start start = {out, ARENA_NEW(out->arena, struct fio_group, MAX_FIO_GROUPS), 0};
    TRY_MEMORY(start.groups, err);
    out->form = form_of(text);
    TRY(out->form == 'j'   ? fio_read_json(&start, text, err)
        : out->form == 't' ? fio_read_normal(&start, text, err)
                           : fio_read_terse(&start, text, err));
    return fio_finish(&start, err);
}

const struct tool FIO_TOOL = {"fio", recognizes, read_fio};
