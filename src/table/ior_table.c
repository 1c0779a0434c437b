#include "table/ior_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "data/layout.h"
#include "ior/options.h"
#include "output/buffer.h"
#include "table/dates.h"
#include "table/ior_copies.h"

/* A column below ROLE_COUNT is that role. */
enum {
    COLUMN_CACHED = ROLE_COUNT,
    COLUMN_BLOCK,
    COLUMN_SEGMENTS,
    COLUMN_PLANNED,
    COLUMN_COUNT_FROM,
    COLUMN_COMPLETE,
    COLUMN_DIRECTORY,
    COLUMN_VERSION,
    COLUMN_FILE,
    COLUMN_TEST,
    COLUMN_REPETITION,
    COLUMN_TIME,
    COLUMN_OPTIONS,
    COLUMN_END
};

static const char *const HEADINGS[COLUMN_END - ROLE_COUNT] = {
    "cached",      "blocksize", "segments", "planned",    "count_from", "complete", "directory",
    "ior_version", "file",      "test",     "repetition", "time",       "options"};

static const char COUNT_HINT[] =
    "Give it with --set ost_number=N, or take it from the path with --path-pattern, as in "
    "'*_{ost_number}.txt' or 'stripes-{ost_number}/*'";

static void report_file(const struct notes *notes, const char *name,
                        const struct ior_output *output)
{
    if (output->mixed_tests > 0)
        note(notes, NOTE_WARNING,
             "%s: left out %zu test%s whose rows do not fit the settings; did two jobs write to "
             "this file?",
             name, output->mixed_tests, plural(output->mixed_tests));
    if (output->broken_rows > 0)
        note(notes, NOTE_WARNING, "%s: left out %zu result%s cut, garbled or without settings",
             name, output->broken_rows, output->broken_rows == 1 ? " that is" : "s that are");
    else if (output->has_lost_rows)
        note(notes, NOTE_WARNING,
             "%s: some repetitions have no row that can be read; a time limit ended them, or lines "
             "were wrapped or written into",
             name);
    else if (output->run_count == 0 && output->mixed_tests == 0)
        note(notes, NOTE_WARNING, "%s: found no result; IOR may have stopped before its first",
             name);
    if (output->unfinished_tests > 0 && output->run_count > 0)
        note(notes, NOTE_WARNING, "%s: %zu test%s did not finish; the finished repetitions count",
             name, output->unfinished_tests, plural(output->unfinished_tests));
}

/* What the path pattern and --set give the runs of one test. */
struct ior_presets {
    const char **preset;
    struct pattern pattern; /* without the API, which stays a word */
    double count, stripe_size;
    const char *count_from;
    bool is_unmatched;
};

/* One job may loop over directories, so the pattern may also be of the file that IOR tested. */
static scast_status find_given(struct ior_presets *out, struct ior_table *table, const char *path,
                               const char *test_file, scast_error *err)
{
    const char **preset = out->preset = ARENA_NEW(&table->arena, const char *, ROLE_COUNT);
    struct schema *schema = table->schema;
    bool matched;
    TRY_MEMORY(preset, err);
    TRY(rules_find_presets(preset, &matched, &table->arena, table->rules, path, schema, err));
    if (!matched && *test_file)
        TRY(rules_find_presets(preset, &matched, &table->arena, table->rules, test_file, schema,
                               err));
    out->is_unmatched |= !matched;
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        if (preset[role] && !text_is_printable(preset[role]))
            return FAIL(err, SCAST_EINPUT, "'%s' is no plain text", shown(preset[role]).text);
        table->is_preset[role] |= preset[role] != NULL;
    }
    out->pattern = pattern_unknown();
    for (size_t f = 0; f < STANDARD_FEATURES; f++)
        if (preset[f] && f != FEATURE_API)
            TRY(pattern_set(&out->pattern, schema, schema->features[f].name, preset[f], err));
    const char *count = preset[ROLE_TARGETS];
    const struct rule *set = rules_find(table->rules, RULE_SET, ROLE_TARGETS);
    out->count_from = set && count == set->value.text ? "set" : "path";
    out->count = NAN;
    if (count && !whole_parse(&out->count, count, -1, MAX_COUNT))
        return FAIL(err, SCAST_EINVAL, "'%s' is not a count", shown(count).text);
    uint64_t size = 0;
    if (preset[ROLE_STRIPE_SIZE])
        TRY(size_parse(&size, preset[ROLE_STRIPE_SIZE], err));
    out->stripe_size = size > 0 ? (double)size : NAN;
    return SCAST_OK;
}

/* Values from the path or --set are used only where IOR printed none. */
static void fill_gaps(struct ior_run *run, const struct ior_presets *given)
{
    for (size_t f = 0; f < STANDARD_FEATURES; f++)
        if (!is_known(run->pattern.value[f]))
            run->pattern.value[f] = given->pattern.value[f];
    if (!run->has_settings && is_known(given->pattern.value[FEATURE_SPATIALITY]))
        run->pattern.value[FEATURE_SPATIALITY] = given->pattern.value[FEATURE_SPATIALITY];
    if (!is_known(run->stripe_size))
        run->stripe_size = given->stripe_size;
    if (!is_known(run->count) && is_known(given->count)) {
        run->count = given->count;
        run->count_from = given->count_from;
    }
}

