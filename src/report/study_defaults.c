#include "report/study_defaults.h"

#include <string.h>

#include "base/units.h"
#include "fs/commands.h"
#include "model/placement.h"
#include "report/fields.h"

static struct phrase default_shown(const struct study *s, const struct study_result *r)
{
    if (r->kind == RESULT_MODEL)
        return phrase_of("advice for each job");
    if (r->kind == RESULT_GUIDE)
        return phrase_of("the table for the user guide");
    return r->kind == RESULT_SINGLE ? striping_shown(s->set->platform, s->proposal->defaults.single)
                                    : steps_shown(&s->proposal->defaults.progressive);
}

/* Gives each file system's own command. Returns the layout for stripecast's commands, or NULL if
 * none can be set. */
static const struct layout *say_native_commands(struct doc_section *section,
                                                struct doc_section *commands, const struct study *s)
{
    const struct defaults *defaults = &s->proposal->defaults;
    if (s->set->platform->resource != RESOURCE_TARGETS)
        return NULL;
    unsigned types = is_progressive(&s->options.site_default)
                         ? fs_types_named("lustre")
                         : fs_types_possible(s->set->platform->origin[ORIGIN_FILESYSTEM]);
    const struct layout *settable = types ? NULL : &defaults->to_set_plain;
    for (unsigned i = 0; i < FS_TYPE_COUNT; i++) {
        if (!(types >> i & 1U))
            continue;
        const struct layout *layout =
            FS_TYPES[i]->has_components ? &defaults->to_set : &defaults->to_set_plain;
        scast_error why;
        const char *command = fs_command(section->arena, FS_TYPES[i], FS_SET, layout, "DIR", &why);
        if (!command) {
            section_say(section, REMARK_AFTER, "%s.", why.text);
            continue;
        }
        if (!settable || FS_TYPES[i]->has_components)
            settable = layout;
        section_say(section, REMARK_AFTER, "On %s:", FS_TYPES[i]->title);
        section_say(section, REMARK_COMMAND, "%s", command);
        row_begin(commands, false);
        put_text(commands, "name", NULL, FS_TYPES[i]->key);
        put_text(commands, "command", NULL, command);
    }
    return settable;
}

static const char *command_with_layout(struct arena *arena, const char *start, const char *layout)
{
    struct words words = {.arena = arena};
    (void)words_split(&words, start);
    words_add(&words, "%s", layout);
    const char *command = words_shown(&words);
    return command ? command : ""; /* the lack of memory sticks in the arena */
}

static void say_commands(struct document *d, struct doc_section *section, const struct study *s)
{
    const struct layout *layout =
        say_native_commands(section, section_begin(d, "default_commands", NULL), s);
    char text[LAYOUT_TEXT_SIZE] = "";
    const char *measure = "";
    const char *set = "";
    if (layout) {
        layout_text(text, layout);
        measure = command_with_layout(
            section->arena,
            "stripecast calibrate DIR --budget 1h -o trial.csv --layout current --layout", text);
        set = command_with_layout(section->arena, "stripecast apply DIR --layout", text);
        section_say(section, REMARK_AFTER,
                    "Use it only on the file system that was measured. To measure it first, beside "
                    "the layout that DIR has now:");
        section_say(section, REMARK_COMMAND, "%s", measure);
        section_say(section, REMARK_AFTER,
                    "To set it for the new files of DIR, and save the former layout for undo:");
        section_say(section, REMARK_COMMAND, "%s", set);
    }
    const struct job_mix *jobs = s->options.jobs;
    struct doc_section *summary = section_begin(d, "proposed_default", NULL);
    summary->is_single = true;
    row_begin(summary, false);
    put_text(summary, "layout", NULL, text);
    put_text(summary, "calibrate_command", NULL, measure);
    put_text(summary, "apply_command", NULL, set);
    put_whole(summary, "logs", NULL, jobs ? (double)jobs->logs : 0);
    put_percent(summary, "logs_outside", NULL, jobs ? s->proposal->outside : NAN);
}

