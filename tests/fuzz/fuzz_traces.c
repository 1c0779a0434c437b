/* Reads the input as jobs.csv, and what follows a form feed as transfers.csv. */
#include "forecast/evaluation.h"
#include "fuzz/fuzz.h"
#include "report/forecast_report.h"
#include "table/trace_tables.h"

static void sample(const struct trace *trace, enum sampling sampling)
{
    double seconds = 0;
    for (size_t j = 0; j < trace->job_count; j++)
        seconds = larger(seconds, larger(fabs(trace->jobs[j].start),
                                         isinf(trace->jobs[j].end) ? 0 : fabs(trace->jobs[j].end)));
    for (size_t i = 0; i < trace->request_count; i++)
        seconds = larger(seconds, fabs(trace->requests[i].end));
    double step = larger(seconds / 50, 0.1); /* more steps would only be slower */
    struct arena arena = {0};
    struct samples samples;
    struct baseline_values values;
    if (step <= MAX_STEP_SECONDS &&
        samples_take(&samples, &arena, trace, step, sampling, NULL) == SCAST_OK) {
        for (size_t cell = 0; cell < samples.timeline.point_count; cell++)
            insist(samples.mib_s[cell] >= 0);
        (void)baselines_find(&values, &arena, &samples, 4, NULL);
    }
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static int fd = -1;
    fd = fd < 0 ? memfd_create("transfers", 0) : fd;
    const uint8_t *feed = size > 0 ? memchr(data, '\f', size) : NULL;
    size_t rest = feed ? size - (size_t)(feed - data) - 1 : 0;
    insist(fd >= 0 && ftruncate(fd, 0) == 0 && (!feed || pwrite(fd, feed + 1, rest, 0) >= 0));
    struct trace trace = {0};
    if (trace_load(&trace, input_as_file(data, feed ? size - rest - 1 : size).text,
                   feed ? phrase_of("/proc/self/fd/%d", fd).text : NULL,
                   &(struct table_options){.all_targets = 4}, NULL, NULL) == SCAST_OK) {
        sample(&trace, SAMPLING_STEPS);
        sample(&trace, SAMPLING_PAPER);
    }
    trace_free(&trace);
    return 0;
}
