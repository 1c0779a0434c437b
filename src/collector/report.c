/* stripecast monitor report: the dashboard as a page, for sites without Grafana. */
#include <unistd.h>

#include <stripecast/stripecast.h>

#include "base/clock.h"
#include "collector/commands.h"
#include "collector/load_grid.h"
#include "table/dates.h"

static struct report_flags {
    struct context context;
    struct site_request site;
    const char *page;
    double span;
} options;

static struct context *const context = &options.context;

static struct {
    struct store *store;
    struct track_record *record;
    json_t *published;
} work;

#define AT(field) offsetof(struct report_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(page), "PAGE.html", "the file to write"),
    OPTION("last", "TIME", option_time, AT(span), "of the load to draw", .preset = "24h"),
    OPTION_MONITOR_STATE(AT(site.monitor_state)),
    {0}};

/* As the collector last published them. Their staleness is judged anew, as it may have stopped. */
static scast_status read_sources(struct summary *summary, const char *state, scast_error *err)
{
    const char *path = arena_format(&context->arena, "%s/summary.json", state);
    TRY_MEMORY(path, err);
    work.published = json_load_file(path, 0, NULL);
    if (json_number_at(work.published, "version") != SUMMARY_VERSION) {
        note(&context->notes, NOTE_WARNING, "%s cannot be read, so the sources are not shown",
             shown(path).text);
        return SCAST_OK;
    }
    const json_t *list = json_object_get(work.published, "sources");
    size_t count = json_array_size(list);
    struct source_health *sources = ARENA_NEW(&context->arena, struct source_health, count);
    TRY_MEMORY(sources, err);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        const char *error = json_text_at(item, "error");
        sources[i] = (struct source_health){
            .name = json_text_at(item, "name"),
            .last_success = date_parse(json_text_at(item, "last_success"), &(struct date_order){0}),
            .stale_after = json_number_at(item, "stale_after_s"),
            .error = *error ? error : NULL};
    }
    summary->sources = sources;
    summary->source_count = count;
    return SCAST_OK;
}

static scast_status run(scast_error *err)
{
    if (context->line.operand_count > 0)
        return FAIL(err, SCAST_EINVAL, "report takes no file; name the folder with --state");
    if (!options.page)
        return FAIL(err, SCAST_EINVAL, "name the page to write with -o PAGE.html");
    TRY(check_output(context, options.page, OUTPUT_PAGE, "-o", NULL, err));
    struct site site;
    TRY(monitor_site_open(&site, &options.site, err));
    const char *state = site_monitor_state(&site);
    TRY(store_open(&work.store, state, STORE_READ, err));
    TRY(store_track_record(&work.record, &(int64_t){0}, work.store, &context->notes, err));
    struct summary summary = {
        .filesystem = site.section.name, .time = clock_wall(), .record = work.record};
    TRY(read_sources(&summary, state, err));

    struct load load;
    struct load_chart chart = {0};
    scast_error cause;
    const char *load_path = arena_format(&context->arena, "%s/load.json", state);
    TRY_MEMORY(load_path, err);
    if (load_read(&load, &context->arena, state, &cause) == SCAST_OK) {
        summary.load = &load;
        TRY(load_grid_read(&chart, &context->arena, work.store, &load, options.span, err));
    } else if (access(load_path, F_OK) == 0) {
        note(&context->notes, NOTE_WARNING, "the load is not shown: %s", cause.text);
    }
    struct buffer html = {0};
    report_monitor_page(&html, &summary, chart.columns > 0 ? &chart : NULL, "the collector's store",
                        scast_version());
    TRY(save_buffer(&html, options.page, err));
    buffer_add(&context->output, "Wrote %s\n", shown(options.page).text);
    return SCAST_OK;
}

static void release(void)
{
    json_decref(work.published);
    track_record_free(work.record);
    store_close(work.store);
}

const struct command MONITOR_REPORT_COMMAND = {
    MONITOR_REPORT,
    .usage = "-o PAGE.html [OPTION...]",
    .details = "The page is one file that loads nothing. It names applications and users. A "
               "collector may run meanwhile.",
    .examples = "  stripecast monitor report -o scratch.html --last 7d\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               COMMON_OPTIONS_BUT_FORMAT},
    .run = run,
    .release = release};
