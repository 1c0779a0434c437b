#include "ior/ior.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/stats.h"
#include "base/units.h"
#include "data/measurement.h"
#include "ior/scan.h"

/* Storage reads at up to about twice the speed at which it writes. */
static const double MAX_READS_PER_WRITE = 5;

static double either(double first, double second)
{
    return is_known(first) ? first : second;
}

static double positive(double value)
{
    return value > 0 && value < 1e18 ? value : NAN;
}

static double bytes_of_kib(double kib)
{
    return positive(round(kib * KIB));
}

/* IOR calls it NCMPI, and Darshan PnetCDF. */
static struct phrase api_of(const char *printed)
{
    struct phrase name = folded(phrase_of("%.*s", (int)strcspn(printed, " ("), printed).text);
    return strcmp(name.text, "ncmpi") == 0 ? phrase_of("pnetcdf") : shown(name.text);
}

static double spatiality_of(const double *of, double segments)
{
    if (of[IOR_RANDOM] == 1)
        return RANDOM_ACCESS;
    if (!is_known(of[IOR_FILE_PER_PROCESS]))
        return NAN;
    if (of[IOR_FILE_PER_PROCESS] == 1 || of[IOR_TASKS] == 1)
        return CONTIGUOUS;
    return segments > 1 ? STRIDED : segments == 1 ? CONTIGUOUS : NAN;
}

/* Where a row's speed and time fix the number of segments, as in CSV; else NAN. */
static double segments_moved(const double *row, double round_size)
{
    double rate = row[IOR_MIB_S] * MIB / round_size;
    bool is_sharp = rate * (row[IOR_SECONDS_ROUNDING] + row[IOR_SECONDS] / 1e4) < 0.25;
    double segments = rate * row[IOR_SECONDS];
    return is_sharp && fabs(segments - round(segments)) < 0.25 ? round(segments) : NAN;
}

/* For a row that shows no tasks: the roundest number of blocks that its speed and time allow. */
static double blocks_moved(const double *row, double block_size)
{
    double rate = row[IOR_MIB_S] * MIB / block_size;
    double blocks = rate * row[IOR_SECONDS];
    double slack = rate * row[IOR_SECONDS_ROUNDING] + blocks / 5e3;
    for (int power = 40; power > 0; power--) {
        double rounded = ldexp(round(ldexp(blocks, -power)), power);
        if (fabs(rounded - blocks) <= slack)
            return rounded;
    }
    return round(blocks);
}

static void find_sizes(struct ior_run *run, const double *of, const double *summary,
                       const double *row)
{
    double *value = run->pattern.value;
    value[FEATURE_REQSIZE] =
        either(either(positive(summary[IOR_TRANSFER]), of[IOR_TRANSFER]),
               either(bytes_of_kib(row[IOR_TRANSFER_KIB]), of[IOR_ROUGH_TRANSFER]));
    run->block_size = either(either(positive(summary[IOR_BLOCK]), of[IOR_BLOCK]),
                             either(bytes_of_kib(row[IOR_BLOCK_KIB]), of[IOR_ROUGH_BLOCK]));
    double round_size = value[FEATURE_PROCS] * run->block_size;
    run->segments = positive(either(
        either(of[IOR_SEGMENTS], summary[IOR_SEGMENTS]),
        either(round(of[IOR_ROUGH_AGGREGATE] / round_size), segments_moved(row, round_size))));
    run->planned = positive(round_size * run->segments);
    if (!is_known(value[FEATURE_PROCS]))
        run->planned = positive(run->block_size * blocks_moved(row, run->block_size));

    /* A deadline cuts a run short. The warning that says so may have gone to another file. */
    double moved = round(row[IOR_MIB_S] * MIB * row[IOR_SECONDS]);
    double most = row[IOR_MIB_S] * MIB * (row[IOR_SECONDS] + row[IOR_SECONDS_ROUNDING]);
    double summed = either(summary[IOR_MOVED], round(summary[IOR_MOVED_MIB] * MIB));
    if (run->repetitions == 1 && fabs(summed - moved) < moved / 100)
        moved = summed;
    if (!is_known(moved))
        moved = most = summed;
    value[FEATURE_TOTALDATA] = either(positive(row[IOR_MOVED]),
                                      most < 0.98 * run->planned ? positive(moved) : run->planned);
}

