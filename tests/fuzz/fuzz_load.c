/* Reads the input as load.json, which the service decides on, and as its answer to `monitor top`.
 */
#include "fuzz/fuzz.h"
#include "lease/top.h"
#include "monitor/health.h"
#include "report/top_report.h"

static void show(json_t *top)
{
    for (enum format format = FORMAT_TEXT; format <= FORMAT_CSV; format++) {
        struct buffer buffer = {0};
        report_top(&buffer, format, top);
        buffer_free(&buffer);
    }
    json_decref(top);
}

static void use(struct load *load, struct arena *arena)
{
    static const char CONFIG[] = "[scratch]\nmonitor_state = /none\ndown = 2\n";
    static struct lease_table table;
    if (!table.config) {
        struct phrase path = input_as_file((const uint8_t *)CONFIG, strlen(CONFIG));
        insist(lease_table_configure(&table, path.text, NULL, NULL) == SCAST_OK);
        for (uint32_t id = 1; id <= 2; id++) {
            struct lease lease = {
                .id = id,
                .user = id,
                .load = 0.5,
                .directory = "",
                .job = "7",
                .booking = {.count = 2, .targets = id == 1 ? (uint32_t[]){0, 3} : NULL}};
            insist(lease_table_add(&table, &lease, NULL) == SCAST_OK);
        }
    }
    insist(lease_table_take_load(&table, load, true, NULL) == SCAST_OK);
    for (size_t t = 0; t < table.config->policy.target_count; t++)
        insist(isfinite(table.config->sharing.targets[t].load));
    for (int variant = 0; variant < 4; variant++) {
        struct top_question question = {.load = load,
                                        .leases = table.leases,
                                        .lease_count = table.count,
                                        .user = 1,
                                        .sees_all = variant % 2,
                                        .job = variant / 2 ? "7" : NULL};
        json_t *top;
        if (top_json(&top, &question, NULL) == SCAST_OK)
            show(top);
    }
    insist(lease_table_take_load(&table, NULL, false, NULL) == SCAST_OK);
    struct load next = *load;
    next.targets = arena_copy(arena, load->targets, load->target_count, sizeof *load->targets);
    insist(next.targets && health_judge(&next, arena, load, NULL, NULL) == SCAST_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct load load;
    const char *text = size > 0 ? (const char *)data : "";
    if (load_parse(&load, &arena, text, size, NULL) == SCAST_OK)
        use(&load, &arena);
    arena_free(&arena);
    json_t *answer = json_loadb(text, size, 0, NULL);
    if (json_is_object(answer))
        show(answer);
    else
        json_decref(answer);
    return 0;
}
