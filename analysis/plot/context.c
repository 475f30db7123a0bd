/* Captions and saves figures, and makes the axes and labels that studies share. */
#include "analysis/plot/context.h"

#include <float.h>
#include <string.h>

#include "analysis/drawing/png.h"
#include "analysis/progress.h"
#include "analysis/stats/elapsed.h"

enum { CAPTION_DIGITS = 6, LEAST_VALUE_DIGITS = 4 };

pd_figure pd_default_figure(const char *title, const pd_axis *y,
                            void (*paint)(const void *, const pd_panel *), const void *context)
{
    return (pd_figure){.title = title,
                       .y = y,
                       .panel_count = 1,
                       .width = 380,
                       .height = 230,
                       .paint = paint,
                       .context = context};
}

void pd_stack_panels(pd_figure *figure, size_t count)
{
    static const double PANEL_HEIGHT = 85, COLUMN_WIDTH = 310; /* in points */
    /* With about three times as many rows as columns, the page is roughly square. */
    figure->panel_count = count;
    figure->column_count = (size_t)lround(sqrt((double)count / 3));
    figure->width = fmax(figure->width, COLUMN_WIDTH * (double)pd_figure_columns(figure));
    figure->height = fmax(figure->height, PANEL_HEIGHT * (double)pd_figure_rows(figure));
}

pd_label pd_time_label(const pd_result *result, double time)
{
    return pd_label_amount(time, CAPTION_DIGITS, result->time_unit);
}

pd_label pd_plot_label(const pd_plot_context *plot, const char *name, const char *usual)
{
    return pd_label_or(plot->labels, name, usual ? usual : name);
}

const char *pd_plot_formula(const pd_plot_context *plot, const char *formula)
{
    pd_text text = {0};
    pd_add_labelled_formula(plot->labels, formula, &text);
    pd_result_set_problem(plot->result, text.failed ? pd_no_memory : NULL);
    const char *kept = pd_result_copy_text(plot->result, pd_text_string(&text));
    pd_text_free(&text);
    return kept;
}

pd_label pd_elapsed_label(const pd_plot_context *plot, const char *name, const char *usual)
{
    return pd_label_print("%s%s", pd_elapsed_is_t(plot->result) ? "" : "elapsed ",
                          pd_plot_label(plot, name, usual).text);
}

static void describe_arms(const pd_plot_context *plot, pd_text *caption)
{
    pd_result *result = plot->result;
    size_t count = 0;
    const char **arms = pd_result_words(result, result->counted_arms, &count);
    for (size_t i = 0; i < count; i++)
        pd_text_print(caption, "%s%s",
                      i == 0          ? "Flips of "
                      : i + 1 < count ? ", "
                                      : " or ",
                      pd_plot_label(plot, arms[i], NULL).text);
    pd_text_add(caption, count > 0 ? ", up to" : "Up to");
}

/* A long chain's starting values would fill the page, so they are cut short after a comma. */
static pd_label shortened_values(const char *values)
{
    enum { MOST_BYTES = 240 };
    if (strlen(values) <= MOST_BYTES)
        return pd_label_print("%s", values);
    const char *comma = memrchr(values, ',', MOST_BYTES);
    return pd_label_print("%.*s …", comma ? (int)(comma + 1 - values) : 0, values);
}

/* The caption of every figure: the model, its fixed values, the time limit and the method. */
static void describe_run(const pd_plot_context *plot, pd_text *caption)
{
    pd_result *result = plot->result;
    const pd_label t = pd_plot_label(plot, "t", NULL);
    pd_text_print(caption, "%s%s", result->model_name, result->fixed_values[0] ? ": " : "");
    pd_add_labelled_formula(plot->labels, shortened_values(result->fixed_values).text, caption);
    pd_text_add(caption, "\n");
    describe_arms(plot, caption);
    const double end = pd_result_time_after(result, result->time_limit);
    pd_text_print(caption, " %s = %s", t.text, pd_time_label(result, end).text);
    if (!pd_elapsed_is_t(result))
        pd_text_print(caption, ", %sfrom %s = %s", pd_runs_backward(result) ? "backwards " : "",
                      t.text, pd_time_label(result, pd_result_time_after(result, 0)).text);
    const double transient = pd_result_number(result, "transient");
    if (transient > 0)
        pd_text_print(caption, ", without the first %s", pd_time_label(result, transient).text);
    if (result->method[0])
        pd_text_print(caption, "; method %s", result->method);
    if (result->order > 0)
        pd_text_print(caption, ", order %s", pd_number(result->order).text);
    if (result->given_step > 0)
        pd_text_print(caption, ", step %s", pd_time_label(result, result->given_step).text);
    else if (result->tolerance > 0)
        pd_text_print(caption, ", tolerance %s",
                      pd_label_number(result->tolerance, CAPTION_DIGITS).text);
    pd_text_add(caption, strcmp(result->precision, "single") == 0 ? "; single precision" : "");
}

