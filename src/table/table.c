#include "table/table.h"

#include <string.h>

#include "base/walk.h"
#include "ior/scan.h"
#include "table/cell_values.h"
#include "table/early_campaign.h"
#include "table/ior_table.h"
#include "table/run_record.h"
#include "table/table_rows.h"
#include "table/tool_table.h"
#include "table/totals.h"

/* What the files read so far have established. */
struct run_loader {
    struct measurements *runs;
    struct table_reader blank; /* what each file's reading starts from */
    struct screening screening;
    struct ior_table ior;
    size_t ior_entry, ior_rows; /* the entry of the last row of its text that was read */
    struct seen_runs seen;
    struct totals totals; /* of the current table */
    bool is_early_campaign;
    struct phrase why_empty; /* why the last file gave no run; "" if it did */
    bool kind_is_known[MAX_FEATURES];
    bool origin_is_known[ORIGIN_PARTS];
    size_t runs_without_origin[ORIGIN_PARTS];
    size_t runs_without[MAX_FEATURES];
    size_t runs_without_stripe_size;
};

static scast_status check_origin(struct run_loader *g, const struct table_reader *r,
                                 enum origin_part part, scast_error *err)
{
    const char *text = table_origin_text(r, part);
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
    if (!r->options->mix && r->of_role[ROLE_FILESYSTEM + part])
        remedy_add_rule(r->options->remedies, RULE_ONLY,
                        (struct remedy){.text = phrase_of("%s=%s", origin_name(part), known)});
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
        remedy_add_rule(r->options->remedies, RULE_SET,
                        (struct remedy){{"totaldata="}, "SIZE", "1G"});
    if (runtime_only != platform->runtime_only)
        return FAIL(err, SCAST_EINPUT,
                    "line %zu: some runs have a bandwidth, and others a runtime with no totaldata "
                    "to make one of; give it with --set totaldata=SIZE",
                    r->sheet.row->line);
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        TRY(check_origin(g, r, (enum origin_part)part, err));
    return SCAST_OK;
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
    return screening_add_failure(&g->screening, &pattern, (uint32_t)count, table_run_options(r),
                                 err);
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
    if (!r->path || r->tool || !r->of_role[r->count_role])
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
        remedy_add_rule(
            r->options->remedies, RULE_SET,
            (struct remedy){phrase_of("%s=", role_name(r->count_role, r->schema)), "N", "1"});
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
    if (!r->path) {
        const struct ior_entry *entry = current_ior_entry(g, r);
        record.line = (uint32_t)entry->run.line;
        if (entry->original)
            screening_mark_copy(&g->screening, &record, entry->original->file,
                                entry->original->run.line);
    }
    record.is_count_given |= !r->path;
    struct striping striping = {(uint32_t)count, is_known(stripe_size) ? (uint64_t)stripe_size : 0};
    TRY(measurements_add(g->runs, &pattern, striping, result, err));
    TRY(screening_add(&g->screening, record, table_run_options(r), err));
    return table_watch_run(r, g->runs->runs[g->runs->run_count - 1].pattern, striping, err);
}

/* A file without runs is a warning if others have some, and else the failure. */
static scast_status load_table(struct run_loader *g, struct table_reader *r,
                               const struct source *source, scast_error *err)
{
    if (g->why_empty.text[0])
        note(r->notes, NOTE_WARNING, "%s", g->why_empty.text);
    size_t before = g->runs->run_count;
    TRY(tool_read_rows(r, source, &g->seen, take_run, g, err));
    if (g->is_early_campaign && g->runs->run_count > before)
        TRY(early_campaign_find_moved(&g->screening, before, r->path, err));
    const char *cause = r->lacks_count && r->tool
                            ? "--path-pattern does not match it, so its runs have no count"
                        : r->failed_rows   ? "every run in it failed"
                        : r->filtered_rows ? "--only leaves none of its rows"
                        : r->tool          ? "it has no whole run that wrote or read"
                                           : "there is a header, but no rows below it";
    g->why_empty = g->runs->run_count > before || r->is_repeated
                       ? (struct phrase){""}
                       : phrase_of("%.200s: %s", r->name.text, cause);
    return SCAST_OK;
}

