#include "table/column_roles.h"

#include <string.h>

#include "screen/variants.h"
#include "table/column_records.h"

/* Where fio's JSON was flattened into columns, "write.bw" is in KiB/s. Its neighbours show that. */
static bool is_bandwidth_of_fio(const struct sheet *sheet, const char *title)
{
    size_t length = strlen(title);
    if (length < 2 || strcmp(title + length - 2, "bw") != 0)
        return false;
    for (size_t i = 0; i < sheet->width; i++)
        if (strncmp(sheet->headings[i], title, length - 2) == 0 &&
            word_in(sheet->headings[i] + length - 2, "bw_bytes bw_agg io_bytes io_kbytes"))
            return true;
    return false;
}

static void read_headings(struct table_reader *r)
{
    for (size_t i = 0; i < r->sheet.width; i++) {
        struct column *column = &r->columns[i];
        const char *title = column->title = r->sheet.headings[i];
        column->name = *title && sheet_find(&r->sheet, title) == (int)i ? shown(title)
                                                                        : phrase_of("%zu", i + 1);
        column->role = NO_ROLE;
        column->word = folded(heading_leaf(title));
        column->heading = heading_read(title, r->schema);
        /* The options have elbencho's label too, and keep its runs apart where that matters. */
        column->dismissed = r->tool && strcmp(title, "label") == 0;
        const char *unit = r->sheet.units[i];
        if (column->heading.role == ROLE_BANDWIDTH && is_bandwidth_of_fio(&r->sheet, title)) {
            column->heading.certainty = OWN_NAME;
            unit = "KiB/s";
        }
        if (!cell_is_missing(unit) && !column->heading.unit[0]) {
            unit += strspn(unit, "([");
            if (column->heading.role == ROLE_TIME)
                column->heading = heading_read(phrase_of("%s (%s)", title, unit).text, r->schema);
            else
                text_append(column->heading.unit, NAME_SIZE, "%.*s", (int)strcspn(unit, ")]"),
                            unit);
        }
    }
}

/* A heading that only a flag explains may still end in a unit: "Durchsatz [MB/s]". */
static void take_by_flag(struct column *column, const struct rule *rule)
{
    const char *heading = column->title;
    struct heading *meaning = &column->heading;
    if (meaning->role != rule->role)
        meaning->yes = meaning->no = NULL;
    meaning->role = rule->role;
    meaning->certainty = NAMED_BY_FLAG;
    if (!meaning->operation)
        meaning->operation = heading_operation(heading);
    if (rule->value.text[0])
        text_copy(meaning->unit, NAME_SIZE, rule->value.text);
    /* A plain unit says that "bw_log" is from a log, and that "scaled_bw" is a bandwidth. */
    if (rule->transform || (*rule->value.text && !transform_can_be_undone(meaning->transform)))
        meaning->transform = rule->transform;
    for (const char *at = heading; *at && !meaning->unit[0]; at++) {
        bool starts_word = at > heading && !is_letter(at[-1]);
        if (starts_word && unit_factor(role_quantity(rule->role), at) > 0)
            text_append(meaning->unit, NAME_SIZE, "%.*s", (int)strcspn(at, ")]"), at);
    }
}

static void apply_rule(struct table_reader *r, size_t index)
{
    const struct rule *rule = &r->rules->list[index];
    int found = sheet_find(&r->sheet, rule->name.text);
    r->filter_column[index] = -1;
    if (rule->kind == RULE_COLUMN && found >= 0) {
        take_by_flag(&r->columns[found], rule);
    } else if (rule->kind == RULE_IGNORE && found >= 0) {
        r->columns[found].heading.role = NO_ROLE;
        r->columns[found].dismissed = r->columns[found].is_ignored = true;
    } else if (rule->kind == RULE_IGNORE) {
        note(r->notes, NOTE_NOTICE, "%s: no column '%s' to ignore", r->name.text,
             shown(rule->name.text).text);
    } else if (rule->kind == RULE_ONLY) {
        size_t role = heading_read(rule->name.text, r->schema).role; /* if no heading is so named */
        for (size_t i = 0; i < r->sheet.width && found < 0 && role != NO_ROLE; i++)
            if (r->columns[i].heading.role == role)
                found = (int)i;
        r->filter_column[index] = found;
        if (found >= 0)
            r->columns[found].dismissed = true;
        else if (r->names_variant && strcmp(rule->name.text, VARIANT_FEATURE) == 0)
            r->names_variant[index] = true;
        else
            table_problem(r, "--only names '%s', but there is no such column%s",
                          shown(rule->name.text).text, table_columns_shown(r));
    }
}

