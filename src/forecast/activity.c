#include "forecast/activity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each says how long the next spell will be. */
enum rhythm_model {
    AS_EARLIER_RUNS,
    AT_RANDOM,     /* it may end at any step, after the job's mean length */
    SAME_LENGTH,   /* as one of the job's spells */
    NEAR_LENGTH,   /* as one of the latest, which follows a drift */
    ROUGH_LENGTH,  /* with much jitter */
    BY_THE_CLOCK,  /* from start to start as before, so a longer burst shortens the pause */
    AS_IN_PATTERN, /* as the one that came after spells like the last */
};

/* A remembered length is blurred by `steps` plus `share` of it, and weighs `kept` times as much as
 * the one after it. */
static const struct {
    float steps, share, kept, first_trust;
} MODELS[RHYTHM_MODELS] = {
    [AS_EARLIER_RUNS] = {.first_trust = 0.45F},      [AT_RANDOM] = {.first_trust = 0.1F},
    [SAME_LENGTH] = {0.05F, 0.002F, 0.95F, 0.15F},   [NEAR_LENGTH] = {0.4F, 0.025F, 0.6F, 0.1F},
    [ROUGH_LENGTH] = {0.4F, 0.12F, 0.95F, 0.1F},     [BY_THE_CLOCK] = {0.1F, 0.004F, 0.9F, 0.05F},
    [AS_IN_PATTERN] = {0.05F, 0.004F, 0.95F, 0.05F},
};

static const double TRUST_RENEWED = 0.03; /* after each spell, since a job may change its rhythm */
static const double RECENT_STEPS = 16;
static const double PRIOR_STEPS = 4; /* the weight of the prior's shares */
static const double TINY = 1e-30;

/* Longer silences are followed only for their last steps. */
enum { MAX_STEPS_FOLLOWED = 256 };

/* The length of one spell, by each model. */
struct spell_forecast {
    const struct activity_prior *prior;
    enum spell_kind kind;
    size_t count;
    const float *trust;
    double mean;
    float centres[RHYTHM_MODELS][SPELLS_KEPT], weights[RHYTHM_MODELS][SPELLS_KEPT];
};

/* How well the spells before the one at `index` match the latest ones. */
static float likeness(const struct spells *s, size_t index)
{
    float weight = 1;
    for (size_t back = 0; back < 3; back++) {
        size_t at = index + 1 + back;
        float off = at < s->count ? 8 * (s->lengths[at] - s->lengths[back]) / s->lengths[back] : 2;
        weight /= 1 + 4 * off * off;
    }
    return weight;
}

/* `is_next` is false for a spell further ahead, of whose forerunners nothing is known. */
static void forecast_spell(struct spell_forecast *out, const struct activity *a,
                           enum spell_kind kind, bool is_next)
{
    const struct spells *s = &a->spells[kind];
    out->prior = a->prior;
    out->kind = kind == SPELL_PAUSE && is_next && a->burst_end == 0 ? SPELL_OPENING : kind;
    out->count = s->count;
    out->trust = s->trust;
    out->mean = 0;
    for (size_t i = 0; i < s->count; i++)
        out->mean += (double)s->lengths[i] / (double)s->count;
    float burst = (float)(a->burst_end - a->burst_first);
    for (size_t m = SAME_LENGTH; m < RHYTHM_MODELS; m++) {
        float weight = 1;
        float sum = 0;
        for (size_t i = 0; i < s->count; i++) {
            bool is_timed = m == BY_THE_CLOCK && is_next && kind == SPELL_PAUSE;
            float shift = is_timed ? a->spells[SPELL_BURST].lengths[i] - burst : 0;
            out->centres[m][i] = fmaxf(s->lengths[i] + shift, 1);
            out->weights[m][i] = weight * (m == AS_IN_PATTERN && is_next ? likeness(s, i) : 1);
            out->weights[m][i] += (float)TINY;
            sum += out->weights[m][i];
            weight *= MODELS[m].kept;
        }
        for (size_t i = 0; i < s->count; i++)
            out->weights[m][i] /= sum;
    }
}

/* Of Student's distribution with two degrees of freedom, which is cheap and allows for outliers. */
static double upper_tail(double x)
{
    double root = sqrt(2 + x * x);
    return x > 0 ? 1 / (root * (root + x)) : 0.5 - 0.5 * x / root;
}

