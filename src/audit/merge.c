#include "audit/merge.h"

#include <stdlib.h>
#include <string.h>

#include "audit/audit_file.h"
#include "base/encoding.h"

static const size_t MAX_SHARD_BYTES = (size_t)2 << 30;

struct merge {
    struct audit_totals *totals;
    size_t shard_count; /* 0 before the first */
    json_int_t version;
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

static scast_status named_if_malformed(scast_status status, scast_error *err)
{
    return status == SCAST_EINPUT ? fail_malformed(err) : status;
}

static scast_status read_cause(struct application *out, const json_t *object, scast_error *err)
{
    enum finding code = 0;
    while (code < CAUSE_COUNT && strcmp(finding_key(code), json_text_at(object, "code")) != 0)
        code++;
    if (code == CAUSE_COUNT)
        return FAIL(err, SCAST_EVERSION, "its cause '%s' is unknown to this release of stripecast",
                    shown(json_text_at(object, "code")).text);
    struct cause_total *cause = application_cause(out, code);
    TRY_MEMORY(cause, err);
    bool is_whole = cause->jobs == 0 && read_amount(&cause->jobs, object, "jobs", 1) &&
                    cause->jobs > 0 &&
                    read_amount(&cause->predicted_jobs, object, "predicted_jobs", 1);
    for (size_t i = 0; i < SAVING_SUMS && is_whole; i++)
        is_whole = read_amount(&cause->saving[i], object, audit_sum_key(SUM_SAVING + i),
                               audit_sum_unit(SUM_SAVING));
    return named_if_malformed(
        is_whole ? example_read(&cause->example, object, CAUSE_DETAILS, err) : SCAST_EINPUT, err);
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
        if (!read_amount(&out->sums[sum], row, audit_sum_key(sum), audit_sum_unit(sum)))
            return fail_malformed(err);
    text_copy(out->user_name.text, sizeof out->user_name.text,
              shown(json_text_at(row, "user_name")).text);
    for (size_t kind = 0; kind < EXAMPLE_KINDS; kind++) {
        const struct example_format *format = &EXAMPLE_FORMATS[kind];
        TRY(named_if_malformed(example_read(&out->examples[kind], json_object_get(row, format->key),
                                            format->details, err),
                               err));
    }
    const json_t *causes = json_object_get(row, "causes");
    for (size_t i = 0; i < json_array_size(causes); i++)
        TRY(read_cause(out, json_array_get(causes, i), err));
    return json_is_array(causes) ? SCAST_OK : fail_malformed(err);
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
    return named_if_malformed(
        tallies_read(&totals->targets, json_object_get(root, "target_tallies"), err), err);
}

/* Version 1 knew no cause but the layout, so what a layout would recover is all its saving. */
static scast_status migrate_from_1(json_t *root, scast_error *err)
{
    const json_t *applications = json_object_get(root, "applications");
    int failed = json_object_set_new(root, "unselected", json_integer(0)) |
                 json_object_set_new(root, "target_tallies", json_array());
    for (size_t i = 0; i < json_array_size(applications); i++) {
        json_t *row = json_array_get(applications, i);
        for (size_t k = 0; k <= SAVING_SUMS; k++) {
            size_t from = k < SAVING_SUMS ? SUM_RECOVER + k : SUM_JOBS;
            size_t to = k < SAVING_SUMS ? SUM_SAVING + k : SUM_JOBS_WITHOUT_DIAGNOSIS;
            json_t *value = json_object_get(row, audit_sum_key(from));
            if (!value)
                return fail_malformed(err);
            failed |= json_object_set(row, audit_sum_key(to), value);
        }
        failed |= json_object_set_new(row, "causes", json_array()) |
                  json_object_set_new(row, EXAMPLE_FORMATS[EXAMPLE_WORST].key, json_null());
    }
    TRY_MEMORY(!failed, err);
    return SCAST_OK;
}

/* Brings a shard to the present version. */
static scast_status check_version(struct merge *merge, json_t *root, scast_error *err)
{
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version < 1)
        return fail_malformed(err);
    if (version > AUDIT_VERSION)
        return FAIL(err, SCAST_EVERSION, "it comes from a newer release of stripecast");
    if (merge->shard_count > 0 && version != merge->version)
        return FAIL(err, SCAST_EINPUT,
                    "it comes from another release than an earlier file, and the two split the "
                    "logs differently; make all shards with one release");
    merge->version = version;
    return version == 1 ? migrate_from_1(root, err) : SCAST_OK;
}

static scast_status add_shard(struct merge *merge, json_t *root, scast_error *err)
{
    struct audit_totals *totals = merge->totals;
    TRY(check_version(merge, root, err));
    if (json_is_true(json_object_get(root, "anonymized")))
        return FAIL(err, SCAST_EINPUT,
                    "it is anonymized, so its rows cannot be matched; give --anonymize "
                    "to the merge alone");
    int shard;
    int shard_count;
    int has_model;
    const char *settings;
    json_int_t counts[4];
    if (json_unpack(root, "{s:i, s:i, s:b, s:s, s:I, s:I, s:I, s:I}", "shard", &shard, "shards",
                    &shard_count, "has_model", &has_model, "settings", &settings, "logs",
                    &counts[0], "skipped", &counts[1], "other_files", &counts[2], "unselected",
                    &counts[3]) != 0 ||
        counts[0] < 0 || counts[1] < 0 || counts[2] < 0 || counts[3] < 0 || shard < 0 ||
        shard >= shard_count || shard_count > MAX_SHARDS)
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
    totals->unselected += (size_t)counts[3];
    /* An age counts from the start of each shard. */
    totals->since = fmin(totals->since, json_number_at(root, "since"));
    totals->until = fmax(totals->until, json_number_at(root, "until"));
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
