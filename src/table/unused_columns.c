#include "table/unused_columns.h"

enum { ROWS_WATCHED = 100000 };

static const char BOOKKEEPING[] =
    "rep reps repeat repetition replicate iter iteration run runid runno trial sample round seed "
    "index idx id n no unnamed0 x job jobid slurmjobid host hostname user day month year "
    "note notes comment comments status file test planned countfrom complete iorversion";

static bool is_unused(const struct column *column)
{
    return column->role == NO_ROLE && !column->dismissed;
}

static bool looks_like_setting(const struct table_reader *r, size_t index)
{
    const struct column *column = &r->columns[index];
    struct phrase name = folded(r->sheet.headings[index]);
    size_t role = column->heading.role;
    return is_unused(column) && role != ROLE_BANDWIDTH && role != ROLE_RUNTIME && name.text[0] &&
           !word_in(name.text, BOOKKEEPING) && !column->stats.many && column->stats.texts.count > 1;
}

static void start(struct unused_watch *watch, const struct table_reader *r)
{
    watch->started = true;
    watch->groups.key_size = 2 * sizeof(uint64_t);
    for (size_t i = 0; i < r->sheet.width && watch->watched_count < COUNT_OF(watch->watched); i++)
        if (looks_like_setting(r, i))
            watch->watched[watch->watched_count++] =
                (struct watched_column){i, {.key_size = 2 * sizeof(uint32_t)}};
}

scast_status unused_observe(struct unused_watch *watch, struct table_reader *r,
                            const struct run *run, scast_error *err)
{
    if (!watch->started)
        start(watch, r);
    if (watch->watched_count == 0 || r->rows > ROWS_WATCHED)
        return SCAST_OK;
    uint64_t group[2] = {(uint64_t)run->pattern << 32 | run->striping.count,
                         run->striping.stripe_size};
    uint32_t pair[2];
    TRY_MEMORY(keyset_add(&watch->groups, group, &pair[0]), err);
    for (size_t s = 0; s < watch->watched_count; s++) {
        struct column *column = &r->columns[watch->watched[s].column];
        uint32_t number;
        pair[1] = column_text_index(&column->stats, cell_text(r, column));
        TRY_MEMORY(keyset_add(&watch->watched[s].pairs, pair, &number), err);
    }
    return SCAST_OK;
}

static bool separates_repeats(const struct unused_watch *watch, const struct table_reader *r,
                              size_t index)
{
    /* A setting's values come up again and again; a measurement's do not. */
    if (r->columns[index].stats.texts.count > r->rows / 2)
        return false;
    for (size_t s = 0; s < watch->watched_count; s++)
        if (watch->watched[s].column == index)
            return watch->watched[s].pairs.count > watch->groups.count;
    return false;
}

void unused_report(const struct unused_watch *watch, const struct table_reader *r)
{
    char names[512] = "";
    size_t count = 0;
    for (size_t i = 0; i < r->sheet.width; i++) {
        if (!is_unused(&r->columns[i]) || !*r->sheet.headings[i])
            continue;
        struct phrase name = shown(r->sheet.headings[i]);
        if (separates_repeats(watch, r, i)) {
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

void unused_free(struct unused_watch *watch)
{
    keyset_free(&watch->groups);
    for (size_t s = 0; s < watch->watched_count; s++)
        keyset_free(&watch->watched[s].pairs);
}
