/* The `picture` key of a study. */
#ifndef PD_ANALYSIS_PICTURE_OPTIONS_H
#define PD_ANALYSIS_PICTURE_OPTIONS_H

#include "analysis/drawing/colour.h"
#include "analysis/drawing/page.h"
#include "input/document.h"

enum { PD_MAX_BANDS = 16, PD_MAX_TITLE_BYTES = 1000 };

/* Holds no pointer into the document. Each figure decides whatever the study does not give. */
typedef struct {
    pd_gradient colormap;
    pd_page_request page;
    pd_angle_unit angle_unit;
    bool has_title, has_range, has_scale;
    char title[PD_MAX_TITLE_BYTES + 1];
    double range[2];
    pd_spacing scale;
    size_t band_count;
    double bands[PD_MAX_BANDS]; /* upper limits, ascending */
} pd_picture_options;

/* A NULL or empty `picture` gives the defaults. */
pd_status pd_picture_options_read(const pd_entry *picture, pd_picture_options *options,
                                  pd_error *error);

/* Appends a YAML mapping in flow style, with the fixed defaults, that reads back the same. */
void pd_picture_options_print(const pd_picture_options *options, pd_text *text);

/* Also the extension of the format's files. */
const char *pd_format_name(pd_format format);

#endif
