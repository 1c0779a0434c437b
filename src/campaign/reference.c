#include "campaign/reference.h"

#include <string.h>

#include "base/stats.h"
#include "base/units.h"
#include "campaign/room.h"

enum { RUNS_BETWEEN = 15, SECONDS_BETWEEN = 300, RUNS_WORTH_A_LAST_ONE = 3 };
enum { HISTORY = 15, SHORT_HISTORY = 3, BUSY_DAYS = 3, HALF_A_DAY = 12 * 3600 };
enum { MAX_DOUBLINGS = 4, MAX_PAUSES_WITHOUT_BUDGET = 10, SECONDS_BETWEEN_LINES = 30 };

/* Shares of the usual speed. The second holds until there are a few runs to tell what is usual. */
static const double BUSY_BELOW = 0.7, SURELY_BUSY_BELOW = 0.5;

/* The reference is a short contiguous write from many nodes to many targets, because that is the
 * most sensitive to other load on the file system. */
struct plan_cell *reference_choose(const struct campaign *c)
{
    const struct planner *p = &c->planner;
    struct plan_cell *best = NULL;
    double most = -HUGE_VAL;
    for (struct plan_cell *cell = p->cells; cell < p->cells + p->cell_count; cell++) {
        const double *v = cell->curve->pattern.value;
        double score = 1000 * ((v[FEATURE_OPERATION] == OPERATION_WRITE) * 4 +
                               (v[FEATURE_API] == 0) + (v[FEATURE_SPATIALITY] == CONTIGUOUS) * 2) +
                       v[FEATURE_FILESTRATEGY] + log2(v[FEATURE_NODES]) +
                       log2(smaller(v[FEATURE_REQSIZE], MIB)) -
                       fabs(log2(v[FEATURE_TOTALDATA] / v[FEATURE_NODES] / (1024 * MIB))) / 4 -
                       log2(v[FEATURE_PROCS]) / 8;
        struct run_size size = run_size_of(c, &cell->curve->pattern, cell->striping.count);
        size.moved = 0; /* it must not change as the budget runs out */
        if (room_limit(c, size) == STOP_NONE &&
            (score > most || (best && best->curve == cell->curve))) {
            most = score;
            best = cell;
        }
    }
    return best;
}

/* The widest count changes a little whenever a target is down, which must not end the history. */
bool is_reference_result(const struct campaign *c, const struct trial *t)
{
    const struct plan_cell *cell = c->reference;
    return cell && t->kind == TRIAL_REFERENCE && t->end == TRIAL_OK &&
           pattern_compare(&t->pattern, &cell->curve->pattern) == 0 &&
           t->asked.stripe_size == cell->striping.stripe_size &&
           fabs((double)t->asked.count - cell->striping.count) <= 0.1 * cell->striping.count;
}

const struct trial *reference_last_result(const struct campaign *c)
{
    for (size_t i = c->journal.count; i-- > 0;)
        if (is_reference_result(c, &c->journal.trials[i]))
            return &c->journal.trials[i];
    return NULL;
}

bool reference_is_due(const struct campaign *c)
{
    const struct journal *journal = &c->journal;
    if (!c->reference || c->reference->failures > c->reference->runs + 1)
        return false;
    size_t end = journal->count;
    while (end > 0 && journal->trials[end - 1].kind != TRIAL_REFERENCE)
        end--;
    const struct trial *result = reference_last_result(c);
    if (end == 0 || (result && result->is_busy) || (c->request->more > 0 && end <= c->resumed))
        return true;
    const struct trial *last = &journal->trials[end - 1];
    size_t since = journal->count - end;
    double usual = (campaign_elapsed(c) - journal->paused) / (double)journal->count;
    /* One at the end of the budget vouches for the last runs. */
    bool is_ending = campaign_time_left(c) < 2 * usual + last->result.seconds;
    bool is_old = (since > 0 || end <= c->resumed) &&
                  clock_wall() - last->time > larger(SECONDS_BETWEEN, 10 * last->result.seconds);
    return since >= RUNS_BETWEEN || is_old || (is_ending && since >= RUNS_WORTH_A_LAST_ONE);
}

struct history {
    size_t count;
    double logs[HISTORY]; /* of the speeds of the last runs that found it quiet, in a ring */
    size_t busy_days;     /* on which runs found it busy since then */
    double day_began;
};

