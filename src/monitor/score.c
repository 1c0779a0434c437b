#include "monitor/score.h"

#include <string.h>

#include "monitor/daily_series.h"

/* The first bin holds all below this, and the last all from 1,500 times the measurement. */
static const double LEAST_ERROR = 0.001;
static const double BIN_WIDTH = 0.075;

static uint32_t day_of(double time)
{
    return (uint32_t)smaller(larger(time / DAY_SECONDS, 0), UINT32_MAX);
}

static double bin_start(size_t bin)
{
    return bin == 0 ? 0 : LEAST_ERROR * exp((double)(bin - 1) * BIN_WIDTH);
}

static void tally_add(struct error_tally *tally, double mib_s, struct bandwidth_range predicted)
{
    double error = fabs(predicted.mib_s - mib_s) / mib_s;
    double bin = error < LEAST_ERROR ? 0 : 1 + log(error / LEAST_ERROR) / BIN_WIDTH;
    tally->runs++;
    tally->error_sum += error;
    tally->bins[(size_t)smaller(bin, ERROR_BINS - 1)]++;
    tally->with_range += is_known(predicted.low);
    tally->in_range += predicted.low <= mib_s && mib_s <= predicted.high;
}

void score_add(struct score *score, enum predictor predictor, const struct finished_run *run,
               struct bandwidth_range predicted)
{
    if (!isfinite(predicted.mib_s))
        return;
    tally_add(&score->all[predictor], run->mib_s, predicted);
    uint32_t number = day_of(run->time);
    struct score_day *day = &score->days[number % SCORE_DAYS];
    if (day->number < number)
        *day = (struct score_day){.number = number};
    if (day->number == number)
        tally_add(&day->tallies[predictor], run->mib_s, predicted);
}

static void tally_join(struct error_tally *sum, const struct error_tally *tally)
{
    sum->runs += tally->runs;
    sum->with_range += tally->with_range;
    sum->in_range += tally->in_range;
    sum->error_sum += tally->error_sum;
    for (size_t bin = 0; bin < ERROR_BINS; bin++)
        sum->bins[bin] += tally->bins[bin];
}

/* The error of that rank from 0, if those of a bin lie evenly in it. */
static double ranked_error(const struct error_tally *tally, uint64_t rank)
{
    size_t bin = 0;
    for (; bin < ERROR_BINS - 1 && rank >= tally->bins[bin]; bin++)
        rank -= tally->bins[bin];
    double share = ((double)rank + 0.5) / (double)tally->bins[bin];
    return bin_start(bin) + share * (bin_start(bin + 1) - bin_start(bin));
}

struct accuracy score_accuracy(const struct score *score, enum predictor predictor,
                               enum score_span span, double now)
{
    struct error_tally sum = {0};
    if (span == SPAN_ALL)
        sum = score->all[predictor];
    for (size_t i = 0; span == SPAN_RECENT && i < SCORE_DAYS; i++)
        if ((uint64_t)score->days[i].number + SCORE_DAYS > day_of(now))
            tally_join(&sum, &score->days[i].tallies[predictor]);
    if (sum.runs == 0)
        return (struct accuracy){0, NAN, NAN, NAN};
    return (struct accuracy){
        .runs = sum.runs,
        .median_error =
            (ranked_error(&sum, (sum.runs - 1) / 2) + ranked_error(&sum, sum.runs / 2)) / 2,
        .mean_error = sum.error_sum / (double)sum.runs,
        .coverage = sum.with_range ? (double)sum.in_range / (double)sum.with_range : NAN};
}

const char *predictor_name(enum predictor predictor)
{
    return predictor == BY_LEVELS ? "levels" : "model";
}

const char *score_span_name(enum score_span span)
{
    return span == SPAN_ALL ? "all" : "30d";
}

static void tally_codec(struct codec *codec, struct error_tally *tally)
{
    codec_u64(codec, &tally->runs);
    if (tally->runs == 0)
        return;
    codec_u64(codec, &tally->with_range);
    codec_u64(codec, &tally->in_range);
    codec_double(codec, &tally->error_sum);
    uint64_t left = tally->runs;
    for (size_t bin = 0; bin < ERROR_BINS && left > 0; bin++) {
        codec_u64(codec, &tally->bins[bin]);
        if (!codec_require(codec, tally->bins[bin] <= left))
            return;
        left -= tally->bins[bin];
    }
    codec_require(codec, left == 0 && tally->in_range <= tally->with_range &&
                             tally->with_range <= tally->runs && tally->runs < UINT64_MAX / 64);
}

void score_codec(struct codec *codec, struct score *score)
{
    if (codec_reading(codec))
        memset(score, 0, sizeof *score);
    for (size_t p = 0; p < PREDICTORS; p++)
        tally_codec(codec, &score->all[p]);
    for (struct score_day *day = score->days; day < score->days + SCORE_DAYS; day++) {
        codec_u32(codec, &day->number);
        for (size_t p = 0; p < PREDICTORS; p++)
            tally_codec(codec, &day->tallies[p]);
    }
}
