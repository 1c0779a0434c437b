/* stripecast-probe times one access pattern: it creates the files, writes, and perhaps reads. Only
 * MPI's calls on files are checked, because by default a failure in any other aborts the job. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "options/outputs.h"
#include "probe/failure.h"
#include "probe/io_api.h"
#include "probe/request_trace.h"
#include "report/fields.h"

enum { EXIT_USAGE = 2, MAX_TRACED_REQUESTS = 1 << 26 };

/* The write phase or the read phase of a run. */
struct io_phase {
    bool is_read, verifies;
    uint64_t limit;    /* of requests */
    double deadline;   /* 0 for none */
    double *times;     /* or NULL */
    uint64_t requests; /* that this rank made */
    uint64_t bytes;    /* of all ranks */
    double seconds;    /* until the last rank had closed */
    json_t *hints;     /* or NULL */
};

static struct partition partition_make(const struct probe_options *o,
                                       const struct topology *topology, int index)
{
    struct partition part = {
        .options = o, .index = (uint64_t)index, .count = (uint64_t)topology->size};
    part.requests = o->total / part.count / o->request;
    MPI_Comm_split(MPI_COMM_WORLD, 0, index, &part.comm);
    text_append(part.path, PATH_MAX, "%s%s", o->path,
                o->is_shared ? "" : phrase_of(".%d", index).text);
    return part;
}

static bool owns_file(const struct partition *part)
{
    return !part->options->is_shared || part->index == 0;
}

/* No file with data is ever overwritten. */
static void create_files(const struct partition *part)
{
    struct stat info;
    if (owns_file(part) && lstat(part->path, &info) == 0 &&
        !(part->options->reuses && S_ISREG(info.st_mode) && info.st_size == 0))
        probe_abort("%s exists; remove it, or if it is empty use --reuse", part->path);
    MPI_Barrier(part->comm);
    /* Striping hints act only if MPI-IO makes the file. */
    const struct io_api *api = part->options->api == &POSIX_API ? &POSIX_API : &MPIIO_API;
    struct probe_file file = {.part = part};
    api->open(&file);
    api->close(&file);
    MPI_Barrier(part->comm);
}

/* Ranks that make collective calls have to stop together. */
static bool is_past_deadline(const struct partition *part, double end)
{
    int own = clock_steady() > end;
    int any = own;
    if (part->options->is_collective)
        MPI_Allreduce(&own, &any, 1, MPI_INT, MPI_LOR, partition_file_comm(part));
    return any;
}

