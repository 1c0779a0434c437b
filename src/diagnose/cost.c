#include "diagnose/cost.h"

/* Bytes a second, in large and orderly requests, on a modest and on a very fast file system. */
static const struct yardstick {
    double process, target;
} MODEST = {50 * MIB, 100 * MIB}, FAST = {2048 * MIB, 5120 * MIB};

/* A process that moves this many bytes a second is not held back by its calls. */
static const double BRISK = 200 * MIB;

/* Another limit usually takes over, so a remedy is never promised to save more than this share. */
static const double MOST_PROMISED = 2.0 / 3;

double busy_targets(const struct subject *subject)
{
    const struct file_group *group = subject->group;
    double stripes = group_striping(group).count * ceil((double)group->files / group->rounds);
    return smaller(stripes, (double)subject->profile->log->targets_used);
}

/* `targets` is 0 if they are not known. */
static double speed_by(const struct yardstick *yardstick, double procs, double targets)
{
    /* Larger jobs run on larger file systems, though not in proportion. */
    double storage = (targets > 0 ? targets : 2 * sqrt(procs)) * yardstick->target;
    return smaller(procs * yardstick->process, storage);
}

static double seconds_by(const struct yardstick *yardstick, const struct subject *subject)
{
    return group_bytes(subject->group) / speed_by(yardstick, subject->procs, busy_targets(subject));
}

bool job_is_quick(const struct job_profile *profile)
{
    return profile->bytes >= profile->io_seconds * speed_by(&MODEST, profile->log->procs, 0);
}

bool is_slow(const struct subject *subject)
{
    return subject->seconds > 2 * seconds_by(&MODEST, subject);
}

double speed_of_process(const struct subject *subject)
{
    const struct access_stats *flow = &subject->group->issued;
    double seconds = flow->rank_seconds - flow->rank_meta_seconds;
    return seconds > 0 ? flow->bytes / seconds : NAN;
}

bool is_brisk(const struct subject *subject)
{
    /* Many ranks can fill the file system, and then each is slow whatever its calls are like. */
    return speed_of_process(subject) > BRISK ||
           group_bytes(subject->group) > 2 * BRISK * sqrt(subject->procs) * subject->seconds;
}

double share_of_calls(const struct access_stats *flow, double calls, double bytes_per_call)
{
    return calls * bytes_per_call / (flow->calls * bytes_per_call + flow->bytes);
}

bool set_cost(struct symptom *out, const struct subject *subject, double low, double high)
{
    double seconds = subject->seconds;
    if (!(seconds > 0))
        return true;
    /* The low end closes a third of the gap to a modest system, on a logarithmic scale. */
    double gap = 1 - cbrt(seconds_by(&MODEST, subject) / seconds);
    out->high = larger(smaller(high * seconds, seconds - seconds_by(&FAST, subject)), 0);
    out->low = smaller(larger(smaller(smaller(low, gap), MOST_PROMISED), 0) * seconds, out->high);
    return true;
}

const char *verb_of(const struct subject *subject)
{
    return subject->is_write ? "write" : "read";
}

struct phrase amount_shown(double count)
{
    if (count >= 1e6)
        return phrase_of("%s million", figure_shown(count / 1e6).text);
    count = round(count);
    return count < 1000 ? phrase_of("%.0f", count)
                        : phrase_of("%.0f,%03.0f", floor(count / 1000), fmod(count, 1000));
}
