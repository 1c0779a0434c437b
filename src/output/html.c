#include "output/html.h"

#include <string.h>

static const char STYLE[] =
    "*{box-sizing:border-box}"
    "body{margin:0 auto;max-width:1120px;padding:32px 20px;color:#1c2530;background:#fff;"
    "font:16px/1.5 system-ui,-apple-system,'Segoe UI','Liberation Sans',Arial,sans-serif;"
    "overflow-wrap:break-word;print-color-adjust:exact;-webkit-print-color-adjust:exact}"
    "h1{font-size:30px;line-height:1.2;margin:0}"
    "h2{font-size:23px;margin:48px 0 8px;padding-top:14px;border-top:2px solid #1c2530}"
    "h3{font-size:18px;margin:32px 0 4px}h4{font-size:15px;margin:16px 0 0}"
    "p{max-width:50em;margin:8px 0}"
    ".note,footer,summary{color:#4d5966;font-size:14px}"
    ".verdict{margin:24px 0 16px;padding:14px 22px;background:#eef4f9;border-left:6px solid "
    "#0072b2}"
    ".headline{font-size:24px;line-height:1.25;font-weight:700}"
    ".tiles{display:grid;gap:12px;grid-template-columns:repeat(auto-fit,minmax(150px,1fr))}"
    ".tiles div{border:1px solid #d5dbe1;padding:10px 16px;color:#4d5966;font-size:14px}"
    ".tiles b{display:block;font-size:28px;color:#1c2530}"
    ".charts{display:grid;gap:18px 24px;margin:16px 0;"
    "grid-template-columns:repeat(auto-fill,minmax(min(300px,100%),1fr))}"
    "figure{margin:0;min-width:0;max-width:460px;break-inside:avoid}"
    "figcaption{font-size:14px;line-height:1.3;font-weight:700;min-height:2.6em;margin-bottom:5px}"
    "figcaption span{display:block;font-weight:400;color:#4d5966}"
    "figure>svg{display:block;width:100%;height:auto}"
    "svg text{font-size:12px;fill:#39444f}"
    ".legend{grid-column:1/-1;display:flex;flex-wrap:wrap;gap:0 14px;font-size:13px}"
    ".legend svg{vertical-align:middle;margin-right:4px}"
    ".beside{display:flex;flex-wrap:wrap;gap:0 28px;margin:16px 0}.beside>figure{flex:0 1 344px}"
    ".beside>div{flex:1 1 auto;min-width:0}.beside .scroll{margin-top:0}"
    ".scroll{overflow-x:auto;margin:12px 0}"
    "table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}"
    "th,td{padding:4px 12px 4px 6px;text-align:left;border-bottom:1px solid "
    "#e1e6eb;vertical-align:top}"
    "th{border-bottom:2px solid #8994a0;vertical-align:bottom}"
    "td{white-space:nowrap}td.long{white-space:normal;min-width:13em}"
    ".n{text-align:right}"
    "td.i{padding-left:0;color:#5d6975;white-space:nowrap;font-size:12px;padding-top:6px}"
    "tr.out{background:#eef4f9;font-weight:700}tr.out .i{font-weight:400}"
    "pre{margin:4px 0 8px;padding:8px 12px;background:#f3f5f7;font-size:14px;white-space:pre-wrap;"
    "overflow-wrap:anywhere}"
    "code{font-size:14px;overflow-wrap:anywhere}.saving{font-weight:700;color:#005a8e;margin-top:0}"
    "summary{cursor:pointer}footer{margin-top:48px;border-top:1px solid #d5dbe1}"
    "@media print{@page{margin:14mm}body{padding:0;font-size:12px;max-width:none}"
    ".note,footer,table,pre,figcaption,.legend,.tiles div{font-size:10px}td.i{font-size:9px}"
    "th,td{padding:2px 6px 2px 3px}td.long{min-width:0}h2{margin-top:24px}"
    ".charts{display:block;font-size:0}.charts>figure{display:inline-block;vertical-align:top;"
    "width:33.3%;padding:0 10px 10px 0}.scroll{overflow:visible}"
    ".beside{gap:8px 12px}.beside>div{flex-basis:min-content}.beside>figure{flex:0 0 31%}"
    "h2,h3,h2+p,h3+p,.legend{break-after:avoid}p,tr,.verdict,.tiles{break-inside:avoid}"
    /* Else a chart's own legend would chain it to the next section, and leave pages empty. */
    "figure .legend{break-after:auto}.legend+.charts{margin-top:8px}"
    "details:not([open]){display:none}}";

void html_text(struct buffer *buffer, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "&<>\"'");
        buffer_add_bytes(buffer, text, plain);
        text += plain;
        if (*text)
            buffer_add(buffer, "&#%d;", *text++);
    }
}