/* `begun` has what all runs of the test share, and the repetition. */
static scast_status add_run(struct ior_output *out, const struct ior_run *begun,
                            const struct ior_test *test, const double *of,
                            const struct ior_row *row, scast_error *err)
{
    TRY_MEMORY(array_reserve(&out->runs, &out->capacity, out->run_count + 1, sizeof *begun), err);
    struct ior_run *run = &out->runs[out->run_count++];
    *run = *begun;
    const double *summary = test->summary[row->operation].of;
    double *value = run->pattern.value;
    value[FEATURE_OPERATION] = (double)row->operation;
    value[FEATURE_PROCS] = positive(either(of[IOR_TASKS], row->facts.of[IOR_TASKS]));
    value[FEATURE_NODES] =
        positive(either(of[IOR_NODES], ceil(value[FEATURE_PROCS] / of[IOR_PER_NODE])));
    if (value[FEATURE_NODES] > value[FEATURE_PROCS])
        value[FEATURE_NODES] = NAN; /* -N left some nodes idle, and IOR does not say how many */
    if (is_known(of[IOR_FILE_PER_PROCESS]))
        value[FEATURE_FILESTRATEGY] =
            of[IOR_FILE_PER_PROCESS] == 1 ? FILE_PER_PROCESS : SHARED_FILE;
    value[FEATURE_COLLECTIVE] = of[IOR_COLLECTIVE];
    find_sizes(run, of, summary, row->facts.of);
    value[FEATURE_SPATIALITY] = spatiality_of(of, run->segments);
    run->count = either(row->facts.of[IOR_COUNT], of[IOR_COUNT]);
    run->stripe_size = either(row->facts.of[IOR_STRIPE_SIZE], of[IOR_STRIPE_SIZE]);
    run->count_from = is_known(row->facts.of[IOR_COUNT])    ? "hint"
                      : is_known(test->facts.of[IOR_COUNT]) ? "ior"
                      : is_known(run->count)                ? "command"
                                                            : "";
    run->mib_s = row->facts.of[IOR_MIB_S];
    run->seconds = row->facts.of[IOR_SECONDS];
    run->open_seconds = row->facts.of[IOR_OPEN_SECONDS];
    run->close_seconds = row->facts.of[IOR_CLOSE_SECONDS];
    run->line = row->line;
    run->summary_max = summary[IOR_MAX];
    run->summary_mean = summary[IOR_MEAN];
    return SCAST_OK;
}

static scast_status find_median_bandwidths(struct ior_run *runs, size_t count,
                                           const struct ior_test *test, scast_error *err)
{
    if (count == 0 || word_in("odirect", test->options.words) ||
        !(test->facts.of[IOR_READS_OWN] == 1 || runs->pattern.value[FEATURE_NODES] == 1))
        return SCAST_OK;
    double *values = malloc(count * sizeof *values);
    TRY_MEMORY(values, err);
    for (size_t operation = 0; operation < 2; operation++) {
        size_t found = 0;
        for (size_t i = 0; i < count; i++)
            if (runs[i].pattern.value[FEATURE_OPERATION] == (double)operation)
                values[found++] = runs[i].mib_s;
        sort_doubles(values, found);
        for (size_t i = 0; i < count && found > 0; i++)
            runs[i].median_mib_s[operation] = quantile_of_sorted(values, found, 0.5);
    }
    free(values);
    return SCAST_OK;
}

static bool differs(double printed_kib, double setting)
{
    return fabs(printed_kib * KIB - setting) > setting / 100 + 8;
}

/* Whether a test has rows that do not fit its settings, as when two jobs write to one file. No row
 * of such a test can be trusted. */
static bool has_foreign_rows(const struct ior_test *test, const struct ior_row *rows)
{
    const double *of = test->facts.of;
    double last[2] = {-1, -1};
    for (size_t i = 0; i < test->row_count && test->tables > 0; i++) {
        const struct ior_row *row = &rows[test->first_row + i];
        if (differs(row->facts.of[IOR_TRANSFER_KIB], of[IOR_ROUGH_TRANSFER]) ||
            differs(row->facts.of[IOR_BLOCK_KIB], of[IOR_ROUGH_BLOCK]) ||
            row->facts.of[IOR_ITERATION] <= last[row->operation])
            return true;
        last[row->operation] = row->facts.of[IOR_ITERATION];
    }
    return false;
}

/* Segments that adjoin make no difference, so the block size counts only for strided access. A
 * script's options are not printed, and its tests may differ in nothing else that shows. */
static const char *options_of(struct arena *arena, const struct ior_run *run,
                              const struct ior_test *test)
{
    const double *value = run->pattern.value;
    struct ior_options options = ior_options_for(&test->options, (size_t)value[FEATURE_OPERATION]);
    if (run->segments > 1 && run->block_size > 0 && value[FEATURE_FILESTRATEGY] == SHARED_FILE)
        ior_options_add(&options, "blocksize", '=', phrase_of("%.0f", run->block_size).text);
    if (!*test->command)
        ior_options_add(&options, "unknown", '=', "");
    if (word_in("-f", test->command))
        ior_options_add(&options, "test", ':', phrase_of("%.0f", run->test_id).text);
    ior_options_add_file(&options, "file", test->file_name);
    return arena_text(arena, options.words + (*options.words == ' '));
}

