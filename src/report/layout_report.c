#include "report/layout_report.h"

#include <string.h>

#include "base/units.h"
#include "report/advice_report.h"

static json_t *json_found(const struct found_layout *found)
{
    json_t *object =
        json_with(json_striping(found->striping), "all_targets", json_boolean(found->uses_all));
    object = json_with(object, "pool", json_text(found->pool));
    object = json_with(object, "progressive", json_boolean(found->is_progressive));
    object = json_with(object, "inherited", json_boolean(found->is_inherited));
    return json_with(object, "recipe", json_text(found->restore_args));
}

static const struct advice *advice_of(const struct change_report *r)
{
    return r->wanted ? r->wanted->advice : NULL;
}

static void name_script(char path[PATH_MAX], const struct change_report *r)
{
    path[0] = '\0';
    if (r->outcome->has_hints)
        text_append(path, PATH_MAX, "%s/%s", r->place->directory, HINT_FILE_NAMES[SCRIPT_FILE]);
}

static void write_json(struct buffer *buffer, const struct change_report *r)
{
    const struct place *place = r->place;
    const struct layout_change *outcome = r->outcome;
    char script[PATH_MAX];
    name_script(script, r);
    json_t *commands = json_array();
    for (const char *line = place->fs.actions; line && *line; line += strcspn(line, "\n") + 1)
        commands = json_then(commands, json_stringn(line, strcspn(line, "\n")));
    json_t *advice =
        advice_of(r)
            ? json_advice(&(struct advice_report){.model = r->model, .schema = r->wanted->schema},
                          advice_of(r))
            : json_null();
    buffer_add_json(
        buffer, json_pack("{s:s, s:s, s:b, s:b, s:o, s:o, s:o, s:o, s:o, s:I, s:o}", "directory",
                          place->directory, "type", place->fs.driver->key, "dry_run",
                          place->fs.is_dry, "changed", outcome->is_changed, "before",
                          json_found(&outcome->before), "after", json_found(&outcome->after),
                          "commands", commands, "hints", json_text(script), "saved_in",
                          json_text(outcome->undos_left ? shown(place->history.path).text : NULL),
                          "undos_left", (json_int_t)outcome->undos_left, "advice", advice));
    buffer_add(buffer, "\n");
}

static void write_csv(struct buffer *buffer, const struct change_report *r)
{
    csv_headings(
        buffer, "directory,dry_run,changed,former_count,former_stripe_size,count,stripe_size,pool");
    csv_end_row(buffer);
    csv_text(buffer, r->place->directory);
    csv_number(buffer, r->place->fs.is_dry);
    csv_number(buffer, r->outcome->is_changed);
    csv_striping(buffer, r->outcome->before.striping);
    csv_striping(buffer, r->outcome->after.striping);
    csv_text(buffer, r->outcome->after.pool);
    csv_end_row(buffer);
}

static void write_command(struct buffer *buffer, const char *label, const char *start,
                          const char *path)
{
    char word[COMMAND_SIZE];
    (void)text_shell_word(word, sizeof word, path); /* it has room for any path */
    buffer_add(buffer, "%s:\n  %s %s\n", label, start, word);
}

static void write_text(struct buffer *buffer, const struct change_report *r)
{
    const struct place *place = r->place;
    const struct layout_change *outcome = r->outcome;
    bool is_dry = place->fs.is_dry;
    buffer_add(buffer, "%s%s\n", place->directory,
               is_dry                ? " (dry run: nothing is changed)"
               : outcome->is_changed ? ""
                                     : " had this layout already");
    size_t start = buffer->size;
    if (outcome->is_changed)
        buffer_add(buffer, "  %s\t%s\n", is_dry ? "has" : "had",
                   found_shown(&outcome->before).text);
    buffer_add(buffer, "  %s\t%s\n", is_dry ? "would get" : "has",
               found_shown(&outcome->after).text);
    const struct advice_point *chosen = advice_of(r) ? advice_of(r)->chosen : NULL;
    if (chosen && is_known(chosen->mib_s) && !r->model->platform.runtime_only)
        buffer_add(buffer, "  expect\t%s MiB/s, likely %s to %s (%s)\n",
                   figure_shown(chosen->mib_s).text, figure_shown(chosen->low).text,
                   figure_shown(chosen->high).text, basis_name(chosen->basis));
    buffer_align(buffer, start, "l");
    if (is_dry && place->fs.actions)
        buffer_add(buffer, "It would do the same as:\n");
    for (const char *line = place->fs.actions; is_dry && line && *line;
         line += strcspn(line, "\n") + 1)
        buffer_add(buffer, "  %.*s\n", (int)strcspn(line, "\n"), line);
    buffer_add(buffer, "Existing files keep their layout; only new ones get this.\n");
    char script[PATH_MAX];
    name_script(script, r);
    if (*script)
        write_command(buffer,
                      is_dry ? "It would write MPI-IO hints, which a job script takes with"
                             : "For the matching MPI-IO hints, put this in the job script",
                      ".", script);
    if (outcome->undos_left > 0 && !is_dry)
        write_command(buffer,
                      !r->wanted ? "To take back the change before that too" : "To take it back",
                      "stripecast undo", place->directory);
}

void report_change(struct buffer *buffer, enum format format, const struct change_report *report)
{
    (format == FORMAT_JSON  ? write_json
     : format == FORMAT_CSV ? write_csv
                            : write_text)(buffer, report);
}
