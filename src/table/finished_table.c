#include "table/finished_table.h"

#include <stdlib.h>
#include <string.h>

#include "table/cell_values.h"
#include "table/table_rows.h"

struct finished_loader {
    finished_row_taker *take;
    void *context;
    uint32_t *targets;
    size_t capacity, rows;
    size_t untimed_rows, first_untimed_line;
};

static const char *text_in(const struct table_reader *r, const struct column *column)
{
    return column && !cell_is_missing(cell_text(r, column)) ? cell_text(r, column) : "";
}

static int rank_as_end(const struct column *column)
{
    return 2 * (int)column->heading.certainty +
           (strcmp(folded(column->title).text, "endtime") == 0);
}

/* Of several columns the surest counts, and a bare time of day joins a bare date. */
static scast_status read_time(double *out, const struct table_reader *r, scast_error *err)
{
    const struct column *best = NULL;
    const char *clock = "";
    for (size_t i = 0; i < r->time_count; i++) {
        const char *text = cell_text(r, r->times[i]);
        if (!is_known(date_parse(text, &r->date_order)))
            clock = is_digit(*text) && strcspn(text, ":") <= 2 && strchr(text, ':') ? text : clock;
        else if (!best || rank_as_end(r->times[i]) > rank_as_end(best))
            best = r->times[i];
    }
    if (best) {
        const char *text = cell_text(r, best);
        *out = date_parse(*clock && !strchr(text, ':') && strpbrk(text, "-/.")
                              ? phrase_of("%s %s", text, clock).text
                              : text,
                          &r->date_order);
        if (*out >= 0 && *out < UINT32_MAX)
            return SCAST_OK;
    }
    if (date_order_is_open(&r->date_order))
        return FAIL(err, SCAST_EINPUT,
                    "its dates do not show whether the day or the month comes first; write them as "
                    "2026-03-01");
    return FAIL(err, SCAST_EINPUT,
                "line %zu, column '%s': '%s' is no time such as 2026-03-01T14:05:00Z; mend the "
                "line or remove it",
                r->sheet.row->line, r->times[0]->name.text, shown(cell_text(r, r->times[0])).text);
}

/* A name that is too long ends in its hash, so that it stays apart from those that begin alike. */
static void read_names(struct finished_run *run, const struct table_reader *r)
{
    const char *application = text_in(r, r->application);
    const char *user = text_in(r, r->user);
    double number;
    bool is_named = *user && !whole_parse(&number, user, 0, UINT32_MAX);
    run->user = !*user     ? NO_USER
                : is_named ? NO_USER - 1 - (int64_t)(hash_bytes(user, strlen(user)) >> 2)
                           : (int64_t)number;
    struct phrase name =
        is_named ? phrase_of("%s (%s)", application, user) : phrase_of("%s", application);
    text_make_printable(name.text);
    if (text_copy(run->application, NAME_SIZE, name.text))
        return;
    text_append(run->application, NAME_SIZE - 9, "%s", name.text);
    text_append(run->application, NAME_SIZE, "~%08x",
                (unsigned)hash_bytes(application, strlen(application)));
}

static int compare_targets(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static scast_status read_targets(struct finished_run *run, struct finished_loader *g,
                                 const struct table_reader *r, scast_error *err)
{
    const char *cell = text_in(r, r->target_list);
    size_t count = 0;
    for (const char *at = cell; *(at += strspn(at, TARGET_LIST_MARKS));) {
        int length = (int)strcspn(at, TARGET_LIST_MARKS);
        double index;
        if (count == MAX_COUNT ||
            !whole_parse(&index, phrase_of("%.*s", length, at).text, 0, MAX_COUNT))
            return FAIL(err, SCAST_EINPUT,
                        "line %zu, column '%s': '%s' is no list of targets such as 2+0+3, with "
                        "indices up to %d",
                        r->sheet.row->line, r->target_list->name.text, shown(cell).text, MAX_COUNT);
        TRY_MEMORY(array_reserve(&g->targets, &g->capacity, count + 1, sizeof *g->targets), err);
        g->targets[count++] = (uint32_t)index;
        at += length;
    }
    if (count == 0)
        return SCAST_OK;
    qsort(g->targets, count, sizeof *g->targets, compare_targets);
    run->targets = g->targets;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || g->targets[i] != g->targets[run->target_count - 1])
            g->targets[run->target_count++] = g->targets[i];
    return SCAST_OK;
}

