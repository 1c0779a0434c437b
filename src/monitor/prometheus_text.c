/* What an exporter serves, or Prometheus at /federate: NAME{LABEL="TEXT",...} VALUE [MILLISECONDS]
 */
#include "monitor/exporter_points.h"

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (is_letter(text[length]) || is_digit(text[length]) || text[length] == '_')
        length++;
    return length;
}

bool shows_prometheus_text(const char *line)
{
    return after_prefix(line, "# HELP ") || after_prefix(line, "# TYPE ") ||
           ((after_prefix(line, "lustre_") || after_prefix(line, "ceph_")) &&
            line[name_length(line)] == '{');
}

/* Decodes a quoted value in place, and returns what follows it; or NULL. */
static char *unquote(char *text)
{
    char *to = text;
    for (; *text != '"'; text++) {
        if (!*text)
            return NULL;
        bool is_escape = *text == '\\' && text[1] && strchr("\\\"n", text[1]);
        text += is_escape;
        *to++ = (char)(is_escape && *text == 'n' ? '\n' : *text);
    }
    *to = '\0';
    return text + 1;
}

/* Returns what follows the labels, or NULL. */
static char *parse_labels(const char *labels[LABELS], char *text)
{
    if (*text != '{')
        return text;
    for (text++;;) {
        text += strspn(text, ", \t");
        if (*text == '}')
            return text + 1;
        char *name = text;
        text += name_length(text);
        if (!after_prefix(text, "=\""))
            return NULL;
        *text = '\0';
        for (size_t i = 0; i < LABELS; i++)
            if (strcmp(name, LABEL_NAMES[i]) == 0)
                labels[i] = text + 2;
        text = unquote(text + 2);
        if (!text)
            return NULL;
    }
}

static scast_status read_lines(struct exporter_points *points, struct dump_reader *reader,
                               scast_error *err)
{
    bool has_metrics = false;
    for (;;) {
        struct dump_line line;
        TRY(dump_next_line(&line, reader, err));
        if (!line.text)
            break;
        char *text = line.text + strspn(line.text, " \t");
        size_t length = name_length(text);
        const struct exporter_metric *metric = exporter_metric_named(text, length);
        has_metrics |= after_prefix(text, "lustre_") || after_prefix(text, "ceph_");
        /* A target's values lie far apart, so no sample of a cut text is known to be whole. */
        bool may_be_cut = !line.is_whole && *text && strcmp(text, "# EOF") != 0;
        if (reader->source->is_cut_short || (may_be_cut && metric && !reader->request->only_shows))
            return FAIL(err, SCAST_EINPUT,
                        "the metrics are cut off; a whole text ends in a newline");
        reader->facts->may_be_cut = may_be_cut;
        if (!metric)
            continue;
        const char *labels[LABELS] = {0};
        const char *value = parse_labels(labels, text + length);
        if (!value && may_be_cut) {
            dump_note_damage(reader);
            continue;
        }
        if (!value)
            return FAIL(err, SCAST_EINPUT, "line %zu: the labels of %s are garbled", reader->line,
                        metric->name);
        value = skip_blanks(value);
        double time = scan_real(skip_blanks(value + strcspn(value, " \t")));
        struct exporter_point series;
        TRY(exporter_series(&series, points, reader, metric, labels, err));
        /* OpenMetrics counts seconds. */
        if (series.metric)
            TRY(exporter_add(points, reader, series, time > 1e11 ? time / 1000 : time, value, err));
    }
    if (!has_metrics)
        return FAIL(err, SCAST_EINPUT, "it has metrics, but none of Lustre or Ceph");
    return SCAST_OK;
}

scast_status read_prometheus_text(struct dump_reader *reader, scast_error *err)
{
    struct exporter_points points = {0};
    scast_status status = read_lines(&points, reader, err);
    return exporter_finish(&points, reader, !reader->facts->may_be_cut, status, err);
}