static void say_rivals(struct doc_section *section, const struct study *s)
{
    struct defaults_verdict verdict = study_judge_defaults(s);
    const struct study_result *fastest = verdict.faster_fixed;
    if (fastest)
        section_say(section, REMARK_AFTER,
                    "For speed alone, whatever it takes from other jobs, %s does better than the "
                    "single layout: it loses %.1f%%, against %.1f%% on the same patterns.",
                    rule_shown(fastest).text, 100 * fastest->versus.other_loss,
                    100 * fastest->versus.loss);
    const struct layout *present = &s->options.site_default;
    const struct paired_scores *pair = &s->proposal->with_site;
    if (s->rivals.site && is_known(pair->loss))
        section_say(section, REMARK_AFTER,
                    "The present default (%s) loses %.1f%% on %.1f %s, and the proposed one %.1f%% "
                    "on %.1f, over the patterns measured at the counts of both.%s",
                    steps_shown(present).text, 100 * fabs(pair->other_loss), pair->other_count,
                    resources(s), 100 * pair->loss, pair->count,
                    verdict.site_is_as_fast ? " A change would bring no speed." : "");
    else if (present->count > 0)
        section_say(section, REMARK_AFTER,
                    "These runs cannot compare it with the present default (%s).",
                    steps_shown(present).text);
}

static void say_placement(struct doc_section *section, const struct study *s)
{
    const struct layout *present = &s->options.site_default;
    const char *measured = s->set->platform->origin[ORIGIN_POOL];
    const char *pool = pool_to_restripe(present, measured);
    bool keeps = false;
    for (const struct component *c = present->components; c < present->components + present->count;
         c++)
        keeps |= c->kind == COMPONENT_ON_MDT || strcmp(c->pool, pool) != 0;
    if (keeps)
        section_say(
            section, REMARK_AFTER,
            "The present default's components on the MDT or in other pools stay, as these "
            "runs say nothing of them. The losses take any pool to be like the one measured.");
    if (*pool && strcmp(pool, measured) != 0)
        section_say(section, REMARK_AFTER, "The counts hold for the pool %s only if it is like %s.",
                    shown(pool).text,
                    *measured ? phrase_of("%s, which was measured", shown(measured).text).text
                              : "the targets that were measured");
    if (present->count == 0 && s->set->platform->resource == RESOURCE_TARGETS)
        section_say(section, REMARK_AFTER,
                    "If the present default has pools or Data-on-MDT, give it with --current so "
                    "that they are kept.");
}

static void say_weights(struct doc_section *section, const struct study *s)
{
    const struct job_mix *jobs = s->options.jobs;
    if (jobs)
        section_say(
            section, REMARK_AFTER,
            "In the design and in these losses, each measured pattern weighs by the time in "
            "I/O of the jobs nearest to it, in %zu log%s. Of that time, %.0f%% is in jobs "
            "outside what was measured.",
            jobs->logs, plural(jobs->logs), 100 * s->proposal->outside);
    else
        section_say(section, REMARK_AFTER,
                    "Every measured pattern weighs the same. To weigh them by your site's jobs, "
                    "give a folder of Darshan logs with --logs.");
    section_say(section, REMARK_AFTER,
                "A default is charged %g%% for each doubling of %s that a pattern does not need.",
                100 * s->options.training.tolerance, resources(s));
}

static struct phrase bounds_shown(const struct study *s, size_t feature, const struct bounds *b)
{
    const struct schema *schema = &s->set->platform->schema;
    struct phrase text = {""};
    for (unsigned level = 0; b->barred && level < MAX_LEVELS; level++)
        if ((s->domain.all[feature].levels & ~b->barred) >> level & 1U)
            text_append(text.text, sizeof text.text, "%s%s", *text.text ? " or " : "",
                        feature_shown(schema, feature, level).text);
    if (isfinite(b->above))
        text = phrase_of("over %s", feature_shown(schema, feature, b->above).text);
    if (b->up_to == 1 && schema->features[feature].kind == KIND_WHOLE)
        return phrase_of("1");
    if (isfinite(b->up_to))
        text_append(text.text, sizeof text.text, "%sup to %s", *text.text ? ", " : "",
                    feature_shown(schema, feature, b->up_to).text);
    return text;
}

static void put_striping(struct doc_section *section, struct striping striping)
{
    put_whole(section, "count", NULL, striping.count);
    put_whole(section, "stripe_size", NULL,
              striping.stripe_size ? (double)striping.stripe_size : NAN);
}

