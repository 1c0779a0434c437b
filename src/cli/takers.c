#include "cli/takers.h"

#include <string.h>

#include "audit/totals.h"
#include "base/parallel.h"
#include "fs/fs.h"
#include "study/study.h"

#define TAKER(name)                                                                                \
    scast_status name(struct arguments *a, const struct option_row *row, const char *text,         \
                      scast_error *err)

TAKER(take_switch)
{
    (void)text, (void)err;
    *((bool *)a + row->detail) = true;
    return SCAST_OK;
}

TAKER(take_text)
{
    memcpy((char *)a + row->detail, &text, sizeof text);
    return *text ? SCAST_OK : FAIL(err, SCAST_EINVAL, "it cannot be empty");
}

static scast_status read_whole(size_t *out, const char *text, size_t least, size_t most,
                               scast_error *err)
{
    double value;
    if (!whole_parse(&value, text, (double)least, (double)most))
        return FAIL(err, SCAST_EINVAL, "'%s' is not a whole number from %zu to %zu",
                    shown(text).text, least, most);
    *out = (size_t)value;
    return SCAST_OK;
}

TAKER(take_whole)
{
    const struct {
        size_t *value;
        size_t least, most;
    } wholes[] = {
        [THREADS] = {&a->training.threads, 1, MAX_THREADS},
        [SEED] = {&a->seed, 0, (size_t)1 << 53},
        [TREES] = {&a->training.trees, 1, MAX_TREES},
        [NEIGHBOURS] = {&a->training.neighbours, 1, MAX_NEIGHBOURS},
        [FOLDS] = {&a->folds, 2, 10000},
        [REPEATS] = {&a->repeats, 1, 100},
        [TARGETS] = {&a->table.all_targets, 1, MAX_COUNT},
        [NODES] = {&a->nodes, 1, 1000000000},
        [PPN] = {&a->ppn, 1, 1000000},
        [RUN_LIMIT] = {&a->max_runs, 1, MAX_RUNS},
        [CELL_REPEATS] = {&a->cell_repeats, 1, 1000},
        [COUNT] = {&a->count, 1, MAX_COUNT},
        [TOP] = {&a->top, 1, 1000000},
        [EPOCHS] = {&a->epochs, 1, 100000},
        [MAX_JOBS] = {&a->max_jobs, 1, MAX_RUNNING_JOBS},
        [FORECAST_FOLDS] = {&a->forecast_folds, 2, 10000},
        [APPLICATIONS] = {&a->simulation.applications, 1, MAX_SIMULATED_APPS},
        [SERVERS] = {&a->simulation.servers, 1, MAX_SHARED_TARGETS},
        [TRIALS] = {&a->simulation.trials, 1, 10000},
        [PHASES] = {&a->simulation.phases, 1, 100},
    };
    return read_whole(wholes[row->detail].value, text, wholes[row->detail].least,
                      wholes[row->detail].most, err);
}

/* The option's argument lists the choices, as "text|json|csv". */
static scast_status read_choice(size_t *out, const struct option_row *row, const char *text,
                                scast_error *err)
{
    *out = 0;
    for (const char *choice = row->argument; *choice; ++*out) {
        size_t length = strcspn(choice, "|");
        if (text_same_but_for_case(phrase_of("%.*s", (int)length, choice).text, text))
            return SCAST_OK;
        choice += length + (choice[length] == '|');
    }
    return FAIL(err, SCAST_EINVAL, "'%s' is none of %s", shown(text).text, row->argument);
}

TAKER(take_format)
{
    size_t choice;
    TRY(read_choice(&choice, row, text, err));
    a->format = (enum format)choice;
    return SCAST_OK;
}

TAKER(take_decimal)
{
    size_t choice;
    TRY(read_choice(&choice, row, text, err));
    a->table.decimal = choice == 0 ? MARK_POINT : MARK_COMMA;
    return SCAST_OK;
}

