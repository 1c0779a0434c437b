#include "report/study_defaults.h"

#include "base/units.h"
#include "fs/commands.h"
#include "report/fields.h"

struct phrase steps_shown(const struct layout *layout)
{
    struct phrase text = {""};
    for (const struct component *c = layout->components; c < layout->components + layout->count;
         c++)
        text_list(
            text.text, sizeof text.text,
            c->end != TO_END_OF_FILE
                ? phrase_of("%u up to %s", c->striping.count, size_shown((double)c->end).text).text
                : phrase_of("%s %s", layout->count > 1 ? "then" : "always",
                            c->striping.count == MAX_COUNT
                                ? "all"
                                : phrase_of("%u", c->striping.count).text)
                      .text);
    return text;
}

static struct phrase default_shown(const struct study *s, const struct study_result *r)
{
    if (r->kind == RESULT_MODEL)
        return phrase_of("advice for each job");
    if (r->kind == RESULT_GUIDE)
        return phrase_of("the table for the user guide");
    return r->kind == RESULT_SINGLE ? striping_shown(s->set->platform, s->defaults->single)
                                    : steps_shown(&s->defaults->progressive);
}

static void say_commands(struct doc_section *section, struct doc_section *commands,
                         const struct study *s)
{
    const struct platform *platform = s->set->platform;
    unsigned types = fs_types_possible(platform->origin[ORIGIN_FILESYSTEM]);
    struct layout plain = plain_layout(s->defaults->single);
    for (unsigned i = 0; i < FS_TYPE_COUNT && platform->resource == RESOURCE_TARGETS; i++) {
        bool in_steps = s->defaults->progressive.count > 0 && FS_TYPES[i]->has_components;
        scast_error why;
        if (!(types >> i & 1U))
            continue;
        const char *command =
            fs_command(section->arena, FS_TYPES[i], FS_SET,
                       in_steps ? &s->defaults->progressive : &plain, "DIR", &why);
        if (!command) {
            section_say(section, REMARK_AFTER, "%s.", why.text);
            continue;
        }
        section_say(section, REMARK_AFTER, "On %s:", FS_TYPES[i]->title);
        section_say(section, REMARK_COMMAND, "%s", command);
        row_begin(commands, false);
        put_text(commands, "name", NULL, FS_TYPES[i]->key);
        put_text(commands, "command", NULL, command);
    }
    if (commands->first)
        section_say(
            section, REMARK_AFTER,
            "Each replaces the layout of DIR for new files, its pool included, so note the old one "
            "first. Use it only on the file system that was measured.");
}

static void say_limits(struct doc_section *section, const struct study *s)
{
    const struct defaults *d = s->defaults;
    section_say(section, REMARK_AFTER,
                "Every measured pattern weighs the same, and your site's jobs may be another mix. "
                "A default is charged %g%% for each doubling of %s that a pattern does not need.",
                100 * s->options.training.tolerance, resources(s));
    if (d->progressive.count > 0)
        section_say(section, REMARK_AFTER,
                    "No progressive layout was run: its loss is predicted from the measured plain "
                    "ones. The measured files were of %s to %s, and say nothing about others.",
                    size_shown(d->smallest_file).text, size_shown(d->largest_file).text);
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
    const struct guide_row *rows = s->defaults->guide;
    const struct guide_row *end = rows + s->defaults->guide_rows;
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

static void describe_components(struct document *d, const struct layout *layout)
{
    struct doc_section *section = section_begin(d, "progressive_layout", NULL);
    for (const struct component *c = layout->components; c < layout->components + layout->count;
         c++) {
        row_begin(section, false);
        put_whole(section, "end", NULL, c->end == TO_END_OF_FILE ? NAN : (double)c->end);
        put_striping(section, c->striping);
    }
}

void describe_defaults(struct document *d, const struct study *s)
{
    struct doc_section *section = section_begin(d, "defaults", "The default to set");
    if (!s->defaults)
        return;
    section_say(
        section, REMARK_BEFORE,
        "For jobs that do not ask, the best single layout is %s.%s Each loss is that of a default "
        "designed in the same way without the tested pattern.",
        striping_shown(s->set->platform, s->defaults->single).text,
        s->defaults->progressive.count > 0 ? " The progressive one is for Lustre." : "");
    if (!study_can_judge(s->set))
        section_say(section, REMARK_BEFORE,
                    "It rests on too few patterns to be set for a whole site.");
    const struct study_results *all = &s->default_scores;
    for (const struct study_result *r = all->of; r < all->of + all->count; r++) {

        row_begin(section, false);
        put_text(section, "name", "", r->name.text);
        put_text(section, "summary", "layout", default_shown(s, r).text);
        put_whole(section, "count", NULL,
                  r->kind == RESULT_SINGLE ? (double)s->defaults->single.count : NAN);
        put_scores(section, &r->scores, SHOW_BRIEF);
        put_loss(section, "extra_loss", "more than advice", r->extra_loss);
        put_basis(section, NULL, r);
    }
    struct defaults_verdict verdict = study_judge_defaults(s);
    const struct study_result *fastest = verdict.faster_fixed;
    if (fastest)
        section_say(section, REMARK_AFTER,
                    "For speed alone, whatever it takes from other jobs, %s does better than the "
                    "single layout: it loses %.1f%% on %.1f %s.",
                    rule_shown(fastest).text, 100 * mean_loss(fastest), mean_count(fastest),
                    resources(s));
    const struct study_result *site = s->with_site.rule;
    if (site)
        section_say(section, REMARK_AFTER, "The present default (%s) loses %.1f%% on %.1f %s.%s",
                    steps_shown(&s->options.site_default).text, 100 * mean_loss(site),
                    mean_count(site), resources(s),
                    verdict.site_is_as_fast ? " A change would bring no speed." : "");
    say_commands(section, section_begin(d, "default_commands", NULL), s);
    say_limits(section, s);
    describe_components(d, &s->defaults->progressive);
    describe_guide(d, s);
}