static scast_status read_settings(struct finished_run *run, struct finished_loader *g,
                                  struct table_reader *r, scast_error *err)
{
    double count;
    double stripe_size;
    TRY(read_time(&run->time, r, err));
    TRY(table_read_pattern(&run->pattern, r, err));
    TRY(table_read_value(&count, r, r->count_role, err));
    TRY(table_read_value(&stripe_size, r, ROLE_STRIPE_SIZE, err));
    run->striping = (struct striping){is_known(count) ? (uint32_t)count : 0,
                                      is_known(stripe_size) ? (uint64_t)stripe_size : 0};
    read_names(run, r);
    return read_targets(run, g, r, err);
}

static scast_status read_result(struct finished_row *row, struct table_reader *r, scast_error *err)
{
    double result;
    double mib = row->run.pattern.value[FEATURE_TOTALDATA] / MIB;
    TRY(table_read_value(&result, r, r->result_role, err));
    if (!(result > 0)) {
        if (r->failed_rows++ == 0)
            r->first_failed_line = row->line;
        return SCAST_OK;
    }
    bool is_timed = r->result_role == ROLE_RUNTIME;
    if (is_timed && !is_known(mib))
        return FAIL(err, SCAST_EINPUT,
                    "line %zu has a runtime, but no totaldata to make a bandwidth of; give it with "
                    "--set totaldata=SIZE",
                    row->line);
    row->run.mib_s = is_timed ? mib / result : result;
    row->seconds = mib / row->run.mib_s;
    return SCAST_OK;
}

static struct phrase filesystem_of(const struct table_reader *r)
{
    struct phrase name = {""};
    for (enum origin_part part = ORIGIN_FILESYSTEM; part <= ORIGIN_POOL; part++) {
        const char *text = table_origin_text(r, part);
        if (text && !cell_is_missing(text))
            text_append(name.text, sizeof name.text, "%s%s", part == ORIGIN_POOL ? ":" : "", text);
    }
    text_make_printable(name.text);
    return name;
}

static bool lacks_time(const struct table_reader *r)
{
    for (size_t i = 0; i < r->time_count; i++)
        if (*text_in(r, r->times[i]))
            return false;
    return true;
}

static scast_status take_row(void *context, struct table_reader *r, scast_error *err)
{
    struct finished_loader *g = context;
    struct phrase filesystem = filesystem_of(r);
    struct finished_row row = {.run.mib_s = NAN,
                               .seconds = NAN,
                               .filesystem = filesystem.text,
                               .line = r->sheet.row->line};
    if (!whole_parse(&row.rounds, text_in(r, r->rounds), 1, UINT32_MAX))
        row.rounds = 1;
    row.is_held_back = word_in(folded(text_in(r, r->held_back)).text, "1 true yes");
    if (!r->row_has_failed && lacks_time(r)) {
        r->row_has_failed = true;
        if (g->untimed_rows++ == 0)
            g->first_untimed_line = row.line;
    }
    scast_status status = read_settings(&row.run, g, r, err);
    /* A failed run's other cells may be garbage too. */
    if (status != SCAST_OK && (!r->row_has_failed || status == SCAST_ENOMEM))
        return status;
    if (status != SCAST_OK)
        row.run = (struct finished_run){.time = NAN, .pattern = pattern_unknown(), .mib_s = NAN};
    if (!r->row_has_failed)
        TRY(read_result(&row, r, err));
    uint64_t repeat = hash_bytes(&row.run.pattern, sizeof row.run.pattern) +
                      (uint64_t)row.run.user +
                      hash_bytes(row.run.application, strlen(row.run.application));
    if (!r->row_has_failed)
        TRY(table_watch_run(r, repeat, row.run.striping, err));
    g->rows++;
    return g->take(g->context, &row, err);
}

scast_status table_read_finished(const char *path, struct schema *schema,
                                 const struct table_options *options, finished_row_taker *take,
                                 void *context, const struct notes *notes, scast_error *err)
{
    bool kind_is_known[MAX_FEATURES] = {false};
    struct finished_loader g = {.take = take, .context = context};
    struct table_reader r = {.options = options,
                             .notes = notes,
                             .schema = schema,
                             .path = path,
                             .has_results = true,
                             .is_of_production = true,
                             .kind_is_known = kind_is_known};
    scast_status status = table_read_file(&r, take_row, &g, err);
    free(g.targets);
    if (status == SCAST_OK && g.untimed_rows > 0)
        note(notes, NOTE_WARNING,
             "%s: learned nothing from %zu run%s without a time (first on line %zu)", r.name.text,
             g.untimed_rows, plural(g.untimed_rows), g.first_untimed_line);
    if (status == SCAST_OK && g.rows == 0)
        return FAIL(err, SCAST_EINPUT, "%s: %s", r.name.text,
                    r.filtered_rows ? "--only leaves none of its rows"
                                    : "there is a header, but no runs below it");
    return status;
}