static scast_status load_source(void *context, struct source *source, scast_error *err)
{
    struct run_loader *g = context;
    /* Flags that name columns show that rows of IOR's are meant as a table of the user's own. */
    bool names_columns = g->blank.options->header != NULL;
    for (size_t i = 0; i < g->blank.rules->count; i++)
        names_columns |= g->blank.rules->list[i].kind == RULE_COLUMN;
    if (source->is_ior && !(names_columns && ior_is_excerpt(source->content.bytes)))
        return ior_table_add(&g->ior, source, err);
    struct table_reader r = g->blank;
    r.name = source->name;
    r.path = source->path;
    return load_table(g, &r, source, err);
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
    scast_status status = ior_table_text(&text, &g->ior, err);
    const struct ior_entry *first = g->ior.entries;
    if (status == SCAST_EINPUT && g->ior.count > 0 && /* none has a count */
        !remedy_add_path_pattern(options.remedies, first->file) &&
        !remedy_add_path_pattern(options.remedies, first->run.test_file))
        remedy_add_count(options.remedies);
    TRY(status);
    g->runs->directory = arena_text(&g->runs->names, g->ior.entries->run.directory);
    TRY_MEMORY(g->runs->directory, err);
    status = load_table(g, &r, &(struct source){.content.bytes = text}, err);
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
    if (g->runs_without_stripe_size > 0 && g->runs_without_stripe_size < total) {
        remedy_add_rule(g->blank.options->remedies, RULE_SET,
                        (struct remedy){{"stripe_size="}, "SIZE", "1M"});
        return FAIL(err, SCAST_EINPUT,
                    "%zu of %zu runs have no stripe size; give theirs with --set stripe_size=SIZE, "
                    "or use --ignore stripe_size",
                    g->runs_without_stripe_size, total);
    }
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

static scast_status load_runs(struct measurements *out, const char *const *paths, size_t path_count,
                              const struct table_options *options, const struct notes *notes,
                              scast_error *err)
{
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
    bool met_rules[MAX_TABLE_RULES] = {false};
    g.blank.met_rules = path_count != 1 || is_folder(*paths) ? met_rules : NULL;
    bool names_variant[MAX_TABLE_RULES] = {false};
    g.blank.names_variant = names_variant;
    g.ior = (struct ior_table){.rules = &rules, .schema = &out->platform.schema, .notes = notes};
    scast_status status = rules_parse(&rules, &arena, options, &out->platform.schema, err);
    if (status == SCAST_OK)
        status = sources_read(paths, path_count, options->encoding, load_source, &g, notes, err);
    if (status == SCAST_OK && g.ior.file_count > 0)
        status = load_ior(&g, err);
    for (size_t i = 0; status == SCAST_OK && g.blank.met_rules && i < rules.count; i++)
        if (!met_rules[i] && out->run_count > 0)
            status = FAIL(err, SCAST_EINPUT, "there is no column '%s' in any of the files",
                          shown(rules.list[i].name.text).text);
    const char *variants[MAX_TABLE_RULES];
    g.screening.wanted_variants = variants;
    for (size_t i = 0; status == SCAST_OK && i < rules.count; i++)
        if (names_variant[i])
            variants[g.screening.wanted_count++] = rules.list[i].value.text;
    ior_table_free(&g.ior);
    keyset_free(&g.seen.runs);
    if (status == SCAST_OK)
        status = check_all_runs(&g, notes, err);
    if (status == SCAST_OK)
        status = screening_finish(&g.screening, err);
    screening_free(&g.screening);
    arena_free(&arena);
    return status;
}

struct load_request {
    struct measurements *runs;
    const char *const *paths;
    size_t path_count;
    const struct notes *notes;
};

static scast_status attempt_load(void *context, const struct table_options *options, bool is_trial,
                                 scast_error *err)
{
    const struct load_request *q = context;
    if (is_trial) {
        measurements_free(q->runs);
        measurements_init(q->runs);
    }
    return load_runs(q->runs, q->paths, q->path_count, options, is_trial ? NULL : q->notes, err);
}

scast_status table_load_runs(struct measurements *out, const char *const *paths, size_t path_count,
                             const struct table_options *options, const struct notes *notes,
                             scast_error *err)
{
    measurements_init(out);
    return attempt_with_remedies(attempt_load,
                                 &(struct load_request){out, paths, path_count, notes}, options,
                                 paths, path_count, err);
}