TAKER(take_protocol)
{
    size_t choice;
    TRY(read_choice(&choice, row, text, err));
    a->both_protocols = choice > PROTOCOL_PAPER;
    a->protocol = choice == PROTOCOL_PAPER ? PROTOCOL_PAPER : PROTOCOL_HELD_OUT;
    return SCAST_OK;
}

static scast_status read_share(double *out, const char *text, scast_error *err)
{
    return share_parse(out, text)
               ? SCAST_OK
               : FAIL(err, SCAST_EINVAL,
                      "'%s' is not a share from 0 to below 1, such as 0.1 or 10%%",
                      shown(text).text);
}

TAKER(take_tolerance)
{
    (void)row;
    a->tolerance_given = true;
    return read_share(&a->training.tolerance, text, err);
}

TAKER(take_noise)
{
    (void)row;
    TRY(read_share(&a->noise, text, err));
    return a->noise > 0 ? SCAST_OK : FAIL(err, SCAST_EINVAL, "no run is free of noise");
}

/* Job arrays count from 0 or from 1, so N/N is 0/N. */
TAKER(take_shard)
{
    (void)row;
    int length = (int)strcspn(text, "/");
    if (!text[length])
        return FAIL(err, SCAST_EINVAL, "write it as I/N, such as 0/16");
    TRY(read_whole(&a->shard_count, text + length + 1, 1, MAX_SHARDS, err));
    TRY(read_whole(&a->shard, phrase_of("%.*s", length, text).text, 0, a->shard_count, err));
    a->shard %= a->shard_count;
    return SCAST_OK;
}

TAKER(take_algorithms)
{
    do {
        struct phrase name = next_item(&text);
        if (!algorithm_parse(&a->training.algorithm, name.text))
            return FAIL(err, SCAST_EINVAL, "'%s' is none of curve, rf, et, gb, knn",
                        shown(name.text).text);
        a->wanted[a->training.algorithm] = true;
    } while (*text && row->commands == EVALUATE);
    return *text ? FAIL(err, SCAST_EINVAL, "a model has one algorithm") : SCAST_OK;
}

TAKER(take_parts)
{
    (void)row;
    do {
        struct phrase name = next_item(&text);
        unsigned bits = text_same_but_for_case(name.text, "all") ? ALL_PARTS | 1U << PART_SCORECARD
                        : text_same_but_for_case(name.text, "paper")
                            ? PAPER_PARTS | 1U << PART_SCORECARD
                            : 0;
        for (unsigned part = 0; part <= PART_SCORECARD; part++)
            if (strcmp(folded(name.text).text, folded(part_name((enum part)part)).text) == 0)
                bits = 1U << part;
        if (!bits)
            return FAIL(err, SCAST_EINVAL, "'%s' is not all, paper, or the name of a part",
                        shown(name.text).text);
        a->parts |= bits;
    } while (*text);
    return SCAST_OK;
}

TAKER(take_counts)
{
    (void)row;
    do {
        struct phrase item = next_item(&text);
        struct whole_range range;
        if (!range_parse(&range, item.text, MAX_COUNT))
            return FAIL(err, SCAST_EINVAL,
                        "'%s' is not a whole number from 0 to %d, or a rising range such as 1-16",
                        shown(item.text).text, MAX_COUNT);
        if (a->count_count + range.last - range.first >= MAX_ALLOWED_COUNTS)
            return FAIL(err, SCAST_ELIMIT, "more than the limit of %d counts", MAX_ALLOWED_COUNTS);
        while (range.first <= range.last)
            a->counts[a->count_count++] = (uint32_t)range.first++;
    } while (*text);
    return SCAST_OK;
}

TAKER(take_size)
{
    uint64_t size;
    TRY(size_parse(&size, text, err));
    memcpy((char *)a + row->detail, &size, sizeof size);
    return SCAST_OK;
}

