/* The course of a run: create, settle, write, and perhaps read. MPI's own calls need no checks,
 * because by default a failure in one ends the job; those on files do. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/units.h"
#include "probe/probe.h"
#include "report/fields.h"

enum { EXIT_USAGE = 2, MAX_TRACED = 1 << 26 };

struct pass {
    bool is_read, checks;
    uint64_t limit;    /* of requests */
    double deadline;   /* 0 for none */
    double *times;     /* or NULL */
    uint64_t requests; /* that this rank made */
    uint64_t bytes;    /* of all ranks */
    double seconds;    /* until the last had closed */
    json_t *hints;     /* or NULL */
};

static struct part part_of(const struct settings *s, const struct team *team, int share)
{
    struct part part = {s, .share = (uint64_t)share, .shares = (uint64_t)team->size};
    part.requests = s->total / part.shares / s->request;
    MPI_Comm_split(MPI_COMM_WORLD, 0, share, &part.team);
    text_append(part.path, PATH_MAX, "%s%s", s->path,
                s->is_shared ? "" : phrase_of(".%d", share).text);
    return part;
}

static bool owns_file(const struct part *part)
{
    return !part->settings->is_shared || part->share == 0;
}

/* No file with data is ever overwritten. */
static void create_files(const struct part *part)
{
    struct stat facts;
    if (owns_file(part) && lstat(part->path, &facts) == 0 &&
        !(part->settings->reuses && S_ISREG(facts.st_mode) && facts.st_size == 0))
        abandon("%s exists; remove it, or if it is empty use --reuse", part->path);
    MPI_Barrier(part->team);
    /* Striping hints act only if MPI-IO makes the file. */
    const struct io_api *api = part->settings->api == &POSIX_API ? &POSIX_API : &MPIIO_API;
    struct handle handle = {part};
    api->open(&handle);
    api->close(&handle);
    MPI_Barrier(part->team);
}

/* Ranks that make collective calls have to stop together. */
static bool is_late(const struct part *part, double end)
{
    int own = clock_steady() > end;
    int any = own;
    if (part->settings->is_collective)
        MPI_Allreduce(&own, &any, 1, MPI_INT, MPI_LOR, ranks_of_file(part));
    return any;
}

/* Lets a caller start several jobs at set times, however long each takes to launch. */
static void pass_gate(const char *gate, const struct team *team)
{
    if (!gate || team->rank != 0)
        return; /* the others wait at the pass's barrier */
    int fd = open(gate, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        abandon_errno("create", gate);
    for (; fd >= 0; fd = open(gate, O_RDONLY | O_CLOEXEC)) {
        close(fd);
        clock_sleep(0.01);
    }
}

static void make_pass(struct pass *pass, const struct part *part)
{
    const struct settings *s = part->settings;
    unsigned char *data = !pass->is_read || pass->checks ? data_make(part) : NULL;
    unsigned char *got = pass->is_read ? allocate(s->request) : NULL;
    struct handle handle = {part, pass->is_read};
    MPI_Barrier(part->team);
    double start = clock_steady();
    s->api->open(&handle);
    if (s->api != &POSIX_API)
        pass->hints = hints_in_effect(handle.file);
    uint64_t i = 0;
    for (;
         i < pass->limit && !(i > 0 && pass->deadline > 0 && is_late(part, start + pass->deadline));
         i++) {
        uint64_t offset = request_offset(part, i);
        const unsigned char *bytes = data ? data_at(data, offset, s->request) : NULL;
        if (pass->times)
            pass->times[2 * i] = clock_steady();
        if (got)
            s->api->read(&handle, offset, got);
        else
            s->api->write(&handle, offset, bytes);
        if (pass->times)
            pass->times[2 * i + 1] = clock_steady();
        if (got && bytes && memcmp(got, bytes, s->request) != 0)
            abandon("the request at byte %llu of %s is not what was written",
                    (unsigned long long)offset, part->path);
    }
    s->api->close(&handle);
    double seconds = clock_steady() - start;
    uint64_t bytes = i * s->request;
    pass->requests = i;
    MPI_Allreduce(&seconds, &pass->seconds, 1, MPI_DOUBLE, MPI_MAX, part->team);
    MPI_Allreduce(&bytes, &pass->bytes, 1, MPI_UINT64_T, MPI_SUM, part->team);
    free(data);
    free(got);
}

/* Only advice to the kernel, so a refusal is no failure. */
static void drop_cache(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        (void)posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
        close(fd);
    }
}

/* The requests that were made in the share which this rank reads. */
static uint64_t requests_to_read(const struct part *writer, const struct part *reader, uint64_t own)
{
    uint64_t *made = allocate(writer->shares * sizeof *made);
    MPI_Allgather(&own, 1, MPI_UINT64_T, made, 1, MPI_UINT64_T, writer->team);
    uint64_t requests = made[reader->share];
    free(made);
    return requests;
}

