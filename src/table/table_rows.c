#include "table/table_rows.h"

#include <string.h>

#include "table/cell_values.h"
#include "table/column_guesses.h"
#include "table/column_roles.h"
#include "table/column_types.h"
#include "table/sources.h"
#include "table/totals.h"
#include "table/wide_table.h"

enum { ROWS_WATCHED = 100000 };

static const char BOOKKEEPING[] =
    "rep reps repeat repetition replicate iter iteration run runid runno trial sample round seed "
    "index idx id n no unnamed0 x job jobid slurmjobid host hostname user day month year "
    "note notes comment comments status file test planned countfrom complete iorversion";

const char *table_origin_text(const struct table_reader *r, enum origin_part part)
{
    size_t role = ROLE_FILESYSTEM + part;
    const char *text = r->of_role[role] ? cell_text(r, r->of_role[role]) : NULL;
    return r->preset[role] && (!text || !*text) ? r->preset[role] : text;
}

/* Picks the unused columns that look like settings. If one differs among runs that are taken for
 * repeats, their median mixes different things. */
static void choose_watched(struct table_reader *r)
{
    r->groups.key_size = 3 * sizeof(uint64_t);
    for (struct column *c = r->columns; c < r->columns + r->sheet.width; c++) {
        struct phrase name = c->word;
        c->pairs.key_size = 2 * sizeof(uint32_t);
        if (c->role == NO_ROLE && !c->dismissed && !role_is_result(c->heading.role) &&
            name.text[0] && !word_in(name.text, BOOKKEEPING) && !c->stats.many &&
            c->stats.texts.count > 1 && r->watched_count < MAX_WATCHED)
            r->watched[r->watched_count++] = c;
    }
}

scast_status table_watch_run(struct table_reader *r, uint64_t pattern, struct striping striping,
                             scast_error *err)
{
    if (r->watched_count == 0 || r->rows > ROWS_WATCHED)
        return SCAST_OK;
    uint64_t group[3] = {pattern, striping.count, striping.stripe_size};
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
    char names[1024] = "";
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
    if (count > 0 && r->path && !r->tool)
        note(r->notes, NOTE_NOTICE, "%s: ignored column%s: %s", r->name.text, plural(count), names);
}

enum mention { OF_NEITHER, OF_WRITES, OF_READS, OF_READS_PERHAPS };

/* "Read bandwidth" and "ior_read.csv" are about reads, while "read cache off" need not be. */
static enum mention mention_in(const char *text)
{
    bool has_writes = text_has_word(text, "write writes");
    if (!text_has_word(text, "read reads"))
        return has_writes ? OF_WRITES : OF_NEITHER;
    const char *after = strcasestr(text, "read") + strlen("read");
    after += strspn(after, "sS");
    after += strspn(after, " _-");
    bool is_plain = (!is_letter(*after) && !is_digit(*after)) ||
                    text_has_word(phrase_of("%.*s", (int)strcspn(after, " _-."), after).text,
                                  "bandwidth bw throughput speed performance time times test "
                                  "tests results benchmark");
    return is_plain && !has_writes ? OF_READS : OF_READS_PERHAPS;
}

/* What the title above the header says of the operation, or else the file's name. */
static enum mention find_mention(const struct table_reader *r, struct csv_cursor text)
{
    enum mention found = OF_NEITHER;
    for (struct csv_cursor c = text; c.at && c.line < r->sheet.header_line; csv_skip_line(&c)) {
        enum mention here = mention_in(phrase_of("%.*s", (int)strcspn(c.at, "\n"), c.at).text);
        if (here != OF_NEITHER)
            found = found == OF_NEITHER || found == here ? here : OF_READS_PERHAPS;
    }
    return found != OF_NEITHER ? found : mention_in(file_base_name(r->name.text));
}

