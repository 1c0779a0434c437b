/* fio's normal and terse output. Neither shows whether jobs shared a file, or had a time limit. */
#include <string.h>

#include "table/tool_fio.h"

struct normal_reading {
    struct fio_start *start;
    struct fio_group *group; /* of the job whose lines these are; or NULL */
    size_t line;
    double bytes[2], milliseconds[2];
    double clients, first_pid;
    bool has_ended; /* a "Run status" was seen */
};

static struct phrase word_after(const char *line, const char *label)
{
    const char *at = strstr(line, label);
    at = at ? at + strlen(label) : "";
    return phrase_of("%.*s", (int)strcspn(at, ", "), at);
}

/* Before version 3, fio wrote KB and MB for the binary units. */
static double old_size_after(const char *line, const char *label)
{
    struct phrase word = word_after(line, label);
    char *unit = strstr(word.text, "B");
    if (unit)
        *unit = '\0';
    return number_after(word.text, "");
}

/* "4096B-4096B", or NAN for a range. */
static double request_after(const char *line, const char *label)
{
    const char *at = strstr(line, label);
    double least = at ? number_after(at, label) : NAN;
    return at && least == number_after(at + strlen(label), "-") ? round(least) : NAN;
}

/* "job: (g=0): rw=write, bs=(R) 4096B-4096B, (W) 4096B-4096B, ..., ioengine=psync, iodepth=1" */
static void take_settings(struct fio_group *group, const char *line)
{
    struct phrase rw = word_after(line, " rw=");
    bool is_old = !strstr(line, "(R) ");
    const char *sizes = strstr(line, " bs=");
    double request[] = {[OPERATION_READ] = request_after(line, is_old ? " bs=" : "(R) "),
                        [OPERATION_WRITE] =
                            request_after(sizes ? sizes : "", is_old ? "/" : "(W) ")};
    if (*group->rw.text) {
        fio_add_other_job(group, rw.text, request);
        return;
    }
    group->rw = rw;
    group->engine = word_after(line, "ioengine=");
    memcpy(group->request, request, sizeof request);
    fio_add_option(group, "ioengine", group->engine.text);
    fio_add_option(group, "iodepth", word_after(line, "iodepth=").text);
}

static void end_job(struct normal_reading *g)
{
    if (g->group)
        fio_add_job(g->group, g->line, g->bytes, g->milliseconds);
    g->group = NULL;
}

/* "job: (groupid=0, jobs=4): err= 0: pid=123: Thu Mar  5 10:00:00 2026" */
static scast_status begin_job(struct normal_reading *g, const char *line, size_t number,
                              scast_error *err)
{
    double pid = number_after(line, " pid=");
    /* With --status-interval, the same processes report again, and only the last report counts. */
    if (g->has_ended && g->clients == 0 && pid != g->first_pid)
        TRY(fio_finish(g->start, err));
    for (size_t i = 0; g->has_ended && pid == g->first_pid && i < g->start->count; i++) {
        struct fio_group *old = &g->start->groups[i];
        old->bytes[0] = old->bytes[1] = old->milliseconds[0] = old->milliseconds[1] = 0;
        old->procs = 0;
        old->line = 0;
    }
    if (!is_known(g->first_pid) || (g->has_ended && g->clients == 0))
        g->first_pid = pid;
    g->has_ended = false;
    struct fio_group *group = fio_group(g->start, number_after(line, "(groupid="));
    g->start->runs->broken += !group;
    if (!group)
        return SCAST_OK;
    const char *date = strstr(line, " pid=") ? strstr(strstr(line, " pid="), ": ") : NULL;
    group->time = phrase_of("%s", date ? date + 2 : "");
    group->procs += number_after(line, " jobs=");
    group->nodes = larger(g->clients, 1);
    group->has_failed |= number_after(line, "err=") > 0;
    if (group->line == 0)
        tool_option_add(group->options,
                        "job:", phrase_of("%.*s", (int)strcspn(line, ":"), line).text);
    g->group = group;
    g->line = number;
    g->bytes[0] = g->bytes[1] = 0;
    return SCAST_OK;
}

/* "write: IOPS=10.7k, BW=667MiB/s (699MB/s)(2048KiB/3msec)", and in version 2
 * "write: io=2048.0KB, bw=682667KB/s, iops=10666, runt=     3msec". */
static void take_figures(struct normal_reading *g, const char *line, size_t operation)
{
    const char *amount = strstr(line, ")(");
    g->bytes[operation] = amount ? number_after(amount, ")(") : old_size_after(line, " io=");
    g->milliseconds[operation] = amount ? number_after(amount, "/") : number_after(line, "runt=");
}

