#include "table/column_guesses.h"

#include <string.h>

#include "table/wide_table.h"

/* Lustre allows no more stripes. */
enum { LIKELY_COUNT = 2000 };

static bool could_be(const struct table_reader *r, const struct column *c, size_t role)
{
    const struct column_stats *s = &c->stats;
    bool is_label = false;
    for (size_t i = 0; i < r->label_count; i++)
        is_label |= c == r->labels[i];
    if (c->role != NO_ROLE || c->dismissed || is_label || s->has_text || !*c->title ||
        !(s->most[0] > 0))
        return false;
    bool is_whole = !s->proves_point && !s->proves_comma && !s->doubtful_mark;
    if (role == ROLE_TARGETS)
        return is_whole && s->least[0] != 0 && s->most[0] <= LIKELY_COUNT;
    if (text_has_word(c->title, "std stdev stddev"))
        return false;
    return s->many || 2 * s->texts.count > r->rows; /* a setting's values come up again and again */
}

/* The last column that could have the role, and has the first of the hints that any has in its
 * name; or NULL. Results tend to come last, and the hint "" fits every name. */
static struct column *hinted_column(const struct table_reader *r, size_t role, const char *hints)
{
    do {
        struct phrase hint = text_next_item(&hints);
        for (size_t i = r->sheet.width; i-- > 0;)
            if (could_be(r, &r->columns[i], role) && strstr(r->columns[i].word.text, hint.text))
                return &r->columns[i];
    } while (*hints);
    return NULL;
}

static void suggest_result(struct table_reader *r, struct column *column)
{
    bool is_time = strstr(column->word.text, "time") && !strstr(column->word.text, "band");
    table_suggest_column(r, is_time ? ROLE_RUNTIME : ROLE_BANDWIDTH, column, "");
    column->dismissed = true;
}

/* False if there is nothing to suggest. */
static bool suggest_results(struct table_reader *r)
{
    struct column *best = hinted_column(r, ROLE_BANDWIDTH, "band,bw,mib,mb,perf,rate,write");
    best = best ? best : hinted_column(r, ROLE_BANDWIDTH, "");
    if (!best)
        return false;
    suggest_result(r, best);
    const char *operation = heading_operation(best->title);
    for (size_t i = r->sheet.width; operation && i-- > 0;) {
        const char *other = heading_operation(r->columns[i].title);
        if (other && *other != *operation && could_be(r, &r->columns[i], ROLE_BANDWIDTH)) {
            suggest_result(r, &r->columns[i]);
            break;
        }
    }
    return true;
}

/* Without a hint, only the one column that could be a count and varies is suggested. */
static const struct column *sole_count(const struct table_reader *r)
{
    const struct column *found = NULL;
    size_t candidates = 0;
    for (const struct column *c = r->columns; c < r->columns + r->sheet.width && !r->tool; c++)
        if (could_be(r, c, ROLE_TARGETS) && c->stats.texts.count > 1 && candidates++ == 0)
            found = c;
    return candidates == 1 ? found : NULL;
}

/* Sweeps on BeeGFS tend to run in a folder that was prepared for each count. */
static const struct column *column_of_folders(const struct table_reader *r)
{
    for (const struct column *c = r->columns; c < r->columns + r->sheet.width; c++)
        if (c->role == NO_ROLE && !c->dismissed && c->stats.has_text && !c->stats.many &&
            c->stats.texts.count > 1 && text_has_word(c->title, "path dir directory folder"))
            return c;
    return NULL;
}

/* To ignore the headings of a wide table would take all of its columns for repeats. */
static void ask_for_headings(struct table_reader *r)
{
    int at = r->was_wide ? sheet_find(&r->sheet, WIDE_HEADINGS) : -1;
    struct column *c = at >= 0 ? &r->columns[at] : NULL;
    if (!c || c->role != NO_ROLE || c->dismissed)
        return;
    const struct column_stats *s = &c->stats;
    if (!r->lacks_count)
        table_problem(r, "nothing says what the numbers in its headings are. Name their role with "
                         "--column ROLE=" WIDE_HEADINGS ", or add --ignore " WIDE_HEADINGS
                         " if they number repeats");
    if (!r->lacks_count && !s->has_unit && s->most[0] == (double)s->texts.count && s->most[0] > 2)
        remedy_add_rule(r->options->remedies, RULE_IGNORE,
                        (struct remedy){.text = {WIDE_HEADINGS}});
    else if (r->lacks_count && !s->has_unit)
        table_suggest_column(r, ROLE_TARGETS, c, "");
    else
        remedy_add_rule(
            r->options->remedies, RULE_COLUMN,
            (struct remedy){{""},
                            "ROLE=" WIDE_HEADINGS,
                            s->has_unit ? "stripe_size=" WIDE_HEADINGS : "nodes=" WIDE_HEADINGS});
    r->lacks_count &= s->has_unit;
}

void columns_suggest_missing(struct table_reader *r)
{
    struct remedies *remedies = r->options->remedies;
    ask_for_headings(r);
    if ((r->lacks_result && !suggest_results(r)) || !r->lacks_count)
        return;
    const struct column *count = hinted_column(r, ROLE_TARGETS, "stripe,osts,target");
    if (!count && (remedy_add_path_pattern(remedies, r->path) ||
                   remedy_add_path_pattern(remedies, r->tested)))
        return;
    count = count ? count : column_of_folders(r);
    count = count ? count : sole_count(r);
    if (count)
        table_suggest_column(r, ROLE_TARGETS, count, "");
    else
        remedy_add_count(remedies);
}
