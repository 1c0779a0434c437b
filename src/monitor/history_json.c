#include "monitor/history_json.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "diagnose/symptom.h"
#include "output/json.h"

enum { HISTORY_VERSION = 1 };

static const double MAX_NUMBER = 0x1p62;
static const double MAX_TIME = 0x1p36;

#define AT(field) offsetof(struct past_group, field)

static const struct {
    const char *key;
    size_t offset;
} NUMBERS[] = {{"rounds", AT(files.rounds)},
               {"largest_size", AT(files.largest_size)},
               {"seconds", AT(files.seconds)},
               {"meta_share", AT(files.meta_share)},
               {"run_share", AT(files.run_share)},
               {"received_size", AT(files.received_size)},
               {"mib_s", AT(mib_s)},
               {"next_mib_s", AT(next.mib_s)},
               {"next_low", AT(next.low)},
               {"next_high", AT(next.high)}};

/* A path that is not valid text, or too long to be one, matches no directory and is left out. */
static json_t *json_path(const char *path)
{
    return json_string(text_is_printable(path) && strlen(path) < PATH_MAX / 4 ? path : "");
}

static json_t *json_group(const struct past_group *group)
{
    const struct file_group *files = &group->files;
    json_t *pattern = json_array();
    for (size_t f = 0; f < STANDARD_FEATURES; f++)
        pattern = json_then(pattern, json_exact(files->pattern.value[f]));
    json_t *symptoms = json_array();
    for (const struct symptom *s = files->symptoms; s; s = s->next)
        symptoms =
            json_then(symptoms, json_pack("{s:s, s:o, s:o}", "code", finding_key(s->code), "low",
                                          json_exact(s->low), "high", json_exact(s->high)));
    char layout[LAYOUT_TEXT_SIZE] = "";
    if (files->layout.count > 0)
        layout_text(layout, &files->layout);
    json_t *object =
        json_pack("{s:s, s:o, s:s, s:s, s:o, s:o, s:b, s:I, s:b, s:o}", "name",
                  shown(files->name).text, "directory", json_path(files->directory), "fs_type",
                  shown(group_fs_type(files)).text, "api", api_name(files->api), "pattern", pattern,
                  "layout", json_path(layout), "unusual", files->layout.is_unusual, "bulk",
                  (json_int_t)files->bulk, "input", files->is_input, "symptoms", symptoms);
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        object = json_with(object, NUMBERS[i].key,
                           json_exact(*(const double *)((const char *)group + NUMBERS[i].offset)));
    return object;
}

json_t *history_json(const struct past_job *jobs, size_t count)
{
    json_t *list = json_array();
    for (const struct past_job *job = jobs; job < jobs + count; job++) {
        json_t *groups = json_array();
        for (size_t i = 0; i < job->group_count; i++)
            groups = json_then(groups, json_group(&job->groups[i]));
        list = json_then(
            list, json_pack("{s:o, s:o, s:o, s:b, s:I, s:o}", "end", json_exact(job->end), "nodes",
                            json_exact(job->nodes), "procs", json_exact(job->procs), "partial",
                            job->is_partial, "runs", (json_int_t)job->runs, "groups", groups));
    }
    return json_pack("{s:i, s:s, s:o}", "version", HISTORY_VERSION, "application",
                     jobs->application.text, "jobs", list);
}

/* NAN for anything but a number from 0 to an ordinary size. */
static double amount_of(const json_t *value)
{
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    return number >= 0 && number <= MAX_NUMBER ? number : NAN;
}

static double amount_at(const json_t *object, const char *key)
{
    return amount_of(json_object_get(object, key));
}

static bool read_pattern(struct file_group *out, const json_t *object, const struct schema *schema)
{
    out->pattern = pattern_unknown();
    for (size_t f = 0; f < STANDARD_FEATURES; f++) {
        const struct feature_type *type = &schema->features[f];
        double value = amount_of(json_array_get(json_object_get(object, "pattern"), f));
        if (!is_known(value))
            continue;
        if (type->kind == KIND_CATEGORY ? value >= (double)type->level_count
                                        : value > 0 && value < 1)
            return false;
        out->pattern.value[f] = type->kind == KIND_CATEGORY ? floor(value) : value;
    }
    for (enum log_api api = 0; api <= API_PNETCDF; api++)
        if (strcmp(json_text_at(object, "api"), api_name(api)) == 0)
            out->api = api;
    return out->pattern.value[FEATURE_PROCS] >= 1 && is_known(group_bytes(out)) &&
           pattern_check(&out->pattern, NULL) == SCAST_OK;
}