static double usual_speed(const struct history *history, double *busy_below)
{
    size_t count = size_min(history->count, HISTORY);
    double sorted[HISTORY];
    memcpy(sorted, history->logs, sizeof sorted);
    sort_doubles(sorted, count);
    double median = quantile_of_sorted(sorted, count, 0.5);
    /* Load only slows a run, so the faster half shows the noise. 3.5 such gaps are 2.4 sigma. */
    double noise = 3.5 * (quantile_of_sorted(sorted, count, 0.75) - median);
    *busy_below = exp(median) *
                  (count < SHORT_HISTORY ? SURELY_BUSY_BELOW : smaller(BUSY_BELOW, exp(-noise)));
    return exp(median);
}

static bool begins_a_day(const struct history *history, const struct trial *trial)
{
    return history->busy_days == 0 || trial->time - history->day_began > HALF_A_DAY;
}

static bool is_slow(const struct history *history, const struct trial *trial)
{
    double busy_below = 0;
    if (history->count > 0)
        (void)usual_speed(history, &busy_below);
    return trial->result.mib_s < busy_below;
}

static struct history read_history(const struct campaign *c)
{
    struct history history = {0};
    for (size_t i = 0; i < c->journal.count; i++) {
        const struct trial *t = &c->journal.trials[i];
        if (!is_reference_result(c, t))
            continue;
        if (!t->is_busy) {
            if (history.busy_days > 0 && is_slow(&history, t))
                history.count = 0; /* the lower speed was taken for the new usual one */
            history.logs[history.count++ % HISTORY] = log(t->result.mib_s);
            history.busy_days = 0;
        } else if (begins_a_day(&history, t)) {
            history.busy_days++;
            history.day_began = t->time;
        }
    }
    return history;
}

void reference_judge(struct trial *trial, const struct campaign *c)
{
    if (c->request->pause <= 0 || !is_reference_result(c, trial))
        return;
    struct history history = read_history(c);
    if (!is_slow(&history, trial))
        return;
    double busy_below;
    struct phrase finding = phrase_of("the reference run gave %s MiB/s instead of the usual %s",
                                      figure_shown(trial->result.mib_s).text,
                                      figure_shown(usual_speed(&history, &busy_below)).text);
    if (history.busy_days >= BUSY_DAYS && begins_a_day(&history, trial)) {
        note(c->notes, NOTE_WARNING,
             "%s, as on %zu earlier days, so that now counts as the file system's speed",
             finding.text, history.busy_days);
        return;
    }
    trial->is_busy = true;
    const struct trial *last = reference_last_result(c);
    size_t first = size_max(last ? (size_t)(last - c->journal.trials) + 1 : 0, c->resumed);
    trial->withdraws = c->journal.count - first;
    if (c->pauses == 0)
        note(c->notes, NOTE_WARNING, "the file system is busy: %s. It pauses%s", finding.text,
             trial->withdraws ? phrase_of(", and discards the last %zu run%s", trial->withdraws,
                                          plural(trial->withdraws))
                                    .text
                              : "");
}

/* The journal gets a line now and then, so that the pause counts even after a kill. */
static scast_status wait_for(struct campaign *c, double seconds, scast_error *err)
{
    double end = campaign_elapsed(c) + seconds;
    for (bool is_over = false; !is_over;) {
        clock_sleep(smaller(end - campaign_elapsed(c), 0.2));
        is_over = campaign_elapsed(c) >= end || (c->stop && *c->stop);
        if (is_over || campaign_elapsed(c) - c->journal.seconds > SECONDS_BETWEEN_LINES) {
            c->journal.paused += campaign_elapsed(c) - c->journal.seconds;
            c->journal.seconds = campaign_elapsed(c);
            TRY(journal_add(&c->journal, NULL, err));
        }
    }
    return SCAST_OK;
}

scast_status reference_back_off(struct campaign *c, scast_error *err)
{
    const struct trial *last = reference_last_result(c);
    if (!last || !last->is_busy || c->request->pause <= 0) {
        c->pauses = 0;
        return SCAST_OK;
    }
    double seconds = c->request->pause * exp2((double)size_min(c->pauses++, MAX_DOUBLINGS));
    bool is_in_vain = isfinite(c->budget.seconds) ? seconds >= campaign_time_left(c)
                                                  : c->pauses > MAX_PAUSES_WITHOUT_BUDGET;
    if (is_in_vain || (double)c->journal.count >= c->budget.runs) {
        c->stop_reason = STOP_BUSY;
        return SCAST_OK;
    }
    return wait_for(c, seconds, err);
}
