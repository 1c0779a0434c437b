#include "forecast/activity_prior.h"

#include <math.h>

enum { EXACT_BINS = 32, BINS_PER_DOUBLING = 8 };

/* What is known without any run counts as much as this many. */
static const double VAGUE_WEIGHT = 0.25;

static double bin_position(double steps)
{
    return steps <= EXACT_BINS ? steps : EXACT_BINS + BINS_PER_DOUBLING * log2(steps / EXACT_BINS);
}

static double bin_end(size_t bin)
{
    return bin <= EXACT_BINS ? (double)bin
                             : EXACT_BINS * exp2((double)(bin - EXACT_BINS) / BINS_PER_DOUBLING);
}

/* Without runs, a spell is expected to go on for about as long as it has lasted. */
static double vague_rarity(enum spell_kind kind, double steps)
{
    return kind == SPELL_BURST ? 0.6 * log1p(steps) : 0.7 * log1p(steps / 3);
}

double activity_prior_outlasts(const struct activity_prior *prior, enum spell_kind kind,
                               double steps)
{
    if (!prior)
        return exp(-vague_rarity(kind, steps));
    const float *rarity = prior->rarity[kind];
    double position = bin_position(steps);
    size_t bin = (size_t)smaller(position, SPELL_BINS - 2);
    double low = (double)rarity[bin];
    return exp(-low - (position - (double)bin) * ((double)rarity[bin + 1] - low));
}

void activity_tally_add(struct activity_tally *tally, const float *mib_s, const bool *has_end,
                        size_t steps)
{
    if (steps == 0)
        return;
    tally->runs++;
    tally->moving_starts += mib_s[0] > 0;
    tally->steps += (double)steps;
    for (size_t k = 0, length = 1; k < steps; k++, length++) {
        bool is_moving = mib_s[k] > 0;
        tally->moving_steps += is_moving;
        tally->unseen_steps += is_moving && has_end && !has_end[k];
        tally->mib_s += (double)mib_s[k];
        if (k + 1 == steps) /* the job's end says nothing of how long the spell would have been */
            break;
        enum spell_kind kind = is_moving         ? SPELL_BURST
                               : length == k + 1 ? SPELL_OPENING
                                                 : SPELL_PAUSE;
        size_t bin = (size_t)smaller(ceil(bin_position((double)length)), SPELL_BINS - 1);
        tally->at_risk[kind][bin]++;
        if ((mib_s[k + 1] > 0) != is_moving) {
            tally->ended[kind][bin]++;
            length = 0;
        }
    }
}

static double shrunk(double sum, double count, double towards, double weight)
{
    return (sum + weight * towards) / (count + weight);
}

void activity_prior_of(struct activity_prior *out, const struct activity_tally *tally,
                       const struct activity_prior *wider)
{
    const struct activity_tally *t = tally;
    double weight = wider ? 1 : VAGUE_WEIGHT;
    double share = shrunk(t->moving_steps, t->steps, wider ? wider->moving_share : 0.5, weight);
    *out =
        (struct activity_prior){.moving_share = share,
                                .starts_moving = shrunk(t->moving_starts, t->runs, share, weight),
                                .unseen_share = shrunk(t->unseen_steps, t->moving_steps,
                                                       wider ? wider->unseen_share : 0.1, weight),
                                .mib_s = t->moving_steps > 0 ? t->mib_s / t->moving_steps
                                         : wider             ? wider->mib_s
                                                             : 0};
    for (enum spell_kind kind = 0; kind < SPELL_KINDS; kind++)
        for (size_t bin = 1; bin < SPELL_BINS; bin++) {
            double width = bin_end(bin) - bin_end(bin - 1);
            double rise =
                wider ? (double)(wider->rarity[kind][bin] - wider->rarity[kind][bin - 1])
                      : vague_rarity(kind, bin_end(bin)) - vague_rarity(kind, bin_end(bin - 1));
            double ending = shrunk(t->ended[kind][bin], t->at_risk[kind][bin],
                                   -expm1(-rise / width), weight * width);
            out->rarity[kind][bin] =
                out->rarity[kind][bin - 1] - (float)(width * log1p(-smaller(ending, 0.9999)));
        }
}

static void share_codec(struct codec *codec, double *share)
{
    codec_double(codec, share);
    codec_require(codec, *share >= 0 && *share <= 1);
}

void activity_prior_codec(struct codec *codec, struct activity_prior *prior)
{
    share_codec(codec, &prior->moving_share);
    share_codec(codec, &prior->starts_moving);
    share_codec(codec, &prior->unseen_share);
    codec_double(codec, &prior->mib_s);
    codec_require(codec, prior->mib_s >= 0);
    for (enum spell_kind kind = 0; kind < SPELL_KINDS; kind++) {
        float *rarity = prior->rarity[kind];
        codec_floats_in_place(codec, rarity, SPELL_BINS);
        for (size_t bin = 1; bin < SPELL_BINS; bin++)
            codec_require(codec, rarity[0] == 0 && rarity[bin] >= rarity[bin - 1]);
    }
}
