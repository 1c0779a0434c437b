#include "advise/remedy.h"

#include <string.h>

#include "advise/remedy_steps.h"
#include "fs/hints.h"

/* Further steps are rarely tried. Only the layouts of several groups go beyond this. */
enum { USUAL_STEPS = 4 };

static const struct operation_words {
    enum trait trait;
    const char *word, *capitalized;
} OPERATIONS[] = {{WRITES, "write", "Write"}, {READS, "read", "Read"}};

static bool is_same(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

void remedy_add(struct remedy *remedy, struct remedy_step step)
{
    for (size_t i = 0; i < remedy->count; i++)
        if (is_same(remedy->steps[i].text, step.text) &&
            is_same(remedy->steps[i].snippet, step.snippet))
            return;
    step.kind = step.snippet ? step.kind : SNIPPET_NONE;
    if (step.text && remedy->count < MAX_REMEDY_STEPS)
        remedy->steps[remedy->count++] = step;
}

static const char *value_named(const struct remedy_facts *facts, const char *name)
{
    for (size_t i = 0; i < MAX_REMEDY_VALUES; i++)
        if (is_same(facts->values[i].name, name))
            return facts->values[i].text;
    return NULL;
}

/* The first line of `pattern` with its values, or NULL if one is not known. */
static const char *fill_line(struct arena *arena, const char *pattern,
                             const struct remedy_facts *facts,
                             const struct operation_words *operation)
{
    const char *line = "";
    while (line) {
        int plain = (int)strcspn(pattern, "@\n");
        if (pattern[plain] != '@')
            return arena_format(arena, "%s%.*s", line, plain, pattern);
        const char *start = pattern + plain + 1;
        struct phrase name = phrase_of("%.*s", (int)strcspn(start, "@"), start);
        const char *value = is_same(name.text, "op")   ? operation->word
                            : is_same(name.text, "Op") ? operation->capitalized
                                                       : value_named(facts, name.text);
        if (!value)
            return NULL;
        line = arena_format(arena, "%s%.*s%s", line, plain, pattern, value);
        pattern = start + strlen(name.text) + 1;
    }
    return NULL;
}

static const char *fill(struct arena *arena, const char *pattern, const struct remedy_facts *facts)
{
    const char *text = NULL;
    for (const char *rest = pattern; rest && *rest; rest += *rest == '\n') {
        const char *last = NULL;
        for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
            if (!(facts->traits & OPERATIONS[i].trait) && (facts->traits & (READS | WRITES)))
                continue;
            const char *line = fill_line(arena, rest, facts, &OPERATIONS[i]);
            if (!line)
                return NULL;
            if (!is_same(line, last))
                text = text ? arena_format(arena, "%s\n%s", text, line) : line;
            last = line;
        }
        rest += strcspn(rest, "\n");
    }
    return text;
}

static const char *hint_lines(struct arena *arena, const struct step_row *row,
                              const struct remedy_facts *facts)
{
    struct hints hints = {0};
    for (size_t h = 0; h < COUNT_OF(row->hints) && row->hints[h][0]; h++)
        for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
            const char *key = fill_line(arena, row->hints[h][0], facts, &OPERATIONS[i]);
            const char *value = fill(arena, row->hints[h][1], facts);
            if (key && value && (facts->traits & OPERATIONS[i].trait))
                hints_set(&hints, key, value);
        }
    return hints_as_shell(arena, &hints, facts->dialects);
}

/* A step for a library that only the file's name suggests says so. */
static const char *text_of(struct arena *arena, const struct step_row *row,
                           const struct remedy_facts *facts)
{
    const char *text = fill(arena, row->text, facts);
    unsigned libraries = row->libraries & facts->libraries;
    if (!text || !facts->is_library_guessed || !libraries)
        return text;
    return arena_format(arena, "If the program uses %s: %s",
                        libraries == LIB_HDF5      ? "HDF5"
                        : libraries == LIB_NETCDF  ? "NetCDF-4"
                        : libraries == LIB_PNETCDF ? "PnetCDF"
                                                   : "NetCDF-4 or PnetCDF",
                        text);
}

static bool changes_code(const struct step_row *row)
{
    return row->changes_code || row->c || row->python;
}

static bool applies(const struct step_row *row, const struct remedy_facts *facts)
{
    return (row->causes >> facts->cause->code & 1U) &&
           (!row->libraries || (row->libraries & facts->libraries)) &&
           (facts->traits & row->needs) == row->needs && !(facts->traits & row->unless);
}

static void add_row(struct remedy *remedy, struct arena *arena, const struct step_row *row,
                    const struct remedy_facts *facts)
{
    if (row->add) {
        row->add(remedy, arena, facts);
        return;
    }
    struct remedy_step step = {.text = text_of(arena, row, facts),
                               .changes_code = changes_code(row)};
    bool has_hints = row->hints[0][0] != NULL;
    bool is_python = facts->traits & IS_PYTHON;
    step.kind = !step.changes_code ? SNIPPET_SHELL : is_python ? SNIPPET_PYTHON : SNIPPET_C;
    step.snippet = has_hints            ? hint_lines(arena, row, facts)
                   : !step.changes_code ? fill(arena, row->shell, facts)
                                        : fill(arena, is_python ? row->python : row->c, facts);
    if (step.snippet || !has_hints)
        remedy_add(remedy, step);
}

struct remedy cause_remedy(struct arena *arena, const struct cause *cause,
                           const struct job_profile *profile, const struct log_advice *advice)
{
    struct remedy_facts facts = remedy_facts_of(arena, cause, profile, advice);
    struct remedy remedy = {0};
    for (int is_code = 0; is_code <= 1; is_code++)
        for (const struct step_row *row = REMEDY_STEPS;
             row < REMEDY_STEPS + REMEDY_STEP_COUNT && remedy.count < USUAL_STEPS; row++)
            if (changes_code(row) == is_code && applies(row, &facts))
                add_row(&remedy, arena, row, &facts);
    if (remedy.count == 0)
        remedy_add(&remedy, (struct remedy_step){.text = "Show this log to the site's support."});
    return remedy;
}

const char *remedy_text(struct arena *arena, const struct remedy *remedy)
{
    const char *text = "";
    for (size_t i = 0; text && i < remedy->count; i++) {
        const struct remedy_step *step = &remedy->steps[i];
        text = arena_format(arena, "%s%s%s%s%s", text, i ? "\n\n" : "", step->text,
                            step->snippet ? "\n" : "", step->snippet ? step->snippet : "");
    }
    return text;
}