static bool competes_for(size_t role, size_t other)
{
    return role == other || (role == ROLE_TARGETS && other == ROLE_IO_NODES);
}

/* Where the headings are as sure, a column of numbers beats one of words, such as of the folders
 * that had each count. */
static unsigned rank(const struct table_reader *r, const struct column *column)
{
    size_t role = column->heading.role;
    bool wants_number = role >= MAX_FEATURES ? role < ROLE_FILESYSTEM || role > ROLE_TIME
                                             : r->schema->features[role].kind != KIND_CATEGORY;
    return 2 * column->heading.certainty + !(wants_number && column->begins_with_word);
}

/* Targets and I/O nodes compete as one role, since a table has one count. */
static void bind_role(struct table_reader *r, size_t role)
{
    struct column *best = NULL;
    struct column *tied = NULL;
    for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++) {
        if (!competes_for(role, column->heading.role))
            continue;
        if (!best || rank(r, column) > rank(r, best)) {
            best = column;
            tied = NULL;
        } else if (rank(r, column) == rank(r, best)) {
            tied = column;
        }
    }
    if (!best)
        return;
    role = best->heading.role;
    if (tied)
        table_problem(r, "columns '%s' and '%s' could both be the %s; choose with --column %s",
                      best->name.text, tied->name.text,
                      competes_for(ROLE_TARGETS, role) ? "count" : role_name(role, r->schema),
                      table_suggest_column(r, role, best, "").text);
    best->role = role;
    best->has_value_rules = rules_find(r->rules, RULE_VALUE, role) != NULL;
    r->of_role[role] = best;
}

static bool is_supplied(const struct table_reader *r, size_t role)
{
    return r->of_role[role] || r->preset[role];
}

/* Columns of writes beside some of reads: the table is read once for each. It takes a flag for
 * each operation to keep both. */
static void choose_operation(struct table_reader *r, size_t role)
{
    enum certainty surest[3] = {NOT_KNOWN}; /* of writes, of reads, and of neither */
    for (const struct column *c = r->columns; c < r->columns + r->sheet.width; c++) {
        enum certainty *slot = &surest[c->heading.operation ? *c->heading.operation == 'r' : 2];
        if (c->heading.role == role && c->heading.certainty > *slot)
            *slot = c->heading.certainty;
    }
    if (surest[2] >= surest[0] || surest[2] >= surest[1] || is_supplied(r, FEATURE_OPERATION) ||
        (surest[0] == NAMED_BY_FLAG) != (surest[1] == NAMED_BY_FLAG))
        return;
    r->has_both_operations = true;
    for (struct column *c = r->columns; c < r->columns + r->sheet.width; c++)
        if (c->heading.role == role && c->heading.operation &&
            (*c->heading.operation == 'r') != r->wants_reads) {
            c->heading.role = NO_ROLE;
            c->dismissed = true;
        }
}

static void bind_result_role(struct table_reader *r, size_t role)
{
    choose_operation(r, role);
    bind_role(r, role);
}

static void bind_count_and_result(struct table_reader *r)
{
    columns_bind_source(r);
    bind_role(r, ROLE_TARGETS);
    r->count_role =
        is_supplied(r, ROLE_IO_NODES) && !r->of_role[ROLE_TARGETS] ? ROLE_IO_NODES : ROLE_TARGETS;
    r->lacks_count =
        !is_supplied(r, r->count_role) && !r->is_of_production && !(r->tool && r->may_lack_count);
    if (r->lacks_count && r->tool)
        table_problem(r,
                      "%s does not record the stripe count. Give it with --set ost_number=N, or "
                      "take it from the path with --path-pattern",
                      r->tool);
    else if (r->lacks_count)
        table_problem(r,
                      "no column gives the count%s. Name it with --column "
                      "ost_number=NAME or --column io_nodes=NAME, or give the whole file one with "
                      "--set ost_number=N or --path-pattern",
                      table_columns_shown(r));

    bool runtime_asked = rules_find(r->rules, RULE_COLUMN, ROLE_RUNTIME) &&
                         !rules_find(r->rules, RULE_COLUMN, ROLE_BANDWIDTH);
    bind_result_role(r, runtime_asked ? ROLE_RUNTIME : ROLE_BANDWIDTH);
    if (!r->of_role[ROLE_BANDWIDTH] && !r->of_role[ROLE_RUNTIME])
        bind_result_role(r, runtime_asked ? ROLE_BANDWIDTH : ROLE_RUNTIME);
    r->result_role = r->of_role[ROLE_RUNTIME] ? ROLE_RUNTIME : ROLE_BANDWIDTH;
    const struct column *result = r->of_role[r->result_role];
    r->lacks_result = !result;
    if (!result)
        table_problem(r,
                      "no column gives the result%s. Name it with --column "
                      "bandwidth=NAME[:UNIT] or --column runtime=NAME[:UNIT]",
                      table_columns_shown(r));
    else if (!r->preset[FEATURE_OPERATION] && result->heading.operation)
        r->preset[FEATURE_OPERATION] = result->heading.operation;
    if (!is_supplied(r, FEATURE_OPERATION))
        r->preset[FEATURE_OPERATION] = heading_operation(r->sheet.name.text);
    r->operation_is_assumed = !is_supplied(r, FEATURE_OPERATION);
    if (r->operation_is_assumed)
        r->preset[FEATURE_OPERATION] = r->is_titled_reads ? "read" : "write";
    columns_bind_records(r);
    if (r->is_of_production && r->time_count == 0)
        table_problem(r,
                      "no column says when each run ended%s. Name it with "
                      "--column time=NAME",
                      table_columns_shown(r));
}

