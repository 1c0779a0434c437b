#include "table/tool_runs.h"

#include <string.h>

struct tool_run tool_run_unknown(size_t line)
{
    return (struct tool_run){line, pattern_unknown(), NAN, NAN, NAN, NAN, "", "", "", "", ""};
}

scast_status tool_runs_add(struct tool_runs *runs, struct tool_run run, scast_error *err)
{
    if (runs->count == MAX_TOOL_RUNS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d results", MAX_TOOL_RUNS);
    const char **strings[] = {&run.api, &run.time, &run.tested, &run.options, &run.own_cells};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = **strings[i] ? arena_text(runs->arena, *strings[i]) : "";
    TRY_MEMORY(!runs->arena->failed &&
                   array_reserve(&runs->list, &runs->capacity, runs->count + 1, sizeof run),
               err);
    runs->list[runs->count++] = run;
    return SCAST_OK;
}

void tool_option_add(char options[MAX_TOOL_OPTION_BYTES], const char *key, const char *value)
{
    struct phrase word = shown(phrase_of("%s%s", key, value).text);
    for (char *at = word.text; (at = strpbrk(at, " \""));)
        *at = '_';
    if (!word_in(word.text, options))
        text_append(options, MAX_TOOL_OPTION_BYTES, "%s%s", *options ? " " : "", word.text);
}

double bytes_if_round(double bytes)
{
    enum { LARGEST_ODD_FACTOR = 15 };
    if (!(bytes >= 1 && bytes < 1e18))
        return NAN;
    uint64_t rest = (uint64_t)bytes;
    while (rest % 2 == 0 || rest % 5 == 0)
        rest /= rest % 2 == 0 ? 2 : 5;
    return rest <= LARGEST_ODD_FACTOR ? bytes : NAN;
}

struct text_line line_take(struct csv_cursor *cursor)
{
    struct text_line line;
    size_t length = size_min(strcspn(cursor->at, "\n"), sizeof line.text - 1);
    *(char *)mempcpy(line.text, cursor->at, length) = '\0';
    csv_skip_line(cursor);
    return line;
}

const char *unquoted(const char *line)
{
    return line + strspn(line, " \t>");
}

double number_after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    if (!at)
        return NAN;
    at += strlen(label);
    at += strspn(at, " ");
    int digits = (int)strspn(at, "0123456789.");
    double value;
    if (!quantity_parse(&value, QUANTITY_NONE, phrase_of("%.*s", digits, at).text))
        return NAN;
    int letters = 0;
    while (is_letter(at[digits + letters]))
        letters++;
    double factor = unit_factor(QUANTITY_SIZE, phrase_of("%.*s", letters, at + digits).text);
    return factor > 0 ? value * factor : value;
}

scast_status each_json_object(const char *text, json_taker *take, void *context, scast_error *err)
{
    const char *end = text + strlen(text);
    const char *parsed = text; /* so that no byte is parsed twice, also after a failure */
    for (struct csv_cursor c = {text, 1}; *c.at; csv_skip_line(&c)) {
        const char *at = c.at + strspn(c.at, " \t");
        bool is_list = *at == '[' && at[1 + strspn(at + 1, " \t\n")] == '{';
        if ((*at != '{' && !is_list) || at < parsed)
            continue;
        /* fio prints 2^64 - 1 for a minimum of no values, which is too large for an integer. */
        json_error_t outcome;
        json_t *value = json_loadb(at, (size_t)(end - at),
                                   JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &outcome);
        parsed = at + (outcome.position > 1 ? outcome.position - 1 : 0);
        scast_status status = json_is_array(value) ? SCAST_OK : take(context, value, c.line, err);
        for (size_t i = 0; i < json_array_size(value) && status == SCAST_OK; i++)
            status = take(context, json_array_get(value, i), c.line, err);
        json_decref(value);
        TRY(status);
    }
    return SCAST_OK;
}
