/* Reads, checks and prints the `picture` and `animation` keys. */
#include "analysis/picture_options.h"

#include <math.h>
#include <string.h>

#include "input/fields.h"
#include "model/labels.h"
#include "symbolic/constant.h"

enum { LEAST_DPI = 30, MOST_DPI = 2400, MOST_SUPERSAMPLING = 64, MOST_FPS = 240 };

/* Each list of names is in the order of its enumeration. */
static const char *const formats[] = {"png", "pdf", "svg", NULL};
static const char *const video_formats[] = {"none", "mp4", "gif", NULL};
static const char *const scales[] = {"linear", "log", NULL};
static const char *const angle_units[] = {"rad", "pi", "deg", NULL};

const char *pd_format_name(pd_format format)
{
    return formats[format];
}

const char *pd_video_format_name(pd_video_format format)
{
    return video_formats[format];
}

static pd_label colormap_name(pd_gradient gradient)
{
    return pd_label_print("%s%s", gradient.map->name, gradient.reversed ? "_r" : "");
}

static pd_gradient numbered_colormap(int index)
{
    return (pd_gradient){&pd_colormaps[index % PD_COLORMAP_COUNT],
                         .reversed = index >= PD_COLORMAP_COUNT};
}

static pd_status read_colormap(const pd_entry *entry, pd_gradient *gradient, pd_error *error)
{
    pd_label names[2 * PD_COLORMAP_COUNT];
    const char *choices[2 * PD_COLORMAP_COUNT + 1] = {NULL};
    for (int i = 0; i < 2 * PD_COLORMAP_COUNT; i++) {
        names[i] = colormap_name(numbered_colormap(i));
        choices[i] = names[i].text;
    }
    int index = 0;
    PD_TRY(pd_read_choice(entry, choices, &index, error));
    *gradient = numbered_colormap(index);
    return PD_OK;
}

static pd_status read_choices(const pd_entry *picture, pd_picture_options *options, pd_error *error)
{
    int format = PD_PNG, scale = PD_LINEAR, angle_unit = PD_MULTIPLES_OF_PI;
    PD_TRY(pd_read_choice(pd_field(picture, "format"), formats, &format, error));
    PD_TRY(pd_read_choice(pd_field(picture, "scale"), scales, &scale, error));
    PD_TRY(pd_read_choice(pd_field(picture, "angle_unit"), angle_units, &angle_unit, error));
    options->page.format = (pd_format)format;
    options->scale = (pd_spacing)scale;
    options->has_scale = pd_field(picture, "scale") != NULL;
    options->angle_unit = (pd_angle_unit)angle_unit;
    return read_colormap(pd_field(picture, "colormap"), &options->colormap, error);
}

static pd_status read_pair(const pd_entry *entry, const char *example, double *pair,
                           pd_error *error)
{
    PD_TRY(pd_expect(entry, PD_SEQUENCE, example, error));
    if (entry->count != 2)
        return pd_bad_input(error, entry->place, "%s takes two numbers, not %zu; write, say, %s",
                            entry->key, entry->count, example);
    PD_TRY(pd_read_real(entry->children[0], &pair[0], error));
    return pd_read_real(entry->children[1], &pair[1], error);
}

static pd_status read_dpi(const pd_entry *entry, double *dpi, pd_error *error)
{
    PD_TRY(pd_read_real(entry, dpi, error));
    if (entry && (*dpi < LEAST_DPI || *dpi > MOST_DPI))
        return pd_bad_input(error, entry->place,
                            "dpi is %s; give a number from %d to %d, such as 300",
                            pd_number(*dpi).text, LEAST_DPI, MOST_DPI);
    return PD_OK;
}

