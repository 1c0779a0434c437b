#include "cli/options.h"

#include <string.h>

#include "audit/ledger.h"
#include "base/parallel.h"
#include "fs/fs.h"
#include "study/study.h"

#define TAKER(name)                                                                                \
    static scast_status name(struct arguments *a, const struct option_row *row, const char *text,  \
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

enum whole_option {
    THREADS,
    SEED,
    TREES,
    NEIGHBOURS,
    FOLDS,
    REPEATS,
    TARGETS,
    NODES,
    PPN,
    TOP,
    RUN_LIMIT,
    CELL_REPEATS,
    COUNT,
    EPOCHS,
    MAX_JOBS,
    FORECAST_FOLDS
};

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
        [MAX_JOBS] = {&a->max_jobs, 1, MOST_MEMBERS},
        [FORECAST_FOLDS] = {&a->forecast_folds, 2, 10000},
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
    struct number number;
    bool read = number_scan(&number, text) && (!*number.rest || strcmp(number.rest, "%") == 0);
    double share = read && *number.rest ? number.value / 100 : number.value;
    if (!read || share < 0 || share >= 1)
        return FAIL(err, SCAST_EINVAL, "'%s' is not a share from 0 to below 1, such as 0.1 or 10%%",
                    shown(text).text);
    *out = share;
    return SCAST_OK;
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

/* The next item of a list with commas, which `*text` then moves past. */
static struct phrase next_item(const char **text)
{
    *text += strspn(*text, " ");
    size_t length = strcspn(*text, ",");
    struct phrase item = phrase_of("%.*s", (int)length, *text);
    *text += length + ((*text)[length] == ',');
    return item;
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
        char *dash = item.text[0] ? strchr(item.text + 1, '-') : NULL;
        if (dash)
            *dash = '\0';
        size_t first;
        size_t last;
        TRY(read_whole(&first, item.text, 0, MAX_COUNT, err));
        TRY(read_whole(&last, dash ? dash + 1 : item.text, 0, MAX_COUNT, err));
        if (last < first)
            return FAIL(err, SCAST_EINVAL, "write the range as %zu-%zu", last, first);
        if (a->count_count + last - first >= MAX_ALLOWED_COUNTS)
            return FAIL(err, SCAST_ELIMIT, "more than the limit of %d counts", MAX_ALLOWED_COUNTS);
        while (first <= last)
            a->counts[a->count_count++] = (uint32_t)first++;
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
    a->current = (struct layout){(uint32_t)count, 0};
    return text[length] ? size_parse(&a->current.stripe_size, text + length + 1, err) : SCAST_OK;
}

/* One layout, or a progressive one such as 4M=1,64M=4,16. */
TAKER(take_default)
{
    struct file_layout *steps = &a->current_steps;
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
        steps->components[steps->count] =
            (struct component){end, a->current.stripe_size, a->current.count};
    }
    return SCAST_OK;
}