TAKER(take_time)
{
    double seconds;
    bool may_be_none = strcmp(row->name, "settle") == 0;
    if (!quantity_parse(&seconds, QUANTITY_TIME, text) || seconds < (may_be_none ? 0 : 0.001) ||
        seconds >= 1e9)
        return FAIL(err, SCAST_EINVAL, "'%s' is no time, such as 90s, 15min or 4h",
                    shown(text).text);
    memcpy((char *)a + row->detail, &seconds, sizeof seconds);
    return SCAST_OK;
}

TAKER(take_min_free)
{
    (void)row;
    if (!quantity_parse(&a->min_free, QUANTITY_SIZE, text) || a->min_free < 0)
        return FAIL(err, SCAST_EINVAL, "'%s' is no size, such as 10T", shown(text).text);
    return SCAST_OK;
}

TAKER(take_current)
{
    (void)row;
    size_t length = strcspn(text, ":");
    size_t count;
    if (strncmp(text, "-1", length) == 0 && length == 2)
        return FAIL(err, SCAST_EINVAL, "-1 means all targets; give their number");
    TRY(read_whole(&count, phrase_of("%.*s", (int)length, text).text, 0, MAX_COUNT, err));
    a->has_current = true;
    a->current = (struct striping){(uint32_t)count, 0};
    return text[length] ? size_parse(&a->current.stripe_size, text + length + 1, err) : SCAST_OK;
}

/* One layout, or a progressive one such as 4M=1,64M=4,16. */
TAKER(take_default)
{
    struct layout *steps = &a->current_steps;
    uint64_t end = 0;
    for (steps->count = 0; end != TO_END_OF_FILE; steps->count++) {
        struct phrase item = next_item(&text);
        char *equals = strchr(item.text, '=');
        uint64_t before = end;
        end = TO_END_OF_FILE;
        if (equals) {
            *equals = '\0';
            TRY(size_parse(&end, item.text, err));
        }
        if (end <= before || !equals != !*text || steps->count == MAX_COMPONENTS)
            return FAIL(
                err, SCAST_EINVAL,
                "write a count, or rising sizes with the count up to each and then the last "
                "count: 4M=1,64M=4,16");
        TRY(take_current(a, row, equals ? equals + 1 : item.text, err));
        if (a->current.count == 0 && (equals || before > 0))
            return FAIL(err, SCAST_EINVAL, "a step needs one target or more");
        steps->components[steps->count] = (struct component){.end = end, .striping = a->current};
    }
    return SCAST_OK;
}

TAKER(take_fs)
{
    a->fs_types = fs_types_named(text);
    return take_driver(a, row, text, err);
}

TAKER(take_driver)
{
    (void)row;
    a->fs.type = text;
    return fs_types_named(text) || fs_driver_named(text)
               ? SCAST_OK
               : FAIL(err, SCAST_EINVAL,
                      "'%s' is none of lustre, beegfs7, beegfs8, cephfs, orangefs",
                      shown(text).text);
}

/* Values are read later, when the model says what kind each feature is. */
TAKER(take_feature)
{
    bool is_named = strcmp(row->name, "feature") == 0;
    const char *equals = strchr(text, '=');
    if (is_named && !equals)
        return FAIL(err, SCAST_EINVAL, "write it as NAME=VALUE");
    if (a->feature_count == COUNT_OF(a->features))
        return FAIL(err, SCAST_EINVAL, "too many features");
    a->features[a->feature_count].name =
        is_named ? phrase_of("%.*s", (int)(equals - text), text) : phrase_of("%s", row->name);
    a->features[a->feature_count++].value = is_named ? equals + 1 : text;
    return SCAST_OK;
}

TAKER(take_rule)
{
    return table_options_add(&a->table, (enum rule_kind)row->detail, text, err);
}

