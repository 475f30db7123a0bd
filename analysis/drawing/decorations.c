/* Draws what surrounds a figure's panels. */
#include "analysis/drawing/decorations.h"

#include <math.h>

#include "analysis/drawing/text.h"

/* Lengths are in points, unless the whole figure has to shrink. */
static const double TITLE_SIZE = 12, NAME_SIZE = 10, LABEL_SIZE = 9, CAPTION_SIZE = 8;
static const double RULE = 0.7, TICK = 3.5, MINOR_TICK = 2, GAP = 3;
static const double PANEL_GAP = 12, BAR_GAP = 12, BAR_WIDTH = 12;
static const double LEGEND_PITCH = 14, LEGEND_GAP = 14, PATCH = 9, STROKE = 16;
static const pd_colour CAPTION_INK = 0x404040;

pd_margins pd_margins_join(pd_margins a, pd_margins b)
{
    return (pd_margins){fmax(a.left, b.left), fmax(a.right, b.right), fmax(a.top, b.top),
                        fmax(a.bottom, b.bottom)};
}

/* ---- Axes ---- */

typedef enum { BELOW, LEFT, RIGHT } axis_side;

static double label_width(pd_canvas *canvas, const pd_ticks *ticks, size_t index)
{
    return pd_measure_text(canvas, ticks->labelled[index].label.text, LABEL_SIZE);
}

static bool labels_stay_apart(pd_canvas *canvas, const pd_ticks *ticks, double length,
                              axis_side where)
{
    for (size_t i = 1; i < ticks->label_count; i++) {
        const double apart = fabs(ticks->labelled[i].fraction - ticks->labelled[i - 1].fraction);
        const double needed =
            where == BELOW ? (label_width(canvas, ticks, i) + label_width(canvas, ticks, i - 1)) / 2
                           : 0.6 * LABEL_SIZE;
        if (apart * length < needed + LABEL_SIZE)
            return false;
    }
    return true;
}

/* Chooses as many ticks as fit along a side without their labels colliding. */
static void fit_ticks(pd_canvas *canvas, const pd_axis *axis, pd_box box, axis_side where,
                      pd_ticks *ticks)
{
    const double length = where == BELOW ? box.width : box.height;
    const double pitch = axis->spacing == PD_LISTED ? 2 * LABEL_SIZE : 4.5 * LABEL_SIZE;
    size_t most = (size_t)fmin(fmax(length / pitch + 1, 5), PD_MAX_LABELS);
    do
        pd_ticks_choose(axis, most, ticks);
    while (!labels_stay_apart(canvas, ticks, length, where) && --most > 0);
}

static double position_of(pd_box box, axis_side where, double fraction)
{
    return where == BELOW ? box.x + fraction * box.width : box.y + (1 - fraction) * box.height;
}

static void draw_tick(pd_canvas *canvas, pd_box box, axis_side where, double fraction,
                      double length)
{
    /* The offset varies by the frame's thickness along the axis, so that a tick at either end lines
     * up with the frame. */
    const double at =
        position_of(box, where, fraction) + RULE * (where == BELOW ? fraction - 1 : -fraction);
    const pd_box marks[] = {[BELOW] = {at, box.y + box.height, RULE, length},
                            [LEFT] = {box.x - length, at, length, RULE},
                            [RIGHT] = {box.x + box.width, at, length, RULE}};
    pd_canvas_fill(canvas, marks[where], PD_BLACK);
}

static void draw_ticks(pd_canvas *canvas, const pd_ticks *ticks, pd_box box, axis_side where)
{
    for (size_t i = 0; i < ticks->label_count; i++)
        draw_tick(canvas, box, where, ticks->labelled[i].fraction, RULE + TICK);
    for (size_t i = 0; i < ticks->minor_count; i++)
        draw_tick(canvas, box, where, ticks->minor[i], RULE + MINOR_TICK);
}

static pd_margins draw_horizontal_labels(pd_canvas *canvas, const pd_ticks *ticks, pd_box box)
{
    const double labels = TICK + GAP + LABEL_SIZE / 2 + RULE;
    const double name = labels + LABEL_SIZE / 2 + 2 * GAP + NAME_SIZE / 2;
    const double bottom = box.y + box.height;
    pd_margins reach = {.bottom = ticks->title.text[0] ? name + NAME_SIZE / 2 : GAP};
    for (size_t i = 0; i < ticks->label_count; i++) {
        const double along = ticks->labelled[i].fraction * box.width;
        const double half = label_width(canvas, ticks, i) / 2;
        pd_draw_text(canvas, ticks->labelled[i].label.text,
                     (pd_text_style){.size = LABEL_SIZE, .anchor = 0.5}, box.x + along,
                     bottom + labels);
        reach = pd_margins_join(
            reach, (pd_margins){.left = half - along, .right = along + half - box.width});
    }
    pd_draw_text(
        canvas, ticks->title.text,
        (pd_text_style){.size = NAME_SIZE, .anchor = 0.5, .max_width = box.width + 2 * BAR_GAP},
        box.x + box.width / 2, bottom + name);
    return reach;
}

