/* Advice for people: the answer first, then every reason to doubt it, then the evidence. */
#include "base/units.h"
#include "fs/fs.h"
#include "report/advice_report.h"
#include "report/curves_report.h"
#include "report/model_report.h"

enum { BAR_WIDTH = 24 };

/* Below this chance of being near the peak, the answer is called a close call. */
static const double FAIRLY_SURE = 0.6;

static struct phrase range_shown(const struct setting *setting, const struct advice_point *point)
{
    double a = result_shown(setting, point->low);
    double b = result_shown(setting, point->high);
    return phrase_of("%s to %s", figure_shown(fmin(a, b)).text, figure_shown(fmax(a, b)).text);
}

static struct phrase outcome_shown(const struct model *model, const struct advice_point *point)
{
    const struct setting *setting = &model->setting;
    if (!model_has_curves(model))
        return phrase_of("predicted by %.0f%% of the votes", 100 * point->chance);
    return phrase_of("%s %s %s (80%% range %s)", basis_name(point->basis),
                     figure_shown(result_shown(setting, point->mib_s)).text, result_unit(setting),
                     range_shown(setting, point).text);
}

/* No share of a sample proves certainty. */
static struct phrase chance_shown(const struct advice_point *point)
{
    if (point->basis == BASIS_EXTRAPOLATED)
        return phrase_of("?");
    if (point->basis == BASIS_MEASURED && (point->chance == 0 || point->chance == 1))
        return phrase_of("%s", point->chance > 0 ? "yes" : "no");
    if (point->chance < 0.01 || point->chance > 0.99)
        return phrase_of("%s", point->chance < 0.01 ? "<1%" : ">99%");
    return phrase_of("%.0f%%", 100 * point->chance);
}

static void write_bar(struct page *page, const struct advice_report *report, double solid,
                      double reach)
{
    size_t filled = (size_t)lround(BAR_WIDTH * fmax(fmin(solid, 1), 0));
    size_t shaded = (size_t)lround(BAR_WIDTH * fmax(fmin(reach, 1), 0));
    page_repeat(page, report->unicode ? "\xE2\x96\x88" : "#", filled);
    page_repeat(page, report->unicode ? "\xE2\x96\x91" : "-", shaded - size_min(filled, shaded));
}

static void draw_curve(struct page *page, const struct advice_report *report,
                       const struct advice *advice)
{
    const struct model *model = report->model;
    const struct setting *setting = &model->setting;
    const struct advice_point *end = advice->points + advice->point_count;
    bool sizes = grid_varies_size(&model->grid);
    double scale = 0;
    for (const struct advice_point *p = advice->points; p < end; p++)
        scale = fmax(scale, fmin(p->high, 2 * p->mib_s));

    size_t start = page->size;
    page_add(page, "\t%s\t%s", resource_word(setting->resource, 2), sizes ? "stripe\t" : "");
    if (model_has_curves(model))
        page_add(page, "%s\t80%% range\tnear peak\t%s\n", result_unit(setting),
                 setting->runtime_only ? "speed" : "");
    else
        page_add(page, "votes\n");
    for (const struct advice_point *p = advice->points; p < end; p++) {
        page_add(page, "%s\t%u\t", p == advice->chosen ? ">" : "", p->layout.count);
        if (sizes)
            page_add(page, "%s\t", size_shown((double)p->layout.stripe_size).text);
        if (model_has_curves(model)) {
            page_add(page, "%s\t%s\t%s\t", figure_shown(result_shown(setting, p->mib_s)).text,
                     range_shown(setting, p).text, chance_shown(p).text);
            write_bar(page, report, p->mib_s / scale, p->high / scale);
            page_add(page, "\t%s\n", basis_name(p->basis));
        } else {
            page_add(page, "%.0f%%\t", 100 * p->chance);
            write_bar(page, report, p->chance, 0);
            page_add(page, "\n");
        }
    }
    const char *sides = model_has_curves(model) ? "rrrrrrl" : "rrrrl";
    page_align(page, start, sides + !sizes);
}

