#include "lease/protocol.h"

#include <limits.h>
#include <string.h>

#include "output/json.h"

json_t *targets_json(const uint32_t *targets, size_t count)
{
    json_t *list = targets ? json_array() : json_null();
    for (size_t i = 0; targets && i < count; i++)
        list = json_then(list, json_integer(targets[i]));
    return list;
}

scast_status targets_read(uint32_t **out, struct arena *arena, const json_t *json, size_t count,
                          scast_error *err)
{
    *out = NULL;
    if (!json || json_is_null(json))
        return SCAST_OK;
    if (!json_is_array(json) || json_array_size(json) != count)
        return FAIL(err, SCAST_EINPUT, "a list of %zu numbers was expected", count);
    *out = ARENA_NEW(arena, uint32_t, count);
    TRY_MEMORY(*out, err);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(json, i);
        json_int_t value = json_integer_value(item);
        if (!json_is_integer(item) || value < 0 || value > UINT32_MAX)
            return FAIL(err, SCAST_EINPUT, "item %zu of a list is no whole number", i + 1);
        (*out)[i] = (uint32_t)value;
    }
    return SCAST_OK;
}

/* Paths need not be UTF-8, and JSON must be. */
static json_t *printable_json(const char *text)
{
    char copy[PATH_MAX] = "";
    text_append(copy, sizeof copy, "%s", text ? text : "");
    text_make_printable(copy);
    return text ? json_string(copy) : json_null();
}

static json_t *pattern_json(const struct schema *schema, const struct pattern *pattern)
{
    json_t *object = json_object();
    for (size_t f = 0; f < schema->count; f++) {
        const struct feature_type *type = &schema->features[f];
        double value = pattern->value[f];
        if (is_known(value))
            object =
                json_with(object, type->name,
                          type->kind == KIND_CATEGORY ? printable_json(type->levels[(size_t)value])
                                                      : json_real(value));
    }
    return object;
}

static json_t *booking_json(const struct booking *b)
{
    if (!b->count)
        return json_null();
    return json_pack("{s:i, s:o, s:i, s:I}", "count", (int)b->count, "targets",
                     targets_json(b->targets, b->count), "asked_count", (int)b->asked.count,
                     "stripe_size", (json_int_t)b->asked.stripe_size);
}

char *request_text(const struct lease_request *r)
{
    const struct question *q = &r->question;
    json_t *json = json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:I, s:o, s:f, s:b, s:b, s:o, s:o, s:b, s:o, s:o, s:b, s:I, "
        "s:f}",
        "pattern", pattern_json(q->schema, &q->pattern), "directory", printable_json(r->directory),
        "pool", printable_json(r->pool), "job", printable_json(r->job), "counts",
        targets_json(q->counts, q->count_count), "stripe_size", (json_int_t)q->stripe_size,
        "tolerance", is_known(q->tolerance) ? json_real(q->tolerance) : json_null(), "io_share",
        r->io_share, "placed", r->is_placed, "force", r->is_forced, "among",
        targets_json(r->among, r->among_count), "has", booking_json(&r->booking), "tied",
        r->booking.count > 0, "current",
        q->current.count ? json_integer(q->current.count) : json_null(), "target_count",
        q->targets ? json_integer(q->targets) : json_null(), "keep", r->keeps, "last_count",
        (json_int_t)r->last_count, "last_mib_s", r->last_mib_s);
    char *text = json ? json_dumps(json, JSON_COMPACT) : NULL;
    json_decref(json);
    return text;
}

static scast_status read_pattern(struct question *q, struct arena *arena, json_t *pattern,
                                 scast_error *err)
{
    struct schema *schema = arena_copy(arena, q->schema, 1, sizeof *schema);
    TRY_MEMORY(schema, err);
    q->schema = schema;
    if (json_object_size(pattern) == 0)
        return FAIL(err, SCAST_EINPUT, "it needs a \"pattern\" with the job's features");
    for (void *at = json_object_iter(pattern); at; at = json_object_iter_next(pattern, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        if (json_is_object(value) || json_is_array(value))
            return FAIL(err, SCAST_EINPUT, "\"%s\" needs a number or a word", shown(name).text);
        struct phrase number =
            phrase_of("%.17g", json_is_true(value) ? 1 : json_number_value(value));
        if (!json_is_null(value))
            TRY(pattern_set(&q->pattern, schema, name,
                            json_is_string(value) ? json_string_value(value) : number.text, err));
    }
    return pattern_check(&q->pattern, err);
}

/* Whether it is absolute and has no ".", ".." or "//", with which it could evade an exclusion. */
static bool is_plain_path(const char *path)
{
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
        size_t length = *slash ? strcspn(slash + 1, "/") : 0;
        if (*slash != '/' || (length <= 2 && strspn(slash + 1, ".") == length && slash[1]))
            return false;
    }
    return strlen(path) < PATH_MAX && text_is_printable(path);
}

