/* Asks a service for leases as fast as it answers, each on a connection of its own, and gives the
 * oldest back. Usage: service-load ADDRESS MUNGE_SOCKET CLIENTS placed|counts
 * It prints decisions a second, the same with the releases, and the median and 99th percentile of
 * their milliseconds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/stats.h"
#include "lease/client.h"

enum { HELD = 5000, TIMED = 20000, ROUND = 200 };

static struct service_address service;
static struct schema schema;
static bool is_placed;
static uint64_t leases[HELD + TIMED];
static double seconds[HELD + TIMED];

static scast_status take(size_t index, scast_error *err)
{
    struct random random = random_stream(1, index);
    struct phrase directory = phrase_of("/scratch/job-%zu", index);
    struct lease_request request = {
        .question = {.schema = &schema, .pattern = pattern_unknown(), .tolerance = NAN},
        .directory = directory.text,
        .is_placed = is_placed,
        .is_forced = true};
    double *value = request.question.pattern.value;
    value[FEATURE_NODES] = 1 + random_below(&random, 16);
    value[FEATURE_PROCS] = 8 * value[FEATURE_NODES];
    value[FEATURE_FILESTRATEGY] = value[FEATURE_SPATIALITY] = 0;
    value[FEATURE_REQSIZE] = 1 << (15 + random_below(&random, 9));
    value[FEATURE_TOTALDATA] = 1e9 * (1 + random_below(&random, 50));
    struct arena arena = {0};
    struct grant grant = {0};
    struct refusal refusal;
    double start = clock_steady();
    scast_status status = lease_take(&grant, &refusal, &arena, &service, &request, 10, err);
    seconds[index] = clock_steady() - start;
    leases[index] = grant.lease;
    arena_free(&arena);
    return status;
}

static scast_status take_next(void *first, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    return take(*(size_t *)first + index, err);
}

static scast_status give_back(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    struct reply reply;
    struct phrase route =
        phrase_of(LEASES_ROUTE "/%llu", (unsigned long long)((uint64_t *)context)[index]);
    scast_status status = service_call(&reply, &service, "DELETE", route.text, NULL, 10, NULL, err);
    json_decref(reply.body);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    service = (struct service_address){phrase_of("%s", argv[1]), phrase_of("%s", argv[2])};
    size_t clients = strtoul(argv[3], NULL, 10);
    is_placed = strcmp(argv[4], "placed") == 0;
    schema_init(&schema);
    scast_error error;
    scast_status status = parallel_for(HELD, clients, take_next, &(size_t){0}, &error);
    double spent[2] = {0};
    for (size_t first = HELD; first < HELD + TIMED && status == SCAST_OK; first += ROUND) {
        double start = clock_steady();
        status = parallel_for(ROUND, clients, take_next, &first, &error);
        spent[0] += clock_steady() - start;
        status = status == SCAST_OK
                     ? parallel_for(ROUND, clients, give_back, leases + first - HELD, &error)
                     : status;
        spent[1] += clock_steady() - start;
    }
    status = status == SCAST_OK ? parallel_for(HELD, clients, give_back, leases + TIMED, &error)
                                : status;
    if (status != SCAST_OK)
        return fprintf(stderr, "%s\n", error.text) != 0;
    sort_doubles(seconds + HELD, TIMED);
    printf("%.0f | %.0f | %.2f | %.2f\n", TIMED / spent[0], TIMED / spent[1],
           1e3 * quantile_of_sorted(seconds + HELD, TIMED, 0.5),
           1e3 * quantile_of_sorted(seconds + HELD, TIMED, 0.99));
    return 0;
}
