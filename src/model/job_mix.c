#include "model/job_mix.h"

/* Of the weight, the part that all curves share alike. */
static const double EVEN_SHARE = 0.1;

/* In doublings. The first two are more than any difference in size. */
enum { OTHER_STRATEGY = 2000, OTHER_OPERATION = 200, PER_DOUBLING_OF_FILE = 2 };

double job_distance(const struct schema *schema, const struct pattern *a, const struct pattern *b)
{
    double files = PER_DOUBLING_OF_FILE * log2(pattern_file_size(a) / pattern_file_size(b));
    double distance = hypot(pattern_distance(schema, a, b), isfinite(files) ? files : 0);
    if (islessgreater(a->value[FEATURE_FILESTRATEGY], b->value[FEATURE_FILESTRATEGY]))
        distance += OTHER_STRATEGY;
    if (islessgreater(a->value[FEATURE_OPERATION], b->value[FEATURE_OPERATION]))
        distance += OTHER_OPERATION;
    return distance;
}

/* A log seldom tells every feature, so several sweeps may be equally near. */
static void share_out(double *weights, const struct job_kind *kind, const struct curve_set *set)
{
    enum { MAX_TIES = 256 };
    size_t nearest[MAX_TIES];
    size_t ties = 0;
    double least = HUGE_VAL;
    for (size_t i = 0; i < set->count; i++) {
        if (!curve_is_sweep(&set->curves[i]))
            continue;
        double distance =
            job_distance(&set->platform->schema, &kind->pattern, &set->curves[i].pattern);
        if (distance < least - 1e-9) {
            least = distance;
            ties = 0;
        }
        if (distance < least + 1e-9 && ties < MAX_TIES)
            nearest[ties++] = i;
    }
    for (size_t i = 0; i < ties; i++)
        weights[nearest[i]] += (1 - EVEN_SHARE) * kind->share / (double)ties;
}

void job_mix_weigh(double *weights, const struct job_mix *mix, const struct curve_set *set)
{
    double even = EVEN_SHARE / (double)size_max(curves_count_sweeps(set), 1);
    for (size_t i = 0; i < set->count; i++)
        weights[i] = even;
    for (size_t i = 0; i < mix->count; i++)
        share_out(weights, &mix->kinds[i], set);
}

double job_mix_outside(const struct job_mix *mix, const struct domain *domain,
                       const struct schema *schema)
{
    double share = 0;
    for (const struct job_kind *kind = mix->kinds; kind < mix->kinds + mix->count; kind++)
        share += domain_check(NULL, domain, schema, &kind->pattern) > 0 ? kind->share : 0;
    return smaller(share, 1);
}
