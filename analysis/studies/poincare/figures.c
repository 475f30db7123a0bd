/* Fits the axes, colours and legend to each frame of a Poincaré study, and draws its crossings. */
#include "analysis/studies/poincare/figures.h"

#include <string.h>

#include "analysis/drawing/pen.h"
#include "analysis/plot/limits.h"
#include "analysis/plot/map.h"
#include "analysis/plot/selection.h"
#include "analysis/plot/sweep.h"
#include "analysis/progress.h"
#include "analysis/studies/poincare/energy_boundary.h"
#include "analysis/studies/poincare/overlay.h"

static const double SIDE = 320, SWEEP_WIDTH = 420, SWEEP_HEIGHT = 340; /* in points */
static const double MARGIN = 0.04, DPI = 300;

typedef struct {
    pd_plot_context *plot;
    pd_variable *variables[2];
    const char *names[2];          /* of their quantities */
    double middles[2];             /* of the turns in which angles are shown */
    size_t per_member, frame_size; /* crossings of a member, and members of a frame */
    pd_section_hamiltonian hamiltonian;

    /* Of the current figure. */
    const pd_variable *swept; /* the axis of a bifurcation diagram; NULL for the plane */
    pd_sweep sweep;
    pd_overlay overlay;

    /* Of the current frame. */
    size_t first, end; /* members */
    size_t point_count;
    pd_bounds bounds[2];
    pd_axis axes[2];
    pd_energy_boundary boundaries[PD_MOST_NAMED_SECTIONS];
    size_t boundary_count;
    pd_legend_entry legend[PD_MOST_NAMED_SECTIONS + 1];
    pd_label caption;
} section_plot;

/* Angles are stored unwrapped, and are shown within one turn. */
static double value_at(const section_plot *self, size_t which, size_t index)
{
    const double value = pd_value(self->variables[which], index), middle = self->middles[which];
    return strcmp(self->variables[which]->units, "rad") == 0
               ? middle + remainder(value - middle, 2 * M_PI)
               : value;
}

/* ---- Colours ---- */

static bool overlays_sections(const section_plot *self)
{
    return self->overlay.count != 1;
}

static bool names_members(const section_plot *self)
{
    return !self->swept && !overlays_sections(self) && self->frame_size <= PD_MOST_SHOWN;
}

/* Returns the index of the member's value along the swept axis. `number` receives the member's
 * index among those that share that value. */
static size_t index_in_sweep(const section_plot *self, size_t member, size_t *number)
{
    const pd_result *result = self->plot->result;
    const size_t run =
        result->members_per_cell * (self->swept == result->axes[0] ? 1 : result->axes[0]->count);
    member -= self->first;
    *number = member % run + member / (run * self->sweep.count) * run;
    return member / run % self->sweep.count;
}

/* `number` counts the members that are drawn over each other. */
static pd_colour colour_of(const section_plot *self, size_t member, size_t number)
{
    /* Dark enough to show a branch that is one dot wide. */
    static const pd_colour branches[] = {0x003a70, 0xc24400};
    if (overlays_sections(self))
        return pd_overlay_colour(&self->overlay, member);
    if (self->swept && number < PD_COUNT(branches))
        return branches[number];
    return names_members(self) ? pd_distinct_colour(number) : pd_numbered_colour(number);
}

static void paint_points(const void *context, const pd_panel *panel)
{
    const section_plot *self = context;
    pd_scatter dots = pd_scatter_begin(panel, self->point_count);
    for (size_t member = self->first; member < self->end; member++) {
        size_t number = member - self->first;
        const double place =
            self->swept ? pd_sweep_across(&self->sweep, index_in_sweep(self, member, &number)) : 0;
        const pd_colour colour = colour_of(self, member, number);
        for (size_t i = member * self->per_member; i < (member + 1) * self->per_member; i++)
            pd_scatter_add(
                &dots, self->swept ? place : pd_axis_fraction(panel->x, value_at(self, 0, i)),
                pd_axis_fraction(panel->y, value_at(self, self->swept ? panel->index : 1, i)),
                colour);
    }
    pd_scatter_end(&dots);
    for (size_t i = 0; i < self->boundary_count; i++)
        pd_boundary_paint(&self->boundaries[i], panel,
                          overlays_sections(self) ? pd_distinct_colour(i) : PD_BLACK);
}

/* ---- A frame ---- */

