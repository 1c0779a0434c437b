#include "report/apply_report.h"

#include "base/units.h"
#include "report/advice_json.h"

static json_t *json_layout(const struct layout *layout)
{
    char text[LAYOUT_TEXT_SIZE];
    layout_text(text, layout);
    return json_text(text);
}

/* The count, size and pool are what new files get where most of the job's data will lie. */
static json_t *json_found(const struct found_layout *found, const struct change_report *r)
{
    if (r->is_unread)
        return json_null();
    double size = r->plan ? r->plan->layout.file_size : NAN;
    const struct component *asked = &found->layout.components[bulk_component(&found->layout, size)];
    const struct component *bulk =
        &found->granted.components[bulk_component(&found->granted, size)];
    uint32_t count = bulk->striping.count == EVERY_TARGET ? 0 : bulk->striping.count;
    json_t *object = json_striping((struct striping){count, bulk->striping.stripe_size});
    object = json_with(object, "all_targets", json_boolean(asked->striping.count == EVERY_TARGET));
    object = json_with(object, "pool", json_text(bulk->pool));
    object = json_with(object, "progressive", json_boolean(found_is_progressive(found)));
    object = json_with(object, "inherited", json_boolean(found->is_inherited));
    object = json_with(object, "layout", json_layout(&found->layout));
    object = json_with(object, "granted", json_layout(&found->granted));
    return json_with(object, "recipe", json_text(found->recipe));
}

static const struct advice *advice_of(const struct change_report *r)
{
    return r->plan ? r->plan->advice : NULL;
}

static const char *kept_because(const struct change_report *r)
{
    return r->plan ? r->plan->kept_because.text : "";
}

static void name_script(char path[PATH_MAX], const struct change_report *r)
{
    path[0] = '\0';
    if (r->change->has_hints)
        text_append(path, PATH_MAX, "%s/%s", r->directory->path, HINT_FILE_NAMES[SCRIPT_FILE]);
}

static json_t *json_change(const struct change_report *r)
{
    const struct directory *directory = r->directory;
    const struct layout_change *change = r->change;
    char script[PATH_MAX];
    name_script(script, r);
    json_t *commands = json_array();
    for (const struct fs_action *action = directory->fs.actions; action; action = action->next)
        commands = json_then(commands, json_string(action->command));
    json_t *lifted = json_array();
    for (unsigned guard = 0; guard < GUARD_COUNT; guard++)
        if (r->guards->lifted >> guard & 1U)
            lifted = json_then(lifted, json_string(guard_name((enum guard)guard)));
    json_t *advice =
        advice_of(r) ? json_advice(&(struct advice_report){.advisor = r->plan->advisors.list,
                                                           .model = r->plan->advisors.list->model,
                                                           .schema = r->plan->question.schema},
                                   advice_of(r))
                     : json_null();
    return json_pack(
        "{s:s, s:o, s:b, s:b, s:o, s:o, s:o, s:o, s:o, s:I, s:o, s:o, s:o, s:o}", "directory",
        directory->path, "type", json_text(r->is_unread ? NULL : directory->fs.driver->key),
        "dry_run", directory->fs.is_dry, "changed", change->is_changed, "before",
        json_found(&change->before, r), "after", json_found(&change->after, r), "commands",
        commands, "hints", json_text(script), "saved_in",
        json_text(change->undos_left ? shown(directory->history.path).text : NULL), "undos_left",
        (json_int_t)change->undos_left, "guards_lifted", lifted, "advice", advice, "held_by",
        json_text(change->held_by.text), "kept_because", json_text(kept_because(r)));
}

static void write_command(struct buffer *buffer, const char *label, const char *start,
                          const char *path)
{
    char word[4 * PATH_MAX + 4];
    (void)text_shell_word(word, sizeof word, path); /* it has room for any path */
    buffer_add(buffer, "%s:\n  %s %s\n", label, start, word);
}

static void write_nothing_undone(struct buffer *buffer, const struct change_report *r)
{
    const struct layout_change *change = r->change;
    if (*change->held_by.text)
        buffer_add(buffer, "%s is held by %s. The last job to end takes the layout back.\n",
                   r->directory->path, change->held_by.text);
    else
        buffer_add(buffer, "%s has nothing of your run to take back.\n", r->directory->path);
    if (change->undos_left > 0)
        write_command(buffer, "To take back the apply before it", "stripecast undo --apply",
                      r->directory->path);
}

