#include "table/table.h"

#include <string.h>

#include "table/cell_values.h"
#include "table/column_roles.h"
#include "table/column_types.h"
#include "table/early_campaign.h"
#include "table/ior_table.h"
#include "table/run_record.h"
#include "table/totals.h"

enum { ROWS_WATCHED = 100000 };

static const char BOOKKEEPING[] =
    "rep reps repeat repetition replicate iter iteration run runid runno trial sample round seed "
    "index idx id n no unnamed0 x job jobid slurmjobid host hostname user day month year "
    "note notes comment comments status file test planned countfrom complete iorversion";

/* What the files read so far have established. */
struct run_loader {
    struct measurements *runs;
    struct table_reader blank; /* what each file's reading starts from */
    struct screening screening;
    struct ior_table ior;
    size_t ior_entry, ior_rows; /* the entry of the last row of its text that was read */
    struct totals totals;       /* of the current table */
    bool is_early_campaign;
    struct phrase why_empty; /* why the last file gave no run; "" if it did */
    bool kind_is_known[MAX_FEATURES];
    bool origin_is_known[ORIGIN_PARTS];
    size_t runs_without_origin[ORIGIN_PARTS];
    size_t runs_without[MAX_FEATURES];
    size_t runs_without_stripe_size;
};

/* NULL if neither the table nor a flag gives it. */
static const char *origin_text(const struct table_reader *r, enum origin_part part)
{
    size_t role = ROLE_FILESYSTEM + part;
    const char *text = r->of_role[role] ? cell_text(r, r->of_role[role]) : NULL;
    return r->preset[role] && (!text || !*text) ? r->preset[role] : text;
}

static scast_status check_origin(struct run_loader *g, const struct table_reader *r,
                                 enum origin_part part, scast_error *err)
{
    const char *text = origin_text(r, part);
    if (!text) {
        g->runs_without_origin[part]++;
        return SCAST_OK;
    }
    char *known = g->runs->platform.origin[part];
    if (g->origin_is_known[part] && text_same_but_for_case(known, text))
        return SCAST_OK;
    struct phrase name = shown(cell_is_missing(text) ? "" : text);
    if (!g->origin_is_known[part] && !text_copy(known, NAME_SIZE, name.text))
        return FAIL(err, SCAST_ELIMIT, "line %zu: the %s's name is past the limit of %d bytes",
                    r->sheet.row->line, origin_name(part), NAME_SIZE - 1);
    g->origin_is_known[part] = true;
    if (text_same_but_for_case(known, name.text))
        return SCAST_OK;
    if (!r->options->mix)
        return FAIL(err, SCAST_EINPUT,
                    "line %zu has %s '%s', but earlier runs have '%s', and a model describes only "
                    "one. Choose with --only %s, or pool them with --mix",
                    r->sheet.row->line, origin_name(part), name.text, known,
                    shown_as_argument(phrase_of("%s=%s", origin_name(part), known).text).text);
    text_copy(known, NAME_SIZE, "mixed");
    return SCAST_OK;
}

/* The first run decides what is counted and what results mean, and all others must agree. */
static scast_status check_platform(struct run_loader *g, const struct table_reader *r,
                                   bool runtime_only, scast_error *err)
{
    struct platform *platform = &g->runs->platform;
    enum resource resource = r->count_role == ROLE_IO_NODES ? RESOURCE_IO_NODES : RESOURCE_TARGETS;
    if (g->runs->run_count == 0) {
        platform->resource = resource;
        platform->runtime_only = runtime_only;
    }
    if (resource != platform->resource)
        return FAIL(err, SCAST_EINPUT,
                    "it counts %s, but an earlier file counts %s; train on each "
                    "by itself",
                    resource_word(resource, 2), resource_word(platform->resource, 2));
    if (runtime_only != platform->runtime_only)
        return FAIL(err, SCAST_EINPUT,
                    "line %zu: some runs have a bandwidth, and others a runtime with no totaldata "
                    "to make one of; give it with --set totaldata=SIZE",
                    r->sheet.row->line);
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        TRY(check_origin(g, r, (enum origin_part)part, err));
    return SCAST_OK;
}

/* Picks the unused columns that look like settings. If one differs among runs that are taken for
 * repeats, their median mixes different things. */