TAKER(take_forecasters)
{
    do {
        struct phrase name = next_item(&text);
        a->forecaster = 0;
        while (a->forecaster < FORECAST_ALGORITHMS &&
               !text_same_but_for_case(name.text, forecast_algorithm_name(a->forecaster)))
            a->forecaster++;
        if (a->forecaster == FORECAST_ALGORITHMS)
            return FAIL(err, SCAST_EINVAL, "'%s' is none of shared, lstm, rnn, dense, tree, linear",
                        shown(name.text).text);
        a->forecasters[a->forecaster] = true;
    } while (*text && row->commands == FORECAST_EVALUATE);
    return *text ? FAIL(err, SCAST_EINVAL, "a model has one algorithm") : SCAST_OK;
}

TAKER(take_sampling)
{
    size_t choice;
    TRY(read_choice(&choice, row, text, err));
    a->sampling = (enum sampling)choice;
    return SCAST_OK;
}

TAKER(take_rate)
{
    (void)row;
    return quantity_parse(&a->learning_rate, QUANTITY_NONE, text) && a->learning_rate > 0 &&
                   a->learning_rate <= 1e9
               ? SCAST_OK
               : FAIL(err, SCAST_EINVAL, "'%s' is no rate, such as 0.01", shown(text).text);
}

TAKER(take_moment)
{
    (void)row;
    return quantity_parse(&a->time, QUANTITY_TIME, text) && fabs(a->time) <= LATEST_TIME
               ? SCAST_OK
               : FAIL(err, SCAST_EINVAL, "'%s' is no time in seconds", shown(text).text);
}

TAKER(take_job_setting)
{
    bool is_named = strcmp(row->name, "set") == 0;
    int length = (int)strcspn(text, "=");
    enum job_setting setting =
        job_setting_named(is_named ? phrase_of("%.*s", length, text).text : row->name);
    if (setting == JOB_SETTINGS || (is_named && !text[length]))
        return FAIL(err, SCAST_EINVAL,
                    "write it as NAME=VALUE, with a column of jobs.csv such as chunk_size");
    return io_job_set(&a->new_job, setting, is_named ? text + length + 1 : text, err) == SCAST_OK
               ? SCAST_OK
               : SCAST_EINVAL;
}

TAKER(take_io_share)
{
    (void)row;
    TRY(read_share(&a->io_share, text, err));
    return a->io_share > 0 ? SCAST_OK
                           : FAIL(err, SCAST_EINVAL, "a job without I/O needs no layout");
}

TAKER(take_loads)
{
    (void)row;
    struct simulation_options *o = &a->simulation;
    do {
        struct phrase item = next_item(&text);
        double load;
        if (!quantity_parse(&load, QUANTITY_NONE, item.text) && !share_parse(&load, item.text))
            load = 0;
        if (load < 0.001 || load > 100)
            return FAIL(err, SCAST_EINVAL, "'%s' is no load from 0.001 to 100, such as 0.4",
                        shown(item.text).text);
        if (o->load_count == MAX_LOADS)
            return FAIL(err, SCAST_ELIMIT, "more than the limit of %d loads", MAX_LOADS);
        o->loads[o->load_count++] = load;
    } while (*text);
    sort_doubles(o->loads, o->load_count);
    return SCAST_OK;
}

/* Allocators, or with a detail of 1 placements. */
TAKER(take_strategies)
{
    unsigned count = row->detail ? PLACEMENTS : ALLOCATORS;
    do {
        struct phrase item = next_item(&text);
        struct phrase names = {""};
        unsigned bit = 0;
        for (unsigned i = 0; i < count; i++) {
            const char *name =
                row->detail ? placement_name((enum placement)i) : allocator_name((enum allocator)i);
            text_list(names.text, sizeof names.text, name);
            bit |= text_same_but_for_case(item.text, name) ? 1U << i : 0;
        }
        if (!bit)
            return FAIL(err, SCAST_EINVAL, "'%s' is none of %s", shown(item.text).text, names.text);
        *(row->detail ? &a->simulation.placements : &a->simulation.allocators) |= bit;
    } while (*text);
    return SCAST_OK;
}
