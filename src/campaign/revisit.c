#include "campaign/revisit.h"

#include "campaign/room.h"

/* One run in so many is a revisit: while some pattern is not yet swept, and afterwards. */
enum { TURN_WHILE_EXPLORING = 10, TURN_WHEN_COVERED = 2 };

static size_t last_trial(const struct campaign *c, const struct plan_cell *cell)
{
    return c->last_trials[cell - c->planner.cells];
}

bool revisit_is_possible(const struct campaign *c, const struct plan_cell *cell)
{
    return c->request->more > 0 && cell->runs > 0 && last_trial(c, cell) < c->resumed &&
           room_limit(c, run_size_of(c, &cell->curve->pattern, cell->striping.count)) == STOP_NONE;
}

struct plan_cell *revisit_next(const struct campaign *c)
{
    const struct planner *p = &c->planner;
    struct plan_cell *oldest = NULL;
    for (struct plan_cell *cell = p->cells; cell < p->cells + p->cell_count; cell++)
        if ((!oldest || last_trial(c, cell) < last_trial(c, oldest)) &&
            revisit_is_possible(c, cell))
            oldest = cell;
    return oldest;
}

bool revisit_is_due(const struct campaign *c)
{
    size_t turn = TURN_WHEN_COVERED;
    for (size_t i = 0; i < c->planner.space->count && turn == TURN_WHEN_COVERED; i++)
        if (planner_sweep_next(&c->planner, i))
            turn = TURN_WHILE_EXPLORING;
    size_t measured = 0;
    for (size_t i = c->resumed; i < c->journal.count; i++)
        measured += c->journal.trials[i].kind == TRIAL_MEASURE;
    return (measured + 1) % turn == 0;
}
