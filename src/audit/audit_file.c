#include "audit/audit_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "output/result.h"

enum { AUDIT_VERSION = 1 };
static const size_t MAX_SHARD_BYTES = (size_t)2 << 30;

/* In the order of enum audit_sum. */
static const char *const SUM_KEYS[SUM_COUNT] = {"jobs",
                                                "jobs_without_nodes",
                                                "jobs_without_model",
                                                "partial_jobs",
                                                "one_stripe_jobs",
                                                "bytes",
                                                "io_hours",
                                                "spare_target_hours",
                                                "io_proc_hours",
                                                "io_node_hours",
                                                "recover_proc_hours",
                                                "recover_node_hours",
                                                "recover_proc_hours_low",
                                                "recover_node_hours_low",
                                                "recover_proc_hours_high",
                                                "recover_node_hours_high",
                                                "unsure_proc_hours",
                                                "unsure_node_hours"};
static const char *const FIX_KEYS[FIX_KINDS] = {"fix", "release"};
static const char *const FIX_TEXT_KEYS[FIX_TEXTS] = {"verdict", "advice", "command", "undo", "log"};

static json_t *json_fix(const struct audit_fix *fix)
{
    if (!fix->texts[FIX_LOG])
        return json_null();
    json_t *object = json_pack("{s:o, s:o}", "priority", json_exact(fix->priority), "weight",
                               json_exact(fix->weight));
    for (size_t text = 0; text < FIX_TEXTS; text++)
        object = json_with(object, FIX_TEXT_KEYS[text], json_text(fix->texts[text]));
    return object;
}

static json_t *json_row(const struct audit_totals *totals, const struct application *row)
{
    json_t *object =
        json_pack("{s:I, s:s, s:I}", "rank", (json_int_t)totals_rank_of(totals, row), "application",
                  row->key.program.text, "user", (json_int_t)row->key.user);
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        object = json_with(object, SUM_KEYS[sum], json_exact(totals_sum(totals, row, sum)));
    for (size_t kind = 0; kind < FIX_KINDS; kind++)
        object = json_with(object, FIX_KEYS[kind], json_fix(&row->fixes[kind]));
    return object;
}

/* Everything but the applications, which are too many to hold as one tree. */
static json_t *json_head(const struct audit_totals *totals)
{
    json_t *by_spare = json_array();
    for (size_t i = 0; i < totals->spare_count; i++)
        by_spare = json_then(by_spare,
                             json_integer((json_int_t)totals_rank_of(totals, totals->by_spare[i])));
    json_t *skipped = json_array();
    for (const struct skipped_log *s = totals->named; s < totals->named + totals->named_count; s++)
        skipped = json_then(skipped,
                            json_pack("{s:o, s:s}", "log", json_text(s->path), "cause", s->cause));
    size_t ranked_by = (totals->has_model ? SUM_RECOVER : SUM_IN_IO) + totals->by_nodes;
    json_t *head = json_pack(
        "{s:i, s:I, s:I, s:b, s:b, s:s, s:I, s:I, s:I, s:s}", "version", AUDIT_VERSION, "shard",
        (json_int_t)totals->shard, "shards", (json_int_t)totals->shard_count, "anonymized",
        totals->is_anonymized, "has_model", totals->has_model, "settings", totals->settings.text,
        "logs", (json_int_t)totals->logs, "skipped", (json_int_t)totals->skipped, "other_files",
        (json_int_t)totals->other_files, "ranked_by", SUM_KEYS[ranked_by]);
    head = json_with(head, "basis",
                     json_pack("{s:s, s:s, s:s}", "io", "measured", "recover", "predicted", "spare",
                               "predicted"));
    return json_with(json_with(head, "by_spare_targets", by_spare), "skipped_logs", skipped);
}

void audit_write(struct buffer *buffer, enum format format, const struct audit_totals *totals)
{
    /* The JSON keeps every digit, so that merged shards give the sums of a single audit. */
    struct result_writer writer = {
        .buffer = buffer, .format = format, .rows = "applications", .rounds_cells = true};
    result_columns(&writer, "rank application user");
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        result_columns(&writer, SUM_KEYS[sum]);
    for (size_t kind = 0; kind < FIX_KINDS; kind++)
        for (size_t text = 0; text < FIX_TEXTS; text++) {
            struct key_path path = {.depth = 2, .keys = {FIX_KEYS[kind], FIX_TEXT_KEYS[text]}};
            result_column(&writer, phrase_of("%s_%s", path.keys[0], path.keys[1]).text, path);
        }
    result_begin(&writer, json_head(totals));
    for (size_t i = 0; i < totals->count; i++)
        result_add(&writer, json_row(totals, &totals->applications[i]));
    result_end(&writer);
}

struct merge {
    struct audit_totals *totals;
    size_t shard_count; /* 0 before the first */
    bool is_seen[MAX_SHARDS];
};

static scast_status fail_malformed(scast_error *err)
{
    return FAIL(err, SCAST_EINPUT, "it is not what 'stripecast audit --format json' writes");
}

/* Null stands for a sum that no job could add to, and is read as 0. */
static bool read_amount(double *out, const json_t *object, const char *key, double unit)
{
    const json_t *value = json_object_get(object, key);
    *out = round(json_number_value(value) * unit);
    return json_is_null(value) || (json_is_number(value) && *out >= 0 && *out < 1e30);
}