static double beside(pd_box box, axis_side where, double distance)
{
    return where == LEFT ? box.x - distance : box.x + box.width + distance;
}

/* How far from the box the labels of a vertical axis reach. */
static double reach_of_labels(pd_canvas *canvas, const pd_ticks *ticks)
{
    double widest = 0;
    for (size_t i = 0; i < ticks->label_count; i++)
        widest = fmax(widest, label_width(canvas, ticks, i));
    return RULE + TICK + GAP + widest;
}

static void draw_vertical_labels(pd_canvas *canvas, const pd_ticks *ticks, pd_box box,
                                 axis_side where)
{
    for (size_t i = 0; i < ticks->label_count; i++)
        pd_draw_text(canvas, ticks->labelled[i].label.text,
                     (pd_text_style){.size = LABEL_SIZE, .anchor = where == LEFT},
                     beside(box, where, RULE + TICK + GAP),
                     position_of(box, where, ticks->labelled[i].fraction));
}

/* Draws the axis's name beyond tick labels that end `labels` from the box. Returns how far from the
 * box the name ends. */
static double draw_vertical_name(pd_canvas *canvas, const pd_ticks *ticks, pd_box box,
                                 axis_side where, double labels)
{
    if (!ticks->title.text[0])
        return labels;
    const pd_text_style style = {NAME_SIZE, PD_BLACK, 0.5, true, box.height + PANEL_GAP / 2};
    const double middle = labels + 2 * GAP + NAME_SIZE / 2;
    pd_draw_text(canvas, ticks->title.text, style, beside(box, where, middle),
                 box.y + box.height / 2);
    return middle + NAME_SIZE / 2;
}

/* ---- The colour bar ---- */

/* Draws a triangle on the bar's end at `base`, to show that some values lie beyond that end. */
static void draw_bar_point(pd_canvas *canvas, pd_box bar, double base, double rise,
                           pd_colour colour)
{
    cairo_t *cairo = canvas->cairo;
    cairo_move_to(cairo, bar.x - RULE / 2, base);
    cairo_line_to(cairo, bar.x + bar.width / 2, base + rise);
    cairo_line_to(cairo, bar.x + bar.width + RULE / 2, base);
    pd_canvas_set_colour(canvas, colour);
    cairo_fill_preserve(cairo);
    pd_canvas_set_colour(canvas, PD_BLACK);
    cairo_set_line_width(cairo, RULE);
    cairo_stroke(cairo);
}

/* Labels the ends of a logarithmic bar, whose few round ticks do not show where the range ends. */
static void label_ends(const pd_axis *axis, double length, pd_ticks *ticks)
{
    if (axis->spacing != PD_LOGARITHMIC ||
        !(axis->from >= 1e-3 && axis->to >= 10 * axis->from && axis->to < 1e5))
        return;
    for (int end = 0; end <= 1; end++) {
        bool has_room = ticks->label_count < PD_MAX_LABELS;
        for (size_t i = 0; i < ticks->label_count; i++)
            has_room &= fabs(ticks->labelled[i].fraction - end) * length > 1.2 * LABEL_SIZE;
        if (!has_room)
            continue;
        const double value = end ? axis->to : axis->from;
        ticks->labelled[ticks->label_count].fraction = end;
        ticks->labelled[ticks->label_count++].label =
            pd_label_number(value, (int)fmax(2, log10(value) + 1.01));
    }
}

