/* The `picture` and `animation` keys of a study. */
#ifndef PD_ANALYSIS_PICTURE_OPTIONS_H
#define PD_ANALYSIS_PICTURE_OPTIONS_H

#include "analysis/drawing/canvas.h"
#include "analysis/drawing/colour.h"
#include "analysis/drawing/video.h"
#include "input/document.h"

enum { PD_MAX_BANDS = 16, PD_MAX_TITLE_BYTES = 1000, PD_MAX_LIMITS = 128 };

/* An entry under `limits`, whose key names the quantity. */
typedef struct {
    const pd_entry *entry;
    double low, high;
} pd_limits;

/* The labels and limits point into the YAML document. Each figure has its own defaults for options
 * that the study does not give. */
typedef struct {
    bool is_none; /* `picture: none`; the other fields then have their defaults */
    pd_gradient colormap;
    pd_page_request page;
    pd_angle_unit angle_unit;
    bool has_title, has_range, has_scale;
    bool has_caption, has_legend;
    const pd_entry *labels, *limits; /* either may be NULL */
    pd_limits each_limits[PD_MAX_LIMITS];
    char title[PD_MAX_TITLE_BYTES + 1];
    double range[2];
    pd_spacing scale;
    size_t band_count;
    double bands[PD_MAX_BANDS]; /* the bands' upper edges, ascending */
    size_t supersample;         /* cells along the side of a raw map's pixel */
    int depth;                  /* bits in a raw map's channel */
    pd_video_format animation;
    double fps, speed; /* 0 if not given */
} pd_picture_options;

/* A NULL or empty `picture` gives the defaults. */
pd_status pd_picture_options_read(const pd_entry *picture, pd_picture_options *options,
                                  pd_error *error);

/* Call after pd_picture_options_read. An animation of a study that has no frames is bad input. */
pd_status pd_animation_read(const pd_entry *animation, bool is_trajectory, size_t axis_count,
                            pd_picture_options *options, pd_error *error);

/* The entry of `name` under `labels` or `limits`, or NULL. Unlike a keyword, a name has one
 * spelling, except that t and time stand for each other. */
const pd_entry *pd_entry_of_name(const pd_entry *mapping, const char *name);

static inline size_t pd_limits_count(const pd_picture_options *options)
{
    return options->limits ? options->limits->count : 0;
}

/* NULL if the quantity has no limits. */
const pd_limits *pd_find_limits(const pd_picture_options *options, const char *name);

static inline bool pd_limits_hold(const pd_limits *limits, double value)
{
    return value >= limits->low && value <= limits->high;
}

/* Refuses limits that are not positive. `has_scale`: whether `scale` can make that axis linear. */
pd_status pd_refuse_on_logarithmic_axis(const pd_limits *limits, bool has_scale, pd_error *error);

/* Appends the value of the `picture` key: `none`, or a YAML mapping in flow style that includes the
 * fixed defaults and reads back as the same options. */
void pd_picture_options_print(const pd_picture_options *options, pd_text *text);

/* A format's name is also the extension of its files. */
const char *pd_format_name(pd_format format);
const char *pd_video_format_name(pd_video_format format);

#endif