/* What the count rests on, where that is no measurement. */
static void write_basis(struct buffer *buffer, const struct change_report *r)
{
    const struct advice *advice = advice_of(r);
    if (advice && advisor_is_rule(r->plan->advisors.list)) {
        buffer_paragraph(buffer, 0, "%s", rule_notice(r->plan->advisors.list).text);
    } else if (advice && advice->outlier_count > 0) {
        buffer_add(buffer, "The job is outside what was measured:\n");
        for (size_t i = 0; i < advice->outlier_count; i++)
            buffer_paragraph(buffer, 2, "%s", advice->outliers[i].reason.text);
    }
}

static void write_kept(struct buffer *buffer, const struct change_report *r)
{
    uint32_t count = advice_of(r)->chosen->striping.count;
    buffer_add(buffer, "%s keeps %s\n", r->directory->path, found_shown(&r->change->after).text);
    buffer_paragraph(buffer, 0, "It stays, as %s. --force sets %u target%s all the same.",
                     kept_because(r), count, plural(count));
    write_basis(buffer, r);
}

static void write_prediction(struct buffer *buffer, const struct change_report *r)
{
    const struct advice *advice = advice_of(r);
    const struct advice_point *chosen = advice->chosen;
    if (is_known(chosen->mib_s) && !r->plan->advisors.list->model->platform.runtime_only)
        buffer_add(buffer, "  expect\t%s MiB/s, likely %s to %s (%s)\n",
                   figure_shown(chosen->mib_s).text, figure_shown(chosen->low).text,
                   figure_shown(chosen->high).text, basis_name(chosen->basis));
    if (advice->outlier_count > 0 && advice->has_current && is_known(advice->gain) &&
        chosen->striping.count != advice->current.striping.count)
        buffer_add(buffer, "  gain\t%.2f times the speed, likely %.2f to %.2f\n", advice->gain,
                   advice->gain_low, advice->gain_high);
}

static void write_text(struct buffer *buffer, const struct change_report *r)
{
    const struct directory *directory = r->directory;
    const struct layout_change *change = r->change;
    bool is_dry = directory->fs.is_dry;
    if (r->is_for_run && !change->is_changed) {
        write_nothing_undone(buffer, r);
        return;
    }
    if (*kept_because(r)) {
        write_kept(buffer, r);
        return;
    }
    buffer_add(buffer, "%s%s\n", directory->path,
               is_dry               ? " (dry run: nothing is changed)"
               : change->is_changed ? ""
                                    : " had this layout already");
    size_t start = buffer->size;
    if (change->is_changed)
        buffer_add(buffer, "  %s\t%s\n", is_dry ? "has" : "had", found_shown(&change->before).text);
    buffer_add(buffer, "  %s\t%s\n", is_dry ? "would get" : "has",
               found_shown(&change->after).text);
    bool is_count_granted =
        !advice_of(r) || bulk_count(&change->after.granted, r->plan->layout.file_size) ==
                             advice_of(r)->chosen->striping.count;
    if (advice_of(r) && is_count_granted && !r->plan->may_fall_short)
        write_prediction(buffer, r);
    buffer_align(buffer, start, "l");
    if (!is_count_granted)
        buffer_add(buffer,
                   "The advice is for a count of %u, so it predicts nothing for these files.\n",
                   advice_of(r)->chosen->striping.count);
    write_basis(buffer, r);
    if (is_dry && directory->fs.actions)
        buffer_add(buffer, "It would do the same as:\n");
    for (const struct fs_action *a = directory->fs.actions; is_dry && a; a = a->next)
        buffer_add(buffer, "  %s\n", a->command);
    buffer_add(buffer, "Existing files keep their layout; only new ones get this.\n");
    char script[PATH_MAX];
    name_script(script, r);
    if (*script)
        write_command(buffer,
                      is_dry ? "It would write MPI-IO hints, which a job script takes with"
                             : "For the matching MPI-IO hints, put this in the job script",
                      ".", script);
    if (change->undos_left > 0 && !is_dry)
        write_command(
            buffer, !r->plan ? "To take back the change before that too" : "To take it back",
            r->is_for_run ? "stripecast undo --apply" : "stripecast undo", directory->path);
}

void report_change(struct buffer *buffer, enum format format, const struct change_report *report)
{
    if (format == FORMAT_TEXT) {
        write_text(buffer, report);
        return;
    }
    struct result_writer writer = {.buffer = buffer, .format = format};
    result_columns(
        &writer,
        "directory dry_run changed former_count=before.count former_stripe_size=before.stripe_size "
        "count=after.count stripe_size=after.stripe_size pool=after.pool basis=advice.basis "
        "kept_because");
    result_write(&writer, json_change(report));
}