/* Lets a caller start several jobs at set times, however long each takes to launch. */
static void wait_at_gate(const char *gate, const struct topology *topology)
{
    if (!gate || topology->rank != 0)
        return; /* the others wait at the phase's barrier */
    int fd = open(gate, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        probe_abort_errno("create", gate);
    for (; fd >= 0; fd = open(gate, O_RDONLY | O_CLOEXEC)) {
        close(fd);
        clock_sleep(0.01);
    }
}

static void run_phase(struct io_phase *phase, const struct partition *part)
{
    const struct probe_options *o = part->options;
    unsigned char *data = !phase->is_read || phase->verifies ? partition_data_make(part) : NULL;
    unsigned char *got = phase->is_read ? probe_allocate(o->request) : NULL;
    struct probe_file file = {.part = part, .is_read = phase->is_read};
    MPI_Barrier(part->comm);
    double start = clock_steady();
    o->api->open(&file);
    if (o->api != &POSIX_API)
        phase->hints = mpiio_hints_in_effect(file.mpi_file);
    uint64_t i = 0;
    for (; i < phase->limit &&
           !(i > 0 && phase->deadline > 0 && is_past_deadline(part, start + phase->deadline));
         i++) {
        uint64_t offset = partition_offset(part, i);
        unsigned char *bytes = data ? partition_data_at(data, offset, o->request) : NULL;
        if (phase->times)
            phase->times[2 * i] = clock_steady();
        o->api->transfer(&file, offset, got ? got : bytes);
        if (phase->times)
            phase->times[2 * i + 1] = clock_steady();
        if (got && bytes && memcmp(got, bytes, o->request) != 0)
            probe_abort("the request at byte %llu of %s is not what was written",
                        (unsigned long long)offset, part->path);
    }
    o->api->close(&file);
    double seconds = clock_steady() - start;
    uint64_t bytes = i * o->request;
    phase->requests = i;
    MPI_Allreduce(&seconds, &phase->seconds, 1, MPI_DOUBLE, MPI_MAX, part->comm);
    MPI_Allreduce(&bytes, &phase->bytes, 1, MPI_UINT64_T, MPI_SUM, part->comm);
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

/* The requests that were made in the partition that this rank reads. */
static uint64_t requests_to_read(const struct partition *writer, const struct partition *reader,
                                 uint64_t own)
{
    uint64_t *made = probe_allocate(writer->count * sizeof *made);
    MPI_Allgather(&own, 1, MPI_UINT64_T, made, 1, MPI_UINT64_T, writer->comm);
    uint64_t requests = made[reader->index];
    free(made);
    return requests;
}

static void print_result(const struct partition *part, const struct topology *topology,
                         const struct io_phase *timed, double clock_error)
{
    const struct probe_options *o = part->options;
    struct pattern pattern = o->pattern;
    pattern.value[FEATURE_NODES] = topology->nodes;
    pattern.value[FEATURE_PROCS] = topology->size;
    json_t *result = json_pack(
        "{s:s, s:s, s:o, s:I, s:o, s:o, s:b, s:b, s:b, s:o, s:o}", "probe", STRIPECAST_VERSION,
        "basis", "measured", "pattern", json_pattern(&o->schema, &pattern), "bytes",
        (json_int_t)timed->bytes, "seconds", json_figure(timed->seconds), "mib_s",
        json_figure((double)timed->bytes / MIB / timed->seconds), "complete",
        timed->bytes == part->requests * part->count * o->request, "verified", o->verifies,
        "may_be_cached", o->is_read && !o->is_direct && !topology->reads_cross_nodes, "hints",
        timed->hints ? json_incref(timed->hints) : json_null(), "clock_doubt_s",
        json_figure(clock_error));
    struct buffer buffer = {0};
    buffer_add_json(&buffer, result);
    if (buffer.failed)
        probe_abort("out of memory");
    if (puts(buffer.text) < 0 || fflush(stdout) != 0)
        probe_abort_errno("write to", "standard output");
    buffer_free(&buffer);
}

static void run(const struct probe_options *o, const struct topology *topology)
{
    struct partition writer = partition_make(o, topology, topology->write_partition);
    struct partition reader = partition_make(o, topology, topology->read_partition);
    struct io_phase writing = {.limit = writer.requests, .deadline = o->deadline};
    struct io_phase reading = {
        .is_read = true, .verifies = o->verifies, .deadline = o->is_read ? o->deadline : 0};
    struct io_phase *timed = o->is_read ? &reading : &writing;
    struct request_trace trace = {
        .times = o->trace ? probe_allocate(2 * writer.requests * sizeof(double)) : NULL};
    timed->times = trace.times;

    create_files(&writer);
    if (o->trace)
        trace.before = clock_sync_measure(topology);
    clock_sleep(o->settle);
    wait_at_gate(o->is_read ? NULL : o->gate, topology);
    run_phase(&writing, &writer);
    if (o->is_read || o->verifies) {
        reading.limit = requests_to_read(&writer, &reader, writing.requests);
        drop_cache(writer.path);
        clock_sleep(o->is_read ? o->settle : 0);
        wait_at_gate(o->is_read ? o->gate : NULL, topology);
        run_phase(&reading, &reader);
    }
    double clock_error = NAN;
    if (o->trace) {
        trace.after = clock_sync_measure(topology);
        clock_error = request_trace_write(&trace, topology, o, timed->requests);
    }
    if (!o->keeps && owns_file(&writer) && unlink(writer.path) != 0)
        probe_abort_errno("remove", writer.path);
    if (topology->rank == 0)
        print_result(&writer, topology, timed, clock_error);
    json_decref(writing.hints);
    json_decref(reading.hints);
    free(trace.times);
    MPI_Comm_free(&writer.comm);
    MPI_Comm_free(&reader.comm);
}

static scast_status check_size(const struct probe_options *o, const struct topology *topology,
                               scast_error *err)
{
    uint64_t requests = o->total / (uint64_t)topology->size / o->request;
    if (requests == 0)
        return FAIL(err, SCAST_EINVAL, "--totaldata is too small to give %d process%s a request",
                    topology->size, topology->size == 1 ? "" : "es");
    if (o->trace && requests > MAX_TRACED_REQUESTS)
        return FAIL(err, SCAST_ELIMIT, "--trace has a limit of %d requests a process",
                    MAX_TRACED_REQUESTS);
    return o->trace && topology->rank == 0 ? output_check(o->trace, OUTPUT_REQUESTS, "--trace", err)
                                           : SCAST_OK;
}

int main(int argc, char **argv)
{
    static struct probe_options options;
    scast_error error = {0};
    scast_status status = probe_options_parse(&options, argv, &error);
    if (options.wants_help)
        return probe_print_help();
    if (options.wants_version)
        return printf("stripecast-probe " STRIPECAST_VERSION "\nAPIs: posix mpiio%s\n",
                      HDF5_API.open ? " hdf5" : "") < 0 ||
               fflush(stdout) != 0;

    MPI_Init(&argc, &argv);
    struct topology topology = topology_find();
    if (status == SCAST_OK)
        status = check_size(&options, &topology, &error);
    MPI_Bcast(&status, sizeof status, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (status == SCAST_OK)
        run(&options, &topology);
    else if (topology.rank == 0)
        (void)fprintf(stderr, "stripecast-probe: error: %s\n", error.text);
    MPI_Finalize();
    return status == SCAST_OK ? EXIT_SUCCESS : status == SCAST_EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
