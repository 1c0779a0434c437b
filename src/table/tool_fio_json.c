/* fio's --output-format=json and json+. */
#include <string.h>

#include "base/keyset.h"
#include "output/json.h"
#include "table/tool_fio.h"

static const char *const OPERATIONS[] = {[OPERATION_WRITE] = "write", [OPERATION_READ] = "read"};

/* An entry of "jobs", which is a whole group under group_reporting. */
struct job {
    json_t *entry, *own, *global;
    size_t line;
};

/* What the entries of a group show together. */
struct tally {
    double entries, hosts;
    double numjobs, size_each, busy_milliseconds;
    bool names_files, shares_file;
};

struct reading {
    struct fio_start *start;
    struct tally *tallies;
    double began, ended, bytes; /* of the last report; the times are seconds since 1970 */
    size_t first_run;           /* that it gave */
};

/* The value under the first of these names that the job has, else the global one; else NULL. */
static const char *option(const struct job *job, const char *names)
{
    for (int is_global = 0; is_global < 2; is_global++)
        for (const char *rest = names; *rest;) {
            const char *value = json_string_value(
                json_object_get(is_global ? job->global : job->own, text_next_item(&rest).text));
            if (value)
                return value;
        }
    return NULL;
}

static bool is_on(const struct job *job, const char *names)
{
    return option(job, names) && strcmp(option(job, names), "0") != 0;
}

/* To fio "4k" and "4kB" are binary and "4KiB" is decimal, unless kb_base=1000 swaps them. */
static double size_of(const struct job *job, const char *text)
{
    double value;
    int digits = text ? (int)strspn(text, "0123456789") : 0;
    if (digits == 0 || !quantity_parse(&value, QUANTITY_NONE, phrase_of("%.*s", digits, text).text))
        return NAN;
    struct phrase unit = phrase_of("%.*s", (int)strcspn(text + digits, ","), text + digits);
    if (!*unit.text || text_same_but_for_case(unit.text, "b"))
        return value;
    bool is_swapped = option(job, "kb_base") && strcmp(option(job, "kb_base"), "1000") == 0;
    bool is_decimal = (to_lower(unit.text[1]) == 'i') != is_swapped;
    double factor =
        unit_factor(QUANTITY_SIZE, phrase_of(is_decimal ? "%cB" : "%c", *unit.text).text);
    return factor > 0 && unit_factor(QUANTITY_SIZE, unit.text) > 0 ? value * factor : NAN;
}

static void take_options(struct fio_group *group, const struct job *job)
{
    json_t *sets[] = {job->global, job->own};
    for (size_t i = 0; i < 2; i++)
        for (void *at = json_object_iter(sets[i]); at; at = json_object_iter_next(sets[i], at)) {
            const char *name = json_object_iter_key(at);
            if (i > 0 || !json_object_get(job->own, name))
                fio_add_option(group, name, json_text_at(sets[i], name));
        }
    if (is_on(job, "offset_increment"))
        tool_option_add(group->options, "offset_increment", "");
}

static struct phrase path_of(const struct job *job)
{
    const char *directory = option(job, "directory");
    const char *file = option(job, "filename,filename_format");
    return phrase_of("%s%s%s", directory ? directory : "", directory ? "/" : "",
                     file ? file : json_text_at(job->entry, "jobname"));
}

static const char *rw_of(const struct job *job)
{
    const char *rw = option(job, "rw,readwrite");
    return rw ? rw : "read";
}

static void find_requests(double request[2], const struct job *job)
{
    const char *text = option(job, "bs,blocksize");
    const char *comma = text ? strchr(text, ',') : NULL; /* before the size of writes */
    request[OPERATION_READ] = text && text != comma ? size_of(job, text) : 4 * KIB;
    request[OPERATION_WRITE] =
        comma && comma[1] ? size_of(job, comma + 1) : request[OPERATION_READ];
    if (option(job, "bsrange,blocksize_range,bssplit"))
        request[OPERATION_READ] = request[OPERATION_WRITE] = NAN;
}

static void take_first_job(struct fio_group *group, struct tally *tally, const struct job *job)
{
    *tally = (struct tally){.numjobs = NAN, .size_each = NAN, .names_files = true};
    if (!job->own && !job->global)
        return; /* fio 2.2 printed no options */
    const char *engine = option(job, "ioengine");
    const char *file = option(job, "filename,filename_format");
    group->rw = phrase_of("%s", rw_of(job));
    group->engine = phrase_of("%s", engine ? engine : "psync");
    group->tested = path_of(job);
    find_requests(group->request, job);
    group->is_timed = is_on(job, "runtime,timeout");
    group->repeats = is_on(job, "time_based");
    *tally = (struct tally){
        .numjobs = option(job, "numjobs") ? size_of(job, option(job, "numjobs")) : 1,
        .size_each = size_of(job, option(job, "io_size,io_limit,size")),
        .names_files = file && strchr(file, ':'),
        .shares_file = file && !strstr(file, "$jobnum") && !strstr(file, "$clientuid")};
    take_options(group, job);
}