static pd_status read_size(const pd_entry *entry, pd_page_request *page, pd_error *error)
{
    if (!entry)
        return PD_OK;
    PD_TRY(read_pair(entry, "[1200, 900]", page->size, error));
    const double *size = page->size;
    const double least = fmin(size[0], size[1]), most = fmax(size[0], size[1]);
    const bool in_inches = least >= 1 && most <= PD_MOST_INCHES;
    const bool in_pixels = least >= PD_LEAST_PIXELS && most <= PD_MAX_PIXELS &&
                           least == floor(least) && most == floor(most);
    if (!in_inches && !in_pixels)
        return pd_bad_input(
            error, entry->place,
            "size is [%s, %s]; give the width and height in whole pixels, from %d to "
            "%d, or both in inches, from 1 to %d",
            pd_number(size[0]).text, pd_number(size[1]).text, PD_LEAST_PIXELS, PD_MAX_PIXELS,
            PD_MOST_INCHES);
    if (in_inches && most * page->dpi > PD_MAX_PIXELS)
        return pd_bad_input(error, entry->place,
                            "%s inches at %s dpi is more than %d pixels; lower the size or the dpi",
                            pd_number(most).text, pd_number(page->dpi).text, PD_MAX_PIXELS);
    return PD_OK;
}

static pd_status read_title(const pd_entry *entry, pd_picture_options *options, pd_error *error)
{
    options->has_title = entry != NULL;
    if (!entry || entry->kind == PD_EMPTY)
        return PD_OK;
    PD_TRY(pd_expect(entry, PD_SCALAR, "\"Time to the first flip\"", error));
    const size_t length = strlen(entry->text);
    if (length > PD_MAX_TITLE_BYTES)
        return pd_bad_input(error, entry->place, "the title has %zu bytes; shorten it to %d",
                            length, PD_MAX_TITLE_BYTES);
    memcpy(options->title, entry->text, length + 1);
    return PD_OK;
}

static pd_status read_interval(const pd_entry *entry, double *ends, pd_error *error)
{
    PD_TRY(read_pair(entry, "[1, 100]", ends, error));
    const double low = ends[0], high = ends[1];
    if (!(low < high))
        return pd_bad_input(error, entry->place,
                            "the range from %s to %s is empty; give the lower limit first, as in "
                            "%s: [1, 100]",
                            pd_number(low).text, pd_number(high).text, entry->key);
    if (!isfinite(high - low))
        return pd_bad_input(error, entry->place,
                            "the range from %s to %s cannot be drawn, as its length overflows; "
                            "narrow it",
                            pd_number(low).text, pd_number(high).text);
    return PD_OK;
}

static pd_status read_range(const pd_entry *entry, pd_picture_options *options, pd_error *error)
{
    options->has_range = entry != NULL;
    if (!entry)
        return PD_OK;
    PD_TRY(read_interval(entry, options->range, error));
    const double low = options->range[0];
    if (options->scale == PD_LOGARITHMIC && low <= 0)
        return pd_bad_input(
            error, entry->place,
            "a logarithmic scale cannot start at %s; give a positive lower limit, or "
            "`scale: linear`",
            pd_number(low).text);
    return PD_OK;
}

static pd_status read_limits(const pd_entry *limits, pd_picture_options *options, pd_error *error)
{
    PD_TRY(pd_expect(limits, PD_MAPPING, "{q1: [0, pi/2]}", error));
    if (limits && limits->count > PD_MAX_LIMITS)
        return pd_bad_input(error, limits->place, "%zu quantities have limits; give at most %d",
                            limits->count, PD_MAX_LIMITS);
    options->limits = limits;
    for (size_t i = 0; i < pd_limits_count(options); i++) {
        double ends[2];
        PD_TRY(read_interval(limits->children[i], ends, error));
        options->each_limits[i] = (pd_limits){limits->children[i], ends[0], ends[1]};
    }
    return PD_OK;
}

static pd_status read_lettering(const pd_entry *picture, pd_picture_options *options,
                                pd_error *error)
{
    options->has_caption = options->has_legend = true;
    options->labels = pd_field(picture, "labels");
    PD_TRY(pd_read_flag(pd_field(picture, "caption"), &options->has_caption, error));
    PD_TRY(pd_read_flag(pd_field(picture, "legend"), &options->has_legend, error));
    PD_TRY(pd_expect_labels(options->labels, error));
    return read_title(pd_field(picture, "title"), options, error);
}