static scast_status add_test(struct ior_output *out, struct arena *arena, struct ior_run shared,
                             const struct ior_test *test, const struct ior_row *rows,
                             scast_error *err)
{
    struct ior_facts facts = test->facts;
    ior_take_command(&facts, test);
    size_t first = out->run_count;
    double done[2] = {0, 0};
    double sum[2] = {0, 0};
    for (size_t i = 0; i < test->row_count; i++) {
        const struct ior_row *row = &rows[test->first_row + i];
        if (!(row->facts.of[IOR_MIB_S] >= 0)) {
            out->broken_rows++;
            continue;
        }
        shared.repetition = done[row->operation]++;
        sum[row->operation] += row->facts.of[IOR_MIB_S];
        TRY(add_run(out, &shared, test, facts.of, row, err));
    }
    bool has_summary = false;
    for (size_t operation = 0; operation < 2; operation++) {
        struct ior_row mean = {operation, ior_no_facts(), test->line};
        mean.facts.of[IOR_MIB_S] = test->summary[operation].of[IOR_MEAN];
        has_summary |= mean.facts.of[IOR_MIB_S] >= 0;
        if (!(mean.facts.of[IOR_MIB_S] >= 0))
            continue;
        if (done[operation] > 0 || test->tables > 0) {
            out->has_lost_rows |= done[operation] < shared.repetitions;
            continue;
        }
        shared.repetition = shared.repetitions == 1 ? 0 : NAN;
        shared.is_mean = true;
        TRY(add_run(out, &shared, test, facts.of, &mean, err));
    }
    double fewest = done[0] > 0 && done[1] > 0 ? fmin(done[0], done[1]) : done[0] + done[1];
    bool complete = has_summary || (fewest > 0 && !(fewest < shared.repetitions));
    out->unfinished_tests += !complete;
    const char *options[2] = {NULL, NULL};
    for (size_t i = first; i < out->run_count; i++) {
        struct ior_run *run = &out->runs[i];
        size_t operation = (size_t)run->pattern.value[FEATURE_OPERATION];
        if (!options[operation])
            TRY_MEMORY(options[operation] = options_of(arena, run, test), err);
        run->options = options[operation];
        run->complete = complete;
        run->mean_mib_s = either(run->summary_mean, sum[operation] / done[operation]);
    }
    return out->runs ? find_median_bandwidths(out->runs + first, out->run_count - first, test, err)
                     : SCAST_OK;
}

static scast_status add_tests(struct ior_output *out, struct arena *arena,
                              const struct ior_scan *scan, scast_error *err)
{
    size_t number = 0;
    for (size_t i = 0; i < scan->test_count; i++) {
        const struct ior_test *test = &scan->tests[i];
        if (test->row_count == 0 && !test->is_excerpt &&
            !is_known(test->facts.of[IOR_ROUGH_TRANSFER]))
            continue; /* mdtest names an api too */
        int folder = (int)(file_base_name(test->file_name) - test->file_name);
        struct ior_run shared = {
            .test = number++,
            .test_id = *test->api ? test->facts.of[IOR_TEST_ID] : NAN,
            .has_settings = *test->api && !test->is_excerpt,
            .version = arena_text(arena, shown(test->version).text),
            .api = arena_text(arena, api_of(test->api).text),
            .directory = arena_text(
                arena, shown(phrase_of("%.*s", folder - (folder > 1), test->file_name).text).text),
            .test_file = arena_text(arena, shown(test->file_name).text),
            .began = arena_text(arena, shown(test->began).text),
            .pattern = pattern_unknown(),
            .repetitions = test->facts.of[IOR_REPETITIONS],
            .median_mib_s = {NAN, NAN},
        };
        TRY_MEMORY(!arena->failed, err);
        if (has_foreign_rows(test, scan->rows))
            out->mixed_tests++;
        else
            TRY(add_test(out, arena, shared, test, scan->rows, err));
    }
    return SCAST_OK;
}

scast_status ior_read(struct ior_output *out, struct arena *arena, char *text, scast_error *err)
{
    struct ior_scan scan;
    scast_status status = ior_scan(&scan, text, err);
    *out = (struct ior_output){.broken_rows = scan.broken_rows};
    if (status == SCAST_OK)
        status = add_tests(out, arena, &scan, err);
    ior_scan_free(&scan);
    return status;
}

bool ior_run_is_cached(const struct ior_run *run)
{
    const double *value = run->pattern.value;
    double read = fmax(run->mib_s, run->median_mib_s[OPERATION_READ]);
    return run->mib_s > hardware_limit(&run->pattern, run->count) ||
           (value[FEATURE_OPERATION] == OPERATION_READ && read > LEAST_CACHED_MIB_S &&
            read > MAX_READS_PER_WRITE * positive(run->median_mib_s[OPERATION_WRITE]));
}