static void write_gain(struct page *page, const struct model *model, const struct advice *advice)
{
    if (!advice->has_current)
        return;
    struct phrase current = layout_shown(&model->setting, advice->current.layout);
    if (layout_compare(&advice->current.layout, &advice->chosen->layout) == 0) {
        if (advice->current_size_is_open)
            page_paragraph(page, 0,
                           "The current count is right. Check the stripe size too: give yours with "
                           "--current N:SIZE.");
        else
            page_paragraph(page, 0, "Keep what you have: the current layout is %s.", current.text);
        return;
    }
    if (advice->current_size_is_open)
        current = phrase_of(
            "%s, taken at the best stripe size",
            layout_shown(&model->setting, (struct layout){advice->current.layout.count, 0}).text);
    if (!model_has_curves(model)) {
        page_paragraph(page, 0,
                       "A classifier cannot tell the gain over the current %s; a 'curve' "
                       "model can.",
                       current.text);
        return;
    }
    enum basis basis = advice->current.basis > advice->chosen->basis ? advice->current.basis
                                                                     : advice->chosen->basis;
    bool clear = advice->gain_low > 1 || advice->gain_high < 1;
    bool fewer = advice->chosen->layout.count < advice->current.layout.count;
    page_paragraph(
        page, 0, "Against the current %s: %.2f times the speed (%s; 80%% range %.2f to %.2f)%s%s.",
        current.text, advice->gain, basis_name(basis), advice->gain_low, advice->gain_high,
        clear ? "" : ", which is no clear change",
        fewer ? phrase_of(", on fewer %s", resource_word(model->setting.resource, 2)).text : "");
}

static void write_open_feature(struct page *page, const struct advice_report *report,
                               const struct open_feature *open)
{
    const char *name = report->schema->features[open->feature].name;
    if (open->answer_count == 1) {
        page_paragraph(
            page, 0,
            "%s was left out. It is taken as %s, the only value that was measured for such jobs.",
            name, feature_shown(report->schema, open->feature, open->answers->value).text);
        return;
    }
    char answers[1024] = "";
    bool is_level = report->schema->features[open->feature].kind == KIND_CATEGORY;
    const struct answer *end = open->answers + open->answer_count;
    for (const struct answer *first = open->answers, *last; first < end; first = last + 1) {
        for (last = first;
             !is_level && last + 1 < end && layout_compare(&last[1].layout, &first->layout) == 0;)
            last++;
        text_append(answers, sizeof answers, "%s%s for %s", *answers ? "; " : "",
                    layout_shown(&report->model->setting, first->layout).text,
                    feature_shown(report->schema, open->feature, first->value).text);
        if (last > first)
            text_append(answers, sizeof answers, " to %s",
                        feature_shown(report->schema, open->feature, last->value).text);
    }
    page_paragraph(page, 0, "%s was left out and is averaged over. Knowing it %s%s%s.", name,
                   open->matters ? "could change the answer"
                   : *answers    ? "would not change the answer"
                                 : "alone would hardly change the answer",
                   open->matters && *answers ? ": " : "", open->matters ? answers : "");
}

static void write_restrictions(struct page *page, const struct model *model,
                               const struct advice *advice)
{
    if (advice->has_barred)
        page_paragraph(page, 0,
                       "That is the peak of the allowed counts. %s, not allowed, would give %.2f "
                       "times the speed (%s).",
                       layout_shown(&model->setting, advice->barred.layout).text,
                       advice->barred.mib_s / advice->chosen->mib_s,
                       basis_name(advice->barred.basis));
    else if (advice->is_restricted && !model_has_curves(model))
        page_paragraph(page, 0,
                       "Votes for a count that is not allowed went to the nearest that is.");
    char failed[256] = "";
    for (size_t i = 0; advice->measured && i < advice->measured->failed_count; i++)
        text_list(failed, sizeof failed, phrase_of("%u", advice->measured->failed[i]).text);
    if (*failed)
        page_paragraph(page, 0, "Every run of this pattern failed at a count of %s.", failed);
}

static void write_caveats(struct page *page, const struct advice_report *report,
                          const struct advice *advice)
{
    const struct model *model = report->model;
    write_restrictions(page, model, advice);
    for (size_t i = 0; i < advice->open_count; i++)
        write_open_feature(page, report, &advice->open[i]);
    struct pattern assumed = pattern_unknown();
    char unmeasured[1024] = "";
    for (size_t f = 0; f < report->schema->count; f++)
        if (is_known(advice->pattern.value[f]) && !domain_has(&model->domain, f))
            text_list(unmeasured, sizeof unmeasured, report->schema->features[f].name);
        else if (!is_known(advice->pattern.value[f]) && !domain_varies(&model->domain, f))
            assumed.value[f] = model->domain.all[f].low;
    struct pattern nothing = pattern_unknown();
    if (pattern_compare(&assumed, &nothing) != 0)
        page_paragraph(page, 0, "Assumed, as in all the measurements: %s.",
                       pattern_shown(report->schema, &assumed).text);
    if (*unmeasured)
        page_paragraph(page, 0, "Not used, as the measurements do not record it: %s.", unmeasured);
    if (advice->chosen->chance < FAIRLY_SURE)
        page_paragraph(page, 0, "This is a close call: other counts could well be better.");
    if (advice->more_may_help)
        page_paragraph(page, 0, "No larger count was measured, so more might be faster still.");
}