/* IOR names no zone, so none is written. */
static const char *time_of_test(struct arena *arena, const struct ior_run *run)
{
    double time = date_parse(run->began, &(struct date_order){0});
    return is_known(time) ? arena_text(arena, phrase_of("%.19s", time_shown(time).text).text) : "";
}

static const char *with_output_name(struct arena *arena, const char *options, const char *path)
{
    struct ior_options own = {""};
    const char *name = file_base_name(path);
    if (strcmp(path, "-") != 0)
        ior_options_add_file(&own, "output", name);
    return arena_format(arena, "%s%s", options, own.words + (!*options && *own.words));
}

static scast_status add_runs(struct ior_table *table, const struct source *source,
                             const struct ior_output *output, scast_error *err)
{
    const char *file = arena_text(&table->arena, source->name.text);
    if (output->run_count > MAX_IMPORTED_RUNS - table->count)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d IOR results", MAX_IMPORTED_RUNS);
    if (!file || !array_reserve(&table->entries, &table->capacity, table->count + output->run_count,
                                sizeof *table->entries))
        return FAIL_MEMORY(err);
    report_file(table->notes, file, output);
    struct ior_presets given = {.is_unmatched = false};
    bool was_overruled = false;
    for (size_t i = 0; i < output->run_count; i++) {
        const struct ior_run *run = &output->runs[i];
        if (i == 0 || strcmp(run->test_file, run[-1].test_file) != 0)
            TRY(find_given(&given, table, source->path, run->test_file, err));
        if (!was_overruled && given.count > 0 && islessgreater(run->count, given.count)) {
            note(table->notes, NOTE_WARNING,
                 "%s: IOR shows a count of %.0f, which is used, not %.0f", file, run->count,
                 given.count);
            was_overruled = true;
        }
        struct ior_entry *entry = &table->entries[table->count];
        bool is_same_test = i > 0 && run->test == run[-1].test;
        const char *time = is_same_test ? entry[-1].time : time_of_test(&table->arena, run);
        const char *options = with_output_name(&table->arena, run->options, source->path);
        TRY_MEMORY(time && options, err);
        *entry = (struct ior_entry){
            *run, file,  time, given.preset, options, output->runs[output->run_count - 1].test + 1,
            NULL, false, false};
        fill_gaps(&entry->run, &given);
        table->count++;
    }
    if (given.is_unmatched)
        note(table->notes, NOTE_WARNING,
             "%s: --path-pattern matches neither it nor the file that IOR tested", file);
    return SCAST_OK;
}

scast_status ior_table_add(void *context, struct source *source, scast_error *err)
{
    struct ior_table *table = context;
    table->file_count++;
    struct ior_output output;
    scast_status status = ior_read(&output, &table->arena, source->content.bytes, err);
    if (status == SCAST_OK)
        status = add_runs(table, source, &output, err);
    free(output.runs);
    return status;
}

static size_t count_role(const struct ior_table *table)
{
    return table->is_preset[ROLE_IO_NODES] ? ROLE_IO_NODES : ROLE_TARGETS;
}

static bool is_empty(struct ior_cell cell)
{
    return cell.text ? !*cell.text : !is_known(cell.number);
}

bool ior_table_has_count(const struct ior_table *table, size_t row)
{
    return !is_empty(ior_table_cell(table, row, count_role(table)));
}

static size_t count_filled(const struct ior_table *table, size_t column)
{
    size_t filled = 0;
    for (size_t row = 0; row < table->count; row++)
        filled += !is_empty(ior_table_cell(table, row, column));
    return filled;
}

scast_status ior_table_finish(struct ior_table *table, scast_error *err)
{
    if (table->count == 0)
        return FAIL(err, SCAST_EINPUT,
                    table->file_count ? "the IOR output has no result" : "there is no result");
    TRY(ior_table_find_copies(table, err));
    size_t results = 0;
    size_t uncounted = 0;
    size_t first = 0;
    for (size_t row = 0; row < table->count; row++) {
        bool is_copy = table->entries[row].original != NULL;
        results += !is_copy;
        if (!is_copy && !ior_table_has_count(table, row) && uncounted++ == 0)
            first = row;
    }
    if (uncounted > 0)
        note(table->notes, NOTE_WARNING,
             "%zu of %zu %sresults (first in %s) do not show their stripe count, and cannot be "
             "learned from. %s",
             uncounted, results, table->entries[first].is_of_table ? "" : "IOR ",
             table->entries[first].file, COUNT_HINT);
    return SCAST_OK;
}

