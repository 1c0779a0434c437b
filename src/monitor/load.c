#include "monitor/load.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "data/finished_run.h"
#include "output/json.h"

enum { LOAD_VERSION = 1, SERVED_NUMBERS = 5, MAX_ID_BYTES = 255 };

static const char *const HEALTH_NAMES[] = {"up", "slow", "full", "down"};

/* By this much the clocks of the collector and of a reader may differ. */
static const double CLOCK_SKEW = 60;

/* No measurement is larger, and sums of these stay finite. */
static const double MAX_AMOUNT = 1e18;

const char *health_name(enum target_health health)
{
    return HEALTH_NAMES[health];
}

bool load_is_stale(const struct load *load, double now)
{
    return now > load->time + load->stale_after || now < load->time - CLOCK_SKEW;
}

static json_t *figures_json(const double *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = json_then(list, json_figure(values[i]));
    return list;
}

static json_t *served_json(const struct served *s)
{
    return figures_json((double[]){s->mib, s->calls, s->seconds, s->busy, s->active},
                        SERVED_NUMBERS);
}

static json_t *index_json(uint32_t index)
{
    return json_exact(index == NO_TARGET ? NAN : (double)index);
}

static json_t *target_json(const struct target_load *t)
{
    return json_pack("{s:o, s:o, s:o, s:b, s:s, s:o, s:o, s:o, s:o, s:o, s:[oo], s:o, s:o, s:I}",
                     "index", index_json(t->index), "name", json_text(t->name), "server",
                     json_text(t->server), "listed", t->is_listed, "health", health_name(t->health),
                     "mib_s", figures_json(t->mib_s, 2), "calls", figures_json(t->calls, 2),
                     "busy_s", figures_json(t->busy_seconds, 2), "peak_mib_s",
                     json_figure(t->peak_mib_s), "slowness", json_figure(t->slowness), "served",
                     served_json(&t->served[0]), served_json(&t->served[1]), "served_at",
                     json_exact(t->served_at), "slow_at", json_exact(t->slow_at), "slow_polls",
                     (json_int_t)t->slow_polls);
}

/* A list, since keys would double the time that the file takes to read. */
static json_t *job_json(const struct job_load *j)
{
    char id[MAX_ID_BYTES + 1] = "";
    text_append(id, sizeof id, "%s", j->job_id ? j->job_id : "");
    return json_pack("[sIooo]", id, (json_int_t)j->user, index_json(j->target),
                     json_figure(j->mib_s[0]), json_figure(j->mib_s[1]));
}

scast_status load_save(const struct load *load, const char *state, scast_error *err)
{
    if (load->target_count > MAX_LOAD_TARGETS)
        return FAIL(err, SCAST_ELIMIT, "the limit is %d targets", MAX_LOAD_TARGETS);
    json_t *targets = json_array();
    json_t *jobs = json_array();
    for (size_t t = 0; t < load->target_count; t++)
        targets = json_then(targets, target_json(&load->targets[t]));
    for (size_t j = 0; j < size_min(load->job_count, MAX_LOAD_JOBS); j++)
        jobs = json_then(jobs, job_json(&load->jobs[j]));
    struct buffer text = {0};
    struct arena arena = {0};
    const char *path = arena_format(&arena, "%s/load.json", state);
    buffer_add_json(&text,
                    json_pack("{s:i, s:o, s:o, s:o, s:o, s:o}", "version", LOAD_VERSION, "time",
                              json_exact(load->time), "span_s", json_exact(load->seconds),
                              "stale_after_s", json_exact(load->stale_after), "targets", targets,
                              "jobs", jobs));
    scast_status status =
        text.failed || !path ? FAIL_MEMORY(err) : file_replace(path, text.text, text.size, err);
    buffer_free(&text);
    arena_free(&arena);
    return status;
}

/* The first wrong value sticks, so that one check covers many. */
struct load_reader {
    struct arena *arena;
    bool is_damaged;
};

static double read_amount(struct load_reader *r, const json_t *json, double if_null)
{
    double value = json_number_value(json);
    if (json_is_null(json))
        return if_null;
    bool is_valid = json_is_number(json) && value >= 0 && value <= MAX_AMOUNT;
    r->is_damaged |= !is_valid;
    return is_valid ? value : 0;
}

static void read_amounts(struct load_reader *r, double *out, size_t count, const json_t *json,
                         double if_null)
{
    for (size_t i = 0; i < count; i++)
        out[i] = read_amount(r, json_array_get(json, i), if_null);
}

static uint32_t read_index(struct load_reader *r, const json_t *json, size_t end)
{
    double value = read_amount(r, json, NAN);
    r->is_damaged |= value >= (double)end;
    return value < (double)end ? (uint32_t)value : NO_TARGET;
}

static const char *read_text(struct load_reader *r, const json_t *json, const char *if_null)
{
    const char *text = json_string_value(json);
    r->is_damaged |= text ? !text_is_printable(text) : !json_is_null(json);
    return text ? arena_text(r->arena, text) : if_null;
}