static void describe_guide(struct document *d, const struct study *s)
{
    const struct guide_row *rows = s->proposal->defaults.guide;
    const struct guide_row *end = rows + s->proposal->defaults.guide_rows;
    struct doc_section *section = section_begin(d, "guide", "A table for the user guide");
    if (end - rows == 1)
        section_say(section, REMARK_BEFORE,
                    "No division of the jobs would do much better than one count.");
    bool is_used[MAX_FEATURES] = {false};
    for (const struct guide_row *row = rows; row < end; row++)
        for (size_t f = 0; f < s->set->platform->schema.count; f++)
            is_used[f] |= *bounds_shown(s, f, &row->bounds[f]).text != '\0';
    for (const struct guide_row *row = rows; row < end; row++) {
        char condition[1024] = "";
        row_begin(section, false);
        for (size_t f = 0; f < s->set->platform->schema.count; f++) {
            struct phrase text = bounds_shown(s, f, &row->bounds[f]);
            if (is_used[f])
                put_text(section, NULL, feature_name(s, f), *text.text ? text.text : "any");
            if (*text.text)
                text_append(condition, sizeof condition, "%s%s %s", *condition ? "; " : "",
                            feature_name(s, f), text.text);
        }
        put_text(section, "condition", NULL, *condition ? condition : "any job");
        put_text(section, NULL, "use", striping_shown(s->set->platform, row->striping).text);
        put_striping(section, row->striping);
        put_whole(section, "patterns", "measured patterns", (double)row->patterns);
    }
}

void describe_defaults(struct document *d, const struct study *s)
{
    struct doc_section *section = section_begin(d, "defaults", "The default to set");
    if (!s->proposal)
        return;
    section_say(
        section, REMARK_BEFORE,
        "For jobs that do not ask, the best single layout is %s.%s Each loss is that of a default "
        "designed in the same way without the tested pattern.",
        striping_shown(s->set->platform, s->proposal->defaults.single).text,
        s->proposal->defaults.progressive.count > 0 ? " The progressive one is for Lustre." : "");
    if (!study_can_judge(s->set))
        section_say(section, REMARK_BEFORE,
                    "It rests on too few patterns to be set for a whole site.");
    const struct study_results *all = &s->proposal->scores;
    bool has_gaps = false;
    for (size_t i = 0; i < all->count; i++)
        has_gaps |= !is_complete(&all->of[i], &all->of[all->count - 1]);
    for (const struct study_result *r = all->of; r < all->of + all->count; r++) {
        row_begin(section, false);
        put_text(section, "name", "", r->name.text);
        put_text(section, "summary", "layout", default_shown(s, r).text);
        put_whole(section, "count", NULL,
                  r->kind == RESULT_SINGLE ? (double)s->proposal->defaults.single.count : NAN);
        put_scores(section, &r->scores, SHOW_BRIEF);
        put_loss(section, "extra_loss", "more than advice", r->extra_loss);
        put_whole(section, "patterns", has_gaps ? "patterns" : NULL, (double)r->scores.patterns);
        put_basis(section, NULL, r);
    }
    if (has_gaps)
        section_say(section, REMARK_AFTER,
                    "Each is scored only on the patterns that were measured at its counts, and "
                    "'more than advice' is on those same patterns.");
    say_rivals(section, s);
    say_placement(section, s);
    say_commands(d, section, s);
    say_weights(section, s);
    const struct layout *steps = &s->proposal->defaults.progressive;
    if (steps->count > 0)
        section_say(section, REMARK_AFTER,
                    "The progressive layout's loss is predicted from the measured plain ones. The "
                    "measured files were of %s to %s, and say nothing about others.",
                    size_shown(s->proposal->defaults.smallest_file).text,
                    size_shown(s->proposal->defaults.largest_file).text);
    section = section_begin(d, "progressive_layout", NULL);
    for (const struct component *c = steps->components; c < steps->components + steps->count; c++) {
        row_begin(section, false);
        put_whole(section, "end", NULL, c->end == TO_END_OF_FILE ? NAN : (double)c->end);
        put_striping(section, c->striping);
        put_text(section, "pool", NULL, c->pool);
        put_number(section, doc_column_of("on_mdt", NULL, STYLE_FLAG), c->kind == COMPONENT_ON_MDT);
    }
    describe_guide(d, s);
}
