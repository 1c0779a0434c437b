#include "advise/job.h"

#include <string.h>

#include "site/site.h"

scast_status job_add_feature(struct job_description *job, const char *name, const char *value,
                             scast_error *err)
{
    if (job->feature_count == COUNT_OF(job->features))
        return FAIL(err, SCAST_EINVAL, "too many features");
    if (!text_copy(job->features[job->feature_count].name, NAME_SIZE, name))
        return FAIL(err, SCAST_EINVAL, "the name '%s' is too long", shown(name).text);
    job->features[job->feature_count++].value = value;
    return SCAST_OK;
}

void job_take_slurm_sizes(struct job_description *job, bool has_log)
{
    if (!job->nodes && !job->ppn)
        job->nodes = environment_count("SLURM_JOB_NUM_NODES");
    bool has_procs = has_log || job->ppn;
    for (size_t i = 0; i < job->feature_count; i++)
        has_procs |= strcmp(job->features[i].name, "procs") == 0;
    if (!has_procs && environment("SLURM_NTASKS")) /* without room, they stay unknown */
        (void)job_add_feature(job, "procs", environment("SLURM_NTASKS"), NULL);
}

scast_status job_question(struct question *out, struct schema *schema,
                          const struct job_description *job, scast_error *err)
{
    *out = (struct question){.schema = schema,
                             .pattern = pattern_unknown(),
                             .tolerance = job->tolerance,
                             .counts = job->counts.length ? job->counts.counts : NULL,
                             .count_count = job->counts.length,
                             .stripe_size = job->stripe_size,
                             .explains = job->explains};
    for (size_t i = 0; i < job->feature_count; i++)
        TRY(pattern_set(&out->pattern, schema, job->features[i].name, job->features[i].value, err));
    return SCAST_OK;
}

scast_status job_complete_pattern(struct pattern *pattern, const struct pattern *given,
                                  const struct job_description *job, scast_error *err)
{
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (!is_known(pattern->value[f]))
            pattern->value[f] = given->value[f];
    if (job->nodes && !is_known(pattern->value[FEATURE_NODES]))
        pattern->value[FEATURE_NODES] = (double)job->nodes;
    if (job->ppn)
        TRY(pattern_apply_ppn(pattern, (double)job->ppn, err));
    return pattern_check(pattern, err);
}

scast_status job_check_ppn(const struct pattern *pattern, const struct job_description *job,
                           scast_error *err)
{
    return job->ppn && !is_known(pattern->value[FEATURE_NODES])
               ? FAIL(err, SCAST_EINVAL, "--ppn needs --nodes or --procs")
               : SCAST_OK;
}