static scast_status read_fix(struct audit_fix *out, const json_t *fix, scast_error *err)
{
    if (json_is_null(fix))
        return SCAST_OK;
    if (!read_amount(&out->priority, fix, "priority", 1) ||
        !read_amount(&out->weight, fix, "weight", 1))
        return fail_malformed(err);
    for (size_t i = 0; i < FIX_TEXTS; i++) {
        const char *text = json_string_value(json_object_get(fix, FIX_TEXT_KEYS[i]));
        out->texts[i] = text_printable_copy(text ? text : "");
        TRY_MEMORY(out->texts[i], err);
    }
    return SCAST_OK;
}

static scast_status read_application(struct application *out, const json_t *row, scast_error *err)
{
    const char *program = json_string_value(json_object_get(row, "application"));
    const json_t *user = json_object_get(row, "user");
    if (!program || !json_is_integer(user))
        return fail_malformed(err);
    text_copy(out->key.program.text, sizeof out->key.program.text, shown(program).text);
    out->key.user = json_integer_value(user);
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        if (!read_amount(&out->sums[sum], row, SUM_KEYS[sum], audit_sum_unit(sum)))
            return fail_malformed(err);
    for (size_t kind = 0; kind < FIX_KINDS; kind++)
        TRY(read_fix(&out->fixes[kind], json_object_get(row, FIX_KEYS[kind]), err));
    return SCAST_OK;
}

static scast_status add_lists(struct audit_totals *totals, const json_t *root, scast_error *err)
{
    const json_t *applications = json_object_get(root, "applications");
    const json_t *skipped = json_object_get(root, "skipped_logs");
    if (!json_is_array(applications) || !json_is_array(skipped))
        return fail_malformed(err);
    for (size_t i = 0; i < json_array_size(applications); i++) {
        struct application entry = {0};
        scast_status status = read_application(&entry, json_array_get(applications, i), err);
        if (status == SCAST_OK)
            status = totals_add(totals, &entry, err);
        application_free(&entry);
        TRY(status);
    }
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        const char *path;
        const char *cause;
        if (json_unpack(json_array_get(skipped, i), "{s:s, s:s}", "log", &path, "cause", &cause) !=
            0)
            return fail_malformed(err);
        TRY(totals_name_skipped(totals, path, cause, err));
    }
    return SCAST_OK;
}

static scast_status add_shard(struct merge *merge, json_t *root, scast_error *err)
{
    struct audit_totals *totals = merge->totals;
    if (json_integer_value(json_object_get(root, "version")) > AUDIT_VERSION)
        return FAIL(err, SCAST_EVERSION, "it comes from a newer release of stripecast");
    if (json_is_true(json_object_get(root, "anonymized")))
        return FAIL(err, SCAST_EINPUT,
                    "it is anonymized, so its rows cannot be matched; give --anonymize "
                    "to the merge alone");
    int shard;
    int shard_count;
    int has_model;
    const char *settings;
    json_int_t counts[3];
    if (json_unpack(root, "{s:i, s:i, s:b, s:s, s:I, s:I, s:I}", "shard", &shard, "shards",
                    &shard_count, "has_model", &has_model, "settings", &settings, "logs",
                    &counts[0], "skipped", &counts[1], "other_files", &counts[2]) != 0 ||
        counts[0] < 0 || counts[1] < 0 || counts[2] < 0 || shard < 0 || shard >= shard_count ||
        shard_count > MAX_SHARDS)
        return fail_malformed(err);
    if (merge->shard_count == 0) {
        merge->shard_count = (size_t)shard_count;
        totals->settings = shown(settings);
    }
    if (merge->shard_count != (size_t)shard_count)
        return FAIL(err, SCAST_EINPUT, "it is one of %d shards, but an earlier file is one of %zu",
                    shard_count, merge->shard_count);
    if (strcmp(totals->settings.text, settings) != 0)
        return FAIL(err, SCAST_EINPUT,
                    "it was made with another model or other flags than an earlier file");
    if (merge->is_seen[shard])
        return FAIL(err, SCAST_EINPUT, "shard %d/%d is there twice", shard, shard_count);
    merge->is_seen[shard] = true;
    totals->has_model = has_model;
    totals->logs += (size_t)counts[0];
    totals->skipped += (size_t)counts[1];
    totals->other_files += (size_t)counts[2];
    return add_lists(totals, root, err);
}

static scast_status read_shard(struct merge *merge, const char *path, scast_error *err)
{
    struct content content;
    TRY(text_file_read(&content, path, MAX_SHARD_BYTES, NULL, err));
    json_error_t why;
    json_t *root = json_loads(content.bytes, 0, &why);
    free(content.bytes);
    if (!root)
        return FAIL(err, SCAST_EINPUT,
                    "line %d: it is cut short, or no JSON; run that shard again with --format json",
                    why.line);
    scast_status status = add_shard(merge, root, err);
    json_decref(root);
    return status;
}

scast_status audit_merge(struct audit_totals *totals, const char *const *paths, size_t path_count,
                         scast_error *err)
{
    struct merge merge = {.totals = totals};
    for (size_t i = 0; i < path_count; i++) {
        scast_status status = read_shard(&merge, paths[i], err);
        if (status != SCAST_OK) {
            error_prefix(err,
                         "%s: ", shown(strcmp(paths[i], "-") ? paths[i] : "standard input").text);
            return status;
        }
    }
    struct phrase missing = {""};
    size_t count = 0;
    for (size_t shard = 0; shard < merge.shard_count; shard++)
        if (!merge.is_seen[shard] && count++ < 20)
            text_list(missing.text, sizeof missing.text, phrase_of("%zu", shard).text);
    if (count > 0)
        return FAIL(err, SCAST_EINPUT, "%zu of %zu shards %s missing: %s%s", count,
                    merge.shard_count, count == 1 ? "is" : "are", missing.text,
                    count > 20 ? ", ..." : "");
    return SCAST_OK;
}