static void write_commands(struct page *page, const struct advice_report *report,
                           struct layout layout)
{
    char own[COMMAND_SIZE];
    if (report->model->setting.resource != RESOURCE_TARGETS)
        return;
    page_add(page, "\nTo apply it to a directory that exists:\n");
    size_t start = page->size;
    if (own_layout_command(own, layout, report->directory))
        page_add(page, "  With an undo\t%s\n", own);
    for (unsigned i = 0; i < FS_TYPE_COUNT; i++) {
        char command[COMMAND_SIZE];
        scast_error why;
        if (!(report->fs_types >> i & 1U))
            continue;
        if (fs_layout_command(command, &FS_TYPES[i], layout, report->directory, &why) == SCAST_OK)
            page_add(page, "  %s\t%s\n", FS_TYPES[i].title, command);
        else
            page_add(page, "  %s\tcannot: %s\n", FS_TYPES[i].title, why.text);
    }
    page_align(page, start, "l");
    page_paragraph(
        page, 0, "Only new files are affected.%s",
        report->fs_types & fs_types_named("lustre")
            ? " The command for Lustre replaces the directory's whole layout, a progressive one "
              "too; 'lfs getstripe -d' shows it first."
            : "");
}

void write_trust(struct page *page, const struct model *model)
{
    const struct provenance *p = &model->provenance;
    struct phrase origin = origin_shown(&model->setting);
    struct phrase score = phrase_of("It has no held-out score.");
    if (p->scored_patterns > 0)
        score = phrase_of("On patterns held out from training it lost %.1f%% of the bandwidth, and "
                          "%.0f%% of its answers were near the peak.",
                          100 * p->bdw_lost.mean, 100 * p->valid);
    page_add(page, "\n");
    page_paragraph(page, 0, "Model '%s', from %zu pattern%s in %s%s. %s",
                   algorithm_name(model->options.algorithm), p->patterns, plural(p->patterns),
                   p->sources.text, origin.text[0] ? phrase_of(" (%s)", origin.text).text : "",
                   score.text);
    write_cache_doubt(page, model);
}

void write_advice(struct page *page, const struct advice_report *report,
                  const struct advice *advice)
{
    const struct model *model = report->model;
    const struct setting *setting = &model->setting;
    page_paragraph(page, 0, "Job: %s", pattern_shown(report->schema, &advice->pattern).text);
    page_add(page, "\n");
    if (advice->outlier_count > 0) {
        page_add(page, "OUTSIDE WHAT WAS MEASURED, so this is only a guess:\n");
        for (size_t i = 0; i < advice->outlier_count; i++)
            page_paragraph(page, 2, "%s", advice->outliers[i].reason.text);
        page_add(page, "\n");
    }
    page_paragraph(page, 0, "Use %s: %s.", layout_shown(setting, advice->chosen->layout).text,
                   outcome_shown(model, advice->chosen).text);
    write_gain(page, model, advice);
    page_add(page, "\n");
    draw_curve(page, report, advice);
    page_add(page, "\n");
    page_paragraph(page, 0, "The aim is the fewest %s within %g%% of the peak.",
                   resource_word(setting->resource, 2), 100 * advice->tolerance);
    write_caveats(page, report, advice);
    write_explanation(page, 0, report, advice);

    page_add(page, "\nNearest measured patterns, as %s:%s with a star at the best:\n",
             resource_word(setting->resource, 2), result_unit(setting));
    for (size_t i = 0; i < advice->nearest_count; i++)
        write_curve(page, setting, advice->nearest[i], advice->tolerance);
    write_commands(page, report, advice->chosen->layout);
    write_trust(page, model);
}

void write_brief_advice(struct page *page, const struct advice_report *report,
                        const struct advice *advice)
{
    const struct model *model = report->model;
    page_add(page, "Line %zu: %s\n", report->line,
             pattern_shown(report->schema, &advice->pattern).text);
    page_add(page, "   %s: %s", layout_shown(&model->setting, advice->chosen->layout).text,
             outcome_shown(model, advice->chosen).text);
    if (advice->has_current && model_has_curves(model))
        page_add(page, ", %.2f times the current", advice->gain);
    page_add(page, "\n");
    for (size_t i = 0; i < advice->outlier_count; i++)
        page_add(page, "   OUTSIDE WHAT WAS MEASURED: %s\n", advice->outliers[i].reason.text);
    for (size_t i = 0; i < advice->open_count; i++)
        page_add(page, "   averaged over %s, which %s change the answer\n",
                 report->schema->features[advice->open[i].feature].name,
                 advice->open[i].matters ? "could" : "would not");
}
