#include "table/column_records.h"

#include <string.h>

#include "data/finished_run.h"

static void bind_status(struct table_reader *r)
{
    for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++) {
        struct phrase name = column->word;
        bool is_code = word_in(name.text, "exit exitcode exitstatus rc returncode");
        if (!r->status && column->role == NO_ROLE && !column->dismissed &&
            (is_code || word_in(name.text, "status state outcome executorstatus"))) {
            r->status = column;
            r->status_is_exit_code = is_code;
            column->dismissed = true;
        }
    }
}

/* Each option has a name, as in "fsync align=1m". Text such as "-c 4" or "stripe4" is someone's own
 * note, whose words would set each count apart. */
static bool lists_options(struct table_reader *r, const struct column *column)
{
    bool are_named = true;
    while (r->path && !r->tool && are_named && sheet_next(&r->sheet, NULL) == SCAST_OK &&
           r->sheet.row->used > 0)
        for (const char *word = r->sheet.row->cells[column - r->columns]; *word && are_named;) {
            are_named = is_letter(*word) && !is_digit(word[strcspn(word, " =:") - 1]);
            word += strcspn(word, " ");
            word += strspn(word, " ");
        }
    sheet_rewind(&r->sheet);
    return are_named;
}

/* The columns by which flawed runs are found. --only may name one too, and --ignore hides it. */
static void bind_records(struct table_reader *r)
{
    static const char LABELS[] = "rep repeat repetition replicate iter iteration run runid runno "
                                 "trial sample round seed job jobid slurmjobid jubewpid "
                                 "jubewpiteration jubebenchmarkid";
    for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++) {
        struct phrase name = column->word;
        if (column->role != NO_ROLE || column->is_ignored)
            continue;
        /* IOPS says "cached" of a result that it remembered from an earlier sweep. */
        if (word_in(name.text, "cached iscached") && !column->heading.is_record)
            r->cached = column;
        else if (strcmp(name.text, "planned") == 0)
            r->planned = column;
        else if (strcmp(name.text, "options") == 0 && !r->is_of_production &&
                 lists_options(r, column))
            r->run_options = column;
        else if (column->heading.role == ROLE_TIME && r->time_count < MAX_STAMP_COLUMNS)
            r->times[r->time_count++] = column;
        else if (word_in(name.text, LABELS) && r->label_count < MAX_STAMP_COLUMNS)
            r->labels[r->label_count++] = column;
        column->dismissed |=
            column == r->cached || column == r->planned || column == r->run_options;
    }
}

/* The unused column with the first of these folded titles; or NULL. */
static struct column *bind_by_title(struct table_reader *r, const char *titles)
{
    while (*titles) {
        struct phrase title = text_next_item(&titles);
        for (struct column *c = r->columns; c < r->columns + r->sheet.width; c++)
            if (c->role == NO_ROLE && !c->dismissed && !c->is_ignored &&
                c->heading.certainty != NAMED_BY_FLAG && strcmp(c->word.text, title.text) == 0) {
                c->dismissed = true;
                c->heading.role = NO_ROLE;
                return c;
            }
    }
    return NULL;
}

/* In other tables "targets" is the count. It is here too, unless another column is, or a cell lists
 * several. */
static bool targets_are_listed(struct table_reader *r)
{
    int at = sheet_find(&r->sheet, "targets");
    bool are_listed = false;
    for (const struct column *c = r->columns; c < r->columns + r->sheet.width; c++)
        are_listed |= c - r->columns != at && c->heading.role == ROLE_TARGETS;
    while (at >= 0 && !are_listed && sheet_next(&r->sheet, NULL) == SCAST_OK &&
           r->sheet.row->used > 0) {
        const char *cell = r->sheet.row->cells[at];
        const char *mark = strpbrk(cell, TARGET_LIST_MARKS);
        are_listed = mark && mark > cell && is_digit(*cell);
    }
    sheet_rewind(&r->sheet);
    return are_listed;
}

static void bind_names_and_targets(struct table_reader *r)
{
    r->application =
        bind_by_title(r, "application,app,appname,applicationname,program,executable,exe");
    r->user = bind_by_title(r, "user,uid,userid,username");
    r->held_back = bind_by_title(r, "heldback");
    (void)bind_by_title(r, "source");
    r->rounds = bind_by_title(r, "rounds");
    while (r->held_back && /* the rest of an export needs no notice */
           bind_by_title(r, "ioseconds,predictedmibs,predictedlow,predictedhigh"))
        continue;
    r->target_list = bind_by_title(r, "targetlist,ostlist,ostids");
    if (!r->target_list && targets_are_listed(r))
        r->target_list = bind_by_title(r, "targets");
}

/* Pooled with benchmark runs, they would pass the habits of users off as the effect of the count.
 */
static void refuse_production(struct table_reader *r)
{
    int at = sheet_find(&r->sheet, "source");
    bool is_found = false;
    while (at >= 0 && !r->columns[at].is_ignored && !is_found &&
           sheet_next(&r->sheet, NULL) == SCAST_OK && r->sheet.row->used > 0)
        is_found = strcmp(r->sheet.row->cells[at], PRODUCTION_SOURCE) == 0;
    sheet_rewind(&r->sheet);
    if (is_found)
        table_problem(r, "its column 'source' says that these are finished jobs, and no benchmark "
                         "runs; 'stripecast train --finished FILE' learns from them");
}

void columns_bind_source(struct table_reader *r)
{
    if (r->is_of_production)
        bind_names_and_targets(r);
    else
        refuse_production(r);
}

void columns_bind_records(struct table_reader *r)
{
    bind_status(r);
    bind_records(r);
}
