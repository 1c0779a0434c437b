#include "lease/top.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "data/finished_run.h"
#include "output/json.h"

enum { JOBS_PER_TARGET = 5, MOST_JOBS = 20 };

/* A smaller part of a target's load is only what rounding left. */
static const double NO_SHARE = 1e-4;

struct top {
    const struct top_question *question;
    struct arena arena;
    struct visible_load visible;
    double *weights; /* of each target, for the job that is asked about; they sum to 1 */
};

/* One job, or the jobs that are not named, on all the targets that have weight. */
struct job_sum {
    struct job_use use;
    size_t targets;
    double share; /* of those targets' load */
};

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

/* A job's several leases are one job, and leases that name none are each their own. */
static int compare_jobs(const void *left, const void *right)
{
    const struct job_use *a = left;
    const struct job_use *b = right;
    int order = strcmp(a->job, b->job);
    if (order == 0)
        order = (a->user > b->user) - (a->user < b->user);
    return order || *a->job ? order : (a->lease > b->lease) - (a->lease < b->lease);
}

static int compare_by_job(const void *left, const void *right)
{
    int order = compare_jobs(left, right);
    return order ? order
                 : descending(((const struct job_use *)right)->target,
                              ((const struct job_use *)left)->target);
}

static int compare_by_target(const void *left, const void *right)
{
    const struct job_use *a = left;
    const struct job_use *b = right;
    int order =
        a->target != b->target ? descending(b->target, a->target) : descending(a->mib_s, b->mib_s);
    return order ? order : compare_jobs(a, b);
}

static int compare_sums(const void *left, const void *right)
{
    const struct job_sum *a = left;
    const struct job_sum *b = right;
    int order = descending(a->share, b->share);
    return order ? order : compare_jobs(&a->use, &b->use);
}

/* Leaves one use for each job and target, in the order of the jobs. */
static void merge_uses(struct visible_load *v)
{
    qsort(v->uses, v->count, sizeof *v->uses, compare_by_job);
    size_t kept = 0;
    for (size_t i = 0; i < v->count; i++)
        if (kept > 0 && compare_by_job(&v->uses[kept - 1], &v->uses[i]) == 0)
            v->uses[kept - 1].mib_s += v->uses[i].mib_s;
        else
            v->uses[kept++] = v->uses[i];
    v->count = kept;
}

static json_t *row_json(const char *kind, const struct job_use *use, bool is_predicted)
{
    return json_pack("{s:s, s:o, s:o, s:o, s:s, s:o}", "kind", kind, "job", json_text(use->job),
                     "user", json_exact(use->user == NO_USER ? NAN : (double)use->user), "lease",
                     json_unless_zero(use->lease), "basis", is_predicted ? "predicted" : "measured",
                     "mib_s", json_figure(use->mib_s));
}

static struct job_use unnamed(double mib_s)
{
    return (struct job_use){.job = "", .user = NO_USER, .mib_s = mib_s};
}

/* What the rest is, once all that the viewer may see is taken off. */
static const char *kind_of_rest(const struct top_question *q)
{
    return q->sees_all && q->knows_leases && q->load->job_count == 0 ? "without a lease" : "others";
}

/* `*next` is the target's first use, and moves past its last. */
static json_t *target_json(const struct top *top, uint32_t place, const struct job_use **next)
{
    const struct target_load *t = &top->question->load->targets[place];
    const struct job_use *end = top->visible.uses + top->visible.count;
    double total = both_operations(t->mib_s);
    struct job_use leased = unnamed(top->visible.unplaced_mib_s[place]);
    struct job_use rest = unnamed(total - leased.mib_s);
    json_t *jobs = json_array();
    for (size_t shown_count = 0; *next < end && (*next)->target == place; (*next)++) {
        bool is_shown = shown_count++ < JOBS_PER_TARGET;
        if (is_shown)
            jobs = json_then(jobs, row_json("job", *next, (*next)->lease));
        leased.mib_s += !is_shown && (*next)->lease ? (*next)->mib_s : 0;
        rest.mib_s -= is_shown || (*next)->lease ? (*next)->mib_s : 0;
    }
    if (leased.mib_s > 0)
        jobs = json_then(jobs, row_json("leases", &leased, true));
    rest.mib_s = rest.mib_s > NO_SHARE * total ? rest.mib_s : 0;
    jobs = json_then(jobs, row_json(kind_of_rest(top->question), &rest, false));
    return json_pack("{s:o, s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "target", json_text(t->name),
                     "index", json_exact(t->index == NO_TARGET ? NAN : (double)t->index), "health",
                     health_name(t->health), "slowness", json_figure(t->slowness), "mib_s",
                     json_figure(total), "write_mib_s", json_figure(t->mib_s[OPERATION_WRITE]),
                     "read_mib_s", json_figure(t->mib_s[OPERATION_READ]), "peak_mib_s",
                     json_figure(t->peak_mib_s), "jobs", jobs);
}

static bool is_asked(const struct top *top, const char *job)
{
    return top->question->job && strcmp(job, top->question->job) == 0;
}

static double sum_of_weights(const struct top *top)
{
    double sum = 0;
    for (size_t t = 0; t < top->question->load->target_count; t++)
        sum += top->weights[t];
    return sum;
}