static pd_status read_bands(const pd_entry *entry, pd_picture_options *options, pd_error *error)
{
    if (!entry)
        return PD_OK;
    PD_TRY(pd_expect(entry, PD_SEQUENCE, "[10, 100, 1000, 10000]", error));
    if (entry->count > PD_MAX_BANDS)
        return pd_bad_input(
            error, entry->place,
            "%zu bands are too many to tell apart; give at most %d, or leave `bands` "
            "out for a continuous scale",
            entry->count, PD_MAX_BANDS);
    double *edges = options->bands;
    for (size_t i = 0; i < entry->count; i++) {
        PD_TRY(pd_read_positive(entry->children[i], &edges[i], error));
        if (i > 0 && edges[i] <= edges[i - 1])
            return pd_bad_input(
                error, entry->children[i]->place,
                "the band up to %s follows the one up to %s; list the upper limits in "
                "ascending order, as in [10, 100, 1000]",
                pd_number(edges[i]).text, pd_number(edges[i - 1]).text);
    }
    options->band_count = entry->count;
    return PD_OK;
}

static pd_status read_raw_options(const pd_entry *picture, pd_picture_options *options,
                                  pd_error *error)
{
    static const char *const depths[] = {"8", "16", NULL};
    uint64_t factor = 1;
    int is_deep = 0;
    PD_TRY(pd_read_whole(pd_field(picture, "supersample"), 1, MOST_SUPERSAMPLING, &factor, error));
    PD_TRY(pd_read_choice(pd_field(picture, "depth"), depths, &is_deep, error));
    options->supersample = factor;
    options->depth = is_deep ? 16 : 8;
    options->colormap.is_smooth = is_deep;
    return PD_OK;
}

static pd_status read_timing(const pd_entry *picture, pd_picture_options *options, pd_error *error)
{
    const pd_entry *fps = pd_field(picture, "fps");
    PD_TRY(pd_read_real(fps, &options->fps, error));
    if (fps && (options->fps < 0.1 || options->fps > MOST_FPS))
        return pd_bad_input(error, fps->place,
                            "fps is %s; give from 0.1 to %d frames a second, such as 30",
                            pd_number(options->fps).text, MOST_FPS);
    return pd_read_positive(pd_field(picture, "speed"), &options->speed, error);
}

pd_status pd_animation_read(const pd_entry *animation, bool is_trajectory, size_t axis_count,
                            pd_picture_options *options, pd_error *error)
{
    int format = PD_NO_VIDEO;
    PD_TRY(pd_read_choice(animation, video_formats, &format, error));
    options->animation = (pd_video_format)format;
    if (format == PD_NO_VIDEO || is_trajectory || axis_count > 2)
        return PD_OK;
    return pd_bad_input(
        error, animation->key_place,
        "there is nothing to animate; use 'study: trajectory' to see the motion, or "
        "give the grid a third axis, whose values become the frames");
}

pd_status pd_picture_options_read(const pd_entry *picture, pd_picture_options *options,
                                  pd_error *error)
{
    static const char *const keys[] = {"colormap", "size",   "dpi",    "title",      "range",
                                       "scale",    "bands",  "format", "angle_unit", "supersample",
                                       "depth",    "fps",    "speed",  "labels",     "limits",
                                       "caption",  "legend", NULL};
    memset(options, 0, sizeof *options);
    options->is_none =
        picture && picture->kind == PD_SCALAR && pd_keyword_is(picture->text, "none");
    if (options->is_none)
        picture = NULL;
    PD_TRY(pd_expect(picture, PD_MAPPING, "{colormap: viridis}, or none", error));
    PD_TRY(pd_expect_keys(picture, keys, error));
    PD_TRY(read_choices(picture, options, error));
    PD_TRY(read_dpi(pd_field(picture, "dpi"), &options->page.dpi, error));
    PD_TRY(read_size(pd_field(picture, "size"), &options->page, error));
    PD_TRY(read_lettering(picture, options, error));
    PD_TRY(read_limits(pd_field(picture, "limits"), options, error));
    PD_TRY(read_range(pd_field(picture, "range"), options, error));
    PD_TRY(read_raw_options(picture, options, error));
    PD_TRY(read_timing(picture, options, error));
    return read_bands(pd_field(picture, "bands"), options, error);
}

