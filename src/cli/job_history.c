#include "cli/job_history.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "darshan/program.h"
#include "lease/job_lease.h"
#include "monitor/history.h"

enum { HTTP_NOT_FOUND = 404 };

bool job_is_undescribed(const struct job_description *job)
{
    for (size_t i = 0; i < job->feature_count; i++)
        if (strcmp(job->features[i].name, "procs") != 0)
            return false;
    return true;
}

bool site_may_have_history(const struct site *site)
{
    return *site_monitor_state(site) || *site_service(site).text;
}

/* The folder is private to the collector, and may be on another host. */
static scast_status fetch(json_t **out, const struct history_request *request,
                          const char *application, scast_error *err)
{
    const char *state = site_monitor_state(request->site);
    struct service_address service = service_of_site(request->site);
    struct phrase name = history_name(application);
    *out = NULL;
    if (!site_may_have_history(request->site))
        return FAIL(
            err, SCAST_EINPUT,
            "no history is kept here: stripecast.conf names no monitor_state and no service");
    TRY(site_check_owner(request->site, "says where histories are", err));
    scast_status status = *state ? history_read(out, state, geteuid(), name.text, err) : SCAST_OK;
    if (*out || !*service.where.text)
        return status;
    struct reply reply;
    status = service_call(&reply, &service, "GET", phrase_of(HISTORY_ROUTE "%s", name.text).text,
                          NULL, request->seconds, NULL, err);
    if (status == SCAST_OK)
        *out = reply.body;
    else
        json_decref(reply.body);
    return reply.code == HTTP_NOT_FOUND ? SCAST_OK : status;
}

static double known_or_nan(size_t count)
{
    return count ? (double)count : NAN;
}

static scast_status describe_job(struct coming_job *out, struct arena *arena,
                                 const struct history_request *request, scast_error *err)
{
    *out = (struct coming_job){.nodes = known_or_nan(environment_count("SLURM_JOB_NUM_NODES")),
                               .procs = known_or_nan(environment_count("SLURM_NTASKS")),
                               .time = clock_wall()};
    if (request->application)
        out->application = program_of(request->application);
    else
        TRY(coming_job_of_command(out, request->command, err));
    struct schema *schema = ARENA_NEW(arena, struct schema, 1);
    TRY_MEMORY(schema, err);
    schema_init(schema);
    struct pattern given = pattern_unknown();
    const struct job_description *job = request->job;
    for (size_t i = 0; i < job->feature_count; i++)
        if (strcmp(job->features[i].name, "procs") == 0)
            TRY(pattern_set(&given, schema, "procs", job->features[i].value, err));
    if (job->nodes)
        out->nodes = (double)job->nodes;
    if (is_known(given.value[FEATURE_PROCS]))
        out->procs = given.value[FEATURE_PROCS];
    else if (job->ppn && is_known(out->nodes))
        out->procs = out->nodes * (double)job->ppn;
    if (job->ppn && !job->nodes && is_known(out->procs))
        out->nodes = ceil(out->procs / (double)job->ppn);
    return SCAST_OK;
}

scast_status load_history(struct job_history *out, struct arena *arena,
                          const struct history_request *request, scast_error *err)
{
    struct coming_job job;
    json_t *file;
    char directory[PATH_MAX];
    TRY(describe_job(&job, arena, request, err));
    job.directory = realpath(request->directory ? request->directory : ".", directory);
    TRY(fetch(&file, request, job.application.text, err));
    if (!file)
        return FAIL(err, SCAST_EINPUT, "no run of yours of %s is known yet", job.application.text);
    struct past_job *jobs;
    struct past_job *match;
    size_t count;
    scast_status status = history_parse(&jobs, &count, arena, file, err);
    json_decref(file);
    TRY(status);
    TRY(history_match(&match, jobs, count, &job, err));
    *out = (struct job_history){
        match, job.directory ? history_directory(match, jobs, count, job.directory) : NULL};
    return SCAST_OK;
}
