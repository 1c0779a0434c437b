#include "forecast/slowdown.h"

#include <math.h>

static struct estimate busiest_of_sorted(const double *means, const double *lows,
                                         const double *highs, size_t all, size_t count)
{
    struct estimate out = {0};
    count = size_min(size_max(count, 1), all);
    double within = 1; /* the chance that all drawn are among the first n */
    for (size_t n = all; n >= count && n > 0; n--) {
        double below = within * (double)(n - count) / (double)n;
        out.mean += (within - below) * means[n - 1];
        out.high = within >= 0.9 ? highs[n - 1] : out.high;
        out.low = within >= 0.1 ? lows[n - 1] : out.low;
        within = below;
    }
    return (struct estimate){out.mean, smaller(out.low, out.mean), larger(out.high, out.mean)};
}

struct estimate busiest_load(double *means, double *lows, double *highs, size_t all, size_t count)
{
    sort_doubles(means, all);
    sort_doubles(lows, all);
    sort_doubles(highs, all);
    return busiest_of_sorted(means, lows, highs, all, count);
}

/* Two jobs that each could fill a target get half of it. How a target really divides its time
 * depends on the requests that each has queued, which no source tells, so the range is wide. A
 * target may also give more than it was ever seen to, which makes both shares smaller. */
struct estimate slowdown_under(struct estimate load, double demand)
{
    return (struct estimate){1 + demand * load.mean, 1 + demand * load.low / 4,
                             1 + (1 + demand) * load.high};
}

struct estimate estimate_product(struct estimate a, struct estimate b)
{
    double mean = a.mean * b.mean;
    return (struct estimate){mean, mean * exp(-hypot(log(a.low / a.mean), log(b.low / b.mean))),
                             mean * exp(hypot(log(a.high / a.mean), log(b.high / b.mean)))};
}

struct estimate seconds_under_load(struct estimate alone, double mib_s, size_t count,
                                   const struct present_load *load)
{
    double own = mib_s / (double)size_min(size_max(count, 1), load->count);
    double capacity = larger(load->target_mib_s, own);
    double unit = load->is_measured ? capacity : 1;
    struct estimate busiest =
        busiest_of_sorted(load->loads, load->loads, load->loads, load->count, count);
    busiest = (struct estimate){busiest.mean / unit, busiest.low / unit, busiest.high / unit};
    return estimate_product(alone, slowdown_under(busiest, own / capacity));
}