static void choose_watched(struct table_reader *r)
{
    r->groups.key_size = 2 * sizeof(uint64_t);
    for (struct column *c = r->columns; c < r->columns + r->sheet.width; c++) {
        struct phrase name = folded(c->title);
        c->pairs.key_size = 2 * sizeof(uint32_t);
        if (c->role == NO_ROLE && !c->dismissed && !role_is_result(c->heading.role) &&
            name.text[0] && !word_in(name.text, BOOKKEEPING) && !c->stats.many &&
            c->stats.texts.count > 1 && r->watched_count < MAX_WATCHED)
            r->watched[r->watched_count++] = c;
    }
}

static scast_status watch_run(struct table_reader *r, const struct run *run, scast_error *err)
{
    if (r->watched_count == 0 || r->rows > ROWS_WATCHED)
        return SCAST_OK;
    uint64_t group[2] = {(uint64_t)run->pattern << 32 | run->striping.count,
                         run->striping.stripe_size};
    uint32_t pair[2];
    TRY_MEMORY(keyset_add(&r->groups, group, &pair[0]), err);
    for (size_t s = 0; s < r->watched_count; s++) {
        struct column *column = r->watched[s];
        uint32_t number;
        pair[1] = column_text_index(&column->stats, cell_text(r, column));
        TRY_MEMORY(keyset_add(&column->pairs, pair, &number), err);
    }
    return SCAST_OK;
}

static void report_unused(const struct table_reader *r)
{
    char names[512] = "";
    size_t count = 0;
    for (const struct column *c = r->columns; c < r->columns + r->sheet.width; c++) {
        if (c->role != NO_ROLE || c->dismissed || !*c->title)
            continue;
        struct phrase name = shown(c->title);
        /* A setting's values come up again and again; a measurement's do not. */
        if (c->stats.texts.count <= r->rows / 2 && c->pairs.count > r->groups.count) {
            struct phrase word = shown_as_argument(name.text);
            note(r->notes, NOTE_WARNING,
                 "%s: column '%s' is ignored, but it looks like a setting, and differs among runs "
                 "that are taken for repeats. Learn from it with --feature %s, choose one value "
                 "with --only %s=VALUE, or confirm with --ignore %s",
                 r->name.text, name.text, word.text, word.text, word.text);
        } else {
            text_list(names, sizeof names, name.text);
            count++;
        }
    }
    if (count > 0 && r->path)
        note(r->notes, NOTE_NOTICE, "%s: ignored column%s: %s", r->name.text, plural(count), names);
}

/* A failed run's other cells may be garbage too. It is then counted, but not recorded. */
static scast_status take_failure(struct run_loader *g, struct table_reader *r, scast_error *err)
{
    struct pattern pattern;
    double count;
    g->runs->failed_runs++;
    if (table_read_pattern(&pattern, r, NULL) != SCAST_OK ||
        table_read_value(&count, r, r->count_role, NULL) != SCAST_OK || !is_known(count))
        return SCAST_OK;
    totals_add_row(&g->totals, (struct row_numbers){.count = count, .result = NAN});
    (void)run_record_read(&pattern, NAN, r); /* for the size that was planned */
    return measurements_add_failure(g->runs, &pattern, (uint32_t)count, err);
}

/* The run behind the current row of the table that was made of IOR output. */
static const struct ior_entry *current_ior_entry(struct run_loader *g, const struct table_reader *r)
{
    while (g->ior_rows < r->sheet.rows_read)
        g->ior_rows += ior_table_has_count(&g->ior, g->ior_entry++);
    return &g->ior.entries[g->ior_entry - 1];
}

/* A file, or a table below another in one, starts its own sums and its own part. */
static scast_status follow_parts(struct run_loader *g, struct table_reader *r, scast_error *err)
{
    const char *file = r->path ? r->name.text : current_ior_entry(g, r)->file;
    if (file == r->part_file && r->sheet.headers_passed == r->part_header)
        return SCAST_OK;
    r->part_file = file;
    r->part_header = r->sheet.headers_passed;
    g->totals = (struct totals){0};
    g->is_early_campaign = r->path && is_early_campaign(&r->sheet);
    return screening_begin_part(&g->screening, file, err);
}