/* Returns how far the bar and its labels extend to the right of `area`. */
static double draw_bar(pd_canvas *canvas, const pd_colour_scale *scale, pd_box area)
{
    const double point = fmin(BAR_WIDTH, area.height / 8);
    const double above = scale->clips_above ? point : 0, below = scale->clips_below ? point : 0;
    const pd_box bar = {area.x + area.width + BAR_GAP, area.y + above, BAR_WIDTH,
                        area.height - above - below};
    /* Each colour is filled down to the bottom and painted over by the next, so that no seams
     * show. */
    for (int i = PD_COLORMAP_LENGTH; canvas->has_paper && i > 0; i--) {
        const double fraction = (double)i / PD_COLORMAP_LENGTH, height = fraction * bar.height;
        pd_canvas_fill(canvas, (pd_box){bar.x, bar.y + bar.height - height, bar.width, height},
                       pd_gradient_colour(scale->gradient, fraction - 0.5 / PD_COLORMAP_LENGTH));
    }
    if (above > 0)
        draw_bar_point(canvas, bar, bar.y, -above, pd_gradient_colour(scale->gradient, 1));
    if (below > 0)
        draw_bar_point(canvas, bar, bar.y + bar.height, below,
                       pd_gradient_colour(scale->gradient, 0));
    pd_canvas_frame(canvas, bar, RULE, PD_BLACK);

    pd_ticks ticks;
    fit_ticks(canvas, &scale->axis, bar, RIGHT, &ticks);
    label_ends(&scale->axis, bar.height, &ticks);
    draw_ticks(canvas, &ticks, bar, RIGHT);
    draw_vertical_labels(canvas, &ticks, bar, RIGHT);
    const double labels = reach_of_labels(canvas, &ticks);
    return BAR_GAP + BAR_WIDTH + draw_vertical_name(canvas, &ticks, bar, RIGHT, labels);
}

/* ---- Panels ---- */

pd_box pd_panel_box(const pd_panel_grid *grid, size_t index)
{
    const size_t column = index / grid->rows, row = index % grid->rows;
    const double across = (grid->area.width + grid->gutter) / (double)grid->columns;
    const double down = (grid->area.height + PANEL_GAP) / (double)grid->rows;
    return (pd_box){grid->area.x + (double)column * across, grid->area.y + (double)row * down,
                    across - grid->gutter, down - PANEL_GAP};
}

/* The vertical labels depend only on the panels' height, and so can set the gutter's width. */
pd_panel_grid pd_arrange_panels(pd_canvas *canvas, const pd_figure *figure, pd_box area)
{
    pd_panel_grid grid = {area, pd_figure_rows(figure), .columns = pd_figure_columns(figure)};
    for (size_t i = 0; i < figure->panel_count; i++) {
        pd_ticks y;
        fit_ticks(canvas, &figure->y[i], pd_panel_box(&grid, i), LEFT, &y);
        grid.labels = fmax(grid.labels, reach_of_labels(canvas, &y));
    }
    grid.gutter = grid.columns > 1 ? BAR_GAP + NAME_SIZE + 2 * GAP + grid.labels : 0;
    return grid;
}

pd_margins pd_draw_axes(pd_canvas *canvas, const pd_figure *figure, pd_box area)
{
    const pd_panel_grid grid = pd_arrange_panels(canvas, figure, area);
    pd_margins reach = {.right = figure->bar ? draw_bar(canvas, figure->bar, area) : BAR_GAP,
                        .top = LABEL_SIZE / 2};
    pd_ticks x, y;
    fit_ticks(canvas, &figure->x, pd_panel_box(&grid, 0), BELOW, &x);
    for (size_t i = 0; i < figure->panel_count; i++) {
        const pd_box box = pd_panel_box(&grid, i);
        fit_ticks(canvas, &figure->y[i], box, LEFT, &y);
        pd_canvas_frame(canvas, box, RULE, PD_BLACK);
        draw_ticks(canvas, &x, box, BELOW);
        draw_ticks(canvas, &y, box, LEFT);
        draw_vertical_labels(canvas, &y, box, LEFT);
        /* The names line up beyond the widest label of any panel. */
        reach.left = fmax(reach.left, draw_vertical_name(canvas, &y, box, LEFT, grid.labels));
        if ((i + 1) % grid.rows == 0 || i + 1 == figure->panel_count)
            reach = pd_margins_join(reach, draw_horizontal_labels(canvas, &x, box));
    }
    return reach;
}

/* ---- Above and below ---- */

/* Draws `text`, unless it is NULL, `*height` below the column's top, and adds the text's height to
 * `*height`. */
static void draw_paragraph(pd_canvas *canvas, const char *text, double size, pd_colour ink,
                           pd_box column, double *height)
{
    const pd_text_style style = {size, ink, 0.5, false, column.width};
    if (text)
        *height +=
            pd_draw_paragraph(canvas, text, style, column.x + column.width / 2, column.y + *height);
}