/* A null means the same as a missing key, but json_unpack would refuse it. */
static void drop_nulls(json_t *object)
{
    for (void *at = json_object_iter(object); at;) {
        void *next = json_object_iter_next(object, at);
        if (json_is_null(json_object_iter_value(at)))
            (void)json_object_del(object, json_object_iter_key(at));
        at = next;
    }
}

static scast_status read_booking(struct booking *out, struct arena *arena, json_t *json,
                                 scast_error *err)
{
    json_int_t count = 0;
    json_int_t asked = 0;
    json_int_t stripe_size = 0;
    json_t *targets = NULL;
    drop_nulls(json);
    if (json_unpack(json, "{s:I, s?o, s?I, s?I}", "count", &count, "targets", &targets,
                    "asked_count", &asked, "stripe_size", &stripe_size) != 0 ||
        count < 1 || count > MAX_COUNT || asked < 0 || asked > MAX_COUNT || stripe_size < 0)
        return FAIL(err, SCAST_EINPUT, "\"has\" needs a \"count\" from 1 to %d", MAX_COUNT);
    out->count = (uint32_t)count;
    out->asked = (struct striping){(uint32_t)(asked ? asked : count), (uint64_t)stripe_size};
    return targets_read(&out->targets, arena, targets, out->count, err);
}

static scast_status read_present(struct lease_request *out, json_t *json, scast_error *err)
{
    json_int_t current = 0;
    json_int_t targets = 0;
    int keeps = 0;
    if (json_unpack(json, "{s?I, s?I, s?b}", "current", &current, "target_count", &targets, "keep",
                    &keeps) != 0 ||
        current < -1 || current > MAX_COUNT || targets < 0 || targets > MAX_COUNT ||
        (keeps && !current))
        return FAIL(err, SCAST_EINPUT,
                    "\"current\" and \"target_count\" are counts up to %d, and \"keep\" is true or "
                    "false, and needs \"current\"",
                    MAX_COUNT);
    out->question.has_current = current != 0;
    out->question.current.count = current < 0 ? EVERY_TARGET : (uint32_t)current;
    out->question.targets = (uint32_t)targets;
    out->keeps = keeps;
    return SCAST_OK;
}

static scast_status read_last_run(struct lease_request *out, json_t *json, scast_error *err)
{
    json_int_t count = 0;
    if (json_unpack(json, "{s?I, s?F}", "last_count", &count, "last_mib_s", &out->last_mib_s) !=
            0 ||
        count < 0 || count > MAX_COUNT || out->last_mib_s < 0)
        return FAIL(err, SCAST_EINPUT,
                    "\"last_count\" is a count up to %d, and \"last_mib_s\" a bandwidth",
                    MAX_COUNT);
    out->last_count = (uint32_t)count;
    return SCAST_OK;
}

scast_status request_read(struct lease_request *out, struct arena *arena, json_t *json,
                          const struct model *model, scast_error *err)
{
    *out = (struct lease_request){.question = question_for(model)};
    struct question *q = &out->question;
    json_t *pattern = NULL;
    json_t *counts = NULL;
    json_t *among = NULL;
    json_t *booking = NULL;
    json_int_t stripe_size = 0;
    int flags[2] = {0};
    json_error_t why;
    drop_nulls(json);
    if (json_unpack_ex(json, &why, 0,
                       "{s:o, s?s, s?s, s?s, s?o, s?I, s?F, s?F, s?b, s?b, s?o, s?o}", "pattern",
                       &pattern, "directory", &out->directory, "pool", &out->pool, "job", &out->job,
                       "counts", &counts, "stripe_size", &stripe_size, "tolerance", &q->tolerance,
                       "io_share", &out->io_share, "placed", &flags[0], "force", &flags[1], "among",
                       &among, "has", &booking) != 0)
        return FAIL(err, SCAST_EINPUT, "it is no request for a lease: %s", shown(why.text).text);
    TRY(read_present(out, json, err));
    TRY(read_last_run(out, json, err));
    out->is_placed = flags[0];
    out->is_forced = flags[1];
    if (out->directory && !is_plain_path(out->directory))
        return FAIL(err, SCAST_EINPUT, "\"directory\" must be absolute, without . or .. or //");
    if (out->job && (strlen(out->job) >= NAME_SIZE || !text_is_printable(out->job)))
        return FAIL(err, SCAST_EINPUT, "\"job\" is a name of up to %d bytes", NAME_SIZE - 1);
    if (stripe_size < 0 || out->io_share < 0 || out->io_share >= 1)
        return FAIL(err, SCAST_EINPUT,
                    "\"stripe_size\" is bytes, and \"io_share\" from 0 to below 1");
    q->stripe_size = (uint64_t)stripe_size;
    q->count_count = json_array_size(counts);
    if (counts && (q->count_count == 0 || q->count_count > MAX_ASKED_COUNTS))
        return FAIL(err, SCAST_EINPUT, "\"counts\" is a list of 1 to %d", MAX_ASKED_COUNTS);
    uint32_t *list;
    TRY(targets_read(&list, arena, counts, q->count_count, err));
    q->counts = list;
    out->among_count = json_array_size(among);
    if (among && out->among_count == 0)
        return FAIL(err, SCAST_EINPUT, "\"among\" is a list of targets");
    TRY(targets_read(&out->among, arena, among, out->among_count, err));
    if (booking)
        TRY(read_booking(&out->booking, arena, booking, err));
    return read_pattern(q, arena, pattern, err);
}

