#include "lease/load_answers.h"

#include "monitor/job_index.h"
#include "output/json.h"

/* A longer list would keep the service's other clients waiting. */
enum { MAX_RUNNING_JOBS = 500 };

/* A job that takes less of each of its targets would not be forecast well as a busy one. */
static const double BUSY_SHARE = 0.05;

scast_status outlook_answer(json_t **out, const struct outlook *outlook, const json_t *request,
                            int64_t owner, scast_error *err)
{
    double count = json_number_at(request, "count");
    if (!(count >= 1 && count <= MAX_COUNT))
        return FAIL(err, SCAST_EINVAL, "it needs a \"count\" from 1 to %d", MAX_COUNT);
    struct write_place place = {.count = (size_t)count,
                                .job = json_string_value(json_object_get(request, "job")),
                                .owner = owner};
    struct arena arena = {0};
    struct load_ahead ahead;
    uint32_t *targets;
    scast_status status =
        targets_read(&targets, &arena, json_object_get(request, "targets"), place.count, err);
    place.targets = targets;
    if (status == SCAST_OK)
        status = load_ahead_of(&ahead, outlook, &place, err);
    arena_free(&arena);
    TRY(status);
    *out = load_ahead_json(&ahead);
    return *out ? SCAST_OK : FAIL_MEMORY(err);
}

double load_peak_mib_s(const struct load *load)
{
    double peak = 0;
    for (size_t t = 0; load && t < load->target_count; t++)
        peak = fmax(peak, load->targets[t].peak_mib_s);
    return peak;
}

static json_t *with_measured_job(json_t *jobs, const struct top_question *q,
                                 const struct job_index *index, size_t first, double least_mib_s)
{
    uint32_t targets[MAX_JOB_TARGETS];
    size_t count = 0;
    double mib_s[2] = {0};
    bool is_visible = true;
    for (size_t j = first; j != NO_ENTRY && count < MAX_JOB_TARGETS; j = index->next[j]) {
        const struct job_load *entry = &q->load->jobs[j];
        uint32_t target =
            entry->target == NO_TARGET ? NO_TARGET : q->load->targets[entry->target].index;
        for (size_t t = 0; t < count; t++)
            target = targets[t] == target ? NO_TARGET : target;
        if (target <= MAX_COUNT && both_operations(entry->mib_s) >= least_mib_s)
            targets[count++] = target;
        mib_s[OPERATION_WRITE] += entry->mib_s[OPERATION_WRITE];
        mib_s[OPERATION_READ] += entry->mib_s[OPERATION_READ];
        is_visible &= may_see(q, entry->user);
    }
    if (count == 0)
        return jobs;
    return json_then(
        jobs, json_pack("{s:o, s:s, s:i, s:n, s:o, s:s}", "job",
                        json_text(is_visible ? q->load->jobs[first].job_id : NULL), "operation",
                        mib_s[OPERATION_READ] > mib_s[OPERATION_WRITE] ? "read" : "write", "count",
                        (int)count, "stripe_size", "targets", targets_json(targets, count), "basis",
                        "measured"));
}

json_t *running_jobs_json(const struct top_question *q)
{
    struct arena arena = {0};
    struct job_index index;
    json_t *jobs = json_array();
    size_t entries = q->load && job_index_build(&index, &arena, q->load) ? q->load->job_count : 0;
    double least_mib_s = BUSY_SHARE * load_peak_mib_s(q->load);
    for (size_t j = 0; j < entries && json_array_size(jobs) < MAX_RUNNING_JOBS; j++)
        if (job_index_first(&index, q->load->jobs[j].job_id) == j)
            jobs = with_measured_job(jobs, q, &index, j, least_mib_s);
    /* Where the load has jobs with their targets, a lease would count one twice, or an idle one. */
    double measured_until = q->load && json_array_size(jobs) > 0 ? q->load->time : 0;
    for (size_t i = q->lease_count; i-- > 0 && json_array_size(jobs) < MAX_RUNNING_JOBS;) {
        const struct lease *l = &q->leases[i];
        if (l->granted < measured_until)
            continue;
        jobs = json_then(jobs, json_pack("{s:o, s:n, s:i, s:o, s:o, s:s}", "job",
                                         json_text(may_see(q, l->user) ? l->job : NULL),
                                         "operation", "count", (int)l->booking.count, "stripe_size",
                                         json_unless_zero(l->booking.asked.stripe_size), "targets",
                                         targets_json(l->booking.targets, l->booking.count),
                                         "basis", "lease"));
    }
    return json_unless_failed(json_pack("{s:o}", "jobs", jobs), &arena);
}

json_t *measured_targets_json(const struct load *load)
{
    struct arena arena = {0};
    const bool *is_used = targets_in_use(&arena, load);
    json_t *targets = json_array();
    for (size_t t = 0; is_used && t < load->target_count; t++)
        if (is_used[t])
            targets = json_then(
                targets, json_pack("{s:s, s:f}", "state", health_name(load->targets[t].health),
                                   "measured_mib_s", both_operations(load->targets[t].mib_s)));
    return json_unless_failed(json_pack("{s:s, s:f, s:o}", "decides_on", "measured load",
                                        "target_mib_s", load_peak_mib_s(load), "targets", targets),
                              &arena);
}
