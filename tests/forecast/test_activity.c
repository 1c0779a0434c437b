/* The chance of moving data, on simulated jobs. Run it with an argument to print the scores. */
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "forecast/activity.h"
#include "support/support.h"

enum { STEPS = 500, RUNS = 12, AHEAD = 30, CLASSES = 5 };

/* Lengths are in steps, and the rest are shares of them. */
struct kind {
    const char *name;
    double pause, burst, jitter, drift, load;
    bool is_by_clock, is_at_random;
    size_t every;       /* each such burst is four times as long */
    double most, later; /* the Brier score over the base rate's: next step, and AHEAD steps on */
};

static const struct kind KINDS[] = {
    {"periodic", 19, 1, .most = 0.2, .later = 0.3},
    {"fractional", 11.3, 2.4, .most = 0.35, .later = 0.6},
    {"jitter", 30, 6, .jitter = 0.05, .most = 0.35, .later = 0.7},
    {"drift", 15, 4, .drift = 0.03, .most = 0.4, .later = 0.9},
    {"loaded", 20, 4, .load = 1.5, .most = 0.4, .later = 0.9},
    {"clock", 20, 4, .load = 1.5, .is_by_clock = true, .most = 0.4, .later = 0.9},
    {"pattern", 9, 1, .every = 3, .most = 0.3, .later = 1.1},
    {"random", 12, 3, .is_at_random = true, .most = 0.85, .later = 1.15},
};

static bool prints;

static void make_run(float *mib_s, const struct kind *k, struct random *random)
{
    memset(mib_s, 0, STEPS * sizeof *mib_s);
    double pause = k->pause;
    double time = floor(random_unit(random) * pause);
    for (size_t n = 1; time < STEPS; n++) {
        double burst = k->burst * (1 + k->load * random_unit(random));
        burst *= k->every && n % k->every == 0 ? 4 : 1;
        burst *= k->is_at_random ? -log(1 - random_unit(random)) : 1;
        for (size_t step = (size_t)time; step < size_min((size_t)ceil(time + burst), STEPS); step++)
            mib_s[step] = 100;
        pause *= 1 + k->drift;
        time += (k->is_by_clock ? k->burst : burst) +
                pause * (k->is_at_random ? -log(1 - random_unit(random))
                                         : 1 + k->jitter * random_normal(random));
    }
}

struct scores {
    double steps, moving, next, as_last, later, later_steps;
    double count[CLASSES], said[CLASSES], happened[CLASSES];
};

static void score_run(struct scores *s, const float *mib_s, const struct activity_prior *prior)
{
    struct activity a = activity_new(prior);
    for (size_t k = 0; k < STEPS; k++) {
        double chance = activity_chance(&a);
        double moved = mib_s[k] > 0;
        size_t class = size_min((size_t)(chance * CLASSES), CLASSES - 1);
        s->steps++;
        s->moving += moved;
        s->next += pow(chance - moved, 2);
        s->as_last += k > 0 && (mib_s[k - 1] > 0) != (mib_s[k] > 0);
        s->count[class]++;
        s->said[class] += chance;
        s->happened[class] += moved;
        if (k % 7 == 0 && k >= STEPS / 5 && k + AHEAD < STEPS) {
            double chances[AHEAD];
            assert_true(activity_chances(chances, AHEAD, &a));
            assert_true(fabs(chances[0] - chance) < 1e-9);
            for (size_t i = AHEAD / 2; i < AHEAD; i++) {
                s->later += pow(chances[i] - (mib_s[k + i] > 0), 2);
                s->later_steps++;
            }
        }
        activity_observe(&a, (double)mib_s[k]);
    }
}

static struct scores scores_of(const struct kind *k, const struct activity_prior *prior)
{
    struct scores s = {0};
    struct random random = random_stream(1, 0);
    float mib_s[STEPS];
    for (size_t run = 0; run < RUNS; run++) {
        make_run(mib_s, k, &random);
        score_run(&s, mib_s, prior);
    }
    return s;
}

static struct activity_prior prior_of(const struct kind *k)
{
    struct activity_tally tally = {0};
    struct random random = random_stream(2, 0);
    float mib_s[STEPS];
    for (size_t run = 0; run < 5; run++) {
        make_run(mib_s, k, &random);
        activity_tally_add(&tally, mib_s, NULL, STEPS);
    }
    struct activity_prior prior;
    activity_prior_of(&prior, &tally, NULL);
    return prior;
}

static void chances_beat_the_baselines_and_come_true(void **state)
{
    (void)state;
    for (const struct kind *k = KINDS; k < KINDS + COUNT_OF(KINDS); k++) {
        struct activity_prior prior = prior_of(k);
        for (int knows = 0; knows < 2; knows++) {
            struct scores s = scores_of(k, knows ? &prior : NULL);
            double base = s.moving / s.steps * (1 - s.moving / s.steps);
            double miss = 0;
            for (size_t c = 0; c < CLASSES; c++)
                miss += fabs(s.said[c] - s.happened[c]) / s.steps;
            if (prints)
                printf("%-10s prior %d: Brier %.4f, later %.4f, base rate %.4f, last step %.4f; "
                       "off by %.3f\n",
                       k->name, knows, s.next / s.steps, s.later / s.later_steps, base,
                       s.as_last / s.steps, miss);
            assert_true(s.next / s.steps < k->most * base);
            assert_true(s.next < s.as_last);
            assert_true(s.later / s.later_steps < k->later * base);
            assert_true(miss < 0.04);
        }
    }
}

static void requests_longer_than_a_step_are_no_pauses(void **state)
{
    (void)state;
    struct activity a = activity_new(NULL);
    for (int64_t k = 1; k < 200; k++) {
        if (k % 4 == 0)
            activity_add(&a, k - 4, k, 40);
        activity_advance(&a, k);
        assert_true(k < 30 || activity_chance(&a) > 0.9);
    }
    assert_true(fabs(activity_mib_s(&a) - 10) < 1e-6);
    activity_advance(&a, 1000000000);
    assert_true(activity_chance(&a) < 0.01);
}

static void a_phase_that_came_once_is_not_expected_again(void **state)
{
    (void)state;
    struct activity a = activity_new(NULL);
    for (size_t k = 0; k < 300; k++)
        activity_observe(&a, k < 10 ? 50 : 0);
    static double chances[MAX_STEPS_AHEAD + 10];
    assert_true(activity_chances(chances, COUNT_OF(chances), &a));
    assert_true(chances[0] < 0.01 && chances[50] < 0.1);
    assert_true(chances[COUNT_OF(chances) - 1] > 0 && chances[COUNT_OF(chances) - 1] < 0.5);
}

static void earlier_runs_tell_of_the_second_burst(void **state)
{
    (void)state;
    struct activity_prior prior = prior_of(&KINDS[0]);
    struct activity a = activity_new(&prior);
    for (size_t k = 0; k < 10; k++)
        activity_observe(&a, k == 4 ? 50 : 0);
    double chances[20];
    assert_true(activity_chances(chances, 20, &a));
    for (size_t k = 0; k < 20; k++)
        assert_true(k == 14 ? chances[k] > 0.8 : chances[k] < 0.1);
}

int main(int argc, char **argv)
{
    (void)argv;
    prints = argc > 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chances_beat_the_baselines_and_come_true),
        cmocka_unit_test(requests_longer_than_a_step_are_no_pauses),
        cmocka_unit_test(a_phase_that_came_once_is_not_expected_again),
        cmocka_unit_test(earlier_runs_tell_of_the_second_burst),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
