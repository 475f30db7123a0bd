#include "analysis/plots/gallery.h"

#include <string.h>

enum { CAPTION_DIGITS = 6, VALUE_DIGITS = 12 };

pd_figure pd_plot_figure(const char *title, const pd_axis *y,
                         pd_status (*paint)(const void *, const pd_panel *, pd_error *),
                         const void *context)
{
    return (pd_figure){.title = title,
                       .y = y,
                       .panel_count = 1,
                       .width = 380,
                       .height = 230,
                       .paint = paint,
                       .context = context};
}

pd_label pd_time_label(const pd_result *result, double time)
{
    return pd_label_with_unit(pd_label_number(time, CAPTION_DIGITS).text, result->time_unit);
}

static void describe_arms(pd_result *result, pd_text *caption)
{
    size_t count = 0;
    const char **arms = pd_result_words(result, result->counted_arms, &count);
    for (size_t i = 0; i < count; i++)
        pd_text_print(caption, "%s%s",
                      i == 0          ? "Flips of "
                      : i + 1 < count ? ", "
                                      : " or ",
                      arms[i]);
    pd_text_add(caption, count > 0 ? ", up to" : "Up to");
}

/* With the minus sign of the axes in place of a hyphen. */
static void add_formula(const char *formula, pd_text *caption)
{
    for (; *formula; formula++)
        pd_text_add(caption, *formula == '-' ? "−" : (char[]){*formula, '\0'});
}

static void describe_run(pd_result *result, pd_text *caption)
{
    pd_text_print(caption, "%s%s", result->model_name, result->fixed_values[0] ? ": " : "");
    add_formula(result->fixed_values, caption);
    pd_text_add(caption, "\n");
    describe_arms(result, caption);
    pd_text_print(caption, " t = %s", pd_time_label(result, result->time_limit).text);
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

/* Stands between a figure and its own `paint`, so that none is saved with a value unread. */
typedef struct {
    const pd_result *result;
    const pd_figure *figure;
} checked_painter;

static pd_status paint_and_check(const void *context, const pd_panel *panel, pd_error *error)
{
    const checked_painter *self = context;
    PD_TRY(self->figure->paint(self->figure->context, panel, error));
    return pd_result_check(self->result, error);
}

static pd_status record(pd_gallery *gallery, pd_label file, pd_status status)
{
    if (status == PD_OK)
        pd_text_print(gallery->written, "%s\n", file.text);
    return status;
}

pd_status pd_gallery_add_figure(pd_gallery *gallery, const char *name, const pd_figure *figure,
                                pd_error *error)
{
    const pd_picture_options *options = &gallery->options;
    pd_text caption = {0};
    describe_run(gallery->result, &caption);
    if (figure->caption && figure->caption[0])
        pd_text_print(&caption, "\n%s", figure->caption);

    const checked_painter painter = {gallery->result, figure};
    pd_figure whole = *figure;
    whole.title = options->has_title ? options->title : figure->title;
    whole.caption = pd_text_string(&caption);
    whole.paint = paint_and_check;
    whole.context = &painter;

    const pd_label file = pd_label_print("%s.%s", name, pd_format_name(options->page.format));
    const pd_path path = pd_path_join(gallery->folder, file.text);
    const pd_status status = caption.failed
                                 ? pd_out_of_memory(error)
                                 : pd_figure_write(&whole, &options->page, path.text, error);
    pd_text_free(&caption);
    return record(gallery, file, status);
}

pd_status pd_gallery_add_raw(pd_gallery *gallery, const char *name, const pd_raster *raster,
                             pd_error *error)
{
    const pd_label file = pd_label_print("%s.raw.png", name);
    const pd_path path = pd_path_join(gallery->folder, file.text);
    return record(gallery, file, pd_raster_write_png(raster, 0, path.text, error));
}

pd_axis pd_gallery_axis(const pd_gallery *gallery, const pd_variable *variable)
{
    const bool is_angle = strcmp(variable->units, "rad") == 0;
    return (pd_axis){.name = pd_label_print("%s", variable->name),
                     .unit = variable->units,
                     .angle_unit = is_angle ? gallery->options.angle_unit : PD_RADIANS};
}

pd_label pd_gallery_assignment(const pd_gallery *gallery, pd_variable *variable, size_t index)
{
    const pd_axis axis = pd_gallery_axis(gallery, variable);
    const size_t prefix = strlen(PD_INITIAL_PREFIX);
    const bool is_initial = strncmp(variable->name, PD_INITIAL_PREFIX, prefix) == 0;
    const double value = pd_value(variable, index);

    /* Enough digits to tell it from its neighbour. */
    const double other = pd_value(variable, index > 0 ? index - 1 : variable->count > 1);
    const double digits = other == value ? 0 : log10(fabs(value / (value - other))) + 2;
    const pd_label number =
        pd_label_angle(value, axis.angle_unit, (int)fmin(fmax(digits, 4), VALUE_DIGITS));
    return pd_label_print("%s = %s%s", variable->name + (is_initial ? prefix : 0), number.text,
                          axis.angle_unit == PD_DEGREES ? "°" : "");
}

bool pd_gallery_apply_scale(const pd_gallery *gallery, pd_spacing usual, pd_axis *axis)
{
    const pd_picture_options *options = &gallery->options;
    axis->spacing = options->has_scale ? options->scale : usual;
    if (!options->has_range)
        return false;
    axis->from = options->range[0];
    axis->to = options->range[1];
    if (axis->from <= 0)
        axis->spacing = PD_LINEAR;
    return true;
}

void pd_cover_extent(pd_axis *axis, pd_extent extent, double margin)
{
    if (axis->spacing == PD_LOGARITHMIC && extent.least <= extent.most) {
        const bool is_cut = axis->floor > 0 && extent.least < axis->floor;
        extent.least = is_cut ? axis->floor : extent.least_positive;
        extent.most = fmax(extent.most, axis->floor);
    }
    pd_axis_cover(axis, extent.least, extent.most, margin);
}

pd_key pd_fate_key(pd_fate fate)
{
    /* No colour map comes near these. The one that calls for attention is the loud one. */
    static const pd_key keys[PD_FATE_COUNT] = {
        [PD_FATE_TIME_REACHED] = {{"time reached"}, PD_WHITE, PD_KEY_PATCH},
        [PD_FATE_CANNOT_FLIP] = {{"cannot flip"}, 0xb9c7d6, PD_KEY_PATCH},
        [PD_FATE_NO_INITIAL_STATE] = {{"no initial state"}, 0xe3d7c3, PD_KEY_PATCH},
        [PD_FATE_FAILED] = {{"failed"}, 0x00ffff, PD_KEY_PATCH}};
    return keys[fate];
}
