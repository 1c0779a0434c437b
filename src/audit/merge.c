/* Joins the shards of an audit, from the JSON that report/audit_report.c writes. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "audit/audit.h"
#include "table/sources.h"

struct merge {
    struct audit_totals *totals;
    size_t shard_count; /* 0 before the first */
    bool is_seen[MAX_SHARDS];
};

static scast_status fail_form(scast_error *err)
{
    return FAIL(err, SCAST_EINPUT, "it is not what 'stripecast audit --format json' writes");
}

/* Null is 0: a sum of nothing. */
static bool read_amount(double *out, const json_t *object, const char *key, double unit)
{
    const json_t *value = json_object_get(object, key);
    *out = round(json_number_value(value) * unit);
    return json_is_null(value) || (json_is_number(value) && *out >= 0 && *out < 1e30);
}

static scast_status read_fix(struct fix *out, const json_t *fix, scast_error *err)
{
    if (json_is_null(fix))
        return SCAST_OK;
    if (!read_amount(&out->priority, fix, "priority", 1) ||
        !read_amount(&out->weight, fix, "weight", 1))
        return fail_form(err);
    for (size_t i = 0; i < FIX_TEXTS; i++) {
        const char *text = json_string_value(json_object_get(fix, fix_text_key((enum fix_text)i)));
        out->texts[i] = text_printable_copy(text ? text : "");
        if (!out->texts[i])
            return FAIL_MEMORY(err);
    }
    return SCAST_OK;
}

static scast_status read_application(struct application *out, const json_t *row, scast_error *err)
{
    const char *program = json_string_value(json_object_get(row, "application"));
    const json_t *user = json_object_get(row, "user");
    if (!program || !json_is_integer(user))
        return fail_form(err);
    text_copy(out->key.program.text, sizeof out->key.program.text, shown(program).text);
    out->key.user = json_integer_value(user);
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        if (!read_amount(&out->sums[sum], row, sum_key((enum sum)sum), sum_unit((enum sum)sum)))
            return fail_form(err);
    for (size_t kind = 0; kind < FIX_KINDS; kind++)
        TRY(read_fix(&out->fixes[kind], json_object_get(row, fix_kind_key((enum fix_kind)kind)),
                     err));
    return SCAST_OK;
}

static scast_status add_lists(struct audit_totals *totals, const json_t *applications,
                              const json_t *skipped, scast_error *err)
{
    if (!json_is_array(applications) || !json_is_array(skipped))
        return fail_form(err);
    for (size_t i = 0; i < json_array_size(applications); i++) {
        struct application entry;
        memset(&entry, 0, sizeof entry);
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
            return fail_form(err);
        TRY(totals_name_skipped(totals, path, cause, err));
    }
    return SCAST_OK;
}

static scast_status check_shard(struct merge *merge, int shard, int shard_count,
                                const char *settings, scast_error *err)
{
    struct audit_totals *totals = merge->totals;
    if (shard < 0 || shard >= shard_count || shard_count > MAX_SHARDS)
        return fail_form(err);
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
    return SCAST_OK;
}

static scast_status add_shard(struct merge *merge, json_t *root, scast_error *err)
{
    struct audit_totals *totals = merge->totals;
    if (json_integer_value(json_object_get(root, "version")) > AUDIT_VERSION)
        return FAIL(err, SCAST_EVERSION, "it comes from a newer release of stripecast");
    if (json_is_true(json_object_get(root, "anonymized")))
        return FAIL(
            err, SCAST_EINPUT,
            "it is anonymized, so its rows cannot be matched; give --anonymize to the merge alone");
    int shard;
    int shard_count;
    int has_model;
    const char *settings;
    json_int_t counts[3];
    if (json_unpack(root, "{s:i, s:i, s:b, s:s, s:I, s:I, s:I}", "shard", &shard, "shards",
                    &shard_count, "has_model", &has_model, "settings", &settings, "logs",
                    &counts[0], "skipped", &counts[1], "other_files", &counts[2]) != 0 ||
        counts[0] < 0 || counts[1] < 0 || counts[2] < 0)
        return fail_form(err);
    TRY(check_shard(merge, shard, shard_count, settings, err));
    totals->has_model = has_model;
    totals->logs += (size_t)counts[0];
    totals->skipped += (size_t)counts[1];
    totals->other_files += (size_t)counts[2];
    return add_lists(totals, json_object_get(root, "applications"),
                     json_object_get(root, "skipped_logs"), err);
}

static scast_status read_shard(struct merge *merge, const char *path, scast_error *err)
{
    struct source source;
    json_error_t why;
    scast_status status = source_load(&source, path, NULL, err);
    json_t *root = status == SCAST_OK ? json_loads(source.content.bytes, 0, &why) : NULL;
    if (root)
        status = add_shard(merge, root, err);
    else if (status == SCAST_OK)
        status =
            FAIL(err, SCAST_EINPUT,
                 "line %d: it is cut short, or no JSON; run that shard again with --format json",
                 why.line);
    json_decref(root);
    return source_finish(&source, status, err);
}

static scast_status check_all_seen(const struct merge *merge, scast_error *err)
{
    struct phrase missing = {""};
    size_t count = 0;
    for (size_t shard = 0; shard < merge->shard_count; shard++)
        if (!merge->is_seen[shard] && count++ < 20)
            text_list(missing.text, sizeof missing.text, phrase_of("%zu", shard).text);
    if (count > 0)
        return FAIL(err, SCAST_EINPUT, "%zu of %zu shards %s missing: %s%s", count,
                    merge->shard_count, count == 1 ? "is" : "are", missing.text,
                    count > 20 ? ", ..." : "");
    return SCAST_OK;
}

scast_status audit_merge(struct audit_totals *totals, const char *const *paths, size_t path_count,
                         scast_error *err)
{
    struct merge *merge = calloc(1, sizeof *merge);
    if (!merge)
        return FAIL_MEMORY(err);
    merge->totals = totals;
    scast_status status = SCAST_OK;
    for (size_t i = 0; i < path_count && status == SCAST_OK; i++)
        status = read_shard(merge, paths[i], err);
    if (status == SCAST_OK)
        status = check_all_seen(merge, err);
    free(merge);
    return status;
}
