#include "probe/request_trace.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "probe/failure.h"

enum { ROUND_TRIPS = 10, REQUESTS_PER_MESSAGE = 1 << 16 };

/* Rank 0 read its clock within the round trip, so the quickest trip pins it down best. */
struct clock_sync clock_sync_measure(const struct topology *topology)
{
    struct clock_sync best = {
        .own = clock_steady(), .wall = clock_wall(), .error = topology->rank == 0 ? 0 : HUGE_VAL};
    for (int rank = 1; rank < topology->size; rank++)
        for (int trip = 0; trip < ROUND_TRIPS && (topology->rank == 0 || topology->rank == rank);
             trip++) {
            double wall = 0;
            if (topology->rank == 0) {
                MPI_Recv(&wall, 1, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                wall = clock_wall();
                MPI_Send(&wall, 1, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD);
                continue;
            }
            double sent = clock_steady();
            MPI_Send(&wall, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
            MPI_Recv(&wall, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            double half = (clock_steady() - sent) / 2;
            if (half < best.error)
                best = (struct clock_sync){.own = sent + half, .wall = wall, .error = half};
        }
    return best;
}

/* Sends times to rank 0 in pieces, and an empty one last. */
static void send_times(const double *times, uint64_t requests)
{
    for (uint64_t sent = 0, piece = 1; piece > 0; sent += piece) {
        piece = requests - sent < REQUESTS_PER_MESSAGE ? requests - sent : REQUESTS_PER_MESSAGE;
        MPI_Send(times + 2 * sent, (int)(2 * piece), MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
    }
}

static void print_times(FILE *file, const struct probe_options *options, int rank,
                        const double *times, uint64_t requests)
{
    for (uint64_t i = 0; i < requests; i++)
        if (fprintf(file, "%d,%llu,%.6f,%.6f\n", rank, (unsigned long long)options->request,
                    times[2 * i], times[2 * i + 1]) < 0)
            probe_abort_errno("write", options->trace);
}

static void print_all(const double *own, const struct topology *topology,
                      const struct probe_options *options, uint64_t requests)
{
    FILE *file = fopen(options->trace, file_is_stream(options->trace) ? "ae" : "we");
    if (!file || fputs("rank,bytes,start_s,end_s\n", file) < 0)
        probe_abort_errno("write", options->trace);
    print_times(file, options, 0, own, requests);
    double *piece = probe_allocate(sizeof *piece * 2 * REQUESTS_PER_MESSAGE);
    for (int rank = 1; rank < topology->size; rank++)
        for (int values = 1; values > 0;) {
            MPI_Status status;
            MPI_Recv(piece, 2 * REQUESTS_PER_MESSAGE, MPI_DOUBLE, rank, 1, MPI_COMM_WORLD, &status);
            MPI_Get_count(&status, MPI_DOUBLE, &values);
            print_times(file, options, rank, piece, (uint64_t)values / 2);
        }
    free(piece);
    if (fclose(file) != 0)
        probe_abort_errno("write", options->trace);
}

double request_trace_write(struct request_trace *trace, const struct topology *topology,
                           const struct probe_options *options, uint64_t requests)
{
    struct clock_sync before = trace->before;
    struct clock_sync after = trace->after;
    double rate = (after.wall - before.wall) / (after.own - before.own);
    for (uint64_t i = 0; i < 2 * requests; i++)
        trace->times[i] = before.wall + (trace->times[i] - before.own) * rate;
    if (topology->rank == 0)
        print_all(trace->times, topology, options, requests);
    else
        send_times(trace->times, requests);
    double own_error = fmax(before.error, after.error);
    double error;
    MPI_Allreduce(&own_error, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return error;
}