static void describe_partial(pd_result *result, pd_text *caption)
{
    const size_t unfinished = pd_count_statuses(result).of[PD_STATUS_UNFINISHED];
    pd_text_add(caption, "Partial result of an unfinished run");
    if (unfinished > 0)
        pd_text_print(caption, ": %zu of %zu members are still to come", unfinished,
                      result->member_count);
    pd_text_add(caption, "\n");
}

/* A copy of a figure, with the user's title and the run's caption. Its `paint` calls the original's
 * and then checks the result, so that no figure is saved if a value could not be read. */
typedef struct {
    const pd_result *result;
    const pd_figure *bare;
    pd_figure whole;
    pd_text caption;
    pd_label title;
} captioned_figure;

static void paint_and_check(const void *context, const pd_panel *panel)
{
    const captioned_figure *self = context;
    self->bare->paint(self->bare->context, panel);
    if (panel->canvas->status == PD_OK)
        panel->canvas->status = pd_result_check(self->result, &panel->canvas->error);
}

/* Whether the user's title replaces the figure's own. An empty one removes every title. */
static bool takes_users_title(pd_plot_context *plot, const char *name, const pd_figure *figure)
{
    const pd_label stem = pd_label_print("%.*s", (int)strcspn(name, "."), name);
    if (!plot->main_figure.text[0])
        plot->main_figure = stem;
    return plot->options.has_title && (strcmp(stem.text, plot->main_figure.text) == 0 ||
                                       !figure->title || !plot->options.title[0]);
}

/* The caller frees self->caption, even after a failure. */
static pd_status caption_figure(captioned_figure *self, pd_plot_context *plot, const char *name,
                                const pd_figure *figure, pd_error *error)
{
    *self = (captioned_figure){plot->result, figure, .whole = *figure};
    if (plot->use_of_limits->refused.entry)
        return pd_refuse_on_logarithmic_axis(&plot->use_of_limits->refused, true, error);
    const bool is_retitled = takes_users_title(plot, name, figure);
    if (plot->options.has_title && !is_retitled)
        pd_text_print(&self->caption, "%s\n", plot->options.title);
    if (plot->result->is_partial)
        describe_partial(plot->result, &self->caption);
    describe_run(plot, &self->caption);
    if (figure->caption && figure->caption[0])
        pd_text_print(&self->caption, "\n%s", figure->caption);
    if (is_retitled) {
        self->whole.title = plot->options.title;
    } else if (plot->result->is_partial && figure->title) {
        self->title = pd_label_print("%s (partial)", figure->title);
        self->whole.title = self->title.text;
    }
    self->whole.caption = plot->options.has_caption ? pd_text_string(&self->caption) : NULL;
    if (!plot->options.has_legend)
        self->whole.legend_count = 0;
    self->whole.paint = paint_and_check;
    self->whole.context = self;
    return self->caption.failed ? pd_out_of_memory(error) : PD_OK;
}

static pd_path path_of(const pd_plot_context *plot, const char *name, const char *ending)
{
    return pd_path_join(plot->folder.path, pd_label_print("%s.%s", name, ending).text);
}

static pd_status reserve(const pd_plot_context *plot, const pd_path *path, pd_error *error)
{
    const pd_picture_folder *folder = &plot->folder;
    return folder->reserve ? folder->reserve(folder->context, basename(path->text), error) : PD_OK;
}

/* Lists the file in `written` if `status` is PD_OK. Returns `status`. */
static pd_status record(pd_plot_context *plot, const pd_path *path, pd_status status)
{
    if (plot->folder.settle)
        plot->folder.settle(plot->folder.context, basename(path->text), status == PD_OK);
    if (status == PD_OK)
        pd_text_print(plot->written, "%s\n", basename(path->text));
    return status;
}

pd_status pd_save_figure(pd_plot_context *plot, const char *name, const pd_figure *figure,
                         pd_error *error)
{
    if (plot->taker)
        return PD_OK;
    const pd_page_request *page = &plot->options.page;
    const pd_path path = path_of(plot, name, pd_format_name(page->format));
    pd_progress_at_picture(basename(path.text));
    PD_TRY(reserve(plot, &path, error));
    captioned_figure captioned;
    pd_status status = caption_figure(&captioned, plot, name, figure, error);
    if (status == PD_OK)
        status = pd_figure_write(&captioned.whole, page, plot->fonts, path.text, error);
    pd_text_free(&captioned.caption);
    return record(plot, &path, status);
}

pd_status pd_save_raw_map(pd_plot_context *plot, const char *name, const pd_raster *raster,
                          pd_error *error)
{
    const pd_picture_options *options = &plot->options;
    const pd_path path = path_of(plot, name, "raw.png");
    pd_progress_at_picture(basename(path.text));
    const size_t factor = options->supersample;
    const pd_resampling reduction = {raster, (raster->width + factor - 1) / factor,
                                     (raster->height + factor - 1) / factor};
    const pd_raster pixels = pd_resampled(&reduction);
    pd_png *png = NULL;
    PD_TRY(reserve(plot, &path, error));
    pd_status status =
        pd_png_begin(path.text, pixels.width, pixels.height,
                     (pd_png_options){options->depth, options->page.dpi}, &png, error);
    if (status == PD_OK)
        status = pd_png_end(png, pd_png_add(png, &pixels, error), error);
    return record(plot, &path, status);
}