/* ---- Labels and limits by name ---- */

static bool names_the_time(const char *name)
{
    return strcmp(name, "t") == 0 || strcmp(name, "time") == 0;
}

const pd_entry *pd_entry_of_name(const pd_entry *mapping, const char *name)
{
    const pd_entry *synonym = NULL;
    for (size_t i = 0; mapping && i < mapping->count; i++) {
        if (strcmp(mapping->children[i]->key, name) == 0)
            return mapping->children[i];
        if (names_the_time(mapping->children[i]->key) && names_the_time(name))
            synonym = mapping->children[i];
    }
    return synonym;
}

const pd_limits *pd_find_limits(const pd_picture_options *options, const char *name)
{
    const pd_entry *entry = pd_entry_of_name(options->limits, name);
    for (size_t i = 0; i < pd_limits_count(options); i++)
        if (options->each_limits[i].entry == entry)
            return &options->each_limits[i];
    return NULL;
}

pd_status pd_refuse_on_logarithmic_axis(const pd_limits *limits, bool has_scale, pd_error *error)
{
    return pd_bad_input(error, limits->entry->place,
                        "%s has a logarithmic axis, which cannot start at %s; give a positive "
                        "lower limit%s",
                        limits->entry->key, pd_number(limits->low).text,
                        has_scale ? ", or `scale: linear`" : "");
}

/* ---- Printing ---- */

static void print_mapping(pd_text *text, const char *key, const pd_entry *mapping)
{
    if (!mapping || mapping->count == 0)
        return;
    pd_text_print(text, ", %s: ", key);
    pd_document_print(mapping, text);
}

static void print_list(pd_text *text, const char *key, const double *values, size_t count)
{
    pd_text_print(text, ", %s: [", key);
    for (size_t i = 0; i < count; i++)
        pd_text_print(text, "%s%s", i ? ", " : "", pd_number(values[i]).text);
    pd_text_add(text, "]");
}

void pd_picture_options_print(const pd_picture_options *options, pd_text *text)
{
    if (options->is_none) {
        pd_text_add(text, "none");
        return;
    }
    pd_text_print(text, "{colormap: %s, format: %s, angle_unit: %s",
                  colormap_name(options->colormap).text, formats[options->page.format],
                  angle_units[options->angle_unit]);
    if (options->page.size[0] > 0)
        print_list(text, "size", options->page.size, 2);
    if (options->page.dpi > 0)
        pd_text_print(text, ", dpi: %s", pd_number(options->page.dpi).text);
    if (options->has_scale)
        pd_text_print(text, ", scale: %s", scales[options->scale]);
    if (options->has_range)
        print_list(text, "range", options->range, 2);
    if (options->band_count > 0)
        print_list(text, "bands", options->bands, options->band_count);
    if (options->supersample > 1)
        pd_text_print(text, ", supersample: %zu", options->supersample);
    if (options->depth > 8)
        pd_text_print(text, ", depth: %d", options->depth);
    if (options->fps > 0)
        pd_text_print(text, ", fps: %s", pd_number(options->fps).text);
    if (options->speed > 0)
        pd_text_print(text, ", speed: %s", pd_number(options->speed).text);
    print_mapping(text, "labels", options->labels);
    print_mapping(text, "limits", options->limits);
    pd_text_add(text, options->has_caption ? "" : ", caption: false");
    pd_text_add(text, options->has_legend ? "" : ", legend: false");
    if (options->has_title) {
        pd_text_add(text, ", title: ");
        pd_text_add_quoted(text, options->title);
    }
    pd_text_add(text, "}");
}
