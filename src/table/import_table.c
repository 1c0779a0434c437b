#include "table/import_table.h"

#include <string.h>

#include "base/clock.h"
#include "table/cell_values.h"
#include "table/run_record.h"
#include "table/tool_table.h"

struct importer {
    struct ior_table *table;
    const char *const *paths;
    size_t path_count;
    const struct notes *notes;
    struct table_reader blank;
    struct seen_runs seen;
    bool kind_is_known[MAX_FEATURES];
    const char *file;
};

/* What IOR's columns have no place for stays text: the site's own features, and the origin. */
static const char *const *keep_texts(struct ior_table *table, const struct table_reader *r,
                                     const struct pattern *pattern, double count)
{
    const char **texts = ARENA_NEW(&table->arena, const char *, ROLE_COUNT);
    for (size_t role = STANDARD_FEATURES; texts && role < ROLE_COUNT; role++) {
        const char *text = NULL;
        if (role < r->schema->count && is_known(pattern->value[role]))
            text = r->schema->features[role].kind == KIND_CATEGORY
                       ? r->schema->features[role].levels[(size_t)pattern->value[role]]
                       : arena_format(&table->arena, "%.15g", pattern->value[role]);
        else if (role >= ROLE_FILESYSTEM && role <= ROLE_MECHANISM)
            text = table_origin_text(r, (enum origin_part)(role - ROLE_FILESYSTEM));
        else if (role == ROLE_IO_NODES && r->count_role == role && is_known(count))
            text = arena_format(&table->arena, "%.0f", count);
        texts[role] = text ? arena_text(&table->arena, shown(text).text) : NULL;
        table->is_preset[role] |= text != NULL;
    }
    return texts;
}

static scast_status read_run(struct ior_run *run, struct table_reader *r, scast_error *err)
{
    TRY(table_read_pattern(&run->pattern, r, err));
    TRY(table_read_value(&run->count, r, r->count_role, err));
    TRY(table_read_value(&run->stripe_size, r, ROLE_STRIPE_SIZE, err));
    TRY(table_read_value(&run->mib_s, r, r->result_role, err));
    if (r->result_role == ROLE_BANDWIDTH)
        return SCAST_OK;
    run->mib_s = run->pattern.value[FEATURE_TOTALDATA] / MIB / run->mib_s;
    return is_known(run->mib_s)
               ? SCAST_OK
               : FAIL(err, SCAST_EINPUT,
                      "line %zu has a runtime, and no totaldata to make a bandwidth of; give it "
                      "with --set totaldata=SIZE, or give the table to train as it is",
                      r->sheet.row->line);
}

static scast_status take_row(void *context, struct table_reader *r, scast_error *err)
{
    struct importer *g = context;
    struct ior_table *table = g->table;
    struct ior_run run = {.line = r->sheet.row->line,
                          .repetition = NAN,
                          .version = "",
                          .api = "",
                          .directory = "",
                          .block_size = NAN,
                          .segments = NAN,
                          .mib_s = NAN,
                          .repetitions = NAN,
                          .summary_max = NAN,
                          .summary_mean = NAN,
                          .median_mib_s = {NAN, NAN},
                          .complete = true};
    if (r->row_has_failed || r->sheet.row->line == r->leading_total_line)
        return SCAST_OK;
    TRY(read_run(&run, r, err));
    if (table->count == MAX_IMPORTED_RUNS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d results", MAX_IMPORTED_RUNS);
    struct pattern planned = run.pattern;
    struct run_record record = run_record_read(&planned, run.mib_s, r);
    double api = run.pattern.value[FEATURE_API];
    run.api = is_known(api) ? r->schema->features[FEATURE_API].levels[(size_t)api] : "";
    run.planned = planned.value[FEATURE_TOTALDATA];
    run.count_from = !is_known(run.count)                            ? ""
                     : r->of_role[r->count_role]                     ? "table"
                     : rules_find(r->rules, RULE_SET, r->count_role) ? "set"
                                                                     : "path";
    struct arena *arena = &table->arena;
    struct ior_entry entry = {
        .run = run,
        .file = g->file,
        .time = is_known(record.time) ? arena_text(arena, time_shown(record.time).text) : "",
        .preset = keep_texts(table, r, &run.pattern, run.count),
        .options =
            r->run_options || *r->sheet.name.text ? arena_text(arena, table_run_options(r)) : "",
        .is_of_table = true,
        .is_marked_cached = record.is_marked_cached};
    TRY_MEMORY(!arena->failed &&
                   array_reserve(&table->entries, &table->capacity, table->count + 1, sizeof entry),
               err);
    table->entries[table->count++] = entry;
    return SCAST_OK;
}

static scast_status take_source(void *context, struct source *source, scast_error *err)
{
    struct importer *g = context;
    if (source->is_ior)
        return ior_table_add(g->table, source, err);
    struct table_reader r = g->blank;
    r.name = source->name;
    r.path = source->path;
    TRY_MEMORY(g->file = arena_text(&g->table->arena, source->name.text), err);
    scast_status status = tool_read_rows(&r, source, &g->seen, take_row, g, err);
    if (status == SCAST_EINPUT && !source->tool && (!r.columns || r.lacks_result))
        error_prefix(err, "there is no IOR output in it, nor that of another tool. As a table: ");
    return status;
}

static scast_status attempt_import(void *context, const struct table_options *options,
                                   bool is_trial, scast_error *err)
{
    struct importer g = *(struct importer *)context;
    struct ior_table *table = g.table;
    ior_table_free(table);
    *table = (struct ior_table){.notes = is_trial ? NULL : g.notes};
    struct rules *rules = ARENA_NEW(&table->arena, struct rules, 1);
    table->schema = ARENA_NEW(&table->arena, struct schema, 1);
    TRY_MEMORY(!table->arena.failed, err);
    schema_init(table->schema);
    TRY(rules_parse(rules, &table->arena, options, table->schema, err));
    table->rules = rules;
    g.blank = (struct table_reader){.options = options,
                                    .rules = rules,
                                    .notes = table->notes,
                                    .schema = table->schema,
                                    .has_results = true,
                                    .may_lack_count = true,
                                    .kind_is_known = g.kind_is_known};
    scast_status status =
        sources_read(g.paths, g.path_count, options->encoding, take_source, &g, table->notes, err);
    keyset_free(&g.seen.runs);
    return status == SCAST_OK ? ior_table_finish(table, err) : status;
}

scast_status table_import(struct ior_table *out, const char *const *paths, size_t path_count,
                          const struct table_options *options, const struct notes *notes,
                          scast_error *err)
{
    struct importer g = {.table = out, .paths = paths, .path_count = path_count, .notes = notes};
    return attempt_with_remedies(attempt_import, &g, options, paths, path_count, err);
}
