/* The steps of a remedy that change a layout. */
#include "advise/log_commands.h"
#include "advise/remedy_steps.h"
#include "base/units.h"

/* Lustre's unit of stripe sizes, and the range in which they are usual. */
static const double STRIPE_UNIT = 64 * KIB;
static const double SMALLEST_STRIPE = MIB;
static const double LARGEST_STRIPE = 64 * MIB;

static void add_commands(struct remedy *remedy, struct arena *arena, const char *text,
                         struct layout_commands commands)
{
    if (!commands.apply)
        return;
    const char *lines = commands.show ? arena_format(arena, "%s\n%s", commands.show, commands.apply)
                                      : commands.apply;
    if (lines && commands.undo)
        lines = arena_format(arena, "%s\n# To undo: %s", lines, commands.undo);
    remedy_add(remedy, (struct remedy_step){text, lines, SNIPPET_SHELL, false});
}

static void add_note(struct remedy *remedy, const struct group_advice *a, enum finding note)
{
    if (has_finding(&a->findings, note))
        remedy_add(remedy, (struct remedy_step){.text = a->findings.of[note].text});
}

static void add_new_directory(struct remedy *remedy, struct arena *arena,
                              const struct group_advice *a, const char *opening)
{
    const char *lines = new_directory_commands(arena, a);
    const char *text = arena_format(
        arena, "%s a new directory%s, %s. No layout that exists is changed.", opening,
        a->directory || safe_directory(a->group) ? "" : " (run this where the files are)",
        a->group->is_input ? "copy the input into it, and read the copy" : "and write there");
    if (lines)
        remedy_add(remedy, (struct remedy_step){text, lines, SNIPPET_SHELL, false});
}

/* `change` is a sentence. Without `is_first`, only one way is given. */
static void add_change(struct remedy *remedy, struct arena *arena, const struct group_advice *a,
                       const char *change, bool is_first)
{
    struct layout_commands commands = sole_commands(arena, a);
    if (commands.moves_data && a->group->files == 1 && a->group->has_exact_paths) {
        add_commands(remedy, arena,
                     arena_format(arena,
                                  "%s This copies the data, and blocks other access meanwhile.",
                                  change),
                     commands);
    } else if (a->group->is_input || !a->directory) {
        const char *why = a->findings.of[FINDING_SHARED_DIRECTORY].text;
        const char *opening = arena_format(arena, "%s %s%sMake", change, why, *why ? " " : "");
        if (opening)
            add_new_directory(remedy, arena, a, opening);
    } else {
        const char *shared = a->findings.of[FINDING_SHARED_DIRECTORY].text;
        add_commands(remedy, arena,
                     arena_format(arena,
                                  "%s Only new files get it, so move old output away first.%s%s",
                                  change, *shared ? " " : "", shared),
                     commands);
        if (is_first)
            add_new_directory(remedy, arena, a, "Without stripecast at hand, make");
    }
}

static struct phrase count_shown(const struct group_advice *a, bool is_by_rule)
{
    if (!is_by_rule)
        return verdict_shown(a);
    return phrase_of("Try %u targets instead of %u. That goes by rule, for large requests from "
                     "several nodes%s.",
                     a->advised.count, a->current.count,
                     a->advisor && a->advisor->question.targets >= a->advised.count
                         ? ""
                         : ", and the number of targets is not known");
}

static void add_count(struct remedy *remedy, struct arena *arena, const struct group_advice *a,
                      bool is_by_rule, bool is_first)
{
    const char *romio = a->findings.of[FINDING_ROMIO_WRITERS].text;
    const char *text =
        arena_format(arena, "%s%s%s", count_shown(a, is_by_rule).text, *romio ? " " : "", romio);
    if (a->fs_types && text) {
        add_change(remedy, arena, a, text, is_first);
        return;
    }
    remedy_add(remedy, (struct remedy_step){.text = text});
    add_note(remedy, a, FINDING_SAME_FILES);
    add_note(remedy, a, FINDING_NO_COMMAND);
}

struct remedy layout_remedy(struct arena *arena, const struct group_advice *advice)
{
    struct remedy remedy = {0};
    if (advice->has_advised)
        add_count(&remedy, arena, advice, false, false);
    return remedy;
}

void add_stripe_count_steps(struct remedy *remedy, struct arena *arena,
                            const struct remedy_facts *facts)
{
    const struct cause *cause = facts->cause;
    for (size_t i = 0; i < cause->group_count; i++) {
        const struct group_advice *a = layout_advice_of_group(facts->advice, cause->groups[i]);
        bool is_told = false;
        for (size_t k = 0; k < i; k++)
            is_told |= cause->groups[k]->largest == cause->groups[i]->largest;
        if (!a || !a->has_advised || is_told ||
            (cause->code == FINDING_FEW_WRITERS && a->advised.count <= a->current.count))
            continue;
        /* Files that are written and read have the commands of the costlier operation. */
        bool is_deferred = has_finding(&a->findings, FINDING_SAME_FILES);
        const struct log_advice *all = facts->advice;
        for (size_t k = 0; is_deferred && k < all->count; k++)
            if (all->groups[k].group->largest == a->group->largest && all->groups[k].has_advised &&
                all->groups[k].fs_types)
                a = &all->groups[k];
        remedy->restriped[i] = remedy->count < MAX_REMEDY_STEPS ? a->group->largest : NULL;
        add_count(remedy, arena, a, a != advice_of_group(facts->advice, a->group), i == 0);
    }
    if (remedy->count == 0 && is_layout_cause(cause->code))
        remedy_add(remedy, (struct remedy_step){
                               .text = "More stripes are the remedy, but no larger count is both "
                                       "allowed and likely to help on this job's nodes. Run on "
                                       "more nodes, or ask the site's support."});
}

void add_stripe_size_step(struct remedy *remedy, struct arena *arena,
                          const struct remedy_facts *facts)
{
    const struct group_advice *a = advice_of_group(facts->advice, facts->group);
    double size = request_size(&facts->group->received);
    if (!a || a->has_advised || !a->fs_types || a->current_from != CURRENT_FROM_LOG ||
        is_progressive_now(a) || a->current.count < 2 || fmod(size, STRIPE_UNIT) > 0 ||
        size < SMALLEST_STRIPE || size > LARGEST_STRIPE ||
        !(fmod(size, (double)a->current.stripe_size) > 0))
        return;
    struct group_advice *resized = arena_copy(arena, a, 1, sizeof *a);
    if (!resized)
        return;
    resized->has_advised = true;
    resized->advised = (struct striping){a->current.count, (uint64_t)size};
    add_change(remedy, arena, resized,
               phrase_of("If each write starts at a multiple of its size, make the stripes as "
                         "large, %s.",
                         size_shown(size).text)
                   .text,
               false);
}