/* Tells the user what was assumed, renamed or left out in one file. */
static void report_file(const struct table_reader *r, struct csv_cursor text)
{
    if (r->operation_is_assumed && r->is_titled_reads)
        note(r->notes, NOTE_NOTICE, "%s: its runs count as reads, as its name or title says",
             r->name.text);
    else if (r->operation_is_assumed && find_mention(r, text) == OF_READS_PERHAPS)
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
        note(r->notes, NOTE_WARNING,
             "%s: %s %zu failed run%s, with an empty, NA or zero result%s (first on line %zu)",
             r->name.text, r->is_of_production ? "learned nothing from" : "left out",
             r->failed_rows, plural(r->failed_rows), r->status ? " or a failed status" : "",
             r->first_failed_line);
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
    if (!r->has_results || !r->path || r->tool || !r->of_role[r->count_role] ||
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

static scast_status open_sheet(struct table_reader *r, struct csv_cursor text, scast_error *err)
{
    struct sheet *sheet = &r->sheet;
    struct long_table made = {0};
    bool is_users = r->has_results && r->path && !r->tool;
    scast_status status = sheet_open(sheet, &r->arena, text, r->options, r->rules, r->schema, err);
    sheet->may_end = is_users;
    sheet->lines = r->lines;
    if ((status == SCAST_OK || status == SCAST_EINPUT) && is_users && !r->is_of_production &&
        !r->options->header && !sheet->is_transposed)
        TRY(wide_table_read(&made, &r->arena, text, sheet->names, err));
    r->was_wide = made.text != NULL;
    if (!r->was_wide)
        return status;
    TRY(sheet_open(sheet, &r->arena, (struct csv_cursor){made.text, 1}, r->options, r->rules,
                   r->schema, err));
    sheet->lines = made.lines;
    sheet->header_line = made.header_line;
    sheet->next = made.next;
    sheet->name = folded(made.title.text);
    return SCAST_OK;
}

static scast_status open_table(struct table_reader *r, struct csv_cursor text, scast_error *err)
{
    TRY(open_sheet(r, text, err));
    r->is_titled_reads = r->has_results && find_mention(r, text) == OF_READS;
    const char *name = r->sheet.name.text;
    /* A name sets runs apart only if their speeds differ, and the title of a block always. */
    bool is_block = r->was_wide && (text.line > 1 || r->sheet.next.at);
    r->unlisted_options =
        *name ? phrase_of("unknown table%c%s", is_block ? '=' : ':', shown(name).text)
              : phrase_of("unknown");
    r->columns = ARENA_NEW(&r->arena, struct column, r->sheet.width);
    TRY_MEMORY(r->columns, err);
    bool matched;
    TRY(rules_find_presets(r->preset, &matched, &r->arena, r->rules, r->path, r->schema, err));
    if (!matched && r->path && !r->is_path_matched && text.line == 1 && !r->wants_reads)
        note(r->notes, NOTE_WARNING, "%s: --path-pattern does not match it", r->name.text);
    columns_assign_roles(r);
    return SCAST_OK;
}

/* Surveys the columns in a first pass, and gives the rows to `take` in a second. */
static scast_status read_rows(struct table_reader *r, struct csv_cursor text, row_taker *take,
                              void *context, scast_error *err)
{
    scast_status status = columns_survey(r, err);
    if (status != SCAST_OK && status != SCAST_EINPUT)
        return status;
    columns_decide_types(r);
    columns_suggest_missing(r);
    if (status == SCAST_OK && r->problem_count == 0) {
        choose_watched(r);
        r->leading_total_line = r->is_of_production ? 0 : find_leading_total(r);
        sheet_rewind(&r->sheet);
        while (status == SCAST_OK && (status = table_reader_next(r, err)) == SCAST_OK &&
               r->sheet.row->used > 0)
            status = take(context, r, err);
    }
    if (status == SCAST_EINPUT || r->problem_count > 0)
        table_check_cells(r);
    if (r->problem_count > 0)
        status = table_refuse(r, err);
    if (status == SCAST_OK)
        report_file(r, text);
    else if (r->sheet.is_transposed)
        error_prefix(err, "with its rows and columns swapped: ");
    else if (r->was_wide)
        error_prefix(err, "with a row for each of its results: ");
    return status;
}

/* A table with results of both operations is read once for each. */
static scast_status read_table(struct table_reader *r, const struct table_reader *blank,
                               struct csv_cursor text, row_taker *take, void *context,
                               scast_error *err)
{
    TRY(read_rows(r, text, take, context, err));
    if (!r->has_both_operations)
        return SCAST_OK;
    struct table_reader again = *blank;
    again.wants_reads = true;
    scast_status status = open_table(&again, text, err);
    if (status == SCAST_OK)
        status = read_rows(&again, text, take, context, err);
    table_reader_free(&again);
    return status;
}

/* Of several tables in a file, as JUBE prints them, some may be about other things. */
static bool holds_no_runs(struct table_reader *r, struct csv_cursor text)
{
    if (r->was_wide || (!r->lacks_count && !r->lacks_result))
        return false;
    while (sheet_next(&r->sheet, NULL) == SCAST_OK && r->sheet.row->used > 0)
        continue;
    sheet_rewind(&r->sheet);
    return text.line > 1 || r->sheet.next.at;
}

scast_status table_read_rows(struct table_reader *r, const char *text, row_taker *take,
                             void *context, scast_error *err)
{
    const struct table_reader blank = *r;
    struct phrase passed = {""};
    struct csv_cursor likeliest = {0}; /* of the tables that were passed over */
    bool has_result = false;
    bool has_read = false;
    enum note_level level = NOTE_NOTICE;
    scast_status status = SCAST_OK;
    for (struct csv_cursor at = {text, 1}; at.at && status == SCAST_OK; at = r->sheet.next) {
        *r = blank;
        status = open_table(r, at, err);
        if (status == SCAST_OK && holds_no_runs(r, at)) {
            text_list(
                passed.text, sizeof passed.text,
                phrase_of("line %zu (no %s)", at.line, r->lacks_result ? "result" : "count").text);
            if (!likeliest.at || (!has_result && !r->lacks_result))
                likeliest = at;
            has_result |= !r->lacks_result;
            level = r->lacks_count && r->lacks_result ? level : NOTE_WARNING;
        } else if (status == SCAST_OK) {
            has_read = true;
            status = read_table(r, &blank, at, take, context, err);
        }
        table_reader_free(r);
    }
    if (status == SCAST_OK && !has_read) {
        *r = blank;
        status = open_table(r, likeliest, err);
        if (status == SCAST_OK)
            status = read_rows(r, likeliest, take, context, err); /* which refuses it */
        table_reader_free(r);
    } else if (status == SCAST_OK && *passed.text) {
        note(r->notes, level, "%s: passed over the tables at %s", r->name.text, passed.text);
    }
    return status;
}

static scast_status read_file(struct table_reader *r, row_taker *take, void *context,
                              scast_error *err)
{
    struct arena arena = {0};
    struct rules rules;
    scast_status status = rules_parse(&rules, &arena, r->options, r->schema, err);
    if (status == SCAST_OK) {
        struct source source;
        status = source_load(&source, r->path, r->options->encoding, err);
        r->name = source.name;
        r->rules = &rules;
        if (status == SCAST_OK)
            status = table_read_rows(r, source.content.bytes, take, context, err);
        status = source_finish(&source, status, err);
        r->rules = NULL;
    }
    arena_free(&arena);
    return status;
}

struct file_request {
    struct table_reader *reader;
    struct table_reader blank;
    row_taker *take;
    void *context;
};

/* A trial must not give the caller its rows again. */
static scast_status try_row(void *unused, struct table_reader *r, scast_error *err)
{
    (void)unused;
    return r->row_has_failed ? SCAST_OK : table_read_pattern(&(struct pattern){{0}}, r, err);
}

static scast_status attempt_file(void *context, const struct table_options *options, bool is_trial,
                                 scast_error *err)
{
    const struct file_request *q = context;
    struct table_reader *r = q->reader;
    *r = q->blank;
    r->options = options;
    r->notes = is_trial ? NULL : r->notes;
    scast_status status = read_file(r, is_trial ? try_row : q->take, q->context, err);
    r->options = q->blank.options;
    return status;
}

scast_status table_read_file(struct table_reader *r, row_taker *take, void *context,
                             scast_error *err)
{
    const char *path = r->path;
    return attempt_with_remedies(attempt_file, &(struct file_request){r, *r, take, context},
                                 r->options, &path, 1, err);
}