json_t *refusal_with_striping(json_t *refusal, struct striping striping)
{
    refusal = json_with(refusal, "count", json_integer(striping.count));
    return json_with(refusal, "stripe_size", json_integer((json_int_t)striping.stripe_size));
}

struct striping refusal_striping(const json_t *refusal)
{
    json_int_t count = json_integer_value(json_object_get(refusal, "count"));
    json_int_t size = json_integer_value(json_object_get(refusal, "stripe_size"));
    return count >= 1 && count <= MAX_COUNT && size >= 0
               ? (struct striping){(uint32_t)count, (uint64_t)size}
               : (struct striping){0};
}

json_t *grant_json(const struct grant *g)
{
    return json_pack(
        "{s:I, s:f, s:b, s:i, s:o, s:o, s:i, s:o, s:s, s:o, s:{s:s, s:s, s:s}}", "lease",
        (json_int_t)g->lease, "lease_s", g->seconds, "shadow", g->is_shadow, "count",
        (int)g->striping.count, "stripe_size",
        g->striping.stripe_size ? json_integer((json_int_t)g->striping.stripe_size) : json_null(),
        "targets", targets_json(g->targets, g->striping.count), "alone_count", (int)g->alone_count,
        "mib_s", isfinite(g->mib_s) ? json_real(g->mib_s) : json_null(), "basis",
        basis_name(g->basis), "kept_because",
        *g->kept_because.text ? json_string(g->kept_because.text) : json_null(), "model",
        "filesystem", g->origin[ORIGIN_FILESYSTEM], "pool", g->origin[ORIGIN_POOL], "mechanism",
        g->origin[ORIGIN_MECHANISM]);
}

scast_status grant_read(struct grant *out, struct arena *arena, json_t *json, scast_error *err)
{
    *out = (struct grant){.mib_s = NAN};
    enum { LEASE, COUNT, STRIPE_SIZE, ALONE_COUNT, NUMBERS };
    json_int_t numbers[NUMBERS] = {0};
    const char *origin[ORIGIN_PARTS];
    json_t *targets = NULL;
    int is_shadow;
    drop_nulls(json);
    if (json_unpack(json, "{s:I, s:F, s:b, s:I, s?I, s?o, s:I, s?F, s:{s:s, s:s, s:s}}", "lease",
                    &numbers[LEASE], "lease_s", &out->seconds, "shadow", &is_shadow, "count",
                    &numbers[COUNT], "stripe_size", &numbers[STRIPE_SIZE], "targets", &targets,
                    "alone_count", &numbers[ALONE_COUNT], "mib_s", &out->mib_s, "model",
                    "filesystem", &origin[ORIGIN_FILESYSTEM], "pool", &origin[ORIGIN_POOL],
                    "mechanism", &origin[ORIGIN_MECHANISM]) != 0 ||
        numbers[LEASE] < 1 || numbers[COUNT] < 1 || numbers[COUNT] > MAX_COUNT ||
        numbers[STRIPE_SIZE] < 0 || out->seconds < 1 || out->seconds > 1e6)
        return FAIL(err, SCAST_EIO, "its answer is no lease");
    out->lease = (uint64_t)numbers[LEASE];
    out->is_shadow = is_shadow;
    const char *basis = json_string_value(json_object_get(json, "basis"));
    const char *reason = json_string_value(json_object_get(json, "kept_because"));
    for (enum basis b = 0; basis && b <= BASIS_RULE; b++)
        out->basis = strcmp(basis, basis_name(b)) == 0 ? b : out->basis;
    out->kept_because = phrase_of("%s", reason ? reason : "");
    text_make_printable(out->kept_because.text);
    out->striping = (struct striping){(uint32_t)numbers[COUNT], (uint64_t)numbers[STRIPE_SIZE]};
    out->alone_count = (uint32_t)numbers[ALONE_COUNT];
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        text_append(out->origin[part], NAME_SIZE, "%s", shown(origin[part]).text);
    return targets_read(&out->targets, arena, targets, out->striping.count, err);
}