/* A code that this release does not know could be a reason to leave the job alone. */
static bool read_symptoms(struct symptom **link, struct arena *arena, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        enum finding code = 0;
        while (code < FINDING_COUNT && strcmp(finding_key(code), json_text_at(item, "code")) != 0)
            code++;
        if (code == FINDING_COUNT || i >= FINDING_COUNT ||
            !(*link = ARENA_NEW(arena, struct symptom, 1)))
            return false;
        **link =
            (struct symptom){.code = code,
                             .low = fmax(amount_at(item, "low"), 0),
                             .high = fmax(amount_at(item, "high"), 0),
                             .evidence = phrase_of("%s.", code < CAUSE_COUNT ? cause_title(code)
                                                                             : finding_key(code))};
        link = &(*link)->next;
    }
    return json_is_array(list);
}

static bool read_group(struct past_group *out, struct arena *arena, const json_t *object,
                       const struct schema *schema)
{
    struct file_group *files = &out->files;
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        *(double *)((char *)out + NUMBERS[i].offset) = amount_at(object, NUMBERS[i].key);
    files->name = arena_text(arena, shown(json_text_at(object, "name")).text);
    files->directory = arena_text(arena, json_text_at(object, "directory"));
    files->fs_type = arena_text(arena, shown(json_text_at(object, "fs_type")).text);
    files->is_input = json_is_true(json_object_get(object, "input"));
    double bulk = amount_at(object, "bulk");
    if (!layout_parse_saved(&files->layout, json_text_at(object, "layout")) ||
        !(bulk < (double)files->layout.count))
        files->layout = (struct layout){0};
    else
        files->bulk = (size_t)bulk;
    files->layout.is_unusual = json_is_true(json_object_get(object, "unusual"));
    return !arena->failed && files->rounds >= 1 && is_known(files->largest_size) &&
           read_pattern(files, object, schema) &&
           read_symptoms(&files->symptoms, arena, json_object_get(object, "symptoms"));
}

static bool read_job(struct past_job *out, struct arena *arena, const json_t *object,
                     const struct schema *schema)
{
    const json_t *groups = json_object_get(object, "groups");
    out->end = amount_at(object, "end");
    out->nodes = amount_at(object, "nodes");
    out->procs = amount_at(object, "procs");
    out->is_partial = json_is_true(json_object_get(object, "partial"));
    out->runs = (size_t)fmin(fmax(amount_at(object, "runs"), 1), UINT32_MAX);
    out->group_count = json_array_size(groups);
    if (!(out->end < MAX_TIME) || !(out->procs >= 1) || out->nodes < 1 || out->group_count == 0 ||
        out->group_count > MAX_PAST_GROUPS ||
        !(out->groups = ARENA_NEW(arena, struct past_group, out->group_count)))
        return false;
    for (size_t i = 0; i < out->group_count; i++)
        if (!read_group(&out->groups[i], arena, json_array_get(groups, i), schema))
            return false;
    return true;
}

scast_status history_parse(struct past_job **out, size_t *count, struct arena *arena, json_t *file,
                           scast_error *err)
{
    const json_t *jobs = json_object_get(file, "jobs");
    if (json_number_at(file, "version") > HISTORY_VERSION)
        return FAIL(err, SCAST_EVERSION, "the history is from a newer stripecast");
    struct schema *schema = ARENA_NEW(arena, struct schema, 1);
    *out = ARENA_NEW(arena, struct past_job, MAX_PAST_JOBS);
    TRY_MEMORY(!arena->failed, err);
    schema_init(schema);
    *count = json_array_size(jobs);
    bool is_whole = *count > 0 && *count <= MAX_PAST_JOBS;
    for (size_t i = 0; is_whole && i < *count; i++) {
        (*out)[i].application = shown(json_text_at(file, "application"));
        is_whole = read_job(&(*out)[i], arena, json_array_get(jobs, i), schema);
    }
    TRY_MEMORY(!arena->failed, err);
    return is_whole ? SCAST_OK : FAIL(err, SCAST_EINPUT, "the history is damaged");
}
