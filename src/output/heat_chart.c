#include "output/heat_chart.h"

#include "output/canvas.h"

/* From the darkest. Each reaches down to a quarter of its top, and the last to nearly nothing. */
static const char *const SHADES[] = {"#08306b", "#2171b5", "#6baed6", "#c6dbef"};
static const double SHADE_FACTOR = 4;

enum { NO_SHADE = COUNT_OF(SHADES), MAX_ROW_TICKS = 5, THINNEST = 1 };

static size_t shade_of(double value, double peak)
{
    if (!(value > 0))
        return NO_SHADE;
    return (size_t)fmin(fmax(log(peak / value) / log(SHADE_FACTOR), 0), NO_SHADE - 1);
}

static double row_pixel(const struct heat_grid *grid, double at)
{
    return BOTTOM - (BOTTOM - TOP) * fmin(at / (double)grid->last_row_end, 1);
}

/* One path has all cells of a shade, with neighbours joined, which keeps the page small. */
static void draw_shade(struct buffer *buffer, const struct heat_grid *grid,
                       const struct fitted_axis *x, size_t shade, double peak)
{
    buffer_add(buffer, "<path shape-rendering=\"crispEdges\" fill=\"%s\" d=\"", SHADES[shade]);
    for (size_t row = 0; row < grid->rows; row++) {
        const double *cells = grid->cells + row * grid->columns;
        double bottom = row_pixel(grid, (double)(row * grid->row_height));
        double top =
            fmin(row_pixel(grid, (double)((row + 1) * grid->row_height)), bottom - THINNEST);
        for (size_t first = 0, end; first < grid->columns; first = end + 1) {
            for (end = first; end < grid->columns && shade_of(cells[end], peak) == shade;)
                end++;
            if (end > first)
                buffer_add(buffer, "M%.1f %.1fH%.1fV%.1fH%.1fz",
                           axis_pixel(x, grid->start + (double)first * grid->column_width), bottom,
                           axis_pixel(x, grid->start + (double)end * grid->column_width), top,
                           axis_pixel(x, grid->start + (double)first * grid->column_width));
        }
    }
    buffer_add(buffer, "\"/>");
}

static void draw_row_axis(struct buffer *buffer, const struct heat_grid *grid, const char *title)
{
    size_t step = 1;
    while (step * MAX_ROW_TICKS < grid->last_row_end)
        step *= 2;
    for (size_t at = 0; at < grid->last_row_end; at += step) {
        double y = row_pixel(grid, (double)at + 0.5);
        canvas_line(buffer, LEFT - 4, y, LEFT, y, COLOUR_CODES[GREY]);
        canvas_text(buffer, LEFT - 6, y + 4, "end",
                    axis_tick_shown(&(struct fitted_axis){.scale = SCALE_COUNTS}, (double)at).text,
                    7);
    }
    canvas_side_title(buffer, title);
}

static void write_shades(struct buffer *buffer, const struct heat_grid *grid, double peak)
{
    buffer_add(buffer, "<div class=\"legend\"><span>Up to</span>");
    for (size_t shade = NO_SHADE; shade-- > 0;) {
        buffer_add(buffer,
                   "<span><svg width=\"12\" height=\"14\" aria-hidden=\"true\">"
                   "<path d=\"M0 1h12v12H0z\" fill=\"%s\"/></svg>",
                   SHADES[shade]);
        html_text(buffer, grid->value_shown(ceil(peak / pow(SHADE_FACTOR, (double)shade))).text);
        buffer_add(buffer, "</span>");
    }
    buffer_add(buffer, "</div>");
}

void draw_heat(struct buffer *buffer, struct chart *chart, const struct heat_grid *grid)
{
    double peak = 0;
    for (size_t i = 0; i < grid->rows * grid->columns; i++)
        peak = larger(peak, grid->cells[i]);
    peak = peak > 0 ? exp2(ceil(log2(peak))) : 0; /* for a round legend */
    chart_series(chart, NULL, MARK_SPECKS, BLUE);
    if (chart->x.scale == SCALE_TIME) {
        chart->x.low = grid->start;
        chart->x.high = grid->start + grid->column_width;
    }
    if (peak > 0 && isfinite(peak) && grid->last_row_end > 0)
        chart_add_point(chart, grid->start + (double)grid->columns * grid->column_width,
                        0); /* for the axis */
    if (!canvas_begin(buffer, chart, HEIGHT))
        return;
    struct fitted_axis x = axis_fit(chart, true, LEFT, RIGHT);
    canvas_bottom_axis(buffer, &x, chart->x.title.text, TOP, BOTTOM);
    canvas_line(buffer, LEFT, BOTTOM, RIGHT, BOTTOM, COLOUR_CODES[GREY]);
    draw_row_axis(buffer, grid, chart->y.title.text);
    for (size_t shade = NO_SHADE; shade-- > 0;)
        draw_shade(buffer, grid, &x, shade, peak);
    buffer_add(buffer, "</svg>");
    write_shades(buffer, grid, peak);
    canvas_close(buffer, chart);
}