void html_element(struct buffer *buffer, const char *tag, const char *format, ...)
{
    char text[16384] = ""; /* room for a command with a path in it */
    va_list args;
    va_start(args, format);
    text_vappend(text, sizeof text, format, args);
    va_end(args);
    buffer_add(buffer, "<%s>", tag);
    html_text(buffer, text);
    buffer_add(buffer, "</%.*s>", (int)strcspn(tag, " "), tag);
}

const char HTML_OPENING[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";

void html_begin(struct buffer *buffer, const char *title, const char *subtitle)
{
    buffer_add(buffer, "%s", HTML_OPENING);
    html_element(buffer, "title", "%s", title);
    buffer_add(buffer, "\n<style>%s</style>\n</head>\n<body>\n", STYLE);
    html_element(buffer, "h1", "%s", title);
    html_element(buffer, "p class=\"note\"", "%s", subtitle);
}

void html_end(struct buffer *buffer, const char *footer)
{
    buffer_add(buffer, "\n<footer>");
    html_element(buffer, "p", "%s", footer);
    buffer_add(buffer, "</footer>\n</body>\n</html>\n");
}

void html_verdict(struct buffer *buffer, const struct doc_section *section)
{
    buffer_add(buffer, "\n<div class=\"verdict\">");
    for (const struct remark *r = section->remarks; r; r = r->next)
        html_element(buffer, r == section->remarks ? "p class=\"headline\"" : "p", "%s", r->text);
    buffer_add(buffer, "</div>\n");
}

void html_tiles(struct buffer *buffer, const struct tile *tiles, size_t count)
{
    buffer_add(buffer, "<div class=\"tiles\">");
    for (size_t i = 0; i < count; i++) {
        buffer_add(buffer, "<div>");
        html_element(buffer, "b", "%s", tiles[i].figure.text);
        html_text(buffer, tiles[i].label.text);
        buffer_add(buffer, "</div>");
    }
    buffer_add(buffer, "</div>\n");
}

void html_section_head(struct buffer *buffer, const char *tag, const struct doc_section *section)
{
    if (!section)
        return;
    buffer_add(buffer, "\n");
    html_element(buffer, tag, "%s", section->title);
    for (const struct remark *r = section->remarks; r; r = r->next)
        if (r->kind == REMARK_BEFORE)
            html_element(buffer, "p", "%s", r->text);
}

static void write_cells(struct buffer *buffer, const struct doc_section *s,
                        const struct doc_row *row)
{
    for (size_t c = 0; c < s->column_count; c++) {
        const struct doc_column *column = &s->columns[c];
        if (!column->heading)
            continue;
        bool is_text = column->style == STYLE_TEXT;
        if (!row) {
            html_element(buffer,
                         s->has_interval[c] ? "th colspan=\"2\""
                         : is_text          ? "th"
                                            : "th class=\"n\"",
                         "%s", column->heading);
            continue;
        }
        struct phrase text = doc_cell_shown(column->style, &row->cells[c]);
        html_element(buffer,
                     !is_text                 ? "td class=\"n\""
                     : strlen(text.text) > 20 ? "td class=\"long\""
                                              : "td",
                     "%s", text.text);
        if (s->has_interval[c])
            html_element(buffer, "td class=\"i\"", "%s",
                         doc_interval_shown(column->style, &row->cells[c]).text);
    }
}

void html_section_body(struct buffer *buffer, const struct doc_section *section, bool folded)
{
    if (section && section->first) {
        buffer_add(buffer, "\n%s<div class=\"scroll\"><table><thead><tr>",
                   folded ? "<details><summary>Show the figures</summary>" : "");
        write_cells(buffer, section, NULL);
        buffer_add(buffer, "</tr></thead><tbody>");
        for (const struct doc_row *row = section->first; row; row = row->next) {
            buffer_add(buffer, "\n<tr%s>", row->stands_out ? " class=\"out\"" : "");
            write_cells(buffer, section, row);
            buffer_add(buffer, "</tr>");
        }
        buffer_add(buffer, "</tbody></table></div>%s\n", folded ? "</details>" : "");
    }
    for (const struct remark *r = section ? section->remarks : NULL; r; r = r->next)
        if (r->kind != REMARK_BEFORE)
            html_element(buffer, r->kind == REMARK_COMMAND ? "pre" : "p class=\"note\"", "%s",
                         r->text);
}

void html_charts_begin(struct buffer *buffer)
{
    buffer_add(buffer, "\n<div class=\"charts\">");
}

void html_charts_end(struct buffer *buffer)
{
    buffer_add(buffer, "</div>\n");
}
