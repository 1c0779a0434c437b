/* Reads the input as the collector's outlook, and as the service's answer about it. */
#include <stdlib.h>
#include <string.h>

#include "forecast/best_start.h"
#include "fuzz/fuzz.h"

static void ask(const struct load_ahead *ahead)
{
    struct start_question question = {
        .mib = 100, .alone = {NAN, NAN, NAN}, .now = ahead->time, .within = 600};
    struct best_start start = best_start_of(ahead, &question);
    insist(start.wait >= 0 && start.wait <= question.within);
}

static void use(const struct outlook *outlook, struct arena *arena)
{
    struct load_ahead ahead;
    if (load_ahead_of(&ahead, outlook, &(struct write_place){.count = 2}, NULL) == SCAST_OK)
        ask(&ahead);
    struct load load = {.time = outlook->time + outlook->step,
                        .target_count = 1,
                        .targets = &(struct target_load){.name = "", .mib_s = {1, 0}}};
    struct outlook next;
    insist(outlook_extend(&next, arena, outlook, &load, outlook->step, NULL) == SCAST_OK &&
           outlook_foresee(&next, arena, NULL) == SCAST_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct outlook outlook;
    struct load_ahead ahead;
    char *bytes = calloc(size + 1, 1);
    insist(bytes);
    if (size > 0)
        memcpy(bytes, data, size);
    json_t *answer = json_loadb(bytes, size, 0, NULL);
    if (load_ahead_read(&ahead, answer, NULL) == SCAST_OK)
        ask(&ahead);
    json_decref(answer);
    if (outlook_parse(&outlook, &arena, bytes, size, NULL) == SCAST_OK)
        use(&outlook, &arena);
    arena_free(&arena);
    return 0;
}
