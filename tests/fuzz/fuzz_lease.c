/* Reads the input as a policy, as a request for a lease, and as the service's answer. */
#include "fuzz/fuzz.h"
#include "lease/client.h"
#include "lease/lease_decision.h"
#include "report/status_report.h"

static void ask(json_t *json, struct arena *arena)
{
    static const char CONFIG[] =
        "[scratch]\nmodel = " FIXTURES "/models/v1-curve.model\ntargets = 0-5\ndown = 2\n";
    static struct lease_table lease_table;
    if (!lease_table.config) {
        struct phrase path = input_as_file((const uint8_t *)CONFIG, strlen(CONFIG));
        insist(lease_table_configure(&lease_table, path.text, NULL, NULL) == SCAST_OK);
    }
    struct lease_request request;
    struct lease lease;
    struct grant grant;
    enum reply_code code;
    if (request_read(&request, arena, json, lease_table.config->model, NULL) != SCAST_OK ||
        lease_decide(&lease, &grant, &code, arena, &lease_table, &request, 1, NULL) != SCAST_OK)
        return;
    bool is_chosen = !request.booking.count;
    insist(grant.striping.count >= 1 && (!is_chosen || grant.striping.count <= 5) &&
           isfinite(lease.load + lease.sensitivity));
    for (size_t i = 0; is_chosen && grant.targets && i < grant.striping.count; i++)
        insist(grant.targets[i] <= 5 && grant.targets[i] != 2);
    insist(lease_table_add(&lease_table, &lease, NULL) == SCAST_OK);
    if (lease_table.count > 8)
        lease_table_remove(&lease_table, lease_table.leases);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct policy policy;
    struct arena arena = {0};
    char *text = strndup(size > 0 ? (const char *)data : "", size);
    insist(text);
    if (*text == '[')
        (void)policy_load(&policy, &arena, input_as_file(data, size).text, NULL, NULL);
    json_t *json = json_loads(text, 0, NULL);
    if (json)
        ask(json, &arena);
    struct reply reply = {0};
    if (reply_read(&reply, text, NULL) == SCAST_OK) {
        struct buffer buffer = {0};
        report_status(&buffer, FORMAT_TEXT, reply.body);
        insist_on_plain_text(&buffer);
        (void)grant_read(&(struct grant){0}, &arena, reply.body, NULL);
    }
    json_decref(reply.body);
    json_decref(json);
    free(text);
    arena_free(&arena);
    return 0;
}
