#include "monitor/savings.h"

#include <stdlib.h>
#include <string.h>

enum { DAYS_KEPT = 20, LEAST_DAYS_BEFORE = 3, LEAST_DAYS_AFTER = 2 };

/* What a run would have got at a count is not known for longer than this after the last one. */
static const double KNOWN_FOR = 90 * DAY_SECONDS;

/* The correction for the file system's speed may miss this much, in all moves alike. */
static const double UNSEEN_DRIFT = 0.05;

/* Runs of one day share its luck, so a day is one value: their mean. Starts as {0}. */
struct open_day {
    double start, sum, runs;
};

/* Like runs of one application, at any count. The values are logarithms of speeds, less that of the
 * file system at the time. */
struct count_move {
    uint64_t key;
    uint32_t old_count, new_count; /* the latter is 0 until it has moved */
    double last_old_time;
    size_t days_before;
    float before[DAYS_KEPT]; /* the oldest first; the last is `old_day` */
    struct open_day old_day, new_day;
    double days_after, after_sum, after_squares; /* with `new_day` */
    double runs, seconds;                        /* at the new count */
};

/* Returns the day's value before this run, or NAN if the run begins a day. */
static double day_add(struct open_day *day, double time, double value)
{
    if (day->runs == 0 || time >= day->start + NEW_DAY_AFTER)
        *day = (struct open_day){.start = time};
    double former = day->runs > 0 ? day->sum / day->runs : NAN;
    day->sum += value;
    day->runs++;
    return former;
}

static void add_before(struct count_move *move, double time, double value)
{
    if (!is_known(day_add(&move->old_day, time, value))) {
        if (move->days_before == DAYS_KEPT)
            memmove(move->before, move->before + 1, --move->days_before * sizeof *move->before);
        move->days_before++;
    }
    move->before[move->days_before - 1] = (float)(move->old_day.sum / move->old_day.runs);
}

static void add_after(struct count_move *move, double time, double value, double seconds)
{
    double former = day_add(&move->new_day, time, value);
    double now = move->new_day.sum / move->new_day.runs;
    move->days_after += !is_known(former);
    former = is_known(former) ? former : 0;
    move->after_sum += now - former;
    move->after_squares += now * now - former * former;
    move->runs++;
    move->seconds += seconds;
}

static void add_move(struct move_totals *totals, const struct count_move *move)
{
    if (move->days_before < LEAST_DAYS_BEFORE || move->days_after < LEAST_DAYS_AFTER) {
        totals->unmeasured_runs += move->runs;
        return;
    }
    double before[DAYS_KEPT];
    for (size_t i = 0; i < move->days_before; i++)
        before[i] = move->before[i];
    double n = (double)move->days_before;
    double m = move->days_after;
    double gain = move->after_sum / m - mean_of(before, move->days_before);
    double spread_after =
        larger(move->after_squares - move->after_sum * move->after_sum / m, 0) / (m - 1);
    /* Welch's interval, of the difference of the two means. */
    double a = pow(deviation_of(before, move->days_before), 2) / n + 1e-12;
    double b = spread_after / m;
    double degrees = (a + b) * (a + b) / (a * a / (n - 1) + b * b / (m - 1));
    double margin = student_95((size_t)larger(smaller(degrees, 1000), 1)) * sqrt(a + b);
    double otherwise = move->seconds * exp(smaller(gain, 20));
    totals->seconds += otherwise - move->seconds;
    totals->seconds_otherwise += otherwise;
    totals->squares_below += pow(otherwise * expm1(-margin), 2);
    totals->squares_above += pow(otherwise * expm1(smaller(margin, 3)), 2);
    totals->runs += move->runs;
    totals->moves++;
    totals->slower_moves += gain < 0;
}

/* Closes the moves that can no longer be measured, and frees their places. */
static scast_status sweep(struct savings *savings, double time, scast_error *err)
{
    size_t count = savings->keys.count;
    struct keyset kept = {.key_size = sizeof(uint64_t)};
    if (!keyset_reserve(&kept, count + 1)) {
        keyset_free(&kept);
        return FAIL_MEMORY(err);
    }
    for (size_t i = 0; i < count; i++) {
        const struct count_move *move = &savings->moves[i];
        uint32_t number;
        if (time > move->last_old_time + KNOWN_FOR)
            add_move(&savings->closed, move);
        else if (keyset_add(&kept, &move->key, &number)) /* the room was reserved */
            savings->moves[number] = *move;
    }
    keyset_free(&savings->keys);
    savings->keys = kept;
    savings->last_sweep = time;
    return SCAST_OK;
}

/* NULL without memory. */
static struct count_move *new_move(struct savings *savings, uint64_t key)
{
    uint32_t number;
    savings->keys.key_size = sizeof key;
    if (!array_reserve(&savings->moves, &savings->capacity, savings->keys.count + 1,
                       sizeof *savings->moves) ||
        !keyset_add(&savings->keys, &key, &number))
        return NULL;
    savings->moves[number] = (struct count_move){.key = key};
    return &savings->moves[number];
}

