/* What calibrate --check found. */
#include "report/campaign_report.h"
#include "report/fields.h"

static const char *const VERDICTS[] = {"fresh", "stale", "undecided"};
static const char *const BANDS[TARGET_BANDS] = {"fewest", "middle", "most"};

static void write_json(struct buffer *buffer, const struct staleness *s)
{
    json_t *bands = json_array();
    for (size_t i = 0; i < TARGET_BANDS; i++) {
        const struct band *band = &s->bands[i];
        bands = json_then(
            bands, json_pack("{s:s, s:I, s:o, s:o, s:o}", "count", BANDS[i], "patterns",
                             (json_int_t)band->cells, "ratio", json_figure(band->ratio.mean), "low",
                             json_figure(band->ratio.low), "high", json_figure(band->ratio.high)));
    }
    buffer_add_json(buffer,
                    json_pack("{s:s, s:s, s:I, s:o}", "basis", "measured", "verdict",
                              VERDICTS[s->verdict], "runs", (json_int_t)s->runs, "ratios", bands));
    buffer_add(buffer, "\n");
}

static void write_csv(struct buffer *buffer, const struct staleness *s)
{
    csv_headings(buffer, "verdict,count,patterns,ratio,low,high");
    csv_end_row(buffer);
    for (size_t i = 0; i < TARGET_BANDS; i++) {
        csv_text(buffer, VERDICTS[s->verdict]);
        csv_text(buffer, BANDS[i]);
        csv_number(buffer, (double)s->bands[i].cells);
        csv_number(buffer, rounded(s->bands[i].ratio.mean));
        csv_number(buffer, rounded(s->bands[i].ratio.low));
        csv_number(buffer, rounded(s->bands[i].ratio.high));
        csv_end_row(buffer);
    }
}

void report_staleness(struct buffer *buffer, enum format format, const struct staleness *s,
                      const struct campaign *c)
{
    static const char *const SENTENCES[] = {
        "The model still fits.",
        "The model is STALE, or the file system is busy now. If it is quiet, calibrate again.",
        "The runs are too few or too noisy to tell. Try a larger --budget and --repeats."};
    if (format == FORMAT_JSON)
        write_json(buffer, s);
    if (format == FORMAT_CSV)
        write_csv(buffer, s);
    if (format != FORMAT_TEXT)
        return;
    buffer_paragraph(buffer, 0,
                     "Today's bandwidth over the model's, measured in %zu run%s:", s->runs,
                     plural(s->runs));
    size_t start = buffer->size;
    buffer_add(buffer, "  %s\tpatterns\tratio\t95%% interval\n", resource_word(c->fs->resource, 2));
    for (size_t i = 0; i < TARGET_BANDS; i++) {
        struct estimate ratio = s->bands[i].ratio;
        if (s->bands[i].cells > 0)
            buffer_add(buffer, "  %s\t%zu\t%.2f\t%s\n", BANDS[i], s->bands[i].cells, ratio.mean,
                       is_known(ratio.low) ? phrase_of("%.2f to %.2f", ratio.low, ratio.high).text
                                           : "none");
    }
    buffer_align(buffer, start, "lr");
    buffer_paragraph(buffer, 0, "%s", SENTENCES[s->verdict]);
}