size_t ior_table_columns(size_t out[MAX_IOR_COLUMNS], const struct ior_table *table)
{
    size_t count = 0;
    for (size_t column = 0; column < COLUMN_END; column++) {
        bool is_usual = column < STANDARD_FEATURES || column >= ROLE_COUNT ||
                        column == ROLE_STRIPE_SIZE || column == ROLE_BANDWIDTH;
        if (column == count_role(table) || is_usual ||
            (column <= ROLE_MECHANISM && table->is_preset[column]))
            out[count++] = column;
    }
    return count;
}

const char *ior_table_heading(const struct ior_table *table, size_t column)
{
    return column < ROLE_COUNT ? role_name(column, table->schema) : HEADINGS[column - ROLE_COUNT];
}

static struct ior_cell feature_cell(const struct schema *schema, const struct ior_entry *entry,
                                    size_t feature)
{
    double value = entry->run.pattern.value[feature];
    if (feature == FEATURE_API)
        return (struct ior_cell){*entry->run.api ? entry->run.api : entry->preset[feature], NAN};
    bool is_word = schema->features[feature].kind == KIND_CATEGORY && is_known(value) &&
                   feature != FEATURE_COLLECTIVE;
    return (struct ior_cell){is_word ? schema->features[feature].levels[(size_t)value] : NULL,
                             value};
}

struct ior_cell ior_table_cell(const struct ior_table *table, size_t row, size_t column)
{
    const struct ior_entry *entry = &table->entries[row];
    entry = entry->original ? entry->original : entry;
    const struct ior_run *run = &entry->run;
    /* clang-format off */
    switch (column) {
    case ROLE_STRIPE_SIZE:  return (struct ior_cell){.number = run->stripe_size};
    case ROLE_TARGETS:      return (struct ior_cell){.number = run->count};
    case ROLE_BANDWIDTH:    return (struct ior_cell){.number = run->mib_s};
    case COLUMN_CACHED:     return (struct ior_cell){.number = entry->is_marked_cached || ior_run_is_cached(run)};
    case COLUMN_BLOCK:      return (struct ior_cell){.number = run->block_size};
    case COLUMN_SEGMENTS:   return (struct ior_cell){.number = run->segments};
    case COLUMN_PLANNED:    return (struct ior_cell){.number = run->planned};
    case COLUMN_COUNT_FROM: return (struct ior_cell){.text = run->count_from};
    case COLUMN_COMPLETE:   return (struct ior_cell){.number = run->complete};
    case COLUMN_DIRECTORY:  return (struct ior_cell){.text = run->directory};
    case COLUMN_VERSION:    return (struct ior_cell){.text = run->version};
    case COLUMN_FILE:       return (struct ior_cell){.text = entry->file};
    case COLUMN_TEST:       return (struct ior_cell){.number = (double)run->test};
    case COLUMN_REPETITION: return (struct ior_cell){.number = run->repetition};
    case COLUMN_TIME:       return (struct ior_cell){entry->time, NAN};
    case COLUMN_OPTIONS:    return (struct ior_cell){entry->options, NAN};
    default:                break;
    }
    /* clang-format on */
    return column < STANDARD_FEATURES ? feature_cell(table->schema, entry, column)
                                      : (struct ior_cell){entry->preset[column], NAN};
}

scast_status ior_table_text(char **out, struct ior_table *table, scast_error *err)
{
    if (table->count > 0 && count_filled(table, count_role(table)) == 0)
        return FAIL(err, SCAST_EINPUT, "the IOR output shows no stripe count. %s", COUNT_HINT);
    TRY(ior_table_finish(table, err));
    size_t columns[MAX_IOR_COLUMNS];
    size_t width = 0;
    for (size_t i = 0, all = ior_table_columns(columns, table); i < all; i++)
        if (count_filled(table, columns[i]) > 0)
            columns[width++] = columns[i];
    struct buffer b = {0};
    for (size_t i = 0; i < width; i++) {
        const char *unit = columns[i] == ROLE_BANDWIDTH ? " (MiB/s)" : " (B)";
        bool has_unit = role_is_size(columns[i]) || columns[i] == ROLE_BANDWIDTH;
        buffer_add(&b, "%s%s%c", ior_table_heading(table, columns[i]), has_unit ? unit : "",
                   i + 1 == width ? '\n' : '\t');
    }
    for (size_t row = 0; row < table->count; row++) {
        if (!ior_table_has_count(table, row))
            continue;
        for (size_t i = 0; i < width; i++) {
            struct ior_cell cell = ior_table_cell(table, row, columns[i]);
            if (!is_empty(cell))
                buffer_add(&b, "%s", cell.text ? cell.text : phrase_of("%.15g", cell.number).text);
            buffer_add_bytes(&b, i + 1 == width ? "\n" : "\t", 1);
        }
    }
    /* Quotes become apostrophes, since one at the start of a cell would open a quotation. */
    for (char *quote = b.text; quote && (quote = strchr(quote, '"'));)
        *quote = '\'';
    *out = b.text;
    return arena_own(&table->arena, b.text) && !b.failed ? SCAST_OK : FAIL_MEMORY(err);
}

void ior_table_free(struct ior_table *table)
{
    free(table->entries);
    arena_free(&table->arena);
}