/* Finds the frame's sections and their boundaries, and the bounds that hold both. */
static void measure_frame(section_plot *self, size_t frame)
{
    self->first = frame * self->frame_size;
    self->end = self->first + self->frame_size;
    pd_overlay_select(&self->overlay, self->first, self->end);
    self->bounds[0] = self->bounds[1] = PD_NO_BOUNDS;
    self->point_count = 0;
    for (size_t i = self->first * self->per_member; i < self->end * self->per_member; i++) {
        const double y = value_at(self, 1, i);
        pd_bounds_add(&self->bounds[0], value_at(self, 0, i));
        pd_bounds_add(&self->bounds[1], y);
        self->point_count += isfinite(y) != 0;
    }

    self->boundary_count = self->swept ? 0 : self->overlay.count;
    for (size_t i = 0; i < self->boundary_count; i++) {
        self->boundaries[i] = (pd_energy_boundary){.hamiltonian = &self->hamiltonian};
        for (size_t member = self->first; member < self->end; member++)
            if (pd_overlay_section(&self->overlay, member) == i)
                pd_boundary_add_member(&self->boundaries[i], member);
        pd_boundary_widen(&self->boundaries[i], self->bounds);
    }
}

/* Sets `axes` to show `bounds`, and gives them to the figure. */
static void set_axes(const section_plot *self, const pd_bounds bounds[2], pd_axis axes[2],
                     pd_figure *figure)
{
    for (size_t i = 0; i < 2; i++) {
        axes[i] = pd_variable_axis(self->plot, self->variables[i]);
        axes[i].name = pd_plot_label(self->plot, self->names[i], self->variables[i]->name);
        pd_cover_bounds(&axes[i], bounds[i], MARGIN);
        if (strcmp(axes[i].unit, "rad") == 0 && axes[i].to - axes[i].from > 2 * M_PI)
            pd_axis_cover(&axes[i], -M_PI, M_PI, 0);
        pd_apply_limits(self->plot, self->names[i], &axes[i]);
    }
    if (self->plot->options.has_range || pd_find_limits(&self->plot->options, self->names[1]))
        pd_apply_user_scale(self->plot, self->names[1], PD_LINEAR, &axes[1]);
    figure->x = self->swept ? self->sweep.axis : axes[0];
    figure->y = self->swept ? axes : &axes[1];
}

/* Returns the number of entries. */
static size_t write_legend(section_plot *self)
{
    const bool by_member = names_members(self);
    const size_t keys = by_member                 ? self->frame_size
                        : overlays_sections(self) ? self->overlay.count
                                                  : 0;
    size_t points[PD_MOST_NAMED_SECTIONS + 1] = {0}, count = 0;
    for (size_t member = self->first; keys > 0 && member < self->end; member++)
        points[by_member ? member - self->first : pd_overlay_section(&self->overlay, member)] +=
            pd_count_samples(self->variables[0], member);
    for (size_t i = 0; i < keys; i++) {
        self->legend[count] = by_member
                                  ? (pd_legend_entry){pd_member_label(self->plot, self->first + i),
                                                      pd_distinct_colour(i), PD_LEGEND_DOT}
                                  : pd_overlay_legend(&self->overlay, i);
        count += points[i] > 0 && self->legend[count].label.text[0];
    }

    bool has_boundary = false;
    for (size_t i = 0; i < self->boundary_count && !has_boundary; i++)
        has_boundary = pd_boundary_shows(&self->boundaries[i], &self->axes[0], &self->axes[1]);
    if (has_boundary)
        self->legend[count++] = (pd_legend_entry){{"energy boundary"}, PD_BLACK, PD_LEGEND_LINE};
    return count;
}

static pd_label describe_points(const section_plot *self)
{
    size_t started = 0, statuses[PD_STATUS_COUNT] = {0};
    for (size_t member = self->first; member < self->end; member++) {
        started += pd_has_started(self->plot->result, member);
        statuses[pd_status_of_member(self->plot->result, member)]++;
    }
    pd_label note =
        pd_label_print("%zu point%s of %zu member%s", self->point_count,
                       self->point_count == 1 ? "" : "s", started, started == 1 ? "" : "s");
    if (statuses[PD_STATUS_FAILED] > 0)
        note = pd_label_print("%s; %zu of them failed on the way", note.text,
                              statuses[PD_STATUS_FAILED]);
    if (statuses[PD_STATUS_NO_INITIAL_STATE] > 0)
        note = pd_label_print("%s; %zu more had no initial state", note.text,
                              statuses[PD_STATUS_NO_INITIAL_STATE]);
    return pd_label_join(note.text, "\n", pd_overlay_note(&self->overlay).text);
}

