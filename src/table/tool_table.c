#include "table/tool_table.h"

#include <stdlib.h>
#include <string.h>

#include "output/buffer.h"
#include "table/tool_runs.h"

static const struct tool *const TOOLS[] = {&ELBENCHO_TOOL, &FIO_TOOL, &H5BENCH_TOOL, NULL};

/* The forms of output, as `struct tool_runs` names them. */
static const char FORMS[] = "cjt";

/* A column below ROLE_COUNT is that role. */
enum { COLUMN_PLANNED = ROLE_COUNT, COLUMN_OPTIONS, COLUMN_END };

enum { START_BYTES = 64 << 10 };

const struct tool *tool_recognize(const char *text)
{
    for (size_t i = 0; TOOLS[i]; i++)
        if (TOOLS[i]->recognizes(text))
            return TOOLS[i];
    return NULL;
}

/* It goes by words, so that it works on the schema at the start of a database too. */
static bool names_count_and_result(char *text)
{
    static const char SEPARATORS[] = ",;|\"\t\n ";
    struct schema schema;
    schema_init(&schema);
    bool has_count = false;
    bool has_result = false;
    char *rest = NULL;
    for (char *word = strtok_r(text, SEPARATORS, &rest); word && !(has_count && has_result);
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        size_t role = is_letter(*word) ? heading_read(word, &schema).role : NO_ROLE;
        has_count |= role == ROLE_TARGETS;
        has_result |= role == ROLE_BANDWIDTH;
    }
    return has_count && has_result;
}

bool is_table_of_sweep(const char *path)
{
    const char *ending = strrchr(file_base_name(path), '.');
    bool is_of_jube = ending && strcmp(ending, ".dat") == 0 && strstr(path, "result/");
    if (!is_of_jube && !(ending && word_in(ending + 1, "csv db sqlite sqlite3")))
        return false;
    char start[START_BYTES];
    size_t size = 0;
    struct infile input;
    scast_status status = infile_open(&input, path, SIZE_MAX, NULL);
    if (status == SCAST_OK)
        status = infile_read(&input, start, &size, sizeof start - 1, NULL);
    if (infile_close(&input, NULL, status) != SCAST_OK)
        return false;
    for (size_t i = 0; i < size; i++)
        start[i] = (char)(start[i] ? start[i] : ' ');
    start[size] = '\0';
    return (is_of_jube || strstr(start, "execution.execution_id")) && names_count_and_result(start);
}

/* Tools round their figures differently in each form, so this keeps only what all forms show: whole
 * MiB/s, or whole KiB/s below that. 0 for a failed run. */
static uint64_t speed_key(double mib_s)
{
    if (!(mib_s > 0 && mib_s < 1e12))
        return 0;
    return (uint64_t)((mib_s < 1 ? mib_s : floor(mib_s)) * KIB);
}

static scast_status pass_over_seen(struct tool_runs *runs, struct seen_runs *seen, size_t *passed,
                                   scast_error *err)
{
    uint64_t folder = hash_bytes(runs->path, (size_t)(file_base_name(runs->path) - runs->path));
    seen->runs.key_size = 4 * sizeof(uint64_t);
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const struct tool_run *run = &runs->list[i];
        bool is_seen = false;
        uint64_t key[] = {folder, run->pattern.value[FEATURE_OPERATION] == OPERATION_READ,
                          speed_key(run->mib_s), 0};
        uint32_t number;
        for (const char *form = FORMS; *form && key[2] > 0; form++) {
            key[3] = (uint64_t)*form;
            is_seen |= *form != runs->form && keyset_find(&seen->runs, key, &number);
        }
        key[3] = (uint64_t)runs->form;
        if (!is_seen) {
            TRY_MEMORY(keyset_add(&seen->runs, key, &number), err);
            runs->list[kept++] = *run;
        }
    }
    *passed = runs->count - kept;
    runs->count = kept;
    return SCAST_OK;
}

/* The count comes from --set or the file's path; else from the path that was tested, since one job
 * may loop over directories; and only else from the tool's configuration. */
static scast_status apply_presets(struct tool_runs *runs, struct table_reader *r, scast_error *err)
{
    const char *of_file[ROLE_COUNT] = {NULL};
    bool matched;
    TRY(rules_find_presets(of_file, &matched, runs->arena, r->rules, r->path, r->schema, err));
    r->is_path_matched = matched;
    for (size_t i = 0; i < runs->count; i++) {
        struct tool_run *run = &runs->list[i];
        const char *preset[ROLE_COUNT] = {NULL};
        bool is_matched = false;
        if (!matched && *run->tested)
            TRY(rules_find_presets(preset, &is_matched, runs->arena, r->rules, run->tested,
                                   r->schema, err));
        r->is_path_matched |= is_matched;
        const char *const *given = is_matched ? preset : of_file;
        if (given[ROLE_TARGETS] && !quantity_parse(&run->count, QUANTITY_NONE, given[ROLE_TARGETS]))
            run->count = NAN;
        run->count = is_matched || !given[ROLE_TARGETS] ? run->count : NAN;
        if (given[ROLE_STRIPE_SIZE] &&
            !(is_matched &&
              quantity_parse(&run->stripe_size, QUANTITY_SIZE, given[ROLE_STRIPE_SIZE])))
            run->stripe_size = NAN;
    }
    return SCAST_OK;
}

/* A job's log beside the results is no reason to refuse them all. */
static bool lacks_count_among_others(const struct table_reader *r, const struct tool_runs *runs)
{
    const char *own = runs->own_headings;
    return r->met_rules && !r->is_path_matched && runs->count > 0 && !is_known(runs->list->count) &&
           (!*own || strcmp(own, "\tlabel") == 0) &&
           !rules_find(r->rules, RULE_SET, ROLE_TARGETS) &&
           !rules_find(r->rules, RULE_COLUMN, ROLE_TARGETS);
}