static void read_target(struct load_reader *r, struct target_load *t, const json_t *json)
{
    t->index = read_index(r, json_object_get(json, "index"), NO_TARGET);
    t->name = read_text(r, json_object_get(json, "name"), "");
    t->server = read_text(r, json_object_get(json, "server"), NULL);
    t->is_listed = json_is_true(json_object_get(json, "listed"));
    while (t->health < HEALTH_DOWN &&
           strcmp(json_text_at(json, "health"), health_name(t->health)) != 0)
        t->health++;
    r->is_damaged |= strcmp(json_text_at(json, "health"), health_name(t->health)) != 0;
    read_amounts(r, t->mib_s, 2, json_object_get(json, "mib_s"), 0);
    read_amounts(r, t->calls, 2, json_object_get(json, "calls"), NAN);
    read_amounts(r, t->busy_seconds, 2, json_object_get(json, "busy_s"), NAN);
    t->peak_mib_s = read_amount(r, json_object_get(json, "peak_mib_s"), NAN);
    t->slowness = read_amount(r, json_object_get(json, "slowness"), NAN);
    for (size_t op = 0; op < 2; op++) {
        double n[SERVED_NUMBERS];
        read_amounts(r, n, SERVED_NUMBERS, json_array_get(json_object_get(json, "served"), op), 0);
        t->served[op] = (struct served){n[0], n[1], n[2], n[3], n[4]};
    }
    t->served_at = read_amount(r, json_object_get(json, "served_at"), 0);
    t->slow_at = read_amount(r, json_object_get(json, "slow_at"), 0);
    t->slow_polls = (uint32_t)smaller(read_amount(r, json_object_get(json, "slow_polls"), 0), 1e9);
}

static void read_job(struct load_reader *r, struct job_load *j, const json_t *json, size_t targets)
{
    const json_t *user = json_array_get(json, 1);
    j->job_id = read_text(r, json_array_get(json, 0), "");
    j->user = json_integer_value(user);
    r->is_damaged |= !json_is_integer(user) || j->user < NO_USER;
    j->target = read_index(r, json_array_get(json, 2), targets);
    for (size_t op = 0; op < 2; op++)
        j->mib_s[op] = read_amount(r, json_array_get(json, 3 + op), 0);
}

static scast_status read_tree(struct load *out, struct arena *arena, const json_t *json,
                              scast_error *err)
{
    const json_t *targets = json_object_get(json, "targets");
    const json_t *jobs = json_object_get(json, "jobs");
    if (json_number_at(json, "version") > LOAD_VERSION)
        return FAIL(err, SCAST_EINPUT, "it was written by a newer release");
    struct load_reader r = {.arena = arena};
    struct load load = {.time = read_amount(&r, json_object_get(json, "time"), 0),
                        .seconds = read_amount(&r, json_object_get(json, "span_s"), 0),
                        .stale_after = read_amount(&r, json_object_get(json, "stale_after_s"), 0),
                        .target_count = json_array_size(targets),
                        .job_count = json_array_size(jobs)};
    if (load.target_count > MAX_LOAD_TARGETS || load.job_count > MAX_LOAD_JOBS)
        return FAIL(err, SCAST_ELIMIT, "the limits are %d targets and %d entries of jobs",
                    MAX_LOAD_TARGETS, MAX_LOAD_JOBS);
    load.targets = ARENA_NEW(arena, struct target_load, load.target_count);
    load.jobs = ARENA_NEW(arena, struct job_load, load.job_count);
    TRY_MEMORY(load.targets && load.jobs, err);
    for (size_t t = 0; t < load.target_count; t++)
        read_target(&r, &load.targets[t], json_array_get(targets, t));
    for (size_t j = 0; j < load.job_count; j++)
        read_job(&r, &load.jobs[j], json_array_get(jobs, j), load.target_count);
    TRY_MEMORY(!arena->failed, err);
    if (r.is_damaged || json_number_at(json, "version") != LOAD_VERSION ||
        !json_is_array(targets) || !json_is_array(jobs) || load.time > 1e11)
        return FAIL(err, SCAST_EINPUT, "it is damaged: a value is missing or out of range");
    *out = load;
    return SCAST_OK;
}

scast_status load_parse(struct load *out, struct arena *arena, const char *text, size_t size,
                        scast_error *err)
{
    json_error_t why;
    json_t *json = json_loadb(text, size, 0, &why);
    if (!json)
        return FAIL(err, SCAST_EINPUT, "it is damaged: %s", shown(why.text).text);
    scast_status status = read_tree(out, arena, json, err);
    json_decref(json);
    return status;
}

scast_status load_read(struct load *out, struct arena *arena, const char *state, scast_error *err)
{
    const char *path = arena_format(arena, "%s/load.json", state);
    TRY_MEMORY(path, err);
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return FAIL(err, SCAST_EINPUT,
                    "%s has no load yet; that takes two polls of a source of counters by "
                    "stripecast monitor collect",
                    shown(state).text);
    struct content content = {0};
    scast_status status = file_read(&content, path, MAX_LOAD_BYTES, NULL, err);
    if (status == SCAST_OK) {
        status = load_parse(out, arena, content.bytes, content.size, err);
        free(content.bytes);
    }
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(path).text);
    return status;
}