scast_status savings_add(struct savings *savings, const struct levels *levels,
                         const struct finished_run *run, double seconds, uint32_t advised_count,
                         scast_error *err)
{
    uint32_t count = run->striping.count;
    if (count == 0)
        return SCAST_OK;
    if (run->time > savings->last_sweep + 7 * DAY_SECONDS)
        TRY(sweep(savings, run->time, err));
    uint64_t key = pattern_key(run, 0);
    uint32_t number;
    struct count_move *move = NULL;
    if (savings->keys.count > 0 && keyset_find(&savings->keys, &key, &number)) {
        move = &savings->moves[number];
    } else {
        /* Most patterns never come again, and would take the places of those that do. */
        if (!advised_count || count == advised_count || !levels_find(levels, run) ||
            savings->keys.count >= MAX_WATCHED_MOVES)
            return SCAST_OK;
        move = new_move(savings, key);
        TRY_MEMORY(move, err);
    }

    bool is_comparable = run->time <= move->last_old_time + KNOWN_FOR;
    if (is_comparable && !move->new_count && count == advised_count && count != move->old_count)
        move->new_count = count;
    if (!is_comparable || (count != move->old_count && count != move->new_count)) {
        add_move(&savings->closed, move);
        *move = (struct count_move){.key = key, .old_count = count};
    }
    double value = log(run->mib_s) - levels_of_others(levels, run);
    if (count == move->old_count) {
        move->last_old_time = larger(move->last_old_time, run->time);
        if (is_known(value))
            add_before(move, run->time, value);
    } else if (is_known(value) && seconds > 0) {
        add_after(move, run->time, value, seconds);
    } else {
        savings->closed.unmeasured_runs++;
    }
    return SCAST_OK;
}

struct time_saved savings_total(const struct savings *savings)
{
    struct move_totals t = savings->closed;
    for (size_t i = 0; i < savings->keys.count; i++)
        add_move(&t, &savings->moves[i]);
    double drift = UNSEEN_DRIFT * t.seconds_otherwise;
    return (struct time_saved){.seconds = {t.seconds,
                                           t.seconds - hypot(sqrt(t.squares_below), drift),
                                           t.seconds + hypot(sqrt(t.squares_above), drift)},
                               .runs = (uint64_t)t.runs,
                               .moves = (uint64_t)t.moves,
                               .slower_moves = (uint64_t)t.slower_moves,
                               .unmeasured_runs = (uint64_t)t.unmeasured_runs};
}

static void tally_codec(struct codec *codec, double *value)
{
    codec_double(codec, value);
    codec_require(codec, *value >= 0 && *value < 1e14);
}

static void day_codec(struct codec *codec, struct open_day *day)
{
    codec_double(codec, &day->start);
    codec_double(codec, &day->sum);
    tally_codec(codec, &day->runs);
}

static void move_codec(struct codec *codec, struct count_move *move)
{
    codec_u32(codec, &move->old_count);
    codec_u32(codec, &move->new_count);
    codec_double(codec, &move->last_old_time);
    codec_size(codec, &move->days_before, DAYS_KEPT);
    codec_floats_in_place(codec, move->before, move->days_before);
    day_codec(codec, &move->old_day);
    codec_require(codec, move->old_day.runs == 0 || move->days_before > 0);
    day_codec(codec, &move->new_day);
    tally_codec(codec, &move->days_after);
    codec_double(codec, &move->after_sum);
    codec_double(codec, &move->after_squares);
    tally_codec(codec, &move->runs);
    codec_double(codec, &move->seconds);
}

void savings_codec(struct codec *codec, struct savings *savings)
{
    struct move_totals *t = &savings->closed;
    codec_double(codec, &savings->last_sweep);
    codec_double(codec, &t->seconds);
    codec_double(codec, &t->seconds_otherwise);
    codec_double(codec, &t->squares_below);
    codec_double(codec, &t->squares_above);
    tally_codec(codec, &t->runs);
    tally_codec(codec, &t->moves);
    tally_codec(codec, &t->slower_moves);
    tally_codec(codec, &t->unmeasured_runs);
    size_t count = savings->keys.count;
    codec_size(codec, &count, MAX_WATCHED_MOVES);
    for (size_t i = 0; i < count && codec_ok(codec); i++) {
        uint64_t key = codec_reading(codec) ? 0 : savings->moves[i].key;
        codec_u64(codec, &key);
        struct count_move *move =
            codec_reading(codec) ? new_move(savings, key) : &savings->moves[i];
        if (move)
            move_codec(codec, move);
        else
            codec->status = SCAST_ENOMEM;
    }
}

void savings_free(struct savings *savings)
{
    keyset_free(&savings->keys);
    free(savings->moves);
    *savings = (struct savings){0};
}