static double outlasts_by(const struct spell_forecast *f, size_t m, double steps)
{
    if (steps <= 0)
        return 1;
    if (m == AS_EARLIER_RUNS || f->count == 0)
        return activity_prior_outlasts(f->prior, f->kind, steps);
    if (m == AT_RANDOM) { /* a geometric distribution whose mean is in doubt */
        double spells = (double)f->count;
        return pow(1 + steps / (spells * (f->mean - 0.5)), -spells - 0.5);
    }
    double chance = 0;
    for (size_t i = 0; i < f->count; i++) {
        float blur = MODELS[m].steps + MODELS[m].share * f->centres[m][i];
        chance += (double)f->weights[m][i] *
                  upper_tail((steps + 0.5 - (double)f->centres[m][i]) / (double)blur);
    }
    return chance;
}

/* The chance that the spell is longer than `steps`. */
static double outlasts(const struct spell_forecast *f, double steps)
{
    if (f->count == 0)
        return outlasts_by(f, AS_EARLIER_RUNS, steps) + TINY;
    double chance = TINY;
    for (size_t m = 0; m < RHYTHM_MODELS; m++)
        chance += (double)f->trust[m] * outlasts_by(f, m, steps);
    return chance;
}

/* The chance that a spell which has lasted `steps` has one more. */
static double goes_on(const struct spell_forecast *f, double steps)
{
    return smaller(outlasts(f, steps) / outlasts(f, steps - 1), 1);
}

/* Trusts each model by the chance that it gave to this length, and remembers the length. */
static void end_spell(struct activity *a, enum spell_kind kind, double length)
{
    struct spells *s = &a->spells[kind];
    struct spell_forecast f;
    forecast_spell(&f, a, kind, true);
    double scores[RHYTHM_MODELS];
    double sum = 0;
    for (size_t m = 0; m < RHYTHM_MODELS; m++) {
        double chance = outlasts_by(&f, m, length - 1) - outlasts_by(&f, m, length);
        sum += scores[m] = (double)s->trust[m] * larger(chance, TINY);
    }
    for (size_t m = 0; m < RHYTHM_MODELS; m++)
        s->trust[m] = (float)((1 - TRUST_RENEWED) * scores[m] / sum +
                              TRUST_RENEWED * (double)MODELS[m].first_trust);
    memmove(s->lengths + 1, s->lengths, (SPELLS_KEPT - 1) * sizeof *s->lengths);
    s->lengths[0] = (float)length;
    s->count = size_min(s->count + 1, SPELLS_KEPT);
}

struct activity activity_new(const struct activity_prior *prior)
{
    struct activity a = {.prior = prior, .going_on = prior ? prior->starts_moving : 0.5};
    a.pausing = 1 - a.going_on;
    for (size_t m = 0; m < RHYTHM_MODELS; m++)
        a.spells[SPELL_PAUSE].trust[m] = a.spells[SPELL_BURST].trust[m] = MODELS[m].first_trust;
    return a;
}

static void take_news(struct activity *a)
{
    if (a->news_first > a->burst_end) {
        double burst = (double)(a->burst_end - a->burst_first);
        if (burst > 0) { /* the opening says little of later pauses */
            end_spell(a, SPELL_PAUSE, (double)(a->news_first - a->burst_end));
            end_spell(a, SPELL_BURST, burst);
        }
        a->burst_first = a->burst_end = a->news_first;
    }
    double steps = larger((double)(a->news_end - a->burst_end), 0);
    double kept = exp(-steps / RECENT_STEPS);
    a->moving_steps += steps;
    a->recent_steps = a->recent_steps * kept + steps;
    a->recent_unseen = a->recent_unseen * kept + larger(steps - 1, 0);
    a->recent_mib_s = a->recent_mib_s * kept + a->news_mib_s;
    a->burst_end += (int64_t)steps;
    a->news_first = a->news_end = 0;
    a->news_mib_s = 0;
}

void activity_add(struct activity *activity, int64_t first, int64_t end, double mib_s)
{
    struct activity *a = activity;
    if (!(mib_s > 0) || end <= 0)
        return;
    if (a->news_end > 0 && first > a->news_end)
        take_news(a);
    a->news_first = a->news_end > 0 && a->news_first < first ? a->news_first : first;
    a->news_end = a->news_end > end ? a->news_end : end;
    a->news_mib_s += mib_s;
}

/* The chance that a step which moves data ends no request, after `silent` such steps in a row. */
static double stays_unseen(const struct activity *a, double silent)
{
    double usual = a->prior ? a->prior->unseen_share : 0;
    return (a->recent_unseen + PRIOR_STEPS * usual + silent) /
           (a->recent_steps + PRIOR_STEPS + silent);
}