/* The amount has only three or four digits, and the number of requests has all. */
static void take_requests(struct normal_reading *g, const char *line)
{
    const char *totals = strstr(line, "total=");
    bool is_old = strstr(line, "total=r=");
    for (size_t operation = 0; operation < 2 && totals; operation++) {
        const char *label =
            operation == OPERATION_READ ? (is_old ? "=r=" : "=") : (is_old ? "/w=" : ",");
        double bytes = number_after(totals, label) * g->group->request[operation];
        if (fabs(bytes - g->bytes[operation]) < 0.01 * bytes)
            g->bytes[operation] = bytes;
    }
}

scast_status fio_read_normal(struct fio_start *start, const char *text, scast_error *err)
{
    struct normal_reading g = {.start = start, .first_pid = NAN};
    for (struct csv_cursor c = {text, 1}; *c.at;) {
        struct text_line whole = line_take(&c);
        const char *line = unquoted(whole.text);
        bool is_client = strncmp(line, "hostname=", 9) == 0 && strstr(line, " fio=");
        bool has_settings = strstr(line, ": (g=");
        if (is_client || has_settings || strstr(line, ": (groupid=") ||
            strstr(line, "Run status group"))
            end_job(&g);
        if ((is_client || has_settings) && is_known(g.first_pid)) {
            TRY(fio_finish(start, err));
            g = (struct normal_reading){.start = start, .first_pid = NAN};
        }
        g.clients += is_client;
        g.has_ended |= strstr(line, "Run status group") != NULL;
        struct fio_group *group =
            has_settings ? fio_group(start, number_after(line, ": (g=")) : NULL;
        if (group)
            take_settings(group, line);
        else if (strstr(line, ": (groupid=") && strncmp(line, "All clients", 11) != 0)
            TRY(begin_job(&g, line, c.line - 1, err));
        else if (g.group && (strncmp(line, "read:", 5) == 0 || strncmp(line, "read :", 6) == 0))
            take_figures(&g, line, OPERATION_READ);
        else if (g.group && strncmp(line, "write:", 6) == 0)
            take_figures(&g, line, OPERATION_WRITE);
        else if (g.group && strncmp(line, "issued", 6) == 0)
            take_requests(&g, line);
    }
    end_job(&g);
    /* Without its last lines, a report may lack some of its jobs. */
    if (!g.has_ended && is_known(g.first_pid)) {
        start->runs->broken++;
        start->count = 0;
    }
    return SCAST_OK;
}

bool fio_is_terse_line(const char *line)
{
    return *line && strchr("2345", *line) && line[1] == ';' &&
           (*line == '2' || strncmp(line + 2, "fio-", 4) == 0);
}

/* The places of an operation's fields, from its first. */
enum {
    KIB_MOVED,
    KIB_S,
    IOPS,
    RUNTIME,
    PERCENTILES = 12,
    LEAST_LATENCY = 32,
    MOST_LATENCY,
    LEAST_KIB_S = 36,
    MOST_KIB_S,
    SHARE,
    MEAN_KIB_S,
    OPERATION_FIELDS = 41
};
enum { FURTHER_FIELDS_OF_VERSION_5 = 6 };

struct terse_job {
    size_t line;
    struct phrase name;
    double group, bytes[2], milliseconds[2], request[2];
    double group_kib_s; /* as its share of that shows; 0 for a job alone, and NAN if unknown */
    double extremes[4]; /* the least and the most of its latency, and then of its bandwidth */
    bool has_failed;
};

/* IOPS are rounded down to a whole number, so only a power of two can be told for sure. */
static double request_of(double kib_s, double iops)
{
    double bytes = kib_s * KIB / iops;
    double power = exp2(round(log2(bytes)));
    return iops >= 2 && fabs(bytes / power - 1) <= 1 / iops + 1 / kib_s ? power : NAN;
}

static bool read_terse_job(struct terse_job *out, const struct csv_row *row)
{
    size_t name = *row->cells[0] == '2' ? 1 : 2;
    size_t width = OPERATION_FIELDS + (*row->cells[0] == '5' ? FURTHER_FIELDS_OF_VERSION_5 : 0);
    if (row->used < name + 3 + 2 * width ||
        !strstr(row->cells[name + 3 + width + PERCENTILES], "%="))
        return false;
    *out = (struct terse_job){.line = row->line,
                              .name = phrase_of("%s", row->cells[name]),
                              .group = number_after(row->cells[name + 1], ""),
                              .group_kib_s = NAN,
                              .has_failed = number_after(row->cells[name + 2], "") > 0};
    for (size_t operation = 0; operation < 2; operation++) {
        const char *const *cells =
            row->cells + name + 3 + (operation == OPERATION_WRITE ? width : 0);
        double share = number_after(cells[SHARE], "") / 100;
        out->bytes[operation] = number_after(cells[KIB_MOVED], "") * KIB;
        out->milliseconds[operation] = number_after(cells[RUNTIME], "");
        out->request[operation] =
            request_of(number_after(cells[KIB_S], ""), number_after(cells[IOPS], ""));
        static const size_t EXTREMES[] = {LEAST_LATENCY, MOST_LATENCY, LEAST_KIB_S, MOST_KIB_S};
        for (size_t i = 0; i < COUNT_OF(EXTREMES) && out->bytes[operation] > 0; i++)
            out->extremes[i] = number_after(cells[EXTREMES[i]], "");
        if (share > 0)
            out->group_kib_s = share < 1 ? number_after(cells[MEAN_KIB_S], "") / share : 0;
    }
    return true;
}

