#include "audit/audit_file.h"

#include "output/result.h"

const struct example_format EXAMPLE_FORMATS[EXAMPLE_KINDS] = {
    [EXAMPLE_FIX] = {"fix", "verdict advice command undo log_count"},
    [EXAMPLE_RELEASE] = {"release", "verdict advice command undo log_count"},
    [EXAMPLE_WORST] = {
        "worst_job",
        "job_id io_seconds run_seconds partial causes conclusion layout_steps log_count"}};

enum { CAUSES_IN_CSV = 3 };

static json_t *json_cause_total(const struct cause_total *cause, bool has_nodes)
{
    json_t *object =
        json_pack("{s:s, s:s, s:o, s:o, s:s}", "code", finding_key(cause->code), "title",
                  cause_title(cause->code), "jobs", json_exact(cause->jobs), "predicted_jobs",
                  json_exact(cause->predicted_jobs), "basis", causes_basis(cause, 1));
    for (size_t i = 0; i < SAVING_SUMS; i++)
        object = json_with(object, audit_sum_key(SUM_SAVING + i),
                           json_exact(i % 2 == 1 && !has_nodes
                                          ? NAN
                                          : cause->saving[i] / audit_sum_unit(SUM_SAVING)));
    return object;
}

static json_t *json_row(const struct audit_totals *totals, const struct application *row)
{
    json_t *object =
        json_pack("{s:I, s:s, s:I, s:o}", "rank", (json_int_t)totals_rank_of(totals, row),
                  "application", row->key.program.text, "user", (json_int_t)row->key.user,
                  "user_name", json_text(row->user_name.text));
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        object = json_with(object, audit_sum_key(sum), json_exact(totals_sum(totals, row, sum)));
    object = json_with(object, "saving_basis", json_text(application_basis(row)));
    json_t *causes = json_array();
    for (size_t i = 0; i < row->cause_count; i++) {
        const struct cause_total *cause = &row->causes[i];
        causes = json_then(causes, json_with_example(json_cause_total(cause, cause->saving[1] > 0),
                                                     &cause->example, CAUSE_DETAILS));
    }
    object = json_with(object, "causes", causes);
    for (size_t kind = 0; kind < EXAMPLE_KINDS; kind++) {
        const struct example *example = &row->examples[kind];
        const struct example_format *format = &EXAMPLE_FORMATS[kind];
        object = json_with(object, format->key,
                           example->log ? json_with_example(json_object(), example, format->details)
                                        : json_null());
    }
    return object;
}

static json_t *json_with_lists(json_t *head, const struct audit_totals *totals)
{
    json_t *causes = json_array();
    for (const struct cause_total *c = totals->causes; c < totals->causes + totals->cause_count;
         c++)
        causes = json_then(causes, json_with(json_cause_total(c, c->saving[1] > 0), "applications",
                                             json_exact((double)c->applications)));
    json_t *by_spare = json_array();
    for (size_t i = 0; i < totals->spare_count; i++)
        by_spare = json_then(by_spare,
                             json_integer((json_int_t)totals_rank_of(totals, totals->by_spare[i])));
    json_t *skipped = json_array();
    for (const struct skipped_log *s = totals->named; s < totals->named + totals->named_count; s++)
        skipped = json_then(skipped,
                            json_pack("{s:o, s:s}", "log", json_text(s->path), "cause", s->cause));
    head = json_with(head, "causes", causes);
    head = json_with(head, "slow_targets", json_agreed_targets(&totals->targets));
    head = json_with(json_with(head, "by_spare_targets", by_spare), "skipped_logs", skipped);
    return json_with(head, "target_tallies", json_tallies(&totals->targets));
}

/* Everything but the applications, which are too many to hold as one tree. */
static json_t *json_head(const struct audit_totals *totals)
{
    json_t *head = json_pack(
        "{s:i, s:I, s:I, s:b, s:b, s:s, s:I, s:I, s:I, s:s}", "version", AUDIT_VERSION, "shard",
        (json_int_t)totals->shard, "shards", (json_int_t)totals->shard_count, "anonymized",
        totals->is_anonymized, "has_model", totals->has_model, "settings", totals->settings.text,
        "logs", (json_int_t)totals->logs, "skipped", (json_int_t)totals->skipped, "other_files",
        (json_int_t)totals->other_files, "ranked_by", audit_sum_key(SUM_SAVING + totals->by_nodes));
    head = json_with(head, "jobs", json_exact(totals_total(totals, SUM_JOBS)));
    head = json_with(head, "unselected", json_exact((double)totals->unselected));
    head = json_with(head, "since", json_exact(totals->since));
    head = json_with(head, "until", json_exact(totals->until));
    head = json_with(head, "basis",
                     json_pack("{s:s, s:s, s:s}", "io", "measured", "recover", "predicted", "spare",
                               "predicted"));
    return json_with_lists(head, totals);
}

static void add_columns_below(struct result_writer *writer, const char *prefix, const char *path,
                              const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        result_columns(writer, phrase_of("%s_%s=%s.%s", prefix, keys[i], path, keys[i]).text);
}

/* New columns go at the end, for those who read them by their place. */
static void add_columns(struct result_writer *writer)
{
    static const char *const of_fix[] = {"verdict", "advice", "command", "undo", "log"};
    static const char *const of_cause[] = {
        "code", "jobs", "saving_proc_hours", "saving_node_hours", "basis", "evidence", "remedy"};
    result_columns(writer, "rank application user");
    for (size_t sum = 0; sum < SUM_SAVING; sum++)
        result_columns(writer, audit_sum_key(sum));
    add_columns_below(writer, "fix", "fix", of_fix, COUNT_OF(of_fix));
    add_columns_below(writer, "release", "release", of_fix, COUNT_OF(of_fix));
    result_columns(writer, "user_name");
    for (size_t sum = SUM_SAVING; sum < SUM_COUNT; sum++)
        result_columns(writer, audit_sum_key(sum));
    result_columns(writer, "saving_basis causes=causes.code");
    for (size_t i = 0; i < CAUSES_IN_CSV; i++)
        add_columns_below(writer, phrase_of("cause%zu", i + 1).text,
                          phrase_of("causes.%zu", i).text, of_cause, COUNT_OF(of_cause));
}

void audit_write(struct buffer *buffer, enum format format, const struct audit_totals *totals,
                 reply_writer *write_reply)
{
    /* The JSON keeps every digit, so that merged shards give the sums of a single audit. */
    struct result_writer writer = {
        .buffer = buffer, .format = format, .rows = "applications", .rounds_cells = true};
    add_columns(&writer);
    result_begin(&writer, json_head(totals));
    for (size_t i = 0; i < totals->count; i++) {
        struct buffer reply = {0};
        write_reply(&reply, &totals->applications[i]);
        result_add(&writer, json_with(json_row(totals, &totals->applications[i]), "reply",
                                      reply.failed ? NULL : json_text(reply.text)));
        buffer_free(&reply);
    }
    result_end(&writer);
}