static void pass_silent_step(struct activity *a, const struct spell_forecast *pause)
{
    double silent = (double)(++a->step - a->burst_end);
    double ending = a->pausing * (1 - goes_on(pause, silent));
    a->going_on *= stays_unseen(a, silent - 1);
    a->begun = a->begun * stays_unseen(a, 0) + ending;
    a->pausing = larger(a->pausing - ending, TINY);
    double sum = a->going_on + a->begun + a->pausing;
    a->going_on /= sum;
    a->begun /= sum;
    a->pausing /= sum;
}

void activity_advance(struct activity *activity, int64_t step)
{
    struct activity *a = activity;
    struct spell_forecast f;
    int64_t known_end = a->burst_end;
    if (a->news_end > 0)
        take_news(a);
    if (a->burst_end > known_end) {
        forecast_spell(&f, a, SPELL_BURST, true);
        a->step = a->burst_end;
        a->going_on = goes_on(&f, (double)(a->burst_end - a->burst_first));
        a->begun = 0;
        a->pausing = 1 - a->going_on;
    }
    if (a->step >= step)
        return;
    forecast_spell(&f, a, SPELL_PAUSE, true);
    if (a->step < step - MAX_STEPS_FOLLOWED) {
        a->step = step - MAX_STEPS_FOLLOWED;
        a->going_on = a->begun = 0;
        a->pausing = 1;
    }
    while (a->step < step)
        pass_silent_step(a, &f);
}

void activity_observe(struct activity *activity, double mib_s)
{
    activity_add(activity, activity->step, activity->step + 1, mib_s);
    activity_advance(activity, activity->step + 1);
}

double activity_chance(const struct activity *activity)
{
    return smaller(activity->going_on + activity->begun, 1);
}

/* Sets out[k] to the chance that a spell which has its step number `age` now has one k steps on. */
static void list_lasting(double *out, size_t count, const struct activity *a, enum spell_kind kind,
                         bool is_next, double age)
{
    struct spell_forecast f;
    forecast_spell(&f, a, kind, is_next);
    double now = outlasts(&f, age - 1);
    for (size_t k = 0; k < count; k++)
        out[k] = smaller(outlasts(&f, age - 1 + (double)k) / now, 1);
}

/* A spell is under way with some chance. The other kind starts where it ends. */
static void add_ends(double *restrict starts, const double *restrict lasting, size_t count,
                     double chance)
{
    for (size_t k = 1; k < count && chance > 1e-9; k++)
        starts[k] += chance * (lasting[k - 1] - lasting[k]);
}

bool activity_chances(double *out, size_t count, const struct activity *activity)
{
    const struct activity *a = activity;
    size_t n = size_min(count, MAX_STEPS_AHEAD);
    double *room = calloc(4 * n + 1, sizeof *room);
    if (!room)
        return false;
    double *starts[2] = {room, room + n};
    double *lasting[2] = {room + 2 * n, room + 3 * n};
    double silent = (double)(a->step - a->burst_end);
    list_lasting(lasting[SPELL_BURST], n, a, SPELL_BURST, true,
                 (double)(a->step - a->burst_first) + 1);
    list_lasting(lasting[SPELL_PAUSE], n, a, SPELL_PAUSE, true, silent + 1);
    add_ends(starts[SPELL_PAUSE], lasting[SPELL_BURST], n, a->going_on);
    add_ends(starts[SPELL_BURST], lasting[SPELL_PAUSE], n, a->pausing);
    for (enum spell_kind kind = SPELL_PAUSE; kind <= SPELL_BURST; kind++)
        list_lasting(lasting[kind], n, a, kind, false, 1);
    starts[SPELL_BURST][0] = a->begun;
    double chance = a->going_on;
    double sum = 0;
    for (size_t k = 0; k < n; k++) {
        add_ends(starts[SPELL_PAUSE] + k, lasting[SPELL_BURST], n - k, starts[SPELL_BURST][k]);
        add_ends(starts[SPELL_BURST] + k, lasting[SPELL_PAUSE], n - k, starts[SPELL_PAUSE][k]);
        chance += starts[SPELL_BURST][k] - starts[SPELL_PAUSE][k];
        out[k] = smaller(larger(chance, 0), 1);
        sum += out[k];
    }
    for (size_t k = n; k < count; k++)
        out[k] = sum / (double)n;
    free(room);
    return true;
}

double activity_mib_s(const struct activity *activity)
{
    const struct activity *a = activity;
    return a->recent_steps > 0 ? a->recent_mib_s / a->recent_steps : a->prior ? a->prior->mib_s : 0;
}

double activity_share(const struct activity *activity)
{
    const struct activity *a = activity;
    double usual = a->prior ? a->prior->moving_share : 0.5;
    double unseen = a->going_on * (double)(a->step - a->burst_end);
    return (a->moving_steps + unseen + PRIOR_STEPS * usual) / ((double)a->step + PRIOR_STEPS);
}