/* Nothing marks where one start of fio ends and the next begins, as in a file that a loop appended
 * to. But each job gives its share of its group's bandwidth, and so that bandwidth. */
static bool is_of_same_start(const struct terse_job *job, const struct terse_job *last)
{
    if (job->group != last->group)
        return job->group > last->group;
    if (!is_known(job->group_kib_s) || !is_known(last->group_kib_s))
        return true;
    return fabs(job->group_kib_s - last->group_kib_s) < 1e-5 * job->group_kib_s;
}

/* With --status-interval, each report covers the run so far. Nothing marks that, but the extremes
 * of a job can then only widen; and one of them stays, or the reports are whole seconds apart. */
static bool is_later_report(const struct terse_job *job, const struct terse_job *before)
{
    enum { SLACK_MILLISECONDS = 20 };
    const double *now = job->extremes;
    const double *then = before->extremes;
    int operation = job->bytes[OPERATION_WRITE] > 0 ? OPERATION_WRITE : OPERATION_READ;
    double bytes = job->bytes[operation] - before->bytes[operation];
    double step = job->milliseconds[operation] - before->milliseconds[operation];
    if (strcmp(job->name.text, before->name.text) != 0 || now[0] > then[0] || now[1] < then[1] ||
        now[2] > then[2] || now[3] < then[3] ||
        islessgreater(job->request[operation], before->request[operation]))
        return false;
    if (bytes == 0 && step == 0) /* the job is done, and others go on */
        return now[1] > 0 && now[1] == then[1];
    bool one_stays = now[1] == then[1] || now[2] == then[2] || now[3] == then[3];
    bool is_on_time = step > 500 && fabs(remainder(step, 1000)) <= SLACK_MILLISECONDS;
    return bytes > 0 && step > 0 && then[3] > 0 && (one_stays || is_on_time);
}

static scast_status finish_terse(struct fio_start *start, bool has_clients, scast_error *err)
{
    for (struct fio_group *group = start->groups; group < start->groups + start->count; group++) {
        group->nodes = has_clients ? NAN : 1;
        /* A line may stand for a whole group, and with clients for that of one. */
        group->procs = group->procs > 1 && !has_clients ? group->procs : NAN;
    }
    return fio_finish(start, err);
}

scast_status fio_read_terse(struct fio_start *start, const char *text, scast_error *err)
{
    struct csv_row *row = ARENA_NEW(start->runs->arena, struct csv_row, 1);
    TRY_MEMORY(row, err);
    bool has_clients = strstr(text, ";All clients;");
    struct terse_job last = {.line = 0};
    struct terse_job first = last; /* of the last report */
    size_t first_run = 0;          /* that it gave */
    for (struct csv_cursor c = {text, 1}; *c.at; csv_skip_line(&c)) {
        struct terse_job job;
        if (!fio_is_terse_line(c.at))
            continue;
        if (csv_read_row(row, &(struct csv_cursor){c.at, c.line}, ';', NULL) != SCAST_OK ||
            !read_terse_job(&job, row)) {
            start->runs->broken++;
            continue;
        }
        bool is_sum = strcmp(job.name.text, "All clients") == 0;
        if (has_clients ? is_sum : last.line > 0 && !is_of_same_start(&job, &last))
            TRY(finish_terse(start, has_clients, err));
        if (start->count == 0 && !has_clients) {
            if (is_later_report(&job, &first))
                start->runs->count = first_run;
            first = job;
            first_run = start->runs->count;
        }
        last = job;
        struct fio_group *group = is_sum ? NULL : fio_group(start, job.group);
        if (!group)
            continue;
        if (group->line == 0) {
            memcpy(group->request, job.request, sizeof job.request);
            tool_option_add(group->options, "job:", job.name.text);
        }
        if (group->line > 0)
            fio_add_other_job(group, "", job.request);
        if (group->line > 0 && !has_clients && !is_known(job.group_kib_s)) {
            start->runs->remark = "its jobs were too short to show whether they ran side by side, "
                                  "and those of one group are taken to have";
        }
        group->procs++;
        group->has_failed |= job.has_failed;
        fio_add_job(group, job.line, job.bytes, job.milliseconds);
    }
    return finish_terse(start, has_clients, err);
}
