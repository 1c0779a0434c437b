/* Reads the input as a policy, as a request for a lease, and as the service's answer. */
#include "fuzz/fuzz.h"
#include "lease/book.h"
#include "lease/client.h"
#include "report/status_report.h"

static void ask(json_t *json, struct arena *arena)
{
    static const char CONFIG[] =
        "[scratch]\nmodel = " FIXTURES "/models/v1-curve.model\ntargets = 0-5\ndown = 2\n";
    static struct book book;
    struct terms *terms = book.terms;
    if (!terms) {
        insist(terms_load(&terms, input_as_file((const uint8_t *)CONFIG, strlen(CONFIG)).text, NULL,
                          NULL) == SCAST_OK);
        book_set_terms(&book, terms);
    }
    struct lease_request request;
    struct lease lease;
    struct grant grant;
    enum reply_code code;
    if (request_read(&request, arena, json, terms->model, NULL) != SCAST_OK ||
        book_decide(&lease, &grant, &code, arena, &book, &request, 1, NULL) != SCAST_OK)
        return;
    insist(grant.layout.count >= 1 && grant.layout.count <= 5 &&
           isfinite(lease.load + lease.stake));
    for (size_t i = 0; grant.targets && i < grant.layout.count; i++)
        insist(grant.targets[i] <= 5 && grant.targets[i] != 2);
    insist(book_add(&book, &lease, NULL) == SCAST_OK);
    if (book.count > 8)
        book_remove(&book, book.leases);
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
        struct page page = {0};
        report_status(&page, FORMAT_TEXT, reply.body);
        insist_on_plain_text(&page);
        (void)grant_read(&(struct grant){0}, &arena, reply.body, NULL);
    }
    json_decref(reply.body);
    json_decref(json);
    free(text);
    arena_free(&arena);
    return 0;
}