TAKER(take_fs)
{
    size_t choice;
    a->fs_types = fs_types_named(text);
    return a->fs_types ? SCAST_OK : read_choice(&choice, row, text, err);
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

#define AT(field) offsetof(struct arguments, field)

enum {
    STUDIES = EVALUATE | REPORT,
    RUNS = TRAIN | STUDIES | SUMMARIZE | CALIBRATE,
    TABLES = RUNS | ADVISE,
    LOGS = INSPECT | COMPARE | AUDIT,
    MODELS = ADVISE | DESCRIBE | COMPARE | AUDIT,
    JOBS = ADVISE | APPLY,
    CAMPAIGNS = CALIBRATE | FORECAST_COLLECT,
    PLACES = CAMPAIGNS | APPLY | UNDO | DOCTOR,
    FITS = FORECAST_TRAIN | FORECAST_EVALUATE,
    TRACES = FITS | FORECAST_PREDICT | FORECAST_TUNE,
    ALL = TABLES | DESCRIBE | IMPORT | LOGS | PLACES | TRACES | FORECAST_IMPORT
};

/* clang-format off */
const struct option_row OPTIONS[] = {
    {"nodes", 0, "N", JOBS | INSPECT | COMPARE, GROUP_JOB, take_whole, NODES, "compute nodes"},
    {"procs", 0, "N", JOBS, GROUP_JOB, take_feature, 0, "processes in all"},
    {"ppn", 0, "N", JOBS | LOGS | FORECAST_IMPORT, GROUP_JOB, take_whole, PPN, "processes per node"},
    {"sacct", 0, "FILE", JOBS | LOGS | FORECAST_IMPORT, GROUP_JOB, take_text, AT(sacct), "from: sacct -P -o JobIDRaw,NNodes,NTasks"},
    {"filestrategy", 0, "S", JOBS, GROUP_JOB, take_feature, 0, "shared-file or file-per-process"},
    {"spatiality", 0, "S", JOBS, GROUP_JOB, take_feature, 0, "contiguous, strided or random"},
    {"reqsize", 0, "SIZE", JOBS, GROUP_JOB, take_feature, 0, "of one request, such as 32K"},
    {"totaldata", 0, "SIZE", JOBS, GROUP_JOB, take_feature, 0, "of all processes together, such as 64G"},
    {"operation", 0, "S", JOBS, GROUP_JOB, take_feature, 0, "write or read"},
    {"api", 0, "S", JOBS, GROUP_JOB, take_feature, 0, "posix, mpiio, hdf5, ..."},
    {"collective", 0, "0|1", JOBS, GROUP_JOB, take_feature, 0, "whether the calls are collective"},
    {"feature", 0, "NAME=VALUE", JOBS, GROUP_JOB, take_feature, 0, "one that the model was trained with"},
    {"patterns", 0, "FILE", ADVISE, GROUP_JOB, take_text, AT(patterns), "many jobs, one a row; flags fill its gaps"},

    {"nodes", 0, "N", FORECAST_TUNE, GROUP_JOB, take_job_setting, 0, "compute nodes"},
    {"procs", 0, "N", FORECAST_TUNE, GROUP_JOB, take_job_setting, 0, "processes in all"},
    {"operation", 0, "S", FORECAST_TUNE, GROUP_JOB, take_job_setting, 0, "write or read"},
    {"api", 0, "S", FORECAST_TUNE, GROUP_JOB, take_job_setting, 0, "posix, mpiio or hdf5"},
    {"reqsize", 0, "SIZE", FORECAST_TUNE, GROUP_JOB, take_job_setting, 0, "of one request, such as 8M"},
    {"totaldata", 0, "SIZE", FORECAST_TUNE, GROUP_JOB, take_size, AT(totaldata), "of all processes together"},
    {"set", 0, "NAME=VALUE", FORECAST_TUNE, GROUP_JOB, take_job_setting, 0, "a setting that is fixed: chunk_size=8M"},

    {"jobs", 0, "FILE", TRACES, GROUP_OWN, take_text, AT(jobs), "one row a job, with its settings"},
    {"transfers", 0, "FILE", FITS | FORECAST_PREDICT, GROUP_OWN, take_text, AT(transfers), "one row a request"},
    {"step", 0, "SECONDS", FITS, GROUP_OWN, take_time, AT(step), "the time that one forecast is for"},
    {"model", 'm', "MODEL", FORECAST_PREDICT | FORECAST_TUNE, GROUP_OWN, take_text, AT(model), "from forecast train"},
    {"algorithm", 0, "NAME", FORECAST_TRAIN, GROUP_OWN, take_forecasters, 0, "shared (default), lstm, rnn, dense, tree, linear"},
    {"algorithm", 0, "LIST", FORECAST_EVALUATE, GROUP_OWN, take_forecasters, 0, "of shared, lstm, rnn, dense, tree, linear"},
    {"sampling", 0, "steps|paper", FITS, GROUP_OWN, take_sampling, 0, "bytes in a step (default), or the paper's way"},
    {"search", 0, NULL, FITS, GROUP_OWN, take_switch, AT(search), "the paper's grids for tree and dense"},
    {"epochs", 0, "N", FITS, GROUP_OWN, take_whole, EPOCHS, "at most (default 150; the paper's: 60)"},
    {"learning-rate", 0, "RATE", FITS, GROUP_OWN, take_rate, 0, "of the networks (default 0.01)"},
    {"targets", 0, "N", FITS, GROUP_OWN, take_whole, TARGETS, "how many there are (default as the jobs show)"},
    {"protocol", 0, "held-out|paper|both", FORECAST_EVALUATE, GROUP_OWN, take_protocol, 0, "the paper's folds are of single steps"},
    {"folds", 0, "N", FORECAST_EVALUATE, GROUP_OWN, take_whole, FORECAST_FOLDS, "default 5; paper: 10"},
    {"max-jobs", 0, "N", FORECAST_EVALUATE, GROUP_OWN, take_whole, MAX_JOBS, "train only on steps with so many or fewer"},
    {"stream", 0, NULL, FORECAST_PREDICT, GROUP_OWN, take_switch, AT(stream), "events in, forecasts out, as lines of JSON"},
    {"until", 0, "SECONDS", FORECAST_PREDICT, GROUP_OWN, take_moment, 0, "how far to follow jobs that still run"},
    {"at", 0, "SECONDS", FORECAST_TUNE, GROUP_OWN, take_moment, 0, "the new job's start (default the last start)"},
    {"placed", 0, NULL, FORECAST_TUNE, GROUP_OWN, take_switch, AT(placed), "give it the least busy targets"},
    {"tolerance", 0, "SHARE", FORECAST_TUNE, GROUP_OWN, take_tolerance, 0, "of its peak to give up for others (default 0.1)"},
    {"dir", 0, "DIR", FORECAST_IMPORT, GROUP_OWN, take_text, AT(directory), "only files below it (default the main mount)"},
    {"settings", 0, "FILE", FORECAST_IMPORT, GROUP_OWN, take_text, AT(settings), "by job id, or by the log's name"},
    {"set", 0, "NAME=VALUE", FORECAST_IMPORT, GROUP_OWN, take_job_setting, 0, "where nothing else says: stripe_count=4"},
    {"plan", 0, "FILE", FORECAST_COLLECT, GROUP_OWN, take_text, AT(plan), "run the experiments of this jobs.csv"},
    {"space", 0, "FILE|paper|testbed", FORECAST_COLLECT, GROUP_OWN, take_text, AT(space), "what to draw from (default paper)"},
    {"output", 'o', "FOLDER", FORECAST_COLLECT | FORECAST_IMPORT, GROUP_OWN, take_text, AT(output), "for the two tables (default traces)"},
    {"output", 'o', "FILE", FORECAST_TUNE, GROUP_OWN, take_text, AT(output), "write the hints, for $ROMIO_HINTS"},
    {"output", 'o', "MODEL", TRAIN | FORECAST_TRAIN, GROUP_OWN, take_text, AT(output), "the file to write"},
    {"output", 'o', "FILE", CALIBRATE, GROUP_OWN, take_text, AT(output), "the table to write (default calibration.csv)"},
    {"output", 'o', "PAGE.html", REPORT, GROUP_OWN, take_text, AT(output), "the file to write"},
    {"output", 'o', "PAGE.html", AUDIT | FORECAST_EVALUATE, GROUP_OWN, take_text, AT(output), "write a page as well"},
    {"budget", 0, "TIME", CAMPAIGNS, GROUP_OWN, take_time, AT(budget), "stop after this long, such as 4h"},
    {"max-runs", 0, "N", CAMPAIGNS, GROUP_OWN, take_whole, RUN_LIMIT, "stop after this many"},
    {"max-bytes", 0, "SIZE", CAMPAIGNS, GROUP_OWN, take_size, AT(max_bytes), "move no more than this"},
    {"full", 0, NULL, CALIBRATE, GROUP_OWN, take_switch, AT(full), "every cell in turn, in random order"},
    {"repeats", 0, "N", CALIBRATE, GROUP_OWN, take_whole, CELL_REPEATS, "of a cell, at most (default 10; 3 if full)"},
    {"replay", 0, "FILE", CALIBRATE, GROUP_OWN, take_text, AT(replay), "draw from recorded runs, instead of DIR"},
    {"count", 0, "N", APPLY, GROUP_OWN, take_whole, COUNT, "set this count, instead of asking a model"},
    {"dry-run", 'n', NULL, APPLY | UNDO, GROUP_OWN, take_switch, AT(dry_run), "show the change, and make none"},
    {"force", 0, NULL, APPLY | UNDO, GROUP_OWN, take_switch, AT(force), "go on where it would refuse"},
    {"no-hints", 0, NULL, APPLY, GROUP_OWN, take_switch, AT(no_hints), "write no MPI-IO hints"},
    {"model", 'm', "MODEL", MODELS | APPLY, GROUP_OWN, take_text, AT(model), "else $STRIPECAST_MODEL, else stripecast.conf"},
    {"algorithm", 0, "NAME", TRAIN, GROUP_OWN, take_algorithms, 0, "curve (default), or rf, et, gb or knn"},
    {"algorithm", 0, "LIST", EVALUATE, GROUP_OWN, take_algorithms, 0, "of curve, rf, et, gb, knn (default all)"},
    {"tolerance", 0, "SHARE", RUNS, GROUP_OWN, take_tolerance, 0, "of the peak to give up (default 0.1)"},
    {"tolerance", 0, "SHARE", JOBS | AUDIT, GROUP_OWN, take_tolerance, 0, "of the peak to give up (default as trained)"},
    {"trees", 0, "N", TRAIN | STUDIES, GROUP_OWN, take_whole, TREES, "in a forest, or rounds of gb (default 100)"},
    {"neighbours", 0, "N", TRAIN | STUDIES, GROUP_OWN, take_whole, NEIGHBOURS, "that vote in knn (default 5)"},
    {"folds", 0, "N", TRAIN | STUDIES, GROUP_OWN, take_whole, FOLDS, "of patterns to hold out (default 10)"},
    {"repeats", 0, "N", STUDIES, GROUP_OWN, take_whole, REPEATS, "shuffles (default 5; paper: 10)"},
    {"protocol", 0, "held-out|paper", EVALUATE, GROUP_OWN, take_protocol, 0, "the paper's tests on patterns that it saw"},
    {"study", 0, "all|paper|LIST", EVALUATE, GROUP_OWN, take_parts, 0, "the parts to show (default scorecard)"},
    {"test", 0, "FILE", EVALUATE, GROUP_OWN, take_text, AT(test), "a second table, of runs or of patterns"},
    {"current", 0, "N|SIZE=N,...,N", STUDIES, GROUP_OWN, take_default, 0, "the site's default: 4, or 4M=1,64M=4,16"},
    {"explain", 0, NULL, ADVISE, GROUP_OWN, take_switch, AT(explain), "what moved the answer, and what would alter it"},
    {"counts", 0, "LIST", JOBS | AUDIT | FORECAST_TUNE, GROUP_OWN, take_counts, 0, "to choose from, such as 1,2,4 or 1-16"},
    {"stripe-size", 0, "SIZE", JOBS, GROUP_OWN, take_size, AT(stripe_size), "keep to this one"},
    {"current", 0, "N[:SIZE]", ADVISE | AUDIT, GROUP_OWN, take_current, 0, "the layout now, where no log shows it"},
    {"dir", 0, "DIR", ADVISE | DESCRIBE | FORECAST_TUNE, GROUP_OWN, take_text, AT(directory), "where the job's files go"},
    {"fs-type", 0, "lustre|beegfs7|beegfs8", ADVISE | AUDIT | FORECAST_TUNE, GROUP_OWN, take_fs, 0, "show only its command"},
    {"filesystem", 0, "NAME", MODELS | STUDIES, GROUP_OWN, take_text, AT(filesystem), "the section of stripecast.conf"},
    {"config", 0, "FILE", MODELS | STUDIES, GROUP_OWN, take_text, AT(config), "instead of the usual stripecast.conf"},
    {"no-traces", 0, NULL, JOBS | INSPECT | COMPARE, GROUP_OWN, take_switch, AT(no_traces), "pass over a log's DXT, which can be huge"},
    {"noise", 0, "SHARE", COMPARE, GROUP_OWN, take_noise, 0, "by which runs vary, such as 0.1"},
    {"top", 0, "N", AUDIT, GROUP_OWN, take_whole, TOP, "rows of each ranking for people (default 10)"},
    {"anonymize", 0, NULL, AUDIT, GROUP_OWN, take_switch, AT(anonymize), "show no program, user or path"},
    {"shard", 0, "I/N", AUDIT, GROUP_OWN, take_shard, 0, "take one of N parts of the logs"},
    {"merge", 0, NULL, AUDIT, GROUP_OWN, take_switch, AT(merge), "join the JSON of all N shards"},
    {"targets", 0, "N", CAMPAIGNS, GROUP_OWN, take_whole, TARGETS, "how many there are (default as listed)"},

    {"dry-run", 'n', NULL, CAMPAIGNS, GROUP_LIVE, take_switch, AT(dry_run), "show runs, bytes and time, and run nothing"},
    {"check", 0, NULL, CALIBRATE, GROUP_LIVE, take_switch, AT(check), "say whether a model has gone stale"},
    {"model", 'm', "MODEL", CALIBRATE, GROUP_LIVE, take_text, AT(model), "to check"},
    {"force", 0, NULL, CALIBRATE, GROUP_LIVE, take_switch, AT(force), "check a model that names another place"},
    {"nodes", 0, "N", CAMPAIGNS | DOCTOR, GROUP_LIVE, take_whole, NODES, "at hand (default the Slurm job's, else 1)"},
    {"ppn", 0, "N", CALIBRATE, GROUP_LIVE, take_whole, PPN, "processes per node, at most"},
    {"space", 0, "FILE|paper", CALIBRATE, GROUP_LIVE, take_text, AT(space), "the patterns and counts to choose from"},
    {"counts", 0, "LIST", CALIBRATE, GROUP_LIVE, take_counts, 0, "instead of the space's, such as 1,2,4"},
    {"stripe-size", 0, "SIZE", CALIBRATE, GROUP_LIVE, take_size, AT(stripe_size), "instead of the space's or the directory's"},
    {"min-free", 0, "SIZE", CAMPAIGNS, GROUP_LIVE, take_min_free, 0, "space to leave free (default a twentieth)"},
    {"launcher", 0, "COMMAND", CAMPAIGNS | DOCTOR, GROUP_LIVE, take_text, AT(launcher), "srun, mpiexec, or 'mpirun -np {procs}'"},
    {"probe", 0, "FILE", CAMPAIGNS | DOCTOR, GROUP_LIVE, take_text, AT(probe), "instead of the stripecast-probe beside this"},
    {"deadline", 0, "TIME", CAMPAIGNS, GROUP_LIVE, take_time, AT(deadline), "a run stops moving data then (default 60s)"},
    {"settle", 0, "TIME", CAMPAIGNS, GROUP_LIVE, take_time, AT(settle), "from creating files to timing (default 1s)"},
    {"patience", 0, "TIME", CAMPAIGNS, GROUP_LIVE, take_time, AT(patience), "beyond those, a run has hung (default 2min)"},
    {"direct", 0, NULL, CALIBRATE, GROUP_LIVE, take_switch, AT(direct), "POSIX runs bypass the page cache"},
    {"verify", 0, NULL, CALIBRATE, GROUP_LIVE, take_switch, AT(verify), "read back and check all data"},
    {"placed", 0, NULL, CAMPAIGNS, GROUP_LIVE, take_switch, AT(placed), "put files on targets, unlike apply"},
    {"no-scan", 0, NULL, CALIBRATE, GROUP_LIVE, take_switch, AT(no_scan), "do not time single targets first"},
    {"fs-type", 0, "TYPE", PLACES, GROUP_LIVE, take_driver, 0, "lustre, beegfs7, beegfs8, cephfs, orangefs"},
    {"fs-command", 0, "COMMAND", PLACES, GROUP_LIVE, take_text, AT(fs.command), "the site's own, instead of any type"},
    {"fs-timeout", 0, "TIME", PLACES, GROUP_LIVE, take_time, AT(fs.seconds), "for each call of a tool (default 60s)"},
    {"filesystem", 0, "NAME", PLACES, GROUP_LIVE, take_text, AT(filesystem), "its name, or section of stripecast.conf"},
    {"config", 0, "FILE", PLACES, GROUP_LIVE, take_text, AT(config), "instead of the usual stripecast.conf"},

    {"column", 0, "ROLE=NAME[:UNIT]", TABLES, GROUP_TABLES, take_rule, RULE_COLUMN, "what a column is: reqsize=xfer:KiB"},
    {"value", 0, "ROLE:TEXT=MEANING", TABLES, GROUP_TABLES, take_rule, RULE_VALUE, "what a cell means: spatiality:1=strided"},
    {"set", 0, "ROLE=VALUE", TABLES | IMPORT, GROUP_TABLES, take_rule, RULE_SET, "for a missing column: nodes=4"},
    {"path-pattern", 0, "TEXT", RUNS | IMPORT, GROUP_TABLES, take_text, AT(table.path_pattern), "settings in the path: '*_{ost_number}.txt'"},
    {"feature", 0, "NAME", RUNS | IMPORT, GROUP_TABLES, take_rule, RULE_FEATURE, "learn from a column of your own"},
    {"ignore", 0, "NAME", TABLES, GROUP_TABLES, take_rule, RULE_IGNORE, "leave a column out"},
    {"only", 0, "NAME=TEXT", TABLES, GROUP_TABLES, take_rule, RULE_ONLY, "use only such rows: pool=flash"},
    {"targets", 0, "N", RUNS & ~CALIBRATE, GROUP_TABLES, take_whole, TARGETS, "what a count of -1 stands for"},
    {"decimal", 0, "point|comma", TABLES | TRACES | FORECAST_IMPORT, GROUP_TABLES, take_decimal, 0, "how to read 1.234 and 1,234"},
    {"header", 0, "NAMES", TABLES, GROUP_TABLES, take_text, AT(table.header), "for files without one: nodes,,bandwidth"},
    {"mix", 0, NULL, RUNS, GROUP_TABLES, take_switch, AT(table.mix), "accept several file systems or pools"},

    {"format", 0, "text|json|csv", ALL, GROUP_COMMON, take_format, 0, "of the result (default text)"},
    {"seed", 0, "N", ALL, GROUP_COMMON, take_whole, SEED, "of random choices (default 1)"},
    {"threads", 0, "N", ALL, GROUP_COMMON, take_whole, THREADS, "changes no result (default up to 4)"},
    {"quiet", 'q', NULL, ALL, GROUP_COMMON, take_switch, AT(quiet), "no notices or progress; warnings stay"},
    {"help", 'h', NULL, ALL, GROUP_COMMON, take_switch, AT(help), "show this"},
    {0},
};
/* clang-format on */