static void select_frame(void *context, size_t frame, pd_figure *figure)
{
    section_plot *self = context;
    measure_frame(self, frame);
    set_axes(self, self->bounds, self->axes, figure);
    self->caption = describe_points(self);
    figure->caption = self->caption.text;
    figure->legend = self->legend;
    figure->legend_count = write_legend(self);
    figure->bar = self->overlay.count == 0 ? &self->overlay.scale : NULL;
}

/* ---- The figures ---- */

static pd_status draw_frames(section_plot *self, const char *name, pd_figure figure,
                             pd_error *error)
{
    pd_plot_context *plot = self->plot;
    PD_TRY(pd_overlay_init(&self->overlay, plot, self->swept, error));
    /* A video's axes hold all frames. */
    pd_bounds bounds[] = {PD_NO_BOUNDS, PD_NO_BOUNDS};
    pd_axis axes[2];
    for (size_t frame = 0;
         plot->options.animation != PD_NO_VIDEO && frame < pd_frame_count(plot->result); frame++) {
        PD_TRY(pd_progress_poll(error));
        measure_frame(self, frame);
        pd_bounds_join(&bounds[0], self->bounds[0]);
        pd_bounds_join(&bounds[1], self->bounds[1]);
    }
    set_axes(self, bounds, axes, &figure);
    figure.subtitle = pd_plot_formula(plot, pd_result_text(plot->result, "section"));
    figure.dpi = DPI;
    return pd_draw_frames(plot, name, &figure, (pd_frames){select_frame, .context = self}, error);
}

static pd_status draw_plane(section_plot *self, pd_error *error)
{
    pd_figure figure = pd_default_figure("Poincaré section", NULL, paint_points, self);
    figure.width = figure.height = SIDE;
    self->swept = NULL;
    return draw_frames(self, "section", figure, error);
}

static pd_status draw_bifurcations(section_plot *self, size_t axis, pd_error *error)
{
    pd_figure figure = pd_default_figure("Bifurcation diagram", NULL, paint_points, self);
    figure.panel_count = 2;
    figure.width = SWEEP_WIDTH;
    figure.height = SWEEP_HEIGHT;
    self->swept = self->plot->result->axes[axis];
    self->sweep = pd_sweep_along(self->plot, axis);
    return draw_frames(self, "bifurcation", figure, error);
}

static pd_status draw_figures(section_plot *self, pd_error *error)
{
    const pd_result *result = self->plot->result;
    for (size_t i = 0; i < result->axis_count && i < 2 && !self->swept; i++)
        if (pd_changes_the_map(result->axes[i]))
            PD_TRY(draw_bifurcations(self, i, error));
    PD_TRY(pd_section_hamiltonian_open(&self->hamiltonian, self->plot, self->variables, error));
    return draw_plane(self, error);
}

/* A rate that is also an axis of the grid has its crossings in crossing_NAME. */
static const char *quantity_of(const pd_result *result, const char *variable)
{
    static const char prefix[] = "crossing_";
    for (size_t i = 0; i < result->axis_count; i++)
        if (strcmp(pd_label_print("%s%s", prefix, result->axes[i]->name).text, variable) == 0)
            return variable + strlen(prefix);
    return variable;
}

pd_status pd_draw_sections(pd_plot_context *plot, pd_error *error)
{
    pd_result *result = plot->result;
    section_plot self = {plot, .frame_size = result->member_count / pd_frame_count(result)};
    size_t count = 0;
    const char **names = pd_result_words(result, pd_result_text(result, "section_axes"), &count);
    if (count != 2)
        return pd_result_refuse(result, "attribute", "section_axes", error);
    for (size_t i = 0; i < 2; i++) {
        PD_TRY(pd_result_require_over(result, names[i], "* crossing", &self.variables[i], error));
        self.names[i] = quantity_of(result, names[i]);
        self.middles[i] = pd_middle_of_turn(plot, self.names[i], 0);
    }
    self.per_member = self.variables[0]->count / result->member_count;
    const pd_status status = draw_figures(&self, error);
    pd_section_hamiltonian_close(&self.hamiltonian);
    return status;
}