static bool is_total(struct run_loader *g, const struct table_reader *r, struct row_numbers row)
{
    if (!r->path || !r->of_role[r->count_role])
        return false;
    if (totals_take(&g->totals, row, &g->runs->patterns))
        return true;
    if (is_known(row.count))
        totals_add_row(&g->totals, row);
    return false;
}

static scast_status skip_total(struct table_reader *r)
{
    r->rows--;
    if (r->remark_rows++ == 0)
        r->first_remark_line = r->sheet.row->line;
    return SCAST_OK;
}

/* Adds the current row, unless its result turns out to be zero. */
static scast_status take_run(void *context, struct table_reader *r, scast_error *err)
{
    struct run_loader *g = context;
    struct pattern pattern;
    double result;
    double count;
    double stripe_size;
    TRY(follow_parts(g, r, err));
    if (r->row_has_failed)
        return take_failure(g, r, err);
    if (r->sheet.row->line == r->leading_total_line)
        return skip_total(r);
    TRY(table_read_value(&result, r, r->result_role, err));
    if (!(result > 0)) {
        if (r->failed_rows++ == 0)
            r->first_failed_line = r->sheet.row->line;
        return take_failure(g, r, err);
    }
    TRY(table_read_value(&count, r, r->count_role, err));
    scast_status status = table_read_pattern(&pattern, r, err);
    if (is_total(g, r, (struct row_numbers){status == SCAST_OK ? &pattern : NULL, count, result}))
        return skip_total(r);
    TRY(status);
    TRY(table_read_value(&stripe_size, r, ROLE_STRIPE_SIZE, err));
    if (!is_known(count))
        return FAIL(err, SCAST_EINPUT,
                    "line %zu has a result but no count; fill it in, remove the line, or give "
                    "such lines one with --set %s=N",
                    r->sheet.row->line, role_name(r->count_role, r->schema));

    double bytes = pattern.value[FEATURE_TOTALDATA];
    bool timed = r->result_role == ROLE_RUNTIME;
    TRY(check_platform(g, r, timed && !is_known(bytes), err));
    if (timed)
        result = (is_known(bytes) ? bytes / MIB : 1) / result;
    for (size_t f = 0; f < r->schema->count; f++)
        g->runs_without[f] += !is_known(pattern.value[f]);
    g->runs_without_stripe_size += !is_known(stripe_size);
    struct run_record record = run_record_read(&pattern, result, r);
    if (!r->path)
        record.line = (uint32_t)current_ior_entry(g, r)->run.line;
    record.is_count_given |= !r->path;
    struct striping striping = {(uint32_t)count, is_known(stripe_size) ? (uint64_t)stripe_size : 0};
    TRY(measurements_add(g->runs, &pattern, striping, result, err));
    TRY(screening_add(&g->screening, record, err));
    return watch_run(r, &g->runs->runs[g->runs->run_count - 1], err);
}

/* Whether the file's name, or the title above its header, has the word "read". */
static bool mentions_reads(const struct table_reader *r, const char *text)
{
    bool found = text_has_word(file_base_name(r->name.text), "read reads");
    for (struct csv_cursor c = {text, 1}; c.line < r->sheet.header_line; csv_skip_line(&c))
        found |=
            text_has_word(phrase_of("%.*s", (int)strcspn(c.at, "\n"), c.at).text, "read reads");
    return found;
}

/* Tells the user what was assumed, renamed or left out in one file. */
static void report_file(const struct table_reader *r, const char *text)
{
    if (r->operation_is_assumed && mentions_reads(r, text))
        note(r->notes, NOTE_WARNING,
             "%s: its name or title speaks of reads, but with no operation column its runs count "
             "as writes; say which with --set operation=read or write",
             r->name.text);
    char renamed[512] = "";
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        const struct column *column = r->of_role[role];
        if (column && column->heading.certainty < OWN_NAME)
            text_list(renamed, sizeof renamed,
                      phrase_of("'%s' as %s", column->name.text, role_name(role, r->schema)).text);
    }
    if (*renamed)
        note(r->notes, NOTE_NOTICE, "%s: read %s", r->name.text, renamed);
    report_unused(r);
    if (r->failed_rows > 0)
        note(
            r->notes, NOTE_WARNING,
            "%s: left out %zu failed run%s, with an empty, NA or zero result%s (first on line %zu)",
            r->name.text, r->failed_rows, plural(r->failed_rows),
            r->status ? " or a failed status" : "", r->first_failed_line);
    if (date_order_is_open(&r->date_order))
        note(r->notes, NOTE_WARNING,
             "%s: its dates do not show whether the day or the month comes first, so runs from "
             "before an upgrade cannot be told from later ones; write them as 2026-03-01",
             r->name.text);
    if (r->remark_rows > 0)
        note(r->notes, NOTE_WARNING,
             "%s: left out %zu line%s of plain text or totals (first on line %zu)", r->name.text,
             r->remark_rows, plural(r->remark_rows), r->first_remark_line);
    if (r->filtered_rows > 0)
        note(r->notes, NOTE_NOTICE, "%s: --only left out %zu row%s", r->name.text, r->filtered_rows,
             plural(r->filtered_rows));
}