/* A job that moves nothing now will use the targets of its lease, or without those any. */
static void weigh_by_leases(struct top *top)
{
    const struct top_question *q = top->question;
    for (const struct lease *l = q->leases; l < q->leases + q->lease_count; l++) {
        if (!is_asked(top, l->job) || !may_see(q, l->user))
            continue;
        for (size_t t = 0; t < q->load->target_count; t++) {
            bool is_used = !l->booking.targets;
            for (size_t k = 0; !is_used && k < l->booking.count; k++)
                is_used = l->booking.targets[k] == q->load->targets[t].index;
            top->weights[t] = is_used ? 1 : top->weights[t];
        }
        if (!l->booking.targets)
            return;
    }
}

/* For a job, a target weighs by the job's bytes there. Without one, by all bytes. */
static scast_status weigh_targets(struct top *top, scast_error *err)
{
    const struct top_question *q = top->question;
    top->weights = ARENA_NEW(&top->arena, double, q->load->target_count);
    TRY_MEMORY(top->weights, err);
    for (size_t t = 0; t < q->load->target_count && !q->job; t++)
        top->weights[t] = both_operations(q->load->targets[t].mib_s);
    for (const struct job_use *u = top->visible.uses; u < top->visible.uses + top->visible.count;
         u++)
        if (is_asked(top, u->job) && !u->lease && u->target != NO_TARGET)
            top->weights[u->target] += u->mib_s;
    if (q->job && sum_of_weights(top) == 0)
        weigh_by_leases(top);
    double sum = sum_of_weights(top);
    if (q->job && sum == 0)
        return FAIL(err, SCAST_EINPUT,
                    "no job '%s' that you may see has a lease, or load on a known target",
                    shown(q->job).text);
    for (size_t t = 0; t < q->load->target_count && sum > 0; t++)
        top->weights[t] /= sum;
    return SCAST_OK;
}

static void add_on_target(struct job_sum *sum, const struct top *top, size_t target, double mib_s)
{
    double total = both_operations(top->question->load->targets[target].mib_s);
    if (top->weights[target] <= 0 || total <= 0 || mib_s <= NO_SHARE * total)
        return;
    sum->use.mib_s += mib_s;
    sum->targets++;
    sum->share += top->weights[target] * smaller(mib_s / total, 1);
}

static json_t *sum_json(const char *kind, const struct job_sum *sum)
{
    json_t *row = json_with(row_json(kind, &sum->use, sum->use.lease), "targets",
                            json_unless_zero(sum->targets));
    return json_with(row, "share", json_figure(sum->share));
}

/* The uses are in the order of the jobs. The rest is always the last row. */
static json_t *jobs_json(struct top *top)
{
    const struct load *load = top->question->load;
    const struct visible_load *v = &top->visible;
    struct job_sum *sums = ARENA_NEW(&top->arena, struct job_sum, v->count);
    double *named = arena_copy(&top->arena, v->unplaced_mib_s, load->target_count, sizeof *named);
    if (!sums || !named)
        return NULL;
    double all = 0;
    for (size_t t = 0; t < load->target_count; t++)
        all += both_operations(load->targets[t].mib_s);
    size_t count = 0;
    for (const struct job_use *u = v->uses; u < v->uses + v->count; u++) {
        if (u->target != NO_TARGET)
            named[u->target] += u->mib_s;
        if (is_asked(top, u->job))
            continue;
        if (count == 0 || compare_jobs(&sums[count - 1].use, u) != 0)
            sums[count++].use = (struct job_use){.job = u->job, .user = u->user, .lease = u->lease};
        struct job_sum *sum = &sums[count - 1];
        if (u->target != NO_TARGET) {
            add_on_target(sum, top, u->target, u->mib_s);
        } else { /* it is taken to load the targets as all jobs do */
            sum->use.mib_s += u->mib_s;
            sum->share += u->mib_s > 0 ? u->mib_s / larger(all, u->mib_s) : 0;
        }
    }
    qsort(sums, count, sizeof *sums, compare_sums);
    json_t *rows = json_array();
    for (size_t i = 0; i < size_min(count, MOST_JOBS) && sums[i].share > 0; i++)
        rows = json_then(rows, sum_json("job", &sums[i]));
    struct job_sum rest = {.use = unnamed(0)};
    for (size_t t = 0; t < load->target_count; t++)
        add_on_target(&rest, top, t, both_operations(load->targets[t].mib_s) - named[t]);
    return json_then(rows, sum_json(kind_of_rest(top->question), &rest));
}

static scast_status build(json_t **out, struct top *top, scast_error *err)
{
    const struct top_question *q = top->question;
    struct visible_load *v = &top->visible;
    TRY(visible_load_of(v, &top->arena, q, err));
    merge_uses(v);
    TRY(weigh_targets(top, err));
    json_t *jobs = jobs_json(top);
    qsort(v->uses, v->count, sizeof *v->uses, compare_by_target);
    const struct job_use *next = v->uses;
    json_t *targets = json_array();
    for (uint32_t t = 0; t < q->load->target_count; t++) {
        json_t *target = target_json(top, t, &next);
        if (!q->job || top->weights[t] > 0)
            targets = json_then(targets, target);
        else
            json_decref(target);
    }
    *out = json_pack("{s:s, s:o, s:b, s:b, s:b, s:o, s:o, s:o}", "time",
                     time_shown(q->load->time).text, "span_s", json_figure(q->load->seconds),
                     "stale", load_is_stale(q->load, q->now), "sees_all", q->sees_all, "knows_jobs",
                     q->load->job_count > 0, "asked_job", json_text(q->job), "targets", targets,
                     "jobs", jobs);
    return *out ? SCAST_OK : FAIL_MEMORY(err);
}

scast_status top_json(json_t **out, const struct top_question *question, scast_error *err)
{
    struct top top = {.question = question};
    scast_status status = build(out, &top, err);
    arena_free(&top.arena);
    return status;
}