static void print_result(const struct part *part, const struct team *team, const struct pass *timed,
                         double clock_doubt)
{
    const struct settings *s = part->settings;
    struct pattern pattern = s->pattern;
    pattern.value[FEATURE_NODES] = team->nodes;
    pattern.value[FEATURE_PROCS] = team->size;
    json_t *result = json_pack(
        "{s:s, s:s, s:o, s:I, s:o, s:o, s:b, s:b, s:b, s:o, s:o}", "probe", STRIPECAST_VERSION,
        "basis", "measured", "pattern", json_pattern(&s->schema, &pattern), "bytes",
        (json_int_t)timed->bytes, "seconds", json_figure(timed->seconds), "mib_s",
        json_figure((double)timed->bytes / MIB / timed->seconds), "complete",
        timed->bytes == part->requests * part->shares * s->request, "verified", s->verifies,
        "may_be_cached", s->is_read && !s->is_direct && !team->reads_cross_nodes, "hints",
        timed->hints ? json_incref(timed->hints) : json_null(), "clock_doubt_s",
        json_figure(clock_doubt));
    struct buffer buffer = {0};
    buffer_add_json(&buffer, result);
    if (buffer.failed)
        abandon("out of memory");
    if (puts(buffer.text) < 0 || fflush(stdout) != 0)
        abandon_errno("write to", "standard output");
    buffer_free(&buffer);
}

static void run(const struct settings *s, const struct team *team)
{
    struct part writer = part_of(s, team, team->write_share);
    struct part reader = part_of(s, team, team->read_share);
    struct pass writing = {.limit = writer.requests, .deadline = s->deadline};
    struct pass reading = {true, s->verifies, .deadline = s->is_read ? s->deadline : 0};
    struct pass *timed = s->is_read ? &reading : &writing;
    struct trace trace = {s->trace ? allocate(2 * writer.requests * sizeof(double)) : NULL};
    timed->times = trace.times;

    create_files(&writer);
    if (s->trace)
        trace.before = clocks_link(team);
    clock_sleep(s->settle);
    pass_gate(s->is_read ? NULL : s->gate, team);
    make_pass(&writing, &writer);
    if (s->is_read || s->verifies) {
        reading.limit = requests_to_read(&writer, &reader, writing.requests);
        drop_cache(writer.path);
        clock_sleep(s->is_read ? s->settle : 0);
        pass_gate(s->is_read ? s->gate : NULL, team);
        make_pass(&reading, &reader);
    }
    double clock_doubt = NAN;
    if (s->trace) {
        trace.after = clocks_link(team);
        clock_doubt = trace_write(&trace, team, s, timed->requests);
    }
    if (!s->keeps && owns_file(&writer) && unlink(writer.path) != 0)
        abandon_errno("remove", writer.path);
    if (team->rank == 0)
        print_result(&writer, team, timed, clock_doubt);
    json_decref(writing.hints);
    json_decref(reading.hints);
    free(trace.times);
    MPI_Comm_free(&writer.team);
    MPI_Comm_free(&reader.team);
}

static scast_status check_size(const struct settings *s, const struct team *team, scast_error *err)
{
    uint64_t requests = s->total / (uint64_t)team->size / s->request;
    if (requests == 0)
        return FAIL(err, SCAST_EINVAL, "--totaldata is too small to give %d process%s a request",
                    team->size, team->size == 1 ? "" : "es");
    if (s->trace && requests > MAX_TRACED)
        return FAIL(err, SCAST_ELIMIT, "--trace has a limit of %d requests a process", MAX_TRACED);
    return s->trace && team->rank == 0 ? file_check_replaceable(s->trace, err) : SCAST_OK;
}

int main(int argc, char **argv)
{
    static struct settings settings;
    scast_error error = {SCAST_OK};
    scast_status status = settings_parse(&settings, argv + (argc > 0), &error);
    if (status == SCAST_OK && settings.only_shows)
        return fputs(settings.only_shows, stdout) < 0 || fflush(stdout) != 0;

    MPI_Init(&argc, &argv);
    struct team team = team_find();
    if (status == SCAST_OK)
        status = check_size(&settings, &team, &error);
    MPI_Bcast(&status, sizeof status, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (status == SCAST_OK)
        run(&settings, &team);
    else if (team.rank == 0)
        (void)fprintf(stderr, "stripecast-probe: error: %s\n", error.text);
    MPI_Finalize();
    return status == SCAST_OK ? EXIT_SUCCESS : status == SCAST_EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