typedef scast_status row_taker(void *context, struct table_reader *r, scast_error *err);

struct pattern_loader {
    struct pattern_list *list;
    const struct platform *platform;
};

static void read_name_and_results(struct pattern_list *list, struct table_reader *r)
{
    for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++) {
        list->has_results |= role_is_result(column->heading.role);
        if (column->role == NO_ROLE && text_same_but_for_case(column->title, "application")) {
            column->dismissed = true;
            text_append(list->rows[list->count].name, NAME_SIZE, "%s",
                        shown(cell_text(r, column)).text);
        }
    }
}

static scast_status take_pattern(void *context, struct table_reader *r, scast_error *err)
{
    struct pattern_list *list = ((struct pattern_loader *)context)->list;
    size_t line = r->sheet.row->line;
    for (size_t part = 0; part < ORIGIN_PARTS; part++) {
        const char *recorded = ((struct pattern_loader *)context)->platform->origin[part];
        const char *text = origin_text(r, (enum origin_part)part);
        if (text && *recorded && !cell_is_missing(text) && strcmp(recorded, "mixed") != 0 &&
            !text_same_but_for_case(recorded, shown(text).text))
            return FAIL(err, SCAST_EINPUT, "line %zu has %s '%s', but the model is of '%s'", line,
                        origin_name((enum origin_part)part), shown(text).text, recorded);
    }
    if (r->sheet.row->rows_passed > 0)
        note(r->notes, NOTE_WARNING,
             "%s: %zu empty or commented row%s before line %zu got no answer; match answers to "
             "rows by 'line'",
             r->name.text, r->sheet.row->rows_passed, plural(r->sheet.row->rows_passed), line);
    TRY_MEMORY(array_reserve(&list->rows, &list->capacity, list->count + 1, sizeof *list->rows),
               err);
    list->rows[list->count] = (struct pattern_row){.line = line};
    read_name_and_results(list, r);
    return table_read_pattern(&list->rows[list->count++].pattern, r, err);
}

/* A cell that makes no sense counts as empty here. It is reported when the runs are read. */
static struct row_numbers read_numbers(struct pattern *pattern, struct table_reader *r)
{
    struct row_numbers row = {.pattern = table_read_pattern(pattern, r, NULL) == SCAST_OK ? pattern
                                                                                          : NULL};
    if (table_read_value(&row.count, r, r->count_role, NULL) != SCAST_OK)
        row.count = NAN;
    if (r->row_has_failed || table_read_value(&row.result, r, r->result_role, NULL) != SCAST_OK)
        row.result = NAN;
    return row;
}

/* The line of the first row if it sums up the others, as after sorting by a column; else 0. */
static size_t find_leading_total(struct table_reader *r)
{
    struct pattern of_first;
    struct pattern pattern;
    struct totals below = {.last = pattern_unknown()};
    sheet_rewind(&r->sheet);
    if (!r->has_results || !r->path || !r->of_role[r->count_role] ||
        table_reader_next(r, NULL) != SCAST_OK || r->sheet.row->used == 0)
        return 0;
    size_t line = r->sheet.row->line;
    size_t headers = r->sheet.headers_passed;
    struct row_numbers first = read_numbers(&of_first, r);
    while (totals_may_lead(&below, first) && table_reader_next(r, NULL) == SCAST_OK &&
           r->sheet.row->used > 0 && r->sheet.headers_passed == headers) {
        struct row_numbers row = read_numbers(&pattern, r);
        if (is_known(row.count))
            totals_add_row(&below, row);
    }
    return totals_may_lead(&below, first) && totals_lead(&below, first) ? line : 0;
}