double pd_draw_heading(pd_canvas *canvas, const pd_figure *figure, pd_box column)
{
    double height = 0;
    draw_paragraph(canvas, figure->title, TITLE_SIZE, PD_BLACK, column, &height);
    draw_paragraph(canvas, figure->subtitle, NAME_SIZE, CAPTION_INK, column, &height);
    return height > 0 ? height + GAP : 0;
}

static double symbol_width(const pd_legend_entry *entry)
{
    const bool is_long = entry->shape >= PD_LEGEND_LINE && entry->shape <= PD_LEGEND_DOTS;
    return entry->shape == PD_LEGEND_HEADING ? 0 : (is_long ? STROKE : PATCH) + 5;
}

static double entry_width(pd_canvas *canvas, const pd_legend_entry *entry, double max_width)
{
    return fmin(max_width,
                symbol_width(entry) + pd_measure_text(canvas, entry->label.text, LABEL_SIZE));
}

static void draw_entry(pd_canvas *canvas, const pd_legend_entry *entry, double x, double y,
                       double max_width)
{
    const pd_box patch = {x, y - PATCH / 2, PATCH, PATCH};
    if (entry->shape == PD_LEGEND_LINE) {
        pd_canvas_fill(canvas, (pd_box){x, y - 1, STROKE, 2}, entry->colour);
    } else if (entry->shape == PD_LEGEND_DASHES) {
        for (int i = 0; i < 3; i++)
            pd_canvas_fill(canvas, (pd_box){x + i * STROKE * 3 / 8, y - 0.5, STROKE / 4, 1},
                           entry->colour);
    } else if (entry->shape == PD_LEGEND_DOTS) {
        for (int i = 0; i < 6; i++)
            pd_canvas_dot(canvas, x + (i + 0.5) * STROKE / 6, y, 0.6, entry->colour);
    } else if (entry->shape == PD_LEGEND_DOT) {
        pd_canvas_dot(canvas, x + PATCH / 2, y, PATCH / 3, entry->colour);
    } else if (entry->shape == PD_LEGEND_TICK) {
        pd_canvas_fill(canvas, (pd_box){x + PATCH / 2, y - PATCH / 3, RULE, 2 * PATCH / 3},
                       entry->colour);
    } else if (entry->shape == PD_LEGEND_PATCH) {
        pd_canvas_fill(canvas, patch, entry->colour);
        pd_canvas_frame(canvas, patch, RULE / 2, CAPTION_INK);
    }
    const double indent = symbol_width(entry);
    pd_draw_text(canvas, entry->label.text,
                 (pd_text_style){.size = LABEL_SIZE, .max_width = max_width - indent}, x + indent,
                 y);
}

static double row_width(pd_canvas *canvas, const pd_legend_entry *legend, size_t count,
                        double max_width)
{
    double width = -LEGEND_GAP;
    for (size_t i = 0; i < count; i++)
        width += LEGEND_GAP + entry_width(canvas, &legend[i], max_width);
    return width;
}

/* Draws as many entries as fit in `row`, and returns their number. The last two rows are
 * balanced. */
static size_t draw_legend_row(pd_canvas *canvas, const pd_legend_entry *legend, size_t count,
                              pd_box row)
{
    size_t taken = 1;
    while (taken < count && row_width(canvas, legend, taken + 1, row.width) <= row.width)
        taken++;
    if (taken < count && 2 * taken > count)
        taken = (count + 1) / 2;
    double x = row.x + (row.width - row_width(canvas, legend, taken, row.width)) / 2;
    for (size_t i = 0; i < taken; i++) {
        draw_entry(canvas, &legend[i], x, row.y + row.height / 2, row.width);
        x += entry_width(canvas, &legend[i], row.width) + LEGEND_GAP;
    }
    return taken;
}

double pd_draw_footing(pd_canvas *canvas, const pd_figure *figure, pd_box column)
{
    if (figure->legend_count == 0 && !figure->caption)
        return 0;
    double height = 2 * GAP;
    for (size_t done = 0; done < figure->legend_count;) {
        const pd_box row = {column.x, column.y + height, column.width, LEGEND_PITCH};
        const size_t end =
            done < figure->legend_break ? figure->legend_break : figure->legend_count;
        done += draw_legend_row(canvas, figure->legend + done, end - done, row);
        height += LEGEND_PITCH;
    }
    height += figure->caption ? GAP : 0;
    draw_paragraph(canvas, figure->caption, CAPTION_SIZE, CAPTION_INK, column, &height);
    return height;
}