static const char *cell_of(struct phrase *space, const struct tool_run *run, size_t column,
                           const struct schema *schema)
{
    if (column == COLUMN_OPTIONS)
        return run->options;
    double value = column < STANDARD_FEATURES   ? run->pattern.value[column]
                   : column == ROLE_TARGETS     ? run->count
                   : column == ROLE_STRIPE_SIZE ? run->stripe_size
                   : column == ROLE_BANDWIDTH   ? run->mib_s
                   : column == COLUMN_PLANNED   ? run->planned
                                                : NAN;
    *space = column == FEATURE_API ? shown(run->api)
             : column == ROLE_TIME ? shown(run->time)
             : !isfinite(value)    ? (struct phrase){""}
             : column < STANDARD_FEATURES && schema->features[column].kind == KIND_CATEGORY
                 ? feature_shown(schema, column, value)
                 : phrase_of("%.15g", value);
    if (column == FEATURE_COLLECTIVE && is_known(value))
        *space = phrase_of("%.0f", value);
    return strchr(space->text, '"') ? "?" : space->text;
}

/* The operation comes first, since every run has one: a row must not begin as a comment does. */
static void write_table(struct buffer *b, const struct tool_runs *runs, const struct schema *schema)
{
    bool is_filled[COLUMN_END] = {[ROLE_BANDWIDTH] = true};
    struct phrase space;
    for (size_t i = 0; i < runs->count; i++)
        for (size_t column = 0; column < COLUMN_END; column++)
            is_filled[column] =
                is_filled[column] || *cell_of(&space, &runs->list[i], column, schema);
    is_filled[FEATURE_OPERATION] = false;
    buffer_add(b, "sep=\t\noperation");
    for (size_t column = 0; column < COLUMN_END; column++)
        if (is_filled[column])
            buffer_add(b, "\t%s%s",
                       column < ROLE_COUNT        ? role_name(column, schema)
                       : column == COLUMN_PLANNED ? "planned"
                                                  : "options",
                       role_is_size(column)       ? " (B)"
                       : column == ROLE_BANDWIDTH ? " (MiB/s)"
                                                  : "");
    buffer_add(b, "%s\n", runs->own_headings);
    for (size_t i = 0; i < runs->count; i++) {
        const struct tool_run *run = &runs->list[i];
        buffer_add(b, "%s", cell_of(&space, run, FEATURE_OPERATION, schema));
        for (size_t column = 0; column < COLUMN_END; column++)
            if (is_filled[column])
                buffer_add(b, "\t%s", cell_of(&space, run, column, schema));
        buffer_add(b, "%s\n", run->own_cells);
    }
}

static void report_runs(const struct tool_runs *runs, const struct table_reader *r, size_t passed)
{
    const char *name = r->name.text;
    if (runs->broken > 0)
        note(r->notes, NOTE_WARNING, "%s: left out %zu result%s cut or garbled", name, runs->broken,
             runs->broken == 1 ? " that is" : "s that are");
    if (runs->mixed > 0)
        note(r->notes, NOTE_WARNING,
             "%s: left out %zu run%s that wrote and read at once, as a pattern does only one", name,
             runs->mixed, plural(runs->mixed));
    if (passed > 0)
        note(r->notes, NOTE_NOTICE,
             "%s: passed over %zu run%s that another file of its folder has in another form", name,
             passed, plural(passed));
    if (runs->remark && runs->count > 0)
        note(r->notes, NOTE_NOTICE, "%s: %s", name, runs->remark);
}

static scast_status read_runs(struct table_reader *r, struct tool_runs *runs, row_taker *take,
                              void *context, scast_error *err)
{
    size_t *lines = ARENA_NEW(runs->arena, size_t, runs->count);
    struct buffer table = {0};
    write_table(&table, runs, r->schema);
    TRY_MEMORY(arena_own(runs->arena, table.text) && !table.failed && lines, err);
    for (size_t i = 0; i < runs->count; i++)
        lines[i] = runs->list[i].line;
    const struct table_options *given = r->options;
    struct table_options options = *given;
    options.header = NULL;
    options.decimal = MARK_POINT;
    r->options = &options;
    r->lines = lines;
    r->used_headings = runs->used_headings;
    r->tested = runs->list->tested;
    scast_status status = table_read_rows(r, table.text, take, context, err);
    r->options = given;
    r->lines = NULL;
    r->tested = NULL;
    return status;
}

scast_status tool_read_rows(struct table_reader *r, const struct source *source,
                            struct seen_runs *seen, row_taker *take, void *context,
                            scast_error *err)
{
    const struct tool *tool = source->tool;
    if (!tool)
        return table_read_rows(r, source->content.bytes, take, context, err);
    struct arena arena = {0};
    struct tool_runs runs = {
        .path = source->path, .rules = r->rules, .arena = &arena, .own_headings = ""};
    size_t passed = 0;
    r->tool = tool->name;
    scast_status status = tool->read(&runs, source->content.bytes, err);
    if (status == SCAST_OK)
        status = apply_presets(&runs, r, err);
    if (status == SCAST_OK && lacks_count_among_others(r, &runs)) {
        r->lacks_count = true;
        runs.count = 0;
    }
    if (status == SCAST_OK)
        status = pass_over_seen(&runs, seen, &passed, err);
    if (status == SCAST_OK)
        report_runs(&runs, r, passed);
    r->is_repeated = passed > 0;
    if (status == SCAST_OK && runs.count > 0)
        status = read_runs(r, &runs, take, context, err);
    free(runs.list);
    arena_free(&arena);
    return status;
}
