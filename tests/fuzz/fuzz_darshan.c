/* Reads the input as a log, advises on it, compares it with itself, and prints all that. Seeds
 * without compression let changes get past the checksums. */
#include <string.h>

#include "audit/entry.h"
#include "fuzz/fuzz.h"
#include "report/compare_report.h"
#include "report/inspect_report.h"
#include "report/log_advice_report.h"
#include "report/reply.h"

static const struct advisors *small_model(void)
{
    static struct advisor advisor;
    static struct advisors advisors = {.list = &advisor};
    static const struct site_section no_site;
    struct model *model;
    if (advisors.count == 0) {
        insist(model_load(&model, FIXTURES "/models/v1-curve.model", NULL) == SCAST_OK);
        insist(advisor_init(&advisor, model, &no_site, NULL) == SCAST_OK);
        advisors.count = 1;
    }
    return &advisors;
}

static void use_profile(struct run_set sides[2])
{
    struct job_profile *profile = sides[0].runs;
    const struct schema *schema = &small_model()->list->schema;
    struct log_advice advice;
    struct comparison comparison;
    struct application entry;
    memset(&entry, 0, sizeof entry);
    sides[1].runs[0] = *profile;
    insist(advise_log(&advice, &profile->arena, profile, small_model(), false, NULL) == SCAST_OK);
    insist(compare_runs(&comparison, &profile->arena, sides, (struct noise_hints){.from_flag = 0.1},
                        NULL) == SCAST_OK);
    struct audited_job job = {{&(struct log_mark){.path = "log"}, 1}, profile, &advice};
    insist(audit_entry_make(&entry, &job, NULL) == SCAST_OK);
    insist(audit_entry_describe(&entry, &job, json_reply_facts(profile, &advice), NULL) ==
           SCAST_OK);
    application_free(&entry);
    for (unsigned format = FORMAT_TEXT; format <= FORMAT_CSV; format++) {
        struct buffer buffer = {0};
        report_inspect(&buffer, (enum format)format, profile, schema);
        report_log_advice(&buffer, (enum format)format, false, profile, &advice, schema);
        report_comparison(&buffer, (enum format)format, &comparison, schema);
        insist_on_plain_text(&buffer);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct run_set sides[2] = {{.count = 1}, {.count = 1}};
    struct node_hints hints = {.per_node = size % 3};
    struct log_options options = {.trace_budget = UINT64_MAX, .keeps_heat = true};
    if (profile_load(sides[0].runs, input_as_file(data, size).text, &hints, options, NULL) ==
        SCAST_OK)
        use_profile(sides);
    profile_free(sides[0].runs);
    return 0;
}