/* A flag may be meant for another of several files, so it is no error while the role is filled. */
static void check_rule_was_met(struct table_reader *r, const struct rule *rule)
{
    const struct column *column = rule->role < ROLE_COUNT ? r->of_role[rule->role] : NULL;
    bool names_column = rule->kind == RULE_COLUMN || rule->kind == RULE_FEATURE;
    bool missed = names_column && sheet_find(&r->sheet, rule->name.text) < 0 &&
                  !(r->used_headings && is_supplied(r, rule->role) &&
                    word_in(folded(rule->name.text).text, r->used_headings));
    bool may_be_elsewhere = r->met_rules && rule->kind == RULE_COLUMN && rule->role < ROLE_TARGETS;
    if (r->met_rules && (!missed || is_supplied(r, rule->role)))
        r->met_rules[rule - r->rules->list] = true;
    if (missed && !is_supplied(r, rule->role) && !may_be_elsewhere)
        table_problem(r, "there is no column '%s'%s", shown(rule->name.text).text,
                      table_columns_shown(r));
    else if (missed && column && rule->kind == RULE_COLUMN)
        note(r->notes, NOTE_NOTICE, "%s: there is no column '%s', so %s comes from '%s'",
             r->name.text, shown(rule->name.text).text, role_name(rule->role, r->schema),
             column->name.text);
    else if (rule->kind == RULE_SET && column && r->path)
        note(r->notes, NOTE_NOTICE, "%s: column '%s' gives %s, so --set fills only its empty cells",
             r->name.text, column->name.text, role_name(rule->role, r->schema));
}

void columns_assign_roles(struct table_reader *r)
{
    read_headings(r);
    bool has_row = sheet_next(&r->sheet, NULL) == SCAST_OK && r->sheet.row->used > 0;
    for (size_t i = 0; has_row && i < r->sheet.width; i++) {
        const char *cell = r->sheet.row->cells[i];
        r->columns[i].begins_with_word = !cell_is_number(cell) && !cell_is_missing(cell);
    }
    sheet_rewind(&r->sheet);
    for (size_t i = 0; i < r->rules->count; i++)
        apply_rule(r, i);
    bool any = false;
    for (size_t role = 0; role <= ROLE_MECHANISM; role++) {
        if (r->has_results || role != ROLE_STRIPE_SIZE)
            bind_role(r, role);
        any |= role <= ROLE_PPN && r->of_role[role];
    }
    if (r->has_results)
        bind_count_and_result(r);
    else if (!any)
        table_problem(r,
                      "no column is a feature of a pattern%s. Name them with "
                      "--column ROLE=NAME",
                      table_columns_shown(r));

    for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++) {
        size_t role = column->heading.role;
        column->dismissed |= role == ROLE_TIME ||
                             (column->heading.is_record && column->role == NO_ROLE) ||
                             (!r->has_results && role >= ROLE_TARGETS && role != NO_ROLE);
    }
    for (size_t i = 0; i < r->rules->count; i++)
        check_rule_was_met(r, &r->rules->list[i]);
    if (is_supplied(r, ROLE_PPN) && !is_supplied(r, FEATURE_NODES) &&
        !is_supplied(r, FEATURE_PROCS)) {
        table_problem(
            r, "processes per node need the nodes too; give them with --column nodes=NAME or "
               "--set nodes=N");
        remedy_add_rule(r->options->remedies, RULE_SET, (struct remedy){{"nodes="}, "N", "1"});
    }
}