/* Surveys the columns in a first pass, and gives the rows to `take` in a second. */
static scast_status read_rows(struct table_reader *r, const char *text, row_taker *take,
                              void *context, scast_error *err)
{
    TRY(sheet_open(&r->sheet, &r->arena, text, r->options, r->rules, r->schema, err));
    r->columns = ARENA_NEW(&r->arena, struct column, r->sheet.width);
    TRY_MEMORY(r->columns, err);
    bool matched;
    TRY(rules_find_presets(r->preset, &matched, &r->arena, r->rules, r->path, r->schema, err));
    if (!matched && r->path)
        note(r->notes, NOTE_WARNING, "%s: --path-pattern does not match it", r->name.text);
    columns_assign_roles(r);
    scast_status status = columns_survey(r, err);
    if (status == SCAST_OK)
        columns_decide_types(r);
    /* Problems come first, as a wrong column can be why a row made no sense. */
    if (r->problem_count == 1)
        return FAIL(err, SCAST_EINPUT, "%s", r->problems + strlen("\n  - "));
    if (r->problem_count > 1)
        return FAIL(err, SCAST_EINPUT, "%zu things need settling:%s", r->problem_count,
                    r->problems);
    TRY(status);
    choose_watched(r);
    r->leading_total_line = find_leading_total(r);
    sheet_rewind(&r->sheet);
    while ((status = table_reader_next(r, err)) == SCAST_OK && r->sheet.row->used > 0)
        TRY(take(context, r, err));
    if (status == SCAST_OK)
        report_file(r, text);
    return status;
}

static scast_status read_table(struct table_reader *r, const char *text, row_taker *take,
                               void *context, scast_error *err)
{
    struct table_reader again = *r;
    again.wants_reads = true;
    scast_status status = read_rows(r, text, take, context, err);
    table_reader_free(r);
    if (status == SCAST_OK && r->has_both_operations)
        status = read_rows(&again, text, take, context, err);
    table_reader_free(&again);
    return status;
}

/* A file without runs is a warning if others have some, and else the failure. */
static scast_status load_table(struct run_loader *g, struct table_reader *r, const char *text,
                               scast_error *err)
{
    if (g->why_empty.text[0])
        note(r->notes, NOTE_WARNING, "%s", g->why_empty.text);
    size_t before = g->runs->run_count;
    TRY(read_table(r, text, take_run, g, err));
    if (g->is_early_campaign && g->runs->run_count > before)
        TRY(early_campaign_find_moved(&g->screening, before, r->path, err));
    const char *cause = r->failed_rows     ? "every run in it failed"
                        : r->filtered_rows ? "--only leaves none of its rows"
                                           : "there is a header, but no rows below it";
    g->why_empty = g->runs->run_count > before ? (struct phrase){""}
                                               : phrase_of("%.200s: %s", r->name.text, cause);
    return SCAST_OK;
}

static scast_status load_source(void *context, struct source *source, scast_error *err)
{
    struct run_loader *g = context;
    if (source->is_ior)
        return ior_table_add(&g->ior, source, err);
    struct table_reader r = g->blank;
    r.name = source->name;
    r.path = source->path;
    return load_table(g, &r, source->content.bytes, err);
}