pd_video pd_plot_begin_video(const pd_plot_context *plot, const char *name, double usual_fps)
{
    const pd_picture_options *options = &plot->options;
    return (pd_video){options->animation, options->fps > 0 ? options->fps : usual_fps,
                      path_of(plot, name, pd_video_format_name(options->animation)),
                      .lacks_encoder = plot->lacks_encoder};
}

pd_status pd_plot_add_frames(pd_plot_context *plot, const char *name, const pd_figure *figure,
                             size_t count, pd_video *video, pd_error *error)
{
    pd_progress_at_picture(basename(video->path.text));
    captioned_figure captioned;
    pd_status status = caption_figure(&captioned, plot, name, figure, error);
    if (status == PD_OK)
        status = pd_figure_animate(&captioned.whole, &plot->options.page, plot->fonts, count, video,
                                   error);
    pd_text_free(&captioned.caption);
    return status;
}

pd_status pd_plot_end_video(pd_plot_context *plot, pd_video *video, pd_status status,
                            pd_error *error)
{
    if (status == PD_OK && video->format != PD_NO_VIDEO && !video->lacks_encoder)
        status = reserve(plot, &video->path, error);
    status = pd_video_end(video, status, error);
    plot->lacks_encoder = video->lacks_encoder;
    return video->format == PD_NO_VIDEO || video->lacks_encoder
               ? status
               : record(plot, &video->path, status);
}

pd_axis pd_variable_axis(const pd_plot_context *plot, const pd_variable *variable)
{
    const bool is_angle = strcmp(variable->units, "rad") == 0;
    return (pd_axis){.name = pd_plot_label(plot, variable->name, NULL),
                     .unit = variable->units,
                     .angle_unit = is_angle ? plot->options.angle_unit : PD_RADIANS};
}

/* The number of digits needed to tell a value from its neighbours, which in a list need not be
 * in order. */
static int distinguishing_digits(pd_variable *variable, size_t index)
{
    enum { REACH = 32 };
    const double value = pd_value(variable, index);
    double digits = LEAST_VALUE_DIGITS;
    for (size_t i = index > REACH ? index - REACH : 0; i <= index + REACH && i < variable->count;
         i++) {
        const double gap = value - pd_value(variable, i);
        if (gap != 0)
            digits = fmax(digits, log10(fabs(value / gap)) + 2);
    }
    return (int)fmin(digits, DBL_DECIMAL_DIG);
}

pd_label pd_assignment_label(const pd_plot_context *plot, pd_variable *variable, size_t index)
{
    const pd_axis axis = pd_variable_axis(plot, variable);
    const pd_label number = pd_label_angle(pd_value(variable, index), axis.angle_unit,
                                           distinguishing_digits(variable, index));
    return pd_label_print("%s = %s%s", pd_plot_label(plot, pd_varied_name(variable), NULL).text,
                          number.text, axis.angle_unit == PD_DEGREES ? "°" : "");
}

void pd_cover_bounds(pd_axis *axis, pd_bounds bounds, double margin)
{
    if (axis->spacing == PD_LOGARITHMIC && bounds.least <= bounds.most) {
        const bool is_cut = axis->floor > 0 && bounds.least < axis->floor;
        bounds.least = is_cut ? axis->floor : bounds.least_positive;
        bounds.most = fmax(bounds.most, axis->floor);
    }
    pd_axis_cover(axis, bounds.least, bounds.most, margin);
}

size_t pd_prune_legend(pd_legend_entry *legend, const size_t *occurrences, size_t count)
{
    const size_t headings = legend[0].shape == PD_LEGEND_HEADING;
    size_t kept = headings;
    for (size_t i = headings; i < count; i++)
        if (occurrences[i] > 0)
            legend[kept++] = legend[i];
    return kept > headings ? kept : 0;
}

pd_legend_entry pd_status_legend(pd_member_status status)
{
    /* No colour map comes near these colours. Failure has the most conspicuous one. */
    static const pd_legend_entry legend[PD_STATUS_COUNT] = {
        [PD_STATUS_TIME_REACHED] = {{"time reached"}, PD_WHITE, PD_LEGEND_PATCH},
        [PD_STATUS_CANNOT_FLIP] = {{"cannot flip"}, 0xb9c7d6, PD_LEGEND_PATCH},
        [PD_STATUS_NO_INITIAL_STATE] = {{"no initial state"}, 0xe3d7c3, PD_LEGEND_PATCH},
        [PD_STATUS_FAILED] = {{"failed"}, 0x00ffff, PD_LEGEND_PATCH},
        [PD_STATUS_UNFINISHED] = {{"unfinished"}, 0xffb3ff, PD_LEGEND_PATCH}};
    return legend[status];
}