static void take_job(struct fio_group *group, struct tally *tally, const struct job *job)
{
    double request[2];
    find_requests(request, job);
    if (group->line == 0)
        take_first_job(group, tally, job);
    else if (*group->rw.text)
        fio_add_other_job(group, rw_of(job), request);
    tally->shares_file &= strcmp(path_of(job).text, group->tested.text) == 0;
    double bytes[2];
    double milliseconds[2];
    for (size_t operation = 0; operation < 2; operation++) {
        const json_t *figures = json_object_get(job->entry, OPERATIONS[operation]);
        if (!figures && strstr(group->rw.text, OPERATIONS[operation]))
            figures = json_object_get(job->entry, "mixed"); /* under unified_rw_reporting */
        /* Before "io_kbytes" came, in 2.21, "io_bytes" counted KiB. */
        bytes[operation] =
            json_number_at(figures, "io_bytes") * (json_object_get(figures, "io_kbytes") ? 1 : KIB);
        milliseconds[operation] = json_number_at(figures, "runtime");
    }
    fio_add_job(group, job->line, bytes, milliseconds);
    group->has_failed |= json_number_at(job->entry, "error") > 0;
    tally->entries++;
    tally->busy_milliseconds += json_number_at(job->entry, "job_runtime");
}

/* An entry for a whole group shows the options of its first job only. If its processes were busy
 * for longer than that job's could be, there were others, and their number is unknown. */
static void count_processes(struct fio_group *group, const struct tally *tally)
{
    double span = group->milliseconds[OPERATION_WRITE] + group->milliseconds[OPERATION_READ];
    group->nodes = tally->hosts;
    group->procs = tally->entries > tally->hosts ? tally->entries : tally->hosts * tally->numjobs;
    if (tally->busy_milliseconds > group->procs * (1.2 * span + 100))
        group->procs = NAN;
    group->size = group->procs * tally->size_each;
    if (!tally->names_files)
        group->filestrategy = tally->shares_file ? SHARED_FILE : FILE_PER_PROCESS;
}

static scast_status take_jobs(struct reading *g, const json_t *report, size_t line,
                              struct keyset *hosts, scast_error *err)
{
    const json_t *jobs = json_object_get(report, "jobs");
    json_t *global = json_object_get(report, "global options");
    jobs = jobs ? jobs : json_object_get(report, "client_stats");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *entry = json_array_get(jobs, i);
        if (strcmp(json_text_at(entry, "jobname"), "All clients") == 0)
            continue; /* it sums up groups that ran one after another */
        struct fio_group *group = fio_group(g->start, json_number_at(entry, "groupid"));
        g->start->runs->broken += !group;
        if (!group)
            continue;
        struct tally *tally = &g->tallies[group - g->start->groups];
        take_job(group, tally,
                 &(struct job){entry, json_object_get(entry, "job options"),
                               json_is_array(global) ? json_array_get(global, 0) : global, line});
        const char *host = json_text_at(entry, "hostname");
        uint64_t key[] = {(uint64_t)(group - g->start->groups), hash_bytes(host, strlen(host))};
        size_t before = hosts->count;
        uint32_t number;
        TRY_MEMORY(keyset_add(hosts, key, &number), err);
        tally->hosts += hosts->count > before;
    }
    return SCAST_OK;
}

static scast_status take_report(void *context, const json_t *report, size_t line, scast_error *err)
{
    struct reading *g = context;
    struct tool_runs *runs = g->start->runs;
    runs->broken += !report;
    struct keyset hosts = {.key_size = 2 * sizeof(uint64_t)};
    scast_status status = take_jobs(g, report, line, &hosts, err);
    keyset_free(&hosts);
    TRY(status);
    double ended = json_number_at(report, "timestamp_ms") / 1000;
    double began = ended;
    double bytes = 0;
    for (size_t i = 0; i < g->start->count; i++) {
        struct fio_group *group = &g->start->groups[i];
        if (group->line == 0)
            continue;
        count_processes(group, &g->tallies[i]);
        if (json_object_get(report, "timestamp"))
            group->time = phrase_of("%.0f", json_number_at(report, "timestamp"));
        began -= fmax(group->milliseconds[0], group->milliseconds[1]) / 1000;
        bytes += group->bytes[0] + group->bytes[1];
    }
    if (g->start->count == 0)
        return SCAST_OK;
    /* With --status-interval, each report covers the run so far, and only the last counts. */
    if (began < g->ended - 0.1 && fabs(began - g->began) < 1 + 0.05 * (ended - began) &&
        bytes >= g->bytes)
        runs->count = g->first_run;
    *g = (struct reading){g->start, g->tallies, began, ended, bytes, runs->count};
    return fio_finish(g->start, err);
}

scast_status fio_read_json(struct fio_start *start, const char *text, scast_error *err)
{
    struct tally *tallies = ARENA_NEW(start->runs->arena, struct tally, MAX_FIO_GROUPS);
    TRY_MEMORY(tallies, err);
    return each_json_object(text, take_report, &(struct reading){start, tallies, NAN, NAN, 0, 0},
                            err);
}