/* IOR's results go through the reader of tables too, so that the same flags work on them. */
static scast_status load_ior(struct run_loader *g, scast_error *err)
{
    struct table_options options = *g->blank.options;
    options.header = NULL;
    options.decimal = MARK_POINT;
    struct table_reader r = g->blank;
    r.name = phrase_of("the IOR results");
    r.options = &options;
    char *text;
    TRY(ior_table_text(&text, &g->ior, err));
    g->runs->directory = arena_text(&g->runs->names, g->ior.entries->run.directory);
    TRY_MEMORY(g->runs->directory, err);
    scast_status status = load_table(g, &r, text, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s, in the lines of 'stripecast import': ", r.name.text);
    return status;
}

static scast_status check_all_runs(const struct run_loader *g, const struct notes *notes,
                                   scast_error *err)
{
    const struct measurements *runs = g->runs;
    size_t total = runs->run_count;
    if (total == 0)
        return FAIL(err, SCAST_EINPUT, "%s", g->why_empty.text);
    if (g->why_empty.text[0])
        note(notes, NOTE_WARNING, "%s", g->why_empty.text);
    if (g->runs_without_stripe_size > 0 && g->runs_without_stripe_size < total)
        return FAIL(err, SCAST_EINPUT,
                    "%zu of %zu runs have no stripe size; give theirs with --set stripe_size=SIZE, "
                    "or use --ignore stripe_size",
                    g->runs_without_stripe_size, total);
    for (size_t f = 0; f < runs->platform.schema.count; f++) {
        const char *name = runs->platform.schema.features[f].name;
        if (g->runs_without[f] > 0 && g->runs_without[f] < total)
            note(notes, NOTE_WARNING,
                 "%zu of %zu runs have no %s, and count as patterns of their own; give it with "
                 "--set %s=VALUE, or fill down the cells if a spreadsheet had them merged",
                 g->runs_without[f], total, name, shown_as_argument(name).text);
    }
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        if (g->runs_without_origin[part] > 0 && runs->platform.origin[part][0])
            note(notes, NOTE_WARNING, "%zu runs name no %s, and are taken to be of '%s'",
                 g->runs_without_origin[part], origin_name((enum origin_part)part),
                 runs->platform.origin[part]);
    for (size_t i = 0; i < total; i++)
        if (runs->runs[i].striping.stripe_size % (64 << 10) != 0) {
            note(notes, NOTE_WARNING,
                 "a stripe size of %llu bytes is no multiple of 64 KiB. kB and MB are decimal; "
                 "write KiB and MiB, or K and M, for the binary units",
                 (unsigned long long)runs->runs[i].striping.stripe_size);
            break;
        }
    if (runs->platform.runtime_only)
        note(notes, NOTE_NOTICE, "runtimes without totaldata give seconds, not bandwidths");
    return SCAST_OK;
}

scast_status table_load_runs(struct measurements *out, const char *const *paths, size_t path_count,
                             const struct table_options *options, const struct notes *notes,
                             scast_error *err)
{
    measurements_init(out);
    struct run_loader g = {.runs = out,
                           .screening = {.runs = out, .kept = options->kept, .notes = notes}};
    struct arena arena = {0};
    struct rules rules;
    g.blank = (struct table_reader){.options = options,
                                    .rules = &rules,
                                    .notes = notes,
                                    .schema = &out->platform.schema,
                                    .has_results = true,
                                    .kind_is_known = g.kind_is_known};
    g.ior = (struct ior_table){.rules = &rules, .schema = &out->platform.schema, .notes = notes};
    scast_status status = rules_parse(&rules, &arena, options, &out->platform.schema, err);
    if (status == SCAST_OK)
        status = sources_read(paths, path_count, options->encoding, load_source, &g, notes, err);
    if (status == SCAST_OK && g.ior.file_count > 0)
        status = load_ior(&g, err);
    ior_table_free(&g.ior);
    arena_free(&arena);
    if (status == SCAST_OK)
        status = check_all_runs(&g, notes, err);
    if (status == SCAST_OK)
        status = screening_finish(&g.screening, err);
    screening_free(&g.screening);
    return status;
}

scast_status table_load_patterns(struct pattern_list *out, const char *path,
                                 struct platform *platform, const struct table_options *options,
                                 const struct notes *notes, scast_error *err)
{
    *out = (struct pattern_list){0};
    struct schema *schema = &platform->schema;
    struct arena arena = {0};
    struct rules rules;
    struct table_reader r = {.options = options, .rules = &rules, .notes = notes, .schema = schema};
    scast_status status = rules_parse(&rules, &arena, options, schema, err);
    if (status == SCAST_OK) {
        struct source source;
        status = source_load(&source, path, options->encoding, err);
        r.name = source.name;
        r.path = path;
        if (status == SCAST_OK)
            status = read_table(&r, source.content.bytes, take_pattern,
                                &(struct pattern_loader){out, platform}, err);
        status = source_finish(&source, status, err);
    }
    arena_free(&arena);
    if (status == SCAST_OK && out->count == 0)
        return FAIL(err, SCAST_EINPUT, "%s: there is a header, but no patterns below it",
                    r.name.text);
    return status;
}
