/* Prometheus's raw samples, in pages by time and by target. */
#include <string.h>

#include "base/clock.h"
#include "base/units.h"
#include "collector/http.h"
#include "collector/source.h"
#include "monitor/exporter_metrics.h"
#include "output/json.h"

/* A sample has the time at which its scrape began, and appears only when that has ended. So each
 * poll asks again for the last minute, and the meter passes over what it has had. */
static const double LONGEST_SCRAPE = 60;

/* A first poll needs two scrapes. After a pause, counters still hold all older bytes, but for those
 * of jobs that have expired since. */
static const double FIRST_REACH = 2 * LONGEST_SCRAPE;
static const double LONGEST_REACH = 3600;

static const double LONGEST_PAGE = 300;
static const double SHORTEST_PAGE = 1;
static const double PAGE_SERIES = 20000;

struct paging {
    struct source *source;
    struct http *http;
    struct arena arena;
    const char *labels;
    double now; /* by the server's clock */
    size_t group_count;
    const char **selectors; /* together they select each series once */
};

/* The caller frees `*out`, the result of an instant query. */
static scast_status ask(json_t **out, struct paging *p, const char *query, scast_error *err)
{
    const struct buffer *answer;
    TRY_MEMORY(query, err);
    TRY(source_go_on(p->source, err));
    TRY(http_query(&answer, p->http, query, p->now, err));
    json_t *body = json_loadb(answer->text, answer->size, 0, NULL);
    *out = json_incref(json_object_get(json_object_get(body, "data"), "result"));
    json_decref(body);
    return *out ? SCAST_OK : FAIL(err, SCAST_EIO, "the answer is not that of a Prometheus server");
}

static const char *select_targets(struct paging *p, const char *relation, const char *names)
{
    const char *matchers = !*names ? p->labels
                                   : arena_format(&p->arena, "%s%starget%s\"%s\"", p->labels,
                                                  *p->labels ? "," : "", relation, names);
    return matchers ? exporter_selector(&p->arena, matchers) : NULL;
}

/* Others would need escapes, and are left to the last group. */
static bool is_plain_name(const char *name)
{
    const char *c = name;
    while (is_letter(*c) || is_digit(*c) || *c == '-' || *c == '_')
        c++;
    return !*c && c > name;
}

/* The last group is of all targets that no other names, so it has those that have just gone too. */
static scast_status group_targets(struct paging *p, const json_t *counts, scast_error *err)
{
    if (json_array_size(counts) == 0)
        return FAIL(err, SCAST_EINPUT, "Prometheus has no recent counter of Lustre or Ceph%s",
                    *p->labels ? " with the labels of prometheus_labels" : "");
    p->selectors = ARENA_NEW(&p->arena, const char *, json_array_size(counts) + 1);
    TRY_MEMORY(p->selectors, err);
    struct buffer names = {0};
    size_t grouped = 0; /* the length of the names that are in a group */
    double series = 0;
    for (size_t i = 0; i < json_array_size(counts) && !names.failed; i++) {
        const json_t *item = json_array_get(counts, i);
        const char *name = json_text_at(json_object_get(item, "metric"), "target");
        const char *value = json_string_value(json_array_get(json_object_get(item, "value"), 1));
        double count;
        if (!is_plain_name(name) || !value || !whole_parse(&count, value, 0, 1e15))
            continue;
        if (names.text && series > 0 && series + count > PAGE_SERIES) {
            p->selectors[p->group_count++] = select_targets(p, "=~", names.text + grouped + 1);
            grouped = names.size;
            series = 0;
        }
        buffer_add(&names, "|%s", name);
        series += count;
    }
    if (names.text)
        names.text[grouped] = '\0';
    p->selectors[p->group_count++] =
        select_targets(p, "!~", names.text && grouped > 0 ? names.text + 1 : "");
    bool has_failed = names.failed || p->arena.failed;
    buffer_free(&names);
    return has_failed ? FAIL_MEMORY(err) : SCAST_OK;
}

/* Prometheus 3 leaves out a range's left end, so the range begins a millisecond early. */
static scast_status read_page(struct paging *p, double from, double until, scast_error *err)
{
    for (size_t group = 0; group < p->group_count; group++) {
        struct buffer query = {0};
        const struct buffer *answer;
        TRY(source_go_on(p->source, err));
        buffer_add(&query, "%s[%.0fms]", p->selectors[group], 1e3 * (until - from) + 1);
        scast_status status =
            query.failed ? FAIL_MEMORY(err) : http_query(&answer, p->http, query.text, until, err);
        buffer_free(&query);
        TRY(status);
        TRY(source_feed(
            p->source,
            &(struct dump_source){.bytes = answer->text ? answer->text : "", .size = answer->size},
            clock_wall(), err));
    }
    return SCAST_OK;
}

static scast_status read_pages(struct paging *p, scast_error *err)
{
    struct source *source = p->source;
    double from = source->cursor > 0 ? larger(smaller(source->cursor, p->now) - LONGEST_SCRAPE,
                                              p->now - LONGEST_REACH)
                                     : p->now - FIRST_REACH;
    if (source->page_seconds == 0)
        source->page_seconds = LONGEST_PAGE;
    while (from < p->now) {
        double until = smaller(from + source->page_seconds, p->now);
        scast_status status = read_page(p, from, until, err);
        if (status == SCAST_ELIMIT && until - from > SHORTEST_PAGE) {
            source->page_seconds = ceil((until - from) / 2);
            continue;
        }
        if (status != SCAST_OK) {
            source->page_seconds = 0; /* small pages have not helped */
            return status;
        }
        source_move_cursor(source, larger(until, smaller(source->cursor, p->now)));
        from = until;
    }
    return SCAST_OK;
}

static scast_status read_news(struct paging *p, scast_error *err)
{
    const struct collector *c = p->source->collector;
    TRY(http_open(&p->http, p->source->text, &c->settings, c->stop, err));
    json_t *result;
    TRY(ask(&result, p, "time()", err));
    p->now = json_number_value(json_array_get(result, 0));
    json_decref(result);
    if (!(p->now > LONGEST_REACH && p->now < LAST_JOB_TIME))
        return FAIL(err, SCAST_EIO, "Prometheus does not tell the time");
    const char *all = select_targets(p, "", "");
    TRY(ask(&result, p, all ? arena_format(&p->arena, "count by (target) (%s)", all) : NULL, err));
    scast_status status = group_targets(p, result, err);
    json_decref(result);
    return status == SCAST_OK ? read_pages(p, err) : status;
}

scast_status read_prometheus(struct source *source, scast_error *err)
{
    struct paging paging = {
        .source = source, .labels = source->collector->settings.labels, .now = NAN};
    scast_status status = read_news(&paging, err);
    http_close(paging.http);
    arena_free(&paging.arena);
    return status;
}
