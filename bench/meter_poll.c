/* Takes in two polls, and prints the seconds of the second, the rows of its load, and its bytes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "monitor/meter.h"

static scast_status take_poll(struct meter *meter, const char *path, double now, bool prints,
                              scast_error *err)
{
    double start = clock_steady();
    struct dump_facts facts;
    struct load load;
    struct arena arena = {0};
    TRY(meter_read(&facts, meter, &(struct dump_source){.path = path}, now, err));
    scast_status status = meter_end_poll(&load, &arena, meter, now, err);
    uint64_t bytes = 0;
    struct metered_bytes more;
    for (size_t cursor = 0; meter_next_bytes(&more, meter, &cursor);)
        bytes += more.bytes[0] + more.bytes[1];
    if (prints)
        printf("%.3f %zu %" PRIu64 "\n", clock_steady() - start, load.job_count, bytes);
    arena_free(&arena);
    return status;
}

int main(int argc, char **argv)
{
    scast_error error = {.text = "usage: meter-poll FIRST_DUMP SECOND_DUMP"};
    struct meter *meter = meter_new(&(struct meter_options){0});
    bool is_done = meter && argc == 3 &&
                   take_poll(meter, argv[1], 1800000000, false, &error) == SCAST_OK &&
                   take_poll(meter, argv[2], 1800000030, true, &error) == SCAST_OK;
    meter_free(meter);
    if (!is_done)
        (void)fprintf(stderr, "%s\n", error.text);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
