#include "table/totals.h"

#include "base/memory.h"

/* A total is rounded for show, but runs differ from each other by much more. */
static const double ROUNDING = 5e-4;
/* No sweep leaps to so many times its highest count so far, and lands on the sum of them all. */
static const double LEAP = 4;

enum { FEWEST_ROWS = 3 };

static void add_row(struct row_sums *sums, struct row_numbers row)
{
    if (sums->rows++ == 0)
        sums->least_count = sums->least_share = HUGE_VAL;
    sums->counts += row.count;
    sums->least_count = smaller(sums->least_count, row.count);
    sums->most_count = larger(sums->most_count, row.count);
    if (!(row.result > 0))
        return;
    sums->runs++;
    sums->results += row.result;
    sums->least_share = smaller(sums->least_share, row.result / larger(row.count, 1));
    sums->most_share = larger(sums->most_share, row.result / larger(row.count, 1));
}

void totals_add_row(struct totals *totals, struct row_numbers row)
{
    add_row(&totals->since_total, row);
    add_row(&totals->since_header, row);
    if (row.pattern)
        totals->last = *row.pattern;
}

static bool is_about(double value, double exact)
{
    return fabs(value - exact) <= ROUNDING * exact;
}

/* A sum has no words, so it leaves cells empty that the runs above it fill. */
static bool has_gaps(const struct pattern *pattern, const struct pattern *above)
{
    for (size_t f = 0; pattern && f < MAX_FEATURES; f++)
        if (!is_known(pattern->value[f]) && is_known(above->value[f]))
            return true;
    return !pattern;
}

static bool sums_up(const struct row_sums *sums, const struct pattern *above,
                    struct row_numbers row, const struct keyset *patterns)
{
    if (sums->runs < FEWEST_ROWS)
        return false;
    bool is_sum = is_about(row.result, sums->results);
    bool is_mean = is_about(row.result * sums->runs, sums->results);
    bool is_sweep = sums->least_count < sums->most_count;
    if (!is_known(row.count))
        return is_sum || (is_mean && has_gaps(row.pattern, above));
    bool is_leap = is_sweep && row.count > LEAP * sums->most_count;
    /* A spreadsheet's sum of counts differs from ours where -1 stands for all targets. */
    if (row.count != sums->counts && is_sum)
        return is_leap || has_gaps(row.pattern, above);
    if (row.count != sums->counts)
        return is_mean && is_sweep && is_about(row.count * sums->rows, sums->counts) &&
               has_gaps(row.pattern, above);
    /* While bandwidth grows in step with the count, honest runs add up too: 1, 2 and 3 make 6. */
    bool levels_off = is_sweep && sums->most_share > 1.5 * sums->least_share;
    uint32_t number;
    if (row.pattern && keyset_find(patterns, row.pattern, &number))
        return is_sum && (is_leap || levels_off);
    return is_leap || has_gaps(row.pattern, above) || (is_sum && levels_off);
}

bool totals_take(struct totals *totals, struct row_numbers row, const struct keyset *patterns)
{
    if (!sums_up(&totals->since_total, &totals->last, row, patterns) &&
        !sums_up(&totals->since_header, &totals->last, row, patterns))
        return false;
    totals->since_total = (struct row_sums){0};
    return true;
}

bool totals_may_lead(const struct totals *below, struct row_numbers first)
{
    return !is_known(first.count) || first.count >= below->since_header.counts ||
           first.result * (1 + ROUNDING) >= below->since_header.results ||
           has_gaps(first.pattern, &below->last);
}

bool totals_lead(const struct totals *below, struct row_numbers first)
{
    static const struct keyset NONE = {.key_size = sizeof(struct pattern)};
    return sums_up(&below->since_header, &below->last, first, &NONE);
}

bool totals_is_label(const char *cell)
{
    return is_letter(*cell) &&
           word_in(folded(cell).text,
                   "total totals subtotal grandtotal sum mean average avg median "
                   "max maximum min minimum std stdev stddev");
}

void job_sums_add(struct job_sums *sums, struct listed_job job)
{
    if (sums->rows++ == 0 || job.filled_cells < sums->fewest_filled)
        sums->fewest_filled = job.filled_cells;
    for (size_t f = 0; f < MAX_FEATURES; f++)
        sums->of[f] += is_known(job.pattern->value[f]) ? job.pattern->value[f] : 0;
}

/* Honest jobs add up too, as 1, 1, 2 and 4 nodes do, so it takes a second sign: a label, cells left
 * empty, or a place at an end with sums that nobody would choose. */
bool job_sums_match(const struct job_sums *sums, struct listed_job row, const struct schema *schema)
{
    static const double THREE_DIGITS = 5e-3;
    size_t numbers = 0;
    size_t summed = 0;
    size_t averaged = 0;
    bool is_odd = false;
    for (size_t f = 0; f < schema->count; f++) {
        double value = row.pattern->value[f];
        if (schema->features[f].kind == KIND_CATEGORY || !(value > 0))
            continue;
        int exponent;
        numbers++;
        summed += fabs(value - sums->of[f]) <= THREE_DIGITS * value;
        averaged += fabs(value - sums->of[f] / sums->rows) <= THREE_DIGITS * value;
        is_odd |= frexp(value, &exponent) != 0.5 && (numbers == 1 || f == FEATURE_REQSIZE);
    }
    bool has_gaps = row.filled_cells < sums->fewest_filled;
    if (sums->rows == 0)
        return false;
    if (row.has_label)
        return has_gaps || (summed > 0 && 2 * summed >= numbers) || averaged == numbers;
    if (summed < numbers || numbers == 0 || sums->rows < 2)
        return false;
    return has_gaps ? numbers > 1 || sums->rows >= FEWEST_ROWS
                    : numbers > 1 && sums->rows >= FEWEST_ROWS && is_odd && row.is_at_end;
}
