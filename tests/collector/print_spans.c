/* Prints the spans in a monitor's store, as CSV: end, target, job, bytes written, bytes read.
 *
 *   print-spans STATE
 */
#include <inttypes.h>
#include <stdio.h>

#include "collector/store.h"

static scast_status print(void *context, const struct span *span, scast_error *err)
{
    (void)context, (void)err;
    for (const struct metered_bytes *e = span->entries; e < span->entries + span->count; e++)
        printf("%.3f,%s,%s,%" PRIu64 ",%" PRIu64 "\n", span->end, e->target ? e->target : "",
               e->job_id ? e->job_id : "", e->bytes[OPERATION_WRITE], e->bytes[OPERATION_READ]);
    return SCAST_OK;
}

int main(int argc, char **argv)
{
    struct store *store = NULL;
    scast_error error = {.text = "name the folder"};
    bool is_done = argc == 2 && store_open(&store, argv[1], STORE_READ, &error) == SCAST_OK &&
                   store_each_span(store, 0, print, NULL, &error) == SCAST_OK;
    store_close(store);
    if (!is_done)
        (void)fprintf(stderr, "%s\n", error.text);
    return !is_done;
}
