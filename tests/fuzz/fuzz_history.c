/* Reads the input as an application's history, and advises on the run that it matches. */
#include "advise/log_advice.h"
#include "fuzz/fuzz.h"
#include "monitor/history.h"
#include "monitor/history_match.h"
#include "report/history_report.h"

static void advise_on(const struct past_job *job, struct arena *arena)
{
    static const struct site_section NO_SITE;
    struct advisor *rule = ARENA_NEW(arena, struct advisor, 1);
    insist(rule && advisor_init(rule, NULL, &NO_SITE, NULL) == SCAST_OK &&
           advisor_set_targets(rule, arena, 16, TARGETS_FROM_FLAG, NULL) == SCAST_OK);
    struct log_advice advice;
    if (advise_past_job(&advice, arena, job, &(struct advisors){.count = 1, .list = rule}, NULL) !=
        SCAST_OK)
        return;
    struct buffer buffer = {0};
    write_history(&buffer, job, job->groups, advice.groups);
    buffer_add_json(&buffer, json_history(job, job->groups, advice.groups));
    insist_on_plain_text(&buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct past_job *jobs;
    struct past_job *match;
    size_t count;
    json_t *file = json_loadb((const char *)data, size, 0, NULL);
    struct coming_job job = {.nodes = 4, .procs = 16, .directory = "/scratch", .time = 1e9};
    if (history_parse(&jobs, &count, &arena, file, NULL) == SCAST_OK &&
        history_match(&match, jobs, count, &job, NULL) == SCAST_OK) {
        (void)history_directory(match, jobs, count, job.directory);
        advise_on(match, &arena);
    }
    json_decref(file);
    arena_free(&arena);
    return 0;
}
